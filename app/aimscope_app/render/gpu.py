"""Thin wrappers around the OpenGL objects that the renderer uses. Contexts share them, so each has to be released."""

import ctypes
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from OpenGL import GL
from OpenGL.GL import shaders

from aimscope.bundled import RESOURCES
from aimscope.geometry.transforms import Vec3
from aimscope_app.render.instances import INSTANCE_FLOATS, TRANSLATION, Batch
from aimscope_app.render.material_table import MaterialTable
from aimscope_app.render.models import Model, Wire

_MOST_BYTES = 384_000_000
"""Of vertices. Past that, the models that were drawn longest ago make room."""
_FLOAT_BYTES = 4
_MATERIALS_UNIT = 1
"""The texture unit of the materials' colours. Every other texture takes its turn on unit 0."""


def _shader_source(name: str, macros: Sequence[str]) -> str:
    """Reads a shader, with the files that it includes, and with the macros defined."""
    folder = RESOURCES / "shaders"
    version, _, body = (folder / name).read_text(encoding="utf-8").partition("\n")
    body = re.sub(r'#include "(.*)"', lambda match: (folder / match[1]).read_text(encoding="utf-8"), body)
    return "\n".join([version, *(f"#define {macro}" for macro in macros), body])


class Program:
    """Linked shaders, with their uniforms by name. Each of `macros` is a name and a value, defined in each."""

    def __init__(self, vertex: str, fragment: str, macros: Sequence[str] = (), geometry: str = "") -> None:
        self._id = GL.glCreateProgram()
        stages = {f"{vertex}.vert": GL.GL_VERTEX_SHADER, f"{fragment}.frag": GL.GL_FRAGMENT_SHADER}
        if geometry:
            stages[f"{geometry}.geom"] = GL.GL_GEOMETRY_SHADER
        for name, kind in stages.items():
            shader = shaders.compileShader(_shader_source(name, macros), kind)
            GL.glAttachShader(self._id, shader)
            GL.glDeleteShader(shader)  # It goes with the program.
        GL.glLinkProgram(self._id)
        if not GL.glGetProgramiv(self._id, GL.GL_LINK_STATUS):
            raise RuntimeError(f"The {fragment} shader did not link: {GL.glGetProgramInfoLog(self._id)!r}")
        GL.glProgramUniform1i(self._id, GL.glGetUniformLocation(self._id, "material_colors"), _MATERIALS_UNIT)
        self._locations: dict[str, int] = {}
        self._values: dict[str, object] = {}

    def release(self) -> None:
        """Deletes the program from the GPU."""
        GL.glDeleteProgram(self._id)

    def use(self, **uniforms: Any) -> None:
        """Makes the program current, and sets the given uniforms where they have changed.

        An array is a 4x4 matrix, a tuple is a vector, and anything else is a float.
        """
        GL.glUseProgram(self._id)
        for name, value in uniforms.items():
            state = value.tobytes() if isinstance(value, np.ndarray) else value
            if self._values.get(name) == state:
                continue
            self._values[name] = state
            if name not in self._locations:
                self._locations[name] = GL.glGetUniformLocation(self._id, name)
            if isinstance(value, np.ndarray):
                GL.glUniformMatrix4fv(self._locations[name], 1, GL.GL_TRUE, value.astype(np.float32))
            elif isinstance(value, tuple):
                getattr(GL, f"glUniform{len(value)}f")(self._locations[name], *value)
            else:
                GL.glUniform1f(self._locations[name], float(value))


def _describe_attributes(first: int, sizes: tuple[int, ...], per_instance: bool) -> None:
    """Declares the bound buffer as interleaved float attributes of the given sizes, numbered from `first`."""
    stride = _FLOAT_BYTES * sum(sizes)
    for index, size in enumerate(sizes):
        GL.glEnableVertexAttribArray(first + index)
        offset = ctypes.c_void_p(_FLOAT_BYTES * sum(sizes[:index]))
        GL.glVertexAttribPointer(first + index, size, GL.GL_FLOAT, GL.GL_FALSE, stride, offset)
        GL.glVertexAttribDivisor(first + index, int(per_instance))


class _Upload(NamedTuple):
    """The buffers that hold one model on the GPU."""

    array: int
    vertices: int
    instances: int
    vertex_count: int
    byte_count: int


