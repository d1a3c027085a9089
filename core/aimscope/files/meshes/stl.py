"""Reads STL files: binary ones with trimesh, and text ones here.

trimesh's text reader takes every three vertices as a triangle, so it cannot read a facet with four corners. It also
silently drops a solid that is cut short, and cannot name the line of a fault.
"""

import io
import re
from collections.abc import Iterator

import numpy as np

from aimscope.files.limits import FILE_TRIANGLES
from aimscope.files.meshes.source import MeshError, MeshSource, Polygons, cut_short, decimal_comma, line_at, triangles

_COMMENT_BYTES = 80
_HEADER_BYTES = 84
_FACET_BYTES = 50
_PADDING = b"\0 \r\n\x1a"
_STATEMENT = re.compile(
    r"\b(solid|end ?solid|vertex(?=\s+(?:[-+.\d]|nan|inf))|endloop)\b((?:(?!\b(?:vertex|endloop)\b).)*)", re.IGNORECASE
)
_SOLID = re.compile(r"\s*solid\b", re.IGNORECASE)


def _text_solids(text: str) -> Iterator[Polygons]:
    """Yields each solid of a text STL file."""
    name = ""
    points: list[tuple[float, float, float]] = []
    facet_ends = [0]
    is_open = False
    for found in _STATEMENT.finditer(text):
        key = found[1].lower()
        if key == "vertex":
            try:
                x, y, z = map(float, found[2].split())
            except ValueError:
                if found.end() == len(text):
                    break
                line = line_at(text, found.start())
                if "," in found[2]:
                    raise decimal_comma(line) from None
                raise MeshError(f"line {line} is not a vertex") from None
            points.append((x, y, z))
        elif key == "endloop":
            if len(points) - facet_ends[-1] < 3:
                raise MeshError(f"the facet that ends on line {line_at(text, found.start())} lacks a vertex")
            facet_ends.append(len(points))
            FILE_TRIANGLES.check(len(facet_ends) - 1)
        elif key == "solid":
            name = found[2].strip()
            is_open = True
        else:
            yield Polygons(name, np.reshape(points, (-1, 3)), np.arange(facet_ends[-1]), np.diff(facet_ends))
            points = []
            facet_ends = [0]
            is_open = False
    if is_open or points:
        raise cut_short('it has no "endsolid"')


def _binary_solid(data: bytes, facet_count: int) -> Polygons:
    """Returns the triangles of a binary STL file that is known to hold that many, and at least one."""
    from trimesh.exchange.stl import load_stl_binary  # Slow to import.

    # trimesh would refuse padding after the facets, and guess at the encoding of the comment.
    exact = bytes(_COMMENT_BYTES) + data[_COMMENT_BYTES : _HEADER_BYTES + facet_count * _FACET_BYTES]
    loaded = load_stl_binary(io.BytesIO(exact))
    return triangles("", loaded["vertices"].astype(np.float64), loaded["faces"].ravel().astype(np.int64))


def read_stl(source: MeshSource) -> Iterator[Polygons]:
    """Yields the solids of an STL file, binary or text. Raises MeshError or PastLimitError."""
    data = source.data
    declared = int.from_bytes(data[_COMMENT_BYTES:_HEADER_BYTES], "little")
    held = (len(data) - _HEADER_BYTES) // _FACET_BYTES
    if declared != held:
        text = source.text()
        # A binary file may start with "solid" too, but then its count has a zero byte, which no text has.
        if _SOLID.match(text) and "\0" not in text[:_HEADER_BYTES]:
            yield from _text_solids(text)
            return
    if held < 0:
        raise MeshError("it is not STL")
    if held < declared:
        raise cut_short(f"its header declares {declared:,} triangles, and it holds {held:,}")
    if data[_HEADER_BYTES + declared * _FACET_BYTES :].strip(_PADDING):
        raise MeshError(f"it holds more than the {declared:,} triangles that its header declares")
    FILE_TRIANGLES.check(declared)
    if declared:
        yield _binary_solid(data, declared)
