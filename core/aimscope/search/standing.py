"""Where the pawn can stand: on a floor, or on Z = 0 where there is none, with room for its capsule."""

import math

from aimscope.geometry.compiled import Table, inner
from aimscope.geometry.index import box_meets_node
from aimscope.geometry.queries import closest_point, first_hit_among, near_box
from aimscope.geometry.rays import MISS, ray_shape
from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.space import Vec3
from aimscope.geometry.tables import Space
from aimscope.geometry.vectors import distance
from aimscope.scene.actors import PAWN_HALF_HEIGHT_CM, PAWN_RADIUS_CM
from aimscope.scene.world import BLOCKS_PAWN

MOST_FLOORS = 16

_FAR = 1e30
_MOST_STOREYS = 1000
_DOWN = (0.0, 0.0, -1.0)
_STEP_CM = 45.0
"""The engine's highest step. A raised floor also reaches this far to each side, which a shelf or a table does not."""
_GIRTH_CM = PAWN_RADIUS_CM + 0.2
_SHORTEST_CLIMB_CM = 4.0
"""The capsule is tested as spheres at least this far apart. `_GIRTH_CM` makes up for the notches between them."""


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
def _is_wide(space: Space, near: Table, count: int, feet: Vec3) -> bool:
    """Whether there is more floor, or a wall, on each side."""
    x, y, z = feet
    for dx, dy in ((1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)):
        beside = (x + dx * _STEP_CM, y + dy * _STEP_CM, z + _STEP_CM)
        if (
            first_hit_among(space, near, count, beside, _DOWN, 2 * _STEP_CM)[0] < 0
            and first_hit_among(space, near, count, (x, y, z + _STEP_CM), (dx, dy, 0.0), _STEP_CM)[0] < 0
        ):
            return False
    return True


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
    return feet[2] if abs(point[2]) <= _STEP_CM or _is_wide(space, near, count, feet) else MISS


@inner
def find_floors(
    space: Space, near: Table, x: float, y: float, low: float, high: float, shunned: int, found: Table
) -> int:
    """Lists the heights from `low` to `high` at which the feet can be. The pawn never stands on the actor `shunned`."""
    side = _STEP_CM + 1.0
    count = near_box(space, BLOCKS_PAWN, (x - side, y - side, -_FAR), (x + side, y + side, high + 200.0), near)
    floors, has_ground = 0, False
    for i in range(count):
        body = space.bodies[near[i]]
        if body.owner == shunned or not box_meets_node(space.nodes, body.leaf, (x, y, -_FAR), (x, y, _FAR)):
            continue
        for shape in range(body.first_shape, body.end_shape):
            z = space.nodes[body.leaf, 5] + 2.0
            storeys = _MOST_STOREYS if space.shapes[shape].kind == ShapeKind.TRIANGLES else 1
            while storeys and z > -MISS:
                z -= 1.0 + ray_shape(space.mesh_tables, space.shapes[shape], (x, y, z - 1.0), _DOWN, _FAR)
                has_ground |= -MISS < z <= 1.0
                if low <= z <= high and floors < MOST_FLOORS:
                    found[floors] = _rests_on(space, near, count, shape, (x, y, z))
                    floors += found[floors] < MISS
                storeys -= 1
    if low <= 0.0 <= high and floors < MOST_FLOORS and not has_ground:
        found[floors] = 0.0
        floors += _capsule_fits(space, near, count, (x, y, 0.0))
    return floors
