"""Why one actor, or one primitive of it, has the focus or lacks it: a sentence, and the margin."""

import math
from typing import NamedTuple

from aimscope.analysis.why.near_misses import touch_miss_cm, trace_miss_cm
from aimscope.game.explain.phrases import cone_degrees, format_measure, format_nonzero, name_of
from aimscope.game.explain.sentence import focus_sentence, how_it_is_not_aimed_at
from aimscope.game.explain.table import why_not_this_primitive
from aimscope.game.gameplay.capability_selection import select_capability
from aimscope.game.gameplay.decision import Decision, decide
from aimscope.game.targeting.resolver import Resolver
from aimscope.game.targeting.trace import Candidate, DecidedBy, HitKind, KeepLimit, LostOn, Score, Trace, Verdict
from aimscope.geometry.overlap import closest_point
from aimscope.geometry.transforms import Pose, Vec3, as_vec3
from aimscope.scene.actors import Name
from aimscope.scene.channels import TRIGGER
from aimscope.scene.definitions.capability_types import UsedBy
from aimscope.scene.settings import Settings
from aimscope.scene.world.flags import TARGET_MESH
from aimscope.scene.world.world import PrimitiveRef, World

_FARTHEST_LOOK_CM = 800.0
"""Of something farther out of reach, only that is said."""
_NO_AIM_GATE = {"MinAimDot": -1.0}


class Question(NamedTuple):
    """What `why` is asked: one actor or primitive, from one view, under some settings."""

    resolver: Resolver
    name: Name
    view: Pose
    settings: Settings
    incumbent: str | None = None
    """The id of the actor that has the focus so far."""

    @property
    def world(self) -> World:
        """Returns the World that the question is about."""
        return self.resolver.world

    def asked_of(self, world: World) -> "Question":
        """Returns the same question about another World, with a resolver of its own."""
        return self._replace(resolver=Resolver(world))

    def decide(self) -> Decision:
        """Resolves the question's view with its settings and incumbent, and returns the decision."""
        return decide(self.resolver, self.view, self.settings, self.incumbent)

    def is_met_by(self, decision: Decision) -> bool:
        """Tells whether a decision gives the focus to the actor or primitive that is asked about.

        A primitive that is not a target mesh, such as a window's glass, need only be what was picked.
        """
        focus = decision.focus
        pick = decision.trace.pick
        if focus is None or pick is None or pick.actor != self.name.actor:
            return False
        if focus.part.answers_to(self.name):
            return True
        return pick.score.primitive_ref.answers_to(self.name) and not self._names_a_target_mesh()

    def _names_a_target_mesh(self) -> bool:
        named = self.world.primitives_named(self.name)
        return any(self.world.has_flag(primitive.slot, TARGET_MESH) for primitive in named)

    def gatherable_primitives(self) -> list[PrimitiveRef]:
        """Returns the primitives asked about that a resolve can gather.

        If there are none, as for a target mesh without collision, it returns those of the same actor that can be
        gathered and that pass the focus on to it.
        """
        world = self.world
        of_the_actor = world.primitives_named(Name(self.name.actor))
        is_touched = world.holds(self.name.actor) and world.actor(self.name.actor).used_by is UsedBy.TOUCH
        flags = TRIGGER if is_touched else self.settings.pickable_flags
        gatherable = [primitive for primitive in of_the_actor if world.has_flag(primitive.slot, flags)]
        named = [primitive for primitive in gatherable if primitive.answers_to(self.name)]
        if named:
            return named
        passing_it_on = []
        for primitive in gatherable:
            answer = select_capability(world, primitive)
            if answer and answer.part.name == self.name:
                passing_it_on.append(primitive)
        return passing_it_on

    def nearest_point(self) -> Vec3:
        """Returns the point nearest to the eye on the collision of `gatherable_primitives`, which must not be empty."""
        eye = as_vec3(self.view.location)
        space = self.world.space
        points = [closest_point(space, primitive.slot, eye, math.inf) for primitive in self.gatherable_primitives()]
        return min(points, key=lambda point: math.dist(eye, point))

    def distance_cm(self) -> float:
        """Returns the distance from the eye to `nearest_point`."""
        return math.dist(self.view.location, self.nearest_point())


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
        """Returns the text to show next to the focus sentence, which never repeats that sentence."""
        return self.beside_the_sentence or self.text


