#!/usr/bin/env python3
"""three.js, PixiJS and raylib 5.5 and 6 draw what a build with no settings gives as they draw its sources."""

import os
import shutil
import tempfile
import unittest
from pathlib import Path
from typing import ClassVar

import numpy as np
from engine_browser import open_page
from engine_compare import Verdict, fault_lines, save_contact_sheet
from engine_judge import PLATFORMS, Asset, cook, find_assets, judge
from engine_rigs import save_rigs, save_textured_bars
from manual import sample
from PIL import Image, ImageDraw, ImageOps
from support import CORPUS, ROOT, corpus

SHEETS = Path(os.environ.get("HOTPOT_SHEETS", ROOT / "target/engine-sheets"))

# Square powers of two, and each way of not being one: raylib 5.5 and the block formats treat them all differently.
PHOTO_SIZES = [(256, 256), (32, 32), (4, 4), (256, 64), (32, 128), (96, 96), (200, 120), (35, 38), (255, 129), (1, 16), (16, 1), (1, 1)]
GAME_IMAGES = {
    "leaves_cutout": [(256, 256), (90, 61)],
    "smoke_smoothalpha": [(128, 128), (128, 64), (75, 75)],
    "helmetleather_normal": [(256, 256), (128, 64), (50, 50)],
    "helmetleather_orm": [(256, 256)],
    "rock_ao": [(128, 128), (70, 45)],
    "button_ui": [(128, 64), (101, 37)],
}

COLORS = ["rest, color", "rest, raw color"]
# Where three.js's loader does not show a source as its artist saw it. The first tier tests these.
MISREAD = {
    # It ignores a blend shape's own weight, and joins the keys of a curve with straight lines.
    "maya_blend_shape_cube": [*COLORS, "rest, normals", "rest, shape", "clip 0, shape"],
    # A joint inherits its parent's animated scale, though the file says that it does not.
    "maya_game_sausage": ["clip 2, shape"],
    # It takes Maya's transparency map for opacity.
    "maya_textured_cube": COLORS,
    # It does not read ZBrush's vertex colours.
    "synthetic_color_suzanne": COLORS,
    # A face that is not flat can be cut into triangles in several ways.
    "polygonfaces": [*COLORS, "rest, shape"],
    "spot_control_mesh": ["rest, shape"],
}


def make_models(folder: Path) -> list[Asset]:
    shutil.copytree(CORPUS / "meshes", folder, ignore=shutil.ignore_patterns("*Draco*", "*.blend"))
    (folder / "made").mkdir()
    save_rigs(folder / "made")
    save_textured_bars(folder / "made/textured.gltf", Image.open(corpus("photo/kodim23.png")[0]).convert("RGB"))
    assets = find_assets(folder)
    for asset in assets:
        # three.js reads no FBX older than version 7, but the corpus has the same scene in both.
        asset.source = [folder / asset.name.replace("_6100_", "_7500_")]
        asset.misread = [view for name, views in MISREAD.items() if name in asset.name for view in views]
    return assets


def make_images(folder: Path) -> list[Asset]:
    folder.mkdir()
    photo = Image.open(corpus("photo/kodim23.png")[0]).convert("RGB")
    for size in PHOTO_SIZES:
        ImageOps.fit(photo, size).save(folder / f"photo{size[0]}x{size[1]}.png")
    ImageOps.fit(photo, (128, 128)).convert("L").save(folder / "grey.png")
    ImageOps.fit(photo, (64, 64)).save(folder / "name with spaces.png")
    ImageOps.fit(photo, (150, 99)).save(folder / "odd.jpg")
    for name, sizes in GAME_IMAGES.items():
        for size in sizes:
            Image.open(corpus(f"game/{name}.png")[0]).resize(size).save(folder / f"{size[0]}x{size[1]}_{name}.png")
    street = corpus("game/street_pixelart.png")[0]
    shutil.copy(street, folder)
    for side in 16, 23:
        Image.open(street).crop((100, 100, 100 + side, 100 + side)).save(folder / f"tile{side}_pixelart.png")
    for sprite in corpus("sprites/**/*.png")[::30]:
        shutil.copy(sprite, folder / f"sprite-{sprite.name}")
    return find_assets(folder)


def make_panoramas(folder: Path) -> list[Asset]:
    folder.mkdir()
    for name in "sky_equirect.hdr", "arboretum.exr":
        shutil.copy(corpus(f"hdr/{name}")[0], folder)
    # A sky that is small enough to light a scene in software: blue above, brown below, and a sun to one side.
    rgbe = np.full((32, 64, 4), (128, 80, 40, 126), np.uint8)
    rgbe[:16] = (60, 110, 200, 128)
    rgbe[6:9, 40:43] = (250, 220, 160, 132)
    (folder / "sun.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 32 +X 64\n" + rgbe.tobytes())
    return find_assets(folder)


