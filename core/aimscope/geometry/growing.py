"""An array that takes more rows at a cost that does not depend on how many it has."""

import copy

import numpy as np
from numpy.typing import DTypeLike

from aimscope.geometry.transforms import Ints

_LEAST_ROOM = 256


class GrowingArray:
    """The first `count` rows of `array` are in use, and a row is zero when it is taken into use.

    Growing past the end of `array` replaces it.
    """

    def __init__(self, dtype: DTypeLike) -> None:
        self.array = np.zeros(1, dtype)
        self.count = 0
        self._is_borrowed = False

    @property
    def used(self) -> np.ndarray:
        """Returns the rows in use, as a view of `array`."""
        return self.array[: self.count]

    def copy(self) -> "GrowingArray":
        """Returns a GrowingArray with its own copy of the rows, and as much room."""
        other = copy.copy(self)
        other.detach()
        return other

    def borrow(self) -> "GrowingArray":
        """Returns a GrowingArray that shares these rows until it grows. Neither may change a shared row."""
        other = copy.copy(self)
        other._is_borrowed = True
        return other

    def reserve(self, count: int) -> slice:
        """Takes `count` more rows into use, and returns them as a slice of `array`."""
        rows = slice(self.count, self.count + count)
        if rows.stop > len(self.array):
            self.detach(rows.stop + rows.stop // 4 + _LEAST_ROOM)
        elif self._is_borrowed and count:
            self.detach()  # The spare rows are the lender's.
        self.count = rows.stop
        return rows

    def append(self, values: np.ndarray) -> slice:
        """Adds `values` after the rows in use, and returns their rows as a slice of `array`."""
        rows = self.reserve(len(values))
        self.array[rows] = values
        return rows

    def detach(self, room: int | None = None) -> None:
        """Moves to a copy, so that whoever holds the old array sees no more changes. Unused rows take no memory."""
        array = np.zeros((room or len(self.array), *self.array.shape[1:]), self.array.dtype)
        # As bytes, since numpy would copy records field by field.
        array[: self.count].view(np.uint8)[:] = self.used.view(np.uint8)
        self.array = array
        self._is_borrowed = False


def starts_of(counts: Ints) -> Ints:
    """Returns the index at which each run starts, if runs with the lengths `counts` lie end to end."""
    return np.cumsum(counts) - counts


def concatenated_ranges(starts: Ints, counts: Ints) -> Ints:
    """Returns `range(start, start + count)` for each pair of a start and a count, end to end in one array."""
    return np.repeat(starts - starts_of(counts), counts) + np.arange(counts.sum())
