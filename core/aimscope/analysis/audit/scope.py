"""Which targets an audit tries, and why it may have none."""

import math
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from aimscope.analysis.audit.tables import is_target
from aimscope.files.values import show, split_numbers, to_number
from aimscope.game.explain.phrases import first_few
from aimscope.game.pawn.unread import unread_in
from aimscope.geometry.transforms import Vec3
from aimscope.scene.actors import Actor, Name
from aimscope.scene.world.world import World


class Scope(NamedTuple):
    """The part of a scene to audit: some actors, those near a point, or both. With neither, it is all."""

    actors: Collection[str] = ()
    near: tuple[Vec3, float] | None = None
    """The centre and the radius of a sphere."""

    def holds(self, world: World, actor: Actor) -> bool:
        """Tells whether an actor is one of `actors` and its box reaches into the sphere, as far as these are given."""
        if self.actors and actor.id not in self.actors:
            return False
        if self.near is None:
            return True
        center, radius = self.near
        primitives = world.primitives_named(Name(actor.id))
        nearest = np.clip(center, *world.box_around(primitives)) if primitives else world.pivot(actor.id)
        return math.dist(center, nearest) <= radius


def read_sphere(value: Any) -> tuple[Vec3, float]:
    """Returns the centre and the radius that four numbers give, as a sequence or as the text "X,Y,Z,RADIUS".

    Raises ValueError with advice.
    """
    written = split_numbers(value) if isinstance(value, str) else value
    figures = [to_number(item) for item in written]
    if len(figures) != 4 or figures[3] < 0:
        raise ValueError(f"Expected X,Y,Z,RADIUS, as in 0,0,100,500, found {show(value)}.")
    x, y, z, radius = figures
    return (x, y, z), radius


def targets_in(world: World, scope: Scope) -> list[Actor]:
    """Returns the interactable actors in a scope, in the scene's order. Without the Interaction feature, it is none."""
    if "Interaction" not in world.scene.features:
        return []
    return [actor for actor in world.scene.actors if is_target(actor) and scope.holds(world, actor)]


def why_no_target(world: World, scope: Scope) -> str:
    """Returns sentences that say why `targets_in` found no target, and what to do about it where that is known."""
    scene = world.scene
    if "Interaction" not in scene.features:
        return 'The scene\'s "features" leaves out Interaction, so nothing can have the focus.'
    if scope.near and targets_in(world, scope._replace(near=None)):
        (x, y, z), radius = scope.near
        return f"None lies within {radius:g} cm of {x:zg}, {y:zg}, {z:zg}."
    if scope.actors:
        return f"{first_few(scope.actors)} {'has' if len(scope.actors) == 1 else 'have'} no capability."
    if unread_in(world).gaps:
        return "Some of the level was not read, and nothing in the rest has a capability."
    what = "level" if scene.level else "scene"
    count = len(scene.actors)
    if not count:
        return f"The {what} has no actors."
    if count > 1:
        fact = f"None of the {what}'s {count:,} actors has a capability."
    else:
        fact = f"The {what}'s only actor has no capability."
    if scene.level:
        return f'{fact} Tick the classes that the player can use, or list them under "classes".'
    return f'{fact} Mark what the player can use as "interactable", or give it a definition.'
