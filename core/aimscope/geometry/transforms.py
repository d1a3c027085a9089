"""Unreal's space: centimetres, degrees, left-handed, +X forward, +Y right, +Z up."""

import math
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Vec3: TypeAlias = tuple[float, float, float]
Rotator: TypeAlias = tuple[float, float, float]
"""Pitch, yaw and roll."""
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]

ZERO: Vec3 = (0.0, 0.0, 0.0)
ONE: Vec3 = (1.0, 1.0, 1.0)
UP: Vec3 = (0.0, 0.0, 1.0)

_QUARTER_TURNS = ((0.0, 1.0), (1.0, 0.0), (0.0, -1.0), (-1.0, 0.0))


def _sine_cosine(degrees: float) -> tuple[float, float]:
    # Right angles are exact, so that a turned dresser's faces stay on their planes.
    if degrees % 90 == 0:
        return _QUARTER_TURNS[int(degrees // 90) % 4]
    return math.sin(math.radians(degrees)), math.cos(math.radians(degrees))


@lru_cache(maxsize=1024)
def axes(rotation: Rotator) -> tuple[Vec3, Vec3, Vec3]:
    """Forward, right and up."""
    (sp, cp), (sy, cy), (sr, cr) = map(_sine_cosine, rotation)
    return (
        (cp * cy, cp * sy, sp),
        (sr * sp * cy - cr * sy, sr * sp * sy + cr * cy, -sr * cp),
        (-cr * sp * cy - sr * sy, sr * cy - cr * sp * sy, cr * cp),
    )


def rotation_matrix(rotation: Rotator) -> Floats:
    """The matrix whose columns are forward, right and up."""
    return np.array(axes(rotation)).T


def along(start: Vec3, direction: Vec3, amount: float = 1.0) -> Vec3:
    return (start[0] + direction[0] * amount, start[1] + direction[1] * amount, start[2] + direction[2] * amount)


def between(start: Vec3, end: Vec3) -> Vec3:
    return along(end, start, -1.0)


def as_vec3(values: Floats | Vec3) -> Vec3:
    return (float(values[0]), float(values[1]), float(values[2]))


def look_at(eye: Vec3, point: Vec3) -> Rotator:
    x, y, z = between(eye, point)
    return (math.degrees(math.atan2(z, math.hypot(x, y))), math.degrees(math.atan2(y, x)), 0.0)


def degrees_from_cosine(cosine: float) -> float:
    return math.degrees(math.acos(max(-1.0, min(1.0, cosine))))


class Transform(NamedTuple):
    """Scales, rotates, then moves."""

    location: Vec3 = ZERO
    rotation: Rotator = ZERO
    scale: Vec3 = ONE


class Pose(NamedTuple):
    """Where a camera is and where it looks."""

    location: Vec3 = ZERO
    rotation: Rotator = ZERO

    @property
    def forward(self) -> Vec3:
        return axes(self.rotation)[0]

    def ahead(self, distance_cm: float) -> Vec3:
        return along(self.location, self.forward, distance_cm)


def rotator_of(matrix: Floats) -> Rotator:
    """The columns of `matrix` are forward, right and up."""
    forward, right, up = matrix.T
    level = math.hypot(forward[0], forward[1])
    # Straight up or down, yaw and roll are one turn, which is given as yaw.
    yaw = math.atan2(forward[1], forward[0]) if level > 1e-9 else math.atan2(-right[0], right[1])
    unrolled = np.array([-math.sin(yaw), math.cos(yaw), 0.0])
    angles = (math.atan2(forward[2], level), yaw, math.atan2(up @ unrolled, right @ unrolled))
    return as_vec3(np.degrees(angles).round(9) + 0.0)


def mirror_of(scale: Vec3 | Floats) -> Floats:
    """Under a parent of that scale, a child's rotation stands between two of these."""
    return np.diag(np.where(np.less(scale, 0), -1.0, 1.0))


def compose(parent: Transform, child: Transform) -> Transform:
    """As Unreal does it: scales multiply axis by axis, so nothing shears, and a negative one mirrors."""
    turn, rotation = rotation_matrix(parent.rotation), child.rotation
    location = turn @ np.multiply(parent.scale, child.location) + parent.location
    if parent.rotation != ZERO or min(parent.scale) < 0:
        mirror = mirror_of(parent.scale)
        rotation = rotator_of(turn @ mirror @ rotation_matrix(child.rotation) @ mirror)
    return Transform(as_vec3(location.round(9) + 0.0), rotation, as_vec3(np.multiply(parent.scale, child.scale)))
