"""What is drawn with no model: the sky behind everything, and the glow that makes a sphere look round."""

import numpy as np

from aimscope.game.explain.overlay.marks import Sphere
from aimscope.geometry.transforms import ZERO, along, axes, between, look_at
from aimscope_app.render.camera import Camera
from aimscope_app.render.gpu import Buffers, Program

HORIZON = (0.69, 0.77, 0.85)
"""Far things fade towards it."""
_BUBBLE_VERTICES = 2 * (96 + 1)


class Atmosphere:
    """The programs for the sky and for a sphere's glow. Each draws with the depth test and blending as they are set."""

    def __init__(self, buffers: Buffers) -> None:
        self._buffers = buffers
        self._sky = Program("sky", "sky")
        self._bubble = Program("bubble", "bubble")

    def release(self) -> None:
        """Deletes the programs from the GPU."""
        self._sky.release()
        self._bubble.release()

    def draw_sky(self, camera: Camera) -> None:
        """Draws the sky, and a plain ground below the horizon, at the greatest depth."""
        forward, right, up = axes(camera.pose.rotation)
        across, upward = camera.tangents
        self._sky.use(forward=forward, right=along(ZERO, right, across), up=along(ZERO, up, upward), horizon=HORIZON)
        self._buffers.draw_strip()

    def draw_glow(self, sphere: Sphere, camera: Camera) -> None:
        """Draws a glow that grows towards a sphere's silhouette, as a bubble has. From inside there is none."""
        eye = camera.pose.location
        if silhouette := sphere.silhouette_from(eye):
            _, right, up = np.array(axes(look_at(eye, sphere.center))) * silhouette.radius_cm
            self._bubble.use(
                clip_from_offset=camera.clip_from_offset(),
                center=between(eye, silhouette.center),
                right=tuple(right),
                up=tuple(up),
                color=sphere.color,
            )
            self._buffers.draw_strip(_BUBBLE_VERTICES)
