"""Reads OBJ files."""

import io
import re
from array import array
from collections.abc import Iterator

import numpy as np

from aimscope.meshes.source import COLLISION_NAME, MeshError, MeshSource, Polygons, decimal_comma
from aimscope.reading.limits import FILE_PARTS, FILE_TRIANGLES

_NUMBERS = re.compile(r"\s*+-?\d[-\d./\s]*+")
_CONTINUATION = re.compile(r"[ \t]*(?:v|f|g|o|l|p)[ \t][^#]*\\\s*")


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Each with the number of its last line, and without its comment."""
    held: list[str] = []
    for number, line in enumerate(io.StringIO(text + "\n\n"), 1):
        if "\\" in line and (line.rstrip().endswith("\\") if held else _CONTINUATION.fullmatch(line)):
            held.append(line.rstrip()[:-1])
        elif held:
            yield number, " ".join([*held, line]).partition("#")[0]
            held.clear()
        else:
            yield number, line.partition("#")[0]


def _corners(words: list[str], vertices: int) -> list[int]:
    """They count from 1, or back from the last vertex so far."""
    numbers = [int(word.partition("/")[0]) for word in words]
    if 0 in numbers or min(numbers) < -vertices:
        raise ValueError
    return [number - 1 if number > 0 else vertices + number for number in numbers]


def _without_namespace(name: str) -> str:
    """Maya's, as in `kit:Shelf`."""
    return name.rpartition(":")[2] or name


def _part_name(object_name: str, groups: list[str]) -> str:
    """A collision object is not split into its groups. A face may be in several groups, as Maya writes its parents."""
    return next(filter(COLLISION_NAME.match, (object_name, *groups)), " ".join(groups) or object_name)


def read_obj(source: MeshSource) -> Iterator[Polygons]:
    coordinates, triangles = array("d"), 0
    parts: dict[tuple[int, str, str], tuple[array[int], array[int]]] = {}
    object_line, object_name, name = 0, "", ""
    for line, statement in _statements(source.text()):
        key, *words = statement.split(None, FILE_TRIANGLES.most + 3) or [""]
        try:
            if key == "v":
                x, y, z = map(float, words[:3])
                coordinates.extend((x, y, z))
            elif key == "f" and len(words) > 2:
                if (triangles := triangles + len(words) - 2) > FILE_TRIANGLES.most:
                    break
                if (part := parts.get((object_line, object_name, name))) is None:
                    part = parts[object_line, object_name, name] = (array("q"), array("q"))
                part[0].extend(_corners(words, len(coordinates) // 3))
                part[1].append(len(words))
            elif key == "o":
                object_line, name = line, " ".join(map(_without_namespace, words))
                object_name = name
            elif key == "g":
                name = _part_name(object_name, list(map(_without_namespace, words)))
            elif key == "surf":
                source.passed_over.append("a curved surface")
        except (ValueError, OverflowError):
            if key == "v" and "," in statement:
                raise decimal_comma(line) from None
            raise MeshError(f"line {line} is not a {'vertex' if key == 'v' else 'face'}") from None
        if key not in ("v", "f") and _NUMBERS.fullmatch(statement):
            raise MeshError(f"line {line} has only numbers, as if it were broken off the line before")
        if len(parts) > FILE_PARTS.most:
            break
    FILE_TRIANGLES.check(triangles)
    FILE_PARTS.check(len(parts))
    points = np.array(coordinates).reshape(-1, 3)
    for (_, object_name, name), (corners, sizes) in parts.items():
        if (last := max(corners)) >= len(points):
            raise MeshError(f"a face uses vertex {last + 1}, and there are {len(points)}")
        yield Polygons(name, points, np.array(corners), np.array(sizes), group=object_name)
