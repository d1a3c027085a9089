"""Reads actors: those spelled out in the scene, and those placed from a definition."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import NamedTuple, cast

from aimscope.files.limits import PRIMITIVES
from aimscope.files.name_match import Names
from aimscope.files.nodes import Fields, Node
from aimscope.files.values import to_boolean, to_text
from aimscope.geometry.transforms import Transform
from aimscope.scene.actors import Actor, Name, Primitive
from aimscope.scene.catalog import Catalog
from aimscope.scene.definitions.capabilities import ACTOR_INTERFACES, Capability, CapabilityReader, CapabilitySource
from aimscope.scene.definitions.objects import Definition, read_id, read_transform
from aimscope.scene.definitions.validation import Reference, findings_behind, trees_of
from aimscope.scene.engine_classes import known_ancestry
from aimscope.scene.json.budget import Size, size_of
from aimscope.scene.json.parse_cache import CacheEntry, Interner, OnceKeys
from aimscope.scene.json.read_gaps import read_gaps
from aimscope.scene.json.read_geometry import GeometryReader
from aimscope.scene.json.read_primitives import TRANSFORM_KEYS, PrimitiveReader
from aimscope.scene.level import ProjectContent
from aimscope.scene.sequences import changed_span

_CAPABILITY_KEYS = ("capabilities", "interactable")
_OWN_KEYS = ("primitives", *_CAPABILITY_KEYS)
"""What a definition would give an actor."""
UNREAL_KEYS = ("name", "class", "tags", "movable", "gaps")
"""What an actor has brought along from Unreal."""
ACTOR_KEYS = ("id", *UNREAL_KEYS, "attachTo", *TRANSFORM_KEYS, "definition", *_OWN_KEYS)
_RARE_KEYS = (*UNREAL_KEYS, "attachTo")
"""Most actors of a hand-built scene have none of them."""
_BARE_CAPABILITY_KEYS = {"type", "scope"}


def _primitives_written(actor: object) -> int:
    """Counts the primitives in an actor's JSON without reading them. An actor with none counts as one."""
    primitives = actor.get("primitives") if isinstance(actor, dict) else None
    return len(primitives) if isinstance(primitives, list) and primitives else 1


def _may_have_properties(listed: object) -> bool:
    """Returns False only for a list of capabilities of which each has just a `type` and a `scope`."""
    if not isinstance(listed, list):
        return True
    return any(not isinstance(item, dict) or item.keys() != _BARE_CAPABILITY_KEYS for item in listed)


def read_anchor(node: Node) -> Name:
    """Reads an `attachTo` as it is written. Whether the scene has that actor is settled once all actors are read."""
    actor, slash, primitive = node.text().strip().partition("/")
    return Name(actor, primitive if slash else None)


class ActorList(NamedTuple):
    """The scene's own actors as one reading found them, kept so that the next can skip what has not changed."""

    values: Sequence[object] = ()
    """The JSON of each actor."""
    entries: Sequence[CacheEntry] = ()
    """The result in each is an Actor and its Size."""
    actors: tuple[Actor, ...] = ()
    total: Size = Size()
    settled_before: frozenset[Hashable] = frozenset()
    """The once-keys that were settled before the first actor was read."""
    notable: Sequence[int] = ()
    """The indices of the actors that had findings or were the first with a once-key. Each reading visits them again."""


