"""The World: a scene laid out as arrays under a BVH, with parts that can move."""

import copy
from collections.abc import Iterable, Sequence
from itertools import chain, takewhile
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from aimscope.geometry.growing import GrowingArray
from aimscope.geometry.packing import SpacePacker
from aimscope.geometry.transforms import (
    IDENTITY,
    Floats,
    Transform,
    Vec3,
    as_vec3,
    pack_transforms,
    rotation_matrix,
    unpack_transform,
)
from aimscope.reading.gc_pause import gc_paused
from aimscope.scene.actors import Actor, Name, Primitive
from aimscope.scene.delta import SceneDelta
from aimscope.scene.hierarchy import parents_first
from aimscope.scene.model import Scene
from aimscope.scene.world.flags import TARGET_MESH
from aimscope.scene.world.templates import GeometryPalette

_ALWAYS_PATCHED = 2000
"""Primitives in a change. A larger one is patched in only if it is a small share of the World."""


class PrimitiveRef(NamedTuple):
    """One primitive of one actor. `row` counts among all the World's primitives."""

    actor: str
    primitive: str
    row: int

    def __str__(self) -> str:
        return f"{self.actor}/{self.primitive}"

    @property
    def name(self) -> Name:
        return Name(self.actor, self.primitive)

    def answers_to(self, name: Name) -> bool:
        return self.actor == name.actor and name.primitive in (None, self.primitive)


