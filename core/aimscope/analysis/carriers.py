"""The drawer or the lid that an actor lies in or on without being attached to it."""

from collections.abc import Iterator

import numpy as np

from aimscope.analysis.surroundings import actors_in
from aimscope.geometry.transforms import Transform, relative_to
from aimscope.reach.doors import Door, doors_of, moving_with, swung
from aimscope.reach.goals import box_of
from aimscope.scene.actors import Name
from aimscope.scene.world.world import World

_DRAWER_TRAVEL_CM, _RESTING_CM = 150.0, 3.0


def would_be_carriers(world: World, actor_id: str) -> Iterator[tuple[Door, Transform]]:
    """Each with the transform that the actor would have under it. It swings doors, so the World must be a copy."""
    rows = np.array(world.numbers(actor_id))
    anchor = world.actor(actor_id).attach_to
    if not len(rows) or (
        anchor and any(rows[0] in moving_with(world, each.part) for each in doors_of(world, anchor.actor))
    ):
        return
    low, high = box_of(world, rows)
    for name in sorted(actors_in(world, low - _DRAWER_TRAVEL_CM, high + _DRAWER_TRAVEL_CM) - {actor_id}):
        # The highest first: what lies in one drawer is also just above the next.
        for door in sorted(doors_of(world, name), key=lambda each: -box_of(world, np.array([each.part.row]))[0][2]):
            with swung(world, [] if door.opens else [door]):
                (bottom, top), middle = box_of(world, np.array([door.part.row])), (low + high) / 2
                is_on_it = (bottom <= middle).all() and (middle[:2] <= top[:2]).all() and low[2] <= top[2] + _RESTING_CM
                local = relative_to(world.transform_of(door.part.name), world.transform_of(Name(actor_id)))
            if is_on_it:
                yield door, local
