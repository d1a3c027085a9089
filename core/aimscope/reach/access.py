"""How far the player gets: through each door that can be focused and unlocked, with each key that this uncovers."""

from typing import NamedTuple

import numpy as np

from aimscope.geometry.transforms import Ints
from aimscope.navigation.flood import spread
from aimscope.navigation.graph import Graph
from aimscope.reach.doors import Doors, swung
from aimscope.reach.goals import Aimer, Goal, box_of, feet_box, goal_for
from aimscope.reach.locks import Givers, Locks, is_locked
from aimscope.scene.actors import Name

_MOST_DOORS_TRIED = 6
_DEEPEST_ERRAND = 12
"""Doors behind doors, and keys behind locks, that are followed at one time. Later rounds go on from there."""


class Way(NamedTuple):
    """Places that give a goal the focus, while those doors are at their other end."""

    places: np.ndarray
    doors: tuple[int, ...]


def door_choices(aimer: Aimer, doors: Doors, goal: Goal) -> list[tuple[int, ...]]:
    """No door; then each that is near the goal by itself, since one drawer covers another; then several."""
    near = doors.near(*box_of(aimer.world, goal.members), aimer.radius / 2, _MOST_DOORS_TRIED + 1)
    near = [each for each in near if doors.all[each].part.row not in goal.members][:_MOST_DOORS_TRIED]
    return [(), *((each,) for each in near), *(tuple(near[:count]) for count in (2, 3) if count <= len(near))]


class Access:
    """The nodes of a Graph that the player can come to. With `picks_locks`, as if nothing were locked."""

    def __init__(self, graph: Graph, doors: Doors, aimer: Aimer, *, picks_locks: bool = False) -> None:
        self._graph, self._doors, self._aimer, self._picks_locks = graph, doors, aimer, picks_locks
        self.locks = Locks(aimer.world, lambda actor: self.way_to(goal_for(aimer.world, Name(actor))) is not None)
        self.reached = np.zeros(0, bool)
        self.is_open = np.arange(len(doors.all) + 1) == len(doors.all)
        """For each door, whether the player can swing it. The last stands for no door, which edges number -1."""
        self.givers: dict[int, Givers] = {}
        """For each door that can be swung, who must give something first."""
        self._refused: set[int] = set()
        self._depth = 0
        self._edges_seen = -1

    def advance(self) -> None:
        """Catches up with what the graph has explored."""
        graph, edges = self._graph, self._graph.edges
        if self._edges_seen == len(edges):
            return
        self.reached = np.append(self.reached, np.zeros(len(graph.nodes) - len(self.reached), bool))
        self.reached[graph.starts], stack = True, np.empty(2 * len(graph.nodes) + 1, np.int64)
        through = edges[edges["doors"][:, 0] >= 0]
        seeds, self._edges_seen = (
            np.concatenate([graph.starts, edges["start"][max(self._edges_seen, 0) :], through["start"]]),
            len(edges),
        )
        while True:
            seeds = np.unique(seeds[self.reached[seeds]])
            stack[: len(seeds)], opened = seeds, self.is_open.copy()
            spread(graph.lattice, self.is_open, self.reached, stack, len(seeds))
            self._refused.clear()
            through = through[~self.reached[through["end"]]]
            for door in np.unique(through["doors"][self.reached[through["start"]]]).tolist():
                graph.heartbeat()
                self.can_swing(door)
            if np.array_equal(opened, self.is_open):
                return
            seeds = through["start"]

    def can_swing(self, number: int) -> bool:
        if self.is_open[number] or number in self._refused or self._depth > _DEEPEST_ERRAND:
            return bool(self.is_open[number])
        world, part = self._aimer.world, self._doors.all[number].part
        self._refused.add(number)  # Also for the time that it is being tried.
        self._depth += 1
        try:
            if self.way_to(goal_for(world, part.name)) is None:
                return False
            givers = self.locks.unlocking(part) if is_locked(world, part) and not self._picks_locks else ()
        finally:
            self._depth -= 1
        if givers is not None:
            self.is_open[number], self.givers[number] = True, givers
        return givers is not None

    def nodes_near(self, goal: Goal, reach: float | None = None) -> Ints:
        """The reached nodes from which the goal may be within reach."""
        found = self._graph.nodes_in(*feet_box(self._aimer.world, goal, reach or self._aimer.radius))
        found = found[found < len(self.reached)]
        return found[self.reached[found]]

    def places(self, goal: Goal, doors: tuple[int, ...], *, fine: bool = False, enough: int = -1) -> np.ndarray:
        """The reached places that give it the focus while those doors are swung."""
        with swung(self._aimer.world, map(self._doors.all.__getitem__, doors)):
            return self._aimer.places(goal, self._graph.nodes, self.nodes_near(goal), fine=fine, enough=enough)

    def way_to(self, goal: Goal, *, enough: int = 1) -> Way | None:
        """With as few doors swung as will do. It has `enough` places, or with -1 all."""
        if not (len(goal.wanted) and len(self.nodes_near(goal, 1.5 * self._aimer.radius))):
            return None
        choices = door_choices(self._aimer, self._doors, goal)
        for fine, doors in (*((False, each) for each in choices), *((True, each) for each in choices[:2])):
            self._graph.heartbeat()
            if len(places := self.places(goal, doors, fine=fine, enough=enough)) and all(map(self.can_swing, doors)):
                return Way(places, doors)
        return None
