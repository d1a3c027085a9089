"""Turns actors into rows of bodies. Each distinct set of primitives is packed once, and copied with numpy."""

from collections.abc import Sequence

import numpy as np

from aimscope.geometry.growing import concatenated_ranges, starts_of
from aimscope.geometry.packing import BodyRows, ShapeSet, SpacePacker
from aimscope.geometry.transforms import Ints, pack_transforms
from aimscope.scene.actors import Actor, Geometry
from aimscope.scene.channels import TRIGGER, channel_flags
from aimscope.scene.definitions.capability_types import UsedBy
from aimscope.scene.definitions.profiles import GATHERED_TYPES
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
    """Returns the flags that a primitive gets from its geometry, whichever actor has it."""
    profile = geometry.profile
    flags = 0
    if profile.object_type and geometry.gaps and any(gap.changes_answers for gap in geometry.gaps):
        flags |= HAS_GAP
    if not geometry.collision:
        return flags
    if profile.object_type in GATHERED_TYPES:
        flags |= GATHERED
    if profile.blocks_visibility:
        flags |= BLOCKS_SIGHT
    if profile.blocks_pawn:
        flags |= BLOCKS_PAWN
    if geometry.placeholder:
        flags |= PLACEHOLDER
    return flags | channel_flags(profile)


def _actor_flags(actor: Actor) -> list[int]:
    """Returns the flags that each of an actor's primitives gets from the actor."""
    if not (actor.capabilities or actor.gaps or actor.definition):
        return [0] * len(actor.primitives)
    target_indices = {capability.target for capability in actor.capabilities if capability.type.name != "Move"}
    ids_with_gaps = {gap.primitive for gap in actor.gaps if gap.changes_answers}
    shared = INTERACTABLE if actor.used_by is UsedBy.AIM else 0
    if None in ids_with_gaps:
        shared |= HAS_GAP
    flags = [shared] * len(actor.primitives)
    for index, primitive in enumerate(actor.primitives):
        if index in target_indices:
            flags[index] |= TARGET_MESH
        if primitive.id in ids_with_gaps:
            flags[index] |= HAS_GAP
    for index in actor.trigger_indices():
        flags[index] |= TRIGGER
    return flags


def _templates_of(actors: Sequence[Actor]) -> tuple[list[Actor], Ints]:
    """Returns one actor for each group that would get the same rows, and each actor's index among those templates."""
    keys = [(id(actor.primitives), id(actor.capabilities), id(actor.definition), id(actor.gaps)) for actor in actors]
    templates = dict(zip(keys, actors, strict=True))
    indices = dict(zip(templates, range(len(templates)), strict=True))
    return list(templates.values()), np.fromiter(map(indices.__getitem__, keys), np.int64, len(keys))


class GeometryPalette:
    """Each distinct Geometry object of a World. Its index in `geometries` is its row among the packed shape sets."""

    def __init__(self) -> None:
        self.geometries: list[Geometry] = []
        self._rows: dict[int, int] = {}
        self._flags: list[int] = []

    def copy(self) -> "GeometryPalette":
        """Returns a palette with the same geometries, which can grow without changing this one."""
        other = GeometryPalette()
        other.geometries = self.geometries.copy()
        other._rows = self._rows.copy()
        other._flags = self._flags.copy()
        return other

    def _pack(self, geometries: list[Geometry], packer: SpacePacker) -> list[int]:
        """Adds to `packer` the geometries that it lacks, and returns the row of each one's shape set."""
        by_identity = dict(zip(map(id, geometries), geometries, strict=True))
        new = [geometry for key, geometry in by_identity.items() if key not in self._rows]
        shape_sets = [ShapeSet(geometry.collision, geometry.bounds, geometry.instances) for geometry in new]
        first = packer.add_shape_sets(shape_sets)
        self._rows.update((id(geometry), row) for row, geometry in enumerate(new, first))
        self._flags += map(_geometry_flags, new)
        self.geometries += new
        return list(map(self._rows.__getitem__, map(id, geometries)))

    def body_rows(self, actors: Sequence[Actor], packer: SpacePacker) -> tuple[BodyRows, Ints]:
        """Returns the rows for the actors' primitives, ready for `packer.add_bodies`, and each actor's priority.

        Geometry that is new to the palette is added to it and to `packer`.
        """
        templates, used = _templates_of(actors)
        primitives = [primitive for actor in templates for primitive in actor.primitives]
        shape_sets = self._pack([primitive.geometry for primitive in primitives], packer)
        actor_flags = np.array([flag for actor in templates for flag in _actor_flags(actor)], np.int64)
        geometry_flags = np.array(list(map(self._flags.__getitem__, shape_sets)), np.int64)
        parents = np.array([-1 if primitive.parent is None else primitive.parent for primitive in primitives], np.int64)
        counts = np.array([len(actor.primitives) for actor in templates], np.int64)
        priorities = np.array([actor.priority for actor in templates], np.int64)
        rows = concatenated_ranges(starts_of(counts)[used], counts[used])
        bodies = BodyRows(
            counts=counts[used],
            parent=parents[rows],
            flags=(actor_flags | geometry_flags)[rows],
            local=pack_transforms(primitive.transform for primitive in primitives)[rows],
            shape_set=np.array(shape_sets, np.int64)[rows],
        )
        return bodies, priorities[used]
