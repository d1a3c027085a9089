"""The tags that a definition exports, and the browser's filters on them."""

from aimscope.definitions.objects import Definition
from aimscope.definitions.sections import has_tag

FILTERS = {
    "all": (),
    "pickups": ("ALIS.Cap.Pickup",),
    "storage": ("ALIS.Cap.LootContainer", "ALIS.Section.Storage"),
    "items": ("ALIS.Section.Item", "ALIS.ItemTag"),
    "doors": ("ALIS.Cap.Hinged", "ALIS.Cap.Lockable"),
    "consumables": ("ALIS.ItemTag.Item.Type.Consumable",),
    "equipment": ("ALIS.ItemTag.Item.Type.Equipment",),
}


def exported_tags(definition: Definition) -> tuple[str, ...]:
    """The tags under which the game's asset registry lists a definition."""
    tags = [f"ALIS.Cap.{capability.type.name}" for capability in definition.capabilities]
    tags += [f"ALIS.Section.{name.capitalize()}" for name in definition.sections]
    tags += [f"ALIS.ItemTag.{tag}" for tag in (definition.item.tags if definition.item else ())]
    return tuple(dict.fromkeys(tags))


def passes_filter(tags: tuple[str, ...], name: str) -> bool:
    """Whether a definition with those tags is listed under that filter."""
    return not FILTERS[name] or any(has_tag(tags, wanted) for wanted in FILTERS[name])
