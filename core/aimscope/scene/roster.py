"""A list of actors in which each is found by its id, by its object name, or by any name that its level knows it by."""

import re
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter

from aimscope.files.name_match import NameIndex, Names, SplicedNames, suggest
from aimscope.scene.actors import Actor
from aimscope.scene.identity import LevelNames, ambiguity, disappearance, is_gone
from aimscope.scene.sequences import changed_span

_ID = attrgetter("id")
_OBJECT_NAME = attrgetter("object_name")
_NUMBER_AT_THE_END = re.compile(r"_\d+$")
# Past either of these, a new table is quicker than a spliced one.
_MOST_SPLICES = 24
_MOST_SPLICED_NAMES = 2000


def _spliced(table: NameIndex, length: int, span: slice, before: list[str], after: list[str]) -> NameIndex | None:
    """Returns the table of a list of `length` names, once the names `before` in its `span` have become `after`.

    Returns None if the table must be made anew, since a name repeats or splicing would be slower.
    """
    if before == after:
        return table
    if len(after) > _MOST_SPLICED_NAMES:
        return None
    if isinstance(table, SplicedNames) and table.depth >= _MOST_SPLICES:
        return None
    removed = range(span.start, span.stop)
    inserted = Names(after)
    has_repeats = len(table) < length or len(inserted) < len(after)
    if has_repeats or any(name in table and table[name] not in removed for name in after):
        return None
    return SplicedNames(table, removed, inserted)


class Roster:
    """A list of actors, with tables to find each by name.

    It takes over the tables of a `previous` roster, so that an edit costs only what it changes.
    """

    def __init__(
        self, actors: Sequence[Actor], previous: "Roster | None" = None, level_names: LevelNames | None = None
    ) -> None:
        self.actors = actors
        self.level_names = level_names
        if previous:
            self._take_over_tables(previous)

    def _take_over_tables(self, previous: "Roster") -> None:
        """Fills the cached properties from those that `previous` has worked out. The rest are made when first used."""
        old, new = changed_span(previous.actors, self.actors)
        for property_name, name_of in (("ids", _ID), ("object_names", _OBJECT_NAME)):
            table = vars(previous).get(property_name)
            if table is None:
                continue
            before = list(map(name_of, previous.actors[old]))
            after = list(map(name_of, self.actors[new]))
            spliced = _spliced(table, len(previous.actors), old, before, after)
            if spliced is not None:
                vars(self)[property_name] = spliced

    @cached_property
    def ids(self) -> NameIndex:
        """Returns each actor's index in `actors`, by its id."""
        return Names(map(_ID, self.actors))

    @cached_property
    def object_names(self) -> NameIndex:
        """Returns each actor's index in `actors`, by its object name. Of several with one name, the first counts."""
        return Names(map(_OBJECT_NAME, self.actors))

    def _fitting_in_level(self, written: str) -> list[str]:
        return self.level_names.fitting(written) if self.level_names else []

    def find(self, written: str) -> int | None:
        """Returns the index of the actor that a name fits: an id, an object name, or any name that the level knows.

        Returns None if it fits no actor, or several of the level. An exact spelling goes before another letter case,
        and an id before an object name.
        """
        if written in self.ids or not written.strip():
            return self.ids.get(written)
        fitting = self._fitting_in_level(written)
        if not fitting and written in self.object_names:
            return self.object_names[written]
        actor_id = self.ids.match(written)
        if actor_id:
            return self.ids[actor_id]
        if len(fitting) > 1:
            return None
        if fitting:
            return self.ids.get(fitting[0])
        object_name = self.object_names.match(written)
        return self.object_names[object_name] if object_name else None

    def why_not_found(self, written: str, unknown: str) -> tuple[str, str]:
        """Returns the diagnostic's code and message for a name that `find` gave None for.

        `unknown` is the caller's sentence for a name that fits nothing, and a suggestion is put after it.
        """
        fitting = self._fitting_in_level(written)
        if len(fitting) > 1:
            return "ambiguous-name", ambiguity(written, fitting)
        if is_gone(written):
            return "unknown-name", disappearance(written)
        label = _NUMBER_AT_THE_END.sub("", written)
        with_that_label = self._fitting_in_level(label)
        if len(with_that_label) > 1:
            return "unknown-name", f"{unknown} {ambiguity(label, with_that_label)}"
        return "unknown-name", f"{unknown} {suggest(written, self.ids)}"

    def is_taken(self, name: str) -> bool:
        """Returns whether a name is an actor's id, or fits an actor of the level, in any letter case."""
        return self.ids.match(name) is not None or bool(self._fitting_in_level(name))

    def __getitem__(self, actor_id: str) -> Actor:
        """Returns the actor with exactly that id. Raises KeyError if there is none."""
        return self.actors[self.ids[actor_id]]
