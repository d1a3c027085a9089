"""Meshes made ready to draw: smooth where they curve, edged where they crease, and as wire."""

from functools import cache, cached_property

import numpy as np

from aimscope.geometry.mesh_packing import pack_meshes
from aimscope.geometry.meshes import HeightGrid, Mesh, simplified, unit_box, unit_cylinder
from aimscope.geometry.shapes import Shape, ShapeKind
from aimscope.geometry.tables import MeshTables
from aimscope.geometry.transforms import Floats, Ints, Vec3, cross_rows

_CREASE_COSINE = np.cos(np.radians(35))
_FLAT_COSINE = np.cos(np.radians(1))
_ROUND_SIDES = 24
_COARSE_CELLS = (2, 4, 10, 28, 72)
_PIXELS_A_CELL = 6
_PATCH_QUADS = 32
_PIXELS_A_QUAD = 12
_NEXT, _PREVIOUS = [1, 2, 0], [2, 0, 1]
_OFF_THE_EDGE = np.eye(3)[_NEXT]
_QUAD = np.array([(0, -1), (1, -1), (1, 1), (0, -1), (1, 1), (0, 1)])


def _corner_normals(corners: Floats, normals: Floats, twins: Ints, cosines: Floats) -> Floats:
    """The normals of the faces around each corner, as far as the next creases, weighted by their angles there."""
    smooth = np.flatnonzero(cosines > _CREASE_COSINE)
    across = twins[smooth] - twins[smooth] % 3 + (twins[smooth] + 1) % 3
    # Corners that meet over smooth edges come to share the lowest number among them, and then one normal.
    groups = np.arange(len(twins))
    while (groups[smooth] != groups[across]).any():
        lowest = np.minimum(groups[smooth], groups[across])
        np.minimum.at(groups, smooth, lowest)
        np.minimum.at(groups, across, lowest)
    edges = corners[:, _NEXT] - corners
    twice_area = np.einsum("ij,ij->i", cross_rows(edges[:, 0], edges[:, 1]), normals)[:, np.newaxis]
    angles = np.arctan2(twice_area, -np.einsum("ijk,ijk->ij", edges, edges[:, _PREVIOUS]))
    sums = [np.bincount(groups, (angles * axis[:, np.newaxis]).ravel(), len(groups)) for axis in normals.T]
    return np.array(sums, float).T.take(groups, axis=0)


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
        self._coarse: dict[int, Model] = {}
        self.triangles = mesh.face_count
        low, high = mesh.box()
        self.center: Floats = (low + high) / 2
        self.half: Floats = (high - low) / 2

    def for_size(self, pixels: float) -> "Model":
        """What to draw in its place when its radius on the screen is that small."""
        cells = next((cells for cells in _COARSE_CELLS if pixels <= _PIXELS_A_CELL * (cells - 1) / 2), None)
        if cells is None or self.triangles < 8 * cells * cells:
            return self
        if cells not in self._coarse:
            self._coarse[cells] = Model(simplified(self.mesh, cells), regular=False)
        return self._coarse[cells]

    def _edges(self, normals: Floats) -> tuple[Ints, Floats]:
        """For the edge that starts at each corner: the neighbouring face's same edge or -1, and the faces' cosine."""
        starts, count = (faces := self.mesh.faces).ravel(), int(faces.max(initial=0)) + 1
        ends = faces[:, _NEXT].ravel()
        keys, wanted = starts * count + ends, ends * count + starts
        order = np.argsort(keys)
        twins = order[np.minimum(np.searchsorted(keys[order], wanted), len(keys) - 1)]
        twins[keys[twins] != wanted] = -1
        cosines = np.einsum("ij,ikj->ik", normals, normals.take(twins // 3, axis=0).reshape(-1, 3, 3)).ravel()
        return twins, np.where(twins < 0, -1.0, cosines)

    @cached_property
    def vertices(self) -> np.ndarray:
        """Position, normal, and three values that each fall to 0 on one creased edge of the face."""
        corners, normals = self.mesh.corners(), self.mesh.face_normals()
        twins, cosines = self._edges(normals)
        table = np.empty((len(corners), 3, 9), np.float32)
        table[..., :3] = corners
        table[..., 3:6] = _corner_normals(corners, normals, twins, cosines).reshape(-1, 3, 3)
        table[..., 6:] = np.where((cosines <= _CREASE_COSINE).reshape(-1, 1, 3), _OFF_THE_EDGE, 1.0)
        return table.reshape(-1, 9)

    @cached_property
    def wire(self) -> Wire:
        twins, cosines = self._edges(self.mesh.face_normals())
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


class TerrainPatch(Model):
    """A square of a landscape's tile. Its triangles are made each time that they go to the GPU, and never kept."""

    def __init__(self, grid: HeightGrid, x: int, y: int, stride: int = 1) -> None:
        self._grid, self._corner, self._stride = grid, (x, y), stride
        self.regular, self._coarse, last = False, {}, len(grid.heights) - 1
        ends = [min(start + _PATCH_QUADS, last) for start in (x, y)]
        self._samples = [np.append(np.arange(start, end, stride), end) for start, end in zip((x, y), ends, strict=True)]
        heights = grid.heights[y : ends[1] + 1, x : ends[0] + 1]
        low, high = np.array([x, y, heights.min()], float), np.array([*ends, heights.max()], float)
        self.center, self.half, self.triangles = (low + high) / 2, (high - low) / 2, 2 * (_PATCH_QUADS // stride) ** 2

    def for_size(self, pixels: float) -> Model:
        stride = next((each for each in (8, 4, 2) if pixels * 1.4 <= _PIXELS_A_QUAD * _PATCH_QUADS / each), 1)
        if stride > 1 and stride not in self._coarse:
            self._coarse[stride] = TerrainPatch(self._grid, *self._corner, stride)
        return self._coarse.get(stride, self)

    @property
    def mesh(self) -> Mesh:  # type: ignore[override]
        x, y = np.meshgrid(*self._samples)
        low, width = np.arange(x.size).reshape(x.shape)[:-1, :-1], x.shape[1]
        low = low.ravel() if self._grid.holes is None else low[~self._grid.holes[y, x][:-1, :-1]]
        faces = low[:, None, None] + np.array([[0, 1, width + 1], [0, width + 1, width]])
        return Mesh(np.stack([x, y, self._grid.heights[y, x]], axis=-1).reshape(-1, 3), faces.reshape(-1, 3))

    @property
    def vertices(self) -> np.ndarray:
        mesh, heights = self.mesh, self._grid.heights
        x, y, _ = mesh.vertices.astype(np.int64).T
        (left, right), (back, ahead) = (
            np.clip([each - self._stride, each + self._stride], 0, len(heights) - 1) for each in (x, y)
        )
        slopes = (
            (heights[y, left] - heights[y, right].astype(float)) / (right - left),
            (heights[back, x] - heights[ahead, x].astype(float)) / (ahead - back),
        )
        return np.column_stack([mesh.vertices, *slopes, np.ones((len(x), 4))]).astype(np.float32)[mesh.faces.ravel()]

    @cached_property
    def wire(self) -> Wire:
        """Every fourth line of its grid."""
        points = (self if self._stride > 1 else TerrainPatch(self._grid, *self._corner, 4)).mesh.corners()
        return Wire(np.concatenate([points[::2, :2], points[1::2, ::2]]))

    @property
    def tables(self) -> MeshTables:
        mesh = self.mesh
        return pack_meshes([mesh if mesh.face_count else Mesh(mesh.vertices, np.zeros((1, 3), int))])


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
        self._patches: dict[Mesh, list[Model]] = {}

    def all_of(self, shape: Shape, size: Vec3) -> tuple[list[Model], Vec3]:
        """As `fitted`, but a landscape's tile is many models."""
        if not isinstance(grid := shape.mesh, HeightGrid):
            model, scale = self.fitted(shape.kind, size, shape.mesh)
            return [model], scale
        if grid not in self._patches:
            starts = range(0, len(grid.heights) - 1, _PATCH_QUADS)
            self._patches[grid] = [TerrainPatch(grid, x, y) for y in starts for x in starts]
        return self._patches[grid], size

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
