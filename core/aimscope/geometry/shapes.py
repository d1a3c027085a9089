"""Shapes as a scene describes them, before they are placed in the world."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np

from aimscope.geometry.meshes import Mesh
from aimscope.geometry.transforms import ONE, ZERO, Floats, Rotator, Vec3, as_vec3, axes, rotation_matrix

Color: TypeAlias = tuple[float, float, float, float]
"""Red, green, blue and opacity, each from 0 to 1."""


class ShapeKind(IntEnum):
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


class Bounds(NamedTuple):
    center: Vec3 = ZERO
    extent: Vec3 = ZERO


def _span(shape: Shape) -> tuple[Floats, Floats]:
    location = np.array(shape.location)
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
    if not shapes:
        return Bounds()
    if len(shapes) == 1 and shapes[0].kind is ShapeKind.BOX and shapes[0].rotation == ZERO:
        return Bounds(shapes[0].location, shapes[0].size)
    lows, highs = zip(*map(_span, shapes), strict=True)
    low, high = np.min(lows, axis=0), np.max(highs, axis=0)
    return Bounds(as_vec3((low + high) / 2), as_vec3((high - low) / 2))
