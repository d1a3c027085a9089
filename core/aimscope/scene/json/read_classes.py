"""Reads `classes`: what every actor of a class is, where Unreal's files do not say."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from aimscope.files.diagnostics import Diagnostic
from aimscope.files.name_match import Names, suggest
from aimscope.files.nodes import Fields, Node
from aimscope.files.values import to_boolean
from aimscope.scene.actors import Actor, Primitive
from aimscope.scene.definitions.capabilities import (
    ACTOR_INTERFACES,
    Capability,
    CapabilityReader,
    CapabilitySource,
    laid_over,
)
from aimscope.scene.definitions.capability_types import UsedBy, to_used_by
from aimscope.scene.definitions.uses import with_way_of_use
from aimscope.scene.definitions.validation import findings_behind, trees_of
from aimscope.scene.gaps import Gap
from aimscope.scene.json.read_actors import ActorReader
from aimscope.scene.json.read_geometry import GEOMETRY_KEYS

_KEYS = ("interactable", "use", "capabilities", "primitives", *GEOMETRY_KEYS)
_DESCRIBED_AWAY = ("native-class", "unknown-component", "blueprint-defaults", "mesh-terrain")
"""The codes of the gaps that a rule closes by giving shapes."""


def class_key(name: str) -> str:
    """Returns one spelling for a class, from its short name or its path, in any letter case, with or without `_C`."""
    return name.strip().strip("'\"").rpartition(".")[2].casefold().removesuffix("_c")


def without_described(gaps: tuple[Gap, ...], described: set[str]) -> tuple[Gap, ...]:
    """Returns the gaps without those about the primitives whose ids are in `described`."""
    if not (described and gaps):
        return gaps
    return tuple(gap for gap in gaps if gap.primitive not in described)


def _scopes_written(listed: Node) -> list[str]:
    """Returns the ids of the primitives that a list of capabilities names, under `scope` or as a `TargetMesh`."""
    values = []
    for capability in listed.items():
        fields = capability.reporting_to([]).fields("scope", "properties")
        for key in fields.among(("scope", "properties")):
            values += [item.value for item in fields.require(key).one_or_more()]
    target_meshes = []
    for properties in values:
        if isinstance(properties, dict):
            target_meshes += [value for key, value in properties.items() if key.casefold() == "targetmesh"]
    names = [value for value in (*values, *target_meshes) if isinstance(value, str)]
    return [name for name in names if name.strip().casefold() != "actor"]


def warn_of_unused_rules(listing: Node, classes: Iterable[str]) -> None:
    """Warns at each key of a `classes` object that is none of `classes`, the names of those that actors have."""
    known = {class_key(name): name for name in sorted(classes)}
    for name in listing.written_keys():
        if class_key(name) not in known:
            message = f'No actor has the class "{name}". {suggest(name, known.values())}'
            listing.child(name).warn("unknown-name", message)


class _Outcome(NamedTuple):
    """What a class rule makes of the actors that share their classes, primitives and gaps."""

    primitives: tuple[Primitive, ...]
    gaps: tuple[Gap, ...]
    capabilities: tuple[Capability, ...]
    replaces_capabilities: bool
    """Whether the rule lists capabilities or sets `interactable` to false. A bare mark takes nothing away."""
    way_of_use: UsedBy | None

    def capabilities_of(self, actor: Actor) -> tuple[Capability, ...]:
        """Returns the capabilities that the actor has under the rule."""
        capabilities = self._listed_capabilities(actor)
        if self.way_of_use is None:
            return capabilities
        return with_way_of_use(capabilities, self.way_of_use, CapabilitySource.CLASS_RULE)

    def _listed_capabilities(self, actor: Actor) -> tuple[Capability, ...]:
        """Returns the capabilities that the actor has under the rule's `capabilities` and `interactable`."""
        if self.replaces_capabilities:
            return laid_over(actor.capabilities, self.capabilities, CapabilitySource.CLASS_RULE)
        if actor.interactable or not self.capabilities:
            return actor.capabilities
        if actor.used_by is UsedBy.OTHER:
            return with_way_of_use(actor.capabilities, UsedBy.AIM, CapabilitySource.CLASS_RULE)
        if not actor.capabilities:
            return self.capabilities  # Many actors then share one tuple.
        return (*actor.capabilities, *self.capabilities)


