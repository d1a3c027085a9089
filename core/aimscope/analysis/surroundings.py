"""A small World made of one part of a large one, on which edits are tried and doors are swung."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from aimscope.geometry.transforms import Floats, Transform, along, as_vec3, between, pack_transforms, rotator_of
from aimscope.navigation.ground import share_floor
from aimscope.scene.actors import Actor
from aimscope.scene.model import Scene, part_of
from aimscope.scene.roster import Roster
from aimscope.scene.world.world import World


def actors_in(world: World, low: Floats, high: Floats) -> set[str]:
    """The ids of those with collision or bounds in a box."""
    space, present = world.space, world.present
    bodies = space.bodies[: len(present)]
    boxes, center, extent = space.nodes[bodies["leaf"]], bodies["bounds_center"], bodies["bounds_extent"]
    touches = ((boxes[:, :3] <= high) & (boxes[:, 3:] >= low)).all(axis=1)
    touches |= ((center - extent <= high) & (center + extent >= low)).all(axis=1)
    return {world.actors[owner].id for owner in np.unique(bodies["owner"][touches & present]).tolist()}


def copy_part(world: World, kept: Iterable[str], scene: Scene | None = None, changed: Actor | None = None) -> World:
    """Those actors, with their doors as they stand now. They are taken from an edited `scene`, or one is `changed`."""
    scene, kept = scene or world.scene, sorted(kept)
    part = part_of(scene, [scene.roster[name] for name in kept if name in scene.actor_numbers])
    if changed:
        part = replace(part, roster=Roster(tuple(changed if each.id == changed.id else each for each in part.actors)))
    copy = World(part)
    share_floor(copy, world)
    dropped = tuple(world.actor(name) for name in kept if name not in world.scene.actor_numbers)
    copy.populate(dropped, world.absent.intersection(copy.actor_numbers))
    for actor in (each for each in copy.actors if each.capabilities and each.id in world.actor_numbers):
        rows = world.numbers(actor.id)
        authored = pack_transforms(world.primitives[row].transform for row in rows)
        for i in np.flatnonzero(world.frames.local[rows] != authored).tolist():
            own, now, first = (
                copy.numbers(actor.id)[i],
                world.frames.local[rows[i]],
                world.primitives[rows[i]].transform,
            )
            shift = between(first.location, copy.primitives[own].transform.location)  # By a moved pivot.
            copy.move(
                copy.part(own),
                Transform(along(as_vec3(now["location"]), shift), rotator_of(now["rotation"]), first.scale),
            )
    return copy