class _ListReading:
    """One reading of the list `actors`, which reads only the stretch that differs from the previous list.

    Outside that stretch it visits the notable actors, in order, so that its findings are those of a fresh reading.
    """

    def __init__(
        self, listed: Node, previous: ActorList, once_keys: OnceKeys, read: Callable[[Node], tuple[Actor, Size]]
    ) -> None:
        self._listed = listed
        self._previous = previous
        self._once_keys = once_keys
        self._read = read
        self._values = listed.list_value()
        self._settled_before = frozenset(once_keys.settled)
        self._old_span, self._new_span = self._spans_to_read()
        self._entries: list[CacheEntry | None] = []
        self._notable: list[int] = []

    def _spans_to_read(self) -> tuple[slice, slice]:
        """Returns the stretch of the previous list that is replaced, and the stretch of this one that replaces it."""
        previous = self._previous
        if self._listed.has_doubtful_text or self._settled_before != previous.settled_before:
            return slice(0, len(previous.values)), slice(0, len(self._values))
        return changed_span(previous.values, self._values)

    def _known_entries(self) -> list[CacheEntry | None]:
        """Returns the previous entry of each actor whose JSON is the identical object, and None for any other."""
        previous = self._previous
        old = self._old_span
        known = dict(zip(map(id, previous.values[old]), previous.entries[old], strict=True))
        in_the_span = map(known.get, map(id, self._values[self._new_span]))
        return [*previous.entries[: old.start], *in_the_span, *previous.entries[old.stop :]]

    def _visit(self, index: int) -> Size:
        """Reads one actor unless its entry still holds, notes whether it is notable, and returns its size."""
        once_keys = self._once_keys
        settled = len(once_keys.settled)
        entry = once_keys.read(self._listed.child(index), self._read, self._entries[index])
        self._entries[index] = entry
        if entry.had_findings or len(once_keys.settled) > settled:
            self._notable.append(index)
        size: Size = entry.result[1]
        return size

    def _to_visit_after_the_span(self) -> Sequence[int]:
        """Returns the indices of the notable actors after the changed stretch, or of all of them there."""
        previous = self._previous
        old_stop = self._old_span.stop
        new_stop = self._new_span.stop
        for index in previous.notable:
            # If an actor that has changed was the first with a key, any later one may now be.
            if index < old_stop and not self._once_keys.settled.issuperset(previous.entries[index].once_keys):
                return range(new_stop, len(self._values))
        return [index + new_stop - old_stop for index in previous.notable if index >= old_stop]

    def read(self) -> ActorList:
        """Reads the list. Call it once. Raises InputError."""
        previous = self._previous
        listed = self._listed
        old = self._old_span
        new = self._new_span
        # This refuses a huge scene before it is read.
        listed.within(PRIMITIVES, sum(map(_primitives_written, self._values[new])))
        self._entries = self._known_entries()
        for index in previous.notable:
            if index < old.start:
                self._visit(index)
        total = previous.total.minus([entry.result[1] for entry in previous.entries[old]])
        for index in range(new.start, new.stop):
            total = total.plus(self._visit(index), listed, index)
        for index in self._to_visit_after_the_span():
            self._visit(index)
        entries = cast(list[CacheEntry], self._entries)
        in_the_span = [entry.result[0] for entry in entries[new]]
        actors = (*previous.actors[: old.start], *in_the_span, *previous.actors[old.stop :])
        return ActorList(self._values, entries, actors, total, self._settled_before, self._notable)


