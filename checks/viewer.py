#!/usr/bin/env python3
"""What `hotpot view` draws, with no display and in a window."""

import json
import shutil
import unittest
from pathlib import Path

import numpy as np
from PIL import Image

from screen import NO_DISPLAY, Pixels, apart, pixels, share, window
from support import CORPUS, HOTPOT, ROOT, Argument, Check, hotpot, run

VIEWER = HOTPOT.with_name("hotpot-view")
KITCHEN = ROOT / "examples/kitchen"
RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
# The stage leaves 24 pixels around a texture, so one of 64×64 is drawn 4:1.
BARE = ["--bare", "--size", "304x304"]


def quarters(picture: Pixels) -> Pixels:
    return picture[[88, 88, 216, 216], [88, 216, 88, 216]]


class Viewer(Check):
    def shot(self, file: Path, *options: Argument) -> Pixels:
        out = self.scratch / "shot.png"
        run(HOTPOT, "view", file, "--screenshot", out, *options, env=NO_DISPLAY)
        return pixels(out)

    def image(self, name: str, *colors: tuple[int, int, int]) -> Path:
        """64×64: of one colour, or of four in its quarters."""
        texels = np.resize(np.array(colors, np.uint8), (2, 2, 3)).repeat(32, 0).repeat(32, 1)
        Image.fromarray(texels).save(self.scratch / name)
        return self.scratch / name

    def cook(self, command: str, name: str, *arguments: Argument) -> Path:
        hotpot(command, *arguments, "-o", self.scratch / name)
        return self.scratch / name

    def test_a_texture_is_upright_whether_the_driver_or_the_cpu_decodes_it(self) -> None:
        source = self.image("flag.png", RED, GREEN, BLUE, WHITE)
        for name, *settings in (
            ("a.dds", "--format", "bc7"),
            ("b.ktx", "--format", "rgb565", "--flip-y"),
            ("c.ktx2", "--format", "etc2", "--zstd=3"),
            ("d.pvr", "--format", "pvrtc-4"),
        ):
            with self.subTest(name):
                shown = self.shot(self.cook("texture", name, source, *settings), *BARE)
                np.testing.assert_allclose(quarters(shown), [RED, GREEN, BLUE, WHITE], atol=8)

    def test_channels_levels_and_faces_can_be_chosen(self) -> None:
        flag = self.cook("texture", "flag.dds", self.image("flag.png", RED, GREEN, BLUE, WHITE), "--format", "rgba8")
        np.testing.assert_equal(quarters(self.shot(flag, *BARE, "--channels", "g"))[:, 0], [0, 255, 0, 255])
        # Half of the light is 188 on the sRGB curve.
        np.testing.assert_allclose(quarters(self.shot(flag, *BARE, "--level", 6)), 188, atol=3)
        faces = [self.image(f"{face}.png", (40 * face, 0, 255)) for face in range(6)]
        cube = self.cook("texture", "cube.dds", *faces, "--shape", "cube", "--format", "rgba8")
        np.testing.assert_equal(quarters(self.shot(cube, *BARE, "--face", "-y"))[:, 0], 120)
        np.testing.assert_equal(self.shot(cube, *BARE)[152, 56::64, 0], [40, 160, 0, 200])

    def test_the_wipe_and_the_error_map_use_the_projects_source(self) -> None:
        self.image("wall.png", RED)
        hotpot("build", self.scratch)
        self.image("wall.png", RED, RED, BLUE, BLUE)
        wall = self.scratch / "cooked/desktop/wall.dds"
        np.testing.assert_allclose(quarters(self.shot(wall, *BARE, "--compare", "wipe")), [RED, RED, BLUE, RED], atol=2)
        heat = quarters(self.shot(wall, *BARE, "--compare", "error"))
        self.assertTrue(heat[:2].max() < 64 and heat[2:].min() == 255, heat)

    def test_an_atlas_has_its_rectangles(self) -> None:
        sprites = [self.image(f"{index}.png", color) for index, color in enumerate([GREEN, BLUE])]
        sheet = self.cook("atlas", "sheet.json", *sprites)
        size = json.loads(sheet.read_text())["meta"]["size"]
        shown = self.shot(sheet, *BARE)
        outline = (shown == (255, 138, 76)).all(axis=-1).sum()
        self.assertAlmostEqual(outline / (2 * 4 * 64 * 256 / max(size["w"], size["h"])), 1, delta=0.3)
        self.assertAlmostEqual(share(shown, 1, 2), share(shown, 2, 1), delta=0.02)

    def test_a_model_looks_the_same_in_every_convention(self) -> None:
        source = CORPUS / "meshes/gltf/Fox.glb"
        moment = [*BARE, "--clip", "2", "--time", "0.3"]
        expected = self.shot(self.cook("mesh", "gl.hmesh", source), *moment)
        self.assertGreater(share(expected, 0, 2), 0.01)
        self.assertGreater(apart(expected, self.shot(self.scratch / "gl.hmesh", *BARE)), 0.01)
        for name, *settings in (
            ("d3d.hmesh", "--convention", "d3d"),
            ("z.hmesh", "--convention", "d3d", "--up-axis", "z", "--uv-origin", "bottom-left"),
            ("fox.glb",),
        ):
            with self.subTest(name):
                self.assertLess(apart(self.shot(self.cook("mesh", name, source, *settings), *moment), expected), 0.002)

    def test_each_way_of_shading_and_each_level_of_detail_shows(self) -> None:
        spot = self.cook("mesh", "spot.hmesh", next(CORPUS.glob("meshes/obj/spot/*.obj")), "--lods", 3)
        shadings = [["--shading", name] for name in ("smooth", "flat", "normals", "uv", "parts", "wireframe")]
        looks = [*shadings, ["--wireframe"], ["--wireframe", "--lod", "3"], ["--normals"]]
        shots = [self.shot(spot, *BARE, *look) for look in looks]
        for index, shot in enumerate(shots):
            for other in range(index):
                self.assertGreater(apart(shot, shots[other], 4), 0.005, (looks[index], looks[other]))

    def test_a_pack_shows_what_its_folder_does(self) -> None:
        manifest = self.scratch / "hotpot.toml"
        shutil.copytree(KITCHEN / "assets", self.scratch / "assets")
        manifest.write_text('source = "assets"\n[platform.desktop]\npack = true\n')
        hotpot("build", manifest)
        for asset in ("models/pot.hmesh", "textures/tiles_albedo.dds"):
            alone = self.shot(self.scratch / "cooked/desktop" / asset, *BARE)
            self.assertGreater(alone.std(), 20)
            for library in ("desktop", "desktop.hpak"):
                self.assertEqual(apart(self.shot(self.scratch / "cooked" / library, *BARE, "--select", asset), alone), 0)
        self.assertEqual(self.shot(self.scratch / "cooked/desktop.hpak").shape, (800, 1280, 3))

    def test_bad_files_and_a_missing_viewer_are_named(self) -> None:
        cut = self.cook("texture", "cut.dds", self.image("red.png", RED))
        cut.write_bytes(cut.read_bytes()[:200])
        for file, cause in ((cut, "cut short"), (Path(__file__), "not a cooked"), (self.scratch / "gone", "No such")):
            message = hotpot("view", file, "--screenshot", self.scratch / "out.png", code=1).stderr
            self.assertTrue(file.name in message and cause in message, message)
        self.assertFalse((self.scratch / "out.png").exists())
        red = self.scratch / "red.png"
        for out in (red, self.scratch / "new/../red.png"):
            self.assertIn("would replace", hotpot("view", red, "--screenshot", out, code=1).stderr)
        self.assertIn("--screenshot", run(HOTPOT, "view", cut, code=1, env=NO_DISPLAY).stderr)
        alone = shutil.copy(HOTPOT, self.scratch)
        self.assertIn("cargo install", run(alone, "view", cut, code=1, env={"PATH": str(self.scratch)}).stderr)

    def test_a_window_reloads_after_a_build(self) -> None:
        self.image("wall.png", RED)
        hotpot("build", self.scratch)
        with window("304x304", VIEWER, self.scratch / "cooked/desktop", *BARE) as viewer:
            viewer.until(lambda picture: share(picture, 0, 2) > 0.5)
            self.image("wall.png", BLUE)
            hotpot("build", self.scratch)
            viewer.until(lambda picture: share(picture, 2, 0) > 0.5)
            self.assertEqual(viewer.quit(), 0)

    def test_keys_and_the_mouse_work_in_a_window(self) -> None:
        (self.scratch / "models").mkdir()
        for name, source in (("fox", "gltf/Fox.glb"), ("monkey", "obj/blender_282_suzanne.obj")):
            self.cook("mesh", f"models/{name}.hmesh", CORPUS / "meshes" / source)
        folder = self.scratch / "models"
        first, smooth = (self.shot(folder, *BARE, "--shading", name) for name in ("textured", "smooth"))
        second = self.shot(folder, *BARE, "--shading", "smooth", "--select", "monkey.hmesh")
        with window("304x304", VIEWER, folder, *BARE, "--paused") as viewer:

            def shows(expected: Pixels) -> None:
                viewer.until(lambda picture: apart(picture, expected) < 0.01)

            shows(first)
            viewer.do("key", "Shift_L")
            viewer.until(lambda picture: picture.max() < 70)
            viewer.do("key", "Shift_L", "Control_L")
            shows(smooth)
            viewer.do("key", "Return")
            shows(second)
            for start, doing, stop in (
                ("key space", "sleep 0", "key space"),
                ("mousemove 20 150 mousedown 1", "mousemove_relative 9 2", "mouseup 1 mousemove 150 150"),
                ("sleep 0", "click 4", "sleep 0"),
                ("keydown s", "sleep 0", "keyup s"),
                ("keydown Left", "sleep 0", "keyup Left"),
            ):
                viewer.do(*start.split())
                viewer.until(lambda picture: apart(picture, second) > 0.03, doing)
                # Going round both files starts the view again.
                viewer.do(*stop.split(), "key", "Return")
                shows(smooth)
                viewer.do("key", "Return")
                shows(second)
            self.assertEqual(viewer.quit(), 0)


if __name__ == "__main__":
    unittest.main()
