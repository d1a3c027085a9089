"""Reads STL files, binary or text."""

import re
from collections.abc import Iterator

import numpy as np

from aimscope.meshes.source import MeshError, MeshSource, Polygons, cut_short, decimal_comma, line_at, triangles
from aimscope.reading.limits import FILE_TRIANGLES

_HEADER_BYTES = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_STATEMENT = re.compile(
    r"\b(solid|end ?solid|vertex(?=\s+(?:[-+.\d]|nan|inf))|endloop)\b((?:(?!\b(?:vertex|endloop)\b).)*)", re.IGNORECASE
)
_SOLID = re.compile(r"\s*solid\b", re.IGNORECASE)


def _solids(text: str) -> Iterator[Polygons]:
    name, points, ends, is_open = "", list[tuple[float, float, float]](), [0], False
    for found in _STATEMENT.finditer(text):
        key = found[1].lower()
        if key == "vertex":
            try:
                x, y, z = map(float, found[2].split())
            except ValueError:
                if found.end() == len(text):
                    break
                line = line_at(text, found.start())
                raise (decimal_comma(line) if "," in found[2] else MeshError(f"line {line} is not a vertex")) from None
            points.append((x, y, z))
        elif key == "endloop":
            if len(points) - ends[-1] < 3:
                raise MeshError(f"the facet that ends on line {line_at(text, found.start())} lacks a vertex")
            ends.append(len(points))
            FILE_TRIANGLES.check(len(ends) - 1)
        elif key == "solid":
            name, is_open = found[2].strip(), True
        else:
            yield Polygons(name, np.reshape(points, (-1, 3)), np.arange(ends[-1]), np.diff(ends))
            points, ends, is_open = [], [0], False
    if is_open or points:
        raise cut_short('it has no "endsolid"')


def read_stl(source: MeshSource) -> Iterator[Polygons]:
    data = source.data
    declared, held = int.from_bytes(data[80:_HEADER_BYTES], "little"), (len(data) - _HEADER_BYTES) // _FACET.itemsize
    # A binary file may start with "solid" too, but then its count has a zero byte, which no text has.
    if declared != held and _SOLID.match(text := source.text()) and "\0" not in text[:_HEADER_BYTES]:
        yield from _solids(text)
        return
    if held < 0:
        raise MeshError("it is not STL")
    if held < declared:
        raise cut_short(f"its header declares {declared:,} triangles, and it holds {held:,}")
    if data[_HEADER_BYTES + declared * _FACET.itemsize :].strip(b"\0 \r\n\x1a"):
        raise MeshError(f"it holds more than the {declared:,} triangles that its header declares")
    FILE_TRIANGLES.check(declared)
    points = np.frombuffer(data, _FACET, declared, _HEADER_BYTES)["corners"].reshape(-1, 3)
    yield triangles("", points.astype(np.float64), np.arange(len(points)))
