"""Moves actors in the world: with another, down to the floor, or onto the grid."""

from collections.abc import Collection, Mapping
from itertools import product

import numpy as np

from aimscope.editing.addresses import actor_path
from aimscope.editing.operations import with_transform
from aimscope.editing.values import Json
from aimscope.geometry.overlap import near_sphere
from aimscope.geometry.raycast import ray_body
from aimscope.geometry.transforms import ONE, UP, Transform, Vec3, along, as_vec3, compose, relative_to
from aimscope.scene.actors import Name
from aimscope.scene.hierarchy import ancestors
from aimscope.scene.world.flags import BLOCKS_PAWN
from aimscope.scene.world.world import World

_DOWN: Vec3 = (0.0, 0.0, -1.0)
_DEEPEST_DROP_CM = 5000.0


def topmost(world: World, actor_ids: Collection[str]) -> list[str]:
    """Those that do not ride on another of them."""
    return [
        name
        for name in actor_ids
        if not any(each.id in actor_ids for each in ancestors(world.actor(name), world.actor))
    ]


def _local_at(world: World, actor_id: str, location: Vec3) -> Transform:
    actor = world.actor(actor_id)
    return actor.local._replace(location=relative_to(world.transform_of(actor.attach_to), Transform(location)).location)


def with_places(value: Json, world: World, places: Mapping[str, Transform]) -> Json:
    """The scene's JSON with a new relative transform for each of some actors."""
    for name, local in places.items():
        value = with_transform(value, actor_path(value, world.scene, name), world.scene.roster[name].local, local)
    return value


def carried_along(placed: Transform, before: Transform, after: Transform) -> Transform:
    """A world transform once the leader of its selection has gone from `before` to `after`. Each scales in place."""
    moved = compose(after._replace(scale=ONE), relative_to(before._replace(scale=ONE), placed))
    factors = np.divide(after.scale, before.scale, out=np.ones(3), where=np.not_equal(before.scale, 0))
    rotation = placed.rotation if before.rotation == after.rotation else moved.rotation
    return Transform(moved.location, rotation, as_vec3(factors * placed.scale))


def on_the_floor(world: World, actor_id: str) -> Transform | None:
    """Its relative transform once its bounds rest on the first solid under it. None if there is none."""
    parts, pivot = world.parts(Name(actor_id)), np.array(world.pivot(actor_id))
    solid = [part for part in parts if world.primitives[part.row].geometry.visual] or parts
    low, high = world.box_around(solid) if solid else (pivot, pivot)
    own = {row for name in (actor_id, *world.descendants([actor_id])) for row in world.numbers(name)}
    middle, rows = (low + high) / 2, np.empty(len(world.space.bodies), np.int64)
    count = near_sphere(world.space, BLOCKS_PAWN, as_vec3(middle), _DEEPEST_DROP_CM, rows)
    # From its middle height, so that one which has sunk into the floor comes back up.
    starts = [as_vec3(middle + (high - low) * (x, y, 0.0)) for x, y in product((-0.45, 0.0, 0.45), repeat=2)]
    boxes = world.space.nodes[world.space.bodies["leaf"][rows[:count]]]
    under = rows[:count][((boxes[:, :2] <= high[:2]) & (boxes[:, 3:5] >= low[:2])).all(axis=1)]
    drops = (
        ray_body(world.space, row, start, _DOWN, _DEEPEST_DROP_CM)
        for row in {*under.tolist()} - own
        for start in starts
    )
    drop = min((each for each in drops if 0 < each <= _DEEPEST_DROP_CM), default=None)
    return None if drop is None else _local_at(world, actor_id, along(as_vec3(pivot), UP, middle[2] - drop - low[2]))


def on_the_grid(world: World, actor_id: str, step_cm: float) -> Transform:
    """Its relative transform with its pivot on the nearest point of the world's grid."""
    x, y, z = (round(each / step_cm) * step_cm for each in world.pivot(actor_id))
    return _local_at(world, actor_id, (x, y, z))
