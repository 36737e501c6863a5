#!/usr/bin/env python3
"""Builds survive being killed, full disks, damage and each other; input past a limit is refused."""

import json
import os
import random
import shutil
import struct
import subprocess
import time
import unittest
import zlib
from pathlib import Path

from PIL import Image
from support import HOTPOT, Argument, Check, run

MANIFEST = """
source = "assets"

[platform.desktop]
pack = true
ids = ["c"]

[platform.gles1]

[[atlas]]
name = "sheet"
match = "sprites/*.png"
"""
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
Files = dict[str, bytes]


def read_tree(folder: Path, hidden: bool = True) -> Files:
    """Every file but a build's state. A file that is being written is hidden until it is whole."""
    names = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    return {
        str(name): (folder / name).read_bytes()
        for name in names
        if name.parts[0] != ".hotpot" and (hidden or not name.name.startswith("."))
    }


class Builds(Check):
    """A project that switches between two editions of its assets, so that a build always has work."""

    def setUp(self) -> None:
        super().setUp()
        self.random = random.Random(1)
        self.assets, self.out, self.cache = (self.scratch / name for name in ["assets", "cooked", "cache"])
        (self.scratch / "hotpot.toml").write_text(MANIFEST)
        self.editions = [self.make_edition(name) for name in ["first", "second"]]
        self.clean: list[Files] = []
        for edition in range(2):
            self.switch_to(edition)
            out = self.scratch / f"clean-{edition}"
            run(HOTPOT, "build", self.scratch, "--out", out, "--no-cache")
            self.clean.append(read_tree(out))
        self.command: list[Argument] = [HOTPOT, "build", self.scratch, "-j", 2, "--cache-dir", self.cache]

    def make_edition(self, name: str) -> Files:
        folder = self.scratch / name
        images = {"wall.png": 64, f"{name}/only.png": 16, "sprites/a.png": 8, f"sprites/{name}.png": 8}
        for path, side in images.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            Image.frombytes("RGB", (side, side), self.random.randbytes(side * side * 3)).save(folder / path)
        (folder / "model.obj").write_text(TRIANGLE.replace("v 1", f"v {len(name)}"))
        (folder / "music.ogg").write_bytes(self.random.randbytes(100_000))
        return read_tree(folder)

    def switch_to(self, edition: int) -> None:
        shutil.rmtree(self.assets, ignore_errors=True)
        for name, content in self.editions[edition].items():
            (self.assets / name).parent.mkdir(parents=True, exist_ok=True)
            (self.assets / name).write_bytes(content)
        self.edition = edition

    def start(self, *arguments: Argument) -> subprocess.Popen[bytes]:
        return subprocess.Popen([str(word) for word in [*self.command, "--quiet", *arguments]])

    def assert_unharmed(self, out: Path, failed: bool = False) -> None:
        """The sources are as they were, and each output is whole, in one edition or the other."""
        self.assertTrue(read_tree(self.assets) == self.editions[self.edition], "a source was touched")
        for name, content in read_tree(out, hidden=False).items():
            if failed and name.endswith(".hpak"):
                # It holds the assets that did not fail. A pack that is cut short does not open.
                run(HOTPOT, "info", out / name)
            else:
                self.assertTrue(any(content == clean.get(name) for clean in self.clean), f"{name} is partial")

    def assert_equals_clean(self, out: Path) -> None:
        self.assert_unharmed(out)
        built, clean = read_tree(out), self.clean[self.edition]
        self.assertEqual([name for name in built | clean if built.get(name) != clean.get(name)], [])

    def assert_next_build_repairs(self, failed: bool = False) -> None:
        self.assert_unharmed(self.out, failed)
        run(*self.command)
        self.assert_equals_clean(self.out)

    def test_a_build_may_be_killed_at_any_moment(self) -> None:
        kills = 0
        # The longest wait follows the length of a build, however fast or busy the machine is.
        longest = 0.02
        while kills < 200:
            if self.random.random() < 0.7:
                self.switch_to(1 - self.edition)
            for folder, chance in [(self.cache, 0.5), (self.out, 0.1)]:
                if self.random.random() < chance:
                    shutil.rmtree(folder, ignore_errors=True)
            build = self.start()
            time.sleep(self.random.uniform(0, longest))
            build.kill()
            self.assertIn(build.wait(), [0, -9])
            if build.returncode == 0:
                longest *= 0.85
                self.assert_equals_clean(self.out)
                continue
            kills += 1
            longest *= 1.05
            # Otherwise the next kill strikes a build that is repairing this one.
            if self.random.random() < 0.4:
                self.assert_next_build_repairs()
            else:
                self.assert_unharmed(self.out)
        self.assert_next_build_repairs()
        # Nothing that a killed build left was taken for an edit, or stays behind.
        run(HOTPOT, "clean", self.scratch)
        self.assertFalse(self.out.exists())

    def build_on(self, mount: str, folder: Path) -> subprocess.CompletedProcess[str]:
        """Builds with a private mount over `folder`, and leaves in it what the build left there."""
        script = f'{mount} || exit 99; "$@"; code=$?; cp -a "$0" "$0.left"; exit $code'
        folder.mkdir(exist_ok=True)
        done = run("unshare", "--map-root-user", "--mount", "sh", "-c", script, folder, *self.command, code=None)
        self.assertIn(done.returncode, [0, 1], done.stderr)
        shutil.rmtree(folder)
        Path(f"{folder}.left").rename(folder)
        return done

    def test_a_full_disk_fails_the_build_and_spoils_nothing(self) -> None:
        # From no room for the state to room for all but the pack.
        for kibibytes in [4, 8, 16, 32, 64, 128, 192, 256, 320]:
            with self.subTest(kibibytes=kibibytes):
                done = self.build_on(f'mount -t tmpfs -o size={kibibytes}k tmpfs "$0"', self.out)
                self.assertEqual(done.returncode, 1)
                self.assertIn("No space left", done.stderr)
                self.assert_next_build_repairs(failed=True)

    def test_a_full_cache_does_not_fail_the_build(self) -> None:
        done = self.build_on('mount -t tmpfs -o size=12k tmpfs "$0"', self.cache)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assert_equals_clean(self.out)
        shutil.rmtree(self.out)
        self.assert_next_build_repairs()

    def test_a_read_only_output_folder_fails_the_build_and_spoils_nothing(self) -> None:
        # A mount, because permissions do not stop root.
        for folder in [self.out, self.out / "desktop", self.out / ".hotpot"]:
            with self.subTest(folder=folder.name):
                run(*self.command)
                self.switch_to(1 - self.edition)
                done = self.build_on('mount --bind -o ro "$0" "$0"', folder)
                self.assertEqual(done.returncode, 1)
                self.assertIn("Read-only file system", done.stderr)
                self.assertIn(self.out.name, done.stderr)
                self.assert_next_build_repairs()

    def damage(self, folder: Path) -> None:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            content = path.read_bytes()
            at = self.random.randrange(len(content) or 1)
            flipped = content[:at] + bytes(byte ^ 0x10 for byte in content[at : at + 1]) + content[at + 1 :]
            zeroed, noise = bytes(len(content)), self.random.randbytes(len(content))
            path.write_bytes(self.random.choice([b"", content[:at], flipped, zeroed, noise, content * 2]))

    def test_a_damaged_cache_state_or_output_is_repaired(self) -> None:
        state, outputs = self.out / ".hotpot", self.out / "desktop"
        run(*self.command)
        for folders in 6 * [[state], [outputs], [self.cache, outputs], [self.cache, self.out]]:
            for folder in folders:
                self.damage(folder)
            if self.out in folders:
                # With their record gone too, nothing shows that the damaged files are hotpot's.
                damaged = read_tree(self.out)
                done = run(*self.command, code=None)
                for name in [name for name in damaged if f"{name}: hotpot did not write" in done.stderr]:
                    self.assertTrue((self.out / name).read_bytes() == damaged[name], f"{name} was overwritten")
                run(*self.command, "--force")
            else:
                run(*self.command)
            self.assert_equals_clean(self.out)

    def test_builds_at_once_share_an_output_folder_and_a_cache(self) -> None:
        other = self.scratch / "other"
        for _ in range(10):
            self.switch_to(1 - self.edition)
            shutil.rmtree(self.cache, ignore_errors=True)
            builds = [self.start(), self.start(), self.start("--out", other)]
            self.assertEqual([build.wait(60) for build in builds], [0, 0, 0])
            self.assert_equals_clean(self.out)
            self.assert_equals_clean(other)


