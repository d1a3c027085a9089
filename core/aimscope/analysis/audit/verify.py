"""Puts a candidate finding to the full resolver, and words it. One that its view does not show is dropped."""

import math

import numpy as np

from aimscope.analysis.audit.candidate_findings import CandidateFinding
from aimscope.analysis.audit.findings import Code
from aimscope.analysis.reasons import Question, reason_for
from aimscope.explain.phrases import name_of, pair
from aimscope.gameplay.capability_selection import focus_number
from aimscope.gameplay.decision import decide
from aimscope.gameplay.server import Outcome
from aimscope.geometry.transforms import Pose, as_vec3
from aimscope.scene.names import Name
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import World
from aimscope.search.fault_kinds import LOOSE_CM
from aimscope.targeting.resolver import Resolver
from aimscope.targeting.trace import HitKind, Verdict

_NEAR_THE_MIDDLE_CM = 25.0
_ABOUT_A_MISS = {
    Verdict.OUT_OF_RANGE: " Move it nearer to where the player can stand.",
    Verdict.LOS_REJECTED: " Move it clear, or stop that blocking Visibility.",
    Verdict.OUTRANKED: " Move it clear of that.",
    Verdict.NOT_GATHERED: " Give it collision of a type that is gathered, such as WorldDynamic.",
}


def view_from_afar(world: World, primitive: int, settings: Settings) -> Pose:
    body = world.space.bodies[primitive]
    facing = Pose(as_vec3(body["bounds_center"]), (-20.0, 0.0, 0.0))
    return facing._replace(location=facing.ahead(-float(body["bounds_extent"].sum()) - 1.5 * settings.radius_cm))


def _about_the_pivot(world: World, actor: str) -> str:
    off_center = math.dist(world.middle_of(actor), world.pivot(actor)) > _NEAR_THE_MIDDLE_CM
    return "Move the pivot to its middle." if off_center else "Split it into smaller actors."


def _about_the_bounds(world: World, number: int) -> str:
    if world.primitives[number].geometry.has_own_bounds:
        return "Tighten its bounds."
    if np.abs(world.frames.placed[number]["rotation"]).max(axis=0).min() < 0.999:
        return "Bounds grow as a thing turns: set it square to the world, or trim what sticks out."
    return "Its bounds are the box around all of it: trim what sticks out, or accept this if it is simply round."


def message_for(
    candidate: CandidateFinding, name: Name, view: Pose, resolver: Resolver, settings: Settings
) -> str | None:
    world, question = resolver.world, Question(resolver, name, view, settings)
    decision = question.decide()
    trace, focus, server, focused = decision.trace, decision.focus, decision.server, question.is_met_by(decision)
    pick, title = trace.pick, name_of(world.part(candidate.primitive), world) if name.primitive else name.actor
    match candidate.code:
        case Code.UNREACHABLE if not focused:
            nearest = "At the nearest miss," if candidate.view else "The pawn can stand nowhere near it. From here,"
            reason = reason_for(question, decision)
            return (
                f"{title} gets the focus from nowhere. {nearest} {reason.text}{_ABOUT_A_MISS.get(reason.verdict, '')}"
            )
        case Code.SERVER_REFUSES if focused and server and server.refusal is Outcome.OUT_OF_RANGE:
            distance, limit = pair(server.pivot_distance_cm or 0, server.limit_cm, 0)
            return (
                f"{title} lights up, but the server refuses E: the pawn is {distance} cm from its pivot, and the limit"
                f" is {limit}. {_about_the_pivot(world, name.actor)}"
            )
        case Code.FOCUS_SWALLOWED if pick and not focus and pick.actor == name.actor:
            scores = [
                score for each in trace.candidates for score in (each.score, *(other for other, _ in each.others))
            ]
            working = (
                each
                for each in scores
                if each.hit_kind is HitKind.COLLISION and focus_number(world, each.part.row) >= 0
            )
            if victim := min(working, key=lambda score: score.distance_cm, default=None):
                return (
                    f"{name.actor} wins with no capability to offer, so nothing has the focus although the crosshair is"
                    f" on {victim.part.actor}. Move or shrink {pick.score.part}, or give it an object type of its own,"
                    " which the player does not gather."
                )
        case Code.LOSES_TO_BACKGROUND if pick and focus and pick.actor != name.actor:
            return (
                f"The crosshair is on {title}, but {name_of(focus.part, world)}, behind it, gets the focus."
                f" Give {name_of(world.part(candidate.primitive), world)} collision where it is visible."
            )
        case Code.THROUGH_WALL if focused and pick and pick.sight_skipped:
            checked = decide(resolver, view, settings.changed({"ShortCircuitRadius": 0.0})).trace.candidate(name.actor)
            if checked and checked.blocker:
                return (
                    f"{title} gets the focus through {checked.blocker.part.actor}:"
                    f" at {pick.score.distance_cm:.0f} cm it is too near for a sight test. Keep it over"
                    f" {settings.tunable('ShortCircuitRadius'):g} cm from where the camera can be on the other side."
                )
        case Code.LOOSE_BOUNDS if focused and pick and pick.score.hit_kind is HitKind.BOUNDS:
            return (
                f"{title} takes the focus from thin air: {candidate.figure:.0%} of its Bounds hits land over"
                f" {LOOSE_CM:g} cm from anything visible of it. {_about_the_bounds(world, pick.score.part.row)}"
            )
        case Code.HARD_TO_AIM if focused and not candidate.figure:
            return f"{title} gets the focus only from aim well beside it, as here. Move it clear of its rivals."
        case Code.HARD_TO_AIM if focused:
            return (
                f"{title} is hard to aim at: from the best place, the aim that gets it spans"
                f" {min(candidate.figure, 1.9):.1f}°. Give it larger collision, or move it clear of its rivals."
            )
    return None
