"""Turns a World's primitives into draw items: one for each visual shape of each instance."""

from typing import NamedTuple

import numpy as np

from aimscope.geometry.carried_boxes import BOX, CARRIED
from aimscope.geometry.growing import GrowingArray, concatenated_ranges, starts_of
from aimscope.geometry.transforms import Floats, Ints, Transform, affine_matrices, pack_transforms
from aimscope.scene.world.flags import INTERACTABLE
from aimscope.scene.world.world import World
from aimscope_app.render.colors import interactable_colors, scenery_color
from aimscope_app.render.models import Model, Models

_TEMPLATE = np.dtype([("model", "i8"), ("color", "f4", (4,)), ("has_own_color", "?")])
_GEOMETRY = np.dtype([("first", "i8"), ("count", "i8"), ("is_volume", "?")])


class NewItems(NamedTuple):
    """Draw items as columns, in the order of their primitives."""

    primitive: Ints
    first_of_instance: Ints
    """The first item, among these, of the same instance."""
    model: Ints
    uses: np.ndarray
    """CARRIED rows, into the maker's `boxes`."""
    color: Floats


class ItemMaker:
    """Lays each geometry of one World out once, and copies it for its primitives with numpy."""

    def __init__(self, world: World) -> None:
        self._world, self.model_maker = world, Models()
        self.models: list[Model] = []
        self.boxes = GrowingArray(BOX)
        """A row for each template: its model's box, and where that stands in the primitive."""
        self._numbers: dict[Model, int] = {}
        self._templates, self.geometries = GrowingArray(_TEMPLATE), GrowingArray(_GEOMETRY)

    def _add_geometries(self) -> None:
        world, transforms, counts, used = self._world, [], [], list[Model]()
        rows: list[tuple[object, ...]] = []
        new = world.palette.geometries[self.geometries.count :]
        for geometry in new:
            first, default = len(rows), scenery_color(geometry, world.scene.project is not None)
            for shape in () if geometry.unseen else geometry.visual:
                models, scale = self.model_maker.all_of(shape, shape.size)
                color = shape.color or geometry.color
                rows += [
                    (self._numbers.setdefault(model, len(self._numbers)), color or default, bool(color))
                    for model in models
                ]
                transforms += [Transform(shape.location, shape.rotation, scale)] * len(models)
                used += models
            counts.append(len(rows) - first)
        table, geometries = np.array(rows, _TEMPLATE), np.zeros(len(new), _GEOMETRY)
        added = self.boxes.reserve(len(used))
        boxes = self.boxes.array[added]
        boxes["body_from_box"] = affine_matrices(pack_transforms(transforms))
        boxes["center"], boxes["half"] = np.reshape([(each.center, each.half) for each in used], (-1, 2, 3)).swapaxes(
            0, 1
        )
        geometries["count"], geometries["is_volume"] = counts, [each.unseen and bool(each.collision) for each in new]
        geometries["first"] = self._templates.append(table).start + starts_of(geometries["count"])
        self.geometries.append(geometries)
        if len(self._numbers) > len(self.models):
            self.models += list(self._numbers)[len(self.models) :]

    def _tint_interactables(self, rows: range, primitive: Ints, color: Floats, is_free: np.ndarray) -> None:
        world, tints = self._world, np.zeros((len(rows), 4))
        is_marked = (world.flags_when_present[rows.start : rows.stop] & INTERACTABLE != 0) & (
            world.space.bodies["leaf"][rows.start : rows.stop] >= 0
        )
        owners = dict.fromkeys(world.space.bodies["owner"][rows.start : rows.stop][is_marked].tolist())
        is_in_a_project = world.scene.project is not None
        tints[is_marked] = np.reshape(
            [tint for owner in owners for tint in interactable_colors(world.actors[owner], is_in_a_project)], (-1, 4)
        )
        tinted = is_free & is_marked[primitive - rows.start]
        color[tinted] = tints[primitive[tinted] - rows.start]

    def items_of(self, rows: range) -> NewItems:
        self._add_geometries()
        frames, sets = self._world.frames, self._world.space.bodies["shape_set"][rows.start : rows.stop]
        geometries, instances = self.geometries.array[sets], frames.shape_sets["instances"][sets]
        copies = np.maximum(instances, 1) * (geometries["count"] > 0)
        counts = np.repeat(geometries["count"], copies)
        used = concatenated_ranges(np.repeat(geometries["first"], copies), counts)
        primitive = np.repeat(np.repeat(np.arange(rows.start, rows.stop), copies), counts)
        model, color, has_own_color = (
            self._templates.array[name][used] for name in ("model", "color", "has_own_color")
        )
        places = concatenated_ranges(np.where(instances, frames.shape_sets["first_instance"][sets], -1), copies)
        uses = np.empty(len(used), CARRIED)
        uses["box"], uses["instance"] = used, np.repeat(places, counts)
        self._tint_interactables(rows, primitive, color, ~has_own_color)
        return NewItems(primitive, np.repeat(starts_of(counts), counts), model, uses, color)
