"""The triangles of a height grid, made as a query needs them."""

from aimscope.geometry.jit import Record, inlined
from aimscope.geometry.tables import HOLE, MeshTables
from aimscope.geometry.transforms import Vec3

BLOCK = 4
"""Quads along a side of one leaf of a grid's BVH."""


@inlined
def block_quads(entry: Record, leaf: int) -> tuple[int, int, int, int]:
    """The first and the end x, then y, of the quads at that place among the leaves."""
    x, y, step = 0, 0, BLOCK
    while leaf:
        x, y, leaf, step = x + (leaf & 1) * step, y + (leaf >> 1 & 1) * step, leaf >> 2, step * 2
    return x, min(x + BLOCK, entry.grid_side - 1), y, min(y + BLOCK, entry.grid_side - 1)


@inlined
def _sample(tables: MeshTables, entry: Record, x: int, y: int) -> Vec3:
    return (float(x), float(y), float(tables.samples[entry.first_triangle + y * entry.grid_side + x] & (HOLE - 1)))


@inlined
def is_hole(tables: MeshTables, entry: Record, x: int, y: int) -> bool:
    return bool(tables.samples[entry.first_triangle + y * entry.grid_side + x] >= HOLE)


@inlined
def grid_triangle(tables: MeshTables, entry: Record, x: int, y: int, half: int) -> tuple[Vec3, Vec3, Vec3]:
    """Half 0 or 1 of a quad, facing up."""
    a, across = _sample(tables, entry, x, y), _sample(tables, entry, x + 1, y + 1)
    if half == 0:
        return a, _sample(tables, entry, x + 1, y), across
    return a, across, _sample(tables, entry, x, y + 1)
