"""Neighbouring things in groups with a box around each, so that a frame looks only at the groups that matter."""

import numpy as np

from aimscope.geometry.bvh import capacity_for, leaf_order
from aimscope.geometry.growing import GrowingArray
from aimscope.geometry.transforms import Floats, Ints, Vec3

_MOST_MEMBERS = 128
_MARGIN_CM = 1.0
"""So that rounding never drops what an exact test would keep."""


class Clusters:
    """Each thing is a centre and how far it reaches along each axis. One that moves stays in its group."""

    def __init__(self) -> None:
        self._members: list[Ints] = []
        self._group = GrowingArray("i8")
        self._low, self._high = np.empty((0, 3)), np.empty((0, 3))

    def add(self, centers: Floats, reaches: Floats) -> None:
        """They take the next numbers, and form groups of their own."""
        if not len(centers):
            return
        order, first = (
            leaf_order(centers, capacity_for(len(centers)), _MOST_MEMBERS),
            self._group.reserve(len(centers)).start,
        )
        starts = np.arange(0, len(order), _MOST_MEMBERS)
        self._group.array[first + order] = len(self._members) + np.arange(len(order)) // _MOST_MEMBERS
        self._members += np.split(first + order, starts[1:])
        self._low = np.concatenate([self._low, np.minimum.reduceat((centers - reaches)[order], starts) - _MARGIN_CM])
        self._high = np.concatenate([self._high, np.maximum.reduceat((centers + reaches)[order], starts) + _MARGIN_CM])

    def cover(self, rows: Ints, centers: Floats, reaches: Floats) -> None:
        """Grows the boxes to hold those things where they are now."""
        np.minimum.at(self._low, self._group.array[rows], centers - reaches - _MARGIN_CM)
        np.maximum.at(self._high, self._group.array[rows], centers + reaches + _MARGIN_CM)

    def spheres(self) -> tuple[Floats, Floats]:
        return (self._low + self._high) / 2, np.linalg.norm(self._high - self._low, axis=1) / 2

    def within(self, point: Vec3, distance_cm: float) -> np.ndarray:
        """Which groups come that close."""
        gaps = np.maximum(np.maximum(self._low - point, point - self._high), 0)
        return np.asarray(np.einsum("ij,ij->i", gaps, gaps) <= distance_cm**2)

    def members(self, groups: Ints) -> Ints:
        """In rising order, so that what is drawn over what does not depend on the grouping."""
        return np.sort(np.concatenate([self._group.array[:0], *(self._members[group] for group in groups.tolist())]))

    def near(self, point: Vec3, distance_cm: float) -> Ints:
        """All that come that close, and some that do not."""
        return self.members(np.flatnonzero(self.within(point, distance_cm)))
