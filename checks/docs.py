#!/usr/bin/env python3
"""The docs' commands run, their manifests are valid, and their links lead somewhere."""

import json
import os
import re
import shlex
import shutil
import tempfile
import tomllib
import unittest
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from PIL import Image
from support import HOTPOT, ROOT, Check, hotpot, run

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")])
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
# The installed program, the one just built, or Cargo running it.
PROGRAM = re.compile(r"(?:\w+=\S+ )*(?:(?:[^\s=]*/)?hotpot|cargo run(?: --release| --locked| -p hotpot)* --) (.*)")
OUTPUT_FLAGS = {"-o", "--out", "--output", "--diff", "--bundle", "--cache-dir", "--platform-dir"}
CARGO_TABLES = {"package", "dependencies", "build-dependencies"}
MODELS = {
    ".obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
    ".fbx": """; FBX 7.4.0 project file
FBXHeaderExtension: {
    FBXVersion: 7400
}
Objects: {
    Geometry: 1, "Geometry::a", "Mesh" {
        Vertices: *9 { a: 0,0,0,1,0,0,0,1,0 }
        PolygonVertexIndex: *3 { a: 0,1,-3 }
    }
    Model: 2, "Model::a", "Mesh" {
    }
}
Connections: {
    C: "OO",2,0
    C: "OO",1,2
}
""",
    ".gltf": json.dumps(
        {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"byteLength": 36, "uri": "data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}],
        }
    ),
}


def blocks(language: str) -> Iterator[tuple[str, str]]:
    """Each fenced block in a language, after the name of its page."""
    for page in PAGES:
        for found, body in FENCED.findall(page.read_text()):
            if found == language:
                yield str(page.relative_to(ROOT)), body


def commands(block: str) -> Iterator[list[str]]:
    """The arguments of each call of hotpot, less comments and redirections."""
    for line in re.split(r"\n|&&", block.replace("\\\n", " ")):
        if call := PROGRAM.match(line.strip().removeprefix("$ ")):
            yield shlex.split(re.split(r" [>|&]", call[1])[0], comments=True)


def make_sample(path: Path) -> None:
    """Makes a file of the kind that its extension names. A name without one is a folder of images."""
    path.parent.mkdir(parents=True, exist_ok=True)
    match path.suffix:
        case "":
            make_sample(path / "brick.png")
        case ".png" | ".jpg" | ".jpeg" | ".tga" | ".bmp" | ".webp":
            side = 8 if "half" in path.stem else 16
            Image.radial_gradient("L").resize((side, side)).convert("RGB").save(path)
        case ".hdr":
            path.write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16 +X 32\n" + b"\x80" * 4 * 16 * 32)
        case suffix if suffix in MODELS:
            path.write_text(MODELS[suffix])
        case ".dds" | ".ktx" | ".ktx2" | ".pvr":
            cook_sample("texture", ".png", path)
        case ".hmesh" | ".glb":
            cook_sample("mesh", ".obj", path)
        case ".hatlas":
            cook_sample("atlas", ".png", path)
        case ".exr":
            cook_sample("decode", ".dds", path)
        case ".json":
            cook_sample("report", "", path)
        case _:
            raise AssertionError(f"make_sample does not know how to make {path.name}")


def cook_sample(command: str, source_suffix: str, path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, f"source{source_suffix}")
        make_sample(source)
        hotpot(command, source, "-o", path)


def make_inputs(arguments: list[str], folder: Path) -> None:
    """Makes what a command reads, unless an earlier one has."""
    for before, word in zip(arguments, arguments[1:]):
        path = folder / word.replace("*", "any")
        is_file_name = re.search(r"/|\.[a-z]\w{2,}$", word) is not None
        is_project = before in ["build", "report", "clean", "init", "atlas"]
        if word.startswith("-") or before in OUTPUT_FLAGS or path.exists() or not (is_file_name or is_project):
            continue
        if word.startswith("examples/"):
            example = Path(*Path(word).parts[:2])
            shutil.copytree(ROOT / example, folder / example, ignore=shutil.ignore_patterns("cooked", "target"))
        else:
            make_sample(path)


def anchors(page: Path) -> set[str]:
    """The fragments that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Docs(Check):
    def setUp(self) -> None:
        super().setUp()
        # No sample may reach the cache or the servers of whoever runs this.
        for name in [name for name in os.environ if name.startswith(("HOTPOT_REMOTE", "HOTPOT_CACHE"))]:
            del os.environ[name]

    def new_project(self) -> Path:
        project = Path(tempfile.mkdtemp(dir=self.scratch), "game")
        make_sample(project / "assets")
        return project

    def check_command(self, arguments: list[str], project: Path) -> None:
        line = " ".join(arguments)
        self.assertNotRegex(line, r"(^| )[/~]", "a sample names files in its own folder")
        if "[" in line:
            # A synopsis.
            known = re.findall(r"--[\w-]+", hotpot(arguments[0], "--help").stdout)
            self.assertEqual([flag for flag in re.findall(r"--[\w-]+", line) if flag not in known], [])
        elif re.search(r"^view |--remote-|--watch", line):
            # These need a window or a server, or never end. Arguments before --help are still parsed.
            hotpot(*arguments, "--help")
        else:
            make_inputs(arguments, project)
            expanded = [sorted(project.glob(word)) if "*" in word else [word] for word in arguments]
            run(HOTPOT, *(str(word) for words in expanded for word in words), cwd=project)

    def test_commands_run(self) -> None:
        count = 0
        for page, block in blocks("sh"):
            project = self.new_project()
            for arguments in commands(block):
                count += 1
                with self.subTest(page=page, command=shlex.join(arguments)):
                    self.check_command(arguments, project)
        self.assertGreater(count, 20)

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
