"""Reads actors: those spelled out in the scene, and those placed from a definition."""

from functools import partial

from aimscope.definitions.capabilities import ACTOR_INTERFACE, Capability, CapabilityReader
from aimscope.definitions.objects import Definition, read_id, read_transform
from aimscope.definitions.validation import Reference, findings_behind, trees_of
from aimscope.reading.diagnostics import InputError
from aimscope.reading.limits import PRIMITIVES
from aimscope.reading.name_match import Names
from aimscope.reading.nodes import Node
from aimscope.reading.values import to_boolean
from aimscope.scene.actors import Actor, Primitive
from aimscope.scene.io.budget import Size, size_of
from aimscope.scene.io.catalog import Catalog
from aimscope.scene.io.parse_cache import IdentityCache, Interner
from aimscope.scene.io.read_geometry import GEOMETRY_KEYS, GeometryReader

_TRANSFORM_KEYS = ("location", "rotation", "scale")
_OWN_KEYS = ("primitives", "capabilities", "interactable")
_ACTOR_KEYS = ("id", *_TRANSFORM_KEYS, "definition", *_OWN_KEYS)
_BARE = {"type", "scope"}
_PRIMITIVE_KEYS = ("id", "parent", *_TRANSFORM_KEYS, "asset", *GEOMETRY_KEYS)


def _id_is_taken(name: str, first: Node, second: Node, what: str) -> InputError:
    old, new = (each.reporting_to([]).fields("id").require("id") for each in (first, second))
    line = old.diagnostic("error", "", "").line
    where = f"on line {line} ({old.written_path})" if line else f"by {old.written_path}"
    return new.error(f'The {what} id "{name}" is already used {where}. Rename one of them.', "duplicate-id")


def _spelled_out(actor: object) -> int:
    primitives = actor.get("primitives") if isinstance(actor, dict) else None
    return len(primitives) if isinstance(primitives, list) and primitives else 1


def _may_have_properties(listed: object) -> bool:
    return not isinstance(listed, list) or any(not isinstance(each, dict) or each.keys() != _BARE for each in listed)


class ActorReader:
    def __init__(
        self, catalog: Catalog, geometry: GeometryReader, identity_cache: IdentityCache[tuple[Actor, Size]]
    ) -> None:
        self._catalog = catalog
        self._geometry = geometry
        self._once_keys = geometry.meshes.once_keys
        self._identity_cache = identity_cache
        self._interned_primitives = Interner[tuple[Primitive, ...]](self._once_keys)
        self._interned_capabilities = Interner[tuple[Capability, ...]](self._once_keys)

    def read_all(self, listed: Node) -> tuple[Actor, ...]:
        if isinstance(listed.value, list):  # A first count, so that a huge scene is refused before it is read.
            listed.within(PRIMITIVES, sum(map(_spelled_out, listed.value)))
        actors, total, taken = [], Size(), dict[str, Node]()
        for node in listed.items():
            actor, size = self._identity_cache.read(node, self._measured)
            if (first := taken.setdefault(actor.id, node)) is not node:
                raise _id_is_taken(actor.id, first, node, "actor")
            total = total.plus(size, node)
            actors.append(actor)
        return tuple(actors)

    def _measured(self, node: Node) -> tuple[Actor, Size]:
        actor = self._actor(node)
        return actor, size_of(actor, node)

    def _actor(self, node: Node) -> Actor:
        fields = node.fields(*_ACTOR_KEYS)
        name, transform = read_id(fields), read_transform(fields)
        if reference := fields.get("definition"):
            if own := fields.among(_OWN_KEYS):
                raise fields.require(own[0]).error(f'An actor has either "definition" or "{own[0]}". Remove one.')
            return self._catalog.place(name, transform, self._definition(reference), reference)

        primitives: tuple[Primitive, ...] = ()
        capabilities: tuple[Capability, ...] = ()
        if parts := fields.get("primitives"):
            primitives = self._interned_primitives.read(parts, lambda: self._primitives(parts))
        if listed := fields.get("capabilities"):
            ids = tuple([primitive.id for primitive in primitives])
            read = partial(self._capabilities, listed, ids)
            # A property knows where it stands, so it cannot be shared.
            capabilities = (
                read() if _may_have_properties(listed.value) else self._interned_capabilities.read(listed, read, ids)
            )
        if fields.read("interactable", to_boolean, False):
            capabilities += (ACTOR_INTERFACE,)
        return Actor(name, transform, primitives, capabilities)

    def _capabilities(self, listed: Node, ids: tuple[str, ...]) -> tuple[Capability, ...]:
        library = self._catalog.library
        capabilities = CapabilityReader(Names(ids), lenient=False).read_all(listed.items())
        for tree in trees_of(capabilities, library):
            listed.findings += findings_behind(tree, library, self._once_keys.is_new)
        return capabilities

    def _primitives(self, listed: Node) -> tuple[Primitive, ...]:
        ids, primitives, entries = Names(), [], listed.items()
        for entry in entries:
            primitives.append(primitive := self._primitive(entry, ids))
            if primitive.id in ids:
                raise _id_is_taken(primitive.id, entries[ids[primitive.id]], entry, "primitive")
            ids.add(primitive.id)
        return tuple(primitives)

    def _primitive(self, node: Node, earlier: Names) -> Primitive:
        fields, parent = node.fields(*_PRIMITIVE_KEYS), None
        if named := fields.get("parent"):
            parent = earlier[named.choice(earlier, "earlier primitive", "bad-parent")]
        name = read_id(fields)
        asset = self._catalog.assets.find(named.text(), named) if (named := fields.get("asset")) else None
        return Primitive(name, parent, read_transform(fields), self._geometry.read(fields, asset))

    def _definition(self, reference: Node) -> Definition:
        library = self._catalog.library
        definition = library.require(reference)
        if self._once_keys.is_new(("placed", definition.id)):
            placed = Reference(library.objects, definition.id, "object", reference)
            reference.findings += findings_behind(placed, library, self._once_keys.is_new)
        return definition
