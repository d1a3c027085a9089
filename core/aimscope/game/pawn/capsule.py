"""Sweeps the pawn's upright capsule through whatever blocks pawns.

Everything is taken as convex pieces: simple shapes, hulls and single triangles. The closest point of a piece gives a
plane that the piece lies behind, so the capsule can safely go as far as that plane, and ask again.
"""

import math

from aimscope.game.pawn.terrain import NO_BODY, STAND_IN_FLOOR, Contact, MovedDoors, Terrain
from aimscope.geometry.bvh import box_meets_node, next_leaf_in_box, node_after
from aimscope.geometry.closest import closest_on_shape, closest_on_triangle
from aimscope.geometry.height_grids import block_quads, grid_triangle, is_hole
from aimscope.geometry.instancing import shape_at
from aimscope.geometry.jit.decorators import Record, inlined, inner
from aimscope.geometry.overlap import near_box, next_shape_in_box
from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.tables import MeshTables, spare_shape
from aimscope.geometry.transforms import UP, ZERO, Vec3
from aimscope.geometry.vectors import add, advance, apply, box_reach, distance, dot, load, sub
from aimscope.scene.world.flags import BLOCKS_PAWN

_SKIN_CM = 0.1
"""The capsule is stopped only by what would come this far into it, so it glides over the seams of a floor."""
_OVERLAP_CM = 0.5
"""A capsule that is no deeper than this in a solid still fits."""
_MOST_AXIS_TRIES = 14
_LEVEL_WITHIN_CM, _AXIS_PRECISION_CM = 1e-4, 0.05
_MOST_ADVANCES = 16
_LEAST_APPROACH = 1e-3
"""A capsule that closes on a piece by less than this for each centimetre is gliding along it."""
_MOST_BACKING_CM = 1.5
"""On a touch, the capsule backs out of its skin by no more than this."""

Triangle = tuple[Vec3, Vec3, Vec3]


@inner
def _closest(tables: MeshTables, shape: Record, triangle: Triangle, point: Vec3) -> Vec3:
    """Returns the point of a piece that is closest to `point`.

    The piece is `triangle` for a triangle mesh, and else the shape.
    """
    if shape.kind == ShapeKind.TRIANGLES:
        return closest_on_triangle(shape, triangle[0], triangle[1], triangle[2], point)
    return closest_on_shape(tables, shape, point, math.inf)


@inlined
def _nearest_pair(tables: MeshTables, shape: Record, triangle: Triangle, base: Vec3, span: float) -> tuple[Vec3, Vec3]:
    """Returns the nearest two points of the capsule's axis and of a piece. The axis rises by `span` from `base`.

    Their distance has one minimum along the axis, so halving finds it.
    """
    x, y, low = base
    high = low + span
    z = low
    found = base
    for attempt in range(_MOST_AXIS_TRIES):
        found = _closest(tables, shape, triangle, (x, y, z))
        if found[2] > z + _LEVEL_WITHIN_CM:
            low = z
        elif found[2] < z - _LEVEL_WITHIN_CM:
            high = z
        else:
            break
        if high - low < _AXIS_PRECISION_CM:
            break
        if attempt == 0:
            z = min(found[2], high)
        elif attempt == 1 and z < high:
            z = high
        else:
            z = (low + high) / 2
    return (x, y, z), found


@inner
def _sweep_piece(
    tables: MeshTables,
    shape: Record,
    triangle: Triangle,
    base: Vec3,
    span: float,
    radius: float,
    way: Vec3,
    best: Contact,
) -> Contact:
    """Returns the capsule's contact with one convex piece if it comes sooner than `best`, and otherwise `best`.

    With a zero `way`, the piece is touched only if it is well inside the capsule.
    """
    gone = 0.0
    for _ in range(_MOST_ADVANCES):
        on_axis, point = _nearest_pair(tables, shape, triangle, advance(base, way, gone), span)
        gap = distance(on_axis, point)
        if gap < 1e-9:
            return Contact(0.0, point, advance(ZERO, way, -1.0), NO_BODY)
        normal = advance(ZERO, sub(on_axis, point), 1.0 / gap)
        if dot(way, way) == 0.0:
            return Contact(0.0, point, normal, NO_BODY) if gap < radius - _OVERLAP_CM else best
        approach = -dot(normal, way)
        if approach < _LEAST_APPROACH:
            break
        if gap < radius - 0.8 * _SKIN_CM:
            gone = max(gone - min((radius - gap) / approach, _MOST_BACKING_CM), 0.0)
            return Contact(gone, point, normal, NO_BODY) if gone < best.reach else best
        gone += (gap - radius + _SKIN_CM) / approach
        if gone > best.reach + _MOST_BACKING_CM:
            break
    return best


@inlined
def _meets(triangle: Triangle, low: Vec3, high: Vec3) -> bool:
    """Returns whether the box around three points touches the box from `low` to `high`."""
    a, b, c = triangle
    return (
        min(a[0], b[0], c[0]) <= high[0]
        and max(a[0], b[0], c[0]) >= low[0]
        and min(a[1], b[1], c[1]) <= high[1]
        and max(a[1], b[1], c[1]) >= low[1]
        and min(a[2], b[2], c[2]) <= high[2]
        and max(a[2], b[2], c[2]) >= low[2]
    )


