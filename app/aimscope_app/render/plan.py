"""Draws a level from straight above, cut through one storey, as an architect's plan is."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from OpenGL import GL

from aimscope.geometry.meshes import Mesh
from aimscope.geometry.transforms import Floats, Ints, Vec3
from aimscope_app.render import instances
from aimscope_app.render.gpu import Buffers, Framebuffer, Program
from aimscope_app.render.instances import Batch
from aimscope_app.render.models import Model, TerrainPatch
from aimscope_app.render.plain_colors import TERRAIN
from aimscope_app.render.render_scene import STYLE_HIDES_EDGES, STYLE_ROLE, RenderScene
from aimscope_app.render.storeys import CUT_CM, Storey

PAPER = (0.36, 0.4, 0.46)
INK = (0.09, 0.1, 0.13)
_FADE_UNDER_THE_STOREY = 0.72
_SMALLEST_PIXELS = 0.6
_SPECK_PIXELS = 3.0
"""An item of a smaller radius is a plain rectangle, so that thousands of meshes take one draw call."""
_WHOLE_TILE_QUAD_PIXELS = 3.0
_LEAST_QUAD_PIXELS = 2.8
_TILE_STRIDES = (1, 2, 4, 8, 16)
_MARGIN_CM = 10.0
_SPECK_CORNERS = np.array([(-1.0, -1.0, 0.0), (1.0, -1.0, 0.0), (1.0, 1.0, 0.0), (-1.0, 1.0, 0.0)])
_SPECK = Model(Mesh(_SPECK_CORNERS, np.array([(0, 1, 2), (0, 2, 3)])), regular=False)


class PlanArea(NamedTuple):
    """The part of a level that a plan shows. X goes to the right and Y down, as in Unreal's top view."""

    x: float
    y: float
    """With `x`, the point in the middle."""
    cm_per_pixel: float
    width: int
    height: int

    def pixels_of(self, points: ArrayLike) -> Floats:
        """Returns x and y in pixels from the top left, for one point of the world or for each of many."""
        offsets = np.asarray(points, float)[..., :2] - (self.x, self.y)
        return np.asarray(offsets / self.cm_per_pixel + (self.width / 2, self.height / 2))

    def point_at(self, x: float, y: float) -> tuple[float, float]:
        """Returns the X and the Y in the world that a pixel shows."""
        return self.x + (x - self.width / 2) * self.cm_per_pixel, self.y + (y - self.height / 2) * self.cm_per_pixel


class PlanParams(NamedTuple):
    """Everything that decides one picture of a plan."""

    render_scene: RenderScene
    area: PlanArea
    """In device pixels."""
    storey: Storey | None
    """None shows the level from the sky, with its roofs."""
    shows_materials: bool
    hidden: frozenset[str]
    pixel_ratio: float


def _items_in(plan: PlanParams) -> Ints:
    """Returns the shown items that may lie in the area and are large enough to be seen."""
    render_scene = plan.render_scene
    area = plan.area
    items = np.flatnonzero(render_scene.radius >= _SMALLEST_PIXELS * area.cm_per_pixel)
    half_size = np.array((area.width, area.height)) * area.cm_per_pixel / 2
    beyond = np.abs(render_scene.center[items, :2] - (area.x, area.y)) - half_size
    items = items[beyond.max(axis=1) <= render_scene.radius[items]]
    return np.asarray(items[render_scene.are_shown(render_scene.primitive[items], plan.hidden)])


def _specks(render_scene: RenderScene, items: Ints, extents: Floats, top: float) -> Batch:
    """Returns a level rectangle for each item, as large as its box and at the top of that, or else at `top`."""
    matrices = np.zeros((len(items), 3, 4))
    matrices[:, 0, 0] = extents[:, 0]
    matrices[:, 1, 1] = extents[:, 1]
    matrices[:, 2, 2] = 1.0
    matrices[:, :, 3] = render_scene.center[items]
    matrices[:, 2, 3] = np.minimum(matrices[:, 2, 3] + extents[:, 2], top)
    styles = render_scene.style[items]
    styles[:, STYLE_HIDES_EDGES] = 1.0
    return instances.batch(_SPECK, matrices, render_scene.color[items], styles)


def _batches(plan: PlanParams, items: Ints) -> list[Batch]:
    """Returns the batches that draw some items in as much detail as the plan's scale needs."""
    render_scene = plan.render_scene
    return instances.solids_at_sizes(render_scene, items, render_scene.radius[items] / plan.area.cm_per_pixel)


