"""The `item` and `storage` sections, and loot profiles. An unreadable value is a finding, and takes its default."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from aimscope.definitions.capability_types import CAPABILITY_TYPES
from aimscope.definitions.storage_grid import Size
from aimscope.reading.nodes import Fields, Node, match_name
from aimscope.reading.values import show, to_boolean, to_integer, to_number, to_quantity, to_text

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
    """The id in a reference, without the asset type before it."""
    return re.sub(r"(?i)^(Object|LootProfile)Definition:", "", reference.strip())


def has_tag(tags: tuple[str, ...], wanted: str) -> bool:
    """That tag, or one below it."""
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
        return self.size[0] * self.size[1]

    @property
    def consumable(self) -> bool:
        return bool(self.magnitudes) or has_tag(self.tags, "Item.Type.Consumable")


class Entry(NamedTuple):
    """An item and a quantity, in a container or a loot profile."""

    item: str
    quantity: int
    node: Node


@dataclass(frozen=True)
class Storage:
    """A limit of 0 is none."""

    max_weight: float = 0.0
    max_volume: float = 0.0
    max_cells: int = 0
    allowed_tags: tuple[str, ...] = ()
    seeds: tuple[Entry, ...] = ()
    loot_profile: Node | None = None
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
    sides = re.findall(r"[^\sxXyY=,()]+", value) if isinstance(value, str) else value
    sides = list(sides.values()) if isinstance(sides, dict) else sides
    if not isinstance(sides, list) or len(sides) != 2:
        raise ValueError(f'Expected a grid size, as in "3,3", found {show(value)}.')
    first, second = (max(to_integer(side), 0) for side in sides)
    starts_with_y = re.match(r"\W*y", str(value), re.IGNORECASE)
    return (second, first) if starts_with_y else (first, second)


def _section_fields(node: Node, keys: tuple[str, ...]) -> Fields:
    misplaced = []
    for written in node.written_keys():
        kinds = (kind for kind in CAPABILITY_TYPES.values() if kind.interactable and kind.name != "Custom")
        owners = [(kind.name, kind.properties[name]) for kind in kinds if (name := kind.property_named(written))]
        if owners and not match_name(written, keys):
            misplaced.append(written)
            advice = "Remove it." if owners[0][1].dropped else f"Move it to the properties of {owners[0][0]}."
            node.child(written).note_error("layer-contract", f'"{written}" is not data for a section. {advice}')
    return node.fields(*keys, passing_over=misplaced)


def _tags(fields: Fields, key: str) -> tuple[str, ...]:
    with fields.node.tolerating():
        return node.tags() if (node := fields.get(key)) else ()
    return ()


def _entries(fields: Fields, key: str) -> tuple[Entry, ...]:
    entries = []
    with fields.node.tolerating():
        for node in fields.items(key):
            with node.tolerating():
                entry = node.fields("objectId", "quantity")
                reference = entry.require("objectId")
                entries.append(Entry(bare_id(reference.text()), entry.tolerate("quantity", to_quantity, 1), reference))
    return tuple(entries)


def read_item(node: Node) -> Item:
    fields, magnitudes = _section_fields(node, ITEM_KEYS), {}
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
        tags=_tags(fields, "tags"),
        can_be_dropped=fields.tolerate("canBeDropped", to_boolean, True),
        magnitudes=magnitudes,
        consume_on_use=fields.tolerate("consumeOnUse", to_boolean, True),
        abilities=_tags(fields, "grantedAbilities"),
        effects=_tags(fields, "grantedEffects"),
        slot=fields.tolerate("equipSlotTag", to_text, ""),
    )


def read_storage(node: Node) -> Storage:
    fields = _section_fields(node, STORAGE_KEYS)
    return Storage(
        max_weight=fields.tolerate("maxWeight", to_number, 0.0),
        max_volume=fields.tolerate("maxVolume", to_number, 0.0),
        max_cells=fields.tolerate("maxCells", to_integer, 0),
        allowed_tags=_tags(fields, "allowedTags"),
        seeds=_entries(fields, "seedEntries"),
        loot_profile=fields.get("lootProfileId") if bare_id(fields.tolerate("lootProfileId", to_text, "")) else None,
        grid=fields.tolerate("gridSize", _to_size, (0, 0)),
        allows_rotation=fields.tolerate("allowRotation", to_boolean, True),
    )


def read_loot_profile(node: Node) -> LootProfile:
    fields = node.fields("profileId", "pickCountMin", "pickCountMax", "entries")
    fewest = fields.tolerate("pickCountMin", to_quantity, 1)
    most = fields.tolerate("pickCountMax", to_quantity, fewest)
    if most < fewest:
        fields.require("pickCountMax").note_error("bad-value", "pickCountMax is below pickCountMin. Swap them.")
    return LootProfile(fields.require("profileId").text(), fewest, max(fewest, most), _entries(fields, "entries"))
