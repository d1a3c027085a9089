"""Rotations and transforms in Unreal's space: centimetres, degrees, left-handed, +X forward, +Y right, +Z up."""

import math
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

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


def _axes(pitch: Sequence[Any], yaw: Sequence[Any], roll: Sequence[Any]) -> tuple[Vec3, Vec3, Vec3]:
    """Returns the forward, right and up vectors for three angles.

    Each angle is its sine and cosine, as numbers or as arrays.
    """
    (sp, cp), (sy, cy), (sr, cr) = pitch, yaw, roll
    return (
        (cp * cy, cp * sy, sp),
        (sr * sp * cy - cr * sy, sr * sp * sy + cr * cy, -sr * cp),
        (-cr * sp * cy - sr * sy, sr * cy - cr * sp * sy, cr * cp),
    )


@lru_cache(maxsize=1024)
def axes(rotation: Rotator) -> tuple[Vec3, Vec3, Vec3]:
    """Returns the forward, right and up unit vectors of a rotation."""
    return _axes(*map(_sine_cosine, rotation))


def rotation_matrix(rotation: Rotator) -> Floats:
    """Returns the (3, 3) matrix of a rotation, whose columns are forward, right and up."""
    return np.array(axes(rotation)).T


def rotation_matrices(rotations: Floats) -> Floats:
    """Returns the (n, 3, 3) matrices of (n, 3) rotators in degrees, equal to `rotation_matrix` to the last bit."""
    angles, indices = np.unique(rotations, return_inverse=True)
    ratios = np.array(list(map(_sine_cosine, angles.tolist()))).reshape(-1, 2)[indices.reshape(-1, 3)]
    return np.array(_axes(*ratios.transpose(1, 2, 0))).T


def along(start: Vec3, direction: Vec3, amount: float = 1.0) -> Vec3:
    """Returns the point `start + direction * amount`."""
    return (start[0] + direction[0] * amount, start[1] + direction[1] * amount, start[2] + direction[2] * amount)


def between(start: Vec3, end: Vec3) -> Vec3:
    """Returns the vector from `start` to `end`."""
    return along(end, start, -1.0)


def as_vec3(values: Floats | Vec3) -> Vec3:
    """Returns the first three numbers of an array or a tuple as a tuple of Python floats."""
    return (float(values[0]), float(values[1]), float(values[2]))


def look_at(eye: Vec3, point: Vec3) -> Rotator:
    """Returns the rotation that looks from `eye` to `point`, with no roll."""
    x, y, z = between(eye, point)
    return (math.degrees(math.atan2(z, math.hypot(x, y))), math.degrees(math.atan2(y, x)), 0.0)


def degrees_from_cosine(cosine: float) -> float:
    """Returns the angle in degrees that has the given cosine, which rounding may have taken past 1 or -1."""
    return math.degrees(math.acos(max(-1.0, min(1.0, cosine))))


class Transform(NamedTuple):
    """A placement in a parent's space, which scales, then rotates, then moves."""

    location: Vec3 = ZERO
    rotation: Rotator = ZERO
    scale: Vec3 = ONE


IDENTITY = Transform()
VECTOR = ("f8", (3,))
MATRIX = ("f8", (3, 3))
TRANSFORM = np.dtype([("location", VECTOR), ("rotation", MATRIX), ("scale", VECTOR)])
"""A Transform as a row of an array, with its rotation as a matrix."""


def pack_transforms(transforms: Iterable[Transform]) -> np.ndarray:
    """Returns the transforms as an array of TRANSFORM, in their order."""
    values = np.fromiter(chain.from_iterable(chain.from_iterable(transforms)), float).reshape(-1, 3, 3)
    table = np.empty(len(values), TRANSFORM)
    table["location"] = values[:, 0]
    table["rotation"] = rotation_matrices(values[:, 1])
    table["scale"] = values[:, 2]
    return table


def unpack_transform(row: Any) -> Transform:
    """Returns the Transform that one row of an array of TRANSFORM holds."""
    return Transform(as_vec3(row["location"]), rotator_of(row["rotation"]), as_vec3(row["scale"]))


def cross_rows(first: Floats, second: Floats) -> Floats:
    """Returns the cross products of two (n, 3) arrays, row by row. For a small mesh, `np.cross` is much slower."""
    a, b, c = first.T
    x, y, z = second.T
    product = np.empty(first.shape)
    product[:, 0], product[:, 1], product[:, 2] = b * z - c * y, c * x - a * z, a * y - b * x
    return product


