"""What differs between two readings of a scene, so that a change costs only what it changes."""

from collections.abc import Sequence
from typing import NamedTuple

from aimscope.scene.actors import Actor
from aimscope.scene.sequences import changed_span


def _has_the_same_body(old: Actor, new: Actor) -> bool:
    return new._replace(local=old.local, attach_to=old.attach_to) == old


class SceneDelta(NamedTuple):
    """Actors, matched by id. Those that are listed are as they are now, but for the removed."""

    added: tuple[Actor, ...] = ()
    removed: tuple[Actor, ...] = ()
    moved: tuple[Actor, ...] = ()
    """Only their transform or their attachment differs."""
    reshaped: tuple[Actor, ...] = ()
    reordered: bool = False
    """Whether any actor has another place in the list."""
    spans: tuple[slice, slice] = (slice(0, 0), slice(0, 0))
    """The stretch of the old list that holds every change, and the stretch of the new list that replaces it."""

    @property
    def size(self) -> int:
        """The primitives that have to be packed or dropped."""
        return sum(len(actor.primitives) for actors in (self.added, self.removed, self.reshaped) for actor in actors)

    @staticmethod
    def between(old: Sequence[Actor], new: Sequence[Actor]) -> "SceneDelta":
        old_span, new_span = changed_span(old, new)
        before, after = ({actor.id: actor for actor in actors} for actors in (old[old_span], new[new_span]))
        changed = [
            actor for name, actor in after.items() if (was := before.get(name, actor)) is not actor and was != actor
        ]
        return SceneDelta(
            added=tuple(actor for name, actor in after.items() if name not in before),
            removed=tuple(actor for name, actor in before.items() if name not in after),
            moved=tuple(actor for actor in changed if _has_the_same_body(before[actor.id], actor)),
            reshaped=tuple(actor for actor in changed if not _has_the_same_body(before[actor.id], actor)),
            reordered=list(before) != list(after),
            spans=(old_span, new_span),
        )
