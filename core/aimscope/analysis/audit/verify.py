"""Puts a candidate finding to the full resolver, and words it. One that its view does not show is dropped."""

import math
from typing import NamedTuple

import numpy as np

from aimscope.analysis.audit.candidate_findings import CandidateFinding
from aimscope.analysis.audit.context import Layout
from aimscope.analysis.audit.findings import Code
from aimscope.analysis.reasons import Question, reason_for
from aimscope.explain.phrases import name_of, pair
from aimscope.gameplay.capability_selection import focus_number
from aimscope.gameplay.decision import Decision
from aimscope.gameplay.server import Outcome
from aimscope.geometry.overlap import closest_point
from aimscope.geometry.raycast import ray_body, raycast
from aimscope.geometry.transforms import ZERO, along, as_vec3, between
from aimscope.scene.world.flags import BLOCKS_SIGHT
from aimscope.scene.world.world import PrimitiveRef
from aimscope.search.fault_kinds import LOOSE_CM, OPAQUE, SEEN
from aimscope.targeting.trace import HitKind

_HANDLE_CM = 5.0
"""What is drawn this near to its collision, as a handle is, has not lost its collision."""
_ABOUT_LOOKS = (Code.LOOSE_BOUNDS, Code.FOCUS_STOLEN, Code.LOSES_TO_BACKGROUND)
_ON_A_CUBE = np.array([point for point in np.ndindex(5, 5, 5) if 0 in point or 4 in point]) / 2 - 1


class Fault(NamedTuple):
    """A confirmed finding, before it has advice."""

    code: Code
    problem: str
    subject: PrimitiveRef
    culprit: PrimitiveRef | None = None
    """A primitive of another actor that has a part in it."""
    victim: int | None = None
    """A member of the target that suffers, if that is not the subject."""


def _is_loose_however_it_is_turned(layout: Layout, row: int) -> bool:
    """Whether its own bounds are loose in places even before they are squared to the world."""
    world = layout.world
    frame, (center, extent) = world.frames.placed[row], world.primitives[row].geometry.bounds
    points = frame["location"] + ((center + _ON_A_CUBE * extent) * frame["scale"]) @ frame["rotation"].T
    own = world.numbers(world.part(row).actor)
    if np.abs(frame["rotation"]).max(axis=0).min() > 0.999:
        return True
    gaps = [
        min(math.dist(point, closest_point(layout.seen, each, point, 2 * LOOSE_CM)) for each in own)
        for point in map(as_vec3, points)
    ]
    return 10 * sum(gap > LOOSE_CM for gap in gaps) > len(gaps)


def _through_wall(
    layout: Layout, question: Question, decision: Decision, subject: PrimitiveRef, title: str
) -> Fault | None:
    world, eye, pick = layout.world, as_vec3(question.view.location), decision.trace.pick
    assert pick
    # Where sight was traced, the very point that it was traced to must be hidden.
    for point in (pick.score.point, world.middle_of(subject.actor))[: 1 + pick.sight_skipped]:
        length = math.dist(eye, point)
        row = raycast(layout.seen, OPAQUE, eye, along(ZERO, between(eye, point), 1 / (length or 1)), length - 0.05)[0]
        if row >= 0 and (cover := world.part(row)).actor != subject.actor:
            break
    else:
        return None
    start, geometry = f"{title} gets the focus through {name_of(cover, world)}", world.primitives[row].geometry
    if world.has_flag(row, BLOCKS_SIGHT) and pick.sight_skipped:
        return Fault(
            Code.THROUGH_WALL, f"{start}: at {pick.score.distance_cm:.0f} cm it is too near for a sight test.", subject
        )
    cause = (
        "has no collision there"
        if world.has_flag(row, BLOCKS_SIGHT)
        else "ignores Visibility"
        if geometry.collision
        else "has no collision"
    )
    return Fault(Code.THROUGH_WALL, f"{start}, which {cause}.", subject, cover)


