"""Why one actor, or one primitive of it, has the focus or lacks it: a sentence, and the margin."""

import math
from typing import NamedTuple

from aimscope.explain.phrases import cone_degrees, measured, name_of, pair
from aimscope.explain.sentence import focus_sentence
from aimscope.explain.table import why_not_this_primitive
from aimscope.gameplay.capability_selection import select_capability
from aimscope.gameplay.decision import Decision, decide
from aimscope.geometry.overlap import closest_point
from aimscope.geometry.transforms import Pose, Vec3, as_vec3
from aimscope.scene.names import Name
from aimscope.scene.settings import Settings
from aimscope.scene.world.flags import GATHERED, TARGET_MESH
from aimscope.scene.world.world import PrimitiveRef, World
from aimscope.targeting.resolver import Resolver
from aimscope.targeting.trace import Candidate, DecidedBy, HitKind, LostOn, Score, Trace, Verdict

_FARTHEST_LOOK_CM = 800.0
"""Of something farther out of reach, only that is said."""


class Question(NamedTuple):
    """What `why` is asked: one actor or primitive, from one view, under some settings."""

    resolver: Resolver
    name: Name
    view: Pose
    settings: Settings
    incumbent: str | None = None

    @property
    def world(self) -> World:
        return self.resolver.world

    def decide(self) -> Decision:
        return decide(self.resolver, self.view, self.settings, self.incumbent)

    def is_met_by(self, decision: Decision) -> bool:
        """A primitive that is not a target mesh, such as a window's glass, need only be what was picked."""
        focus, pick = decision.focus, decision.trace.pick
        if not (focus and pick and pick.actor == self.name.actor):
            return False
        return focus.part.answers_to(self.name) or (pick.score.part.answers_to(self.name) and not self._is_target_mesh)

    @property
    def _is_target_mesh(self) -> bool:
        return any(self.world.has_flag(part.row, TARGET_MESH) for part in self.world.parts(self.name))

    def gatherable_parts(self) -> list[PrimitiveRef]:
        """Those named; for a target mesh with no collision, the ones that answer for it."""
        world = self.world
        gatherable = [part for part in world.parts(Name(self.name.actor)) if world.has_flag(part.row, GATHERED)]
        named = [part for part in gatherable if part.answers_to(self.name)]
        answering = (
            part for part in gatherable if (answer := select_capability(world, part)) and answer.part.name == self.name
        )
        return named or list(answering)

    def nearest_point(self) -> Vec3:
        """Of `gatherable_parts`, which must not be empty."""
        eye = as_vec3(self.view.location)
        points = [closest_point(self.world.space, part.row, eye, math.inf) for part in self.gatherable_parts()]
        return min(points, key=lambda point: math.dist(eye, point))


class Margin(NamedTuple):
    """How far a value is from the threshold that decided."""

    value: float
    unit: str


class Reason(NamedTuple):
    """The verdict on a Question, as a sentence with its margin."""

    verdict: Verdict
    text: str
    margin: Margin | None = None
    beside_the_sentence: str = ""
    """For one with the focus, whose text is the sentence that is on show anyway: its margin in words."""
    also: tuple[Verdict, ...] = ()
    """The later gates that it would fail too."""

    @property
    def brief(self) -> str:
        return self.beside_the_sentence or self.text


def _amount(value: float, decimals: int = 1) -> str:
    return pair(value, 0, decimals)[0]


def _lead(ahead: Score, behind: Score, step: DecidedBy | LostOn | None) -> Margin | None:
    if step in (DecidedBy.HIT_DISTANCE, DecidedBy.DISTANCE):
        return Margin(behind.distance_cm - ahead.distance_cm, "cm")
    if step == DecidedBy.AIM or (step == DecidedBy.BUCKET and behind.hit_kind is HitKind.NONE):
        return Margin(behind.degrees_off - ahead.degrees_off, "degrees")
    return Margin(behind.distance_cm - ahead.distance_cm, "cm") if step == DecidedBy.BUCKET else None


