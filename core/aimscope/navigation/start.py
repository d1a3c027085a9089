"""Where the player starts in a level: on the floor under its first PlayerStart, or else looking at what is solid."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from operator import is_
from typing import NamedTuple

import numpy as np

from aimscope.geometry.raycast import raycast
from aimscope.geometry.transforms import UP, Pose, Transform, along, as_vec3, look_at
from aimscope.navigation.camera import camera_on
from aimscope.scene.actors import Actor, Name, Primitive
from aimscope.scene.hierarchy import anchor_transform
from aimscope.scene.model import Scene, part_of
from aimscope.scene.sequences import Mapped
from aimscope.scene.world.flags import BLOCKS_PAWN
from aimscope.scene.world.world import World

BACKDROP_CM = 20_000.0
"""What reaches this far along every axis is a sky, not something to look at."""
_DEEPEST_FALL_CM = 100_000.0
_STANDING_OFF_CM, _FARTHEST_OFF_CM = 100.0, 2500.0


class _StartCache(NamedTuple):
    """The last start that was worked out, with the actors that it depends on."""

    start: Transform | None
    is_near: Mapped[Actor, bool] | None
    near: Sequence[Actor]
    pose: Pose
    """Of the pawn's feet at a start; else of the camera."""
    is_a_start: Mapped[Actor, bool] | None = None


def _reach(primitives: Sequence[Primitive]) -> float:
    """No less than how far their collision lies from the pivot, before the actor's own scale."""
    offsets, scales, reach = list[float](), list[float](), 0.0
    for each in primitives:
        offset, scale = (0.0, 1.0) if each.parent is None else (offsets[each.parent], scales[each.parent])
        offsets.append(offset + scale * math.hypot(*each.transform.location))
        scales.append(scale * max(map(abs, each.transform.scale)))
        if (geometry := each.geometry).collision and geometry.profile.blocks_pawn:
            # Collision may stick out of the bounds, so they count twice.
            size = math.hypot(*geometry.bounds.center) + 2 * math.hypot(*geometry.bounds.extent)
            if geometry.instances:
                rows = geometry.instances.transforms
                size = float(size * np.abs(rows["scale"]).max() + 2 * np.abs(rows["location"]).max())
            reach = max(reach, offsets[-1] + scales[-1] * size)
    return reach


def _standing_under(scene: Scene, start: Transform, earlier: _StartCache | None) -> _StartCache:
    """It lays out only the actors that could be under the start, since a city's World takes a second."""
    reaches: dict[int, float] = {}

    def is_near(actor: Actor) -> bool:
        if (reach := reaches.get(id(actor.primitives))) is None:
            reach = reaches[id(actor.primitives)] = _reach(actor.primitives)
        (x, y, _), _, (a, b, c) = actor.local
        gap = math.hypot(x - start.location[0], y - start.location[1])
        return reach > 0 and (actor.attach_to is not None or gap <= reach * max(abs(a), abs(b), abs(c)))

    earlier = earlier if earlier and earlier.start == start else None
    marks = Mapped(scene.actors, is_near, earlier and earlier.is_near)
    near = list(compress(scene.actors, marks.results))
    # An attached actor may be anywhere. It counts as a floor, but a change to one does not move the start.
    fixed = [actor for actor in near if not actor.attach_to]
    if earlier and len(fixed) == len(earlier.near) and all(map(is_, fixed, earlier.near)):
        return earlier._replace(is_near=marks)
    drop = raycast(
        World(part_of(scene, near)).space, BLOCKS_PAWN, as_vec3(start.location), (0.0, 0.0, -1.0), _DEEPEST_FALL_CM
    )[1]
    drop = drop if 0 < drop < math.inf else scene.player.pawn.half_height
    return _StartCache(start, marks, fixed, Pose(along(start.location, UP, -drop)))


def view_of_the_middle(scene: Scene) -> Pose:
    """A view of the scene's middle.

    From far enough to see what is solid, or else what is drawn. A trigger or a sky can be far larger than either.
    """
    world = World(scene)
    bodies = world.space.bodies[: len(world.primitives)]
    is_small = bodies["bounds_extent"].min(axis=1, initial=math.inf) < BACKDROP_CM
    is_drawn = np.array([bool(each.geometry.visual) for each in world.primitives], bool) & is_small
    is_solid = is_drawn & (bodies["flags"] & BLOCKS_PAWN != 0)
    if scene.level and scene.level.path.suffix.lower() == ".uasset":
        is_solid = is_drawn & (bodies["owner"] == 0)
    bodies = bodies[next((each for each in (is_solid, is_drawn) if each.any()), is_small)]
    centers, extents = bodies["bounds_center"], bodies["bounds_extent"]
    if not len(bodies):
        centers, extents = (
            np.reshape([world.pivot(actor.id) for actor in scene.actors] or [(0.0, 0.0, 0.0)], (-1, 3)),
            np.zeros(3),
        )
    low, high = (centers - extents).min(axis=0), (centers + extents).max(axis=0)
    center, (depth, width, height) = (low + high) / 2, (high - low) / 2
    distance = min(depth + max(_STANDING_OFF_CM, 1.2 * width, 2 * height), _FARTHEST_OFF_CM)
    eye = as_vec3(center + np.array([-distance, 0.0, distance / 4]))
    if distance == _FARTHEST_OFF_CM:  # Within a large level, it keeps above the ground.
        drop = raycast(world.space, BLOCKS_PAWN, (eye[0], eye[1], float(high[2]) + 1), (0.0, 0.0, -1.0), math.inf)[1]
        lift = max(float(high[2]) - drop + distance / 4 - eye[2], 0.0)
        eye, center = along(eye, UP, lift), center + np.array([0.0, 0.0, lift])
    return Pose(as_vec3(np.round(eye, 2)), as_vec3(np.round(look_at(eye, as_vec3(center)), 2)))


def with_level_start(scene: Scene, earlier: Scene | None) -> Scene:
    """The scene with its player at the level's start. What the scene says of the pose lies over that."""
    player, old = scene.player, earlier.start_cache if earlier else None
    if any(each.location for each in player.written):
        return scene
    marks = Mapped(scene.actors, lambda actor: "PlayerStart" in actor.classes, old and old.is_a_start)
    if first := next(compress(scene.actors, marks.results), None):
        start = anchor_transform(Name(first.id), scene.roster.__getitem__)
        found = _standing_under(scene, start, old)
        turn = next((each.rotation for each in reversed(player.written) if each.rotation), start.rotation)
        pose = camera_on(player, found.pose.location, (0.0, turn[1], 0.0))
    else:
        found = (
            old
            if old and old.start is None and earlier and earlier.actors
            else _StartCache(None, None, (), view_of_the_middle(scene))
        )
        pose = found.pose
    for each in player.written:
        pose = each.applied_to(pose, player.pawn)
    return replace(scene, player=replace(player, pose=pose, aimed=True), start_cache=found._replace(is_a_start=marks))
