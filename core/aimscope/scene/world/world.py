"""The World: a scene laid out as arrays under a BVH, with primitives that can move."""

import copy
import weakref
from collections.abc import Iterable, Sequence
from itertools import chain, takewhile
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from aimscope.files.gc_pause import gc_paused
from aimscope.geometry.growing import GrowingArray
from aimscope.geometry.packing import SpacePacker
from aimscope.geometry.transforms import (
    IDENTITY,
    Floats,
    Ints,
    Transform,
    Vec3,
    as_vec3,
    pack_transforms,
    rotation_matrix,
    unpack_transform,
)
from aimscope.scene.actors import Actor, Name, Primitive
from aimscope.scene.channels import TRIGGER
from aimscope.scene.delta import SceneDelta
from aimscope.scene.hierarchy import parents_first
from aimscope.scene.model import Scene
from aimscope.scene.world.flags import TARGET_MESH
from aimscope.scene.world.templates import GeometryPalette

_ALWAYS_PATCHED = 2000
"""Primitives in a change. A larger one is patched in only if it is a small share of the World."""
_PATCHED_SHARE = 50
"""A change of up to one primitive in this many is a small share."""
_ALWAYS_TOLERATED_UNUSED = 10 * _ALWAYS_PATCHED
"""Slots that edits have left unused. Beyond these, there may be as many unused slots as used ones."""


class PrimitiveRef(NamedTuple):
    """One primitive of one actor. `slot` counts among all the World's primitives."""

    actor: str
    primitive: str
    slot: int

    def __str__(self) -> str:
        return f"{self.actor}/{self.primitive}"

    @property
    def name(self) -> Name:
        """Returns the ids of the actor and the primitive, which hold in any World of the scene."""
        return Name(self.actor, self.primitive)

    def answers_to(self, name: Name) -> bool:
        """Tells whether `name` names this primitive, or its actor as a whole."""
        return self.actor == name.actor and name.primitive in (None, self.primitive)


