"""Puts a suspected finding to the full resolver, and words it. One that its view does not show is dropped."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from aimscope.analysis.advice.causes import is_oversized
from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.detectors import LOOSE_CM, SEEN
from aimscope.analysis.audit.suspected_findings import SuspectedFinding
from aimscope.analysis.audit.tables import AuditTables
from aimscope.analysis.why.reasons import Question, reason_for
from aimscope.game.explain.phrases import format_pair, name_of
from aimscope.game.gameplay.capability_selection import focus_slot
from aimscope.game.gameplay.decision import Decision
from aimscope.game.gameplay.server import Outcome
from aimscope.game.routes.doors import Door
from aimscope.game.targeting.trace import Caveat, HitKind, Trace
from aimscope.geometry.overlap import closest_point
from aimscope.geometry.raycast import ray_body, raycast
from aimscope.geometry.transforms import ZERO, Vec3, along, as_vec3, between
from aimscope.scene.actors import Name
from aimscope.scene.settings import Settings
from aimscope.scene.world.flags import BLOCKS_SIGHT
from aimscope.scene.world.world import PrimitiveRef, World

_HANDLE_CM = 5.0
"""What is drawn this near to its collision, as a handle is, has not lost its collision."""
_ABOUT_LOOKS = (Code.LOOSE_BOUNDS, Code.FOCUS_STOLEN, Code.LOSES_TO_BACKGROUND)
_ABOUT_ONE_VIEW = (
    *_ABOUT_LOOKS,
    Code.UNREACHABLE,
    Code.SERVER_REFUSES,
    Code.FOCUS_SWALLOWED,
    Code.TAKEN_WHILE_SHUT,
    Code.THROUGH_WALL,
    Code.HARD_TO_AIM,
)
"""The words of these tell what one resolve gives, so they must say how the doors stand."""
_ON_A_CUBE = np.array([point for point in np.ndindex(5, 5, 5) if 0 in point or 4 in point]) / 2 - 1
"""A grid of points on the faces of the cube from -1 to 1."""
_SQUARE_TO_THE_WORLD = 0.999
"""The least cosine between each axis of an unturned primitive and an axis of the world."""
_SHORT_OF_THE_POINT_CM = 0.05
_WIDEST_SPAN_SAID_DEGREES = 1.9
"""A span just short of easy must not be rounded up to it."""


class ConfirmedFinding(NamedTuple):
    """A finding's second stage: one that a full resolve has shown, with its words but no advice yet."""

    code: Code
    problem: str
    subject: PrimitiveRef
    culprit: PrimitiveRef | None = None
    """A primitive of another actor that has a part in it."""
    pokes: bool = False
    """Whether the subject's own collision pokes through what hides it."""
    victim: int | None = None
    """The slot of a member of the target that suffers, if that is not the subject."""
    in_the_way: Name | None = None
    """What `problem` names as hiding or outranking the target. For `focus-swallowed`, it is the target that suffers."""
    doors: tuple[Door, ...] = ()
    """The doors that are at their other end while it shows."""


def _is_loose_however_it_is_turned(tables: AuditTables, slot: int) -> bool:
    """Tells whether a primitive whose bounds are loose in the world would have loose bounds also if it were not turned.

    That is so if it stands square already, or if over a tenth of its own box is far from all that is visible.
    """
    world = tables.world
    frame = world.frames.placed[slot]
    if np.abs(frame["rotation"]).max(axis=0).min() > _SQUARE_TO_THE_WORLD:
        return True
    center, extent = world.primitives[slot].geometry.bounds
    points = frame["location"] + ((center + _ON_A_CUBE * extent) * frame["scale"]) @ frame["rotation"].T
    own_slots = world.primitive_slots(world.primitive_ref(slot).actor)
    loose_points = 0
    for point in map(as_vec3, points):
        slack = min(math.dist(point, closest_point(tables.seen, own, point, 2 * LOOSE_CM)) for own in own_slots)
        if slack > LOOSE_CM:
            loose_points += 1
    return 10 * loose_points > len(points)


