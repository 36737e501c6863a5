#!/usr/bin/env python3
"""BC1 to BC5 keep their quality on real photographs, and `rdo` its saving, as Pillow decodes them."""

import math
import unittest
from pathlib import Path
from statistics import mean

import numpy as np
from PIL import Image

from support import Check, corpus, hotpot

# The least mean PSNR at fast, balanced and best, a little under what is measured.
FLOORS = {"bc1": (34.98, 35.33, 35.43), "bc4": (42.85, 43.25, 43.34), "bc5": (42.76, 43.16, 43.25)}
CHANNELS = {"bc1": 3, "bc3": 3, "bc4": 1, "bc5": 2, "bc7": 3}


class Quality(Check):
    def cook(self, source: Path, name: str, format: str, *settings: str) -> Path:
        out = self.scratch / name
        hotpot("texture", source, "-o", out, "--format", format, "--usage", "data", "--mips", "none", *settings)
        return out

    def psnr(self, source: Path, format: str, *settings: str) -> float:
        def channels(path: Path) -> np.typing.NDArray[np.float64]:
            with Image.open(path) as image:
                return np.asarray(image.convert("RGB"), dtype=np.float64)[..., : CHANNELS[format]]

        error = channels(source) - channels(self.cook(source, "out.dds", format, *settings))
        return 10 * math.log10(255**2 / float(np.mean(error**2)))

    def test_each_effort_keeps_its_quality(self) -> None:
        for format, floors in FLOORS.items():
            for effort, floor in zip(("fast", "balanced", "best"), floors):
                with self.subTest(format=format, effort=effort):
                    quality = mean(self.psnr(photo, format, "--effort", effort) for photo in corpus("photo/*"))
                    self.assertGreaterEqual(quality, floor)

    def test_rdo_saves_bytes_within_its_loss(self) -> None:
        for format, least_saving in ("bc1", 0.25), ("bc3", 0.25), ("bc7", 0.15):
            savings = []
            for photo in corpus("photo/*"):
                # Pillow rounds differently from the decoder that the allowance is measured with.
                self.assertLess(self.psnr(photo, format) - self.psnr(photo, format, "--rdo", "1.5"), 1.6)
                plain, traded = (
                    self.cook(photo, "out.ktx2", format, "--zstd", "6", "--rdo", loss).stat().st_size
                    for loss in ("0", "1.5")
                )
                savings.append(1 - traded / plain)
            self.assertGreaterEqual(mean(savings), least_saving, format)


if __name__ == "__main__":
    unittest.main()
