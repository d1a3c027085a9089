"""Whether the player can come back to a start after getting something."""

from enum import Enum, auto

import numpy as np

from aimscope.game.pawn.onward import Ending, explore_onward
from aimscope.game.routes.regions import is_airborne
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.states import is_among
from aimscope.game.routes.targets import Target
from aimscope.geometry.transforms import Ints


class WayBack(Enum):
    """Whether a route leads back to a start."""

    FOUND = auto()
    NONE = auto()
    NOT_KNOWN = auto()
    """None was found on as much floor, or in as many states, as are searched."""


def _over_the_floor(routes: Routes, nodes: Ints) -> WayBack:
    """Returns whether a route leads back from any of some nodes, through every door that the player can ever move."""
    graph = routes.graph
    while True:
        is_movable = routes.access.is_movable.copy()
        ending = explore_onward(graph, nodes, graph.starts, is_movable, routes.access.most_nodes_back).ending
        routes.access.advance()
        regions = routes.access.regions if ending is not Ending.REJOINED else None
        if regions is None or regions.beyond(regions.holding(nodes), routes.access.unlocked) & regions.home:
            return WayBack.FOUND
        if np.array_equal(is_movable, routes.access.is_movable):  # Otherwise it has met a new door, and goes on.
            return WayBack.NONE if ending is Ending.EXHAUSTED else WayBack.NOT_KNOWN


def _with_the_keys(routes: Routes, target: Target) -> WayBack:
    """Returns whether some playthrough gets a target, and then comes back to a start with the keys that it has left."""
    access = routes.access
    while True:
        played = access.playthroughs
        spots = access.spots_of(target, played.regions)
        getting = [moment for moment in played.moments if is_among(spots, moment.state.zone, moment.state.stock.done)]
        futures = played.futures(hopeful=False)
        if any(futures[moment].regions & played.regions.home for moment in getting):
            return WayBack.FOUND
        if not access.explore_loose_ends():
            return WayBack.NOT_KNOWN if access.is_unsettled else WayBack.NONE
        access.advance()


def way_back(routes: Routes, target: Target, route: np.ndarray, nodes: Ints) -> WayBack:
    """Returns whether the player can return after getting a target. It explores as far as that takes.

    `route` has the EDGEs of a route to it, and `nodes` the indices of all the nodes that get it.
    """
    if not is_airborne(route).any():
        return WayBack.FOUND
    found = _over_the_floor(routes, np.unique(nodes))
    return _with_the_keys(routes, target) if found is WayBack.FOUND and routes.access.has_keys else found
