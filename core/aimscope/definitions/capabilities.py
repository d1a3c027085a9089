"""Reads the capabilities of a definition or of a scene's actor."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from aimscope.definitions.capability_types import CAPABILITY_TYPES, CapabilityType, Targets
from aimscope.reading.diagnostics import InputError, Severity, suggest
from aimscope.reading.nodes import Node, match_name


@dataclass(frozen=True, slots=True)
class Capability:
    """One entry of a capability's `scope`. `target` counts among the actor's own primitives."""

    type: CapabilityType
    properties: Mapping[str, Any]
    target: int | None = None

    @property
    def priority(self) -> int:
        priority = self.type.priority
        return priority if isinstance(priority, int) else int(self.properties[priority])


def _defaults(capability_type: CapabilityType) -> dict[str, Any]:
    return {name: accepted.default for name, accepted in capability_type.properties.items()}


ACTOR_INTERFACE = Capability(CAPABILITY_TYPES["Custom"], _defaults(CAPABILITY_TYPES["Custom"]))
"""What an actor marked `interactable` answers with."""


class CapabilityReader:
    """A `lenient` reader notes a fault and goes on without the faulty part, as the game does with a definition."""

    def __init__(self, mesh_ids: Sequence[str], *, lenient: bool) -> None:
        self._mesh_ids = mesh_ids
        self._lenient = lenient

    def read_all(self, nodes: list[Node]) -> tuple[Capability, ...]:
        capabilities: list[Capability] = []
        for node in nodes:
            with self._tolerating(node):
                capabilities += self._read(node)
        return tuple(capabilities)

    @contextmanager
    def _tolerating(self, node: Node) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if not self._lenient:
                raise
            node.findings.append(error.diagnostic)

    def _read(self, node: Node) -> list[Capability]:
        fields = node.fields("type", "scope", "properties")
        name = fields.require("type").choice(CAPABILITY_TYPES, "capability type", "unknown-capability")
        capability_type = CAPABILITY_TYPES[name]
        given = self._given_properties(capability_type, fields.get("properties"))
        properties = _defaults(capability_type)
        for key, value in given.items():
            with self._tolerating(value):
                accepted = capability_type.properties.get(key)
                properties[key] = value.read(accepted.convert) if accepted else value.value
        with self._tolerating(node):
            if fault := capability_type.fault(properties):
                raise (fields.get("properties") or node).error(fault)

        scope = given.get("TargetMesh") or fields.get("scope")
        if scope is None or not scope.one_or_more():
            raise (scope or node).error('The scope is empty. Give "scope": ["actor"], or mesh ids.', "bad-scope")
        capabilities = []
        for entry in scope.one_or_more():
            with self._tolerating(entry):
                capabilities.append(Capability(capability_type, properties, self._target(capability_type, entry)))
        return capabilities

    def _given_properties(self, capability_type: CapabilityType, node: Node | None) -> dict[str, Node]:
        given: dict[str, Node] = {}
        accepted = capability_type.properties
        for written, value in node.entries() if node else ():
            name = match_name(written, accepted) if capability_type.interactable else written
            if name is None and written[:1] in "bB":
                name = match_name(written[1:], accepted)
            if name is None:
                message = f'{capability_type.name} has no property "{written}". {suggest(written, accepted)}'
                severity: Severity = "error" if self._lenient else "warning"
                value.findings.append(value.diagnostic(severity, "unknown-property", message))
                continue
            if name in given:
                raise value.repeated_key()
            if name in accepted and accepted[name].dropped:
                value.warn("dropped-property", f"{name} works here, but the game's current build refuses it.")
            given[name] = value
        return given

    def _target(self, capability_type: CapabilityType, scope: Node) -> int | None:
        name = scope.choice(["actor", *self._mesh_ids], "scope", "bad-scope")
        if capability_type.targets is Targets.NO_MESH:
            return None
        if name != "actor":
            return self._mesh_ids.index(name)
        return 0 if capability_type.targets is Targets.ITS_SCOPE_OR_FIRST_MESH and self._mesh_ids else None
