"""The tables that the audit keeps of a World: its targets, and what is seen of it."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from aimscope.analysis.audit.detectors import OF_A_TARGET, OPAQUE, SEEN, AuditContext, TargetRecord
from aimscope.analysis.audit.survey import KEPT_VIEW, MOST_KEPT_VIEWS
from aimscope.files.gc_pause import gc_paused
from aimscope.game.gameplay.capability_selection import focus_slot
from aimscope.game.gameplay.server import server_range_cm
from aimscope.game.pawn.ground import terrain_of
from aimscope.game.routes.doors import DoorState, PosedWorlds
from aimscope.game.routes.targets import Target, is_opaque, target_for
from aimscope.game.targeting.scores import Parameters, ResolveContext
from aimscope.geometry.packing import BodyRows, ShapeSet, SpacePacker
from aimscope.geometry.raycast import raycast
from aimscope.geometry.shapes import Shape
from aimscope.geometry.tables import Space
from aimscope.geometry.transforms import IDENTITY, Ints, Vec3, pack_transforms
from aimscope.scene.actors import Actor, Geometry, Name
from aimscope.scene.definitions.capability_types import UsedBy
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import World


def is_target(actor: Actor) -> bool:
    """Tells whether an actor has a capability that the player can interact with."""
    return actor.interactable and any(capability.type.interactable for capability in actor.capabilities)


def _seen_flags(geometry: Geometry) -> int:
    """Returns SEEN for a geometry that is drawn, with OPAQUE if none of its shapes is translucent, and otherwise 0."""
    if geometry.unseen:
        return 0
    return SEEN | OPAQUE if is_opaque(geometry) else SEEN


def _opaque_part(geometry: Geometry) -> list[Shape]:
    """Returns the shapes that hide things in a geometry that also has glass, as a glazed door does. Else, none."""
    if geometry.unseen or is_opaque(geometry):
        return []
    return geometry.opaque_visual


def _add_opaque_parts(seen: SpacePacker, world: World) -> Ints:
    """Adds an OPAQUE body for each primitive that is only partly glass, and returns those primitives' slots.

    The new bodies follow the World's own in that order. Each is given its primitive's owner once it is placed.
    """
    geometries = world.palette.geometries
    parts = {index: shapes for index, geometry in enumerate(geometries) if (shapes := _opaque_part(geometry))}
    bodies = world.space.bodies[: len(world.primitives)]
    slots = np.flatnonzero(np.isin(bodies["shape_set"], list(parts)))
    if len(slots):
        shape_sets = [ShapeSet(shapes, geometries[at].bounds, geometries[at].instances) for at, shapes in parts.items()]
        rows = seen.add_shape_sets(shape_sets) + np.searchsorted(list(parts), bodies["shape_set"][slots])
        no_parents = np.full(len(slots), -1)
        flags = np.full(len(slots), OPAQUE)
        new = BodyRows(np.array([len(slots)]), no_parents, flags, world.frames.placed[slots], rows)
        seen.add_bodies(np.array([len(world.actors)]), new)
    return slots


def _pack_seen(world: World, is_target_actor: np.ndarray) -> tuple[SpacePacker, Ints]:
    """Packs the visual shapes of a World, each primitive at its own slot. `is_target_actor` is by the actor's slot.

    Also returns the slots of the primitives that are partly glass, whose opaque parts follow as bodies of their own.
    """
    count = len(world.primitives)
    bodies = world.space.bodies[:count]
    geometries = world.palette.geometries
    flags_of_geometry = np.array([_seen_flags(geometry) for geometry in geometries], np.int64)
    is_of_a_target = is_target_actor[bodies["owner"]]
    flags = flags_of_geometry[bodies["shape_set"]] | np.where(is_of_a_target, OF_A_TARGET, 0)

    # A bare volume hides nothing, but bounds that were set by hand are still measured against it.
    measured = set(bodies["shape_set"][is_of_a_target].tolist())
    shape_sets = []
    for index, geometry in enumerate(geometries):
        has_shapes = flags_of_geometry[index] or (index in measured and geometry.has_own_bounds)
        shape_sets.append(ShapeSet(geometry.visual if has_shapes else (), geometry.bounds, geometry.instances))
    seen = world.packer_for_looks()
    seen.add_shape_sets(shape_sets)

    # Every primitive hangs from an owner at the origin, and takes its place from the World.
    actor_count = len(world.actors)
    owners = np.arange(actor_count)
    all_owners = np.array(seen.add_owners(actor_count + 1))  # The last is for the opaque parts.
    seen["owner_local"][:] = seen["owner_placed"][:] = pack_transforms([IDENTITY])
    seen["order"][:actor_count] = world.space.order[:actor_count]
    counts = np.bincount(bodies["owner"], minlength=actor_count)
    no_parents = np.full(count, -1)
    seen.add_bodies(owners, BodyRows(counts, no_parents, flags, world.frames.placed[:count], bodies["shape_set"]))
    partly_glass = _add_opaque_parts(seen, world)
    seen.place(all_owners)
    seen["bodies"]["owner"][count : count + len(partly_glass)] = bodies["owner"][partly_glass]
    return seen, partly_glass


class AuditTables:
    """The targets of a World that has not been edited, and a second Space of its visual shapes."""

    @gc_paused()
    def __init__(self, world: World, settings: Settings) -> None:
        self.world = world
        self._settings = settings
        self.targets: list[Target] = []
        """One for each target mesh, and one for each interactable actor that has none."""
        self.records: list[TargetRecord] = []
        """The same targets in the same order, as compiled code takes them."""
        self._focus_of = np.full(len(world.primitives), -1)
        self._target_of = np.full(len(world.primitives), -1)
        is_target_actor = np.zeros(len(world.actors), bool)
        for actor_slot, actor in enumerate(world.actors):
            if actor.capabilities and actor.primitives and is_target(actor):
                is_target_actor[actor_slot] = True
                self._add_targets(actor_slot, actor)
        self._seen, self._partly_glass = _pack_seen(world, is_target_actor)
        self._revision = world.revision
        """The revision of the World that the visual shapes and the pivots are of."""

    def _add_targets(self, actor_slot: int, actor: Actor) -> None:
        """Adds a target for each of an actor's target meshes, or one for the whole actor if it has none."""
        world = self.world
        own = world.primitive_slots(actor.id)
        self._focus_of[own.start : own.stop] = [focus_slot(world, slot) for slot in own]
        meshes = {
            capability.target
            for capability in actor.capabilities
            if capability.type.interactable and capability.target is not None
        }
        names = [Name(actor.id, actor.primitives[mesh].id) for mesh in sorted(meshes)]
        if actor.used_by is UsedBy.TOUCH:
            names = []
        pivot = world.pivot(actor.id)
        for name in names or [Name(actor.id)]:
            target = target_for(world, name)
            index = len(self.targets)
            self._target_of[target.members] = index
            self.targets.append(target)
            self.records.append(TargetRecord(index, target.members, actor_slot, own.start, own.stop, pivot))

    @property
    def seen(self) -> Space:
        """Returns the Space of the visual shapes, in which each primitive has the slot that it has in the World."""
        return self._seen.space

    def cover_on(self, start: Vec3, direction: Vec3, length: float) -> int:
        """Returns the slot of the first primitive with something opaque on a ray, or -1. Glass hides nothing."""
        body, _ = raycast(self.seen, OPAQUE, start, direction, length)
        count = len(self._focus_of)
        return body if body < count else int(self._partly_glass[body - count])

    def target_of(self, slot: int) -> int:
        """Returns the index of the target that the primitive in a slot is a member of, or -1."""
        return int(self._target_of[slot])

    def mesh_of(self, slot: int) -> str | None:
        """Returns the id of the target mesh that the primitive in a slot belongs with, or None if there is none."""
        index = self.target_of(slot)
        return self.targets[index].name.primitive if index >= 0 else None

    def follow_world(self) -> None:
        """Moves the visual shapes and the targets' pivots to where they now are in the World."""
        world = self.world
        for slots in world.moved_since(self._revision):
            rows = slice(slots.start, slots.stop)
            self._seen["local"][rows] = world.frames.placed[rows]
            self._seen.place_bodies(slots)
            self._follow_opaque_parts(slots)
            for index in set(self._target_of[rows].tolist()) - {-1}:
                self.records[index] = self.records[index]._replace(pivot=world.pivot(self.targets[index].name.actor))
        self._revision = world.revision

    def _follow_opaque_parts(self, slots: range) -> None:
        """Moves the opaque parts of those primitives in a range of slots that are partly glass."""
        first, end = np.searchsorted(self._partly_glass, (slots.start, slots.stop)).tolist()
        if first < end:
            rows = range(len(self._focus_of) + first, len(self._focus_of) + end)
            self._seen["local"][rows.start : rows.stop] = self.world.frames.placed[self._partly_glass[first:end]]
            self._seen.place_bodies(rows)

    def for_copy(self, world: World) -> "AuditTables":
        """Returns tables of their own for a copy of the World, which `follow_world` then keeps in step with it."""
        other = copy.copy(self)
        other.world = world
        other.records = self.records.copy()
        other._seen = self._seen.copy()
        return other

    def new_context(self) -> AuditContext:
        """Returns the tables as compiled code takes them, with new room to work in. Each thread needs its own."""
        return AuditContext(
            ResolveContext.of(self.world),
            terrain_of(self.world),
            self._seen.space,
            self._focus_of,
            self._target_of,
            Parameters.of(self._settings),
            server_range_cm(self._settings),
            np.empty(MOST_KEPT_VIEWS, KEPT_VIEW),
        )


class PosedTables:
    """Lends the tables of one World with its doors in any state. Any number of threads may borrow at once."""

    def __init__(self, tables: AuditTables, worlds: PosedWorlds) -> None:
        self.as_loaded = tables
        self._worlds = worlds
        self._of_world = {tables.world: tables}
        """A copy of the World has one borrower at a time, and so have its tables."""

    @contextmanager
    def with_doors(self, state: DoorState) -> Iterator[AuditTables]:
        """Lends the tables of the World with its doors in `state`, to be read only inside the `with` block."""
        with self._worlds.with_doors(state) as world:
            if world not in self._of_world:
                self._of_world[world] = self.as_loaded.for_copy(world)
            if state:
                self._of_world[world].follow_world()
            yield self._of_world[world]
