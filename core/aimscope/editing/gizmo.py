"""The move, rotate and scale handles: where they lie, and what dragging one does to a transform."""

import math
from typing import NamedTuple

import numpy as np

from aimscope.geometry.transforms import (
    Floats,
    Transform,
    Vec3,
    as_vec3,
    compose,
    relative_to,
    rotation_matrix,
    rotator_of,
)

SNAPS = {"Move": 5.0, "Rotate": 5.0, "Scale": 0.1}
"""Each mode, with its step in centimetres, degrees or as a factor."""


class Gizmo(NamedTuple):
    """Moves and rotates along the world's axes, and scales along the object's own."""

    mode: str
    local: Transform
    parent: Transform
    """The world transform that `local` counts in."""
    size_cm: float

    @property
    def _placed(self) -> Transform:
        return compose(self.parent, self.local)

    @property
    def origin(self) -> Floats:
        return np.array(self._placed.location)

    @property
    def _turn(self) -> Floats:
        return rotation_matrix(self._placed.rotation)

    def _axis(self, axis: int) -> Floats:
        return np.asarray((self._turn if self.mode == "Scale" else np.eye(3))[:, axis % 3])

    def handle(self, axis: int) -> Floats:
        """Points along it."""
        if self.mode != "Rotate":
            return np.asarray(self.origin + np.linspace(0.15, 1, 24)[:, None] * self._axis(axis) * self.size_cm)
        angles = np.linspace(0, math.tau, 97)[:, None]
        return np.asarray(
            self.origin + (np.cos(angles) * self._axis(axis + 1) + np.sin(angles) * self._axis(axis + 2)) * self.size_cm
        )

    def reading(self, axis: int, eye: Vec3, direction: Vec3) -> float | None:
        """Where a ray meets the handle: centimetres along it, or degrees around it. None if it cannot tell."""
        line, offset = self._axis(axis), eye - self.origin
        slant = float(line @ direction)
        if self.mode != "Rotate":
            return None if abs(slant) > 0.999 else float(offset @ line - slant * (offset @ direction)) / (1 - slant**2)
        if abs(slant) < 0.02:
            return None
        point = offset - np.array(direction) * (offset @ line) / slant
        return math.degrees(math.atan2(point @ self._axis(axis + 2), point @ self._axis(axis + 1)))

    def dragged(self, axis: int, amount: float, *, snap: bool, grid_cm: float = SNAPS["Move"]) -> Transform:
        """`amount` is the difference of two readings. A move snaps to the lines of the world's grid."""
        amount /= self.size_cm if self.mode == "Scale" else 1
        start, step = (float(self.origin[axis]), grid_cm) if self.mode == "Move" else (0.0, SNAPS[self.mode])
        amount = round((start + amount) / step) * step - start if snap and amount else round(amount, 2)
        if amount == 0:
            return self.local
        if self.mode == "Scale":
            factors = np.where(np.arange(3) == axis, max(1 + amount, SNAPS["Scale"]), 1.0)
            return self.local._replace(scale=as_vec3(factors * self.local.scale))
        if self.mode == "Move":
            moved = self._placed._replace(location=as_vec3(self.origin + self._axis(axis) * amount))
            return self.local._replace(location=relative_to(self.parent, moved).location)
        # Unreal's roll and pitch turn the other way round from its yaw.
        turned = rotation_matrix(((0.0, 0.0, -amount), (-amount, 0.0, 0.0), (0.0, amount, 0.0))[axis]) @ self._turn
        return self.local._replace(rotation=relative_to(self.parent, Transform(rotation=rotator_of(turned))).rotation)
