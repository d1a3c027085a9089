"""Vector arithmetic for compiled code, on tuples so that nothing is allocated."""

import math

import numpy as np

from aimscope.geometry.jit.decorators import Record, Table, inlined
from aimscope.geometry.transforms import Vec3


@inlined
def at(table: Table, row: int) -> Record:
    """Returns `table[row]`, faster: an unsigned index spares the test for one that counts from the end."""
    return table[np.uint64(row)]


@inlined
def load(array: Table) -> Vec3:
    """Returns the first three numbers of an array as a vector."""
    return (array[0], array[1], array[2])


@inlined
def store(array: Table, v: Vec3) -> None:
    """Writes a vector into the first three numbers of an array."""
    array[0], array[1], array[2] = v


@inlined
def add(a: Vec3, b: Vec3) -> Vec3:
    """Returns the sum a + b."""
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


@inlined
def sub(a: Vec3, b: Vec3) -> Vec3:
    """Returns the difference a - b."""
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


@inlined
def times(a: Vec3, b: Vec3) -> Vec3:
    """Returns the product of two vectors, axis by axis."""
    return (a[0] * b[0], a[1] * b[1], a[2] * b[2])


@inlined
def advance(start: Vec3, direction: Vec3, amount: float) -> Vec3:
    """Returns the point `start + direction * amount`."""
    return (start[0] + direction[0] * amount, start[1] + direction[1] * amount, start[2] + direction[2] * amount)


@inlined
def dot(a: Vec3, b: Vec3) -> float:
    """Returns the dot product of two vectors."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vec3, b: Vec3) -> Vec3:
    """Returns the cross product a x b."""
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


@inlined
def distance(a: Vec3, b: Vec3) -> float:
    """Returns the distance between two points."""
    offset = sub(a, b)
    return math.sqrt(dot(offset, offset))


@inlined
def unit(v: Vec3) -> Vec3:
    """Returns the vector scaled to length 1. It must not be zero."""
    scale = 1.0 / math.sqrt(dot(v, v))
    return (v[0] * scale, v[1] * scale, v[2] * scale)


@inlined
def clamp(value: float, low: float, high: float) -> float:
    """Returns the number from `low` to `high` that is nearest to `value`."""
    return min(max(value, low), high)


@inlined
def apply(matrix: Table, v: Vec3) -> Vec3:
    """Returns the product of a (3, 3) matrix and a column vector."""
    return (
        matrix[0, 0] * v[0] + matrix[0, 1] * v[1] + matrix[0, 2] * v[2],
        matrix[1, 0] * v[0] + matrix[1, 1] * v[1] + matrix[1, 2] * v[2],
        matrix[2, 0] * v[0] + matrix[2, 1] * v[1] + matrix[2, 2] * v[2],
    )


@inlined
def apply_transposed(matrix: Table, v: Vec3) -> Vec3:
    """Returns the product of the transpose of a (3, 3) matrix and a column vector."""
    return (
        matrix[0, 0] * v[0] + matrix[1, 0] * v[1] + matrix[2, 0] * v[2],
        matrix[0, 1] * v[0] + matrix[1, 1] * v[1] + matrix[2, 1] * v[2],
        matrix[0, 2] * v[0] + matrix[1, 2] * v[1] + matrix[2, 2] * v[2],
    )


@inlined
def box_reach(matrix: Table, half: Vec3) -> Vec3:
    """Returns the half extents of the axis-aligned box around a box of half extents `half`, turned by `matrix`."""
    x, y, z = abs(half[0]), abs(half[1]), abs(half[2])
    return (
        abs(matrix[0, 0]) * x + abs(matrix[0, 1]) * y + abs(matrix[0, 2]) * z,
        abs(matrix[1, 0]) * x + abs(matrix[1, 1]) * y + abs(matrix[1, 2]) * z,
        abs(matrix[2, 0]) * x + abs(matrix[2, 1]) * y + abs(matrix[2, 2]) * z,
    )
