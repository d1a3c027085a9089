"""Hysteresis: whether the incumbent keeps the focus against the winner of the ranking."""

import math

from aimscope.game.targeting.scores import Gate, Hit, HysteresisOutcome, Parameters
from aimscope.geometry.jit.decorators import Table, compiled_or_interpreted, inlined, inner
from aimscope.geometry.vectors import clamp


@inlined
def _degrees_off(aim_dot: float) -> float:
    return math.degrees(math.acos(clamp(aim_dot, -1.0, 1.0)))


@compiled_or_interpreted
def keep_limit(scores: Table, index: int, parameters: Parameters) -> float:
    """Returns the worst that an incumbent may score and still keep the focus against the winner, `scores[index]`.

    If the winner is hit, that is a distance in centimetres. If not, it is degrees off the aim, or an aim dot under the
    `ratio` rule.
    """
    winner = scores[index]
    if winner.hit != Hit.NONE:
        return float(winner.distance * (1.0 + parameters.hysteresis))
    if parameters.ratio_hysteresis:
        return float(winner.aim_dot * (1.0 - parameters.hysteresis))
    return _degrees_off(winner.aim_dot) + parameters.hysteresis * _degrees_off(parameters.min_aim_dot)


@inner
def apply_hysteresis(
    scores: Table, count: int, winner: int, incumbent_actor: int, parameters: Parameters
) -> tuple[int, int, float]:
    """Decides between the incumbent actor (or -1) and the winner (or -1) among the first `count` scores.

    Returns the HysteresisOutcome, the index of the score that goes forward (or -1), and the winner's `keep_limit`.
    """
    limit = keep_limit(scores, winner, parameters) if winner >= 0 else math.nan
    if incumbent_actor < 0:
        return HysteresisOutcome.NO_INCUMBENT.value, winner, limit
    index = -1
    for i in range(count):
        if scores[i].actor == incumbent_actor and scores[i].gate <= Gate.PASSED_UNCHECKED.value:
            index = i
    if index < 0:
        return HysteresisOutcome.INCUMBENT_LOST.value, winner, limit
    if index == winner:
        return HysteresisOutcome.SAME_ACTOR.value, winner, limit
    incumbent = scores[index]
    if incumbent.rank != scores[winner].rank:
        return HysteresisOutcome.CROSS_BUCKET.value, winner, limit
    if incumbent.hit != Hit.NONE:
        kept = incumbent.distance <= limit
    elif parameters.ratio_hysteresis:
        kept = incumbent.aim_dot >= limit
    else:
        kept = _degrees_off(incumbent.aim_dot) <= limit
    if kept:
        return HysteresisOutcome.KEPT.value, index, limit
    return HysteresisOutcome.SWITCHED.value, winner, limit
