"""The open scene's actors by their folders and in order of their names, for the Outliner and the search box."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import compress, repeat
from operator import contains
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from aimscope.scene.actors import Actor
from aimscope.scene.definitions.capabilities import Capability, CapabilitySource
from aimscope.scene.delta import SceneDelta
from aimscope.scene.identity import Identity
from aimscope_app.model.session import Session

_Item = TypeVar("_Item")
_DIGITS = re.compile(r"\d+")
_MOST_PATCHED = 200
"""When more actors than this change at once, sorting them all again is as quick."""


def natural_key(name: str) -> tuple[str, str]:
    """Returns a key that sorts names as Unreal's Outliner does: in any letter case, and with Wall2 before Wall10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), name.casefold()), name


def with_all_words(items: list[_Item], texts: list[str], words: Sequence[str]) -> list[_Item]:
    """Returns the items whose text, which stands at the same index of `texts`, holds every word."""
    # A level can have a great many, so this takes no step of Python for each.
    if not words:
        return items
    *earlier, last = words
    for word in earlier:
        holds_it = list(map(contains, texts, repeat(word)))
        items = list(compress(items, holds_it))
        texts = list(compress(texts, holds_it))
    return list(compress(items, map(contains, texts, repeat(last))))


def _is_worth_naming(capability: Capability) -> bool:
    """Returns whether a capability answers E, or is a Move that the user has set up."""
    is_set_up = capability.type.name == "Move" and capability.source >= CapabilitySource.CLASS_RULE
    return capability.type.interactable or is_set_up


def capability_names(actor: Actor, primitive_index: int | None = None) -> str:
    """Returns the types of the actor's interactable capabilities, or of those on one primitive, each named once."""
    names = [
        capability.type.name
        for capability in actor.capabilities
        if _is_worth_naming(capability) and primitive_index in (None, capability.target)
    ]
    return ", ".join(name for name in dict.fromkeys(names) if name != "Use")  # A Blueprint's class says more.


def remark_on(actor: Actor) -> str:
    """Returns what stands beside an actor's id: its capabilities and what it is attached to, or else its class."""
    remarks = []
    if actor.interactable and (capabilities := capability_names(actor)):
        remarks.append(capabilities)
    if actor.attach_to:
        remarks.append(f"on {actor.attach_to.actor}")
    if not remarks and actor.classes:
        remarks.append(actor.classes[0].removesuffix("_C"))
    return ", ".join(remarks)


def _searched_text(actor: Actor, folder: str) -> str:
    """Returns all the names by which a search finds the actor, in lower case."""
    names = [actor.id, folder, actor.object_name, *actor.classes[:1], capability_names(actor)]
    for primitive in actor.primitives:
        asset = primitive.geometry.asset or ""
        names += (primitive.id, asset.rpartition("/")[2])
    return " ".join(names).casefold()


class ActorIndex(QObject):
    """The ids of the present actors, sorted within their folders. It is made when it is first asked for."""

    changed = Signal()
    """Actors have come or gone, or may have other names to be found by."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._ids: dict[str, list[str]] | None = None
        """By the path of their folder, which is "" for those in none."""
        self._texts: dict[str, list[str]] = {}
        """For each folder that has been searched, the text of each of its actors."""
        self._folders: dict[str, str] = {}
        """By the ids of the actors that are listed."""
        self._identities: Sequence[Identity] = ()
        session.opened.connect(self._forget)
        session.scene_changed.connect(self._follow_edit)
        session.population_changed.connect(self._follow_the_game)

    def by_folder(self, search: str = "") -> dict[str, list[str]]:
        """Returns the ids of the actors that have every word of `search` in their names, by their folders.

        Those are the names of the actor, its folder, class, capabilities, primitives and meshes, in any letter case.
        """
        words = search.casefold().split()
        found = {}
        for folder, ids in self._sorted().items():
            if matching := with_all_words(ids, self._texts_of(folder, ids), words) if words else ids:
                found[folder] = matching
        return found

    def folder_of(self, actor_id: str) -> str:
        """Returns the path of an actor's folder in Unreal's Outliner, or "" if it is in none."""
        level = self._session.world.scene.level
        identity = level.names.identity_of(actor_id) if level else None
        return identity.folder if identity else ""

    def _level_identities(self) -> Sequence[Identity]:
        level = self._session.world.scene.level
        return level.names.identities if level else ()

    def _sorted(self) -> dict[str, list[str]]:
        if not self._session.is_open:
            return {}
        if self._ids is None:
            self._identities = self._level_identities()
            self._folders = {actor.id: self.folder_of(actor.id) for actor in self._session.world.present_actors()}
            self._ids = {}
            for actor_id in sorted(self._folders, key=natural_key):
                self._ids.setdefault(self._folders[actor_id], []).append(actor_id)
        return self._ids

    def _texts_of(self, folder: str, ids: list[str]) -> list[str]:
        if folder not in self._texts:
            world = self._session.world
            self._texts[folder] = [_searched_text(world.actor(actor_id), folder) for actor_id in ids]
        return self._texts[folder]

    def _forget(self) -> None:
        self._ids = None
        self._texts = {}
        self.changed.emit()

    def _follow_edit(self, delta: SceneDelta) -> None:
        if self._level_identities() is not self._identities:
            self._forget()
        elif delta.added or delta.removed or delta.reshaped:
            self._list_again([actor.id for actor in (*delta.removed, *delta.added, *delta.reshaped)])

    def _follow_the_game(self) -> None:
        if self._ids is not None:
            world = self._session.world
            present = world.actor_slots.keys() - world.absent
            self._list_again(present.symmetric_difference(self._folders))

    def _list_again(self, actor_ids: Iterable[str]) -> None:
        """Takes actors out of the lists, and puts back those that are present, as they are now."""
        changed = list(actor_ids)
        if self._ids is None or len(changed) > _MOST_PATCHED:
            self._forget()
            return
        for actor_id in changed:
            self._remove(self._ids, actor_id)
            if self._session.world.holds(actor_id):
                self._insert(self._ids, actor_id)
        self.changed.emit()

    def _remove(self, ids: dict[str, list[str]], actor_id: str) -> None:
        folder = self._folders.pop(actor_id, None)
        if folder is None:
            return
        index = bisect_left(ids[folder], natural_key(actor_id), key=natural_key)
        del ids[folder][index]
        if folder in self._texts:
            del self._texts[folder][index]

    def _insert(self, ids: dict[str, list[str]], actor_id: str) -> None:
        folder = self.folder_of(actor_id)
        self._folders[actor_id] = folder
        index = bisect_left(ids.setdefault(folder, []), natural_key(actor_id), key=natural_key)
        ids[folder].insert(index, actor_id)
        if folder in self._texts:
            self._texts[folder].insert(index, _searched_text(self._session.world.actor(actor_id), folder))
