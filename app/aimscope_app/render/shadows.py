"""Shadows from one high light, which show what stands on what. Walls and ceilings cast none, so rooms stay lit."""

import math

import numpy as np
from OpenGL import GL

from aimscope.geometry.transforms import ZERO, Floats, Pose, Vec3, along, as_vec3, axes
from aimscope_app.render.camera import Camera
from aimscope_app.render.frame_params import FrameParams
from aimscope_app.render.gpu import Buffers, Program, make_texture
from aimscope_app.render.instances import solid_items

_LIGHT = axes((-58.0, 32.0, 0.0))
TO_LIGHT = along(ZERO, _LIGHT[0], -1.0)

_TEXELS = 2048
_REACH_CM = 900.0
_DEPTH_CM = 1500.0
_CELL_CM = 225.0
_FARTHEST_IN_A_DRAFT_CM = 400.0
"""A draft makes do with the map that there is, while the player is this near its centre."""


def _clip_from_offset(center_offset: Floats) -> Floats:
    """Returns the 4x4 matrix from offsets into the light's clip space, which is centred on `center_offset`."""
    forward, right, up = np.array(_LIGHT)
    matrix = np.eye(4)
    matrix[:3, :3] = right / _REACH_CM, up / _REACH_CM, forward / _DEPTH_CM
    matrix[:3, 3] = -matrix[:3, :3] @ center_offset
    return matrix


class ShadowMap:
    """The depth texture of the player's surroundings as the light sees them, drawn again only when they change."""

    def __init__(self) -> None:
        self.texture = make_texture(_TEXELS, _TEXELS, GL.GL_DEPTH_COMPONENT16, GL.GL_DEPTH_COMPONENT)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_COMPARE_MODE, GL.GL_COMPARE_REF_TO_TEXTURE)
        for name in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T):
            GL.glTexParameteri(GL.GL_TEXTURE_2D, name, GL.GL_CLAMP_TO_BORDER)
        GL.glTexParameterfv(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_BORDER_COLOR, (1.0, 1.0, 1.0, 1.0))
        self._framebuffer = GL.glGenFramebuffers(1)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffer)
        GL.glFramebufferTexture2D(GL.GL_FRAMEBUFFER, GL.GL_DEPTH_ATTACHMENT, GL.GL_TEXTURE_2D, self.texture, 0)
        GL.glDrawBuffer(GL.GL_NONE)
        GL.glReadBuffer(GL.GL_NONE)
        self._drawn_for: object = None
        self._center: Vec3 = ZERO

    def release(self) -> None:
        """Deletes the framebuffer and the texture from the GPU."""
        GL.glDeleteFramebuffers(1, [self._framebuffer])
        GL.glDeleteTextures([self.texture])

    def update(self, frame: FrameParams, flat: Program, buffers: Buffers, *, draft: bool) -> Floats:
        """Draws the map again if it is stale, and returns the matrix from offsets to the frame's camera into it."""
        light = np.array(_LIGHT)
        # Whole texels in the light's own axes, so that shadows do not crawl when the map moves on.
        center = as_vec3(np.round(light @ frame.state.view.location / _CELL_CM) * _CELL_CM @ light)
        subject = (frame.render_scene, frame.render_scene.world.revision, frame.hidden)
        will_do = draft and math.dist(self._center, frame.state.view.location) <= _FARTHEST_IN_A_DRAFT_CM
        if subject != self._drawn_for or not (will_do or center == self._center):
            self._drawn_for = subject
            self._center = center
            self._draw_around(center, frame, flat, buffers)
        return _clip_from_offset(np.subtract(self._center, frame.camera.pose.location))

    def _draw_around(self, center: Vec3, frame: FrameParams, flat: Program, buffers: Buffers) -> None:
        """Draws into the map the depth of all that is shown and casts a shadow near `center`."""
        render_scene = frame.render_scene
        items = render_scene.item_clusters.near(center, _DEPTH_CM)
        near = np.linalg.norm(render_scene.center[items] - center, axis=1) < render_scene.radius[items] + _DEPTH_CM
        casters = items[near & render_scene.casts_shadow[items] & frame.shows(render_scene.primitive[items])]
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffer)
        GL.glViewport(0, 0, _TEXELS, _TEXELS)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        flat.use(clip_from_offset=_clip_from_offset(np.zeros(3)))
        camera_for_detail = Camera(Pose(center), 90.0, _TEXELS // 2, 1)
        for batch in solid_items(render_scene, casters, camera_for_detail):
            buffers.draw(batch, center)