def _terrain(plan: PlanParams, patches: Ints) -> list[Batch]:
    """Returns the batches that draw some patches of landscape. From far off, each tile is drawn whole."""
    render_scene = plan.render_scene
    if not len(patches):
        return []
    quad_pixels = np.median(np.linalg.norm(render_scene.matrix[patches, :, 0], axis=1)) / plan.area.cm_per_pixel
    if quad_pixels > _WHOLE_TILE_QUAD_PIXELS:
        return _batches(plan, patches)
    stride = next((stride for stride in _TILE_STRIDES if stride * quad_pixels >= _LEAST_QUAD_PIXELS), _TILE_STRIDES[-1])
    tiles: dict[tuple[Model, int], int] = {}
    for item in patches.tolist():
        patch = render_scene.models[render_scene.model[item]]
        assert isinstance(patch, TerrainPatch)
        tiles[render_scene.model_cache.whole_tile(patch.grid, stride), int(render_scene.instance[item])] = item
    return [
        instances.batch(tile, render_scene.matrix[[item]], render_scene.color[item], render_scene.style[item])
        for (tile, _), item in tiles.items()
    ]


class PlanRenderer:
    """The shaders and surfaces that draw plans. Make it, and use it, with the context of its `buffers` current."""

    def __init__(self, buffers: Buffers, samples: int) -> None:
        self._buffers = buffers
        self._surfaces = Program("plan", "plan")
        self._cut_lines = Program("plan", "plan_cut", geometry="plan_cut")
        self._sampled = Framebuffer(samples)
        self._resolved = Framebuffer()

    def release(self) -> None:
        """Deletes everything that it holds on the GPU."""
        for holder in (self._surfaces, self._cut_lines, self._sampled, self._resolved):
            holder.release()

    def draw(self, plan: PlanParams) -> bytes:
        """Draws a plan, and returns its pixels as RGBA bytes with the top row first."""
        size = (plan.area.width, plan.area.height)
        self._sampled.bind(*size)
        GL.glDisable(GL.GL_BLEND)
        GL.glDisable(GL.GL_CULL_FACE)
        GL.glDepthMask(True)
        GL.glClearColor(*PAPER, 1.0)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        if len(items := _items_in(plan)):
            self._draw_items(plan, items)
        self._resolved.bind(*size)
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self._sampled.id)
        GL.glBlitFramebuffer(0, 0, *size, 0, 0, *size, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
        return self._resolved.pixels()

    def _draw_items(self, plan: PlanParams, items: Ints) -> None:
        """Draws the hills, then all that lies under the cut, and last the lines along the cut."""
        render_scene = plan.render_scene
        area = plan.area
        extents = render_scene.extents(items)
        bottoms = render_scene.center[items, 2] - extents[:, 2]
        tops = render_scene.center[items, 2] + extents[:, 2]
        cut = plan.storey.cut if plan.storey else float(tops.max()) + _MARGIN_CM
        origin = (area.x, area.y, cut - CUT_CM)
        is_terrain = render_scene.style[items, STYLE_ROLE] == TERRAIN
        is_glass = render_scene.color[items, 3] < 1
        is_speck = (render_scene.radius[items] < _SPECK_PIXELS * area.cm_per_pixel) & ~is_terrain
        is_seen = bottoms < cut
        is_a_model = is_seen & ~is_speck & ~is_terrain
        is_cut = is_a_model & (tops > cut)
        are_specks = is_seen & is_speck & ~is_glass

        across = (2 / (area.width * area.cm_per_pixel), 2 / (area.height * area.cm_per_pixel))
        depth_per_cm = 2 / (max(cut - float(bottoms.min()), 0.0) + _MARGIN_CM)
        shared = {"shows_materials": plan.shows_materials, "pixel_ratio": plan.pixel_ratio, "ink": INK}
        fade = _FADE_UNDER_THE_STOREY if plan.storey else 0.0

        # A hill is not cut away, and hides nothing: a cellar or a cave under it is still seen.
        GL.glDisable(GL.GL_DEPTH_TEST)
        self._surfaces.use(**shared, paper=PAPER, fade=fade, is_cut=False, scale=(*across, 0.0), depth_at_the_floor=0)
        self._draw_all(_terrain(plan, items[is_terrain & (tops > cut)]), origin)

        GL.glEnable(GL.GL_DEPTH_TEST)
        self._surfaces.use(scale=(*across, -depth_per_cm), depth_at_the_floor=CUT_CM * depth_per_cm - 1)
        self._draw_all(_terrain(plan, items[is_terrain & is_seen]), origin)
        self._draw_all([_specks(render_scene, items[are_specks], extents[are_specks], cut - 1)], origin)
        self._draw_all(_batches(plan, items[is_a_model & ~is_cut & ~is_glass]), origin)
        self._surfaces.use(is_cut=True)
        self._draw_all(_batches(plan, items[is_cut & ~is_glass]), origin)

        GL.glDisable(GL.GL_DEPTH_TEST)
        self._cut_lines.use(**shared, scale=(*across, 0.0), cut_height=CUT_CM, viewport=(area.width, area.height))
        self._draw_all(_batches(plan, items[is_cut & ~is_glass]) + _batches(plan, items[is_cut & is_glass]), origin)

    def _draw_all(self, batches: list[Batch], origin: Vec3) -> None:
        for batch in batches:
            self._buffers.draw(batch, origin)
