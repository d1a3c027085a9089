"""Explores onward from some nodes of a Graph, until they rejoin others or lead nowhere new."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from aimscope.game.pawn.flood import spread
from aimscope.game.pawn.graph import Graph
from aimscope.geometry.transforms import Ints


class Ending(Enum):
    """Why exploring onward stopped."""

    REJOINED = auto()
    EXHAUSTED = auto()
    """Every place that the nodes lead to has been explored, and none of them is home."""
    GAVE_UP = auto()


class Onward(NamedTuple):
    """Where some nodes lead."""

    ending: Ending
    nodes: Ints
    """The indices of the nodes that they were found to lead to, themselves included."""


def led_to(graph: Graph, nodes: Ints, is_movable: np.ndarray) -> Ints:
    """Returns the indices of the nodes that the known moves lead to from `nodes`, themselves included.

    `is_movable` says for each door whether it may be passed. Its last entry stands for no door, and must be True.
    """
    seeds = np.unique(nodes)
    is_reached = np.zeros(len(graph.nodes), bool)
    is_reached[seeds] = True
    stack = np.empty(len(graph.nodes) + 1, np.int64)
    stack[: len(seeds)] = seeds
    spread(graph.lattice, is_movable, is_reached, stack, len(seeds))
    return np.flatnonzero(is_reached)


def explore_onward(graph: Graph, nodes: Ints, home: Ints, is_movable: np.ndarray, most_nodes: int) -> Onward:
    """Explores wherever `nodes` lead, ring by ring, until a move leads to a node of `home` or there are no more moves.

    It gives up once they lead to more than `most_nodes`, or out of the box that the graph is kept within. `is_movable`
    is as for `led_to`.
    """
    while True:
        found = led_to(graph, nodes, is_movable)
        if np.isin(home, found).any():
            return Onward(Ending.REJOINED, found)
        unexplored = found[graph.nodes["edges"][found] < 0]
        if not len(unexplored):
            return Onward(Ending.EXHAUSTED, found)
        tiles = sorted({tile for tile in graph.tiles_of(unexplored) if tile in graph.waiting_tiles})
        if not tiles or len(found) > most_nodes:
            return Onward(Ending.GAVE_UP, found)
        for tile in tiles:
            graph.explore_tile(tile)
