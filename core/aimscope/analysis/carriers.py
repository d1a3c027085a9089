"""The drawer or the lid that an actor lies in or on without being attached to it."""

from collections.abc import Iterable, Iterator

import numpy as np

from aimscope.analysis.surroundings import actors_in
from aimscope.game.routes.doors import Door, DoorState, PosedWorlds, doors_of, moving_with
from aimscope.game.routes.targets import box_of
from aimscope.geometry.transforms import Floats, Transform, relative_to
from aimscope.scene.actors import Name
from aimscope.scene.world.world import World

_DRAWER_TRAVEL_CM = 150.0
"""How far from an actor doors are looked for, since its drawer may stand open."""
_RESTING_CM = 3.0
"""An actor this near above a door counts as lying on it."""


def _box_of_door(world: World, door: Door) -> tuple[Floats, Floats]:
    """Returns the low and the high corner of a door as it stands in the World."""
    return box_of(world, np.array([door.primitive_ref.slot]))


def _highest_first(world: World, doors: Iterable[Door]) -> list[Door]:
    """Returns the doors sorted by the height of their undersides, the highest first."""

    def underside(door: Door) -> float:
        low, _ = _box_of_door(world, door)
        return float(low[2])

    return sorted(doors, key=underside, reverse=True)


def _rides_on_a_door(world: World, actor_id: str) -> bool:
    """Tells whether an actor, which must have primitives, moves with a door of the actor that it is attached to."""
    anchor = world.actor(actor_id).attach_to
    if anchor is None:
        return False
    first = world.primitive_slots(actor_id)[0]
    return any(first in moving_with(world, door.primitive_ref) for door in doors_of(world, anchor.actor))


def would_be_carriers(worlds: PosedWorlds, actor_id: str) -> Iterator[tuple[Door, Transform]]:
    """Yields each door that an actor lies in or on when it is shut, with the transform the actor would have under it.

    An actor that already moves with a door has none.
    """
    world = worlds.world
    slots = np.array(world.primitive_slots(actor_id))
    if not len(slots) or _rides_on_a_door(world, actor_id):
        return
    low, high = box_of(world, slots)
    middle = (low + high) / 2
    neighbours = actors_in(world, low - _DRAWER_TRAVEL_CM, high + _DRAWER_TRAVEL_CM) - {actor_id}
    for neighbour in sorted(neighbours):
        # What lies in one drawer is also just above the next.
        for door in _highest_first(world, doors_of(world, neighbour)):
            shut_state = DoorState() if door.opens else DoorState([door])
            with worlds.with_doors(shut_state) as shut:
                door_low, door_high = _box_of_door(shut, door)
                local = relative_to(shut.transform_of(door.primitive_ref.name), shut.transform_of(Name(actor_id)))
            is_over_it = (door_low <= middle).all() and (middle[:2] <= door_high[:2]).all()
            if is_over_it and low[2] <= door_high[2] + _RESTING_CM:
                yield door, local