def png(width: int, height: int) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">4sIIBB3x", b"IHDR", width, height, 8, 6)
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, [header, b"IDAT" + zlib.compress(bytes(64)), b"IEND"]))


def dds(width: int, height: int, layers: int = 1) -> bytes:
    header = struct.pack("<4s4I56x2I4s20xI16x", b"DDS ", 124, 0x1007, height, width, 32, 4, b"DX10", 0x1000)
    return header + struct.pack("<5I", 98, 3, 0, layers, 0)


def image_headers(width: int, height: int) -> Files:
    """Files that claim a size and hold next to nothing."""
    ktx = struct.pack("<13I", 0x04030201, 0, 1, 0, 0x83F0, 0x1907, width, height, 0, 0, 1, 1, 0)
    headers = {
        "png": png(width, height),
        "tga": struct.pack("<2xB9xHHBB", 2, width, height, 32, 8),
        "bmp": struct.pack("<2sI4xIIiiHH24x", b"BM", 118, 54, 40, width, height, 1, 24),
        "gif": struct.pack("<6sHHB8xc4xHHxB", b"GIF89a", width, height, 0x80, b",", width, height, 2),
        "hdr": f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n".encode(),
        "dds": dds(width, height),
        "ktx": b"\xabKTX 11\xbb\r\n\x1a\n" + ktx,
        "pvr": struct.pack("<4sIQ9I", b"PVR\x03", 0, 7, 0, 0, height, width, 1, 1, 1, 1, 0),
    }
    return {f"huge.{extension}": header + bytes(64) for extension, header in headers.items()}


