#!/usr/bin/env python3
"""Builds the corpus for every preset, and has LÖVE draw what is built for it."""

import json
import unittest
from pathlib import Path

import numpy as np
from PIL import Image

from support import CORPUS, ROOT, Check, corpus, hotpot, run

# Each with what its manifest adds. hotpot does not read Draco.
FOLDERS = {
    "game": "",
    "sprites": '[[atlas]]\nname = "all"\nmatch = "**/*.png"\nmax-size = 1024\n',
    "meshes/gltf": '[[rule]]\nmatch = "*Draco*"\nskip = true\n',
}


def mean_error(drawn: Image.Image, expected: Image.Image) -> float:
    """The mean difference, from 0 to 255, of colour weighted by alpha and of alpha, over what is not empty.

    It is taken at a quarter of the size, since fitting to a target resamples images and may round alpha.
    """
    size = (max(drawn.width // 4, 1), max(drawn.height // 4, 1))
    a, b = (np.asarray(image.convert("RGBA").convert("RGBa").resize(size), float) for image in (drawn, expected))
    covered = (a[..., 3] + b[..., 3]) > 0
    return float(np.abs(a - b)[covered].mean())


class Presets(Check):
    def build(self, folder: str, presets: list[str], tables: str = "") -> Path:
        """Builds at a small size, since it is the count of presets and kinds of asset that matters here."""
        project = self.scratch / folder
        project.mkdir(parents=True)
        platforms = "".join(f'[platform.{preset}]\nmax-size = 256\neffort = "fast"\n' for preset in presets)
        (project / "hotpot.toml").write_text(f"source = {json.dumps(str(CORPUS / folder))}\n{platforms}{tables}")
        hotpot("build", project)
        return project / "cooked"

    def test_the_corpus_builds_for_every_preset(self) -> None:
        platform = json.loads(hotpot("schema").stdout)["properties"]["platform"]["additionalProperties"]
        presets = platform["properties"]["preset"]["enum"]
        for folder in FOLDERS:
            cooked = self.build(folder, presets, FOLDERS[folder])
            self.assertEqual({path.name for path in cooked.iterdir() if any(path.iterdir())}, {".hotpot", *presets})
            summary = json.loads(hotpot("build", cooked.parent, "--message-format", "json").stdout.splitlines()[-1])
            self.assertEqual((summary["cooked"], summary["cached"]), (0, 0))

    def test_a_plain_folder_builds_at_full_size(self) -> None:
        hotpot("build", CORPUS / "game", "--platform", "desktop-legacy", "--out", self.scratch / "out")
        for source in corpus("game/*.png"):
            with Image.open(self.scratch / f"out/desktop-legacy/{source.stem}.dds") as drawn, Image.open(source) as expected:
                self.assertLess(mean_error(drawn, expected), 8, source.name)

    def test_love_draws_its_build(self) -> None:
        for folder in "game", "sprites":
            hotpot("build", CORPUS / folder, "--platform", "love", "--out", self.scratch / folder)
            cooked = {path.with_suffix(""): path for path in (self.scratch / folder / "love").rglob("*.*")}
            software = {"SDL_VIDEODRIVER": "offscreen", "LIBGL_ALWAYS_SOFTWARE": "1"}
            run("love", ROOT / "checks/love-image", *cooked.values(), env=software)
            for source in corpus(f"{folder}/**/*.png"):
                output = cooked[self.scratch / folder / "love" / source.relative_to(CORPUS / folder).with_suffix("")]
                with Image.open(f"{output}.drawn.png") as drawn, Image.open(source) as expected:
                    self.assertLess(mean_error(drawn, expected), 8, source.name)


if __name__ == "__main__":
    unittest.main()
