"""A bounding volume hierarchy laid out as a heap.

Node 1 is the root, node n has children 2n and 2n + 1, and the leaves fill the second half of the array. So a walk
needs no stack, and a moved leaf finds its ancestors by halving. A row is (low x, y, z, high x, y, z).
"""

import math

import numpy as np

from aimscope.geometry.compiled import Table, compiled
from aimscope.geometry.space import Floats, Ints, Vec3

EMPTY_BOX = (math.inf,) * 3 + (-math.inf,) * 3
MARGIN = 1e-6
"""Boxes are this much too large, so that rounding never culls what the exact test would find."""


def build_index(boxes: Floats) -> tuple[Floats, Ints]:
    """The nodes, and the row of `boxes` at each leaf. Spare leaves come last and are empty."""
    count = len(boxes)
    capacity = 1 << max(count - 1, 0).bit_length()
    filled = boxes[:, 0] <= boxes[:, 3]
    middles = np.zeros((capacity, 3))
    middles[:count][filled] = (boxes[filled, :3] + boxes[filled, 3:]) / 2
    middles[count:] = np.nan  # NaN sorts last.
    order = np.arange(capacity)
    for level in range(capacity.bit_length() - 1):
        groups = order.reshape(1 << level, -1)
        points = middles[groups]
        spread = np.fmax.reduce(points, axis=1) - np.fmin.reduce(points, axis=1)
        keys = points[np.arange(len(groups)), :, np.nan_to_num(spread).argmax(axis=1)]
        order = np.take_along_axis(groups, keys.argpartition(groups.shape[1] // 2, axis=1), axis=1).ravel()

    nodes = np.tile(EMPTY_BOX, (2 * capacity, 1))
    nodes[capacity : capacity + count] = boxes[order[:count]]
    width = capacity
    while width > 1:
        pairs = nodes[width : 2 * width].reshape(-1, 2, 6)
        nodes[width // 2 : width] = np.hstack([pairs[:, :, :3].min(axis=1), pairs[:, :, 3:].max(axis=1)])
        width //= 2
    return nodes, order[:count]


@compiled
def refit_above(nodes: Table, leaf: int) -> None:
    node = leaf >> 1
    while node:
        for axis in range(3):
            nodes[node, axis] = min(nodes[2 * node, axis], nodes[2 * node + 1, axis])
            nodes[node, axis + 3] = max(nodes[2 * node, axis + 3], nodes[2 * node + 1, axis + 3])
        node >>= 1


@compiled
def node_after(node: int) -> int:
    """The next node once everything below this one is done with, or 0 at the end."""
    while node & 1:
        node >>= 1
    return node + 1 if node else 0


@compiled
def ray_meets_node(nodes: Table, node: int, origin: Vec3, direction: Vec3, length: float) -> bool:
    if nodes[node, 0] > nodes[node, 3]:
        return False
    enter, leave = 0.0, length
    for axis in range(3):
        low, high = nodes[node, axis] - origin[axis], nodes[node, axis + 3] - origin[axis]
        if direction[axis] != 0.0:
            a, b = low / direction[axis], high / direction[axis]
            enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
        elif low > 0.0 or high < 0.0:
            return False
    return enter <= leave


@compiled
def sphere_meets_node(nodes: Table, node: int, center: Vec3, radius: float) -> bool:
    squared = 0.0
    for axis in range(3):
        gap = max(nodes[node, axis] - center[axis], center[axis] - nodes[node, axis + 3], 0.0)
        squared += gap * gap
    return squared <= radius * radius