class ActorReader:
    """The reader of one scene's actors. Actors with equal JSON share their primitives and their capabilities."""

    def __init__(self, catalog: Catalog, geometry: GeometryReader, project: ProjectContent | None = None) -> None:
        self.catalog = catalog
        self.primitives = PrimitiveReader(catalog.assets, geometry)
        self._ancestry = project.ancestry if project else known_ancestry
        self._once_keys = geometry.meshes.once_keys
        self._interned_primitives = Interner[tuple[Primitive, ...]](self._once_keys)
        self._interned_capabilities = Interner[tuple[Capability, ...]](self._once_keys)
        self._with_interface: dict[int, tuple[object, tuple[Capability, ...]]] = {}
        """By the id of some capabilities: they themselves, so that the id stays theirs, and they with the interface."""

    def read_all(self, listed: Node, previous: ActorList) -> ActorList:
        """Reads a scene's `actors`, at the cost of what differs from `previous`. Raises InputError.

        `previous` must have been read with the same definitions and assets, or be an empty ActorList.
        """
        return _ListReading(listed, previous, self._once_keys, self._read_with_size).read()

    def _read_with_size(self, node: Node) -> tuple[Actor, Size]:
        actor = self._read_actor(node)
        return actor, size_of(actor, node)

    def _read_actor(self, node: Node) -> Actor:
        """Reads one item of `actors`."""
        fields = node.fields(*ACTOR_KEYS)
        actor_id = read_id(fields)
        transform = read_transform(fields)
        if reference := fields.get("definition"):
            actor = self._read_placed(fields, actor_id, transform, reference)
        else:
            listed = fields.get("primitives")
            primitives = self._interned_primitives.read(listed, self.primitives.read_all) if listed else ()
            actor = Actor(actor_id, transform, primitives, self.read_capabilities(fields, primitives))
        if not fields.among(_RARE_KEYS):
            return actor
        anchor = fields.get("attachTo")
        class_path = fields.read("class", to_text, "")
        tags = fields.get("tags")
        return actor._replace(
            attach_to=read_anchor(anchor) if anchor else None,
            object_name=fields.read("name", to_text, ""),
            class_path=class_path,
            is_movable=fields.read("movable", to_boolean, False),
            tags=tags.tags() if tags else (),
            gaps=read_gaps(fields),
            classes=self._ancestry(class_path) if class_path else (),
        )

    def _read_placed(self, fields: Fields, actor_id: str, transform: Transform, reference: Node) -> Actor:
        """Reads an actor that names a definition in `reference`."""
        # An actor from Unreal, which has a class, brings its own primitives.
        listed = fields.get("primitives") if fields.get("class") else None
        if listed is None:
            if own := fields.among(_OWN_KEYS):
                raise fields.require(own[0]).error(f'An actor has either "definition" or "{own[0]}". Remove one.')
            definition = self.definition(reference)
            if not fields.get("scale"):
                transform = transform._replace(scale=definition.actor_scale)
            return self.catalog.place(actor_id, transform, definition, reference)
        definition = self.definition(reference)
        primitives = self._interned_primitives.read(listed, self.primitives.read_all)
        if fields.among(_CAPABILITY_KEYS):
            return Actor(actor_id, transform, primitives, self.read_capabilities(fields, primitives), definition)
        capabilities, absent = definition.capabilities_among(Names(primitive.id for primitive in primitives))
        for mesh in absent:
            message = f'{definition.id} has the mesh "{mesh}", and this actor lacks it. Paste the actor again.'
            listed.warn("stale-placement", message)
        return Actor(actor_id, transform, primitives, capabilities, definition)

    def read_capabilities(self, fields: Fields, primitives: tuple[Primitive, ...]) -> tuple[Capability, ...]:
        """Reads the `capabilities` and `interactable` that the scene gives one actor. Both count as overrides."""
        capabilities: tuple[Capability, ...] = ()
        if listed := fields.get("capabilities"):
            ids = tuple([primitive.id for primitive in primitives])
            read = partial(self._read_capability_list, primitive_ids=ids)
            if _may_have_properties(listed.value):  # A property knows where it stands, so it cannot be shared.
                capabilities = read(listed)
            else:
                capabilities = self._interned_capabilities.read(listed, read, ids)
        if not fields.read("interactable", to_boolean, False):
            return capabilities
        key = id(capabilities)
        if key not in self._with_interface:
            self._with_interface[key] = (capabilities, (*capabilities, ACTOR_INTERFACES[CapabilitySource.OVERRIDE]))
        return self._with_interface[key][1]

    def _read_capability_list(self, listed: Node, primitive_ids: tuple[str, ...]) -> tuple[Capability, ...]:
        """Reads a list of capabilities, and reports the faults of the dialogue trees that they name."""
        library = self.catalog.library
        reader = CapabilityReader(Names(primitive_ids), lenient=False, source=CapabilitySource.OVERRIDE)
        capabilities = reader.read_all(listed.items())
        for tree in trees_of(capabilities, library):
            listed.findings += findings_behind(tree, library, self._once_keys.is_new)
        return capabilities

    def definition(self, reference: Node) -> Definition:
        """Returns the definition whose id is in a node. Raises InputError if there is none.

        At its first use, the findings of the definition and of all that it leads to are added to the scene's.
        """
        library = self.catalog.library
        definition = library.require(reference)
        if self._once_keys.is_new(("placed", definition.id)):
            placed = Reference(library.objects, definition.id, "object", reference)
            reference.findings += findings_behind(placed, library, self._once_keys.is_new)
        return definition
