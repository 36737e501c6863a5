#!/usr/bin/env python3
"""The runtime's core builds for wasm with no standard library and no allocator."""

import os
import shutil
import unittest

from support import ROOT, TOOLS, Check, run


class Core(Check):
    def test_it_builds_for_wasm_with_no_allocator(self) -> None:
        crate, target = ROOT / "checks/no-std", ROOT / "target/no-std"
        shutil.copy(ROOT / "Cargo.lock", crate)
        env = {"PATH": f"{TOOLS / 'rust-cross/bin'}{os.pathsep}{os.environ['PATH']}"}
        options = ["--release", "--target", "wasm32-unknown-unknown", "--target-dir", str(target)]
        run("cargo", "build", *options, cwd=crate, env=env)
        self.assertTrue((target / "wasm32-unknown-unknown/release/libno_std.a").is_file())


if __name__ == "__main__":
    unittest.main()
