"""Reads dialogue trees."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from aimscope.files.name_match import Names, match_name
from aimscope.files.nodes import Fields, Node
from aimscope.files.values import to_boolean, to_quantity, to_text
from aimscope.scene.definitions.sections import bare_id, has_tag

END = "$end"


class ItemWanted(NamedTuple):
    """An item that a condition asks for, by its id or by the start of its id."""

    id: str
    quantity: int = 1
    by_prefix: bool = False


class Action(NamedTuple):
    """Something that a line of dialogue does, such as giving an item."""

    written: str
    verb: str
    argument: str
    item: ItemWanted | None
    node: Node


class Condition(NamedTuple):
    """What the player must have for an option to be offered: an item or a tag."""

    item: ItemWanted | None
    tag: str | None
    node: Node
    is_exact: bool = True

    def is_among(self, tags: tuple[str, ...]) -> bool:
        """Returns whether this condition's tag is among `tags`. Unless it is exact, a tag below it will do."""
        wanted = self.tag or ""
        if match_name(wanted, tags):
            return True
        return not self.is_exact and has_tag(tags, wanted)


class Option(NamedTuple):
    """One answer that the player can give, and the line that it leads to."""

    text: str
    next: str
    condition: Condition | None


class Line(NamedTuple):
    """One node of a dialogue tree."""

    speaker: str
    text: str
    actions: tuple[Action, ...]
    next: str
    options: tuple[Option, ...]


@dataclass(frozen=True)
class DialogueTree:
    """A whole conversation, by the ids of its lines."""

    id: str
    start: str
    lines: Mapping[str, Line]


def tree_id(asset: str) -> str:
    """Returns the id of the dialogue tree that an asset path names, which is the path's last name."""
    return re.split(r"[./\\]", asset.strip("'\" "))[-1]


def _read_action(node: Node) -> Action:
    """Reads an action written as `verb` or `verb:argument`. Raises InputError if it needs an item and names none."""
    verb, _, argument = (text.strip() for text in node.text().partition(":"))
    item = None
    if verb.casefold() in ("inventory.give", "inventory.consume"):
        name, colon, count = bare_id(argument).partition(":")
        if not name:
            raise node.error(f'"{verb}" needs an item, as in "{verb}:Key".')
        quantity = node.read(lambda _: to_quantity(count)) if colon else 1
        item = ItemWanted(name.removesuffix("*"), quantity, by_prefix=name.endswith("*"))
    return Action(node.text(), verb.casefold(), argument, item, node)


def _read_condition(node: Node) -> Condition:
    fields = node.fields("type", "id", "quantity", "exact")
    wanted = fields.require("id")
    if fields.require("type").choice(("inventory", "tag"), "condition type") == "tag":
        return Condition(None, wanted.text(), wanted, fields.tolerate("exact", to_boolean, True))
    by_prefix = not fields.read("exact", to_boolean, True)
    item = ItemWanted(bare_id(wanted.text()), fields.read("quantity", to_quantity, 1), by_prefix)
    return Condition(item, None, wanted)


def _read_next(fields: Fields, line_ids: Names) -> str:
    """Returns the id of the line that `next` names, or END if it names none. An unknown id is recorded as an error."""
    node = fields.get("next")
    if node:
        with node.tolerating():
            if node.text():
                return node.choice(line_ids, "dialogue node")
    return END


def _read_option(node: Node, line_ids: Names) -> Option:
    fields = node.fields("text", "next", "condition")
    text = fields.read("text", to_text, "")
    next_id = _read_next(fields, line_ids)
    condition = fields.get("condition")
    return Option(text, next_id, _read_condition(condition) if condition else None)


def _read_line(node: Node, line_ids: Names) -> Line:
    fields = node.fields("speaker", "text", "actions", "next", "options")
    speaker = fields.read("speaker", to_text, "")
    text = fields.read("text", to_text, "")
    actions = tuple(_read_action(action) for action in fields.items("actions"))
    options = tuple(_read_option(option, line_ids) for option in fields.items("options"))
    return Line(speaker, text, actions, _read_next(fields, line_ids), options)


def read_dialogue_tree(node: Node) -> DialogueTree:
    """Reads a dialogue tree from its JSON. Raises InputError, but only records a `next` that leads nowhere."""
    fields = node.fields("id", "startNode", "nodes")
    nodes = dict(fields.require("nodes").entries())
    line_ids = Names([*nodes, END])
    start = fields.require("startNode").choice(nodes, "dialogue node")
    name = fields.require("id").text()
    lines = {line_id: _read_line(line, line_ids) for line_id, line in nodes.items()}
    return DialogueTree(name, start, lines)
