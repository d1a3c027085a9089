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

_ARROW_START = 0.15
"""The share of the gizmo's size that is left free around its origin."""
_ARROW_POINTS = 24
_RING_POINTS = 97
_END_ON_COSINE = 0.999
"""A ray cannot tell a point on an arrow if the cosine between them is above this."""
_EDGE_ON_COSINE = 0.02
"""A ray cannot tell a point on a ring if the cosine between it and the ring's axis is below this."""
_UNSNAPPED_DECIMALS = 2


class Gizmo(NamedTuple):
    """The three handles of an actor or a primitive, for the axes 0, 1 and 2.

    They move and rotate along the world's axes, and scale along the object's own.
    """

    mode: str
    """One of the keys of SNAPS."""
    local: Transform
    parent: Transform
    """The world transform that `local` counts in."""
    size_cm: float

    @property
    def _in_the_world(self) -> Transform:
        return compose(self.parent, self.local)

    @property
    def origin(self) -> Floats:
        """Returns the object's pivot in the world, where the handles meet."""
        return np.array(self._in_the_world.location)

    @property
    def _world_rotation(self) -> Floats:
        return rotation_matrix(self._in_the_world.rotation)

    def _direction(self, axis: int) -> Floats:
        """Returns the unit vector of an axis in the world. After axis 2 comes axis 0 again."""
        frame = self._world_rotation if self.mode == "Scale" else np.eye(3)
        return np.asarray(frame[:, axis % 3])

    def handle(self, axis: int) -> Floats:
        """Returns (n, 3) points in the world along an axis's handle: a closed ring to rotate, else a straight line."""
        if self.mode == "Rotate":
            angles = np.linspace(0, math.tau, _RING_POINTS)[:, None]
            offsets = np.cos(angles) * self._direction(axis + 1) + np.sin(angles) * self._direction(axis + 2)
        else:
            offsets = np.linspace(_ARROW_START, 1, _ARROW_POINTS)[:, None] * self._direction(axis)
        return np.asarray(self.origin + offsets * self.size_cm)

    def reading(self, axis: int, eye: Vec3, direction: Vec3) -> float | None:
        """Returns where a ray points on an axis's handle: degrees around it to rotate, else centimetres along it.

        `direction` is a unit vector. Returns None if the ray sees a line end on, or a ring edge on.
        """
        line = self._direction(axis)
        offset = eye - self.origin
        cosine = float(line @ direction)
        if self.mode == "Rotate":
            if abs(cosine) < _EDGE_ON_COSINE:
                return None
            in_plane = offset - np.array(direction) * (offset @ line) / cosine
            return math.degrees(math.atan2(in_plane @ self._direction(axis + 2), in_plane @ self._direction(axis + 1)))
        if abs(cosine) > _END_ON_COSINE:
            return None
        return float(offset @ line - cosine * (offset @ direction)) / (1 - cosine**2)

    def dragged(self, axis: int, amount: float, *, snap: bool, grid_cm: float = SNAPS["Move"]) -> Transform:
        """Returns the object's relative transform after a drag of an axis's handle by the difference of two readings.

        With `snap`, a move ends on a line of the world's grid, and a turn or a scaling goes in the steps of SNAPS.
        """
        if self.mode == "Scale":
            amount /= self.size_cm
        amount = self._snapped(axis, amount, grid_cm) if snap and amount else round(amount, _UNSNAPPED_DECIMALS)
        if amount == 0:
            return self.local
        if self.mode == "Scale":
            return self._scaled(axis, 1 + amount)
        if self.mode == "Move":
            return self._moved(axis, amount)
        return self._rotated(axis, amount)

    def _snapped(self, axis: int, amount: float, grid_cm: float) -> float:
        """Returns the nearest amount that ends a move on the grid, or that is a whole number of the mode's steps."""
        if self.mode == "Move":
            start = float(self.origin[axis])
            return round((start + amount) / grid_cm) * grid_cm - start
        step = SNAPS[self.mode]
        return round(amount / step) * step

    def _scaled(self, axis: int, factor: float) -> Transform:
        factors = np.ones(3)
        factors[axis] = max(factor, SNAPS["Scale"])
        return self.local._replace(scale=as_vec3(factors * self.local.scale))

    def _moved(self, axis: int, distance_cm: float) -> Transform:
        moved = self._in_the_world._replace(location=as_vec3(self.origin + self._direction(axis) * distance_cm))
        return self.local._replace(location=relative_to(self.parent, moved).location)

    def _rotated(self, axis: int, degrees: float) -> Transform:
        # Unreal's roll and pitch turn the other way round from its yaw.
        about_each_axis = ((0.0, 0.0, -degrees), (-degrees, 0.0, 0.0), (0.0, degrees, 0.0))
        turned = rotation_matrix(about_each_axis[axis]) @ self._world_rotation
        return self.local._replace(rotation=relative_to(self.parent, Transform(rotation=rotator_of(turned))).rotation)
