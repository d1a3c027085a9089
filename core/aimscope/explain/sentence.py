"""Who has the focus and why, in one sentence; and what hysteresis and the server did."""

import math

from aimscope.explain.phrases import bucket_name, measured, name_of, name_of_actor, pair, rejection
from aimscope.gameplay.decision import Decision
from aimscope.gameplay.server import Outcome, ServerCheck
from aimscope.gameplay.state import Served
from aimscope.scene.world.world import World
from aimscope.targeting.resolver import verdict_of
from aimscope.targeting.trace import Candidate, DecidedBy, HitKind, Hysteresis, Score, Trace, Verdict

_TOUCHING_CM = 0.01


def _contact(score: Score) -> str:
    if score.hit_kind is HitKind.NONE:
        return f"it is {score.degrees_off:.1f}° off the crosshair, inside the aim cone"
    what = "collision" if score.hit_kind is HitKind.COLLISION else "bounds"
    if score.distance_cm == 0:
        return f"the eye is inside its {what}"
    return f"the crosshair is on its {what}, {score.distance_cm:.0f} cm away"


def _beats(winner: Candidate, loser: Candidate, world: World) -> str:
    won, lost, other = winner.score, loser.score, name_of(loser.score.part, world)
    match loser.outranked_by:
        case DecidedBy.BUCKET if lost.hit_kind is HitKind.NONE:
            return f"{_contact(won)}, and {other} is only near the crosshair"
        case DecidedBy.BUCKET:
            nearer = "nearer " if lost.distance_cm < won.distance_cm else ""
            return f"a Collision hit outranks {other}'s {nearer}Bounds hit"
        case DecidedBy.HIT_DISTANCE:
            near, far = pair(won.distance_cm, lost.distance_cm, 0)
            merged = ", and under merged-hits that is all that counts" if won.hit_kind is not lost.hit_kind else ""
            return f"its {won.hit_kind} hit at {near} cm comes before {other}'s {lost.hit_kind} hit at {far} cm{merged}"
        case DecidedBy.AIM:
            near, far = pair(won.degrees_off, lost.degrees_off)
            return f"it is nearest the crosshair, {near}° off against {other}'s {far}°"
        case DecidedBy.DISTANCE:
            near, far = pair(won.distance_cm, lost.distance_cm, 0)
            return f"it ties with {other} on aim and is nearer, {near} cm against {far}"
        case DecidedBy.PRIORITY:
            return f"it ties with {other} and has the higher priority, {winner.priority} against {loser.priority}"
    return f"it ties with {other} on everything and is listed first"


def _why_it_won(trace: Trace, winner: Candidate, world: World) -> str:
    if trace.decided_by is not DecidedBy.ONLY_CANDIDATE:
        return _beats(winner, trace.candidates[1], world)
    aimed_at = trace.candidate(trace.under_crosshair.part.actor) if trace.under_crosshair else None
    rejected = [aimed_at] if aimed_at and not aimed_at.passed else trace.candidates[1:]
    if winner.score.hit_kind is HitKind.NONE and rejected:
        nearest = min(rejected, key=lambda candidate: candidate.score.distance_cm)
        return (
            f"{_contact(winner.score)}, and {name_of(nearest.score.part, world)} is {rejection(nearest, trace, world)}"
        )
    return _contact(winner.score)


def _behind_a_wall(trace: Trace, pick: Candidate, world: World) -> str:
    """A clause for one that only the short circuit has let through."""
    seen, score = trace.under_crosshair, pick.score
    if not (seen and pick.sight_skipped) or seen.part.actor == pick.actor or score.hit_kind is HitKind.NONE:
        return ""
    if math.dist(trace.view.location, seen.point) > score.distance_cm - _TOUCHING_CM:
        return ""
    near_cm = trace.settings.tunable("ShortCircuitRadius")
    return f"; {name_of(seen.part, world)} is in front of it, but within {near_cm:g} cm the game does not test sight"


