"""Runs the compiled rules over a World, and writes down what they found as a Trace."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from aimscope.geometry.jit import Record
from aimscope.geometry.overlap import near_sphere, overlap_sphere
from aimscope.geometry.raycast import raycast
from aimscope.geometry.transforms import Pose, Vec3, along, as_vec3, between
from aimscope.navigation.ground import fault_of, terrain_of
from aimscope.navigation.terrain import Terrain
from aimscope.scene.gaps import Gap
from aimscope.scene.model import Scene
from aimscope.scene.settings import Settings
from aimscope.scene.world.flags import BLOCKS_SIGHT, GATHERED, HAS_GAP, PLACEHOLDER
from aimscope.scene.world.world import World
from aimscope.targeting.hysteresis import keep_limit
from aimscope.targeting.ranking import resolve_in_full
from aimscope.targeting.scores import Gate, Hit, HysteresisOutcome, Parameters, ResolveContext, Test
from aimscope.targeting.trace import (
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

_CROSSHAIR_REACH_IN_RADII = 5
_REJECTIONS = {Gate.FAILED_AIM: Verdict.AIM_REJECTED, Gate.FAILED_SIGHT: Verdict.LOS_REJECTED}


def _deciding_step(winner: Record, loser: Record) -> DecidedBy:
    closeness = DecidedBy.AIM if winner["hit"] == Hit.NONE else DecidedBy.HIT_DISTANCE
    steps = (DecidedBy.BUCKET, closeness, DecidedBy.DISTANCE, DecidedBy.PRIORITY, DecidedBy.ID)
    return steps[int(np.argmax(winner["key"] != loser["key"]))]


def _keep_limit(winner: Candidate, value: float, parameters: Parameters) -> KeepLimit:
    if winner.score.hit_kind is not HitKind.NONE:
        return KeepLimit("cm", value)
    return KeepLimit("aim dot" if parameters.ratio_hysteresis else "degrees", value)


def number_of_incumbent(world: World, incumbent: str | None) -> int:
    """The incumbent actor's number in the World, as compiled code takes it."""
    return -1 if incumbent is None else world.actor_numbers.get(incumbent, len(world.actors))


