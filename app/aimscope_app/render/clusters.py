"""Neighbouring things in groups with a box around each, so that a frame looks only at the groups that matter."""

import numpy as np

from aimscope.geometry.bvh import capacity_for, leaf_order
from aimscope.geometry.growing import GrowingArray
from aimscope.geometry.transforms import Floats, Ints, Vec3

_MOST_MEMBERS = 128
_MARGIN_CM = 1.0
"""So that rounding never drops what an exact test would keep."""


class Clusters:
    """Groups of neighbouring things, with a box around each group.

    Each thing is a centre and how far it reaches along each axis. One that moves stays in its group.
    """

    def __init__(self) -> None:
        self._members: list[Ints] = []
        self._group_of = GrowingArray("i8")
        self._low = np.empty((0, 3))
        self._high = np.empty((0, 3))

    def add(self, centers: Floats, reaches: Floats) -> None:
        """Adds things, which take the next indices and form new groups of their own."""
        if not len(centers):
            return
        order = leaf_order(centers, capacity_for(len(centers)), _MOST_MEMBERS)
        indices = self._group_of.reserve(len(centers)).start + order
        starts = np.arange(0, len(order), _MOST_MEMBERS)
        self._group_of.array[indices] = len(self._members) + np.arange(len(order)) // _MOST_MEMBERS
        self._members += np.split(indices, starts[1:])
        self._low = np.concatenate([self._low, np.minimum.reduceat((centers - reaches)[order], starts) - _MARGIN_CM])
        self._high = np.concatenate([self._high, np.maximum.reduceat((centers + reaches)[order], starts) + _MARGIN_CM])

    def cover(self, indices: Ints, centers: Floats, reaches: Floats) -> None:
        """Grows the groups' boxes to hold the things with the given indices at their new centres and reaches."""
        groups = self._group_of.array[indices]
        np.minimum.at(self._low, groups, centers - reaches - _MARGIN_CM)
        np.maximum.at(self._high, groups, centers + reaches + _MARGIN_CM)

    def spheres(self) -> tuple[Floats, Floats]:
        """Returns the centre and the radius of a sphere around each group."""
        return (self._low + self._high) / 2, np.linalg.norm(self._high - self._low, axis=1) / 2

    def within(self, point: Vec3, distance_cm: float) -> np.ndarray:
        """Returns a mask of the groups whose box comes within `distance_cm` of a point."""
        gaps = np.maximum(np.maximum(self._low - point, point - self._high), 0)
        return np.asarray(np.einsum("ij,ij->i", gaps, gaps) <= distance_cm**2)

    def members(self, groups: Ints) -> Ints:
        """Returns the indices of the things in the given groups, in ascending order.

        So what is drawn over what does not depend on the grouping.
        """
        members = [self._members[group] for group in groups.tolist()]
        return np.sort(np.concatenate([np.empty(0, np.int64), *members]))

    def near(self, point: Vec3, distance_cm: float) -> Ints:
        """Returns the indices of all the things within `distance_cm` of a point, and of the rest of their groups."""
        return self.members(np.flatnonzero(self.within(point, distance_cm)))
