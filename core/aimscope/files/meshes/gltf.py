"""Reads the meshes that a glTF or GLB file's scene places."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from aimscope.files.limits import FILE_PARTS, FILE_TRIANGLES, NESTING
from aimscope.files.meshes.gltf_data import GltfData, refuse_compression
from aimscope.files.meshes.source import COLLISION_NAME, LEVEL_NAME, MeshError, MeshSource, Polygons, triangles
from aimscope.geometry.transforms import Floats, Ints

_TRIANGLES = 4
_STRIP = 5
"""The modes below these are points and lines, and the one above is a fan."""
_MOST_VALUES_A_TRIANGLE = 15
"""Unindexed, a triangle has three corners of a few attributes each."""


class _PlacedNode(NamedTuple):
    """One node in the scene."""

    node_index: int
    name: str
    matrix: Floats


def _matrix(node: Mapping[str, Any]) -> Floats:
    """Returns the (4, 4) matrix from a node's space to its parent's."""
    if "matrix" in node:
        return np.array(node["matrix"], dtype=np.float64).reshape(4, 4).T
    matrix = np.eye(4)
    if "rotation" in node:
        from scipy.spatial.transform import Rotation  # Slow to import.

        matrix[:3, :3] = Rotation.from_quat(node["rotation"]).as_matrix()
    matrix[:3, :3] *= node.get("scale", 1.0)
    matrix[:3, 3] = node.get("translation", 0.0)
    return matrix


def _roots(header: Any) -> list[int]:
    """Returns the indices of the scene's top nodes, or of all nodes without a parent if there is no scene."""
    if scenes := header.get("scenes"):
        return list(scenes[header.get("scene", 0)].get("nodes", ()))
    nodes = header.get("nodes", ())
    roots = set(range(len(nodes)))
    for node in nodes:
        roots.difference_update(node.get("children", ()))
    return sorted(roots)


def _effective_name(node: Any, above: str) -> str:
    """Returns a node's own name, or its parent's (`above`) if that makes it collision or a level of detail."""
    # Packing tools move a node's mesh to a child with no name.
    name = str(node.get("name") or above)
    if COLLISION_NAME.match(name):
        return name
    if COLLISION_NAME.match(above) or (LEVEL_NAME.search(above) and not LEVEL_NAME.search(name)):
        return above
    return name


def _scene(header: Any) -> list[_PlacedNode]:
    """Returns every node of the file's scene, parents first, each with its matrix to the file's space."""
    placed: list[_PlacedNode] = []
    waiting = [(root, "", np.eye(4), 1) for root in reversed(_roots(header))]
    while waiting:  # Nodes in a circle end at the limit of nesting.
        index, above, frame, depth = waiting.pop()
        node = header["nodes"][index]
        name = _effective_name(node, above)
        matrix = frame @ _matrix(node)
        placed.append(_PlacedNode(index, name, matrix))
        waiting += [(child, name, matrix, depth + 1) for child in reversed(node.get("children", ()))]
        NESTING.check(depth)
        FILE_PARTS.check(len(placed) + len(waiting))
    return placed


def _surfaces(header: Any, node: Any) -> list[Any]:
    """Returns the surfaces of a node's mesh: those of its glTF "primitives" that are neither points nor lines."""
    primitives = header["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ()
    return [
        surface
        for surface in primitives
        if surface.get("mode", _TRIANGLES) >= _TRIANGLES and "POSITION" in surface["attributes"]
    ]


def _instancing(node: Any) -> Mapping[str, int]:
    """Returns the accessors that place the instances of a node's mesh, by the keys that a node would use."""
    attributes = node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {}).get("attributes", {})
    return {key.lower(): attributes[key] for key in ("TRANSLATION", "ROTATION", "SCALE") if key in attributes}


def _check_size(header: Any, placed: list[_PlacedNode]) -> None:
    """Raises PastLimitError for a scene that is too large, before any array is made.

    The file's size says nothing, since accessors may overlap or have no data at all.
    """
    counts = [max(int(accessor["count"]), 0) for accessor in header.get("accessors", ())]
    FILE_TRIANGLES.check(sum(counts) / _MOST_VALUES_A_TRIANGLE)
    surfaces = faces = 0
    for placed_node in placed:
        node = header["nodes"][placed_node.node_index]
        copies = max((counts[accessor] for accessor in _instancing(node).values()), default=1)
        for surface in _surfaces(header, node):
            position = surface["attributes"]["POSITION"]
            corners = counts[surface.get("indices", position)]
            own_faces = corners // 3 if surface.get("mode", _TRIANGLES) == _TRIANGLES else corners
            faces += copies * own_faces
            surfaces += copies
            FILE_PARTS.check(surfaces)
            FILE_TRIANGLES.check(faces)