class World:
    """The arrays of one scene. One thread owns it; another may read it, and must drop its answer if `revision` moves.

    An actor and a primitive each keep their slot for as long as they are in the scene. A slot does not say where the
    actor stands in the scene's list. An actor that leaves during play keeps its slots, with their flags cleared.
    """

    @gc_paused()
    def __init__(self, scene: Scene, whole: "World | None" = None) -> None:
        """Lays a scene out. If it is a piece of the World `whole`, it shares the meshes that are packed for that."""
        self.scene = scene
        self.actors: list[Actor] = []
        """By slot. Those that an edit has removed are still here, but not in `actor_slots`."""
        self.actor_slots: dict[str, int] = {}
        self.primitives: list[Primitive] = []
        """By slot."""
        self.palette = GeometryPalette()
        self.absent: frozenset[str] = frozenset()
        """The actors that have slots, but are not in the present run of the game."""
        self.revision = 0
        """Goes up whenever anything moves, comes or goes."""
        self.trigger_flag = 0
        """TRIGGER if any primitive has had that flag. Otherwise it is 0, which spares a resolve the search."""
        self._packer: SpacePacker = whole._packer.sharing_meshes() if whole else SpacePacker()
        self._looks: list[weakref.ref[SpacePacker]] = whole._looks if whole else []
        """At most one packer of visual shapes, which a whole and its pieces share for as long as it is in use."""
        self._priorities = GrowingArray("i8")
        self._flags = GrowingArray("i8")
        self._present = GrowingArray(bool)
        self._children: dict[str, frozenset[str]] = {}
        self._dropped: frozenset[str] = frozenset()
        """Actors that some run has spawned."""
        self._moved_at: dict[range, int] = {}
        """The revision at which each run of primitives last moved, oldest first."""
        self._patch(SceneDelta(added=scene.actors))
        self.space.order[: len(scene.actors)] = np.arange(len(scene.actors))

    def copy(self) -> "World":
        """Returns a World in the same state and with the same slots. Changing either leaves the other as it is.

        The two share the tables that nothing changes, such as the meshes' triangles.
        """
        other = copy.copy(self)
        other.actors = self.actors.copy()
        other.actor_slots = self.actor_slots.copy()
        other.primitives = self.primitives.copy()
        other.palette = self.palette.copy()
        other._packer = self._packer.copy()
        other._priorities = self._priorities.copy()
        other._flags = self._flags.copy()
        other._present = self._present.copy()
        other._children = self._children.copy()
        other._moved_at = self._moved_at.copy()
        other._publish()
        return other

    def packer_for_looks(self) -> SpacePacker:
        """Returns an empty packer for a Space of visual shapes, which shares whatever is packed already."""
        lender = self._looks[0]() if self._looks else None
        if lender is not None:
            return lender.sharing_meshes()
        packer = self._packer.for_looks()
        self._looks[:] = [weakref.ref(packer)]
        return packer

    # Actors

    def holds(self, actor_id: str) -> bool:
        """Tells whether an actor is in the World at present: known to it, and not taken away during play."""
        return actor_id in self.actor_slots and actor_id not in self.absent

    def actor(self, actor_id: str) -> Actor:
        """Returns the actor with an id, even if it is absent. Raises KeyError if the World does not know it."""
        return self.actors[self.actor_slots[actor_id]]

    def present_actors(self) -> list[Actor]:
        """Returns the actors that are not absent: the scene's in its order, then those that were dropped in play."""
        actors = [*self.scene.actors, *self.dropped_actors()]
        if not self.absent:
            return actors
        return [actor for actor in actors if actor.id not in self.absent]

    def dropped_actors(self) -> list[Actor]:
        """Returns the actors that any run of the game has spawned, absent or not, in the order of their spawning."""
        names = sorted(self._dropped, key=lambda name: (self.space.order[self.actor_slots[name]], name))
        return [self.actor(name) for name in names]

    def attached_to(self, actor_id: str) -> frozenset[str]:
        """Returns the ids of the actors that are attached directly to an actor or to one of its primitives."""
        return self._children.get(actor_id, frozenset())

    def descendants(self, actor_ids: Iterable[str]) -> list[str]:
        """Returns the ids of the actors that are attached to any of `actor_ids`, at any depth."""
        found: list[str] = []
        for name in self._children.keys() & actor_ids:
            found += self._children[name]
        for name in found:  # The list grows meanwhile.
            found += self._children.get(name, ())
        return found

    # Primitives

    def primitive_slots(self, actor_id: str) -> range:
        """Returns the slots of an actor's primitives, in the actor's own order."""
        return self._packer.bodies_of(self.actor_slots[actor_id])

    def primitive_ref(self, slot: int) -> PrimitiveRef:
        """Returns a reference to the primitive in a slot."""
        return PrimitiveRef(self.actors[self.space.bodies["owner"][slot]].id, self.primitives[slot].id, slot)

    def primitives_named(self, name: Name) -> list[PrimitiveRef]:
        """Returns the primitive that `name` names, or all those of a bare actor. An absent actor has none."""
        if not self.holds(name.actor):
            return []
        refs = map(self.primitive_ref, self.primitive_slots(name.actor))
        return [ref for ref in refs if ref.answers_to(name)]

    def leading_primitive(self, name: Name) -> PrimitiveRef | None:
        """Returns the one primitive that stands for `name`, or None if it has none in the World.

        For a bare actor, that is its first target mesh, or else its first primitive.
        """
        return max(self.primitives_named(name), key=lambda ref: self.has_flag(ref.slot, TARGET_MESH), default=None)

    def has_flag(self, slot: int, flag: int) -> bool:
        """Tells whether the primitive in a slot has any bit of `flag`. That of an absent actor has no flags."""
        return bool(self.space.bodies["flags"][slot] & flag)

    # Where things are

    def pivot(self, actor_id: str) -> Vec3:
        """Returns the present location of an actor's origin in the world."""
        return as_vec3(self.frames.owner_placed[self.actor_slots[actor_id]]["location"])

    def transform_of(self, name: Name | None) -> Transform:
        """Returns the present world transform of an actor or a primitive. For None, it returns the identity."""
        if name is None:
            return IDENTITY
        index = self.actor(name.actor).primitive_index(name.primitive)
        if index is None:
            return unpack_transform(self.frames.owner_placed[self.actor_slots[name.actor]])
        return unpack_transform(self.frames.placed[self.primitive_slots(name.actor)[index]])

    def box_around(self, primitives: Sequence[PrimitiveRef]) -> tuple[Floats, Floats]:
        """Returns the low and the high corner of the world-aligned box around the bounds of one or more primitives."""
        bodies = self.space.bodies[[primitive.slot for primitive in primitives]]
        centers = bodies["bounds_center"]
        extents = bodies["bounds_extent"]
        return (centers - extents).min(axis=0), (centers + extents).max(axis=0)

    def middle_of(self, actor_id: str) -> Vec3:
        """Returns the centre of the box around the bounds of an actor's primitives. It must have some."""
        return as_vec3(np.mean(self.box_around(self.primitives_named(Name(actor_id))), axis=0))

    def moved_since(self, revision: int) -> list[range]:
        """Returns the slots of the primitives that have moved after `revision`, in runs that may overlap."""
        return list(takewhile(lambda slots: self._moved_at[slots] > revision, reversed(self._moved_at)))

    # Moves

    def move(self, primitive: PrimitiveRef, local: Transform) -> None:
        """Gives a primitive a new transform under its parent. Its descendants, attached actors and the BVH follow."""
        self.frames.local[primitive.slot] = (local.location, rotation_matrix(local.rotation), local.scale)
        self._follow(primitive)

    def move_as_in(self, original: "World", primitive: PrimitiveRef) -> None:
        """Gives a primitive exactly the transform under its parent that it has in the World that this is a copy of."""
        self.frames.local[primitive.slot] = original.frames.local[primitive.slot]
        self._follow(primitive)

    def move_actor(self, actor_id: str, local: Transform) -> None:
        """Gives an actor a new transform under its anchor. Whatever is attached follows; the scene stays as it is."""
        self._patch(SceneDelta(moved=(self.actor(actor_id)._replace(local=local),)))

    def _follow(self, primitive: PrimitiveRef) -> None:
        """Places a primitive whose local transform has changed, and all that may hang from it."""
        slots = range(primitive.slot, self.primitive_slots(primitive.actor).stop)
        self._packer.place_bodies(slots)
        self.revision += 1
        self._note_moved(slots)
        if riders := self._children.get(primitive.actor):
            self._place([self.actor(rider) for rider in riders])

    def _note_moved(self, slots: range) -> None:
        """Records that a run of primitives moved at the present revision, as the newest entry."""
        self._moved_at.pop(slots, None)
        self._moved_at[slots] = self.revision

    # What comes and goes during play

    def populate(self, spawned: tuple[Actor, ...], removed: frozenset[str]) -> list[Actor]:
        """Makes the World hold the scene's actors and `spawned`, less `removed`. Returns the actors new to it."""
        newcomers = [actor for actor in spawned if actor.id not in self.actor_slots]
        if newcomers:
            self._dropped |= {actor.id for actor in newcomers}
            self._patch(SceneDelta(added=tuple(newcomers)))
        for index, actor in enumerate(spawned, len(self.scene.actors)):
            self.space.order[self.actor_slots[actor.id]] = index
            if self.actor(actor.id).local != actor.local:  # Another run dropped it somewhere else.
                self.move_actor(actor.id, actor.local)
        of_other_runs = self._dropped - {actor.id for actor in spawned}
        self._set_absent(removed | of_other_runs)
        return newcomers

    def _set_absent(self, absent: frozenset[str]) -> None:
        """Hides the actors in `absent` from all queries, and brings back any others that were hidden."""
        for name in self.absent ^ absent:
            slots = self.primitive_slots(name)
            is_present = name not in absent
            self.present[slots] = is_present
            self.space.bodies["flags"][slots] = self.flags_when_present[slots] if is_present else 0
            self.revision += 1
        self.absent = absent

    # Edits

    def is_worth_patching(self, delta: SceneDelta) -> bool:
        """Tells whether `apply` would serve better than a new World.

        It would not if the change is large, or if earlier changes have left many slots unused.
        """
        live = int(np.count_nonzero(self.present))
        is_small = delta.size <= max(_ALWAYS_PATCHED, live // _PATCHED_SHARE)
        return is_small and len(self.primitives) <= 2 * live + _ALWAYS_TOLERATED_UNUSED

    def apply(self, scene: Scene, delta: SceneDelta) -> None:
        """Changes this World in place into that of `scene`, which differs from its present scene by `delta`.

        Actors that were dropped in play are removed, and those that were taken away come back.
        """
        self.populate((), frozenset())
        dropped = self.dropped_actors()  # Their definitions may have changed, so a run spawns them anew.
        self.scene = scene
        self.absent = frozenset()
        self._dropped = frozenset()
        self._patch(delta._replace(removed=(*delta.removed, *dropped)))
        if delta.reordered:
            old, new = delta.spans
            order = self.space.order
            order[order >= old.stop] += new.stop - old.stop
            order[self._slots_of(scene.actors[new])] = np.arange(new.start, new.stop)

    # From here on, a loop may run over every actor of a level. That is why they use `map` and `attrgetter`.

    def _patch(self, delta: SceneDelta) -> None:
        """Brings the arrays in line with the actors that `delta` adds, removes, moves and reshapes."""
        self._detach((*delta.removed, *delta.moved, *delta.reshaped))
        self._remove_primitives((*delta.removed, *delta.reshaped))
        self._update_actors(delta)
        packed = (*delta.added, *delta.reshaped)
        if packed:
            self._add_primitives(packed)
        changed = (*packed, *delta.moved)
        self._packer["owner_local"][self._slots_of(changed)] = pack_transforms(map(attrgetter("local"), changed))
        self._attach(changed)
        self._place(changed)

    def _slots_of(self, actors: Iterable[Actor]) -> Ints:
        return np.fromiter(map(self.actor_slots.__getitem__, map(attrgetter("id"), actors)), np.int64)

    def _detach(self, actors: Iterable[Actor]) -> None:
        """Takes each actor from the children of the anchor that the World has for it."""
        for actor in actors:
            if anchor := self.actor(actor.id).attach_to:
                self._children[anchor.actor] -= {actor.id}

    def _attach(self, actors: Iterable[Actor]) -> None:
        """Adds each actor that has an anchor to the anchor's children."""
        attached: dict[str, list[str]] = {}
        for actor in actors:
            if actor.attach_to:
                attached.setdefault(actor.attach_to.actor, []).append(actor.id)
        for name, riders in attached.items():
            self._children[name] = self.attached_to(name).union(riders)

    def _update_actors(self, delta: SceneDelta) -> None:
        """Forgets the removed actors, replaces the changed ones, and gives each added one a slot."""
        for actor in delta.removed:
            del self.actor_slots[actor.id]
        for actor in (*delta.moved, *delta.reshaped):
            self.actors[self.actor_slots[actor.id]] = actor
        new_slots = self._packer.add_owners(len(delta.added))
        self.actor_slots.update(zip(map(attrgetter("id"), delta.added), new_slots, strict=True))
        self.actors += delta.added
        self._priorities.reserve(len(delta.added))

    def _remove_primitives(self, actors: Iterable[Actor]) -> None:
        """Retires the slots of the actors' primitives for good."""
        for actor in actors:
            self._present.array[self.primitive_slots(actor.id)] = False
            self._packer.remove_bodies(self.actor_slots[actor.id])

    def _add_primitives(self, actors: Sequence[Actor]) -> None:
        """Gives the actors' primitives new slots. No query finds them before `_place`."""
        owners = self._slots_of(actors)
        bodies, priorities = self.palette.body_rows(actors, self._packer)
        self._packer.add_bodies(owners, bodies)
        self._priorities.array[owners] = priorities
        self._flags.append(bodies.flags)
        self.trigger_flag |= int(np.bitwise_or.reduce(bodies.flags)) & TRIGGER
        self._present.append(np.ones(len(bodies.flags), bool))
        self.primitives += chain.from_iterable(map(attrgetter("primitives"), actors))

    def _place(self, actors: Sequence[Actor]) -> None:
        """Works out the world transforms, shapes and boxes of the actors, and of whatever rides on them."""
        is_first = self.revision == 0
        if self._children:
            riders = map(self.actor, self.descendants(map(attrgetter("id"), actors)))
            actors = parents_first({actor.id: actor for actor in (*actors, *riders)}.values(), self.actor)
        slots = self._slots_of(actors)
        self._packer["owners"]["parent"][slots] = -1
        if self._children:
            self._hang_from_anchors(actors)
        self._packer.place(slots)
        self._publish()
        self.revision += 1
        if not is_first:
            for slot in slots.tolist():
                self._note_moved(self._packer.bodies_of(slot))

    def _hang_from_anchors(self, actors: Iterable[Actor]) -> None:
        """Writes into the arrays which actor and primitive each attached actor hangs from."""
        for actor in actors:
            if anchor := actor.attach_to:
                index = self.actor(anchor.actor).primitive_index(anchor.primitive)
                owner = self._packer["owners"][self.actor_slots[actor.id]]
                owner["parent"] = self.actor_slots[anchor.actor]
                owner["parent_body"] = -1 if index is None else self.primitive_slots(anchor.actor)[index]

    def _publish(self) -> None:
        """Points the public attributes at the present arrays, which growing may have replaced."""
        self.priorities = self._priorities.array
        self.flags_when_present = self._flags.used
        self.present = self._present.used
        # Last, since another thread reads the priorities by the slots that it finds in the space.
        self.space = self._packer.space
        self.frames = self._packer.frames