class ClassRules:
    """The entries of `classes`. Of `listings` the earlier wins, and of an actor's classes the nearest.

    It is used again while its JSON stays the same, so its own findings collect in `findings`.
    """

    def __init__(self, listings: Sequence[Node], reader: ActorReader) -> None:
        self.findings: list[Diagnostic] = []
        self._reader = reader
        self._rules: dict[str, Fields] = {}
        self._outcomes: dict[tuple[tuple[str, ...], int, int], tuple[Actor, _Outcome | None]] = {}
        """By classes and the ids of primitives and gaps. Each holds its actor, so that these ids stay in use."""
        for listing in listings:
            for name, node in listing.reporting_to(self.findings).entries():
                if node.value is not None:
                    self._rules.setdefault(class_key(name), self._read_rule(node))

    def __bool__(self) -> bool:
        return bool(self._rules)

    def _read_rule(self, node: Node) -> Fields:
        """Checks a rule's capabilities, and returns its fields.

        A fault in them is an error even where no actor has the class. Only a scope depends on the actor.
        """
        fields = node.fields(*_KEYS)
        is_interactable = fields.read("interactable", to_boolean, None)
        if fields.read("use", to_used_by, UsedBy.OTHER) is not UsedBy.OTHER and is_interactable is False:
            raise fields.require("use").error("A class that is not interactable is not used. Remove one of the two.")
        if listed := fields.get("capabilities"):
            library = self._reader.catalog.library
            reader = CapabilityReader(Names(_scopes_written(listed)), lenient=False)
            for tree in trees_of(reader.read_all(listed.items()), library):
                self.findings += findings_behind(tree, library, lambda _: True)
        return fields

    def _rule_for(self, classes: Iterable[str]) -> Fields | None:
        """Returns the rule of the first of the classes that has one, or None."""
        for name in classes:
            if rule := self._rules.get(class_key(name)):
                return rule
        return None

    def _capabilities(self, rule: Fields, primitives: Sequence[Primitive], example: Actor) -> tuple[Capability, ...]:
        """Reads a rule's capabilities for some primitives. One whose scope is not among them warns of `example`."""
        capabilities: tuple[Capability, ...] = ()
        if listed := rule.get("capabilities"):
            found: list[Diagnostic] = []
            ids = Names(primitive.id for primitive in primitives)
            reader = CapabilityReader(ids, lenient=True, source=CapabilitySource.CLASS_RULE)
            capabilities = reader.read_all(listed.reporting_to(found).items())
            for finding in found:
                if finding.code == "bad-scope":
                    message = f"{example.id} goes without this capability. {finding.message}"
                    self.findings.append(replace(finding, severity="warning", message=message))
        if rule.read("interactable", to_boolean, False):
            return (*capabilities, ACTOR_INTERFACES[CapabilitySource.CLASS_RULE])
        return capabilities

    def _with_geometry_of(self, rule: Fields, actor: Actor) -> tuple[Primitive, ...]:
        """Returns the actor's primitives, with the rule's geometry keys on each that has a shape or should have one."""
        lacking = {gap.primitive for gap in actor.gaps if gap.code in _DESCRIBED_AWAY}
        primitives = []
        for primitive in actor.primitives:
            geometry = primitive.geometry
            if geometry.shapes or geometry.visual or primitive.id in lacking:
                primitive = primitive._replace(geometry=self._reader.primitives.changed_geometry(rule, geometry))
            primitives.append(primitive)
        return tuple(primitives)

    def _outcome(self, actor: Actor, rule: Fields) -> _Outcome:
        """Works out what a rule makes of an actor's primitives, gaps and capabilities."""
        primitives = actor.primitives
        gaps = actor.gaps
        if rule.among(GEOMETRY_KEYS):
            primitives = self._with_geometry_of(rule, actor)
        if rule.among(("collision", "visual")):
            gaps = tuple(gap for gap in gaps if gap.code not in _DESCRIBED_AWAY or gap.primitive is None)
        if listed := rule.get("primitives"):
            primitives, described = self._reader.primitives.changed(primitives, listed)
            gaps = without_described(gaps, described)
        if rule.among(("primitives", *GEOMETRY_KEYS)):
            gaps = tuple(gap for gap in gaps if gap.code != "native-class")
        is_unmarked = rule.read("interactable", to_boolean, None) is False
        replaces_capabilities = is_unmarked or rule.get("capabilities") is not None
        capabilities = self._capabilities(rule, primitives, actor)
        return _Outcome(primitives, gaps, capabilities, replaces_capabilities, rule.read("use", to_used_by, None))

    def apply(self, actor: Actor) -> Actor:
        """Returns the actor as the rule of its nearest class describes it, or unchanged if no rule fits."""
        key = (actor.classes, id(actor.primitives), id(actor.gaps))
        known = self._outcomes.get(key)
        if known is None:
            rule = self._rule_for(actor.classes)
            known = (actor, self._outcome(actor, rule) if rule else None)
            self._outcomes[key] = known
        outcome = known[1]
        if outcome is None:
            return actor
        capabilities = outcome.capabilities_of(actor)
        return actor._replace(primitives=outcome.primitives, capabilities=capabilities, gaps=outcome.gaps)
