"""Who has the focus and why, in one sentence; and what hysteresis and the server did."""

import math

from aimscope.game.explain.phrases import (
    bucket_name,
    first_few,
    format_measure,
    format_pair,
    name_of,
    name_of_actor,
    rejection,
)
from aimscope.game.gameplay.decision import Decision
from aimscope.game.gameplay.server import Outcome, ServerCheck
from aimscope.game.gameplay.state import Served
from aimscope.game.targeting.resolver import verdict_of
from aimscope.game.targeting.trace import Candidate, DecidedBy, HitKind, Hysteresis, Score, Trace, Verdict
from aimscope.scene.actors import Actor
from aimscope.scene.definitions.capability_types import UsedBy
from aimscope.scene.world.world import World

_TOUCHING_CM = 0.01


def _contact(score: Score) -> str:
    """Returns a clause on how the crosshair meets a primitive."""
    if score.hit_kind is HitKind.TOUCH:
        return "the pawn touches it"
    if score.hit_kind is HitKind.NONE:
        return f"it is {score.degrees_off:.1f}° off the crosshair, inside the aim cone"
    what = "collision" if score.hit_kind is HitKind.COLLISION else "bounds"
    if score.distance_cm == 0:
        return f"the eye is inside its {what}"
    return f"the crosshair is on its {what}, {score.distance_cm:.0f} cm away"


def _beats(winner: Candidate, loser: Candidate, world: World) -> str:
    """Returns a clause on the comparison in which the winner beat the loser."""
    won, lost = winner.score, loser.score
    other = name_of(lost.primitive_ref, world)
    match loser.outranked_by:
        case DecidedBy.BUCKET if lost.hit_kind is HitKind.NONE:
            return f"{_contact(won)}, and {other} is only near the crosshair"
        case DecidedBy.BUCKET:
            nearer = "nearer " if lost.distance_cm < won.distance_cm else ""
            return f"a Collision hit outranks {other}'s {nearer}Bounds hit"
        case DecidedBy.HIT_DISTANCE:
            near, far = format_pair(won.distance_cm, lost.distance_cm, 0)
            merged = ", and under merged-hits that is all that counts" if won.hit_kind is not lost.hit_kind else ""
            return f"its {won.hit_kind} hit at {near} cm comes before {other}'s {lost.hit_kind} hit at {far} cm{merged}"
        case DecidedBy.AIM:
            near, far = format_pair(won.degrees_off, lost.degrees_off)
            return f"it is nearest the crosshair, {near}° off against {other}'s {far}°"
        case DecidedBy.DISTANCE:
            near, far = format_pair(won.distance_cm, lost.distance_cm, 0)
            return f"it ties with {other} on aim and is nearer, {near} cm against {far}"
        case DecidedBy.PRIORITY:
            return f"it ties with {other} and has the higher priority, {winner.priority} against {loser.priority}"
    return f"it ties with {other} on everything and is listed first"


def _why_it_won(trace: Trace, winner: Candidate, world: World) -> str:
    """Returns a clause on why the winner won, against the runner-up if there is one."""
    score = winner.score
    if trace.settings.is_trace and score.hit_kind is HitKind.COLLISION:
        where = f"after {score.distance_cm:.0f} cm" if score.distance_cm else "where it begins"
        return f"the trace meets it first, {where}"
    if trace.decided_by is not DecidedBy.ONLY_CANDIDATE and trace.candidates[1] not in trace.touched:
        return _beats(winner, trace.candidates[1], world)
    aimed_at = trace.candidate(trace.under_crosshair.primitive_ref.actor) if trace.under_crosshair else None
    failed = [candidate for candidate in trace.candidates if not candidate.passed]
    rejected = [aimed_at] if aimed_at and not aimed_at.passed else failed
    if winner.score.hit_kind is HitKind.NONE and rejected:
        nearest = min(rejected, key=lambda candidate: candidate.score.distance_cm)
        name = name_of(nearest.score.primitive_ref, world)
        return f"{_contact(winner.score)}, and {name} is {rejection(nearest, trace, world)}"
    return _contact(winner.score)


