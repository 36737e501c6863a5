"""Uploads KTX 1 files to Mesa with no help from hotpot, and reads the texels back."""

import ctypes as C
import os
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
TEXTURE_2D, RGBA, BYTE, FLOAT = 0x0DE1, 0x1908, 0x1401, 0x1406
ETC1, ETC2, RGBA32F = 0x8D64, 0x9274, 0x8814
FRAMEBUFFER, COLOR_ATTACHMENT, TRIANGLE_STRIP = 0x8D40, 0x8CE0, 5
SHADERS = {
    0x8B31: "void main() { gl_Position = vec4(gl_VertexID % 2 * 2 - 1, gl_VertexID / 2 * 2 - 1, 0, 1); }",
    0x8B30: """layout(location = 0) uniform int level; uniform sampler2D image; out vec4 texel;
        void main() { texel = texelFetch(image, ivec2(gl_FragCoord.xy), level); }""",
}


@dataclass
class Ktx:
    data_type: int
    format: int
    internal: int
    width: int
    height: int
    levels: list[bytes]

    @staticmethod
    def read(path: Path) -> "Ktx":
        data = path.read_bytes()
        data_type, _, format, internal, _, width, height, _, _, _, count, skip = struct.unpack_from("<12I", data, 16)
        at, levels = 64 + skip, []
        for _ in range(count):
            (size,) = struct.unpack_from("<I", data, at)
            levels.append(data[at + 4 : at + 4 + size])
            at += 4 + size
        assert at == len(data), f"{path} has trailing bytes"
        return Ktx(data_type, format, internal, width, height, levels)

    def size(self, level: int) -> tuple[int, int]:
        return max(1, self.width >> level), max(1, self.height >> level)


class Context:
    """A surfaceless context: OpenGL 4.5, or OpenGL ES 1.1."""

    def __init__(self, es1: bool) -> None:
        os.environ.update(EGL_PLATFORM="surfaceless", LIBGL_ALWAYS_SOFTWARE="1", MESA_SHADER_CACHE_DISABLE="true")
        self.es1, self.egl = es1, C.CDLL("libEGL.so.1")
        for name in "eglGetDisplay", "eglCreateContext", "eglGetProcAddress":
            getattr(self.egl, name).restype = C.c_void_p
        display = C.c_void_p(self.egl.eglGetDisplay(None))
        assert self.egl.eglInitialize(display, None, None)
        self.egl.eglMakeCurrent(display, None, None, None)
        self.egl.eglBindAPI(0x30A0 if es1 else 0x30A2)
        major, minor = (1, 1) if es1 else (4, 5)
        version = (C.c_int * 5)(0x3098, major, 0x30FB, minor, 0x3038)
        context = C.c_void_p(self.egl.eglCreateContext(display, None, None, version))
        assert context and self.egl.eglMakeCurrent(display, None, None, context)
        if not es1:
            program = self.call("glCreateProgram")
            for stage, source in SHADERS.items():
                shader = self.call("glCreateShader", stage)
                self.call("glShaderSource", shader, 1, C.byref(C.c_char_p(f"#version 450\n{source}".encode())), None)
                self.call("glCompileShader", shader)
                self.call("glAttachShader", program, shader)
            self.call("glLinkProgram", program)
            self.call("glUseProgram", program)
            self.bind_new("VertexArray")

    def call(self, name: str, *arguments: Any) -> int:
        def function(name: str) -> Any:
            return C.CFUNCTYPE(C.c_int)(self.egl.eglGetProcAddress(name.encode()))

        result: int = function(name)(*(C.c_void_p(a.ctypes.data) if isinstance(a, np.ndarray) else a for a in arguments))
        error = function("glGetError")()
        assert error == 0, f"{name} failed with {error:#x}"
        return result

    def bind_new(self, kind: str, *target: int) -> int:
        name = np.zeros(1, np.uint32)
        suffix = "OES" if kind == "Framebuffer" and self.es1 else ""
        self.call(f"glGen{kind}s{suffix}", 1, name)
        self.call(f"glBind{kind}{suffix}", *target, int(name[0]))
        return int(name[0])

    def upload(self, ktx: Ktx) -> int:
        texture = self.bind_new("Texture", TEXTURE_2D)
        for level, data in enumerate(ktx.levels):
            size = ktx.size(level)
            if ktx.data_type:
                internal = ktx.format if self.es1 else ktx.internal
                self.call("glTexImage2D", TEXTURE_2D, level, internal, *size, 0, ktx.format, ktx.data_type, data)
            else:
                internal = ETC2 if ktx.internal == ETC1 and not self.es1 else ktx.internal
                self.call("glCompressedTexImage2D", TEXTURE_2D, level, internal, *size, 0, len(data), data)
        return texture

    def render_to(self, internal: int, width: int, height: int) -> None:
        target = self.upload(Ktx(BYTE, RGBA, internal, width, height, [bytes(width * height * 4)]))
        self.bind_new("Framebuffer", FRAMEBUFFER)
        self.call("glFramebufferTexture2D" + "OES" * self.es1, FRAMEBUFFER, COLOR_ATTACHMENT, TEXTURE_2D, target, 0)
        self.call("glViewport", 0, 0, width, height)

    def fetch(self, ktx: Ktx, level: int) -> NDArray[np.float32]:
        """One level as a shader sees it."""
        width, height = ktx.size(level)
        self.render_to(RGBA32F, width, height)
        self.upload(ktx)
        self.call("glUniform1i", 0, level)
        self.call("glDrawArrays", TRIANGLE_STRIP, 0, 4)
        texels = np.zeros((height, width, 4), np.float32)
        self.call("glReadPixels", 0, 0, width, height, RGBA, FLOAT, texels)
        return texels

    def draw(self, ktx: Ktx, level: int) -> Pixels:
        """Draws the texture at one level's size with the fixed pipeline, which needs the whole chain."""
        width, height = ktx.size(level)
        self.render_to(RGBA, width, height)
        self.upload(ktx)
        for parameter, nearest in (0x2801, 0x2700), (0x2800, 0x2600):
            self.call("glTexParameteri", TEXTURE_2D, parameter, nearest)
        self.call("glEnable", TEXTURE_2D)
        uvs = np.array([0, 0, 1, 0, 0, 1, 1, 1], np.float32)
        corners = uvs * 2 - 1
        for array, pointer, values in (0x8074, "glVertexPointer", corners), (0x8078, "glTexCoordPointer", uvs):
            self.call("glEnableClientState", array)
            self.call(pointer, 2, FLOAT, 0, values)
        self.call("glDrawArrays", TRIANGLE_STRIP, 0, 4)
        pixels = np.zeros((height, width, 4), np.uint8)
        self.call("glReadPixels", 0, 0, width, height, RGBA, BYTE, pixels)
        return pixels
