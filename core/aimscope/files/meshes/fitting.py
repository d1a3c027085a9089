"""Fits one collision shape around visual shapes: an oriented box, a sphere, a capsule or a hull.

trimesh chooses the axes and the centre from a few hundred outermost points, which keeps a large mesh quick. The size is
then measured from the whole input, so the shape encloses all of it whatever trimesh chose. A hull that would have
more vertices than that is made of these points too, and grown until it encloses the rest.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

import numpy as np

from aimscope.files.meshes.simple_collision import ROUND_KINDS, ROUND_STEP_DEGREES, surface_points
from aimscope.geometry.meshes import convex_hull
from aimscope.geometry.shapes import Shape, ShapeKind
from aimscope.geometry.transforms import Floats, Ints, Rotator, as_vec3, rotation_matrix, rotator_of

FITTED_KINDS = (ShapeKind.BOX, ShapeKind.SPHERE, ShapeKind.CAPSULE, ShapeKind.HULL)

_LEAST_SIZE_CM = 0.01
"""The smallest half extent or radius, so that a flat or tiny mesh still gets a solid."""
_FLAT_SHARE = 1e-6
"""Points are flat along an axis if they spread over less than this share of their size."""
_DIRECTIONS = 128
MOST_HULL_VERTICES = 2 * (3 + _DIRECTIONS)
"""The number of outermost points. A hull is written into the scene's file, so it must not grow with the mesh."""
_MOST_EXACT_POINTS = 20_000
"""With more points than this outside the hull of the outermost, the exact hull is slow and too large to keep."""
_POINTS_AT_ONCE = 1024
_ON_THE_SURFACE = 1 + 1e-9
_CAPSULE_RADII = 12
_ANGLE_DECIMALS = 6
_TIE = 1 + 1e-6
"""Of two shapes whose volumes differ by less than this factor, the one that was tried first is kept."""
_SEARCH_FAILURES = (ValueError, TypeError, RuntimeError)
"""What trimesh and Qhull raise for points that are nearly degenerate."""


class _Balls(NamedTuple):
    """Balls whose convex hull is exactly that of some shapes. A vertex is a ball of radius 0."""

    centers: Floats
    radii: Floats


class _Spread(NamedTuple):
    """Points in their own principal axes, centred and scaled to a size of 1."""

    points: Floats
    """(n, rank): the axes along which the points are flat are left out."""
    axes: Floats
    """The principal axes as columns, widest first."""
    origin: Floats
    size: float

    @property
    def rank(self) -> int:
        """Returns 3 for points that span a volume, 2 for a plane, 1 for a line and 0 for a single point."""
        return int(self.points.shape[1])


def fitted_collision(visual: Sequence[Shape], kind: ShapeKind) -> tuple[Shape, ...]:
    """Returns one tight collision shape of the given kind that encloses all the visual shapes, in their own space.

    A hull is exact if it needs at most MOST_HULL_VERTICES vertices, and otherwise slightly larger.
    With no visual shapes it returns none. Raises ValueError unless `kind` is one of FITTED_KINDS.
    """
    if kind not in FITTED_KINDS:
        raise ValueError(f"Collision cannot be fitted as {kind.name.lower()}. Use a box, sphere, capsule or hull.")
    visual = [shape for shape in visual if shape.mesh is None or len(shape.mesh.vertices)]
    if not visual:
        return ()
    if kind is ShapeKind.HULL:
        points = np.concatenate([surface_points(_circumscribed(shape)) for shape in visual])
        return (Shape(ShapeKind.HULL, mesh=convex_hull(_hull_points(points))),)
    outermost = _outermost(np.concatenate([surface_points(shape) for shape in visual]))
    fit = {ShapeKind.BOX: _fit_box, ShapeKind.SPHERE: _fit_sphere, ShapeKind.CAPSULE: _fit_capsule}[kind]
    return (fit(_as_balls(visual), outermost),)


