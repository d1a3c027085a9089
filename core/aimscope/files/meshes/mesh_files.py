"""Loads mesh files into Unreal's axes and units."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aimscope.files.diagnostics import InputError
from aimscope.files.limits import FILE_PARTS, FILE_TRIANGLES, LARGEST_NUMBER, TOO_LARGE, PastLimitError
from aimscope.files.meshes.fbx import read_fbx
from aimscope.files.meshes.gltf import read_gltf
from aimscope.files.meshes.node_names import finest_level
from aimscope.files.meshes.obj import read_obj
from aimscope.files.meshes.ply import read_ply
from aimscope.files.meshes.source import MeshError, MeshSource, Polygons
from aimscope.files.meshes.stl import read_stl
from aimscope.files.meshes.triangulation import triangle_count, triangulate
from aimscope.files.reading import read_bytes
from aimscope.geometry.meshes import Mesh


class _Format(NamedTuple):
    """A kind of mesh file. `convention` is the unit and the up axis of what `read` gives, if the format has them."""

    read: Callable[[MeshSource], Iterator[Polygons]]
    convention: tuple[float, str] | None = None


_FORMATS = {
    ".gltf": _Format(read_gltf, (100.0, "y")),
    ".glb": _Format(read_gltf, (100.0, "y")),
    ".fbx": _Format(read_fbx, (100.0, "y")),
    ".obj": _Format(read_obj, (1.0, "y")),  # As Unreal exports it.
    ".stl": _Format(read_stl),
    ".ply": _Format(read_ply),
}
CONVENTIONS = {suffix: file_format.convention for suffix, file_format in _FORMATS.items()}
CENTIMETRES_PER_UNIT = {"mm": 0.1, "cm": 1.0, "m": 100.0, "in": 2.54, "ft": 30.48}
UNSTATED_CONVENTION = (1.0, "z")
NO_CONVENTION = "does not say its unit or up axis; cm and Z are assumed."
NO_COLLISION = (
    "has no UBX_, USP_, UCP_ or UCX_ node, so it has no collision here. The engine has none either if it exported"
    " this file, but it gives an artist's source file a hull on import."
)
STRAY_COLLISION = "stray-collision-node"
_TO_UNREAL = {"y": np.array([[1.0, 0, 0], [0, 0, 1], [0, 1, 0]]), "z": np.diag([1.0, -1.0, 1.0])}
_LFS_POINTER = b"version https://git-lfs"
_MOST_CORNERS_A_TRIANGLE = 4
"""Loose edges make no triangles, so the corners are limited too."""
_MOST_NAMES_LISTED = 5
_DECIMALS = 9
"""Of a centimetre. Turns and changes of unit blur whole numbers beyond that."""


class MeshNode(NamedTuple):
    """One named node of a file, in Unreal's space. Its faces share a vertex only where the file's do."""

    name: str
    mesh: Mesh


class MeshFile(NamedTuple):
    """A loaded mesh file: the nodes of its finest level of detail, and the code and the message of each warning."""

    nodes: list[MeshNode]
    warnings: list[tuple[str, str]]


def welded(nodes: Sequence[MeshNode]) -> Mesh:
    """Returns the nodes' meshes as one mesh, in which vertices at exactly the same point are merged."""
    meshes = [node.mesh for node in nodes]
    vertices, merged = np.unique(np.concatenate([mesh.vertices for mesh in meshes]), axis=0, return_inverse=True)
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
    faces = np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)])
    return Mesh(vertices, merged.ravel()[faces])


def _within_limits(nodes: Iterator[Polygons]) -> Iterator[Polygons]:
    """Yields the nodes that have faces, with only the points that those use. Raises PastLimitError or MeshError."""
    total_triangles = 0
    total_corners = 0
    for node_count, node in enumerate(nodes, 1):
        FILE_PARTS.check(node_count)
        own_triangles = triangle_count(node.sizes)
        total_triangles += own_triangles
        FILE_TRIANGLES.check(total_triangles)
        total_corners += len(node.corners)
        FILE_TRIANGLES.check(total_corners / _MOST_CORNERS_A_TRIANGLE)
        if own_triangles:
            is_face = node.sizes > 2
            used, corners = np.unique(node.corners[is_face.repeat(node.sizes)], return_inverse=True)
            if used[0] < 0 or used[-1] >= len(node.points):
                raise MeshError("a face uses a vertex that is not there")
            yield node._replace(points=node.points[used], corners=corners, sizes=node.sizes[is_face])


