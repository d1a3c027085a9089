"""Measures what parts two floors: a gap, a ledge or a slope."""

import math
from itertools import groupby
from typing import NamedTuple

import numpy as np

from aimscope.game.pawn.movement import DOWN
from aimscope.geometry.raycast import raycast
from aimscope.geometry.transforms import Floats, Vec3, as_vec3
from aimscope.scene.world.flags import BLOCKS_PAWN
from aimscope.scene.world.world import World

_MOST_SAMPLES = 1000
_MOST_RIM_NODES = 300
_SIDES = ((1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0))
_PAST_THE_RIM_CM = 20.0
_ACROSS_A_FACE_CM = 2.0
_OUT_OF_A_PLANE_CM = 0.5
_ABOVE_OR_BELOW_CM = 120.0
"""The ground is looked for this far from the last height."""
_STEEPEST_SLOPE_DEGREES = 80.0
"""Anything steeper is a ledge."""
_LEVEL_DEGREES = 3.0
_DOWNHILL_STEP_CM = 15.0
_MOST_DOWNHILL_STEPS = 400
_AT_THE_FOOT_CM = 50.0


class Slope(NamedTuple):
    """Sloping ground: its angle, and the slot of its primitive."""

    degrees: float
    primitive: int


class _Face(NamedTuple):
    """A point on the ground, with its slope and the level unit vector that leads down it."""

    point: Vec3
    slope: Slope
    downhill: tuple[float, float]


def _ground(world: World, x: float, y: float, top: float, depth: float) -> tuple[int, float]:
    """Returns the slot and the height of the first solid within `depth` under a point. With none, the slot is -1."""
    slot, distance = raycast(world.space, BLOCKS_PAWN, as_vec3((x, y, top)), DOWN, float(depth))
    return slot, top - distance


def widest_gap(world: World, here: Floats, there: Floats) -> float:
    """Returns the longest stretch between two points that has no ground within a step of their heights."""
    step_height = world.scene.player.pawn.step_height
    top = max(here[2], there[2]) + step_height
    depth = abs(here[2] - there[2]) + 2 * step_height
    length = math.dist(here[:2], there[:2])
    count = min(math.ceil(length), _MOST_SAMPLES)
    points = (here + (there - here) * (index + 0.5) / count for index in range(count))
    are_holes = (_ground(world, x, y, top, depth)[0] < 0 for x, y, _ in points)
    return max((len(list(run)) * length / count for is_a_hole, run in groupby(are_holes) if is_a_hole), default=0.0)


def _face_at(world: World, x: float, y: float, z: float) -> _Face | None:
    """Returns the flat face of the ground a little above or below a point. At an edge or over a hole it is None."""
    top = z + _ABOVE_OR_BELOW_CM
    slot, middle = _ground(world, x, y, top, 2 * _ABOVE_OR_BELOW_CM)
    if slot < 0:
        return None
    east, west, north, south = (
        _ground(world, x + dx * _ACROSS_A_FACE_CM, y + dy * _ACROSS_A_FACE_CM, top, 2 * _ABOVE_OR_BELOW_CM)[1]
        for dx, dy in _SIDES
    )
    if max(abs(east + west - 2 * middle), abs(north + south - 2 * middle)) > _OUT_OF_A_PLANE_CM:
        return None
    fall = math.hypot(west - east, south - north)
    degrees = math.degrees(math.atan2(fall, 2 * _ACROSS_A_FACE_CM))
    downhill = ((west - east) / fall, (south - north) / fall) if fall else (0.0, 0.0)
    return _Face((x, y, middle), Slope(degrees, slot), downhill)


def _descent(world: World, face: _Face) -> list[_Face]:
    """Follows the ground straight downhill from a face, until it is level or ends."""
    faces = [face]
    while len(faces) < _MOST_DOWNHILL_STEPS and face.slope.degrees > _LEVEL_DEGREES:
        x, y, z = face.point
        dx, dy = face.downhill
        # A step may end on a crease, which has no slope of its own.
        steps = (_DOWNHILL_STEP_CM, _DOWNHILL_STEP_CM + 3 * _ACROSS_A_FACE_CM)
        lower = next(filter(None, (_face_at(world, x + dx * step, y + dy * step, z) for step in steps)), None)
        if lower is None or lower.point[2] >= z:
            break
        face = lower
        faces.append(face)
    return faces


def gentlest_slope(world: World, reached: np.ndarray, island: np.ndarray) -> Slope | None:
    """Returns the steepest part of the gentlest slope that is too steep and joins two sets of NODEs, or None.

    It leads down from the rim of the `island` to the `reached` floor.
    """
    from scipy.spatial import KDTree  # Slow to import.

    walkable = world.scene.player.pawn.walkable_slope
    below = KDTree(reached["touch"])
    rim = island["touch"][(island["edges"] < len(_SIDES)) | (island["touch"][:, 2] > island["feet"][:, 2] + 1)]
    found = []
    for x, y, z in rim[below.query(rim)[0].argsort(kind="stable")[:_MOST_RIM_NODES]]:
        for dx, dy in _SIDES:
            face = _face_at(world, x + dx * _PAST_THE_RIM_CM, y + dy * _PAST_THE_RIM_CM, z)
            if face is None or face.point[2] >= z or not walkable < face.slope.degrees < _STEEPEST_SLOPE_DEGREES:
                continue
            faces = _descent(world, face)
            arrivals = np.flatnonzero(below.query([lower.point for lower in faces])[0] <= _AT_THE_FOOT_CM)
            if len(arrivals):
                found.append(max(lower.slope for lower in faces[: arrivals[0] + 1]))
    return min(found, default=None)