def _radius_and_reach(shape: Shape) -> tuple[float, float]:
    """Returns a sphere's or a capsule's radius, and the distance from its centre to the centre of either cap."""
    radius = min(shape.size[0], shape.size[2])
    return radius, shape.size[2] - radius


def _circumscribed(shape: Shape) -> Shape:
    """Returns a round shape grown until the hull of its `surface_points` encloses the original; any other as it is."""
    if shape.kind not in ROUND_KINDS:
        return shape
    radius, reach = _radius_and_reach(shape)
    radius /= math.cos(math.radians(ROUND_STEP_DEGREES / 2)) ** 2
    return replace(shape, size=(radius, radius, radius + reach))


def _as_balls(shapes: Sequence[Shape]) -> _Balls:
    """Returns a ball for each cap of a round shape, and one of radius 0 for each vertex of any other shape."""
    centers, radii = [], []
    for shape in shapes:
        if shape.kind in ROUND_KINDS:
            radius, reach = _radius_and_reach(shape)
            up = rotation_matrix(shape.rotation)[:, 2]
            points = np.outer((-reach, reach), up) + shape.location
        else:
            radius = 0.0
            points = surface_points(shape)
        centers.append(points)
        radii.append(np.full(len(points), radius))
    return _Balls(np.concatenate(centers), np.concatenate(radii))


def _spread_of(points: Floats) -> _Spread:
    """Finds the principal axes of some points, and returns the points in those axes."""
    origin = points.mean(axis=0)
    centred = points - origin
    axes = np.linalg.eigh(centred.T @ centred)[1]
    widths = np.ptp(centred @ axes, axis=0)
    axes = axes[:, np.argsort(-widths, kind="stable")]
    size = float(widths.max()) or 1.0
    rank = int((widths > _FLAT_SHARE * size).sum())
    return _Spread(centred @ axes[:, :rank] / size, axes, origin, size)


def _even_directions() -> Floats:
    """Returns unit vectors that cover the upper half of a sphere evenly, along a Fibonacci spiral."""
    steps = np.arange(_DIRECTIONS)
    heights = (steps + 0.5) / _DIRECTIONS
    angles = steps * math.pi * (3 - math.sqrt(5))
    across = np.sqrt(1 - heights**2)
    return np.column_stack([across * np.cos(angles), across * np.sin(angles), heights])


def _extreme_indices(spread: _Spread) -> Ints:
    """Returns the indices of the points that lie farthest either way along a fixed set of directions."""
    if spread.rank == 0:
        return np.zeros(1, np.int64)
    # In a cube, the short sides of a plank get as many of the directions as its long ones.
    in_cube = np.ascontiguousarray((spread.points / np.ptp(spread.points, axis=0)).T)
    chosen = []
    for direction in np.concatenate([np.eye(3), _even_directions()]):
        heights = direction[: spread.rank] @ in_cube
        chosen += [heights.argmin(), heights.argmax()]
    return np.unique(chosen)


def _outermost(points: Floats) -> Floats:
    """Returns the points that lie farthest either way along a fixed set of directions: a few hundred at most."""
    return np.asarray(points[_extreme_indices(_spread_of(points))])


def _growth_to_reach(corners: Floats, points: Floats) -> tuple[Floats, Floats]:
    """Returns the centroid of the hull of `corners`, and the factor to scale the hull by to reach each point.

    Both arrays are (n, 3), or both are (n, 2). The factor is at most 1 for a point inside the hull.
    """
    from scipy.spatial import ConvexHull  # Slow to import.

    hull = ConvexHull(corners)
    apex = corners.mean(axis=0)
    cones = corners[hull.simplices] - apex
    cone_centers = cones.sum(axis=1) / (corners.shape[1] + 1)
    center = apex + np.average(cone_centers, axis=0, weights=np.abs(np.linalg.det(cones)))
    normals = hull.equations[:, :-1]
    distances = -(normals @ center + hull.equations[:, -1])
    planes = (normals / distances[:, np.newaxis]).T
    factors = np.empty(len(points))
    for start in range(0, len(points), _POINTS_AT_ONCE):
        batch = slice(start, start + _POINTS_AT_ONCE)
        factors[batch] = ((points[batch] - center) @ planes).max(axis=1)
    return center, factors


