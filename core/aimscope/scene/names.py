"""Names of things in a scene: `Actor`, or `Actor/primitive`."""

from typing import NamedTuple

from aimscope.reading.diagnostics import suggest
from aimscope.reading.nodes import Node, match_name
from aimscope.scene.model import Scene


class Name(NamedTuple):
    actor: str
    primitive: str | None = None

    def __str__(self) -> str:
        return self.actor if self.primitive is None else f"{self.actor}/{self.primitive}"


def read_name(node: Node, scene: Scene, written: str | None = None) -> Name:
    """The name in `node`, or `written` if that is its key, as the scene spells it."""
    actor_text, slash, primitive_text = (node.text() if written is None else written).partition("/")
    actor = match_name(actor_text, scene.actor_numbers)
    if actor is None:
        message = f'The scene has no actor "{actor_text}". {suggest(actor_text, scene.actor_numbers)}'
        raise node.error(message, "unknown-name")
    if not slash:
        return Name(actor)
    ids = [primitive.id for primitive in scene.actors[scene.actor_numbers[actor]].primitives]
    primitive = match_name(primitive_text, ids)
    if primitive is None:
        raise node.error(f'{actor} has no primitive "{primitive_text}". {suggest(primitive_text, ids)}', "unknown-name")
    return Name(actor, primitive)
