"""The triangles of a height grid, made as a query needs them."""

from aimscope.geometry.jit.decorators import Record, inlined
from aimscope.geometry.tables import HOLE, MeshTables
from aimscope.geometry.transforms import Vec3

BLOCK = 4
"""Quads along a side of one leaf of a grid's BVH."""


@inlined
def block_quads(entry: Record, leaf: int) -> tuple[int, int, int, int]:
    """Returns the quads at one leaf of a grid's BVH as (first x, end x, first y, end y). Leaves count from 0."""
    x, y, step = 0, 0, BLOCK
    while leaf:
        # In Z order, the bits of a leaf's index belong to x and to y by turns.
        x += (leaf & 1) * step
        y += (leaf >> 1 & 1) * step
        leaf >>= 2
        step *= 2
    return x, min(x + BLOCK, entry.grid_side - 1), y, min(y + BLOCK, entry.grid_side - 1)


@inlined
def _sample(tables: MeshTables, entry: Record, x: int, y: int) -> Vec3:
    """Returns the position of a grid's sample (x, y), in the grid's own space."""
    return (float(x), float(y), float(tables.samples[entry.first_triangle + y * entry.grid_side + x] & (HOLE - 1)))


@inlined
def is_hole(tables: MeshTables, entry: Record, x: int, y: int) -> bool:
    """Returns whether a grid's quad (x, y) is missing."""
    return bool(tables.samples[entry.first_triangle + y * entry.grid_side + x] >= HOLE)


@inlined
def grid_triangle(tables: MeshTables, entry: Record, x: int, y: int, half: int) -> tuple[Vec3, Vec3, Vec3]:
    """Returns the corners of triangle `half` (0 or 1) of a grid's quad (x, y), facing up, in the grid's own space."""
    a = _sample(tables, entry, x, y)
    across = _sample(tables, entry, x + 1, y + 1)
    if half == 0:
        return a, _sample(tables, entry, x + 1, y), across
    return a, across, _sample(tables, entry, x, y + 1)
