"""An edit to a level: its words, and what it changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from aimscope.analysis.surroundings import copy_of_actors
from aimscope.scene.actors import Actor, Geometry
from aimscope.scene.world.world import World


def and_then(first: str, second: str) -> str:
    """Joins two pieces of advice into one, as in "Crouch, and turn 5.0 degrees up"."""
    return f"{first}, and {second[0].lower()}{second[1:]}"


@dataclass(frozen=True)
class Edit:
    """One piece of advice. It is tried on a small World, and `writing.written` applies it to a scene's JSON."""

    text: str
    actors: tuple[Actor, ...] = ()
    """The actors that it changes, as they are afterwards."""
    removed: tuple[str, ...] = ()
    """The ids of the actors that it takes out of the level."""
    tunables: Mapping[str, float] = field(default_factory=dict)

    @property
    def touched(self) -> set[str]:
        """Returns the ids of the actors that it changes or takes out."""
        return {*(actor.id for actor in self.actors), *self.removed}

    def followed_by(self, later: "Edit") -> "Edit":
        """Returns one edit that does both. `later` must have been made for the level as this edit leaves it."""
        actors = {actor.id: actor for actor in (*self.actors, *later.actors)}
        text = and_then(self.text, later.text)
        return Edit(text, tuple(actors.values()), (*self.removed, *later.removed), {**self.tunables, **later.tunables})


def with_geometries(actor: Actor, geometries: Mapping[int, Geometry]) -> Actor:
    """Returns an actor with a new geometry for each primitive whose index is a key of `geometries`."""
    primitives = list(actor.primitives)
    for index, geometry in geometries.items():
        primitives[index] = primitives[index]._replace(geometry=geometry)
    return actor._replace(primitives=tuple(primitives))


def _with_shared_shapes(world: World, changed: tuple[Actor, ...]) -> list[Actor]:
    """Returns the changed actors, and each other actor that has a mesh whose collision they change.

    As in Unreal, collision belongs to the mesh, so every user of it follows.
    """
    new_shapes = {}
    for actor in changed:
        for before, after in zip(world.actor(actor.id).primitives, actor.primitives, strict=True):
            old = before.geometry
            if old.asset and not old.unseen and old.shapes is not after.geometry.shapes:
                new_shapes[old.asset, old.shapes] = after.geometry.shapes
    if not new_shapes:
        return list(changed)

    actors = {actor.id: actor for actor in (*world.scene.actors, *changed)}
    for actor in list(actors.values()):
        geometries = {}
        for index, primitive in enumerate(actor.primitives):
            geometry = primitive.geometry
            if geometry.asset and (geometry.asset, geometry.shapes) in new_shapes:
                geometries[index] = replace(geometry, shapes=new_shapes[geometry.asset, geometry.shapes])
        if geometries:
            actors[actor.id] = with_geometries(actor, geometries)
    return list(actors.values())


def world_after(edit: Edit, world: World) -> World:
    """Returns a new World that is the small World `world` with an edit made. Its doors stand as they do there."""
    kept = set(world.actor_slots).difference(edit.removed)
    return copy_of_actors(world, kept, changed=_with_shared_shapes(world, edit.actors))
