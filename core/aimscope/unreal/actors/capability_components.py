"""Reads what an actor of ALIS was saved with: its definition's stamp, and its capability components."""

from collections.abc import Iterator
from typing import Any

from aimscope.scene.definitions.capability_types import CAPABILITY_TYPES, INSTANCE_LOOT, Targets, name_in
from aimscope.unreal.actors.actor_components import ActorComponents
from aimscope.unreal.actors.construction import TEMPLATE_SUFFIX
from aimscope.unreal.actors.game_classes import capability_type
from aimscope.unreal.actors.native_classes import ComponentKind
from aimscope.unreal.actors.placed import PlacedCapability, Placement
from aimscope.unreal.objects import ObjectRef, Properties, UnknownValueError

_STATIC_MESHES = (ComponentKind.STATIC_MESH, ComponentKind.INSTANCED_MESH, ComponentKind.SPLINE_MESH)


def _asset_name(holder: Properties, key: str) -> str:
    """Returns the name in a primary asset's id, which copied text may write as `Type:Name`."""
    if isinstance(holder.values.get(key), str):
        return name_in(holder.text(key).rpartition(":")[2])
    return name_in(holder.struct(key).text("primaryassetname"))


def _loot(own: Properties) -> tuple[tuple[str, int], ...]:
    """Returns the item id and the quantity of each entry in a container's InstanceLoot, less the empty ones."""
    loot = []
    for entry in own.structs("instanceloot"):
        item = _asset_name(entry, "objectid")
        quantity = int(entry.number("quantity", 1))
        if item and quantity > 0:
            loot.append((item, quantity))
    return tuple(loot)


def _as_written(own: Properties, key: str, default: object) -> str:
    """Returns a saved value as a definition would write it."""
    value = own.values[key]
    if isinstance(default, tuple):
        return "(X={},Y={},Z={})".format(*own.vector(key, (*default,)))
    if value is None or isinstance(value, ObjectRef):
        return own.path(key)
    if isinstance(value, dict):
        return name_in(own.struct(key).text("tagname"))
    if isinstance(value, str):
        return name_in(value)
    if isinstance(value, bool | int | float):
        return str(value).removesuffix(".0")
    raise UnknownValueError(key)


def _saved_properties(kind: str, own: Properties) -> Iterator[tuple[str, Any]]:
    """Yields the name and value of each property that a capability component of the type `kind` was saved with."""
    for name, accepted in CAPABILITY_TYPES[kind].properties.items():
        key = name.lower() if name.lower() in own else f"b{name.lower()}"
        if key not in own or accepted.dropped:
            continue
        if name == INSTANCE_LOOT:
            yield name, _loot(own)
        else:
            yield name, _as_written(own, key, accepted.default)


def _scope(kind: str, own: Properties, components: ActorComponents) -> str:
    """Returns the name of the mesh that a component is aimed at, or empty text if it names none."""
    if CAPABILITY_TYPES[kind].targets is Targets.NO_MESH:
        return ""
    target = own.ref("targetmesh") or own.ref("interacttargetmesh")
    if target is None:
        return ""
    name = target.path[-1].removesuffix(TEMPLATE_SUFFIX)
    return components.renamed.get(name, name)


def _fallback_scope(kind: str, components: ActorComponents) -> str:
    """Returns the scope that the game gives a capability which names no mesh: the first static mesh, or the actor."""
    if CAPABILITY_TYPES[kind].targets is Targets.ITS_SCOPE_OR_FIRST_MESH:
        for component in components.listed:
            if component.geometry_spec.kind in _STATIC_MESHES:
                return component.name
    return "actor"


def _capabilities(components: ActorComponents) -> Iterator[PlacedCapability]:
    """Yields a capability for each of an actor's components that is one."""
    for classes, own in components.unplaced:
        if kind := capability_type(classes):
            named_scope = _scope(kind, own, components)
            scope = named_scope or _fallback_scope(kind, components)
            yield PlacedCapability(kind, scope, bool(named_scope), tuple(_saved_properties(kind, own)))


def read_placement(actor: Properties, components: ActorComponents, *, is_text: bool) -> Placement | None:
    """Reads which definition an actor was placed from, and its capability components. Returns None if it has neither.

    `is_text` says that the actor comes from copied text.
    """
    if not components.unplaced and "objectdefinitionid" not in actor:
        return None
    holders = (actor, *(component.properties for component in components.unplaced))
    stamp = next((holder for holder in holders if "objectdefinitionid" in holder), Properties({}))
    name = _asset_name(stamp, "objectdefinitionid")
    capabilities = tuple(_capabilities(components))
    if not name and not capabilities:
        return None
    is_whole = not name or bool(stamp.text("appliedstructurehash"))
    return Placement(name, stamp.text("appliedcontenthash").lower(), capabilities, is_whole, is_text)
