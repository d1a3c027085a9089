"""Turns a World's primitives into draw items: one for each visual shape of each instance."""

from typing import NamedTuple

import numpy as np

from aimscope.geometry.growing import GrowingArray, concatenated_ranges, starts_of
from aimscope.geometry.transforms import Floats, Ints, Transform, affine_matrices, pack_transforms
from aimscope.scene.world.flags import INTERACTABLE
from aimscope.scene.world.world import World
from aimscope_app.render.colors import interactable_colors, scenery_color
from aimscope_app.render.models import Model, Models

_TEMPLATE = np.dtype([("model", "i8"), ("local", "f8", (3, 4)), ("color", "f8", (4,)), ("has_own_color", "?")])
_GEOMETRY = np.dtype([("first", "i8"), ("count", "i8"), ("is_volume", "?")])


class NewItems(NamedTuple):
    """Draw items as columns, in the order of their primitives."""

    primitive: Ints
    first_of_instance: Ints
    """The first item, among these, of the same instance."""
    model: Ints
    local: Floats
    """(n, 3, 4), from the model to the primitive."""
    color: Floats


def chained(outer: Floats, inner: Floats) -> Floats:
    """The product of (n, 3, 4) matrices."""
    product = outer[:, :, :3] @ inner
    product[:, :, 3] += outer[:, :, 3]
    return product


class ItemMaker:
    """Lays each geometry of one World out once, and copies it for its primitives with numpy."""

    def __init__(self, world: World) -> None:
        self._world, self.model_maker = world, Models()
        self.models: list[Model] = []
        self.model_boxes = GrowingArray(("f8", (2, 3)))
        self._numbers: dict[Model, int] = {}
        self._templates, self.geometries = GrowingArray(_TEMPLATE), GrowingArray(_GEOMETRY)

    def _add_geometries(self) -> None:
        world, transforms, counts = self._world, [], []
        rows: list[tuple[object, ...]] = []
        new = world.palette.geometries[self.geometries.count :]
        for geometry in new:
            first, default = len(rows), scenery_color(geometry, world.scene.project is not None)
            for shape in () if geometry.unseen else geometry.visual:
                models, scale = self.model_maker.all_of(shape, shape.size)
                color = shape.color or geometry.color
                rows += [
                    (self._numbers.setdefault(model, len(self._numbers)), 0.0, color or default, bool(color))
                    for model in models
                ]
                transforms += [Transform(shape.location, shape.rotation, scale)] * len(models)
            counts.append(len(rows) - first)
        table, geometries = np.array(rows, _TEMPLATE), np.zeros(len(new), _GEOMETRY)
        table["local"] = affine_matrices(pack_transforms(transforms))
        geometries["count"], geometries["is_volume"] = counts, [each.unseen and bool(each.collision) for each in new]
        geometries["first"] = self._templates.append(table).start + starts_of(geometries["count"])
        self.geometries.append(geometries)
        if len(self._numbers) > len(self.models):
            self.models += list(self._numbers)[len(self.models) :]
            self.model_boxes.append(
                np.array([(each.center, each.half) for each in self.models[self.model_boxes.count :]])
            )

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
        model, local, color, has_own_color = (
            self._templates.array[name][used] for name in ("model", "local", "color", "has_own_color")
        )
        if instances.any():
            places = np.repeat(concatenated_ranges(frames.shape_sets["first_instance"][sets], copies), counts)
            is_copy = instances[primitive - rows.start] > 0
            local[is_copy] = chained(affine_matrices(frames.instances.take(places[is_copy])), local[is_copy])
        self._tint_interactables(rows, primitive, color, ~has_own_color)
        return NewItems(primitive, np.repeat(starts_of(counts), counts), model, local, color)
