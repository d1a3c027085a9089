"""Shapes as a scene describes them, before they are placed in the world."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np

from aimscope.geometry.digests import ComparedByContent
from aimscope.geometry.meshes import Mesh
from aimscope.geometry.transforms import ONE, TRANSFORM, ZERO, Floats, Rotator, Vec3, as_vec3, axes, rotation_matrix

Color: TypeAlias = tuple[float, float, float, float]
"""Red, green, blue and opacity, each from 0 to 1."""


class ShapeKind(IntEnum):
    """The kinds of shape that queries can test exactly."""

    BOX = 0
    SPHERE = 1
    CAPSULE = 2
    HULL = 3
    TRIANGLES = 4


@dataclass(frozen=True, slots=True)
class Shape:
    """One shape of a primitive, placed relative to it.

    `size` is the half extents of a box, sphere or capsule, and multiplies the vertices of a `mesh`.
    """

    kind: ShapeKind
    size: Vec3 = ONE
    mesh: Mesh | None = None
    double_sided: bool = False
    location: Vec3 = ZERO
    rotation: Rotator = ZERO
    color: Color | None = None
    guessed: bool = False
    """Whether its size only stands in for one that is not known."""


class Bounds(NamedTuple):
    """An axis-aligned box, by its centre and half extents."""

    center: Vec3 = ZERO
    extent: Vec3 = ZERO


class Instances(ComparedByContent):
    """The transforms of the copies of one mesh, relative to their primitive. Equal to any with the same content."""

    def __init__(self, transforms: np.ndarray) -> None:
        self.transforms = transforms
        """An array of TRANSFORM."""
        self.leaf_order: np.ndarray | None = None
        """Their order among the leaves of a BVH, once it has been worked out. It is no part of their content."""

    def _content(self) -> tuple[np.ndarray, ...]:
        return self.transforms["location"], self.transforms["rotation"], self.transforms["scale"]

    def __len__(self) -> int:
        return len(self.transforms)

    @staticmethod
    def from_matrices(rows: Floats) -> "Instances":
        """Builds instances from an (n, 4, 3) array: for each, the three scaled axes and then the location.

        As in the engine, a mirror becomes a negative scale on X.
        """
        scale = np.sqrt(np.einsum("nij,nij->ni", rows[:, :3], rows[:, :3]))
        scale[np.linalg.det(rows[:, :3]) < 0, 0] *= -1
        flat = scale == 0
        turned = rows[:, :3] / np.where(flat, 1.0, scale)[:, :, np.newaxis]
        turned[flat.any(axis=1)] = np.eye(3)
        table = np.empty(len(rows), TRANSFORM)
        table["location"] = rows[:, 3]
        table["rotation"] = turned.transpose(0, 2, 1)
        table["scale"] = scale
        return Instances(table)


def _box_around(shape: Shape) -> tuple[Floats, Floats]:
    """Returns the low and the high corner of the axis-aligned box around a shape."""
    location = np.array(shape.location)
    if shape.mesh is not None and shape.rotation == ZERO:
        low, high = np.sort(np.multiply(shape.mesh.box(), shape.size), axis=0)
        return location + low, location + high
    if shape.mesh is not None:
        points = (shape.mesh.vertices * shape.size) @ rotation_matrix(shape.rotation).T
        return location + points.min(axis=0), location + points.max(axis=0)
    if shape.kind is ShapeKind.BOX:
        reach = np.abs(rotation_matrix(shape.rotation)) @ shape.size
    else:
        radius = min(shape.size[0], shape.size[2])
        reach = np.abs(axes(shape.rotation)[2]) * (shape.size[2] - radius) + radius
    return location - reach, location + reach


def tight_bounds(shapes: Sequence[Shape]) -> Bounds:
    """Returns the smallest axis-aligned box around the shapes, or a point at the origin if there are none."""
    if not shapes:
        return Bounds()
    if len(shapes) == 1 and shapes[0].kind is ShapeKind.BOX and shapes[0].rotation == ZERO:
        return Bounds(shapes[0].location, shapes[0].size)
    lows, highs = zip(*map(_box_around, shapes), strict=True)
    low, high = np.min(lows, axis=0), np.max(highs, axis=0)
    return Bounds(as_vec3((low + high) / 2), as_vec3((high - low) / 2))