def _behind_a_wall(trace: Trace, pick: Candidate, world: World) -> str:
    """Returns a clause for a hidden pick that only the short circuit let through, and otherwise ""."""
    seen = trace.under_crosshair
    score = pick.score
    if not (seen and pick.sight_skipped) or seen.primitive_ref.actor == pick.actor or score.hit_kind is HitKind.NONE:
        return ""
    if math.dist(trace.view.location, seen.point) > score.distance_cm - _TOUCHING_CM:
        return ""
    near_cm = trace.settings.tunable("ShortCircuitRadius")
    blocker = name_of(seen.primitive_ref, world)
    return f"; {blocker} is in front of it, but within {near_cm:g} cm the game does not test sight"


def _what_is_hidden(trace: Trace, world: World) -> str:
    """Returns a clause on what hides the nearest candidate that the crosshair is on, or "" if none is hidden."""
    hidden = [
        (candidate.score, candidate.blocker.primitive_ref)
        for candidate in trace.candidates
        if candidate.blocker and candidate.score.hit_kind is not HitKind.NONE
    ]
    if not hidden:
        return ""
    score, blocker = min(hidden, key=lambda pair: pair[0].distance_cm)
    return f"{name_of(blocker, world)} hides {name_of(score.primitive_ref, world)}"


def _why_the_trace_fails(trace: Trace, world: World) -> str:
    """Returns a clause on why the picker `trace` gives nothing the focus."""
    if hiding := _what_is_hidden(trace, world):
        return f"{hiding} from the trace"
    settings = trace.settings
    if seen := trace.under_crosshair:
        actor = world.actor(seen.primitive_ref.actor)
        distance = math.dist(trace.view.location, seen.point)
        if actor.used_by is UsedBy.AIM:
            return f"{actor.id} is {distance:.0f} cm away, and the trace reaches {settings.radius_cm:g} cm"
        if distance <= settings.radius_cm:
            return f"the trace stops at {actor.id}, which {how_it_is_not_aimed_at(actor)}"
    return f"the trace meets nothing on {settings.trace_channel} within {settings.radius_cm:g} cm"


def how_it_is_not_aimed_at(actor: Actor) -> str:
    """Returns why aim cannot give an actor the focus, as words that follow its name."""
    if actor.used_by is UsedBy.TOUCH:
        return "is used by touch"
    if actor.used_by is UsedBy.OTHER:
        return f"is set off by {first_few(actor.set_off_by) or 'something else'}"
    return "is not interactable"


def _why_nothing(trace: Trace, world: World) -> str:
    """Returns a clause on why no candidate passed the gates."""
    if trace.settings.is_trace:
        return _why_the_trace_fails(trace, world)
    seen = trace.under_crosshair
    radius = trace.settings.radius_cm
    seen_actor = world.actor(seen.primitive_ref.actor) if seen else None
    is_aimed_at = seen_actor is not None and seen_actor.used_by is UsedBy.AIM
    verdict = verdict_of(seen.primitive_ref.actor, trace, world) if seen and is_aimed_at else None
    if seen and verdict is Verdict.OUT_OF_RANGE:
        distance = math.dist(trace.view.location, seen.point)
        return f"{seen.primitive_ref.actor} is {distance:.0f} cm away, and the player reaches {radius:g} cm"
    if seen and verdict is Verdict.NOT_GATHERED:
        return f"{seen.primitive_ref.actor} has an object type that is never gathered"
    aimed_at = trace.candidate(seen.primitive_ref.actor) if seen else None
    if seen and aimed_at and aimed_at.score.primitive_ref != seen.primitive_ref:
        judged = aimed_at.score.primitive_ref
        why = f"{judged.actor} is judged by its {judged.primitive}, which is {rejection(aimed_at, trace, world)}"
        hiding = _what_is_hidden(trace, world)
        return f"{hiding}, and {why}" if hiding else why
    if trace.candidates:
        best = max(trace.candidates, key=lambda candidate: candidate.score.aim_dot)
        return f"the nearest miss, {name_of(best.score.primitive_ref, world)}, is {rejection(best, trace, world)}"
    scenery = f", and {seen_actor.id} {how_it_is_not_aimed_at(seen_actor)}" if seen_actor else ""
    return f"nothing interactable is within {radius:g} cm{scenery}"


