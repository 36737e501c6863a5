#!/usr/bin/env python3
"""Writes the assets of the gles1, molecule and particles examples. It needs numpy and Pillow."""

import base64
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

HERE = Path(__file__).resolve().parent
Array = NDArray[Any]


def destination(path: str) -> Path:
    (HERE / path).parent.mkdir(parents=True, exist_ok=True)
    return HERE / path


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def write_instances(
    path: str, shape: dict[str, Array], indices: Array, groups: list[tuple[Any, dict[str, Array]]], **rest: Any
) -> None:
    """A glTF file of one shape, placed many times for each material."""
    data = bytearray()
    views: list[Any] = []
    accessors: list[Any] = []

    def add(values: Array) -> int:
        is_index = values.ndim == 1
        values = values.astype("<u2" if is_index else "<f4")
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": values.nbytes})
        data.extend(values.tobytes() + bytes(-values.nbytes % 4))
        kind = {"componentType": 5123, "type": "SCALAR"}
        if not is_index:
            limits = {"min": values.min(0).tolist(), "max": values.max(0).tolist()}
            kind = {"componentType": 5126, "type": f"VEC{values.shape[1]}", **limits}
        accessors.append({"bufferView": len(views) - 1, "count": len(values), **kind})
        return len(accessors) - 1

    def add_all(arrays: dict[str, Array]) -> Any:
        return {"attributes": {name: add(values) for name, values in arrays.items()}}

    primitive = {**add_all(shape), "indices": add(indices.ravel())}
    instancing = "EXT_mesh_gpu_instancing"
    nodes = [{"mesh": i, "extensions": {instancing: add_all(places)}} for i, (_, places) in enumerate(groups)]
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    gltf = {
        "asset": {"version": "2.0"},
        "extensionsUsed": [instancing],
        "scene": 0,
        "scenes": [{"nodes": list(range(len(nodes)))}],
        "nodes": nodes,
        "meshes": [{"primitives": [{**primitive, "material": i}]} for i in range(len(groups))],
        "materials": [material for material, _ in groups],
        **rest,
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data), "uri": uri}],
    }
    destination(path).write_text(json.dumps(gltf) + "\n")


def icosahedron() -> tuple[Array, Array]:
    golden = (1 + 5**0.5) / 2
    corners = unit(np.array([np.roll([0, a, b], i) for i in range(3) for a in (-1, 1) for b in (-golden, golden)]))
    near = corners @ corners.T > 0.4
    triples = [(a, b, c) for a in range(12) for b in range(a + 1, 12) for c in range(a + 1, 12) if b != c]
    faces = [(a, b, c) for a, b, c in triples if near[a, b] and near[b, c] and near[a, c]]
    return corners, np.array([face for face in faces if np.linalg.det(corners[list(face)]) > 0])


def molecule() -> None:
    """A double helix, tied in a trefoil knot."""

    def across(count: int, shares: list[float]) -> Array:
        t = np.linspace(0, 2 * np.pi, count, endpoint=False)
        spine = np.stack([np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), -1.2 * np.sin(3 * t)], 1)
        ahead = unit(np.roll(spine, -1, 0) - np.roll(spine, 1, 0))
        side = unit(np.cross(ahead, [0, 0, 1]))
        rung = side * np.cos(13 * t)[:, None] + np.cross(ahead, side) * np.sin(13 * t)[:, None]
        return np.concatenate([spine + 0.42 * share * rung for share in shares])

    elements = [
        ("phosphorus", [1.0, 0.25, 0.04], 0.105, across(450, [1])),
        ("nitrogen", [0.05, 0.3, 0.9], 0.105, across(450, [-1])),
        ("oxygen", [0.85, 0.05, 0.1], 0.05, across(450, [1.27, -1.27])),
        ("carbon", [0.75, 0.75, 0.72], 0.052, across(150, [-0.7, -0.5, -0.3, -0.1, 0.1, 0.3, 0.5, 0.7])),
    ]
    groups = [
        (
            {"name": name, "pbrMetallicRoughness": {"baseColorFactor": [*color, 1], "metallicFactor": 0, "roughnessFactor": 0.4}},
            {"TRANSLATION": places, "SCALE": np.full_like(places, radius)},
        )
        for name, color, radius, places in elements
    ]
    corners, faces = icosahedron()
    write_instances("molecule/assets/molecule.gltf", {"POSITION": corners, "NORMAL": corners}, faces, groups)


def chain() -> None:
    """A coil of 126 links: 70,686 vertices, which is more than 16-bit indices reach."""
    v, u = (grid.ravel() for grid in np.mgrid[0:1:17j, 0:1:33j])
    ring = np.stack([np.cos(2 * np.pi * u), np.sin(2 * np.pi * u), 0 * u], 1)
    normals = ring * np.cos(2 * np.pi * v)[:, None] + np.outer(np.sin(2 * np.pi * v), [0, 0, 1])
    link = {"POSITION": ring * [0.15, 0.1, 0] + 0.036 * normals, "NORMAL": normals, "TEXCOORD_0": np.stack([u, v], 1)}
    first = (np.arange(16)[:, None] * 33 + np.arange(32)).ravel()
    faces = first[:, None] + [0, 1, 34, 0, 34, 33]

    step = np.arange(126)
    turn, roll = step * 0.21, np.pi / 4 + step % 2 * np.pi / 2
    places = np.stack([np.sin(turn), step / 70 - 0.9, np.cos(turn)], 1)
    (sy, sx), (cy, cx) = np.sin([turn / 2, roll / 2]), np.cos([turn / 2, roll / 2])
    rotations = np.stack([cy * sx, sy * cx, -sy * sx, cy * cx], 1)
    material = {"name": "cord", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0}}
    groups = [(material, {"TRANSLATION": places, "ROTATION": rotations})]
    write_instances("gles1/assets/chain.gltf", link, faces, groups, textures=[{"source": 0}], images=[{"uri": "cord.png"}])

    y, x = np.mgrid[0:128, 0:128] / 128
    stripe = np.clip(0.5 + 4 * np.sin(2 * np.pi * (4 * x + y)), 0, 1)[..., None]
    texels = stripe * [255, 120, 40] + (1 - stripe) * [30, 170, 200]
    Image.fromarray(texels.astype(np.uint8)).save(destination("gles1/assets/cord.png"), optimize=True)


def sprites() -> None:
    y, x = np.mgrid[-1:1:32j, -1:1:32j]
    radius = np.hypot(x, y)
    fade = np.clip(1 - radius, 0, 1)
    shapes = {
        "glow": fade**2,
        "ring": np.exp(-(((radius - 0.6) / 0.14) ** 2)) * np.minimum(4 * fade, 0.6),
        "spark": np.clip(3 * fade**4, 0, 1),
        "star": np.clip(fade * (np.exp(-40 * np.abs(x * y)) + fade**3), 0, 1),
    }
    for name, alpha in shapes.items():
        texels = np.dstack([np.full((32, 32, 3), 255), alpha * 255]).astype(np.uint8)
        Image.fromarray(texels).save(destination(f"particles/assets/{name}.png"), optimize=True)


if __name__ == "__main__":
    molecule()
    chain()
    sprites()
