"""For the checks of the manual: its pages, the samples on them, and files for those to work on."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from support import HOTPOT, ROOT, Check, corpus, hotpot, run

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")])
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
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


def sample(page: str, language: str) -> str:
    """The one block in a language on a page of `docs`."""
    [body] = [body for found, body in blocks(language) if found == f"docs/{page}"]
    return body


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
        case ".hpak":
            with tempfile.TemporaryDirectory() as folder:
                make_sample(Path(folder, "ship.obj"))
                shutil.copy(corpus("meshes/gltf/Fox.glb")[0], Path(folder, "fox.glb"))
                Path(folder, "hotpot.toml").write_text("[platform.desktop]\npack = true\n")
                hotpot("build", folder)
                shutil.move(Path(folder, "cooked/desktop.hpak"), path)
        case _:
            raise AssertionError(f"make_sample does not know how to make {path.name}")


def cook_sample(command: str, source_suffix: str, path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, f"source{source_suffix}")
        make_sample(source)
        hotpot(command, source, "-o", path)


class ManualCheck(Check):
    """A test that has hotpot on the path, as the manual assumes."""

    def setUp(self) -> None:
        super().setUp()
        os.environ["PATH"] = f"{HOTPOT.parent}{os.pathsep}{os.environ['PATH']}"
        # No sample may reach the cache or the servers of whoever runs this.
        for name in [name for name in os.environ if name.startswith(("HOTPOT_REMOTE", "HOTPOT_CACHE"))]:
            del os.environ[name]

    def new_project(self) -> Path:
        project = Path(tempfile.mkdtemp(dir=self.scratch), "game")
        make_sample(project / "assets")
        return project

    def build_with_cmake(self, project: Path, lists: str, *options: str) -> None:
        (project / "CMakeLists.txt").write_text(f"cmake_minimum_required(VERSION 3.20)\nproject(game C)\n{lists}")
        run("cmake", "-S", project, "-B", project / "build", *options)
        run("cmake", "--build", project / "build")
