"""Reads actors: those spelled out in the scene, and those placed from a definition."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple, cast

from aimscope.definitions.capabilities import ACTOR_INTERFACE, Capability, CapabilityReader
from aimscope.definitions.objects import Definition, read_id, read_transform
from aimscope.definitions.validation import Reference, findings_behind, trees_of
from aimscope.geometry.transforms import Transform
from aimscope.reading.limits import PRIMITIVES
from aimscope.reading.name_match import Names
from aimscope.reading.nodes import Fields, Node
from aimscope.reading.values import to_boolean, to_text
from aimscope.scene.actors import Actor, Name, Primitive
from aimscope.scene.engine_classes import known_ancestry
from aimscope.scene.io.budget import Size, size_of
from aimscope.scene.io.catalog import Catalog
from aimscope.scene.io.parse_cache import CacheEntry, Interner
from aimscope.scene.io.read_gaps import read_gaps
from aimscope.scene.io.read_geometry import GeometryReader
from aimscope.scene.io.read_primitives import TRANSFORM_KEYS, PrimitiveReader
from aimscope.scene.level import ProjectContent
from aimscope.scene.sequences import changed_span

_OWN_KEYS = ("primitives", "capabilities", "interactable")
UNREAL_KEYS = ("name", "class", "tags", "gaps")
"""What an actor has brought along from Unreal."""
ACTOR_KEYS = ("id", *UNREAL_KEYS, "attachTo", *TRANSFORM_KEYS, "definition", *_OWN_KEYS)
_BARE = {"type", "scope"}


def _spelled_out(actor: object) -> int:
    primitives = actor.get("primitives") if isinstance(actor, dict) else None
    return len(primitives) if isinstance(primitives, list) and primitives else 1


def _may_have_properties(listed: object) -> bool:
    return not isinstance(listed, list) or any(not isinstance(each, dict) or each.keys() != _BARE for each in listed)


def read_anchor(node: Node) -> Name:
    """As it is written. Whether it is in the scene is settled once all actors are read."""
    actor, slash, primitive = node.text().strip().partition("/")
    return Name(actor, primitive if slash else None)


class ActorList(NamedTuple):
    """The scene's own actors as one reading found them, kept so that the next can skip what has not changed."""

    values: Sequence[object] = ()
    entries: Sequence[CacheEntry] = ()
    actors: tuple[Actor, ...] = ()
    total: Size = Size()
    settled_before: frozenset[Hashable] = frozenset()
    notable: Sequence[int] = ()
    """The places of those that had findings, or were the first to raise a key."""


