#!/usr/bin/env python3
"""Each command in the manual runs as it is written. Cargo's are too slow for that, and are matched to what CI runs."""

import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import time
import unittest
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from farm_servers import Server, free_port
from install import PROGRAMS
from manual import ManualCheck, blocks, make_sample, sample
from screen import NO_DISPLAY
from support import HOTPOT, ROOT, TOOLS, hotpot, run

OUTPUT_FLAGS = {"-o", "--out", "--output", "--diff", "--bundle", "--cache-dir", "--platform-dir", "--screenshot", "--select"}
VARIABLES = re.compile(r"^(?:\w+=\S+ )+")
C_SAMPLE_SAYS = "some vertices, some indices, a draw of 3\n"


def commands(block: str) -> Iterator[str]:
    """Each simple command, less comments."""
    for line in block.replace("\\\n", " ").splitlines():
        yield from filter(None, (command.strip() for command in re.sub(r"(^| )#.*", "", line).split("&&")))


def make_inputs(arguments: list[str], folder: Path) -> None:
    """Makes what a call of hotpot reads, unless an earlier one has."""
    for before, word in zip(arguments, arguments[1:]):
        path = folder / word.replace("*", "any")
        is_file_name = re.search(r"/|\.[a-z]\w{2,}$", word) is not None and "://" not in word
        is_project = before in ["build", "report", "clean", "init", "atlas"]
        if not (word.startswith("-") or before in OUTPUT_FLAGS or path.exists()) and (is_file_name or is_project):
            make_sample(path)


def programs(workspace: Path) -> set[str]:
    """The packages that `cargo run` can run."""
    packages = json.loads(run("cargo", "metadata", "--no-deps", "--format-version=1", cwd=workspace).stdout)["packages"]
    return {package["name"] for package in packages if any("bin" in target["kind"] for target in package["targets"])}


