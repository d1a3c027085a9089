"""Lays a World out for the audit: its targets, and what is seen of it."""

import numpy as np

from aimscope.gameplay.selection import focus_number
from aimscope.gameplay.server import RANGE_IN_RADII
from aimscope.geometry.packing import Body, build_space
from aimscope.geometry.transforms import as_vec3
from aimscope.geometry.world_transforms import place_bodies
from aimscope.reading.gc_pause import gc_paused
from aimscope.scene.actors import Actor, Geometry
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import GATHERED, World
from aimscope.search.fault_kinds import OF_A_TARGET, OPAQUE, SEEN, AuditContext, Target
from aimscope.search.places import FloorContext
from aimscope.search.survey import MOST_SIGHTINGS, SIGHTING
from aimscope.targeting.scores import Parameters, ResolveContext


def is_target(actor: Actor) -> bool:
    return any(capability.type.interactable for capability in actor.capabilities)


def _looks(geometry: Geometry) -> int:
    if geometry.unseen:
        return 0
    colors = (shape.color or geometry.color for shape in geometry.visual)
    return SEEN | OPAQUE * any(color is None or color[3] == 1 for color in colors)


class Layout:
    @gc_paused()
    def __init__(self, world: World, settings: Settings) -> None:
        self.world, self._settings = world, settings
        self.targets: list[Target] = []
        self.meshes: list[str | None] = []
        """For each target, its target mesh."""
        self._focus_of, self._target_of = np.full((2, len(world.primitives)), -1)
        bodies = []
        for number, actor in enumerate(world.actors):
            own, working = world.numbers(actor.id), is_target(actor)
            for each in actor.primitives:
                parent, looks = -1 if each.parent is None else own.start + each.parent, _looks(each.geometry)
                # A bare volume hides nothing, but bounds that were set by hand are still measured against it.
                shapes = each.geometry.visual if looks or (working and each.geometry.has_own_bounds) else ()
                bodies.append(
                    Body(number, parent, looks | OF_A_TARGET * working, each.transform, shapes, each.geometry.bounds)
                )
            if working and own:
                self._add_targets(number, actor, own)
        self._seen, self._frames = build_space([actor.transform for actor in world.actors], bodies, stretches=True)
        self.follow_world()

    def _add_targets(self, number: int, actor: Actor, own: range) -> None:
        focus = [focus_number(self.world, each) for each in own]
        self._focus_of[own.start : own.stop] = focus
        meshes = {each.target for each in actor.capabilities if each.type.interactable}
        tried: list[int | None] = [*sorted(each for each in meshes if each is not None)]
        for mesh in tried or [None]:
            members = list(own)
            if mesh is not None:
                family = [each for each, answer in zip(own, focus, strict=True) if answer == own[mesh] != each]
                # Its parent answers for it too, but is part of it only where it has no collision of its own.
                stands_alone = self.world.has_flag(own[mesh], GATHERED)
                members = [own[mesh], *(each for each in family if each > own[mesh] or not stands_alone)]
            self._target_of[members] = len(self.targets)
            pivot = as_vec3(actor.transform.location)
            self.targets.append(Target(len(self.targets), np.array(members), number, own.start, own.stop, pivot))
            self.meshes.append(None if mesh is None else actor.primitives[mesh].id)

    def mesh_of(self, primitive: int) -> str | None:
        return self.meshes[self._target_of[primitive]] if self._target_of[primitive] >= 0 else None

    def follow_world(self) -> None:
        self._frames.local[:] = self.world.frames.local
        place_bodies(self._seen, self._frames, 0, len(self._seen.bodies), True)

    def new_context(self) -> AuditContext:
        return AuditContext(
            ResolveContext.of(self.world),
            FloorContext.of(self.world),
            self._seen,
            self._focus_of,
            self._target_of,
            Parameters.of(self._settings),
            RANGE_IN_RADII * self._settings.radius_cm,
            np.empty(MOST_SIGHTINGS, SIGHTING),
        )
