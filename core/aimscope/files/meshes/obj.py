"""Reads OBJ files."""

import io
import re
from array import array
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aimscope.files.limits import FILE_PARTS, FILE_TRIANGLES
from aimscope.files.meshes.source import COLLISION_NAME, MeshError, MeshSource, Polygons, decimal_comma

_NUMBERS = re.compile(r"\s*+-?\d[-\d./\s]*+")
_CONTINUATION = re.compile(r"[ \t]*(?:v|f|g|o|l|p)[ \t][^#]*\\\s*")


class _Faces(NamedTuple):
    """The faces that have been read for one node, in the form of `Polygons`."""

    corners: "array[int]"
    sizes: "array[int]"


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Yields each statement without its comment, after the number of its last line."""
    held: list[str] = []
    for number, line in enumerate(io.StringIO(text + "\n\n"), 1):
        if "\\" in line and _is_continued(line, follows_another=bool(held)):
            held.append(line.rstrip()[:-1])
        elif held:
            yield number, " ".join([*held, line]).partition("#")[0]
            held.clear()
        else:
            yield number, line.partition("#")[0]


def _is_continued(line: str, *, follows_another: bool) -> bool:
    """Returns whether a backslash at the end of a line joins the next line to it, and is not the end of a path."""
    if follows_another:
        return line.rstrip().endswith("\\")
    return _CONTINUATION.fullmatch(line) is not None


def _corners(words: list[str], vertex_count: int) -> list[int]:
    """Returns a face's corners as indices from 0. The file counts from 1, or back from the last vertex so far."""
    numbers = [int(word.partition("/")[0]) for word in words]
    if 0 in numbers or min(numbers) < -vertex_count:
        raise ValueError
    return [number - 1 if number > 0 else vertex_count + number for number in numbers]


def _without_namespace(name: str) -> str:
    """Returns a name without Maya's namespace, so `kit:Shelf` gives `Shelf`."""
    return name.rpartition(":")[2] or name


def _node_name(object_name: str, groups: list[str]) -> str:
    """Returns the name of the node for the faces of an object that are in those groups.

    A collision object is not split into its groups. A face may be in several groups, as Maya writes its parents.
    """
    for name in (object_name, *groups):
        if COLLISION_NAME.match(name):
            return name
    return " ".join(groups) or object_name


def read_obj(source: MeshSource) -> Iterator[Polygons]:
    """Yields a node for each object and group of an OBJ file. Raises MeshError or PastLimitError."""
    coordinates = array("d")
    triangles = 0
    nodes: dict[tuple[int, str, str], _Faces] = {}
    object_line = 0
    object_name = name = ""
    for line, statement in _statements(source.text()):
        key, *words = statement.split(None, FILE_TRIANGLES.most + 3) or [""]
        try:
            if key == "v":
                x, y, z = map(float, words[:3])
                coordinates.extend((x, y, z))
            elif key == "f" and len(words) > 2:
                triangles += len(words) - 2
                if triangles > FILE_TRIANGLES.most:
                    break
                faces = nodes.get((object_line, object_name, name))
                if faces is None:
                    faces = nodes[object_line, object_name, name] = _Faces(array("q"), array("q"))
                faces.corners.extend(_corners(words, len(coordinates) // 3))
                faces.sizes.append(len(words))
            elif key == "o":
                object_line = line
                object_name = name = " ".join(_without_namespace(word) for word in words)
            elif key == "g":
                name = _node_name(object_name, [_without_namespace(word) for word in words])
            elif key == "surf":
                source.passed_over.append("a curved surface")
        except (ValueError, OverflowError):
            if key == "v" and "," in statement:
                raise decimal_comma(line) from None
            raise MeshError(f"line {line} is not a {'vertex' if key == 'v' else 'face'}") from None
        if key not in ("v", "f") and _NUMBERS.fullmatch(statement):
            raise MeshError(f"line {line} has only numbers, as if it were broken off the line before")
        if len(nodes) > FILE_PARTS.most:
            break
    FILE_TRIANGLES.check(triangles)
    FILE_PARTS.check(len(nodes))
    points = np.array(coordinates).reshape(-1, 3)
    for (_, object_name, name), (corners, sizes) in nodes.items():
        last = max(corners)
        if last >= len(points):
            raise MeshError(f"a face uses vertex {last + 1}, and there are {len(points)}")
        yield Polygons(name, points, np.array(corners), np.array(sizes), group=object_name)
