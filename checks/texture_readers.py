#!/usr/bin/env python3
"""Our textures in programs that others wrote: Mesa, LÖVE, Pillow and Khronos's validator."""

import unittest
from pathlib import Path

import numpy as np
from mesa import Context, Ktx, Pixels
from PIL import Image
from support import ROOT, TOOLS, Check, corpus, hotpot, run

PLAIN = "rgb565 rgba4444 rgba5551 r8 rg8 rgb8 rgba8 bgra8 r16 rgba16f rgba32f".split()
BC = "bc1 bc1a bc2 bc3 bc4 bc5 bc6h bc7".split()
ETC = "etc1 etc2 etc2-a1 etc2-rgba eac-r11 eac-rg11".split()
ASTC = [f"astc-{size}" for size in "4x4 5x4 5x5 6x5 6x6 8x5 8x6 8x8 10x5 10x6 10x8 10x10 12x10 12x12".split()]
CHANNELS = {"r8": 1, "r16": 1, "bc4": 1, "eac-r11": 1, "rg8": 2, "bc5": 2, "eac-rg11": 2}


def pixels(path: Path) -> Pixels:
    with Image.open(path) as image:
        if image.mode.startswith("I"):
            return np.repeat(np.round(np.asarray(image) / 257).astype(np.uint8)[..., None], 4, 2)
        return np.asarray(image.convert("RGBA"))


class Readers(Check):
    def setUp(self) -> None:
        super().setUp()
        self.source = self.scratch / "source.png"
        with Image.open(corpus("photo/kodim23.png")[0]) as photo:
            image = photo.resize((75, 50)).convert("RGBA")
        image.putalpha(Image.linear_gradient("L").resize(image.size))
        image.save(self.source)

    def cook(self, name: str, format: str, *flags: str | Path) -> Path:
        out = self.scratch / f"{format}-{name}"
        hotpot("texture", self.source, *flags, "-o", out, "--format", format)
        return out

    def assert_matches_decode(self, found: Pixels, cooked: Path, format: str, level: int = 0, slack: int = 1) -> None:
        decoded = cooked.with_suffix(".decoded.png")
        hotpot("decode", cooked, "-o", decoded, "--level", level)
        channels = CHANNELS.get(format, 4)
        gap = np.abs(found[..., :channels].astype(int) - pixels(decoded)[..., :channels]).max()
        self.assertLessEqual(gap, slack, f"{cooked.name}, level {level}")

    def test_mesa_agrees_with_decode(self) -> None:
        gl = Context(es1=False)
        cases = [(format, "balanced") for format in PLAIN + BC + ETC + ASTC]
        cases += [(format, effort) for format in BC + ETC + ["astc-4x4", "astc-6x6"] for effort in ("fast", "best")]
        for format, effort in cases:
            with self.subTest(format=format, effort=effort):
                cooked = self.cook("data.ktx", format, "--usage", "data", "--effort", effort)
                for level in (0, 2, 6) if effort == "balanced" else (0,):
                    found = np.round(gl.fetch(Ktx.read(cooked), level).clip(0, 1) * 255).astype(np.uint8)
                    # llvmpipe's sampler weighs the endpoints of BC1 to BC5 in 256ths, not thirds and sevenths.
                    self.assert_matches_decode(found, cooked, format, level, 2 if format in BC[:6] else 1)

    def test_mesa_takes_the_srgb_codes(self) -> None:
        gl = Context(es1=False)
        for format in "rgb8 rgba8 bc1 bc1a bc2 bc3 bc7 etc2 etc2-a1 etc2-rgba astc-4x4 astc-8x5".split():
            with self.subTest(format=format):
                cooked = self.cook("color.ktx", format)
                texels = gl.fetch(Ktx.read(cooked), 0)
                light = texels[..., :3]
                texels[..., :3] = np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
                found = np.round(texels * 255).astype(np.uint8)
                self.assert_matches_decode(found, cooked, format, slack=2)

    def test_gles_1_draws_every_level(self) -> None:
        gl = Context(es1=True)
        for format in "rgb565 rgba4444 rgba5551 rgb8 rgba8 etc1".split():
            cooked = self.cook("gles1.ktx", format, "--platform", "gles1")
            for level in 0, 3, 6:
                self.assert_matches_decode(gl.draw(Ktx.read(cooked), level), cooked, format, level)

    def test_love_draws_every_container(self) -> None:
        cases = [(format, "dds") for format in BC if format != "bc6h"]
        cases += [(format, container) for format in ("bc1", "bc7", "etc2", "etc2-rgba", "astc-6x6") for container in ("ktx", "pvr")]
        files = {self.cook(f"love.{container}", format, "--platform", "love"): format for format, container in cases}
        files[self.cook("legacy.dds", "bc3", "--platform", "desktop-legacy")] = "bc3"
        run("love", ROOT / "checks/love-image", *files, env={"SDL_VIDEODRIVER": "offscreen", "LIBGL_ALWAYS_SOFTWARE": "1"})
        for cooked, format in files.items():
            self.assert_matches_decode(pixels(Path(f"{cooked}.drawn.png")), cooked, format, slack=2)

    def test_pillow_reads_legacy_dds(self) -> None:
        for format in "bc1 bc1a bc2 bc3 bc4 bc5 rgb565 rgba4444 rgba5551 r8 rgb8 rgba8 bgra8".split():
            with self.subTest(format=format):
                cooked = self.cook("legacy.dds", format, "--container", "dds-legacy")
                self.assert_matches_decode(pixels(cooked), cooked, format)

    def test_ktx2_files_are_valid(self) -> None:
        files = [self.cook(f"{usage}.ktx2", format, "--usage", usage) for format in PLAIN + BC + ETC + ASTC for usage in ("color", "data")]
        for format in "rgba8", "bc7", "uastc", "etc1s", "pvrtc-4", "pvrtc-2":
            square = ["--resize", "32x32"]
            files.append(self.cook("plain.ktx2", format, *square, "--zstd", "false"))
            files.append(self.cook("opaque.ktx2", format, *square, "--swizzle", "rgb1", "--usage", "data"))
            files.append(self.cook("zstd.ktx2", format, *square, "--zstd", "--flip-y", "--premultiply"))
            files.append(self.cook("array.ktx2", format, self.source, *square, "--shape", "array"))
        panorama = corpus("hdr/sky_equirect.hdr")[0]
        for format, shape, sources in ("bc6h", "cube", 1), ("astc-6x6", "cube-array", 2), ("rgba16f", "3d", 3):
            files.append(self.scratch / f"{shape}.ktx2")
            hotpot("texture", *[panorama] * sources, "-o", files[-1], "--format", format, "--shape", shape, "--max-size", 32)
        run(TOOLS / "ktx2check", "--warn-as-error", *files)


if __name__ == "__main__":
    unittest.main()
