"""Turns a World's primitives into draw items: one for each visual shape of each instance, with its colour."""

from typing import NamedTuple

import numpy as np

from aimscope.geometry.carried_boxes import BOX, CARRIED
from aimscope.geometry.growing import GrowingArray, concatenated_ranges, starts_of
from aimscope.geometry.shapes import Color
from aimscope.geometry.transforms import Floats, Ints, Transform, affine_matrices, pack_transforms
from aimscope.scene.world.world import World
from aimscope_app.render.material_table import MaterialTable
from aimscope_app.render.models import Model, ModelCache
from aimscope_app.render.plain_colors import mesh_key

_TEMPLATE = np.dtype([("model", "i8"), ("color", "f4", (4,)), ("has_own_color", "?"), ("first_material", "i8")])
_GEOMETRY = np.dtype([("first", "i8"), ("count", "i8"), ("is_volume", "?"), ("mesh_key", "i8")])
_OPAQUE: Color = (0.0, 0.0, 0.0, 1.0)
"""Stands in until an item is placed, and so gets its plain colour."""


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
    has_own_color: np.ndarray
    """Whether the scene gives `color`, or it is glass. Any other takes its material's colour, or a plain one."""
    first_material: Ints
    """Where its slots start in the maker's `materials`."""


class ItemMaker:
    """The maker of one World's draw items.

    It makes templates of each geometry once, one for each model, and copies them for the primitives with numpy.
    """

    def __init__(self, world: World) -> None:
        self._world = world
        self.model_cache = ModelCache()
        self.materials = MaterialTable()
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
        return NewItems(
            primitive=np.repeat(slot_of_copy, items_per_copy),
            first_of_instance=np.repeat(starts_of(items_per_copy), items_per_copy),
            model=self._templates.array["model"][templates],
            uses=uses,
            color=self._templates.array["color"][templates],
            has_own_color=self._templates.array["has_own_color"][templates],
            first_material=self._templates.array["first_material"][templates],
        )

    def _add_geometries(self) -> None:
        """Makes the templates of the geometries that the World has gained since the last call."""
        new = self._world.palette.geometries[self.geometries.count :]
        templates: list[tuple[int, Color, bool, int]] = []
        models: list[Model] = []
        transforms: list[Transform] = []
        counts = []
        for geometry in new:
            first = len(templates)
            shapes = () if geometry.unseen else geometry.visual
            first_material = self.materials.start_of(geometry.materials) if shapes else 0
            for shape in shapes:
                if sections := geometry.materials.sections_of(shape.mesh):
                    shape_models, scale = [self.model_cache.of_sections(sections)], shape.size
                else:
                    shape_models, scale = self.model_cache.all_of(shape, shape.size)
                color = shape.color or geometry.color
                transform = Transform(shape.location, shape.rotation, scale)
                for model in shape_models:
                    templates.append(
                        (self._index_of(model), color or _OPAQUE, bool(color), 0 if color else first_material)
                    )
                    models.append(model)
                    transforms.append(transform)
            counts.append(len(templates) - first)
        self._add_boxes(models, transforms)

        first_template = self._templates.append(np.array(templates, _TEMPLATE)).start
        geometries = np.zeros(len(new), _GEOMETRY)
        geometries["count"] = counts
        geometries["first"] = first_template + starts_of(geometries["count"])
        geometries["is_volume"] = [geometry.unseen and bool(geometry.collision) for geometry in new]
        geometries["mesh_key"] = [mesh_key(geometry) for geometry in new]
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
