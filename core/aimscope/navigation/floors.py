"""Where the pawn can stand: on a floor, or on Z = 0 where there is none, with room for its capsule."""

import math
from typing import NamedTuple

from aimscope.geometry.bvh import box_meets_node
from aimscope.geometry.jit import Table, inner
from aimscope.geometry.overlap import closest_point, near_box, next_shape_in_box
from aimscope.geometry.raycast import raycast
from aimscope.geometry.rays import MISS, ray_shape
from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.tables import Space
from aimscope.geometry.transforms import Vec3
from aimscope.geometry.vectors import distance
from aimscope.scene.pawn_shape import PAWN_HALF_HEIGHT_CM, PAWN_RADIUS_CM
from aimscope.scene.world.flags import BLOCKS_PAWN

MOST_FLOORS = 16

_FAR = 1e30
_DOWN = (0.0, 0.0, -1.0)
_STEP_CM = 45.0
"""The engine's highest step."""
_PACE_CM, _MOST_PACES = 20.0, 16
_NARROWEST_FLOOR_CM, _SMALLEST_FLOOR_CM2 = 70.0, 22_500.0
_GIRTH_CM = PAWN_RADIUS_CM + 0.2
_SHORTEST_CLIMB_CM = 4.0
"""The capsule is tested as spheres at least this far apart. `_GIRTH_CM` makes up for the notches between them."""


class Footing(NamedTuple):
    """What the pawn may stand on: not those primitives, which it is aiming at, and perhaps Z = 0 where nothing is."""

    first_shunned: int
    last_shunned: int
    on_thin_air: bool


ANY_FOOTING = Footing(-1, -1, True)


@inner
def _capsule_fits(space: Space, near: Table, count: int, feet: Vec3) -> bool:
    x, y, z = feet
    lowest, highest = z + _GIRTH_CM + 0.1, z + 2 * PAWN_HALF_HEIGHT_CM - PAWN_RADIUS_CM
    low, high = (x - _GIRTH_CM, y - _GIRTH_CM, z + 0.1), (x + _GIRTH_CM, y + _GIRTH_CM, highest + _GIRTH_CM)
    for i in range(count):
        height = lowest if box_meets_node(space.nodes, space.bodies[near[i]].leaf, low, high) else math.inf
        while height <= highest:
            room = distance((x, y, height), closest_point(space, near[i], (x, y, height), 200.0)) - _GIRTH_CM
            if room < 0.0:
                return False
            height = min(height + max(room, _SHORTEST_CLIMB_CM), highest) if height < highest else math.inf
    return True


@inner
def _room_ahead(space: Space, feet: Vec3, dx: float, dy: float, enough: float) -> tuple[float, bool]:
    """How far the ground goes on that way, up or down steps, and whether a wall ends it."""
    x, y, z = feet
    for paces in range(_MOST_PACES):
        if paces * _PACE_CM >= enough:
            return paces * _PACE_CM, False
        if raycast(space, BLOCKS_PAWN, (x, y, z + _STEP_CM), (dx, dy, 0.0), _PACE_CM)[0] >= 0:
            return (paces + 0.5) * _PACE_CM, True
        x, y = x + dx * _PACE_CM, y + dy * _PACE_CM
        z += _STEP_CM - raycast(space, BLOCKS_PAWN, (x, y, z + _STEP_CM), _DOWN, 2 * _STEP_CM)[1]
        if z == -MISS:
            return (paces + 0.5) * _PACE_CM, False
    return _MOST_PACES * _PACE_CM, False


@inner
def _is_a_floor(space: Space, feet: Vec3) -> bool:
    """A walkway or a flight of stairs is, and so is anything with walls all round. A shelf or a table is not."""
    for enough in (math.sqrt(_SMALLEST_FLOOR_CM2) / 2, math.inf):  # The short look settles most.
        spans, walls = (0.0, 0.0), 0
        for dx, dy in ((1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)):
            room, walled = _room_ahead(space, feet, dx, dy, enough)
            spans, walls = (spans[0] + abs(dx) * room, spans[1] + abs(dy) * room), walls + walled
        if walls == 4 or (min(spans) >= _NARROWEST_FLOOR_CM and spans[0] * spans[1] >= _SMALLEST_FLOOR_CM2):
            return True
    return False


