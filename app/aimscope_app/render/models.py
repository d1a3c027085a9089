"""Meshes made ready to draw: smooth where they curve, edged where they crease, and as wire."""

from functools import cache, cached_property

import numpy as np

from aimscope.geometry.mesh_packing import pack_meshes
from aimscope.geometry.meshes import HeightGrid, Mesh, simplified, unit_box, unit_cylinder
from aimscope.geometry.shapes import Shape, ShapeKind
from aimscope.geometry.tables import MeshTables
from aimscope.geometry.transforms import Floats, Ints, Vec3, cross_rows
from aimscope.scene.materials import SectionedMesh

_CREASE_COSINE = np.cos(np.radians(35))
_FLAT_COSINE = np.cos(np.radians(1))
_ROUND_SIDES = 24
_COARSE_CELLS = (2, 4, 10, 28, 72)
"""The sizes of the grids that a mesh is simplified on."""
_PIXELS_A_CELL = 6
_PATCH_QUADS = 32
_COARSE_STRIDES = (8, 4, 2)
_WIRE_STRIDE = 4
_PIXELS_A_QUAD = 12
_NEXT, _PREVIOUS = [1, 2, 0], [2, 0, 1]
_OFF_THE_EDGE = np.eye(3)[_NEXT]
_QUAD = np.array([(0, -1), (1, -1), (1, 1), (0, -1), (1, 1), (0, 1)])


