"""The pawn's moves: a stride over the ground, and a moment in the air. Play and the routes both use these.

They follow the engine's rules for steps, slopes and edges. They are not the game's movement code.
"""

import math
from enum import IntEnum
from typing import NamedTuple

from aimscope.geometry.jit import compiled, inner
from aimscope.geometry.overlap import closest_on_body
from aimscope.geometry.transforms import UP, ZERO, Vec3
from aimscope.geometry.vectors import advance, clamp, distance, dot, sub
from aimscope.navigation.capsule import fits, sweep
from aimscope.navigation.terrain import NO_BODY, Contact, Foothold, Swung, Terrain
from aimscope.scene.pawn import Pawn

GRAVITY = 980.0
WALKING_SPEED_CM_S = 170.0
DOWN = (0.0, 0.0, -1.0)
_SLACK_CM = 0.3


class Footing(IntEnum):
    """How a move left the pawn."""

    ARRIVED = 0
    STOPPED = 1  # On the ground, but short of where it was going.
    AIRBORNE = 2


class Stride(NamedTuple):
    """The end of a stride. In the air, `hold` has the new feet and the old touch."""

    footing: int
    hold: Foothold
    obstacle: Contact


@compiled
def air_speed(pawn: Pawn) -> float:
    """Enough to cross the widest gap in a level jump."""
    seconds = 2.0 * math.sqrt(2.0 * pawn.jump_height / GRAVITY)
    return max(WALKING_SPEED_CM_S, pawn.jump_length / seconds) if seconds > 0.0 else WALKING_SPEED_CM_S


@compiled
def takeoff_speed(pawn: Pawn, hold: Foothold) -> float:
    """It lifts the feet `jump_height` above the point that carried them."""
    return math.sqrt(2.0 * GRAVITY * max(pawn.jump_height + hold.touch[2] - hold.feet[2], 0.0))


@inner
def is_walkable(terrain: Terrain, contact: Contact) -> bool:
    """On an edge, the slope that counts is that of the surface just beyond it."""
    least = math.cos(math.radians(terrain.pawn.walkable_slope)) - 1e-4
    x, y, z = contact.normal
    if z >= least or z < 0.05 or contact.body < 0:
        return z >= least
    above = advance(advance(contact.point, UP, 0.6), (x, y, 0.0), -0.3 / math.hypot(x, y))
    below = closest_on_body(terrain.space, contact.body, above, 2.0, False)
    return bool(above[2] - below[2] > least * distance(above, below))


@inner
def settle(terrain: Terrain, feet: Vec3, height: float, depth: float, swung: Swung) -> tuple[bool, Foothold]:
    """Lowers the capsule by `depth` at most. Whether it came to rest on something walkable, and where."""
    contact = sweep(terrain, feet, height, DOWN, depth, swung)
    if contact.reach == math.inf:
        return False, Foothold(feet, feet, NO_BODY)
    return is_walkable(terrain, contact), Foothold(advance(feet, DOWN, contact.reach), contact.point, contact.body)


@inner
def _slide(terrain: Terrain, feet: Vec3, height: float, move: Vec3, swung: Swung) -> tuple[Vec3, Contact]:
    """A level move that goes on along walls. Also gives the first thing that it met."""
    first, left = Contact(math.inf, feet, ZERO, NO_BODY), move
    for attempt in range(4):
        length = distance(left, ZERO)
        if length < 0.02 or dot(left, move) <= 0.0:
            break
        way = advance(ZERO, left, 1.0 / length)
        contact = sweep(terrain, feet, height, way, length, swung)
        feet = advance(feet, way, min(contact.reach, length))
        first = contact if attempt == 0 else first
        level = math.hypot(contact.normal[0], contact.normal[1])
        if contact.reach == math.inf or level < 1e-6:
            break
        wall = (contact.normal[0] / level, contact.normal[1] / level, 0.0)
        left = advance(ZERO, way, length - contact.reach)
        left = advance(left, wall, -dot(left, wall))
    return feet, first


@inner
def _step_over(terrain: Terrain, hold: Foothold, height: float, move: Vec3, lift: float, swung: Swung) -> Stride:
    """Up by `lift`, along, and down again."""
    pawn = terrain.pawn
    if lift > 0.0:
        lift = min(lift, sweep(terrain, hold.feet, height, UP, lift, swung).reach)
    feet, obstacle = _slide(terrain, advance(hold.feet, UP, lift), height, move, swung)
    rests, found = settle(terrain, feet, height, lift + pawn.step_height + pawn.radius, swung)
    # Over a long stride, a slope may rise by more than a low step.
    most = max(pawn.step_height, distance(move, ZERO) * math.tan(math.radians(min(pawn.walkable_slope, 45.0))))
    span = math.hypot(found.touch[0] - hold.touch[0], found.touch[1] - hold.touch[1])
    if rests and span > 2.0 * pawn.radius and max(hold.touch[2] - hold.feet[2], found.touch[2] - found.feet[2]) > 1.0:
        # From edge to edge. One stride must not carry it over a gap that shorter ones would fall into.
        between = advance(hold.touch, sub(found.touch, hold.touch), 0.5)
        share = clamp(dot(sub(between, hold.feet), move) / max(dot(move, move), 1e-9), 0.0, 1.0)
        x, y, _ = advance(hold.feet, sub(feet, hold.feet), share)
        over = (x, y, feet[2])
        if not settle(terrain, over, height, lift + pawn.step_height + pawn.radius, swung)[0]:
            return Stride(Footing.AIRBORNE.value, Foothold(over, hold.touch, hold.body), obstacle)
    if rests and abs(found.touch[2] - hold.touch[2]) <= most + _SLACK_CM:
        return Stride(Footing.ARRIVED.value if obstacle.reach == math.inf else Footing.STOPPED.value, found, obstacle)
    if lift > 0.0 and found.body != NO_BODY and found.feet[2] > hold.feet[2] - _SLACK_CM:
        return Stride(Footing.STOPPED.value, hold, obstacle)
    return Stride(Footing.AIRBORNE.value, Foothold(feet, hold.touch, hold.body), obstacle)


