"""Names of things in a scene: `Actor`, or `Actor/primitive`."""

import re
from collections.abc import Callable, Collection
from itertools import count

from aimscope.definitions.sections import bare_id
from aimscope.geometry.transforms import Transform
from aimscope.reading.name_match import match_name, suggest
from aimscope.reading.nodes import Node
from aimscope.scene.actors import Name as Name
from aimscope.scene.model import Scene

_DROPPED = re.compile(r"(.+)_dropped([1-9]\d*)", re.IGNORECASE)


def read_name(node: Node, scene: Scene, written: str | None = None, *, dropped_too: bool = True) -> Name:
    """The name in `node`, or `written` if that is its key, as the scene spells it."""
    actor_text, slash, primitive_text = (node.text() if written is None else written).partition("/")
    if (number := scene.roster.find(actor_text)) is not None:
        found = scene.actors[number]
    elif (
        dropped_too
        and (dropped := _DROPPED.fullmatch(actor_text))
        and (definition := scene.catalog.library.objects.get(dropped[1]))
    ):
        found = scene.catalog.place(f"{definition.id}_dropped{dropped[2]}", Transform(), definition)
    else:
        message = f'The scene has no actor "{actor_text}". {suggest(actor_text, scene.actor_numbers)}'
        raise node.error(message, "unknown-name")
    actor, ids = found.id, [primitive.id for primitive in found.primitives]
    if not slash:
        return Name(actor)
    primitive = match_name(primitive_text, ids)
    if primitive is None:
        raise node.error(f'{actor} has no primitive "{primitive_text}". {suggest(primitive_text, ids)}', "unknown-name")
    return Name(actor, primitive)


def dropped_name(definition: str, is_taken: Callable[[str], bool]) -> str:
    """An unused id for an item that the player drops."""
    return next(name for number in count(1) if not is_taken(name := f"{definition}_dropped{number}"))


def read_item_name(node: Node, scene: Scene, written: str | None = None) -> str:
    """The name of a definition, of an actor that can be picked up, or of something that the player starts with."""
    name, library = bare_id(node.text() if written is None else written), scene.catalog.library
    if name in library.objects:
        return library.spelling(name)
    return node.choice(scene.item_names, "item", "unknown-name", name)


class Ids:
    """Hands out ids that a scene accepts, and that differ in more than letter case."""

    def __init__(self, taken: Collection[str] = ()) -> None:
        self._taken = {name.casefold() for name in taken}
        self._numbers: dict[str, int] = {}  # Where each stem's search stopped, so that a thousand Cubes are quick.

    def first_free(self, stem: str) -> str:
        number = self._numbers.get(stem.casefold(), 1)
        while (name := stem if number == 1 else f"{stem}_{number}").casefold() in self._taken:
            number += 1
        self._numbers[stem.casefold()] = number
        return name

    def claim(self, wanted: str) -> str:
        name = self.first_free(wanted.replace("/", "_").strip() or "Unnamed")
        self._taken.add(name.casefold())
        return name
