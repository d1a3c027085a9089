"""Loads mesh files into Unreal's axes and units."""

import codecs
import io
import logging
import re
from collections.abc import Iterator, Sequence
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aimscope.geometry.meshes import Mesh
from aimscope.geometry.transforms import Floats
from aimscope.meshes.gltf import checked_buffers
from aimscope.meshes.obj import check_obj_size, obj_parts
from aimscope.reading.diagnostics import InputError
from aimscope.reading.files import read_bytes
from aimscope.reading.limits import FILE_PARTS, FILE_TRIANGLES, LARGEST_NUMBER, TOO_LARGE, PastLimitError

CENTIMETRES_PER_UNIT = {"mm": 0.1, "cm": 1.0, "m": 100.0, "in": 2.54, "ft": 30.48}
# The unit and up axis that a format implies. OBJ is taken as Unreal exports it; STL and PLY have no convention.
# Assimp turns an FBX to Y up and scales it to metres, by what the file says of itself.
CONVENTIONS = {
    ".gltf": (100.0, "y"),
    ".glb": (100.0, "y"),
    ".fbx": (100.0, "y"),
    ".obj": (1.0, "y"),
    ".stl": None,
    ".ply": None,
}
UNSTATED_CONVENTION = (1.0, "z")
NO_CONVENTION = "does not say its unit or up axis; cm and Z are assumed."
NO_COLLISION = "has no UBX_, USP_, UCP_ or UCX_ node, so it has no collision."
COLLISION_NAME = re.compile(r"(UBX|USP|UCP|UCX)_", re.IGNORECASE)
_OBJ_COLLISION = re.compile(rb"^[ \t]*[og][ \t]+" + COLLISION_NAME.pattern.encode(), re.IGNORECASE | re.MULTILINE)
_VERTEX_WITH_COMMA = re.compile(rb"^[ \t]*(?:v|vertex)[ \t][^\n#,]*+,", re.MULTILINE)
_PLY_COUNT = re.compile(rb"^element (vertex|face) (\d{1,30})", re.MULTILINE)


class MeshPart(NamedTuple):
    """One named node of a file. `corners` has three points for each triangle."""

    name: str
    corners: Floats


def welded(parts: Sequence[MeshPart]) -> Mesh:
    """Those parts as one mesh."""
    points = np.concatenate([part.corners for part in parts]).reshape(-1, 3)
    vertices, faces = np.unique(points, axis=0, return_inverse=True)
    return Mesh(vertices, faces.reshape(-1, 3).astype(np.int64))


def _placed(name: str, corners: Floats, matrix: Floats) -> MeshPart:
    corners = corners @ matrix[:3, :3].T + matrix[:3, 3]
    return MeshPart(name, corners[:, ::-1] if np.linalg.det(matrix[:3, :3]) < 0 else corners)


def _trimesh_parts(data: bytes, kind: str, buffers: dict[str, bytes]) -> Iterator[MeshPart]:
    import trimesh  # Half a second to import.

    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    # With no resolver, trimesh would open whatever a file names as its material or its texture.
    resolver = trimesh.resolvers.ZipResolver({"": b"", **buffers})
    loaded = trimesh.load_scene(io.BytesIO(data), kind, resolver, process=False, skip_materials=True)
    for node in loaded.graph.nodes_geometry:
        matrix, key = loaded.graph[node]
        if isinstance(geometry := loaded.geometry[key], trimesh.Trimesh):
            # A mesh with several materials becomes several nodes under the one that has its name.
            above = str(loaded.graph.transforms.parents.get(node))
            name = above if COLLISION_NAME.match(above) and not COLLISION_NAME.match(str(node)) else str(node)
            yield _placed(name, np.array(geometry.triangles, dtype=np.float64), matrix)


