"""Finds the definitions that are made of an actor's meshes, and words their capabilities for that actor."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

from aimscope.files.diagnostics import InputError
from aimscope.files.name_match import Names
from aimscope.files.nodes import Node
from aimscope.scene.definitions.capabilities import Capability, CapabilityReader
from aimscope.scene.definitions.library import Library
from aimscope.scene.definitions.objects import Definition, asset_key
from aimscope.unreal.t3d.results import DefinitionMatch


def definitions_in(libraries: Sequence[Library]) -> list[Definition]:
    """Returns every readable definition in the libraries. Of two with one id, the earlier library's is kept."""
    found: dict[str, Definition] = {}
    for library in libraries:
        for name in library.objects.ids:
            if definition := library.objects.get(name):
                found.setdefault(name.casefold(), definition)
    return list(found.values())


def _same_asset(first: str, second: str) -> bool:
    """Says whether two paths name one asset. A bare name, as a mesh file has, matches in any folder."""
    one, other = asset_key(first), asset_key(second)
    if "/" in one and "/" in other:
        return one == other
    return one.rpartition("/")[2] == other.rpartition("/")[2]


def _scopes(definition: Definition, assets: Mapping[str, str]) -> dict[str, str] | None:
    """Maps a definition's mesh ids to the ids of an actor's primitives that have the same asset.

    Returns None unless all the meshes of one side are among those of the other.
    """
    meshes = {mesh.id: mesh.asset for mesh in definition.meshes if mesh.asset}
    unpaired = dict(assets)
    paired: dict[str, str] = {}
    for mesh, asset in meshes.items():
        matches = [primitive for primitive, own in unpaired.items() if _same_asset(asset, own)]
        if matches:
            namesakes = (primitive for primitive in matches if primitive.casefold() == mesh.casefold())
            paired[mesh] = next(namesakes, matches[0])
            del unpaired[paired[mesh]]
    if paired and (not unpaired or len(paired) == len(meshes)):
        return {**paired, "actor": "actor"}
    return None


def _capability_json(capability: Capability, scope: str) -> dict[str, Any] | None:
    """Returns a definition's capability as a scene's JSON, or None if a scene, being stricter, would refuse it."""
    properties = {name: deepcopy(node.value) for name, node in capability.places.items() if name != "TargetMesh"}
    entry: dict[str, Any] = {"type": capability.type.name, "scope": [scope]}
    if properties:
        entry["properties"] = properties
    try:
        CapabilityReader(Names([scope]), lenient=False).read_all([Node(entry, "")])
    except InputError:
        return None
    return entry


def matches_for(actor: str, assets: Mapping[str, str], definitions: Sequence[Definition]) -> Iterator[DefinitionMatch]:
    """Yields a match for each definition that is made of an actor's meshes and has capabilities to offer it.

    `actor` is the actor's id, and `assets` has the mesh of each of its primitives, by the primitive's id.
    """
    if not assets:
        return
    for definition in definitions:
        scopes = _scopes(definition, assets)
        if not scopes:
            continue
        capabilities = []
        for capability in definition.capabilities:
            if capability.scope not in scopes:
                continue
            if entry := _capability_json(capability, scopes[capability.scope]):
                capabilities.append(entry)
        if capabilities:
            yield DefinitionMatch(actor, definition.id, capabilities)
