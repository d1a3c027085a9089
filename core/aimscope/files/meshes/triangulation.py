"""Splits polygons into triangles, for every format. A polygon of n corners always gives n - 2."""

from typing import NamedTuple

import numpy as np
from mapbox_earcut import triangulate_float64

from aimscope.files.limits import POLYGON_CORNERS
from aimscope.geometry.transforms import Floats, Ints, cross_rows

_ROUNDING = 1e-9
_AREA_TOLERANCE = 1e-3


class Triangulation(NamedTuple):
    """Triangles that face as their polygons did."""

    faces: Ints
    """(n, 3) indices of the points."""
    crossed: int = 0
    """How many polygons cross themselves, and so have no one right filling."""


def triangle_count(sizes: Ints) -> int:
    """Returns how many triangles the polygons with those numbers of corners split into."""
    return int(np.maximum(sizes - 2, 0).sum())


def _planes(normals: Floats) -> Floats:
    """Returns two unit axes across each normal, as (n, 3, 2). Seen in them, the normal points at the viewer."""
    first = cross_rows(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    axes = np.stack([first, cross_rows(normals, first)], axis=2)
    return np.asarray(axes / np.linalg.norm(axes, axis=1, keepdims=True))


def _clip_ears(flat: Floats, twice_area: float) -> tuple[Ints, bool]:
    """Returns the triangles of an anticlockwise outline, as indices, and whether they add up to its area."""
    POLYGON_CORNERS.check(len(flat))
    found = triangulate_float64(flat, np.array([len(flat)], np.uint32)).reshape(-1, 3)
    first, second = flat[found[:, 1]] - flat[found[:, 0]], flat[found[:, 2]] - flat[found[:, 0]]
    area = float(first[:, 0] @ second[:, 1] - first[:, 1] @ second[:, 0])
    # earcut drops corners that lie on a straight edge. Their triangles have no area.
    faces = np.zeros((len(flat) - 2, 3), np.int64)
    faces[: len(found)] = found if area > 0 else found[:, ::-1]
    return faces, bool(abs(abs(area) - twice_area) <= _AREA_TOLERANCE * abs(area))


def triangulate(points: Floats, corners: Ints, sizes: Ints) -> Triangulation:
    """Splits polygons, convex or concave, into triangles that face the same way.

    `corners` lists indices into `points`, one polygon after another, and `sizes` has each polygon's number of corners.
    A polygon of under three corners is passed over. Raises PastLimitError.
    """
    if (sizes == 3).all():
        return Triangulation(corners.reshape(-1, 3))
    is_face = sizes > 2
    starts = (sizes.cumsum() - sizes)[is_face]
    counts = sizes[is_face] - 2
    if not len(counts):
        return Triangulation(np.empty((0, 3), np.int64))
    first_faces = counts.cumsum() - counts
    owners = np.arange(len(counts)).repeat(counts)
    second = starts[owners] + np.arange(len(owners)) - first_faces[owners] + 1
    faces = corners[np.column_stack([starts[owners], second, second + 1])]
    # A fan is right unless one of its triangles faces backwards. Nearly all are, which spares a call for each polygon.
    crosses = cross_rows(points[faces[:, 1]] - points[faces[:, 0]], points[faces[:, 2]] - points[faces[:, 0]])
    normals = np.add.reduceat(crosses, first_faces)
    along = np.einsum("ij,ij->i", crosses, normals[owners])
    squared_normals = np.einsum("ij,ij->i", normals, normals)
    # The halves of an even bow tie cancel out, which leaves it no plane to be split in.
    spread = np.add.reduceat(np.linalg.norm(crosses, axis=1), first_faces)
    crossed = int(((squared_normals == 0) & (spread > 0)).sum())
    concave = np.unique(owners[along < -_ROUNDING * squared_normals[owners]])
    for polygon, plane in zip(concave, _planes(normals[concave]), strict=True):
        ring = corners[starts[polygon] : starts[polygon] + counts[polygon] + 2]
        ears, is_filled = _clip_ears((points[ring] - points[ring[0]]) @ plane, squared_normals[polygon] ** 0.5)
        faces[first_faces[polygon] : first_faces[polygon] + counts[polygon]] = ring[ears]
        if not is_filled:
            crossed += 1
    return Triangulation(faces, crossed)
