"""Packs meshes and height grids into tables, each under a BVH of its own."""

from collections.abc import Sequence

import numpy as np

from aimscope.geometry.bvh import EMPTY_BOX, MARGIN, build_bvh, capacity_for, tree_over
from aimscope.geometry.height_grids import BLOCK
from aimscope.geometry.meshes import HeightGrid, Hull, Mesh
from aimscope.geometry.tables import HOLE, MESH, TRIANGLE, MeshTables
from aimscope.geometry.transforms import ZERO, Floats, Ints


def _triangles(mesh: Mesh) -> tuple[np.ndarray, Floats, Ints]:
    """Returns a mesh's TRIANGLEs in the order of their BVH's leaves, the BVH's nodes, and that order."""
    corners = mesh.corners()
    a, b, c = corners.transpose(1, 0, 2)
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    nodes, order = build_bvh(np.hstack([low - MARGIN, high + MARGIN]))
    triangles = np.empty(len(order), TRIANGLE)
    triangles["a"], triangles["b"], triangles["c"] = corners[order].transpose(1, 0, 2)
    triangles["normal"] = mesh.face_normals()[order]
    return triangles, nodes, order


def _corner_links(faces: Ints) -> np.ndarray:
    """Returns for each corner (3 * face + k) the next corner at the same vertex, so that they form a ring."""
    vertices = faces.ravel()
    corners = np.argsort(vertices, kind="stable")
    firsts = np.flatnonzero(np.diff(vertices[corners], prepend=-1))
    following = np.arange(1, len(corners) + 1)
    following[np.append(firsts[1:], len(corners)) - 1] = firsts
    links = np.empty(len(corners), np.int32)
    links[corners] = corners[following]
    return links


def _grid_tree(grid: HeightGrid) -> Floats:
    """Returns the nodes of a grid's BVH.

    Its leaves are square blocks of quads in Z order, so a leaf's index says where it lies.
    """
    quads = len(grid.heights) - 1
    starts = np.arange(0, quads, BLOCK)
    ends = np.minimum(starts + BLOCK, quads)
    side = capacity_for(len(starts))
    extremes = []
    for pick in (np.minimum, np.maximum):
        rows = pick(pick.reduceat(grid.heights, starts), grid.heights[ends])
        extremes.append(pick(pick.reduceat(rows, starts, axis=1), rows[:, ends]))
    y, x = np.indices(extremes[0].shape)
    boxes = np.stack([starts[x], starts[y], extremes[0], ends[x], ends[y], extremes[1]], axis=-1)
    leaves = np.tile(EMPTY_BOX, (side * side, 1))
    z_order = sum((x >> bit & 1) << 2 * bit | (y >> bit & 1) << 2 * bit + 1 for bit in range(side.bit_length()))
    leaves[z_order] = boxes + np.repeat([-MARGIN, MARGIN], 3)
    return tree_over(leaves, side * side)


def pack_meshes(meshes: Sequence[Mesh], triangle: int = 0, node: int = 0, sample: int = 0) -> MeshTables:
    """Packs meshes into new tables, each under a BVH of its own.

    `triangle`, `node` and `sample` are the indices at which these rows will start once they are added to larger tables.
    """
    rows = []
    triangles = [np.empty(0, TRIANGLE)]
    trees = [np.empty((0, 6))]
    samples = [np.empty(0, np.int32)]
    for mesh in meshes:
        if isinstance(mesh, HeightGrid):
            tree = _grid_tree(mesh)
            holes = 0 if mesh.holes is None else HOLE * mesh.holes
            samples.append((mesh.heights.astype(np.int32) + holes).astype(np.int32).ravel())
            rows.append((sample, sample, node, len(tree) // 2, len(mesh.heights), -1, ZERO))
            sample += mesh.heights.size
        else:
            own, tree, order = _triangles(mesh)
            triangles.append(own)
            inside = tuple(mesh.vertices.mean(axis=0))
            rows.append((triangle, triangle + len(own), node, len(tree) // 2, 0, sample, inside))
            if isinstance(mesh, Hull):
                samples.append(_corner_links(mesh.faces[order]))
                sample += 3 * len(own)
            triangle += len(own)
        trees.append(tree)
        node += len(tree)
    return MeshTables(np.array(rows, MESH), np.concatenate(triangles), np.concatenate(trees), np.concatenate(samples))
