#!/usr/bin/env python3
"""Where raylib 5.5 and 6 put the vertices of cooked models, beside where a glTF player puts the source's."""

import json
import sys
import unittest
from pathlib import Path
from typing import Any

import numpy as np

from engine_raylib import VERSIONS, virtual_display
from gltf import Builder, Gltf, gap, local_matrix, validate
from support import ROOT, TOOLS, Check, corpus, hotpot, run


def turn(axis: int, degrees: float) -> list[float]:
    half = np.radians(degrees) / 2
    return [*(np.eye(3)[axis] * np.sin(half)), float(np.cos(half))]


def arm(path: Path, top: dict[str, Any], tracks: list[tuple[int, str, str, list[Any]]], skins: int = 1) -> Path:
    """An arm under the node `top`, with a prop in its hand and a floor. Its joints are listed hand first, and a
    node that is no joint lies between them. Each track has a node, a property, an interpolation and values."""
    file = Builder()
    strip: list[list[float]] = [[x, y, z] for y in (0, 0.5, 1, 1.5, 2) for x, z in ((0.0, 0.0), (0.2, 0.0), (0.0, 0.2))]
    shares = np.repeat([0, 0, 0.5, 1, 1], 3)
    skinned = {
        "POSITION": file.add(strip),
        "JOINTS_0": file.add([[0, 1, 0, 0]] * 15, 5121),
        "WEIGHTS_0": file.add(np.c_[shares, 1 - shares, np.zeros((15, 2))]),
    }
    rigid = {"POSITION": file.add(np.array([[0, 0, 0], [0.5, 0, 0], [0, 0.3, 0.4]]))}
    nodes: list[dict[str, Any]] = [
        {"name": "top", "children": [1, 4], **top},
        {"name": "shoulder", "children": [2]},
        {"name": "between", "children": [3], "translation": [0, 0.4, 0]},
        {"name": "hand", "children": [5], "translation": [0, 0.6, 0]},
        {"name": "arm", "mesh": 0, "skin": 0, "translation": [3, 3, 3]},
        {"name": "prop", "mesh": 1, "translation": [0, 1, 0], "scale": [-1, 1, 1]},
        {"name": "floor", "mesh": 1, "translation": [1, -1, 0]},
    ]
    binds = [[local_matrix({"translation": [x, y, 0]}).T.ravel() for y in (-1, 0)] for x in range(skins)]
    nodes += [{"mesh": 0, "skin": skin} for skin in range(1, skins)]
    samplers: list[dict[str, Any]] = []
    for _, _, interpolation, values in tracks:
        times = file.add(np.linspace(0.2, 1, len(values)) if len(samplers) % 2 == 0 else np.linspace(0, 0.7, len(values)))
        if interpolation == "CUBICSPLINE":
            values = [row for value in values for row in (np.full(len(value), 0.5), value, np.full(len(value), -0.5))]
        samplers.append({"input": times, "output": file.add(values), "interpolation": interpolation})
    channels = [{"sampler": at, "target": {"node": track[0], "path": track[1]}} for at, track in enumerate(tracks)]
    return file.write(
        path,
        nodes=nodes,
        meshes=[{"primitives": [{"attributes": attributes}]} for attributes in (skinned, rigid)],
        skins=[{"joints": [3, 1], "inverseBindMatrices": file.add(matrices)} for matrices in binds],
        animations=[{"samplers": samplers, "channels": channels}],
    )


class RaylibAnimation(Check):
    def assert_poses(self, sources: list[Path], tolerance: float) -> None:
        cooked = [self.scratch / f"{source.name}.raylib.glb" for source in sources]
        truths = []
        for source, out in zip(sources, cooked):
            hotpot("mesh", source, "-o", out, "--platform", "raylib")
            if source.suffix == ".fbx":
                # meshes.py compares this with what assimp reads.
                hotpot("mesh", source, "-o", source := self.scratch / f"{source.name}.glb", "--vertices=float")
            truths.append(Gltf(source))
        validate(cooked)
        for version in VERSIONS:
            with virtual_display() as display:
                env = {"PYTHONPATH": str(TOOLS / f"raylib-{version}"), "DISPLAY": display, "LIBGL_ALWAYS_SOFTWARE": "1"}
                run(sys.executable, ROOT / "checks/raylib_poses.py", *cooked, env={**env, "WAYLAND_DISPLAY": ""})
            for truth, out in zip(truths, cooked):
                poses = json.loads(Path(f"{out}.json").read_text())
                with self.subTest(out.name, version=version):
                    self.assertEqual(len({pose["clip"] for pose in poses}), 1 + len(truth.root["animations"]))
                    for pose in poses:
                        # Past a step that falls on the frame.
                        expected = truth.posed(pose["clip"], pose["time"] + 1e-6)
                        error = gap(expected, np.reshape(pose["points"], (-1, 3)), most_points=1500)
                        self.assertLess(error, tolerance, (pose["clip"], pose["time"]))

    def test_the_corpus_moves_as_its_sources_do(self) -> None:
        names = ["Fox.glb", "enemy.glb", "player.glb", "Interp*/*.gltf"]
        self.assert_poses([path for name in names for path in corpus(f"meshes/gltf/{name}")], 0.005)

    def test_what_raylib_can_only_approximate_stays_near(self) -> None:
        # The first stretches its thighs, and the second's rest pose bends its joints away from its bind pose.
        self.assert_poses(corpus("meshes/gltf/mannequiny.glb") + corpus("meshes/fbx/*character*"), 0.03)

    def test_rigs_that_its_loader_gets_wrong(self) -> None:
        bend = (3, "rotation", "LINEAR", [turn(2, 0), turn(2, 80), turn(0, -40)])
        centimetres = {"scale": [0.01] * 3, "rotation": turn(0, 90), "translation": [0.02, 0, 0]}
        rigs: dict[str, tuple[dict[str, Any], list[tuple[int, str, str, list[Any]]]]] = {
            "plain": ({}, [bend]),
            "centimetres": (centimetres, [bend]),
            "mirrored": ({"scale": [-2, 2, 2]}, [bend]),
            "moving-parents": ({}, [bend, (0, "translation", "LINEAR", [[0, 0, 0], [2, 1, 0]]), (2, "rotation", "LINEAR", [turn(1, 0), turn(1, 90)])]),
            "interpolations": ({}, [bend, (3, "translation", "STEP", [[0, 0.6, 0], [1, 0, 0], [0, 2, 0]]), (1, "translation", "CUBICSPLINE", [[0, 0, 0], [1, 1, 0]])]),
            "one-key": ({}, [bend, (1, "rotation", "LINEAR", [turn(0, 50)])]),
            "growing": ({"translation": [1, 2, 0], "rotation": turn(2, 30)}, [bend, (1, "scale", "LINEAR", [[1, 1, 1], [2.5, 2.5, 2.5]])]),
            "vanishing": ({}, [bend, (5, "scale", "STEP", [[1, 1, 1], [0, 0, 0], [1, 1, 1]])]),
            "squashed": ({"rotation": turn(0, 90)}, [(1, "scale", "LINEAR", [[1, 1, 1], [1.5, 0.4, 1]])]),
        }
        sources = [arm(self.scratch / f"{name}.gltf", *rig) for name, rig in rigs.items()]
        self.assert_poses([*sources, arm(self.scratch / "skins.gltf", centimetres, [bend], skins=3)], 0.002)


if __name__ == "__main__":
    unittest.main()