class ActorReader:
    """Reads the actors of one scene."""

    def __init__(self, catalog: Catalog, geometry: GeometryReader, project: ProjectContent | None = None) -> None:
        self.catalog, self._project = catalog, project
        self.primitives = PrimitiveReader(catalog.assets, geometry)
        self._once_keys = geometry.meshes.once_keys
        self._interned_primitives = Interner[tuple[Primitive, ...]](self._once_keys)
        self._interned_capabilities = Interner[tuple[Capability, ...]](self._once_keys)
        self._with_interface: dict[int, tuple[object, tuple[Capability, ...]]] = {}

    def read_all(self, listed: Node, earlier: ActorList) -> ActorList:
        """Costs what differs from `earlier`, which must have been read with the same definitions and assets."""
        values, once_keys = listed.list_value(), self._once_keys
        before = frozenset(once_keys.settled)
        old, new = changed_span(earlier.values, values)
        if listed.has_doubtful_text or before != earlier.settled_before:
            old, new = slice(0, len(earlier.values)), slice(0, len(values))
        listed.within(PRIMITIVES, sum(map(_spelled_out, values[new])))  # So a huge scene is refused before it is read.
        known = dict(zip(map(id, earlier.values[old]), earlier.entries[old], strict=True))
        entries = [*earlier.entries[: old.start], *map(known.get, map(id, values[new])), *earlier.entries[old.stop :]]
        notable: list[int] = []

        def visit(place: int) -> Size:
            settled = len(once_keys.settled)
            entries[place] = entry = once_keys.read(listed.child(place), self._measured, entries[place])
            if entry.had_findings or len(once_keys.settled) > settled:
                notable.append(place)
            size: Size = entry.result[1]
            return size

        total = earlier.total.minus([entry.result[1] for entry in earlier.entries[old]])
        for place in (each for each in earlier.notable if each < old.start):
            visit(place)
        for place in range(new.start, new.stop):
            total = total.plus(visit(place), listed, place)
        # If a changed actor was the first with a key, any later one may now be.
        lost = any(
            not once_keys.settled.issuperset(earlier.entries[each].once_keys)
            for each in earlier.notable
            if each < old.stop
        )
        later = (each + new.stop - old.stop for each in earlier.notable if each >= old.stop)
        for place in range(new.stop, len(values)) if lost else later:
            visit(place)
        read = cast(list[CacheEntry], entries)
        actors = (*earlier.actors[: old.start], *(entry.result[0] for entry in read[new]), *earlier.actors[old.stop :])
        return ActorList(values, read, actors, total, before, notable)

    def _measured(self, node: Node) -> tuple[Actor, Size]:
        actor = self._actor(node)
        return actor, size_of(actor, node)

    def _actor(self, node: Node) -> Actor:
        fields = node.fields(*ACTOR_KEYS)
        name, transform = read_id(fields), read_transform(fields)
        if reference := fields.get("definition"):
            actor = self._placed(fields, name, transform, reference)
        else:
            parts = fields.get("primitives")
            primitives = self._interned_primitives.read(parts, self.primitives.read_all) if parts else ()
            actor = Actor(name, transform, primitives, self.read_capabilities(fields, primitives))
        if not fields.among((*UNREAL_KEYS, "attachTo")):
            return actor
        anchor, class_path = fields.get("attachTo"), fields.read("class", to_text, "")
        return actor._replace(
            attach_to=read_anchor(anchor) if anchor else None,
            object_name=fields.read("name", to_text, ""),
            class_path=class_path,
            tags=tags.tags() if (tags := fields.get("tags")) else (),
            gaps=read_gaps(fields),
            classes=(self._project.ancestry if self._project else known_ancestry)(class_path) if class_path else (),
        )

    def _placed(self, fields: Fields, name: str, transform: Transform, reference: Node) -> Actor:
        # An actor from Unreal brings its own components, which give the geometry.
        parts = fields.get("primitives") if fields.get("class") else None
        if not parts and (own := fields.among(_OWN_KEYS)):
            raise fields.require(own[0]).error(f'An actor has either "definition" or "{own[0]}". Remove one.')
        definition = self.definition(reference)
        if parts is None:
            scaled = transform if fields.get("scale") else transform._replace(scale=definition.actor_scale)
            return self.catalog.place(name, scaled, definition, reference)
        primitives = self._interned_primitives.read(parts, self.primitives.read_all)
        if fields.among(_OWN_KEYS[1:]):
            return Actor(name, transform, primitives, self.read_capabilities(fields, primitives), definition)
        capabilities, absent = definition.capabilities_among(Names(each.id for each in primitives))
        for mesh in absent:
            parts.warn(
                "stale-placement",
                f'{definition.id} has the mesh "{mesh}", and this actor lacks it. Paste the actor again.',
            )
        return Actor(name, transform, primitives, capabilities, definition)

    def read_capabilities(self, fields: Fields, primitives: tuple[Primitive, ...]) -> tuple[Capability, ...]:
        """From `capabilities` and `interactable`."""
        capabilities: tuple[Capability, ...] = ()
        if listed := fields.get("capabilities"):
            ids = tuple([primitive.id for primitive in primitives])
            read = partial(self._capabilities, ids=ids)
            # A property knows where it stands, so it cannot be shared.
            capabilities = (
                read(listed)
                if _may_have_properties(listed.value)
                else self._interned_capabilities.read(listed, read, ids)
            )
        if fields.read("interactable", to_boolean, False):
            both = (capabilities, (*capabilities, ACTOR_INTERFACE))
            return self._with_interface.setdefault(id(capabilities), both)[1]
        return capabilities

    def _capabilities(self, listed: Node, ids: tuple[str, ...]) -> tuple[Capability, ...]:
        library = self.catalog.library
        capabilities = CapabilityReader(Names(ids), lenient=False).read_all(listed.items())
        for tree in trees_of(capabilities, library):
            listed.findings += findings_behind(tree, library, self._once_keys.is_new)
        return capabilities

    def definition(self, reference: Node) -> Definition:
        library = self.catalog.library
        definition = library.require(reference)
        if self._once_keys.is_new(("placed", definition.id)):
            placed = Reference(library.objects, definition.id, "object", reference)
            reference.findings += findings_behind(placed, library, self._once_keys.is_new)
        return definition
