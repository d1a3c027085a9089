"""A bounding volume hierarchy laid out as a heap.

Node 1 is the root, node n has children 2n and 2n + 1, and the leaves fill the second half of the array. So a walk
needs no stack, and a moved leaf finds its ancestors by halving. A row is (low x, y, z, high x, y, z).
"""

import math
from functools import partial

import numpy as np

from aimscope.geometry.jit.decorators import Table, compiled_or_interpreted, inlined, inner, instruction
from aimscope.geometry.transforms import Floats, Ints, Vec3

_CACHE_LINE = 64


@instruction
def _prefetch_byte(table: Table, offset: int) -> None:
    """Asks the processor to load the cache line at a byte offset into an array. Python has no way to."""


@instruction
def _trailing_zeros(number: int) -> int:
    """Returns how many zeros end the bits of a number above 0."""
    return (number & -number).bit_length() - 1


@inlined
def prefetch_rows(table: Table, row_bytes: int, first: int, count: int) -> None:
    """Asks the processor to load `count` rows of a table into its cache, from row `first` on.

    It is only a hint, so rows past the end do no harm. With a constant size, the loop is unrolled.
    """
    for line in range(count * row_bytes // _CACHE_LINE + 1):
        _prefetch_byte(table, first * row_bytes + line * _CACHE_LINE)


EMPTY_BOX = (math.inf,) * 3 + (-math.inf,) * 3
_TINY = 1e-200
_NODE_BYTES = 48
_EVEN_POWERS_OF_TWO = 0x5555_5555_5555_5555
_FIRST_COLD_NODE = 512
"""The levels above are walked so often that they stay in the processor's cache."""
MARGIN = 1e-6
"""Boxes are this much too large, so that rounding never culls what the exact test would find."""


@inner
def _select(keys: Table, order: Table, first: int, end: int, nth: int) -> None:
    """Reorders `keys[first:end]`, and `order` with it, so that no key before index `nth` is above any from there on.

    This is Hoare's quickselect.
    """
    last = end - 1
    while first < last:
        pivot = keys[(first + last) // 2]
        i, j = first, last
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


@partial(compiled_or_interpreted, most_bytes=60_000)  # It goes over its tables many times.
def _split_by_medians(points: Table, order: Table, keys: Table, capacity: int, group: int) -> None:
    """Reorders `order` by halving it again and again, each time at the median of the points' widest axis."""
    width = capacity
    while width > group:
        for first in range(0, len(order) - width // 2, width):
            end = min(first + width, len(order))
            widest, spread = 0, -1.0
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
    """Returns the number of leaves of a tree that holds `count` items: the least power of two that is enough."""
    return 1 << max(count - 1, 0).bit_length()


def leaf_order(points: Floats, capacity: int, group: int = 1) -> Ints:
    """Returns the index into (n, 3) `points` for each leaf of a tree, so that neighbours share a branch.

    Within each run of `group` leaves, the order is arbitrary.
    """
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
    """Sets a node's box to the box around its two children."""
    for axis in range(3):
        nodes[node, axis] = min(nodes[2 * node, axis], nodes[2 * node + 1, axis])
        nodes[node, axis + 3] = max(nodes[2 * node, axis + 3], nodes[2 * node + 1, axis + 3])


@compiled_or_interpreted
def refit_all(nodes: Table, capacity: int) -> None:
    """Recomputes the box of every inner node from the leaves, in place."""
    for node in range(capacity - 1, 0, -1):
        _join_children(nodes, node)


def tree_over(leaves: Floats, capacity: int) -> Floats:
    """Returns the nodes of a tree whose leaves are the (n, 6) boxes, in their order.

    Spare leaves come last and are empty.
    """
    nodes = np.empty((2 * capacity, 6))
    nodes[capacity : capacity + len(leaves)] = leaves
    nodes[0] = nodes[capacity + len(leaves) :] = EMPTY_BOX
    refit_all(nodes, capacity)
    return nodes


def build_bvh(boxes: Floats, spare: int = 0) -> tuple[Floats, Ints]:
    """Builds a tree over (n, 6) boxes, and returns its nodes and the index into `boxes` of each leaf.

    It has room for at least `spare` more leaves. Empty boxes go last, out of the way.
    """
    capacity = capacity_for(len(boxes) + spare)
    is_filled = boxes[:, 0] <= boxes[:, 3]
    filled = np.flatnonzero(is_filled)
    order = filled[leaf_order(boxes[filled, :3] + boxes[filled, 3:], capacity)]
    order = np.concatenate([order, np.flatnonzero(~is_filled)])
    return tree_over(boxes[order], capacity), order


@compiled_or_interpreted
def refit_above(nodes: Table, leaf: int) -> None:
    """Recomputes the boxes of a leaf's ancestors in place, after the leaf's own box has changed."""
    node = leaf >> 1
    while node:
        _join_children(nodes, node)
        node >>= 1


@inlined
def node_after(node: int) -> int:
    """Returns the node that a depth-first walk visits after the whole subtree of `node`, or 0 at the end."""
    while node & 1:
        node >>= 1
    return node + 1 if node else 0


@inlined
def inverse_direction(direction: Vec3) -> Vec3:
    """Returns one over each coordinate, kept finite so that a ray along a face of a box gives no NaN."""
    x, y, z = direction
    return (
        1.0 / (x if abs(x) > _TINY else _TINY),
        1.0 / (y if abs(y) > _TINY else _TINY),
        1.0 / (z if abs(z) > _TINY else _TINY),
    )


@inlined
def _span(low: float, high: float, start: float, inverse: float) -> tuple[float, float]:
    """Returns the distances at which a ray enters and leaves the range from `low` to `high` on one axis."""
    near, far = (high, low) if inverse < 0.0 else (low, high)
    return (near - start) * inverse, (far - start) * inverse


@inlined
def ray_enters_node(nodes: Table, node: int, origin: Vec3, inverse: Vec3, length: float) -> float:
    """Returns the distance at which a ray enters a node's box, or infinity if it does not within `length`."""
    row = np.uint64(node)  # As in `vectors.at`.
    enter_x, leave_x = _span(nodes[row, 0], nodes[row, 3], origin[0], inverse[0])
    enter_y, leave_y = _span(nodes[row, 1], nodes[row, 4], origin[1], inverse[1])
    enter_z, leave_z = _span(nodes[row, 2], nodes[row, 5], origin[2], inverse[2])
    enter = max(max(enter_x, enter_y), max(enter_z, 0.0))
    return enter if enter <= min(min(leave_x, leave_y), min(leave_z, length)) else math.inf


@inlined
def start_walk(capacity: int) -> tuple[int, int]:
    """Returns the first node and trail of a ray's walk through a tree with `capacity` leaves.

    The walk takes two levels at a step. Its trail has four bits for each step, set where a sibling waits.
    """
    return (1, 0) if capacity & _EVEN_POWERS_OF_TWO else (2, 0b1000)


@inlined
def back_up(node: int, trail: int) -> tuple[int, int]:
    """Returns the next waiting node of a ray's walk and the trail without it, or (0, 0) if none waits."""
    if trail == 0:
        return 0, 0
    bit = int(_trailing_zeros(trail))
    return (node >> (bit >> 2 << 1)) & ~3 | bit & 3, (trail & (trail - 1)) >> (bit & ~3)


@inlined
def down_to_leaf(
    nodes: Table, leaves: Table, capacity: int, node: int, trail: int, origin: Vec3, inverse: Vec3, length: float
) -> tuple[int, int]:
    """Walks on to the next leaf on the ray, nearest branch first, and returns it with the trail.

    The node is 0 at the end of the walk. `leaves` is only prefetched, for the caller to read next.
    """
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
        # Sums of comparisons, since a branch on each would be mispredicted half the time.
        met = (a < math.inf) + 2 * (b < math.inf) + 4 * (c < math.inf) + 8 * (d < math.inf)
        if met:
            nearest = 2 + (d < c) if min(c, d) < min(a, b) else 0 + (b < a)
            node, trail = 4 * node + nearest, 16 * trail + met - (1 << nearest)
        else:
            node, trail = back_up(node, trail)
    return node, trail


@inlined
def box_meets_node(nodes: Table, node: int, low: Vec3, high: Vec3) -> bool:
    """Returns whether the box from `low` to `high` touches a node's box."""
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
    """Returns the first leaf from `node` on that touches the box, or 0.

    Start at node 1, and go on from `node_after` each leaf.
    """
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
    """Returns whether a sphere touches a node's box."""
    row = np.uint64(node)
    x = max(nodes[row, 0] - center[0], center[0] - nodes[row, 3], 0.0)
    y = max(nodes[row, 1] - center[1], center[1] - nodes[row, 4], 0.0)
    z = max(nodes[row, 2] - center[2], center[2] - nodes[row, 5], 0.0)
    return bool(x * x + y * y + z * z <= radius * radius)