@inner
def _lift_on_slope(space: Space, shape: int, point: Vec3) -> float:
    """How far above that point of a shape the capsule ends when it rests there. MISS if it is too steep."""
    squared = 0.0
    for dx, dy in ((0.5, 0.0), (0.0, 0.5)):
        above = (point[0] + dx, point[1] + dy, point[2] + 1.0)
        squared += (2 * (ray_shape(space.mesh_tables, space.shapes[shape], above, _DOWN, 2.0) - 1.0)) ** 2
    if squared > 1.0:
        return MISS
    return _GIRTH_CM * (math.sqrt(1.0 + squared) - 1.0)


@inner
def _rests_on(space: Space, near: Table, count: int, shape: int, point: Vec3) -> float:
    """The height of the feet, or MISS."""
    feet = (point[0], point[1], point[2] + _lift_on_slope(space, shape, point))
    if feet[2] == MISS or not _capsule_fits(space, near, count, feet):
        return MISS
    return feet[2] if abs(point[2]) <= _STEP_CM or _is_a_floor(space, feet) else MISS


@inner
def has_ground(space: Space, near: Table, footing: Footing, x: float, y: float) -> bool:
    """Whether any surface at that spot is not above Z = 0."""
    bottom, top = (x, y, -_FAR), (x, y, 1.0)
    for i in range(near_box(space, BLOCKS_PAWN, bottom, top, near)):
        body = space.bodies[near[i]]
        is_shunned = footing.first_shunned <= near[i] <= footing.last_shunned
        shape = body.end_shape if is_shunned else next_shape_in_box(space, body, body.first_shape, bottom, top)
        while shape < body.end_shape:
            if 0.0 < ray_shape(space.mesh_tables, space.shapes[shape], (x, y, 1.001), _DOWN, _FAR) < MISS:
                return True
            shape = next_shape_in_box(space, body, shape + 1, bottom, top)
    return False


@inner
def find_floors(
    space: Space, near: Table, footing: Footing, x: float, y: float, low: float, high: float, found: Table
) -> int:
    """Lists the heights from `low` to `high` at which the feet can be. Gives their count."""
    side, tables = _GIRTH_CM + 1.0, space.mesh_tables
    count = near_box(space, BLOCKS_PAWN, (x - side, y - side, low - 1.0), (x + side, y + side, high + 200.0), near)
    floors, bottom, top = 0, (x, y, low), (x, y, high)
    for i in range(count if low <= high else 0):
        body = space.bodies[near[i]]
        if footing.first_shunned <= near[i] <= footing.last_shunned or not box_meets_node(
            space.nodes, body.leaf, bottom, top
        ):
            continue
        shape = next_shape_in_box(space, body, body.first_shape, bottom, top)
        while shape < body.end_shape:
            is_hollow = space.shapes[shape].kind == ShapeKind.TRIANGLES
            z = min(space.nodes[body.leaf, 5], high if is_hollow else math.inf) + 2.0
            while z >= low and floors < MOST_FLOORS:
                z -= 1.0 + ray_shape(tables, space.shapes[shape], (x, y, z - 1.0), _DOWN, z - low)
                if low <= z <= high:
                    found[floors] = _rests_on(space, near, count, shape, (x, y, z))
                    floors += found[floors] < MISS
                z = z if is_hollow else -MISS
            shape = next_shape_in_box(space, body, shape + 1, bottom, top)
    if low <= 0.0 <= high and floors < MOST_FLOORS and footing.on_thin_air:
        found[floors] = 0.0
        floors += _capsule_fits(space, near, count, (x, y, 0.0)) and not has_ground(space, near, footing, x, y)
    return floors
