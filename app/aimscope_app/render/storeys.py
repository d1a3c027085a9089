"""Finds a level's storeys and its outline from its draw items. It casts no rays, so a city takes milliseconds."""

import math
from typing import NamedTuple

import numpy as np

from aimscope.geometry.meshes import Mesh
from aimscope.geometry.transforms import Floats, Ints, cross_rows
from aimscope.scene.world.flags import BLOCKS_PAWN
from aimscope_app.render.plain_colors import TERRAIN
from aimscope_app.render.render_scene import STYLE_ROLE, RenderScene

CUT_CM = 150.0
"""A storey is cut this far above its floor: over the furniture, and through doorways and windows."""
_SUNKEN_CM = 50.0
_LOWEST_CEILING_CM = 220.0
_LEAST_AREA_CM2 = 60_000.0
_LEAST_HALF_TILE_CM = 45.0
_LEAST_HALF_ROOM_CM = 140.0
_LEVEL_COSINE = math.cos(math.radians(3))
_HEIGHT_STEP_CM = 10.0
_BARE_ROOF_CM = 30.0
_GROUND_PER_LEVEL = 3.0
_FLAT = 0.05


class Storey(NamedTuple):
    """A floor of a level, with the range of heights that belong to it."""

    floor: float
    low: float
    high: float

    @property
    def cut(self) -> float:
        """Returns the height above which a plan of it shows nothing."""
        return self.floor + CUT_CM

    def holds(self, heights: Floats | float) -> np.ndarray:
        """Returns a mask of the heights that are on it. Where floors are close, a height may be on two."""
        return np.asarray((heights >= self.low) & (heights < self.high))


def _large_items(render_scene: RenderScene, least_radius: float) -> Ints:
    """Returns the items that are in the world and have at least a radius."""
    render_scene.follow_world()
    items = np.flatnonzero(render_scene.radius >= least_radius)
    return np.asarray(items[render_scene.are_shown(render_scene.primitive[items], frozenset())])


def _level_faces(mesh: Mesh, up: Floats) -> tuple[Floats, Floats]:
    """Returns the heights along `up` at which a mesh has faces that look that way, and their area at each."""
    corners = mesh.corners()
    normals = cross_rows(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1) / 2
    is_level = normals @ up > 2 * areas * _LEVEL_COSINE
    heights, groups = np.unique((corners[is_level, 0] @ up).round(2), return_inverse=True)
    return heights, np.bincount(groups, areas[is_level], len(heights)).astype(float)


def _floor_areas(render_scene: RenderScene, items: Ints) -> tuple[Floats, Floats]:
    """Returns the height and the area of the level surfaces of some items, which face up.

    Items with one model and one tilt share the look at its faces.
    """
    matrices = render_scene.matrix[items]
    stretches = np.linalg.norm(matrices[:, 2, :3], axis=1)
    ups = matrices[:, 2, :3] / np.maximum(stretches, 1e-9)[:, np.newaxis]
    area_scales = np.linalg.norm(cross_rows(matrices[:, 0, :3], matrices[:, 1, :3]), axis=1)
    kinds, kind_of_item = np.unique(
        np.column_stack([render_scene.model[items], ups.round(2) + 0.0]), axis=0, return_inverse=True
    )
    heights = [np.empty(0)]
    areas = [np.empty(0)]
    for kind, (model, *_) in enumerate(kinds):
        alike = np.flatnonzero(kind_of_item.ravel() == kind)
        own_heights, own_areas = _level_faces(render_scene.models[int(model)].mesh, ups[alike[0]])
        heights.append((np.outer(stretches[alike], own_heights) + matrices[alike, 2, 3:]).ravel())
        areas.append(np.outer(area_scales[alike], own_areas).ravel())
    return np.concatenate(heights), np.concatenate(areas)


def _floors_among(heights: Floats, areas: Floats) -> list[float]:
    """Returns the heights with the most area, in ascending order. No two are nearer than a cut is high."""
    steps, step_of_surface = np.unique((heights / _HEIGHT_STEP_CM).round(), return_inverse=True)
    totals = np.bincount(step_of_surface, areas, len(steps))
    means = np.bincount(step_of_surface, areas * heights, len(steps)) / np.maximum(totals, 1e-9)
    floors: list[float] = []
    # Of a ceiling's top and the equal floor that lies on it, the floor comes first.
    for step in np.lexsort((-means, -totals.round(-3))).tolist():
        if totals[step] >= _LEAST_AREA_CM2 and all(abs(means[step] - floor) >= CUT_CM for floor in floors):
            floors.append(float(means[step]))
    return sorted(floors)


def find_storeys(render_scene: RenderScene) -> list[Storey]:
    """Returns the storeys of a scene from the lowest up: the heights at which much level ground stops the pawn.

    A landscape is no storey, and neither is the topmost roof if nothing stands on it.
    """
    items = _large_items(render_scene, _LEAST_HALF_TILE_CM)
    extents = render_scene.extents(items)
    half_widths = extents[:, :2].min(axis=1)
    is_a_tile = (half_widths >= _LEAST_HALF_TILE_CM) & (extents[:, 2] <= half_widths / 4)
    is_solid = render_scene.world.flags_when_present[render_scene.primitive[items]] & BLOCKS_PAWN != 0
    is_built = render_scene.style[items, STYLE_ROLE] != TERRAIN
    may_be_a_floor = (is_a_tile | (half_widths >= _LEAST_HALF_ROOM_CM)) & is_solid & is_built
    floors = _floors_among(*_floor_areas(render_scene, items[may_be_a_floor]))
    if len(floors) > 1:
        tops = render_scene.center[items, 2] + extents[:, 2]
        is_on_top = render_scene.center[:, 2] > floors[-1]
        if tops.max() < floors[-1] + _BARE_ROOF_CM and not is_on_top.any():
            floors.pop()
    storeys = []
    for index, floor in enumerate(floors):
        low = floor - _SUNKEN_CM if index else -math.inf
        next_floor = floors[index + 1] if index + 1 < len(floors) else math.inf
        storeys.append(Storey(floor, low, max(next_floor - _SUNKEN_CM, floor + _LOWEST_CEILING_CM)))
    return storeys


def outline_of(render_scene: RenderScene) -> tuple[Floats, Floats] | None:
    """Returns the low and the high corner, in X and Y, of what a scene draws, or None if it draws nothing.

    A flat ground that reaches far beyond all that stands on it is left out.
    """
    items = _large_items(render_scene, _LEAST_HALF_TILE_CM)
    if len(items) < len(render_scene.radius) < 10_000:  # In a large level, small things decide nothing.
        items = _large_items(render_scene, 0.0)
    if not len(items):
        return None
    extents = render_scene.extents(items)
    lows = render_scene.center[items, :2] - extents[:, :2]
    highs = render_scene.center[items, :2] + extents[:, :2]
    half_widths = extents[:, :2].max(axis=1)
    is_flat = extents[:, 2] < _FLAT * extents[:, :2].min(axis=1)
    if not is_flat.all():
        half_size = (highs[~is_flat].max(axis=0) - lows[~is_flat].min(axis=0)).max() / 2
        is_kept = ~is_flat | (half_widths <= _GROUND_PER_LEVEL * half_size)
        lows, highs = lows[is_kept], highs[is_kept]
    return lows.min(axis=0), highs.max(axis=0)
