"""Where a ray first meets one shape. Each test gives the distance along it, 0 from inside a solid, or MISS."""

import math

from aimscope.geometry.bvh import back_up, box_meets_node, down_to_leaf, inverse_direction, start_walk
from aimscope.geometry.height_grids import block_quads, grid_triangle, is_hole
from aimscope.geometry.jit.decorators import Record, compiled_or_interpreted, inlined, inner
from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.tables import MeshTables
from aimscope.geometry.transforms import Vec3
from aimscope.geometry.vectors import advance, apply, at, clamp, cross, dot, load, sub

MISS = math.inf
MOST_SCANNED_FACES = 128
"""A hull with more is walked by its BVH."""
_SEAM = 1e-9
"""Triangles overlap by this share of their size, so that no ray slips between two neighbours."""


@inlined
def _ray_slab(start: float, step: float, half: float) -> tuple[float, float]:
    """Returns the distances at which a ray enters and leaves the range from `-half` to `half` on one axis."""
    if step == 0.0:
        return (MISS, 0.0) if abs(start) > half else (0.0, MISS)
    a, b = (-half - start) / step, (half - start) / step
    return min(a, b), max(a, b)


@inlined
def _ray_box(origin: Vec3, direction: Vec3, half: Vec3) -> float:
    """Returns the distance at which a ray enters a box that is centred on the origin, or MISS."""
    enter_x, leave_x = _ray_slab(origin[0], direction[0], half[0])
    enter_y, leave_y = _ray_slab(origin[1], direction[1], half[1])
    enter_z, leave_z = _ray_slab(origin[2], direction[2], half[2])
    enter = max(max(0.0, enter_x), max(enter_y, enter_z))
    return enter if enter <= min(leave_x, leave_y, leave_z) else MISS


@inner
def _ray_ball_from_outside(origin: Vec3, direction: Vec3, radius: float) -> float:
    """Returns the distance at which a ray from outside enters a ball around the origin, or MISS."""
    speed_squared = dot(direction, direction)
    approach = -dot(origin, direction)
    if approach <= 0.0:
        return MISS
    passing = advance(origin, direction, approach / speed_squared)
    depth_squared = radius * radius - dot(passing, passing)
    if depth_squared < 0.0:
        return MISS
    return approach / speed_squared - math.sqrt(depth_squared / speed_squared)


@inner
def _ray_capsule(origin: Vec3, direction: Vec3, radius: float, half_height: float) -> float:
    """Returns the distance at which a ray enters an upright capsule that is centred on the origin, or MISS."""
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


@inner
def _ray_hull(tables: MeshTables, mesh: int, origin: Vec3, direction: Vec3, length: float) -> float:
    """Returns the distance at which a ray in a hull's own space enters it, or MISS."""
    if tables.meshes[mesh].capacity > MOST_SCANNED_FACES:
        in_its_box = box_meets_node(tables.nodes, tables.meshes[mesh].first_node + 1, origin, origin)
        if in_its_box and face_towards(tables, mesh, origin) < 0:
            return 0.0
        return ray_triangles(tables, mesh, origin, direction, length, False)
    enter, leave = 0.0, MISS
    for i in range(tables.meshes[mesh].first_triangle, tables.meshes[mesh].end_triangle):
        face = at(tables.triangles, i)
        height = dot(load(face.normal), sub(origin, load(face.a)))
        climb = dot(load(face.normal), direction)
        if climb < 0.0:
            enter = max(enter, -height / climb)
        elif climb > 0.0:
            leave = min(leave, -height / climb)
        elif height > 0.0:
            return MISS
        if enter > leave:
            return MISS
    return enter


@inlined
def _ray_triangle(a: Vec3, b: Vec3, c: Vec3, normal: Vec3, origin: Vec3, direction: Vec3, double_sided: bool) -> float:
    """Returns the distance at which a ray meets a triangle, or MISS. Its back counts only if `double_sided`."""
    climb = dot(normal, direction)
    if climb == 0.0 or (climb > 0.0 and not double_sided):
        return MISS
    ab, ac, offset = sub(b, a), sub(c, a), sub(origin, a)
    reach = -dot(normal, offset) / climb
    point = advance(offset, direction, reach)
    area = dot(cross(ab, ac), normal)
    u, v = dot(cross(point, ac), normal) / area, dot(cross(ab, point), normal) / area
    return reach if reach >= 0.0 and u >= -_SEAM and v >= -_SEAM and u + v <= 1.0 + _SEAM else MISS


