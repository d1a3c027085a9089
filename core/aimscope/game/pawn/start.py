"""Where the player starts in a level: on the floor under its first PlayerStart, or else looking at what is solid."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from operator import is_
from typing import NamedTuple

import numpy as np

from aimscope.game.pawn.camera import camera_on
from aimscope.geometry.raycast import raycast
from aimscope.geometry.transforms import UP, ZERO, Floats, Pose, Transform, Vec3, along, as_vec3, look_at
from aimscope.scene.actors import Actor, Geometry, Name, Primitive
from aimscope.scene.hierarchy import anchor_transform
from aimscope.scene.model import Scene, scene_with_only
from aimscope.scene.sequences import Mapped
from aimscope.scene.world.flags import BLOCKS_PAWN
from aimscope.scene.world.world import World

BACKDROP_CM = 20_000.0
"""What reaches this far along every axis is a sky, not something to look at."""
_DEEPEST_FALL_CM = 100_000.0
_DOWN = (0.0, 0.0, -1.0)
_STANDING_OFF_CM = 100.0
_FARTHEST_OFF_CM = 2500.0
_OFF_PER_HALF_WIDTH = 1.2
_OFF_PER_HALF_HEIGHT = 2.0
_RISE_PER_DISTANCE = 0.25


class StartCache(NamedTuple):
    """The last start that was worked out, with the actors that it depends on."""

    start: Transform | None
    is_near: Mapped[Actor, bool] | None
    near: Sequence[Actor]
    pose: Pose
    """Of the pawn's feet at a start; else of the camera."""
    is_a_start: Mapped[Actor, bool] | None = None
    had_actors: bool = False
    """A view of a level with no actors is not worth keeping."""


def _collision_radius(geometry: Geometry) -> float:
    """Returns an upper bound on how far a geometry's collision lies from its own origin."""
    # Collision may stick out of the bounds, so they count twice.
    radius = math.hypot(*geometry.bounds.center) + 2 * math.hypot(*geometry.bounds.extent)
    if not geometry.instances:
        return radius
    instances = geometry.instances.transforms
    return float(radius * np.abs(instances["scale"]).max() + 2 * np.abs(instances["location"]).max())


def _reach(primitives: Sequence[Primitive]) -> float:
    """Returns an upper bound on how far what blocks the pawn lies from the actor's pivot, before the actor's scale."""
    offsets: list[float] = []
    scales: list[float] = []
    reach = 0.0
    for primitive in primitives:
        parent_offset = 0.0 if primitive.parent is None else offsets[primitive.parent]
        parent_scale = 1.0 if primitive.parent is None else scales[primitive.parent]
        offset = parent_offset + parent_scale * math.hypot(*primitive.transform.location)
        scale = parent_scale * max(map(abs, primitive.transform.scale))
        offsets.append(offset)
        scales.append(scale)
        geometry = primitive.geometry
        if geometry.collision and geometry.profile.blocks_pawn:
            reach = max(reach, offset + scale * _collision_radius(geometry))
    return reach


def _standing_under(scene: Scene, start: Transform, earlier: StartCache | None) -> StartCache:
    """Finds where the pawn's feet land under a start. With no floor there, the pawn's centre is at the start.

    It lays out only the actors that could be under the start, since a city's World takes a second.
    """
    reaches: dict[int, float] = {}

    def is_near(actor: Actor) -> bool:
        if (reach := reaches.get(id(actor.primitives))) is None:
            reach = reaches[id(actor.primitives)] = _reach(actor.primitives)
        (x, y, _), _, (scale_x, scale_y, scale_z) = actor.local
        distance = math.hypot(x - start.location[0], y - start.location[1])
        return reach > 0 and (
            actor.attach_to is not None or distance <= reach * max(abs(scale_x), abs(scale_y), abs(scale_z))
        )

    if earlier and earlier.start != start:
        earlier = None
    marks = Mapped(scene.actors, is_near, earlier.is_near if earlier else None)
    near = list(compress(scene.actors, marks.results))
    # An attached actor may be anywhere. It counts as a floor, but a change to one does not move the start.
    fixed = [actor for actor in near if not actor.attach_to]
    if earlier and len(fixed) == len(earlier.near) and all(map(is_, fixed, earlier.near)):
        return earlier._replace(is_near=marks)
    world = World(scene_with_only(scene, near))
    _, drop = raycast(world.space, BLOCKS_PAWN, as_vec3(start.location), _DOWN, _DEEPEST_FALL_CM)
    if not 0 < drop < math.inf:
        drop = scene.player.pawn.half_height
    return StartCache(start, marks, fixed, Pose(along(start.location, UP, -drop)))


def _box_to_look_at(scene: Scene, world: World) -> tuple[Floats, Floats]:
    """Returns the lowest and highest corner around what is solid; failing that, what is drawn; or else anything."""
    primitives = world.space.bodies[: len(world.primitives)]
    is_small = primitives["bounds_extent"].min(axis=1, initial=math.inf) < BACKDROP_CM
    is_drawn = is_small & np.array([bool(primitive.geometry.visual) for primitive in world.primitives], bool)
    is_solid = is_drawn & (primitives["flags"] & BLOCKS_PAWN != 0)
    for is_chosen in (is_solid, is_drawn, is_small):
        if is_chosen.any():
            centers = primitives["bounds_center"][is_chosen]
            extents = primitives["bounds_extent"][is_chosen]
            return (centers - extents).min(axis=0), (centers + extents).max(axis=0)
    pivots = np.reshape([world.pivot(actor.id) for actor in scene.actors] or [(0.0, 0.0, 0.0)], (-1, 3))
    return pivots.min(axis=0), pivots.max(axis=0)


