"""The reached floor, collapsed into regions: parts within which the player can go anywhere and come back."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aimscope.game.pawn.flood import DROP, JUMP
from aimscope.game.pawn.graph import Graph
from aimscope.game.pawn.onward import Ending, explore_onward
from aimscope.geometry.transforms import Ints

ALL = -1
"""As bits, every lock or every region."""


def members(bits: int) -> Iterator[int]:
    """Yields the position of each bit that is set, lowest first."""
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def is_airborne(edges: np.ndarray) -> np.ndarray:
    """Returns for each EDGE whether it is a jump or a drop. Every other move can be walked back."""
    return np.asarray(edges["takes"] & (JUMP | DROP) != 0)


class Link(NamedTuple):
    """A move from one region into another."""

    start: int
    end: int
    locks: int
    """The locks that must be open, as bits."""
    edge: int
    """The index of one edge of the graph that makes it."""


def _components(count: int, starts: Ints, ends: Ints) -> Ints:
    """Returns for each of `count` nodes a label that it shares with those that it leads to and that lead to it."""
    from scipy.sparse import csr_matrix  # Slow to import.
    from scipy.sparse.csgraph import connected_components

    matrix = csr_matrix((np.ones(len(starts), bool), (starts, ends)), (count, count))
    return np.asarray(connected_components(matrix, connection="strong")[1])


class Regions:
    """The regions of the `reached` nodes of a Graph as it is now, and the links between them.

    Sets of regions and sets of locks are integers, with a bit for each. `lock_of` has the bit of each locked door, by
    its index; any other door that `is_movable` divides nothing. All starts lie in one region, `home`, since a start
    may stand for a lift or a ladder.
    """

    def __init__(self, graph: Graph, reached: np.ndarray, is_movable: np.ndarray, lock_of: Mapping[int, int]) -> None:
        self._graph = graph
        self._lock_of = lock_of
        edges = graph.edges
        doors = edges["doors"]
        usable = np.flatnonzero(reached[edges["start"]] & is_movable[doors[:, 0]] & is_movable[doors[:, 1]])
        walks = usable[~is_airborne(edges)[usable]]
        moves = np.concatenate([usable, walks])
        starts = np.concatenate([edges["start"][usable], edges["end"][walks]])
        ends = np.concatenate([edges["end"][usable], edges["start"][walks]])

        is_free = ~self._meets_a_lock(moves, starts, len(is_movable))
        labels = _components(
            len(reached),
            np.concatenate([starts[is_free], graph.starts]),
            np.concatenate([ends[is_free], np.roll(graph.starts, 1)]),
        )
        used_labels, regions = np.unique(labels[reached], return_inverse=True)
        self.count = len(used_labels)
        self.of_node: Ints = np.full(len(reached), -1)
        """The region of each node, or -1 if it is not reached."""
        self.of_node[reached] = regions
        self.home = 1 << int(self.of_node[graph.starts[0]]) if len(graph.starts) else 0
        self.open_ended = self.holding(np.flatnonzero(graph.nodes["edges"] < 0))
        """The regions that have not been explored to their end, so that a way out of them may yet be found."""

        self.links = self._links_among(moves, self.of_node[starts], self.of_node[ends])
        self._onward: list[list[tuple[int, int]]] = [[] for _ in range(self.count)]
        self._backward: list[list[tuple[int, int]]] = [[] for _ in range(self.count)]
        for link in self.links:
            self._onward[link.start].append((link.end, link.locks))
            self._backward[link.end].append((link.start, link.locks))
        self._zones: dict[tuple[int, int], int] = {}

    def _meets_a_lock(self, moves: Ints, starts: Ints, door_count: int) -> np.ndarray:
        """Returns for each move whether it needs a locked door that the pawn does not stand in already."""
        meets = np.zeros(len(moves), bool)
        if self._lock_of:
            is_locked = np.zeros(door_count, bool)
            is_locked[list(self._lock_of)] = True
            stands_in = self._graph.nodes["doors"][starts]
            for door in self._graph.edges["doors"][moves].T:
                meets |= is_locked[door] & (door != stands_in[:, 0]) & (door != stands_in[:, 1])
        return meets

    def _links_among(self, moves: Ints, starts: Ints, ends: Ints) -> list[Link]:
        """Returns one Link for each pair of regions and set of locks. Its edge is a drop rather than a jump."""
        crossing = np.flatnonzero(starts != ends)
        edges = self._graph.edges[moves[crossing]]
        links: dict[tuple[int, int, int], Link] = {}
        for index in np.argsort(edges["takes"] & JUMP, kind="stable").tolist():
            first, second = edges["doors"][index].tolist()
            locks = self._lock_of.get(first, 0) | self._lock_of.get(second, 0)
            move = crossing[index]
            link = Link(int(starts[move]), int(ends[move]), locks, int(moves[move]))
            links.setdefault(link[:3], link)
        return list(links.values())

    @cached_property
    def falls(self) -> list[Link]:
        """Returns the jumps and drops that cannot be undone, at least until some other lock is open."""
        airborne = is_airborne(self._graph.edges[[link.edge for link in self.links]])
        leaps = [link for link, is_leap in zip(self.links, airborne, strict=True) if is_leap]
        return [link for link in leaps if not self.zone(link.start, link.locks) >> link.end & 1]

    def holding(self, nodes: Ints) -> int:
        """Returns the regions that hold any of the nodes at some indices."""
        return sum(1 << region for region in np.unique(self.of_node[nodes]).tolist() if region >= 0)

    def marks(self, regions: int) -> np.ndarray:
        """Returns for each node whether it lies in one of some regions."""
        is_among = np.zeros(self.count + 1, bool)
        is_among[list(members(regions))] = True
        return np.asarray(is_among[self.of_node])

    def explore_from(self, regions: int, is_movable: np.ndarray, most_nodes: int) -> Ending:
        """Explores wherever some regions lead, until that is a start, nowhere new, or more than `most_nodes`.

        The graph may grow, and these Regions are then out of date.
        """
        nodes = np.flatnonzero(self.marks(regions))
        return explore_onward(self._graph, nodes, self._graph.starts, is_movable, most_nodes).ending

    @staticmethod
    def _spread(neighbours: list[list[tuple[int, int]]], regions: int, unlocked: int, avoided: int = 0) -> int:
        """Returns `regions` with all that a chain of `neighbours` joins to them, through the locks `unlocked`."""
        waiting = list(members(regions))
        avoided &= ~regions
        regions |= avoided
        while waiting:
            for other, locks in neighbours[waiting.pop()]:
                if not (regions >> other & 1 or locks & ~unlocked):
                    regions |= 1 << other
                    waiting.append(other)
        return regions & ~avoided

    def beyond(self, regions: int, unlocked: int = ALL, avoided: int = 0) -> int:
        """Returns some regions with all that they lead to through the locks `unlocked`, and through none `avoided`."""
        return self._spread(self._onward, regions, unlocked, avoided)

    def leading_to(self, regions: int, unlocked: int = ALL) -> int:
        """Returns some regions with all that lead to them while the locks `unlocked` are open."""
        return self._spread(self._backward, regions, unlocked)

    def zone(self, region: int, unlocked: int) -> int:
        """Returns the regions that the player can visit from one, and come back, while some locks are open."""
        key = (region, unlocked)
        if key not in self._zones:
            self._zones[key] = self.beyond(1 << region, unlocked) & self.leading_to(1 << region, unlocked)
        return self._zones[key]
