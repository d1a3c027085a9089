"""The `item` and `storage` sections, and loot profiles. An unreadable value is recorded, and takes its default."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple, TypeAlias

from aimscope.files.name_match import match_name
from aimscope.files.nodes import Fields, Node
from aimscope.files.values import show, to_boolean, to_integer, to_number, to_quantity, to_text
from aimscope.scene.definitions.capability_types import CAPABILITY_TYPES

Size: TypeAlias = tuple[int, int]
"""Columns and rows."""

_MOST_CELLS_LAID_OUT = 10_000
"""On a larger grid than any game shows, only each stack's size and their total are checked."""


class Stacks(NamedTuple):
    """All the stacks of one item."""

    item: str
    size: Size
    stack_count: int


class _Grid:
    """A container's cells, which fill as stacks are put in."""

    def __init__(self, size: Size) -> None:
        self._columns, self._rows = size
        self._taken = [0] * self._rows
        """For each row, a bit for each cell that is taken."""
        # A corner that had no room once stays so, which lets the search for each size go on where it stopped.
        self._untried: dict[Size, Iterator[tuple[int, int]]] = {}

    def put(self, size: Size) -> bool:
        """Takes the first free cells of that size, searching by rows, and returns whether there were any."""
        width, height = size
        if size not in self._untried:
            self._untried[size] = product(range(self._rows - height + 1), range(self._columns - width + 1))
        for y, x in self._untried[size]:
            cells = ((1 << width) - 1) << x
            covered = self._taken[y : y + height]
            if not any(row & cells for row in covered):
                self._taken[y : y + height] = [row | cells for row in covered]
                return True
        return False


def first_misfit(grid: Size, may_turn: bool, listed: Sequence[Stacks]) -> Stacks | None:
    """Lays the stacks out on a grid in order, and returns those of the first item that finds no room, or None.

    Each stack takes the first free cells by rows, turned if it must be and `may_turn`.
    """
    columns, rows = grid
    free_cells = columns * rows
    laid_out = _Grid(grid) if free_cells <= _MOST_CELLS_LAID_OUT else None
    for stacks in listed:
        if not stacks.stack_count:
            continue
        width, height = stacks.size
        sizes = [(width, height), (height, width)] if may_turn else [(width, height)]
        sizes = [(across, down) for across, down in sizes if across <= columns and down <= rows]
        free_cells -= width * height * stacks.stack_count
        if not sizes or free_cells < 0:
            return stacks
        if laid_out is None:
            continue
        for _ in range(stacks.stack_count):
            if not any(laid_out.put(size) for size in sizes):
                return stacks
    return None


ITEM_KEYS = (
    *("displayName", "description", "icon", "iconCode", "weight", "volume", "maxStack", "gridSize", "tags"),
    *("canBeDropped", "canBeTraded", "isQuestItem", "magnitudes", "consumeOnUse", "grantedAbilities", "grantedEffects"),
    *("equipSlotTag", "equipAbilitySet", "containerGrants", "unitsPerDepthUnit"),
)
STORAGE_KEYS = (
    *("gridSize", "maxWeight", "maxVolume", "maxCells", "allowedTags", "allowRotation", "persistent"),
    *("containerSlotId", "seedEntries", "lootProfileId", "cellDepthUnits"),
)


def bare_id(reference: str) -> str:
    """Returns the id in a reference without the asset type before it, so `ObjectDefinition:Key` gives `Key`."""
    return re.sub(r"(?i)^(Object|LootProfile)Definition:", "", reference.strip())


def has_tag(tags: tuple[str, ...], wanted: str) -> bool:
    """Returns whether `tags` has the wanted tag or one below it, as `A.B` is below `A`, in any letter case."""
    return any(f"{tag}.".casefold().startswith(f"{wanted}.".casefold()) for tag in tags)


@dataclass(frozen=True)
class Item:
    """The `item` section: what a definition is in an inventory."""

    display_name: str = ""
    weight: float = 0.0
    volume: float = 0.0
    max_stack: int = 1
    size: Size = (1, 1)
    """On a container's grid."""
    tags: tuple[str, ...] = ()
    can_be_dropped: bool = True
    magnitudes: Mapping[str, float] = field(default_factory=dict)
    consume_on_use: bool = True
    abilities: tuple[str, ...] = ()
    effects: tuple[str, ...] = ()
    slot: str = ""

    @property
    def cells(self) -> int:
        """Returns how many cells of a container's grid one stack of this item takes."""
        return self.size[0] * self.size[1]

    @property
    def consumable(self) -> bool:
        """Returns whether the item can be consumed: it has magnitudes, or is tagged as a consumable."""
        return bool(self.magnitudes) or has_tag(self.tags, "Item.Type.Consumable")


@dataclass(frozen=True)
class Entry:
    """An item and a quantity, in a container or a loot profile."""

    item: str
    quantity: int
    node: Node = field(compare=False)
    """Where it is written, which is no part of its content."""


@dataclass(frozen=True)
class Storage:
    """The `storage` section: what a container can hold, and what it starts with. A limit of 0 is no limit."""

    max_weight: float = 0.0
    max_volume: float = 0.0
    max_cells: int = 0
    allowed_tags: tuple[str, ...] = ()
    seeds: tuple[Entry, ...] = ()
    loot_profile: Node | None = field(default=None, compare=False)
    """Where the profile is named. Two definitions compare that name among their `sections`."""
    grid: Size = (0, 0)
    allows_rotation: bool = True


