"""The tree of records in an FBX file, which is the same whether the file is binary or text."""

import re
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from aimscope.files.limits import FILE_TRIANGLES, NESTING, VALUES
from aimscope.files.meshes.source import MeshError, MeshSource, cut_short, line_at, numbers_in

_WANTED = frozenset(
    (
        *("GlobalSettings", "Definitions", "ObjectType", "PropertyTemplate", "Properties70", "P", "Connections", "C"),
        *("Objects", "Model", "NodeAttribute", "Geometry", "Vertices", "PolygonVertexIndex"),
    )
)
"""The rest, such as animation and textures, is skipped."""
_MAGIC = b"Kaydara FBX Binary  \0"
_FIRST_VERSION = 7000
_WIDE_VERSION = 7500
"""From this version on, a record's heading has 64-bit numbers."""
_VERSION_SEARCH_LENGTH = 10_000
_SCALARS = {"B": "?", "C": "b", "Z": "b", "Y": "h", "I": "i", "L": "q", "F": "f", "D": "d"}
_ARRAYS = {"b": "u1", "c": "u1", "i": "i4", "l": "i8", "f": "f4", "d": "f8"}
_MOST_NUMBERS_A_TRIANGLE = 12
"""Three corners and their own three points."""
_VERSION = re.compile(r"^\s*FBXVersion:\s*(\d{4})\b|^; FBX (\d)\.\d", re.MULTILINE)
_TOKEN = re.compile(
    r"""(?:[\s,]++|;.*+)*+
    (?:(?P<key>\w++):|"(?P<text>[^"]*+)"|\*(?P<count>\d++)\s*+\{\s*+(?:a:)?(?P<array>[^}]*+)\}
    |(?P<brace>[{}])|(?P<word>[^\s,;"{}]++)|(?P<end>\Z)|(?P<stray>.))""",
    re.VERBOSE,
)


@dataclass(slots=True)
class Record:
    """A name, some values, and the records inside it. A value is a number, text or an array."""

    name: str
    values: list[Any] = field(default_factory=list)
    children: list["Record"] = field(default_factory=list)

    def below(self, *path: str) -> Iterator["Record"]:
        """Yields the records reached by following the names in `path` down from this one, a name for each level."""
        for child in self.children:
            if child.name != path[0]:
                continue
            if len(path) == 1:
                yield child
            else:
                yield from child.below(*path[1:])


def _check_version(version: int) -> None:
    """Raises MeshError for a version of FBX that is too old to read."""
    if version < _FIRST_VERSION:
        raise MeshError(f"it is FBX {version // 1000}, a format from before 2011", "Export it as FBX 2011 or later.")


class _BinaryReader:
    """Reads the records of one binary file."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._position = len(_MAGIC) + 1
        self._value_count = 0
        self._number_count = 0
        self._order = ">" if self._take(1) == b"\1" else "<"
        (version,) = self._unpack("I")
        _check_version(version)
        self._heading = "QQQB" if version >= _WIDE_VERSION else "IIIB"

    def _take(self, size: int) -> bytes:
        self._position += size
        if self._position > len(self._data):
            raise cut_short("it ends in the middle of a record")
        return self._data[self._position - size : self._position]

    def _unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(self._order + layout, self._take(struct.calcsize(self._order + layout)))

    def _array(self, kind: np.dtype[Any]) -> np.ndarray:
        """Reads a list of numbers of one type, and unpacks it if it is compressed."""
        count, is_packed, size = self._unpack("III")
        self._number_count += count
        FILE_TRIANGLES.check(self._number_count / _MOST_NUMBERS_A_TRIANGLE)
        data = self._take(size)
        if is_packed:  # One byte more than is needed, so that the checksum at its end is reached.
            data = zlib.decompressobj().decompress(data, count * kind.itemsize + 1)
        if len(data) != count * kind.itemsize:
            raise MeshError("one of its lists does not have the length that it declares")
        return np.frombuffer(data, kind)

    def _value(self) -> Any:
        """Reads a record's next value. An object's name comes back as text files write it: `Class::name`."""
        code = self._take(1).decode("latin-1")
        if code in _SCALARS:
            return self._unpack(_SCALARS[code])[0]
        if code in _ARRAYS:
            return self._array(np.dtype(self._order + _ARRAYS[code]))
        if code not in "SR":
            raise MeshError(f"it is damaged at byte {self._position - 1:,}")
        (length,) = self._unpack("I")
        name, _, kind = self._take(length).decode("utf-8", "backslashreplace").partition("\0\1")
        return f"{kind}::{name}" if kind else name

    def records(self, end: int | None = None, depth: int = 1) -> list[Record]:
        """Reads and returns the wanted records up to the byte `end`, or to the empty one that closes the file."""
        NESTING.check(depth)
        found = []
        while end is None or self._position < end:
            record_end, count, _, name_length = self._unpack(self._heading)
            if not record_end:
                break
            name = self._take(name_length).decode("latin-1")
            self._value_count += 1
            if name in _WANTED:
                self._value_count += count
            VALUES.check(self._value_count)
            if record_end < self._position:
                raise MeshError(f"it is damaged at byte {self._position:,}")
            if name in _WANTED:
                values = [self._value() for _ in range(count)]
                found.append(Record(name, values, self.records(record_end, depth + 1)))
            self._position = max(self._position, record_end)
        return found


def _text_value(token: re.Match[str], text: str) -> Any:
    """Returns the text, whole number or array that a token of a text file stands for."""
    if token["text"] is not None:
        return token["text"]
    if token["word"]:
        return int(token["word"]) if token["word"].removeprefix("-").isdecimal() else token["word"]
    FILE_TRIANGLES.check(int(token["count"]) / _MOST_NUMBERS_A_TRIANGLE)
    try:
        numbers = numbers_in(token["array"].replace(",", "\n"))
    except ValueError:
        raise MeshError(f"the list on line {line_at(text, token.start('count'))} is not all numbers") from None
    if len(numbers) != int(token["count"]):
        line = line_at(text, token.start("count"))
        raise MeshError(f"the list on line {line} declares {token['count']} numbers, and holds {len(numbers)}")
    return numbers


def _text_records(text: str) -> list[Record]:
    """Returns the outermost wanted records of a text file."""
    versions = _VERSION.findall(text, 0, _VERSION_SEARCH_LENGTH)
    if not versions:
        raise MeshError("it is not FBX")
    exact, major = versions[-1]
    _check_version(int(exact or f"{major}000"))
    stack = [Record("")]
    last = Record("")
    for count, token in enumerate(_TOKEN.finditer(text)):
        VALUES.check(count)
        if token["key"]:
            last = Record(token["key"])
            if last.name in _WANTED:
                stack[-1].children.append(last)
        elif token["brace"] == "{":
            stack.append(last)
            NESTING.check(len(stack))
        elif token["brace"] and len(stack) > 1:
            last = Record(stack.pop().name)
        elif token["brace"]:
            raise MeshError(f"the brace on line {line_at(text, token.end())} closes nothing")
        elif token["stray"] or token["end"] is not None:
            if len(stack) > 1 or token["stray"]:
                raise cut_short("a brace or a quotation mark is never closed")
        elif last.name in _WANTED:
            last.values.append(_text_value(token, text))
    return stack[0].children


def read_records(source: MeshSource) -> Record:
    """Parses an FBX file, binary or text, and returns a nameless record that holds its outermost ones.

    Only the records that place a mesh or give its polygons are kept. Raises MeshError or PastLimitError.
    """
    if source.data.startswith(_MAGIC):
        return Record("", children=_BinaryReader(source.data).records())
    return Record("", children=_text_records(source.text()))