class Limits(Check):
    def assert_refused(self, *arguments: Argument, naming: str) -> str:
        """Runs with 2 s of processor time and 512 MiB of address space, and returns the message."""
        before = os.listdir(self.scratch)
        limits: list[Argument] = ["prlimit", "--cpu=2", f"--as={512 << 20}"]
        message = run(*limits, HOTPOT, "-j", 1, *arguments, code=1, cwd=self.scratch).stderr
        self.assertIn(naming, message)
        self.assertEqual(os.listdir(self.scratch), before)
        return message

    def test_an_image_over_32768_a_side_is_refused(self) -> None:
        for name, content in image_headers(32769, 32768).items():
            (self.scratch / name).write_bytes(content)
            for command in [["texture", "-o", "out.dds"], ["atlas", "-o", "out.json"], ["compare", name]]:
                with self.subTest(name=name, command=command[0]):
                    message = self.assert_refused(*command, name, naming=name)
                    # A container is measured against its header first.
                    self.assertRegex(message, "32768|cut short")

    def test_a_texture_over_2_to_the_30_texels_is_refused(self) -> None:
        (self.scratch / "layers.dds").write_bytes(dds(16384, 16384, layers=5))
        self.assert_refused("texture", "layers.dds", "-o", "out.dds", naming="layers.dds")
        Image.new("RGB", (4, 4)).save(self.scratch / "a.png")
        for settings in [["--resize=32769x4"], ["--resize=32768x32768", "--shape=array", "a.png"]]:
            self.assertIn("32768", self.assert_refused("texture", "a.png", "-o", "out.dds", *settings, naming="a.png"))

    def test_basis_over_16384_a_side_is_refused(self) -> None:
        Image.new("RGB", (16388, 4)).save(self.scratch / "wide.png")
        for format in ["etc1s", "uastc"]:
            message = self.assert_refused("texture", "wide.png", "-o", "out.ktx2", "-f", format, naming="wide.png")
            self.assertRegex(message, "16,?384")

    def test_a_sprite_over_the_largest_page_is_refused(self) -> None:
        Image.new("RGB", (16385, 1)).save(self.scratch / "wide.png")
        message = self.assert_refused("atlas", "wide.png", "-o", "out.json", "--max-size=32768", naming="wide.png")
        self.assertIn("16384", message)

    def test_a_model_too_large_or_too_deep_is_refused(self) -> None:
        count, depth = 2**29 + 1, 100_000
        ply = f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n"
        ply += "".join(f"property float {axis}\n" for axis in "xyz")
        # An accessor with no buffer is all zeros, so it takes no room in the file.
        zeros = {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"componentType": 5126, "type": "VEC3", "count": 3 * 2**26}],
        }
        models = {
            "many.ply": ply + "element face 1\nproperty list uchar int vertex_indices\nend_header\n",
            "many.stl": " " * 80 + "\x7f" * 4 + "\0" * 50,
            "zeros.gltf": json.dumps(zeros),
            "deep.gltf": '{"asset": {"version": "2.0"}, "nodes": [{"extras": ' + "[" * depth + "]" * depth + "}]}",
            "deep.lua": "return " + "{" * depth + "}" * depth,
            "deep.fbx": "; FBX 7.4.0 project file\n" + "Objects: {\n" * depth + "}\n" * depth,
        }
        for name, text in models.items():
            with self.subTest(name=name):
                (self.scratch / name).write_text(text)
                self.assert_refused("mesh", name, "-o", "out.hmesh", naming=name)

    def test_an_stl_file_with_all_its_too_many_triangles_is_refused(self) -> None:
        count = 2**29 // 3 + 1
        with (self.scratch / "whole.stl").open("wb") as file:
            file.write(struct.pack("<80xI", count))
            # The zeros take no room on disk.
            file.truncate(84 + 50 * count)
        self.assert_refused("mesh", "whole.stl", "-o", "out.hmesh", naming="whole.stl")
        self.assert_refused("info", "whole.stl", naming="whole.stl")

    def test_an_fbx_skin_with_too_many_joints_is_refused(self) -> None:
        joints = range(10, 10 + 2 * 65_536, 2)
        triangle = "Vertices: *9 { a: 0,0,0,1,0,0,0,1,0 }\nPolygonVertexIndex: *3 { a: 0,1,-3 }"
        objects = f'Geometry: 1, "Geometry::a", "Mesh" {{\n{triangle}\n}}\n'
        objects += 'Model: 2, "Model::a", "Mesh" {\n}\nModel: 4, "Model::b", "LimbNode" {\n}\nDeformer: 3, "Deformer::a", "Skin" {\n}\n'
        objects += "".join(f'Deformer: {joint}, "SubDeformer::a", "Cluster" {{\n}}\n' for joint in joints)
        pairs = [(2, 0), (4, 0), (1, 2), (3, 1), *((joint, 3) for joint in joints), *((4, joint) for joint in joints)]
        links = "".join(f'C: "OO",{child},{parent}\n' for child, parent in pairs)
        header = "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
        (self.scratch / "rig.fbx").write_text(f"{header}Objects: {{\n{objects}}}\nConnections: {{\n{links}}}\n")
        self.assertIn("joints", self.assert_refused("mesh", "rig.fbx", "-o", "out.hmesh", naming="rig.fbx"))

    def test_a_manifest_too_deep_is_refused(self) -> None:
        depth = 100_000
        manifests = {
            "hotpot.toml": "allow = " + "[" * depth + "]" * depth,
            "Resources.xml": "<gailresources>" + "<a>" * depth + "</a>" * depth + "</gailresources>",
        }
        for name, text in manifests.items():
            with self.subTest(name=name):
                (self.scratch / name).write_text(text)
                self.assert_refused("build", name, naming=name)


if __name__ == "__main__":
    unittest.main()
