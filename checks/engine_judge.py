"""Builds a folder with no settings, and judges each cooked file against its source in real engines.

    python3 checks/engine_judge.py FOLDER_OR_FILE... -o sheet.png

prints the faults and saves a contact sheet: each view's reference, the cooked file, and their difference.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine_browser import BrowserJob, draw_in_browser
from engine_compare import (
    COMPRESSED,
    EXACT,
    MINIFIED,
    MODEL,
    OTHER_ENGINE,
    Drawing,
    Verdict,
    difference,
    fault_lines,
    is_blank,
    save_contact_sheet,
)
from engine_raylib import VERSIONS, draw_in_raylib
from PIL import Image
from support import hotpot

PLATFORMS = ["threejs", "web", "raylib"]
KIND_OF_SUFFIX = {
    **dict.fromkeys([".gltf", ".glb", ".fbx", ".obj", ".ply", ".stl"], "model"),
    **dict.fromkeys([".png", ".jpg", ".jpeg"], "image"),
    **dict.fromkeys([".hdr", ".exr"], "panorama"),
}
# How a game would sample an image, by the end of its name.
USAGE_OF_ENDING = {"_normal": "data", "_orm": "data", "_metalrough": "data", "_ao": "mask", "_pixelart": "pixel-art"}
# raylib's pixel formats from this one on are block compressed.
RAYLIB_FIRST_COMPRESSED = 14


@dataclass
class Asset:
    name: str
    kind: str
    #: What the engines are given as the source: one file, or the six faces of a cube.
    source: list[Path]
    usage: str = "color"
    cooked: dict[str, Path] = field(default_factory=dict)
    #: Views for which three.js's picture of the source is no guide. raylib is then held to three.js's of the cooked file.
    misread: Sequence[str] = ()


def find_assets(folder: Path) -> list[Asset]:
    """The models in a folder or, if it has none, its images."""
    assets = [
        Asset(path.relative_to(folder).as_posix(), KIND_OF_SUFFIX[path.suffix.lower()], [path])
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in KIND_OF_SUFFIX
    ]
    for asset in assets:
        endings = [ending for ending in USAGE_OF_ENDING if asset.source[0].stem.endswith(ending)]
        asset.usage = USAGE_OF_ENDING[endings[0]] if endings else "color"
    return [asset for asset in assets if asset.kind == "model"] or assets


def cook(folder: Path, assets: Sequence[Asset], platforms: Sequence[str], site: Path) -> list[Verdict]:
    """Builds a folder and notes each asset's outputs. Gives a verdict for each asset that did not cook."""
    out = site / "cooked" / folder.name
    options = [f"--platform={platform}" for platform in platforms]
    built = hotpot("build", folder, *options, "--out", out, "--cache-dir", site / "cache", "--message-format=json", "--explain", code=None)
    events = [json.loads(line) for line in built.stdout.splitlines()]
    outputs = {
        (event["source"], event["platform"]): event["outputs"] for event in events if event["event"] in ("cooked", "cached", "fresh")
    }
    errors = [event["message"] for event in events if event["event"] == "error"]
    failures = []
    for asset in assets:
        for platform in platforms:
            files = [file for file in outputs.get((asset.name, platform), []) if asset.kind != "model" or file.endswith(".glb")]
            if files:
                asset.cooked[platform] = out / platform / files[0]
            else:
                reason = next((error for error in errors if asset.name in error), built.stderr)
                failures.append(Verdict(asset.name, platform, faults=[f"it did not cook: {reason}"]))
    return failures


def start_verdict(asset: Asset, engine: str, source: Drawing, cooked: Drawing) -> Verdict:
    verdict = Verdict(asset.name, engine, faults=list(dict.fromkeys(cooked.errors)))
    if not source.pictures or (all(map(is_blank, source.pictures.values())) and source.facts.get("hasTriangles", True)):
        verdict.faults.append(f"there is no picture of the source to compare with: {source.errors}")
    return verdict


def has_transparency(path: Path) -> bool:
    with Image.open(path) as image:
        return any(image.convert("RGBA").getchannel("A").histogram()[:255])


