"""Writes where raylib puts a model's vertices, at rest and in some frames of each clip.

It is a process of its own because each version is a module of the same name. See raylib_animation.py.
"""

import importlib
import json
import os
import sys
from pathlib import Path
from typing import Any


def poses(raylib: Any, path: str) -> list[dict[str, Any]]:
    rl, ffi = raylib.rl, raylib.ffi
    model, count = rl.LoadModel(os.fsencode(path)), ffi.new("int *")
    clips = rl.LoadModelAnimations(os.fsencode(path), count)
    meshes = [model.meshes[index] for index in range(model.meshCount)]

    def points(field: str) -> list[float]:
        return [value for mesh in meshes for value in ffi.unpack(getattr(mesh, field), 3 * mesh.vertexCount)]

    found: list[dict[str, Any]] = [{"clip": None, "time": 0, "points": points("vertices")}]
    for clip in range(count[0]):
        is_5_5 = hasattr(clips[clip], "frameCount")
        frames, step = (clips[clip].frameCount, 0.017) if is_5_5 else (clips[clip].keyframeCount, 1 / 60)
        for frame in sorted({0, frames // 3, 4 * frames // 5, frames - 1}):
            rl.UpdateModelAnimation(model, clips[clip], frame)
            found.append({"clip": clip, "time": frame * step, "points": points("animVertices")})
    return found


if __name__ == "__main__":
    module: Any = importlib.import_module("raylib")
    module.rl.SetTraceLogLevel(module.rl.LOG_ERROR)
    module.rl.InitWindow(64, 64, b"poses")
    for file in sys.argv[1:]:
        Path(f"{file}.json").write_text(json.dumps(poses(module, file)))
