"""Finds the surface under a pixel of a view, and which way it faces."""

import numpy as np
from PySide6.QtCore import QPointF

from aimscope.editing.dropping import Landing, landing_on
from aimscope.geometry.transforms import UP, Vec3, as_vec3
from aimscope_app.render.frame_params import FrameParams
from aimscope_app.viewport.view import View

_STEP_PIXELS = 0.05
"""So small that the three rays which measure a slope nearly always meet one face."""
_LEAST_LEVEL_COSINE = 0.7
"""A thing stands upright on anything flatter than this, and else it rests against it."""


def _normal_at(frame: FrameParams, x: float, y: float) -> Vec3:
    """Returns the direction in which the surface at a pixel faces the camera, which is UP for any kind of floor."""
    point = np.array(frame.surface_at(x, y))
    normal = np.cross(frame.surface_at(x + _STEP_PIXELS, y) - point, frame.surface_at(x, y + _STEP_PIXELS) - point)
    length = np.linalg.norm(normal)
    if length == 0:
        return UP
    normal /= length if normal @ (frame.camera.pose.location - point) > 0 else -length
    return UP if normal[2] > _LEAST_LEVEL_COSINE else as_vec3(normal.round(3))


def landing_at(view: View, position: QPointF) -> Landing:
    """Returns where something lands that is dropped at a position in a view."""
    frame = view.frame()
    x, y = position.x() * view.devicePixelRatioF(), position.y() * view.devicePixelRatioF()
    slot = frame.primitive_at(x, y)
    if slot is None:
        return Landing(frame.surface_at(x, y))
    world = view.session.world
    return landing_on(world, world.primitive_ref(slot).name, frame.surface_at(x, y), _normal_at(frame, x, y))