@inner
def _ray_grid(
    tables: MeshTables, entry: Record, origin: Vec3, direction: Vec3, length: float, double_sided: bool
) -> float:
    """Returns the distance at which a ray in a height grid's own space first meets it, or MISS."""
    nodes = tables.nodes[entry.first_node :]
    capacity = entry.capacity
    inverse = inverse_direction(direction)
    nearest = MISS
    node, trail = start_walk(capacity)
    while True:
        node, trail = down_to_leaf(nodes, tables.samples, capacity, node, trail, origin, inverse, min(length, nearest))
        if not node:
            return nearest
        left, right, top, bottom = block_quads(entry, node - capacity)
        for y in range(top, bottom):
            for x in range(left, right):
                if is_hole(tables, entry, x, y):
                    continue
                for half in range(2):
                    a, b, c = grid_triangle(tables, entry, x, y, half)
                    normal = cross(sub(b, a), sub(c, a))
                    nearest = min(nearest, _ray_triangle(a, b, c, normal, origin, direction, double_sided))
        node, trail = back_up(node, trail)


@inlined
def _first_face(
    tables: MeshTables, entry: Record, origin: Vec3, direction: Vec3, length: float, double_sided: bool
) -> tuple[float, int]:
    """Returns the distance at which a ray first meets a mesh and the index of that face, or (MISS, -1)."""
    nodes = tables.nodes[entry.first_node :]
    triangles = tables.triangles[entry.first_triangle :]
    inverse = inverse_direction(direction)
    nearest, found = MISS, -1
    node, trail = start_walk(entry.capacity)
    while True:
        node, trail = down_to_leaf(nodes, triangles, entry.capacity, node, trail, origin, inverse, min(length, nearest))
        if not node:
            return nearest, found
        face = triangles[node - entry.capacity]
        reach = _ray_triangle(
            load(face.a), load(face.b), load(face.c), load(face.normal), origin, direction, double_sided
        )
        if reach < nearest:
            nearest, found = reach, node - entry.capacity
        node, trail = back_up(node, trail)


@compiled_or_interpreted
def ray_triangles(
    tables: MeshTables, mesh: int, origin: Vec3, direction: Vec3, length: float, double_sided: bool
) -> float:
    """Returns the distance at which a ray first meets a mesh or a height grid, or MISS.

    The ray is in the mesh's space, where a mirrored face still has its own front.
    """
    entry = tables.meshes[mesh]
    if entry.grid_side:
        return _ray_grid(tables, entry, origin, direction, length, double_sided)
    return _first_face(tables, entry, origin, direction, length, double_sided)[0]


@inner
def face_towards(tables: MeshTables, mesh: int, point: Vec3) -> int:
    """Returns the index of a face of a hull that looks at a point in the hull's own space, or -1 if it is inside."""
    entry = tables.meshes[mesh]
    if entry.capacity > MOST_SCANNED_FACES:
        reach, found = _first_face(tables, entry, load(entry.inside), sub(point, load(entry.inside)), 1.0, True)
        return found if reach < 1.0 else -1
    highest, found = 0.0, -1
    for i in range(entry.first_triangle, entry.end_triangle):
        face = at(tables.triangles, i)
        height = dot(load(face.normal), sub(point, load(face.a)))
        if height > highest:
            highest, found = height, i - entry.first_triangle
    return found


@inlined
def ray_shape(tables: MeshTables, shape: Record, origin: Vec3, direction: Vec3, length: float) -> float:
    """Returns the distance at which a ray in the world first meets one shape: 0 from inside a solid, or MISS."""
    origin = apply(shape.shape_from_world, sub(origin, load(shape.center)))
    direction = apply(shape.shape_from_world, direction)
    if shape.kind == ShapeKind.BOX:
        reach = _ray_box(origin, direction, load(shape.size))
    elif shape.kind == ShapeKind.HULL:
        reach = _ray_hull(tables, shape.mesh, origin, direction, length)
    elif shape.kind == ShapeKind.TRIANGLES:
        reach = ray_triangles(tables, shape.mesh, origin, direction, length, shape.double_sided != 0)
    else:
        reach = _ray_capsule(origin, direction, shape.size[0], shape.size[2])
    return reach if reach <= length else MISS
