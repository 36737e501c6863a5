"""Draws a list of jobs with whichever raylib is on the path, and writes a line of JSON for each.

It is a process of its own because each version is a module of the same name, and a bad file can crash it.
"""

import base64
import importlib
import io
import json
import math
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from engine_compare import BACKGROUND
from PIL import Image

raylib: Any = importlib.import_module("raylib")
rl, ffi = raylib.rl, raylib.ffi

SIDE = 128
WHITE = (255, 255, 255, 255)
VERTEX_SHADER = b"""#version 330
in vec3 vertexPosition, vertexNormal;
uniform mat4 mvp, matView;
out vec3 position, normal;
void main() {
    position = (matView * vec4(vertexPosition, 1)).xyz;
    normal = normalize(mat3(matView) * vertexNormal);
    gl_Position = mvp * vec4(vertexPosition, 1);
}"""
FRAGMENT_SHADER = b"""#version 330
in vec3 position, normal;
out vec4 color;
void main() { color = vec4(normalize(%s) * 0.5 + 0.5, 1); }"""
# The same looks as in engine-page/models.js. "raw color" is raylib's default shader.
NORMAL_OF_LOOK = {"shape": b"cross(normalize(dFdx(position)), normalize(dFdy(position)))", "normals": b"normal"}

warnings: list[str] = []


def note_warning(level: int, text: Any, arguments: Any) -> None:
    message = ffi.string(text).decode()
    if level >= rl.LOG_WARNING and message not in warnings:
        warnings.append(message)


def capture(width: int, height: int, draw: Callable[[], None]) -> str:
    """Gives what `draw` draws, as a data URL."""
    target = rl.LoadRenderTexture(width, height)
    rl.BeginTextureMode(target)
    rl.ClearBackground((*BACKGROUND, 255))
    draw()
    rl.EndTextureMode()
    image = rl.LoadImageFromTexture(target.texture)
    picture = Image.frombytes("RGBA", (width, height), bytes(ffi.buffer(image.data, 4 * width * height)))
    rl.UnloadImage(image)
    rl.UnloadRenderTexture(target)
    png = io.BytesIO()
    picture.convert("RGB").transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(png, "png", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()


def add_mips(texture: Any) -> None:
    """Filters a source as raylib filters a file that has mips."""
    rl.GenTextureMipmaps(ffi.addressof(texture))
    rl.SetTextureFilter(texture, rl.TEXTURE_FILTER_TRILINEAR)


def draw_image(job: dict[str, Any]) -> tuple[dict[str, str], dict[str, Any]]:
    texture = rl.LoadTexture(os.fsencode(job["path"]))
    width, height = texture.width, texture.height
    if not texture.id:
        return {}, {}
    facts = {"size": [width, height], "mips": texture.mipmaps > 1}
    tint = (255, 0, 0, 255) if job["usage"] == "mask" else WHITE

    def draw_views(suffix: str) -> dict[str, str]:
        scales = {"1:1": 1, "1:4": 1 / 4, "1:32": 1 / 32} | ({"4:1": 4} if max(width, height) <= 64 else {})
        pictures = {}
        for view, scale in scales.items():
            x, y = math.ceil(width * scale), math.ceil(height * scale)
            pictures[view + suffix] = capture(
                x, y, lambda: rl.DrawTexturePro(texture, (0, 0, width, height), (0, 0, x, y), (0, 0), 0, tint)
            )
        return pictures

    pictures = {}
    if job["is_source"]:
        pictures = draw_views(" without mips")
        add_mips(texture)
    pictures |= draw_views("")
    rl.UnloadTexture(texture)
    return pictures, facts


def matrix(columns: list[float]) -> Any:
    return ffi.new("Matrix *", {f"m{index}": value for index, value in enumerate(columns)})[0]


def draw_model(job: dict[str, Any], shaders: dict[str, Any]) -> tuple[dict[str, str], dict[str, Any]]:
    path = os.fsencode(job["path"])
    model = rl.LoadModel(path)
    materials = [model.materials[index] for index in range(model.materialCount)]
    textures = [material.maps[rl.MATERIAL_MAP_ALBEDO].texture for material in materials]
    textures = [texture for texture in textures if texture.id not in (0, rl.rlGetTextureIdDefault())]
    facts = {"textures": [[texture.width, texture.height, texture.mipmaps, texture.format] for texture in textures]}

    def draw_sides(cameras: list[dict[str, list[float]]]) -> None:
        rl.rlEnableDepthTest()
        for index, camera in enumerate(cameras):
            rl.rlViewport(index * SIDE, 0, SIDE, SIDE)
            rl.rlSetMatrixProjection(matrix(camera["projection"]))
            rl.rlSetMatrixModelview(matrix(camera["view"]))
            rl.DrawModel(model, (0, 0, 0), 1, WHITE)
        rl.rlDisableDepthTest()

    clip_count = ffi.new("int *")
    clips = rl.LoadModelAnimations(path, clip_count) if len(job["poses"]) > 1 else None
    pictures = {}
    for pose in job["poses"]:
        if pose["clip"] is not None:
            if not clips or pose["clip"] >= clip_count[0]:
                continue
            # 5.5 has a frame every 17 ms. 6 has 60 a second, and blends between them.
            frame = round(pose["time"] / 0.017) if raylib.RAYLIB_VERSION_MAJOR == 5 else pose["time"] * 60
            rl.UpdateModelAnimation(model, clips[pose["clip"]], frame)
        for look in shaders if pose["clip"] is None else ["shape"]:
            for material in materials:
                material.shader = shaders[look]
            pictures[f"{pose['name']}, {look}"] = capture(2 * SIDE, SIDE, lambda: draw_sides(pose["cameras"]))
    if job["is_source"] and textures and job["poses"]:
        pictures["rest, raw color without mips"] = pictures["rest, raw color"]
        for texture in textures:
            add_mips(texture)
        pictures["rest, raw color"] = capture(2 * SIDE, SIDE, lambda: draw_sides(job["poses"][0]["cameras"]))
    rl.UnloadModel(model)
    return pictures, facts


def main(listed: Path, results: Path) -> None:
    callback = ffi.callback("TraceLogCallback", note_warning)
    rl.SetTraceLogCallback(callback)
    rl.SetTraceLogLevel(rl.LOG_WARNING)
    rl.InitWindow(64, 64, b"hotpot")
    assert rl.IsWindowReady(), warnings
    shaders = {look: rl.LoadShaderFromMemory(VERTEX_SHADER, FRAGMENT_SHADER % normal) for look, normal in NORMAL_OF_LOOK.items()}
    default_material = rl.LoadMaterialDefault()
    shaders["raw color"] = default_material.shader
    with results.open("w") as file:
        for job in json.loads(listed.read_text()):
            warnings.clear()
            # A file that hangs raylib ends the process after this many seconds of CPU.
            signal.setitimer(signal.ITIMER_PROF, 60)
            pictures, facts = draw_model(job, shaders) if job["kind"] == "model" else draw_image(job)
            print(json.dumps({"pictures": pictures, "facts": facts, "errors": warnings}), file=file, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