def make_cubes(folder: Path) -> list[Asset]:
    """Nothing in an image says that it is a cube, so these have the one setting that does."""
    faces_folder = folder.with_name("cube-faces")
    for made in folder, faces_folder:
        made.mkdir()
    (folder / "hotpot.toml").write_text('[[rule]]\nmatch = "*.png"\nshape = "cube"\n')
    assets = []
    # The last two would be uncompressed if they were flat, and three.js takes an uncompressed cube for 2D.
    for name, side in ("sky", 64), ("odd", 62), ("sky_pixelart", 32):
        strip, faces = Image.new("RGB", (6 * side, side)), []
        for index, color in enumerate(["#c04040", "#40c0c0", "#40c040", "#c040c0", "#4040c0", "#c0c040"]):
            face = Image.new("RGB", (side, side), color)
            ImageDraw.Draw(face).rectangle((0, 0, side // 2 - 1, side // 4 - 1), "#e0e0e0")
            strip.paste(face, (index * side, 0))
            faces.append(faces_folder / f"{name}{index}.png")
            face.save(faces[-1])
        strip.save(folder / f"{name}.png")
        assets.append(Asset(f"{name}.png", "cube", faces))
    return assets


class Pictures(unittest.TestCase):
    """Everything is cooked and drawn once, since starting the engines is much of the cost."""

    site: ClassVar[Path]
    assets: ClassVar[dict[str, list[Asset]]]
    verdicts: ClassVar[list[Verdict]]

    @classmethod
    def setUpClass(cls) -> None:
        site = cls.site = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        groups = {
            "models": (make_models, PLATFORMS),
            "images": (make_images, PLATFORMS),
            "panoramas": (make_panoramas, ["threejs", "web"]),
            "cubes": (make_cubes, ["threejs"]),
        }
        cls.assets, cls.verdicts = {}, []
        for group, (make, platforms) in groups.items():
            cls.assets[group] = make(site / group)
            cls.verdicts += cook(site / group, cls.assets[group], platforms, site)
        sprites = [
            Asset(image.name, "sprite", image.source, image.usage, {"web": image.cooked["web"]})
            for image in cls.assets["images"]
            if image.usage in ("color", "pixel-art") and "web" in image.cooked
        ]
        cls.verdicts += judge([asset for assets in cls.assets.values() for asset in assets] + sprites, site)

    def assert_alike(self, group: str, engine: str, at_least: int) -> None:
        names = {asset.name for asset in self.assets[group]}
        verdicts = [verdict for verdict in self.verdicts if verdict.name in names and verdict.engine.startswith(engine)]
        SHEETS.mkdir(parents=True, exist_ok=True)
        sheet = SHEETS / f"{group} in {engine}.png"
        faults = fault_lines(verdicts)
        save_contact_sheet(verdicts, sheet, only_faults=bool(faults))
        if faults:
            self.fail("\n".join([f"see {sheet}", *faults]))
        self.assertGreaterEqual(sum(bool(verdict.views) for verdict in verdicts), at_least)

    def test_everything_cooks(self) -> None:
        if faults := fault_lines([verdict for verdict in self.verdicts if verdict.engine in PLATFORMS]):
            self.fail("\n".join(faults))

    def test_models_in_threejs(self) -> None:
        self.assert_alike("models", "three.js", 60)

    def test_models_in_raylib_5(self) -> None:
        self.assert_alike("models", "raylib 5", 60)

    def test_models_in_raylib_6(self) -> None:
        self.assert_alike("models", "raylib 6", 60)

    def test_images_in_threejs(self) -> None:
        self.assert_alike("images", "three.js", 30)

    def test_images_in_raylib_5(self) -> None:
        self.assert_alike("images", "raylib 5", 30)

    def test_images_in_raylib_6(self) -> None:
        self.assert_alike("images", "raylib 6", 30)

    def test_images_in_pixijs(self) -> None:
        self.assert_alike("images", "PixiJS", 25)

    def test_panoramas_in_threejs(self) -> None:
        self.assert_alike("panoramas", "three.js", 3)

    def test_cubes_in_threejs(self) -> None:
        self.assert_alike("cubes", "three.js", 3)

    def test_downloads_that_cannot_be_block_compressed_do_not_grow(self) -> None:
        assets = [asset for asset in self.assets["panoramas"] if asset.name == "sky_equirect.hdr"]
        for image in self.assets["images"]:
            with Image.open(image.source[0]) as source:
                if image.usage == "pixel-art" or source.width % 4 or source.height % 4:
                    assets.append(image)
        grown = [
            f"{asset.name} for {platform}: {asset.cooked[platform].stat().st_size} bytes, from {asset.source[0].stat().st_size}"
            for asset in assets
            for platform in ("threejs", "web")
            if asset.cooked[platform].stat().st_size > asset.source[0].stat().st_size
        ]
        if grown:
            self.fail("\n".join(grown))

    def test_the_manuals_sample(self) -> None:
        ship, sky = (
            next(asset.cooked["threejs"] for asset in self.assets[group] if asset.name == name)
            for group, name in [("models", "gltf/Fox.glb"), ("panoramas", "sun.hdr")]
        )
        shutil.copy(ship, ship.with_name("ship.glb"))
        shutil.copy(sky, ship.with_name("sky.ktx2"))
        page = ship.with_name("sample.html")
        page.write_text((ROOT / "checks/engine-page/sample.html").read_text().replace("/*SAMPLE*/", sample("engines.md", "js")))
        result = open_page(self.site, page.relative_to(self.site).as_posix())
        self.assertEqual(result, {"isTextured": True, "skyWidth": 64})


if __name__ == "__main__":
    unittest.main()
