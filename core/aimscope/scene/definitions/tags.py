"""The tags that a definition exports, and the browser's filters on them."""

from aimscope.scene.definitions.objects import Definition
from aimscope.scene.definitions.sections import has_tag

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
    """Returns the tags under which the game's asset registry lists a definition."""
    tags = [f"ALIS.Cap.{capability.type.name}" for capability in definition.capabilities]
    tags += [f"ALIS.Section.{name.capitalize()}" for name in definition.sections]
    if definition.item:
        tags += [f"ALIS.ItemTag.{tag}" for tag in definition.item.tags]
    return tuple(dict.fromkeys(tags))


def passes_filter(tags: tuple[str, ...], name: str) -> bool:
    """Returns whether a definition with those exported tags is listed under the named one of FILTERS."""
    return not FILTERS[name] or any(has_tag(tags, wanted) for wanted in FILTERS[name])