@inner
def _sweep_shape(
    tables: MeshTables,
    shape: Record,
    middle: Vec3,
    half: Vec3,
    base: Vec3,
    span: float,
    radius: float,
    way: Vec3,
    best: Contact,
) -> Contact:
    """Returns the capsule's contact with one shape if it comes sooner than `best`, and otherwise `best`.

    `middle` and `half` give the box around the whole sweep.
    """
    center = apply(shape.shape_from_world, sub(middle, load(shape.center)))
    reach = box_reach(shape.shape_from_world, half)
    low, high = sub(center, reach), add(center, reach)
    if shape.kind != ShapeKind.TRIANGLES:
        if shape.mesh >= 0:
            is_near = box_meets_node(tables.nodes, tables.meshes[shape.mesh].first_node + 1, low, high)
        else:
            is_near = _meets((load(shape.size), sub(ZERO, load(shape.size)), ZERO), low, high)
        return _sweep_piece(tables, shape, (ZERO, ZERO, ZERO), base, span, radius, way, best) if is_near else best
    entry = tables.meshes[shape.mesh]
    nodes = tables.nodes[entry.first_node :]
    node = next_leaf_in_box(nodes, entry.capacity, 1, low, high)
    while node:
        if entry.grid_side:
            left, right, top, bottom = block_quads(entry, node - entry.capacity)
            for y in range(max(top, int(low[1] - 1)), min(bottom, int(high[1] + 1))):
                for x in range(max(left, int(low[0] - 1)), min(right, int(high[0] + 1))):
                    if is_hole(tables, entry, x, y):
                        continue
                    for which in range(2):
                        triangle = grid_triangle(tables, entry, x, y, which)
                        if _meets(triangle, low, high):
                            best = _sweep_piece(tables, shape, triangle, base, span, radius, way, best)
        else:
            face = tables.triangles[entry.first_triangle + node - entry.capacity]
            corners = (load(face.a), load(face.b), load(face.c))
            best = _sweep_piece(tables, shape, corners, base, span, radius, way, best)
        node = next_leaf_in_box(nodes, entry.capacity, node_after(node), low, high)
    return best


@inner
def sweep(terrain: Terrain, feet: Vec3, height: float, way: Vec3, length: float, moved_doors: MovedDoors) -> Contact:
    """Returns the first contact of the pawn's capsule as it moves `length` from `feet` along the unit vector `way`.

    The contact's `reach` is infinite if nothing is in the way.
    """
    space = terrain.space
    radius = terrain.pawn.radius
    base = advance(feet, UP, radius)
    span = max(height - 2 * radius, 0.0)
    middle = advance(advance(feet, UP, height / 2), way, length / 2)
    half = add((radius, radius, height / 2), advance(ZERO, (abs(way[0]), abs(way[1]), abs(way[2])), length / 2))
    half = advance(half, (1.0, 1.0, 1.0), -_SKIN_CM / 2)  # Spares it the floor that it walks on.
    low, high = sub(middle, half), add(middle, half)
    limit = length + 1e-9
    best = Contact(limit, feet, ZERO, NO_BODY)
    if way[2] < 0.0 and -1.0 <= feet[2] - terrain.plane <= -way[2] * length:
        reach = max(feet[2] - terrain.plane, 0.0) / -way[2]
        x, y, _ = advance(feet, way, reach)
        best = Contact(reach, (x, y, terrain.plane), UP, STAND_IN_FLOOR)
    spare = spare_shape()
    for i in range(near_box(space, BLOCKS_PAWN, low, high, terrain.near)):
        primitive = terrain.near[i]
        if moved_doors[0] >= 0 and terrain.door_of[primitive] >= 0 and terrain.door_of[primitive] in moved_doors:
            continue
        body = space.bodies[primitive]
        shape = next_shape_in_box(space, body, body.first_shape, low, high)
        while shape < body.end_shape:
            placed = shape_at(space, primitive, shape, spare)
            found = _sweep_shape(space.mesh_tables, placed, middle, half, base, span, radius, way, best)
            if found.reach < best.reach:
                best = Contact(found.reach, found.point, found.normal, primitive)
            shape = next_shape_in_box(space, body, shape + 1, low, high)
    for door in moved_doors:
        if door >= 0:
            for i in range(terrain.door_starts[door], terrain.door_starts[door + 1]):
                best = _sweep_shape(
                    space.mesh_tables, terrain.door_shapes[i], middle, half, base, span, radius, way, best
                )
    return best if best.reach < limit else Contact(math.inf, feet, ZERO, NO_BODY)


@inlined
def fits(terrain: Terrain, feet: Vec3, height: float, moved_doors: MovedDoors) -> bool:
    """Returns whether the pawn's capsule, `height` tall, has room with its feet at `feet`."""
    return sweep(terrain, feet, height, ZERO, 0.0, moved_doors).reach == math.inf
