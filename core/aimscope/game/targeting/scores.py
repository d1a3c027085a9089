"""What the compiled rules read and write."""

from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from aimscope.geometry.jit.decorators import Table
from aimscope.geometry.tables import Space
from aimscope.geometry.transforms import VECTOR, Vec3
from aimscope.scene.pawn import Pawn

if TYPE_CHECKING:  # The compile cache is keyed on what is really imported.
    from aimscope.scene.settings import Settings
    from aimscope.scene.world.world import World

TOLERANCE_CM = 0.0001


class Hit(IntEnum):
    """The hit kinds, by their rank in today's game."""

    NONE = 0
    BOUNDS = 1
    COLLISION = 2


class Gate(IntEnum):
    """The outcome of the aim and sight gates for one scored primitive."""

    PASSED = 0
    PASSED_UNCHECKED = 1  # Within the short circuit, so sight was not traced.
    FAILED_AIM = 2
    FAILED_SIGHT = 3
    STOOD_ASIDE = 4  # Another primitive stands for its actor.
    NOT_NEEDED = 5  # It could not have won, and nobody asked for a full trace.


class Test(IntEnum):
    """The tests between two primitives of one actor, in order."""

    TARGET_MESH = 1
    BUCKET = 2
    HIT_DISTANCE = 3
    AIM = 4
    DISTANCE = 5
    ORDER = 6


class HysteresisOutcome(IntEnum):
    """The outcome of hysteresis for the incumbent, as compiled code numbers it."""

    NO_INCUMBENT = 0
    INCUMBENT_LOST = 1
    SAME_ACTOR = 2
    CROSS_BUCKET = 3
    KEPT = 4
    SWITCHED = 5


RANKING_STEPS = 5
UNTRACED = -2

SCORE = np.dtype(
    [
        ("primitive", "i8"),
        ("actor", "i8"),
        ("target_mesh", "i8"),
        ("closest", VECTOR),  # Its point when the ray misses it. This and the next three depend on the eye alone.
        ("closest_reach", "f8"),
        ("closest_blocker", "i8"),  # UNTRACED until it is needed.
        ("closest_blocked_after", "f8"),
        ("to_ball", VECTOR),  # From the eye to the centre of a ball around its collision and its bounds.
        ("ball_tangent", "f8"),  # A ray that goes less far along `to_ball` misses that ball.
        ("off_the_ray", "i8"),  # A sweep has shown that the ray misses its collision and its bounds.
        ("reach", "f8"),  # The distance before it is rounded.
        ("hit", "i8"),
        ("rank", "i8"),
        ("distance", "f8"),
        ("aim_dot", "f8"),
        ("gate", "i8"),
        ("lost_on", "i8"),
        ("blocker", "i8"),
        ("blocked_after", "f8"),
        ("key", "f8", (RANKING_STEPS,)),  # Lower is better, step by step.
    ]
)


class ResolveContext(NamedTuple):
    """A World's arrays, with room to work in. Each thread needs its own."""

    space: Space
    priorities: Table
    scores: Table
    blockers: Table
    """What may block sight within the gather sphere. It has room for the triggers behind those."""
    pawn: Pawn
    trigger_flag: int
    """The flag of the triggers, or 0 if the World has none."""

    @staticmethod
    def of(world: "World") -> "ResolveContext":
        """Returns a context on a World's present arrays, with fresh room to work in."""
        space = world.space
        count = len(space.bodies)
        scores = np.empty(count, SCORE)
        blockers = np.empty(2 * count, np.int64)
        return ResolveContext(space, world.priorities, scores, blockers, world.scene.player.pawn, world.trigger_flag)


class Gathered(NamedTuple):
    """The result of a gather: its eye, and how many of a ResolveContext's scores and blockers it filled."""

    eye: Vec3
    scores: int
    blockers: int
    triggers: int
    """Their scores follow the `scores` of what is aimed at."""


class Parameters(NamedTuple):
    """A scene's Settings as the plain numbers that compiled code takes. The defaults are what `trace` has."""

    radius: float
    """How far from the eye anything can be picked."""
    short_circuit: float = -1.0
    min_aim_dot: float = 1.0
    hysteresis: float = 0.0
    test_bounds: bool = False
    merge_hits: bool = False
    ratio_hysteresis: bool = False
    channel: int = 0
    """The flags of the primitives that the picker `trace` meets. It is 0 under `alis`."""
    sphere_radius: float = 0.0
    """That of the sphere which `trace` sweeps, or 0 for a ray."""

    @staticmethod
    def of(settings: "Settings") -> "Parameters":
        """Returns the parameters that a scene's settings give."""
        if settings.is_trace:
            return Parameters(
                settings.radius_cm, channel=settings.trace_flags, sphere_radius=settings.tunable("TraceRadius")
            )
        return Parameters(
            settings.radius_cm,
            settings.tunable("ShortCircuitRadius"),
            float(np.float32(settings.tunable("MinAimDot"))),
            settings.tunable("FocusSwitchHysteresis"),
            settings.rule("ranking") != "no-bounds",
            settings.rule("ranking") == "merged-hits",
            settings.rule("hysteresis") == "ratio",
        )
