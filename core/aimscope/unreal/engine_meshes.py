"""The engine's own meshes that levels often use. They are in no project, so their shapes are written here."""

from collections.abc import Callable
from functools import cache

import numpy as np

from aimscope.definitions.objects import asset_key
from aimscope.geometry.meshes import convex_hull, unit_cylinder
from aimscope.geometry.shapes import Bounds, Shape, ShapeKind, tight_bounds
from aimscope.scene.actors import Geometry

_FIFTY = (50.0, 50.0, 50.0)


@cache
def _cone() -> Shape:
    rim = unit_cylinder().vertices
    return Shape(ShapeKind.HULL, mesh=convex_hull(np.vstack([(0.0, 0.0, 1.0), rim[rim[:, 2] < 0]]) * 50))


_SHAPES: dict[str, Callable[[], Shape]] = {
    "/engine/basicshapes/cube": lambda: Shape(ShapeKind.BOX, _FIFTY),
    "/engine/basicshapes/sphere": lambda: Shape(ShapeKind.SPHERE, _FIFTY),
    "/engine/basicshapes/cylinder": lambda: Shape(ShapeKind.HULL, _FIFTY, unit_cylinder()),
    "/engine/basicshapes/cone": _cone,
    "/engine/basicshapes/plane": lambda: Shape(ShapeKind.BOX, (50.0, 50.0, 0.05)),
    "/engine/maptemplates/sm_template_map_floor": lambda: Shape(
        ShapeKind.BOX, (500.0, 500.0, 25.0), location=(0.0, 0.0, -25.0)
    ),
}
ASSUMED_COLLISION = ("/engine/basicshapes/cone", "/engine/basicshapes/plane")


def engine_mesh(asset: str) -> Geometry | None:
    key = asset_key(asset)
    if key == "/engine/enginesky/sm_skysphere":
        return Geometry(bounds=Bounds(extent=(4096.0, 4096.0, 4096.0)), asset=asset)
    if key not in _SHAPES:
        return None
    shapes = (_SHAPES[key](),)
    bounds = Bounds(extent=(50.0, 50.0, 0.0)) if key.endswith("plane") else tight_bounds(shapes)
    return Geometry(shapes, (*shapes,), bounds, asset=asset)
