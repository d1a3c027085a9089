"""A static mesh's source triangles, in the three layouts that the editor has used."""

from typing import NamedTuple

import numpy as np

from aimscope.files.binary import Cursor
from aimscope.files.limits import LARGEST_NUMBER, MESH_TRIANGLES
from aimscope.unreal.objects import Properties
from aimscope.unreal.package.bulk_data import read_bulk, read_payload
from aimscope.unreal.package.faults import PackageError
from aimscope.unreal.package.package import Export

_DEFAULT_SIZES = (16, 12, 8, 4, 4, 4)
"""The size in bytes of an attribute's default value, by the attribute's type."""
_STRINGS = 6
"""The last type of attribute, whose values have no fixed size."""

# The editor's versions at which the layout changed.
_DESCRIPTIONS_SINCE = 28
_NO_POLYGON_HOLES_SINCE = 30
_TRIANGLES_SINCE = 35


class SourceTriangles(NamedTuple):
    """A mesh's (n, 3) positions, its (m, 3) faces, and the polygon group of each face."""

    positions: np.ndarray
    faces: np.ndarray
    groups: np.ndarray


def _groups_at(groups: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Returns `groups[indices]`, or all zeros if any is not there, since no mesh is lost for its materials."""
    if indices.size and not 0 <= indices.min() <= indices.max() < len(groups):
        return np.zeros(len(indices), np.int32)
    return np.asarray(groups[indices])


def _bits(cursor: Cursor) -> np.ndarray:
    """Reads a bit array, and returns a bool for each element that says whether it is in use."""
    if (count := cursor.i32()) < 0:
        raise cursor.error("a size is negative")
    return np.unpackbits(cursor.array(np.uint8, (count + 31) // 32 * 4), count=count, bitorder="little").astype(bool)


def _read_values(cursor: Cursor, kind: int) -> bytes:
    """Reads an array of an attribute's values as raw bytes. Strings are stepped over, and give no bytes."""
    if kind != _STRINGS:
        return cursor.block().tobytes()
    for _ in range(cursor.count(4)):
        cursor.string()
    return b""


def _skip_default(cursor: Cursor, kind: int) -> None:
    """Steps over an attribute's default value."""
    if kind == _STRINGS:
        cursor.string()
    else:
        cursor.skip(_DEFAULT_SIZES[kind])


def _skip_unbounded_channel(cursor: Cursor, kind: int) -> None:
    """Steps over a channel in which each element has any number of values."""
    for _ in range(cursor.count(8)):
        _read_values(cursor, kind)
        cursor.skip_list(12)
    cursor.skip(4)
    _skip_default(cursor, kind)


def _attributes(cursor: Cursor, is_ue5: bool) -> dict[str, bytes]:
    """Reads a set of attributes, and returns the bytes of the first channel of each, by the attribute's name."""
    cursor.skip(4)
    found: dict[str, bytes] = {}
    for _ in range(cursor.count(16)):
        name = cursor.string().strip()
        kind = cursor.i32()
        values_per_element = cursor.i32() if is_ue5 else 1
        if not 0 <= kind <= _STRINGS:
            raise cursor.error("an attribute's type is not known")
        cursor.skip(4)
        for _ in range(cursor.count(4)):
            if values_per_element:
                if is_ue5:
                    cursor.skip(4)
                found.setdefault(name, _read_values(cursor, kind))
            else:
                _skip_unbounded_channel(cursor, kind)
        _skip_default(cursor, kind)
        cursor.skip(4)
    return found


def _column(cursor: Cursor, attributes: dict[str, bytes], name: str, dtype: str, width: int) -> np.ndarray:
    """Returns one attribute as an (n, width) array of four-byte numbers. `cursor` only locates an error."""
    if name not in attributes or len(attributes[name]) % (4 * width):
        raise cursor.error(f"the attribute {name} is missing")
    return np.frombuffer(attributes[name], dtype).reshape(-1, width)


def _looked_up(cursor: Cursor, table: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Returns `table[indices]`, after checking that every index is in range. `cursor` only locates an error."""
    if indices.size and not 0 <= indices.min() <= indices.max() < len(table):
        raise cursor.error("a triangle has a corner that is not there")
    return np.asarray(table[indices])


def _raw_mesh(cursor: Cursor) -> SourceTriangles:
    """Reads the triangles of a raw mesh, which is the oldest layout."""
    cursor.skip(8)
    groups = cursor.array("<i4", cursor.count(4))
    cursor.skip_list(4)
    positions = cursor.array("<f4", 3 * cursor.count(12)).reshape(-1, 3)
    faces = cursor.array("<i4", cursor.count(4) // 3 * 3).reshape(-1, 3)
    return SourceTriangles(positions, faces, _groups_at(groups, np.arange(len(faces))))


def _ue4_description(cursor: Cursor, editor: int) -> SourceTriangles:
    """Reads the triangles of a UE4 mesh description that this version of the editor saved."""
    _bits(cursor)  # Vertices.
    live_instances = _bits(cursor)
    vertex_of = np.full(len(live_instances), -1, np.int32)
    vertex_of[live_instances] = cursor.array("<i4", int(live_instances.sum()))
    edge_count = int(_bits(cursor).sum())
    cursor.skip(8 * edge_count)
    live_polygons = _bits(cursor)
    group_of = np.zeros(len(live_polygons), np.int32)
    fans: list[tuple[int, int, int, int]] = []
    for polygon in np.flatnonzero(live_polygons).tolist():
        ring = cursor.unpack(f"<{cursor.count(4)}i")
        if editor < _NO_POLYGON_HOLES_SINCE:
            cursor.skip(4)
        group_of[polygon] = cursor.i32()
        fans += [(ring[0], ring[i], ring[i + 1], polygon) for i in range(1, len(ring) - 1)]
    _bits(cursor)  # Polygon groups.
    of_vertices = _attributes(cursor, False)
    for _ in range(4):  # Those of the instances, the edges, the polygons and the groups.
        _attributes(cursor, False)
    positions = _column(cursor, of_vertices, "Position", "<f4", 3)
    triangles = np.array(fans, np.int32).reshape(-1, 4)  # Three corners, and then the polygon.
    if editor >= _TRIANGLES_SINCE:
        triangle_count = int(_bits(cursor).sum())
        triangles = cursor.array("<i4", 4 * triangle_count).reshape(-1, 4)
        _attributes(cursor, False)
    cursor.expect_end("the mesh")
    faces = _looked_up(cursor, vertex_of, triangles[:, :3])
    return SourceTriangles(positions, faces, _groups_at(group_of, triangles[:, 3]))


def _ue5_description(cursor: Cursor) -> SourceTriangles:
    """Reads the triangles of a UE5 mesh description."""
    kinds: dict[str, tuple[np.ndarray, dict[str, bytes]]] = {}
    for _ in range(cursor.count(8)):
        kind = cursor.string()
        for _ in range(cursor.count(16)):
            live = _bits(cursor)
            cursor.skip(4)
            kinds.setdefault(kind, (live, _attributes(cursor, True)))
    cursor.expect_end("the mesh")
    if not {"Vertices", "VertexInstances", "Triangles"} <= kinds.keys():
        raise cursor.error("the mesh has no triangles")
    live, triangles = kinds["Triangles"]
    corners = _looked_up(cursor, _column(cursor, triangles, "VertexInstanceIndex", "<i4", 3), np.flatnonzero(live))
    vertex_of = _column(cursor, kinds["VertexInstances"][1], "VertexIndex", "<i4", 1).ravel()
    positions = _column(cursor, kinds["Vertices"][1], "Position", "<f4", 3)
    saved_groups = triangles.get("PolygonGroupIndex", b"")
    groups = _groups_at(np.frombuffer(saved_groups, "<i4", len(saved_groups) // 4), np.flatnonzero(live))
    return SourceTriangles(positions, _looked_up(cursor, vertex_of, corners), groups)


def _stored_bytes(mesh: Export, model: Properties) -> bytes:
    """Returns the unpacked bytes that hold a source model's triangles. They are empty if it has none."""
    holder = model.target("staticmeshdescriptionbulkdata")
    if isinstance(holder, Export):
        return read_payload(mesh.package, holder.tail())
    cursor = mesh.tail()
    cursor.skip(14)
    cursor.string()
    cursor.skip(20)
    cursor.skip_list(4)
    if mesh.package.custom.editor >= _DESCRIPTIONS_SINCE and not cursor.i32():
        return b""
    return read_bulk(mesh.package, cursor)


def source_triangles(mesh: Export) -> SourceTriangles | None:
    """Reads a static mesh's finest level of detail, with float32 positions and int32 faces.

    The faces look outward. Returns None if the mesh has no triangles. Raises one of READ_FAULTS.
    """
    models = Properties.of(mesh).structs("sourcemodels")
    if not models:
        return None
    cursor = Cursor(_stored_bytes(mesh, models[0]))
    if not cursor.left:
        return None
    custom = mesh.package.custom
    if custom.stream5 >= 4:
        positions, faces, groups = _ue5_description(cursor)
    elif custom.editor >= _DESCRIPTIONS_SINCE:
        positions, faces, groups = _ue4_description(cursor, custom.editor)
    else:
        positions, faces, groups = _raw_mesh(cursor)
    if len(faces) > MESH_TRIANGLES.most:
        raise PackageError("too-large", f"is too large. {MESH_TRIANGLES.message.removesuffix('.')}")
    used, faces = np.unique(faces, return_inverse=True)
    scale = models[0].struct("buildsettings").vector("buildscale3d", (1.0, 1.0, 1.0))
    with np.errstate(all="ignore"):
        positions = _looked_up(cursor, positions, used) * np.array(scale, np.float32)
    if not (np.abs(positions) <= LARGEST_NUMBER).all():
        raise cursor.error("a vertex is impossibly far away")
    faces = faces.reshape(-1, 3)
    if not len(faces):
        return None
    is_mirrored = np.prod(scale) < 0
    if not is_mirrored:  # Stored faces look into the mesh, unless the build scale has mirrored it.
        faces = faces[:, ::-1]
    return SourceTriangles(positions, np.ascontiguousarray(faces, np.int32), groups)
