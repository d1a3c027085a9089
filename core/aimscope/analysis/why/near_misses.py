"""By how much a trace misses a primitive, and by how much the pawn misses a trigger."""

import math
from collections.abc import Sequence

import numpy as np

from aimscope.game.pawn.camera import pawn_center
from aimscope.geometry.overlap import closest_point
from aimscope.geometry.transforms import UP, Pose, Vec3, along, as_vec3
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import PrimitiveRef, World

_POINTS_ON_A_LINE = 33
_ROUNDS = 3
"""Each round looks again between the neighbours of the last one's nearest point."""


def _gap_to_line(world: World, primitives: Sequence[PrimitiveRef], start: Vec3, end: Vec3) -> float:
    """Returns the least distance between the line from `start` to `end` and the collision of some primitives."""
    least = math.inf
    for primitive in primitives:
        first, last = start, end
        for _ in range(_ROUNDS):
            points = [as_vec3(point) for point in np.linspace(first, last, _POINTS_ON_A_LINE)]
            gaps = [math.dist(point, closest_point(world.space, primitive.slot, point, math.inf)) for point in points]
            nearest = int(np.argmin(gaps))
            first, last = points[max(nearest - 1, 0)], points[min(nearest + 1, len(points) - 1)]
            least = min(least, gaps[nearest])
    return least


def trace_miss_cm(world: World, primitives: Sequence[PrimitiveRef], view: Pose, settings: Settings) -> float:
    """Returns how far the ray or the swept sphere of the picker `trace` stays from some primitives."""
    end = view.ahead(settings.tunable("TraceLength"))
    return max(_gap_to_line(world, primitives, view.location, end) - settings.tunable("TraceRadius"), 0.0)


def touch_miss_cm(world: World, triggers: Sequence[PrimitiveRef], view: Pose) -> float:
    """Returns how far the pawn's standing capsule is from some triggers."""
    player = world.scene.player
    center = pawn_center(player, view)
    half_span = player.pawn.half_height - player.pawn.radius
    gap = _gap_to_line(world, triggers, along(center, UP, -half_span), along(center, UP, half_span))
    return max(gap - player.pawn.radius, 0.0)
