"""What a container is filled from: the loot that its placement holds, or else its definition's storage."""

from collections.abc import Iterable
from dataclasses import replace

from aimscope.scene.actors import Actor
from aimscope.scene.definitions.capabilities import Capability
from aimscope.scene.definitions.capability_types import INSTANCE_LOOT
from aimscope.scene.definitions.objects import Definition
from aimscope.scene.definitions.sections import Entry, Storage, bare_id


def placed_storage(definition: Definition | None, capabilities: Iterable[Capability]) -> Storage | None:
    """Returns the limits and the starting contents of a container, or None if no capability is a container."""
    container = next((capability for capability in capabilities if capability.type.name == "LootContainer"), None)
    if container is None:
        return None
    storage = definition.storage if definition and definition.storage else Storage()
    loot = container.properties[INSTANCE_LOOT]
    if loot is None:
        return storage
    seeds = tuple(Entry(bare_id(item), quantity, container.places[INSTANCE_LOOT]) for item, quantity in loot)
    return replace(storage, seeds=seeds, loot_profile=None)


def storage_of(actor: Actor) -> Storage | None:
    """Returns the limits and the starting contents of an actor, or None if it is no container."""
    return placed_storage(actor.definition, actor.capabilities)
