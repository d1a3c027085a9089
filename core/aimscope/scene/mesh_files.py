"""Loads mesh files into Unreal's axes and units."""

import io
import logging
from pathlib import Path

import numpy as np

from aimscope.geometry.meshes import Mesh
from aimscope.reading.values import LARGEST_NUMBER

CENTIMETRES_PER_UNIT = {"mm": 0.1, "cm": 1.0, "m": 100.0, "in": 2.54, "ft": 30.48}
# The unit and up axis that a format implies. OBJ is taken as Unreal exports it; STL and PLY have no convention.
CONVENTIONS = {".gltf": (100.0, "y"), ".glb": (100.0, "y"), ".obj": (1.0, "y"), ".stl": None, ".ply": None}


def load_mesh(path: Path, centimetres_per_unit: float, up: str) -> Mesh:
    """Raises ValueError with advice. Files are right-handed, so each is mirrored and its winding flipped."""
    import trimesh  # Half a second to import.

    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    kind = path.suffix.casefold().lstrip(".")
    try:
        data = path.read_bytes()
        if kind == "obj" or (kind == "stl" and len(data) != 84 + 50 * int.from_bytes(data[80:84], "little")):
            # Only names and comments can be outside ASCII, and trimesh needs a further package to guess at them.
            data = data.decode("ascii", "ignore").encode()
        resolver = trimesh.resolvers.FilePathResolver(str(path))
        loaded = trimesh.load_scene(io.BytesIO(data), kind, resolver, process=False, skip_materials=True)
        vertices = np.array(loaded.triangles, dtype=np.float64).reshape(-1, 3) * centimetres_per_unit
    except Exception as error:  # trimesh's loaders raise whatever a damaged file leads them to.
        raise ValueError(f"{path} cannot be read as a mesh ({error}). Export it again.") from None
    if not len(vertices):
        raise ValueError(f"{path} holds no triangles. Export it again.")
    if not (np.abs(vertices) <= LARGEST_NUMBER).all():
        raise ValueError(f"{path} has a vertex that is NaN or impossibly far away. Export it again.")
    vertices = vertices[:, [0, 2, 1]] if up == "y" else vertices * (1.0, -1.0, 1.0)
    vertices, faces = np.unique(vertices, axis=0, return_inverse=True)
    return Mesh(vertices, faces.reshape(-1, 3)[:, ::-1].astype(np.int64))
