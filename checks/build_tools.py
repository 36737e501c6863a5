#!/usr/bin/env python3
"""Runs the CMake and Cargo examples, and compiles generated IDs, with the real tools."""

import shutil
import unittest
from pathlib import Path

from support import HOTPOT, ROOT, Check, hotpot, run

GREETING = "Hello from {}.\nlogo.dds is a DDS file\n"
AWKWARD_NAMES = ["3d", "class", "self", "NULL", 'q"uote', "back\\slash", "a*/b", "what??/x", "new\nline", "草", "\u202e", "-", "%s"]


class Tools(Check):
    def copy_example(self, name: str) -> Path:
        root = self.scratch / "a folder (é)"
        shutil.copytree(ROOT / "examples" / name, root / "examples" / name, ignore=shutil.ignore_patterns("target"))
        return root / "examples" / name

    def configure(self, project: Path, generator: str) -> Path:
        build = self.scratch / "build"
        run("cmake", "-S", project, "-B", build, "-G", generator, f"-DHOTPOT_EXECUTABLE={HOTPOT}")
        return build

    def check_cmake(self, generator: str, executable: str) -> None:
        project = self.copy_example("cmake")
        before = sorted(project.rglob("*"))
        build = self.configure(project, generator)
        run("cmake", "--build", build, "--target", "greeter")
        self.assertEqual(run(build / executable).stdout, GREETING.format("CMake"))
        self.assertEqual(sorted(project.rglob("*")), before)

        (project / "assets/greeting.txt").write_text("Changed.\n")
        self.assertNotIn("main.c", run("cmake", "--build", build).stdout)
        (project / "assets/new.txt").write_text("new")
        self.assertIn("main.c", run("cmake", "--build", build).stdout)
        run("cmake", "--install", build, "--prefix", self.scratch / "installed", *["--config", "Debug"] * ("Multi" in generator))
        self.assertTrue(run(self.scratch / "installed/bin/greeter").stdout.startswith("Changed.\n"))
        installed = sorted(path.name for path in (self.scratch / "installed/bin/assets").iterdir())
        self.assertEqual(installed, ["greeting.txt", "logo.dds", "new.txt"])

        (project / "assets/logo.png").unlink()
        failed = run("cmake", "--build", build, code=None)
        self.assertNotEqual(failed.returncode, 0)
        self.assertIn("ASSET_TEXTURE_LOGO", failed.stdout + failed.stderr)

    def test_cmake_with_ninja(self) -> None:
        self.check_cmake("Ninja", "greeter")

    def test_cmake_with_make(self) -> None:
        self.check_cmake("Unix Makefiles", "greeter")

    def test_cmake_with_a_folder_for_each_configuration(self) -> None:
        self.check_cmake("Ninja Multi-Config", "Debug/greeter")

    def test_cmake_puts_a_pack_beside_the_executable(self) -> None:
        project = self.copy_example("cmake")
        manifest = (project / "hotpot.toml").read_text()
        (project / "hotpot.toml").write_text(f"{manifest}pack = true\n")
        build = self.configure(project, "Ninja")
        for greeting in b"first greeting", b"second greeting":
            (project / "assets/greeting.txt").write_bytes(greeting)
            run("cmake", "--build", build)
            run("cmake", "--install", build, "--prefix", self.scratch / greeting.decode())
            self.assertIn(greeting, (self.scratch / greeting.decode() / "bin/desktop.hpak").read_bytes())
        (project / "hotpot.toml").write_text(manifest)
        run("cmake", "--build", build)
        self.assertFalse((build / "desktop.hpak").exists())

    def test_cmake_neither_replaces_nor_removes_a_pack_of_the_users(self) -> None:
        project = self.copy_example("cmake")
        manifest = (project / "hotpot.toml").read_text()
        (project / "hotpot.toml").write_text(f"{manifest}pack = true\n")
        build = self.configure(project, "Ninja")
        pack = build / "desktop.hpak"
        pack.write_text("mine")
        failed = run("cmake", "--build", build, code=1)
        self.assertIn("hotpot did not write", " ".join((failed.stdout + failed.stderr).split()))
        self.assertEqual(pack.read_text(), "mine")
        pack.unlink()
        run("cmake", "--build", build)
        pack.write_text("mine again")
        (project / "hotpot.toml").write_text(manifest)
        run("cmake", "--build", build)
        self.assertEqual(pack.read_text(), "mine again")

    def test_cmake_with_resources_xml(self) -> None:
        project = self.copy_example("cmake")
        lists = project / "CMakeLists.txt"
        lists.write_text(lists.read_text().replace("hotpot.toml PLATFORM desktop", "Resources.xml PLATFORM linux"))
        resource = """<resource alias="hi*/" type='A::B&lt;"C">' command="copy" input="assets/greeting.txt" output="UI/hi"/>"""
        (project / "Resources.xml").write_text(f"<gailresources>{resource}</gailresources>")
        main = 'int main(void) { printf("%s %s", Resource_hi_u002a.type, Resource_hi_u002a.path); }\n'
        (project / "main.c").write_text(f'#include <stdio.h>\n#include "Resource.h"\n{main}')
        build = self.configure(project, "Ninja")
        run("cmake", "--build", build)
        self.assertEqual(run(build / "greeter").stdout, 'A::B<"C"> UI/hi')
        self.assertTrue((build / "assets/UI/hi").is_file())

    def test_cargo(self) -> None:
        project = self.copy_example("cargo")
        env = {"HOTPOT": str(HOTPOT), "CARGO_TARGET_DIR": str(self.scratch / "target"), "RUSTC_WRAPPER": ""}
        self.assertEqual(run("cargo", "run", cwd=project, env=env).stdout, GREETING.format("Cargo"))
        self.assertNotIn("Compiling", run("cargo", "build", cwd=project, env=env).stderr)
        (project / "assets/new.txt").write_text("new")
        run("cargo", "build", cwd=project, env=env)
        self.assertTrue((self.scratch / "target/debug/assets/new.txt").is_file())
        (project / "assets/logo.png").unlink()
        self.assertIn("LOGO", run("cargo", "build", cwd=project, env=env, code=101).stderr)

    def test_any_file_name_gives_source_that_compiles_and_holds_it(self) -> None:
        for name in AWKWARD_NAMES:
            (self.scratch / "assets" / name).parent.mkdir(parents=True, exist_ok=True)
            (self.scratch / "assets" / name).write_text(name)
        (self.scratch / "hotpot.toml").write_text('source = "assets"\n[platform.desktop]\nids = ["c", "cpp", "rust"]')
        hotpot("build", self.scratch)
        cooked = self.scratch / "cooked"

        def constants(extension: str, before: str) -> list[str]:
            lines = (cooked / f"desktop.{extension}").read_text().splitlines()
            return [line.split(before)[1].replace("{", " ").replace(":", " ").split()[0] for line in lines if before in line]

        def c_program(header: str, names: list[str]) -> str:
            prints = "".join(f'printf("%s|", {name}.path);' for name in names)
            return f'#include <stdio.h>\n#include "{header}"\nint main(void) {{ {prints} return 0; }}\n'

        rust = "".join(f'print!("{{}}|", file::{name}.path);' for name in constants("rs", "pub const "))
        strict = ["-Wall", "-Wextra", "-Werror", "-pedantic", "-trigraphs"]
        programs = {
            "main.c": (["cc", "-std=c99", *strict], c_program("desktop.h", constants("h", "const hotpot_file_id "))),
            "main.cpp": (["c++", "-std=c++11", *strict], c_program("desktop.hpp", [f"assets::file::{name}" for name in constants("hpp", "constexpr Id ")])),
            "main.rs": (["rustc", "-Dwarnings"], f'include!("desktop.rs");\nfn main() {{ {rust} }}\n'),
        }
        for file, (compiler, program) in programs.items():
            (cooked / file).write_text(program)
            run(*compiler, cooked / file, "-o", self.scratch / "program")
            self.assertEqual(sorted(run(self.scratch / "program").stdout.split("|")[:-1]), sorted(AWKWARD_NAMES))


if __name__ == "__main__":
    unittest.main()
