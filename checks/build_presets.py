#!/usr/bin/env python3
"""Builds the corpus for every preset, and has LÖVE and three.js draw what is built for them."""

import base64
import functools
import http.server
import io
import json
import queue
import subprocess
import threading
import unittest
import urllib.parse
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from support import CORPUS, ROOT, TOOLS, Check, corpus, hotpot, run

FOLDERS = ["game", "sprites", "meshes/gltf"]


def mean_error(drawn: Image.Image, expected: Image.Image) -> float:
    """The mean difference, from 0 to 255, of colour weighted by alpha and of alpha, over what is not empty.

    It is taken at a quarter of the size, since fitting to a target resamples images and may round alpha.
    """
    size = (max(drawn.width // 4, 1), max(drawn.height // 4, 1))
    a, b = (np.asarray(image.convert("RGBA").convert("RGBa").resize(size), float) for image in (drawn, expected))
    covered = (a[..., 3] + b[..., 3]) > 0
    return float(np.abs(a - b)[covered].mean())


class Presets(Check):
    def build(self, folder: str, presets: list[str], tables: str = "") -> Path:
        """Builds at a small size, since it is the count of presets and kinds of asset that matters here."""
        project = self.scratch / folder
        project.mkdir(parents=True)
        platforms = "".join(f'[platform.{preset}]\nmax-size = 256\neffort = "fast"\n' for preset in presets)
        (project / "hotpot.toml").write_text(f"source = {json.dumps(str(CORPUS / folder))}\n{platforms}{tables}")
        hotpot("build", project)
        return project / "cooked"

    def test_the_corpus_builds_for_every_preset(self) -> None:
        platform = json.loads(hotpot("schema").stdout)["properties"]["platform"]["additionalProperties"]
        presets = platform["properties"]["preset"]["enum"]
        for folder in FOLDERS:
            atlas = '[[atlas]]\nname = "all"\nmatch = "**/*.png"\nmax-size = 1024\n' if folder == "sprites" else ""
            cooked = self.build(folder, presets, atlas)
            self.assertEqual({path.name for path in cooked.iterdir() if any(path.iterdir())}, {".hotpot", *presets})
            summary = json.loads(hotpot("build", cooked.parent, "--message-format", "json").stdout.splitlines()[-1])
            self.assertEqual((summary["cooked"], summary["cached"]), (0, 0))

    def test_a_plain_folder_builds_at_full_size(self) -> None:
        hotpot("build", CORPUS / "game", "--platform", "desktop-legacy", "--out", self.scratch / "out")
        for source in corpus("game/*.png"):
            with Image.open(self.scratch / f"out/desktop-legacy/{source.stem}.dds") as drawn, Image.open(source) as expected:
                self.assertLess(mean_error(drawn, expected), 8, source.name)

    def test_love_draws_its_build(self) -> None:
        for folder in "game", "sprites":
            hotpot("build", CORPUS / folder, "--platform", "love", "--out", self.scratch / folder)
            cooked = {path.with_suffix(""): path for path in (self.scratch / folder / "love").rglob("*.*")}
            software = {"SDL_VIDEODRIVER": "offscreen", "LIBGL_ALWAYS_SOFTWARE": "1"}
            run("love", ROOT / "checks/love-image", *cooked.values(), env=software)
            for source in corpus(f"{folder}/**/*.png"):
                output = cooked[self.scratch / folder / "love" / source.relative_to(CORPUS / folder).with_suffix("")]
                with Image.open(f"{output}.drawn.png") as drawn, Image.open(source) as expected:
                    self.assertLess(mean_error(drawn, expected), 8, source.name)

    def test_threejs_draws_its_build(self) -> None:
        def url(path: Path) -> str:
            return urllib.parse.quote(f"/{path.relative_to(self.scratch).as_posix()}")

        textures, models = (self.build(folder, ["threejs"]) / "threejs" for folder in ("game", "meshes/gltf"))
        (self.scratch / "sources").symlink_to(CORPUS / "meshes/gltf")
        images = {url(textures / f"{source.stem}.ktx2"): source for source in corpus("game/*.png")}
        sources = [path.relative_to(CORPUS / "meshes/gltf") for path in corpus("meshes/gltf/**/*.gl*")]
        pairs = {url(models / source.with_suffix(".glb")): url(self.scratch / "sources" / source) for source in sources}
        drawn = self.draw_in_chromium([*images, *pairs, *pairs.values()])
        for cooked, source in images.items():
            with Image.open(source) as expected:
                self.assertLess(mean_error(drawn[cooked], expected), 6, cooked)
        for cooked, original in pairs.items():
            self.assertLess(mean_error(drawn[cooked], drawn[original]), 6, cooked)

    def draw_in_chromium(self, urls: list[str]) -> dict[str, Image.Image]:
        (self.scratch / "three").symlink_to(TOOLS / "three/node_modules/three")
        (self.scratch / "index.html").symlink_to(ROOT / "checks/three-page/index.html")
        (self.scratch / "files.json").write_text(json.dumps(urls))
        posts: queue.Queue[Any] = queue.Queue()

        class Handler(http.server.SimpleHTTPRequestHandler):
            def do_POST(self) -> None:
                posts.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

            def log_message(self, format: str, *args: Any) -> None:
                pass

        handler = functools.partial(Handler, directory=str(self.scratch))
        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            flags = ["--headless", "--no-sandbox", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
            flags += ["--disable-background-networking", "--no-proxy-server", f"--user-data-dir={self.scratch}/profile"]
            flags += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
            page = f"http://127.0.0.1:{server.server_port}/"
            with subprocess.Popen(["chromium", *flags, page], stderr=subprocess.DEVNULL) as browser:
                try:
                    result = posts.get(timeout=300)
                finally:
                    browser.terminate()
                    server.shutdown()
        self.assertEqual(result["errors"], [])
        return {url: Image.open(io.BytesIO(base64.b64decode(png))) for url, png in result["drawn"].items()}


if __name__ == "__main__":
    unittest.main()
