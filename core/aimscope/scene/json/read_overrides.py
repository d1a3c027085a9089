"""Reads `overrides`: a scene's changes to the actors of its level."""

from dataclasses import replace
from functools import partial
from operator import attrgetter

from aimscope.files.name_match import Names
from aimscope.files.nodes import Node
from aimscope.files.values import to_boolean
from aimscope.geometry.transforms import compose
from aimscope.scene.actors import Actor, Primitive
from aimscope.scene.definitions.capabilities import ACTOR_INTERFACES, Capability, CapabilitySource
from aimscope.scene.definitions.capability_types import UsedBy
from aimscope.scene.definitions.uses import with_way_of_use
from aimscope.scene.hierarchy import anchor_transform
from aimscope.scene.json.parse_cache import IdentityCache
from aimscope.scene.json.read_actors import ACTOR_KEYS, UNREAL_KEYS, ActorReader, read_anchor
from aimscope.scene.json.read_classes import without_described
from aimscope.scene.json.read_primitives import changed_transform
from aimscope.scene.roster import Roster

_KEYS = tuple(key for key in ACTOR_KEYS if key not in ("id", *UNREAL_KEYS))


def _retargeted(actor: Actor, primitives: tuple[Primitive, ...]) -> tuple[Capability, ...]:
    """Returns an actor's capabilities, each aimed at the one of the new `primitives` that has its primitive's id.

    A capability whose primitive is not among them is left out.
    """
    indices = Names(primitive.id for primitive in primitives)
    capabilities = []
    for capability in actor.capabilities:
        if capability.target is None:
            capabilities.append(capability)
            continue
        primitive_id = actor.primitives[capability.target].id
        if primitive_id in indices:
            capabilities.append(replace(capability, target=indices[primitive_id]))
    return tuple(capabilities)


def _with_primitives(actor: Actor, reader: ActorReader, listed: Node) -> Actor:
    """Returns the actor with an override's `primitives`: an object changes its own, and a list replaces them."""
    if isinstance(listed.value, dict):
        primitives, described = reader.primitives.changed(actor.primitives, listed)
        return actor._replace(primitives=primitives, gaps=without_described(actor.gaps, described))
    primitives = reader.primitives.read_all(listed)
    return actor._replace(primitives=primitives, capabilities=_retargeted(actor, primitives), gaps=())


def _overridden(actor: Actor, reader: ActorReader, node: Node) -> Actor:
    """Returns the actor with the changes in one entry of `overrides`."""
    fields = node.fields(*_KEYS)
    actor = actor._replace(local=changed_transform(fields, actor.local))
    if anchor := fields.given.get("attachTo"):
        actor = actor._replace(attach_to=read_anchor(anchor) if anchor.value else None)
    if reference := fields.get("definition"):
        placed = reader.catalog.place(actor.id, actor.local, reader.definition(reference), reference)
        actor = actor._replace(
            primitives=placed.primitives, capabilities=placed.capabilities, definition=placed.definition, gaps=()
        )
    if listed := fields.get("primitives"):
        actor = _with_primitives(actor, reader, listed)
    if fields.get("capabilities") or fields.read("interactable", to_boolean, None) is False:
        return actor._replace(capabilities=reader.read_capabilities(fields, actor.primitives))
    if fields.get("interactable") and actor.used_by is UsedBy.OTHER:
        return actor._replace(capabilities=with_way_of_use(actor.capabilities, UsedBy.AIM, CapabilitySource.OVERRIDE))
    interface = ACTOR_INTERFACES[CapabilitySource.OVERRIDE]
    if fields.get("interactable") and interface not in actor.capabilities:
        return actor._replace(capabilities=(*actor.capabilities, interface))
    return actor


def _before_and_after(actor: Actor, reader: ActorReader, node: Node) -> tuple[Actor, Actor]:
    """Returns the actor and the overridden one. A cache holds both, so that no other actor can take the first's id."""
    return actor, _overridden(actor, reader, node)


def apply_overrides(
    level: Roster, listing: Node, reader: ActorReader, cache: IdentityCache[tuple[Actor, Actor]]
) -> tuple[list[Actor], dict[str, Actor]]:
    """Returns the level's actors with the changes in `overrides`, and by their ids the actors that a null took out.

    An override that names no actor, or one that has an override already, only warns. Raises InputError.
    """
    actors = list(level.actors)
    removed: dict[int, Actor] = {}
    seen: set[int] = set()
    for name, node in listing.entries():
        index = level.find(name)
        if index is None:
            node.warn(*level.why_not_found(name, f'The level has no actor "{name}", so this override does nothing.'))
            continue
        actor = actors[index]
        if index in seen:
            message = f"{actor.id} has an override already, so this one does nothing. Keep one of them."
            node.warn("duplicate-key", message)
        elif node.value is None:
            removed[index] = actor
        else:
            _, actors[index] = cache.read(node, partial(_before_and_after, actor, reader), id(actor))
        seen.add(index)
    for index in sorted(removed, reverse=True):
        del actors[index]
    return actors, {actor.id: actor for actor in removed.values()}


def _detached_if_orphaned(actor: Actor, level: Roster, removed: dict[str, Actor]) -> Actor:
    """Returns an attached actor as it is, or detached at its world transform if its parent is among `removed`."""
    assert actor.attach_to
    index = level.find(actor.attach_to.actor)
    if index is None or level.actors[index].id not in removed:
        return actor
    anchor = actor.attach_to._replace(actor=level.actors[index].id)
    in_the_world = compose(anchor_transform(anchor, level.__getitem__), actor.local)
    return actor._replace(local=in_the_world, attach_to=None)


def with_orphans_detached(actors: list[Actor], level: Roster, removed: dict[str, Actor]) -> list[Actor]:
    """Returns the actors, of which each whose parent is among `removed` is detached and stays where it was."""
    if not (removed and any(map(attrgetter("attach_to"), actors))):
        return actors
    return [_detached_if_orphaned(actor, level, removed) if actor.attach_to else actor for actor in actors]
