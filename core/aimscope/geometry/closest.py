"""The point of one shape that is closest to a given point."""

import math

from aimscope.geometry.height_grids import block_quads, grid_triangle, is_hole
from aimscope.geometry.jit.decorators import Record, inlined, inner
from aimscope.geometry.rays import face_towards
from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.tables import MeshTables
from aimscope.geometry.transforms import Vec3
from aimscope.geometry.vectors import (
    add,
    advance,
    apply,
    apply_transposed,
    at,
    box_reach,
    clamp,
    cross,
    distance,
    dot,
    load,
    sub,
)

NOWHERE = (math.inf, math.inf, math.inf)


@inlined
def nearer(point: Vec3, first: Vec3, second: Vec3) -> Vec3:
    """Returns whichever of `first` and `second` is nearer to `point`. The first takes a tie."""
    to_first, to_second = sub(first, point), sub(second, point)
    return second if dot(to_second, to_second) < dot(to_first, to_first) else first


@inner
def _on_segment(point: Vec3, a: Vec3, b: Vec3) -> Vec3:
    """Returns the point of the segment from `a` to `b` that is closest to `point`."""
    edge = sub(b, a)
    squared = dot(edge, edge)
    return advance(a, edge, clamp(dot(sub(point, a), edge) / squared, 0.0, 1.0)) if squared > 0.0 else a


@inner
def closest_on_triangle(shape: Record, a: Vec3, b: Vec3, c: Vec3, point: Vec3) -> Vec3:
    """Returns the point of the triangle (a, b, c) that is closest to `point`.

    The corners are in the space of the shape's mesh; `point` and the result are in the world.
    """
    # A stretch changes which point is closest, so this one query cannot be answered in the mesh's space.
    a = add(load(shape.center), apply(shape.world_from_shape, a))
    b = add(load(shape.center), apply(shape.world_from_shape, b))
    c = add(load(shape.center), apply(shape.world_from_shape, c))
    normal = cross(sub(b, a), sub(c, a))
    if (
        dot(cross(sub(b, a), sub(point, a)), normal) > 0.0
        and dot(cross(sub(c, b), sub(point, b)), normal) > 0.0
        and dot(cross(sub(a, c), sub(point, c)), normal) > 0.0
    ):
        return advance(point, normal, -dot(sub(point, a), normal) / dot(normal, normal))
    return nearer(point, nearer(point, _on_segment(point, a, b), _on_segment(point, b, c)), _on_segment(point, c, a))


@inlined
def _on_face(shape: Record, face: Record, point: Vec3) -> Vec3:
    """Returns the point of one TRIANGLE of the shape's mesh that is closest to `point`."""
    return closest_on_triangle(shape, load(face.a), load(face.b), load(face.c), point)


