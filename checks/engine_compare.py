"""What an engine drew, whether two pictures differ visibly, and contact sheets of them."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageDraw

BACKGROUND = (64, 96, 80)


@dataclass
class Drawing:
    """What one engine made of one file: a picture for each view, what it says of the file, and its complaints."""

    pictures: dict[str, Image.Image]
    facts: dict[str, Any]
    errors: list[str]

    @staticmethod
    def from_json(drawing: dict[str, Any]) -> "Drawing":
        pictures = {
            view: Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).convert("RGB")
            for view, url in drawing["pictures"].items()
        }
        return Drawing(pictures, drawing["facts"], drawing["errors"])


@dataclass(frozen=True)
class Tolerance:
    """How far a picture may be from its reference, in steps of 0 to 255, over the pixels that either one covers."""

    #: Pixels are first averaged in squares of this side, as an eye would blend them.
    blur: int
    #: The most that the mean difference may be.
    mean: float
    #: A pixel that is further off than this is wrong, and at most `share` of them may be.
    step: int
    share: float
    #: Whether a pixel may match its neighbours instead, since two rasterisers put an edge in different places.
    slack: bool = False


EXACT = Tolerance(blur=1, mean=0.5, step=1, share=0)
COMPRESSED = Tolerance(blur=2, mean=7, step=40, share=0.01)
# An engine's own mips are box filtered, with no regard for alpha, and in raylib none for gamma.
MINIFIED = Tolerance(blur=2, mean=26, step=64, share=0.03)
MODEL = Tolerance(blur=2, mean=6, step=40, share=0.02)
OTHER_ENGINE = Tolerance(blur=1, mean=6, step=40, share=0.02, slack=True)


def is_blank(picture: Image.Image) -> bool:
    return bool((np.abs(np.asarray(picture, int) - BACKGROUND) <= 1).all())


def beyond_neighbours(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    """How far each value of `a` lies outside the range of the 3x3 pixels around it in `b`."""
    windows = sliding_window_view(np.pad(b, ((1, 1), (1, 1), (0, 0)), "edge"), (3, 3), axis=(0, 1))
    return np.asarray(np.abs(a - a.clip(windows.min(axis=(3, 4)), windows.max(axis=(3, 4)))))


def difference(expected: Image.Image, found: Image.Image, tolerance: Tolerance) -> str | None:
    """Says how two pictures differ, or gives None if they look alike."""
    if expected.size != found.size:
        return f"it is {found.size}, not {expected.size}"
    a, b = (np.asarray(picture.reduce(tolerance.blur), int) for picture in (expected, found))
    covered = (np.abs(a - BACKGROUND) > 1).any(axis=-1) | (np.abs(b - BACKGROUND) > 1).any(axis=-1)
    if not covered.any():
        return None
    distance = np.maximum(beyond_neighbours(a, b), beyond_neighbours(b, a)) if tolerance.slack else np.abs(a - b)
    apart = distance.max(axis=-1)[covered]
    mean, share = apart.mean(), (apart > tolerance.step).mean()
    if mean <= tolerance.mean and share <= tolerance.share:
        return None
    return f"the mean difference is {mean:.1f}, and {share:.1%} of the pixels are over {tolerance.step} off"


@dataclass
class Verdict:
    """One cooked file in one engine."""

    name: str
    engine: str
    #: Each view's name, its reference, its picture, and whether they look alike.
    views: list[tuple[str, Image.Image, Image.Image, bool]] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def compare(self, view: str, expected: Image.Image, found: Image.Image | None, tolerance: Tolerance) -> None:
        fault = difference(expected, found, tolerance) if found else "it was not drawn"
        self.views.append((view, expected, found or Image.new("RGB", expected.size), fault is None))
        if fault:
            self.faults.append(f"{view}: {fault}")

    def require(self, condition: bool, fault: str) -> None:
        if not condition:
            self.faults.append(fault)


def fault_lines(verdicts: Sequence[Verdict]) -> list[str]:
    return [f"{verdict.name} in {verdict.engine}: {fault}" for verdict in verdicts for fault in verdict.faults]


def save_contact_sheet(verdicts: Sequence[Verdict], path: Path, only_faults: bool = False) -> None:
    """Saves each view as its reference, the cooked file and their difference, with a red label where they differ."""
    tile, label, columns = (256, 128), 14, 2
    views = [(verdict, *view) for verdict in verdicts for view in verdict.views if not (only_faults and view[3])]
    cell = (3 * tile[0] + 16, tile[1] + label + 4)
    sheet = Image.new("RGB", (columns * cell[0], max(-(-len(views) // columns), 1) * cell[1]))
    for index, (verdict, view, expected, found, alike) in enumerate(views):
        x, y = index % columns * cell[0], index // columns * cell[1]
        ImageDraw.Draw(sheet).text((x, y), f"{verdict.name} | {verdict.engine} | {view}", "white" if alike else "#ff5050")
        scale = min(tile[0] / expected.width, tile[1] / expected.height)
        size = (max(round(expected.width * scale), 1), max(round(expected.height * scale), 1))
        a, b = (picture.resize(size, Image.Resampling.NEAREST) for picture in (expected, found))
        for place, picture in enumerate([a, b, ImageChops.difference(a, b)]):
            sheet.paste(picture, (x + place * (tile[0] + 2), y + label))
    sheet.save(path)
