"""A static mesh's source triangles, in the three layouts that the editor has used."""

import numpy as np

from aimscope.reading.binary import Cursor
from aimscope.reading.limits import LARGEST_NUMBER, MESH_TRIANGLES
from aimscope.unreal.objects import Properties
from aimscope.unreal.package.bulk_data import read_bulk, read_payload
from aimscope.unreal.package.faults import PackageError
from aimscope.unreal.package.package import Export

_DEFAULT_SIZES = (16, 12, 8, 4, 4, 4)
_STRINGS = 6


def _bits(cursor: Cursor) -> np.ndarray:
    """Which elements are live."""
    if (count := cursor.i32()) < 0:
        raise cursor.error("a size is negative")
    return np.unpackbits(cursor.array(np.uint8, (count + 31) // 32 * 4), count=count, bitorder="little").astype(bool)


def _run(cursor: Cursor, kind: int) -> bytes:
    if kind != _STRINGS:
        return cursor.block().tobytes()
    for _ in range(cursor.count(4)):
        cursor.string()
    return b""


def _skip_default(cursor: Cursor, kind: int) -> None:
    cursor.string() if kind == _STRINGS else cursor.skip(_DEFAULT_SIZES[kind])


def _attributes(cursor: Cursor, is_ue5: bool) -> dict[str, bytes]:
    """The first channel of each."""
    cursor.skip(4)
    found: dict[str, bytes] = {}
    for _ in range(cursor.count(16)):
        name, kind, extent = cursor.string().strip(), cursor.i32(), cursor.i32() if is_ue5 else 1
        if not 0 <= kind <= _STRINGS:
            raise cursor.error("an attribute's type is not known")
        cursor.skip(4)
        for _ in range(cursor.count(4)):
            if extent:
                cursor.skip(4 * is_ue5)
                found.setdefault(name, _run(cursor, kind))
                continue
            for _ in range(cursor.count(8)):
                _run(cursor, kind)
                cursor.skip_list(12)
            cursor.skip(4)
            _skip_default(cursor, kind)
        _skip_default(cursor, kind)
        cursor.skip(4)
    return found


def _column(cursor: Cursor, attributes: dict[str, bytes], name: str, dtype: str, width: int) -> np.ndarray:
    if name not in attributes or len(attributes[name]) % (4 * width):
        raise cursor.error(f"the attribute {name} is missing")
    return np.frombuffer(attributes[name], dtype).reshape(-1, width)


def _looked_up(cursor: Cursor, table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    if rows.size and not 0 <= rows.min() <= rows.max() < len(table):
        raise cursor.error("a triangle has a corner that is not there")
    return np.asarray(table[rows])


def _raw_mesh(cursor: Cursor) -> tuple[np.ndarray, np.ndarray]:
    cursor.skip(8)
    cursor.skip_list(4)
    cursor.skip_list(4)
    positions = cursor.array("<f4", 3 * cursor.count(12)).reshape(-1, 3)
    return positions, cursor.array("<i4", cursor.count(4) // 3 * 3).reshape(-1, 3)


def _ue4_description(cursor: Cursor, editor: int) -> tuple[np.ndarray, np.ndarray]:
    _bits(cursor)
    live = _bits(cursor)
    own = cursor.array("<i4", int(live.sum()))
    vertex_of = np.full(len(live), -1, np.int32)
    vertex_of[live] = own
    cursor.skip(8 * int(_bits(cursor).sum()))
    fans: list[tuple[int, int, int]] = []
    for _ in range(int(_bits(cursor).sum())):
        ring = cursor.unpack(f"<{cursor.count(4)}i")
        cursor.skip(8 if editor < 30 else 4)
        fans += [(ring[0], ring[i], ring[i + 1]) for i in range(1, len(ring) - 1)]
    _bits(cursor)
    positions = _column(cursor, [_attributes(cursor, False) for _ in range(5)][0], "Position", "<f4", 3)  # noqa: RUF015
    corners = np.array(fans, np.int32).reshape(-1, 3)
    if editor >= 35:
        corners = cursor.array("<i4", 4 * int(_bits(cursor).sum())).reshape(-1, 4)[:, :3]
        _attributes(cursor, False)
    cursor.expect_end("the mesh")
    return positions, _looked_up(cursor, vertex_of, corners)


def _ue5_description(cursor: Cursor) -> tuple[np.ndarray, np.ndarray]:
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
    return _column(cursor, kinds["Vertices"][1], "Position", "<f4", 3), _looked_up(cursor, vertex_of, corners)


def _stored_bytes(mesh: Export, model: Properties) -> bytes:
    if isinstance(holder := model.target("staticmeshdescriptionbulkdata"), Export):
        return read_payload(mesh.package, holder.tail())
    cursor = mesh.tail()
    cursor.skip(14)
    cursor.string()
    cursor.skip(20)
    cursor.skip_list(4)
    return b"" if mesh.package.custom.editor >= 28 and not cursor.i32() else read_bulk(mesh.package, cursor)


def source_triangles(mesh: Export) -> tuple[np.ndarray, np.ndarray] | None:
    """The finest level as (n, 3) float32 positions and (m, 3) int32 faces that look outward. None if it has none."""
    models, custom = Properties.of(mesh).structs("sourcemodels"), mesh.package.custom
    if not models or not (cursor := Cursor(_stored_bytes(mesh, models[0]))).left:
        return None
    if custom.stream5 >= 4:
        positions, faces = _ue5_description(cursor)
    else:
        positions, faces = _ue4_description(cursor, custom.editor) if custom.editor >= 28 else _raw_mesh(cursor)
    if len(faces) > MESH_TRIANGLES.most:
        raise PackageError("too-large", f"is too large. {MESH_TRIANGLES.message.removesuffix('.')}")
    used, faces = np.unique(faces, return_inverse=True)
    scale = models[0].struct("buildsettings").vector("buildscale3d", (1.0, 1.0, 1.0))
    with np.errstate(all="ignore"):
        positions = _looked_up(cursor, positions, used) * np.array(scale, np.float32)
    if not (np.abs(positions) <= LARGEST_NUMBER).all():
        raise cursor.error("a vertex is impossibly far away")
    # Stored faces look into the mesh, unless the build scale has mirrored it.
    faces = faces.reshape(-1, 3)[:, :: 1 if np.prod(scale) < 0 else -1]
    return (positions, np.ascontiguousarray(faces, np.int32)) if len(faces) else None