def _hull_points(points: Floats) -> Floats:
    """Returns at most MOST_HULL_VERTICES points whose hull encloses all the points: exactly, if so few will do."""
    from scipy.spatial import ConvexHull  # Slow to import.

    if len(points) <= MOST_HULL_VERTICES:
        return points
    spread = _spread_of(points)
    extreme = _extreme_indices(spread)
    if spread.rank < 2:
        return np.asarray(points[extreme])
    widths = np.ptp(spread.points, axis=0)
    in_cube = spread.points / widths
    center, factors = _growth_to_reach(in_cube[extreme], in_cube)
    candidates = np.union1d(extreme, np.flatnonzero(factors > _ON_THE_SURFACE))
    if len(candidates) <= _MOST_EXACT_POINTS:
        with suppress(*_SEARCH_FAILURES):
            vertices = candidates[ConvexHull(in_cube[candidates]).vertices]
            if len(vertices) <= MOST_HULL_VERTICES:
                return np.asarray(points[vertices])
    grown = center + (in_cube[extreme] - center) * factors.max()
    return np.asarray(spread.origin + (grown * widths * spread.size) @ spread.axes[:, : spread.rank].T)


def _enclosing_center(points: Floats) -> Floats:
    """Returns the centre of the smallest sphere around points in space, or of the smallest circle in a plane."""
    from trimesh.nsphere import minimum_nsphere  # Slow to import.

    spread = _spread_of(points)
    candidates = [(spread.points.min(axis=0) + spread.points.max(axis=0)) / 2]
    if spread.rank >= 2:
        with suppress(*_SEARCH_FAILURES):
            candidates.append(minimum_nsphere(spread.points)[0])
    center = min(candidates, key=lambda candidate: np.linalg.norm(spread.points - candidate, axis=1).max())
    return np.asarray(spread.origin + spread.axes[:, : spread.rank] @ center * spread.size)


def _box_axes(points: Floats) -> Floats:
    """Returns, as columns, the axes of a box of nearly the least volume around the points."""
    from trimesh.bounds import oriented_bounds, oriented_bounds_2D  # Slow to import.

    spread = _spread_of(points)
    to_box = np.eye(3)
    with suppress(*_SEARCH_FAILURES):
        if spread.rank == 3:
            to_box = oriented_bounds(spread.points, angle_digits=2)[0][:3, :3]
        elif spread.rank == 2:
            to_box[:2, :2] = oriented_bounds_2D(spread.points)[0][:2, :2]
    return np.asarray(spread.axes @ to_box.T)


def _cylinder_axis(points: Floats) -> Floats:
    """Returns the axis of trimesh's minimum cylinder around the points, or their widest direction if they are flat."""
    from trimesh.bounds import minimum_cylinder  # Slow to import.

    spread = _spread_of(points)
    if spread.rank == 3:
        with suppress(*_SEARCH_FAILURES):
            return np.asarray(spread.axes @ minimum_cylinder(spread.points)["transform"][:3, 2])
    return spread.axes[:, 0]


def _rounded(degrees: Sequence[float]) -> Rotator:
    return as_vec3(np.round(degrees, _ANGLE_DECIMALS) + 0.0)  # Adding 0 turns -0 into 0.


def _least_turn(axes: Floats) -> Rotator:
    """Returns the rotation nearest to none that lays a box's edges along the given axes, in any order."""
    order = max(permutations(range(3)), key=lambda order: np.abs(axes[:, order].diagonal()).sum())
    frame = axes[:, order]
    frame = frame * np.where(frame.diagonal() < 0, -1.0, 1.0)
    frame[:, 2] = np.cross(frame[:, 0], frame[:, 1])
    return _rounded(rotator_of(frame))


