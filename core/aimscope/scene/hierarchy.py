"""Actors attached to actors: their order, their loops and their places in the world as authored."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from aimscope.geometry.transforms import IDENTITY, Transform, compose
from aimscope.scene.actors import Actor, Name

Lookup: TypeAlias = Callable[[str], Actor]
"""Gives an actor by its id."""


def ancestors(actor: Actor, lookup: Lookup) -> Iterator[Actor]:
    """Nearest first. In a loop it never ends."""
    while actor.attach_to:
        yield (actor := lookup(actor.attach_to.actor))


def find_loop(actor: Actor, lookup: Lookup) -> list[str]:
    """The ids from that actor up, if they come round to one again; else none."""
    seen = {actor.id: None}
    for parent in ancestors(actor, lookup):
        if parent.id in seen:
            return [*seen, parent.id]
        seen[parent.id] = None
    return []


def parents_first(actors: Iterable[Actor], lookup: Lookup) -> list[Actor]:
    return sorted(actors, key=lambda actor: sum(1 for _ in ancestors(actor, lookup)) if actor.attach_to else 0)


def anchor_transform(anchor: Name | None, lookup: Lookup) -> Transform:
    """The world transform of an actor or a primitive, with every door as the scene has it."""
    chain = []
    while anchor:
        actor = lookup(anchor.actor)
        index = actor.primitive_index(anchor.primitive)
        while index is not None:
            chain.append(actor.primitives[index].transform)
            index = actor.primitives[index].parent
        chain.append(actor.local)
        anchor = actor.attach_to
    placed = IDENTITY
    for local in reversed(chain):
        placed = compose(placed, local)
    return placed
