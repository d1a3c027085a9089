"""Looks for a way round of any length, or for proof that there is none.

Four searches take turns, since each is quick where the others are slow:

- From the target's side, which soon ends if the target is shut in a hut or lies on a roof.
- Straight towards the target.
- Along the outline of whatever stops that.
- Coarsely across open ground, which ends even where both sides of a wall are wide.
"""

import heapq
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from aimscope.game.pawn.graph import Graph, Tile, tiles_around
from aimscope.game.routes.detours.open_ground import OpenGround
from aimscope.game.routes.detours.relief import Relief
from aimscope.game.routes.detours.ways_in import Floors, WaysIn

_FIRST_TILES_FROM_THE_TARGET = 160
"""The search from the target's side has so many tiles to itself first, and has them even past the limit."""
_FIRST_TURN_TILES = 16
_TURN_GROWTH = 1.25


class Outcome(NamedTuple):
    """How a search ended."""

    is_settled: bool
    """Whether the goal was come to, or the graph now holds every route that could lead to it."""
    shut_doors: tuple[int, ...] = ()
    """The doors that were taken to stay shut, and behind which the goal may be come to."""


def _is_on_an_outline(graph: Graph, tile: Tile) -> bool:
    """Tells whether a tile touches one that has been explored, and out of one side of which no move leads."""
    entered = graph.entered_tiles
    explored = [near for near in tiles_around(tile) if near in entered and near not in graph.waiting_tiles]
    return any(beside not in entered for near in explored for beside in tiles_around(near)[:4])


def _explore_nearest(graph: Graph, goal: Tile, most_tiles: int, is_chosen: Callable[[Tile], bool]) -> None:
    """Explores up to so many of the waiting tiles that `is_chosen` accepts, each time the nearest to `goal`."""
    heap = sorted((math.dist(tile, goal), tile) for tile in graph.waiting_tiles if is_chosen(tile))
    while heap and most_tiles:
        _, tile = heapq.heappop(heap)
        if tile in graph.waiting_tiles:
            graph.explore_tile(tile)
            most_tiles -= 1
            for near in tiles_around(tile):
                if near in graph.waiting_tiles and is_chosen(near):
                    heapq.heappush(heap, (math.dist(near, goal), near))


class Detours:
    """The searches for ways round in one Graph. The long ones may add `most_nodes` between them."""

    def __init__(self, graph: Graph, most_nodes: int) -> None:
        self._graph = graph
        relief = Relief(graph.terrain, graph.origin)
        self._floors = Floors(graph, relief)
        self._open_ground = OpenGround(graph, relief)
        self._nodes_left = most_nodes

    def _node_count(self) -> int:
        return len(self._graph.nodes) + len(self._floors.graph.nodes)

    def _explore_within(self, tiles: set[Tile]) -> None:
        """Explores wherever the graph leads within some tiles."""
        self._graph.want_tiles(tiles)
        self._graph.explore_wanted()

    def _explore_the_goal(self, tiles: set[Tile]) -> None:
        """Explores the tiles of the goal, with the way across open ground to them if the coarse search knows one."""
        for tile in sorted(tiles):
            self._open_ground.run_to(tile)
        self._explore_within(tiles)

    def _take_turns(self, ways_in: WaysIn, goal: Tile, tiles: int) -> None:
        """Lets each of the four searches explore so many tiles."""
        graph = self._graph
        nodes_before = self._node_count()
        _explore_nearest(graph, goal, tiles, lambda _: True)
        _explore_nearest(graph, goal, tiles, lambda tile: _is_on_an_outline(graph, tile))
        self._open_ground.advance(tiles)
        ways_in.advance(tiles)
        self._explore_within(ways_in.tiles)
        self._nodes_left -= self._node_count() - nodes_before

    def search(self, goal: np.ndarray, is_movable: np.ndarray, has_arrived: Callable[[], bool]) -> Outcome:
        """Explores until `has_arrived` returns True, or the graph holds every route to the NODEs `goal`.

        `is_movable` says for each door whether it may be passed. Its last entry stands for no door, and must be True.
        """
        graph = self._graph
        goal_tiles = set(graph.tiles_at(goal["feet"]))
        [middle] = graph.tiles_at(goal["feet"].mean(axis=0, keepdims=True))
        ways_in = WaysIn(self._floors, goal, is_movable)
        ways_in.advance(_FIRST_TILES_FROM_THE_TARGET)
        turn = _FIRST_TURN_TILES
        while not ways_in.is_complete:
            self._explore_the_goal(goal_tiles)
            if has_arrived():
                return Outcome(is_settled=True)
            if self._open_ground.is_complete:
                # Any door on the way may be the one, and its handle or its key may lie on open ground.
                doors = np.unique(graph.edges["doors"])
                return Outcome(is_settled=True, shut_doors=tuple(doors[~is_movable[doors]].tolist()))
            if self._nodes_left <= 0:
                return Outcome(is_settled=False)
            self._take_turns(ways_in, middle, turn)
            turn = math.ceil(turn * _TURN_GROWTH)
        self._explore_within(ways_in.tiles)
        return Outcome(is_settled=True, shut_doors=tuple(sorted(ways_in.shut_doors)))
