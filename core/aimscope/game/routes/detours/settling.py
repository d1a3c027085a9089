"""Looks for ways round to a target, and to the doors and the keys that a way to it may take."""

from functools import partial

import numpy as np

from aimscope.game.pawn.flood import NODE
from aimscope.game.pawn.graph import Graph
from aimscope.game.routes.access import Access, door_choices
from aimscope.game.routes.detours.search import Detours, Outcome
from aimscope.game.routes.doors import Doors
from aimscope.game.routes.targets import Aimer, Target, target_for
from aimscope.scene.actors import Name


class Settler:
    """Explores a Graph until `access` gets a target, or surely cannot. The long searches share `most_nodes`."""

    def __init__(self, graph: Graph, doors: Doors, aimer: Aimer, access: Access, most_nodes: int) -> None:
        self._doors = doors
        self._aimer = aimer
        self._access = access
        self._detours = Detours(graph, most_nodes)
        self._outcomes: dict[Name, tuple[bytes, Outcome]] = {}
        """By target, the doors that could be moved when it was last searched for, and how that search ended."""

    def _is_got(self, target: Target) -> bool:
        self._access.advance()
        return self._access.way_to(target) is not None

    def _goal_of(self, target: Target) -> tuple[np.ndarray, tuple[int, ...]]:
        """Returns the NODEs that get a target, on a route or not, and the doors to move if it cannot be got without."""
        found = []
        helping: list[int] = []
        is_got_as_it_stands = False
        for doors in door_choices(self._aimer, self._doors, target):
            with self._doors.moved(doors) as world:
                aimer = self._aimer.for_world(world)
                nodes = aimer.footholds_near(target)
                places = aimer.places(target, nodes, np.arange(len(nodes)))
            found.append(nodes[np.unique(places["node"])])
            if len(places):
                is_got_as_it_stands |= not doors
                helping += doors
        return np.concatenate(found, dtype=NODE), () if is_got_as_it_stands else tuple(dict.fromkeys(helping))

    def _search_for(self, target: Target) -> Outcome:
        """Searches for a route to one target, through the doors that can be moved by now."""
        if not len(target.wanted) or self._is_got(target):
            return Outcome(is_settled=True)
        movable = self._access.is_movable.tobytes()
        movable_then, outcome = self._outcomes.get(target.name, (b"", Outcome(is_settled=True)))
        if movable_then == movable:
            return outcome
        goal, covers = self._goal_of(target)
        if len(goal):
            outcome = self._detours.search(goal, self._access.is_movable, partial(self._is_got, target))
            self._access.advance()
            outcome = outcome._replace(shut_doors=(*outcome.shut_doors, *covers))
        self._outcomes[target.name] = (movable, outcome)
        return outcome

    def _needed_for(self, doors: tuple[int, ...]) -> list[Name]:
        """Returns what moves those of some doors that cannot be moved yet, and whatever holds their keys."""
        shut = [door for door in doors if not self._access.is_movable[door]]
        key_holders = self._access.locks.key_holders([door.primitive_ref for door in self._doors.at(shut)])
        return [*(name for door in shut for name in self._doors.openers[door]), *key_holders]

    def settle(self, target: Target) -> bool:
        """Explores until a route gets the target or none can, and tells whether it came that far without giving up."""
        while True:
            movable_before = self._access.is_movable.copy()
            listed = {target.name}
            queue = [target]
            is_settled = True
            for needed in queue:  # It grows meanwhile.
                outcome = self._search_for(needed)
                is_settled &= outcome.is_settled
                for name in self._needed_for(outcome.shut_doors):
                    if name not in listed:
                        listed.add(name)
                        queue.append(target_for(self._aimer.world, name))
            if self._is_got(target):
                return True
            if np.array_equal(movable_before, self._access.is_movable):
                return is_settled
