#!/usr/bin/env python3
"""The graphical examples draw what they should, with no display and in a window."""

import json
import unittest
from pathlib import Path

from screen import NO_DISPLAY, Pixels, apart, pixels, share, window
from support import HOTPOT, ROOT, Argument, Check, hotpot, run

EXAMPLES = ROOT / "examples"
RED, GREEN, BLUE = range(3)


class Examples(Check):
    def command(self, name: str) -> list[Argument]:
        hotpot("build", EXAMPLES / name, "--out", self.scratch)
        return [HOTPOT.with_name(f"example-{name}"), "--assets", self.scratch / "desktop", "--size", "640x480"]

    def shot(self, *command: Argument) -> Pixels:
        run(*command, "--screenshot", self.scratch / "shot.png", env=NO_DISPLAY)
        return pixels(self.scratch / "shot.png")

    def assert_moves_in_a_window(self, *command: Argument) -> None:
        with window("640x480", *command) as opened:
            first = opened.until(lambda picture: share(picture, RED, BLUE) > 0.003)
            opened.until(lambda picture: apart(picture, first) > 0.02)
            self.assertEqual(opened.quit(), 0)

    def test_the_molecule_is_four_batches_of_shaded_atoms(self) -> None:
        command = self.command("molecule")
        facts = json.loads(hotpot("info", self.scratch / "desktop/molecule.hmesh", "--json").stdout)
        self.assertEqual((facts["triangles"], len(facts["parts"])), (3000 * 20, 4))
        picture = self.shot(*command)
        self.assertGreater(min(share(picture, RED, BLUE), share(picture, BLUE, RED)), 0.03)
        blue = picture[picture[..., BLUE] > picture[..., RED] + 50][:, BLUE]
        self.assertGreater(len(set(blue.tolist())), 100, "smooth shading gives many shades")
        self.assert_moves_in_a_window(*command)

    def test_particles_make_a_galaxy_with_a_warm_core(self) -> None:
        command = self.command("particles")
        few, many = (self.shot(*command, "--count", count)[40:] for count in (2000, 200_000))
        for picture in (few, many):
            self.assertGreater(picture[185:215, 305:335, RED].mean(), 200)
            self.assertGreater(share(picture, BLUE, RED), 0.02)
            self.assertLess(picture[-20:, :20].max(), 30)
        self.assertGreater(apart(few, many), 0.1)
        self.assert_moves_in_a_window(*command)

    def test_the_c_example_draws_its_chain_and_is_clean_under_the_sanitizers(self) -> None:
        build = self.scratch / "build"
        flags = "-Wall -Wextra -Werror -g -fsanitize=address,undefined -fno-sanitize-recover=all"
        options = {"HOTPOT_EXECUTABLE": HOTPOT, "HOTPOT_CARGO_TARGET_DIR": ROOT / "target/capi", "CMAKE_C_FLAGS": flags}
        run("cmake", "-S", EXAMPLES / "gles1", "-B", build, *(f"-D{name}={value}" for name, value in options.items()))
        run("cmake", "--build", build)
        chain = build / "chain"
        said = run(chain, "--screenshot", self.scratch / "chain.ppm", env=NO_DISPLAY).stdout
        self.assertEqual(said, "cord.ktx: rgb565, 8 levels\nchain.hmesh: 2 parts\n")
        picture = pixels(self.scratch / "chain.ppm")
        for half in (picture[:240], picture[240:]):
            self.assertGreater(min(share(half, RED, BLUE), share(half, BLUE, RED)), 0.02)
        self.assert_moves_in_a_window(chain)


if __name__ == "__main__":
    unittest.main()