class Resolver:
    """Owns scratch arrays, so each thread needs its own."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._terrain: tuple[Scene, Terrain] | None = None
        self._make_room()

    def _make_room(self) -> None:
        self._context = ResolveContext.of(self.world)
        self._scores = self._context.scores

    @property
    def terrain(self) -> Terrain:
        """The World as the pawn meets it."""
        if (
            self._terrain is None
            or self._terrain[0] is not self.world.scene
            or self._terrain[1].space is not self.world.space
        ):
            self._terrain = self.world.scene, terrain_of(self.world)
        return self._terrain[1]

    def resolve(self, view: Pose, settings: Settings, incumbent: str | None = None) -> Trace:
        if self._context.space is not self.world.space:
            self._make_room()
        world, scores, parameters = self.world, self._scores, Parameters.of(settings)
        eye, incumbent_number = as_vec3(view.location), number_of_incumbent(world, incumbent)
        count, winner_row, outcome, pick_row, limit = resolve_in_full(
            self._context, eye, view.forward, incumbent_number, parameters
        )
        gaps = self._gaps_near(eye, parameters.radius)
        overlaps = overlap_sphere(world.space, GATHERED, eye, parameters.radius, self._context.blockers)

        fault = fault_of(self.terrain, view)

        by_row = dict(self._candidates(view, count, winner_row))
        ranked = sorted((row for row in by_row if by_row[row].passed), key=lambda row: scores["key"][row].tolist())
        rejected = sorted(by_row.keys() - ranked, key=lambda row: world.space.order[scores["actor"][row]])
        candidates = tuple(by_row[row] for row in (*ranked, *rejected))
        winner = by_row.get(winner_row)
        decided_by = candidates[1].outranked_by if len(ranked) > 1 else winner and DecidedBy.ONLY_CANDIDATE
        return Trace(
            view=view,
            settings=settings,
            overlaps=overlaps,
            candidates=candidates,
            winner=winner,
            decided_by=decided_by,
            incumbent=incumbent,
            hysteresis=Hysteresis[HysteresisOutcome(outcome).name],
            keep_limit=winner and _keep_limit(winner, limit, parameters),
            contest=self._contest({row: by_row[row] for row in ranked}, incumbent, parameters),
            pick=by_row.get(pick_row),
            caveats=self._caveats(candidates, decided_by, overlaps, bool(gaps), bool(fault)),
            pose_fault=fault,
            gaps=gaps,
            under_crosshair=self._under_crosshair(view, parameters.radius * _CROSSHAIR_REACH_IN_RADII),
        )

    def _score(self, view: Pose, row: Record) -> Score:
        return Score(
            self.world.part(int(row["primitive"])),
            HitKind[Hit(row["hit"]).name],
            int(row["rank"]),
            as_vec3(row["closest"]) if row["hit"] == Hit.NONE else view.ahead(float(row["reach"])),
            float(row["distance"]),
            float(row["aim_dot"]),
        )

    def _candidates(self, view: Pose, count: int, winner_row: int) -> Iterator[tuple[int, Candidate]]:
        scores = self._scores
        actors, gates = scores["actor"][:count].tolist(), scores["gate"][:count].tolist()
        for actor, group in groupby(range(count), key=actors.__getitem__):
            rows = list(group)
            chosen = next(row for row in rows if gates[row] != Gate.STOOD_ASIDE)
            score, gate = scores[chosen], Gate(gates[chosen])
            verdict = Verdict.WINNER if chosen == winner_row else _REJECTIONS.get(gate, Verdict.OUTRANKED)
            others = [scores[row] for row in rows if row != chosen]
            judged, blocker = self._score(view, score), None
            if gate is Gate.FAILED_SIGHT:
                share = float(score["blocked_after"] / score["reach"])
                point = along(view.location, between(view.location, judged.point), share)
                blocker = RayHit(self.world.part(int(score["blocker"])), point)
            candidate = Candidate(
                score=judged,
                verdict=verdict,
                priority=int(self.world.priorities[actor]),
                others=tuple((self._score(view, other), LostOn[Test(other["lost_on"]).name]) for other in others),
                sight_skipped=gate is Gate.PASSED_UNCHECKED,
                blocker=blocker,
                outranked_by=_deciding_step(scores[winner_row], score) if verdict is Verdict.OUTRANKED else None,
            )
            yield chosen, candidate

    def _contest(self, ranked: dict[int, Candidate], incumbent: str | None, parameters: Parameters) -> Contest | None:
        holder = next((candidate for candidate in ranked.values() if candidate.actor == incumbent), None)
        if holder is None:
            return None
        for row, rival in ranked.items():
            if rival is not holder and rival.score.rank == holder.score.rank:
                return Contest(
                    holder.score, rival.score, _keep_limit(rival, keep_limit(self._scores, row, parameters), parameters)
                )
        return Contest(holder.score, None, None)

    def _gaps_near(self, eye: Vec3, radius: float) -> tuple[tuple[str | None, Gap], ...]:
        world, rows = self.world, self._context.blockers
        found: list[tuple[str | None, Gap]] = [(None, gap) for gap in world.scene.gaps]
        for part in map(world.part, rows[: near_sphere(world.space, HAS_GAP, eye, radius, rows)].tolist()):
            own = world.actor(part.actor).every_gap()
            found += [
                (part.actor, gap._replace(primitive=None))
                for gap in own
                if gap.changes_answers and gap.primitive in (None, part.primitive)
            ]
        return tuple(sorted(set(found), key=lambda each: (each[0] or "", each[1][:2])))

    def _caveats(
        self,
        candidates: tuple[Candidate, ...],
        decided_by: DecidedBy | None,
        overlaps: int,
        has_gaps: bool,
        is_impossible: bool,
    ) -> tuple[Caveat, ...]:
        inside = {candidate.score.hit_kind for candidate in candidates if candidate.score.distance_cm == 0}
        applies = {
            Caveat.EYE_INSIDE_COLLISION: HitKind.COLLISION in inside,
            Caveat.EYE_INSIDE_BOUNDS: HitKind.BOUNDS in inside,
            Caveat.ID_TIEBREAK: decided_by is DecidedBy.ID,
            Caveat.PLACEHOLDER_GEOMETRY: (
                self.world.space.bodies["flags"][self._context.blockers[:overlaps]] & PLACEHOLDER
            ).any(),
            Caveat.GAP: has_gaps,
            Caveat.IMPOSSIBLE_POSE: is_impossible,
        }
        return tuple(caveat for caveat in Caveat if applies[caveat])

    def _under_crosshair(self, view: Pose, length: float) -> RayHit | None:
        number, reach = raycast(self.world.space, BLOCKS_SIGHT, as_vec3(view.location), view.forward, length)
        return RayHit(self.world.part(number), view.ahead(reach)) if number >= 0 else None


def verdict_of(actor_id: str, trace: Trace, world: World) -> Verdict:
    """The verdict on any actor, candidate or not."""
    if candidate := trace.candidate(actor_id):
        return candidate.verdict
    if not world.holds(actor_id):
        return Verdict.NOT_GATHERED
    if not world.actor(actor_id).interactable:
        return Verdict.NOT_INTERACTABLE
    gatherable = any(world.has_flag(number, GATHERED) for number in world.numbers(actor_id))
    return Verdict.OUT_OF_RANGE if gatherable else Verdict.NOT_GATHERED
