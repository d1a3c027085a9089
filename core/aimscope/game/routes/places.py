"""The places from which the pawn could aim at some primitives: nodes of the routes, and spots that those would miss."""

import math

import numpy as np

from aimscope.game.pawn.capsule import fits
from aimscope.game.pawn.flood import CELL_CM, hold_of
from aimscope.game.pawn.movement import DOWN, Footing, foothold_at, stride
from aimscope.game.pawn.poses import camera_from_center, half_height_of
from aimscope.game.pawn.terrain import NO_DOORS, Foothold, Terrain
from aimscope.geometry.closest import NOWHERE, nearer
from aimscope.geometry.jit.decorators import Record, Table, compiled, inlined, inner
from aimscope.geometry.overlap import closest_point
from aimscope.geometry.raycast import raycast
from aimscope.geometry.tables import Space
from aimscope.geometry.transforms import UP, VECTOR, ZERO, Vec3
from aimscope.geometry.vectors import add, advance, distance, load, store, sub
from aimscope.scene.world.flags import BLOCKS_PAWN

PLACE = np.dtype(
    [
        ("eye", VECTOR),
        ("nearest", VECTOR),  # The target's closest point.
        ("aim", VECTOR),  # One aim at it that gave it the focus, or zero.
        ("feet", VECTOR),
        ("touch", VECTOR),
        ("body", "i4"),
        ("node", "i4"),  # It is at that node, or one stride from it.
        ("crouched", "?"),
        ("can_stand", "?"),
    ],
    align=True,
)
MOST_PLACES_OF_A_NODE = 7

_CLOSE_CM = 150.0
"""From within this, the pawn also walks on until something stops it."""
_THROUGH_A_SOLID_CM = 20.0
_INSIDE_THE_REACH_CM = 0.5
_SHORT_OF_AN_OBSTACLE_CM = 0.3
_SHORTEST_STRIDE_CM = 0.5
_TO_AN_OBSTACLE, _TO_THE_END_OF_REACH, _FIRST_DIAGONAL = 0, 1, 2
"""The kinds of extra place that a node gives, one stride away."""
_DIAGONALS = ((-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0))


@inner
def _nearest(space: Space, primitives: Table, point: Vec3) -> Vec3:
    """Returns the point of the primitives that is closest to `point`.

    If none has shapes, it is the first one's centre.
    """
    best = NOWHERE
    for primitive in primitives:
        best = nearer(point, best, closest_point(space, primitive, point, distance(point, best)))
    return best if best[0] != math.inf else load(space.bodies[primitives[0]].bounds_center)


@inner
def _fill(terrain: Terrain, primitives: Table, hold: Foothold, crouched: bool, place: Record) -> float:
    """Writes into `place` the view of a pawn that rests at `hold` and faces the primitives, and returns their distance.

    The distance is infinite if the pawn stands on one of them.
    """
    offset = terrain.pawn.camera_offset
    center = advance(hold.feet, UP, half_height_of(terrain.pawn, crouched))
    facing = sub(_nearest(terrain.space, primitives, advance(center, UP, offset[2])), center)
    x, y, z = add(center, camera_from_center(offset, facing))
    eye = (round(x * 10) / 10, round(y * 10) / 10, round(z * 10) / 10)
    store(place.eye, eye)
    store(place.nearest, _nearest(terrain.space, primitives, eye))
    store(place.aim, ZERO)
    store(place.feet, hold.feet)
    store(place.touch, hold.touch)
    place.body = hold.body
    place.crouched = crouched
    for primitive in primitives:
        if primitive == hold.body:
            return math.inf
    return distance(eye, load(place.nearest))


@inlined
def _extra_move(extra: int, way: Vec3, gap: float, rise: float, reach: float) -> Vec3:
    """Returns the move from a node to one kind of extra place, or a zero move if it has none of that kind.

    The target lies along the level unit vector `way`, `gap` from the eye and `rise` above it.
    """
    if extra == _TO_AN_OBSTACLE:
        return advance(ZERO, way, CELL_CM if gap <= _CLOSE_CM else 0.0)
    if extra == _TO_THE_END_OF_REACH:
        level_gap = math.sqrt(max(gap**2 - rise**2, 0.0))
        level_reach = math.sqrt(max((reach - _INSIDE_THE_REACH_CM) ** 2 - rise**2, 0.0))
        ahead = level_gap - level_reach
        return advance(ZERO, way, ahead if abs(ahead) < CELL_CM else 0.0)
    x, y = _DIAGONALS[extra - _FIRST_DIAGONAL]
    return (CELL_CM / 3 * x, CELL_CM / 3 * y, 0.0)


