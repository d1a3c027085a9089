"""Splits a collision node into its solids, also where they touch."""

import numpy as np

from aimscope.geometry.meshes import Mesh
from aimscope.geometry.transforms import Floats, Ints

_SHARE_OF_SIZE, _SHARE_OF_DISTANCE, _LEAST_CM = 1e-5, 1e-6, 1e-9


def _labels(first: Ints, second: Ints, count: int) -> Ints:
    """The connected component of each of `count` vertices, where each first is joined to its second."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    graph = coo_matrix((np.ones(len(first)), (first, second)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)


def _places(points: Floats) -> Ints:
    """For each point, the first that is in the same place. Unreal's own boxes meet only to single precision."""
    from scipy.spatial import KDTree

    step = max(_SHARE_OF_SIZE * np.ptp(points, axis=0).max(), _SHARE_OF_DISTANCE * np.abs(points).max(), _LEAST_CM)
    cells, in_cell = np.unique((points / step).round(), axis=0, return_inverse=True)
    pairs = KDTree(cells).query_pairs(1, p=np.inf, output_type="ndarray")
    clusters = _labels(pairs[:, 0], pairs[:, 1], len(cells))[in_cell.ravel()]
    return np.asarray(np.unique(clusters, return_index=True)[1][clusters])


def _joined(faces: Ints) -> Ints:
    """For each face, which set of faces it is joined to by corners. The sets count in the order that they start."""
    labels = _labels(faces.ravel(), np.roll(faces, 1, axis=1).ravel(), faces.max() + 1)[faces[:, 0]]
    _, firsts, labels = np.unique(labels, return_index=True, return_inverse=True)
    return np.asarray(firsts.argsort().argsort()[labels])


def _rims(faces: Ints, patches: Ints) -> Ints:
    """A hash of each patch's open edges. It is 0 for a closed patch, as is the XOR of patches that close together."""
    ends = np.sort(np.stack([faces, np.roll(faces, 1, axis=1)], axis=2), axis=2)
    edges, numbers = np.unique(ends[..., 0] * (faces.max() + 1) + ends[..., 1], return_inverse=True)
    hashes = np.random.default_rng(0).integers(1, 2**62, len(edges))[numbers.reshape(-1, 3)]
    rims = np.zeros(patches.max() + 1, np.int64)
    np.bitwise_xor.at(rims, patches, np.bitwise_xor.reduce(hashes, axis=1))
    return rims


def pieces_of(mesh: Mesh) -> list[Floats]:
    """The points of each solid.

    Faces that share the file's own points are a patch, and a closed patch is a solid whatever it touches. STL, flat
    shading and Unreal's boxes give each face points of its own, so open patches are joined by place until they close.
    """
    points, faces = mesh.vertices, mesh.faces
    welded = _places(points)[faces]
    if (has_area := (welded != np.roll(welded, 1, axis=1)).all(axis=1)).any():
        faces, welded = faces[has_area], welded[has_area]
    patches = _joined(faces)
    rims = _rims(welded, patches)
    closes = (np.bitwise_xor.accumulate(rims) == 0) & (rims != 0)
    solids = np.where(rims == 0, len(rims) + np.arange(len(rims)), closes.cumsum() - closes)[patches]
    corners = np.unique(solids[:, None] * len(points) + welded, return_inverse=True)[1].reshape(-1, 3)
    listed = np.unique(_joined(corners)[:, None] * len(points) + welded)
    return np.split(points[listed % len(points)], np.bincount(listed // len(points)).cumsum()[:-1])
