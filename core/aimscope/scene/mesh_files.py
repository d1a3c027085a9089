"""Loads mesh files into Unreal's axes and units."""

import io
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aimscope.geometry.meshes import Mesh
from aimscope.geometry.space import Floats
from aimscope.reading.values import LARGEST_NUMBER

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
COLLISION_NAME = re.compile(r"(UBX|USP|UCP|UCX)_", re.IGNORECASE)
_OBJ_COLLISION = re.compile(rb"^[ \t]*[og][ \t]+" + COLLISION_NAME.pattern.encode(), re.IGNORECASE | re.MULTILINE)


class MeshPart(NamedTuple):
    """One named node of a file. `corners` has three points for each triangle."""

    name: str
    corners: Floats


def welded(parts: Sequence[MeshPart]) -> Mesh:
    points = np.concatenate([part.corners for part in parts]).reshape(-1, 3)
    vertices, faces = np.unique(points, axis=0, return_inverse=True)
    return Mesh(vertices, faces.reshape(-1, 3).astype(np.int64))


def _placed(name: str, corners: Floats, matrix: Floats) -> MeshPart:
    corners = corners @ matrix[:3, :3].T + matrix[:3, 3]
    return MeshPart(name, corners[:, ::-1] if np.linalg.det(matrix[:3, :3]) < 0 else corners)


def _obj_parts(text: str) -> Iterator[MeshPart]:
    """Versions of trimesh differ in whether they keep the names of objects and groups."""
    vertices: list[list[float]] = []
    faces: dict[str, list[tuple[int, int, int]]] = {}
    names = {"o": "", "g": ""}
    for key, *words in filter(None, (line.partition("#")[0].split() for line in text.splitlines())):
        if key == "v":
            vertices.append([float(word) for word in words[:3]])
        elif key in names:
            names |= {"g": "", key: " ".join(words)}
        elif key == "f":
            numbers = [int(word.partition("/")[0]) for word in words]
            ring = [number - 1 if number > 0 else len(vertices) + number for number in numbers]
            name = names["o"] if COLLISION_NAME.match(names["o"]) else names["g"] or names["o"]
            faces.setdefault(name, []).extend((ring[0], ring[i], ring[i + 1]) for i in range(1, len(ring) - 1))
    points = np.array(vertices)
    return (MeshPart(name, points[np.array(listed)]) for name, listed in faces.items())


def _trimesh_parts(path: Path, data: bytes, kind: str) -> Iterator[MeshPart]:
    import trimesh  # Half a second to import.

    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    resolver = trimesh.resolvers.FilePathResolver(str(path))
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


def _parts_as_written(path: Path) -> Iterator[MeshPart]:
    kind, data = path.suffix.casefold().lstrip("."), path.read_bytes()
    if kind == "fbx":
        return _fbx_parts(path)
    if kind == "obj" or (kind == "stl" and len(data) != 84 + 50 * int.from_bytes(data[80:84], "little")):
        # Only names and comments can be outside ASCII, and trimesh needs a further package to guess at them.
        data = data.decode("ascii", "ignore").encode()
    if kind == "obj" and _OBJ_COLLISION.search(data):
        return _obj_parts(data.decode())
    return _trimesh_parts(path, data, kind)


def load_parts(path: Path, centimetres_per_unit: float, up: str) -> list[MeshPart]:
    """Raises ValueError with advice. Files are right-handed, so each is mirrored and its winding flipped."""
    try:
        parts = [part for part in _parts_as_written(path) if len(part.corners)]
    except OSError as error:
        message = f"{path} cannot be read ({error.strerror or error}). Export it again, or check its name."
        raise ValueError(message) from None
    except Exception as error:  # The loaders raise whatever a damaged file leads them to.
        if isinstance(error, ImportError) and path.suffix.casefold() == ".fbx":
            advice = 'Export it as glTF, or run: pip install "assimp-py>=1.1" (the extra "fbx").'
            raise ValueError(f"{path} is FBX, which needs a package that is not installed. {advice}") from None
        raise ValueError(f"{path} cannot be read as a mesh ({error}). Export it again.") from None
    if not parts:
        raise ValueError(f"{path} holds no triangles. Export it again.")
    turned = []
    for name, corners in parts:
        corners = corners[:, ::-1] * centimetres_per_unit
        if not (np.abs(corners) <= LARGEST_NUMBER).all():
            raise ValueError(f"{path} has a vertex that is NaN or impossibly far away. Export it again.")
        turned.append(MeshPart(name, corners[..., [0, 2, 1]] if up == "y" else corners * (1.0, -1.0, 1.0)))
    return turned
