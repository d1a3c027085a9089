"""Runs the compiled rules over a World, and writes down what they found as a Trace."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from aimscope.game.pawn.ground import fault_of, terrain_of
from aimscope.game.pawn.streamed import streamed_parts
from aimscope.game.pawn.terrain import Terrain
from aimscope.game.targeting.hysteresis import keep_limit
from aimscope.game.targeting.ranking import resolve_in_full
from aimscope.game.targeting.scores import Gate, Hit, HysteresisOutcome, Parameters, ResolveContext, Test
from aimscope.game.targeting.trace import (
    Candidate,
    Caveat,
    Contest,
    DecidedBy,
    HitKind,
    Hysteresis,
    KeepLimit,
    LostOn,
    RayHit,
    Score,
    Trace,
    Verdict,
)
from aimscope.geometry.jit.decorators import Record
from aimscope.geometry.overlap import near_sphere, overlap_sphere
from aimscope.geometry.raycast import raycast
from aimscope.geometry.transforms import Pose, Vec3, along, as_vec3, between
from aimscope.scene.gaps import Gap
from aimscope.scene.model import Scene
from aimscope.scene.settings import Settings
from aimscope.scene.world.flags import BLOCKS_SIGHT, GATHERED, HAS_GAP, PLACEHOLDER
from aimscope.scene.world.world import World

_CROSSHAIR_REACH_IN_RADII = 5
_TOUCH_RANK = -1
"""Below every bucket."""
_REJECTIONS = {Gate.FAILED_AIM: Verdict.AIM_REJECTED, Gate.FAILED_SIGHT: Verdict.LOS_REJECTED}


def _deciding_step(winner: Record, loser: Record) -> DecidedBy:
    """Returns the first step of the ranking at which two scores differ."""
    closeness = DecidedBy.AIM if winner["hit"] == Hit.NONE else DecidedBy.HIT_DISTANCE
    steps = (DecidedBy.BUCKET, closeness, DecidedBy.DISTANCE, DecidedBy.PRIORITY, DecidedBy.ID)
    return steps[int(np.argmax(winner["key"] != loser["key"]))]


def _keep_limit(winner: Candidate, value: float, parameters: Parameters) -> KeepLimit:
    """Returns a hysteresis limit with its measure, which depends on how the winner was hit."""
    if winner.score.hit_kind is not HitKind.NONE:
        return KeepLimit("cm", value)
    return KeepLimit("aim dot" if parameters.ratio_hysteresis else "degrees", value)


def slot_of_incumbent(world: World, incumbent: str | None, settings: Settings) -> int:
    """Returns the incumbent actor's slot for compiled code: -1 for none, and an unused slot if it is unknown.

    Under `trace` there is none, since that picker has no hysteresis.
    """
    return -1 if incumbent is None or settings.is_trace else world.actor_slots.get(incumbent, len(world.actors))


class Resolver:
    """The game's targeting over one World. It owns scratch arrays, so each thread needs its own."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._terrain: tuple[Scene, Terrain] | None = None
        self._make_room()

    def _make_room(self) -> None:
        self._context = ResolveContext.of(self.world)
        self._scores = self._context.scores

    @property
    def terrain(self) -> Terrain:
        """Returns the World as the pawn meets it."""
        if (
            self._terrain is None
            or self._terrain[0] is not self.world.scene
            or self._terrain[1].space is not self.world.space
        ):
            self._terrain = self.world.scene, terrain_of(self.world)
        return self._terrain[1]

    def resolve(self, view: Pose, settings: Settings, incumbent: str | None = None) -> Trace:
        """Returns the trace of one pick from a view. `incumbent` is the id of the actor that has the focus."""
        if self._context.space is not self.world.space or self._context.pawn is not self.world.scene.player.pawn:
            self._make_room()
        world = self.world
        parameters = Parameters.of(settings)
        eye = as_vec3(view.location)
        count, triggers, winner_index, outcome, pick_index, limit = resolve_in_full(
            self._context, eye, view.forward, slot_of_incumbent(world, incumbent, settings), parameters
        )
        by_index = dict(self._candidates(view, count, winner_index))
        ranked, rejected = self._in_order(by_index)
        contest = None
        if not settings.is_trace:
            contest = self._contest({index: by_index[index] for index in ranked}, incumbent, parameters)
        has_hysteresis = not settings.is_trace and winner_index in by_index
        hysteresis = Hysteresis[HysteresisOutcome(outcome).name]
        if triggers:
            touched = self._touched(range(count, count + triggers), winner_index)
            by_index |= touched
            ranked += touched
            if hysteresis is Hysteresis.INCUMBENT_LOST and pick_index >= count:
                hysteresis = Hysteresis.SAME_ACTOR if touched[pick_index].actor == incumbent else hysteresis
        candidates = tuple(by_index[index] for index in (*ranked, *rejected))
        winner = by_index.get(winner_index)
        decided_by = None
        if len(ranked) > 1:
            decided_by = candidates[1].outranked_by
        elif winner:
            decided_by = DecidedBy.ONLY_CANDIDATE

        gaps = self._gaps_near(eye, parameters.radius)
        # It comes after the gaps, since both write to `blockers` and `_caveats` reads the overlaps from there.
        overlaps = overlap_sphere(
            world.space, parameters.channel or GATHERED, eye, parameters.radius, self._context.blockers
        )
        fault = fault_of(self.terrain, view)
        involved = [candidate.actor for candidate in candidates]
        involved += [candidate.blocker.primitive_ref.actor for candidate in candidates if candidate.blocker]
        streamed = streamed_parts(world.scene, involved)
        caveats = self._caveats(candidates, decided_by, overlaps, bool(gaps), bool(fault), bool(streamed))
        return Trace(
            view=view,
            settings=settings,
            overlaps=overlaps,
            candidates=candidates,
            winner=winner,
            decided_by=decided_by,
            incumbent=incumbent,
            hysteresis=hysteresis,
            keep_limit=_keep_limit(winner, limit, parameters) if winner and has_hysteresis else None,
            contest=contest,
            pick=by_index.get(pick_index),
            caveats=(*caveats, Caveat.ASSUMED_TRACE) if settings.is_trace_assumed else caveats,
            pose_fault=fault,
            gaps=gaps,
            streamed=streamed,
            under_crosshair=self._under_crosshair(view, parameters),
        )

    def _in_order(self, by_index: dict[int, Candidate]) -> tuple[list[int], list[int]]:
        """Returns the indices of the scores that passed the gates, best first, and of the rest in the scene's order."""
        scores = self._scores
        ranked = [index for index, candidate in by_index.items() if candidate.passed]
        ranked.sort(key=lambda index: scores["key"][index].tolist())
        rejected = [index for index, candidate in by_index.items() if not candidate.passed]
        rejected.sort(key=lambda index: self.world.space.order[scores["actor"][index]])
        return ranked, rejected

    def _score(self, view: Pose, record: Record) -> Score:
        return Score(
            self.world.primitive_ref(int(record["primitive"])),
            HitKind[Hit(record["hit"]).name],
            int(record["rank"]),
            as_vec3(record["closest"]) if record["hit"] == Hit.NONE else view.ahead(float(record["reach"])),
            float(record["distance"]),
            float(record["aim_dot"]),
        )

    def _blocker(self, view: Pose, record: Record, point: Vec3) -> RayHit:
        """Returns what hides a score that failed the sight gate, and where it cuts the line from the eye to `point`."""
        share = float(record["blocked_after"] / record["reach"])
        cut_at = along(view.location, between(view.location, point), share)
        return RayHit(self.world.primitive_ref(int(record["blocker"])), cut_at)

    def _candidates(self, view: Pose, count: int, winner_index: int) -> Iterator[tuple[int, Candidate]]:
        """Yields each actor's Candidate, after the index of the score that stands for it among the first `count`."""
        scores = self._scores
        actors = scores["actor"][:count].tolist()
        gates = scores["gate"][:count].tolist()
        for actor, group in groupby(range(count), key=actors.__getitem__):
            indices = list(group)
            chosen = next(index for index in indices if gates[index] != Gate.STOOD_ASIDE)
            others = [scores[index] for index in indices if index != chosen]
            record = scores[chosen]
            score = self._score(view, record)
            gate = Gate(gates[chosen])
            verdict = Verdict.WINNER if chosen == winner_index else _REJECTIONS.get(gate, Verdict.OUTRANKED)
            candidate = Candidate(
                score=score,
                verdict=verdict,
                priority=int(self.world.priorities[actor]),
                others=tuple((self._score(view, other), LostOn[Test(other["lost_on"]).name]) for other in others),
                sight_skipped=gate is Gate.PASSED_UNCHECKED,
                blocker=self._blocker(view, record, score.point) if gate is Gate.FAILED_SIGHT else None,
                outranked_by=_deciding_step(scores[winner_index], record) if verdict is Verdict.OUTRANKED else None,
            )
            yield chosen, candidate

    def _touched(self, indices: range, winner_index: int) -> dict[int, Candidate]:
        """Returns a Candidate for each actor that the pawn touches, best first, by the index of its trigger's score."""
        scores = self._scores
        passed = [index for index in indices if scores["gate"][index] == Gate.PASSED]
        lost_on = DecidedBy.DISTANCE if winner_index in indices else DecidedBy.BUCKET
        best_of_actor: dict[int, int] = {}
        for index in sorted(passed, key=lambda index: float(scores["reach"][index])):
            best_of_actor.setdefault(int(scores["actor"][index]), index)
        found = {}
        for actor, index in best_of_actor.items():
            record = scores[index]
            trigger = self.world.primitive_ref(int(record["primitive"]))
            found[index] = Candidate(
                score=Score(
                    trigger, HitKind.TOUCH, _TOUCH_RANK, as_vec3(record["closest"]), float(record["reach"]), 1.0
                ),
                verdict=Verdict.WINNER if index == winner_index else Verdict.OUTRANKED,
                priority=int(self.world.priorities[actor]),
                others=(),
                sight_skipped=False,
                blocker=None,
                outranked_by=None if index == winner_index else lost_on,
            )
        return found

    def _contest(self, ranked: dict[int, Candidate], incumbent: str | None, parameters: Parameters) -> Contest | None:
        """Returns the incumbent's score with that of its best rival in the same bucket, or None if it did not pass."""
        holder = next((candidate for candidate in ranked.values() if candidate.actor == incumbent), None)
        if holder is None:
            return None
        for index, rival in ranked.items():
            if rival is not holder and rival.score.rank == holder.score.rank:
                limit = keep_limit(self._scores, index, parameters)
                return Contest(holder.score, rival.score, _keep_limit(rival, limit, parameters))
        return Contest(holder.score, None, None)

    def _gaps_near(self, eye: Vec3, radius: float) -> tuple[tuple[str | None, Gap], ...]:
        """Returns the level's own gaps, and those within `radius` that can change an answer, each after its actor."""
        world = self.world
        slots = self._context.blockers
        count = near_sphere(world.space, HAS_GAP, eye, radius, slots)
        found: set[tuple[str | None, Gap]] = {(None, gap) for gap in world.scene.gaps}
        for slot in slots[:count].tolist():
            ref = world.primitive_ref(slot)
            for gap in world.actor(ref.actor).every_gap():
                if gap.changes_answers and gap.primitive in (None, ref.primitive):
                    found.add((ref.actor, gap._replace(primitive=None)))
        return tuple(sorted(found, key=lambda pair: (pair[0] or "", pair[1].code, pair[1].message)))

    def _caveats(
        self,
        candidates: tuple[Candidate, ...],
        decided_by: DecidedBy | None,
        overlaps: int,
        has_gaps: bool,
        is_impossible: bool,
        is_streamed: bool,
    ) -> tuple[Caveat, ...]:
        """Returns the caveats that apply, in the enum's order. `blockers` must still hold the `overlaps` slots."""
        inside = {candidate.score.hit_kind for candidate in candidates if candidate.score.distance_cm == 0}
        overlapping_flags = self.world.space.bodies["flags"][self._context.blockers[:overlaps]]
        applies = {
            Caveat.EYE_INSIDE_COLLISION: HitKind.COLLISION in inside,
            Caveat.EYE_INSIDE_BOUNDS: HitKind.BOUNDS in inside,
            Caveat.ID_TIEBREAK: decided_by is DecidedBy.ID,
            Caveat.PLACEHOLDER_GEOMETRY: (overlapping_flags & PLACEHOLDER).any(),
            Caveat.GAP: has_gaps,
            Caveat.IMPOSSIBLE_POSE: is_impossible,
            Caveat.STREAMED: is_streamed,
        }
        return tuple(caveat for caveat in Caveat if applies.get(caveat))

    def _under_crosshair(self, view: Pose, parameters: Parameters) -> RayHit | None:
        """Returns the first thing within a few reaches that blocks sight or the trace along the view, or None."""
        length = parameters.radius * _CROSSHAIR_REACH_IN_RADII
        blocking = parameters.channel or BLOCKS_SIGHT
        slot, reach = raycast(self.world.space, blocking, as_vec3(view.location), view.forward, length)
        return RayHit(self.world.primitive_ref(slot), view.ahead(reach)) if slot >= 0 else None


def verdict_of(actor_id: str, trace: Trace, world: World) -> Verdict:
    """Returns the trace's verdict on any actor, whether or not it was a candidate."""
    if candidate := trace.candidate(actor_id):
        return candidate.verdict
    if not world.holds(actor_id):
        return Verdict.NOT_GATHERED
    if not world.actor(actor_id).interactable:
        return Verdict.NOT_INTERACTABLE
    gatherable = any(world.has_flag(slot, trace.settings.pickable_flags) for slot in world.primitive_slots(actor_id))
    return Verdict.OUT_OF_RANGE if gatherable else Verdict.NOT_GATHERED
