"""Triangle meshes, and the ones that Aimscope builds itself."""

from functools import cache

import numpy as np

from aimscope.geometry.digests import ComparedByContent
from aimscope.geometry.transforms import Floats, Ints, cross_rows

CYLINDER_SIDES = 32
_FLAT_HULL_THICKNESS_CM = 1e-6


class Mesh(ComparedByContent):
    """A mesh of triangles, equal to any other with the same content. A face (a, b, c) looks along (b - a) x (c - a)."""

    def __init__(self, vertices: np.ndarray, faces: np.ndarray) -> None:
        self._vertices = vertices
        self._faces = faces

    def _content(self) -> tuple[np.ndarray, ...]:
        return np.asarray(self._vertices), np.asarray(self._faces)

    @property
    def vertices(self) -> Floats:
        """Returns the positions of the vertices as an (n, 3) array."""
        return np.asarray(self._vertices, dtype=np.float64)

    @property
    def faces(self) -> Ints:
        """Returns the triangles as an (n, 3) array of indices into `vertices`."""
        return np.asarray(self._faces, dtype=np.int64)

    @property
    def face_count(self) -> int:
        """Returns the number of triangles."""
        return len(self._faces)

    def box(self) -> tuple[Floats, Floats]:
        """Returns the low and the high corner of the axis-aligned box around the vertices."""
        return self.vertices.min(axis=0), self.vertices.max(axis=0)

    def corners(self) -> Floats:
        """Returns the positions of each triangle's three corners as an (n, 3, 3) array."""
        return self.vertices.take(self.faces, axis=0)

    def face_normals(self) -> Floats:
        """Returns the unit normal of each triangle, or zero for one with no area."""
        corners = self.corners()
        normals = cross_rows(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        lengths = np.sqrt(np.einsum("ij,ij->i", normals, normals))[:, np.newaxis]
        return np.asarray(normals / np.where(lengths > 0, lengths, 1.0))


class Hull(Mesh):
    """A closed convex mesh. Faces that meet at a corner name the same vertex, so a query can walk from face to face."""


class HeightGrid(Mesh):
    """A landscape's tile: a sample (x, y) is the point (x, y, heights[y, x]). Its triangles are made only on demand.

    Each quad is split from (x, y) to (x + 1, y + 1) and faces up. It is missing where `holes[y, x]` is set.
    """

    def __init__(self, heights: np.ndarray, holes: np.ndarray | None = None) -> None:
        self.heights = heights
        self.holes = holes

    def _content(self) -> tuple[np.ndarray, ...]:
        hole_indices = np.empty(0) if self.holes is None else np.flatnonzero(self.holes)
        return self.heights, hole_indices

    @property
    def vertices(self) -> Floats:
        """Builds the position of every sample, row by row, as an (n, 3) array."""
        y, x = np.indices(self.heights.shape)
        return np.column_stack([x.ravel(), y.ravel(), self.heights.ravel()]).astype(np.float64)

    @property
    def faces(self) -> Ints:
        """Builds two triangles for each quad that is not a hole, as an (n, 3) array of indices into `vertices`."""
        side = len(self.heights)
        low = np.arange(side * side).reshape(side, side)[:-1, :-1]
        low = low.ravel() if self.holes is None else low[~self.holes[:-1, :-1]]
        return np.asarray(low[:, None, None] + np.array([[0, 1, side + 1], [0, side + 1, side]])).reshape(-1, 3)

    @property
    def face_count(self) -> int:
        """Returns the number of triangles that the grid would have without its holes."""
        return 2 * (len(self.heights) - 1) ** 2

    def box(self) -> tuple[Floats, Floats]:
        """Returns the low and the high corner of the axis-aligned box around the samples."""
        last = len(self.heights) - 1.0
        return np.array([0.0, 0.0, self.heights.min()]), np.array([last, last, self.heights.max()])


def simplified(mesh: Mesh, cells: int) -> Mesh:
    """Returns a coarser mesh for drawing, by merging the vertices in each cell of a grid with `cells` along each axis.

    Returns `mesh` itself if no triangle would be left.
    """
    vertices = mesh.vertices
    low, high = mesh.box()
    cell = ((vertices - low) / np.maximum(high - low, 1e-9) * (cells - 1e-6)).astype(np.int64)
    _, group, counts = np.unique(cell @ (cells * cells, cells, 1), return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(group, axis) / counts for axis in vertices.T])
    faces = group[mesh.faces]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    _, firsts = np.unique(faces @ (len(means) ** 2, len(means), 1), return_index=True)
    return Mesh(means.astype(np.float32), faces[firsts].astype(np.int32)) if len(faces) else mesh


def convex_hull(points: Floats) -> Hull:
    """Returns the convex hull of (n, 3) points, facing outward. Points that span no volume get a hair's thickness."""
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
    return Hull(points[used], faces.reshape(-1, 3))


def _prism(outline: Floats) -> Hull:
    """Returns the prism from z = -1 to 1 over a convex outline of (n, 2) points."""
    sides = len(outline)
    vertices = np.concatenate([np.column_stack([outline, np.full(sides, z)]) for z in (-1.0, 1.0)])
    faces = []
    for i in range(sides):
        j = (i + 1) % sides
        faces += [(i, j, sides + j), (i, sides + j, sides + i)]
    for i in range(1, sides - 1):
        faces += [(0, i + 1, i), (sides, sides + i, sides + i + 1)]
    return Hull(vertices, np.array(faces, dtype=np.int64))


@cache
def unit_cylinder() -> Hull:
    """Returns the shared prism that stands for a cylinder: along Z from -1 to 1, of radius 1, with a corner on +X."""
    angles = np.arange(CYLINDER_SIDES) * (2 * np.pi / CYLINDER_SIDES)
    return _prism(np.column_stack([np.cos(angles), np.sin(angles)]).round(15))


@cache
def unit_box() -> Hull:
    """Returns the shared cube from -1 to 1 on each axis."""
    return _prism(np.array([(1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)]))
