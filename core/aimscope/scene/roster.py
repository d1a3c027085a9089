"""A list of actors in which each is found by its id or by its object name."""

from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter

from aimscope.reading.name_match import NameIndex, Names, SplicedNames
from aimscope.scene.actors import Actor
from aimscope.scene.sequences import changed_span

_ID, _OBJECT_NAME = attrgetter("id"), attrgetter("object_name")
_MOST_SPLICES, _MOST_SPLICED_NAMES = 24, 2000
"""Past either, a new table is quicker."""


def _followed(names: NameIndex, count: int, old: slice, before: list[str], after: list[str]) -> NameIndex | None:
    """The table of `count` names, once the stretch `old` has become `after`. None if it must be made anew."""
    if before == after:
        return names
    removed, inserted = range(old.start, old.stop), Names(after)
    if len(after) > _MOST_SPLICED_NAMES or (isinstance(names, SplicedNames) and names.depth >= _MOST_SPLICES):
        return None
    has_repeats = len(names) < count or len(inserted) < len(after)
    if has_repeats or any(name in names and names[name] not in removed for name in after):
        return None
    return SplicedNames(names, removed, inserted)


class Roster:
    """Actors by name. It takes over the tables of an `earlier` one, so that an edit costs what it changes."""

    def __init__(self, actors: Sequence[Actor], earlier: "Roster | None" = None) -> None:
        self.actors = actors
        if earlier:
            old, new = changed_span(earlier.actors, actors)
            for table, key in (("ids", _ID), ("object_names", _OBJECT_NAME)):
                if (names := vars(earlier).get(table)) is not None:
                    before, after = list(map(key, earlier.actors[old])), list(map(key, actors[new]))
                    if (followed := _followed(names, len(earlier.actors), old, before, after)) is not None:
                        vars(self)[table] = followed

    @cached_property
    def ids(self) -> NameIndex:
        return Names(map(_ID, self.actors))

    @cached_property
    def object_names(self) -> NameIndex:
        return Names(map(_OBJECT_NAME, self.actors))

    def find(self, written: str) -> int | None:
        """The actor's place. An exact spelling goes before another letter case, and an id before an object name."""
        if written in self.ids or not written.strip():
            return self.ids.get(written)
        if written in self.object_names:
            return self.object_names[written]
        return next((names[name] for names in (self.ids, self.object_names) if (name := names.match(written))), None)

    def __getitem__(self, actor_id: str) -> Actor:
        return self.actors[self.ids[actor_id]]