@inlined
def _nearer_neighbour(
    tables: MeshTables, shape: Record, face: int, point: Vec3, local: Vec3, best: Vec3
) -> tuple[int, Vec3]:
    """Returns a face that shares a corner with `face` and has a point nearer than `best`, with that point.

    Returns (-1, best) if there is none. `local` is `point` in the hull's space.
    """
    entry = tables.meshes[shape.mesh]
    outward = sub(point, best)
    # Only a face that rises above the plane through `best` can be nearer, which is cheap to ask in the hull's space.
    up = apply_transposed(shape.world_from_shape, outward)
    level = dot(outward, sub(best, load(shape.center)))
    level += 1e-12 * abs(level)
    for start in range(3 * face, 3 * face + 3):
        corner = at(tables.samples, entry.first_link + start)
        while corner != start:
            other = at(tables.triangles, entry.first_triangle + corner // 3)
            rises = max(dot(up, load(other.a)), dot(up, load(other.b)), dot(up, load(other.c))) > level
            if rises and dot(load(other.normal), sub(local, load(other.a))) > 0.0:
                found = _on_face(shape, other, point)
                if dot(sub(point, found), sub(point, found)) < dot(outward, outward):
                    return corner // 3, found
            corner = at(tables.samples, entry.first_link + corner)
    return -1, best


@inner
def _on_hull(tables: MeshTables, shape: Record, point: Vec3, local: Vec3) -> Vec3:
    """Returns the point of a hull that is closest to `point`, which is `local` in the hull's space.

    It walks downhill over the faces that look at the point. On a convex shape, that can end only at the closest.
    """
    face = face_towards(tables, shape.mesh, local)
    if face < 0:
        return point
    best = _on_face(shape, tables.triangles[tables.meshes[shape.mesh].first_triangle + face], point)
    while face >= 0:
        face, best = _nearer_neighbour(tables, shape, face, point, local, best)
    return best


@inner
def _gap_to_node(tables: MeshTables, shape: Record, node: int, point: Vec3) -> float:
    """Returns a lower bound on the distance in the world from `point` to one node of the shape's mesh."""
    box = tables.nodes[node]
    if box[0] > box[3]:
        return math.inf
    half = ((box[3] - box[0]) / 2, (box[4] - box[1]) / 2, (box[5] - box[2]) / 2)
    offset = sub(add(load(shape.center), apply(shape.world_from_shape, add(load(box), half))), point)
    reach = box_reach(shape.world_from_shape, half)
    gap = (
        max(abs(offset[0]) - reach[0], 0.0),
        max(abs(offset[1]) - reach[1], 0.0),
        max(abs(offset[2]) - reach[2], 0.0),
    )
    return math.sqrt(dot(gap, gap))


@inner
def _on_leaf(tables: MeshTables, shape: Record, leaf: int, point: Vec3) -> Vec3:
    """Returns the closest point among the triangles at one leaf of the shape's mesh, or NOWHERE if all are holes."""
    entry = tables.meshes[shape.mesh]
    if not entry.grid_side:
        return _on_face(shape, tables.triangles[entry.first_triangle + leaf], point)
    best = NOWHERE
    left, right, top, bottom = block_quads(entry, leaf)
    for y in range(top, bottom):
        for x in range(left, right):
            if is_hole(tables, entry, x, y):
                continue
            for half in range(2):
                a, b, c = grid_triangle(tables, entry, x, y, half)
                best = nearer(point, best, closest_on_triangle(shape, a, b, c, point))
    return best


@inner
def _on_triangles(tables: MeshTables, shape: Record, point: Vec3, within: float) -> Vec3:
    """Returns the point of a triangle mesh that is closest to `point`. It may give NOWHERE beyond `within`.

    The nearer branch goes first. `trail` has a bit for each level, set where the farther branch still waits.
    """
    entry = tables.meshes[shape.mesh]
    best = NOWHERE
    node, trail = 1, 0
    gap = _gap_to_node(tables, shape, entry.first_node + 1, point)
    while True:
        if gap <= within and gap < math.inf:
            if node < entry.capacity:
                left = _gap_to_node(tables, shape, entry.first_node + 2 * node, point)
                right = _gap_to_node(tables, shape, entry.first_node + 2 * node + 1, point)
                node = 2 * node + 1 if right < left else 2 * node
                trail = 2 * trail + 1 if max(left, right) <= within else 2 * trail
                gap = min(left, right)
                continue
            best = nearer(point, best, _on_leaf(tables, shape, node - entry.capacity, point))
            within = min(within, distance(point, best))
        if not trail:
            return best
        while not trail & 1:
            node, trail = node >> 1, trail >> 1
        node, trail = node ^ 1, trail ^ 1
        gap = _gap_to_node(tables, shape, entry.first_node + node, point)


@inlined
def closest_on_shape(tables: MeshTables, shape: Record, point: Vec3, within: float) -> Vec3:
    """Returns the point of a placed shape that is closest to `point`, or `point` itself if it is inside a solid.

    A triangle mesh that is farther than `within` may give NOWHERE.
    """
    if shape.kind == ShapeKind.TRIANGLES:
        return _on_triangles(tables, shape, point, within)
    local = apply(shape.shape_from_world, sub(point, load(shape.center)))
    if shape.kind == ShapeKind.HULL:
        return _on_hull(tables, shape, point, local)
    x, y, z = load(shape.size)
    if shape.kind == ShapeKind.BOX:
        found = (clamp(local[0], -x, x), clamp(local[1], -y, y), clamp(local[2], -z, z))
    else:
        on_spine = (0.0, 0.0, clamp(local[2], x - z, z - x))
        gap = distance(local, on_spine)
        found = advance(on_spine, sub(local, on_spine), x / gap) if gap > x else local
    return point if found == local else add(load(shape.center), apply(shape.world_from_shape, found))
