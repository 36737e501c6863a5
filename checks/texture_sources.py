#!/usr/bin/env python3
"""Real files, written by other tools, as sources."""

import json
import struct
import unittest
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from support import Check, corpus, hotpot
from texture_readers import pixels


def header_size(path: Path) -> tuple[int, int, int]:
    """Width, height and levels, from the fields that each specification gives."""
    data = path.read_bytes()
    if path.suffix == ".dds":
        offsets = 16, 12, 28
    elif path.suffix == ".ktx":
        offsets = 36, 40, 56
    elif path.suffix == ".ktx2":
        offsets = 20, 24, 40
    else:
        offsets = (28, 24, 44) if data.startswith(b"PVR") else (8, 4, 12)
    width, height, levels = (struct.unpack_from("<I", data, offset)[0] for offset in offsets)
    return width, max(height, 1), max(levels + (offsets[0] == 8), 1)


class Sources(Check):
    def test_valid_images_cook_to_what_pillow_sees(self) -> None:
        out = self.scratch / "out.dds"
        for path in corpus("formats/png/*.png") + corpus("formats/tga/*") + corpus("formats/bmp/*") + corpus("formats/jpeg/*"):
            with self.subTest(path.name):
                hotpot("texture", path, "-o", out, "--format", "rgba8", "--usage", "data", "--container", "dds-legacy")
                # Pillow cannot read this layout, and the suite has the same picture in another.
                with Image.open(path.with_name("rgb24.bmp") if path.name == "rgb32bf.bmp" else path) as image:
                    # Pillow matches the transparent colour of these against values that it has already scaled.
                    lacks_key = "transparency" in image.info and path.name.startswith(("tbwn0g16", "tbbn0g04", "tbbn2c16", "tbgn2c16"))
                    is_wide_grey = image.mode.startswith("I")
                    upright = image if path.suffix == ".png" else ImageOps.exif_transpose(image)
                    expected = pixels(path) if is_wide_grey else np.asarray(upright.convert("RGBA"))
                # Readers disagree on the spare bit of a TGA whose header claims 8 bits of alpha in 16.
                channels = 3 if lacks_key or is_wide_grey or path.name == "rgba16.tga" else 4
                gap = np.abs(pixels(out)[..., :channels].astype(int) - expected[..., :channels])
                if path.suffix == ".jpg":
                    self.assertLess(gap.mean(), 2)
                else:
                    self.assertLessEqual(gap.max(), 1)

    def test_invalid_images_are_refused_by_name(self) -> None:
        for path in corpus("formats/png/invalid/*"):
            self.assertIn(path.name, hotpot("texture", path, "-o", self.scratch / "out.dds", code=1).stderr)
        self.assertEqual(list(self.scratch.glob("out*")), [])

    def test_containers_are_described_decoded_and_cooked(self) -> None:
        out = self.scratch / "out.png"
        for path in corpus("formats/dds/**/*") + corpus("formats/ktx/**/*") + corpus("formats/pvr/**/*"):
            with self.subTest(path.name):
                info = json.loads(hotpot("info", path, "--json").stdout)
                self.assertEqual((info["width"], info["height"], info["levels"]), header_size(path))
                last = ["--level", info["levels"] - 1, "--layer", info["layers"] - 1, "--face", info["faces"] - 1]
                hotpot("decode", path, "-o", out, *last)
                hotpot("texture", path, "-o", self.scratch / "out.ktx2", "--effort", "fast")
                if path.parent.name in ("bc", "nvtt", "odd") and info["format"] in ("bc1a", "bc2", "bc3", "bc7", "rgb8"):
                    hotpot("decode", path, "-o", out)
                    try:
                        expected = pixels(path)
                    except NotImplementedError:  # Pillow lacks DXT2, DXT4, RXGB and some sRGB codes.
                        continue
                    self.assertLessEqual(np.abs(pixels(out).astype(int) - expected).max(), 1)

    def test_rxgb_is_dxt5_with_red_in_alpha(self) -> None:
        source, renamed, out = corpus("formats/dds/nvtt/BC3n_AGBR.dds")[0], self.scratch / "dxt5.dds", self.scratch / "out.png"
        renamed.write_bytes(source.read_bytes().replace(b"RXGB", b"DXT5", 1))
        hotpot("decode", source, "-o", out)
        self.assertLessEqual(np.abs(pixels(out)[..., :3].astype(int) - pixels(renamed)[..., [3, 1, 2]]).max(), 1)
        self.assertEqual(pixels(out)[..., 3].min(), 255)

    def test_dds_files_from_pillow_are_read(self) -> None:
        saved, out = self.scratch / "saved.dds", self.scratch / "out.png"
        with Image.open(corpus("formats/png/basn6a08.png")[0]) as image:
            for mode in "L", "LA", "RGB", "RGBA":
                image.convert(mode).save(saved)
                hotpot("decode", saved, "-o", out)
                self.assertTrue((pixels(out) == np.asarray(image.convert(mode).convert("RGBA"))).all(), mode)

    def test_game_textures_build_and_look_like_their_sources(self) -> None:
        sources = corpus("game/*.png")
        out = self.scratch / "cooked"
        done = hotpot("build", sources[0].parent, "--platform", "desktop-legacy", "--out", out, "--message-format", "json")
        self.assertEqual(json.loads(done.stdout.splitlines()[-1])["cooked"], len(sources))
        for path in sources:
            with self.subTest(path.name), Image.open(path) as source, Image.open(out / "desktop-legacy" / f"{path.stem}.dds") as cooked:
                visible = [np.asarray(image.convert("RGBA").convert("RGBa").resize(source.size), float) for image in (source, cooked)]
                # One-bit alpha, and resampling to whole blocks and back, add to the encoder's error.
                limit = 16 if "cutout" in path.name or cooked.size != source.size else 8
                self.assertLess(np.sqrt(np.mean((visible[0] - visible[1]) ** 2)), limit)


if __name__ == "__main__":
    unittest.main()
