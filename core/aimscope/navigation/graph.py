"""The graph of the pawn's moves, explored tile by tile and only where it is asked about."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import product

import numpy as np

from aimscope.geometry.growing import GrowingArray
from aimscope.geometry.transforms import ZERO, Floats, Ints, as_vec3
from aimscope.navigation.flood import CELL_CM, EDGE, NODE, TILE_CELLS, Lattice, flood_tile
from aimscope.navigation.terrain import Foothold, Terrain

Tile = tuple[int, int]
TILE_CM = TILE_CELLS * CELL_CM
_ROOM = 4096
_BUCKETS = 1 << 19
_NO_NODES = np.empty(0, np.int64)


def as_nodes(holds: Sequence[Foothold]) -> np.ndarray:
    """Those footholds as an array of NODE."""
    nodes = np.zeros(len(holds), NODE)
    for node, hold in zip(nodes, holds, strict=True):
        node["feet"], node["touch"], node["body"] = hold
    return nodes


class Graph:
    """Places and the moves between them, whether or not the doors on the way can be opened. One thread at a time.

    The lattice counts from the first start, so moving a whole scene changes nothing.
    """

    def __init__(
        self,
        terrain: Terrain,
        starts: Sequence[Foothold],
        heartbeat: Callable[[], None] = lambda: None,
        *,
        drops: bool = True,
        within: tuple[Floats, Floats] | None = None,
    ) -> None:
        self.terrain, self._drops = terrain, drops
        self.heartbeat = heartbeat
        """Is called for each tile. It stops the work by raising."""
        self._origin = as_vec3(starts[0].feet) if starts else ZERO
        self._allowed = within and self._tile_range(*within)
        """The only tiles that may be explored."""
        self._nodes, self._edges = GrowingArray(NODE), GrowingArray(EDGE)
        self._buckets = np.zeros(_BUCKETS, np.int32)
        self._in_tile: dict[Tile, list[Ints]] = {}
        self._waiting: dict[Tile, list[Ints]] = {}
        self._wanted: set[Tile] = set()
        self._ready: set[Tile] = set()
        """The wanted tiles that have nodes waiting."""
        added = as_nodes(starts)
        self._flood((1 << 30, 0), added)
        self.starts: Ints = np.unique(added["next"]).astype(np.int64)

    @property
    def nodes(self) -> np.ndarray:
        return self._nodes.used

    @property
    def edges(self) -> np.ndarray:
        return self._edges.used

    @property
    def lattice(self) -> Lattice:
        used = np.array([self._nodes.count, self._edges.count])
        return Lattice(self._nodes.array, self._edges.array, self._buckets, used, self._origin, self._drops)

    @property
    def is_complete(self) -> bool:
        """Whether there is nowhere left to explore."""
        return not self._waiting

    def _flood(self, tile: Tile, starts: np.ndarray) -> None:
        self.heartbeat()
        for table, room in ((self._nodes, _ROOM + len(starts)), (self._edges, 4 * _ROOM)):
            if len(table.array) - table.count < room:
                table.detach(table.count * 3 // 2 + 2 * room)
        waiting, lattice, first = np.concatenate(self._waiting.pop(tile, [_NO_NODES])), self.lattice, self._nodes.count
        self._ready.discard(tile)
        flood_tile(self.terrain, lattice, starts, waiting, *tile)
        self._nodes.count, self._edges.count = lattice.used.tolist()
        touched = np.concatenate([waiting, np.arange(first, self._nodes.count)])
        nodes = self._nodes.array
        xs, ys = nodes["x"][touched] // TILE_CELLS, nodes["y"][touched] // TILE_CELLS
        is_waiting = nodes["edges"][touched] < 0
        for key in set(zip(xs.tolist(), ys.tolist(), strict=True)):
            own = (xs == key[0]) & (ys == key[1])
            self._in_tile.setdefault(key, []).append(touched[own & (touched >= first)])
            is_allowed = not self._allowed or (key[0] in self._allowed[0] and key[1] in self._allowed[1])
            if is_allowed and len(left := touched[own & is_waiting]):
                self._waiting.setdefault(key, []).append(left)
                if key in self._wanted:
                    self._ready.add(key)

    def _tile_range(self, low: Floats, high: Floats) -> list[range]:
        ends = (np.array([low[:2], high[:2]]) - self._origin[:2] + CELL_CM / 2) // TILE_CM
        return [range(int(first), int(last) + 1) for first, last in ends.T]

    def _tiles_in(self, low: Floats, high: Floats) -> Iterable[Tile]:
        """Of a very large box, only those that have nodes."""
        xs, ys = self._tile_range(low, high)
        if len(xs) * len(ys) > max(len(self._in_tile), 400):
            return [tile for tile in self._in_tile if tile[0] in xs and tile[1] in ys]
        return product(xs, ys)

    def want(self, low: Floats, high: Floats) -> None:
        """Whatever is found in that box from now on gets explored."""
        tiles = set(self._tiles_in(low, high))
        self._wanted |= tiles
        self._ready |= {tile for tile in tiles if tile in self._waiting}

    def explore_wanted(self) -> None:
        while self._ready:
            self._flood(min(self._ready) if len(self._ready) < 64 else self._ready.pop(), as_nodes(()))

    def _gaps(self, tiles: Sequence[Tile], low: Floats, high: Floats) -> Floats:
        middles = (np.array(tiles) + 0.5) * TILE_CM + self._origin[:2]
        return np.asarray(np.linalg.norm(middles - np.clip(middles, low[:2], high[:2]), axis=1))

    def explore_towards(
        self, low: Floats, high: Floats, detour: float, allowance: int, is_enough: Callable[[], bool] = lambda: False
    ) -> None:
        """Nearest tile first, until it `is_enough`.

        It gives up once the graph has `allowance` nodes and every tile left is `detour` farther than the nearest was.
        """
        nearest = math.inf
        self.explore_wanted()
        while self._waiting and not is_enough():
            tiles = sorted(self._waiting)
            gaps = self._gaps(tiles, low, high)
            if nearest == math.inf:
                nearest = float(self._gaps(list(self._in_tile), low, high).min())
            if gaps.min() > (nearest := min(nearest, float(gaps.min()))) + detour and self._nodes.count >= allowance:
                return
            self._flood(tiles[int(gaps.argmin())], as_nodes(()))
            self.explore_wanted()

    def nodes_in(self, low: Floats, high: Floats) -> Ints:
        """Those whose feet are in that box, in order."""
        found = np.concatenate(
            [_NO_NODES, *(each for tile in self._tiles_in(low, high) for each in self._in_tile.get(tile, ()))]
        )
        feet = self._nodes.array["feet"][found]
        return np.sort(found[((feet >= low) & (feet <= high)).all(axis=1)])
