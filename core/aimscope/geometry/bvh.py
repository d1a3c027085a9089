"""A bounding volume hierarchy laid out as a heap.

Node 1 is the root, node n has children 2n and 2n + 1, and the leaves fill the second half of the array. So a walk
needs no stack, and a moved leaf finds its ancestors by halving. A row is (low x, y, z, high x, y, z).
"""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from aimscope.geometry.jit import Table, compiled, inlined, inner
from aimscope.geometry.prefetch import prefetch_rows
from aimscope.geometry.transforms import Floats, Ints, Vec3

EMPTY_BOX = (math.inf,) * 3 + (-math.inf,) * 3
_TINY = 1e-200
_NODE_BYTES = 48
_FIRST_COLD_NODE = 512
"""The levels above are walked so often that they stay in the processor's cache."""
MARGIN = 1e-6
"""Boxes are this much too large, so that rounding never culls what the exact test would find."""


@inner
def _select(keys: Table, order: Table, first: int, end: int, nth: int) -> None:
    """Hoare's quickselect: no key before place `nth` is then above any key from there on."""
    last = end - 1
    while first < last:
        pivot, i, j = keys[(first + last) // 2], first, last
        while i <= j:
            while keys[i] < pivot:
                i += 1
            while keys[j] > pivot:
                j -= 1
            if i <= j:
                keys[i], keys[j] = keys[j], keys[i]
                order[i], order[j] = order[j], order[i]
                i, j = i + 1, j - 1
        if nth <= j:
            last = j
        elif nth >= i:
            first = i
        else:
            return


@compiled
def _split_by_medians(points: Table, order: Table, keys: Table, capacity: int, group: int) -> None:
    width = capacity
    while width > group:
        for first in range(0, len(order) - width // 2, width):
            end, widest, spread = min(first + width, len(order)), 0, -1.0
            for axis in range(3):
                low, high = math.inf, -math.inf
                for i in range(first, end):
                    low, high = min(low, points[order[i], axis]), max(high, points[order[i], axis])
                if high - low > spread:
                    widest, spread = axis, high - low
            for i in range(first, end):
                keys[i] = points[order[i], widest]
            _select(keys, order, first, end, first + width // 2)
        width //= 2


def capacity_for(count: int) -> int:
    """The leaves of a tree that holds that many: a power of two."""
    return 1 << max(count - 1, 0).bit_length()


def leaf_order(points: Floats, capacity: int, group: int = 1) -> Ints:
    """The row of (n, 3) `points` for each leaf, so that neighbours share a branch. Within a `group`, any order."""
    order = np.arange(len(points))
    _split_by_medians(
        np.where(np.isfinite(points), points, 0.0).astype(np.float64, order="C", copy=False),
        order,
        np.empty(len(points)),
        capacity,
        group,
    )
    return order


@inlined
def _join_children(nodes: Table, node: int) -> None:
    for axis in range(3):
        nodes[node, axis] = min(nodes[2 * node, axis], nodes[2 * node + 1, axis])
        nodes[node, axis + 3] = max(nodes[2 * node, axis + 3], nodes[2 * node + 1, axis + 3])


@compiled
def refit_all(nodes: Table, capacity: int) -> None:
    for node in range(capacity - 1, 0, -1):
        _join_children(nodes, node)


def tree_over(leaves: Floats, capacity: int) -> Floats:
    """The nodes above those (n, 6) boxes, in their order. Spare leaves come last and are empty."""
    nodes = np.empty((2 * capacity, 6))
    nodes[capacity : capacity + len(leaves)] = leaves
    nodes[0] = nodes[capacity + len(leaves) :] = EMPTY_BOX
    refit_all(nodes, capacity)
    return nodes


def build_bvh(boxes: Floats, spare: int = 0) -> tuple[Floats, Ints]:
    """The nodes, and the row of (n, 6) `boxes` at each leaf. Empty boxes go last, out of the way."""
    capacity, is_filled = capacity_for(len(boxes) + spare), boxes[:, 0] <= boxes[:, 3]
    filled = np.flatnonzero(is_filled)
    order = filled[leaf_order(boxes[filled, :3] + boxes[filled, 3:], capacity)]
    order = np.concatenate([order, np.flatnonzero(~is_filled)])
    return tree_over(boxes[order], capacity), order


@compiled
def refit_above(nodes: Table, leaf: int) -> None:
    node = leaf >> 1
    while node:
        _join_children(nodes, node)
        node >>= 1


@inlined
def node_after(node: int) -> int:
    """The next node once everything below this one is done with, or 0 at the end."""
    while node & 1:
        node >>= 1
    return node + 1 if node else 0


@inlined
def inverse_direction(direction: Vec3) -> Vec3:
    """One over each component. It stays finite, so that a ray along a face of a box gives no NaN."""
    x, y, z = direction
    return (
        1.0 / (x if abs(x) > _TINY else _TINY),
        1.0 / (y if abs(y) > _TINY else _TINY),
        1.0 / (z if abs(z) > _TINY else _TINY),
    )


@inlined
def _span(low: float, high: float, start: float, inverse: float) -> tuple[float, float]:
    near, far = (high, low) if inverse < 0.0 else (low, high)
    return (near - start) * inverse, (far - start) * inverse


@inlined
def ray_enters_node(nodes: Table, node: int, origin: Vec3, inverse: Vec3, length: float) -> float:
    """Infinity if it does not."""
    row = np.uint64(node)  # As in `vectors.at`.
    enter_x, leave_x = _span(nodes[row, 0], nodes[row, 3], origin[0], inverse[0])
    enter_y, leave_y = _span(nodes[row, 1], nodes[row, 4], origin[1], inverse[1])
    enter_z, leave_z = _span(nodes[row, 2], nodes[row, 5], origin[2], inverse[2])
    enter = max(max(enter_x, enter_y), max(enter_z, 0.0))
    return enter if enter <= min(min(leave_x, leave_y), min(leave_z, length)) else math.inf


@inlined
def start_walk(capacity: int) -> tuple[int, int]:
    """A ray's walk takes two levels at a step. Its `trail` has four bits for each step, set where a sibling waits."""
    return (1, 0) if capacity & 0x5555_5555_5555_5555 else (2, 0b1000)


@inlined
def back_up(node: int, trail: int) -> tuple[int, int]:
    """The next node of a ray's walk, or 0."""
    if trail == 0:
        return 0, 0
    bit = int(trailing_zeros(trail))
    return (node >> (bit >> 2 << 1)) & ~3 | bit & 3, (trail & (trail - 1)) >> (bit & ~3)


@inlined
def down_to_leaf(
    nodes: Table, leaves: Table, capacity: int, node: int, trail: int, origin: Vec3, inverse: Vec3, length: float
) -> tuple[int, int]:
    """Walks on to the next leaf on the ray, nearest branch first, or to 0. The caller then reads `leaves`."""
    while 0 < node < capacity:
        if node >= _FIRST_COLD_NODE:
            if 4 * node < capacity:
                prefetch_rows(nodes, _NODE_BYTES, 16 * node, 16)
            else:
                prefetch_rows(leaves, leaves.itemsize, 4 * node - capacity, 4)
        a = ray_enters_node(nodes, 4 * node, origin, inverse, length)
        b = ray_enters_node(nodes, 4 * node + 1, origin, inverse, length)
        c = ray_enters_node(nodes, 4 * node + 2, origin, inverse, length)
        d = ray_enters_node(nodes, 4 * node + 3, origin, inverse, length)
        met = (a < math.inf) + 2 * (b < math.inf) + 4 * (c < math.inf) + 8 * (d < math.inf)
        if met:
            nearest = 2 + (d < c) if min(c, d) < min(a, b) else 0 + (b < a)
            node, trail = 4 * node + nearest, 16 * trail + met - (1 << nearest)
        else:
            node, trail = back_up(node, trail)
    return node, trail


@inlined
def box_meets_node(nodes: Table, node: int, low: Vec3, high: Vec3) -> bool:
    """Whether a box touches that node's box."""
    row = np.uint64(node)
    return bool(
        (nodes[row, 0] <= high[0])
        & (nodes[row, 1] <= high[1])
        & (nodes[row, 2] <= high[2])
        & (nodes[row, 3] >= low[0])
        & (nodes[row, 4] >= low[1])
        & (nodes[row, 5] >= low[2])
    )


@inlined
def next_leaf_in_box(nodes: Table, capacity: int, node: int, low: Vec3, high: Vec3) -> int:
    """The first leaf from `node` on that touches the box, or 0. Start at 1, and go on from `node_after` a leaf."""
    while node:
        if not box_meets_node(nodes, node, low, high):
            node = node_after(node)
        elif node < capacity:
            node *= 2
        else:
            break
    return node


@inlined
def sphere_meets_node(nodes: Table, node: int, center: Vec3, radius: float) -> bool:
    row = np.uint64(node)
    x = max(nodes[row, 0] - center[0], center[0] - nodes[row, 3], 0.0)
    y = max(nodes[row, 1] - center[1], center[1] - nodes[row, 4], 0.0)
    z = max(nodes[row, 2] - center[2], center[2] - nodes[row, 5], 0.0)
    return bool(x * x + y * y + z * z <= radius * radius)
