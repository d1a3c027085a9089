"""What every mesh format's reader takes and gives: a file's bytes, and its named polygons."""

import io
import json
import re
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aimscope.geometry.transforms import Floats, Ints

COLLISION_NAME = re.compile(r"(UBX|USP|UCP|UCX)_", re.IGNORECASE)
LEVEL_NAME = re.compile(r"_LOD(\d{1,9})(?:\.\d{3})?$", re.IGNORECASE)
"""Blender numbers a copy as in `.001`."""


class MeshError(ValueError):
    """Why a mesh file cannot be read rightly, and what to do."""

    def __init__(self, cause: str, advice: str = "Export it again.") -> None:
        super().__init__(f"{cause}. {advice}")


def cut_short(evidence: str) -> MeshError:
    """Returns the error for a file that ends too early, with the `evidence` for that in its message."""
    return MeshError(f"it is cut short: {evidence}", "Export it again, or copy it again.")


def decimal_comma(line: int) -> MeshError:
    """Returns the error for a line of a file that has a comma in a number."""
    return MeshError(f"line {line} has a comma, and numbers need a decimal point")


class MeshSource(NamedTuple):
    """One file to read. A reader adds to `passed_over` each kind of surface in it that is not made of polygons."""

    path: Path
    data: bytes
    passed_over: list[str]

    def text(self) -> str:
        """Returns the file's bytes as text, with its line ends as `\\n`.

        Only names and comments can be outside ASCII, so no encoding is refused.
        """
        encoding = json.detect_encoding(self.data)
        return io.TextIOWrapper(io.BytesIO(self.data), encoding, errors="backslashreplace").read()


def numbers_in(text: str) -> Floats:
    """Returns the numbers in a text in which white space separates them. Raises ValueError for any other word."""
    return np.fromiter(map(float, chain.from_iterable(map(str.split, io.StringIO(text)))), np.float64)


def line_at(text: str, position: int) -> int:
    """Returns the line, counted from 1, of the character at a position in a text."""
    return text.count("\n", 0, position) + 1


class Polygons(NamedTuple):
    """One node of a file, in the file's axes and unit. Faces that the file joins name the same points."""

    name: str
    points: Floats
    """(n, 3)."""
    corners: Ints
    """Indices into `points`, one polygon after another."""
    sizes: Ints
    """How many corners each polygon has."""
    matrix: Floats | None = None
    """(4, 4), from the node's space to the file's."""
    group: str = ""
    """The object or the group of levels of detail that it is part of."""
    is_coarse: bool = False
    """Whether the file makes it part of a level of detail after the first."""


def triangles(name: str, points: Floats, corners: Ints) -> Polygons:
    """Returns a node in which each three `corners` in turn make a triangle."""
    return Polygons(name, points, corners, np.full(len(corners) // 3, 3))