@dataclass(frozen=True)
class LootProfile:
    """A list of entries from which a container draws some."""

    id: str
    fewest: int
    most: int
    entries: tuple[Entry, ...]


def _to_size(value: Any) -> Size:
    """Converts a list, an object or text such as "3,3" or "(X=3,Y=2)" to columns and rows. Raises ValueError."""
    sides = value
    if isinstance(value, str):
        sides = re.findall(r"[^\sxXyY=,()]+", value)
    elif isinstance(value, dict):
        sides = list(value.values())
    if not isinstance(sides, list) or len(sides) != 2:
        raise ValueError(f'Expected a grid size, as in "3,3", found {show(value)}.')
    first, second = (max(to_integer(side), 0) for side in sides)
    starts_with_y = re.match(r"\W*y", str(value), re.IGNORECASE)
    return (second, first) if starts_with_y else (first, second)


def _advice_if_property(written: str) -> str | None:
    """Returns what to do with a key in a section if it is the name of a capability's property, and otherwise None."""
    for kind in CAPABILITY_TYPES.values():
        if not (kind.interactable and kind.is_the_games):
            continue
        if name := kind.property_named(written):
            return "Remove it." if kind.properties[name].dropped else f"Move it to the properties of {kind.name}."
    return None


def _section_fields(node: Node, keys: tuple[str, ...]) -> Fields:
    """Returns a section's fields, and records an error for each key that belongs to a capability instead."""
    misplaced = []
    for written in node.written_keys():
        advice = _advice_if_property(written)
        if advice and not match_name(written, keys):
            misplaced.append(written)
            node.child(written).note_error("layer-contract", f'"{written}" is not data for a section. {advice}')
    return node.fields(*keys, passing_over=misplaced)


def read_tags(fields: Fields, key: str) -> tuple[str, ...]:
    """Returns the tags under a key, or none if it is missing or bad. A bad one is recorded."""
    if node := fields.get(key):
        with node.tolerating():
            return node.tags()
    return ()


def _read_entries(fields: Fields, key: str) -> tuple[Entry, ...]:
    """Returns the items and quantities that are listed under a key. A bad one is recorded and left out."""
    entries = []
    with fields.node.tolerating():
        for node in fields.items(key):
            with node.tolerating():
                entry = node.fields("objectId", "quantity")
                reference = entry.require("objectId")
                item = bare_id(reference.text())
                quantity = entry.tolerate("quantity", to_quantity, 1)
                entries.append(Entry(item, quantity, reference))
    return tuple(entries)


def read_item(node: Node) -> Item:
    """Reads a definition's `item` section. A bad value is recorded on the node, and takes its default."""
    fields = _section_fields(node, ITEM_KEYS)
    magnitudes = {}
    if listed := fields.get("magnitudes"):
        with node.tolerating():
            magnitudes = {tag: value.read(to_number) for tag, value in listed.entries()}
    for key in ("canBeTraded", "isQuestItem"):
        fields.tolerate(key, to_boolean, False)
    return Item(
        display_name=fields.tolerate("displayName", to_text, ""),
        weight=fields.tolerate("weight", to_number, 0.0),
        volume=fields.tolerate("volume", to_number, 0.0),
        max_stack=max(1, fields.tolerate("maxStack", to_integer, 1)),
        size=fields.tolerate("gridSize", _to_size, (1, 1)),
        tags=read_tags(fields, "tags"),
        can_be_dropped=fields.tolerate("canBeDropped", to_boolean, True),
        magnitudes=magnitudes,
        consume_on_use=fields.tolerate("consumeOnUse", to_boolean, True),
        abilities=read_tags(fields, "grantedAbilities"),
        effects=read_tags(fields, "grantedEffects"),
        slot=fields.tolerate("equipSlotTag", to_text, ""),
    )


def _loot_profile_node(fields: Fields) -> Node | None:
    """Returns the node that names a storage section's loot profile, or None if it names none."""
    if bare_id(fields.tolerate("lootProfileId", to_text, "")):
        return fields.get("lootProfileId")
    return None


def read_storage(node: Node) -> Storage:
    """Reads a definition's `storage` section. A bad value is recorded on the node, and takes its default."""
    fields = _section_fields(node, STORAGE_KEYS)
    return Storage(
        max_weight=fields.tolerate("maxWeight", to_number, 0.0),
        max_volume=fields.tolerate("maxVolume", to_number, 0.0),
        max_cells=fields.tolerate("maxCells", to_integer, 0),
        allowed_tags=read_tags(fields, "allowedTags"),
        seeds=_read_entries(fields, "seedEntries"),
        loot_profile=_loot_profile_node(fields),
        grid=fields.tolerate("gridSize", _to_size, (0, 0)),
        allows_rotation=fields.tolerate("allowRotation", to_boolean, True),
    )


def read_loot_profile(node: Node) -> LootProfile:
    """Reads a loot profile. Raises InputError if it has no id; other bad values are recorded on the node."""
    fields = node.fields("profileId", "pickCountMin", "pickCountMax", "entries")
    fewest = fields.tolerate("pickCountMin", to_quantity, 1)
    most = fields.tolerate("pickCountMax", to_quantity, fewest)
    if most < fewest:
        fields.require("pickCountMax").note_error("bad-value", "pickCountMax is below pickCountMin. Swap them.")
    return LootProfile(fields.require("profileId").text(), fewest, max(fewest, most), _read_entries(fields, "entries"))
