"""Lays a World out for the audit: its targets, and what is seen of it."""

import numpy as np

from aimscope.gameplay.capability_selection import focus_number
from aimscope.gameplay.server import RANGE_IN_RADII
from aimscope.geometry.packing import BodyRows, ShapeSet, SpacePacker
from aimscope.geometry.tables import Space
from aimscope.geometry.transforms import IDENTITY, pack_transforms
from aimscope.navigation.ground import terrain_of
from aimscope.reach.goals import Goal, goal_for
from aimscope.reading.gc_pause import gc_paused
from aimscope.scene.actors import Actor, Geometry, Name
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import World
from aimscope.search.fault_kinds import OF_A_TARGET, OPAQUE, SEEN, AuditContext, Target
from aimscope.search.survey import MOST_SIGHTINGS, SIGHTING
from aimscope.targeting.scores import Parameters, ResolveContext


def is_target(actor: Actor) -> bool:
    return any(capability.type.interactable for capability in actor.capabilities)


def _looks(geometry: Geometry) -> int:
    if geometry.unseen:
        return 0
    colors = (shape.color or geometry.color for shape in geometry.visual)
    return SEEN | OPAQUE * all(color is None or color[3] == 1 for color in colors)


class Layout:
    """The targets of a World that has not been edited, and a second Space of its visual shapes."""

    @gc_paused()
    def __init__(self, world: World, settings: Settings) -> None:
        self.world, self._settings = world, settings
        self.targets: list[Target] = []
        self.goals: list[Goal] = []
        """For each target."""
        self._focus_of, self._target_of = np.full((2, len(world.primitives)), -1)
        self._seen, count = SpacePacker(stretches=True), len(world.primitives)
        working = np.zeros(len(world.actors), bool)
        for number, actor in enumerate(world.actors):
            if actor.capabilities and actor.primitives and is_target(actor):
                working[number] = True
                self._add_targets(number, actor, world.numbers(actor.id))
        bodies, palette = world.space.bodies[:count], world.palette.geometries
        looks, of_a_target = np.array([_looks(each) for each in palette], np.int64), working[bodies["owner"]]
        # A bare volume hides nothing, but bounds that were set by hand are still measured against it.
        measured = set(bodies["shape_set"][of_a_target].tolist())
        has_shapes = [looks[i] or (i in measured and each.has_own_bounds) for i, each in enumerate(palette)]
        self._seen.add_shape_sets(
            [
                ShapeSet(each.visual if shown else (), each.bounds, each.instances)
                for each, shown in zip(palette, has_shapes, strict=True)
            ]
        )
        # Every body hangs from an owner at the origin, and takes its place from the World.
        flags = looks[bodies["shape_set"]] | OF_A_TARGET * of_a_target
        self._seen.add_owners(len(world.actors))
        self._seen["owner_local"][:] = self._seen["owner_placed"][:] = pack_transforms([IDENTITY])
        self._seen["order"][: len(world.actors)] = world.space.order[: len(world.actors)]
        counts = np.bincount(bodies["owner"], minlength=len(world.actors))
        rows = BodyRows(counts, np.full(count, -1), flags, world.frames.placed[:count], bodies["shape_set"])
        self._seen.add_bodies(np.arange(len(world.actors)), rows)
        self._seen.place(np.arange(len(world.actors)))

    def _add_targets(self, number: int, actor: Actor, own: range) -> None:
        self._focus_of[own.start : own.stop] = [focus_number(self.world, each) for each in own]
        meshes = sorted(
            {each.target for each in actor.capabilities if each.type.interactable and each.target is not None}
        )
        for name in [Name(actor.id, actor.primitives[mesh].id) for mesh in meshes] or [Name(actor.id)]:
            self.goals.append(goal := goal_for(self.world, name))
            self._target_of[goal.members] = len(self.targets)
            self.targets.append(
                Target(len(self.targets), goal.members, number, own.start, own.stop, self.world.pivot(actor.id))
            )

    @property
    def seen(self) -> Space:
        return self._seen.space

    def target_of(self, primitive: int) -> int:
        """The number of the target that a primitive is a member of, or -1."""
        return int(self._target_of[primitive])

    def mesh_of(self, primitive: int) -> str | None:
        return self.goals[self._target_of[primitive]].name.primitive if self._target_of[primitive] >= 0 else None

    def follow_world(self) -> None:
        count = len(self.world.primitives)
        self._seen["local"][:count] = self.world.frames.placed[:count]
        self._seen.place_bodies(range(count))
        self.targets = [
            each._replace(pivot=self.world.pivot(self.world.actors[each.actor].id)) for each in self.targets
        ]

    def new_context(self) -> AuditContext:
        return AuditContext(
            ResolveContext.of(self.world),
            terrain_of(self.world),
            self._seen.space,
            self._focus_of,
            self._target_of,
            Parameters.of(self._settings),
            RANGE_IN_RADII * self._settings.radius_cm,
            np.empty(MOST_SIGHTINGS, SIGHTING),
        )
