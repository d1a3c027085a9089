"""Reads PLY files, binary or text."""

import re
import struct
from array import array
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aimscope.files.limits import FILE_TRIANGLES
from aimscope.files.meshes.source import MeshError, MeshSource, Polygons, cut_short, decimal_comma, line_at, numbers_in
from aimscope.geometry.transforms import Floats, Ints

_TYPE_NAMES = {
    "b": "char int8",
    "B": "uchar uint8",
    "h": "short int16",
    "H": "ushort uint16",
    "i": "int int32",
    "I": "uint uint32",
    "q": "int64",
    "Q": "uint64",
    "e": "float16",
    "f": "float float32",
    "d": "double float64",
}
_CODES = {name: code for code, names in _TYPE_NAMES.items() for name in names.split()}
_BYTE_ORDERS = {"binary_little_endian": "<", "binary_big_endian": ">"}
_WINDOWS_NAN = re.compile(r"nan\(ind\)|1\.#[A-Z]+\d*")
_HEADER_END = re.compile(r"^[ \t]*end_header\b", re.MULTILINE)
_BINARY_HEADER_END = re.compile(rb"(\r\n|\n|\r)[ \t]*end_header[ \t]*(?:\1|\r?\n)")


class _Property(NamedTuple):
    """One column of an element. Types are in the notation of `struct`; only a list has a type for its length."""

    name: str
    type: str
    length_type: str = ""


class _Element(NamedTuple):
    """One table of the file, such as its vertices."""

    name: str
    rows: int
    properties: list[_Property]


class _Column(NamedTuple):
    """The values of one property in all rows, and how many each row has."""

    values: Floats
    lengths: Ints


def _header(text: str) -> tuple[list[_Element], bool]:
    """Returns the elements that a header declares, and whether they are binary. Text is read as a run of doubles."""
    elements: list[_Element] = []
    order = ""

    def struct_code(name: str) -> str:
        """Returns the `struct` code with which a value of a PLY type is read from the body."""
        return order + _CODES[name] if order else "=d"

    for number, line in enumerate(text.split("\n"), 1):
        try:
            match line.split():
                case ["format", name, *_]:
                    order = "" if name == "ascii" else _BYTE_ORDERS[name]
                case ["element", name, rows] if int(rows) >= 0:
                    elements.append(_Element(name, int(rows), []))
                case ["property", "list", length_type, value_type, name]:
                    elements[-1].properties.append(_Property(name, struct_code(value_type), struct_code(length_type)))
                case ["property", value_type, name]:
                    elements[-1].properties.append(_Property(name, struct_code(value_type)))
                case ["element" | "property", *_]:
                    raise ValueError
        except (ValueError, LookupError):
            raise MeshError(f"line {number} of its header is not PLY") from None
    return elements, bool(order)


def _text_body(text: str, start: int) -> bytes:
    """Returns the numbers of a text file from `start` on, as the bytes of doubles."""
    comma = text.find(",", start)
    if comma >= 0:
        raise decimal_comma(line_at(text, comma))
    try:
        return numbers_in(_WINDOWS_NAN.sub("nan", text[start:])).tobytes()
    except ValueError:
        raise MeshError("something after its header is not a number") from None


def _too_few(element: _Element, held: int) -> MeshError:
    """Returns the error for an element of which the file has only `held` rows."""
    return cut_short(f'its header declares {element.rows:,} of "{element.name}", and it holds {held:,}')


def _value_offsets(element: _Element, body: bytes, position: int) -> tuple[Ints, Ints, int]:
    """Returns where each property of each row starts, how many values it has, and where the element ends.

    The first two are (rows, properties) arrays. The element starts at `position` in `body`.
    """
    widths = [struct.calcsize(column.type) for column in element.properties]
    shape = (element.rows, len(widths))
    if not any(column.length_type for column in element.properties):
        end = position + element.rows * sum(widths)
        if end > len(body):
            raise _too_few(element, (len(body) - position) // sum(widths))
        starts = position + np.arange(element.rows)[:, None] * sum(widths) + np.cumsum([0, *widths[:-1]])
        return starts, np.broadcast_to(1, shape), end
    counters = [struct.Struct(column.length_type) if column.length_type else None for column in element.properties]
    offsets, lengths = array("q"), array("q")
    for row in range(element.rows):
        for counter, width in zip(counters, widths, strict=True):
            length = 1
            if counter:
                length = int(counter.unpack_from(body, position)[0]) if position + counter.size <= len(body) else 0
                position += counter.size
            offsets.append(position)
            lengths.append(length)
            position += length * width
            if length < 0 or position > len(body):
                raise _too_few(element, row)
    return np.reshape(offsets, shape), np.reshape(lengths, shape), position


def _column(body: bytes, code: str, starts: Ints, lengths: Ints) -> _Column:
    """Reads one property's values from the body, given where each row's start and how many they are."""
    width = struct.calcsize(code)
    offsets = (starts - width * (lengths.cumsum() - lengths)).repeat(lengths) + width * np.arange(lengths.sum())
    at_each_byte = np.ndarray((len(body) - width + 1,), code, body, strides=(1,))
    return _Column(at_each_byte[offsets].astype(np.float64), lengths)


def _columns(elements: list[_Element], body: bytes, is_binary: bool) -> dict[tuple[str, str], _Column]:
    """Reads the coordinates and the corner lists from the body, by the names of their element and property."""
    columns = {}
    position = 0
    for element in elements:
        if not element.rows or not element.properties:
            continue
        starts, lengths, position = _value_offsets(element, body, position)
        for i, (name, code, _) in enumerate(element.properties):
            if name in ("x", "y", "z", "vertex_indices", "vertex_index"):
                columns[element.name, name] = _column(body, code, starts[:, i], lengths[:, i])
    rest = body[position:]
    if is_binary:
        rest = rest.strip(b"\0 \r\n")
    if rest:
        raise MeshError("it holds more than its header declares")
    return columns


def read_ply(source: MeshSource) -> Iterator[Polygons]:
    """Yields the faces of a PLY file as one node, if it has any. Raises MeshError or PastLimitError."""
    binary_end = _BINARY_HEADER_END.search(source.data)
    header_bytes = source.data[: binary_end.end()] if binary_end else source.data
    header = source._replace(data=header_bytes).text()
    if not header.lstrip().lower().startswith("ply"):
        raise MeshError("it is not PLY")
    end = _HEADER_END.search(header)
    if end is None:
        raise cut_short("its header has no end")
    elements, is_binary = _header(header[: end.start()])
    for element in elements:
        rows_a_triangle = 1 if element.name == "face" else 3
        FILE_TRIANGLES.check(element.rows / rows_a_triangle)
    if is_binary:
        body = source.data[binary_end.end() :] if binary_end else b""
    else:
        body = _text_body(source.text(), end.end())
    columns = _columns(elements, body, is_binary)
    if ("tristrips", "vertex_indices") in columns:
        source.passed_over.append("triangle strips")
    if faces := columns.get(("face", "vertex_indices")) or columns.get(("face", "vertex_index")):
        if any(("vertex", axis) not in columns for axis in "xyz"):
            raise MeshError("it has no vertices with x, y and z")
        points = np.column_stack([columns["vertex", axis].values for axis in "xyz"])
        yield Polygons("", points, faces.values.astype(np.int64), faces.lengths)
