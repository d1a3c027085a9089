"""The capabilities that stand for a Blueprint: a Use, which says how it is used, and a Move for each moving part."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from aimscope.files.nodes import Node
from aimscope.scene.definitions.capabilities import Capability, CapabilitySource
from aimscope.scene.definitions.capability_types import CAPABILITY_TYPES, UsedBy


def _with_values(capability: Capability, written: Mapping[str, Any]) -> Capability:
    """Returns a capability with some properties changed to values that are given as JSON has them."""
    accepted = capability.type.properties
    values = {name: accepted[name].convert(value) for name, value in written.items()}
    places = {name: Node(value, "") for name, value in written.items()}
    return replace(capability, properties={**capability.properties, **values}, places={**capability.places, **places})


def new_capability(
    type_name: str,
    source: CapabilitySource,
    written: Mapping[str, Any],
    target: int | None = None,
    scope: str = "actor",
) -> Capability:
    """Returns a capability with those properties of the JSON `written` that are not empty."""
    kind = CAPABILITY_TYPES[type_name]
    defaults = {name: accepted.default for name, accepted in kind.properties.items()}
    given = {name: value for name, value in written.items() if value}
    return _with_values(Capability(kind, defaults, target, scope, source=source), given)


def with_way_of_use(
    capabilities: tuple[Capability, ...], way: UsedBy, source: CapabilitySource
) -> tuple[Capability, ...]:
    """Returns an actor's capabilities once `source` has said how it is used. What a use does stays as it is.

    A Use from a later source stays too.
    """
    for index, capability in enumerate(capabilities):
        if capability.type.name == "Use":
            if capability.source > source:
                return capabilities
            changed = replace(_with_values(capability, {"By": str(way)}), source=source)
            return (*capabilities[:index], changed, *capabilities[index + 1 :])
    if way is UsedBy.AIM and any(capability.type.interactable for capability in capabilities):
        return capabilities
    return (*capabilities, new_capability("Use", source, {"By": str(way)}))


def is_automatic(use: Capability | None) -> bool:
    """Tells whether a Use is set off by the pawn's touch alone, with no press of E."""
    return use is not None and use.properties["By"] is UsedBy.TOUCH and not use.properties["NeedsPress"]
