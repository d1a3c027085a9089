"""Which of a scene's edits have to do with the actors that a text names."""

import re
from collections import defaultdict
from collections.abc import Sequence

from aimscope.editing.change_rows import Change, mesh_name
from aimscope.scene.hierarchy import ancestors
from aimscope.scene.model import Scene


def _is_named(name: str, text: str) -> bool:
    """Returns whether a text has a name as a whole, and not only as part of a longer one."""
    return name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) is not None


class RelatedEdits:
    """A scene's edits, each with the actors of the level that it changes, by itself or through a mesh or a parent."""

    def __init__(self, edits: Sequence[Change], level: Scene) -> None:
        self.edits = edits
        self._changed: dict[str, set[str]] = defaultdict(set)
        """The ids of the actors that are changed, by an edit's actor or mesh."""
        subjects = {self._subject(edit) for edit in edits}
        for actor in level.actors:
            parents = (parent.id for parent in ancestors(actor, level.roster.__getitem__))
            meshes = (mesh_name(primitive.geometry.asset).casefold() for primitive in actor.primitives)
            for subject in subjects.intersection((actor.id, *parents, *meshes)):
                self._changed[subject].add(actor.id)

    @staticmethod
    def _subject(edit: Change) -> str:
        return edit.actor or edit.owner.casefold()

    def to(self, actor_id: str, text: str) -> list[Change]:
        """Returns the edits that change an actor, and then those that change any other that a text names."""
        own = []
        others = []
        for edit in self.edits:
            changed = self._changed[self._subject(edit)]
            if actor_id in changed:
                own.append(edit)
            elif any(_is_named(name, text) for name in changed):
                others.append(edit)
        return [*own, *others]