def _placed(node: Polygons, centimetres_per_unit: float, up: str) -> tuple[MeshNode, int]:
    """Returns a node as triangles in Unreal's space, and how many of its polygons cross themselves.

    Files are right-handed, so going to Unreal's axes mirrors.
    """
    to_file = np.eye(4) if node.matrix is None else node.matrix
    matrix = _TO_UNREAL[up] @ to_file[:3] * centimetres_per_unit
    points = node.points @ matrix[:, :3].T + matrix[:, 3]
    if not (np.abs(points) <= LARGEST_NUMBER).all():
        raise MeshError("it has a vertex that is NaN or impossibly far away")
    faces, crossed = triangulate(node.points, node.corners, node.sizes)
    is_mirrored = np.linalg.det(matrix[:, :3]) <= 0
    if is_mirrored:
        faces = faces[:, ::-1]
    points = points.round(_DECIMALS) + 0.0  # Adding 0 turns -0 into 0.
    return MeshNode(node.name, Mesh(points, faces)), crossed


def _listed(names: Sequence[str]) -> str:
    """Returns the first few names for a message, with a count of the rest."""
    text = ", ".join(names[:_MOST_NAMES_LISTED])
    if len(names) > _MOST_NAMES_LISTED:
        text += f" and {len(names) - _MOST_NAMES_LISTED:,} more"
    return text


def _read(path: Path, centimetres_per_unit: float, up: str) -> MeshFile:
    """Reads a mesh file as `load_mesh_file` does, but lets each reader's own errors through."""
    source = MeshSource(path, read_bytes(path), [])
    if source.data.startswith(_LFS_POINTER):
        raise MeshError("it is only a Git LFS pointer", 'Run "git lfs pull".')
    if not source.data:
        raise MeshError("it is empty")
    file_format = _FORMATS[path.suffix.casefold()]
    all_nodes = list(_within_limits(file_format.read(source)))
    nodes, strays = finest_level(all_nodes)
    passed_over = _listed(list(dict.fromkeys(source.passed_over)))
    if not nodes:
        only = f", only {passed_over}" if passed_over else ""
        raise MeshError(f"it holds no triangles{only}", "Export it again, as polygons.")
    placed = [_placed(node, centimetres_per_unit, up) for node in nodes]
    crossed = sum(count for _, count in placed)
    return MeshFile([node for node, _ in placed], _warnings(path, passed_over, crossed, strays))


def _warnings(path: Path, passed_over: str, crossed: int, strays: Sequence[str]) -> list[tuple[str, str]]:
    """Returns the code and the message of each warning about a file that could be read."""
    warnings = []
    if passed_over:
        warnings.append(("partial-mesh", f"{path.name} is read without {passed_over}. Export that as polygons."))
    if crossed:
        message = (
            f"{path.name} has polygons that cross themselves ({crossed:,}), and the engine may fill them otherwise."
        )
        warnings.append(("crossed-polygon", f"{message} Export it as triangles."))
    if strays:
        message = f"{path.name} has collision that is named after none of its meshes: {_listed(strays)}."
        advice = "It is used here, but the engine may ignore it. Name it as in UCX_<mesh> or UCX_<mesh>_01."
        warnings.append((STRAY_COLLISION, f"{message} {advice}"))
    return warnings


def load_mesh_file(path: Path, centimetres_per_unit: float, up: str) -> MeshFile:
    """Reads a mesh file into triangles in Unreal's axes and centimetres.

    `up` is the file's up axis, "y" or "z". Raises ValueError with advice.
    """
    try:
        with np.errstate(all="ignore"):  # What is not finite is refused.
            return _read(path, centimetres_per_unit, up)
    except InputError as error:
        fault = PastLimitError if error.diagnostic.code == TOO_LARGE else ValueError
        raise fault(f"{error.diagnostic.file} cannot be read. {error.diagnostic.message}") from None
    except PastLimitError as error:
        raise PastLimitError(f"{path} cannot be read. {error}") from None
    except MeshError as error:
        raise ValueError(f"{path} cannot be read as a mesh: {error}") from None
    except (MemoryError, ImportError):
        raise
    except Exception:  # Damage can leave any value missing, or of another type.
        cause = f"it is damaged, or is not {path.suffix[1:].upper()}"
        raise ValueError(f"{path} cannot be read as a mesh: {MeshError(cause)}") from None
