"""Turns a World's primitives into draw items: one for each visual shape of each instance, with its colour."""

import colorsys
import zlib
from typing import NamedTuple

import numpy as np

from aimscope.geometry.carried_boxes import BOX, CARRIED
from aimscope.geometry.growing import GrowingArray, concatenated_ranges, starts_of
from aimscope.geometry.meshes import HeightGrid
from aimscope.geometry.shapes import Color
from aimscope.geometry.transforms import Floats, Ints, Transform, affine_matrices, pack_transforms
from aimscope.scene.actors import Actor, Geometry
from aimscope.scene.world.flags import INTERACTABLE
from aimscope.scene.world.world import World
from aimscope_app.render.models import Model, ModelCache

_TEMPLATE = np.dtype([("model", "i8"), ("color", "f4", (4,)), ("has_own_color", "?")])
_GEOMETRY = np.dtype([("first", "i8"), ("count", "i8"), ("is_volume", "?")])

_SCENERY: Color = (0.56, 0.58, 0.62, 1.0)
_TERRAIN: Color = (0.42, 0.47, 0.39, 1.0)
_INTERACTABLES: tuple[Color, ...] = (
    (0.72, 0.55, 0.38, 1.0),
    (0.42, 0.58, 0.72, 1.0),
    (0.52, 0.64, 0.46, 1.0),
    (0.7, 0.48, 0.46, 1.0),
    (0.58, 0.52, 0.7, 1.0),
    (0.72, 0.66, 0.42, 1.0),
)
# Warm and strong, since in a level each mesh has a tint of its own.
_INTERACTABLES_IN_A_LEVEL: tuple[Color, ...] = (
    (0.95, 0.58, 0.18, 1.0),
    (0.93, 0.72, 0.2, 1.0),
    (0.92, 0.45, 0.24, 1.0),
)
_SHADE_OF_NON_TARGETS = 0.72


def _scenery_color(geometry: Geometry, is_in_a_project: bool) -> Color:
    """Returns the colour of a geometry that has none of its own: grey, or in a project a tint for each asset."""
    if is_in_a_project and geometry.visual and isinstance(geometry.visual[0].mesh, HeightGrid):
        return _TERRAIN
    if not (is_in_a_project and geometry.asset):
        return _SCENERY
    package = geometry.asset.partition(".")[0].lower()
    hue, lightness, *_ = zlib.crc32(package.encode("utf-8", "replace")).to_bytes(4)
    # From green round to violet, which leaves the warm hues to what is interactable.
    return (*colorsys.hls_to_rgb(0.28 + 0.52 * hue / 255, 0.47 + 0.17 * lightness / 255, 0.13), 1.0)


def _interactable_colors(actor: Actor, is_in_a_project: bool) -> list[Color]:
    """Returns a colour for each primitive of an actor. Where some are target meshes, the others are darker."""
    palette = _INTERACTABLES_IN_A_LEVEL if is_in_a_project else _INTERACTABLES
    red, green, blue, _ = palette[zlib.crc32(actor.id.encode()) % len(palette)]
    target_meshes = {capability.target for capability in actor.capabilities} - {None}
    colors: list[Color] = []
    for index in range(len(actor.primitives)):
        shade = _SHADE_OF_NON_TARGETS if target_meshes and index not in target_meshes else 1.0
        colors.append((red * shade, green * shade, blue * shade, 1.0))
    return colors


class NewItems(NamedTuple):
    """Draw items as columns, in the order of their primitives."""

    primitive: Ints
    """The slot of each item's primitive."""
    first_of_instance: Ints
    """The index of the first item, among these, of the same instance."""
    model: Ints
    """Indices into the maker's `models`."""
    uses: np.ndarray
    """CARRIED rows, into the maker's `boxes`."""
    color: Floats