def judge_texture(asset: Asset, engine: str, source: Drawing, cooked: Drawing) -> Verdict:
    verdict = start_verdict(asset, engine, source, cooked)
    sizes = source.facts.get("size"), cooked.facts.get("size")
    verdict.require(sizes[0] == sizes[1], f"its size is {sizes[1]}, not {sizes[0]}")
    # The source is filtered as the cooked file is, but pixel art must never be blurred by mips.
    mipless = asset.usage == "pixel-art" or not cooked.facts.get("mips", True)
    for view in (view for view in source.pictures if not view.endswith(" without mips")):
        expected = source.pictures.get(f"{view} without mips" if mipless else view, source.pictures[view])
        tolerance = EXACT if asset.usage == "pixel-art" else MINIFIED if view in ("1:4", "1:32") else COMPRESSED
        found = cooked.pictures.get(view)
        is_filtered = (view in ("1:4", "1:32") and not mipless) or (view == "4:1" and has_transparency(asset.source[0]))
        if is_filtered and tolerance is not EXACT and found and difference(expected, found, tolerance):
            # Filtering brings out the colour under a source's transparent texels, which hotpot replaces. So the
            # full-size picture, resized, is right too.
            expected = source.pictures["1:1"].resize(expected.size, Image.Resampling.BILINEAR)
            tolerance = MINIFIED
        verdict.compare(view, expected, found, tolerance)
    return verdict


def judge_three_model(asset: Asset, engine: str, source: Drawing, cooked: Drawing) -> Verdict:
    verdict = start_verdict(asset, engine, source, cooked)
    for view, expected in source.pictures.items():
        if not view.endswith("raw color") and view not in asset.misread:
            verdict.compare(view, expected, cooked.pictures.get(view), MODEL)
    names = cooked.facts.get("names", {})
    changed = [name for name, kind in source.facts.get("names", {}).items() if names.get(name) != kind]
    verdict.require(not changed, f"getObjectByName finds nothing, or another kind of object, for {changed[:5]}")
    calls = source.facts.get("drawCalls", 0), cooked.facts.get("drawCalls", 0)
    verdict.require(calls[1] <= calls[0], f"it takes {calls[1]} draw calls, and its source {calls[0]}")
    return verdict


def judge_raylib_model(asset: Asset, engine: str, in_three: Drawing, source: Drawing | None, cooked: Drawing) -> Verdict:
    """The reference is three.js's picture of the source. For colour it is raylib's own, if raylib loads the source properly."""
    verdict = start_verdict(asset, engine, in_three, cooked)
    textures = cooked.facts.get("textures", [])
    views = ["rest, raw color", "rest, normals", *(f"{pose['name']}, shape" for pose in raylib_poses(in_three))]
    references = {view: in_three.pictures[view] for view in views if view in in_three.pictures}
    if source and references and not source.errors:
        if difference(references["rest, shape"], source.pictures["rest, shape"], OTHER_ENGINE) is None:
            mipless = textures and all(levels == 1 for _, _, levels, _ in textures)
            references["rest, raw color"] = source.pictures.get(
                "rest, raw color without mips" if mipless else "rest, raw color", source.pictures["rest, raw color"]
            )
    for view, expected in references.items():
        verdict.compare(view, expected, cooked.pictures.get(view), OTHER_ENGINE)
    for width, height, levels, pixel_format in textures:
        if min(width, height) > 128:
            is_gpu_ready = levels > 1 and pixel_format >= RAYLIB_FIRST_COMPRESSED
            verdict.require(is_gpu_ready, f"a base colour of {width}x{height} is not block compressed with mips")
    return verdict


def raylib_poses(in_three: Drawing) -> list[dict[str, Any]]:
    """raylib plays only the clips of a skin."""
    return [pose for pose in in_three.facts.get("poses", []) if pose["clip"] is None or pose["skinned"]]


