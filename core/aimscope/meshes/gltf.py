"""Reads the meshes that a glTF or GLB file's scene places."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from aimscope.geometry.transforms import Floats, Ints
from aimscope.meshes.gltf_data import GltfData, refuse_compression
from aimscope.meshes.source import COLLISION_NAME, LEVEL_NAME, MeshError, MeshSource, Polygons, triangles
from aimscope.reading.limits import FILE_PARTS, FILE_TRIANGLES, NESTING

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_MOST_VALUES_A_TRIANGLE = 15
"""Unindexed, a triangle has three corners of a few attributes each."""


class _Placed(NamedTuple):
    """One node in the scene."""

    number: int
    name: str
    matrix: Floats


def _matrix(node: Mapping[str, Any]) -> Floats:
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
    if scenes := header.get("scenes"):
        return list(scenes[header.get("scene", 0)].get("nodes", ()))
    nodes = header.get("nodes", ())
    return sorted(set(range(len(nodes))).difference(child for node in nodes for child in node.get("children", ())))


def _scene(header: Any) -> list[_Placed]:
    placed, waiting = list[_Placed](), [(root, "", np.eye(4), 1) for root in reversed(_roots(header))]
    while waiting:  # Nodes in a circle end at the limit of nesting.
        number, above, frame, depth = waiting.pop()
        node = header["nodes"][number]
        # Packing tools move a node's mesh to a child with no name.
        name = str(node.get("name") or above)
        if not COLLISION_NAME.match(name) and (
            COLLISION_NAME.match(above) or (LEVEL_NAME.search(above) and not LEVEL_NAME.search(name))
        ):
            name = above
        placed.append(_Placed(number, name, frame @ _matrix(node)))
        waiting += [(child, name, placed[-1].matrix, depth + 1) for child in reversed(node.get("children", ()))]
        NESTING.check(depth)
        FILE_PARTS.check(len(placed) + len(waiting))
    return placed


def _surfaces(header: Any, node: Any) -> list[Any]:
    """The primitives of its mesh that are neither points nor lines."""
    primitives = header["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ()
    return [
        each for each in primitives if each.get("mode", _TRIANGLES) >= _TRIANGLES and "POSITION" in each["attributes"]
    ]


def _instancing(node: Any) -> Mapping[str, int]:
    attributes = node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {}).get("attributes", {})
    return {key.lower(): attributes[key] for key in ("TRANSLATION", "ROTATION", "SCALE") if key in attributes}


def _check_size(header: Any, placed: list[_Placed]) -> None:
    """Before any array is made: accessors may overlap, or have no data at all."""
    counts = [max(int(accessor["count"]), 0) for accessor in header.get("accessors", ())]
    FILE_TRIANGLES.check(sum(counts) / _MOST_VALUES_A_TRIANGLE)
    parts = faces = 0
    for node in (header["nodes"][each.number] for each in placed):
        copies = max((counts[each] for each in _instancing(node).values()), default=1)
        for primitive in _surfaces(header, node):
            position = primitive["attributes"]["POSITION"]
            corners = counts[primitive.get("indices", position)]
            faces += copies * (corners // 3 if primitive.get("mode", _TRIANGLES) == _TRIANGLES else corners)
            FILE_PARTS.check(parts := parts + copies)
            FILE_TRIANGLES.check(faces)


def _corners(data: GltfData, primitive: Any) -> Ints:
    count, mode = len(data.array(primitive["attributes"]["POSITION"])), primitive.get("mode", _TRIANGLES)
    listed = data.array(primitive["indices"]).ravel().astype(np.int64) if "indices" in primitive else np.arange(count)
    if len(listed) and not 0 <= listed.min() <= listed.max() < count:
        raise MeshError("a face uses a vertex that is not there")
    if mode == _TRIANGLES:
        if len(listed) % 3:
            raise MeshError("its last triangle lacks a corner")
        return listed
    i = np.arange(max(len(listed) - 2, 0))
    order = (i, i + 1 + i % 2, i + 2 - i % 2) if mode == _STRIP else (0 * i, i + 1, i + 2)
    return np.ravel(listed[np.column_stack(order)])


def _skinned(data: GltfData, points: Floats, rows: Ints, attributes: Any, joints: Floats) -> Floats:
    moved, total, suffix = np.zeros_like(points), np.zeros((len(points), 1)), 0
    while f"JOINTS_{suffix}" in attributes:
        numbers, weights = (data.array(attributes[f"{key}_{suffix}"])[rows] for key in ("JOINTS", "WEIGHTS"))
        for number, weight in zip(numbers.T.astype(np.int64), weights.T[..., None], strict=True):
            moved += weight * (np.einsum("nij,nj->ni", joints[number, :3, :3], points) + joints[number, :3, 3])
            total += weight
        suffix += 1
    return np.where(total > 0, moved / total, points)


def _mesh(data: GltfData, node: Any, joints: Floats | None) -> tuple[Floats, Ints]:
    """The points and corners of all its primitives, as its default morph weights and its joints pose them."""
    points, corners, count = [], [], 0
    weights = node.get("weights") or data.header["meshes"][node["mesh"]].get("weights", ())
    for primitive in _surfaces(data.header, node):
        attributes = primitive["attributes"]
        if not all(map(data.has_values, (attributes["POSITION"], primitive.get("indices", attributes["POSITION"])))):
            refuse_compression(primitive.get("extensions", ()))
            raise MeshError("one of its meshes has no data")
        rows, own = np.unique(_corners(data, primitive), return_inverse=True)
        posed = data.array(attributes["POSITION"])[rows]
        for weight, target in zip(weights, primitive.get("targets", ()), strict=False):
            if weight and "POSITION" in target:
                posed += weight * data.array(target["POSITION"])[rows]
        points.append(posed if joints is None else _skinned(data, posed, rows, attributes, joints))
        corners.append(own + count)
        count += len(rows)
    return np.concatenate(points), np.concatenate(corners)


def _joints(data: GltfData, node: Any, frames: Mapping[int, Floats]) -> Floats | None:
    """What moves a skinned mesh in place of its own node, as (joints, 4, 4)."""
    skin = data.header["skins"][node["skin"]] if "skin" in node else None
    if skin is None or not frames.keys() >= set(skin["joints"]):
        return None
    joints = np.array([frames[each] for each in skin["joints"]])
    if "inverseBindMatrices" in skin:
        joints = joints @ data.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4)[: len(joints)].transpose(0, 2, 1)
    return joints


def read_gltf(source: MeshSource) -> Iterator[Polygons]:
    data = GltfData(source)
    placed = _scene(data.header)
    _check_size(data.header, placed)
    frames = {each.number: each.matrix for each in placed}
    for number, name, matrix in placed:
        if not _surfaces(data.header, node := data.header["nodes"][number]):
            continue
        joints, mesh_name = _joints(data, node, frames), str(data.header["meshes"][node["mesh"]].get("name", ""))
        part = triangles(name or mesh_name, *_mesh(data, node, joints))._replace(group=mesh_name)
        columns = {key: data.array(accessor) for key, accessor in _instancing(node).items()}
        for row in zip(*columns.values(), strict=True) if columns else [()]:
            copy = _matrix(dict(zip(columns, row, strict=True)))
            yield part._replace(matrix=matrix @ copy if joints is None else None)
