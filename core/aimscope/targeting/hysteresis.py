"""Hysteresis: whether the incumbent keeps the focus against the winner of the ranking."""

import math

from aimscope.geometry.jit import Table, compiled, inlined, inner
from aimscope.geometry.vectors import clamp
from aimscope.targeting.scores import Gate, Hit, HysteresisOutcome, Parameters


@inlined
def _degrees_off(aim_dot: float) -> float:
    return math.degrees(math.acos(clamp(aim_dot, -1.0, 1.0)))


@compiled
def keep_limit(scores: Table, row: int, parameters: Parameters) -> float:
    """The worst that an incumbent may score and stay: centimetres, an aim dot under `ratio`, or else degrees."""
    winner = scores[row]
    if winner.hit != Hit.NONE:
        return float(winner.distance * (1.0 + parameters.hysteresis))
    if parameters.ratio_hysteresis:
        return float(winner.aim_dot * (1.0 - parameters.hysteresis))
    return _degrees_off(winner.aim_dot) + parameters.hysteresis * _degrees_off(parameters.min_aim_dot)


@inner
def apply_hysteresis(
    scores: Table, count: int, winner: int, incumbent_actor: int, parameters: Parameters
) -> tuple[int, int, float]:
    """The HysteresisOutcome, the row that goes forward (or -1), and the winner's `keep_limit`."""
    limit = keep_limit(scores, winner, parameters) if winner >= 0 else math.nan
    if incumbent_actor < 0:
        return HysteresisOutcome.NO_INCUMBENT.value, winner, limit
    row = -1
    for i in range(count):
        if scores[i].actor == incumbent_actor and scores[i].gate <= Gate.PASSED_UNCHECKED.value:
            row = i
    if row < 0:
        return HysteresisOutcome.INCUMBENT_LOST.value, winner, limit
    if row == winner:
        return HysteresisOutcome.SAME_ACTOR.value, winner, limit
    incumbent = scores[row]
    if incumbent.rank != scores[winner].rank:
        return HysteresisOutcome.CROSS_BUCKET.value, winner, limit
    if incumbent.hit != Hit.NONE:
        kept = incumbent.distance <= limit
    elif parameters.ratio_hysteresis:
        kept = incumbent.aim_dot >= limit
    else:
        kept = _degrees_off(incumbent.aim_dot) <= limit
    return (HysteresisOutcome.KEPT.value, row, limit) if kept else (HysteresisOutcome.SWITCHED.value, winner, limit)