def _taken_from_another(layout: Layout, code: Code, question: Question, decision: Decision) -> Fault | None:
    world, view, pick = layout.world, question.view, decision.trace.pick
    assert pick
    part, title = pick.score.part, name_of(pick.score.part, world)
    if code is Code.FOCUS_STOLEN:
        row = raycast(layout.seen, SEEN, as_vec3(view.location), view.forward, question.settings.radius_cm)[0]
        text = f"The crosshair is on {name_of(world.part(row), world)}, in plain sight,"
        text += f" but {title}, which is not drawn, gets the focus."
        return Fault(code, text, part, victim=row) if row >= 0 else None
    scores = [
        score for each in decision.trace.candidates for score in (each.score, *(other for other, _ in each.others))
    ]
    working = (
        each for each in scores if each.hit_kind is HitKind.COLLISION and focus_number(world, each.part.row) >= 0
    )
    if (victim := min(working, key=lambda score: score.distance_cm, default=None)) is None:
        return None
    text = f"{title} wins with no capability to offer,"
    text += f" so nothing has the focus although the crosshair is on {victim.part.actor}."
    return Fault(code, text, part, victim=victim.part.row)


def fault_for(layout: Layout, candidate: CandidateFinding, question: Question, decision: Decision) -> Fault | None:
    """The fault, if the decision at the candidate's view shows it."""
    world, name, code = layout.world, question.name, candidate.code
    trace, focus, server, focused = decision.trace, decision.focus, decision.server, question.is_met_by(decision)
    pick, subject = trace.pick, world.part(candidate.primitive)
    title = name_of(subject, world) if name.primitive else name.actor
    if code in _ABOUT_LOOKS and any(each.geometry.placeholder for each in world.actor(name.actor).primitives):
        return None  # What it looks like is not known.
    match code:
        case Code.UNREACHABLE if not focused:
            own = trace.candidate(name.actor)
            culprit = (
                own.blocker.part
                if own and own.blocker
                else pick.score.part
                if pick and pick.actor != name.actor
                else None
            )
            text = f"{title} gets the focus from nowhere. At the nearest miss, {reason_for(question, decision).text}"
            return Fault(code, text, subject, culprit)
        case Code.CUT_OFF:
            return Fault(code, f"No route leads to where {title} can be got: {candidate.detail}.", subject)
        case Code.LOCKED_AWAY:
            return Fault(code, f"{title} is locked away: {candidate.detail}.", subject)
        case Code.LEFT_BEHIND:
            return Fault(
                code, f"{title} lies in {candidate.detail} but does not move with it, so it cannot be got.", subject
            )
        case Code.SERVER_REFUSES if focused and pick and server and server.refusal is Outcome.OUT_OF_RANGE:
            distance, limit = pair(server.pivot_distance_cm or 0, server.limit_cm, 0)
            text = f"{title} lights up, but the server refuses E: the pawn is {distance} cm from its pivot"
            return Fault(code, f"{text}, and the limit is {limit}.", pick.score.part)
        case Code.FOCUS_SWALLOWED | Code.FOCUS_STOLEN if (
            pick and pick.actor == name.actor and bool(focus) == (code is Code.FOCUS_STOLEN)
        ):
            return _taken_from_another(layout, code, question, decision)
        case Code.LOSES_TO_BACKGROUND if pick and focus and pick.actor != name.actor:
            view = question.view
            seen = view.ahead(
                ray_body(layout.seen, subject.row, as_vec3(view.location), view.forward, pick.score.distance_cm)
            )
            if math.dist(seen, closest_point(world.space, subject.row, as_vec3(seen), math.inf)) <= _HANDLE_CM:
                return None
            text = f"The crosshair is on {name_of(subject, world)},"
            text += f" but {name_of(focus.part, world)}, behind it, gets the focus."
            return Fault(code, text, subject)
        case Code.THROUGH_WALL if focused:
            return _through_wall(layout, question, decision, subject, title)
        case Code.LOOSE_BOUNDS if focused and pick and pick.score.hit_kind is HitKind.BOUNDS:
            text = f"{name_of(pick.score.part, world)} takes the focus from thin air:"
            text += f" {candidate.figure:.0%} of its Bounds hits land over {LOOSE_CM:g} cm from anything visible of it"
            if _is_loose_however_it_is_turned(layout, pick.score.part.row):
                return Fault(code, f"{text}.", pick.score.part)
            if candidate.robs_another:
                return Fault(
                    code, f"{text}. Its bounds have grown by turning, and take aim from a neighbour.", pick.score.part
                )
        case Code.HARD_TO_AIM if focused and not candidate.figure:
            return Fault(code, f"{title} gets the focus only from aim well beside it, as here.", subject)
        case Code.HARD_TO_AIM if focused:
            spans = f"{min(candidate.figure, 1.9):.1f}°"
            return Fault(
                code, f"{title} is hard to aim at: from the best place, the aim that gets it spans {spans}.", subject
            )
    return None
