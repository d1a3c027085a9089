"""Loads mesh files into Unreal's axes and units."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aimscope.geometry.meshes import Mesh
from aimscope.meshes.fbx import read_fbx
from aimscope.meshes.gltf import read_gltf
from aimscope.meshes.node_names import finest_level
from aimscope.meshes.obj import read_obj
from aimscope.meshes.ply import read_ply
from aimscope.meshes.source import MeshError, MeshSource, Polygons
from aimscope.meshes.stl import read_stl
from aimscope.meshes.triangulation import triangle_count, triangulate
from aimscope.reading.diagnostics import InputError
from aimscope.reading.files import read_bytes
from aimscope.reading.limits import FILE_PARTS, FILE_TRIANGLES, LARGEST_NUMBER, TOO_LARGE, PastLimitError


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
CONVENTIONS = {suffix: each.convention for suffix, each in _FORMATS.items()}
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
_DECIMALS = 9
"""Of a centimetre. Turns and changes of unit blur whole numbers beyond that."""


class MeshPart(NamedTuple):
    """One named node of a file, in Unreal's space. Its faces share a vertex only where the file's do."""

    name: str
    mesh: Mesh


class MeshFile(NamedTuple):
    """The parts of a file's finest level of detail, and the code and the message of each doubt about them."""

    parts: list[MeshPart]
    warnings: list[tuple[str, str]]


def welded(parts: Sequence[MeshPart]) -> Mesh:
    """Those parts as one mesh."""
    vertices, places = np.unique(np.concatenate([part.mesh.vertices for part in parts]), axis=0, return_inverse=True)
    starts = np.cumsum([0, *(len(part.mesh.vertices) for part in parts[:-1])])
    faces = np.concatenate([part.mesh.faces + start for part, start in zip(parts, starts, strict=True)])
    return Mesh(vertices, places.ravel()[faces])


def _within_limits(nodes: Iterator[Polygons]) -> Iterator[Polygons]:
    """Those that have faces, with only the points that they use."""
    total = corners = 0
    for number, node in enumerate(nodes, 1):
        FILE_PARTS.check(number)
        FILE_TRIANGLES.check(total := total + (count := triangle_count(node.sizes)))
        FILE_TRIANGLES.check((corners := corners + len(node.corners)) / 4)  # Loose edges make no triangles.
        if count:
            used, own = np.unique(node.corners[(node.sizes > 2).repeat(node.sizes)], return_inverse=True)
            if used[0] < 0 or used[-1] >= len(node.points):
                raise MeshError("a face uses a vertex that is not there")
            yield node._replace(points=node.points[used], corners=own, sizes=node.sizes[node.sizes > 2])


def _placed(node: Polygons, centimetres_per_unit: float, up: str) -> tuple[MeshPart, int]:
    """Also how many of its polygons cross themselves. Files are right-handed, so going to Unreal's axes mirrors."""
    matrix = _TO_UNREAL[up] @ (np.eye(4) if node.matrix is None else node.matrix)[:3] * centimetres_per_unit
    points = node.points @ matrix[:, :3].T + matrix[:, 3]
    if not (np.abs(points) <= LARGEST_NUMBER).all():
        raise MeshError("it has a vertex that is NaN or impossibly far away")
    faces, crossed = triangulate(node.points, node.corners, node.sizes)
    is_mirrored = np.linalg.det(matrix[:, :3]) <= 0
    return MeshPart(node.name, Mesh(points.round(_DECIMALS) + 0.0, faces[:, ::-1] if is_mirrored else faces)), crossed


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")


def _read(path: Path, centimetres_per_unit: float, up: str) -> MeshFile:
    source = MeshSource(path, read_bytes(path), [])
    if source.data.startswith(_LFS_POINTER):
        raise MeshError("it is only a Git LFS pointer", 'Run "git lfs pull".')
    if not source.data:
        raise MeshError("it is empty")
    nodes, strays = finest_level(list(_within_limits(_FORMATS[path.suffix.casefold()].read(source))))
    passed_over, warnings = _listed(list(dict.fromkeys(source.passed_over))), []
    if not nodes:
        only = f", only {passed_over}" if passed_over else ""
        raise MeshError(f"it holds no triangles{only}", "Export it again, as polygons.")
    placed = [_placed(node, centimetres_per_unit, up) for node in nodes]
    if passed_over:
        warnings.append(("partial-mesh", f"{path.name} is read without {passed_over}. Export that as polygons."))
    if crossed := sum(count for _, count in placed):
        message = (
            f"{path.name} has polygons that cross themselves ({crossed:,}), and the engine may fill them otherwise."
        )
        warnings.append(("crossed-polygon", f"{message} Export it as triangles."))
    if strays:
        message = f"{path.name} has collision that is named after none of its meshes: {_listed(strays)}."
        advice = "It is used here, but the engine may ignore it. Name it as in UCX_<mesh> or UCX_<mesh>_01."
        warnings.append((STRAY_COLLISION, f"{message} {advice}"))
    return MeshFile([part for part, _ in placed], warnings)


def load_mesh_file(path: Path, centimetres_per_unit: float, up: str) -> MeshFile:
    """Reads a mesh file into Unreal's space. Raises ValueError with advice."""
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
    except MemoryError:
        raise
    except Exception:  # Damage can leave any value missing, or of another type.
        cause = f"it is damaged, or is not {path.suffix[1:].upper()}"
        raise ValueError(f"{path} cannot be read as a mesh: {MeshError(cause)}") from None
