"""Takes one convex solid out of another, and leaves convex pieces."""

import numpy as np

from aimscope.geometry.meshes import Hull, Mesh, convex_hull
from aimscope.geometry.transforms import Floats, cross_rows

_ON_PLANE_CM = 1e-3
_CONVEX_TOLERANCE = 2e-5


def _area(mesh: Mesh) -> float:
    a, b, c = mesh.corners().transpose(1, 0, 2)
    return float(np.linalg.norm(cross_rows(b - a, c - a), axis=1).sum() / 2)


def _volume(mesh: Mesh, apex: Floats) -> float:
    """Returns the volume of the cones from `apex` to a mesh's faces, which for a closed mesh is its own."""
    return abs(float(np.linalg.det(mesh.corners() - apex).sum() / 6))


def is_convex(mesh: Mesh, hull: Hull) -> bool:
    """Returns whether a mesh is exactly the surface of `hull`, its convex hull, judged by area and volume."""
    apex = hull.vertices.mean(axis=0)
    of_mesh = (_area(mesh), _volume(mesh, apex))
    of_hull = (_area(hull), _volume(hull, apex))
    return bool(np.allclose(of_mesh, of_hull, rtol=_CONVEX_TOLERANCE, atol=0))


def _behind(solid: Hull, heights: Floats) -> Hull:
    """Returns the piece of a solid on or below a plane that cuts it, given each vertex's height over the plane."""
    points = solid.vertices
    first = solid.faces.ravel()
    second = np.roll(solid.faces, 1, axis=1).ravel()
    crosses = (heights[first] < -_ON_PLANE_CM) & (heights[second] > _ON_PLANE_CM)
    first, second = first[crosses], second[crosses]
    shares = (heights[first] / (heights[first] - heights[second]))[:, np.newaxis]
    cuts = points[first] + shares * (points[second] - points[first])
    return convex_hull(np.concatenate([points[heights <= _ON_PLANE_CM], cuts]))


def carved(solid: Hull, cutter: Hull) -> list[Hull]:
    """Returns the convex pieces that are left of `solid` when `cutter` is taken out of it.

    At each face of `cutter` in turn, the piece outside that face is split off.
    """
    normals = cutter.face_normals()
    offsets = np.einsum("ij,ij->i", normals, cutter.corners()[:, 0])
    pieces = []
    inside = solid
    for normal, offset in zip(normals, offsets, strict=True):
        heights = inside.vertices @ normal - offset
        if normal.any() and heights.min() >= -_ON_PLANE_CM:
            return [solid]
        if heights.max() > _ON_PLANE_CM:
            pieces.append(_behind(inside, -heights))
            inside = _behind(inside, heights)
    return pieces
