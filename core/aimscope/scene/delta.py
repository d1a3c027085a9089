"""What differs between two readings of a scene, so that a change costs only what it changes."""

from collections.abc import Sequence
from typing import NamedTuple

from aimscope.scene.actors import Actor
from aimscope.scene.sequences import changed_span


def _are_seen_alike(old: Actor, new: Actor) -> bool:
    """Returns whether two actors with equal primitives agree on which of them are bare volumes.

    Equality cannot tell: a volume is bare when its visual shapes are the very same object as its collision shapes.
    """
    if old.primitives is new.primitives:
        return True
    for before, after in zip(old.primitives, new.primitives, strict=True):
        if before.geometry is not after.geometry and before.geometry.unseen != after.geometry.unseen:
            return False
    return True


def _have_the_same_materials(old: Actor, new: Actor) -> bool:
    """Returns whether two actors with equal primitives also have the same materials, which equality ignores."""
    if old.primitives is new.primitives:
        return True
    return all(
        before.geometry.materials.is_like(after.geometry.materials)
        for before, after in zip(old.primitives, new.primitives, strict=True)
    )


def _is_unchanged(old: Actor, new: Actor, with_materials: bool) -> bool:
    if old != new or not _are_seen_alike(old, new):
        return False
    return not with_materials or _have_the_same_materials(old, new)


def _has_only_moved(old: Actor, new: Actor, with_materials: bool) -> bool:
    return _is_unchanged(old, new._replace(local=old.local, attach_to=old.attach_to), with_materials)


class SceneDelta(NamedTuple):
    """The actors that differ between two readings of a scene, matched by id. All but the removed are the new ones."""

    added: tuple[Actor, ...] = ()
    removed: tuple[Actor, ...] = ()
    moved: tuple[Actor, ...] = ()
    """Only their transform or their attachment differs."""
    reshaped: tuple[Actor, ...] = ()
    """Anything else differs."""
    reordered: bool = False
    """Whether any actor has another index in the list."""
    spans: tuple[slice, slice] = (slice(0, 0), slice(0, 0))
    """The stretch of the old list that holds every change, and the stretch of the new list that replaces it."""

    @property
    def size(self) -> int:
        """Returns the number of primitives that a World has to pack or drop to follow this delta."""
        repacked = (*self.added, *self.removed, *self.reshaped)
        return sum(len(actor.primitives) for actor in repacked)

    @staticmethod
    def between(old: Sequence[Actor], new: Sequence[Actor], *, with_materials: bool = False) -> "SceneDelta":
        """Returns what differs from the `old` actors to the `new`. With no difference, that equals `SceneDelta()`.

        Actors are compared by content. Those that both lists share as objects cost almost nothing.
        `with_materials` also counts one that only has other materials as reshaped, as a picture needs.
        """
        old_span, new_span = changed_span(old, new)
        before = {actor.id: actor for actor in old[old_span]}
        after = {actor.id: actor for actor in new[new_span]}
        added = []
        moved = []
        reshaped = []
        for actor_id, actor in after.items():
            old_actor = before.get(actor_id)
            if old_actor is None:
                added.append(actor)
            elif old_actor is actor or _is_unchanged(old_actor, actor, with_materials):
                continue
            elif _has_only_moved(old_actor, actor, with_materials):
                moved.append(actor)
            else:
                reshaped.append(actor)
        reordered = list(before) != list(after)
        if not (reordered or moved or reshaped):
            return SceneDelta()
        return SceneDelta(
            added=tuple(added),
            removed=tuple(actor for actor_id, actor in before.items() if actor_id not in after),
            moved=tuple(moved),
            reshaped=tuple(reshaped),
            reordered=reordered,
            spans=(old_span, new_span),
        )