def _margin_amount(margin: Margin) -> str:
    """Formats a margin without its unit: centimetres as a whole number, and the rest with one decimal."""
    return format_nonzero(margin.value, 0 if margin.unit == "cm" else 1)


def _lead(ahead: Score, behind: Score, step: DecidedBy | LostOn | None) -> Margin | None:
    """Returns how far apart two scores are in what the deciding `step` compares, or None if it measures nothing."""
    # A LostOn equals the DecidedBy of the same name, since both are strings.
    if step == DecidedBy.AIM or (step == DecidedBy.BUCKET and behind.hit_kind is HitKind.NONE):
        return Margin(abs(behind.degrees_off - ahead.degrees_off), "degrees")
    if step in (DecidedBy.BUCKET, DecidedBy.HIT_DISTANCE, DecidedBy.DISTANCE):
        return Margin(abs(behind.distance_cm - ahead.distance_cm), "cm")
    return None


def _outranked_words(loser: Candidate, winner: Candidate, rival: str, amount: str) -> str:
    """Returns how a candidate lost to the winner, which is called `rival`, as words that follow the loser's name."""
    lost = loser.score
    won = winner.score
    surface = f"{rival}'s collision" if won.hit_kind is HitKind.COLLISION else f"{rival}'s bounds"
    is_eye_inside = won.distance_cm == 0
    match loser.outranked_by:
        case DecidedBy.BUCKET if lost.hit_kind is HitKind.NONE and is_eye_inside:
            return f"is {amount} degrees off the crosshair, and the eye is inside {surface}"
        case DecidedBy.BUCKET if lost.hit_kind is HitKind.NONE:
            return f"is {amount} degrees off the crosshair, which is on {surface}"
        case DecidedBy.BUCKET:
            when = "sooner, but" if lost.distance_cm < won.distance_cm else "later, and"
            return f"is hit {amount} cm {when} only on its bounds, while {rival} is hit on its collision"
        case DecidedBy.HIT_DISTANCE if is_eye_inside:
            return f"is hit at {amount} cm, but the eye is inside {surface}, which is a hit at 0"
        case DecidedBy.HIT_DISTANCE:
            return f"is hit {amount} cm later than {surface}"
        case DecidedBy.AIM:
            return f"is {amount} degrees farther off the crosshair than {rival}"
        case DecidedBy.DISTANCE:
            return f"ties with {rival} on aim, and is {amount} cm farther away"
        case DecidedBy.PRIORITY:
            return f"ties with {rival}, and has the lower priority, {loser.priority} against {winner.priority}"
        case _:
            return f"ties with {rival} on everything, and is listed later"


def _outranked(title: str, loser: Candidate, winner: Candidate, world: World) -> Reason:
    """Returns the reason for a candidate that passed the gates and ranks below the winner."""
    winning = winner.score.primitive_ref
    rival = name_of(winning, world)
    if loser.score.hit_kind is HitKind.TOUCH:
        return Reason(Verdict.OUTRANKED, f"The pawn touches {title}, but {rival} has the focus.")
    margin = _lead(winner.score, loser.score, loser.outranked_by)
    amount = _margin_amount(margin) if margin else ""
    text = f"{title} {_outranked_words(loser, winner, rival, amount)}."
    if world.primitives[winning.slot].geometry.unseen:
        text += f" {rival} is not drawn."
    if loser.outranked_by is DecidedBy.PRIORITY:
        margin = Margin(abs(winner.priority - loser.priority), "priority")
    return Reason(Verdict.OUTRANKED, text, margin)


def _never_gathered(question: Question, title: str) -> Reason:
    """Returns the reason for something whose collision is missing, or is of a type that the game does not gather."""
    world = question.world
    geometries = [world.primitives[primitive.slot].geometry for primitive in world.primitives_named(question.name)]
    if question.settings.is_trace and any(geometry.collision for geometry in geometries):
        channel = question.settings.trace_channel
        return Reason(Verdict.NOT_GATHERED, f"{title} is never met by the trace: its collision ignores {channel}.")
    object_types = {str(geometry.profile.object_type) for geometry in geometries if geometry.collision}
    cause = f"its object type is {' or '.join(sorted(object_types))}" if object_types else "it has no collision"
    return Reason(Verdict.NOT_GATHERED, f"{title} is never gathered: {cause}.")


