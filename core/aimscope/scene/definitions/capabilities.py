"""An actor's capabilities: where each comes from, which source wins, and how they are read."""

import re
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import Any

from aimscope.files.diagnostics import Diagnostic, InputError
from aimscope.files.limits import CAPABILITIES
from aimscope.files.name_match import Names, match_name, suggest
from aimscope.files.nodes import Node
from aimscope.scene.definitions.capability_types import CAPABILITY_TYPES, CapabilityType, Targets
from aimscope.scene.definitions.game_spelling import NOT_SPAWNED, check_vector_property
from aimscope.scene.definitions.sections import ITEM_KEYS, STORAGE_KEYS


class CapabilitySource(IntEnum):
    """Where a capability comes from. A later source wins over an earlier one, so a guess never beats the user."""

    INFERRED = auto()
    """A guess from the actor's Blueprint."""
    DEFINITION = auto()
    PLACED_VALUE = auto()
    """A component of the placed actor, or a value that is set on one."""
    CLASS_RULE = auto()
    """An entry of `classes`."""
    OVERRIDE = auto()
    """What the scene says of this one actor, under `overrides` or in its own `actors`."""


@dataclass(frozen=True, slots=True)
class Capability:
    """One entry of a capability's `scope`. `target` counts among the actor's own primitives."""

    type: CapabilityType
    properties: Mapping[str, Any]
    target: int | None = None
    scope: str = "actor"
    places: Mapping[str, Node] = field(default_factory=dict, compare=False)
    """Where each property that was given stands."""
    source: CapabilitySource = field(default=CapabilitySource.DEFINITION, compare=False)
    """The latest source that set any of it. It is not compared, since it does not change what the game does."""

    @property
    def is_actor_interface(self) -> bool:
        """Returns whether it stands for the mark `interactable`, and not for an entry of `capabilities`."""
        return self is ACTOR_INTERFACES[self.source]

    @property
    def priority(self) -> int:
        """Returns the priority by which it is chosen among others: its type's, or that of a property of its own."""
        priority = self.type.priority
        return priority if isinstance(priority, int) else int(self.properties[priority])


def _defaults(capability_type: CapabilityType) -> dict[str, Any]:
    return {name: accepted.default for name, accepted in capability_type.properties.items()}


ACTOR_INTERFACES = {
    source: Capability(CAPABILITY_TYPES["Custom"], _defaults(CAPABILITY_TYPES["Custom"]), source=source)
    for source in CapabilitySource
}
"""What an actor marked `interactable` answers with, by the source of the mark."""


def laid_over(
    existing: tuple[Capability, ...], given: tuple[Capability, ...], source: CapabilitySource
) -> tuple[Capability, ...]:
    """Returns the capabilities of an actor that has `existing`, once `source` says that it has `given`.

    If a later source has made the actor interactable, nothing changes. Otherwise `given` replaces the interactable
    capabilities, the guessed ones, and any other of a type that it lists, unless a later source gave it.
    """
    if any(capability.source > source and capability.type.interactable for capability in existing):
        return existing
    given_types = {capability.type.name for capability in given}
    kept = []
    for capability in existing:
        is_replaced = capability.type.interactable or capability.type.name in given_types
        is_replaced |= capability.source is CapabilitySource.INFERRED
        if capability.source > source or not is_replaced:
            kept.append(capability)
    return (*kept, *given) if kept else given


_RAISING = nullcontext()
_FEW_MESHES = 100
"""With fewer than this, every mesh is considered as a suggestion for a misspelled scope."""


def _unknown_property(capability_type: CapabilityType, written: str) -> tuple[str, str]:
    """Returns the code and the message for a property that a type lacks. It may belong in a section."""
    sections = {"item": (*ITEM_KEYS, "effects"), "storage": STORAGE_KEYS}
    likelier_first = ("storage", "item") if capability_type.name == "LootContainer" else ("item", "storage")
    for section in likelier_first:
        if match_name(written, sections[section]) or match_name(written.removeprefix("b"), sections[section]):
            return (
                "layer-contract",
                f'"{written}" is data, not a property of {capability_type.name}. Move it to the "{section}" section.',
            )
    offered = [name for name, accepted in capability_type.properties.items() if not accepted.dropped]
    return "unknown-property", f'{capability_type.name} has no property "{written}". {suggest(written, offered)}'