@compiled
def find_places(
    terrain: Terrain,
    primitives: Table,
    nodes: Table,
    picked: Table,
    crouched: bool,
    fine: bool,
    reach: float,
    places: Table,
) -> int:
    """Fills `places` with the spots near the `picked` nodes that are within `reach` of the primitives, and counts them.

    Beside its own place, a node gives the one against whatever is in the way, and the one at the very end of the reach.
    If `fine`, it gives four more around it.
    """
    height = 2.0 * half_height_of(terrain.pawn, crouched)
    extras = _FIRST_DIAGONAL + len(_DIAGONALS) if fine else _FIRST_DIAGONAL
    count = 0
    for index in picked:
        node = nodes[index]
        if not (crouched or node.can_stand):
            continue
        first = count
        hold = hold_of(node)
        gap = _fill(terrain, primitives, hold, crouched, places[count])
        if gap > reach + CELL_CM:
            continue
        eye, nearest = load(places[count].eye), load(places[count].nearest)
        if gap <= reach:
            count += 1
        x, y, _ = sub(nearest, hold.feet)
        way = advance(ZERO, (x, y, 0.0), 1.0 / math.hypot(x, y)) if math.hypot(x, y) > 0.0 else (1.0, 0.0, 0.0)
        for extra in range(extras):
            move = _extra_move(extra, way, gap, nearest[2] - eye[2], reach)
            if distance(move, ZERO) < _SHORTEST_STRIDE_CM:
                continue
            footing, found, obstacle = stride(terrain, hold, height, move, NO_DOORS)
            if extra == _TO_AN_OBSTACLE:
                if not (footing == Footing.STOPPED and obstacle.reach > 1.0):
                    continue
                # Not quite against it, so that rounding leaves the camera outside.
                move = advance(ZERO, way, obstacle.reach - _SHORT_OF_AN_OBSTACLE_CM)
                footing, found, obstacle = stride(terrain, hold, height, move, NO_DOORS)
            if footing != Footing.AIRBORNE and _fill(terrain, primitives, found, crouched, places[count]) <= reach:
                count += 1
        for i in range(first, count):
            places[i].node = index
            places[i].can_stand = node.can_stand != 0
    return count


@compiled
def find_footholds(terrain: Terrain, low: Vec3, high: Vec3, step: float, nodes: Table) -> int:
    """Fills `nodes` with the spots in a box, `step` apart, where the feet could rest, and returns their count.

    It does not ask whether a route leads there.
    """
    pawn = terrain.pawn
    count = 0
    across, along = int((high[0] - low[0]) / step / 2), int((high[1] - low[1]) / step / 2)
    for i in range(-across, across + 1):
        for j in range(-along, along + 1):
            x, y, z = (low[0] + high[0]) / 2 + i * step, (low[1] + high[1]) / 2 + j * step, high[2]
            while z >= low[2] and count < len(nodes):
                drop = raycast(terrain.space, BLOCKS_PAWN, (x, y, z), DOWN, z - low[2])[1]
                if z > terrain.plane >= low[2]:
                    drop = min(drop, z - terrain.plane)
                z -= drop
                if 0.0 < drop < math.inf:
                    height = 2.0 * half_height_of(pawn, True)
                    rests, hold = foothold_at(terrain, (x, y, z), height, pawn.radius, 1.0, NO_DOORS)
                    if rests:
                        store(nodes[count].feet, hold.feet)
                        store(nodes[count].touch, hold.touch)
                        nodes[count].body = hold.body
                        nodes[count].can_stand = fits(terrain, hold.feet, 2.0 * pawn.half_height, NO_DOORS)
                        count += 1
                z -= 1.0 if drop > 0.0 else _THROUGH_A_SOLID_CM
    return count