def _corner_normals(corners: Floats, normals: Floats, opposites: Ints, cosines: Floats) -> Floats:
    """Returns a normal for each corner of each face, smoothed as far as the next creases.

    It is the sum of the normals of the faces around the corner, weighted by their angles there.
    """
    smooth = np.flatnonzero(cosines > _CREASE_COSINE)
    across = opposites[smooth] - opposites[smooth] % 3 + (opposites[smooth] + 1) % 3
    # Corners that meet over smooth edges come to share the lowest index among them, and then one normal.
    groups = np.arange(len(opposites))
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
    """A mesh that is ready to draw.

    A `regular` one is closed and symmetric: its back faces can be culled, and mirroring changes nothing.
    `face_slots` has the material slot of each triangle, unless all have the first.
    """

    def __init__(self, mesh: Mesh, *, regular: bool, face_slots: np.ndarray | None = None) -> None:
        self.mesh = mesh
        self._face_slots = face_slots
        self.regular = regular
        self._coarse: dict[int, Model] = {}
        self.triangles = mesh.face_count
        low, high = mesh.box()
        self.center: Floats = (low + high) / 2
        self.half: Floats = (high - low) / 2

    def for_size(self, pixels: float) -> "Model":
        """Returns the model to draw when its radius on the screen is `pixels`: a simplified one, or itself."""
        fine_enough = (cells for cells in _COARSE_CELLS if pixels <= _PIXELS_A_CELL * (cells - 1) / 2)
        cells = next(fine_enough, None)
        if cells is None or self.triangles < 8 * cells * cells:
            return self
        if cells not in self._coarse:
            self._coarse[cells] = self._simplified(cells)
        return self._coarse[cells]

    def _simplified(self, cells: int) -> "Model":
        if self._face_slots is None:
            return Model(simplified(self.mesh, cells), regular=False)
        mesh, face_slots = SectionedMesh(self.mesh, self._face_slots).simplified(cells)
        return Model(mesh, regular=False, face_slots=face_slots)

    def _edges(self, normals: Floats) -> tuple[Ints, Floats]:
        """Returns, for the half-edge from each corner, the opposite half-edge and the cosine between their faces.

        Both are -1 where the edge has no other face.
        """
        faces = self.mesh.faces
        vertex_count = int(faces.max(initial=0)) + 1
        starts = faces.ravel()
        ends = faces[:, _NEXT].ravel()
        keys = starts * vertex_count + ends
        reversed_keys = ends * vertex_count + starts
        order = np.argsort(keys)
        opposites = order[np.minimum(np.searchsorted(keys[order], reversed_keys), len(keys) - 1)]
        opposites[keys[opposites] != reversed_keys] = -1
        neighbour_normals = normals.take(opposites // 3, axis=0).reshape(-1, 3, 3)
        cosines = np.einsum("ij,ikj->ik", normals, neighbour_normals).ravel()
        return opposites, np.where(opposites < 0, -1.0, cosines)

    @cached_property
    def vertices(self) -> np.ndarray:
        """Returns nine floats for each corner of each face, as the GPU takes them.

        They are its position, its normal, and three values that each fall to 0 on one creased edge of the face.
        A mesh with sections has a tenth: its slot, counted from 1, which is what OpenGL puts in for a missing one.
        """
        corners = self.mesh.corners()
        normals = self.mesh.face_normals()
        opposites, cosines = self._edges(normals)
        table = np.empty((len(corners), 3, 9 if self._face_slots is None else 10), np.float32)
        table[..., :3] = corners
        table[..., 3:6] = _corner_normals(corners, normals, opposites, cosines).reshape(-1, 3, 3)
        table[..., 6:9] = np.where((cosines <= _CREASE_COSINE).reshape(-1, 1, 3), _OFF_THE_EDGE, 1.0)
        if self._face_slots is not None:
            table[..., 9] = self._face_slots[:, np.newaxis] + 1.0
        return table.reshape(-1, table.shape[2])

    @cached_property
    def wire(self) -> Wire:
        """Returns the edges at which the surface bends, as wire. A round regular model keeps only a few of them."""
        opposites, cosines = self._edges(self.mesh.face_normals())
        corners = self.mesh.corners()
        segments = np.stack([corners, np.roll(corners, -1, axis=1)], axis=2).reshape(-1, 2, 3)
        shown = cosines < _FLAT_COSINE
        if self.regular:
            on_axis_plane = np.abs(segments[:, :, :2]).max(axis=1).min(axis=1) < 1e-9
            on_widest_ring = (np.linalg.norm(segments[:, :, :2], axis=2) > 1 - 1e-9).all(axis=1)
            level = segments[:, 0, 2] == segments[:, 1, 2]
            shown &= (cosines <= _CREASE_COSINE) | on_axis_plane | (on_widest_ring & level)
        return Wire(segments[shown & (opposites < np.arange(len(opposites)))])

    @cached_property
    def tables(self) -> MeshTables:
        """Returns the mesh packed for ray casts."""
        return pack_meshes([self.mesh])


class TerrainPatch(Model):
    """A square of a landscape's tile. Its triangles are made each time that they go to the GPU, and never kept."""

    def __init__(self, grid: HeightGrid, x: int, y: int, stride: int = 1, quads: int = _PATCH_QUADS) -> None:
        self.grid = grid
        self._corner = (x, y)
        self._stride = stride
        self._coarse = {}
        self.regular = False
        self.triangles = 2 * (quads // stride) ** 2
        last = len(grid.heights) - 1
        end_x, end_y = min(x + quads, last), min(y + quads, last)
        self._samples = (np.append(np.arange(x, end_x, stride), end_x), np.append(np.arange(y, end_y, stride), end_y))
        heights = grid.heights[y : end_y + 1, x : end_x + 1]
        low = np.array([x, y, heights.min()], float)
        high = np.array([end_x, end_y, heights.max()], float)
        self.center = (low + high) / 2
        self.half = (high - low) / 2

    def for_size(self, pixels: float) -> Model:
        """Returns the patch to draw when its radius on the screen is `pixels`: one that skips samples, or itself."""
        side_pixels = pixels * 1.4
        for stride in _COARSE_STRIDES:
            if side_pixels <= _PIXELS_A_QUAD * _PATCH_QUADS / stride:
                if stride not in self._coarse:
                    self._coarse[stride] = TerrainPatch(self.grid, *self._corner, stride)
                return self._coarse[stride]
        return self

    @property
    def mesh(self) -> Mesh:  # type: ignore[override]
        """Returns a new mesh with two triangles for each quad that is not a hole."""
        x, y = np.meshgrid(*self._samples)
        width = x.shape[1]
        first_corners = np.arange(x.size).reshape(x.shape)[:-1, :-1]
        if self.grid.holes is not None:
            first_corners = first_corners[~self.grid.holes[y, x][:-1, :-1]]
        faces = first_corners.reshape(-1, 1, 1) + np.array([[0, 1, width + 1], [0, width + 1, width]])
        return Mesh(np.stack([x, y, self.grid.heights[y, x]], axis=-1).reshape(-1, 3), faces.reshape(-1, 3))

    @property
    def vertices(self) -> np.ndarray:
        """Returns nine floats for each corner of each face, with normals from the slopes and no creases."""
        mesh = self.mesh
        heights = self.grid.heights
        x, y, _ = mesh.vertices.astype(np.int64).T
        left, right = np.clip([x - self._stride, x + self._stride], 0, len(heights) - 1)
        back, ahead = np.clip([y - self._stride, y + self._stride], 0, len(heights) - 1)
        normal_x = (heights[y, left] - heights[y, right].astype(float)) / (right - left)
        normal_y = (heights[back, x] - heights[ahead, x].astype(float)) / (ahead - back)
        table = np.column_stack([mesh.vertices, normal_x, normal_y, np.ones((len(x), 4))]).astype(np.float32)
        return np.asarray(table[mesh.faces.ravel()])

    @cached_property
    def wire(self) -> Wire:
        """Returns the lines of its grid as wire: only every fourth, if the patch has full detail."""
        coarse = self if self._stride > 1 else TerrainPatch(self.grid, *self._corner, _WIRE_STRIDE)
        corners = coarse.mesh.corners()
        return Wire(np.concatenate([corners[::2, :2], corners[1::2, ::2]]))

    @property
    def tables(self) -> MeshTables:
        """Returns the mesh, newly packed for ray casts. A patch that is all holes gets one face of no area."""
        mesh = self.mesh
        if not mesh.face_count:
            mesh = Mesh(mesh.vertices, np.zeros((1, 3), int))
        return pack_meshes([mesh])


@cache
def _capsule(spine: float) -> Model:
    """Returns a capsule of radius 1, with the centres of its caps at Z = +-spine."""
    upper = [(np.sin(angle), spine + np.cos(angle)) for angle in np.linspace(0, np.pi / 2, 7)]
    mirrored = upper if spine else upper[:-1]  # The halves of a sphere share their equator.
    profile = np.array(upper + [(radius, -z) for radius, z in reversed(mirrored)])
    around = np.arange(_ROUND_SIDES) * (2 * np.pi / _ROUND_SIDES)
    vertices = []
    for radius, z in profile:
        vertices += [(radius * np.cos(angle), radius * np.sin(angle), z) for angle in around]
    faces = []
    for ring in range(len(profile) - 1):
        for side in range(_ROUND_SIDES):
            here = ring * _ROUND_SIDES + side
            beside = ring * _ROUND_SIDES + (side + 1) % _ROUND_SIDES
            # At each pole, one of a quad's two triangles has no area.
            if ring > 0:
                faces.append((here, beside + _ROUND_SIDES, beside))
            if ring < len(profile) - 2:
                faces.append((here, here + _ROUND_SIDES, beside + _ROUND_SIDES))
    merged, indices = np.unique(np.round(vertices, 12) + 0.0, axis=0, return_inverse=True)
    return Model(Mesh(merged, indices.ravel()[np.array(faces)]), regular=True)


BOX = Model(unit_box(), regular=True)
CYLINDER = Model(unit_cylinder(), regular=True)
SEGMENT = Wire(np.array([[(0.0, 0.0, 0.0), (1.0, 0.0, 0.0)]]))
_CIRCLE_POINTS = np.array([(np.cos(angle), np.sin(angle), 0.0) for angle in np.linspace(0, 2 * np.pi, 73)])
CIRCLE = Wire(np.stack([_CIRCLE_POINTS[:-1], _CIRCLE_POINTS[1:]], axis=1))


class ModelCache:
    """The models of one scene's shapes, each made once."""

    def __init__(self) -> None:
        self._of_meshes = {CYLINDER.mesh: CYLINDER}
        self._of_sections: dict[tuple[Mesh, bytes], Model] = {}
        self._patches: dict[Mesh, list[Model]] = {}
        self._whole_tiles: dict[tuple[Mesh, int], Model] = {}

    def all_of(self, shape: Shape, size: Vec3) -> tuple[list[Model], Vec3]:
        """Returns the models that draw a shape, and the scale that gives them `size`.

        A landscape's tile is many models, and any other shape is one.
        """
        grid = shape.mesh
        if not isinstance(grid, HeightGrid):
            model, scale = self.fitted(shape.kind, size, shape.mesh)
            return [model], scale
        if grid not in self._patches:
            starts = range(0, len(grid.heights) - 1, _PATCH_QUADS)
            self._patches[grid] = [TerrainPatch(grid, x, y) for y in starts for x in starts]
        return self._patches[grid], size

    def whole_tile(self, grid: HeightGrid, stride: int) -> Model:
        """Returns one model for all of a landscape's tile, which has every `stride`th of its samples."""
        if (grid, stride) not in self._whole_tiles:
            self._whole_tiles[grid, stride] = TerrainPatch(grid, 0, 0, stride, len(grid.heights) - 1)
        return self._whole_tiles[grid, stride]

    def of_sections(self, sections: SectionedMesh) -> Model:
        """Returns the model for a mesh whose triangles have several materials."""
        key = (sections.mesh, sections.face_slots.tobytes())
        if key not in self._of_sections:
            self._of_sections[key] = Model(sections.mesh, regular=False, face_slots=sections.face_slots)
        return self._of_sections[key]

    def fitted(self, kind: int, size: Vec3, mesh: Mesh | None) -> tuple[Model, Vec3]:
        """Returns the model for a mesh, or else for a kind of shape, and the scale that gives it `size`."""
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
