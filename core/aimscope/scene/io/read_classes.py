"""Reads `classes`: what every actor of a class is, where Unreal's files do not say."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from aimscope.definitions.capabilities import ACTOR_INTERFACE, Capability, CapabilityReader
from aimscope.definitions.validation import findings_behind, trees_of
from aimscope.reading.diagnostics import Diagnostic
from aimscope.reading.name_match import Names, suggest
from aimscope.reading.nodes import Fields, Node
from aimscope.reading.values import to_boolean
from aimscope.scene.actors import Actor, Primitive
from aimscope.scene.gaps import Gap
from aimscope.scene.io.read_actors import ActorReader
from aimscope.scene.io.read_geometry import GEOMETRY_KEYS

_KEYS = ("interactable", "capabilities", "primitives", *GEOMETRY_KEYS)
_DESCRIBED_AWAY = ("native-class", "unknown-component", "blueprint-defaults")


def class_key(name: str) -> str:
    """One spelling for a class's short name or its path, with or without `_C`."""
    return name.strip().strip("'\"").rpartition(".")[2].casefold().removesuffix("_c")


def without_described(gaps: tuple[Gap, ...], described: set[str]) -> tuple[Gap, ...]:
    return tuple(gap for gap in gaps if gap.primitive not in described) if described and gaps else gaps


def _scopes_written(listed: Node) -> list[str]:
    fields = (each.reporting_to([]).fields("scope", "properties") for each in listed.items())
    nodes = [node for each in fields for key in ("scope", "properties") if (node := each.get(key))]
    scopes = [item.value for node in nodes for item in node.one_or_more()]
    scopes += [
        value
        for each in scopes
        if isinstance(each, dict)
        for key, value in each.items()
        if key.casefold() == "targetmesh"
    ]
    return [each for each in scopes if isinstance(each, str) and each.strip().casefold() != "actor"]


class ClassRules:
    """The entries of `classes`. Of `listings` the earlier wins, and of an actor's classes the nearest.

    It is used again while its JSON stays the same, so its own findings collect in `findings`.
    """

    def __init__(self, listings: Sequence[Node], reader: ActorReader) -> None:
        self.findings: list[Diagnostic] = []
        self._reader = reader
        self._rules: dict[str, Fields] = {}
        self._results: dict[tuple[tuple[str, ...], int, int], tuple[Actor, Actor | None]] = {}
        for listing in listings:
            for name, node in listing.reporting_to(self.findings).entries():
                if node.value is not None:
                    self._rules.setdefault(class_key(name), self._checked(node))

    def __bool__(self) -> bool:
        return bool(self._rules)

    def _checked(self, node: Node) -> Fields:
        """A fault is an error even where no actor has the class. Only a scope depends on the actor."""
        fields, library = node.fields(*_KEYS), self._reader.catalog.library
        fields.read("interactable", to_boolean, False)
        if listed := fields.get("capabilities"):
            for tree in trees_of(
                CapabilityReader(Names(_scopes_written(listed)), lenient=False).read_all(listed.items()), library
            ):
                self.findings += findings_behind(tree, library, lambda _: True)
        return fields

    def rule_for(self, classes: Iterable[str]) -> Fields | None:
        return next(filter(None, (self._rules.get(class_key(name)) for name in classes)), None)

    def warn_of_unused(self, listing: Node, classes: Iterable[str]) -> None:
        known = {class_key(name): name for name in classes}
        for name in listing.written_keys():
            if class_key(name) not in known:
                listing.child(name).warn(
                    "unknown-name", f'No actor has the class "{name}". {suggest(name, known.values())}'
                )

    def _capabilities(self, rule: Fields, primitives: Sequence[Primitive], example: Actor) -> tuple[Capability, ...]:
        capabilities: tuple[Capability, ...] = ()
        if listed := rule.get("capabilities"):
            found: list[Diagnostic] = []
            capabilities = CapabilityReader(Names(each.id for each in primitives), lenient=True).read_all(
                listed.reporting_to(found).items()
            )
            self.findings += [
                replace(each, severity="warning", message=f"{example.id} goes without this capability. {each.message}")
                for each in found
                if each.code == "bad-scope"
            ]
        return (*capabilities, *[ACTOR_INTERFACE] * rule.read("interactable", to_boolean, False))

    def _described(self, actor: Actor, rule: Fields) -> Actor:
        reader, primitives, gaps = self._reader.primitives, actor.primitives, actor.gaps
        if rule.among(GEOMETRY_KEYS):  # They are for every primitive that has a shape, or should have.
            lacking = {gap.primitive for gap in gaps if gap.code in _DESCRIBED_AWAY}
            primitives = tuple(
                each._replace(geometry=reader.changed_geometry(rule, each.geometry))
                if each.geometry.shapes or each.geometry.visual or each.id in lacking
                else each
                for each in primitives
            )
        if listed := rule.get("primitives"):
            primitives, described = reader.changed(primitives, listed)
            gaps = without_described(gaps, described)
        if rule.among(("primitives", *GEOMETRY_KEYS)):
            gaps = tuple(gap for gap in gaps if gap.code != "native-class")
        return actor._replace(
            primitives=primitives, gaps=gaps, capabilities=self._capabilities(rule, primitives, actor)
        )

    def apply(self, actor: Actor) -> Actor:
        """A definition's capabilities, or an actor's own, go before its class's."""
        key = (actor.classes, id(actor.primitives), id(actor.gaps))
        if (known := self._results.get(key)) is None:
            rule = self.rule_for(actor.classes)
            known = self._results[key] = (actor, self._described(actor, rule) if rule else None)
        if (like := known[1]) is None:
            return actor
        capabilities = actor.capabilities if actor.capabilities or actor.definition else like.capabilities
        return actor._replace(primitives=like.primitives, capabilities=capabilities, gaps=like.gaps)