def _outranked(title: str, loser: Candidate, winner: Candidate, world: World) -> Reason:
    lost, won, other = loser.score, winner.score, name_of(winner.score.part, world)
    margin = _lead(won, lost, loser.outranked_by)
    by = _amount(abs(margin.value), 1 if margin.unit == "degrees" else 0) if margin else ""
    where = "collision" if won.hit_kind is HitKind.COLLISION else "bounds"
    match loser.outranked_by:
        case DecidedBy.BUCKET if lost.hit_kind is HitKind.NONE:
            text = f"is {by} degrees off the crosshair, which is on {other}'s {where}"
            text = (
                text
                if won.distance_cm
                else f"is {by} degrees off the crosshair, and the eye is inside {other}'s {where}"
            )
        case DecidedBy.BUCKET:
            when = "sooner, but" if lost.distance_cm < won.distance_cm else "later, and"
            text = f"is hit {by} cm {when} only on its bounds, while {other} is hit on its collision"
        case DecidedBy.HIT_DISTANCE:
            text = f"is hit {by} cm later than {other}'s {where}"
            text = (
                text
                if won.distance_cm
                else f"is hit at {by} cm, but the eye is inside {other}'s {where}, which is a hit at 0"
            )
        case DecidedBy.AIM:
            text = f"is {by} degrees farther off the crosshair than {other}"
        case DecidedBy.DISTANCE:
            text = f"ties with {other} on aim, and is {by} cm farther away"
        case DecidedBy.PRIORITY:
            margin = Margin(winner.priority - loser.priority, "priority")
            text = f"ties with {other}, and has the lower priority, {loser.priority} against {winner.priority}"
        case _:
            text = f"ties with {other} on everything, and is listed later"
    margin = margin and margin._replace(value=abs(margin.value))
    undrawn = f" {other} is not drawn." * world.primitives[won.part.row].geometry.unseen
    return Reason(Verdict.OUTRANKED, f"{title} {text}.{undrawn}", margin)


def _not_in_the_running(question: Question, title: str) -> Reason:
    world, name = question.world, question.name
    if not world.holds(name.actor):
        return Reason(Verdict.NOT_GATHERED, f"{title} is not in the world now.")
    if not world.actor(name.actor).interactable:
        return Reason(Verdict.NOT_INTERACTABLE, f"{title} is not interactable: it has no capability that answers E.")
    if not question.gatherable_parts():
        kinds = {
            each.geometry.profile.object_type
            for part in world.parts(name)
            if (each := world.primitives[part.row]).geometry.collision
        }
        cause = f"its object type is {' or '.join(sorted(map(str, kinds)))}" if kinds else "it has no collision"
        return Reason(Verdict.NOT_GATHERED, f"{title} is never gathered: {cause}.")
    radius = question.settings.radius_cm
    beyond = math.dist(question.view.location, question.nearest_point()) - radius
    text = f"{title} is {_amount(beyond, 0)} cm beyond the player's reach of {radius:g} cm."
    return Reason(Verdict.OUT_OF_RANGE, text, Margin(beyond, "cm"))


def _rejected(title: str, candidate: Candidate, trace: Trace, world: World) -> Reason:
    score = candidate.score
    if candidate.blocker:
        gap = math.dist(candidate.blocker.point, score.point)
        text = f"{title} is hidden by {name_of(candidate.blocker.part, world)}, {_amount(gap, 0)} cm in front of it."
        return Reason(candidate.verdict, text, Margin(gap, "cm"))
    outside = score.degrees_off - cone_degrees(trace)
    return Reason(
        candidate.verdict, f"{title} is {_amount(outside)} degrees outside the aim cone.", Margin(outside, "degrees")
    )


