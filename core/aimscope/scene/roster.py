"""A list of actors in which each is found by its id or by its object name."""

from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter

from aimscope.reading.name_match import Names
from aimscope.scene.actors import Actor
from aimscope.scene.sequences import changed_span

_ID, _OBJECT_NAME = attrgetter("id"), attrgetter("object_name")


class Roster:
    """Actors by name. It takes over the tables of an `earlier` one whose actors have the same names."""

    def __init__(self, actors: Sequence[Actor], earlier: "Roster | None" = None) -> None:
        self.actors = actors
        if earlier:
            old, new = changed_span(earlier.actors, actors)
            for table, key in (("ids", _ID), ("object_names", _OBJECT_NAME)):
                if table in vars(earlier) and list(map(key, earlier.actors[old])) == list(map(key, actors[new])):
                    vars(self)[table] = vars(earlier)[table]

    @cached_property
    def ids(self) -> Names:
        return Names(map(_ID, self.actors))

    @cached_property
    def object_names(self) -> Names:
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