class Commands(ManualCheck):
    def setUp(self) -> None:
        super().setUp()
        self.server = Server(self.scratch / "store")
        self.addCleanup(self.server.stop)
        self.port = free_port()
        # A toolchain file is how to set a variable in a command that does not mention it.
        toolchain = self.scratch / "reuse.cmake"
        toolchain.write_text(f'set(HOTPOT_CARGO_TARGET_DIR "{ROOT}/target/capi" CACHE PATH "")\n')
        homes = {name: os.environ.get(name, str(Path.home() / folder)) for name, folder in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")]}
        self.env = {**homes, **NO_DISPLAY, "HOME": str(self.scratch), "CMAKE_TOOLCHAIN_FILE": str(toolchain)}

    def new_checkout(self, block: str) -> Path:
        """A project, with the parts of the source folder that `block` names."""
        folder = self.new_project()
        for name in "crates", "Cargo.toml", ".ci":
            if re.search(r"cmake -S|\.ci/", block):
                (folder / name).symlink_to(ROOT / name)
        for example in set(re.findall(r"examples/\w+", block)):
            shutil.copytree(ROOT / example, folder / example, ignore=shutil.ignore_patterns("cooked", "target"))
        for tools in re.findall(r"HOTPOT_TOOLS=(\S+) \.ci/", block):
            link = Path(tools.replace("$PWD", str(folder)).replace("~", str(self.scratch)))
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(TOOLS)
        if "game.c" in block:
            shutil.copy(ROOT / "checks/capi/sample.c", folder / "game.c")
            (folder / "sample.inc").write_text(sample("runtime.md", "c"))
            make_sample(folder / "desktop.hpak")
        return folder

    def run_block(self, block: str) -> Path:
        """Runs a block in a folder of its own, against our own servers in place of those that it names."""
        folder = self.new_checkout(block)
        block = re.sub(r"127\.0\.0\.1:\d+", f"127.0.0.1:{self.port}", block)
        block = re.sub(r"grpcs?://(?!127\.0\.0\.1:)\S+", self.server.url, block)
        assignments = ""
        with ExitStack() as background:
            for command in commands(block):
                plain = VARIABLES.sub("", command)
                if re.fullmatch(r"export .*|\w+=\S+", command):
                    assignments += f"{command}\n"
                elif re.match(r"cargo |cd bench$|npm install --prefix atlases$", plain):
                    self.check_cargo(plain, folder)
                elif command.endswith("&"):
                    self.start(background, assignments + command.removesuffix("&"), folder)
                    self.wait_for_port()
                elif plain.startswith("hotpot "):
                    self.run_hotpot(assignments + command, shlex.split(re.split(" [>|]", plain)[0])[1:], folder)
                else:
                    # A program that the sample has built opens a window, unless it is told otherwise.
                    self.shell(assignments + command + " --screenshot shot.ppm" * plain.startswith("target/"), folder)
        return folder

    def shell(self, script: str, folder: Path) -> subprocess.CompletedProcess[str]:
        return run("bash", "-eo", "pipefail", "-c", script, cwd=folder, env=self.env)

    def start(self, background: ExitStack, script: str, folder: Path) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            ["bash", "-c", script], cwd=folder, env=os.environ | self.env, stderr=subprocess.PIPE, text=True, start_new_session=True
        )
        background.enter_context(process)
        background.callback(os.killpg, process.pid, signal.SIGKILL)
        return process

    def wait_for_port(self) -> None:
        for _ in range(300):
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.1)
        self.fail("the sample's server did not start")

    def run_hotpot(self, script: str, arguments: list[str], folder: Path) -> None:
        self.assertNotRegex(" ".join(arguments), r"(^| )/", "a sample names files in its own folder")
        if "[" in script:
            # A synopsis.
            known = re.findall(r"--[\w-]+", hotpot(arguments[0], "--help").stdout)
            self.assertEqual([flag for flag in re.findall(r"--[\w-]+", script) if flag not in known], [])
            return
        make_inputs(arguments, folder)
        if "--watch" in arguments:
            with ExitStack() as background:
                messages = self.start(background, f"timeout 120 {script}", folder).stderr or ()
                self.assertTrue(any(" 0 failed" in line for line in messages))
        else:
            needs_window = arguments[0] == "view" and "--screenshot" not in arguments
            said = self.shell(script + " --screenshot shot.png" * needs_window, folder).stderr
            self.assertNotIn("grpc://", said, "a server's faults are only warnings")

    def check_cargo(self, command: str, folder: Path) -> None:
        match shlex.split(command):
            case ["cargo", "run", "--release", "--", *arguments]:
                self.run_hotpot(shlex.join(["hotpot", *arguments]), arguments, folder)
            case ["cargo", "run", "--release", "-p", package, *rest] if package.startswith("example-"):
                assets = folder / "examples" / package.removeprefix("example-") / "cooked/desktop"
                run(HOTPOT.with_name(package), *rest[1:], "--assets", assets, "--screenshot", folder / "shot.png", env=self.env)
            case ["cargo", "run", "--release", "-p", package, *_]:
                # Benchmarks take an hour, and CI only compiles them.
                self.assertIn(package, programs(ROOT / "bench"))
            case ["cd", "bench"] | ["npm", *_] | ["cargo", "install", "--locked", "ctt-cli"]:
                pass
            case ["cargo", "install", "--locked", "--path", path]:
                self.assertIn(path, [f"crates/{name}" for name in PROGRAMS])
            case ["cargo", "install", "--locked", "--git", _, *packages]:
                self.assertLessEqual(set(packages), set(PROGRAMS))
            case ["cargo", "build", "--release"] | ["cargo", "build", "--release", "-p", "hotpot"]:
                self.assertIn("hotpot", programs(ROOT))
            case _:
                self.assertIn(f"step {command}\n", (ROOT / ".ci/run").read_text())

    def test_shell_samples(self) -> None:
        found = [(page, block) for page, block in blocks("sh") if "game.c" not in block]
        found += [(page, "\n".join(re.findall(r"run: (.*)", block))) for page, block in blocks("yaml")]
        found += [(page, "\n".join(re.findall(r"^\$ (.*)", block, re.MULTILINE))) for page, block in blocks("")]
        self.assertGreater(len(found), 20)
        for page, block in found:
            with self.subTest(page=page, block=block):
                self.run_block(block)

    def test_the_c_runtime_with_pkg_config_and_with_cmake(self) -> None:
        block = sample("runtime.md", "sh")
        folder = self.run_block(f"{block}./a.out > said")
        self.assertEqual((folder / "said").read_text(), C_SAMPLE_SAYS)
        shutil.rmtree(folder / "build")
        lists = "add_executable(game game.c)\n" + sample("runtime.md", "cmake")
        self.build_with_cmake(folder, lists, f"-DCMAKE_PREFIX_PATH={self.scratch / '.local'}")
        self.assertEqual(run(folder / "build/game", cwd=folder).stdout, C_SAMPLE_SAYS)


if __name__ == "__main__":
    unittest.main()
