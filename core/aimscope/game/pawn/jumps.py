"""Flies the routes' jumps and drops, and looks ahead for the landings that the longest jump would pass over."""

import math

from aimscope.game.pawn.arc import air_speed, arc_height
from aimscope.game.pawn.capsule import sweep
from aimscope.game.pawn.movement import DOWN, fly
from aimscope.game.pawn.surfaces import ground_under
from aimscope.game.pawn.terrain import Foothold, MovedDoors, Terrain
from aimscope.geometry.jit.decorators import inner
from aimscope.geometry.raycast import raycast
from aimscope.geometry.transforms import UP, ZERO, Vec3
from aimscope.geometry.vectors import advance, clamp, distance, dot, sub
from aimscope.scene.world.flags import BLOCKS_PAWN

DEEPEST_ARC_CM = 2000.0
"""A jump is steered until it is this far below where it began. From there on it is a drop."""
_DEEPEST_DROP_CM = 10_000.0
_LONGEST_FLIGHT_S = 4.8
_SHORTEST_MOMENT_S, _LONGEST_MOMENT_S = 0.005, 0.04
_RADII_IN_A_MOMENT = 0.9
"""A longer move could carry the capsule past an edge that is beyond the arc."""
_OVER_THE_AIM_CM = 0.01
_LOOK_EVERY_CM = 20.0
_INSIDE_THE_EDGE_CM = 3.0


@inner
def land(
    terrain: Terrain, hold: Foothold, height: float, steer: Vec3, climb: float, moved_doors: MovedDoors
) -> tuple[bool, Foothold]:
    """Flies the pawn until it lands, and returns whether it did, and where.

    The player steers along `steer` at full speed, whenever the pawn has not yet come that far.
    """
    start = hold.feet
    length = distance(steer, ZERO)
    speed = air_speed(terrain.pawn)
    way = ZERO
    moment = _LONGEST_MOMENT_S
    if length > 0.0:
        way = advance(ZERO, steer, 1.0 / length)
        moment = clamp(_RADII_IN_A_MOMENT * terrain.pawn.radius / speed, _SHORTEST_MOMENT_S, _LONGEST_MOMENT_S)
    is_over_ground = False
    for _ in range(int(_LONGEST_FLIGHT_S / moment)):
        left = length - dot(sub(hold.feet, start), way)
        is_steering = left > _OVER_THE_AIM_CM and hold.feet[2] > start[2] - DEEPEST_ARC_CM
        if not is_steering and climb <= 0.0 and not is_over_ground:
            is_over_ground = sweep(terrain, hold.feet, height, DOWN, _DEEPEST_DROP_CM, moved_doors).reach < math.inf
            if not is_over_ground:
                break
        move = advance(ZERO, way, min(left, speed * moment)) if is_steering else ZERO
        landed, hold, climb = fly(terrain, hold, height, move, climb, moment, moved_doors)
        if landed:
            return True, hold
    return False, hold


@inner
def _under_the_arc(terrain: Terrain, hold: Foothold, way: Vec3, gone: float, before: float) -> float:
    """Returns the height of the ground under a jump along `way`, at `gone` from the feet, or minus infinity for none.

    It is plus infinity where the jump is over: in a solid, too deep, or below `before`, the ground one look earlier.
    """
    out = gone + dot(sub(hold.feet, hold.touch), way)
    # The edge of a landing may lie just past the look before.
    top = hold.touch[2] + arc_height(terrain.pawn, out - _LOOK_EVERY_CM) + 1.0
    deepest = hold.touch[2] - DEEPEST_ARC_CM
    if top <= max(before, deepest):
        return math.inf
    x, y, _ = advance(hold.feet, way, gone)
    return ground_under(terrain, (x, y, top), top - deepest)


@inner
def next_landing(terrain: Terrain, hold: Foothold, way: Vec3, gone: float, level: float) -> tuple[float, float]:
    """Returns the distance and the height of the next floor along `way` that only a jump from `hold` may lead to.

    It looks beyond `gone`, where the floor has the height `level`. A floor that can be climbed from the one before it
    needs no such jump. The distance is infinite if there is no more floor under the arc.
    """
    pawn = terrain.pawn
    climbable = max(pawn.jump_height, pawn.step_height)
    walkable = _LOOK_EVERY_CM * math.tan(math.radians(pawn.walkable_slope))
    gone += _LOOK_EVERY_CM
    ground = _under_the_arc(terrain, hold, way, gone, level)
    while ground < math.inf:
        beyond = _under_the_arc(terrain, hold, way, gone + _LOOK_EVERY_CM, ground)
        is_floor = beyond == math.inf or beyond <= ground + walkable
        if is_floor and ground > level + climbable:
            goes_on = abs(beyond - ground) <= walkable
            return gone + (_LOOK_EVERY_CM if goes_on else 0.0), ground
        if is_floor or ground < level:
            level = ground
        gone += _LOOK_EVERY_CM
        ground = beyond
    return math.inf, level


@inner
def edge_ends(terrain: Terrain, hold: Foothold, way: Vec3, aside: Vec3, spacing: float) -> bool:
    """Returns whether the edge at `hold`, which faces `way`, ends at a wall or a corner towards `aside`.

    It does if it has no room there for another place, `spacing` away.
    """
    pawn = terrain.pawn
    lift = pawn.step_height + 1.0
    inside = advance(advance(hold.touch, way, -_INSIDE_THE_EDGE_CM), UP, lift)
    if raycast(terrain.space, BLOCKS_PAWN, inside, aside, spacing + pawn.radius)[0] >= 0:
        return True
    return abs(ground_under(terrain, advance(inside, aside, spacing), 2.0 * lift)) == math.inf