def _lift_above_ground(world: World, eye: Vec3, top: float, clearance: float) -> float:
    """Returns how far an eye must rise to be `clearance` above the ground, which is looked for from `top` down."""
    _, drop = raycast(world.space, BLOCKS_PAWN, (eye[0], eye[1], top + 1), _DOWN, math.inf)
    return float(max(top - drop + clearance - eye[2], 0.0))


def view_of_the_middle(scene: Scene) -> Pose:
    """Returns a camera pose that looks along +X and slightly down at the middle of the scene.

    It is far enough off to see what is solid, or else what is drawn. A trigger or a sky can be far larger than either.
    """
    world = World(scene)
    low, high = _box_to_look_at(scene, world)
    center = (low + high) / 2
    half_depth, half_width, half_height = (high - low) / 2
    standing_off = max(_STANDING_OFF_CM, _OFF_PER_HALF_WIDTH * half_width, _OFF_PER_HALF_HEIGHT * half_height)
    distance = min(half_depth + standing_off, _FARTHEST_OFF_CM)
    rise = distance * _RISE_PER_DISTANCE
    eye = as_vec3(center + np.array([-distance, 0.0, rise]))
    if distance == _FARTHEST_OFF_CM:  # Within a large level, it keeps above the ground.
        lift = _lift_above_ground(world, eye, float(high[2]), rise)
        eye = along(eye, UP, lift)
        center = center + np.array([0.0, 0.0, lift])
    return Pose(as_vec3(np.round(eye, 2)), as_vec3(np.round(look_at(eye, as_vec3(center)), 2)))


def _is_a_lone_asset(scene: Scene) -> bool:
    """Tells whether the scene's level is one mesh or Blueprint, and it still has both that and its floor."""
    is_an_asset = scene.level is not None and scene.level.path.suffix.lower() == ".uasset"
    return is_an_asset and len(scene.actors) - scene.own_count == 2 and bool(scene.actors[1].primitives)


def _standing_before_a_lone_asset(scene: Scene) -> Pose:
    """Returns the pose of a player who stands on a lone asset's floor, clear of the asset, and looks at it along +X."""
    world = World(scene)
    player = scene.player
    asset, floor = (world.primitives_named(Name(actor.id)) for actor in scene.actors[:2])
    floor_low, floor_high = world.box_around(floor)
    drawn = [primitive for primitive in asset if not world.primitives[primitive.slot].geometry.unseen]
    low, high = world.box_around(drawn or asset) if asset else (np.zeros(3), np.zeros(3))
    center = (low + high) / 2
    _, half_width, half_height = (high - low) / 2
    standing_off = max(_STANDING_OFF_CM, _OFF_PER_HALF_WIDTH * half_width, _OFF_PER_HALF_HEIGHT * half_height)
    x = low[0] - min(standing_off, _FARTHEST_OFF_CM)
    for primitive in asset:
        if world.has_flag(primitive.slot, BLOCKS_PAWN):  # Collision may stick out of the bounds.
            nearest = world.space.nodes[world.space.bodies["leaf"][primitive.slot], 0]
            x = min(x, nearest - 2 * player.pawn.radius)
    feet = as_vec3((round(max(x, floor_low[0] + player.pawn.radius)), round(center[1]), floor_high[2]))
    pitch, _, _ = look_at(camera_on(player, feet, ZERO).location, as_vec3(center))
    pitch = min(max(round(pitch, 2), player.pawn.lowest_pitch), player.pawn.highest_pitch)
    return camera_on(player, feet, (pitch, 0.0, 0.0))


def with_level_start(scene: Scene, cache: StartCache | None) -> tuple[Scene, StartCache | None]:
    """Returns the scene with its player at the level's start, and the cache for the next reading of the scene.

    What the scene says of the pose lies over that start. A scene that gives a location is returned as it is.
    """
    player = scene.player
    if any(override.location for override in player.written):
        return scene, None
    marks = Mapped(scene.actors, lambda actor: "PlayerStart" in actor.classes, cache.is_a_start if cache else None)
    if first := next(compress(scene.actors, marks.results), None):
        start = anchor_transform(Name(first.id), scene.roster.__getitem__)
        found = _standing_under(scene, start, cache)
        turn = next((override.rotation for override in reversed(player.written) if override.rotation), start.rotation)
        pose = camera_on(player, found.pose.location, (0.0, turn[1], 0.0))
    elif cache and cache.start is None and cache.had_actors:
        found = cache
        pose = found.pose
    else:
        pose = _standing_before_a_lone_asset(scene) if _is_a_lone_asset(scene) else view_of_the_middle(scene)
        found = StartCache(None, None, (), pose)
    for override in player.written:
        pose = override.applied_to(pose, player.pawn)
    started = replace(scene, player=replace(player, pose=pose, aimed=True))
    return started, found._replace(is_a_start=marks, had_actors=bool(scene.actors))
