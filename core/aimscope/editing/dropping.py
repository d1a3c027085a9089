"""Puts a new actor where it was dropped in a view: against the surface, and attached to it if that moves."""

from itertools import product
from typing import NamedTuple

import numpy as np

from aimscope.editing.change_rows import mesh_name
from aimscope.editing.loader import SceneReading
from aimscope.editing.operations import add_actor
from aimscope.editing.values import Json, triple_json, with_value
from aimscope.game.gameplay.motion import end_poses
from aimscope.geometry.transforms import IDENTITY, UP, Transform, Vec3, along, compose, relative_to
from aimscope.scene.actors import Actor, Name
from aimscope.scene.json.write_actors import transform_json
from aimscope.scene.model import Scene
from aimscope.scene.world.world import World


class Landing(NamedTuple):
    """Where something was dropped."""

    point: Vec3
    normal: Vec3 = UP
    carrier: Name | None = None
    """The drawer, lid or door that the surface moves with."""
    carrier_transform: Transform = IDENTITY
    """Where that stands in the world at the moment of the drop."""


def _carrier_of(world: World, name: Name | None) -> Name | None:
    """Returns the nearest primitive with a mover among the named one and all that it hangs from, or None."""
    while name:
        actor = world.actor(name.actor)
        moving = end_poses(actor)
        index = actor.primitive_index(name.primitive)
        while index is not None:
            if index in moving:
                return Name(actor.id, actor.primitives[index].id)
            index = actor.primitives[index].parent
        name = actor.attach_to
    return None


def landing_on(world: World, surface: Name | None, point: Vec3, normal: Vec3) -> Landing:
    """Returns the landing at a point of the primitive `surface`, or with None at a point in the open."""
    carrier = _carrier_of(world, surface)
    if carrier is None or carrier.actor not in world.scene.actor_indices:
        return Landing(point, normal)
    return Landing(point, normal, carrier, world.transform_of(carrier))


def with_mesh_actor(value: Json, scene: Scene, asset: str) -> Json:
    """Returns the scene's JSON with a new StaticMeshActor of the mesh `asset` at the origin."""
    actor: Json = {
        "id": mesh_name(asset),
        "class": "/Script/Engine.StaticMeshActor",
        "primitives": [{"id": "StaticMeshComponent0", "asset": asset}],
    }
    return add_actor(value, scene, actor)


def with_last_mesh_as_pickup(value: Json, reading: SceneReading, under_cm: float) -> Json:
    """Returns the scene's JSON with the actor of `with_mesh_actor` as a pickup, if its longest side is under a length.

    It reads the mesh, so call it on a worker thread. Raises InputError.
    """
    scene = reading.reload(value).scene
    [primitive] = scene.actors[-1].primitives
    if 2 * max(primitive.geometry.bounds.extent) >= under_cm:
        return value
    path = ("actors", scene.own_count - 1)
    # As the game sets a pickup up. It would not gather a mesh whose own preset is WorldStatic.
    value = with_value(value, (*path, "primitives", 0, "profile"), "BlockAllDynamic")
    changed: Json = with_value(value, (*path, "capabilities"), [{"type": "Pickup", "scope": ["actor"]}])
    return changed


def _depth_behind_pivot(actor: Actor, direction: Vec3) -> float:
    """Returns how far the bounds of an actor's visible primitives reach from its pivot against a direction."""
    frames: list[Transform] = []
    depths = []
    for primitive in actor.primitives:
        above = Transform(scale=actor.local.scale) if primitive.parent is None else frames[primitive.parent]
        frames.append(compose(above, primitive.transform))
        if primitive.geometry.unseen:
            continue
        center, extent = primitive.geometry.bounds
        for signs in product((-1, 1), repeat=3):
            x, y, z = np.add(center, np.multiply(extent, signs))
            depths.append(-float(np.dot(compose(frames[-1], Transform((x, y, z))).location, direction)))
    return max(depths, default=0.0)


def with_last_actor_landed(value: Json, reading: SceneReading, landing: Landing) -> Json:
    """Returns the scene's JSON with its last actor moved to rest against a landing. Raises InputError.

    `reading` is that of the scene without the actor. It reads the actor's meshes, so call it on a worker thread.
    """
    scene = reading.reload(value).scene
    actor = scene.actors[-1]
    x, y, z = along(landing.point, landing.normal, _depth_behind_pivot(actor, landing.normal))
    placed = actor.local._replace(location=(round(x, 1), round(y, 1), round(z, 1)))
    path = ("actors", scene.own_count - 1)
    changes: Json = {"location": triple_json(placed.location)}
    if landing.carrier:
        local = relative_to(landing.carrier_transform, placed)
        changes = {"attachTo": str(landing.carrier), **transform_json(local)}
    for key, written in changes.items():
        value = with_value(value, (*path, key), written)
    return value