def _corners(data: GltfData, surface: Any) -> Ints:
    """Returns the indices of a surface's points, three for each triangle, with strips and fans unrolled."""
    count = len(data.array(surface["attributes"]["POSITION"]))
    mode = surface.get("mode", _TRIANGLES)
    listed = data.array(surface["indices"]).ravel().astype(np.int64) if "indices" in surface else np.arange(count)
    if len(listed) and not 0 <= listed.min() <= listed.max() < count:
        raise MeshError("a face uses a vertex that is not there")
    if mode == _TRIANGLES:
        if len(listed) % 3:
            raise MeshError("its last triangle lacks a corner")
        return listed
    i = np.arange(max(len(listed) - 2, 0))
    strip = (i, i + 1 + i % 2, i + 2 - i % 2)
    fan = (np.zeros_like(i), i + 1, i + 2)
    order = strip if mode == _STRIP else fan
    return np.ravel(listed[np.column_stack(order)])


def _skinned(data: GltfData, points: Floats, used: Ints, attributes: Any, joints: Floats) -> Floats:
    """Returns `points`, which are the surface's at the indices `used`, moved by their weighted joints."""
    moved = np.zeros_like(points)
    total = np.zeros((len(points), 1))
    suffix = 0
    while f"JOINTS_{suffix}" in attributes:
        joint_indices = data.array(attributes[f"JOINTS_{suffix}"])[used]
        weights = data.array(attributes[f"WEIGHTS_{suffix}"])[used]
        for index, weight in zip(joint_indices.T.astype(np.int64), weights.T[..., None], strict=True):
            moved += weight * (np.einsum("nij,nj->ni", joints[index, :3, :3], points) + joints[index, :3, 3])
            total += weight
        suffix += 1
    return np.where(total > 0, moved / total, points)


def _mesh(data: GltfData, node: Any, joints: Floats | None) -> tuple[Floats, Ints]:
    """Returns the points and corners of all a node's surfaces, as its default morph weights and joints pose them."""
    points, corners = [], []
    count = 0
    weights = node.get("weights") or data.header["meshes"][node["mesh"]].get("weights", ())
    for surface in _surfaces(data.header, node):
        attributes = surface["attributes"]
        position = attributes["POSITION"]
        if not data.has_values(position) or not data.has_values(surface.get("indices", position)):
            refuse_compression(surface.get("extensions", ()))
            raise MeshError("one of its meshes has no data")
        used, own = np.unique(_corners(data, surface), return_inverse=True)
        posed = data.array(position)[used]
        for weight, target in zip(weights, surface.get("targets", ()), strict=False):
            if weight and "POSITION" in target:
                posed += weight * data.array(target["POSITION"])[used]
        points.append(posed if joints is None else _skinned(data, posed, used, attributes, joints))
        corners.append(own + count)
        count += len(used)
    return np.concatenate(points), np.concatenate(corners)


def _joints(data: GltfData, node: Any, frames: Mapping[int, Floats]) -> Floats | None:
    """Returns the (joints, 4, 4) matrices that move a skinned mesh in place of its node, or None if unskinned."""
    skin = data.header["skins"][node["skin"]] if "skin" in node else None
    if skin is None or not frames.keys() >= set(skin["joints"]):
        return None
    joints = np.array([frames[joint] for joint in skin["joints"]])
    if "inverseBindMatrices" in skin:
        joints = joints @ data.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4)[: len(joints)].transpose(0, 2, 1)
    return joints


def _copies(data: GltfData, node: Any) -> Iterator[Floats]:
    """Yields the matrix of each instance of a node's mesh, relative to the node: the identity if it has none."""
    columns = {key: data.array(accessor) for key, accessor in _instancing(node).items()}
    if not columns:
        yield np.eye(4)
    for values in zip(*columns.values(), strict=True):
        yield _matrix(dict(zip(columns, values, strict=True)))


def read_gltf(source: MeshSource) -> Iterator[Polygons]:
    """Yields each mesh that a glTF or GLB file's scene places, once a copy. Raises MeshError or PastLimitError."""
    data = GltfData(source)
    placed = _scene(data.header)
    _check_size(data.header, placed)
    frames = {index: matrix for index, _, matrix in placed}
    for index, name, matrix in placed:
        node = data.header["nodes"][index]
        if not _surfaces(data.header, node):
            continue
        joints = _joints(data, node, frames)
        mesh_name = str(data.header["meshes"][node["mesh"]].get("name", ""))
        points, corners = _mesh(data, node, joints)
        polygons = triangles(name or mesh_name, points, corners)._replace(group=mesh_name)
        for copy in _copies(data, node):
            yield polygons._replace(matrix=matrix @ copy if joints is None else None)
