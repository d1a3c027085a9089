"""Reads binary data, checking every count against the bytes that are left."""

import struct
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

_I32 = struct.Struct("<i")


class BinaryError(Exception):
    """Bytes that are not what their format says."""

    def __init__(self, what: str, offset: int) -> None:
        super().__init__(f"{what} at byte {offset:,}")


class Cursor:
    """A position in some bytes, which moves on as it reads. Numbers are little-endian unless a layout says otherwise.

    A read that would pass `end` raises BinaryError.
    """

    __slots__ = ("data", "end", "position")

    def __init__(self, data: bytes, position: int = 0, end: int | None = None) -> None:
        self.data = data
        self.position = position
        self.end = len(data) if end is None else end
        if not 0 <= position <= self.end <= len(data):
            raise BinaryError("an offset leads outside the file", min(max(position, 0), len(data)))

    @property
    def left(self) -> int:
        """Returns how many bytes remain to be read."""
        return self.end - self.position

    def error(self, what: str) -> BinaryError:
        """Returns, for the caller to raise, a BinaryError that says `what` is wrong at the current position."""
        return BinaryError(what, self.position)

    def skip(self, size: int) -> int:
        """Moves past `size` bytes, and returns the position before the move."""
        position = self.position
        if not 0 <= size <= self.end - position:
            raise self.error("the data is cut short")
        self.position = position + size
        return position

    def take(self, size: int) -> bytes:
        """Reads and returns the next `size` bytes."""
        start = self.skip(size)
        return self.data[start : self.position]

    def unpack(self, layout: str) -> tuple[Any, ...]:
        """Reads and returns the next values in `layout`, a `struct` format that states its byte order."""
        return struct.unpack_from(layout, self.data, self.skip(struct.calcsize(layout)))

    def i32(self) -> int:
        """Reads and returns a signed 32-bit integer."""
        value: int = _I32.unpack_from(self.data, self.skip(4))[0]
        return value

    def u8(self) -> int:
        """Reads and returns one byte as a number from 0 to 255."""
        return self.data[self.skip(1)]

    def count(self, least_size: int) -> int:
        """Reads and returns a list's length, checking that so many items of `least_size` bytes can still follow."""
        count = self.i32()
        if not 0 <= count * least_size <= self.end - self.position:
            raise self.error("a list is longer than the data")
        return count

    def skip_list(self, size: int) -> None:
        """Moves past a list: its length, and then that many items of `size` bytes."""
        self.skip(self.count(size) * size)

    def array(self, dtype: DTypeLike, count: int) -> np.ndarray:
        """Reads `count` values of one type, and returns them as a read-only view of the data."""
        return np.frombuffer(self.data, dtype, count, self.skip(count * np.dtype(dtype).itemsize))

    def block(self) -> np.ndarray:
        """Reads an element size, a count and the elements, and returns those as a (count, size) array of bytes."""
        size = self.i32()
        if size < 0:
            raise self.error("a size is negative")
        count = self.count(max(size, 1))
        return self.array(np.uint8, count * size).reshape(count, size)

    def string(self) -> str:
        """Reads and returns one of Unreal's strings, without its closing zero.

        It is a length, then that many bytes of Latin-1, or if the length is negative that many units of UTF-16.
        """
        length = self.i32()
        if length < 0:
            return self.take(-2 * length).decode("utf-16-le", "replace").removesuffix("\0")
        return self.take(length).decode("latin-1").removesuffix("\0")

    def expect_end(self, what: str) -> None:
        """Raises BinaryError, naming `what` was being read, if any bytes remain."""
        if self.left:
            raise self.error(f"{what} does not end where it should")
