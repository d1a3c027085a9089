"""The cheapest walks from anywhere to anywhere, with some doors standing at their other end."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from aimscope.game.pawn.flood import EDGE
from aimscope.game.pawn.ground import terrain_of
from aimscope.game.pawn.movement import foothold_at
from aimscope.game.pawn.terrain import NO_DOORS
from aimscope.game.routes.doors import moving_with
from aimscope.game.routes.regions import is_airborne
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.targets import box_of
from aimscope.geometry.transforms import Floats, Ints, as_vec3

# Costs are in centimetres of walking, on top of those of the routes.
_COST_OF_MOVING_A_DOOR = 1e5
_COST_OF_WALKING_BACK = 1e8
"""A walk that was made only the other way round is taken only where there is no other."""
_COST_OF_A_RIDE = 1e10
_LIFT_CM, _DEPTH_CM = 1.0, 3.0


class PathTree(NamedTuple):
    """The cheapest walks from one place."""

    costs: Floats
    """For each node. Infinite where there is no walk."""
    previous: Ints
    move_costs: Floats


def _pair_keys(firsts: Ints, seconds: Ints) -> Ints:
    """Returns one integer for each pair of node indices."""
    return np.asarray(firsts.astype(np.int64) << 32 | seconds)


def _rides(starts: Ints) -> np.ndarray:
    """Returns EDGEs from the first start to each other one, and back."""
    rides = np.zeros(2 * len(starts[1:]), EDGE)
    hub = np.repeat(starts[:1], len(starts[1:]))
    rides["start"] = np.concatenate([hub, starts[1:]])
    rides["end"] = np.concatenate([starts[1:], hub])
    rides["doors"] = -1
    return rides


class Paths:
    """The moves of some Routes as they are now: their edges, their walks backwards, and rides between the starts."""

    def __init__(self, routes: Routes) -> None:
        self.routes = routes
        made = routes.graph.edges
        is_a_walk = ~is_airborne(made)
        is_a_walk &= ~np.isin(_pair_keys(made["end"], made["start"]), _pair_keys(made["start"], made["end"])[is_a_walk])
        back = made[is_a_walk]
        back["start"], back["end"] = made["end"][is_a_walk], made["start"][is_a_walk]
        rides = _rides(routes.graph.starts)
        edges = np.concatenate([made, back, rides])
        extra = np.repeat([0.0, _COST_OF_WALKING_BACK, _COST_OF_A_RIDE], [len(made), len(back), len(rides)])

        self._order = np.lexsort((edges["end"], edges["start"]))
        self._first_ride = len(made) + len(back)
        self.edges = edges[self._order]
        """The moves, as EDGEs in the order of their nodes."""
        self._costs = routes.costs_of(self.edges) + extra[self._order]
        starts, ends = self.edges["start"], self.edges["end"]
        self._pairs = np.flatnonzero((np.diff(starts, prepend=-1) != 0) | (np.diff(ends, prepend=-1) != 0))
        """The first move between each pair of nodes."""
        self._first_moves = np.searchsorted(starts, np.arange(len(routes.graph.nodes) + 1))
        self._first_pairs = np.searchsorted(self._pairs, self._first_moves)
        self._pair_ends = ends[self._pairs]
        self._through_doors = np.flatnonzero(self.edges["doors"][:, 0] >= 0)
        self._covered: dict[int, np.ndarray] = {}
        self._blocked: dict[int, Ints] = {}
        self._last: tuple[object, PathTree] | None = None

    def move_of(self, edge: int) -> int:
        """Returns the move that the graph's edge at an index is."""
        return int(np.flatnonzero(self._order == edge)[0])

    def is_a_ride(self, move: int) -> bool:
        """Tells whether a move goes from one start to another, as by a lift."""
        return bool(self._order[move] >= self._first_ride)

    def _box_at_the_other_end(self, door: int) -> tuple[Floats, Floats]:
        """Returns the box in which the feet are if the pawn touches a door at its other end."""
        routes = self.routes
        pawn = routes.world.scene.player.pawn
        slots = np.array(moving_with(routes.world, routes.doors.all[door].primitive_ref))
        with routes.doors.moved([door]) as world:
            low, high = box_of(world, slots)
        return low - (pawn.radius, pawn.radius, 2 * pawn.half_height), high + pawn.radius

    def covered_by(self, door: int) -> np.ndarray:
        """Returns for each node whether a door at its other end takes its room, or its floor."""
        if door not in self._covered:
            routes = self.routes
            nodes = routes.graph.nodes
            pawn = routes.world.scene.player.pawn
            covered = np.isin(nodes["body"], moving_with(routes.world, routes.doors.all[door].primitive_ref))
            near = routes.graph.nodes_in(*self._box_at_the_other_end(door))
            with routes.doors.moved([door]) as world:
                terrain = terrain_of(world)
                for node in near[nodes["doors"][near, 0] < 0].tolist():
                    height = 2.0 * pawn.half_height_when(not nodes["can_stand"][node])
                    rests, _ = foothold_at(terrain, as_vec3(nodes["feet"][node]), height, _LIFT_CM, _DEPTH_CM, NO_DOORS)
                    covered[node] |= not rests
            self._covered[door] = covered
        return self._covered[door]

    def _blocked_by(self, door: int) -> Ints:
        """Returns the moves that a door at its other end may stop: those to a covered node, and flights past it."""
        if door not in self._blocked:
            edges = self.edges
            is_blocked = self.covered_by(door)[edges["end"]]
            flights = np.flatnonzero(is_airborne(edges))
            ends = self.routes.graph.nodes["feet"][np.stack([edges["start"][flights], edges["end"][flights]])]
            low, high = self._box_at_the_other_end(door)
            rise = (0.0, 0.0, self.routes.world.scene.player.pawn.jump_height)
            is_blocked[flights] |= ((ends.min(axis=0) <= high) & (ends.max(axis=0) + rise >= low)).all(axis=1)
            self._blocked[door] = np.flatnonzero(is_blocked & (edges["doors"] != door).all(axis=1))
        return self._blocked[door]

    def door_to_move(self, move: int, moved: Collection[int]) -> int | None:
        """Returns a door that must be moved before a move, while the doors `moved` are at their other end, or None."""
        needed = [door for door in self.edges["doors"][move].tolist() if door >= 0 and door not in moved]
        return next(iter(needed or [door for door in sorted(moved) if move in self._blocked_by(door)]), None)

    def tree(self, node: int | None, moved: Collection[int], is_movable: np.ndarray | None) -> PathTree:
        """Finds the cheapest walks from a node, or with None from the starts, while some doors are at their other end.

        They may move the doors that `is_movable`, or with None no door at all.
        """
        key = (node, frozenset(moved), None if is_movable is None else is_movable.tobytes())
        if self._last is None or self._last[0] != key:
            self._last = key, self._new_tree(node, moved, is_movable)
        return self._last[1]

    def _new_tree(self, node: int | None, moved: Collection[int], is_movable: np.ndarray | None) -> PathTree:
        """Finds what `tree` returns."""
        from scipy.sparse import csr_matrix  # Slow to import.
        from scipy.sparse.csgraph import dijkstra

        graph = self.routes.graph
        moving = np.inf if is_movable is None else _COST_OF_MOVING_A_DOOR
        door_costs = np.full(len(self.routes.doors.all) + 1, np.inf)
        if is_movable is not None:
            door_costs[is_movable] = moving
        door_costs[[*moved, -1]] = 0.0
        costs = self._costs.copy()
        costs[self._through_doors] += door_costs[self.edges["doors"][self._through_doors]].sum(axis=1)
        for door in moved:
            costs[self._blocked_by(door)] += moving

        cheapest = np.minimum.reduceat(costs, self._pairs) if len(costs) else costs
        matrix = csr_matrix((cheapest, self._pair_ends, self._first_pairs), (len(graph.nodes),) * 2)
        sources = graph.starts if node is None else [node]
        totals, previous, _ = dijkstra(matrix, indices=sources, return_predecessors=True, min_only=True)
        return PathTree(totals, previous, costs)

    def moves_to(self, tree: PathTree, node: int) -> list[int]:
        """Returns the moves of the walk in a tree to a node, in their order."""
        backwards = []
        while (before := int(tree.previous[node])) >= 0:
            leaving = np.arange(self._first_moves[before], self._first_moves[before + 1])
            joining = leaving[self.edges["end"][leaving] == node]
            backwards.append(int(joining[tree.move_costs[joining].argmin()]))
            node = before
        return backwards[::-1]