def _fbx_parts(path: Path) -> Iterator[MeshPart]:
    import assimp_py

    loaded = assimp_py.import_file(str(path), assimp_py.Process_Triangulate | assimp_py.Process_GlobalScale)
    waiting = [(loaded.root_node, np.eye(4))]
    while waiting:
        node, above = waiting.pop(0)
        matrix = above @ np.array(node.transformation, dtype=np.float64)
        waiting += [(child, matrix) for child in node.children or ()]
        for number in node.mesh_indices or ():
            mesh = loaded.meshes[number]
            vertices = np.array(mesh.vertices, dtype=np.float64).reshape(-1, 3)
            part = _placed(node.name, vertices[np.array(mesh.indices).reshape(-1, 3)], matrix)
            yield part._replace(corners=part.corners.round(6))  # Assimp's single precision blurs whole centimetres.


def _plain_text(data: bytes) -> bytes:
    """Only names and comments can be outside ASCII, and trimesh needs a further package to guess at them."""
    if comma := _VERTEX_WITH_COMMA.search(data):
        line = data.count(b"\n", 0, comma.start()) + 1
        raise ValueError(f"line {line} has a comma, and numbers need a decimal point")
    return data.removeprefix(codecs.BOM_UTF8).decode("ascii", "backslashreplace").encode()


def _parts_as_written(path: Path) -> Iterator[MeshPart]:
    kind, data = path.suffix.casefold().lstrip("."), read_bytes(path)
    if kind == "fbx":
        return _fbx_parts(path)
    if kind == "obj":
        check_obj_size(data := _plain_text(data))
        if _OBJ_COLLISION.search(data):
            return starmap(MeshPart, obj_parts(data.decode(), COLLISION_NAME))
    elif kind == "stl":
        if len(data) == 84 + 50 * (triangles := int.from_bytes(data[80:84], "little")):
            FILE_TRIANGLES.check(triangles)
        else:
            data = _plain_text(data)
    elif kind == "ply":
        for element, count in _PLY_COUNT.findall(data, 0, max(data.find(b"end_header"), 0)):
            FILE_TRIANGLES.check(int(count) / (3 if element == b"vertex" else 1))
    return _trimesh_parts(data, kind, checked_buffers(path, data, kind) if kind in ("gltf", "glb") else {})


def _within_limits(parts: Iterator[MeshPart]) -> Iterator[MeshPart]:
    triangles = 0
    for number, part in enumerate(parts, 1):
        FILE_PARTS.check(number)
        FILE_TRIANGLES.check(triangles := triangles + len(part.corners))
        if len(part.corners):
            yield part


def load_parts(path: Path, centimetres_per_unit: float, up: str) -> list[MeshPart]:
    """The named parts of a mesh file, in Unreal's space.

    Raises ValueError with advice. Files are right-handed, so each is mirrored and its winding flipped.
    """
    try:
        with np.errstate(all="ignore"):  # What is not finite is refused below.
            parts = [
                MeshPart(name, corners[:, ::-1] * centimetres_per_unit)
                for name, corners in _within_limits(_parts_as_written(path))
            ]
    except InputError as error:
        fault = PastLimitError if error.diagnostic.code == TOO_LARGE else ValueError
        raise fault(f"{error.diagnostic.file} cannot be read. {error.diagnostic.message}") from None
    except PastLimitError as error:
        raise PastLimitError(f"{path} cannot be read. {error}") from None
    except Exception as error:  # The loaders raise whatever a damaged file leads them to.
        if isinstance(error, ImportError) and path.suffix.casefold() == ".fbx":
            advice = 'Export it as glTF, or run: pip install "assimp-py>=1.1" (the extra "fbx").'
            raise ValueError(f"{path} is FBX, which needs a package that is not installed. {advice}") from None
        raise ValueError(f"{path} cannot be read as a mesh ({error}). Export it again.") from None
    if not parts:
        raise ValueError(f"{path} holds no triangles. Export it again.")
    turned = []
    for name, corners in parts:
        if corners.shape[1:] != (3, 3):
            raise ValueError(f"{path} has a vertex without three coordinates. Export it again.")
        if not (np.abs(corners) <= LARGEST_NUMBER).all():
            raise ValueError(f"{path} has a vertex that is NaN or impossibly far away. Export it again.")
        turned.append(MeshPart(name, corners[..., [0, 2, 1]] if up == "y" else corners * (1.0, -1.0, 1.0)))
    return turned
