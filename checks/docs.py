#!/usr/bin/env python3
"""The manual's manifests are valid, its code runs, and its links lead somewhere. docs_commands.py has its commands."""

import json
import re
import tomllib
import unittest
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

from manual import FENCED, PAGES, ManualCheck, blocks, make_sample, sample
from support import ROOT, hotpot, run

CARGO_TABLES = {"package", "dependencies", "build-dependencies"}
# Every block in these languages is run or is plain text, whatever its page.
ANYWHERE = {"", "sh", "toml", "xml", "yaml"}
# Any other block needs code around it: here, in docs_commands.py, in atlas_engines.py, in engine_pictures.py or in
# gpu/tests/gpu/samples.rs.
WITH_TESTS = {
    ("docs/atlases.md", "js"): 1,
    ("docs/cmake-and-cargo.md", "cmake"): 1,
    ("docs/cmake-and-cargo.md", "rust"): 1,
    ("docs/engines.md", "js"): 1,
    ("docs/formats/hmesh.md", "rust"): 1,
    ("docs/meshes.md", "lua"): 1,
    ("docs/resources-xml.md", "c"): 1,
    ("docs/runtime.md", "c"): 1,
    ("docs/runtime.md", "cmake"): 1,
    ("docs/runtime.md", "rust"): 1,
    ("docs/upload.md", "rust"): 2,
}


def anchors(page: Path) -> set[str]:
    """The fragments that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Docs(ManualCheck):
    def test_every_sample_has_a_test(self) -> None:
        found = [(str(page.relative_to(ROOT)), language) for page in PAGES for language, _ in FENCED.findall(page.read_text())]
        self.assertEqual(Counter(block for block in found if block[1] not in ANYWHERE), WITH_TESTS)

    def test_the_cmake_module(self) -> None:
        project = self.new_project()
        hotpot("cmake", "-o", project / "cmake/Hotpot.cmake")
        (project / "hotpot.toml").write_text('source = "assets"\n')
        (project / "main.c").write_text("int main(void) { return 0; }\n")
        self.build_with_cmake(project, sample("cmake-and-cargo.md", "cmake"))
        run("cmake", "--install", project / "build", "--prefix", self.scratch)
        self.assertTrue((self.scratch / "bin/assets/brick.dds").is_file())

    def test_the_build_script(self) -> None:
        project = self.new_project()
        (project / "hotpot.toml").write_text('source = "assets"\n')
        (project / "build.rs").write_text(sample("cmake-and-cargo.md", "rust"))
        (project / "Cargo.toml").write_text('[package]\nname = "game"\nedition = "2024"\n[[bin]]\nname = "game"\npath = "main.rs"\n')
        (project / "main.rs").write_text('fn main() { assert_eq!(include_bytes!(concat!(env!("HOTPOT_ASSETS"), "/brick.dds"))[0], 68) }')
        run("cargo", "run", cwd=project, env={"CARGO_TARGET_DIR": str(project / "target")})

    def test_the_lua_mesh(self) -> None:
        (self.scratch / "mesh.lua").write_text(sample("meshes.md", "lua"))
        hotpot("mesh", self.scratch / "mesh.lua", "-o", self.scratch / "mesh.hmesh")
        self.assertEqual(json.loads(hotpot("info", self.scratch / "mesh.hmesh", "--json").stdout)["triangles"], 1)

    def test_resource_h(self) -> None:
        project = self.new_project()
        make_sample(project / "art/title.png")
        (project / "credits.txt").touch()
        (project / "Resources.xml").write_text(sample("resources-xml.md", "xml"))
        hotpot("build", project, "--platform", "ios")
        claims = re.findall(r"(\S+) +/\* (.*) \*/", sample("resources-xml.md", "c"))
        self.assertEqual(len(claims), 4)
        tests = [f"assert(!strcmp({field}, {value}));" if value[0] == '"' else f"assert({field});" for field, value in claims]
        headers = '#include <assert.h>\n#include <string.h>\n#include "cooked/ios/Resource.h"\n'
        (project / "main.c").write_text(f"{headers}int main(void) {{ {' '.join(tests)} }}\n")
        run("cc", "main.c", "-o", "main", cwd=project)
        run(project / "main")

    def test_manifests_are_valid(self) -> None:
        manifests = [(page, "Resources.xml", block) for page, block in blocks("xml")]
        manifests += [(page, "hotpot.toml", block) for page, block in blocks("toml")]
        self.assertGreater(len(manifests), 5)
        for page, name, block in manifests:
            with self.subTest(page=page, start=block.splitlines()[0]):
                project = self.new_project()
                keys = tomllib.loads(block) if name == "hotpot.toml" else {}
                if keys.keys() & CARGO_TABLES:
                    continue
                for source in [keys.get("source", "assets"), *keys.get("allow", [])]:
                    make_sample(project / source)
                for source in re.findall(r'input="(.*?)"', block):
                    make_sample(project / source)
                for copied in re.findall(r'command="copy" output="(.*?)"', block):
                    (project / copied).touch()
                (project / name).write_text(block)
                # `clean` reads the whole manifest too, and calls none of the servers that it names.
                command = "clean" if any(key.startswith("remote-") for key in keys) else "build"
                hotpot(command, project, "--dry-run")

    def test_links_resolve(self) -> None:
        for page in PAGES:
            prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", page.read_text()))
            for link in re.findall(r'(?:\]\(|src="|href=")(?!\w+:)([^)"\s]+)', prose):
                with self.subTest(page=str(page.relative_to(ROOT)), link=link):
                    path, _, fragment = unquote(link).partition("#")
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists(), "there is no such file")
                    if fragment and target.suffix == ".md":
                        self.assertIn(fragment, anchors(target))


if __name__ == "__main__":
    unittest.main()
