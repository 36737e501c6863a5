#!/usr/bin/env python3
"""Fitting the game textures into a budget, judged with Pillow; and the report, in Chromium."""

import json
import shutil
import unittest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from support import ROOT, TOOLS, Check, corpus, hotpot, run


def visible(image: Image.Image, size: tuple[int, int], channels: int) -> NDArray[np.float32]:
    """Enlarged as a GPU would, with colour multiplied by alpha."""
    bands = [band.resize(size, Image.Resampling.BILINEAR) for band in image.convert("RGBA").split()]
    texels: NDArray[np.float32] = np.stack([np.asarray(band, np.float32) for band in bands], -1) / np.float32(255)
    texels[..., :3] *= texels[..., 3:]
    return texels[..., :channels]


def squared_error(cooked: Path) -> float:
    """Over the game textures at their own sizes, in the channels that a shader reads."""
    total = 0.0
    for path in corpus("game/*.png"):
        channels = {"normal": 2, "ao": 1}.get(path.stem.rsplit("_")[-1], 4)
        with Image.open(path) as source, Image.open(cooked / f"{path.stem}.dds") as found:
            total += float(np.square(visible(source, source.size, channels) - visible(found, source.size, channels)).sum())
    return total


class Project(Check):
    def build(self, keys: str, rules: str = "") -> int:
        """Builds the game textures, and gives the bytes of their texels."""
        source = json.dumps(str(corpus("game/*.png")[0].parent))
        (self.scratch / "hotpot.toml").write_text(f"source = {source}\n[platform.desktop]\nsrgb = false\n{keys}\n{rules}")
        hotpot("build", self.scratch)
        return sum(path.stat().st_size - 148 for path in (self.scratch / "cooked/desktop").iterdir())


class Budgets(Project):
    def test_a_fit_has_under_half_the_error_of_one_format_and_size(self) -> None:
        cooked, default = self.scratch / "cooked/desktop", self.build("")
        exact = "[[rule]]\nmatch = ['*_ui.png', '*_pixelart.png']\nmax-size = 16384\nformat = 'auto'"
        # The largest size at which each format fits, with exact images left alone as a fit leaves them.
        for share, singles in (2, (("bc7", 940), ("bc1a", 4096))), (4, (("bc7", 472), ("bc1a", 872))):
            budget, errors = default // share, []
            for format, size in singles:
                self.assertLessEqual(self.build(f"format = '{format}'\nmax-size = {size}", exact), budget)
                errors.append(squared_error(cooked))
            self.assertLessEqual(self.build(f"budget = {budget}\nover-budget = 'fit'"), budget)
            self.assertLess(squared_error(cooked), min(errors) / 2)


class Report(Check):
    def open_in_chromium(self, page: Path) -> dict[str, object]:
        done = run("node", ROOT / "checks/report-page.cjs", page, env={"NODE_PATH": str(TOOLS / "browser/node_modules")})
        seen: dict[str, object] = json.loads(done.stdout)
        self.assertEqual(seen.pop("problems"), [])
        return seen

    def test_the_page_works_and_names_stay_text(self) -> None:
        name = "<img src=x onerror=alert(1)> <!-- & 草"
        project = self.scratch / "game"
        (project / "<").mkdir(parents=True)
        shutil.copy(corpus("photo/kodim13.png")[0], project / "<" / f"script>{name}.png")
        shutil.copy(corpus("game/button_ui.png")[0], project)
        shutil.copy(corpus("meshes/gltf/Fox.glb")[0], project)
        hotpot("report", project)
        seen = self.open_in_chromium(project / "cooked/report.html")
        self.assertEqual(seen["names"], sorted(asset["path"] for asset in json.loads(hotpot("report", project, "--json").stdout)["platforms"][0]["assets"]))
        self.assertEqual((seen["treemapDrawn"], seen["errorMapDrawn"], seen["wiped"], seen["meshes"]), (True, True, True, 1))

    def test_ten_thousand_assets_open_with_few_rows(self) -> None:
        for index in range(10_000):
            folder = self.scratch / f"game/level{index % 25}"
            folder.mkdir(parents=True, exist_ok=True)
            Image.new("RGB", (4 << index % 3, 4), (index % 256, index // 256, 0)).save(folder / f"{index}.tga")
        hotpot("report", self.scratch / "game", "-o", self.scratch / "big.html")
        seen = self.open_in_chromium(self.scratch / "big.html")
        self.assertEqual((seen["rows"], seen["treemapDrawn"]), (100, True))


if __name__ == "__main__":
    unittest.main()