def _cover(tables: AuditTables, eye: Vec3, points: Iterable[Vec3], actor: str) -> PrimitiveRef | None:
    """Returns the first opaque primitive, not of `actor`, that is drawn foremost between `eye` and one of `points`."""
    for point in points:
        length = math.dist(eye, point)
        direction = along(ZERO, between(eye, point), 1 / (length or 1))
        slot = tables.cover_on(eye, direction, length - _SHORT_OF_THE_POINT_CM)
        if slot >= 0 and tables.world.primitive_ref(slot).actor != actor:
            return tables.world.primitive_ref(slot)
    return None


def _why_sight_passes(cover: PrimitiveRef, world: World, settings: Settings) -> str:
    """Returns why a drawn primitive did not stop a trace of sight, as a clause such as "ignores Visibility"."""
    if world.has_flag(cover.slot, settings.trace_flags if settings.is_trace else BLOCKS_SIGHT):
        return "has no collision there"
    channel = settings.trace_channel if settings.is_trace else "Visibility"
    return f"ignores {channel}" if world.primitives[cover.slot].geometry.collision else "has no collision"


def _doubt_about(cover: PrimitiveRef, world: World) -> str:
    """Returns a further sentence that says why a cover may hide nothing after all, or "" if there is no such doubt."""
    project = world.scene.project
    paths = filter(None, world.primitives[cover.slot].geometry.materials.paths)
    doubt = next(filter(None, map(project.material_doubt, paths)), "") if project else ""
    return f" {name_of(cover, world)} may be see-through: a material of it {doubt}." if doubt else ""


def _state_in_words(doors: Iterable[Door], world: World) -> str:
    """Returns how some doors stand at their other end, as in "Chest/tray open and Gate shut"."""
    return " and ".join(f"{name_of(door.primitive_ref, world)} {'open' if door.opens else 'shut'}" for door in doors)