class Buffers:
    """The GPU's copies of the models. Each is uploaded once, and a batch of it is drawn in one call."""

    def __init__(self) -> None:
        self._uploaded: dict[Model | Wire, _Upload] = {}
        """Least recently drawn first."""
        self._bytes = 0
        self._empty = GL.glGenVertexArrays(1)

    def _upload(self, source: Model | Wire) -> _Upload:
        """Copies a model's vertices to the GPU, after deleting those drawn longest ago if it needs the room."""
        data = source.vertices
        while self._uploaded and self._bytes + data.nbytes > _MOST_BYTES:
            self._delete(next(iter(self._uploaded)))
        array = GL.glGenVertexArrays(1)
        vertices, instances = GL.glGenBuffers(2)
        GL.glBindVertexArray(array)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, vertices)
        GL.glBufferData(GL.GL_ARRAY_BUFFER, data.nbytes, data if len(data) else None, GL.GL_STATIC_DRAW)
        _describe_attributes(0, (3, 3, data.shape[1] - 6), per_instance=False)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, instances)
        _describe_attributes(3, (4,) * (INSTANCE_FLOATS // 4), per_instance=True)
        self._bytes += data.nbytes
        return _Upload(array, vertices, instances, len(data), data.nbytes)

    def _delete(self, source: Model | Wire) -> None:
        upload = self._uploaded.pop(source)
        GL.glDeleteVertexArrays(1, [upload.array])
        GL.glDeleteBuffers(2, [upload.vertices, upload.instances])
        self._bytes -= upload.byte_count

    def draw(self, batch: Batch, origin: Vec3) -> None:
        """Draws a batch with the current program, with its positions taken relative to `origin`."""
        if not len(batch.instances):
            return
        upload = self._uploaded.pop(batch.source) if batch.source in self._uploaded else self._upload(batch.source)
        self._uploaded[batch.source] = upload
        instances = batch.instances.astype(np.float32)
        instances[:, TRANSLATION] = batch.instances[:, TRANSLATION] - origin
        GL.glBindVertexArray(upload.array)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, upload.instances)
        GL.glBufferData(GL.GL_ARRAY_BUFFER, instances.nbytes, instances, GL.GL_STREAM_DRAW)
        GL.glDrawArraysInstanced(GL.GL_TRIANGLES, 0, upload.vertex_count, len(instances))

    def draw_strip(self, vertex_count: int = 4) -> None:
        """Draws a strip of triangles whose corners the current program works out itself: by default, a rectangle."""
        GL.glBindVertexArray(self._empty)
        GL.glDrawArrays(GL.GL_TRIANGLE_STRIP, 0, vertex_count)

    def clear(self) -> None:
        """Deletes every model from the GPU."""
        for source in list(self._uploaded):
            self._delete(source)


def make_texture(width: int, height: int, internal_format: int, pixel_format: int, pixels: bytes | None = None) -> int:
    """Creates and binds a 2D texture with linear filtering and clamped edges, and returns its OpenGL name."""
    texture = GL.glGenTextures(1)
    GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
    GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, internal_format, width, height, 0, pixel_format, GL.GL_UNSIGNED_BYTE, pixels)
    for name in (GL.GL_TEXTURE_MIN_FILTER, GL.GL_TEXTURE_MAG_FILTER):
        GL.glTexParameteri(GL.GL_TEXTURE_2D, name, GL.GL_LINEAR)
    for name in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T):
        GL.glTexParameteri(GL.GL_TEXTURE_2D, name, GL.GL_CLAMP_TO_EDGE)
    return int(texture)


class MaterialTexture:
    """The GPU's copy of a table of materials."""

    def __init__(self) -> None:
        self._texture = 0
        self._uploaded: tuple[MaterialTable, int] | None = None

    def bind(self, table: MaterialTable) -> None:
        """Makes the table's colours those that the shaders read. It uploads them only if they have changed."""
        GL.glActiveTexture(GL.GL_TEXTURE0 + _MATERIALS_UNIT)
        if self._uploaded != (table, table.revision):
            self._uploaded = (table, table.revision)
            self.release()
            texels = table.texels()
            self._texture = make_texture(texels.shape[1], len(texels), GL.GL_RGBA8, GL.GL_RGBA, texels.tobytes())
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._texture)
        GL.glActiveTexture(GL.GL_TEXTURE0)

    def release(self) -> None:
        """Deletes the texture from the GPU."""
        GL.glDeleteTextures([self._texture])


class Framebuffer:
    """A framebuffer with depth. Without `samples`, its colour can be read as `texture`."""

    def __init__(self, samples: int = 0) -> None:
        self.id = GL.glGenFramebuffers(1)
        self.texture = 0
        self._samples = samples
        self._size = (0, 0)
        self._color, self._depth = GL.glGenRenderbuffers(2)

    def _attach(self, buffer: int, internal_format: int, attachment: int) -> None:
        GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, buffer)
        GL.glRenderbufferStorageMultisample(GL.GL_RENDERBUFFER, self._samples, internal_format, *self._size)
        GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, attachment, GL.GL_RENDERBUFFER, buffer)

    def bind(self, width: int, height: int) -> None:
        """Makes it the framebuffer that is drawn into, and resizes it and the viewport to the given size."""
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.id)
        GL.glViewport(0, 0, width, height)
        if self._size == (width, height):
            return
        self._size = (width, height)
        self._attach(self._depth, GL.GL_DEPTH_COMPONENT24, GL.GL_DEPTH_ATTACHMENT)
        if self._samples:
            self._attach(self._color, GL.GL_RGBA8, GL.GL_COLOR_ATTACHMENT0)
        else:
            GL.glDeleteTextures([self.texture])
            self.texture = make_texture(width, height, GL.GL_RGBA8, GL.GL_RGBA)
            GL.glFramebufferTexture2D(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, GL.GL_TEXTURE_2D, self.texture, 0)

    def release(self) -> None:
        """Deletes the framebuffer and its attachments from the GPU."""
        GL.glDeleteFramebuffers(1, [self.id])
        GL.glDeleteRenderbuffers(2, [self._color, self._depth])
        GL.glDeleteTextures([self.texture])

    def pixels(self) -> bytes:
        """Returns its pixels as RGBA bytes, with the bottom row first."""
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.id)
        return bytes(GL.glReadPixels(0, 0, *self._size, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE))
