"""Small glTF models with the things that rigs often have and that raylib's loader does not expect."""

import base64
import json
import math
import urllib.parse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

ACCESSOR_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def about_z(degrees: float) -> list[float]:
    return [0, 0, math.sin(math.radians(degrees) / 2), math.cos(math.radians(degrees) / 2)]


class Gltf:
    def __init__(self) -> None:
        self.json: dict[str, Any] = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}
        self.buffer = b""
        self.world: list[NDArray[np.float64]] = []

    def add(self, kind: str, item: dict[str, Any]) -> int:
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def accessor(self, rows: ArrayLike, dtype: str = "<f4") -> int:
        array = np.asarray(rows, dtype)
        array = array.reshape(len(array), -1)
        view = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": array.nbytes})
        self.buffer += array.tobytes()
        kind = {"componentType": 5126 if dtype == "<f4" else 5121, "type": ACCESSOR_TYPES[array.shape[1]]}
        bounds = {"min": array.min(axis=0).tolist(), "max": array.max(axis=0).tolist()}
        return self.add("accessors", {"bufferView": view, "count": len(array), **kind, **bounds})

    def node(self, parent: int | None, at: Sequence[float] = (0, 0, 0), turn: float = 0, scale: float = 1, **more: int) -> int:
        name = f"node{len(self.world)}"
        index = self.add("nodes", {"name": name, "translation": list(at), "rotation": about_z(turn), "scale": [scale] * 3, **more})
        siblings = self.json["scenes"][0]["nodes"] if parent is None else self.json["nodes"][parent].setdefault("children", [])
        siblings.append(index)
        cos, sin = scale * math.cos(math.radians(turn)), scale * math.sin(math.radians(turn))
        local = np.array([[cos, -sin, 0, at[0]], [sin, cos, 0, at[1]], [0, 0, scale, at[2]], [0, 0, 0, 1]])
        self.world.append(local if parent is None else self.world[parent] @ local)
        return index

    def bar(self, x: float = 0, joints: tuple[int, int] | None = None, material: int | None = None) -> int:
        """A mesh that stands 2 high at `x`. Its foot follows the first joint, its top the second, and its waist both."""
        corners = [(0.25, 0.25), (0.25, -0.25), (-0.25, -0.25), (-0.25, 0.25)]
        positions, normals, uvs = [], [], []
        for a, b in zip(corners, corners[1:] + corners[:1]):
            for y in 0, 1:
                for u, v in (0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1):
                    positions.append((x + (a, b)[u][0], y + v, (a, b)[u][1]))
                    normals.append((2 * (a[0] + b[0]), 0, 2 * (a[1] + b[1])))
                    uvs.append((u, 1 - (y + v) / 2))
        attributes = {"POSITION": self.accessor(positions), "NORMAL": self.accessor(normals), "TEXCOORD_0": self.accessor(uvs)}
        if joints:
            weights = [(1 - y / 2, y / 2, 0, 0) for _, y, _ in positions]
            slots = [[joint if weight else 0 for joint, weight in zip((*joints, 0, 0), row)] for row in weights]
            attributes |= {"JOINTS_0": self.accessor(slots, "u1"), "WEIGHTS_0": self.accessor(weights)}
        return self.add("meshes", {"primitives": [{"attributes": attributes, **({} if material is None else {"material": material})}]})

    def skin(self, *joints: int) -> int:
        inverse_binds = self.accessor([np.linalg.inv(self.world[joint]).T for joint in joints])
        return self.add("skins", {"joints": list(joints), "inverseBindMatrices": inverse_binds})

    def animate(self, node: int, path: str, keys: dict[float, Sequence[float]], interpolation: str = "LINEAR") -> None:
        clip = self.json.setdefault("animations", [{"name": "bend", "channels": [], "samplers": []}])[0]
        clip["channels"].append({"sampler": len(clip["samplers"]), "target": {"node": node, "path": path}})
        output = self.accessor(list(keys.values()))
        clip["samplers"].append({"input": self.accessor(list(keys)), "output": output, "interpolation": interpolation})

    def bend(self, node: int, degrees: float = 150) -> None:
        self.animate(node, "rotation", {0: about_z(0), 1: about_z(degrees)})

    def limb(self, x: float = 0, parent: int | None = None) -> tuple[int, int]:
        """A skinned bar and its two joints."""
        hip = self.node(parent, (x, 0, 0))
        knee = self.node(hip, (0, 1, 0))
        self.node(None, mesh=self.bar(x, (0, 1)), skin=self.skin(hip, knee))
        return hip, knee

    def save(self, path: Path) -> None:
        self.add("buffers", {"byteLength": len(self.buffer), "uri": f"data:application/octet-stream;base64,{base64.b64encode(self.buffer).decode()}"})
        path.write_text(json.dumps(self.json))


