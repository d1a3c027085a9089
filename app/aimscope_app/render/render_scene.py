"""Everything visible in a World, as one table with a row for each draw item."""

import numpy as np
from numpy.typing import DTypeLike

from aimscope.geometry.carried_boxes import CARRIED, place_boxes
from aimscope.geometry.growing import GrowingArray, concatenated_ranges
from aimscope.geometry.rays import MISS, ray_triangles
from aimscope.geometry.transforms import Floats, Ints, Vec3, as_vec3
from aimscope.navigation.camera import pawn_feet
from aimscope.navigation.start import BACKDROP_CM
from aimscope.progress import Progress
from aimscope.scene.world.flags import BLOCKS_PAWN, INTERACTABLE, PLACEHOLDER
from aimscope.scene.world.world import World
from aimscope_app.render.clusters import Clusters
from aimscope_app.render.draw_items import ItemMaker
from aimscope_app.render.models import TerrainPatch

_SHORTEST_WALL_CM = 220.0
_PREPARED_CM, _USUAL_FOCAL_PIXELS = 5000.0, 600.0
_COLUMNS: dict[str, DTypeLike] = {
    "primitive": "i8",
    "instance": "i8",
    "model": "i8",
    "_uses": CARRIED,
    "matrix": ("f8", (3, 4)),
    "_spheres": ("f8", (4,)),
    "color": ("f4", (4,)),
    "style": ("f4", (4,)),
    "is_slab": "?",
    "casts_shadow": "?",
}


