"""A scene laid out as arrays under a spatial index, with parts that can move."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from aimscope.definitions.profiles import GATHERED_TYPES
from aimscope.geometry.building import Body, build_space
from aimscope.geometry.placing import place_bodies
from aimscope.geometry.space import Transform, rotation_matrix
from aimscope.scene.model import Actor, Geometry, Primitive, Scene
from aimscope.scene.names import Name

# The flags of a primitive in the World's arrays.
GATHERED = 1
BLOCKS_SIGHT = 2
BLOCKS_PAWN = 4
INTERACTABLE = 8
TARGET_MESH = 16
PLACEHOLDER = 32


class Part(NamedTuple):
    """One primitive of one actor. `number` counts among all the World's primitives."""

    actor: str
    primitive: str
    number: int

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
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._firsts = [0, *accumulate(len(actor.primitives) for actor in scene.actors)]
        self.primitives: list[Primitive] = [primitive for actor in scene.actors for primitive in actor.primitives]
        bodies = [body for i, actor in enumerate(scene.actors) for body in _bodies(actor, i, self._firsts[i])]
        self.space, self.frames = build_space([actor.transform for actor in scene.actors], bodies)
        self.priorities = np.array([actor.priority for actor in scene.actors], dtype=np.int64)
        self.revision = 0
        """Goes up whenever anything moves."""
        self.moved_at = np.zeros(len(bodies), dtype=np.int64)
        """The revision at which each primitive last moved."""

    def actor(self, actor_id: str) -> Actor:
        return self.scene.actors[self.scene.actor_numbers[actor_id]]

    def numbers(self, actor_id: str) -> range:
        """The numbers of an actor's primitives."""
        owner = self.scene.actor_numbers[actor_id]
        return range(self._firsts[owner], self._firsts[owner + 1])

    def part(self, number: int) -> Part:
        return Part(self.scene.actors[self.space.bodies["owner"][number]].id, self.primitives[number].id, number)

    def parts(self, name: Name) -> list[Part]:
        return [part for part in map(self.part, self.numbers(name.actor)) if part.answers_to(name)]

    def leading_part(self, name: Name) -> Part | None:
        """A bare actor stands for its first target mesh, or else its first primitive."""
        return max(self.parts(name), key=lambda part: self.has_flag(part.number, TARGET_MESH), default=None)

    def has_flag(self, number: int, flag: int) -> bool:
        return bool(self.space.bodies["flags"][number] & flag)

    def move(self, part: Part, local: Transform) -> None:
        """Gives a primitive a new transform under its parent. Its descendants and the index follow."""
        self.frames.local[part.number] = (local.location, rotation_matrix(local.rotation), local.scale)
        end = self.numbers(part.actor).stop
        place_bodies(self.space, self.frames, part.number, end, True)
        self.revision += 1
        self.moved_at[part.number : end] = self.revision