def scaled_armature(gltf: Gltf) -> None:
    hip = gltf.node(gltf.node(None, turn=90, scale=0.01), turn=-90)
    knee = gltf.node(hip, (0, 100, 0))
    gltf.node(None, mesh=gltf.bar(joints=(0, 1)), skin=gltf.skin(hip, knee))
    gltf.bend(knee)
    gltf.animate(hip, "translation", {0: (0, 0, 0), 1: (100, 0, 0)})


def child_joint_first_and_a_node_between(gltf: Gltf) -> None:
    hip = gltf.node(None)
    knee = gltf.node(gltf.node(hip, (0, 0.5, 0)), (0, 0.5, 0))
    gltf.node(None, mesh=gltf.bar(joints=(1, 0)), skin=gltf.skin(knee, hip))
    gltf.bend(hip, -80)
    gltf.bend(knee)


def held_prop_and_scenery(gltf: Gltf) -> None:
    _, knee = gltf.limb()
    gltf.node(knee, (0, 1, 0), turn=-90, scale=0.5, mesh=gltf.bar())
    gltf.node(None, (1, -0.5, 0), turn=90, mesh=gltf.bar())
    gltf.bend(knee)


def two_skins(gltf: Gltf) -> None:
    gltf.bend(gltf.limb(-0.5)[1])
    gltf.bend(gltf.limb(0.5)[1], -150)


def root_motion_above_the_joints(gltf: Gltf) -> None:
    root = gltf.node(None)
    gltf.bend(gltf.limb(parent=root)[1])
    gltf.bend(root, -100)


def uneven_channels(gltf: Gltf) -> None:
    hip, knee = gltf.limb()
    gltf.animate(hip, "rotation", {0: about_z(-30)})
    gltf.animate(knee, "rotation", {0: about_z(0), 0.1: about_z(10), 0.2: about_z(70)})
    gltf.animate(knee, "translation", {0: (0, 1, 0), 0.3: (0.3, 1.2, 0), 1: (3, 3, 0)}, "STEP")
    gltf.animate(hip, "translation", {0.8: (0.5, 0, 0), 1: (2, 0, 0)})


RIGS: list[Callable[[Gltf], None]] = [
    scaled_armature,
    child_joint_first_and_a_node_between,
    held_prop_and_scenery,
    two_skins,
    root_motion_above_the_joints,
    uneven_channels,
]


def save_rigs(folder: Path) -> None:
    for rig in RIGS:
        gltf = Gltf()
        rig(gltf)
        gltf.save(folder / f"{rig.__name__}.gltf")


def save_textured_bars(path: Path, photo: Image.Image) -> None:
    """Bars whose textures have awkward sizes, names and transforms."""
    gltf = Gltf()
    transform = {"extensions": {"KHR_texture_transform": {"offset": [0.25, 0], "scale": [0.5, 0.5]}}}
    textures = [("wide 100%.png", (300, 140), {}), ("tür #2.jpg", (131, 203), {}), ("tall.png", (64, 256), transform)]
    for x, (name, size, more) in enumerate(textures):
        # Blurred, since the bars are small in the picture and no two engines filter fine detail alike.
        photo.resize((5, 5)).resize(size).save(path.with_name(name))
        texture = gltf.add("textures", {"source": gltf.add("images", {"uri": urllib.parse.quote(name)})})
        surface = {"baseColorTexture": {"index": texture, **more}, "metallicFactor": 0}
        gltf.node(None, mesh=gltf.bar(0.7 * x, material=gltf.add("materials", {"pbrMetallicRoughness": surface})))
    gltf.json["extensionsUsed"] = ["KHR_texture_transform"]
    gltf.save(path)
