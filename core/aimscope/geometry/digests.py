"""Equality by content, for geometry that is held in arrays."""

import hashlib
import zlib
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

_SAMPLED_ROWS = 16
"""About this many rows of an array go into a hash."""


class ComparedByContent(ABC):
    """Geometry that equals any other of its class with the same numbers. Its arrays must never change.

    Reading all the numbers is the last resort. An object equals itself, and a hash of a few rows tells most others
    apart, so a digest is computed only for two objects that look alike.
    """

    @abstractmethod
    def _content(self) -> tuple[np.ndarray, ...]:
        """Returns the arrays of numbers that define it, as they are stored. Only the first is sampled for the hash."""

    @cached_property
    def digest(self) -> bytes:
        """Returns the SHA-256 of the class's name and the numbers, which is the same in every process.

        It is computed on first use and kept, also in a pickle. The type in which the numbers are stored does not count.
        """
        digest = hashlib.sha256(type(self).__name__.encode())
        for array in self._content():
            digest.update(repr(array.shape).encode())
            digest.update(_as_doubles(array))
        return digest.digest()

    @cached_property
    def _sample_hash(self) -> int:
        array = self._content()[0]
        stride = len(array) // _SAMPLED_ROWS + 1
        return zlib.crc32(_as_doubles(array[::stride]), len(array))

    def __hash__(self) -> int:
        return self._sample_hash

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if not isinstance(other, ComparedByContent):
            return NotImplemented
        return self._sample_hash == other._sample_hash and self.digest == other.digest


def _as_doubles(array: np.ndarray) -> memoryview:
    return np.ascontiguousarray(array, "<f8").ravel().data
