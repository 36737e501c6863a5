#!/usr/bin/env python3
"""hotpot works when installed from a Git URL and from its packaged crates, with no checkout beside it."""

import os
import re
import shutil
import tarfile
import unittest
from pathlib import Path

from manual import make_sample
from screen import NO_DISPLAY
from support import HOTPOT, ROOT, Argument, Check, run

PROGRAMS = ["hotpot", "hotpot-view"]
TARGET = ROOT / "target/lint"
# As the lint of bench/ has them, so that what it compiled is used again. Optimising changes no bytes.
PROFILE = {"CARGO_PROFILE_DEV_OPT_LEVEL": "0", "CARGO_PROFILE_DEV_DEBUG": "false", "CARGO_INCREMENTAL": "0"}
MANIFEST = "source = 'assets'\n[platform.desktop]\n[platform.ios]\n"


class Install(Check):
    def install(self, *source: Argument) -> None:
        options = "--locked", "--debug", "--root", self.scratch, "--target-dir", TARGET
        run("cargo", "install", *options, *source, cwd=self.scratch, env=PROFILE, timeout=1800)

    def use(self) -> None:
        installed, project = self.scratch / "bin/hotpot", self.scratch / "game"
        make_sample(project / "assets/ship.fbx")
        tiles = project / "assets/tiles.png"
        run(HOTPOT, "texture", ROOT / "examples/kitchen/assets/textures/tiles_albedo.png", "-o", tiles, "--resize", "48x48")
        (project / "hotpot.toml").write_text(MANIFEST)
        # Unoptimised kernels need a deep stack.
        env = {**NO_DISPLAY, "RUST_MIN_STACK": str(1 << 28), "PATH": f"{installed.parent}{os.pathsep}{os.defpath}"}

        def build(name: str, *program: Argument) -> dict[Path, bytes]:
            out = self.scratch / name
            run(*program, "build", project, "--out", out, "--no-cache", env=env)
            return {path.relative_to(out): path.read_bytes() for path in out.glob("[!.]*/*")}

        expected = build("checkout", HOTPOT)
        self.assertEqual(len(expected), 4)
        self.assertTrue(build("installed", installed) == expected)
        self.assertTrue(build("without-avx2", shutil.which("qemu-x86_64") or "", "-cpu", "Nehalem", installed) == expected)

        run(installed, "view", self.scratch / "installed/desktop", "--screenshot", self.scratch / "shot.png", env=env)
        self.assertTrue((self.scratch / "shot.png").is_file())

        example = shutil.copytree(ROOT / "examples/cmake", self.scratch / "greeter")
        run("cmake", "-S", example, "-B", self.scratch / "build", f"-DCMAKE_PREFIX_PATH={self.scratch}")
        self.assertIn(f"={installed}\n", (self.scratch / "build/CMakeCache.txt").read_text())
        run("cmake", "--build", self.scratch / "build", env={"RUST_MIN_STACK": env["RUST_MIN_STACK"]})
        self.assertIn("logo.dds is a DDS file", run(self.scratch / "build/greeter").stdout)

    def test_from_a_git_url(self) -> None:
        # A commit of the files as they are now. Cargo keeps a clone of each URL, so there is only one.
        repository = ROOT / "target/install.git"
        shutil.rmtree(repository, ignore_errors=True)
        run("git", "init", "--bare", repository)
        git = "git", "--git-dir", repository, "--work-tree", ROOT, "-c", "user.name=check", "-c", "user.email="
        run(*git, "add", "--all", cwd=ROOT)
        run(*git, "commit", "--no-gpg-sign", "--message", "Install", cwd=ROOT)
        self.install("--git", repository.as_uri(), *PROGRAMS)
        self.use()

    def test_from_packaged_crates(self) -> None:
        unpublished = "--exclude", "check-*", "--exclude", "example-*"
        run("cargo", "package", "--workspace", *unpublished, "--no-verify", "--allow-dirty", "--target-dir", self.scratch, cwd=ROOT)
        crates = {}
        for archive in (self.scratch / "package").glob("*.crate"):
            with tarfile.open(archive) as files:
                files.extractall(self.scratch / "crates")
            crates[archive.stem.rsplit("-", 1)[0]] = self.scratch / "crates" / archive.stem
        self.assertEqual(sorted(crates), sorted(path.name for path in ROOT.glob("crates/*")))
        for folder in crates.values():
            for name in "LICENSE-APACHE", "LICENSE-MIT", "README.md":
                self.assertEqual((folder / name).read_bytes(), (ROOT / name).read_bytes())

        for program in PROGRAMS:
            # Patches stand in for a registry, and a lock file gives a patched crate no source.
            lock = crates[program] / "Cargo.lock"
            ours = re.compile(r'(name = "(hotpot-\w+)"\nversion = .*\n)source = .*\nchecksum = .*\n')
            patches = [f"--config=patch.crates-io.{name}.path='{crates[name]}'" for _, name in ours.findall(lock.read_text())]
            lock.write_text(ours.sub(r"\1", lock.read_text()))
            self.install("--path", crates[program], *patches)
        self.use()
        run("cmake", "-S", crates["hotpot-capi"], "-B", self.scratch / "runtime")


if __name__ == "__main__":
    unittest.main()
