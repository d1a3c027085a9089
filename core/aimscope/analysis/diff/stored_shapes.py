"""A shape of triangles as a saved audit stores it: by its arrays in Base64, which is exact and quick at any size."""

import base64
from typing import Any

import numpy as np

from aimscope.files.values import to_rotator, to_vector
from aimscope.geometry.meshes import HeightGrid, Mesh
from aimscope.geometry.shapes import Shape, ShapeKind

_KEY = "storedShape"
_TYPES = ("<f4", "<f8", "<i4", "<i8", "<u2", "|b1")


def _array_json(array: np.ndarray, kind: str) -> dict[str, Any]:
    """Returns an array as the type `kind`, or as the one of half that size if this loses nothing."""
    stored = array.astype(kind)
    if kind in ("<f8", "<i8") and (stored.astype(f"{kind[:2]}4") == stored).all():
        stored = stored.astype(f"{kind[:2]}4")
    return {"type": stored.dtype.str, "shape": stored.shape, "data": base64.b64encode(stored.tobytes()).decode()}


def stored_shape_json(shape: Shape) -> dict[str, Any]:
    """Returns a shape of triangles as JSON. It serves as the `default` of `json.dumps`."""
    mesh = shape.mesh
    assert mesh is not None
    if isinstance(mesh, HeightGrid):
        holes = np.zeros(mesh.heights.shape, bool) if mesh.holes is None else mesh.holes
        arrays = {"heights": _array_json(mesh.heights, "<u2"), "holes": _array_json(holes, "|b1")}
    else:
        arrays = {"vertices": _array_json(mesh.vertices, "<f8"), "faces": _array_json(mesh.faces, "<i8")}
    placed = {"size": shape.size, "location": shape.location, "rotation": shape.rotation}
    return {
        _KEY: {**arrays, **placed, "doubleSided": shape.double_sided, "color": shape.color, "guessed": shape.guessed}
    }


def _read_array(written: dict[str, Any]) -> np.ndarray:
    if written["type"] not in _TYPES:
        raise ValueError(f"an array has the type {written['type']}")
    return np.frombuffer(base64.b64decode(written["data"]), written["type"]).reshape(written["shape"]).copy()


def _read_mesh(written: dict[str, Any]) -> Mesh:
    """Reads a mesh, and makes sure that compiled code can follow its indices. Raises ValueError."""
    if "heights" in written:
        heights = _read_array(written["heights"]).astype(np.uint16)
        holes = _read_array(written["holes"]).astype(bool)
        if not heights.shape == holes.shape == (len(heights), len(heights)) or len(heights) < 2:
            raise ValueError("a landscape's tile is not square")
        return HeightGrid(heights, holes if holes.any() else None)
    vertices = _read_array(written["vertices"])
    faces = _read_array(written["faces"])
    is_sound = vertices.shape[1:] == faces.shape[1:] == (3,) and faces.dtype.kind == "i" and np.isfinite(vertices).all()
    if not (is_sound and len(faces) and 0 <= faces.min() <= faces.max() < len(vertices)):
        raise ValueError("a mesh's faces do not fit its vertices")
    return Mesh(vertices, faces)


def with_stored_shapes(value: dict[str, Any]) -> dict[str, Any] | Shape:
    """Returns the Shape that a JSON object stores, or else that object. It serves as the hook of `json.loads`.

    Raises KeyError, TypeError or ValueError for one that is damaged.
    """
    if value.keys() != {_KEY}:
        return value
    written = value[_KEY]
    color = None
    if written["color"] is not None:
        red, green, blue, opacity = map(float, written["color"])
        color = (red, green, blue, opacity)
    return Shape(
        ShapeKind.TRIANGLES,
        to_vector(written["size"]),
        _read_mesh(written),
        bool(written["doubleSided"]),
        to_vector(written["location"]),
        to_rotator(written["rotation"]),
        color,
        bool(written["guessed"]),
    )
