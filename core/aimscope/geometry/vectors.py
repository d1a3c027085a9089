"""Vector arithmetic for compiled code, on tuples so that nothing is allocated."""

import math

import numpy as np

from aimscope.geometry.jit import Record, Table, inlined
from aimscope.geometry.transforms import Vec3


@inlined
def at(table: Table, row: int) -> Record:
    """`table[row]` for hot loops: an unsigned index spares the test for one that counts from the end."""
    return table[np.uint64(row)]


@inlined
def load(array: Table) -> Vec3:
    """The first three numbers of an array, as a vector."""
    return (array[0], array[1], array[2])


@inlined
def store(array: Table, v: Vec3) -> None:
    """Writes a vector into an array."""
    array[0], array[1], array[2] = v


@inlined
def add(a: Vec3, b: Vec3) -> Vec3:
    """a + b."""
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


@inlined
def sub(a: Vec3, b: Vec3) -> Vec3:
    """a - b."""
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


@inlined
def times(a: Vec3, b: Vec3) -> Vec3:
    """The product, axis by axis."""
    return (a[0] * b[0], a[1] * b[1], a[2] * b[2])


@inlined
def advance(start: Vec3, direction: Vec3, amount: float) -> Vec3:
    """start + direction * amount."""
    return (start[0] + direction[0] * amount, start[1] + direction[1] * amount, start[2] + direction[2] * amount)


@inlined
def dot(a: Vec3, b: Vec3) -> float:
    """The dot product."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vec3, b: Vec3) -> Vec3:
    """The cross product."""
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


@inlined
def distance(a: Vec3, b: Vec3) -> float:
    """The distance between two points."""
    offset = sub(a, b)
    return math.sqrt(dot(offset, offset))


@inlined
def unit(v: Vec3) -> Vec3:
    """The vector at length 1."""
    scale = 1.0 / math.sqrt(dot(v, v))
    return (v[0] * scale, v[1] * scale, v[2] * scale)


@inlined
def clamp(value: float, low: float, high: float) -> float:
    """The nearest value from `low` to `high`."""
    return min(max(value, low), high)


@inlined
def apply(matrix: Table, v: Vec3) -> Vec3:
    """The product of a (3, 3) matrix and a vector."""
    return (
        matrix[0, 0] * v[0] + matrix[0, 1] * v[1] + matrix[0, 2] * v[2],
        matrix[1, 0] * v[0] + matrix[1, 1] * v[1] + matrix[1, 2] * v[2],
        matrix[2, 0] * v[0] + matrix[2, 1] * v[1] + matrix[2, 2] * v[2],
    )


@inlined
def apply_transposed(matrix: Table, v: Vec3) -> Vec3:
    """The product of a vector and a (3, 3) matrix."""
    return (
        matrix[0, 0] * v[0] + matrix[1, 0] * v[1] + matrix[2, 0] * v[2],
        matrix[0, 1] * v[0] + matrix[1, 1] * v[1] + matrix[2, 1] * v[2],
        matrix[0, 2] * v[0] + matrix[1, 2] * v[1] + matrix[2, 2] * v[2],
    )


@inlined
def box_reach(matrix: Table, half: Vec3) -> Vec3:
    """The half extents of the axis-aligned box around a box that `matrix` has turned."""
    x, y, z = abs(half[0]), abs(half[1]), abs(half[2])
    return (
        abs(matrix[0, 0]) * x + abs(matrix[0, 1]) * y + abs(matrix[0, 2]) * z,
        abs(matrix[1, 0]) * x + abs(matrix[1, 1]) * y + abs(matrix[1, 2]) * z,
        abs(matrix[2, 0]) * x + abs(matrix[2, 1]) * y + abs(matrix[2, 2]) * z,
    )
