"""Use by touch: which triggers the pawn stands in. It is the same under every picker."""

import math

from aimscope.game.pawn.poses import camera_from_center
from aimscope.game.targeting.scores import Gate, Gathered, Hit, ResolveContext
from aimscope.geometry.jit.decorators import not_inlined
from aimscope.geometry.overlap import near_sphere
from aimscope.geometry.rays import MISS
from aimscope.geometry.sphere_cast import sphere_body
from aimscope.geometry.transforms import UP, ZERO, Vec3
from aimscope.geometry.vectors import advance, distance, load, store, sub

TOUCH_CM = 0.5
"""The capsule touches what comes this near, so that a pawn which has walked up against something touches it."""


@not_inlined
def gather_triggers(context: ResolveContext, eye: Vec3, first_score: int, blockers: int) -> int:
    """Starts a score for each trigger that a pawn with its camera at `eye` may touch, and returns their count.

    The scores begin at the index `first_score`. The first `blockers` entries of `context.blockers` stay as they are.
    """
    pawn = context.pawn
    reach = distance(pawn.camera_offset, ZERO) + pawn.half_height + TOUCH_CM
    near = context.blockers[blockers:]
    count = near_sphere(context.space, context.trigger_flag, eye, reach, near)
    for i in range(count):
        score = context.scores[first_score + i]
        body = context.space.bodies[near[i]]
        score.primitive = near[i]
        score.actor = body.owner
        store(score.closest, load(body.bounds_center))
        score.hit = Hit.NONE.value
        score.rank = Hit.NONE.value
        score.aim_dot = 1.0
    return count


@not_inlined
def find_touched(context: ResolveContext, gathered: Gathered, forward: Vec3) -> int:
    """Passes each gathered trigger that the pawn's standing capsule touches, and returns the index of the best, or -1.

    The best is the one whose middle is nearest to the pawn's, so that a coin wins within the trigger of a door.
    """
    pawn = context.pawn
    center = sub(gathered.eye, camera_from_center(pawn.camera_offset, forward))
    half_span = pawn.half_height - pawn.radius
    lowest = advance(center, UP, -half_span)
    best, least = -1, math.inf
    for index in range(gathered.scores, gathered.scores + gathered.triggers):
        score = context.scores[index]
        reach = sphere_body(context.space, score.primitive, lowest, UP, 2.0 * half_span, pawn.radius + TOUCH_CM)
        score.gate = Gate.FAILED_AIM.value if reach == MISS else Gate.PASSED.value
        score.reach = distance(center, load(score.closest))
        score.distance = score.reach
        if reach != MISS and score.reach < least:
            best, least = index, score.reach
    return best
