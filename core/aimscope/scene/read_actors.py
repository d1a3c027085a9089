"""Reads actors: those spelled out in the scene, and those placed from a definition."""

from aimscope.definitions.capabilities import ACTOR_INTERFACE, CapabilityReader
from aimscope.definitions.objects import Definition, read_id, read_transform
from aimscope.definitions.validation import Reference, findings_behind, trees_of
from aimscope.reading.nodes import Node
from aimscope.reading.values import to_boolean
from aimscope.scene.actors import Actor, Primitive
from aimscope.scene.catalog import Catalog
from aimscope.scene.read_geometry import GEOMETRY_KEYS, GeometryReader

_TRANSFORM_KEYS = ("location", "rotation", "scale")
_OWN_KEYS = ("primitives", "capabilities", "interactable")


def _claim_id(name: str, node: Node, taken: dict[str, Node], what: str) -> None:
    if name in taken:
        first = taken[name].diagnostic("error", "", "")
        message = f'The {what} id "{name}" is already used on line {first.line} ({first.path}). Rename one of them.'
        raise node.error(message, "duplicate-id")
    taken[name] = node


class ActorReader:
    def __init__(self, catalog: Catalog, geometry: GeometryReader) -> None:
        self._catalog = catalog
        self._geometry = geometry
        self._ids: dict[str, Node] = {}
        self._reported: set[str] = set()

    def read(self, node: Node) -> Actor:
        fields = node.fields("id", *_TRANSFORM_KEYS, "definition", *_OWN_KEYS)
        name, transform = read_id(fields), read_transform(fields)
        _claim_id(name, fields.require("id"), self._ids, "actor")
        if reference := fields.get("definition"):
            if own := fields.among(_OWN_KEYS):
                raise fields.given[own[0]].error(f'An actor has either "definition" or "{own[0]}". Remove one.')
            return self._catalog.place(name, transform, self._definition(reference), reference)

        ids: dict[str, Node] = {}
        primitives = tuple(self._primitive(entry, ids) for entry in fields.items("primitives"))
        capabilities = CapabilityReader(list(ids), lenient=False).read_all(fields.items("capabilities"))
        for tree in trees_of(capabilities, self._catalog.library):
            node.findings += findings_behind(tree, self._catalog.library)
        if fields.read("interactable", to_boolean, False):
            capabilities += (ACTOR_INTERFACE,)
        return Actor(name, transform, primitives, capabilities)

    def _primitive(self, node: Node, earlier: dict[str, Node]) -> Primitive:
        fields = node.fields("id", "parent", *_TRANSFORM_KEYS, "asset", *GEOMETRY_KEYS)
        parent = None
        if named := fields.get("parent"):
            parent = list(earlier).index(named.choice(earlier, "earlier primitive", "bad-parent"))
        name = read_id(fields)
        _claim_id(name, fields.require("id"), earlier, "primitive")
        asset = self._catalog.assets.find(named.text(), named) if (named := fields.get("asset")) else None
        return Primitive(name, parent, read_transform(fields), self._geometry.read(fields, asset))

    def _definition(self, reference: Node) -> Definition:
        library = self._catalog.library
        definition = library.require(reference)
        if definition.id not in self._reported:
            self._reported.add(definition.id)
            reference.findings += findings_behind(
                Reference(library.objects, definition.id, "object", reference), library
            )
        return definition
