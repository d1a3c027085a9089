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
    """A place in some bytes, which moves on as it reads and never passes `end`. Little-endian unless told otherwise."""

    __slots__ = ("data", "end", "position")

    def __init__(self, data: bytes, position: int = 0, end: int | None = None) -> None:
        self.data, self.position, self.end = data, position, len(data) if end is None else end
        if not 0 <= position <= self.end <= len(data):
            raise BinaryError("an offset leads outside the file", min(max(position, 0), len(data)))

    @property
    def left(self) -> int:
        return self.end - self.position

    def error(self, what: str) -> BinaryError:
        return BinaryError(what, self.position)

    def skip(self, size: int) -> int:
        """Gives the position that it had."""
        position = self.position
        if not 0 <= size <= self.end - position:
            raise self.error("the data is cut short")
        self.position = position + size
        return position

    def take(self, size: int) -> bytes:
        return self.data[self.skip(size) : self.position]

    def unpack(self, layout: str) -> tuple[Any, ...]:
        """`layout` is a `struct` format, with its byte order."""
        return struct.unpack_from(layout, self.data, self.skip(struct.calcsize(layout)))

    def i32(self) -> int:
        value: int = _I32.unpack_from(self.data, self.skip(4))[0]
        return value

    def u8(self) -> int:
        return self.data[self.skip(1)]

    def count(self, least_size: int) -> int:
        """The length of a list whose items take at least that many bytes."""
        if not 0 <= (count := self.i32()) * least_size <= self.end - self.position:
            raise self.error("a list is longer than the data")
        return count

    def skip_list(self, size: int) -> None:
        self.skip(self.count(size) * size)

    def array(self, dtype: DTypeLike, count: int) -> np.ndarray:
        """A read-only view of the data."""
        return np.frombuffer(self.data, dtype, count, self.skip(count * np.dtype(dtype).itemsize))

    def block(self) -> np.ndarray:
        """An element size, a count and the elements, as (count, size) bytes."""
        if (size := self.i32()) < 0:
            raise self.error("a size is negative")
        count = self.count(max(size, 1))
        return self.array(np.uint8, count * size).reshape(count, size)

    def string(self) -> str:
        """Unreal's: a length, then that many bytes of Latin-1, or if it is negative that many units of UTF-16."""
        length = self.i32()
        text = (
            self.take(length).decode("latin-1")
            if length >= 0
            else self.take(-2 * length).decode("utf-16-le", "replace")
        )
        return text.removesuffix("\0")

    def expect_end(self, what: str) -> None:
        if self.left:
            raise self.error(f"{what} does not end where it should")