@compiled
def stride(terrain: Terrain, hold: Foothold, height: float, move: Vec3, swung: Swung) -> Stride:
    """One level move of at most a capsule's width, up or down a step, and along walls."""
    best = _step_over(terrain, hold, height, move, 0.0, swung)
    obstacle, pawn = best.obstacle, terrain.pawn
    full = hold.touch[2] + pawn.step_height + _SLACK_CM - hold.feet[2]
    if obstacle.reach == math.inf or obstacle.point[2] > hold.feet[2] + max(full, pawn.radius + _SLACK_CM):
        return best
    # The least lift goes first, since there may be a lintel overhead.
    x, y, z = obstacle.normal
    least = obstacle.point[2] - hold.feet[2] + _SLACK_CM
    least += distance(move, ZERO) * min(math.hypot(x, y) / z, 1.0) if z > 0.7 else 0.0
    for attempt in range(0 if z > 0.05 else 1, 2):
        found = _step_over(terrain, hold, height, move, full if attempt else least, swung)
        gain = dot(sub(found.hold.feet, best.hold.feet), move)
        if gain > 1e-3 * dot(move, move):
            best = Stride(found.footing, found.hold, obstacle)
        if best.footing == Footing.ARRIVED:
            break
    return best


@compiled
def fly(
    terrain: Terrain, hold: Foothold, height: float, move: Vec3, climb: float, seconds: float, swung: Swung
) -> tuple[bool, Foothold, float]:
    """A moment in the air. `hold` has the feet and the last touch, and `climb` is the upward speed.

    Gives whether it has landed, the new hold and the new climb. Nothing higher than a jump above the last touch is a
    floor, and the pawn gets no farther from there than lets it catch the far edge of the widest gap.
    """
    pawn, feet = terrain.pawn, hold.feet
    out = math.hypot(feet[0] - hold.touch[0], feet[1] - hold.touch[1])
    onward = math.hypot(feet[0] + move[0] - hold.touch[0], feet[1] + move[1] - hold.touch[1])
    farthest = max(pawn.jump_length - pawn.radius + 1.0, 3.0 * pawn.radius)
    share = max(farthest - out, 0.0) / (onward - out) if onward > max(farthest, out) else 1.0
    feet = _slide(terrain, feet, height, advance(ZERO, move, share), swung)[0]
    rise, climb = climb * seconds - GRAVITY * seconds * seconds / 2, climb - GRAVITY * seconds
    contact = sweep(terrain, feet, height, UP if rise > 0.0 else DOWN, abs(rise), swung)
    feet = advance(feet, UP, math.copysign(min(contact.reach, abs(rise)), rise))
    if contact.reach < math.inf and rise > 0.0:
        climb = 0.0
    elif contact.reach < math.inf:
        is_low_enough = contact.point[2] <= hold.touch[2] + max(pawn.jump_height, pawn.step_height) + _SLACK_CM
        if is_low_enough and is_walkable(terrain, contact):
            return True, Foothold(feet, contact.point, contact.body), 0.0
        # Too steep or too high: it slips off, unless it is wedged.
        x, y, _ = contact.normal
        push = (min(-rise, pawn.radius) + distance(move, ZERO)) / max(math.hypot(x, y), 1e-6)
        slipped = _slide(terrain, feet, height, (x * push, y * push, 0.0), swung)[0]
        if distance(slipped, feet) < 0.05:
            return True, Foothold(feet, contact.point, contact.body), 0.0
        feet = slipped
    return False, Foothold(feet, hold.touch, hold.body), climb


@compiled
def foothold_at(
    terrain: Terrain, feet: Vec3, height: float, lift: float, depth: float, swung: Swung
) -> tuple[bool, Foothold]:
    """Where a capsule rests with its feet from `lift` above that point to `depth` below, if it has room there."""
    start = advance(feet, UP, lift)
    lower = max(height - lift, 2.0 * terrain.pawn.radius)
    if not fits(terrain, start, lower, swung):
        return False, Foothold(feet, feet, NO_BODY)
    rests, hold = settle(terrain, start, lower, lift + depth, swung)
    return rests and fits(terrain, hold.feet, height, swung), hold
