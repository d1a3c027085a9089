"""The pawn's moves: a stride over the ground, and a moment in the air. Play and the routes both use these.

They follow the engine's rules for steps, slopes and edges. They are not the game's movement code.
"""

import math
from enum import IntEnum
from typing import NamedTuple

from aimscope.game.pawn.arc import GRAVITY, arc_length
from aimscope.game.pawn.capsule import fits, sweep
from aimscope.game.pawn.surfaces import is_on_a_low_bevel
from aimscope.game.pawn.terrain import NO_BODY, Contact, Foothold, MovedDoors, Terrain
from aimscope.geometry.jit.decorators import compiled_or_interpreted, inlined, inner
from aimscope.geometry.overlap import closest_on_body
from aimscope.geometry.raycast import raycast
from aimscope.geometry.transforms import UP, ZERO, Vec3
from aimscope.geometry.vectors import advance, clamp, distance, dot, sub
from aimscope.scene.world.flags import BLOCKS_PAWN

DOWN = (0.0, 0.0, -1.0)
_SLACK_CM = 0.3
_WALL_NORMAL_Z, _RAMP_NORMAL_Z = 0.05, 0.7
"""A surface whose normal rises less than the first is a wall. One whose normal rises more than the second is a ramp."""
_PROBE_ABOVE_CM, _PROBE_BEYOND_CM, _PROBE_REACH_CM = 0.6, 0.3, 2.0
"""From where, and how far, the surface just beyond an edge is looked for."""
_MOST_SLIDES = 4
_SHORTEST_SLIDE_CM = 0.02
_ON_AN_EDGE_CM = 1.0
"""The pawn is on an edge if the point that carries it is this far above its feet."""
_LEAST_GAIN = 1e-3
"""Stepping up is worth it if it adds this share of the move."""
_WEDGED_CM = 0.05
_ARC_SLACK_CM = 1.0
_TEETERING_SHARE_OF_THE_RADIUS = 0.75


class Footing(IntEnum):
    """The state in which a move left the pawn."""

    ARRIVED = 0
    STOPPED = 1  # On the ground, but short of where it was going.
    AIRBORNE = 2


class Stride(NamedTuple):
    """The end of a stride. In the air, `hold` has the new feet and the old touch."""

    footing: int
    hold: Foothold
    obstacle: Contact


@inner
def is_walkable(terrain: Terrain, contact: Contact) -> bool:
    """Returns whether the pawn can stand on a contact.

    On an edge, the slope that counts is that of the surface just beyond it. A bevel that is lower than a step is walked
    however steep it is.
    """
    least = math.cos(math.radians(terrain.pawn.walkable_slope)) - 1e-4
    x, y, z = contact.normal
    if z >= least or z < _WALL_NORMAL_Z or contact.body < 0:
        return z >= least
    above = advance(advance(contact.point, UP, _PROBE_ABOVE_CM), (x, y, 0.0), -_PROBE_BEYOND_CM / math.hypot(x, y))
    below = closest_on_body(terrain.space, contact.body, above, _PROBE_REACH_CM, False)
    if above[2] - below[2] > least * distance(above, below):
        return True
    return above[2] > below[2] and is_on_a_low_bevel(terrain, below, sub(above, below))


@inner
def settle(terrain: Terrain, feet: Vec3, height: float, depth: float, moved_doors: MovedDoors) -> tuple[bool, Foothold]:
    """Lowers the capsule by `depth` at most, and returns whether it came to rest on something walkable, and where."""
    contact = sweep(terrain, feet, height, DOWN, depth, moved_doors)
    if contact.reach == math.inf:
        return False, Foothold(feet, feet, NO_BODY)
    return is_walkable(terrain, contact), Foothold(advance(feet, DOWN, contact.reach), contact.point, contact.body)


@inner
def _slide(terrain: Terrain, feet: Vec3, height: float, move: Vec3, moved_doors: MovedDoors) -> tuple[Vec3, Contact]:
    """Makes a level move that goes on along walls, and returns the new feet and the first contact on the way."""
    first = Contact(math.inf, feet, ZERO, NO_BODY)
    left = move
    for attempt in range(_MOST_SLIDES):
        length = distance(left, ZERO)
        if length < _SHORTEST_SLIDE_CM or dot(left, move) <= 0.0:
            break
        way = advance(ZERO, left, 1.0 / length)
        contact = sweep(terrain, feet, height, way, length, moved_doors)
        feet = advance(feet, way, min(contact.reach, length))
        if attempt == 0:
            first = contact
        level = math.hypot(contact.normal[0], contact.normal[1])
        if contact.reach == math.inf or level < 1e-6:
            break
        wall = (contact.normal[0] / level, contact.normal[1] / level, 0.0)
        left = advance(ZERO, way, length - contact.reach)
        left = advance(left, wall, -dot(left, wall))
    return feet, first


