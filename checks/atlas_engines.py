#!/usr/bin/env python3
"""PixiJS and Phaser, in headless Chromium, draw every sprite of the corpus from hotpot's sheets."""

import base64
import io
import json
import shutil
import unittest
from typing import Any

import numpy as np
from engine_browser import open_page
from manual import make_sample, sample
from PIL import Image, ImageOps
from support import CORPUS, ROOT, TOOLS, Check, corpus, hotpot

MODULES = TOOLS / "sprite-engines/node_modules"
COLUMNS, CELL = 12, 130


class Engines(Check):
    def open_with_engines(self, page: str) -> dict[str, Any]:
        """Serves the scratch folder to Chromium, and gives what the page posts back."""
        shutil.copy(MODULES / "pixi.js/dist/pixi.min.js", self.scratch / "pixi.js")
        shutil.copy(MODULES / "phaser/dist/phaser.min.js", self.scratch / "phaser.js")
        result: dict[str, Any] = open_page(self.scratch, page)
        return result

    def draw(self, engine: str, rotate: bool) -> dict[str, Any]:
        options = ["--max-size=700", f"--rotate={str(rotate).lower()}"]
        hotpot("atlas", CORPUS / "sprites", "-o", self.scratch / "sheet.json", *options)
        sheets = {path.name: json.loads(path.read_text()) for path in self.scratch.glob("sheet*.json")}
        frames = [frame for sheet in sheets.values() for frame in sheet["frames"].values()]
        self.assertGreater(len(sheets), 1)
        self.assertTrue(any(frame["trimmed"] and frame["rotated"] == rotate for frame in frames))

        sources = corpus("sprites/**/*.png")
        names = [source.relative_to(CORPUS / "sprites").as_posix() for source in sources]
        pages = [[name, sheet["meta"]["image"]] for name, sheet in sheets.items()]
        grid = {"names": names, "columns": COLUMNS, "cell": CELL, "sheets": pages}
        (self.scratch / "grid.json").write_text(json.dumps(grid))
        shutil.copy(ROOT / "checks/atlas/draw.html", self.scratch)
        result = self.open_with_engines(f"draw.html#{engine}")
        self.assertNotIn("error", result)

        drawn = Image.open(io.BytesIO(base64.b64decode(result["picture"].split(",")[1]))).convert("RGBA")
        wrong = []
        for index, (name, source) in enumerate(zip(names, sources)):
            expected = Image.new("RGBA", (CELL, CELL), "#404040")
            expected.alpha_composite(Image.open(source).convert("RGBA"))
            x, y = index % COLUMNS * CELL, index // COLUMNS * CELL
            found = np.asarray(drawn.crop((x, y, x + CELL, y + CELL)), dtype=int)
            if np.abs(found - np.asarray(expected, dtype=int)).max() > 2:
                wrong.append(name)
        self.assertEqual(wrong, [])
        return result

    def test_pixi_draws_every_sprite_and_finds_the_animations(self) -> None:
        animations = self.draw("pixi", rotate=True)["animations"]
        walk = "characters/robot/robot_walk"
        self.assertEqual(animations[walk], [f"{walk}{frame}.png" for frame in range(8)])
        self.assertEqual([name for name, frames in animations.items() if None in frames], [])

    def test_phaser_draws_every_sprite(self) -> None:
        # Phaser parses turned frames, but does not support drawing them.
        self.draw("phaser", rotate=False)

    def test_both_engines_stretch_a_nine_patch_between_its_borders(self) -> None:
        def panel(width: int, height: int) -> Image.Image:
            """Red borders of 3, 2, 5 and 4 texels, from the left and clockwise, around a blue middle."""
            image = Image.new("RGBA", (width, height), "red")
            image.paste("blue", (3, 2, width - 5, height - 4))
            return image

        source = ImageOps.expand(panel(16, 16), 1, (0, 0, 0, 0))
        source.paste("black", (4, 0, 12, 1))
        source.paste("black", (0, 3, 1, 13))
        (self.scratch / "sprites").mkdir()
        source.save(self.scratch / "sprites/panel.9.png")
        hotpot("atlas", self.scratch / "sprites", "-o", self.scratch / "sheet.json")
        shutil.copy(ROOT / "checks/atlas/nine-patch.html", self.scratch)
        result = self.open_with_engines("nine-patch.html")
        self.assertEqual(list(result), ["pixi", "phaser"], result)
        for engine, url in result.items():
            drawn = Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).convert("RGBA")
            self.assertEqual(drawn.tobytes(), panel(64, 48).tobytes(), engine)

    def test_the_manuals_sample(self) -> None:
        for name in "idle", "walk1", "walk2":
            make_sample(self.scratch / f"sprites/hero/{name}.png")
        hotpot("atlas", self.scratch / "sprites", "-o", self.scratch / "sheet.json")
        pixi, phaser = sample("atlases.md", "js").split("\n\n")
        preload, create = phaser.strip().rsplit("\n", 1)
        page = (ROOT / "checks/atlas/sample.html").read_text()
        for name, code in {"PIXI": pixi, "PRELOAD": preload, "CREATE": create}.items():
            page = page.replace(f"/*{name}*/", code)
        (self.scratch / "sample.html").write_text(page)
        self.assertEqual(self.open_with_engines("sample.html"), {"pixi": [16, 2], "phaser": ["hero/idle.png", 16]})


if __name__ == "__main__":
    unittest.main()