class _Trial:
    """One suspected finding and the decision at its view.

    The method for each code returns the finding in words if the decision shows it, and otherwise None.
    """

    def __init__(
        self, tables: AuditTables, suspected: SuspectedFinding, question: Question, decision: Decision
    ) -> None:
        self._tables = tables
        self._world = tables.world
        self._suspected = suspected
        self._question = question
        self._decision = decision
        self._actor = question.name.actor
        self._eye = as_vec3(question.view.location)
        self._pick = decision.trace.pick
        self._is_focused = question.is_met_by(decision)
        self._subject = self._world.primitive_ref(suspected.primitive)
        self._title = name_of(self._subject, self._world) if question.name.primitive else self._actor

    def unreachable(self) -> ConfirmedFinding | None:
        """Confirms that the target lacks the focus, and blames what blocks its sight or else what wins."""
        if self._is_focused:
            return None
        candidate = self._decision.trace.candidate(self._actor)
        culprit = None
        in_the_way = None
        if candidate and candidate.blocker:
            culprit = candidate.blocker.primitive_ref
            in_the_way = culprit.name
        elif self._pick and self._pick.actor != self._actor:
            culprit = self._pick.score.primitive_ref
            if candidate and candidate.passed:
                in_the_way = culprit.name
        reason = reason_for(self._question, self._decision).text
        problem = f"{self._title} gets the focus from nowhere. At the nearest miss, {reason}"
        return ConfirmedFinding(Code.UNREACHABLE, problem, self._subject, culprit, in_the_way=in_the_way)

    # These rest on the routes, which no single view can refute.

    def cut_off(self) -> ConfirmedFinding:
        problem = f"No route leads to where {self._title} can be got: {self._suspected.detail}."
        return ConfirmedFinding(Code.CUT_OFF, problem, self._subject)

    def undecided(self) -> ConfirmedFinding:
        problem = f"Whether {self._title} can be got is not known: {self._suspected.detail}."
        return ConfirmedFinding(Code.UNDECIDED, problem, self._subject)

    def locked_away(self) -> ConfirmedFinding:
        problem = f"{self._title} is locked away: {self._suspected.detail}."
        return ConfirmedFinding(Code.LOCKED_AWAY, problem, self._subject)

    def left_behind(self) -> ConfirmedFinding:
        problem = f"{self._title} lies in {self._suspected.detail} but does not move with it, so it cannot be got."
        return ConfirmedFinding(Code.LEFT_BEHIND, problem, self._subject)

    def server_refuses(self) -> ConfirmedFinding | None:
        """Confirms that the target has the focus, and that the server finds the pawn out of range."""
        server = self._decision.server
        if not (self._is_focused and self._pick and server and server.refusal is Outcome.OUT_OF_RANGE):
            return None
        distance, limit = format_pair(server.pivot_distance_cm or 0, server.limit_cm, 0)
        problem = (
            f"{self._title} lights up, but the server refuses E:"
            f" the pawn is {distance} cm from its pivot, and the limit is {limit}."
        )
        winner = self._pick.score.primitive_ref
        if self._world.primitives[winner.slot].geometry.unseen and len(self._world.primitive_slots(winner.actor)) > 1:
            problem += f" The focus is taken by {winner}, which is not drawn."
        return ConfirmedFinding(Code.SERVER_REFUSES, problem, winner)

    def focus_swallowed(self) -> ConfirmedFinding | None:
        """Confirms that the subject wins and gives no focus, although the ray hits a primitive that would give one."""
        if not self._pick or self._pick.actor != self._actor or self._decision.focus:
            return None
        scores = []
        for candidate in self._decision.trace.candidates:
            scores.append(candidate.score)
            scores += [score for score, _ in candidate.others]
        working = [
            score
            for score in scores
            if score.hit_kind is HitKind.COLLISION and focus_slot(self._world, score.primitive_ref.slot) >= 0
        ]
        if not working:
            return None
        victim = min(working, key=lambda score: score.distance_cm).primitive_ref
        winner = self._pick.score.primitive_ref
        problem = (
            f"{name_of(winner, self._world)} wins with no capability to offer,"
            f" so nothing has the focus although the crosshair is on {victim.actor}."
        )
        return ConfirmedFinding(Code.FOCUS_SWALLOWED, problem, winner, victim=victim.slot, in_the_way=victim.name)

    def focus_stolen(self) -> ConfirmedFinding | None:
        """Confirms that the subject, which is not drawn, has the focus while the crosshair is on something drawn."""
        if not (self._pick and self._pick.actor == self._actor and self._decision.focus):
            return None
        question = self._question
        victim, _ = raycast(self._tables.seen, SEEN, self._eye, question.view.forward, question.settings.radius_cm)
        if victim < 0:
            return None
        victim_actor = self._world.primitive_ref(victim).actor
        if not any(rival.actor == victim_actor and rival.passed for rival in self._decision.trace.candidates):
            return None  # It would not get the focus without the subject either.
        winner = self._pick.score.primitive_ref
        problem = (
            f"The crosshair is on {name_of(self._world.primitive_ref(victim), self._world)}, in plain sight,"
            f" but {name_of(winner, self._world)}, which is not drawn, gets the focus."
        )
        return ConfirmedFinding(Code.FOCUS_STOLEN, problem, winner, victim=victim)

    def loses_to_background(self) -> ConfirmedFinding | None:
        """Confirms that another actor has the focus while the crosshair is on the subject, far from its collision."""
        focus = self._decision.focus
        if not (self._pick and focus and self._pick.actor != self._actor):
            return None
        view = self._question.view
        slot = self._subject.slot
        seen = view.ahead(ray_body(self._tables.seen, slot, self._eye, view.forward, self._pick.score.distance_cm))
        if math.dist(seen, closest_point(self._world.space, slot, as_vec3(seen), math.inf)) <= _HANDLE_CM:
            return None
        problem = (
            f"The crosshair is on {name_of(self._subject, self._world)},"
            f" but {name_of(focus.part, self._world)}, behind it, gets the focus."
        )
        return ConfirmedFinding(Code.LOSES_TO_BACKGROUND, problem, self._subject)

    def through_wall(self) -> ConfirmedFinding | None:
        """Confirms that the target has the focus from behind something drawn and opaque, and says why sight passes."""
        world = self._world
        pick = self._pick
        if not (self._is_focused and pick):
            return None
        # Where sight was traced, the very point that it was traced to must be hidden.
        points = [pick.score.point]
        if pick.sight_skipped:
            points.append(world.middle_of(self._subject.actor))
        cover = _cover(self._tables, self._eye, points, self._subject.actor)
        if cover is None:
            return None
        doubt = _doubt_about(cover, world)
        winner = pick.score.primitive_ref
        nearest = closest_point(world.space, winner.slot, self._eye, math.inf)
        if is_oversized(world, winner) and not _cover(self._tables, self._eye, [nearest], winner.actor):
            problem = f"{self._title} gets the focus through {name_of(cover, world)}: its collision pokes through it."
            return ConfirmedFinding(Code.THROUGH_WALL, problem + doubt, winner, pokes=True)

        start = f"{self._title} gets the focus through {name_of(cover, world)}"
        if pick.sight_skipped and world.has_flag(cover.slot, BLOCKS_SIGHT):
            problem = f"{start}: at {pick.score.distance_cm:.0f} cm it is too near for a sight test."
            return ConfirmedFinding(Code.THROUGH_WALL, problem + doubt, self._subject)
        problem = f"{start}, which {_why_sight_passes(cover, world, self._question.settings)}."
        return ConfirmedFinding(Code.THROUGH_WALL, problem + doubt, self._subject, cover)

    def taken_while_shut(self) -> ConfirmedFinding | None:
        """Confirms that the target has the focus while what holds it is shut, and says how sight gets there."""
        world = self._world
        pick = self._pick
        if not (self._is_focused and pick):
            return None
        start = f"{self._title} gets the focus while {self._suspected.detail}"
        # The game would have stopped at this blocker, had it traced sight.
        length = math.dist(self._eye, pick.score.point)
        direction = along(ZERO, between(self._eye, pick.score.point), 1 / (length or 1))
        blocker, _ = raycast(world.space, BLOCKS_SIGHT, self._eye, direction, length - _SHORT_OF_THE_POINT_CM)
        if pick.sight_skipped and blocker >= 0 and world.primitive_ref(blocker).actor != self._subject.actor:
            problem = f"{start}: at {pick.score.distance_cm:.0f} cm it is too near for a sight test."
            return ConfirmedFinding(Code.TAKEN_WHILE_SHUT, problem, self._subject)
        cover = _cover(self._tables, self._eye, [pick.score.point], self._subject.actor)
        if cover is None:
            return ConfirmedFinding(Code.TAKEN_WHILE_SHUT, f"{start}, through a crack.", self._subject)
        why = _why_sight_passes(cover, world, self._question.settings)
        problem = f"{start}, through {name_of(cover, world)}, which {why}.{_doubt_about(cover, world)}"
        return ConfirmedFinding(Code.TAKEN_WHILE_SHUT, problem, self._subject, cover)

    def loose_bounds(self) -> ConfirmedFinding | None:
        """Confirms a win by a hit on the bounds. Bounds that only turning has loosened count if a neighbour suffers."""
        if not (self._is_focused and self._pick and self._pick.score.hit_kind is HitKind.BOUNDS):
            return None
        winner = self._pick.score.primitive_ref
        problem = (
            f"{name_of(winner, self._world)} takes the focus from thin air:"
            f" {self._suspected.figure:.0%} of its Bounds hits land over {LOOSE_CM:g} cm from anything visible of it."
        )
        if not _is_loose_however_it_is_turned(self._tables, winner.slot):
            if not self._suspected.robs_another:
                return None
            problem += " Its bounds have grown by turning, and take aim from a neighbour."
        return ConfirmedFinding(Code.LOOSE_BOUNDS, problem, winner)

    def hard_to_aim(self) -> ConfirmedFinding | None:
        """Confirms that the target has the focus at its best view."""
        if not self._is_focused:
            return None
        if self._suspected.figure:
            span = min(self._suspected.figure, _WIDEST_SPAN_SAID_DEGREES)
            problem = f"{self._title} is hard to aim at: from the best place, the aim that gets it spans {span:.1f}°."
        else:
            problem = f"{self._title} gets the focus only from aim well beside it, as here."
        return ConfirmedFinding(Code.HARD_TO_AIM, problem, self._subject)


