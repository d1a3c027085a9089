"""The colours of what has none of its own: light walls over a darker floor, and a stronger colour for each prop.

A colour depends only on the thing's own mesh or size, so no other edit of a level changes it in a picture.
"""

import zlib

import numpy as np

from aimscope.geometry.transforms import Floats, Ints
from aimscope.scene.actors import Geometry

PROP, BUILDING, TERRAIN, PAINTED_BUILDING = range(4)
"""The roles of a draw item. The shader darkens a building's floors, and bares a terrain's steep slopes.

A painted building keeps the colour that its scene gives it. A plan still cuts it as a wall.
"""

_BUILDINGS = np.array(
    [
        (0.82, 0.79, 0.72, 1.0),
        (0.7, 0.75, 0.8, 1.0),
        (0.8, 0.72, 0.66, 1.0),
        (0.73, 0.77, 0.7, 1.0),
        (0.77, 0.76, 0.77, 1.0),
        (0.82, 0.76, 0.62, 1.0),
        (0.74, 0.72, 0.8, 1.0),
    ]
)
_PROP_CODES = (
    "8c6242 b58d5e cdb583 a3584a c9897a 74494c 8f9455 5e7f52 93b287 4f8580 8ab5b3 4f6c96 88a0c9 7b6c9c b08fae 6b7079"
)
_PROPS = np.array([(*bytes.fromhex(code), 255) for code in _PROP_CODES.split()]) / 255
"""Any two are plain to tell apart, and none is as strong as the marks of a decision."""
_TERRAIN = (0.45, 0.54, 0.36, 1.0)
_BLOCKOUT_FOLDERS = ("/engine/basicshapes/", "/levelprototyping/", "/geometry/meshes/", "/startercontent/shapes/")
_SIZE_STEP_CM = 5.0
_SIZE_FACTORS = np.array((73_856_093, 19_349_663, 83_492_791))
_SCATTER = 2_654_435_761


def mesh_key(geometry: Geometry) -> int:
    """Returns the number that picks the colour of a geometry's mesh, or 0 if its size picks the colour.

    That is so if it names no mesh, or one of the shapes that stand for anything in a blockout.
    """
    package = (geometry.asset or "").partition(".")[0].lower()
    if not package or any(folder in package for folder in _BLOCKOUT_FOLDERS):
        return 0
    return zlib.crc32(package.encode("utf-8", "replace"))


def plain_colors(roles: Ints, mesh_keys: Ints, extents: Floats) -> Floats:
    """Returns a colour for each draw item, from its role, its `mesh_key` and its primitive's half extents."""
    size_keys = np.round(np.abs(extents).clip(max=1e6) / _SIZE_STEP_CM + 0.01).astype(np.int64) @ _SIZE_FACTORS
    keys = np.where(mesh_keys == 0, size_keys, mesh_keys) % 2**31
    keys = (keys * _SCATTER % 2**32) >> 12
    colors: Floats = np.where(
        (roles == BUILDING)[:, np.newaxis], _BUILDINGS[keys % len(_BUILDINGS)], _PROPS[keys % len(_PROPS)]
    )
    colors[roles == TERRAIN] = _TERRAIN
    return colors
