"""From gathered primitives to one pick: a primitive for each actor, the gates, the ranking and hysteresis."""

import math

from aimscope.geometry.compiled import Record, Table, compiled
from aimscope.geometry.queries import first_hit
from aimscope.geometry.space import Vec3
from aimscope.geometry.tables import Space
from aimscope.geometry.vectors import advance, clamp, distance, load, store, sub
from aimscope.scene.world import BLOCKS_SIGHT
from aimscope.targeting.points import find_target_point
from aimscope.targeting.scores import RANKING_STEPS, TOLERANCE_CM, Gate, Hit, Parameters, Stickiness, Test


@compiled
def _compare_primitives(a: Record, b: Record) -> tuple[bool, int]:
    """Whether `a` stands for the actor rather than `b`, and the test that says so."""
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


@compiled
def _choose_primitive(scores: Table, first: int, end: int) -> int:
    best = first
    for i in range(first + 1, end):
        if _compare_primitives(scores[i], scores[best])[0]:
            best = i
    for i in range(first, end):
        scores[i].gate = Gate.STOOD_ASIDE.value
        scores[i].lost_on = _compare_primitives(scores[best], scores[i])[1]
    return best


@compiled
def _pass_gates(space: Space, score: Record, eye: Vec3, parameters: Parameters) -> int:
    if score.aim_dot < parameters.min_aim_dot:
        return Gate.FAILED_AIM.value
    if score.distance <= parameters.short_circuit:
        return Gate.PASSED_UNCHECKED.value
    length = distance(eye, load(score.point))
    direction = advance((0.0, 0.0, 0.0), sub(load(score.point), eye), 1.0 / length)
    blocker, reach = first_hit(space, BLOCKS_SIGHT, eye, direction, length - TOLERANCE_CM)
    if blocker < 0 or space.bodies[blocker].owner == score.actor:
        return Gate.PASSED.value
    score.blocker = blocker
    store(score.blocked_at, advance(eye, direction, reach))
    return Gate.FAILED_SIGHT.value


@compiled
def _write_ranking_key(score: Record, priority: int, place: int) -> None:
    score.key[0] = -score.rank
    score.key[1] = -score.aim_dot if score.hit == Hit.NONE else score.distance
    score.key[2] = score.distance
    score.key[3] = -priority
    score.key[4] = place


@compiled
def _outranks(a: Record, b: Record) -> bool:
    for step in range(RANKING_STEPS):
        if a.key[step] != b.key[step]:
            return bool(a.key[step] < b.key[step])
    return False


@compiled
def find_winner(
    space: Space,
    priorities: Table,
    order: Table,
    scores: Table,
    count: int,
    eye: Vec3,
    forward: Vec3,
    parameters: Parameters,
) -> int:
    """Completes the first `count` scores, which `gather` started for this eye. Gives the winner's row, or -1."""
    winner, first = -1, 0
    while first < count:
        end = first
        while end < count and scores[end].actor == scores[first].actor:
            find_target_point(space, scores[end], eye, forward, parameters)
            end += 1
        row = _choose_primitive(scores, first, end)
        score = scores[row]
        score.gate = _pass_gates(space, score, eye, parameters)
        if score.gate <= Gate.PASSED_UNCHECKED.value:
            _write_ranking_key(score, priorities[score.actor], order[score.actor])
            if winner < 0 or _outranks(score, scores[winner]):
                winner = row
        first = end
    return winner


@compiled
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


@compiled
def apply_hysteresis(
    scores: Table, count: int, winner: int, incumbent_actor: int, parameters: Parameters
) -> tuple[int, int, float]:
    """The Stickiness, the row that goes forward (or -1), and the winner's `keep_limit`."""
    limit = keep_limit(scores, winner, parameters) if winner >= 0 else math.nan
    if incumbent_actor < 0:
        return Stickiness.NO_INCUMBENT.value, winner, limit
    row = -1
    for i in range(count):
        if scores[i].actor == incumbent_actor and scores[i].gate <= Gate.PASSED_UNCHECKED.value:
            row = i
    if row < 0:
        return Stickiness.INCUMBENT_LOST.value, winner, limit
    if row == winner:
        return Stickiness.SAME_ACTOR.value, winner, limit
    incumbent = scores[row]
    if incumbent.rank != scores[winner].rank:
        return Stickiness.CROSS_BUCKET.value, winner, limit
    if incumbent.hit != Hit.NONE:
        kept = incumbent.distance <= limit
    elif parameters.ratio_hysteresis:
        kept = incumbent.aim_dot >= limit
    else:
        kept = _degrees_off(incumbent.aim_dot) <= limit
    return (Stickiness.KEPT.value, row, limit) if kept else (Stickiness.SWITCHED.value, winner, limit)
