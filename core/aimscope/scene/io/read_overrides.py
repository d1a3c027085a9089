"""Reads `overrides`: a scene's changes to the actors of its level."""

from dataclasses import replace
from functools import partial
from operator import attrgetter

from aimscope.definitions.capabilities import ACTOR_INTERFACE, Capability
from aimscope.geometry.transforms import compose
from aimscope.reading.name_match import Names, suggest
from aimscope.reading.nodes import Node
from aimscope.reading.values import to_boolean
from aimscope.scene.actors import Actor, Primitive
from aimscope.scene.hierarchy import anchor_transform
from aimscope.scene.io.parse_cache import IdentityCache
from aimscope.scene.io.read_actors import ACTOR_KEYS, UNREAL_KEYS, ActorReader, read_anchor
from aimscope.scene.io.read_classes import without_described
from aimscope.scene.io.read_primitives import changed_transform
from aimscope.scene.roster import Roster

_KEYS = tuple(key for key in ACTOR_KEYS if key not in ("id", *UNREAL_KEYS))


def _retargeted(actor: Actor, primitives: tuple[Primitive, ...]) -> tuple[Capability, ...]:
    """Its capabilities among other primitives. One whose mesh is not among them goes."""
    ids = Names(each.id for each in primitives)
    targets = [None if each.target is None else actor.primitives[each.target].id for each in actor.capabilities]
    return tuple(
        each if target is None else replace(each, target=ids[target])
        for each, target in zip(actor.capabilities, targets, strict=True)
        if target is None or target in ids
    )


def _overridden(actor: Actor, reader: ActorReader, node: Node) -> Actor:
    fields = node.fields(*_KEYS)
    actor = actor._replace(local=changed_transform(fields, actor.local))
    if anchor := fields.given.get("attachTo"):
        actor = actor._replace(attach_to=read_anchor(anchor) if anchor.value else None)
    if reference := fields.get("definition"):
        placed = reader.catalog.place(actor.id, actor.local, reader.definition(reference), reference)
        actor = actor._replace(
            primitives=placed.primitives, capabilities=placed.capabilities, definition=placed.definition, gaps=()
        )
    if (listed := fields.get("primitives")) and isinstance(listed.value, dict):
        primitives, described = reader.primitives.changed(actor.primitives, listed)
        actor = actor._replace(primitives=primitives, gaps=without_described(actor.gaps, described))
    elif listed:
        primitives = reader.primitives.read_all(listed)
        actor = actor._replace(primitives=primitives, capabilities=_retargeted(actor, primitives), gaps=())
    if fields.get("capabilities") or fields.read("interactable", to_boolean, None) is False:
        return actor._replace(capabilities=reader.read_capabilities(fields, actor.primitives))
    if fields.get("interactable") and ACTOR_INTERFACE not in actor.capabilities:
        return actor._replace(capabilities=(*actor.capabilities, ACTOR_INTERFACE))
    return actor


def apply_overrides(
    level: Roster, listing: Node, reader: ActorReader, cache: IdentityCache[tuple[Actor, Actor]]
) -> tuple[list[Actor], dict[str, Actor]]:
    """The level's actors with those changes, and by their ids those that were taken out."""
    actors, removed, seen = list(level.actors), dict[int, Actor](), set[int]()
    for name, node in listing.entries():
        if (place := level.find(name)) is None:
            node.warn(
                "unknown-name",
                f'The level has no actor "{name}", so this override does nothing. {suggest(name, level.ids)}',
            )
        elif place in seen:
            node.warn(
                "duplicate-key",
                f"{actors[place].id} has an override already, so this one does nothing. Keep one of them.",
            )
        elif node.value is None:
            removed[place] = actors[place]
        else:
            # The entry holds the actor too, so that no other can take its id.
            read = partial(lambda actor, each: (actor, _overridden(actor, reader, each)), actors[place])
            actors[place] = cache.read(node, read, id(actors[place]))[1]
        seen.add(-1 if place is None else place)
    for place in sorted(removed, reverse=True):
        del actors[place]
    return actors, {actor.id: actor for actor in removed.values()}


def left_in_place(actors: list[Actor], level: Roster, removed: dict[str, Actor]) -> list[Actor]:
    """Those whose parent was taken out stay where the level had them."""
    if not (removed and any(map(attrgetter("attach_to"), actors))):
        return actors

    def freed(actor: Actor) -> Actor:
        assert actor.attach_to
        place = level.find(actor.attach_to.actor)
        if place is None or level.actors[place].id not in removed:
            return actor
        anchor = actor.attach_to._replace(actor=level.actors[place].id)
        return actor._replace(local=compose(anchor_transform(anchor, level.__getitem__), actor.local), attach_to=None)

    return [freed(actor) if actor.attach_to else actor for actor in actors]