@inner
def _step_over(
    terrain: Terrain, hold: Foothold, height: float, move: Vec3, lift: float, moved_doors: MovedDoors
) -> Stride:
    """Lifts the capsule by `lift`, makes the level move, lowers it again, and returns how the stride ended."""
    pawn = terrain.pawn
    if lift > 0.0:
        lift = min(lift, sweep(terrain, hold.feet, height, UP, lift, moved_doors).reach)
    feet, obstacle = _slide(terrain, advance(hold.feet, UP, lift), height, move, moved_doors)
    rests, found = settle(terrain, feet, height, lift + pawn.step_height + pawn.radius, moved_doors)
    # Over a long stride, a slope may rise by more than a low step.
    most = max(pawn.step_height, distance(move, ZERO) * math.tan(math.radians(min(pawn.walkable_slope, 45.0))))
    span = math.hypot(found.touch[0] - hold.touch[0], found.touch[1] - hold.touch[1])
    is_on_an_edge = max(hold.touch[2] - hold.feet[2], found.touch[2] - found.feet[2]) > _ON_AN_EDGE_CM
    if rests and span > 2.0 * pawn.radius and is_on_an_edge:
        # From edge to edge. One stride must not carry it over a gap that shorter ones would fall into.
        between = advance(hold.touch, sub(found.touch, hold.touch), 0.5)
        share = clamp(dot(sub(between, hold.feet), move) / max(dot(move, move), 1e-9), 0.0, 1.0)
        x, y, _ = advance(hold.feet, sub(feet, hold.feet), share)
        over = (x, y, feet[2])
        if not settle(terrain, over, height, lift + pawn.step_height + pawn.radius, moved_doors)[0]:
            return Stride(Footing.AIRBORNE.value, Foothold(over, hold.touch, hold.body), obstacle)
    if rests and abs(found.touch[2] - hold.touch[2]) <= most + _SLACK_CM:
        return Stride(Footing.ARRIVED.value if obstacle.reach == math.inf else Footing.STOPPED.value, found, obstacle)
    if lift > 0.0 and found.body != NO_BODY and found.feet[2] > hold.feet[2] - _SLACK_CM:
        return Stride(Footing.STOPPED.value, hold, obstacle)
    return Stride(Footing.AIRBORNE.value, Foothold(feet, hold.touch, hold.body), obstacle)


@compiled_or_interpreted
def stride(terrain: Terrain, hold: Foothold, height: float, move: Vec3, moved_doors: MovedDoors) -> Stride:
    """Walks one level `move` from `hold`, up or down a step and along walls, and returns how the stride ended.

    The move must be no longer than the capsule is wide.
    """
    best = _step_over(terrain, hold, height, move, 0.0, moved_doors)
    obstacle = best.obstacle
    pawn = terrain.pawn
    full = hold.touch[2] + pawn.step_height + _SLACK_CM - hold.feet[2]
    if obstacle.reach == math.inf or obstacle.point[2] > hold.feet[2] + max(full, pawn.radius + _SLACK_CM):
        return best
    # The least lift goes first, since there may be a lintel overhead.
    x, y, z = obstacle.normal
    least = obstacle.point[2] - hold.feet[2] + _SLACK_CM
    if z > _RAMP_NORMAL_Z:
        least += distance(move, ZERO) * min(math.hypot(x, y) / z, 1.0)
    first_attempt = 0 if z > _WALL_NORMAL_Z else 1
    for attempt in range(first_attempt, 2):
        lift = least if attempt == 0 else full
        found = _step_over(terrain, hold, height, move, lift, moved_doors)
        gain = dot(sub(found.hold.feet, best.hold.feet), move)
        if gain > _LEAST_GAIN * dot(move, move):
            best = Stride(found.footing, found.hold, obstacle)
        if best.footing == Footing.ARRIVED:
            break
    return best


@inlined
def _out_from(touch: Vec3, point: Vec3) -> float:
    """Returns the level distance from the last touch to a point."""
    return math.hypot(point[0] - touch[0], point[1] - touch[1])


@inlined
def _within_the_arc(terrain: Terrain, hold: Foothold, move: Vec3, climb: float, rise: float, seconds: float) -> Vec3:
    """Returns as much of a level move in the air as keeps the front of the capsule within the arc of a jump."""
    pawn = terrain.pawn
    is_rising = climb > GRAVITY * seconds
    above_the_touch = pawn.jump_height if is_rising else hold.feet[2] + rise - hold.touch[2]
    out = _out_from(hold.touch, hold.feet)
    room = max(arc_length(pawn, above_the_touch) - pawn.radius + _ARC_SLACK_CM - out, 0.0)
    if is_rising:
        room *= GRAVITY * seconds / climb  # Shared out over the way up, or the pawn would stall at the top.
    asked = _out_from(hold.touch, advance(hold.feet, move, 1.0)) - out
    return advance(ZERO, move, room / asked) if asked > room else move


