"""The capabilities that a placed actor has in the game: its components' values, over those of its definition."""

import hashlib
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from aimscope.files.diagnostics import InputError
from aimscope.files.name_match import Names
from aimscope.files.nodes import Node
from aimscope.files.reading import read_text
from aimscope.geometry.transforms import ZERO, Transform, Vec3, along, relative_to
from aimscope.scene.definitions.capabilities import Capability, CapabilityReader, CapabilitySource
from aimscope.scene.definitions.capability_types import INSTANCE_LOOT
from aimscope.scene.definitions.library import Library
from aimscope.scene.definitions.objects import Definition
from aimscope.scene.gaps import Gap
from aimscope.unreal.actors.content_gaps import gaps_behind, unread_content
from aimscope.unreal.actors.placed import PlacedCapability, Placement

_PLACE_AGAIN = "Update the placed actors in Unreal, and save the level."


def _capability_json(placed: PlacedCapability, is_whole: bool) -> dict[str, Any]:
    properties = dict(placed.properties)
    if INSTANCE_LOOT in properties or (is_whole and placed.type == "LootContainer"):
        entries = properties.get(INSTANCE_LOOT, ())
        properties[INSTANCE_LOOT] = [{"objectId": item, "quantity": quantity} for item, quantity in entries]
    written: dict[str, Any] = {"type": placed.type, "scope": [placed.scope]}
    if properties:
        written["properties"] = properties
    return written


def capabilities_json(placement: Placement) -> list[dict[str, Any]]:
    """Writes the capabilities of a placement's components as a scene would."""
    return [_capability_json(placed, placement.is_whole) for placed in placement.capabilities]


def content_hash(text: str) -> str:
    """Returns the hash that the game takes of a definition's text with plain line ends."""
    return hashlib.md5(text.encode("utf-8", "replace"), usedforsecurity=False).hexdigest()


def _is_stale(placement: Placement, library: Library) -> bool:
    """Returns whether the file of a placement's definition has changed since the actor was placed."""
    node = library.objects.node(placement.definition)
    if placement.content_hash and not node.path:  # One that is written inside a scene has no text of its own.
        with suppress(InputError):
            return content_hash(read_text(Path(node.file), may_be_pipe=False)) != placement.content_hash
    return False


class Binding(NamedTuple):
    """What a placement comes to, among an actor's primitives."""

    definition: Definition | None
    capabilities: tuple[Capability, ...]
    gaps: tuple[Gap, ...]


class _Saved(NamedTuple):
    """The capability of one component, and whether the component names its mesh."""

    capability: Capability
    is_aimed: bool


def _read_saved(placement: Placement, ids: Names, gaps: list[Gap]) -> list[_Saved]:
    """Reads the capabilities of a placement's components, and adds to `gaps` one for each doubtful value."""
    reader = CapabilityReader(ids, lenient=True, source=CapabilitySource.PLACED_VALUE)
    saved = []
    for placed, written in zip(placement.capabilities, capabilities_json(placement), strict=True):
        node = Node(written, "")
        saved += [_Saved(read, placed.is_aimed) for read in reader.read_all([node])]
        for finding in node.findings:
            message = f"The placed {placed.type} may act otherwise in the game. {finding.path}: {finding.message}"
            gaps.append(Gap("placed-value", message))
    return saved


def _partners(defined: Sequence[Capability], saved: Sequence[_Saved]) -> dict[int, _Saved]:
    """Pairs a definition's capabilities, by their indices, with the components that were made of them."""
    pairs: dict[int, _Saved] = {}
    for must_share_a_mesh in (True, False):
        for component in saved:
            if any(component is partner for partner in pairs.values()):
                continue
            own = component.capability
            for index, capability in enumerate(defined):
                fits = capability.type is own.type and (capability.target == own.target or not must_share_a_mesh)
                if fits and index not in pairs:
                    pairs[index] = component
                    break
    return pairs


