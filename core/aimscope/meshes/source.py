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
    return MeshError(f"it is cut short: {evidence}", "Export it again, or copy it again.")


def decimal_comma(line: int) -> MeshError:
    return MeshError(f"line {line} has a comma, and numbers need a decimal point")


class MeshSource(NamedTuple):
    """One file to read. A reader adds to `passed_over` each kind of surface in it that is not made of polygons."""

    path: Path
    data: bytes
    passed_over: list[str]

    def text(self) -> str:
        """With its line ends as `\\n`. Only names and comments can be outside ASCII, so no encoding is refused."""
        encoding = json.detect_encoding(self.data)
        return io.TextIOWrapper(io.BytesIO(self.data), encoding, errors="backslashreplace").read()


def numbers_in(text: str) -> Floats:
    """The numbers in some text, which white space parts. Raises ValueError."""
    return np.fromiter(map(float, chain.from_iterable(map(str.split, io.StringIO(text)))), np.float64)


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


class Polygons(NamedTuple):
    """One node of a file, in the file's axes and unit. Faces that the file joins name the same points."""

    name: str
    points: Floats
    """(n, 3)."""
    corners: Ints
    """Rows of `points`, one polygon after another."""
    sizes: Ints
    """How many corners each polygon has."""
    matrix: Floats | None = None
    """(4, 4), from the node's space to the file's."""
    group: str = ""
    """The object or the group of levels of detail that it is part of."""
    is_coarse: bool = False
    """Whether the file makes it part of a level of detail after the first."""


def triangles(name: str, points: Floats, corners: Ints) -> Polygons:
    """A node whose polygons all have three corners."""
    return Polygons(name, points, corners, np.full(len(corners) // 3, 3))