@inlined
def _is_beyond_the_jump(terrain: Terrain, touch: Vec3, feet: Vec3, point: Vec3) -> bool:
    """Returns whether a point that the falling capsule meets is too high or too far for a jump from `touch`."""
    pawn = terrain.pawn
    rise = point[2] - touch[2]
    if rise > max(pawn.jump_height, pawn.step_height) + _SLACK_CM:
        return True
    has_slid_there = _out_from(touch, feet) > arc_length(pawn, feet[2] - touch[2]) + _ARC_SLACK_CM
    return not has_slid_there and _out_from(touch, point) > arc_length(pawn, rise) + _ARC_SLACK_CM


@compiled_or_interpreted
def fly(
    terrain: Terrain, hold: Foothold, height: float, move: Vec3, climb: float, seconds: float, moved_doors: MovedDoors
) -> tuple[bool, Foothold, float]:
    """Moves the pawn through the air for `seconds`, and returns whether it has landed, its new hold and its new climb.

    `hold` has the feet and the last touch, `move` is the level move asked for, and `climb` is the upward speed. Only
    what lies under the arc of a jump from the last touch is a floor.
    """
    pawn = terrain.pawn
    rise = climb * seconds - GRAVITY * seconds * seconds / 2
    allowed = _within_the_arc(terrain, hold, move, climb, rise, seconds)
    feet = _slide(terrain, hold.feet, height, allowed, moved_doors)[0]
    climb -= GRAVITY * seconds
    contact = sweep(terrain, feet, height, UP if rise > 0.0 else DOWN, abs(rise), moved_doors)
    feet = advance(feet, UP, math.copysign(min(contact.reach, abs(rise)), rise))
    if contact.reach < math.inf and rise > 0.0:
        climb = 0.0
    elif contact.reach < math.inf:
        if not _is_beyond_the_jump(terrain, hold.touch, feet, contact.point) and is_walkable(terrain, contact):
            return True, Foothold(feet, contact.point, contact.body), 0.0
        # Too steep, too high or too far: it slips off, unless it is wedged.
        x, y, _ = contact.normal
        push = (min(-rise, pawn.radius) + distance(move, ZERO)) / max(math.hypot(x, y), 1e-6)
        slipped = _slide(terrain, feet, height, (x * push, y * push, 0.0), moved_doors)[0]
        if distance(slipped, feet) < _WEDGED_CM:
            return True, Foothold(feet, contact.point, contact.body), 0.0
        feet = slipped
    return False, Foothold(feet, hold.touch, hold.body), climb


@compiled_or_interpreted
def has_room_to_stand(terrain: Terrain, hold: Foothold, moved_doors: MovedDoors) -> bool:
    """Returns whether the crouched pawn can stand up where it rests.

    One that teeters on an edge also needs room over that edge, so it cannot stand up by leaning out of a duct.
    """
    pawn = terrain.pawn
    if not fits(terrain, hold.feet, 2.0 * pawn.half_height, moved_doors):
        return False
    lean = _out_from(hold.touch, hold.feet)
    if lean <= _TEETERING_SHARE_OF_THE_RADIUS * pawn.radius:
        return True
    x, y, _ = advance(hold.touch, sub(hold.touch, hold.feet), _PROBE_REACH_CM / lean)
    over_the_edge = (x, y, hold.touch[2] + pawn.radius)
    headroom = 2.0 * pawn.half_height - pawn.radius - _SLACK_CM
    return raycast(terrain.space, BLOCKS_PAWN, over_the_edge, UP, headroom)[0] < 0


@compiled_or_interpreted
def foothold_at(
    terrain: Terrain, feet: Vec3, height: float, lift: float, depth: float, moved_doors: MovedDoors
) -> tuple[bool, Foothold]:
    """Returns whether the pawn can rest between `lift` above `feet` and `depth` below, and where it would.

    It can if there is a walkable floor on which a capsule of `height` has room.
    """
    start = advance(feet, UP, lift)
    lower = max(height - lift, 2.0 * terrain.pawn.radius)
    if not fits(terrain, start, lower, moved_doors):
        return False, Foothold(feet, feet, NO_BODY)
    rests, hold = settle(terrain, start, lower, lift + depth, moved_doors)
    return rests and fits(terrain, hold.feet, height, moved_doors), hold
