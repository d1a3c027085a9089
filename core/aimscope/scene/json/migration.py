"""The migration from each old format to the newest. No other module knows how the formats differ.

Format 2 only added keys to format 1. Format 3 changed what a repeated label means, so the names in an older scene
are given the meaning that they had when it was written.
"""

from functools import cached_property

from aimscope.files.name_match import Names
from aimscope.files.nodes import Node
from aimscope.files.values import to_integer
from aimscope.scene.identity import LevelNames
from aimscope.scene.names import numbered_ids

_LAST_WITH_NUMBERED_NAMES = 2


class NumberedNames:
    """A level's actors as formats 1 and 2 name them: a repeated label is the first such actor, and `_2` the second."""

    def __init__(self, level: LevelNames) -> None:
        self._level = level

    @cached_property
    def _tables(self) -> tuple[Names, Names]:
        """Returns the actors' numbered labels, and their object names."""
        labels = [identity.label for identity in self._level.identities]
        object_names = [identity.object_name for identity in self._level.identities]
        return Names(numbered_ids(labels, object_names)), Names(object_names)

    def _index_of(self, written: str) -> int | None:
        """Finds an actor among the level's. An exact spelling goes before another letter case."""
        for names in self._tables:
            if written in names:
                return names[written]
        for names in self._tables:
            if name := names.match(written):
                return names[name]
        return None

    def id_of(self, name: Node) -> str | None:
        """Returns the id of the actor that a name meant, or None. Warns at the name if only the order decides."""
        written: str = name.value
        index = self._index_of(written)
        if index is None:
            return None
        meant = self._level.ids[index]
        if self._level.fitting(written) != [meant]:
            message = (
                f'Several actors have this name, and by their order "{written}" is taken to mean {meant}. If that '
                "is right, save the scene in the window or write that id, so that it stays with that actor."
            )
            name.warn("numbered-name", message)
        return meant


def old_names(root: Node, level: LevelNames) -> NumberedNames | None:
    """Returns how an older scene names the level's actors, or None for a scene that needs no migration."""
    written_format = root.reporting_to([]).fields("format").read("format", to_integer, 1)
    return NumberedNames(level) if written_format <= _LAST_WITH_NUMBERED_NAMES else None
