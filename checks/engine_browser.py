"""Has three.js and PixiJS draw files in headless Chromium. `engine-page` is the other side."""

import functools
import http.server
import json
import os
import queue
import signal
import subprocess
import tempfile
import threading
import time
import urllib.parse
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine_compare import Drawing
from support import ROOT, TOOLS

CHROMIUM = [
    *["chromium", "--headless", "--no-sandbox", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
    *["--disable-background-networking", "--disable-component-update", "--no-proxy-server"],
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # On a busy machine, one frame in software can take long enough to pass for a hang.
    "--disable-gpu-watchdog",
]
TIMEOUT = 900


@dataclass
class BrowserJob:
    """See `Job` in engine-page/main.js."""

    kind: str
    source: Sequence[Path]
    cooked: Mapping[str, Path]
    usage: str


def open_page(site: Path, page: str) -> Any:
    """Serves a folder to Chromium, opens a page of it, and gives the JSON that the page posts back."""
    posts: queue.Queue[Any] = queue.Queue()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_POST(self) -> None:
            posts.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

        def log_message(self, format: str, *args: Any) -> None:
            pass

    class Server(http.server.ThreadingHTTPServer):
        # A page's modules and a model's textures are all asked for at once.
        request_queue_size = 128

    with (
        Server(("127.0.0.1", 0), functools.partial(Handler, directory=str(site))) as server,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = [*CHROMIUM, f"--user-data-dir={profile}", f"http://127.0.0.1:{server.server_port}/{page}"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True, env={**os.environ, "TMPDIR": profile}) as browser:
            try:
                deadline = time.monotonic() + TIMEOUT
                while posts.empty() and browser.poll() is None and time.monotonic() < deadline:
                    time.sleep(0.1)
                if posts.empty():
                    raise AssertionError(f"{page} posted nothing; Chromium's exit code is {browser.poll()}")
                return posts.get()
            finally:
                if browser.poll() is None:
                    os.killpg(browser.pid, signal.SIGKILL)
                server.shutdown()


def draw_in_browser(jobs: Sequence[BrowserJob], site: Path) -> list[dict[str, Drawing]]:
    """For each job, the drawings of "source" and of each platform. The files must lie under `site`."""

    def url(path: Path) -> str:
        return urllib.parse.quote(f"/{path.relative_to(site).as_posix()}")

    links = {
        "page": ROOT / "checks/engine-page",
        "three": TOOLS / "three/node_modules/three",
        "pixi": TOOLS / "sprite-engines/node_modules/pixi.js",
    }
    for name, target in links.items():
        (site / name).unlink(missing_ok=True)
        (site / name).symlink_to(target.resolve(strict=True))
    listed = [
        {
            "kind": job.kind,
            "source": [url(path) for path in job.source],
            "cooked": {platform: url(path) for platform, path in job.cooked.items()},
            "usage": job.usage,
        }
        for job in jobs
    ]
    (site / "jobs.json").write_text(json.dumps(listed))
    results = open_page(site, "page/index.html")
    assert results is not None, "the page's scripts did not load"
    return [{file: Drawing.from_json(drawing) for file, drawing in result.items()} for result in results]