def _given_properties(capability_type: CapabilityType, node: Node | None) -> dict[str, Node]:
    """Returns the node of each property that is given, by its proper name.

    An unknown one is an error and left out if the type is interactable, and is otherwise kept as it is written.
    """
    given: dict[str, Node] = {}
    for written, value in node.entries() if node else ():
        name = capability_type.property_named(written)
        if capability_type.interactable or not capability_type.is_the_games:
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
    """Returns a message with what the fault does in the game. A type that the game lacks does nothing there."""
    return f"{message} {NOT_SPAWNED}" if capability_type.is_the_games else message


def is_capability_error(diagnostic: Diagnostic) -> bool:
    """Returns whether a diagnostic is an error in a capability, or about its property that stands somewhere else."""
    is_inside = re.search(r"(^|\.)\s*capabilities\s*(\[|$)", diagnostic.path, re.IGNORECASE)
    return diagnostic.severity == "error" and (bool(is_inside) or diagnostic.code == "layer-contract")


class CapabilityReader:
    """A reader of lists of capabilities, which marks each with `source`.

    A `lenient` one notes a fault and goes on without the faulty part.
    One that reads `for_the_game` also warns of spellings that only Aimscope takes.
    """

    def __init__(
        self,
        mesh_ids: Names,
        *,
        lenient: bool,
        for_the_game: bool = False,
        source: CapabilitySource = CapabilitySource.DEFINITION,
    ) -> None:
        self._mesh_ids = mesh_ids
        self._source = source
        self._lenient = lenient
        self._for_the_game = for_the_game

    def read_all(self, nodes: list[Node]) -> tuple[Capability, ...]:
        """Reads a list of capabilities, and returns one Capability for each entry of each one's `scope`.

        Raises InputError if there are too many, and for any other fault unless the reader is lenient.
        """
        read: list[tuple[Capability, Node]] = []
        for node in nodes:
            with self._tolerating(node):
                read += [(capability, node) for capability in self._read(node)]
            node.within(CAPABILITIES, len(read))
        self._warn_of_bypassed_locks(read)
        return tuple(capability for capability, _ in read)

    def _warn_of_bypassed_locks(self, read: list[tuple[Capability, Node]]) -> None:
        """Warns of each lock on the whole actor, if a hinge or a slide on one mesh would answer before it."""
        scopes = [
            capability.scope
            for capability, _ in read
            if capability.type.name in ("Hinged", "Sliding") and capability.target is not None
        ]
        if not scopes:
            return
        mesh = scopes[0] if scopes[0] != "actor" else next(iter(self._mesh_ids))
        for lock, node in read:
            if lock.type.name == "Lockable" and lock.target is None:
                message = f'"{mesh}" answers before a lock on the whole actor, so it opens although locked.'
                node.warn("lock-bypassed", f'{message} Give the lock "scope": ["{mesh}"].')

    def _tolerating(self, node: Node) -> AbstractContextManager[None]:
        return node.tolerating() if self._lenient else _RAISING

    def _read(self, node: Node) -> list[Capability]:
        """Reads one entry of the list, and returns a Capability for each of its scopes."""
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

        scope = fields.get("scope")
        if capability_type.interactable and "TargetMesh" in given:
            scope = given["TargetMesh"]
        entries = scope.one_or_more() if scope else []
        if not entries:
            raise (scope or node).error('The scope is empty. Give "scope": ["actor"], or mesh ids.', "bad-scope")
        capabilities = []
        for entry in entries:
            with self._tolerating(entry):
                named = self._scope(entry)
                target = self._target(capability_type, named)
                capabilities.append(Capability(capability_type, properties, target, named, given, self._source))
        return capabilities

    def _property(self, capability_type: CapabilityType, name: str, node: Node) -> Any:
        """Reads the value of a known property, and warns if the game refuses it or Aimscope does not model it."""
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
        """Returns "actor", or the id of the mesh that a node names. Raises InputError if there is no such mesh."""
        written = node.text()
        if written not in self._mesh_ids and written.strip().casefold() == "actor":
            return "actor"
        if (name := self._mesh_ids.match(written)) is None:
            near = self._mesh_ids if len(self._mesh_ids) < _FEW_MESHES else self._mesh_ids.near(written)
            raise node.error(f'There is no scope "{written}". {suggest(written, ["actor", *near])}', "bad-scope")
        return name

    def _target(self, capability_type: CapabilityType, name: str) -> int | None:
        """Returns the index of the mesh that a capability with this scope is aimed at, or None for the actor."""
        if capability_type.targets is Targets.NO_MESH:
            return None
        if name != "actor":
            return self._mesh_ids[name]
        return 0 if capability_type.targets is Targets.ITS_SCOPE_OR_FIRST_MESH and self._mesh_ids else None
