"""From gathered primitives to one winner: a primitive for each actor, the aim and sight gates, and the ranking.

The picker `trace` takes the same steps. Only a hit passes its aim gate, and only scenery blocks its sight, so the
nearest hit that is left is the first thing that the trace meets.
"""

from aimscope.game.targeting.hysteresis import apply_hysteresis
from aimscope.game.targeting.points import find_target_point, gather
from aimscope.game.targeting.scores import (
    RANKING_STEPS,
    TOLERANCE_CM,
    UNTRACED,
    Gate,
    Gathered,
    Hit,
    Parameters,
    ResolveContext,
    Test,
)
from aimscope.game.targeting.touch import find_touched
from aimscope.geometry.jit.decorators import Record, compiled_or_interpreted, inlined, inner, not_inlined
from aimscope.geometry.raycast import raycast, raycast_among
from aimscope.geometry.sphere_cast import sphere_cast_among
from aimscope.geometry.transforms import ZERO, Vec3
from aimscope.geometry.vectors import advance, at, load, sub
from aimscope.scene.world.flags import BLOCKS_SIGHT

_MOST_LISTED_BLOCKERS = 64
"""With more than this near the eye, the BVH is the faster way to trace sight."""


@inlined
def _compare_primitives(a: Record, b: Record) -> tuple[bool, int]:
    """Returns whether the score `a` stands for their actor rather than `b`, and the Test that decides it."""
    if a.target_mesh != b.target_mesh:
        return a.target_mesh != 0, Test.TARGET_MESH.value
    if a.rank != b.rank:
        return a.rank > b.rank, Test.BUCKET.value
    if a.hit != Hit.NONE and a.distance != b.distance:
        return a.distance < b.distance, Test.HIT_DISTANCE.value
    if a.hit == Hit.NONE and a.aim_dot != b.aim_dot:
        return a.aim_dot > b.aim_dot, Test.AIM.value
    if abs(a.distance - b.distance) > TOLERANCE_CM:
        return a.distance < b.distance, Test.DISTANCE.value
    return a.primitive < b.primitive, Test.ORDER.value


@inner
def _first_blocker(
    context: ResolveContext, gathered: Gathered, direction: Vec3, reach: float, parameters: Parameters
) -> tuple[int, float]:
    """Returns the first primitive that blocks sight short of `reach` from the eye and its distance, or (-1, MISS)."""
    length = reach - TOLERANCE_CM
    space = context.space
    if parameters.sphere_radius > 0.0:
        radius = parameters.sphere_radius
        return sphere_cast_among(space, context.blockers, gathered.blockers, gathered.eye, direction, length, radius)
    if parameters.channel or (reach <= parameters.radius and gathered.blockers <= _MOST_LISTED_BLOCKERS):
        return raycast_among(space, context.blockers, gathered.blockers, gathered.eye, direction, length)
    return raycast(space, BLOCKS_SIGHT, gathered.eye, direction, length)


@inlined
def trace_to_closest(context: ResolveContext, gathered: Gathered, score: Record, parameters: Parameters) -> None:
    """Traces sight to a primitive's closest point, and writes what blocks it into `score`.

    It traces once for each eye, since that point does not move with the aim.
    """
    if score.closest_blocker == UNTRACED and score.closest_reach <= TOLERANCE_CM:
        score.closest_blocker = -1
    elif score.closest_blocker == UNTRACED:
        direction = advance(ZERO, sub(load(score.closest), gathered.eye), 1.0 / score.closest_reach)
        found = _first_blocker(context, gathered, direction, score.closest_reach, parameters)
        score.closest_blocker, score.closest_blocked_after = found


@inlined
def is_hidden(
    context: ResolveContext, gathered: Gathered, score: Record, forward: Vec3, parameters: Parameters
) -> bool:
    """Returns whether another actor is the first to block sight to a score's point.

    It writes the blocker into `score`.
    """
    if score.hit == Hit.NONE:
        trace_to_closest(context, gathered, score, parameters)
        score.blocker, score.blocked_after = score.closest_blocker, score.closest_blocked_after
    else:
        score.blocker, score.blocked_after = _first_blocker(context, gathered, forward, score.reach, parameters)
    return bool(score.blocker >= 0 and context.space.bodies[score.blocker].owner != score.actor)