class RenderScene:
    """The draw items of one World, which it follows. A visual shape stretches exactly, as a mesh does in the engine.

    Like the World's rows, items are only added. Those of a primitive that an edit has replaced are not shown.
    """

    primitive: Ints
    instance: Ints
    """The same number for the items of one instance of one primitive."""
    model: Ints
    _uses: np.ndarray
    _spheres: Floats
    matrix: Floats
    center: Floats
    radius: Floats
    """Of a sphere around it; minus infinity for a sky, which is not drawn."""
    color: Floats
    style: Floats
    is_slab: np.ndarray
    """Walls, floors and ceilings."""
    casts_shadow: np.ndarray

    def __init__(self, world: World) -> None:
        self.world, self._maker = world, ItemMaker(world)
        self.models, self.model_maker = self._maker.models, self._maker.model_maker
        self.is_in_a_project = world.scene.project is not None
        """Then far meshes are drawn coarser. Elsewhere they are not, so that approved pictures keep passing."""
        self.item_clusters, self.bounds_clusters = Clusters(), Clusters()
        self.has_volumes = False
        self._columns = {name: GrowingArray(dtype) for name, dtype in _COLUMNS.items()}
        self._primitive_count, self._revision = 0, world.revision
        self._hidden: tuple[object, np.ndarray] = (None, np.empty(0, bool))
        self._add_items()
        self.grid_height = self._grid_height()

    def is_volume(self, primitives: Ints) -> np.ndarray:
        """Which are only collision: triggers and invisible walls."""
        return np.asarray(self._maker.geometries.array["is_volume"][self.world.space.bodies["shape_set"][primitives]])

    def half_axes(self, rows: Ints | slice) -> Floats:
        """(n, 3, 3), whose columns span the turned box around each item."""
        return np.asarray(
            self.matrix[rows, :, :3] * self._maker.boxes.array["half"][self._uses["box"][rows], np.newaxis]
        )

    def _add_items(self) -> None:
        world, primitives = self.world, range(self._primitive_count, len(self.world.primitives))
        self._primitive_count, new = primitives.stop, self._maker.items_of(primitives)
        for name, column in self._columns.items():
            rows = column.reserve(len(new.model))
            setattr(self, name, column.used)
        self.center, self.radius = self._spheres[:, :3], self._spheres[:, 3]
        self.primitive[rows], self.model[rows], self._uses[rows] = new.primitive, new.model, new.uses
        self.color[rows], self.instance[rows] = new.color, rows.start + new.first_of_instance
        thin, middle, long = self._place(rows, self.matrix[rows], self._spheres[rows]).T
        flags = world.flags_when_present[new.primitive]
        is_terrain = np.array([isinstance(each, TerrainPatch) for each in self.models], bool)[new.model]
        self.is_slab[rows] = is_slab = (
            (flags & INTERACTABLE == 0) & (thin <= middle / 3) & (2 * long >= _SHORTEST_WALL_CM) & ~is_terrain
        )
        of_a_wall = np.zeros(len(is_slab), bool)
        of_a_wall[new.first_of_instance[is_slab]] = True
        of_a_wall = of_a_wall[new.first_of_instance]
        self.casts_shadow[rows] = ~of_a_wall & ~is_terrain & (new.color[:, 3] > 0.6)
        self.style[rows, 0] = flags & PLACEHOLDER != 0
        if self.is_in_a_project:
            # A room is often one mesh, and must not darken itself.
            self.casts_shadow[rows] &= thin < _SHORTEST_WALL_CM / 2
            self.radius[rows][(thin >= BACKDROP_CM) & (flags & BLOCKS_PAWN == 0)] = -np.inf
        else:  # A hand-built wall is often several boxes, whose edges would show as seams.
            self.style[rows, 1] = of_a_wall
        self.item_clusters.add(self.center[rows], np.maximum(self.radius[rows, np.newaxis], 0))
        bodies = world.space.bodies[primitives.start : primitives.stop]
        self.bounds_clusters.add(bodies["bounds_center"], bodies["bounds_extent"])
        self.has_volumes |= bool(self.is_volume(np.arange(primitives.start, primitives.stop)).any())

    def prepare_models(self, eye: Vec3, progress: Progress) -> None:
        """Works out now, off the UI thread, the vertices that the first frames will ask for."""
        rows = self.item_clusters.near(eye, _PREPARED_CM) if self.is_in_a_project else np.empty(0, np.int64)
        pixels = np.zeros(len(self.models))
        np.maximum.at(pixels, self.model[rows], self.pixel_radii(rows, eye, _USUAL_FOCAL_PIXELS))
        for number in np.flatnonzero(pixels).tolist():
            progress(number / len(self.models))
            if not isinstance(model := self.models[number].for_size(pixels[number]), TerrainPatch):
                _ = model.vertices

    def pixel_radii(self, rows: Ints, eye: Vec3, focal_pixels: float) -> Floats:
        radii = np.maximum(self.radius[rows], 0)
        return np.asarray(
            focal_pixels * radii / np.maximum(np.linalg.norm(self.center[rows] - eye, axis=1) - radii, 1.0)
        )

    def _grid_height(self) -> float:
        player = self.world.scene.player
        feet = pawn_feet(player, player.pose)[2]
        if self.world.scene.level:
            return feet
        zero_is_a_floor = feet > -50 and (self.center[:, 2] - self.radius).min(initial=np.inf) < 250
        return 0.0 if zero_is_a_floor or abs(feet) <= 50 else feet

    def follow_world(self) -> None:
        if self._revision == self.world.revision:
            return
        known = self._primitive_count
        if known != len(self.world.primitives):
            self._add_items()
        moved = np.array(
            [(each.start, len(each)) for each in self.world.moved_since(self._revision) if each.start < known], np.int64
        ).reshape(-1, 2)
        first, end = np.searchsorted(self.primitive, [moved[:, 0], moved.sum(axis=1)])
        rows, primitives = concatenated_ranges(first, end - first), concatenated_ranges(*moved.T)
        rows, bodies = rows[self.radius[rows] >= 0], self.world.space.bodies[primitives]
        matrices, spheres = np.empty((len(rows), 3, 4)), np.empty((len(rows), 4))
        self._place(rows, matrices, spheres)
        self.matrix[rows], self._spheres[rows] = matrices, spheres
        self.item_clusters.cover(rows, self.center[rows], self.radius[rows, np.newaxis])
        self.bounds_clusters.cover(primitives, bodies["bounds_center"], bodies["bounds_extent"])
        self._revision = self.world.revision

    def _place(self, rows: Ints | slice, matrices: Floats, spheres: Floats) -> Floats:
        """Fills those arrays. Gives each item's half lengths, shortest first."""
        halves, boxes = np.empty((len(spheres), 3)), self._maker.boxes.array
        place_boxes(self.world.frames, boxes, self.primitive[rows], self._uses[rows], matrices, spheres, halves)
        return halves

    def are_shown(self, primitives: Ints, hidden_actors: frozenset[str]) -> np.ndarray:
        if not hidden_actors:
            return np.asarray(self.world.present[primitives])
        if (subject := (hidden_actors, len(self.world.actors))) != self._hidden[0]:
            is_hidden = np.zeros(len(self.world.actors), bool)
            is_hidden[
                [self.world.actor_numbers[actor] for actor in hidden_actors if actor in self.world.actor_numbers]
            ] = True
            self._hidden = (subject, is_hidden)
        return np.asarray(
            ~self._hidden[1][self.world.space.bodies["owner"][primitives]] & self.world.present[primitives]
        )

    def items_of(self, primitives: range) -> Ints:
        return np.arange(*np.searchsorted(self.primitive, (primitives.start, primitives.stop)))

    def items_on_ray(self, among: Ints, origin: Vec3, direction: Vec3, length: float) -> list[tuple[float, int]]:
        """The distance to each item that the ray meets, and its row, nearest first."""
        offsets = self.center[among] - origin
        nearest = np.clip(offsets @ direction, 0, length)[:, np.newaxis] * direction
        near = among[np.linalg.norm(offsets - nearest, axis=1) <= self.radius[among]]
        # The nudge keeps an item that is scaled flat invertible.
        inverses = np.linalg.pinv(self.matrix[near, :, :3] + np.eye(3) * 1e-7)
        hits = []
        for row, inverse in zip(near.tolist(), inverses, strict=True):
            start, heading = as_vec3(inverse @ (origin - self.matrix[row, :, 3])), as_vec3(inverse @ direction)
            model = self.models[self.model[row]]
            reach = ray_triangles(model.tables, 0, start, heading, length, not model.regular)
            if reach != MISS and reach <= length:
                hits.append((reach, row))
        return sorted(hits)
