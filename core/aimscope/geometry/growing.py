"""An array that takes more rows at a cost that does not depend on how many it has."""

import numpy as np
from numpy.typing import DTypeLike

from aimscope.geometry.transforms import Ints

_LEAST_ROOM = 256


class GrowingArray:
    """The first `count` rows of `array` are in use, and the rest are zero. Growing past them replaces `array`."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.array = np.zeros(1, dtype)
        self.count = 0

    @property
    def used(self) -> np.ndarray:
        return self.array[: self.count]

    def reserve(self, count: int) -> slice:
        """Takes that many more rows into use."""
        rows = slice(self.count, self.count + count)
        if rows.stop > len(self.array):
            self.detach(rows.stop + rows.stop // 4 + _LEAST_ROOM)
        self.count = rows.stop
        return rows

    def append(self, values: np.ndarray) -> slice:
        rows = self.reserve(len(values))
        self.array[rows] = values
        return rows

    def detach(self, room: int | None = None) -> None:
        """Moves to a copy, so that whoever holds the old array sees no more changes. Unused rows take no memory."""
        used, self.array = self.used, np.zeros((room or len(self.array), *self.array.shape[1:]), self.array.dtype)
        self.array[: self.count] = used


def starts_of(counts: Ints) -> Ints:
    """Where each run starts, if runs of those lengths lie end to end."""
    return np.cumsum(counts) - counts


def concatenated_ranges(starts: Ints, counts: Ints) -> Ints:
    """`range(start, start + count)` for each pair, end to end."""
    return np.repeat(starts - starts_of(counts), counts) + np.arange(counts.sum())
