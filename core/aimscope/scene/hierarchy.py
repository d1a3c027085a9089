"""Actors attached to actors: their order, their loops and their authored transforms in the world."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from aimscope.geometry.transforms import IDENTITY, Transform, compose
from aimscope.scene.actors import Actor, Name

Lookup: TypeAlias = Callable[[str], Actor]
"""Gives an actor by its id."""


def ancestors(actor: Actor, lookup: Lookup) -> Iterator[Actor]:
    """Yields the actor that `actor` is attached to, then that one's parent, and so on. In a loop it never ends."""
    while actor.attach_to:
        actor = lookup(actor.attach_to.actor)
        yield actor


def find_loop(actor: Actor, lookup: Lookup) -> list[str]:
    """Returns the ids of an actor and of its ancestors, ending with the first that repeats. Without a loop it is []."""
    seen = {actor.id: None}
    for parent in ancestors(actor, lookup):
        if parent.id in seen:
            return [*seen, parent.id]
        seen[parent.id] = None
    return []


def parents_first(actors: Iterable[Actor], lookup: Lookup) -> list[Actor]:
    """Sorts actors by how many ancestors they have, so that each follows its parent. Ties keep their order."""

    def depth(actor: Actor) -> int:
        if not actor.attach_to:
            return 0
        return sum(1 for _ in ancestors(actor, lookup))

    return sorted(actors, key=depth)


def anchor_transform(anchor: Name | None, lookup: Lookup) -> Transform:
    """Returns the world transform of an actor or a primitive as authored, before any door moves.

    For None it is the identity, and for a primitive that the actor lacks it is the actor's.
    """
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