class World:
    """The arrays of one scene. One thread owns it; another may read it, and must drop its answer if `revision` moves.

    An actor keeps its number, and a primitive its row, for as long as it is in the scene. Neither says where it stands
    in the scene's list. An actor that leaves during play keeps its rows, with their flags cleared.
    """

    @gc_paused()
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.actors: list[Actor] = []
        """By number. Those that an edit has removed are still here, but not in `actor_numbers`."""
        self.actor_numbers: dict[str, int] = {}
        self.primitives: list[Primitive] = []
        self.palette = GeometryPalette()
        self.absent: frozenset[str] = frozenset()
        self.revision = 0
        """Goes up whenever anything moves, comes or goes."""
        self._packer = SpacePacker()
        self._priorities, self._flags, self._present = GrowingArray("i8"), GrowingArray("i8"), GrowingArray(bool)
        self._children: dict[str, frozenset[str]] = {}
        self._dropped: frozenset[str] = frozenset()
        """Actors that some run has spawned."""
        self._moved_at: dict[range, int] = {}
        """The revision at which each run of primitives last moved, oldest first."""
        self._patch(SceneDelta(added=scene.actors))
        self.space.order[: len(scene.actors)] = np.arange(len(scene.actors))

    def copy(self) -> "World":
        """For another thread. It has the same numbers and rows."""
        other = copy.copy(self)
        for name in ("actors", "actor_numbers", "primitives", "palette", "_packer", "_children", "_moved_at"):
            setattr(other, name, getattr(self, name).copy())
        for name in ("_priorities", "_flags", "_present"):
            setattr(other, name, table := copy.copy(getattr(self, name)))
            table.detach()
        other._publish()
        return other

    def _publish(self) -> None:
        self.priorities, self.flags_when_present, self.present = (
            self._priorities.array,
            self._flags.used,
            self._present.used,
        )
        # Last, since another thread reads the priorities by the numbers that it finds in the space.
        self.space, self.frames = self._packer.space, self._packer.frames

    def is_worth_patching(self, delta: SceneDelta) -> bool:
        """False if a new World would do better: the change is large, or earlier ones have left many unused rows."""
        live = int(np.count_nonzero(self.present))
        return (
            delta.size <= max(_ALWAYS_PATCHED, live // 50) and len(self.primitives) <= 2 * live + 10 * _ALWAYS_PATCHED
        )

    def apply(self, scene: Scene, delta: SceneDelta) -> None:
        """Becomes `scene`, which differs from the present one by `delta`."""
        self.populate((), frozenset())
        dropped = self.dropped_actors()  # Their definitions may have changed, so a run spawns them anew.
        self.scene, self.absent, self._dropped = scene, frozenset(), frozenset()
        self._patch(delta._replace(removed=(*delta.removed, *dropped)))
        if delta.reordered:
            (old, new), order = delta.spans, self.space.order
            order[order >= old.stop] += new.stop - old.stop
            order[self._numbers_of(scene.actors[new])] = np.arange(new.start, new.stop)

    def _patch(self, delta: SceneDelta) -> None:
        packer, numbers = self._packer, self.actor_numbers
        for actor in (*delta.removed, *delta.moved, *delta.reshaped):
            if anchor := self.actor(actor.id).attach_to:
                self._children[anchor.actor] -= {actor.id}
        for actor in (*delta.removed, *delta.reshaped):
            self._present.array[self.numbers(actor.id)] = False
            packer.remove_bodies(numbers[actor.id])
        for actor in delta.removed:
            del numbers[actor.id]
        for actor in (*delta.moved, *delta.reshaped):
            self.actors[numbers[actor.id]] = actor
        numbers.update(zip(map(attrgetter("id"), delta.added), packer.add_owners(len(delta.added)), strict=True))
        self.actors += delta.added
        self._priorities.reserve(len(delta.added))
        if packed := (*delta.added, *delta.reshaped):
            self._add_bodies(packed)
        changed = (*packed, *delta.moved)
        packer["owner_local"][self._numbers_of(changed)] = pack_transforms(map(attrgetter("local"), changed))
        attached: dict[str, list[str]] = {}
        for actor in filter(attrgetter("attach_to"), changed):
            attached.setdefault(actor.attach_to.actor if actor.attach_to else "", []).append(actor.id)
        self._children |= {name: self._children.get(name, frozenset()).union(ids) for name, ids in attached.items()}
        self._place(changed)

    def _numbers_of(self, actors: Iterable[Actor]) -> np.ndarray:
        return np.fromiter(map(self.actor_numbers.__getitem__, map(attrgetter("id"), actors)), np.int64)

    def _add_bodies(self, actors: Sequence[Actor]) -> None:
        owners, (bodies, priorities) = self._numbers_of(actors), self.palette.body_rows(actors, self._packer)
        self._packer.add_bodies(owners, bodies)
        self._priorities.array[owners] = priorities
        self._flags.append(bodies.flags)
        self._present.append(np.ones(len(bodies.flags), bool))
        self.primitives += chain.from_iterable(map(attrgetter("primitives"), actors))

    def attached_to(self, actor_id: str) -> frozenset[str]:
        return self._children.get(actor_id, frozenset())

    def descendants(self, actor_ids: Iterable[str]) -> list[str]:
        """The actors that are attached to those, at any depth."""
        found = [child for name in self._children.keys() & actor_ids for child in self._children[name]]
        for name in found:
            found += self._children.get(name, ())
        return found

    def _place(self, actors: Sequence[Actor]) -> None:
        """Those actors, and whatever rides on them."""
        packer, is_first = self._packer, not self.revision
        if self._children:
            riders = map(self.actor, self.descendants(map(attrgetter("id"), actors)))
            actors = parents_first({actor.id: actor for actor in (*actors, *riders)}.values(), self.actor)
        numbers = self._numbers_of(actors)
        packer["owners"]["parent"][numbers] = -1
        for actor in actors if self._children else ():
            if anchor := actor.attach_to:
                index = self.actor(anchor.actor).primitive_index(anchor.primitive)
                owner = packer["owners"][self.actor_numbers[actor.id]]
                owner["parent"] = self.actor_numbers[anchor.actor]
                owner["parent_body"] = -1 if index is None else self.numbers(anchor.actor)[index]
        packer.place(numbers)
        self._publish()
        self.revision += 1
        for number in () if is_first else numbers.tolist():
            self._note_moved(packer.bodies_of(number))

    def _note_moved(self, rows: range) -> None:
        self._moved_at.pop(rows, None)
        self._moved_at[rows] = self.revision

    def populate(self, spawned: tuple[Actor, ...], removed: frozenset[str]) -> list[Actor]:
        """Makes it hold the scene's actors and `spawned`, less `removed`. Gives those that are new to it."""
        if newcomers := [actor for actor in spawned if actor.id not in self.actor_numbers]:
            self._dropped |= {actor.id for actor in newcomers}
            self._patch(SceneDelta(added=tuple(newcomers)))
        for place, actor in enumerate(spawned, len(self.scene.actors)):
            self.space.order[self.actor_numbers[actor.id]] = place
            if self.actor(actor.id).local != actor.local:  # Another run dropped it somewhere else.
                self.move_actor(actor.id, actor.local)
        for name in self.absent ^ (absent := removed | (self._dropped - {actor.id for actor in spawned})):
            rows = self.numbers(name)
            self.present[rows] = name not in absent
            self.space.bodies["flags"][rows] = self.flags_when_present[rows] * (name not in absent)
            self.revision += 1
        self.absent = absent
        return newcomers

    def holds(self, actor_id: str) -> bool:
        return actor_id in self.actor_numbers and actor_id not in self.absent

    def present_actors(self) -> list[Actor]:
        """The scene's in its order, then those that were dropped."""
        actors = [*self.scene.actors, *self.dropped_actors()]
        return [actor for actor in actors if actor.id not in self.absent] if self.absent else actors

    def dropped_actors(self) -> list[Actor]:
        """Those that any run has spawned."""
        return [
            self.actor(name)
            for name in sorted(self._dropped, key=lambda name: (self.space.order[self.actor_numbers[name]], name))
        ]

    def actor(self, actor_id: str) -> Actor:
        return self.actors[self.actor_numbers[actor_id]]

    def numbers(self, actor_id: str) -> range:
        """The rows of an actor's primitives."""
        return self._packer.bodies_of(self.actor_numbers[actor_id])

    def pivot(self, actor_id: str) -> Vec3:
        """Where the actor's origin is now."""
        return as_vec3(self.frames.owner_placed[self.actor_numbers[actor_id]]["location"])

    def transform_of(self, name: Name | None) -> Transform:
        """The world transform that an actor or a primitive has now."""
        if name is None:
            return IDENTITY
        if (index := self.actor(name.actor).primitive_index(name.primitive)) is None:
            return unpack_transform(self.frames.owner_placed[self.actor_numbers[name.actor]])
        return unpack_transform(self.frames.placed[self.numbers(name.actor)[index]])

    def part(self, number: int) -> PrimitiveRef:
        return PrimitiveRef(self.actors[self.space.bodies["owner"][number]].id, self.primitives[number].id, number)

    def parts(self, name: Name) -> list[PrimitiveRef]:
        """None of an actor that is not in the world."""
        numbers = self.numbers(name.actor) if self.holds(name.actor) else ()
        return [part for part in map(self.part, numbers) if part.answers_to(name)]

    def leading_part(self, name: Name) -> PrimitiveRef | None:
        """A bare actor stands for its first target mesh, or else its first primitive."""
        return max(self.parts(name), key=lambda part: self.has_flag(part.row, TARGET_MESH), default=None)

    def box_around(self, parts: Sequence[PrimitiveRef]) -> tuple[Floats, Floats]:
        """The low and the high corner of their bounds."""
        bodies = self.space.bodies[[part.row for part in parts]]
        centers, extents = bodies["bounds_center"], bodies["bounds_extent"]
        return (centers - extents).min(axis=0), (centers + extents).max(axis=0)

    def middle_of(self, actor_id: str) -> Vec3:
        return as_vec3(np.mean(self.box_around(self.parts(Name(actor_id))), axis=0))

    def has_flag(self, number: int, flag: int) -> bool:
        return bool(self.space.bodies["flags"][number] & flag)

    def move(self, part: PrimitiveRef, local: Transform) -> None:
        """Gives a primitive a new transform under its parent. Its descendants, attached actors and the BVH follow."""
        self.frames.local[part.row] = (local.location, rotation_matrix(local.rotation), local.scale)
        self._packer.place_bodies(rows := range(part.row, self.numbers(part.actor).stop))
        self.revision += 1
        self._note_moved(rows)
        if riders := self._children.get(part.actor):
            self._place(list(map(self.actor, riders)))

    def move_actor(self, actor_id: str, local: Transform) -> None:
        self._patch(SceneDelta(moved=(self.actor(actor_id)._replace(local=local),)))

    def moved_since(self, revision: int) -> list[range]:
        """The primitives that have moved after that revision, in runs that may overlap."""
        return list(takewhile(lambda numbers: self._moved_at[numbers] > revision, reversed(self._moved_at)))
