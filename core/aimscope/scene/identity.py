"""Who each actor of a level is, in a way that outlasts renames and the coming and going of other actors."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from aimscope.files.name_match import folded

_TAG_DIGITS = 6
_LONG_TAG_DIGITS = 18
"""For the rare actors whose short tags are equal."""
_MOST_LISTED = 12
_GONE = re.compile(r" \(gone(?: \d+)?\)$")


def tagged(name: str, key: str, digits: int = _TAG_DIGITS) -> str:
    """Returns a name with a short digest of an identity's key after it, as in `RoomB.Wall#3f2a1c`."""
    digest = hashlib.sha256(key.casefold().encode("utf-8", "replace")).hexdigest()
    return f"{name}#{digest[:digits]}"


def gone_name(name: str, ordinal: int = 1) -> str:
    """Returns what a scene calls an actor that its level has no longer: `Vase (gone)`, or `Vase (gone 2)` and so on."""
    suffix = " (gone)" if ordinal == 1 else f" (gone {ordinal})"
    return _GONE.sub("", name.strip()) + suffix


def is_gone(name: str) -> bool:
    """Returns whether a name is one that `gone_name` made."""
    return bool(_GONE.search(name))


def disappearance(name: str) -> str:
    """Returns the message that the actor with a `gone_name` is gone, which says what to do about it."""
    return (
        f"{_GONE.sub('', name)} is gone from the level: it was deleted, or its part of the level is switched off or "
        'was not read. To mean another actor, write that one\'s id, and remove this name from "identities".'
    )


def ambiguity(name: str, fitting: Sequence[str]) -> str:
    """Returns the message that a name fits several actors, which lists the first of the ids in `fitting`."""
    more = f", and {len(fitting) - _MOST_LISTED:,} more" if len(fitting) > _MOST_LISTED else ""
    return f'"{name}" fits {len(fitting):,} actors. Write one of: {", ".join(fitting[:_MOST_LISTED])}{more}.'


class Identity(NamedTuple):
    """One actor of a level, and the way to it through a sub-level and level instances."""

    key: str
    """What scenes store: the sub-level's name, each level instance's ActorGuid and its own, parted by slashes.

    An object name stands in for an ActorGuid that the file does not have.
    """
    label: str
    path: str
    """The same steps by their labels, as `RoomB.Wall`."""
    object_name: str
    guid: str
    map: str
    """The package that holds it."""
    is_instanced: bool
    """Whether it comes from a level instance, and so stands for an actor that other instances have too."""
    folder: str = ""
    """The path of its folder in Unreal's Outliner. That of a level instance's actor leads through the instance."""


def _repeated(names: Iterable[str]) -> set[str]:
    """Returns the folded spellings that more than one of the names has."""
    return {name for name, count in Counter(map(folded, names)).items() if count > 1}


class LevelNames:
    """The ids of a level's actors, and every other name that they answer to.

    An id is the label where no other actor has it, and otherwise the lasting id, such as `RoomB.Wall#3f2a1c`, which
    only the actor's own identity decides. `reserved` has the folded ids of the scene's own actors, which no id repeats.
    """

    def __init__(self, identities: Sequence[Identity] = (), reserved: Collection[str] = ()) -> None:
        self.identities = identities
        self.ids = [identity.label for identity in identities]
        self._labels = frozenset(map(folded, self.ids))
        self._clashes = self._labels.intersection(reserved)
        shared = self._clashes
        if len(self._labels) < len(self.ids):
            shared = shared.union(_repeated(self.ids))
        if shared:
            self._give_lasting_ids(shared)

    def _give_lasting_ids(self, labels: Collection[str]) -> None:
        """Replaces the id of each actor that has one of the folded `labels` by its lasting id."""
        ids = self.ids
        indices = [index for index, label in enumerate(ids) if folded(label) in labels]
        for index in indices:
            identity = self.identities[index]
            ids[index] = tagged(identity.path, identity.key)
        collided = _repeated(ids)
        if not collided:
            return
        for index in indices:
            if folded(ids[index]) in collided:
                identity = self.identities[index]
                ids[index] = tagged(identity.path, identity.key, _LONG_TAG_DIGITS)

    def holds_for(self, reserved: Collection[str]) -> bool:
        """Returns whether `ids` would be the same if the scene's own actors had the folded ids in `reserved`."""
        return self._labels.intersection(reserved) == self._clashes

    @cached_property
    def _by_id(self) -> dict[str, Identity]:
        return dict(zip(self.ids, self.identities, strict=True))

    @cached_property
    def _ids_by_key(self) -> dict[str, str]:
        """Returns each actor's id under its case-folded key.

        It also has the keys that an actor had before its file got guids, or while a copy shared its guid.
        """
        by_former_key = {}
        for actor_id, identity in self._by_id.items():
            prefix = identity.key[: identity.key.rfind("/") + 1]
            by_former_key[f"{prefix}{identity.object_name}".casefold()] = actor_id
            by_former_key[f"{prefix}{identity.guid}:{identity.object_name}".casefold()] = actor_id
        return by_former_key | {identity.key.casefold(): actor_id for actor_id, identity in self._by_id.items()}

    @cached_property
    def _ids_by_label(self) -> dict[str, list[str]]:
        """Returns the ids that each folded label and each folded path fits."""
        ids: dict[str, list[str]] = {}
        for actor_id, identity in self._by_id.items():
            for name in {folded(identity.label), folded(identity.path)}:
                ids.setdefault(name, []).append(actor_id)
        return ids

    @cached_property
    def _ids_by_object_name(self) -> dict[str, list[str]]:
        ids: dict[str, list[str]] = {}
        for actor_id, identity in self._by_id.items():
            ids.setdefault(folded(identity.object_name), []).append(actor_id)
        return ids

    def with_object_name(self, object_name: str) -> list[str]:
        """Returns the ids of the actors with that object name, in any letter case. It is unique only within one map."""
        return self._ids_by_object_name.get(folded(object_name), [])

    def identity_of(self, actor_id: str) -> Identity | None:
        """Returns the identity of the actor with exactly that id, or None if the level has no such actor."""
        return self._by_id.get(actor_id)

    def id_of(self, key: str) -> str | None:
        """Returns the id of the actor that has, or once had, an identity's key. None if the level has it no longer."""
        return self._ids_by_key.get(key.casefold())

    def fitting(self, written: str) -> list[str]:
        """Returns the ids of the actors that a name fits, in any letter case.

        The name is tried as a label or a path, then as an object name, and then as a lasting id.
        """
        name = folded(written.strip())
        ids = self._ids_by_label.get(name) or self.with_object_name(name)
        if ids:
            return ids
        path, _, tag = name.rpartition("#")
        if len(tag) < _TAG_DIGITS:
            return []
        candidates = self._ids_by_label.get(path, ())
        return [actor_id for actor_id in candidates if tagged(path, self._by_id[actor_id].key, len(tag)) == name]
