"""Neighbouring things in groups with a box around each, so that a frame looks only at the groups that matter."""

import numpy as np

from aimscope.geometry.transforms import Floats, Ints, Vec3

_MOST_MEMBERS = 128
_MARGIN_CM = 1.0
"""So that rounding never drops what an exact test would keep."""


def _split(points: Floats, rows: Ints) -> list[Ints]:
    if len(rows) <= _MOST_MEMBERS:
        return [rows] if len(rows) else []
    own, half = points[:, rows], len(rows) // 2
    order = rows[own[np.ptp(own, axis=1).argmax()].argpartition(half)]
    return _split(points, order[:half]) + _split(points, order[half:])


class Clusters:
    """Each thing is a centre and how far it reaches along each axis. One that moves stays in its group."""

    def __init__(self, centers: Floats, reaches: Floats) -> None:
        self._members = _split(np.ascontiguousarray(centers.T), np.arange(len(centers)))
        self._group = np.zeros(len(centers), dtype=np.int64)
        for number, rows in enumerate(self._members):
            self._group[rows] = number
        self._low = np.full((len(self._members), 3), np.inf)
        self._high = -self._low
        self.cover(np.arange(len(centers)), centers, reaches)

    def cover(self, rows: Ints, centers: Floats, reaches: Floats) -> None:
        """Grows the boxes to hold those things where they are now."""
        np.minimum.at(self._low, self._group[rows], centers - reaches - _MARGIN_CM)
        np.maximum.at(self._high, self._group[rows], centers + reaches + _MARGIN_CM)

    def spheres(self) -> tuple[Floats, Floats]:
        return (self._low + self._high) / 2, np.linalg.norm(self._high - self._low, axis=1) / 2

    def within(self, point: Vec3, distance_cm: float) -> np.ndarray:
        """Which groups come that close."""
        gaps = np.maximum(np.maximum(self._low - point, point - self._high), 0)
        return np.asarray(np.einsum("ij,ij->i", gaps, gaps) <= distance_cm**2)

    def members(self, groups: Ints) -> Ints:
        """In rising order, so that what is drawn over what does not depend on the grouping."""
        return np.sort(np.concatenate([self._group[:0], *(self._members[group] for group in groups.tolist())]))

    def near(self, point: Vec3, distance_cm: float) -> Ints:
        """All that come that close, and some that do not."""
        return self.members(np.flatnonzero(self.within(point, distance_cm)))
