"""Reads the named parts of an OBJ file. Versions of trimesh differ in whether they keep the names."""

import re
from collections.abc import Iterator

import numpy as np

from aimscope.geometry.transforms import Floats
from aimscope.reading.limits import FILE_PARTS, FILE_TRIANGLES

_FACE = re.compile(rb"^[ \t]*f[ \t][^\r\n#]*", re.MULTILINE)
_LINE = re.compile(r"[^\r\n]+")


def check_obj_size(data: bytes) -> None:
    """A face of n corners is n - 2 triangles."""
    if len(data) // 2 > FILE_TRIANGLES.most:
        triangles = 0
        for face in _FACE.finditer(data):
            FILE_TRIANGLES.check(triangles := triangles + len(face[0].split(None, FILE_TRIANGLES.most + 3)) - 3)


def _vertex(words: list[str]) -> tuple[float, float, float]:
    if len(words) < 3:
        raise ValueError
    return (float(words[0]), float(words[1]), float(words[2]))


def _corner(word: str, vertices: int) -> int:
    """Counted from 1, or back from the last vertex so far."""
    number = int(word.partition("/")[0])
    if number == 0 or number < -vertices:
        raise ValueError
    return number - 1 if number > 0 else vertices + number


def obj_parts(text: str, kept_whole: re.Pattern[str]) -> Iterator[tuple[str, Floats]]:
    """Each group's name and corners. An object whose name matches `kept_whole` is not split into its groups."""
    vertices: list[tuple[float, float, float]] = []
    faces: dict[str, list[tuple[int, int, int]]] = {}
    names = {"o": "", "g": ""}
    for line in _LINE.finditer(text):
        key, *words = line[0].partition("#")[0].split() or [""]
        try:
            if key == "v":
                vertices.append(_vertex(words))
            elif key in names:
                names |= {"g": "", key: " ".join(words)}
            elif key == "f" and len(ring := [_corner(word, len(vertices)) for word in words]) > 2:
                name = names["o"] if kept_whole.match(names["o"]) else names["g"] or names["o"]
                faces.setdefault(name, []).extend((ring[0], ring[i], ring[i + 1]) for i in range(1, len(ring) - 1))
        except ValueError:
            number = text.count("\n", 0, line.start()) + 1
            raise ValueError(f"line {number} is not a {'vertex' if key == 'v' else 'face'}") from None
    FILE_PARTS.check(len(faces))
    points = np.array(vertices)
    for name, listed in faces.items():
        if (last := max(map(max, listed))) >= len(points):
            raise ValueError(f"a face uses vertex {last + 1}, and there are {len(points)}")
        yield name, points[np.array(listed)]
