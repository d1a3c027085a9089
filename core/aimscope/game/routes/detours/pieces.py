"""Whatever blocks the pawn, as boxes around its pieces and as the quads of its height grids."""

from typing import NamedTuple

import numpy as np

from aimscope.game.pawn.terrain import Terrain
from aimscope.geometry.instancing import placed_shapes
from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.tables import HOLE, MeshTables
from aimscope.geometry.transforms import Floats
from aimscope.scene.world.flags import BLOCKS_PAWN

PIECE = np.dtype(
    [
        ("center", "f8", (3,)),
        ("edges", "f8", (3, 3)),  # Each column is half an edge of the box, which may be turned.
        ("low", "f8", (3,)),
        ("high", "f8", (3,)),
        ("is_level", "?"),  # It is a real box with a level top, or a height grid that is not tilted.
        ("grid", "i8"),  # For a height grid, its index among the shapes. Otherwise -1.
    ]
)
_LARGE_CM = 3200.0
"""A triangle mesh that is wider than this is taken apart, since one box would say little about it."""
_MOST_PIECES_OF_A_MESH = 1 << 14
_LEVEL_WITHIN_CM = 0.01


class Quads(NamedTuple):
    """The quads of a height grid, in the world."""

    low: Floats
    high: Floats
    """The (n, 3) corners of the box around each."""
    slopes: Floats
    """The degrees of each one's steeper triangle."""
    is_hole: np.ndarray
    border: Floats
    """The (m, 3) samples around the whole grid."""


def blocking_shapes(terrain: Terrain) -> np.ndarray:
    """Returns the placed SHAPEs that block the pawn, with those of each door at both of its ends."""
    placed = placed_shapes(terrain.space, np.flatnonzero(terrain.space.bodies["flags"] & BLOCKS_PAWN))
    return np.concatenate([placed, terrain.door_shapes[: terrain.door_starts[-1]]])


def _placed(shapes: np.ndarray, boxes: Floats) -> np.ndarray:
    """Returns a PIECE for each of the (n, 6) boxes, each of which is in the own space of one SHAPE."""
    matrices = shapes["world_from_shape"]
    pieces = np.zeros(len(boxes), PIECE)
    pieces["center"] = shapes["center"] + np.einsum("nij,nj->ni", matrices, (boxes[:, :3] + boxes[:, 3:]) / 2)
    pieces["edges"] = matrices * (boxes[:, np.newaxis, 3:] - boxes[:, np.newaxis, :3]) / 2
    reach = np.abs(pieces["edges"]).sum(axis=2)
    pieces["low"] = pieces["center"] - reach
    pieces["high"] = pieces["center"] + reach
    pieces["grid"] = -1
    return pieces


def _taken_apart(tables: MeshTables, shape: np.ndarray) -> np.ndarray:
    """Returns the PIECEs of the one triangle mesh in the SHAPEs `shape`: the boxes on a deep level of its BVH."""
    entry = tables.meshes[shape["mesh"][0]]
    count = min(entry["capacity"], _MOST_PIECES_OF_A_MESH)
    boxes = tables.nodes[entry["first_node"] + count : entry["first_node"] + 2 * count]
    boxes = boxes[boxes[:, 0] <= boxes[:, 3]]
    return _placed(shape.repeat(len(boxes)), boxes)


def pieces_of(tables: MeshTables, shapes: np.ndarray) -> np.ndarray:
    """Returns PIECEs that together hold all of the SHAPEs."""
    boxes = np.hstack([-shapes["size"], shapes["size"]])
    has_mesh = shapes["mesh"] >= 0
    entries = tables.meshes[shapes["mesh"][has_mesh]]
    boxes[has_mesh] = tables.nodes[entries["first_node"] + 1]
    is_filled = boxes[:, 0] <= boxes[:, 3]
    boxes[~is_filled] = 0.0
    is_grid = has_mesh.copy()
    is_grid[has_mesh] = entries["grid_side"] > 0

    pieces = _placed(shapes, boxes)
    pieces["grid"][is_grid] = np.flatnonzero(is_grid)
    is_edge_level = np.abs(pieces["edges"][:, 2]) < _LEVEL_WITHIN_CM
    is_level_box = (shapes["kind"] == ShapeKind.BOX) & (is_edge_level.sum(axis=1) >= 2)
    pieces["is_level"] = is_level_box | (is_grid & is_edge_level[:, :2].all(axis=1))

    is_wide = (pieces["high"] - pieces["low"])[:, :2].max(axis=1) > _LARGE_CM
    is_large_mesh = is_wide & (shapes["kind"] == ShapeKind.TRIANGLES) & ~is_grid
    of_meshes = [_taken_apart(tables, shapes[index : index + 1]) for index in np.flatnonzero(is_large_mesh)]
    return np.concatenate([pieces[is_filled & ~is_large_mesh], *of_meshes])


def _slopes(first: Floats, second: Floats) -> Floats:
    """Returns the slope in degrees of each plane that two of the (n, 3) edges span."""
    normals = np.cross(first, second)
    return np.asarray(np.degrees(np.arctan2(np.hypot(normals[:, 0], normals[:, 1]), np.abs(normals[:, 2]))))


def quads_of(tables: MeshTables, shape: np.void) -> Quads:
    """Returns the Quads of a SHAPE that is a height grid."""
    entry = tables.meshes[shape["mesh"]]
    side = int(entry["grid_side"])
    samples = tables.samples[entry["first_triangle"] :][: side * side].reshape(side, side)
    ys, xs = np.indices((side, side))
    points = np.stack([xs, ys, samples & (HOLE - 1)], axis=-1) @ shape["world_from_shape"].T + shape["center"]
    corners = np.stack([points[:-1, :-1], points[:-1, 1:], points[1:, :-1], points[1:, 1:]]).reshape(4, -1, 3)
    along_x, along_y, across = corners[1:] - corners[0]
    return Quads(
        corners.min(axis=0),
        corners.max(axis=0),
        np.maximum(_slopes(along_x, across), _slopes(across, along_y)),
        samples[:-1, :-1].ravel() >= HOLE,
        np.concatenate([points[0], points[-1], points[1:-1, 0], points[1:-1, -1]]),
    )
