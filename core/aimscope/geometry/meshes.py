"""Triangle meshes, and the ones that Aimscope builds itself."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from aimscope.geometry.transforms import Floats, Ints

CYLINDER_SIDES = 32
_FLAT_HULL_THICKNESS_CM = 1e-6


@dataclass(frozen=True, eq=False)
class Mesh:
    """A face (a, b, c) looks along (b - a) x (c - a). Meshes compare by identity, so that users can share one."""

    vertices: Floats
    faces: Ints

    def corners(self) -> Floats:
        return self.vertices[self.faces]

    def face_normals(self) -> Floats:
        """Unit normals; zero for a face with no area."""
        corners = self.corners()
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        lengths = np.linalg.norm(normals, axis=1, keepdims=True)
        return np.asarray(normals / np.where(lengths > 0, lengths, 1.0))


def convex_hull(points: Floats) -> Mesh:
    """The hull with its faces outward. Points that span no volume get a hair's thickness."""
    from scipy.spatial import ConvexHull  # Slow to import, and many scenes have no hull.

    thinnest = _FLAT_HULL_THICKNESS_CM * max(1.0, np.abs(points).max() / 1000)
    middle = points.mean(axis=0)
    centred = points - middle
    for direction in np.linalg.eigh(centred.T @ centred)[1].T:
        if np.ptp(centred @ direction) < thinnest:
            hair = direction * thinnest
            points = np.concatenate([points + hair, points - hair])
            centred = points - middle
    hull = ConvexHull(centred, qhull_options="Qt QbB Q12")
    faces = hull.simplices.astype(np.int64)
    inward = np.einsum("ij,ij->i", Mesh(centred, faces).face_normals(), centred[faces[:, 0]]) < 0
    faces[inward] = faces[inward, ::-1]
    used, faces = np.unique(faces, return_inverse=True)
    return Mesh(points[used], faces.reshape(-1, 3))


def _prism(outline: Floats) -> Mesh:
    sides = len(outline)
    vertices = np.concatenate([np.column_stack([outline, np.full(sides, z)]) for z in (-1.0, 1.0)])
    faces = []
    for i in range(sides):
        j = (i + 1) % sides
        faces += [(i, j, sides + j), (i, sides + j, sides + i)]
    for i in range(1, sides - 1):
        faces += [(0, i + 1, i), (sides, sides + i, sides + i + 1)]
    return Mesh(vertices, np.array(faces, dtype=np.int64))


@cache
def unit_cylinder() -> Mesh:
    """A prism along Z from -1 to 1, of radius 1, with a corner on +X."""
    angles = np.arange(CYLINDER_SIDES) * (2 * np.pi / CYLINDER_SIDES)
    return _prism(np.column_stack([np.cos(angles), np.sin(angles)]).round(15))


@cache
def unit_box() -> Mesh:
    return _prism(np.array([(1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)]))
