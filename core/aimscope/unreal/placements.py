"""Actors that ALIS placed from a definition: the stamp that it leaves, and the capabilities that they then have."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from aimscope.definitions.capabilities import Capability, CapabilityReader
from aimscope.definitions.capability_types import CAPABILITY_TYPES
from aimscope.definitions.library import Library
from aimscope.definitions.objects import Definition
from aimscope.reading.diagnostics import InputError
from aimscope.reading.files import read_text
from aimscope.reading.name_match import Names
from aimscope.reading.nodes import Node
from aimscope.scene.gaps import Gap
from aimscope.unreal.objects import ObjectRef, Properties, UObject
from aimscope.unreal.placed import Placement

_MESH_TAG = "defmeshid="
_CAPABILITY_COMPONENTS = {
    "SpringRotatorComponent": "Hinged",
    "SpringSliderComponent": "Sliding",
    "LockableComponent": "Lockable",
    "PickupCapabilityComponent": "Pickup",
    "LootContainerCapabilityComponent": "LootContainer",
    "AudioCapabilityComponent": "Audio",
    "ProjectDialogueComponent": "Dialogue",
    "ActorWatcherComponent": "ActorWatcher",
}
_PLACE_AGAIN = "Update the placed actors in Unreal, and save the level."


def mesh_id(component: Properties) -> str:
    """The id that the definition gives that component's mesh, or empty."""
    return next(
        (tag[len(_MESH_TAG) :] for tag in component.items("componenttags", str) if tag.lower().startswith(_MESH_TAG)),
        "",
    )


def _saved_properties(kind: str, own: Properties) -> Iterator[tuple[str, Any]]:
    for name, accepted in CAPABILITY_TYPES[kind].properties.items():
        key = name.lower() if name.lower() in own else f"b{name.lower()}"
        if key not in own or accepted.dropped or accepted.default is None:
            continue
        if isinstance(accepted.default, tuple):
            yield name, "(X={},Y={},Z={})".format(*own.vector(key, (*accepted.default,)))
        elif isinstance(value := own.values[key], dict):
            yield name, own.struct(key).text("tagname")
        elif isinstance(value, ObjectRef | bool | int | float | str):
            yield name, value.text if isinstance(value, ObjectRef) else str(value).removesuffix(".0")


def read_placement(
    actor: Properties, components: Sequence[tuple[UObject, Properties]], ids: Mapping[str, str]
) -> Placement | None:
    """`ids` has the id of each component with a place, by its name."""
    holders = (actor, *(own for _, own in components)) if components else (actor,)
    if (stamp := next((each for each in holders if "objectdefinitionid" in each), None)) is None:
        return None
    if isinstance(stamp.values["objectdefinitionid"], str):
        name = stamp.text("objectdefinitionid").rpartition(":")[2]
    else:
        name = stamp.struct("objectdefinitionid").text("primaryassetname")
    capabilities = []
    for component, own in components:
        if kind := _CAPABILITY_COMPONENTS.get(component.class_name):
            target = own.ref("targetmesh") or own.ref("interacttargetmesh")
            scope = ids.get(target.path[-1], "actor") if target else "actor"
            capabilities.append((kind, scope, tuple(_saved_properties(kind, own))))
    return (
        None if name in ("", "None") else Placement(name, stamp.text("appliedcontenthash").lower(), tuple(capabilities))
    )


def capabilities_json(placement: Placement) -> list[dict[str, Any]]:
    """As its components have them, for when the definition is missing."""
    return [
        {"type": kind, "scope": [scope], **({"properties": dict(properties)} if properties else {})}
        for kind, scope, properties in placement.capabilities
    ]


def content_hash(text: str) -> str:
    """As the game takes it, of a definition's text with plain line ends."""
    return hashlib.md5(text.encode("utf-8", "replace"), usedforsecurity=False).hexdigest()


def _is_stale(placement: Placement, library: Library) -> bool:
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


def bind(placement: Placement, primitive_ids: Sequence[str], library: Library) -> Binding:
    ids, name = Names(primitive_ids), placement.definition
    if (definition := library.objects.get(name)) is None:
        cause = "cannot be read" if name in library.objects else "is not in the content"
        message = f"The definition {name} {cause}, so its capabilities are taken from the placed components."
        gap = Gap("missing-definition", message, 'Add its JSON file to the project, or list it under "definitions".')
        return Binding(
            None, CapabilityReader(ids, lenient=True).read_all(Node(capabilities_json(placement), "").items()), (gap,)
        )
    capabilities, absent = definition.capabilities_among(ids)
    gaps = [
        Gap(
            "stale-placement",
            f"The placement lacks the mesh {mesh} of {definition.id}, and its capabilities.",
            _PLACE_AGAIN,
        )
        for mesh in absent
    ]
    if _is_stale(placement, library):
        gaps.append(
            Gap("stale-placement", f"The placement is older than its definition, {definition.id}.", _PLACE_AGAIN)
        )
    return Binding(definition, capabilities, tuple(gaps))
