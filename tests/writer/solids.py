"""Simple solids, each with its triangles and the collision element that matches it."""

import math
from typing import NamedTuple

from writer.package import vector


class Solid(NamedTuple):
    """Its faces look outward."""

    points: list
    faces: list
    element: tuple
    """The name of its list in a BodySetup, and its entry there."""


def _prism_faces(sides):
    ring = [(i, (i + 1) % sides) for i in range(sides)]
    walls = [face for a, b in ring for face in ((a, b, b + sides), (a, b + sides, a + sides))]
    return walls + [face for i in range(1, sides - 1) for face in ((0, i + 1, i), (sides, sides + i, sides + i + 1))]


def _hull(points):
    return Solid(points, _prism_faces(len(points) // 2), ("ConvexElems", {"VertexData": [vector(*p) for p in points]}))


def box(low, high):
    (x, y, z), (a, b, c) = low, high
    points = [(*corner, height) for height in (z, c) for corner in ((x, y), (a, y), (a, b), (x, b))]
    sizes = {"X": float(a - x), "Y": float(b - y), "Z": float(c - z)}
    return Solid(
        points, _prism_faces(4), ("BoxElems", {"Center": vector((x + a) / 2, (y + b) / 2, (z + c) / 2), **sizes})
    )


def cube(half):
    return box((-half,) * 3, (half,) * 3)


def frustum(base, height, radius, top_radius, sides=10):
    x, y, z = base
    turns = [(math.cos(math.tau * i / sides), math.sin(math.tau * i / sides)) for i in range(sides)]
    rings = ((radius, z), (top_radius, z + height))
    # Rounded, so that every machine writes the same bytes.
    return _hull([(round(x + r * c, 2) + 0.0, round(y + r * s, 2) + 0.0, h) for r, h in rings for c, s in turns])


def extruded(outline, near, far):
    """A convex outline of (y, z) corners, anticlockwise, from one x to another."""
    return _hull([(x, y, z) for x in (near, far) for y, z in outline])
