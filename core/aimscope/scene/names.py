"""Reads the names of things in a scene, `Actor` or `Actor/primitive`, and makes ids that are still free."""

import re
from collections.abc import Callable, Collection, Sequence

from aimscope.files.name_match import match_name, suggest
from aimscope.files.nodes import Node
from aimscope.geometry.transforms import Transform
from aimscope.scene.actors import Actor, Name
from aimscope.scene.definitions.sections import bare_id
from aimscope.scene.identity import is_gone
from aimscope.scene.model import Scene

_DROPPED = re.compile(r"(.+)_dropped([1-9]\d*)", re.IGNORECASE)


def _dropped_item(name: str, scene: Scene) -> Actor | None:
    """Returns the actor that a name such as `Key_dropped1` will mean once it is dropped, or None for another name."""
    match = _DROPPED.fullmatch(name)
    if match is None:
        return None
    definition_id, ordinal = match.groups()
    definition = scene.catalog.library.objects.get(definition_id)
    if definition is None:
        return None
    return scene.catalog.place(f"{definition.id}_dropped{ordinal}", Transform(), definition)


def read_name(node: Node, scene: Scene, written: str | None = None, *, dropped_too: bool = True) -> Name:
    """Reads `Actor` or `Actor/primitive` from a node, and returns it as the scene spells it.

    `written` is read in place of the node's value if it is given. With `dropped_too`, the id of an item that may yet
    be dropped is accepted. Raises InputError at the node if the name fits nothing, or several actors.
    """
    if written is None:
        written = node.text()
    actor_text, slash, primitive_text = written.partition("/")
    index = scene.roster.find(actor_text)
    actor = None if index is None else scene.actors[index]
    if actor is None and dropped_too:
        actor = _dropped_item(actor_text, scene)
    if actor is None:
        code, message = scene.roster.why_not_found(actor_text, f'The scene has no actor "{actor_text}".')
        raise node.error(message, code)
    if not slash:
        return Name(actor.id)
    ids = [primitive.id for primitive in actor.primitives]
    primitive_id = match_name(primitive_text, ids)
    if primitive_id is None:
        message = f'{actor.id} has no primitive "{primitive_text}". {suggest(primitive_text, ids)}'
        raise node.error(message, "unknown-name")
    return Name(actor.id, primitive_id)


def dropped_name(definition: str, is_taken: Callable[[str], bool]) -> str:
    """Returns the first id that is not taken for a dropped item of a definition, as in `Key_dropped1`."""
    ordinal = 1
    while is_taken(f"{definition}_dropped{ordinal}"):
        ordinal += 1
    return f"{definition}_dropped{ordinal}"


def read_item_name(node: Node, scene: Scene, written: str | None = None) -> str:
    """Reads the name of an item from a node, and returns it as the scene spells it.

    An item is a definition, an actor that can be picked up, or something that the player starts with. `written` is
    read in place of the node's value if it is given. Raises InputError at the node if there is no such item.
    """
    if written is None:
        written = node.text()
    name = bare_id(written)
    library = scene.catalog.library
    if name in library.objects:
        return library.spelling(name)
    if scene.level and not match_name(name, scene.item_names):
        index = scene.roster.find(name)
        if index is not None:
            name = scene.actors[index].id
        elif is_gone(name) or scene.level.names.fitting(name):
            read_name(node, scene, name)  # Its error says that the actor is gone, or lists those that the name fits.
    return node.choice(scene.item_names, "item", "unknown-name", name)


class Ids:
    """A source of ids that a scene accepts, which differ from each other and from `taken` in more than letter case."""

    def __init__(self, taken: Collection[str] = ()) -> None:
        self._taken = {name.casefold() for name in taken}
        self._ordinals: dict[str, int] = {}  # Where each stem's search stopped, so that a thousand Cubes are quick.

    def first_free(self, stem: str) -> str:
        """Returns the first of `stem`, `stem_2`, `stem_3` and so on that is not taken, without taking it."""
        ordinal = self._ordinals.get(stem.casefold(), 1)
        name = stem if ordinal == 1 else f"{stem}_{ordinal}"
        while name.casefold() in self._taken:
            ordinal += 1
            name = f"{stem}_{ordinal}"
        self._ordinals[stem.casefold()] = ordinal
        return name

    def claim(self, wanted: str) -> str:
        """Takes and returns the first free id for `wanted`. A slash becomes `_`, and a blank name `Unnamed`."""
        name = self.first_free(wanted.replace("/", "_").strip() or "Unnamed")
        self._taken.add(name.casefold())
        return name


def numbered_ids(labels: Sequence[str], object_names: Sequence[str], taken: Collection[str] = ()) -> list[str]:
    """Returns an id for each label: the label itself, or with `_2` and so on if it repeats or is in `taken`.

    Of the actors that share a label, the oldest by its object name keeps it. No numbered id equals another label.
    """
    ids = list(labels)
    seen = {name.casefold() for name in taken}
    free = Ids([*taken, *labels])
    # Unreal counts its objects up, so `Cube_9` is older than `Cube_10`.
    oldest_first = sorted(range(len(ids)), key=lambda index: (len(object_names[index]), object_names[index]))
    for index in oldest_first:
        label = labels[index]
        if label.casefold() in seen:
            ids[index] = free.claim(label)
        seen.add(label.casefold())
    return ids
