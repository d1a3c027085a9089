"""Draws a focus map over a view."""

from OpenGL import GL

from aimscope.game.explain.overlay.focus_map import FocusMap
from aimscope_app.render.gpu import Buffers, Program, make_texture


class MapLayer:
    """The texture that holds a focus map, and the pass that draws it."""

    def __init__(self) -> None:
        self._program = Program("rectangle", "map")
        self._texture = 0
        self._uploaded: FocusMap | None = None

    def release(self) -> None:
        """Deletes the program and the texture from the GPU."""
        self._program.release()
        GL.glDeleteTextures([self._texture])

    def draw(self, focus_map: FocusMap, size: tuple[int, int], pixel_ratio: float, buffers: Buffers) -> None:
        """Draws a focus map, stretched over the bound framebuffer of `size` pixels. It uploads only a new map."""
        if focus_map is not self._uploaded:
            GL.glDeleteTextures([self._texture])
            self._texture = make_texture(*focus_map.size, GL.GL_RGBA8, GL.GL_RGBA, focus_map.texels.tobytes())
            self._uploaded = focus_map
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._texture)
        self._program.use(rectangle=(0, 0, *size), viewport=size, pixel_ratio=pixel_ratio)
        buffers.draw_strip()