def judge_in_raylib(version: str, assets: Sequence[tuple[Asset, Drawing]]) -> Iterator[Verdict]:
    jobs: dict[tuple[int, bool], dict[str, Any]] = {}
    for index, (asset, in_three) in enumerate(assets):
        job = {"kind": asset.kind, "usage": asset.usage}
        poses = raylib_poses(in_three)
        jobs[index, False] = {**job, "path": str(asset.cooked["raylib"]), "is_source": False, "poses": poses}
        if asset.kind == "image" or asset.source[0].suffix in (".gltf", ".glb"):
            jobs[index, True] = {**job, "path": str(asset.source[0]), "is_source": True, "poses": poses[:1]}
    drawings = dict(zip(jobs, draw_in_raylib(version, list(jobs.values()))))
    for index, (asset, in_three) in enumerate(assets):
        engine, cooked = f"raylib {version}", drawings[index, False]
        if asset.kind == "model":
            yield judge_raylib_model(asset, engine, in_three, drawings.get((index, True)), cooked)
        else:
            yield judge_texture(asset, engine, drawings[index, True], cooked)


def reference_for_raylib(asset: Asset, drawings: dict[str, Drawing]) -> Drawing:
    source = drawings["source"]
    stand_ins = drawings["threejs"].pictures if "threejs" in drawings else {}
    pictures = source.pictures | {view: stand_ins[view] for view in asset.misread if view in stand_ins}
    return Drawing(pictures, source.facts, source.errors)


def browser_job(asset: Asset) -> BrowserJob:
    cooked = {platform: path for platform, path in asset.cooked.items() if platform != "raylib"}
    # The two presets mostly agree, and the same bytes need not be drawn twice.
    if len(cooked) == 2 and cooked["web"].read_bytes() == cooked["threejs"].read_bytes():
        del cooked["web"]
    return BrowserJob(asset.kind, asset.source, cooked, asset.usage)


def judge(assets: Sequence[Asset], site: Path) -> list[Verdict]:
    """Draws cooked assets, whose files lie under `site`, in every engine that they were cooked for."""
    jobs = [browser_job(asset) for asset in assets]
    results = draw_in_browser(jobs, site)
    verdicts = []
    for asset, job, drawings in zip(assets, jobs, results):
        for platform in job.cooked:
            engine = f"{'PixiJS' if asset.kind == 'sprite' else 'three.js'} ({platform})"
            judge_one = judge_three_model if asset.kind == "model" else judge_texture
            verdicts.append(judge_one(asset, engine, drawings["source"], drawings[platform]))
    for_raylib = [
        (asset, reference_for_raylib(asset, drawings))
        for asset, drawings in zip(assets, results)
        if "raylib" in asset.cooked and asset.kind in ("model", "image") and drawings["source"].facts.get("hasTriangles", True)
    ]
    for version in VERSIONS:
        verdicts += judge_in_raylib(version, for_raylib)
    return sorted(verdicts, key=lambda verdict: verdict.name)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, help="a folder, or one file, which is built with the folder that it is in")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the contact sheet, a PNG")
    parser.add_argument("--platform", action="append", choices=PLATFORMS, help="by default, threejs and raylib")
    parser.add_argument("--only-faults", action="store_true", help="leave the views that look right off the sheet")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        site, assets, verdicts = Path(scratch), [], []
        for index, path in enumerate(arguments.paths):
            folder = site / f"source{index}"
            if path.is_dir():
                shutil.copytree(path, folder)
            else:
                # Other models are left behind, since they would only take time to cook.
                others = [other.name for other in path.parent.rglob("*") if KIND_OF_SUFFIX.get(other.suffix.lower()) == "model"]
                shutil.copytree(path.parent, folder, ignore=lambda _, names: set(others) - {path.name})
            found = [asset for asset in find_assets(folder) if path.is_dir() or asset.name == path.name]
            if path.is_dir() and any(asset.kind == "model" for asset in found):
                print(f"{path} has models, so its images are drawn only on them. To draw an image alone, name its file.")
            verdicts += cook(folder, found, arguments.platform or ["threejs", "raylib"], site)
            assets += found
        verdicts += judge(assets, site)
    save_contact_sheet(verdicts, arguments.output, arguments.only_faults)
    faults = fault_lines(verdicts)
    print(*faults, f"{len(faults)} faults in {len(verdicts)} drawings of {len(assets)} assets", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
