"""The search from the target's side: every place from which moves lead to some goal, whether or not a route does.

Moves are one way, so they cannot be followed backwards. Instead every floor from which one move could end in a place
that is known to lead to the goal is explored, in a graph of its own. If that finds no more such places, they are all
known, and any route to the goal lies within them.
"""

import math
from collections import deque

import numpy as np

from aimscope.game.pawn.arc import GRAVITY, air_speed
from aimscope.game.pawn.flood import CELL_CM, NODE
from aimscope.game.pawn.graph import TILE_CM, Graph, Tile, corner_of
from aimscope.game.routes.detours.relief import Relief
from aimscope.game.routes.places import find_footholds
from aimscope.geometry.growing import concatenated_ranges
from aimscope.geometry.transforms import Floats, Ints, Vec3
from aimscope.scene.pawn import Pawn

_LONGEST_FLIGHT_TILES = 16
_TILES_BETWEEN = np.maximum(np.abs(np.arange(-_LONGEST_FLIGHT_TILES, _LONGEST_FLIGHT_TILES + 1)) - 1, 0)
_GAPS_CM = TILE_CM * np.hypot(*np.meshgrid(_TILES_BETWEEN, _TILES_BETWEEN))
"""From a tile to each of those around it."""
_SAME_PLACE_CM = 1.2 * CELL_CM
_ROOM_FOR_FOOTHOLDS = 1024
_THINNEST_CM = 4.0
"""A long thing that is as thin as this is found, though it may lie between two lines of the lattice."""
_LEAST_TILES_IN_A_RING = 8


def _longest_flights(pawn: Pawn, falls: Floats) -> Floats:
    """Returns how far sideways one move can take the pawn, for each height that it loses. It is -1 if none can."""
    climb = max(pawn.jump_height, pawn.step_height, CELL_CM) + pawn.radius
    seconds = math.sqrt(2 * climb / GRAVITY) + np.sqrt(2 * np.maximum(falls + climb, 0) / GRAVITY)
    return np.where(falls + climb >= 0, air_speed(pawn) * seconds + 2 * CELL_CM, -1.0)


class Floors:
    """Every floor of some tiles, and the moves from it, on the lattice of `routes`. All goals share one."""

    def __init__(self, routes: Graph, relief: Relief) -> None:
        self.graph = Graph(routes.terrain, [], lambda: routes.heartbeat(), origin=routes.origin)
        self._relief = relief
        self._surveyed: set[Tile] = set()

    def _footholds_in(self, low: Vec3, high: Vec3, step: float) -> np.ndarray:
        """Returns a NODE for each floor in a box, at points that are `step` apart."""
        room = _ROOM_FOR_FOOTHOLDS
        while True:
            nodes = np.zeros(room, NODE)
            count = find_footholds(self.graph.terrain, low, high, step, nodes)
            if count < room:
                return nodes[:count]
            room *= 4

    def _footholds(self, tile: Tile) -> np.ndarray:
        """Returns a NODE for each floor in each cell of a tile, and for each plank or wall that crosses its border."""
        cell = self._relief.around(tile, 0)[0, 0]
        bottom, top = float(cell["bottom"]) - 1.0, float(cell["top"]) + 1.0
        if top < bottom:
            return np.zeros(0, NODE)
        west, south = corner_of(tile, self.graph.origin).tolist()
        east, north = west + TILE_CM, south + TILE_CM
        # The points count from the middle of the box, so it takes one more cell to put them on the lattice.
        found = [self._footholds_in((west, south, bottom), (east + CELL_CM, north + CELL_CM, top), CELL_CM)]
        if cell["is_rough"]:
            found += [self._footholds_in((x, south, bottom), (x, north, top), _THINNEST_CM) for x in (west, east)]
            found += [self._footholds_in((west, y, bottom), (east, y, top), _THINNEST_CM) for y in (south, north)]
        return np.concatenate(found, dtype=NODE)

    def survey(self, tile: Tile) -> None:
        """Finds every floor of a tile and tries the moves from it, unless that has been done."""
        if tile not in self._surveyed:
            self._surveyed.add(tile)
            self.graph.add(self._footholds(tile))
            self.graph.want_tiles({tile})
            self.graph.explore_wanted()

    def sources(self, tile: Tile, height: float) -> list[Tile]:
        """Returns the tiles from which one move may end in `tile`, at `height` or above. The nearest come first."""
        pawn = self.graph.terrain.pawn
        cells = self._relief.around(tile, _LONGEST_FLIGHT_TILES)
        falls = cells["top"] - height
        flights = _longest_flights(pawn, falls)
        if (cells["is_steep"] & (flights >= _GAPS_CM)).any():
            flights += np.maximum(falls, 0)  # A slide goes no farther sideways than down.
        # On gentle ground, there is nothing to fall from.
        flights = np.where(cells["is_rough"], flights, np.minimum(flights, TILE_CM / 2))
        is_source = flights >= _GAPS_CM
        offsets = np.argwhere(is_source)[_GAPS_CM[is_source].argsort(kind="stable")] - _LONGEST_FLIGHT_TILES
        return [(x, y) for x, y in (offsets + tile).tolist()]


