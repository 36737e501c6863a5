#!/usr/bin/env python3
"""Every common flavour of TIFF, BMP, Radiance HDR and ICC profile, written and judged by other programs."""

import shlex
import unittest
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import numpy.typing as npt
from PIL import Image, ImageCms
from support import Argument, Check, corpus, hotpot, run

# Debian's name for ImageMagick 6's `convert`.
MAGICK = "convert-im6"
PROFILES = Path("/usr/share/color/icc/ghostscript")
# Not a multiple of a byte, a JPEG block or a tile.
WIDTH, HEIGHT = 75, 53

Texels = npt.NDArray[np.int64]


def rgba(image: Image.Image) -> Texels:
    return np.asarray(image.convert("RGBA")).astype(np.int64)


class Flavours(Check):
    def setUp(self) -> None:
        super().setUp()
        self.opaque, self.clear = self.scratch / "opaque.png", self.scratch / "clear.png"
        with Image.open(corpus("photo/kodim23.png")[0]) as photo:
            self.photo = Image.fromarray(np.asarray(photo.convert("RGB").resize((WIDTH, HEIGHT))))
        self.photo.save(self.opaque)
        self.ghost = self.photo.copy()
        self.ghost.putalpha(Image.linear_gradient("L").resize(self.photo.size).point(lambda value: 128 + value // 2))
        self.ghost.save(self.clear)

    def cooked(self, source: Path, usage: str) -> Texels:
        out = self.scratch / "out.dds"
        hotpot("texture", source, "-o", out, "--format", "rgba8", "--usage", usage, "--container", "dds-legacy")
        with Image.open(out) as image:
            return rgba(image)

    def magick_sees(self, source: Path) -> Texels:
        out = self.scratch / "seen.png"
        run(MAGICK, source, "-auto-orient", "-colorspace", "sRGB", "-strip", f"PNG32:{out}")
        with Image.open(out) as image:
            return rgba(image)

    def assert_near(self, found: Texels, wanted: Texels, worst: int = 1, mean: float = 1) -> None:
        self.assertEqual(found.shape, wanted.shape)
        self.assertLessEqual(np.abs(found - wanted).max(), worst)
        self.assertLessEqual(np.abs(found - wanted).mean(), mean)

    def check_magick(self, name: str, options: str, worst: int = 1, prefix: str = "") -> None:
        for source in self.opaque, self.clear:
            with self.subTest(f"{prefix}{name} of {source.name} {options}"):
                path = self.scratch / name
                run(MAGICK, source, *shlex.split(options), f"{prefix}{path}")
                self.assert_near(self.cooked(path, "data"), self.magick_sees(path), worst)

    def test_tiffs_from_imagemagick(self) -> None:
        floats = "-define quantum:format=floating-point"
        for options in (
            *(f"-depth {bits}" for bits in (1, 2, 4, 8, 10, 12, 16)),
            *(f"-colorspace Gray -depth {bits}" for bits in (2, 4, 8, 16)),
            *(f"-compress {scheme} -depth {bits}" for scheme in ("LZW", "Zip", "RLE", "Zstd") for bits in (8, 16)),
            *(f"{floats} -depth {bits} -compress Zip" for bits in (16, 32, 64)),
            *(f"-orient {way}" for way in ("top-right", "bottom-right", "bottom-left", "left-top", "right-top", "right-bottom", "left-bottom")),
            *(f"-alpha off -colors {count} -type Palette" for count in (2, 4, 16, 200)),
            "-depth 32 -compress LZW",
            "-colorspace CMYK",
            "-colorspace CMYK -depth 16 -interlace plane",
            "-interlace plane -define tiff:tile-geometry=32x16 -compress LZW",
            "-define tiff:endian=msb -depth 16 -compress LZW",
            f"-define tiff:endian=msb {floats} -depth 32 -compress Zip",
            "-define tiff:fill-order=lsb -compress LZW",
            "-define tiff:rows-per-strip=7 -compress Zip",
            "-alpha off -monochrome",
            "-alpha off -monochrome -compress Fax",
            "-alpha off -monochrome -compress Group4",
            "-alpha off -colorspace Gray -define quantum:polarity=min-is-white",
        ):
            self.check_magick("a.tif", options)
        self.check_magick("a.tif", "-define tiff:alpha=associated", worst=2)
        self.check_magick("a.tif", "-depth 16 -compress LZW", prefix="TIFF64:")
        for space in "sRGB", "Gray", "CMYK":
            self.check_magick("a.tif", f"-alpha off -colorspace {space} -compress JPEG", worst=4)

    def test_tiffs_from_pillow(self) -> None:
        path = self.scratch / "a.tif"
        schemes = "raw", "tiff_lzw", "tiff_adobe_deflate", "packbits"
        flavours = [(mode, scheme) for mode in ("1", "L", "LA", "P", "PA", "RGB", "RGBA", "CMYK") for scheme in schemes]
        for mode, scheme in *flavours, ("1", "tiff_ccitt"), ("1", "group3"), ("1", "group4"), ("YCbCr", "raw"):
            with self.subTest(f"{mode} {scheme}"):
                image = (self.ghost if mode.endswith("A") else self.photo).convert(mode)
                image.save(path, compression=scheme)
                self.assert_near(self.cooked(path, "data"), rgba(image), worst=2 if mode == "YCbCr" else 1)

    def test_tiffs_from_libtiff(self) -> None:
        plain, path, seen = self.scratch / "plain.tif", self.scratch / "a.tif", self.scratch / "seen.tif"
        copies: list[tuple[str, Sequence[Argument], int]] = [
            *(("1", ["tiffcp", "-c", scheme], 0) for scheme in ("g3", "g3:2d", "g3:2d:fill", "g4")),
            ("1", ["tiffcp", "-c", "g4", "-f", "lsb2msb", "-t", "-w", 32, "-l", 32], 0),
            ("RGB", ["tiffcp", "-c", "lzw:2", "-p", "separate", "-B"], 0),
            ("RGB", ["tiffcp", "-c", "webp"], 8),
            ("RGB", ["tiffcp", "-c", "jpeg:r", "-r", 16], 4),
            # Decoders interpolate subsampled chroma in different ways.
            ("RGB", ["tiffcp", "-c", "jpeg", "-r", 16], 16),
            ("RGB", ["tiffcp", "-c", "jpeg", "-t", "-w", 32, "-l", 32], 16),
        ]
        for mode, command, worst in copies:
            with self.subTest(f"{mode} {command}"):
                self.photo.convert(mode).save(plain)
                run(*command, plain, path)
                run("tiffcp", "-s", "-c", "none", path, seen)
                with Image.open(seen) as image:
                    self.assert_near(self.cooked(path, "data"), rgba(image), worst)

    def test_lab_tiffs_look_like_their_source(self) -> None:
        path = self.scratch / "a.tif"
        transform = ImageCms.buildTransform(ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB"), "RGB", "LAB")
        transform.apply(self.photo).save(path)
        # Eight bits of Lab are coarser than eight of sRGB, most of all in dark, saturated colours.
        self.assert_near(self.cooked(path, "color"), rgba(self.photo), worst=12)

    def test_bmps(self) -> None:
        for prefix in "BMP:", "BMP2:", "BMP3:":
            for options in "", "-alpha off -monochrome", "-alpha off -colors 16", "-alpha off -colors 200 -compress RLE":
                self.check_magick("a.bmp", options, prefix=prefix)
        # ImageMagick misreads some of its own bit fields, so these are compared with their source.
        for subtype, step in ("RGB555", 8), ("RGB565", 8), ("ARGB4444", 17):
            source, wanted = (self.clear, self.ghost) if subtype.startswith("A") else (self.opaque, self.photo)
            run(MAGICK, source, "-define", f"bmp:subtype={subtype}", self.scratch / "a.bmp")
            self.assert_near(self.cooked(self.scratch / "a.bmp", "data"), rgba(wanted), worst=step, mean=step / 2)
        self.ghost.save(self.scratch / "a.bmp")
        self.assert_near(self.cooked(self.scratch / "a.bmp", "data"), rgba(self.ghost), worst=0)

    def test_radiance_files_from_imagemagick(self) -> None:
        path = self.scratch / "a.hdr"
        # Scanlines of under 8 texels are stored flat.
        for width in 7, WIDTH:
            run(MAGICK, self.opaque, "-crop", f"{width}x{HEIGHT}+0+0", "+repage", "-colorspace", "RGB", path)
            self.assert_near(self.cooked(path, "color"), rgba(self.photo)[:, :width], worst=12)

    def test_profiles_agree_with_little_cms(self) -> None:
        srgb = ImageCms.createProfile("sRGB")
        for name, mode, kinds, worst in (
            ("a98", "RGB", "png jpg webp tif", 2),
            ("rommrgb", "RGB", "png jpg webp tif", 2),
            ("sgray", "L", "png jpg tif", 1),
            ("default_gray", "L", "png jpg tif", 1),
            # Little CMS interpolates the table in another way.
            ("default_cmyk", "CMYK", "jpg tif", 16),
        ):
            for kind in kinds.split():
                with self.subTest(f"{name} {kind}"):
                    path, profile = self.scratch / f"a.{kind}", PROFILES / f"{name}.icc"
                    # Each format takes the options that it knows.
                    best = {"quality": 100} if kind == "jpg" else {}
                    stored = self.photo.convert(mode)
                    stored.save(path, None, icc_profile=profile.read_bytes(), subsampling=0, lossless=True, **best)
                    with Image.open(path) as image:
                        flags = ImageCms.Flags.NOOPTIMIZE
                        shown = ImageCms.profileToProfile(image, str(profile), srgb, outputMode="RGB", flags=flags)
                    assert shown is not None
                    self.assert_near(self.cooked(path, "color"), rgba(shown), worst + 12 * (kind == "jpg"))

    def test_png_output_is_read_by_other_decoders_and_is_small(self) -> None:
        source, out = self.scratch / "a.png", self.scratch / "out.png"
        large = self.ghost.resize((4 * WIDTH, 4 * HEIGHT))
        for image in *(large.quantize(count) for count in (2, 4, 16, 256)), large.convert("L"), large.convert("LA"):
            image.save(source)
            hotpot("texture", source, "-o", out, "--usage", "data", "--flip-y")
            with Image.open(out) as cooked:
                self.assertEqual(cooked.mode, image.mode)
                self.assert_near(rgba(cooked)[::-1], rgba(image), worst=0)
            self.assert_near(self.magick_sees(out)[::-1], rgba(image), worst=0)
            self.assertLess(out.stat().st_size, 1.3 * source.stat().st_size)


if __name__ == "__main__":
    unittest.main()
