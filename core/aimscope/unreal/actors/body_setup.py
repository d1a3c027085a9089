"""Reads a BodySetup's simple collision as shapes."""

from typing import NamedTuple

import numpy as np

from aimscope.files.limits import LARGEST_NUMBER
from aimscope.geometry.meshes import convex_hull
from aimscope.geometry.shapes import Shape, ShapeKind
from aimscope.geometry.transforms import IDENTITY, Rotator, transform_points
from aimscope.unreal.objects import Properties, UnknownValueError

_NOT_READ = ("taperedcapsuleelems", "levelsetelems", "skinnedlevelsetelems")


class SimpleCollision(NamedTuple):
    """The elements of one BodySetup, and which geometry its queries use."""

    shapes: tuple[Shape, ...] = ()
    trace_flag: str = "ctf_usedefault"
    double_sided: bool = False
    has_unread_shapes: bool = False

    def uses_triangles(self, by_default: bool) -> bool:
        """Says whether queries hit the mesh's triangles and not these shapes. `by_default` is the project's setting."""
        return self.trace_flag == "ctf_usecomplexassimple" or (by_default and self.trace_flag == "ctf_usedefault")


def _rotation(element: Properties) -> Rotator:
    """Returns a collision element's rotation, which old engines saved as a quaternion."""
    return element.quaternion("orientation") if "orientation" in element else element.rotator("rotation")


def _box(element: Properties) -> Shape:
    """Returns a box element as a shape. The element gives whole lengths."""
    x, y, z = (abs(element.number(axis)) / 2 for axis in "xyz")
    return Shape(ShapeKind.BOX, (x, y, z), location=element.vector("center"), rotation=_rotation(element))


def _sphere(element: Properties) -> Shape:
    """Returns a sphere element as a shape."""
    radius = abs(element.number("radius"))
    return Shape(ShapeKind.SPHERE, (radius, radius, radius), location=element.vector("center"))


def _capsule(element: Properties) -> Shape:
    """Returns a capsule element as a shape. The element's length leaves out its round ends."""
    radius = abs(element.number("radius"))
    size = (radius, radius, abs(element.number("length")) / 2 + radius)
    return Shape(ShapeKind.CAPSULE, size, location=element.vector("center"), rotation=_rotation(element))


def _hull(element: Properties) -> Shape | None:
    """Returns a convex element as a hull, or None if it has no points. Raises UnknownValueError for absurd ones."""
    points = element.points("vertexdata")
    if len(points) == 0:
        return None
    transform = element.transform("transform")
    if transform != IDENTITY:
        points = transform_points(points, transform)
    if np.abs(points).max() > LARGEST_NUMBER:
        raise UnknownValueError("vertexdata")
    try:
        return Shape(ShapeKind.HULL, mesh=convex_hull(points))
    except RuntimeError:  # Qhull's, for points that span too many magnitudes.
        raise UnknownValueError("vertexdata") from None


_READERS = {"boxelems": _box, "sphereelems": _sphere, "sphylelems": _capsule, "convexelems": _hull}


def read_simple_collision(setup: Properties) -> SimpleCollision:
    """Reads the boxes, spheres, capsules and hulls of a BodySetup that queries can hit. Raises UnknownValueError."""
    geometry = setup.struct("agggeom")
    shapes = []
    for key, read in _READERS.items():
        for element in geometry.structs(key):
            if "query" not in element.enum("collisionenabled", "query"):
                continue
            if shape := read(element):
                shapes.append(shape)
    return SimpleCollision(
        tuple(shapes),
        setup.enum("collisiontraceflag", "ctf_usedefault"),
        setup.flag("bdoublesidedgeometry"),
        any(geometry.values.get(key) for key in _NOT_READ),
    )
