#!/usr/bin/env python3
"""The silhouettes of levels of detail, beside gltfpack's for as many triangles.

With `--table`, prints the figures of docs/lods.md.
"""

import json
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from gltf import Floats, Gltf
from support import Check, corpus, hotpot, run

SIDE = 384
VIEWS = [(1, 0, 0), (0, 0, 1), (0.01, 1, 0), (1, 0.5, 1), (-1, 0.5, 1)]
# With the most that each keeps of its triangles. player.glb is coarse already, and pandora.obj mostly borders.
MODELS = {
    "gltf/mannequiny.glb": 0.17,
    "gltf/player.glb": 0.55,
    "gltf/room.glb": 0.14,
    "gltf/FlightHelmet/*.gltf": 0.14,
    "obj/spot/spot.obj": 0.14,
    "obj/pandora/pandora.obj": 0.82,
}


def silhouettes(triangles: Floats, whole: Floats) -> list[Image.Image]:
    """From each view, framed around `whole`."""
    low, high = whole.min(axis=(0, 1)), whole.max(axis=(0, 1))
    pictures = []
    for view in VIEWS:
        right = np.cross((0, 1, 0), view)
        axes = np.array([axis / np.linalg.norm(axis) for axis in (right, np.cross(right, view))])
        flat = ((triangles - (low + high) / 2) @ axes.T / np.linalg.norm(high - low) + 0.5) * SIDE
        pictures.append(Image.new("L", (SIDE, SIDE)))
        pen = ImageDraw.Draw(pictures[-1])
        for corners in flat.reshape(-1, 6).tolist():
            pen.polygon(corners, fill=255)
    return pictures


def changes(whole: list[Image.Image], simple: list[Image.Image]) -> tuple[float, float]:
    """In the worst view, the share of the silhouette that changed, and that is over 4 pixels from what is left."""

    def mask(picture: Image.Image) -> NDArray[np.bool_]:
        return np.asarray(picture) > 0

    pairs = [(mask(a), mask(b), mask(b.filter(ImageFilter.MaxFilter(9)))) for a, b in zip(whole, simple)]
    return max((a ^ b).sum() / a.sum() for a, b, _ in pairs), max((a & ~near).sum() / a.sum() for a, _, near in pairs)


def levels(model: Path, scratch: Path) -> tuple[Floats, Floats, Floats]:
    """A model's triangles: whole, at the last of hotpot's three levels, and by gltfpack when asked for as many."""
    cooked, whole, ours, theirs = (scratch / name for name in ("lods.hmesh", "whole.glb", "ours.glb", "theirs.glb"))
    hotpot("mesh", model, "-o", cooked, "--lods=3", "--vertices=float")
    hotpot("decode", cooked, "-o", whole)
    parts = json.loads(hotpot("info", cooked, "--json").stdout)["parts"]
    hotpot("decode", cooked, "-o", ours, "--level", max(len(part.get("lods") or []) for part in parts))
    full, simple = Gltf(whole).triangles(), Gltf(ours).triangles()
    run("gltfpack", "-i", whole, "-o", theirs, "-noq", "-si", str(len(simple) / len(full)))
    return full, simple, Gltf(theirs).triangles()


class LevelsOfDetail(Check):
    def test_the_third_level_keeps_the_silhouette(self) -> None:
        for pattern in MODELS:
            with self.subTest(pattern):
                full, ours, theirs = levels(corpus(f"meshes/{pattern}")[0], self.scratch)
                whole = silhouettes(full, full)
                changed, lost = changes(whole, silhouettes(ours, full))
                self.assertLess(lost, 0.001)
                # gltfpack spends every triangle on the shape, and none on normals and UVs.
                self.assertLess(changed, min(0.1, 0.025 + changes(whole, silhouettes(theirs, full))[0]))
                self.assertLess(len(ours), len(full) * MODELS[pattern])


def print_table() -> None:
    for pattern in MODELS:
        (model,) = corpus(f"meshes/{pattern}")
        with tempfile.TemporaryDirectory() as scratch:
            full, *simple = levels(model, Path(scratch))
        whole = silhouettes(full, full)
        cells = [f"{len(one):,} | {changes(whole, silhouettes(one, full))[0]:.1%}" for one in simple]
        print(f"| `{model.name}` | {len(full):,} | {' | '.join(cells)} |")


if __name__ == "__main__":
    print_table() if sys.argv[1:] == ["--table"] else unittest.main()
