#!/usr/bin/env python3
"""The same bytes on every CPU, and a clean compile for other systems with the oldest supported Rust."""

import os
import re
import shutil
import unittest
from pathlib import Path

from PIL import Image
from support import HOTPOT, ROOT, TOOLS, Check, corpus, run
from texture_readers import BC, ETC, PLAIN

ARM = "aarch64-unknown-linux-gnu"
CROSS = ROOT / "target/cross"
OWN_ENCODERS = BC + ETC
PIPELINE = [
    "usage = 'normal'",
    "usage = 'cutout'\nfilter = 'lanczos'\nwrap = 'repeat'",
    "premultiply = true\nresize = '50x21'\nfilter = 'mitchell'\nformat = 'rgba32f'",
    "format = 'rgb565'\ndither = 'diffusion'",
    "format = 'bc7'\nmetric = 'perceptual'",
    "format = 'bc7'\nrdo = 1.5",
    "format = 'bc1'\nrdo = 1.5",
    "format = 'pvrtc-4'",
    "format = 'uastc'",
    "format = 'etc1s'",
    "format = 'astc-4x4'\neffort = 'fast'",
    "format = 'astc-6x6'\neffort = 'fast'",
    "format = 'rgba16f'\nresize = '16x16'\nshape = 'cube'",
    "min-psnr = 35",
]
LIBRARY_ENCODERS = ["format = 'astc-5x5'", "format = 'astc-6x6'\nusage = 'hdr'"]


def cargo(*arguments: str, **variables: str) -> None:
    """Rust 1.94. Its arithmetic is the same at every level of optimisation, so the quickest will do."""
    environment = {
        "PATH": f"{TOOLS / 'rust-cross/bin'}{os.pathsep}{os.environ['PATH']}",
        "CARGO_TARGET_DIR": str(CROSS),
        "CARGO_PROFILE_DEV_OPT_LEVEL": "0",
        "CARGO_PROFILE_DEV_DEBUG": "false",
        "CARGO_INCREMENTAL": "0",
        "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER": "aarch64-linux-gnu-gcc",
    }
    run(TOOLS / "rust-cross/bin/cargo", *arguments, "--locked", env=environment | variables, cwd=ROOT, timeout=1800)


class Portability(Check):
    def make_project(self, cases: list[str]) -> None:
        cases = cases + [f"format = '{format}'" for format in PLAIN]
        cases += [f"format = '{format}'\neffort = '{effort}'" for format in OWN_ENCODERS for effort in ("fast", "balanced", "best")]
        source = self.scratch / "game"
        source.mkdir()
        with Image.open(corpus("photo/kodim23.png")[0]) as photo:
            image = photo.resize((36, 18)).convert("RGBA")
        image.putalpha(Image.radial_gradient("L").resize(image.size).point(lambda value: 3 * value - 150))
        manifest = "[platform.ios]\n"
        for index, keys in enumerate(cases):
            image.save(source / f"{index}.png")
            platform = "ios" if re.search("'(astc|etc|eac|pvrtc|uastc)", keys) else "desktop"
            manifest += f"[[rule]]\nmatch = '{index}.png'\nnot-platforms = '{platform}'\nskip = true\n"
            manifest += f"[[rule]]\nmatch = '{index}.png'\nplatforms = '{platform}'\n{keys}\n"
        for path in "formats/jpeg/hopper.jpg", "meshes/obj/blender_282_suzanne.obj", "meshes/fbx/maya_cube_7500_binary.fbx":
            shutil.copy(corpus(path)[0], source)
        manifest += "[[rule]]\nmatch = '*.jpg'\nformat = 'rgba8'\n[[rule]]\nmatch = '*.obj'\nlods = 2\nmeshlets = true\n"
        (source / "hotpot.toml").write_text(f"[platform.desktop]\n{manifest}")

    def build(self, name: str, *program: str | Path) -> dict[str, bytes]:
        out = self.scratch / name
        run(*program, "build", self.scratch / "game", "--out", out, "--no-cache", env={"RUST_MIN_STACK": str(1 << 28)})
        return {str(path.relative_to(out)): path.read_bytes() for path in out.glob("[!.]*/*")}

    def assert_same(self, name: str, *program: str | Path) -> None:
        expected, found = self.build("native", HOTPOT), self.build(name, *program)
        self.assertGreater(len(expected), 60)
        self.assertEqual([path for path in expected if found.get(path) != expected[path]], [], name)

    def test_older_x86_cpus_give_the_same_bytes(self) -> None:
        self.make_project(PIPELINE + LIBRARY_ENCODERS)
        for cpu in "qemu64", "Nehalem", "Haswell":
            self.assert_same(cpu, "qemu-x86_64", "-cpu", cpu, HOTPOT)

    def test_neon_gives_the_same_bytes(self) -> None:
        # GCC fuses operations only when it optimises, so this shows that hotpot-native replaces the crate's code.
        fused = "--config", "profile.dev.package.meshopt.opt-level=2"
        cargo("build", "--package", "hotpot", "--no-default-features", "--features", "astc,basis", *fused, "--target", ARM)
        self.make_project(PIPELINE + [keys for keys in LIBRARY_ENCODERS if "'astc-" in keys])
        self.assert_same("neon", "qemu-aarch64", "-s", "256M", "-L", "/usr/aarch64-linux-gnu", CROSS / ARM / "debug/hotpot")

    def test_the_pure_rust_crates_compile_for_wasm(self) -> None:
        packages = "--package", "hotpot-runtime", "--package", "hotpot-codec"
        cargo("check", *packages, "--no-default-features", "--features", "hotpot-codec/basis", "--target", "wasm32-unknown-unknown")

    def test_the_command_line_compiles_for_windows(self) -> None:
        tools = {f"{tool}_x86_64_pc_windows_msvc": str(ROOT / "checks/no-compiler.sh") for tool in ("CC", "CXX", "AR")}
        features = "--no-default-features", "--features", "basis,remote"
        cargo("check", "--package", "hotpot", *features, "--target", "x86_64-pc-windows-msvc", **tools)


if __name__ == "__main__":
    unittest.main()