def _why_nothing(trace: Trace, world: World) -> str:
    seen, radius = trace.under_crosshair, trace.settings.radius_cm
    verdict = verdict_of(seen.part.actor, trace, world) if seen else None
    if seen and verdict is Verdict.OUT_OF_RANGE:
        distance = math.dist(trace.view.location, seen.point)
        return f"{seen.part.actor} is {distance:.0f} cm away, and the player reaches {radius:g} cm"
    if seen and verdict is Verdict.NOT_GATHERED:
        return f"{seen.part.actor} has an object type that is never gathered"
    if seen and (aimed_at := trace.candidate(seen.part.actor)) and aimed_at.score.part != seen.part:
        part = aimed_at.score.part
        return f"{part.actor} is judged by its {part.primitive}, which is {rejection(aimed_at, trace, world)}"
    if trace.candidates:
        best = max(trace.candidates, key=lambda candidate: candidate.score.aim_dot)
        return f"the nearest miss, {name_of(best.score.part, world)}, is {rejection(best, trace, world)}"
    scenery = f", and {seen.part.actor} is not interactable" if seen else ""
    return f"nothing interactable is within {radius:g} cm{scenery}"


def _refusal(check: ServerCheck) -> str:
    match check.refusal:
        case Outcome.NO_TARGET:
            return "it finds nothing from the pawn's eyes" if check.own_trace else "there is no target"
        case Outcome.OUT_OF_RANGE:
            distance, limit = pair(check.pivot_distance_cm or 0, check.limit_cm, 0)
            return f"the pawn is {distance} cm from the pivot, and the limit is {limit}"
        case Outcome.NOT_INTERACTABLE:
            return "the actor is not interactable"
    return f"no capability answers for {check.target}"


def focus_sentence(decision: Decision, world: World) -> str:
    """Who has the focus and why, for people."""
    trace, focus, server = decision.trace, decision.focus, decision.server
    if not decision.enabled:
        return "Nothing has the focus: the scene's features leave out Interaction."
    if trace.pick is None or trace.winner is None:
        return f"Nothing has the focus: {_why_nothing(trace, world)}."
    if focus is None or server is None:
        picked, why = name_of(trace.pick.score.part, world), _contact(trace.pick.score)
        return f"Nothing has the focus: {picked} wins because {why}, but it has no capability to offer."

    who, why = f"{name_of(focus.part, world)} has the focus", _why_it_won(trace, trace.winner, world)
    if trace.hysteresis is Hysteresis.KEPT and (limit := trace.keep_limit):
        who = f"{name_of(focus.part, world)} keeps the focus"
        why = (
            f"{name_of(trace.winner.score.part, world)} ranks first, but hysteresis keeps the focus where it is up to"
            f" {measured(limit, limit.value)}, and it is at {measured(limit, limit.of(trace.pick.score))}"
        )
    why += _behind_a_wall(trace, trace.pick, world)
    if server.refusal:
        return f"{who} ({why}), but the server would refuse E: {_refusal(server)}."
    if server.own_trace and server.target != focus.part:
        other = server.target and name_of(server.target, world)
        return f"{who} ({why}), but E would go to {other}: the server picks again from the pawn's eyes."
    return f"{who}: {why}."


def hysteresis_sentence(trace: Trace, world: World) -> str:
    """What hysteresis did, for people."""
    winner, limit, incumbent = trace.winner, trace.keep_limit, trace.candidate(trace.incumbent)
    if trace.incumbent is None:
        return "Nothing had the focus before, so there was nothing to keep."
    held = name_of_actor(trace.incumbent, trace, world)
    if trace.hysteresis is Hysteresis.INCUMBENT_LOST or not (winner and limit and incumbent):
        return f"{held} had the focus, but no longer passes the gates."
    if trace.hysteresis is Hysteresis.SAME_ACTOR:
        return f"{held} had the focus and still ranks first, so nothing had to be kept."
    first = name_of(winner.score.part, world)
    if trace.hysteresis is Hysteresis.CROSS_BUCKET:
        low, high = (bucket_name(each.score.hit_kind) for each in (incumbent, winner))
        return f"{held} is in the {low} bucket and {first} in {high}, and nothing is kept across buckets."
    return (
        f"{first} ranks first at {measured(limit, limit.of(winner.score))}, so {held} may keep the focus up to"
        f" {measured(limit, limit.value)}. It is at {measured(limit, limit.of(incumbent.score))}."
    )


def served_sentence(served: Served, world: World) -> str:
    """What the server did with the last press, for people."""
    check, sent = served.check, served.sent
    name = name_of(sent, world) if sent and sent.actor in world.actor_numbers else sent
    if check.refusal:
        return f"Sent {name}: {served.outcome}, {_refusal(check)}."
    instead = " instead" if check.own_trace and check.target != sent else ""
    return f"Sent {name}: the server ran {check.answer}{instead} ({served.outcome})."
