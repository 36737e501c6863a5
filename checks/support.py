"""What the second-tier checks share: where things are, and running programs."""

import os
import subprocess
import tempfile
import unittest
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOTPOT = Path(os.environ.get("HOTPOT", ROOT / "target/release/hotpot")).resolve()
CORPUS = Path(os.environ.get("HOTPOT_CORPUS", ROOT.parent / "shared/corpus")).resolve()
TOOLS = Path(os.environ.get("HOTPOT_TOOLS", Path.home() / ".cache/hotpot-tools")).resolve()

Argument = str | int | Path


def run(
    *command: Argument,
    code: int | None = 0,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    timeout: int = 600,
) -> subprocess.CompletedProcess[str]:
    """Runs a program and fails, with its output, unless it exits with `code` (None takes any)."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words, capture_output=True, text=True, timeout=timeout, cwd=cwd, env={**os.environ, **(env or {})}
    )
    if code is not None and done.returncode != code:
        raise AssertionError(f"{' '.join(words)} exited with {done.returncode}\n{done.stdout}{done.stderr}")
    return done


def hotpot(*arguments: Argument, code: int | None = 0) -> subprocess.CompletedProcess[str]:
    """Runs the program under test."""
    return run(HOTPOT, *arguments, code=code)


def corpus(pattern: str) -> list[Path]:
    """The corpus files that match a glob; fails if there are none."""
    files = sorted(path for path in CORPUS.glob(pattern) if path.is_file())
    if not files:
        raise AssertionError(f"nothing matches {pattern} in {CORPUS}; set HOTPOT_CORPUS")
    return files


class Check(unittest.TestCase):
    """A test with a scratch folder, which also holds hotpot's cache."""

    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        os.environ["XDG_CACHE_HOME"] = str(self.scratch / ".cache")
