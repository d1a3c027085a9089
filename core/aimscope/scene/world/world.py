"""A scene laid out as arrays under a spatial index, with parts that can move."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, takewhile
from typing import NamedTuple

import numpy as np

from aimscope.definitions.profiles import GATHERED_TYPES
from aimscope.geometry.packing import Body, build_space, pack_transforms
from aimscope.geometry.transforms import Floats, Transform, Vec3, as_vec3, rotation_matrix
from aimscope.geometry.world_transforms import place_bodies
from aimscope.reading.gc_pause import gc_paused
from aimscope.scene.actors import Actor, Geometry, Primitive
from aimscope.scene.model import Scene
from aimscope.scene.names import Name

# The flags of a primitive in the World's arrays.
GATHERED = 1
BLOCKS_SIGHT = 2
BLOCKS_PAWN = 4
INTERACTABLE = 8
TARGET_MESH = 16
PLACEHOLDER = 32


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


def _geometry_flags(geometry: Geometry) -> int:
    if not geometry.collision:
        return 0
    profile = geometry.profile
    return (
        GATHERED * (profile.object_type in GATHERED_TYPES)
        | BLOCKS_SIGHT * profile.blocks_visibility
        | BLOCKS_PAWN * profile.blocks_pawn
        | PLACEHOLDER * geometry.placeholder
    )


def _bodies(actor: Actor, owner: int, first: int) -> list[Body]:
    targets = {capability.target for capability in actor.capabilities}
    shared = INTERACTABLE * actor.interactable
    return [
        Body(
            owner=owner,
            parent=-1 if primitive.parent is None else first + primitive.parent,
            flags=shared | TARGET_MESH * (i in targets) | _geometry_flags(primitive.geometry),
            transform=primitive.transform,
            shapes=primitive.geometry.collision,
            bounds=primitive.geometry.bounds,
        )
        for i, primitive in enumerate(actor.primitives)
    ]


class World:
    """An actor that leaves keeps its place in the arrays, with its flags cleared, so that no number ever changes."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.actors = list(scene.actors)
        self.actor_numbers = dict(scene.actor_numbers)
        self.absent: frozenset[str] = frozenset()
        self.revision = 0
        """Goes up whenever anything moves, comes or goes."""
        self._lay_out()

    @gc_paused()
    def _lay_out(self) -> None:
        self._firsts = [0, *accumulate(len(actor.primitives) for actor in self.actors)]
        self.primitives: list[Primitive] = [primitive for actor in self.actors for primitive in actor.primitives]
        bodies = [body for i, actor in enumerate(self.actors) for body in _bodies(actor, i, self._firsts[i])]
        self.priorities = np.array([actor.priority for actor in self.actors], dtype=np.int64)
        self.order = np.arange(len(self.actors), dtype=np.int64)
        """Each actor's place in this run, which breaks ties. A dropped one may have come at another time in another."""
        # After those two, which another thread reads by the numbers that it finds in the space.
        self.space, self.frames = build_space([actor.transform for actor in self.actors], bodies)
        self.flags_when_present = self.space.bodies["flags"].copy()
        self.present = np.ones(len(bodies), dtype=bool)
        self._moved_at: dict[range, int] = {}
        """The revision at which each run of primitives last moved, oldest first."""

    def populate(self, spawned: tuple[Actor, ...], removed: frozenset[str]) -> list[Actor]:
        """Makes it hold the scene's actors and `spawned`, less `removed`. Gives those that are new to it."""
        if newcomers := [actor for actor in spawned if actor.id not in self.actor_numbers]:
            self.actor_numbers |= {actor.id: len(self.actors) + i for i, actor in enumerate(newcomers)}
            self.actors += newcomers
            poses, self.absent = self.frames.local, frozenset()
            self._lay_out()
            self.frames.local[: len(poses)] = poses
            self._place(range(len(self.primitives)))
        for place, actor in enumerate(spawned, len(self.scene.actors)):
            number = self.actor_numbers[actor.id]
            self.order[number] = place
            if self.actors[number].transform != actor.transform:  # Another run dropped it somewhere else.
                self.move_actor(actor.id, actor.transform)

        unspawned = {actor.id for actor in self.actors[len(self.scene.actors) :]} - {actor.id for actor in spawned}
        for name in self.absent ^ (absent := removed | unspawned):
            rows = slice(self.numbers(name).start, self.numbers(name).stop)
            self.present[rows] = name not in absent
            self.space.bodies["flags"][rows] = self.flags_when_present[rows] * (name not in absent)
            self.revision += 1
        self.absent = absent
        return newcomers

    def holds(self, actor_id: str) -> bool:
        return actor_id in self.actor_numbers and actor_id not in self.absent

    def present_actors(self) -> list[Actor]:
        return [actor for actor in self.actors if actor.id not in self.absent]

    def actor(self, actor_id: str) -> Actor:
        return self.actors[self.actor_numbers[actor_id]]

    def numbers(self, actor_id: str) -> range:
        """The numbers of an actor's primitives."""
        owner = self.actor_numbers[actor_id]
        return range(self._firsts[owner], self._firsts[owner + 1])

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
        """Gives a primitive a new transform under its parent. Its descendants and the index follow."""
        self.frames.local[part.row] = (local.location, rotation_matrix(local.rotation), local.scale)
        self._place(range(part.row, self.numbers(part.actor).stop))

    def move_actor(self, actor_id: str, transform: Transform) -> None:
        number = self.actor_numbers[actor_id]
        self.actors[number] = replace(self.actors[number], transform=transform)
        self.frames.of_owners[number] = pack_transforms([transform])[0]
        self._place(self.numbers(actor_id))

    def _place(self, numbers: range) -> None:
        place_bodies(self.space, self.frames, numbers.start, numbers.stop, True)
        self.revision += 1
        self._moved_at.pop(numbers, None)
        self._moved_at[numbers] = self.revision

    def moved_since(self, revision: int) -> list[range]:
        """The primitives that have moved after that revision, in runs that may overlap."""
        return list(takewhile(lambda numbers: self._moved_at[numbers] > revision, reversed(self._moved_at)))
