"""The graph of the pawn's moves, explored tile by tile and only where it is asked about."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import product

import numpy as np

from aimscope.game.pawn.flood import CELL_CM, EDGE, NODE, TILE_CELLS, Lattice, flood_tile
from aimscope.game.pawn.terrain import Foothold, Terrain
from aimscope.geometry.growing import GrowingArray
from aimscope.geometry.transforms import ZERO, Floats, Ints, Vec3, as_vec3

Tile = tuple[int, int]
TILE_CM = TILE_CELLS * CELL_CM
_SPARE_NODES = 4096
_SPARE_EDGES = 4 * _SPARE_NODES
"""The free rows that the tables must have before a tile is flooded."""
_NO_TILE: Tile = (1 << 30, 0)
"""A tile far from every node. Flooding it adds the starts and explores nothing."""
_MOST_TILES_TO_LIST = 400
_MOST_TILES_TO_ORDER = 64
_BUCKETS = 1 << 19
_NO_NODES = np.empty(0, np.int64)
_NEIGHBOURS = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1))


def corner_of(tile: Tile, origin: Vec3) -> Floats:
    """Returns the low x and y of a tile, on the lattice that counts from `origin`."""
    return np.asarray(np.multiply(tile, TILE_CM) + origin[:2] - CELL_CM / 2)


def tiles_around(tile: Tile) -> list[Tile]:
    """Returns the eight tiles that touch a tile. The first four share a side with it."""
    x, y = tile
    return [(x + dx, y + dy) for dx, dy in _NEIGHBOURS]


def as_nodes(holds: Sequence[Foothold]) -> np.ndarray:
    """Returns the footholds as an array of NODE, whose other fields are zero."""
    nodes = np.zeros(len(holds), NODE)
    for node, hold in zip(nodes, holds, strict=True):
        node["feet"], node["touch"], node["body"] = hold
    return nodes


class Graph:
    """Places and the moves between them, whether or not the doors on the way can be opened. One thread at a time.

    The lattice counts from `origin`, or else from the first start, so moving a whole scene changes nothing.
    """

    def __init__(
        self,
        terrain: Terrain,
        starts: Sequence[Foothold],
        heartbeat: Callable[[], None] = lambda: None,
        *,
        drops: bool = True,
        within: tuple[Floats, Floats] | None = None,
        origin: Vec3 | None = None,
    ) -> None:
        self.terrain = terrain
        self._drops = drops
        self.heartbeat = heartbeat
        """Is called for each tile. It stops the work by raising."""
        self.origin = origin or (as_vec3(starts[0].feet) if starts else ZERO)
        self._allowed = self._tile_range(*within) if within else None
        """The x and y ranges of the only tiles that may be explored, or None for no limit."""
        self._nodes = GrowingArray(NODE)
        self._edges = GrowingArray(EDGE)
        self._buckets = np.zeros(_BUCKETS, np.int32)
        self._in_tile: dict[Tile, list[Ints]] = {}
        self._by_height: dict[Tile, tuple[Ints, Floats]] = {}
        """By tile, its nodes from the lowest up, and their heights. It is kept until the tile gains nodes."""
        self._waiting: dict[Tile, list[Ints]] = {}
        """By tile, the nodes whose moves have not been tried yet."""
        self._wanted: set[Tile] = set()
        self._ready: set[Tile] = set()
        """The wanted tiles that have nodes waiting."""
        self.starts = self.add(as_nodes(starts))

    @property
    def nodes(self) -> np.ndarray:
        """Returns the places found so far, as an array of NODE."""
        return self._nodes.used

    @property
    def edges(self) -> np.ndarray:
        """Returns the moves found so far, as an array of EDGE."""
        return self._edges.used

    @property
    def lattice(self) -> Lattice:
        """Returns the graph as compiled code takes it. The arrays are shared, and exploring may replace them."""
        used = np.array([self._nodes.count, self._edges.count])
        return Lattice(self._nodes.array, self._edges.array, self._buckets, used, self.origin, self._drops)

    @property
    def is_complete(self) -> bool:
        """Returns whether there is nowhere left to explore."""
        return not self._waiting

    @property
    def waiting_tiles(self) -> Collection[Tile]:
        """Returns the tiles that have unexplored nodes. The collection follows the graph as it grows."""
        return self._waiting.keys()

    @property
    def entered_tiles(self) -> Collection[Tile]:
        """Returns the tiles that have any nodes. The collection follows the graph as it grows."""
        return self._in_tile.keys()

    def tiles_of(self, nodes: Ints) -> list[Tile]:
        """Returns the tile of each of the nodes at some indices."""
        xs, ys = (self._nodes.array[axis][nodes] // TILE_CELLS for axis in "xy")
        return list(zip(xs.tolist(), ys.tolist(), strict=True))

    def tiles_at(self, points: Floats) -> list[Tile]:
        """Returns the tile of each of the (n, 3) points."""
        tiles = (points[:, :2] - corner_of((0, 0), self.origin)) // TILE_CM
        return [(x, y) for x, y in tiles.astype(np.int64).tolist()]

    def lowest_by_tile(self, nodes: Ints) -> dict[Tile, float]:
        """Returns, by tile, the height of the feet at the lowest of the nodes at some indices."""
        heights = self._nodes.array["feet"][nodes, 2]
        xs, ys = (self._nodes.array[axis][nodes] // TILE_CELLS for axis in "xy")
        order = np.lexsort((heights, ys, xs))
        is_first = (np.diff(xs[order], prepend=math.inf) != 0) | (np.diff(ys[order], prepend=math.inf) != 0)
        lowest = order[is_first]
        return dict(zip(self.tiles_of(nodes[lowest]), heights[lowest].tolist(), strict=True))

    def add(self, nodes: np.ndarray) -> Ints:
        """Adds NODEs to which no move need lead, and returns their indices, each once. It explores nothing."""
        added = nodes.copy()
        self._flood(_NO_TILE, added)
        return np.unique(added["next"]).astype(np.int64)

    def explore_tile(self, tile: Tile) -> None:
        """Tries the moves from every unexplored node of one tile, and from the nodes that they lead to in it."""
        while tile in self._waiting:
            self._flood(tile, as_nodes(()))

    def _flood(self, tile: Tile, starts: np.ndarray) -> None:
        """Adds the nodes `starts`, and tries the moves from every node that waits in one tile."""
        self.heartbeat()
        for table, spare in ((self._nodes, _SPARE_NODES + len(starts)), (self._edges, _SPARE_EDGES)):
            if len(table.array) - table.count < spare:
                table.detach(table.count * 3 // 2 + 2 * spare)
        waiting = np.concatenate(self._waiting.pop(tile, [_NO_NODES]))
        self._ready.discard(tile)
        first_new = self._nodes.count
        lattice = self.lattice
        flood_tile(self.terrain, lattice, starts, waiting, *tile)
        self._nodes.count, self._edges.count = lattice.used.tolist()
        self._sort_into_tiles(np.concatenate([waiting, np.arange(first_new, self._nodes.count)]), first_new)

    def _sort_into_tiles(self, touched: Ints, first_new: int) -> None:
        """Lists the new nodes among `touched` under their tiles, and queues the nodes that are still unexplored."""
        nodes = self._nodes.array
        xs = nodes["x"][touched] // TILE_CELLS
        ys = nodes["y"][touched] // TILE_CELLS
        is_waiting = nodes["edges"][touched] < 0
        for tile in set(zip(xs.tolist(), ys.tolist(), strict=True)):
            is_inside = (xs == tile[0]) & (ys == tile[1])
            self._in_tile.setdefault(tile, []).append(touched[is_inside & (touched >= first_new)])
            self._by_height.pop(tile, None)
            if self._allowed and not (tile[0] in self._allowed[0] and tile[1] in self._allowed[1]):
                continue
            unexplored = touched[is_inside & is_waiting]
            if len(unexplored):
                self._waiting.setdefault(tile, []).append(unexplored)
                if tile in self._wanted:
                    self._ready.add(tile)

    def _tile_range(self, low: Floats, high: Floats) -> list[range]:
        """Returns the x and y ranges of the tiles that the box from `low` to `high` overlaps."""
        ends = (np.array([low[:2], high[:2]]) - self.origin[:2] + CELL_CM / 2) // TILE_CM
        return [range(int(first), int(last) + 1) for first, last in ends.T]

    def _tiles_in(self, low: Floats, high: Floats) -> Iterable[Tile]:
        """Returns the tiles that a box overlaps. Of a very large box, it returns only those that have nodes."""
        xs, ys = self._tile_range(low, high)
        if len(xs) * len(ys) > max(len(self._in_tile), _MOST_TILES_TO_LIST):
            return [tile for tile in self._in_tile if tile[0] in xs and tile[1] in ys]
        return product(xs, ys)

    def want(self, low: Floats, high: Floats) -> None:
        """Marks the tiles of the box from `low` to `high` as wanted, for `explore_wanted`.

        It explores nothing itself. The mark stays, so nodes that are found there later get explored too.
        """
        self.want_tiles(set(self._tiles_in(low, high)))

    def want_tiles(self, tiles: set[Tile]) -> None:
        """Marks some tiles as wanted, as `want` does."""
        self._wanted |= tiles
        self._ready |= {tile for tile in tiles if tile in self._waiting}

    def explore_wanted(self) -> None:
        """Explores the tiles that `want` has marked, until none of them has an unexplored node."""
        while self._ready:
            tile = min(self._ready) if len(self._ready) < _MOST_TILES_TO_ORDER else self._ready.pop()
            self._flood(tile, as_nodes(()))

    def _distances(self, tiles: Sequence[Tile], low: Floats, high: Floats) -> Floats:
        """Returns the horizontal distance in cm from the middle of each tile to the box from `low` to `high`."""
        middles = (np.array(tiles) + 0.5) * TILE_CM + self.origin[:2]
        return np.asarray(np.linalg.norm(middles - np.clip(middles, low[:2], high[:2]), axis=1))

    def explore_towards(
        self, low: Floats, high: Floats, detour: float, allowance: int, is_enough: Callable[[], bool] = lambda: False
    ) -> None:
        """Explores towards the box from `low` to `high`, nearest tile first, until `is_enough` returns True.

        It gives up once the graph has `allowance` nodes and every tile left is `detour` cm farther from the box than
        the nearest was.
        """
        nearest = math.inf
        self.explore_wanted()
        while self._waiting and not is_enough():
            tiles = sorted(self._waiting)
            distances = self._distances(tiles, low, high)
            if nearest == math.inf:
                nearest = float(self._distances(list(self._in_tile), low, high).min())
            nearest_left = float(distances.min())
            nearest = min(nearest, nearest_left)
            if nearest_left > nearest + detour and self._nodes.count >= allowance:
                return
            self._flood(tiles[int(distances.argmin())], as_nodes(()))
            self.explore_wanted()

    def nodes_of(self, tiles: Iterable[Tile]) -> Ints:
        """Returns the indices of the nodes found so far in some tiles."""
        batches = [_NO_NODES]
        for tile in tiles:
            batches += self._in_tile.get(tile, ())
        return np.concatenate(batches)

    def _nodes_between(self, tile: Tile, bottom: float, top: float) -> Ints:
        """Returns the indices of the nodes of one tile whose feet lie between two heights."""
        if tile not in self._by_height:
            nodes = self.nodes_of([tile])
            heights = self._nodes.array["feet"][nodes, 2]
            order = heights.argsort()
            self._by_height[tile] = nodes[order], heights[order]
        nodes, heights = self._by_height[tile]
        return nodes[heights.searchsorted(bottom) : heights.searchsorted(top, "right")]

    def nodes_in(self, low: Floats, high: Floats) -> Ints:
        """Returns the indices of the nodes found so far whose feet lie in the box, in ascending order."""
        tiles = [tile for tile in self._tiles_in(low, high) if tile in self._in_tile]
        found = np.concatenate([_NO_NODES, *(self._nodes_between(tile, low[2], high[2]) for tile in tiles)])
        feet = self._nodes.array["feet"][found]
        return np.sort(found[((feet >= low) & (feet <= high)).all(axis=1)])
