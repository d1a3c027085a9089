"""A small picture of a mesh, drawn without OpenGL, for an asset that Unreal saved no thumbnail with."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from aimscope.geometry.shapes import Shape
from aimscope.geometry.transforms import Floats, cross_rows, rotation_matrix
from aimscope_app.render.models import ModelCache

_CAMERA_ROTATION = (-25.0, 35.0, 0.0)
_LIGHT = np.array([-0.55, -0.25, 0.8])
_GROUND = (52, 56, 64)
_CLAY = np.array([214, 208, 196])
_OVERSAMPLING = 2
_FILL = 0.86


def _triangles(shapes: Sequence[Shape], side: int) -> Floats:
    """Returns the corners of the shapes' faces as an (n, 3, 3) array, with no more detail than `side` pixels show."""
    models = ModelCache()
    placed = []
    for shape in shapes:
        model, scale = models.fitted(shape.kind, shape.size, shape.mesh)
        corners = model.for_size(side).mesh.corners() * scale
        placed.append(corners @ rotation_matrix(shape.rotation).T + shape.location)
    return np.concatenate(placed)


def sketch(shapes: Sequence[Shape], side: int) -> Image.Image | None:
    """Returns a square picture of some shapes in plain grey, seen from above a corner, or None if they have no size."""
    triangles = _triangles(shapes, side) if shapes else np.empty((0, 3, 3))
    if not len(triangles) or not np.ptp(triangles, axis=(0, 1)).any():
        return None
    seen = triangles @ rotation_matrix(_CAMERA_ROTATION)  # Depth, right and up.
    flat = seen[..., 1:] * (1, -1)
    low = flat.min(axis=(0, 1))
    high = flat.max(axis=(0, 1))
    size = side * _OVERSAMPLING
    pixels = (flat - (low + high) / 2) * (_FILL * size / max((high - low).max(), 1e-9)) + size / 2

    normals = cross_rows(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    lit = np.abs(normals @ _LIGHT) / np.maximum(np.linalg.norm(normals, axis=1), 1e-12)
    colors = ((0.4 + 0.6 * lit)[:, np.newaxis] * _CLAY).astype(int)

    picture = Image.new("RGB", (size, size), _GROUND)
    painter = ImageDraw.Draw(picture)
    for face in np.argsort(-seen[..., 0].mean(axis=1)):  # The farthest first.
        painter.polygon(pixels[face].ravel().tolist(), fill=tuple(colors[face].tolist()))
    return picture.reduce(_OVERSAMPLING)
