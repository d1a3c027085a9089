"""Splits a collision node into its solids, also where they touch."""

import numpy as np

from aimscope.geometry.meshes import Mesh
from aimscope.geometry.transforms import Floats, Ints

# Points coincide if they are within the largest of these.
_SHARE_OF_SIZE = 1e-5
_SHARE_OF_DISTANCE = 1e-6
_LEAST_CM = 1e-9


def _labels(first: Ints, second: Ints, count: int) -> Ints:
    """Returns a label for each of `count` vertices, equal for those that the edges `first`-`second` connect."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    graph = coo_matrix((np.ones(len(first)), (first, second)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)


def _first_coincident(points: Floats) -> Ints:
    """Returns, for each point, the index of the first point that coincides with it.

    There is a tolerance, since Unreal's own boxes meet only to single precision.
    """
    from scipy.spatial import KDTree

    step = max(_SHARE_OF_SIZE * np.ptp(points, axis=0).max(), _SHARE_OF_DISTANCE * np.abs(points).max(), _LEAST_CM)
    cells, in_cell = np.unique((points / step).round(), axis=0, return_inverse=True)
    pairs = KDTree(cells).query_pairs(1, p=np.inf, output_type="ndarray")
    clusters = _labels(pairs[:, 0], pairs[:, 1], len(cells))[in_cell.ravel()]
    return np.asarray(np.unique(clusters, return_index=True)[1][clusters])


def _connected_faces(faces: Ints) -> Ints:
    """Returns a label for each face, equal for faces that corners connect. Labels count up by first face."""
    labels = _labels(faces.ravel(), np.roll(faces, 1, axis=1).ravel(), faces.max() + 1)[faces[:, 0]]
    _, firsts, labels = np.unique(labels, return_index=True, return_inverse=True)
    return np.asarray(firsts.argsort().argsort()[labels])


def _rim_hashes(faces: Ints, patches: Ints) -> Ints:
    """Returns a hash of each patch's open edges.

    It is 0 for a closed patch, as is the XOR of patches that close together.
    """
    ends = np.sort(np.stack([faces, np.roll(faces, 1, axis=1)], axis=2), axis=2)
    edges, edge_indices = np.unique(ends[..., 0] * (faces.max() + 1) + ends[..., 1], return_inverse=True)
    hashes = np.random.default_rng(0).integers(1, 2**62, len(edges))[edge_indices.reshape(-1, 3)]
    rims = np.zeros(patches.max() + 1, np.int64)
    np.bitwise_xor.at(rims, patches, np.bitwise_xor.reduce(hashes, axis=1))
    return rims


def pieces_of(mesh: Mesh) -> list[Floats]:
    """Splits a mesh into its separate solids, and returns the points of each.

    Faces that share the file's own points are a patch, and a closed patch is a solid whatever it touches. STL, flat
    shading and Unreal's boxes give each face points of its own, so open patches are joined by position until they
    close.
    """
    points, faces = mesh.vertices, mesh.faces
    welded = _first_coincident(points)[faces]
    has_area = (welded != np.roll(welded, 1, axis=1)).all(axis=1)
    if has_area.any():
        faces, welded = faces[has_area], welded[has_area]
    patches = _connected_faces(faces)
    rims = _rim_hashes(welded, patches)
    closes = (np.bitwise_xor.accumulate(rims) == 0) & (rims != 0)
    label_if_closed = len(rims) + np.arange(len(rims))
    label_if_open = closes.cumsum() - closes
    solids = np.where(rims == 0, label_if_closed, label_if_open)[patches]
    # Each solid gets corners of its own, so that solids which only touch are not connected.
    corners = np.unique(solids[:, None] * len(points) + welded, return_inverse=True)[1].reshape(-1, 3)
    pieces = _connected_faces(corners)
    piece_labels, point_indices = np.divmod(np.unique(pieces[:, None] * len(points) + welded), len(points))
    return np.split(points[point_indices], np.bincount(piece_labels).cumsum()[:-1])
