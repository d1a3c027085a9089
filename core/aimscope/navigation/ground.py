"""Where routes begin, and the floor that stands in for a fragment's."""

import math
from weakref import WeakKeyDictionary

import numpy as np

from aimscope.geometry.raycast import raycast
from aimscope.geometry.tables import SHAPE
from aimscope.geometry.transforms import UP, Pose, Vec3, along, as_vec3
from aimscope.navigation.camera import pawn_feet
from aimscope.navigation.movement import DOWN, foothold_at
from aimscope.navigation.poses import PoseFault, pose_fault
from aimscope.navigation.terrain import NO_DOORS, Foothold, Terrain
from aimscope.scene.model import Scene
from aimscope.scene.world.flags import BLOCKS_PAWN
from aimscope.scene.world.world import World

DEEPEST_FALL_CM = 100_000.0
_HIGHEST_OVER_ZERO_CM = 300.0
_ASIDE = [(0.0, 0.0, 0.0)] + [
    (far * math.cos(turn * math.pi / 6), far * math.sin(turn * math.pi / 6), 0.0)
    for far in (15.0, 35.0, 60.0, 100.0, 150.0)
    for turn in range(12)
]
"""A start that is in the furniture is moved out of it, as the engine does."""
_AROUND = [(100 * math.cos(turn * math.pi / 4), 100 * math.sin(turn * math.pi / 4), 0.0) for turn in range(8)]
_NO_SHAPES, _NO_STARTS = np.zeros(1, SHAPE), np.zeros(1, np.int64)
_PLANES: WeakKeyDictionary[Scene, float] = WeakKeyDictionary()


def _drop(world: World, point: Vec3) -> float:
    """How far it is down to the first surface. Infinite if there is none, or if the point is in a solid."""
    return raycast(world.space, BLOCKS_PAWN, as_vec3(point), DOWN, DEEPEST_FALL_CM)[1] or math.inf


def _over_the_players_floor(world: World) -> tuple[Vec3, bool]:
    """A point under which the scene's player starts, and whether there is a floor there.

    The camera may have been put anywhere, so a table or a crate that it happens to be over is no floor.
    """
    player = world.scene.player
    x, y, feet = pawn_feet(player, player.pose)
    knee, eye = (x, y, feet + player.pawn.step_height), (x, y, player.pose.location[2])
    for point in (knee, eye):
        if (drop := _drop(world, point)) < math.inf:
            around = sum(abs(_drop(world, along(point, each)) - drop) <= player.pawn.step_height for each in _AROUND)
            under, height = as_vec3(along(point, UP, -drop)), 2 * player.pawn.half_height_when(True)
            if around >= 3 or (
                point is knee
                and foothold_at(_terrain(world, math.nan), under, height, player.pawn.radius, 1.0, NO_DOORS)[0]
            ):
                return point, True
    return (knee if knee[2] > 0 or eye[2] <= 0 else eye), False


def _given_starts(world: World) -> list[Vec3]:
    """Lifted a little, since one may lie exactly on its floor."""
    return [along(each, UP, 2.0) for each in (*map(world.pivot, world.scene.player_starts), *world.scene.starts)]


def start_points(world: World) -> list[Vec3]:
    """The level's PlayerStarts, or else the scene's player; then the scene's `starts`. Routes begin under these."""
    return [*([] if world.scene.player_starts else [_over_the_players_floor(world)[0]]), *_given_starts(world)]


def stand_in_floor(world: World) -> float:
    """The height of the plane that a fragment stands on. NaN if there is a floor under any start."""
    scene = world.scene
    if scene not in _PLANES:
        has_floor = any(_drop(world, each) < math.inf for each in _given_starts(world))
        has_floor = has_floor or (not scene.player_starts and _over_the_players_floor(world)[1])
        pose = scene.player.pose
        plane = 0.0 if 0 < pose.location[2] <= _HIGHEST_OVER_ZERO_CM else pawn_feet(scene.player, pose)[2]
        _PLANES[scene] = math.nan if has_floor else float(plane)
    return _PLANES[scene]


def share_floor(part: World, whole: World) -> None:
    """Makes a copy of some of a World stand as the whole does, although it may lack the starts."""
    _PLANES[part.scene] = stand_in_floor(whole)


def _terrain(world: World, plane: float) -> Terrain:
    near = np.empty(len((space := world.space).bodies), np.int64)
    return Terrain(space, world.scene.player.pawn, plane, near, _NO_STARTS, _NO_SHAPES, _NO_STARTS)


def terrain_of(world: World) -> Terrain:
    """With every door as it is now."""
    return _terrain(world, stand_in_floor(world))


def foothold_under(terrain: Terrain, point: Vec3) -> Foothold | None:
    """Where the pawn rests under a point, or just beside that, standing if it has room."""
    pawn = terrain.pawn
    for offset in _ASIDE:
        top = as_vec3(along(point, offset))
        drop = raycast(terrain.space, BLOCKS_PAWN, top, DOWN, DEEPEST_FALL_CM)[1]
        drop = min(drop, top[2] - terrain.plane) if top[2] >= terrain.plane else drop
        for crouched in (False, True) if 0 < drop < math.inf else ():
            height = 2 * pawn.half_height_when(crouched)
            rests, hold = foothold_at(terrain, along(top, UP, -drop), height, pawn.radius, pawn.radius, NO_DOORS)
            if rests:
                return hold
    return None


def fault_of(terrain: Terrain, view: Pose) -> PoseFault:
    """What keeps a player from that pose."""
    return PoseFault(pose_fault(terrain, as_vec3(view.location), view.forward, view.is_crouched))
