"""The places from which the pawn could aim at some primitives: nodes of the routes, and spots that those would miss."""

import math

import numpy as np

from aimscope.geometry.closest import NOWHERE, nearer
from aimscope.geometry.jit import Record, Table, compiled, inner
from aimscope.geometry.overlap import closest_point
from aimscope.geometry.raycast import raycast
from aimscope.geometry.tables import Space
from aimscope.geometry.transforms import UP, VECTOR, ZERO, Vec3
from aimscope.geometry.vectors import add, advance, distance, load, store, sub
from aimscope.navigation.capsule import fits
from aimscope.navigation.flood import CELL_CM, hold_of
from aimscope.navigation.movement import DOWN, Footing, foothold_at, stride
from aimscope.navigation.poses import camera_from_center, half_height_of
from aimscope.navigation.terrain import NO_DOORS, Foothold, Terrain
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


@inner
def _nearest(space: Space, members: Table, point: Vec3) -> Vec3:
    best = NOWHERE
    for member in members:
        best = nearer(point, best, closest_point(space, member, point, distance(point, best)))
    return best if best[0] != math.inf else load(space.bodies[members[0]].bounds_center)


@inner
def _fill(terrain: Terrain, members: Table, hold: Foothold, crouched: bool, place: Record) -> float:
    """Turns the pawn to the members. Gives how far they are, or infinity if it stands on one of them."""
    offset = terrain.pawn.camera_offset
    center = advance(hold.feet, UP, half_height_of(terrain.pawn, crouched))
    facing = sub(_nearest(terrain.space, members, advance(center, UP, offset[2])), center)
    x, y, z = add(center, camera_from_center(offset, facing))
    eye = (round(x * 10) / 10, round(y * 10) / 10, round(z * 10) / 10)
    store(place.eye, eye)
    store(place.nearest, _nearest(terrain.space, members, eye))
    store(place.aim, ZERO)
    store(place.feet, hold.feet)
    store(place.touch, hold.touch)
    place.body, place.crouched = hold.body, crouched
    for member in members:
        if member == hold.body:
            return math.inf
    return distance(eye, load(place.nearest))


@compiled
def find_places(
    terrain: Terrain,
    members: Table,
    nodes: Table,
    picked: Table,
    crouched: bool,
    fine: bool,
    reach: float,
    places: Table,
) -> int:
    """Fills `places` from the `picked` nodes that are within `reach` of the members, and gives their count.

    A node also gives the place against whatever is in the way, and the one at the very end of the reach. If `fine`, it
    gives four more around it.
    """
    count, height = 0, 2.0 * half_height_of(terrain.pawn, crouched)
    for number in picked:
        node, first = nodes[number], count
        if not (crouched or node.can_stand):
            continue
        hold = hold_of(node)
        gap = _fill(terrain, members, hold, crouched, places[count])
        eye, nearest = load(places[count].eye), load(places[count].nearest)
        count += gap <= reach
        x, y, rise = nearest[0] - hold.feet[0], nearest[1] - hold.feet[1], nearest[2] - eye[2]
        way = advance(ZERO, (x, y, 0.0), 1.0 / math.hypot(x, y)) if math.hypot(x, y) > 0.0 else (1.0, 0.0, 0.0)
        for extra in range(0 if gap > reach + CELL_CM else 6 if fine else 2):
            if extra == 0:
                move = advance(ZERO, way, CELL_CM if gap <= _CLOSE_CM else 0.0)
            elif extra == 1:
                ahead = math.sqrt(max(gap**2 - rise**2, 0.0)) - math.sqrt(max((reach - 0.5) ** 2 - rise**2, 0.0))
                move = advance(ZERO, way, ahead if abs(ahead) < CELL_CM else 0.0)
            else:
                move = (CELL_CM / 3 * (extra % 2 * 2 - 1), CELL_CM / 3 * (extra // 2 * 2 - 3), 0.0)
            if distance(move, ZERO) < 0.5:
                continue
            footing, found, obstacle = stride(terrain, hold, height, move, NO_DOORS)
            if extra == 0 and footing == Footing.STOPPED and obstacle.reach > 1.0:
                # Not quite against it, so that rounding leaves the camera outside.
                footing, found, _ = stride(terrain, hold, height, advance(ZERO, way, obstacle.reach - 0.3), NO_DOORS)
            elif extra == 0:
                continue
            if footing != Footing.AIRBORNE:
                count += _fill(terrain, members, found, crouched, places[count]) <= reach
        for i in range(first, count):
            places[i].node, places[i].can_stand = number, node.can_stand != 0
    return count


@compiled
def find_footholds(terrain: Terrain, low: Vec3, high: Vec3, step: float, nodes: Table) -> int:
    """Fills `nodes` with where the feet could rest in a box, whether or not a route leads there. Gives their count."""
    pawn, count = terrain.pawn, 0
    across, along = int((high[0] - low[0]) / step / 2), int((high[1] - low[1]) / step / 2)
    for i in range(-across, across + 1):
        for j in range(-along, along + 1):
            x, y, z = (low[0] + high[0]) / 2 + i * step, (low[1] + high[1]) / 2 + j * step, high[2]
            while z >= low[2] and count < len(nodes):
                drop = raycast(terrain.space, BLOCKS_PAWN, (x, y, z), DOWN, z - low[2])[1]
                drop = min(drop, z - terrain.plane) if z > terrain.plane >= low[2] else drop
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