def _with_the_focus(question: Question, decision: Decision, candidate: Candidate, title: str) -> Reason:
    trace, server, score = decision.trace, decision.server, candidate.score
    margin: Margin | None
    if server and server.pivot_distance_cm and server.pivot_distance_cm > server.limit_cm:
        margin, words = Margin(server.pivot_distance_cm - server.limit_cm, "cm"), "but is {} beyond the server's limit"
    elif candidate is not trace.winner and (limit := trace.keep_limit):
        margin, words = (
            Margin(abs(limit.value - limit.of(score)), limit.measure),
            "{} short of where hysteresis lets go",
        )
    else:  # Its margin is the least change that loses the focus, which `margins` has to search for.
        return Reason(candidate.verdict, focus_sentence(decision, question.world), None, f"{title} has the focus.")
    amount = margin and f"{_amount(margin.value, 0 if margin.unit == 'cm' else 1)} {margin.unit}"
    brief = f"{title} has the focus, {words.format(amount)}."
    return Reason(candidate.verdict, focus_sentence(decision, question.world), margin, brief)


def with_later_gates(question: Question, reason: Reason) -> Reason:
    """The reason, with each later gate that would stop it once that one let it through."""
    also, text, settings = [], reason.text, question.settings
    if reason.verdict is Verdict.OUT_OF_RANGE and reason.margin and reason.margin.value < _FARTHEST_LOOK_CM:
        settings = settings.changed({"InteractionRadius": settings.radius_cm + reason.margin.value + 1})
    elif reason.verdict is not Verdict.AIM_REJECTED:
        return reason
    for each in (settings, settings.changed({"MinAimDot": -1.0}))[reason.verdict is Verdict.AIM_REJECTED :]:
        trace = question._replace(settings=each).decide().trace
        if (
            (candidate := trace.candidate(question.name.actor))
            and not candidate.passed
            and candidate.verdict not in also
        ):
            also.append(candidate.verdict)
            text += " " + _rejected("It", candidate, trace, question.world).text.replace("It is", "It is also", 1)
    return reason._replace(text=text, also=tuple(also))


def reason_for(question: Question, decision: Decision) -> Reason:
    """Why the subject of the question has the focus in that decision, or lacks it."""
    world, name, trace = question.world, question.name, decision.trace
    parts, candidate = world.parts(name), trace.candidate(name.actor)
    title = name_of(parts[0], world) if name.primitive and parts else name.actor
    if candidate is None:
        return _not_in_the_running(question, title)
    if question.is_met_by(decision):
        return _with_the_focus(question, decision, candidate, title)

    chosen, own = candidate.score, question.gatherable_parts()
    if chosen.part not in own:
        lost = [(score, lost_on) for score, lost_on in candidate.others if score.part in own]
        if not lost:
            return _not_in_the_running(question, title)
        score, lost_on = lost[0]
        margin = _lead(chosen, score, lost_on)
        other = chosen.part.primitive
        text = f"is passed over for {other}: it is {why_not_this_primitive(score, lost_on, chosen)}"
        if lost_on is LostOn.BUCKET and score.hit_kind is HitKind.NONE:
            text = f"is {_amount(score.degrees_off)} degrees off the crosshair, which is on {other}"
        elif lost_on is LostOn.BUCKET:
            text = f"is hit only on its bounds, and {other} on its collision"
        return Reason(Verdict.OUTRANKED, f"{title} {text}.", margin and margin._replace(value=abs(margin.value)))
    if not name.primitive and candidate.others:
        title = f"{title}, judged by its {chosen.part.primitive},"
    if not candidate.passed:
        return _rejected(title, candidate, trace, world)
    if trace.pick and candidate is not trace.pick and candidate is trace.winner and (limit := trace.keep_limit):
        held = limit.of(trace.pick.score)
        text = (
            f"{title} ranks first, but hysteresis keeps {trace.pick.actor} as far as {measured(limit, limit.value)},"
            f" and that is at {measured(limit, held)}."
        )
        return Reason(candidate.verdict, text, Margin(abs(limit.value - held), limit.measure))
    if trace.winner and candidate is not trace.pick:
        return _outranked(title, candidate, trace.winner, world)
    if not decision.enabled:
        return Reason(candidate.verdict, f"{title} wins, but the scene's features leave out Interaction.")
    instead = f"{decision.focus.part} answers for it" if decision.focus else "it has no capability to offer"
    return Reason(candidate.verdict, f"{title} wins, but {instead}.")
