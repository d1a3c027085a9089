"""Where routes begin, and the floor that stands in for a fragment's."""

import math
from weakref import WeakKeyDictionary

import numpy as np

from aimscope.game.pawn.camera import pawn_feet
from aimscope.game.pawn.movement import DOWN, foothold_at
from aimscope.game.pawn.poses import PoseFault, pose_fault
from aimscope.game.pawn.terrain import NO_DOORS, Foothold, Terrain
from aimscope.geometry.raycast import raycast
from aimscope.geometry.tables import SHAPE
from aimscope.geometry.transforms import UP, Pose, Vec3, along, as_vec3
from aimscope.scene.model import Scene
from aimscope.scene.world.flags import BLOCKS_PAWN
from aimscope.scene.world.world import World

DEEPEST_FALL_CM = 100_000.0
_HIGHEST_OVER_ZERO_CM = 300.0
"""A fragment whose camera is at most this far above the height 0 stands on that height."""
_START_LIFT_CM = 2.0
_LEAST_LEVEL_NEIGHBOURS = 3
"""A surface is a floor if it is level with this many of the points `_AROUND`."""
_ASIDE = [(0.0, 0.0, 0.0)] + [
    (far * math.cos(turn * math.pi / 6), far * math.sin(turn * math.pi / 6), 0.0)
    for far in (15.0, 35.0, 60.0, 100.0, 150.0)
    for turn in range(12)
]
"""A start that is in the furniture is moved out of it, as the engine does."""
_AROUND = [(100 * math.cos(turn * math.pi / 4), 100 * math.sin(turn * math.pi / 4), 0.0) for turn in range(8)]
_NO_SHAPES = np.zeros(1, SHAPE)
_NO_STARTS = np.zeros(1, np.int64)
_PLANES: WeakKeyDictionary[Scene, float] = WeakKeyDictionary()


def _drop(world: World, point: Vec3) -> float:
    """Returns the distance down to the first surface. It is infinite if there is none, or the point is in a solid."""
    return raycast(world.space, BLOCKS_PAWN, as_vec3(point), DOWN, DEEPEST_FALL_CM)[1] or math.inf


def _is_wide_floor(world: World, point: Vec3, drop: float) -> bool:
    """Returns whether the surface `drop` below a point goes on around it at about the same height."""
    step_height = world.scene.player.pawn.step_height
    level = [offset for offset in _AROUND if abs(_drop(world, along(point, offset)) - drop) <= step_height]
    return len(level) >= _LEAST_LEVEL_NEIGHBOURS


def _can_crouch_at(world: World, feet: Vec3) -> bool:
    """Returns whether the crouched pawn can rest at about this point, with no stand-in floor."""
    pawn = world.scene.player.pawn
    height = 2 * pawn.half_height_when(True)
    return foothold_at(_terrain(world, math.nan), as_vec3(feet), height, pawn.radius, 1.0, NO_DOORS)[0]


def _over_the_players_floor(world: World) -> tuple[Vec3, bool]:
    """Returns a point under which the scene's player starts, and whether there is a floor there.

    The camera may have been put anywhere, so a table or a crate that it happens to be over is no floor.
    """
    player = world.scene.player
    x, y, feet = pawn_feet(player, player.pose)
    knee = (x, y, feet + player.pawn.step_height)
    eye = (x, y, player.pose.location[2])
    drop = _drop(world, knee)
    if drop < math.inf and (_is_wide_floor(world, knee, drop) or _can_crouch_at(world, along(knee, UP, -drop))):
        return knee, True
    drop = _drop(world, eye)
    if drop < math.inf and _is_wide_floor(world, eye, drop):
        return eye, True
    if knee[2] > 0 or eye[2] <= 0:
        return knee, False
    return eye, False


def _given_starts(world: World) -> list[Vec3]:
    """Returns the PlayerStarts and the scene's `starts`, lifted a little since one may lie exactly on its floor."""
    player_starts = [world.pivot(actor) for actor in world.scene.player_starts]
    return [along(start, UP, _START_LIFT_CM) for start in (*player_starts, *world.scene.starts)]


def has_start(scene: Scene) -> bool:
    """Returns whether anything says where the player begins.

    Only a level can lack that, and its camera then merely looks at the middle.
    """
    is_placed = any(pose.location for pose in scene.player.written)
    return bool(scene.level is None or scene.player_starts or scene.starts or is_placed)


def start_points(world: World) -> list[Vec3]:
    """Returns the points under which routes begin.

    They are the level's PlayerStarts, or else the scene's player, followed by the scene's `starts`.
    """
    if world.scene.player_starts:
        return _given_starts(world)
    point, _ = _over_the_players_floor(world)
    return [point, *_given_starts(world)]


def _has_floor(world: World) -> bool:
    """Returns whether the scene has a floor of its own under any start."""
    if any(_drop(world, start) < math.inf for start in _given_starts(world)):
        return True
    return not world.scene.player_starts and _over_the_players_floor(world)[1]


def stand_in_floor(world: World) -> float:
    """Returns the height of the plane that stands in for a missing floor, or NaN if any start has a floor under it.

    A level is whole, so it never gets one.
    """
    scene = world.scene
    if scene not in _PLANES:
        pose = scene.player.pose
        if scene.level or _has_floor(world):
            _PLANES[scene] = math.nan
        elif 0 < pose.location[2] <= _HIGHEST_OVER_ZERO_CM:
            _PLANES[scene] = 0.0
        else:
            _PLANES[scene] = float(pawn_feet(scene.player, pose)[2])
    return _PLANES[scene]


def share_floor(excerpt: World, whole: World) -> None:
    """Gives a copy of some of a World the same stand-in floor as the whole, although the copy may lack the starts."""
    _PLANES[excerpt.scene] = stand_in_floor(whole)


def _terrain(world: World, plane: float) -> Terrain:
    """Returns a new Terrain of the World, with its stand-in floor at the height `plane`, or with none for NaN."""
    space = world.space
    near = np.empty(len(space.bodies), np.int64)
    return Terrain(space, world.scene.player.pawn, plane, near, _NO_STARTS, _NO_SHAPES, _NO_STARTS)


def terrain_of(world: World) -> Terrain:
    """Returns a new Terrain for moving the pawn through the World, with every door where the World has it."""
    return _terrain(world, stand_in_floor(world))


def foothold_under(terrain: Terrain, point: Vec3) -> Foothold | None:
    """Returns where the pawn can rest under a point or just beside it, standing or else crouched, or None."""
    pawn = terrain.pawn
    for offset in _ASIDE:
        top = as_vec3(along(point, offset))
        drop = raycast(terrain.space, BLOCKS_PAWN, top, DOWN, DEEPEST_FALL_CM)[1]
        if top[2] >= terrain.plane:
            drop = min(drop, top[2] - terrain.plane)
        if not 0 < drop < math.inf:
            continue
        for crouched in (False, True):
            height = 2 * pawn.half_height_when(crouched)
            rests, hold = foothold_at(terrain, along(top, UP, -drop), height, pawn.radius, pawn.radius, NO_DOORS)
            if rests:
                return hold
    return None


def fault_of(terrain: Terrain, view: Pose) -> PoseFault:
    """Returns what keeps a player's camera from having the pose `view`.

    That is NONE, which is false, if nothing does.
    """
    return PoseFault(pose_fault(terrain, as_vec3(view.location), view.forward, view.is_crouched))
