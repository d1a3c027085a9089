"""How far the player gets: through each door that can be focused and unlocked, with each key that this uncovers."""

from typing import NamedTuple

import numpy as np

from aimscope.game.pawn.flood import spread
from aimscope.game.pawn.graph import Graph
from aimscope.game.routes.doors import Doors
from aimscope.game.routes.grading import Grade
from aimscope.game.routes.locks import Givers, Locks, is_locked
from aimscope.game.routes.targets import Aimer, Target, box_of, feet_box, target_for
from aimscope.geometry.transforms import Floats, Ints
from aimscope.scene.actors import Name
from aimscope.scene.world.world import World

_MOST_DOORS_TRIED = 6
_DOORS_TRIED_TOGETHER = (2, 3)
_CHOICES_TRIED_FINELY = 2
"""If no choice of doors works at a first look, the first so many are tried again with more places and aims."""
_RADII_OF_A_MOVED_TARGET = 1.5
"""A door may carry its target nearer, so nodes count as near to it up to this many interaction radii away."""
_MOST_NESTED_PREREQUISITES = 12
"""Doors behind doors, and keys behind locks, that are followed at one time. Later rounds go on from there."""


class Way(NamedTuple):
    """The places that give a target the focus while some doors are at their other end."""

    places: np.ndarray
    """An array of PLACE, each with its aim."""
    doors: tuple[int, ...]
    """The indices of those doors."""
    grade: Grade = Grade.WIDE
    """That of the best place. It is PLAIN only if there were doors to choose from."""


def door_choices(aimer: Aimer, doors: Doors, target: Target) -> list[tuple[int, ...]]:
    """Returns the sets of doors that are worth moving to get a target, as indices, in the order to try them.

    First comes no door; then each near door by itself, since one drawer covers another; then the nearest together.
    """
    near = doors.near(*box_of(aimer.world, target.members), aimer.radius / 2, _MOST_DOORS_TRIED + 1)
    near = [index for index in near if doors.all[index].primitive_ref.slot not in target.members][:_MOST_DOORS_TRIED]
    alone = [(index,) for index in near]
    together = [tuple(near[:count]) for count in _DOORS_TRIED_TOGETHER if count <= len(near)]
    return [(), *alone, *together]


