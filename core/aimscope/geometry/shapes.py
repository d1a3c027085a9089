"""Shapes as a scene describes them, before they are placed in the world."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np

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
    """`size` is the half extents of a box, sphere or capsule, and multiplies the vertices of a `mesh`."""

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


class Instances:
    """Where the copies of one mesh stand, relative to their component. Compares by identity."""

    def __init__(self, transforms: np.ndarray) -> None:
        self.transforms = transforms
        """An array of TRANSFORM."""
        self.leaf_order: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.transforms)

    @staticmethod
    def from_matrices(rows: Floats) -> "Instances":
        """From (n, 4, 3): the three scaled axes, then the location. As in the engine, a mirror goes to X."""
        table, scale = np.empty(len(rows), TRANSFORM), np.sqrt(np.einsum("nij,nij->ni", rows[:, :3], rows[:, :3]))
        scale[np.linalg.det(rows[:, :3]) < 0, 0] *= -1
        flat = scale == 0
        turned = rows[:, :3] / np.where(flat, 1.0, scale)[:, :, np.newaxis]
        turned[flat.any(axis=1)] = np.eye(3)
        table["location"], table["rotation"], table["scale"] = rows[:, 3], turned.transpose(0, 2, 1), scale
        return Instances(table)


def _span(shape: Shape) -> tuple[Floats, Floats]:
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
    """The smallest axis-aligned box around those shapes."""
    if not shapes:
        return Bounds()
    if len(shapes) == 1 and shapes[0].kind is ShapeKind.BOX and shapes[0].rotation == ZERO:
        return Bounds(shapes[0].location, shapes[0].size)
    lows, highs = zip(*map(_span, shapes), strict=True)
    low, high = np.min(lows, axis=0), np.max(highs, axis=0)
    return Bounds(as_vec3((low + high) / 2), as_vec3((high - low) / 2))
