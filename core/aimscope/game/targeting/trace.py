"""The record of one resolve. Tables, overlays, logs and checks are views of it, and work nothing out again."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple

from aimscope.game.pawn.poses import PoseFault
from aimscope.geometry.transforms import Pose, Vec3, degrees_from_cosine
from aimscope.scene.gaps import Gap
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import PrimitiveRef


class HitKind(StrEnum):
    """What the view ray hit of a primitive, which decides its bucket."""

    NONE = "None"
    BOUNDS = "Bounds"
    COLLISION = "Collision"
    TOUCH = "Touch"
    """The pawn stands in it, and it is a trigger. The view ray plays no part."""


class Verdict(StrEnum):
    """Why a candidate won or lost."""

    WINNER = "winner"
    OUTRANKED = "outranked"
    AIM_REJECTED = "aim-rejected"
    LOS_REJECTED = "los-rejected"
    NOT_INTERACTABLE = "not-interactable"
    OUT_OF_RANGE = "out-of-range"
    NOT_GATHERED = "not-gathered"


class DecidedBy(StrEnum):
    """The first comparison in which the winner beat the runner-up."""

    ONLY_CANDIDATE = "only-candidate"
    BUCKET = "bucket"
    HIT_DISTANCE = "hit-distance"
    AIM = "aim"
    DISTANCE = "distance"
    PRIORITY = "priority"
    ID = "id"


class LostOn(StrEnum):
    """Why a primitive does not stand for its actor."""

    TARGET_MESH = "target-mesh"
    BUCKET = "bucket"
    HIT_DISTANCE = "hit-distance"
    AIM = "aim"
    DISTANCE = "distance"
    ORDER = "order"


class Hysteresis(StrEnum):
    """What hysteresis did with the incumbent."""

    NO_INCUMBENT = "no-incumbent"
    INCUMBENT_LOST = "incumbent-lost"
    SAME_ACTOR = "same-actor"
    CROSS_BUCKET = "cross-bucket"
    KEPT = "kept"
    SWITCHED = "switched"


class Caveat(StrEnum):
    """A reason why the game might not answer as Aimscope does."""

    EYE_INSIDE_COLLISION = "eye-inside-collision"
    EYE_INSIDE_BOUNDS = "eye-inside-bounds"
    ID_TIEBREAK = "id-tiebreak"
    PLACEHOLDER_GEOMETRY = "placeholder-geometry"
    GAP = "gap"
    IMPOSSIBLE_POSE = "impossible-pose"
    STREAMED = "streamed"
    ASSUMED_TRACE = "assumed-trace"
    ASSUMED_PAWN = "assumed-pawn"


class Score(NamedTuple):
    """How one primitive met the view."""

    primitive_ref: PrimitiveRef
    hit_kind: HitKind
    rank: int
    """The bucket under the ranking rule in force. The higher wins."""
    point: Vec3
    distance_cm: float
    aim_dot: float

    @property
    def hit_distance_cm(self) -> float | None:
        """Returns how far along the view ray the primitive was hit, or None if the ray missed it."""
        return None if self.hit_kind in (HitKind.NONE, HitKind.TOUCH) else self.distance_cm

    @property
    def degrees_off(self) -> float:
        """Returns the angle between the crosshair and the primitive's point, in degrees."""
        return degrees_from_cosine(self.aim_dot)


class RayHit(NamedTuple):
    """A primitive, and the point at which a ray met it."""

    primitive_ref: PrimitiveRef
    point: Vec3


class Candidate(NamedTuple):
    """One actor, judged by the primitive in `score`."""

    score: Score
    verdict: Verdict
    priority: int
    others: tuple[tuple[Score, LostOn], ...]
    """The actor's other gathered primitives, each with why it does not stand for the actor."""
    sight_skipped: bool
    blocker: RayHit | None
    outranked_by: DecidedBy | None
    """The step on which it lost to the winner."""

    @property
    def actor(self) -> str:
        """Returns the id of the candidate's actor."""
        return self.score.primitive_ref.actor

    @property
    def passed(self) -> bool:
        """Returns whether the candidate passed the aim and sight gates, whether or not it won."""
        return self.verdict in (Verdict.WINNER, Verdict.OUTRANKED)


class KeepLimit(NamedTuple):
    """The worst that an incumbent in the winner's bucket may score and still be kept."""

    measure: Literal["cm", "degrees", "aim dot"]
    value: float

    def of(self, score: Score) -> float:
        """Returns a score's value in this limit's measure, to compare with `value`."""
        if self.measure == "cm":
            return score.distance_cm
        if self.measure == "degrees":
            return score.degrees_off
        return score.aim_dot


class Contest(NamedTuple):
    """An incumbent that passed the gates, and the best other candidate of its bucket with the limit that it sets."""

    incumbent: Score
    challenger: Score | None
    limit: KeepLimit | None


@dataclass(frozen=True)
class Trace:
    """The record of one resolve: every candidate with its numbers and its verdict."""

    view: Pose
    settings: Settings
    overlaps: int
    candidates: tuple[Candidate, ...]
    """Those that passed the gates, best first, then the rest in scene order."""
    winner: Candidate | None
    decided_by: DecidedBy | None
    incumbent: str | None
    hysteresis: Hysteresis
    keep_limit: KeepLimit | None
    contest: Contest | None
    pick: Candidate | None
    """What goes forward after hysteresis."""
    caveats: tuple[Caveat, ...]
    under_crosshair: RayHit | None
    """The first thing in sight along the view, in reach or not. It decides nothing, and helps to explain a miss."""
    gaps: tuple[tuple[str | None, Gap], ...] = ()
    """What is not known within reach, each with its actor; and what is not known of the level as a whole."""
    pose_fault: PoseFault = PoseFault.NONE
    streamed: tuple[str, ...] = ()
    """The parts of the level that are not loaded at the start, and that hold a candidate or what hides one."""

    def candidate(self, actor: str | None) -> Candidate | None:
        """Returns the candidate for the actor with the given id, or None if the actor is no candidate."""
        return next((candidate for candidate in self.candidates if candidate.actor == actor), None)

    @property
    def touched(self) -> list[Candidate]:
        """Returns the candidates in whose triggers the pawn stands, whether or not one of them won."""
        return [candidate for candidate in self.candidates if candidate.score.hit_kind is HitKind.TOUCH]

    def count(self, verdict: Verdict) -> int:
        """Returns how many candidates have the verdict."""
        return sum(candidate.verdict is verdict for candidate in self.candidates)