def _not_in_the_running(question: Question, title: str) -> Reason:
    """Returns the reason for something that got no score: it is absent, not interactable, never gathered or too far."""
    world = question.world
    actor_id = question.name.actor
    if not world.holds(actor_id):
        return Reason(Verdict.NOT_GATHERED, f"{title} is not in the world now.")
    actor = world.actor(actor_id)
    if actor.used_by is UsedBy.OTHER:
        return Reason(Verdict.NOT_INTERACTABLE, f"{title} is not interactable: it {how_it_is_not_aimed_at(actor)}.")
    if not actor.interactable:
        return Reason(Verdict.NOT_INTERACTABLE, f"{title} is not interactable: it has no capability that answers E.")
    if not question.gatherable_primitives():
        return _never_gathered(question, title)
    if actor.used_by is UsedBy.TOUCH:
        gap = Margin(touch_miss_cm(world, question.gatherable_primitives(), question.view), "cm")
        text = f"{title} is used by touch, and the pawn is {_margin_amount(gap)} cm from its trigger."
        return Reason(Verdict.OUT_OF_RANGE, text, gap)
    radius = question.settings.radius_cm
    beyond = Margin(question.distance_cm() - radius, "cm")
    text = f"{title} is {_margin_amount(beyond)} cm beyond the player's reach of {radius:g} cm."
    return Reason(Verdict.OUT_OF_RANGE, text, beyond)


def _rejection(candidate: Candidate, trace: Trace, world: World) -> tuple[str, Margin]:
    """Returns why the sight gate or the aim gate rejected a candidate, as words that follow "it is", and the margin."""
    score = candidate.score
    if candidate.blocker:
        behind = Margin(math.dist(candidate.blocker.point, score.point), "cm")
        blocker = name_of(candidate.blocker.primitive_ref, world)
        return f"hidden by {blocker}, {_margin_amount(behind)} cm in front of it", behind
    if trace.settings.is_trace:
        primitives = [score.primitive_ref, *(other.primitive_ref for other, _ in candidate.others)]
        gap = Margin(trace_miss_cm(world, primitives, trace.view, trace.settings), "cm")
        return f"missed by the trace, by {_margin_amount(gap)} cm", gap
    outside = Margin(score.degrees_off - cone_degrees(trace), "degrees")
    return f"{_margin_amount(outside)} degrees outside the aim cone", outside


def _with_the_focus(question: Question, decision: Decision, candidate: Candidate, title: str) -> Reason:
    """Returns the reason for what has the focus, with a margin if the server or hysteresis sets one."""
    trace = decision.trace
    server = decision.server
    limit = trace.keep_limit
    if server and server.pivot_distance_cm and server.pivot_distance_cm > server.limit_cm:
        margin = Margin(server.pivot_distance_cm - server.limit_cm, "cm")
        brief = f"{title} has the focus, but is {_margin_amount(margin)} cm beyond the server's limit."
    elif candidate is not trace.winner and limit:
        margin = Margin(abs(limit.value - limit.of(candidate.score)), limit.measure)
        brief = f"{title} has the focus, {_margin_amount(margin)} {margin.unit} short of where hysteresis lets go."
    else:  # Its margin is the least change that loses the focus, which `margins` has to search for.
        margin = None
        brief = f"{title} has the focus."
    return Reason(candidate.verdict, focus_sentence(decision, question.world), margin, brief)


def _passed_over(title: str, score: Score, lost_on: LostOn, chosen: Score, question: Question, trace: Trace) -> Reason:
    """Returns the reason for a primitive whose actor is judged by another of its primitives, the `chosen`."""
    other = chosen.primitive_ref.primitive
    if trace.settings.is_trace and score.hit_kind is HitKind.NONE:
        gap = Margin(trace_miss_cm(question.world, [score.primitive_ref], trace.view, trace.settings), "cm")
        return Reason(Verdict.AIM_REJECTED, f"{title} is missed by the trace, by {_margin_amount(gap)} cm.", gap)
    if lost_on is LostOn.BUCKET and score.hit_kind is HitKind.NONE:
        words = f"is {format_nonzero(score.degrees_off)} degrees off the crosshair, which is on {other}"
    elif lost_on is LostOn.BUCKET:
        words = f"is hit only on its bounds, and {other} on its collision"
    else:
        words = f"is passed over for {other}: it is {why_not_this_primitive(score, lost_on, chosen)}"
    return Reason(Verdict.OUTRANKED, f"{title} {words}.", _lead(chosen, score, lost_on))