class ItemMaker:
    """The maker of one World's draw items.

    It makes templates of each geometry once, one for each model, and copies them for the primitives with numpy.
    """

    def __init__(self, world: World) -> None:
        self._world = world
        self.model_cache = ModelCache()
        self.models: list[Model] = []
        self.boxes = GrowingArray(BOX)
        """A row for each template: its model's box, and where that stands in the primitive."""
        self.geometries = GrowingArray(_GEOMETRY)
        self._model_indices: dict[Model, int] = {}
        self._templates = GrowingArray(_TEMPLATE)

    def items_of(self, slots: range) -> NewItems:
        """Returns the draw items of the primitives in a range of slots, and adds any models that they need."""
        self._add_geometries()
        shape_sets = self._world.frames.shape_sets
        set_indices = self._world.space.bodies["shape_set"][slots.start : slots.stop]
        geometries = self.geometries.array[set_indices]
        instance_counts = shape_sets["instances"][set_indices]

        # A primitive has a copy of its templates for each instance, or one copy if it is not instanced.
        copies = np.where(geometries["count"] > 0, np.maximum(instance_counts, 1), 0)
        items_per_copy = np.repeat(geometries["count"], copies)
        templates = concatenated_ranges(np.repeat(geometries["first"], copies), items_per_copy)
        slot_of_copy = np.repeat(np.arange(slots.start, slots.stop), copies)
        first_instances = np.where(instance_counts, shape_sets["first_instance"][set_indices], -1)
        instance_of_copy = concatenated_ranges(first_instances, copies)

        uses = np.empty(len(templates), CARRIED)
        uses["box"] = templates
        uses["instance"] = np.repeat(instance_of_copy, items_per_copy)
        items = NewItems(
            primitive=np.repeat(slot_of_copy, items_per_copy),
            first_of_instance=np.repeat(starts_of(items_per_copy), items_per_copy),
            model=self._templates.array["model"][templates],
            uses=uses,
            color=self._templates.array["color"][templates],
        )
        self._tint_interactables(slots, items, self._templates.array["has_own_color"][templates])
        return items

    def _add_geometries(self) -> None:
        """Makes the templates of the geometries that the World has gained since the last call."""
        new = self._world.palette.geometries[self.geometries.count :]
        templates: list[tuple[int, Color, bool]] = []
        models: list[Model] = []
        transforms: list[Transform] = []
        counts = []
        for geometry in new:
            first = len(templates)
            default_color = _scenery_color(geometry, self._world.scene.project is not None)
            shapes = () if geometry.unseen else geometry.visual
            for shape in shapes:
                shape_models, scale = self.model_cache.all_of(shape, shape.size)
                color = shape.color or geometry.color
                transform = Transform(shape.location, shape.rotation, scale)
                for model in shape_models:
                    templates.append((self._index_of(model), color or default_color, bool(color)))
                    models.append(model)
                    transforms.append(transform)
            counts.append(len(templates) - first)
        self._add_boxes(models, transforms)

        first_template = self._templates.append(np.array(templates, _TEMPLATE)).start
        geometries = np.zeros(len(new), _GEOMETRY)
        geometries["count"] = counts
        geometries["first"] = first_template + starts_of(geometries["count"])
        geometries["is_volume"] = [geometry.unseen and bool(geometry.collision) for geometry in new]
        self.geometries.append(geometries)

    def _index_of(self, model: Model) -> int:
        """Returns a model's index in `models`, to which it adds a new one."""
        if model not in self._model_indices:
            self._model_indices[model] = len(self.models)
            self.models.append(model)
        return self._model_indices[model]

    def _add_boxes(self, models: list[Model], transforms: list[Transform]) -> None:
        added = self.boxes.reserve(len(models))
        boxes = self.boxes.array[added]
        boxes["body_from_box"] = affine_matrices(pack_transforms(transforms))
        boxes["center"] = np.reshape([model.center for model in models], (-1, 3))
        boxes["half"] = np.reshape([model.half for model in models], (-1, 3))

    def _tint_interactables(self, slots: range, items: NewItems, has_own_color: np.ndarray) -> None:
        """Recolours, in place, the items of interactable actors that have no colour of their own."""
        world = self._world
        primitives = world.space.bodies[slots.start : slots.stop]
        flags = world.flags_when_present[slots.start : slots.stop]
        is_interactable = (flags & INTERACTABLE != 0) & (primitives["leaf"] >= 0)
        colors: list[Color] = []
        for owner in dict.fromkeys(primitives["owner"][is_interactable].tolist()):
            colors += _interactable_colors(world.actors[owner], world.scene.project is not None)
        tints = np.zeros((len(slots), 4))
        tints[is_interactable] = np.reshape(colors, (-1, 4))
        is_tinted = ~has_own_color & is_interactable[items.primitive - slots.start]
        items.color[is_tinted] = tints[items.primitive[is_tinted] - slots.start]