@inlined
def _complete_ranking_key(score: Record) -> None:
    """Writes the first three steps of a score's key.

    The last two, the priority and the index in the scene, were written when it was gathered.
    """
    score.key[0] = -score.rank
    score.key[1] = -score.aim_dot if score.hit == Hit.NONE else score.distance
    score.key[2] = score.distance


@inlined
def _outranks(a: Record, b: Record) -> bool:
    """Returns whether the ranking puts the score `a` strictly before `b`."""
    for step in range(RANKING_STEPS):
        if a.key[step] != b.key[step]:
            return bool(a.key[step] < b.key[step])
    return False


@inlined
def find_winner(
    context: ResolveContext, gathered: Gathered, forward: Vec3, parameters: Parameters, in_full: bool
) -> int:
    """Completes the gathered scores for a look along `forward`, and returns the index of the winning score, or -1.

    Unless `in_full`, it leaves out what could not change the winner: why each primitive lost, and their sight.
    """
    scores = context.scores
    winner = -1
    end = 0
    while end < gathered.scores:
        # The scores of one actor lie together, from `first` up to `end`. The one at `index` stands for the actor.
        first = index = end
        score = at(scores, end)
        while end < gathered.scores and at(scores, end).actor == score.actor:
            find_target_point(context.space, at(scores, end), gathered.eye, forward, parameters)
            if end > first and _compare_primitives(at(scores, end), score)[0]:
                index, score = end, at(scores, end)
            end += 1
        if in_full:
            for i in range(first, end):
                scores[i].gate = Gate.STOOD_ASIDE.value
                scores[i].lost_on = _compare_primitives(score, scores[i])[1]

        if score.aim_dot < parameters.min_aim_dot or (parameters.channel and score.hit == Hit.NONE):
            score.gate = Gate.FAILED_AIM.value
            continue
        _complete_ranking_key(score)
        leads = winner < 0 or _outranks(score, at(scores, winner))
        if not (leads or in_full):
            score.gate = Gate.NOT_NEEDED.value
        elif score.distance <= parameters.short_circuit:
            score.gate = Gate.PASSED_UNCHECKED.value
        elif is_hidden(context, gathered, score, forward, parameters):
            score.gate = Gate.FAILED_SIGHT.value
        else:
            score.gate = Gate.PASSED.value
        if leads and score.gate <= Gate.PASSED_UNCHECKED.value:
            winner = index
    return winner


@not_inlined
def winner_along(
    context: ResolveContext, gathered: Gathered, forward: Vec3, parameters: Parameters, in_full: bool
) -> int:
    """Completes the gathered scores for a look along `forward`, and returns the index of the winning score, or -1.

    It is `find_winner` as a real call, for all but the hottest loop. If aim gives nothing, a touched trigger wins.
    """
    winner = find_winner(context, gathered, forward, parameters, in_full)
    if gathered.triggers and (winner < 0 or in_full):
        touched = find_touched(context, gathered, forward)
        return touched if winner < 0 else winner
    return winner


@compiled_or_interpreted
def resolve_in_full(
    context: ResolveContext, eye: Vec3, forward: Vec3, incumbent_actor: int, parameters: Parameters
) -> tuple[int, int, int, int, int, float]:
    """Resolves one view, and leaves every gathered primitive's complete score in `context.scores`.

    Returns the counts of scores and of triggers, the winner's index, the HysteresisOutcome, the index of the score
    that goes forward, and the winner's `keep_limit`. An index is -1 for none.
    """
    gathered = gather(context, eye, parameters)
    winner = winner_along(context, gathered, forward, parameters, True)
    outcome, pick, limit = apply_hysteresis(context.scores, gathered.scores, winner, incumbent_actor, parameters)
    return gathered.scores, gathered.triggers, winner, outcome, pick, limit
