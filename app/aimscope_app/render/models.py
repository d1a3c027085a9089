"""Meshes made ready to draw: smooth where they curve, edged where they crease, and as wire."""

from functools import cache, cached_property

import numpy as np

from aimscope.geometry.meshes import Mesh, unit_box, unit_cylinder
from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.tables import MeshTables, pack_meshes
from aimscope.geometry.transforms import Floats, Ints, Vec3

_CREASE_COSINE = np.cos(np.radians(35))
_FLAT_COSINE = np.cos(np.radians(1))
_ROUND_SIDES = 24
_QUAD = np.array([(0, -1), (1, -1), (1, 1), (0, -1), (1, 1), (0, 1)])


class Wire:
    """Segments, each as two triangles that the shader widens, since a core context ignores line width."""

    def __init__(self, segments: Floats) -> None:
        ends = np.repeat(segments.reshape(-1, 6), len(_QUAD), axis=0)
        self.vertices = np.hstack([ends, np.tile(_QUAD, (len(segments), 1))]).astype(np.float32)


class Model:
    """A `regular` one is closed and symmetric: its back faces can be culled, and mirroring changes nothing."""

    def __init__(self, mesh: Mesh, *, regular: bool) -> None:
        self.mesh = mesh
        self.regular = regular
        low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
        self.center: Floats = (low + high) / 2
        self.half: Floats = (high - low) / 2

    @cached_property
    def _edges(self) -> tuple[Ints, Floats]:
        """For the edge that starts at each corner: the neighbouring face's same edge or -1, and the faces' cosine."""
        faces = self.mesh.faces
        starts, ends = faces.ravel(), np.roll(faces, -1, axis=1).ravel()
        keys, wanted = starts * len(self.mesh.vertices) + ends, ends * len(self.mesh.vertices) + starts
        order = np.argsort(keys)
        twins = order[np.minimum(np.searchsorted(keys[order], wanted), len(keys) - 1)]
        twins[keys[twins] != wanted] = -1
        normals = np.repeat(self.mesh.face_normals(), 3, axis=0)
        return twins, np.where(twins < 0, -1.0, np.einsum("ij,ij->i", normals, normals[twins]))

    def _corner_normals(self) -> Floats:
        twins, cosines = self._edges
        smooth = np.flatnonzero(cosines > _CREASE_COSINE)
        across = twins[smooth] - twins[smooth] % 3 + (twins[smooth] + 1) % 3
        # Corners that meet over smooth edges come to share the lowest number among them, and then one normal.
        groups = np.arange(len(twins))
        while (groups[smooth] != groups[across]).any():
            lowest = np.minimum(groups[smooth], groups[across])
            np.minimum.at(groups, smooth, lowest)
            np.minimum.at(groups, across, lowest)
        corners = self.mesh.corners()
        onward, back = (np.roll(corners, shift, axis=1) - corners for shift in (-1, 1))
        angles = np.arctan2(np.linalg.norm(np.cross(onward, back), axis=2), (onward * back).sum(axis=2))
        sums = np.zeros((len(twins), 3))
        np.add.at(sums, groups, np.repeat(self.mesh.face_normals(), 3, axis=0) * angles.reshape(-1, 1))
        return sums[groups]

    @cached_property
    def vertices(self) -> np.ndarray:
        """Position, normal, and three values that each fall to 0 on one creased edge of the face."""
        creased = (self._edges[1] <= _CREASE_COSINE).reshape(-1, 1, 3)
        nearness = np.where(creased, np.roll(np.eye(3), 1, axis=1), 1.0).reshape(-1, 3)
        return np.hstack([self.mesh.corners().reshape(-1, 3), self._corner_normals(), nearness]).astype(np.float32)

    @cached_property
    def wire(self) -> Wire:
        twins, cosines = self._edges
        corners = self.mesh.corners()
        segments = np.stack([corners, np.roll(corners, -1, axis=1)], axis=2).reshape(-1, 2, 3)
        shown = cosines < _FLAT_COSINE
        if self.regular:
            on_axis_plane = np.abs(segments[:, :, :2]).max(axis=1).min(axis=1) < 1e-9
            on_widest_ring = (np.linalg.norm(segments[:, :, :2], axis=2) > 1 - 1e-9).all(axis=1)
            level = segments[:, 0, 2] == segments[:, 1, 2]
            shown &= (cosines <= _CREASE_COSINE) | on_axis_plane | (on_widest_ring & level)
        return Wire(segments[shown & (twins < np.arange(len(twins)))])

    @cached_property
    def tables(self) -> MeshTables:
        return pack_meshes([self.mesh])


@cache
def _capsule(spine: float) -> Model:
    """Radius 1, with the centres of its caps at Z = +-spine."""
    quarter = np.linspace(0, np.pi / 2, 7)
    upper = [(np.sin(angle), spine + np.cos(angle)) for angle in quarter]
    profile = np.array(upper + [(radius, -z) for radius, z in reversed(upper if spine else upper[:-1])])
    around = np.arange(_ROUND_SIDES) * (2 * np.pi / _ROUND_SIDES)
    vertices = [(radius * np.cos(angle), radius * np.sin(angle), z) for radius, z in profile for angle in around]
    faces = []
    for ring in range(len(profile) - 1):
        for side in range(_ROUND_SIDES):
            a, b = ring * _ROUND_SIDES + side, ring * _ROUND_SIDES + (side + 1) % _ROUND_SIDES
            faces += [(a, b + _ROUND_SIDES, b)] if ring > 0 else []
            faces += [(a, a + _ROUND_SIDES, b + _ROUND_SIDES)] if ring < len(profile) - 2 else []
    merged, numbers = np.unique(np.round(vertices, 12) + 0.0, axis=0, return_inverse=True)
    return Model(Mesh(merged, numbers.ravel()[np.array(faces)]), regular=True)


BOX = Model(unit_box(), regular=True)
CYLINDER = Model(unit_cylinder(), regular=True)
SEGMENT = Wire(np.array([[(0.0, 0.0, 0.0), (1.0, 0.0, 0.0)]]))
_CIRCLE_POINTS = np.array([(np.cos(angle), np.sin(angle), 0.0) for angle in np.linspace(0, 2 * np.pi, 73)])
CIRCLE = Wire(np.stack([_CIRCLE_POINTS[:-1], _CIRCLE_POINTS[1:]], axis=1))


class Models:
    """The model of each shape in one scene."""

    def __init__(self) -> None:
        self._of_meshes = {CYLINDER.mesh: CYLINDER}

    def fitted(self, kind: int, size: Vec3, mesh: Mesh | None) -> tuple[Model, Vec3]:
        """The model, and the scale that makes it this shape."""
        if mesh is not None:
            if mesh not in self._of_meshes:
                self._of_meshes[mesh] = Model(mesh, regular=False)
            return self._of_meshes[mesh], size
        if kind == ShapeKind.BOX:
            return BOX, size
        radius = max(min(size[0], size[2]), 1e-6)
        # Similar capsules share a model, and so a draw call; the slight stretch left keeps their height exact.
        spine = float(f"{round(max(size[2] / radius - 1, 0.0), 2):.2g}")
        return _capsule(spine), (radius, radius, size[2] / (spine + 1))
