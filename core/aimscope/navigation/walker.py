"""Walking in Play mode. It gives the game's eye height and keeps out of walls; it is not the game's movement code."""

import math

import numpy as np

from aimscope.geometry.overlap import closest_point, overlap_sphere
from aimscope.geometry.raycast import raycast
from aimscope.geometry.transforms import UP, Pose, Vec3, along, between
from aimscope.navigation.pawn import pawn_center
from aimscope.scene.pawn_shape import PAWN_HALF_HEIGHT_CM, PAWN_RADIUS_CM
from aimscope.scene.world.flags import BLOCKS_PAWN
from aimscope.scene.world.world import World

_STEP_HEIGHT_CM = 35.0
_LONGEST_STRIDE_CM = 10.0
_DEEPEST_DROP_CM = 1000.0
# The camera rides on the capsule's very front, so the pawn keeps a little further off to stop it seeing through walls.
_GIRTH_CM = PAWN_RADIUS_CM + 4.0
_BODY_HEIGHTS_CM = tuple(np.linspace(_STEP_HEIGHT_CM + _GIRTH_CM, 2 * PAWN_HALF_HEIGHT_CM - _GIRTH_CM, 5).tolist())


class Walker:
    """The mover of the pawn in one World, over floors and along walls."""

    def __init__(self, world: World) -> None:
        self._world = world

    def walk(self, view: Pose, movement: Vec3) -> Pose:
        """The camera after the pawn has tried to move that far, standing on the floor, or on Z = 0 where none is."""
        start = along(pawn_center(self._world.scene.player, view), UP, -PAWN_HALF_HEIGHT_CM)
        strides = max(1, math.ceil(math.hypot(*movement) / _LONGEST_STRIDE_CM))
        feet = start
        for _ in range(strides):
            feet = self._pushed_clear(self._grounded(along(feet, movement, 1 / strides)))
        return view._replace(location=along(view.location, between(start, feet)))

    def _grounded(self, feet: Vec3) -> Vec3:
        knee = along(feet, UP, _STEP_HEIGHT_CM)
        floor, drop = raycast(self._world.space, BLOCKS_PAWN, knee, (0.0, 0.0, -1.0), _DEEPEST_DROP_CM)
        if floor < 0:
            return (feet[0], feet[1], 0.0)
        return along(knee, UP, -drop) if drop > 0 else feet

    def _pushed_clear(self, feet: Vec3) -> Vec3:
        space, touching = self._world.space, np.empty(len(self._world.primitives), dtype=np.int64)
        for height in _BODY_HEIGHTS_CM:
            count = overlap_sphere(space, BLOCKS_PAWN, along(feet, UP, height), _GIRTH_CM, touching)
            for body in touching[:count].tolist():
                center = along(feet, UP, height)
                x, y, z = between(closest_point(space, body, center, _GIRTH_CM), center)
                gap = math.hypot(x, y)
                if gap > 0 and math.hypot(gap, z) < _GIRTH_CM:
                    feet = along(feet, (x, y, 0.0), math.sqrt(_GIRTH_CM**2 - z * z) / gap - 1)
        return feet
