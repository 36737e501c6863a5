"""What the checks of pictures share: reading them, and a display of their own."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageGrab

from support import Argument, run

Pixels = NDArray[np.int32]
NO_DISPLAY = {"DISPLAY": "", "WAYLAND_DISPLAY": ""}


def pixels(image: Path | Image.Image) -> Pixels:
    return np.asarray((Image.open(image) if isinstance(image, Path) else image).convert("RGB"), np.int32)


def apart(a: Pixels, b: Pixels, tolerance: int = 12) -> float:
    """The share of pixels that differ."""
    return float((np.abs(a - b).max(axis=-1) > tolerance).mean())


def share(picture: Pixels, stronger: int, weaker: int) -> float:
    """The share of pixels in which one channel is well above another."""
    return float((picture[..., stronger] > picture[..., weaker] + 50).mean())


class Window:
    """A program that is alone on its display."""

    def __init__(self, display: str, process: "subprocess.Popen[bytes]") -> None:
        self.display, self.process = display, process

    def do(self, *words: Argument) -> None:
        """Moves the pointer or presses keys."""
        run("xdotool", *words, env={"DISPLAY": self.display})

    def until(self, condition: Callable[[Pixels], bool], doing: str = "sleep 0") -> Pixels:
        """The first picture of the screen that meets a condition, with some input between looks."""
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and self.process.poll() is None:
            picture = pixels(ImageGrab.grab(xdisplay=self.display))
            if condition(picture):
                return picture
            self.do(*doing.split(), "sleep", "0.1")
        raise AssertionError(f"the window never showed it after `{doing}`; exit code {self.process.poll()}")

    def quit(self) -> int:
        self.do("key", "Escape")
        return self.process.wait(60)


@contextmanager
def window(size: str, *command: Argument) -> Iterator[Window]:
    """Runs a program under Xvfb, with the pointer and the keyboard in its window."""
    # Without -noreset the server drops new clients each time that its last one leaves.
    xvfb = f"Xvfb -displayfd 1 -noreset -nolisten tcp -screen 0 {size}x24".split()
    with subprocess.Popen(xvfb, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            display = ":" + server.stdout.readline().decode().strip()
            env = {**os.environ, "DISPLAY": display, "WINIT_X11_SCALE_FACTOR": "1"}
            with subprocess.Popen([str(word) for word in command], env=env) as process:
                try:
                    opened = Window(display, process)
                    opened.until(lambda picture: bool(picture.any()))
                    opened.do("search", "--onlyvisible", "--name", ".", "windowfocus")
                    yield opened
                finally:
                    process.kill()
        finally:
            server.terminate()
