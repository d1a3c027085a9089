"""Picks the doors that could change what a target shows, so that the audit need not try all the others."""

from aimscope.game.gameplay.capability_selection import focus_slot
from aimscope.game.routes.doors import Door
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.targets import Target, box_of
from aimscope.scene.world.flags import INTERACTABLE
from aimscope.scene.world.world import World

_COVERING_CM = 50.0
"""A door that comes this near to a target may hide it, or uncover it."""
_MOST_DOORS_OF_A_TARGET = 4


def _can_mislead(world: World, slot: int, pickable_flags: int) -> bool:
    """Tells whether the primitive in a slot can win although it is not drawn, or has no capability to offer."""
    can_win = world.has_flag(slot, pickable_flags) and world.has_flag(slot, INTERACTABLE)
    return can_win and (world.primitives[slot].geometry.unseen or focus_slot(world, slot) < 0)


def _turns(door: Door) -> bool:
    return door.poses.shut.rotation != door.poses.open.rotation


def _is_itself(door: Door, target: Target) -> bool:
    return door.primitive_ref.slot in target.members


class NearbyDoors:
    """The doors that could matter to each target of one set of Routes."""

    def __init__(self, routes: Routes) -> None:
        self._routes = routes
        world = routes.world
        pickable = routes.aimer.settings.pickable_flags
        self._misleaders = [
            {world.primitive_ref(slot).actor for slot in slots.tolist() if _can_mislead(world, slot, pickable)}
            for slots in routes.doors.slots
        ]
        """For each door, the actors of the primitives that move with it and can mislead."""

    def worth_trying(self, target: Target, moved: tuple[int, ...]) -> list[int]:
        """Returns the indices of the doors to try at their other end for a target, beside the doors `moved` for it.

        They are those that carry it, those that bring something near that can take its aim, and those that come very
        near. A drawer does not count for covering the others of its chest, which the player expects.
        """
        doors = self._routes.doors
        actor = target.name.actor
        with doors.moved(moved) as world:
            gaps = doors.sweeping_near(*box_of(world, target.members), self._routes.aimer.radius / 2)
        gaps = {index: gap for index, gap in gaps.items() if index not in moved}
        carriers = [index for index in gaps if target.members[0] in doors.slots[index]]
        # Only turning makes the bounds of a door grow, so that it can take the aim of others.
        moving_it = [
            index for index in carriers if _turns(doors.all[index]) or not _is_itself(doors.all[index], target)
        ]
        furniture = {actor, *(door.primitive_ref.actor for door in doors.at((*moved, *carriers)))}
        misleading = [index for index in gaps if self._misleaders[index] - {actor}]
        covering = [
            index
            for index, gap in gaps.items()
            if gap <= _COVERING_CM and doors.all[index].primitive_ref.actor not in furniture
        ]
        return list(dict.fromkeys((*moving_it, *misleading, *covering)))[:_MOST_DOORS_OF_A_TARGET]