class WaysIn:
    """The places that lead to the NODEs `goal`, found a few tiles at a time.

    `is_movable` says for each door whether it may be passed. Its last entry stands for no door, and must be True.
    """

    def __init__(self, floors: Floors, goal: np.ndarray, is_movable: np.ndarray) -> None:
        self._floors = floors
        self._goal = goal
        self._is_movable = is_movable.copy()
        self._lowest: dict[Tile, float] = {}
        """By tile, the height of the lowest place there that leads to the goal."""
        self._surveyed: list[Tile] = []
        self._queue = deque(sorted(set(floors.graph.tiles_at(goal["feet"]))))
        self._listed = set(self._queue)
        for tile in self._queue:
            floors.survey(tile)
        self._goal_nodes = np.union1d(floors.graph.add(goal), self._nodes_beside(goal))
        floors.graph.explore_wanted()
        self.shut_doors: set[int] = set()
        """The doors that may not be passed, and through which a move would lead to these places."""

    @property
    def tiles(self) -> set[Tile]:
        """Returns the tiles that are known to have a place that leads to the goal."""
        return set(self._lowest)

    @property
    def is_complete(self) -> bool:
        """Tells whether every place that leads to the goal is known."""
        return not self._queue

    def _nodes_beside(self, goal: np.ndarray) -> Ints:
        """Returns the indices of the nodes that are at about the same place as any of the NODEs `goal`."""
        from scipy.spatial import KDTree  # Slow to import.

        graph = self._floors.graph
        near = graph.nodes_of(self._queue)
        distances, _ = KDTree(goal["feet"]).query(graph.nodes["feet"][near], distance_upper_bound=_SAME_PLACE_CM)
        return np.asarray(near[distances < math.inf])

    def _nodes_leading_in(self) -> Ints:
        """Returns the indices of the nodes from which known moves lead to the goal, and updates `shut_doors`."""
        from scipy.sparse import csr_matrix  # Slow to import.
        from scipy.sparse.csgraph import breadth_first_order

        graph = self._floors.graph
        near = graph.nodes_of(self._surveyed)
        edges = graph.edges[concatenated_ranges(graph.nodes["first_edge"][near], graph.nodes["edges"][near].clip(0))]
        is_open = self._is_movable[edges["doors"]].all(axis=1)

        # Each edge is turned round, and one extra node leads to all of the goal.
        extra = len(graph.nodes)
        rows = np.append(edges["end"][is_open], np.full(len(self._goal_nodes), extra))
        columns = np.append(edges["start"][is_open], self._goal_nodes)
        matrix = csr_matrix((np.ones(len(rows)), (rows, columns)), (extra + 1, extra + 1))
        found = breadth_first_order(matrix, extra, return_predecessors=False)[1:]

        shut = edges[~is_open]
        doors = np.unique(shut["doors"][np.isin(shut["end"], found)])
        self.shut_doors = set(doors[~self._is_movable[doors]].tolist())
        return np.asarray(found)

    def _queue_sources(self) -> None:
        """Queues each tile from which one move may end at a place that leads to the goal."""
        graph = self._floors.graph
        found = self._nodes_leading_in()
        for tile, height in graph.lowest_by_tile(found).items():
            if height < self._lowest.get(tile, math.inf):
                self._lowest[tile] = height
                sources = [source for source in self._floors.sources(tile, height) if source not in self._listed]
                self._listed.update(sources)
                self._queue += sources

    def advance(self, most_tiles: int) -> None:
        """Surveys up to so many more tiles, nearest to the goal first."""
        while self._queue and most_tiles > 0:
            ring = min(len(self._queue), most_tiles)
            for _ in range(ring):
                self._surveyed.append(self._queue.popleft())
                self._floors.survey(self._surveyed[-1])
            self._queue_sources()
            most_tiles -= max(ring, _LEAST_TILES_IN_A_RING)
