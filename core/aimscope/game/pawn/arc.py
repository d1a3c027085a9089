"""The pawn's speeds, and the arc of its running jump."""

import math

from aimscope.game.pawn.terrain import Foothold
from aimscope.geometry.jit.decorators import compiled_or_interpreted, inlined, inner
from aimscope.scene.pawn import Pawn

GRAVITY = 980.0
WALKING_SPEED_CM_S = 200.0
RUNNING_SPEED_CM_S = 500.0
SPRINTING_SPEED_CM_S = 700.0
CROUCHED_SPEED_CM_S = 225.0
_SHORTEST_ARC_IN_RADII = 4.0
"""Even a pawn that clears no gap must get its capsule onto a ledge, or off one."""


@inlined
def _top_of_the_arc(pawn: Pawn, is_downwards: bool) -> float:
    """Returns the height of the parabola that a jump up or a jump down follows. Only one up gains by the round foot."""
    return pawn.jump_height - pawn.catch_height if is_downwards else pawn.jump_height


@compiled_or_interpreted
def air_speed(pawn: Pawn) -> float:
    """Returns the level speed in cm/s that keeps a jump on its arc, or the walking speed if that is more."""
    top = _top_of_the_arc(pawn, True)
    if top > 0.0:
        return max(WALKING_SPEED_CM_S, pawn.jump_length * math.sqrt(GRAVITY * pawn.jump_height / 8) / top)
    return RUNNING_SPEED_CM_S


@compiled_or_interpreted
def takeoff_speed(pawn: Pawn, hold: Foothold) -> float:
    """Returns the upward speed in cm/s that lifts the feet `jump_height` above the point that carries them."""
    return math.sqrt(2.0 * GRAVITY * max(pawn.jump_height + hold.touch[2] - hold.feet[2], 0.0))


@compiled_or_interpreted
def arc_length(pawn: Pawn, rise: float) -> float:
    """Returns the widest gap that the pawn clears if the far side is `rise` higher, or lower for a negative one.

    Above the top of the arc it is the length at the top. A pawn with no jump only runs off the edge.
    """
    top = _top_of_the_arc(pawn, rise < 0.0)
    if top > 0.0:
        length = pawn.jump_length * (1.0 + math.sqrt(max(1.0 - rise / top, 0.0))) / 2
    else:
        length = RUNNING_SPEED_CM_S * math.sqrt(2.0 * max(-rise, 0.0) / GRAVITY)
    return max(length, _SHORTEST_ARC_IN_RADII * pawn.radius)


@inner
def arc_height(pawn: Pawn, length: float) -> float:
    """Returns the greatest rise at which a jump still clears a gap of `length`. It is negative for a long gap."""
    past_the_top = 2.0 * length / max(pawn.jump_length, 1.0) - 1.0
    if past_the_top <= 0.0:
        return pawn.jump_height
    return _top_of_the_arc(pawn, past_the_top > 1.0) * (1.0 - past_the_top**2)