def _tilt_to(axis: Floats) -> Rotator:
    """Returns the rotation without yaw that lays Z along a unit axis, one way or the other."""
    x, y, z = -axis if axis[2] < 0 else axis
    pitch = math.atan2(-x, z)
    roll = math.atan2(y, math.hypot(x, z))
    return _rounded((math.degrees(pitch), 0.0, math.degrees(roll)))


def _volume(shape: Shape) -> float:
    """Returns the volume of a box or a capsule."""
    if shape.kind is ShapeKind.BOX:
        return 8 * math.prod(shape.size)
    radius, reach = _radius_and_reach(shape)
    return math.pi * radius**2 * (2 * reach + 4 / 3 * radius)


def _smallest(shapes: Sequence[Shape]) -> Shape:
    """Returns the first of the boxes or capsules with the least volume."""
    least = min(_volume(shape) for shape in shapes)
    return next(shape for shape in shapes if _volume(shape) <= least * _TIE)


def _box_around(balls: _Balls, rotation: Rotator) -> Shape:
    """Returns the smallest box with that rotation around the balls."""
    frame = rotation_matrix(rotation)
    local = frame.T @ balls.centers.T
    low = (local - balls.radii).min(axis=1)
    high = (local + balls.radii).max(axis=1)
    extent = np.maximum((high - low) / 2, _LEAST_SIZE_CM)
    return Shape(ShapeKind.BOX, as_vec3(extent), location=as_vec3(frame @ (low + high) / 2), rotation=rotation)


def _fit_box(balls: _Balls, outermost: Floats) -> Shape:
    """Returns the smallest of the boxes along no turn, trimesh's axes and the principal axes."""
    candidates = (np.eye(3), _box_axes(outermost), _spread_of(outermost).axes)
    return _smallest([_box_around(balls, _least_turn(axes)) for axes in candidates])


def _fit_sphere(balls: _Balls, outermost: Floats) -> Shape:
    center = _enclosing_center(outermost)
    distances = np.linalg.norm(balls.centers - center, axis=1) + balls.radii
    radius = max(float(distances.max()), _LEAST_SIZE_CM)
    return Shape(ShapeKind.SPHERE, (radius, radius, radius), location=as_vec3(center))


def _capsules_around(balls: _Balls, outermost: Floats, rotation: Rotator) -> list[Shape]:
    """Returns capsules with that rotation around the balls, from the thinnest to one as wide as a sphere.

    A wider capsule can be shorter, so the thinnest does not always have the least volume.
    """
    frame = rotation_matrix(rotation)
    middle = _enclosing_center(outermost @ frame[:, :2])
    local = frame.T @ balls.centers.T
    heights = local[2]
    off_axis = np.hypot(local[0] - middle[0], local[1] - middle[1])
    thinnest = max(float((off_axis + balls.radii).max()), _LEAST_SIZE_CM)
    widest = math.hypot(thinnest, float(np.ptp(heights)) / 2)
    capsules = []
    for radius in np.geomspace(thinnest, widest, _CAPSULE_RADII).tolist():
        # A ball is inside if it is at most this far past the centre of a cap.
        overhangs = np.sqrt(np.maximum((radius - balls.radii) ** 2 - off_axis**2, 0))
        bottom = float((heights + overhangs).min())
        top = float((heights - overhangs).max())
        size = (radius, radius, radius + max(top - bottom, 0) / 2)
        location = as_vec3(frame @ (*middle, (bottom + top) / 2))
        capsules.append(Shape(ShapeKind.CAPSULE, size, location=location, rotation=rotation))
    return capsules


def _fit_capsule(balls: _Balls, outermost: Floats) -> Shape:
    """Returns the smallest of the capsules along a few likely axes."""
    # The least cylinder of a stubby mesh may lie across the least capsule, and trimesh's search for it is coarse.
    upright = np.array([0.0, 0.0, 1.0])
    axes = (upright, _cylinder_axis(outermost), *_box_axes(outermost).T, _spread_of(balls.centers).axes[:, 0])
    capsules = []
    for axis in axes:
        capsules += _capsules_around(balls, outermost, _tilt_to(axis))
    return _smallest(capsules)
