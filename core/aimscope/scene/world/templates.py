"""Turns actors into rows of bodies. Each distinct set of primitives is packed once, and copied with numpy."""

from collections.abc import Sequence

import numpy as np

from aimscope.definitions.profiles import GATHERED_TYPES
from aimscope.geometry.growing import concatenated_ranges, starts_of
from aimscope.geometry.packing import BodyRows, ShapeSet, SpacePacker
from aimscope.geometry.transforms import Ints, pack_transforms
from aimscope.scene.actors import Actor, Geometry
from aimscope.scene.world.flags import (
    BLOCKS_PAWN,
    BLOCKS_SIGHT,
    GATHERED,
    HAS_GAP,
    INTERACTABLE,
    PLACEHOLDER,
    TARGET_MESH,
)


def _geometry_flags(geometry: Geometry) -> int:
    profile = geometry.profile
    has_gap = (
        HAS_GAP if profile.object_type and geometry.gaps and any(gap.changes_answers for gap in geometry.gaps) else 0
    )
    if not geometry.collision:
        return has_gap
    return (
        GATHERED * (profile.object_type in GATHERED_TYPES)
        | BLOCKS_SIGHT * profile.blocks_visibility
        | BLOCKS_PAWN * profile.blocks_pawn
        | PLACEHOLDER * geometry.placeholder
        | has_gap
    )


def _actor_flags(actor: Actor) -> list[int]:
    if not (actor.capabilities or actor.gaps or actor.definition):
        return [0] * len(actor.primitives)
    targets, shared = {capability.target for capability in actor.capabilities}, INTERACTABLE * actor.interactable
    gaps = {gap.primitive for gap in actor.gaps if gap.changes_answers}
    return [
        shared | TARGET_MESH * (i in targets) | HAS_GAP * (None in gaps or primitive.id in gaps)
        for i, primitive in enumerate(actor.primitives)
    ]


class GeometryPalette:
    """Each distinct Geometry of a World. Its place in `geometries` is its row among the packed shape sets."""

    def __init__(self) -> None:
        self.geometries: list[Geometry] = []
        self._rows: dict[int, int] = {}
        self._flags: list[int] = []

    def copy(self) -> "GeometryPalette":
        other = GeometryPalette()
        other.geometries, other._rows, other._flags = self.geometries.copy(), self._rows.copy(), self._flags.copy()
        return other

    def _pack(self, geometries: list[Geometry], packer: SpacePacker) -> list[int]:
        new = [
            each
            for key, each in dict(zip(map(id, geometries), geometries, strict=True)).items()
            if key not in self._rows
        ]
        first = packer.add_shape_sets([ShapeSet(each.collision, each.bounds, each.instances) for each in new])
        self._rows.update((id(each), row) for row, each in enumerate(new, first))
        self._flags += map(_geometry_flags, new)
        self.geometries += new
        return list(map(self._rows.__getitem__, map(id, geometries)))

    def body_rows(self, actors: Sequence[Actor], packer: SpacePacker) -> tuple[BodyRows, Ints]:
        """The bodies of those actors, and each actor's priority. Geometry that is new goes into `packer`."""
        keys = [(id(each.primitives), id(each.capabilities), id(each.definition), id(each.gaps)) for each in actors]
        templates = dict(zip(keys, actors, strict=True))
        numbers = dict(zip(templates, range(len(templates)), strict=True))
        used = np.fromiter(map(numbers.__getitem__, keys), np.int64, len(keys))
        primitives = [primitive for actor in templates.values() for primitive in actor.primitives]
        sets = self._pack([primitive.geometry for primitive in primitives], packer)
        own_flags = np.array([flag for actor in templates.values() for flag in _actor_flags(actor)], np.int64)
        parents = np.array([-1 if each.parent is None else each.parent for each in primitives], np.int64)
        counts = np.array([len(actor.primitives) for actor in templates.values()], np.int64)
        rows = concatenated_ranges(starts_of(counts)[used], counts[used])
        bodies = BodyRows(
            counts=counts[used],
            parent=parents[rows],
            flags=(own_flags | np.array(list(map(self._flags.__getitem__, sets)), np.int64))[rows],
            local=pack_transforms(primitive.transform for primitive in primitives)[rows],
            shape_set=np.array(sets, np.int64)[rows],
        )
        return bodies, np.array([actor.priority for actor in templates.values()], np.int64)[used]
