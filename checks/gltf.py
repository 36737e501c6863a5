"""A small glTF player that shares nothing with hotpot, to compare models before and after cooking."""

import base64
import json
import struct
import urllib.parse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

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

        self.buffers = [load(buffer["uri"]) if "uri" in buffer else binary for buffer in self.root.get("buffers", [])]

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

    def posed(self, clip: int | None = None, time: float = 0) -> Floats:
        """The world position of every vertex that is drawn, at rest or at a time in a clip."""
        return np.concatenate([points[np.unique(indices)] for points, indices in self.primitives(clip, time)])

    def triangles(self) -> Floats:
        """The corners of every triangle at rest, in a file that has no other primitives."""
        return np.concatenate([points[indices].reshape(-1, 3, 3) for points, indices in self.primitives(None, 0)])

    def primitives(self, clip: int | None, time: float) -> Iterator[tuple[Floats, NDArray[np.int64]]]:
        """The world positions and the indices of each primitive of each node."""
        nodes = [dict(node) for node in self.root["nodes"]]
        animation: dict[str, Any] = {"channels": []} if clip is None else self.root["animations"][clip]
        for channel in animation["channels"]:
            node, name = channel["target"]["node"], channel["target"]["path"]
            nodes[node][name] = self.sample(animation["samplers"][channel["sampler"]], time, name == "rotation")
        parents = {child: index for index, node in enumerate(nodes) for child in node.get("children", [])}

        def world(index: int) -> Floats:
            return (world(parents[index]) if index in parents else np.eye(4)) @ local_matrix(nodes[index])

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
                indices = self.accessor(primitive["indices"]) if "indices" in primitive else np.arange(len(placed))
                yield placed, indices.astype(np.int64).ravel()


class Builder:
    """A glTF file under construction."""

    def __init__(self) -> None:
        self.data = b""
        self.root: dict[str, Any] = {"asset": {"version": "2.0"}, "bufferViews": [], "accessors": []}

    def add(self, rows: ArrayLike, component: int = 5126) -> int:
        """Adds an accessor."""
        values = np.array(rows, dtype=COMPONENTS[component]).reshape(len(np.array(rows)), -1)
        kind = next(name for name, width in WIDTHS.items() if width == values.shape[1])
        index = len(self.root["accessors"])
        self.root["bufferViews"].append({"buffer": 0, "byteOffset": len(self.data), "byteLength": values.nbytes})
        extremes = {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        self.root["accessors"].append({"bufferView": index, "componentType": component, "count": len(values), "type": kind, **extremes})
        self.data += values.tobytes() + bytes(-values.nbytes % 4)
        return index

    def write(self, path: Path, **properties: Any) -> Path:
        uri = "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        path.write_text(json.dumps({**self.root, "buffers": [{"byteLength": len(self.data), "uri": uri}], **properties}))
        return path


def gap(a: Floats, b: Floats, most_points: int = 1 << 30) -> float:
    """The furthest that any point of either set is from the other, as a share of the first's size. Of a set with
    more than `most_points`, an even sample is measured."""
    a, b = (np.unique(points - a.mean(axis=0), axis=0) for points in (a, b))

    def furthest(points: Floats, others: Floats) -> float:
        points = points[:: -(-len(points) // most_points)]
        return float((((others * others).sum(axis=1) - 2 * points @ others.T).min(axis=1) + (points * points).sum(axis=1)).max())

    return float(np.sqrt(max(furthest(a, b), furthest(b, a), 0)) / np.ptp(a, axis=0).max())
