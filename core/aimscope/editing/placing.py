"""Moves actors in the world: with another, down to the floor, or onto the grid."""

from collections.abc import Collection, Mapping
from itertools import product

import numpy as np

from aimscope.editing.addresses import actor_path
from aimscope.editing.operations import with_transform
from aimscope.editing.values import Json
from aimscope.geometry.overlap import near_sphere
from aimscope.geometry.raycast import ray_body
from aimscope.geometry.transforms import ONE, UP, Floats, Transform, Vec3, along, as_vec3, compose, relative_to
from aimscope.scene.actors import Actor, Name
from aimscope.scene.hierarchy import ancestors
from aimscope.scene.world.flags import BLOCKS_PAWN, BLOCKS_SIGHT, GATHERED, INTERACTABLE
from aimscope.scene.world.world import World

_DOWN: Vec3 = (0.0, 0.0, -1.0)
_DEEPEST_DROP_CM = 5000.0
_NEAR_CM = 500.0
_PROBE_OFFSETS = (-0.45, 0.0, 0.45)
"""Where the rays that look for a floor start along X and Y, as shares of an actor's width from its middle."""


def topmost(world: World, actor_ids: Collection[str]) -> list[str]:
    """Returns those of the actors that are not attached to another of them, directly or through other actors."""
    found = []
    for actor_id in actor_ids:
        above = ancestors(world.actor(actor_id), world.actor)
        if not any(ancestor.id in actor_ids for ancestor in above):
            found.append(actor_id)
    return found


def actors_near(world: World, actor_id: str, most: int) -> list[Actor]:
    """Returns the scene's solid or interactable actors within 5 m of one, nearest first, but not what hangs from it."""
    space = world.space
    pivot = world.pivot(actor_id)
    found = np.empty(len(space.bodies), np.int64)
    slots = found[: near_sphere(space, BLOCKS_PAWN | BLOCKS_SIGHT | GATHERED | INTERACTABLE, pivot, _NEAR_CM, found)]
    bodies = space.bodies[slots]
    outside = np.maximum(np.abs(bodies["bounds_center"] - pivot) - bodies["bounds_extent"], 0)
    left_out = {actor_id, *world.descendants([actor_id])}
    near: dict[str, None] = {}
    for slot in slots[np.argsort(np.linalg.norm(outside, axis=1), kind="stable")].tolist():
        other = world.primitive_ref(slot).actor
        if other not in left_out and other in world.scene.actor_indices:
            near[other] = None
        if len(near) == most:
            break
    return [world.actor(other) for other in near]


def _local_at(world: World, actor_id: str, location: Vec3) -> Transform:
    """Returns the relative transform that puts an actor's pivot at a location in the world."""
    actor = world.actor(actor_id)
    relative = relative_to(world.transform_of(actor.attach_to), Transform(location))
    return actor.local._replace(location=relative.location)


def with_places(value: Json, world: World, places: Mapping[str, Transform]) -> Json:
    """Returns the scene's JSON with actors moved. `places` has the new relative transform for each of their ids."""
    scene = world.scene
    for actor_id, local in places.items():
        value = with_transform(value, actor_path(value, scene, actor_id), scene.roster[actor_id].local, local)
    return value


def carried_along(placed: Transform, before: Transform, after: Transform) -> Transform:
    """Returns the world transform `placed` once it has followed a leader that went from `before` to `after`.

    It moves and turns with the leader as one rigid thing. It scales by the leader's factors, about its own pivot.
    """
    moved = compose(after._replace(scale=ONE), relative_to(before._replace(scale=ONE), placed))
    factors = np.divide(after.scale, before.scale, out=np.ones(3), where=np.not_equal(before.scale, 0))
    rotation = placed.rotation if before.rotation == after.rotation else moved.rotation
    return Transform(moved.location, rotation, as_vec3(factors * placed.scale))


def _resting_box(world: World, actor_id: str) -> tuple[Floats, Floats]:
    """Returns the low and the high corner around an actor's visible primitives, else all of them, else its pivot."""
    primitives = world.primitives_named(Name(actor_id))
    if not primitives:
        pivot = np.array(world.pivot(actor_id))
        return pivot, pivot
    visible = [primitive for primitive in primitives if world.primitives[primitive.slot].geometry.visual]
    return world.box_around(visible or primitives)


def _blocking_slots_around(world: World, low: Floats, high: Floats) -> set[int]:
    """Returns the slots of the nearby primitives that block the pawn, and whose boxes overlap a box seen from above."""
    space = world.space
    found = np.empty(len(space.bodies), np.int64)
    count = near_sphere(space, BLOCKS_PAWN, as_vec3((low + high) / 2), _DEEPEST_DROP_CM, found)
    slots = found[:count]
    boxes = space.nodes[space.bodies["leaf"][slots]]
    lows_xy = boxes[:, :2]
    highs_xy = boxes[:, 3:5]
    overlaps = ((lows_xy <= high[:2]) & (highs_xy >= low[:2])).all(axis=1)
    return set(slots[overlaps].tolist())


def on_the_floor(world: World, actor_id: str) -> Transform | None:
    """Returns the relative transform that rests an actor's bounds on the first thing under it that blocks the pawn.

    An actor that has sunk less than half way into a floor comes back up. Returns None with no floor within 50 m.
    """
    low, high = _resting_box(world, actor_id)
    middle = (low + high) / 2
    starts = [as_vec3(middle + (high - low) * (x, y, 0.0)) for x, y in product(_PROBE_OFFSETS, repeat=2)]
    moving_ids = (actor_id, *world.descendants([actor_id]))
    moving_slots = {slot for moving_id in moving_ids for slot in world.primitive_slots(moving_id)}
    distances = []
    for slot in _blocking_slots_around(world, low, high) - moving_slots:
        for start in starts:
            distance = ray_body(world.space, slot, start, _DOWN, _DEEPEST_DROP_CM)
            if 0 < distance <= _DEEPEST_DROP_CM:
                distances.append(distance)
    if not distances:
        return None
    floor_height = middle[2] - min(distances)
    return _local_at(world, actor_id, along(world.pivot(actor_id), UP, floor_height - low[2]))


def on_the_grid(world: World, actor_id: str, step_cm: float) -> Transform:
    """Returns the relative transform that puts an actor's pivot on the nearest point of the world's grid."""
    x, y, z = (round(coordinate / step_cm) * step_cm for coordinate in world.pivot(actor_id))
    return _local_at(world, actor_id, (x, y, z))
