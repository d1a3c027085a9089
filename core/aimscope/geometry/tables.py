"""The arrays that compiled queries read."""

from typing import NamedTuple

import numpy as np

from aimscope.geometry.bvh import MARGIN, build_bvh
from aimscope.geometry.jit import Table
from aimscope.geometry.meshes import Mesh

VECTOR = ("f8", (3,))
MATRIX = ("f8", (3, 3))

TRANSFORM = np.dtype([("location", VECTOR), ("rotation", MATRIX), ("scale", VECTOR)])

BODY = np.dtype(
    [
        ("owner", "i8"),
        ("parent", "i8"),  # An earlier body, or -1 for the owner's root.
        ("flags", "i8"),  # Queries take a mask of these; their meaning is the caller's.
        ("first_shape", "i8"),
        ("end_shape", "i8"),
        ("leaf", "i8"),
        ("local_center", VECTOR),
        ("local_extent", VECTOR),
        ("bounds_center", VECTOR),
        ("bounds_extent", VECTOR),
    ]
)

SHAPE = np.dtype(
    [
        ("kind", "i8"),
        ("double_sided", "i8"),
        ("mesh", "i8"),
        ("center", VECTOR),
        ("size", VECTOR),  # Half extents in the world, for a box, sphere or capsule.
        ("world_from_shape", MATRIX),  # A rotation, except that a mesh's carries its scale too.
        ("shape_from_world", MATRIX),
    ]
)

MESH = np.dtype([("first_triangle", "i8"), ("end_triangle", "i8"), ("first_node", "i8"), ("capacity", "i8")])
TRIANGLE = np.dtype([("a", VECTOR), ("b", VECTOR), ("c", VECTOR), ("normal", VECTOR)])


class MeshTables(NamedTuple):
    """Meshes in their own space. Each has an index whose leaves are its triangles, in order."""

    meshes: Table
    triangles: Table
    nodes: Table


class Space(NamedTuple):
    """Everything that a query can meet."""

    bodies: Table
    shapes: Table
    mesh_tables: MeshTables
    nodes: Table
    body_at_leaf: Table


def pack_meshes(meshes: list[Mesh]) -> MeshTables:
    rows, all_triangles, all_nodes = [], [np.empty(0, TRIANGLE)], [np.empty((0, 6))]
    triangle_count = node_count = 0
    for mesh in meshes:
        corners = mesh.corners()
        nodes, order = build_bvh(np.hstack([corners.min(axis=1) - MARGIN, corners.max(axis=1) + MARGIN]))
        triangles = np.empty(len(order), TRIANGLE)
        triangles["a"], triangles["b"], triangles["c"] = corners[order].transpose(1, 0, 2)
        triangles["normal"] = mesh.face_normals()[order]
        rows.append((triangle_count, triangle_count + len(order), node_count, len(nodes) // 2))
        all_triangles.append(triangles)
        all_nodes.append(nodes)
        triangle_count += len(order)
        node_count += len(nodes)
    return MeshTables(np.array(rows, MESH), np.concatenate(all_triangles), np.concatenate(all_nodes))