_CONFIRMERS: dict[Code, Callable[[_Trial], ConfirmedFinding | None]] = {
    Code.UNREACHABLE: _Trial.unreachable,
    Code.LOCKED_AWAY: _Trial.locked_away,
    Code.SERVER_REFUSES: _Trial.server_refuses,
    Code.FOCUS_SWALLOWED: _Trial.focus_swallowed,
    Code.CUT_OFF: _Trial.cut_off,
    Code.LEFT_BEHIND: _Trial.left_behind,
    Code.UNDECIDED: _Trial.undecided,
    Code.FOCUS_STOLEN: _Trial.focus_stolen,
    Code.LOSES_TO_BACKGROUND: _Trial.loses_to_background,
    Code.TAKEN_WHILE_SHUT: _Trial.taken_while_shut,
    Code.THROUGH_WALL: _Trial.through_wall,
    Code.LOOSE_BOUNDS: _Trial.loose_bounds,
    Code.HARD_TO_AIM: _Trial.hard_to_aim,
}


def confirm(
    tables: AuditTables, suspected: SuspectedFinding, question: Question, decision: Decision
) -> ConfirmedFinding | None:
    """Returns the suspected finding as a confirmed one if `decision`, made at its view, shows it; otherwise None.

    The tables, the question and the decision must be of the World with the finding's doors moved.
    """
    actor = tables.world.actor(question.name.actor)
    if suspected.code in _ABOUT_LOOKS and any(primitive.geometry.placeholder for primitive in actor.primitives):
        return None  # What it looks like is not known.
    confirmed = _CONFIRMERS[suspected.code](_Trial(tables, suspected, question, decision))
    if confirmed is None or not suspected.doors:
        return confirmed
    problem = confirmed.problem
    if suspected.code in _ABOUT_ONE_VIEW:
        problem += f" This is with {_state_in_words(suspected.doors, tables.world)}."
    return confirmed._replace(problem=problem, doors=suspected.doors)


def _is_unknown(name: Name, trace: Trace, world: World) -> bool:
    """Tells whether the trace met a gap or a stand-in box on one actor or primitive."""
    actor = world.actor(name.actor)
    primitives = [primitive for primitive in actor.primitives if name.primitive in (None, primitive.id)]
    if Caveat.PLACEHOLDER_GEOMETRY in trace.caveats and any(primitive.geometry.placeholder for primitive in primitives):
        return True
    own = (gap for gap in actor.every_gap() if name.primitive is None or gap.primitive in (None, name.primitive))
    return any((actor.id, gap._replace(primitive=None)) in trace.gaps for gap in own)


def is_in_doubt(names: Iterable[Name], trace: Trace, world: World) -> bool:
    """Tells whether the trace met a gap or a stand-in box on any of the actors or primitives that a finding names."""
    return any(_is_unknown(name, trace, world) for name in names)
