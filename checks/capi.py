#!/usr/bin/env python3
"""The C API as users get it: installed, moved, and found by CMake and by pkg-config."""

import shlex
import unittest
from pathlib import Path

from support import ROOT, Check, run

SOURCE = ROOT / "crates/hotpot-capi"
GAME = ROOT / "checks/capi"
FIXTURES = ROOT / "crates/hotpot-runtime/tests/runtime/v1"
# A folder of its own, so that these builds and the workspace's do not undo each other.
REUSE_CARGO = f"-DHOTPOT_CARGO_TARGET_DIR={ROOT / 'target/capi'}"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]


class CApi(Check):
    def install(self) -> Path:
        build, prefix = self.scratch / "runtime", self.scratch / "prefix"
        run("cmake", "-S", SOURCE, "-B", build, REUSE_CARGO)
        run("cmake", "--build", build)
        run("cmake", "--install", build, "--prefix", prefix)
        return prefix.rename(self.scratch / "moved")

    def play(self, program: Path, env: dict[str, str] | None = None) -> None:
        (self.scratch / "mod").mkdir(exist_ok=True)
        self.assertEqual(run(program, FIXTURES, self.scratch / "mod", env=env).stdout, "ok\n")

    def play_cmake_games(self, *options: str) -> None:
        build = self.scratch / "game"
        run("cmake", "-S", GAME, "-B", build, *options)
        run("cmake", "--build", build)
        self.play(build / "static_game")
        self.play(build / "shared_game")

    def test_an_installed_package_is_found_by_cmake(self) -> None:
        self.play_cmake_games(f"-DCMAKE_PREFIX_PATH={self.install()}")

    def test_the_folder_can_be_added_to_a_cmake_project(self) -> None:
        self.play_cmake_games("-GNinja", f"-DRUNTIME_SOURCE={SOURCE}", REUSE_CARGO)

    def test_c_and_cpp_are_clean_under_the_sanitizers(self) -> None:
        library, program = self.install() / "lib", self.scratch / "sanitized"
        env = {"PKG_CONFIG_PATH": str(library / "pkgconfig"), "LD_LIBRARY_PATH": str(library)}
        flags = shlex.split(run("pkg-config", "--cflags", "--libs", "hotpot", env=env).stdout)
        sanitize = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
        for compiler in (["cc", "-std=c99"], ["c++", "-std=c++11", "-xc++"]):
            run(*compiler, *STRICT, *sanitize, GAME / "game.c", *flags, "-o", program)
            self.play(program, env)


if __name__ == "__main__":
    unittest.main()