def _merged(defined: Capability, component: _Saved, placement: Placement, is_stale: bool) -> Capability:
    """Lays a component's values over its definition's. Unreal overwrites those that a changed definition sets."""
    own = component.capability
    places = {name: node for name, node in own.places.items() if not (is_stale and name in defined.places)}
    if placement.is_whole and not is_stale:
        defined = replace(defined, properties=own.properties, places={}, source=own.source)
    if component.is_aimed and not is_stale and own.target != defined.target:
        defined = replace(defined, target=own.target, scope=own.scope, source=own.source)
    if not places:
        return defined
    properties = {**defined.properties, **{name: own.properties[name] for name in places}}
    return replace(defined, properties=properties, places={**defined.places, **places}, source=own.source)


def _in_the_game(
    defined: Sequence[Capability], saved: Sequence[_Saved], placement: Placement, is_stale: bool
) -> tuple[Capability, ...]:
    """Returns a definition's capabilities, each merged with its component, and then those of the other components.

    An interactable one with no component is left out if the placement is whole and not stale: it was removed by hand.
    """
    partners = _partners(defined, saved)
    capabilities = []
    for index, capability in enumerate(defined):
        if index in partners:
            capabilities.append(_merged(capability, partners[index], placement, is_stale))
        elif is_stale or not placement.is_whole or not capability.type.interactable:
            capabilities.append(capability)
    paired = set(map(id, partners.values()))
    return (*capabilities, *(component.capability for component in saved if id(component) not in paired))


def bind(placement: Placement, primitive_ids: Sequence[str], library: Library) -> Binding:
    """Gives a placement its definition, its capabilities, and a gap for whatever about them is not known."""
    ids = Names(primitive_ids)
    gaps: list[Gap] = []
    saved = _read_saved(placement, ids, gaps)
    name = placement.definition
    definition = library.objects.get(name) if name else None
    if definition is None:
        capabilities = tuple(component.capability for component in saved)
        if name:
            result = "its capabilities are taken from the placed components"
            gaps.append(unread_content(library, library.objects, name, "definition", result))
    else:
        defined, absent = definition.capabilities_among(ids)
        is_stale = _is_stale(placement, library)
        capabilities = _in_the_game(defined, saved, placement, is_stale)
        messages = [f"The placement lacks the mesh {mesh} of {definition.id}, and its capabilities." for mesh in absent]
        if is_stale:
            messages.append(f"The placement is older than its definition, {definition.id}.")
        gaps += [Gap("stale-placement", message, _PLACE_AGAIN) for message in messages]
    if not placement.is_text:  # Copied text becomes part of a scene, whose reader looks for those itself.
        gaps += gaps_behind(definition, capabilities, library)
    return Binding(definition, capabilities, tuple(dict.fromkeys(gaps)))


_NOT_QUITE_ZERO = (0.0, 0.0, 1e-9)
"""An OpenPosition of zero would mean that there is none."""


def slides_the_root(capability: Capability, root_index: int | None) -> bool:
    """Says whether a capability is a slide of the primitive that stands for the root."""
    return capability.type.name == "Sliding" and root_index is not None and capability.target == root_index


def in_the_actors_space(slide: Capability, actor: Transform) -> Capability:
    """Returns a Sliding capability of the root with its positions turned from the level's space into the actor's.

    `actor` is the actor's transform.
    """

    def inside(point: Vec3) -> Vec3:
        """Returns a point of the level in the actor's space."""
        return relative_to(actor, Transform(point)).location

    values: dict[str, object]
    if slide.properties["OpenPosition"] != ZERO:
        end = inside(slide.properties["OpenPosition"])
        values = {
            "ClosedPosition": inside(slide.properties["ClosedPosition"]),
            "OpenPosition": _NOT_QUITE_ZERO if end == ZERO else end,
        }
    else:
        direction = slide.properties["SlideDirection"]
        length = math.hypot(*direction) or 1.0
        travel = inside(along(actor.location, direction, 1 / length))
        values = {"SlideDirection": travel, "OpenDistance": slide.properties["OpenDistance"] * math.hypot(*travel)}
    places = {name: Node(list(value) if isinstance(value, tuple) else value, "") for name, value in values.items()}
    return replace(slide, properties={**slide.properties, **values}, places={**slide.places, **places})
