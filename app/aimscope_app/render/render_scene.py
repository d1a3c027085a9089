"""Everything visible in a World, as one table with a row for each draw item."""

import numpy as np
from numpy.typing import DTypeLike

from aimscope.game.pawn.camera import pawn_feet
from aimscope.game.pawn.start import BACKDROP_CM
from aimscope.geometry.carried_boxes import CARRIED, place_boxes
from aimscope.geometry.growing import GrowingArray, concatenated_ranges
from aimscope.geometry.rays import MISS, ray_triangles
from aimscope.geometry.transforms import Floats, Ints, Vec3, as_vec3
from aimscope.progress import Progress
from aimscope.scene.world.flags import BLOCKS_PAWN, INTERACTABLE, PLACEHOLDER
from aimscope.scene.world.world import World
from aimscope_app.render.clusters import Clusters
from aimscope_app.render.draw_items import ItemMaker, NewItems
from aimscope_app.render.models import TerrainPatch
from aimscope_app.render.plain_colors import BUILDING, PAINTED_BUILDING, PROP, TERRAIN, plain_colors

_SHORTEST_WALL_CM = 220.0
_PREPARED_CM = 5000.0
_USUAL_FOCAL_PIXELS = 600.0
_LEAST_OPACITY_FOR_A_SHADOW = 0.6
_NEAR_THE_GROUND_CM = 50.0
_HIGHEST_GROUND_CM = 250.0
_SMALLEST_ROOM_CM = 300.0
_STYLE_IS_PLACEHOLDER, STYLE_HIDES_EDGES, _STYLE_FIRST_MATERIAL, STYLE_ROLE = range(4)
"""The columns of `style` that the solids' shader reads."""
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

    Like the World's slots, items are only added. Those of a primitive that an edit has replaced are not shown.
    """

    primitive: Ints
    """The slot of each item's primitive, in ascending order."""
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
        self.world = world
        self._maker = ItemMaker(world)
        self.models = self._maker.models
        self.model_cache = self._maker.model_cache
        self.materials = self._maker.materials
        self.is_in_a_project = world.scene.project is not None
        """In a project, far meshes are drawn coarser. Elsewhere they are not, so approved pictures keep passing."""
        self.item_clusters = Clusters()
        self.bounds_clusters = Clusters()
        """The primitives, by their slots."""
        self.has_volumes = False
        self._columns = {name: GrowingArray(dtype) for name, dtype in _COLUMNS.items()}
        self._scales = GrowingArray(("f8", (3,)))
        """The scale of each primitive, as it was when its items were classified."""
        self._revision = world.revision
        self._is_hidden = np.empty(0, bool)
        """For each actor's slot. It is kept as long as `_is_hidden_for` holds."""
        self._is_hidden_for: object = None
        self._add_items()
        self.grid_height = self._grid_height()

    def is_volume(self, slots: Ints) -> np.ndarray:
        """Returns a mask of the given primitives that are only collision: triggers and invisible walls."""
        return np.asarray(self._maker.geometries.array["is_volume"][self.world.space.bodies["shape_set"][slots]])

    def half_axes(self, items: Ints | slice) -> Floats:
        """Returns a 3x3 matrix for each draw item, whose columns are the half axes of the turned box around it."""
        halves = self._maker.boxes.array["half"][self._uses["box"][items], np.newaxis]
        return np.asarray(self.matrix[items, :, :3] * halves)

    def extents(self, items: Ints) -> Floats:
        """Returns how far each draw item reaches from its centre along each axis of the world."""
        return np.asarray(np.abs(self.half_axes(items)).sum(axis=2))

    def _add_items(self) -> None:
        """Adds the items of the primitives that the World has gained since the last call."""
        slots = range(self._scales.count, len(self.world.primitives))
        self._scales.append(self.world.frames.placed["scale"][slots.start : slots.stop])
        new = self._maker.items_of(slots)
        items = self._grow_columns(len(new.model))
        self.primitive[items] = new.primitive
        self.model[items] = new.model
        self._uses[items] = new.uses
        self.instance[items] = items.start + new.first_of_instance
        half_lengths = self._place(items, self.matrix[items], self._spheres[items])
        self._classify(items, new, half_lengths)
        self.item_clusters.add(self.center[items], np.maximum(self.radius[items, np.newaxis], 0))
        primitives = self.world.space.bodies[slots.start : slots.stop]
        self.bounds_clusters.add(primitives["bounds_center"], primitives["bounds_extent"])
        self.has_volumes |= bool(self.is_volume(np.arange(slots.start, slots.stop)).any())

    def _grow_columns(self, count: int) -> slice:
        """Makes room for `count` more items in each column, and returns where they are."""
        for name, column in self._columns.items():
            added = column.reserve(count)
            setattr(self, name, column.used)
        self.center = self._spheres[:, :3]
        self.radius = self._spheres[:, 3]
        return added

    def _classify(self, items: slice, new: NewItems, half_lengths: Floats) -> None:
        """Works out which of the new items are walls, which cast shadows, and which are a sky."""
        thin, middle, long = half_lengths.T
        flags = self.world.flags_when_present[new.primitive]
        is_terrain = np.array([isinstance(model, TerrainPatch) for model in self.models], bool)[new.model]
        is_slab = (flags & INTERACTABLE == 0) & (thin <= middle / 3) & (2 * long >= _SHORTEST_WALL_CM) & ~is_terrain
        instance_has_a_slab = np.zeros(len(is_slab), bool)
        instance_has_a_slab[new.first_of_instance[is_slab]] = True
        of_a_wall = instance_has_a_slab[new.first_of_instance]
        self.is_slab[items] = is_slab
        self.casts_shadow[items] = ~of_a_wall & ~is_terrain & (new.color[:, 3] > _LEAST_OPACITY_FOR_A_SHADOW)
        self.style[items, _STYLE_IS_PLACEHOLDER] = flags & PLACEHOLDER != 0
        is_a_room = (2 * middle >= _SMALLEST_ROOM_CM) & (new.uses["instance"] < 0)  # A tree is as large.
        self._give_colors(items, new, np.select([is_terrain, of_a_wall | is_a_room], [TERRAIN, BUILDING], PROP))
        if self.is_in_a_project:
            # A room is often one mesh, and must not darken itself.
            self.casts_shadow[items] &= thin < _SHORTEST_WALL_CM / 2
            is_sky = (thin >= BACKDROP_CM) & (flags & BLOCKS_PAWN == 0)
            self.radius[items][is_sky] = -np.inf
        else:  # A hand-built wall is often several boxes, whose edges would show as seams.
            self.style[items, STYLE_HIDES_EDGES] = of_a_wall

    def _give_colors(self, items: slice, new: NewItems, roles: Ints) -> None:
        """Gives the new items their materials, and a plain colour to each that has no colour of its own."""
        frames = self.world.frames
        shape_sets = self.world.space.bodies["shape_set"][new.primitive]
        extents = frames.shape_sets["extent"][shape_sets] * frames.placed["scale"][new.primitive]
        plain = plain_colors(roles, self._maker.geometries.array["mesh_key"][shape_sets], extents)
        self.color[items] = np.where(new.has_own_color[:, np.newaxis], new.color, plain)
        is_painted = new.has_own_color & (roles == BUILDING)
        self.style[items, STYLE_ROLE] = np.where(is_painted, PAINTED_BUILDING, roles)
        self.style[items, _STYLE_FIRST_MATERIAL] = new.first_material

    def prepare_models(self, eye: Vec3, progress: Progress) -> None:
        """Computes and caches the vertices that a level's first frames from `eye` will need. Call it on a worker."""
        if not self.is_in_a_project:
            return
        items = self.item_clusters.near(eye, _PREPARED_CM)
        largest_pixels = np.zeros(len(self.models))
        np.maximum.at(largest_pixels, self.model[items], self.pixel_radii(items, eye, _USUAL_FOCAL_PIXELS))
        for index in np.flatnonzero(largest_pixels).tolist():
            progress(index / len(self.models))
            model = self.models[index].for_size(largest_pixels[index])
            if not isinstance(model, TerrainPatch):
                _ = model.vertices

    def pixel_radii(self, items: Ints, eye: Vec3, focal_pixels: float) -> Floats:
        """Returns the radius on the screen, in pixels, of each draw item's sphere as seen from `eye`."""
        radii = np.maximum(self.radius[items], 0)
        distances = np.linalg.norm(self.center[items] - eye, axis=1) - radii
        return np.asarray(focal_pixels * radii / np.maximum(distances, 1.0))

    def _grid_height(self) -> float:
        """Returns the height of the floor grid: 0 where a hand-built scene seems to stand there, else the feet's."""
        player = self.world.scene.player
        feet = pawn_feet(player, player.pose)[2]
        if self.world.scene.level:
            return feet
        lowest = (self.center[:, 2] - self.radius).min(initial=np.inf)
        zero_is_a_floor = feet > -_NEAR_THE_GROUND_CM and lowest < _HIGHEST_GROUND_CM
        return 0.0 if zero_is_a_floor or abs(feet) <= _NEAR_THE_GROUND_CM else feet

    def follow_world(self) -> None:
        """Brings the draw items up to date with the primitives that the World has gained or moved."""
        if self._revision == self.world.revision:
            return
        known = self._scales.count
        if known != len(self.world.primitives):
            self._add_items()
        moved = [(slots.start, len(slots)) for slots in self.world.moved_since(self._revision) if slots.start < known]
        starts, counts = np.array(moved, np.int64).reshape(-1, 2).T
        self._follow_moves(starts, counts)
        self._revision = self.world.revision

    def _follow_moves(self, starts: Ints, counts: Ints) -> None:
        """Places anew the items of some runs of slots, each given by its start and its length."""
        slots = concatenated_ranges(starts, counts)
        self._follow_scales(slots)
        first, end = np.searchsorted(self.primitive, [starts, starts + counts])
        items = concatenated_ranges(first, end - first)
        items = items[self.radius[items] >= 0]  # A sky stays undrawn.
        matrices = np.empty((len(items), 3, 4))
        spheres = np.empty((len(items), 4))
        self._place(items, matrices, spheres)
        self.matrix[items] = matrices
        self._spheres[items] = spheres
        self.item_clusters.cover(items, self.center[items], self.radius[items, np.newaxis])
        primitives = self.world.space.bodies[slots]
        self.bounds_clusters.cover(slots, primitives["bounds_center"], primitives["bounds_extent"])

    def _follow_scales(self, slots: Ints) -> None:
        """Classifies anew the items of those primitives whose scale has changed, since a prop may now be a wall."""
        scales = self.world.frames.placed["scale"][slots]
        known = self._scales.array.take(slots, axis=0)
        if scales.tobytes() == known.tobytes():
            return
        for slot in slots[(scales != known).any(axis=1)].tolist():
            items = slice(*np.searchsorted(self.primitive, (slot, slot + 1)))
            half_lengths = self._place(items, self.matrix[items], self._spheres[items])
            self._classify(items, self._maker.items_of(range(slot, slot + 1)), half_lengths)
        self._scales.array[slots] = scales

    def _place(self, items: Ints | slice, matrices: Floats, spheres: Floats) -> Floats:
        """Fills `matrices` and `spheres` for the items, and returns each item's half lengths, shortest first."""
        halves = np.empty((len(spheres), 3))
        boxes = self._maker.boxes.array
        place_boxes(self.world.frames, boxes, self.primitive[items], self._uses[items], matrices, spheres, halves)
        return halves

    def are_shown(self, slots: Ints, hidden_actors: frozenset[str]) -> np.ndarray:
        """Returns a mask of the given primitives that are in the world and belong to none of `hidden_actors`."""
        world = self.world
        if not hidden_actors:
            return np.asarray(world.present[slots])
        subject = (hidden_actors, len(world.actors))
        if subject != self._is_hidden_for:
            hidden_slots = [world.actor_slots[actor] for actor in hidden_actors if actor in world.actor_slots]
            self._is_hidden = np.zeros(len(world.actors), bool)
            self._is_hidden[hidden_slots] = True
            self._is_hidden_for = subject
        return np.asarray(~self._is_hidden[world.space.bodies["owner"][slots]] & world.present[slots])

    def items_of(self, slots: range) -> Ints:
        """Returns the indices of the draw items of the primitives in a range of slots."""
        first, end = np.searchsorted(self.primitive, (slots.start, slots.stop))
        return np.arange(first, end)

    def items_on_ray(self, among: Ints, origin: Vec3, direction: Vec3, length: float) -> list[tuple[float, int]]:
        """Returns the distance and the index of each draw item of `among` that a ray meets, nearest first."""
        offsets = self.center[among] - origin
        nearest = np.clip(offsets @ direction, 0, length)[:, np.newaxis] * direction
        near = among[np.linalg.norm(offsets - nearest, axis=1) <= self.radius[among]]
        # The nudge keeps an item that is scaled flat invertible.
        inverses = np.linalg.pinv(self.matrix[near, :, :3] + np.eye(3) * 1e-7)
        hits = []
        for item, inverse in zip(near.tolist(), inverses, strict=True):
            start = as_vec3(inverse @ (origin - self.matrix[item, :, 3]))
            heading = as_vec3(inverse @ direction)
            model = self.models[self.model[item]]
            distance = ray_triangles(model.tables, 0, start, heading, length, not model.regular)
            if distance != MISS and distance <= length:
                hits.append((distance, item))
        return sorted(hits)
