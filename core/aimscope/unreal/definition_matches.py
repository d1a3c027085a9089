"""Finds the definitions that are made of an actor's meshes, and words their capabilities for that actor."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

from aimscope.definitions.capabilities import Capability, CapabilityReader
from aimscope.definitions.library import Library
from aimscope.definitions.objects import Definition, asset_key
from aimscope.reading.diagnostics import InputError
from aimscope.reading.name_match import Names
from aimscope.reading.nodes import Node
from aimscope.unreal.results import DefinitionMatch


def definitions_in(libraries: Sequence[Library]) -> list[Definition]:
    """Of two with one id, the earlier library's."""
    found: dict[str, Definition] = {}
    for library in libraries:
        for name in library.objects.ids:
            if definition := library.objects.get(name):
                found.setdefault(name.casefold(), definition)
    return list(found.values())


def _same_asset(first: str, second: str) -> bool:
    """A bare name, as a mesh file has, matches in any folder."""
    one, other = asset_key(first), asset_key(second)
    return one == other if "/" in one and "/" in other else one.rpartition("/")[2] == other.rpartition("/")[2]


def _scopes(definition: Definition, assets: Mapping[str, str]) -> dict[str, str] | None:
    """The primitive for each mesh id, if all the meshes of one side are among those of the other."""
    meshes = {mesh.id: mesh.asset for mesh in definition.meshes if mesh.asset}
    free, paired = dict(assets), {}
    for mesh, asset in meshes.items():
        if matches := [primitive for primitive, own in free.items() if _same_asset(asset, own)]:
            paired[mesh] = next((each for each in matches if each.casefold() == mesh.casefold()), matches[0])
            del free[paired[mesh]]
    return {**paired, "actor": "actor"} if paired and (not free or len(paired) == len(meshes)) else None


def _written(capability: Capability, scope: str) -> dict[str, Any] | None:
    """None for one that a scene, which is stricter than a definition, would refuse."""
    properties = {name: deepcopy(node.value) for name, node in capability.places.items() if name != "TargetMesh"}
    entry = {"type": capability.type.name, "scope": [scope], **({"properties": properties} if properties else {})}
    try:
        CapabilityReader(Names([scope]), lenient=False).read_all([Node(entry, "")])
    except InputError:
        return None
    return entry


def matches_for(actor: str, assets: Mapping[str, str], definitions: Sequence[Definition]) -> Iterator[DefinitionMatch]:
    """`assets` has the mesh of each of the actor's primitives."""
    for definition in definitions if assets else ():
        if scopes := _scopes(definition, assets):
            written = (_written(each, scopes[each.scope]) for each in definition.capabilities if each.scope in scopes)
            if capabilities := [entry for entry in written if entry]:
                yield DefinitionMatch(actor, definition.id, capabilities)