class Access:
    """The nodes of a Graph that the player can come to. With `picks_locks`, as if nothing were locked."""

    def __init__(self, graph: Graph, doors: Doors, aimer: Aimer, *, picks_locks: bool = False) -> None:
        self._graph = graph
        self._doors = doors
        self._aimer = aimer
        self._picks_locks = picks_locks
        self.locks = Locks(aimer.world, self._can_get)
        self.reached = np.zeros(0, bool)
        """For each node that the graph had at the last `advance`, whether the player can come to it."""
        self.is_movable = np.zeros(len(doors.all) + 1, bool)
        """For each door, whether the player is known to be able to move it. The last entry stands for no door, -1."""
        self.is_movable[-1] = True
        self.givers: dict[int, Givers] = {}
        """For each door that can be moved, who must give something first."""
        self._refused: dict[int, None] = {}
        """The doors that cannot be moved from the nodes reached so far, and those that are being tried, in order."""
        self._depth = 0
        self._edges_seen = -1

    def _can_get(self, actor_id: str) -> bool:
        return self.way_to(target_for(self._aimer.world, Name(actor_id))) is not None

    def advance(self) -> None:
        """Brings `reached` up to date with what the graph has explored, and tries each door that the player meets."""
        graph = self._graph
        edges = graph.edges
        if self._edges_seen == len(edges) and len(self.reached) == len(graph.nodes):
            return
        new_edges = edges[max(self._edges_seen, 0) :]
        self._edges_seen = len(edges)
        self.reached = np.append(self.reached, np.zeros(len(graph.nodes) - len(self.reached), bool))
        self.reached[graph.starts] = True

        stack = np.empty(2 * len(graph.nodes) + 1, np.int64)
        door_edges = edges[edges["doors"][:, 0] >= 0]
        seeds = np.concatenate([graph.starts, new_edges["start"], door_edges["start"]])
        while True:
            seeds = np.unique(seeds[self.reached[seeds]])
            stack[: len(seeds)] = seeds
            spread(graph.lattice, self.is_movable, self.reached, stack, len(seeds))
            door_edges = door_edges[~self.reached[door_edges["end"]]]
            if not self._try_doors_on(door_edges):
                return
            seeds = door_edges["start"]

    def _try_doors_on(self, edges: np.ndarray) -> bool:
        """Tries the doors on those EDGEs that start at a reached node, and tells whether any door became movable."""
        before = self.is_movable.copy()
        self._refused.clear()
        for door in np.unique(edges["doors"][self.reached[edges["start"]]]).tolist():
            self._graph.heartbeat()
            self.can_move(door)
        return not np.array_equal(before, self.is_movable)

    def can_move(self, door: int) -> bool:
        """Tells whether the player can focus and unlock the door at an index, from the nodes reached so far.

        A yes is recorded in `is_movable` and `givers`.
        """
        if self.is_movable[door]:
            return True
        if door in self._refused or self._depth > _MOST_NESTED_PREREQUISITES:
            return False
        refused_before = len(self._refused)
        self._refused[door] = None
        self._depth += 1
        try:
            givers = self._givers_for(door)
        finally:
            self._depth -= 1
        if givers is None:
            return False
        # Those that were refused meanwhile may have lacked only this one.
        while len(self._refused) > refused_before:
            self._refused.popitem()
        self.is_movable[door] = True
        self.givers[door] = givers
        return True

    def opener_of(self, door: int) -> Name | None:
        """Returns the first thing that moves the door at an index and that the player can get, or None."""
        for name in self._doors.openers[door]:
            if self.way_to(target_for(self._aimer.world, name)):
                return name
        return None

    def _givers_for(self, index: int) -> Givers | None:
        """Returns who must give something before the player can move a door, or None if it cannot be moved."""
        world = self._aimer.world
        door = self._doors.all[index].primitive_ref
        if self.opener_of(index) is None:
            return None
        if is_locked(world, door) and not self._picks_locks:
            return self.locks.unlocking(door)
        return ()

    def nodes_near(self, target: Target, reach: float | None = None) -> Ints:
        """Returns the indices of the reached nodes that may be within `reach` (else the radius) of the target."""
        return self.reached_in(*feet_box(self._aimer.world, target, reach or self._aimer.radius))

    def nodes_in_range(self, target: Target) -> Ints:
        """Returns the indices of the reached nodes that may get the target, wherever a door may carry it."""
        return self.nodes_near(target, _RADII_OF_A_MOVED_TARGET * self._aimer.radius)

    def among(self, nodes: Ints) -> "Access":
        """Returns a copy that has reached only the nodes at some indices, and asks this one which doors can move."""
        return _Among(self, nodes)

    def reached_in(self, low: Floats, high: Floats) -> Ints:
        """Returns the indices of the reached nodes whose feet lie in a box."""
        found = self._graph.nodes_in(low, high)
        found = found[found < len(self.reached)]
        return found[self.reached[found]]

    def places(self, target: Target, doors: tuple[int, ...], *, fine: bool = False, enough: int = -1) -> np.ndarray:
        """Returns the reached PLACEs that give the target the focus with the doors at the indices `doors` moved.

        Several threads may call it at once, while none explores.
        """
        with self._doors.moved(doors) as world:
            return self.places_in(world, target, fine=fine, enough=enough)

    def places_in(self, world: World, target: Target, *, fine: bool = False, enough: int = -1) -> np.ndarray:
        """Returns the reached PLACEs that give the target the focus in `world`: the routes' World, or a posed copy."""
        aimer = self._aimer.for_world(world)
        picked = self.reached_in(*feet_box(world, target, aimer.radius))
        return aimer.places(target, self._graph.nodes, picked, fine=fine, enough=enough)

    def graded_way(self, target: Target, doors: tuple[int, ...], goal: Grade, *, fine: bool, enough: int) -> Way:
        """Returns what `places` does as a Way, graded up to `goal`. It does not ask whether the doors can be moved."""
        with self._doors.moved(doors) as world:
            aimer = self._aimer.for_world(world)
            picked = self.reached_in(*feet_box(world, target, aimer.radius))
            places, grade = aimer.graded_places(target, self._graph.nodes, picked, goal, fine=fine, enough=enough)
        return Way(places, doors, grade)

    def way_to(self, target: Target, *, enough: int = 1) -> Way | None:
        """Returns reached places that get the target, with as few doors moved as will do; or None if there are none.

        It opens a door rather than use a chink, a crack or the short circuit. It stops at `enough` places, or with -1
        finds all.
        """
        if not len(target.wanted):
            return None
        if not len(self.nodes_in_range(target)):
            return None
        choices = door_choices(self._aimer, self._doors, target)
        goal = Grade.PLAIN if len(choices) > 1 else Grade.WIDE
        best: Way | None = None
        for fine in (False, True):
            for doors in choices[:_CHOICES_TRIED_FINELY] if fine else choices:
                self._graph.heartbeat()
                way = self.graded_way(target, doors, goal, fine=fine, enough=enough)
                is_better = len(way.places) and (best is None or way.grade > best.grade)
                if is_better and all(map(self.can_move, doors)):
                    best = way
                if best and best.grade is goal:
                    return best
        return best


class _Among(Access):
    """Some of the nodes of another Access, which says for it what doors can be moved. It is not to be advanced."""

    def __init__(self, whole: Access, nodes: Ints) -> None:
        vars(self).update(vars(whole))
        self.reached = np.zeros(len(whole.reached), bool)
        self.reached[nodes] = True
        self._whole = whole

    def can_move(self, door: int) -> bool:
        return self._whole.can_move(door)