def _held_off(title: str, winner: Candidate, incumbent: Candidate, limit: KeepLimit) -> Reason:
    """Returns the reason for a winner that lacks the focus because hysteresis keeps the incumbent."""
    held = limit.of(incumbent.score)
    text = (
        f"{title} ranks first, but hysteresis keeps {incumbent.actor}"
        f" as far as {format_measure(limit, limit.value)},"
        f" and that is at {format_measure(limit, held)}."
    )
    return Reason(winner.verdict, text, Margin(abs(limit.value - held), limit.measure))


def _without_the_focus(title: str, candidate: Candidate, decision: Decision, world: World) -> Reason:
    """Returns the reason for a candidate that lacks the focus: a gate, hysteresis, a rival, or its capabilities."""
    trace = decision.trace
    if not candidate.passed:
        words, margin = _rejection(candidate, trace, world)
        return Reason(candidate.verdict, f"{title} is {words}.", margin)
    if candidate is not trace.pick:
        if candidate is trace.winner and trace.pick and trace.keep_limit:
            return _held_off(title, candidate, trace.pick, trace.keep_limit)
        if trace.winner:
            return _outranked(title, candidate, trace.winner, world)
    if not decision.enabled:
        return Reason(candidate.verdict, f"{title} wins, but the scene's features leave out Interaction.")
    instead = f"{decision.focus.part} answers for it" if decision.focus else "it has no capability to offer"
    return Reason(candidate.verdict, f"{title} wins, but {instead}.")


def reason_for(question: Question, decision: Decision) -> Reason:
    """Returns why the actor or primitive that a question asks about has the focus in a decision, or lacks it.

    It names only the first thing that stops it. `with_later_gates` adds the rest.
    """
    world = question.world
    name = question.name
    primitives = world.primitives_named(name)
    title = name_of(primitives[0], world) if name.primitive and primitives else name.actor
    candidate = decision.trace.candidate(name.actor)
    if candidate is None:
        return _not_in_the_running(question, title)
    if question.is_met_by(decision):
        return _with_the_focus(question, decision, candidate, title)

    chosen = candidate.score
    asked_about = question.gatherable_primitives()
    if chosen.primitive_ref not in asked_about:
        for score, lost_on in candidate.others:
            if score.primitive_ref in asked_about:
                return _passed_over(title, score, lost_on, chosen, question, decision.trace)
        return _not_in_the_running(question, title)
    if not name.primitive and candidate.others and not question.settings.is_trace:
        title = f"{title}, judged by its {chosen.primitive_ref.primitive},"
    return _without_the_focus(title, candidate, decision, world)


def _settings_past_each_gate(settings: Settings, reason: Reason) -> list[Settings]:
    """Returns ever laxer settings: the first get past the gate that `reason` names, and each next past one more."""
    if reason.verdict is Verdict.AIM_REJECTED and not settings.is_trace:
        return [settings.changed(_NO_AIM_GATE)]
    if reason.verdict is Verdict.OUT_OF_RANGE and reason.margin and reason.margin.value < _FARTHEST_LOOK_CM:
        in_reach = settings.changed(settings.reaching(settings.radius_cm + reason.margin.value + 1))
        return [in_reach, in_reach.changed(_NO_AIM_GATE)]
    return []


def with_later_gates(question: Question, reason: Reason) -> Reason:
    """Returns `reason` with a sentence and a verdict added for each later gate (aim, sight) that would also fail.

    Only a reason that is about the reach or the aim cone has later gates. Any other comes back as it is.
    """
    for settings in _settings_past_each_gate(question.settings, reason):
        trace = question._replace(settings=settings).decide().trace
        candidate = trace.candidate(question.name.actor)
        if candidate and not candidate.passed and candidate.verdict not in reason.also:
            words, _ = _rejection(candidate, trace, question.world)
            # A second distance, from a longer trace than the game has, would seem to contradict the first.
            is_missed = settings.is_trace and not candidate.blocker
            sentence = "The crosshair is not on it either." if is_missed else f"It is also {words}."
            reason = reason._replace(text=f"{reason.text} {sentence}", also=(*reason.also, candidate.verdict))
    return reason
