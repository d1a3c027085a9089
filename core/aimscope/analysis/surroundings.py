"""A small World made of one part of a large one, on which edits are tried."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from aimscope.game.pawn.ground import share_floor
from aimscope.geometry.transforms import Floats, Transform, along, as_vec3, between, pack_transforms, rotator_of
from aimscope.scene.actors import Actor
from aimscope.scene.model import Scene, scene_with_only
from aimscope.scene.roster import Roster
from aimscope.scene.world.world import World


def actors_in(world: World, low: Floats, high: Floats) -> set[str]:
    """Returns the ids of the present actors whose collision or bounds reach into a box."""
    space = world.space
    present = world.present
    records = space.bodies[: len(present)]
    leaves = space.nodes[records["leaf"]]
    collision_touches = ((leaves[:, :3] <= high) & (leaves[:, 3:] >= low)).all(axis=1)
    center = records["bounds_center"]
    extent = records["bounds_extent"]
    bounds_touch = ((center - extent <= high) & (center + extent >= low)).all(axis=1)
    owners = np.unique(records["owner"][(collision_touches | bounds_touch) & present])
    return {world.actors[slot].id for slot in owners.tolist()}


def copy_of_actors(
    world: World, kept: Iterable[str], scene: Scene | None = None, changed: Iterable[Actor] = ()
) -> World:
    """Returns a new World of the actors named in `kept` and what they are attached to, with doors as in `world`.

    The actors are taken from `scene` if that edited scene is given. Each of `changed` replaces its namesake.
    """
    scene = scene or world.scene
    kept = sorted(kept)
    piece = scene_with_only(scene, [scene.roster[name] for name in kept if name in scene.actor_indices])
    if by_id := {actor.id: actor for actor in changed}:
        actors = tuple(by_id.get(actor.id, actor) for actor in piece.actors)
        piece = replace(piece, roster=Roster(actors))
    small = World(piece, world)
    share_floor(small, world)
    dropped = tuple(world.actor(name) for name in kept if name not in world.scene.actor_indices)
    small.populate(dropped, world.absent.intersection(small.actor_slots))
    _match_doors(small, world)
    return small


def _match_doors(small: World, world: World) -> None:
    """Moves each primitive in `small` as it has moved from its authored pose in `world`."""
    own_slots: list[int] = []
    slots: list[int] = []
    for actor in small.actors:
        if actor.capabilities and actor.id in world.actor_slots:
            for own_slot, slot in zip(small.primitive_slots(actor.id), world.primitive_slots(actor.id), strict=False):
                own_slots.append(own_slot)
                slots.append(slot)
    all_authored = pack_transforms(world.primitives[slot].transform for slot in slots)
    for index in np.flatnonzero(world.frames.local[slots] != all_authored).tolist():
        own_slot = own_slots[index]
        present = world.frames.local[slots[index]]
        authored = world.primitives[slots[index]].transform
        shift = between(authored.location, small.primitives[own_slot].transform.location)  # By a moved pivot.
        location = along(as_vec3(present["location"]), shift)
        small.move(small.primitive_ref(own_slot), Transform(location, rotator_of(present["rotation"]), authored.scale))
