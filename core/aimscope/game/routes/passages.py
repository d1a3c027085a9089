"""Guesses which actors are in the way, by letting the pawn walk through them at a price.

To the flood, each such actor is a door that has no shape at its other end. So a move goes through an actor only where
it was stopped by it, and the actor still serves as a floor or a step everywhere else.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from aimscope.game.pawn.flood import CELL_CM, DROP
from aimscope.game.pawn.graph import Graph
from aimscope.game.pawn.terrain import Foothold, Terrain
from aimscope.game.routes.locks import is_locked
from aimscope.game.routes.routes import Routes, doors_on
from aimscope.game.routes.sizes import Sizes
from aimscope.geometry.transforms import Floats, Ints, as_vec3

_BETWEEN_SEEDS_CM = (200.0, 200.0, 100.0)

# Prices are in centimetres of walking.
_PRICE_OF_ANY_MOVE = 0.01
_PRICE_OF_A_DOOR = 1e5
_PRICE_OF_A_PROP = 1e8
_PRICE_OF_A_WALL = 1e10
_PRICE_OF_A_CM_OF_SIZE = 100.0
"""Of two props or two walls, the smaller is blamed."""
_OFF_FOR_A_REPEAT = 1e4
"""Of two that are alike, the one that has been blamed before is blamed again, so that their targets share a row."""


class Passage(NamedTuple):
    """What the cheapest way to some places goes through, in the order in which it is met."""

    actors: list[str]
    doors: list[str]
    """The actors of the doors on the way, which the player may well be able to open."""


class _Paths(NamedTuple):
    """The cheapest ways from the reached floor, in a graph with so many edges and with so many actors blamed."""

    edge_count: int
    blamed_count: int
    costs: Floats
    last_edges: Ints
    """For each node, the index of the edge by which it is come to, or -1."""


def _seeds(routes: Routes) -> list[Foothold]:
    """Returns footholds a few steps apart all over the reached floor. A start is first, so the lattice is the same."""
    nodes = routes.graph.nodes
    reached = np.flatnonzero(routes.access.reached)
    reached = reached[nodes["doors"][reached, 0] < 0]
    _, firsts = np.unique(nodes["feet"][reached] // _BETWEEN_SEEDS_CM, axis=0, return_index=True)
    picked = nodes[np.concatenate([routes.graph.starts, reached[firsts]])]
    return [Foothold(as_vec3(node["feet"]), as_vec3(node["touch"]), int(node["body"])) for node in picked]


class Passages:
    """The ways onward from the reached floor through the primitives that `is_passable` marks, and through any door.

    A *group* is what gives way at once: a door, by its index, or after those an actor, by its slot.
    """

    def __init__(self, routes: Routes, sizes: Sizes, is_passable: np.ndarray) -> None:
        self._routes = routes
        self._sizes = sizes
        self._door_count = len(routes.doors.all)
        self._group_of = np.where(is_passable, routes.world.space.bodies["owner"] + self._door_count, -1)
        if self._door_count:
            door_of = routes.doors.terrain.door_of
            self._group_of = np.where(door_of >= 0, door_of, self._group_of)
        self._graph = Graph(self._terrain(), _seeds(routes), lambda: routes.graph.heartbeat())
        self._paths: _Paths | None = None
        self._blamed: set[int] = set()
        """The groups of the actors in the passages so far."""

    def _terrain(self) -> Terrain:
        """Returns a Terrain in which each group is a door with no shape at its other end."""
        no_shapes = np.zeros(self._door_count + len(self._routes.world.actors) + 1, np.int64)
        return self._routes.aimer.terrain._replace(door_of=self._group_of.astype(np.int64), door_starts=no_shapes)

    @cached_property
    def _prices(self) -> Floats:
        """Returns the price of going through each group. The last entry stands for no group, -1."""
        world = self._routes.world
        doors = [
            _PRICE_OF_A_PROP if is_locked(world, door.primitive_ref) else _PRICE_OF_A_DOOR
            for door in self._routes.doors.all
        ]
        actors = np.where(self._sizes.is_prop, _PRICE_OF_A_PROP, _PRICE_OF_A_WALL)
        return np.concatenate([doors, actors + _PRICE_OF_A_CM_OF_SIZE * self._sizes.diagonals, [0.0]])

    def _costs_of(self, edges: np.ndarray) -> Floats:
        """Returns for each EDGE its length, and the price of each group that it enters. No way leads down a floor."""
        nodes = self._graph.nodes
        start, groups = edges["start"], edges["doors"]
        lengths = np.linalg.norm(nodes["feet"][start] - nodes["feet"][edges["end"]], axis=1)
        is_entered = (groups[:, :, None] != nodes["doors"][start][:, None, :]).all(axis=2)
        prices = self._prices.copy()
        prices[list(self._blamed)] -= _OFF_FOR_A_REPEAT
        costs: Floats = lengths + _PRICE_OF_ANY_MOVE + (prices[groups] * is_entered).sum(axis=1)

        bodies = nodes["body"][start]
        under = np.where(bodies >= 0, self._group_of[np.maximum(bodies, 0)], -1)
        falls_through = (edges["takes"] & DROP != 0) & (groups == under[:, None]).any(axis=1)
        costs[falls_through & (self._prices[under] >= _PRICE_OF_A_WALL)] = np.inf
        return costs

    def _new_paths(self) -> _Paths:
        """Finds the cheapest way to each node that has been explored."""
        from scipy.sparse import csr_matrix  # Slow to import.
        from scipy.sparse.csgraph import dijkstra

        graph = self._graph
        start, end = graph.edges["start"], graph.edges["end"]
        costs = self._costs_of(graph.edges)
        # The matrix would add up the costs of edges between the same nodes, so only the cheapest is kept.
        order = np.lexsort((costs, end, start))
        is_cheapest = (np.diff(start[order], prepend=-1) != 0) | (np.diff(end[order], prepend=-1) != 0)
        kept = order[is_cheapest & np.isfinite(costs[order])]
        count = len(graph.nodes)
        matrix = csr_matrix((costs[kept], (start[kept], end[kept])), (count, count))
        totals, previous, _ = dijkstra(matrix, indices=graph.starts, return_predecessors=True, min_only=True)

        used = kept[previous[end[kept]] == start[kept]]
        last_edges = np.full(count, -1)
        last_edges[end[used]] = used
        return _Paths(len(graph.edges), len(self._blamed), totals, last_edges)

    def _explored(self, low: Floats, high: Floats) -> _Paths:
        """Explores a box, and returns the cheapest ways through all that has been explored."""
        self._graph.want(low, high)
        self._graph.explore_wanted()
        if self._paths is None or self._paths[:2] != (len(self._graph.edges), len(self._blamed)):
            self._paths = self._new_paths()
        return self._paths

    def _open_nodes(self, paths: _Paths, low: Floats, high: Floats) -> Ints:
        """Returns the indices of the nodes in a box that a way leads to, and that lie inside nothing."""
        found = self._graph.nodes_in(low, high)
        is_free = self._graph.nodes["doors"][found, 0] < 0
        return np.asarray(found[is_free & np.isfinite(paths.costs[found])])

    def _passage_to(self, paths: _Paths, node: int) -> Passage:
        """Returns what the cheapest way to the node at an index goes through, and notes its actors as blamed."""
        edges = self._graph.edges
        backwards = []
        while (edge := int(paths.last_edges[node])) >= 0:
            backwards.append(edge)
            node = int(edges["start"][edge])
        actors = []
        doors = []
        for group in doors_on(edges[np.array(backwards[::-1], np.int64)]):
            if group < self._door_count:
                doors.append(self._routes.doors.all[group].primitive_ref.actor)
            else:
                self._blamed.add(group)
                actors.append(self._routes.world.actors[group - self._door_count].id)
        return Passage(actors, [door for door in dict.fromkeys(doors) if door not in actors])

    def to(self, feet: Floats, low: Floats, high: Floats) -> Passage | None:
        """Explores a box, and returns what the cheapest way to any of the (n, 3) `feet` goes through, or None."""
        from scipy.spatial import KDTree  # Slow to import.

        if not len(self._graph.starts):
            return None
        paths = self._explored(low, high)
        near = self._open_nodes(paths, feet.min(axis=0) - CELL_CM, feet.max(axis=0) + CELL_CM)
        distances, _ = KDTree(feet).query(self._graph.nodes["feet"][near])
        goals = near[(distances <= CELL_CM) & (paths.costs[near] >= _PRICE_OF_A_DOOR)]
        return self._passage_to(paths, int(goals[paths.costs[goals].argmin()])) if len(goals) else None

    def floor_in(self, low: Floats, high: Floats) -> np.ndarray:
        """Returns the NODEs in a box that the ways explored so far lead to, and that lie inside nothing."""
        picked = self._open_nodes(self._paths, low, high) if self._paths else np.empty(0, np.int64)
        return np.asarray(self._graph.nodes[picked])