def _refusal(check: ServerCheck) -> str:
    """Returns a clause on why the server refuses a request."""
    match check.refusal:
        case Outcome.NO_TARGET:
            return "it finds nothing from the pawn's eyes" if check.own_trace else "there is no target"
        case Outcome.OUT_OF_RANGE:
            distance, limit = format_pair(check.pivot_distance_cm or 0, check.limit_cm, 0)
            return f"the pawn is {distance} cm from the pivot, and the limit is {limit}"
        case Outcome.NOT_INTERACTABLE:
            return "the actor is not interactable"
    return f"no capability answers for {check.target}"


def focus_sentence(decision: Decision, world: World) -> str:
    """Returns one sentence on who has the focus and why, and on a refusal or another pick by the server."""
    trace = decision.trace
    focus = decision.focus
    server = decision.server
    if not decision.enabled:
        return "Nothing has the focus: the scene's features leave out Interaction."
    if trace.pick is None or trace.winner is None:
        return f"Nothing has the focus: {_why_nothing(trace, world)}."
    if focus is None or server is None:
        picked = name_of(trace.pick.score.primitive_ref, world)
        why = _contact(trace.pick.score)
        return f"Nothing has the focus: {picked} wins because {why}, but it has no capability to offer."

    limit = trace.keep_limit
    if trace.hysteresis is Hysteresis.KEPT and limit:
        who = f"{name_of(focus.part, world)} keeps the focus"
        why = (
            f"{name_of(trace.winner.score.primitive_ref, world)} ranks first,"
            " but hysteresis keeps the focus where it is up to"
            f" {format_measure(limit, limit.value)}, and it is at {format_measure(limit, limit.of(trace.pick.score))}"
        )
    else:
        who = f"{name_of(focus.part, world)} has the focus"
        why = _why_it_won(trace, trace.winner, world)
    why += _behind_a_wall(trace, trace.pick, world)
    if others := [candidate.actor for candidate in trace.touched if candidate is not trace.pick]:
        why += f"; the pawn also touches {first_few(others)}"
    if server.refusal:
        return f"{who} ({why}), but the server would refuse E: {_refusal(server)}."
    if server.own_trace and server.target != focus.part:
        other = name_of(server.target, world) if server.target else None
        return f"{who} ({why}), but E would go to {other}: the server picks again from the pawn's eyes."
    return f"{who}: {why}."


def hysteresis_sentence(trace: Trace, world: World) -> str:
    """Returns a sentence or two on what hysteresis did with the actor that had the focus before."""
    winner = trace.winner
    limit = trace.keep_limit
    incumbent = trace.candidate(trace.incumbent)
    if trace.settings.is_trace:
        return "The picker trace has no hysteresis."
    if trace.incumbent is None:
        return "Nothing had the focus before, so there was nothing to keep."
    held = name_of_actor(trace.incumbent, trace, world)
    if incumbent in trace.touched:
        return f"{held} had the focus by touch, which has no hysteresis."
    if trace.hysteresis is Hysteresis.INCUMBENT_LOST or not (winner and limit and incumbent):
        return f"{held} had the focus, but no longer passes the gates."
    if trace.hysteresis is Hysteresis.SAME_ACTOR:
        return f"{held} had the focus and still ranks first, so nothing had to be kept."
    first = name_of(winner.score.primitive_ref, world)
    if trace.hysteresis is Hysteresis.CROSS_BUCKET:
        low = bucket_name(incumbent.score.hit_kind)
        high = bucket_name(winner.score.hit_kind)
        return f"{held} is in the {low} bucket and {first} in {high}, and nothing is kept across buckets."
    return (
        f"{first} ranks first at {format_measure(limit, limit.of(winner.score))}, so {held} may keep the focus up to"
        f" {format_measure(limit, limit.value)}. It is at {format_measure(limit, limit.of(incumbent.score))}."
    )


def served_sentence(served: Served, world: World) -> str:
    """Returns one sentence on what was sent to the server, and what the server did with it."""
    check = served.check
    sent = served.sent
    name = name_of(sent, world) if sent and sent.actor in world.actor_slots else sent
    if check.refusal:
        return f"Sent {name}: {served.outcome}, {_refusal(check)}."
    instead = " instead" if check.own_trace and check.target != sent else ""
    return f"Sent {name}: the server ran {check.answer}{instead} ({served.outcome})."
