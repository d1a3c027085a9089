"""Feels the ground around the pawn with rays: how high it lies, and whether a steep face is only a low bevel."""

import math

from aimscope.game.pawn.terrain import Terrain
from aimscope.geometry.jit.decorators import inner
from aimscope.geometry.raycast import raycast
from aimscope.geometry.transforms import Vec3
from aimscope.scene.world.flags import BLOCKS_PAWN

_PACE_CM = 4.0
"""A slope is followed at this spacing."""
_MOST_PACES = 60
_CLEARLY_GENTLER = 0.95
"""A slope has ended where it rises by no more than this share of the steepest walkable one."""
_SLACK_CM = 0.3


@inner
def ground_under(terrain: Terrain, point: Vec3, depth: float) -> float:
    """Returns the height of the first surface within `depth` under a point.

    It is minus infinity if there is none, and plus infinity if the point is in a solid.
    """
    drop = raycast(terrain.space, BLOCKS_PAWN, point, (0.0, 0.0, -1.0), depth)[1]
    if drop == 0.0:
        return math.inf
    if 0.0 <= point[2] - terrain.plane <= min(drop, depth):
        return terrain.plane
    return point[2] - drop


@inner
def _end_of_slope(terrain: Terrain, point: Vec3, x: float, y: float) -> float:
    """Follows the ground from `point` along the unit vector (x, y), and returns the height at which it gets walkable.

    It returns NaN if the ground first strays more than a step above or below the point.
    """
    step = terrain.pawn.step_height + _SLACK_CM
    gentle = _CLEARLY_GENTLER * _PACE_CM * math.tan(math.radians(terrain.pawn.walkable_slope))
    before = math.nan
    for pace in range(1, _MOST_PACES):
        above = (point[0] + x * pace * _PACE_CM, point[1] + y * pace * _PACE_CM, point[2] + step)
        height = ground_under(terrain, above, 2.0 * step)
        if abs(height) == math.inf:
            break
        if abs(height - before) <= gentle:
            return height
        before = height
    return math.nan


@inner
def is_on_a_low_bevel(terrain: Terrain, point: Vec3, normal: Vec3) -> bool:
    """Returns whether the steep face at `point` only joins two floors that are no more than a step apart."""
    level = math.hypot(normal[0], normal[1])
    if level < 1e-6:
        return False
    x, y = normal[0] / level, normal[1] / level
    top = _end_of_slope(terrain, point, -x, -y)
    if math.isnan(top) or top < point[2] - _SLACK_CM:
        return False
    return top - _end_of_slope(terrain, point, x, y) <= terrain.pawn.step_height + _SLACK_CM
