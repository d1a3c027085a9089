"""Where a ray first meets one shape. Each test gives the distance along it, 0 from inside a solid, or MISS."""

import math

from aimscope.geometry.compiled import Record, compiled
from aimscope.geometry.index import node_after, ray_meets_node
from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.space import Vec3
from aimscope.geometry.tables import MeshTables
from aimscope.geometry.vectors import advance, apply, clamp, cross, dot, load, sub

MISS = math.inf
_SEAM = 1e-9
"""Triangles overlap by this share of their size, so that no ray slips between two neighbours."""


@compiled
def _ray_box(origin: Vec3, direction: Vec3, half: Vec3) -> float:
    enter, leave = 0.0, MISS
    for axis in range(3):
        if direction[axis] != 0.0:
            a = (-half[axis] - origin[axis]) / direction[axis]
            b = (half[axis] - origin[axis]) / direction[axis]
            enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
        elif abs(origin[axis]) > half[axis]:
            return MISS
    return enter if enter <= leave else MISS


@compiled
def _ray_ball_from_outside(origin: Vec3, direction: Vec3, radius: float) -> float:
    speed_squared, approach = dot(direction, direction), -dot(origin, direction)
    if approach <= 0.0:
        return MISS
    passing = advance(origin, direction, approach / speed_squared)
    depth_squared = radius * radius - dot(passing, passing)
    if depth_squared < 0.0:
        return MISS
    return approach / speed_squared - math.sqrt(depth_squared / speed_squared)


@compiled
def _ray_capsule(origin: Vec3, direction: Vec3, radius: float, half_height: float) -> float:
    x, y, z = origin
    spine = half_height - radius
    from_spine = (x, y, z - clamp(z, -spine, spine))
    if dot(from_spine, from_spine) <= radius * radius:
        return 0.0
    side = _ray_ball_from_outside((x, y, 0.0), (direction[0], direction[1], 0.0), radius)
    if 0.0 <= side < MISS and abs(z + direction[2] * side) <= spine:
        return side
    top = _ray_ball_from_outside((x, y, z - spine), direction, radius)
    return min(top, _ray_ball_from_outside((x, y, z + spine), direction, radius))


@compiled
def _ray_hull(tables: MeshTables, mesh: int, origin: Vec3, direction: Vec3) -> float:
    enter, leave = 0.0, MISS
    for i in range(tables.meshes[mesh].first_triangle, tables.meshes[mesh].end_triangle):
        face = tables.triangles[i]
        height, climb = dot(load(face.normal), sub(origin, load(face.a))), dot(load(face.normal), direction)
        if climb < 0.0:
            enter = max(enter, -height / climb)
        elif climb > 0.0:
            leave = min(leave, -height / climb)
        elif height > 0.0:
            return MISS
        if enter > leave:
            return MISS
    return enter


@compiled
def _ray_triangle(face: Record, origin: Vec3, direction: Vec3, double_sided: bool) -> float:
    climb = dot(load(face.normal), direction)
    if climb == 0.0 or (climb > 0.0 and not double_sided):
        return MISS
    ab, ac, offset = sub(load(face.b), load(face.a)), sub(load(face.c), load(face.a)), sub(origin, load(face.a))
    reach = -dot(load(face.normal), offset) / climb
    point = advance(offset, direction, reach)
    area = dot(cross(ab, ac), load(face.normal))
    u, v = dot(cross(point, ac), load(face.normal)) / area, dot(cross(ab, point), load(face.normal)) / area
    return reach if reach >= 0.0 and u >= -_SEAM and v >= -_SEAM and u + v <= 1.0 + _SEAM else MISS


@compiled
def ray_triangles(
    tables: MeshTables, mesh: int, origin: Vec3, direction: Vec3, length: float, double_sided: bool
) -> float:
    """The ray is in the mesh's space, where a mirrored face still has its own front."""
    entry = tables.meshes[mesh]
    nearest, node = MISS, 1
    while node:
        if ray_meets_node(tables.nodes, entry.first_node + node, origin, direction, min(length, nearest)):
            if node < entry.capacity:
                node *= 2
                continue
            face = tables.triangles[entry.first_triangle + node - entry.capacity]
            nearest = min(nearest, _ray_triangle(face, origin, direction, double_sided))
        node = node_after(node)
    return nearest


@compiled
def ray_shape(tables: MeshTables, shape: Record, origin: Vec3, direction: Vec3, length: float) -> float:
    origin = apply(shape.shape_from_world, sub(origin, load(shape.center)))
    direction = apply(shape.shape_from_world, direction)
    if shape.kind == ShapeKind.BOX:
        reach = _ray_box(origin, direction, load(shape.size))
    elif shape.kind == ShapeKind.HULL:
        reach = _ray_hull(tables, shape.mesh, origin, direction)
    elif shape.kind == ShapeKind.TRIANGLES:
        reach = ray_triangles(tables, shape.mesh, origin, direction, length, shape.double_sided != 0)
    else:
        reach = _ray_capsule(origin, direction, shape.size[0], shape.size[2])
    return reach if reach <= length else MISS