def affine_matrices(table: np.ndarray) -> Floats:
    """Returns the (n, 3, 4) matrices of an array of TRANSFORM: the three scaled axes, then the location."""
    turned = table["rotation"] * table["scale"][:, np.newaxis, :]
    return np.concatenate([turned, table["location"][:, :, np.newaxis]], axis=2)


class Stance(StrEnum):
    """How the pawn under a camera holds itself."""

    STANDING = "standing"
    CROUCHED = "crouched"


class Pose(NamedTuple):
    """Where a camera is and where it looks, and the stance of the pawn that carries it."""

    location: Vec3 = ZERO
    rotation: Rotator = ZERO
    stance: Stance = Stance.STANDING

    @property
    def is_crouched(self) -> bool:
        """Returns whether the pawn under the camera is crouched."""
        return self.stance is Stance.CROUCHED

    @property
    def forward(self) -> Vec3:
        """Returns the unit vector along which the camera looks."""
        return axes(self.rotation)[0]

    def ahead(self, distance_cm: float) -> Vec3:
        """Returns the point that lies `distance_cm` straight ahead of the camera."""
        return along(self.location, self.forward, distance_cm)


def rotator_of(matrix: Floats) -> Rotator:
    """Returns the pitch, yaw and roll in degrees of a matrix whose columns are forward, right and up."""
    forward, right, up = matrix.T
    level = math.hypot(forward[0], forward[1])
    # Straight up or down, yaw and roll are one turn, which is given as yaw.
    yaw = math.atan2(forward[1], forward[0]) if level > 1e-9 else math.atan2(-right[0], right[1])
    unrolled = np.array([-math.sin(yaw), math.cos(yaw), 0.0])
    angles = (math.atan2(forward[2], level), yaw, math.atan2(up @ unrolled, right @ unrolled))
    return as_vec3(np.degrees(angles).round(9) + 0.0)


def rotator_of_quaternion(x: float, y: float, z: float, w: float) -> Rotator:
    """Returns the pitch, yaw and roll in degrees of a quaternion, which may have any length but 0."""
    forward = (w * w + x * x - y * y - z * z, 2 * (x * y + w * z), 2 * (x * z - w * y))
    right = (2 * (x * y - w * z), w * w - x * x + y * y - z * z, 2 * (y * z + w * x))
    up = (2 * (x * z + w * y), 2 * (y * z - w * x), w * w - x * x - y * y + z * z)
    return rotator_of(np.array([forward, right, up]).T / (x * x + y * y + z * z + w * w or 1.0))


def transform_points(points: Floats, transform: Transform) -> Floats:
    """Returns (n, 3) points of a transform's own space in its parent's space."""
    return np.asarray((points * transform.scale) @ rotation_matrix(transform.rotation).T + transform.location)


def _mirrored(rotation: Floats, scale: Vec3) -> Floats:
    """Returns G R G, where R is the rotation and G holds the signs of a parent's scale. Doing it twice undoes it."""
    signs = np.where(np.less(scale, 0), -1.0, 1.0)
    return np.asarray(rotation * np.outer(signs, signs))


def compose(parent: Transform, child: Transform) -> Transform:
    """Returns the transform of `child`, which is relative to `parent`, in the space that `parent` stands in.

    Scales multiply axis by axis, so nothing shears. `world_transforms` does the same in compiled code, and a property
    test holds the two together.
    """
    if parent == IDENTITY:
        return child
    turn = rotation_matrix(parent.rotation)
    location = turn @ np.multiply(parent.scale, child.location) + parent.location
    rotation = child.rotation
    if parent.rotation != ZERO or min(parent.scale) < 0:
        rotation = rotator_of(turn @ _mirrored(rotation_matrix(child.rotation), parent.scale))
    return Transform(as_vec3(location.round(9) + 0.0), rotation, as_vec3(np.multiply(parent.scale, child.scale)))


def relative_to(parent: Transform, placed: Transform) -> Transform:
    """Returns the transform under `parent` that `compose` would put at `placed`.

    Along an axis that the parent scales flat, any value would do.
    """
    back = rotation_matrix(parent.rotation).T
    scale = np.where(np.equal(parent.scale, 0), 1.0, parent.scale)
    return Transform(
        as_vec3((back @ between(parent.location, placed.location) / scale).round(9) + 0.0),
        rotator_of(_mirrored(back @ rotation_matrix(placed.rotation), parent.scale)),
        as_vec3(placed.scale / scale),
    )
