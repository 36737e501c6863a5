"""A small glTF player that shares nothing with hotpot, to compare models before and after cooking."""

import base64
import json
import struct
import urllib.parse
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from support import ROOT, TOOLS, run

Floats = NDArray[np.float64]
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def validate(files: list[Path]) -> None:
    """Fails unless Khronos's validator passes every file."""
    run("node", ROOT / "checks/validate-gltf.cjs", *files, env={"NODE_PATH": str(TOOLS / "gltf-validator/node_modules")})


def local_matrix(node: dict[str, Any]) -> Floats:
    if "matrix" in node:
        return np.array(node["matrix"], dtype=np.float64).reshape(4, 4).T
    *axis, w = np.array(node.get("rotation", [0, 0, 0, 1])) / np.linalg.norm(node.get("rotation", [1]))
    skew = np.cross(np.eye(3), np.array(axis))
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * skew + 2 * skew @ skew) * node.get("scale", [1, 1, 1])
    matrix[:3, 3] = node.get("translation", [0, 0, 0])
    return matrix


class Gltf:
    def __init__(self, path: Path) -> None:
        data, binary = path.read_bytes(), b""
        if data[:4] == b"glTF":
            (size,) = struct.unpack_from("<I", data, 12)
            data, binary = data[20 : 20 + size], data[28 + size :]
        self.root: dict[str, Any] = json.loads(data)

        def load(uri: str) -> bytes:
            if uri.startswith("data:"):
                return base64.b64decode(uri.split(",")[1])
            return (path.parent / urllib.parse.unquote(uri)).read_bytes()

        self.buffers = [load(buffer["uri"]) if "uri" in buffer else binary for buffer in self.root["buffers"]]

    def accessor(self, index: int) -> Floats:
        accessor = self.root["accessors"][index]
        view, kind = self.root["bufferViews"][accessor["bufferView"]], np.dtype(COMPONENTS[accessor["componentType"]])
        width, offset = WIDTHS[accessor["type"]], view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = (view.get("byteStride", width * kind.itemsize), kind.itemsize)
        stored: NDArray[Any] = np.ndarray((accessor["count"], width), kind, self.buffers[view["buffer"]], offset, strides)
        return stored.astype(np.float64) / (np.iinfo(kind).max if accessor.get("normalized") else 1)

    def sample(self, sampler: dict[str, Any], time: float, is_rotation: bool) -> Floats:
        times, mode = self.accessor(sampler["input"])[:, 0], sampler.get("interpolation", "LINEAR")
        keys = self.accessor(sampler["output"]).reshape(len(times), 3 if mode == "CUBICSPLINE" else 1, -1)
        after = int(np.searchsorted(times, time, side="right"))
        first, second = max(after - 1, 0), min(after, len(times) - 1)
        span = times[second] - times[first]
        t = (time - times[first]) / span if span and mode != "STEP" else 0.0
        a, b = keys[first], keys[second]
        if mode == "CUBICSPLINE":
            basis = [2 * t**3 - 3 * t**2 + 1, span * (t**3 - 2 * t**2 + t), 3 * t**2 - 2 * t**3, span * (t**3 - t**2)]
            return np.asarray(np.dot(basis, [a[1], a[2], b[1], b[0]]))
        cosine = float(a[0] @ b[0])
        if is_rotation and (angle := np.arccos(min(abs(cosine), 1))) > 1e-6:
            return np.asarray(np.sin((1 - t) * angle) * a[0] + np.copysign(np.sin(t * angle), cosine) * b[0])
        return np.asarray(a[0] + t * (b[0] - a[0]))

    def posed(self, clip: int, time: float) -> Floats:
        """The world position of every vertex that is drawn, at a time in a clip."""
        nodes, animation = [dict(node) for node in self.root["nodes"]], self.root["animations"][clip]
        for channel in animation["channels"]:
            node, name = channel["target"]["node"], channel["target"]["path"]
            nodes[node][name] = self.sample(animation["samplers"][channel["sampler"]], time, name == "rotation")
        parents = {child: index for index, node in enumerate(nodes) for child in node.get("children", [])}

        def world(index: int) -> Floats:
            return (world(parents[index]) if index in parents else np.eye(4)) @ local_matrix(nodes[index])

        points = []
        for index, node in enumerate(nodes):
            mesh = self.root["meshes"][node["mesh"]] if "mesh" in node else {"primitives": []}
            for primitive in mesh["primitives"]:
                attributes = {name: self.accessor(at) for name, at in primitive["attributes"].items()}
                positions = attributes["POSITION"]
                for target, weight in zip(primitive.get("targets", []), node.get("weights", mesh.get("weights", []))):
                    positions = positions + weight * self.accessor(target["POSITION"])
                matrices = world(index)
                if "skin" in node:
                    skin = self.root["skins"][node["skin"]]
                    binds = self.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
                    joints = np.array([world(joint) for joint in skin["joints"]]) @ binds
                    matrices = np.einsum("vj,vjab->vab", attributes["WEIGHTS_0"], joints[attributes["JOINTS_0"].astype(int)])
                placed = (matrices @ np.c_[positions, np.ones(len(positions))][:, :, None])[:, :3, 0]
                points.append(placed[np.unique(self.accessor(primitive["indices"]).astype(int))] if "indices" in primitive else placed)
        return np.concatenate(points)


def gap(a: Floats, b: Floats) -> float:
    """The furthest that any point of either set is from the other, as a share of the first's size."""
    a, b = (np.unique(points - a.mean(axis=0), axis=0) for points in (a, b))
    squares = (a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T
    return float(np.sqrt(max(squares.min(axis=0).max(), squares.min(axis=1).max(), 0)) / np.ptp(a, axis=0).max())
