"""Has raylib draw files, under Xvfb. engine_raylib_window.py is the other side."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from engine_compare import Drawing
from support import ROOT, TOOLS, run

VERSIONS = ["5.5", "6.2"]


def draw_in_raylib(version: str, jobs: Sequence[dict[str, Any]]) -> list[Drawing]:
    """A drawing for each job. A file that crashes raylib gets an error, and a new process takes the rest."""
    library = (TOOLS / f"raylib-{version}").resolve(strict=True)
    drawings: list[Drawing] = []
    with tempfile.TemporaryDirectory() as folder:
        listed, results = Path(folder, "jobs.json"), Path(folder, "results.jsonl")
        while len(drawings) < len(jobs):
            listed.write_text(json.dumps(jobs[len(drawings) :]))
            results.unlink(missing_ok=True)
            window: list[str | Path] = [sys.executable, ROOT / "checks/engine_raylib_window.py", listed, results]
            env = {"PYTHONPATH": str(library), "LIBGL_ALWAYS_SOFTWARE": "1", "WAYLAND_DISPLAY": "", "XDG_RUNTIME_DIR": folder}
            with virtual_display() as display:
                done = run(*window, code=None, env={**env, "DISPLAY": display})
            assert results.exists() and done.returncode <= 0, f"raylib {version} did not run:\n{done.stderr}"
            drawings += [Drawing.from_json(json.loads(line)) for line in results.read_text().splitlines()]
            if len(drawings) < len(jobs):
                drawings.append(Drawing({}, {}, [f"raylib died of signal {-done.returncode}"]))
    return drawings


@contextmanager
def virtual_display() -> Iterator[str]:
    xvfb = "Xvfb -displayfd 1 -noreset -nolisten tcp -screen 0 64x64x24".split()
    with subprocess.Popen(xvfb, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            yield ":" + server.stdout.readline().decode().strip()
        finally:
            server.terminate()
