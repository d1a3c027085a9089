"""A coarse map of a level from above, with a cell for each tile. It is worked out block by block, as it is asked about.

A tile is *rough* unless all that blocks the pawn there, at any height, is one sheet of gentle ground that covers it.
So on a tile that is not rough the pawn can only walk, and it can walk everywhere.
"""

import math
from itertools import product

import numpy as np

from aimscope.game.pawn.flood import CELL_CM
from aimscope.game.pawn.graph import TILE_CM, Tile, corner_of
from aimscope.game.pawn.terrain import Terrain
from aimscope.game.routes.detours.pieces import Quads, blocking_shapes, pieces_of, quads_of
from aimscope.geometry.growing import concatenated_ranges
from aimscope.geometry.transforms import Floats, Ints, Vec3

RELIEF = np.dtype(
    [
        ("top", "f8"),  # Nothing there is higher.
        ("bottom", "f8"),
        ("is_rough", "?"),
        ("is_steep", "?"),  # The pawn may slide a long way down what is there.
    ]
)
_BLOCK_TILES = 32
_SPARE_SLOPE_DEGREES = 5.0
"""Ground is gentle if it is this much flatter than the pawn can walk."""
_SEAM_CM = 2.0
"""Two height grids join where their samples agree to about this."""


class _Block:
    """The RELIEF of one square of tiles, while it is being worked out. `corner` is its low x and y."""

    def __init__(self, corner: Floats, margin: float) -> None:
        self._corner = corner
        self._margin = margin
        """A tile counts as this much larger on each side, since the pawn reaches out of it."""
        self.cells = np.zeros((_BLOCK_TILES, _BLOCK_TILES), RELIEF)
        self.cells["top"] = -math.inf
        self.cells["bottom"] = math.inf
        self.sheets = np.zeros(self.cells.shape, np.int64)
        """How many sheets of ground cover each tile."""
        self.is_on_a_seam = np.zeros(self.cells.shape, bool)

    def overlaps(self, low: Floats, high: Floats) -> np.ndarray:
        """Returns for each box, given by its (n, 3) corners, whether it touches the block."""
        near = self._corner - self._margin
        far = self._corner + _BLOCK_TILES * TILE_CM + self._margin
        return np.asarray(((high[:, :2] >= near) & (low[:, :2] < far)).all(axis=1))

    def _pairs(self, low: Floats, high: Floats) -> tuple[Ints, Ints, Ints]:
        """Returns the index of the box, and the tile's x and y, for each pair of a box and a tile that touch."""
        firsts = ((low[:, :2] - self._margin - self._corner) // TILE_CM).clip(0, _BLOCK_TILES).astype(np.int64)
        ends = ((high[:, :2] + self._margin - self._corner) // TILE_CM + 1).clip(0, _BLOCK_TILES).astype(np.int64)
        sizes = ends - firsts
        counts = sizes.prod(axis=1)
        boxes = np.repeat(np.arange(len(counts)), counts)
        xs, ys = np.divmod(concatenated_ranges(np.zeros_like(counts), counts), sizes[boxes, 1])
        return boxes, firsts[boxes, 0] + xs, firsts[boxes, 1] + ys

    def _mark(self, field: str, xs: Ints, ys: Ints, where: np.ndarray) -> None:
        self.cells[field][xs[where], ys[where]] = True

    def _widen_heights(self, xs: Ints, ys: Ints, bottoms: Floats, tops: Floats) -> None:
        np.minimum.at(self.cells["bottom"], (xs, ys), bottoms)
        np.maximum.at(self.cells["top"], (xs, ys), tops)

    def _cover(self, pieces: np.ndarray, xs: Ints, ys: Ints) -> tuple[np.ndarray, np.ndarray]:
        """Returns for each pair of a PIECE and a tile whether the piece, seen from above, touches it and covers it."""
        edges = pieces["edges"][:, :2]
        normals = np.stack([-edges[:, 1], edges[:, 0]], axis=2)
        offsets = self._corner + (np.stack([xs, ys], axis=1) + 0.5) * TILE_CM - pieces["center"][:, :2]
        apart = np.abs(np.einsum("nki,ni->nk", normals, offsets))
        piece_reach = np.abs(normals @ edges).sum(axis=2)
        tile_reach = np.abs(normals).sum(axis=2) * (TILE_CM / 2 + self._margin)
        return (apart <= piece_reach + tile_reach).all(axis=1), (apart <= piece_reach - tile_reach).all(axis=1)

    def add_pieces(self, pieces: np.ndarray) -> None:
        """Adds PIECEs. Of a height grid it adds only the outline, so `add_quads` must follow."""
        indices, xs, ys = self._pairs(pieces["low"], pieces["high"])
        pieces = pieces[indices]
        touches, covers = self._cover(pieces, xs, ys)
        is_sheet = covers & pieces["is_level"]
        np.add.at(self.sheets, (xs[is_sheet], ys[is_sheet]), 1)
        is_seam = touches & ~covers & pieces["is_level"] & (pieces["grid"] >= 0)
        self.is_on_a_seam[xs[is_seam], ys[is_seam]] = True
        self._mark("is_rough", xs, ys, touches & ~is_sheet & ~is_seam)

        bottoms, tops = pieces["low"][:, 2], pieces["high"][:, 2]
        self._mark("is_steep", xs, ys, touches & ~pieces["is_level"] & (tops - bottoms > TILE_CM))
        is_solid = touches & (pieces["grid"] < 0)
        self._widen_heights(xs[is_solid], ys[is_solid], bottoms[is_solid], tops[is_solid])

    def add_quads(self, quads: Quads, gentlest_degrees: float) -> None:
        """Adds the heights, the slopes and the holes of a height grid."""
        indices, xs, ys = self._pairs(quads.low, quads.high)
        self._widen_heights(xs, ys, quads.low[indices, 2], quads.high[indices, 2])
        is_steep = quads.slopes[indices] > gentlest_degrees
        self._mark("is_steep", xs, ys, is_steep)
        self._mark("is_rough", xs, ys, is_steep | quads.is_hole[indices])

    def add_borders(self, grids: list[Quads]) -> None:
        """Marks as rough where a height grid ends, unless another goes on from there."""
        samples = np.concatenate([quads.border for quads in grids])
        _, firsts, counts = np.unique((samples / _SEAM_CM).round(), axis=0, return_index=True, return_counts=True)
        loose = samples[firsts[counts == 1]]
        quad_cm = max((quads.high - quads.low)[0, :2].max() for quads in grids)
        _, xs, ys = self._pairs(loose - quad_cm, loose + quad_cm)
        self.cells["is_rough"][xs, ys] = True


class Relief:
    """The RELIEF of a Terrain, on the tiles of a lattice that counts from `origin`."""

    def __init__(self, terrain: Terrain, origin: Vec3) -> None:
        self._terrain = terrain
        self._origin = origin
        self._shapes = blocking_shapes(terrain)
        self._pieces = pieces_of(terrain.space.mesh_tables, self._shapes)
        self._blocks: dict[Tile, np.ndarray] = {}
        self._rough: dict[Tile, list[list[bool]]] = {}
        """By block, its `is_rough` as lists, which are far quicker to ask one tile at a time."""
        corners = np.concatenate([self._pieces["low"], self._pieces["high"], [origin]])[:, :2]
        tiles = (corners - corner_of((0, 0), origin)) // TILE_CM
        self.extent = [range(int(axis.min()) - 3, int(axis.max()) + 4) for axis in tiles.T]
        """The x and y ranges of the tiles that have anything on them, and of a clear way round them all."""

    def _new_block(self, x: int, y: int) -> np.ndarray:
        """Works out the RELIEF of the block (x, y)."""
        terrain = self._terrain
        block = _Block(corner_of((x * _BLOCK_TILES, y * _BLOCK_TILES), self._origin), terrain.pawn.radius + CELL_CM)
        if not math.isnan(terrain.plane):
            block.sheets += 1
            block.cells["top"] = block.cells["bottom"] = terrain.plane
        pieces = self._pieces[block.overlaps(self._pieces["low"], self._pieces["high"])]
        block.add_pieces(pieces)
        grids = [quads_of(terrain.space.mesh_tables, self._shapes[index]) for index in pieces["grid"] if index >= 0]
        for quads in grids:
            block.add_quads(quads, terrain.pawn.walkable_slope - _SPARE_SLOPE_DEGREES)
        if grids:
            block.add_borders(grids)
        block.cells["is_rough"] |= block.sheets + block.is_on_a_seam != 1
        return block.cells

    def _block(self, x: int, y: int) -> np.ndarray:
        if (x, y) not in self._blocks:
            self._blocks[x, y] = self._new_block(x, y)
        return self._blocks[x, y]

    def is_rough(self, tile: Tile) -> bool:
        """Tells whether a tile is anything but one sheet of gentle ground. A tile with no ground is rough."""
        x, y = tile
        block = (x // _BLOCK_TILES, y // _BLOCK_TILES)
        if block not in self._rough:
            self._rough[block] = self._block(*block)["is_rough"].tolist()
        return self._rough[block][x % _BLOCK_TILES][y % _BLOCK_TILES]

    def around(self, tile: Tile, reach: int) -> np.ndarray:
        """Returns the RELIEF, by x and then y, of the square that goes `reach` tiles out from a tile."""
        xs, ys = (np.arange(middle - reach, middle + reach + 1) for middle in tile)
        block_xs, block_ys = xs // _BLOCK_TILES, ys // _BLOCK_TILES
        cells = np.empty((len(xs), len(ys)), RELIEF)
        for x, y in product(np.unique(block_xs).tolist(), np.unique(block_ys).tolist()):
            within = np.ix_(xs[block_xs == x] % _BLOCK_TILES, ys[block_ys == y] % _BLOCK_TILES)
            cells[np.ix_(block_xs == x, block_ys == y)] = self._block(x, y)[within]
        return cells
