"""Reads the capabilities of a definition or of a scene's actor."""

import re
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from aimscope.definitions.capability_types import CAPABILITY_TYPES, CapabilityType, Targets
from aimscope.definitions.game_spelling import NOT_SPAWNED, check_vector_property
from aimscope.definitions.sections import ITEM_KEYS, STORAGE_KEYS
from aimscope.reading.diagnostics import Diagnostic, InputError
from aimscope.reading.limits import CAPABILITIES
from aimscope.reading.name_match import Names, match_name, suggest
from aimscope.reading.nodes import Node


@dataclass(frozen=True, slots=True)
class Capability:
    """One entry of a capability's `scope`. `target` counts among the actor's own primitives."""

    type: CapabilityType
    properties: Mapping[str, Any]
    target: int | None = None
    scope: str = "actor"
    places: Mapping[str, Node] = field(default_factory=dict, compare=False)
    """Where each property that was given stands."""

    @property
    def priority(self) -> int:
        priority = self.type.priority
        return priority if isinstance(priority, int) else int(self.properties[priority])


def _defaults(capability_type: CapabilityType) -> dict[str, Any]:
    return {name: accepted.default for name, accepted in capability_type.properties.items()}


ACTOR_INTERFACE = Capability(CAPABILITY_TYPES["Custom"], _defaults(CAPABILITY_TYPES["Custom"]))
"""What an actor marked `interactable` answers with."""


_RAISING = nullcontext()


def _unknown_property(capability_type: CapabilityType, written: str) -> tuple[str, str]:
    sections = {"item": (*ITEM_KEYS, "effects"), "storage": STORAGE_KEYS}
    for section in sorted(sections, reverse=capability_type.name == "LootContainer"):
        if match_name(written, sections[section]) or match_name(written.removeprefix("b"), sections[section]):
            return (
                "layer-contract",
                f'"{written}" is data, not a property of {capability_type.name}. Move it to the "{section}" section.',
            )
    offered = [name for name, accepted in capability_type.properties.items() if not accepted.dropped]
    return "unknown-property", f'{capability_type.name} has no property "{written}". {suggest(written, offered)}'


def _given_properties(capability_type: CapabilityType, node: Node | None) -> dict[str, Node]:
    given: dict[str, Node] = {}
    for written, value in node.entries() if node else ():
        name = capability_type.property_named(written)
        if capability_type.interactable:
            if name is None:
                code, message = _unknown_property(capability_type, written)
                value.note_error(code, _with_consequence(capability_type, message))
                continue
            if name in given:
                raise value.repeated_key()
        elif name is None and capability_type.properties:
            message = f'{capability_type.name} has no property "{written}", so the game would refuse it.'
            value.warn("unknown-property", f"{message} {suggest(written, capability_type.properties)} {NOT_SPAWNED}")
        given.setdefault(name or written, value)
    return given


def _with_consequence(capability_type: CapabilityType, message: str) -> str:
    return message if capability_type.name == "Custom" else f"{message} {NOT_SPAWNED}"


def is_capability_error(diagnostic: Diagnostic) -> bool:
    """Whether it is an error about a capability, or about one's property that stands somewhere else."""
    is_inside = re.search(r"(^|\.)\s*capabilities\s*(\[|$)", diagnostic.path, re.IGNORECASE)
    return diagnostic.severity == "error" and (bool(is_inside) or diagnostic.code == "layer-contract")


class CapabilityReader:
    """A `lenient` reader notes a fault and goes on without the faulty part.

    One that reads `for_the_game` also warns of spellings that only Aimscope takes.
    """

    def __init__(self, mesh_ids: Names, *, lenient: bool, for_the_game: bool = False) -> None:
        self._mesh_ids = mesh_ids
        self._lenient, self._for_the_game = lenient, for_the_game

    def read_all(self, nodes: list[Node]) -> tuple[Capability, ...]:
        read: list[tuple[Capability, Node]] = []
        for node in nodes:
            with self._tolerating(node):
                read += [(capability, node) for capability in self._read(node)]
            node.within(CAPABILITIES, len(read))
        moving = [each for each, _ in read if each.type.name in ("Hinged", "Sliding") and each.target is not None]
        for lock, node in read:
            if lock.type.name == "Lockable" and lock.target is None and moving:
                mesh = moving[0].scope if moving[0].scope != "actor" else next(iter(self._mesh_ids))
                message = f'"{mesh}" answers before a lock on the whole actor, so it opens although locked.'
                node.warn("lock-bypassed", f'{message} Give the lock "scope": ["{mesh}"].')
        return tuple(capability for capability, _ in read)

    def _tolerating(self, node: Node) -> AbstractContextManager[None]:
        return node.tolerating() if self._lenient else _RAISING

    def _read(self, node: Node) -> list[Capability]:
        fields = node.fields("type", "scope", "properties")
        name = fields.require("type").choice(CAPABILITY_TYPES, "capability type", "unknown-capability")
        capability_type = CAPABILITY_TYPES[name]
        given = _given_properties(capability_type, fields.get("properties"))
        properties = _defaults(capability_type)
        for key, value in given.items():
            with self._tolerating(value):
                is_known = key in capability_type.properties
                properties[key] = self._property(capability_type, key, value) if is_known else value.value
        with self._tolerating(node):
            if fault := capability_type.fault(properties):
                raise (fields.get("properties") or node).error(_with_consequence(capability_type, fault))

        scope = (given.get("TargetMesh") if capability_type.interactable else None) or fields.get("scope")
        if scope is None or not (entries := scope.one_or_more()):
            raise (scope or node).error('The scope is empty. Give "scope": ["actor"], or mesh ids.', "bad-scope")
        capabilities = []
        for entry in entries:
            with self._tolerating(entry):
                named = self._scope(entry)
                capabilities.append(
                    Capability(capability_type, properties, self._target(capability_type, named), named, given)
                )
        return capabilities

    def _property(self, capability_type: CapabilityType, name: str, node: Node) -> Any:
        accepted = capability_type.properties[name]
        if accepted.dropped:
            message = f"{name} works here, but the game's current build refuses it. Remove it."
            node.warn("dropped-property", _with_consequence(capability_type, message))
        try:
            value = node.read(accepted.convert)
        except InputError as error:
            raise node.error(_with_consequence(capability_type, error.diagnostic.message)) from None
        if caveat := accepted.caveat(value):
            node.warn("not-modelled", f"{name} {caveat}")
        if accepted.is_vector and self._for_the_game:
            check_vector_property(node, value)
        return value

    def _scope(self, node: Node) -> str:
        written = node.text()
        if written not in self._mesh_ids and written.strip().casefold() == "actor":
            return "actor"
        if (name := self._mesh_ids.match(written)) is None:
            near = self._mesh_ids if len(self._mesh_ids) < 100 else self._mesh_ids.near(written)
            raise node.error(f'There is no scope "{written}". {suggest(written, ["actor", *near])}', "bad-scope")
        return name

    def _target(self, capability_type: CapabilityType, name: str) -> int | None:
        if capability_type.targets is Targets.NO_MESH:
            return None
        if name != "actor":
            return self._mesh_ids[name]
        return 0 if capability_type.targets is Targets.ITS_SCOPE_OR_FIRST_MESH and self._mesh_ids else None
