"""The two revisions that are compared, and which actor of one is which actor of the other."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from aimscope.analysis.audit.digests import digest_of
from aimscope.scene.actors import Actor, Geometry, Name
from aimscope.scene.model import Scene
from aimscope.scene.settings import Settings


@dataclass(frozen=True, eq=False)
class Side:
    """One revision of a level, under its settings."""

    scene: Scene
    settings: Settings
    keys: Mapping[str, str]
    """By id, what each actor is known by. Once two sides are `matched`, one actor has one key on both."""
    mesh: Callable[[str], Geometry]
    """Gives the geometry of a mesh asset."""

    @staticmethod
    def of(scene: Scene, settings: Settings | None = None) -> "Side":
        """Returns the side of a scene, under `settings` or else its own. Its keys are the level's identities."""
        names = scene.level.names if scene.level else None
        keys = dict(zip(names.ids, (identity.key for identity in names.identities), strict=True)) if names else {}
        return Side(scene, settings or scene.settings, keys, lambda asset: scene.catalog.assets.find(asset, None))

    @cached_property
    def ids(self) -> dict[str, str]:
        """Returns each actor's id by its key."""
        return {key: actor_id for actor_id, key in self.keys.items()}

    def name_from(self, other: "Side", name: Name) -> Name | None:
        """Returns what this side calls an actor or a primitive of another side, or None if it lacks that."""
        actor_id = self.ids.get(other.keys[name.actor])
        if actor_id is None:
            return None
        if name.primitive is not None and self.scene.roster[actor_id].primitive_index(name.primitive) is None:
            return None
        return Name(actor_id, name.primitive)


def _content(actor: Actor) -> bytes:
    """Returns a digest of what an actor is and where it stands, without any name."""
    return digest_of((actor.local, actor.primitives, actor.capabilities, actor.classes, actor.attach_to is None))


def matched(old: Side, new: Side) -> tuple[Side, Side]:
    """Returns two sides with a key for every actor, which is the same on both for the same actor.

    A level's actors are matched by identity, and others by id. What is left is matched if only its names differ.
    """
    waiting = {actor.id: actor for actor in old.scene.actors}
    newcomers = {actor.id: actor for actor in new.scene.actors}
    keys: dict[str, str] = {}

    def match_by(mark: Callable[[Side, Actor], Hashable]) -> None:
        """Pairs off the actors that are left and have equal marks. A mark of None matches nothing."""
        by_mark = defaultdict(list)
        for actor in reversed(newcomers.values()):
            by_mark[mark(new, actor)].append(actor.id)
        by_mark.pop(None, None)
        for actor in list(waiting.values()) if by_mark else ():
            if alike := by_mark.get(mark(old, actor)):
                keys[actor.id] = alike.pop()
                del waiting[actor.id], newcomers[keys[actor.id]]

    match_by(lambda side, actor: side.keys.get(actor.id))
    has_identities = bool(old.keys and new.keys)
    match_by(lambda side, actor: None if has_identities and actor.id in side.keys else actor.id)
    match_by(lambda _, actor: _content(actor))
    keys |= {actor_id: f"\0{actor_id}" for actor_id in waiting}  # No id of the new side has that character.
    return replace(old, keys=keys), replace(new, keys={actor.id: actor.id for actor in new.scene.actors})
