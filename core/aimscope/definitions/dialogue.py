"""Reads dialogue trees."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from aimscope.definitions.sections import bare_id, has_tag
from aimscope.reading.name_match import Names, match_name
from aimscope.reading.nodes import Fields, Node
from aimscope.reading.values import to_boolean, to_quantity, to_text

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
    """It asks for an item or for a tag."""

    item: ItemWanted | None
    tag: str | None
    node: Node
    is_exact: bool = True

    def is_among(self, tags: tuple[str, ...]) -> bool:
        """Whether its tag is. Unless it is exact, a tag below it will do."""
        return bool(match_name(self.tag or "", tags)) or (not self.is_exact and has_tag(tags, self.tag or ""))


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
    """The id of the dialogue tree that an asset path names."""
    return re.split(r"[./\\]", asset.strip("'\" "))[-1]


def _action(node: Node) -> Action:
    verb, _, argument = (part.strip() for part in node.text().partition(":"))
    item = None
    if verb.casefold() in ("inventory.give", "inventory.consume"):
        name, colon, count = bare_id(argument).partition(":")
        if not name:
            raise node.error(f'"{verb}" needs an item, as in "{verb}:Key".')
        item = ItemWanted(
            name.removesuffix("*"), node.read(lambda _: to_quantity(count)) if colon else 1, name.endswith("*")
        )
    return Action(node.text(), verb.casefold(), argument, item, node)


def _condition(node: Node) -> Condition:
    fields = node.fields("type", "id", "quantity", "exact")
    wanted = fields.require("id")
    if fields.require("type").choice(("inventory", "tag"), "condition type") == "tag":
        return Condition(None, wanted.text(), wanted, fields.tolerate("exact", to_boolean, True))
    by_prefix = not fields.read("exact", to_boolean, True)
    return Condition(
        ItemWanted(bare_id(wanted.text()), fields.read("quantity", to_quantity, 1), by_prefix), None, wanted
    )


def read_dialogue_tree(node: Node) -> DialogueTree:
    fields = node.fields("id", "startNode", "nodes")
    nodes = dict(fields.require("nodes").entries())
    names = Names([*nodes, END])

    def following(owner: Fields) -> str:
        with node.tolerating():
            return named.choice(names, "dialogue node") if (named := owner.get("next")) and named.text() else END
        return END

    def option(entry: Node) -> Option:
        given = entry.fields("text", "next", "condition")
        condition = given.get("condition")
        return Option(given.read("text", to_text, ""), following(given), _condition(condition) if condition else None)

    def line(entry: Node) -> Line:
        given = entry.fields("speaker", "text", "actions", "next", "options")
        speaker, text = (given.read(key, to_text, "") for key in ("speaker", "text"))
        actions, options = tuple(map(_action, given.items("actions"))), tuple(map(option, given.items("options")))
        return Line(speaker, text, actions, following(given), options)

    start = fields.require("startNode").choice(nodes, "dialogue node")
    return DialogueTree(fields.require("id").text(), start, {name: line(entry) for name, entry in nodes.items()})
