"""Turns placed actors into a scene's: their definitions, and their attachments to each other."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress, count
from operator import attrgetter
from typing import NamedTuple

from aimscope.files.limits import LARGEST_NUMBER, NESTING
from aimscope.geometry.shapes import Bounds
from aimscope.geometry.transforms import IDENTITY, ONE, Transform, compose, relative_to
from aimscope.scene.actors import Actor, Geometry, Name, Primitive
from aimscope.scene.catalog import Catalog
from aimscope.scene.definitions.capabilities import Capability
from aimscope.scene.definitions.objects import Definition
from aimscope.scene.gaps import Gap
from aimscope.scene.sequences import differing_indices
from aimscope.unreal.actors.blueprint_use import BlueprintUse
from aimscope.unreal.actors.mesh_assets import box_of
from aimscope.unreal.actors.placed import RELATIVE, Component, PlacedActor
from aimscope.unreal.actors.placements import bind, in_the_actors_space, slides_the_root
from aimscope.unreal.actors.primitive_builder import ActorPrimitives, PrimitiveBuilder, missing_socket, place_under
from aimscope.unreal.package.actor_metadata import SavedBox

_LARGEST_STAND_IN_CM = 100_000.0


class MapPlacement(NamedTuple):
    """One use of a map: its actors' indices in the level's list, and what moves them."""

    actors: range
    moved_by: Transform = IDENTITY
    """A sub-level's transform."""
    host: int | None = None
    """The index of the level instance that its actors hang from."""

    @property
    def is_moved(self) -> bool:
        """Returns whether the map lies anywhere but where it was saved."""
        return self.host is not None or self.moved_by != IDENTITY


class _Template(NamedTuple):
    """What the placements of one class or definition share."""

    built: ActorPrimitives
    capabilities: tuple[Capability, ...] = ()
    definition: Definition | None = None
    root_slides: tuple[int, ...] = ()
    """The indices of the capabilities that slide the root, which differ from actor to actor."""


class _Linked(NamedTuple):
    """An actor after linking, and all that went into it. It is used again while `key` stays equal."""

    key: object
    actor: Actor


class Assembler:
    """Makes Actors for one state of the meshes and definitions. Those that have not changed stay the same objects."""

    def __init__(
        self, builder: PrimitiveBuilder, catalog: Catalog, saved_box: Callable[[PlacedActor], SavedBox | None]
    ) -> None:
        self._builder = builder
        self._catalog = catalog
        self._saved_box = saved_box
        self._templates: dict[tuple[int, int, int, BlueprintUse | None], tuple[PlacedActor, _Template]] = {}
        """By the `id` of an actor's components, placement and gaps, and its use. Keeping it keeps the ids in use."""
        self._unlinked: tuple[Sequence[PlacedActor], Sequence[str], list[Actor]] = ((), (), [])
        """The last assembly's placed actors, their ids, and their Actors before any is attached."""
        self._needs_linking: set[int] = set()
        """The `id` of each placed actor that has an anchor, or whose primitives depend on where it is."""
        self._linked: dict[str, _Linked] = {}

    def _template(self, placed: PlacedActor) -> _Template:
        key = (id(placed.components), id(placed.placement), id(placed.gaps), placed.use)
        if (known := self._templates.get(key)) is None:
            known = self._templates[key] = (placed, self._make_template(placed))
        return known[1]

    def _template_with_use(self, placed: PlacedActor, use: BlueprintUse) -> _Template:
        """Builds the primitives of an actor whose use was detected, with the capabilities that stand for it."""
        moves_whole = any(move.component is None for move in use.moves)
        gaps = placed.gaps + use.gaps(placed.classes[0])
        built = self._builder.build(placed.components, gaps, moves_whole=moves_whole)
        primitives: dict[str | None, tuple[int, str]] = {}
        for component, index, is_exact in zip(placed.components, built.indices, built.is_exact, strict=True):
            if index is not None and is_exact:
                name = None if component.parent is None else component.name
                primitives[name] = (index, built.primitives[index].id)
        return _Template(built, use.capabilities(primitives))

    def _make_template(self, placed: PlacedActor) -> _Template:
        """Builds an actor's primitives, and binds its definition and its capabilities to them."""
        if placed.use:
            return self._template_with_use(placed, placed.use)
        built = self._builder.build(placed.components, placed.gaps)
        if placed.placement is None:
            return _Template(built)
        primitive_ids = [primitive.id for primitive in built.primitives]
        definition, capabilities, gaps = bind(placed.placement, primitive_ids, self._catalog.library)
        primitives = self._catalog.with_triggers(built.primitives, definition) if definition else built.primitives
        if len(primitives) > len(built.primitives):
            message = f"The level holds no triggers for {placed.placement.definition}, so its definition's stand in."
            gaps += (Gap("assumed", message, changes_answers=False),)
        root = built.indices[0]
        root_slides = tuple(index for index, capability in enumerate(capabilities) if slides_the_root(capability, root))
        built = built._replace(primitives=primitives, gaps=built.gaps + gaps)
        return _Template(built, capabilities, definition, root_slides)

    def _unlinked_actor(self, placed: PlacedActor, actor_id: str) -> Actor:
        """Returns the Actor for a placed one, attached to nothing, and notes whether it needs linking."""
        built, capabilities, definition, root_slides = self._template(placed)
        if root_slides:
            capabilities = tuple(
                in_the_actors_space(capability, placed.local) if index in root_slides else capability
                for index, capability in enumerate(capabilities)
            )
        if placed.anchor or built.depends_on_place:
            self._needs_linking.add(id(placed))
        return Actor(
            actor_id,
            placed.local,
            built.primitives,
            capabilities,
            definition,
            None,
            placed.name,
            placed.classes,
            built.gaps,
            placed.tags,
            placed.class_path,
            placed.is_movable,
        )

    def _all_unlinked(self, placed: Sequence[PlacedActor], ids: Sequence[str]) -> list[Actor]:
        """Returns an unattached Actor for each placed one: the last assembly's, if its record and id are the same."""
        old_placed, old_ids, old_actors = self._unlinked
        if ids is old_ids:  # As after most saves.
            actors = old_actors.copy()
            for index in differing_indices(old_placed, placed):
                actors[index] = self._unlinked_actor(placed[index], ids[index])
            return actors
        old_keys = zip(map(id, old_placed), old_ids, strict=True)
        known = dict(zip(old_keys, old_actors, strict=True))
        found = map(known.get, zip(map(id, placed), ids, strict=True))
        return [
            actor or self._unlinked_actor(record, actor_id)
            for actor, record, actor_id in zip(found, placed, ids, strict=True)
        ]

    def _indices_to_link(self, placed: Sequence[PlacedActor], use: MapPlacement) -> list[int]:
        """Returns the indices of a map's actors that need linking. In a map that is moved, all do."""
        if use.is_moved:
            return list(use.actors)
        if not self._needs_linking:
            return []
        # This runs over every actor of a level, so it takes no step of Python for each.
        own = placed[use.actors.start : use.actors.stop]
        return list(compress(use.actors, map(self._needs_linking.__contains__, map(id, own))))

    def assemble(self, placed: Sequence[PlacedActor], ids: Sequence[str], maps: Sequence[MapPlacement]) -> list[Actor]:
        """Returns an Actor for each placed one, in the same order, attached to its parent and moved with its map.

        `ids` has the id for each. `maps` says which actors came from which map, a host's map before the one it holds.
        Raises PastLimitError if attachments nest too deeply.
        """
        unlinked = self._all_unlinked(placed, ids)
        self._unlinked = (placed, ids, unlinked)
        actors = unlinked.copy()
        linker = _Linker(self, placed, actors, self._linked)
        for use in maps:
            linker.link_map(use, self._indices_to_link(placed, use))
        self._linked = linker.results
        return actors


class _Linker:
    """Attaches the actors of one assembly, and gives primitives of their own to those that need them.

    It changes the list `actors` in place. An index counts in that list, and in `placed` alike.
    """

    def __init__(
        self, assembler: Assembler, placed: Sequence[PlacedActor], actors: list[Actor], earlier: dict[str, _Linked]
    ) -> None:
        self._template = assembler._template
        self._builder = assembler._builder
        self._saved_box = assembler._saved_box
        self._placed = placed
        self._actors = actors
        self._earlier = earlier
        self.results: dict[str, _Linked] = {}
        """By the actor's id. They are the next assembly's `earlier`."""
        self._parents: dict[int, int | None] = {}
        self._world: dict[int, Transform] = {}
        self._use = MapPlacement(range(0))
        self._by_name: dict[str, int] = {}

    def link_map(self, use: MapPlacement, indices: list[int]) -> None:
        """Links the actors at `indices`, which are all of one map. A parent is looked for in that map alone."""
        self._use = use
        self._by_name = {}
        if any(self._placed[index].anchor for index in indices):
            own = self._placed[use.actors.start : use.actors.stop]
            names = map(str.lower, map(attrgetter("name"), own))
            self._by_name = dict(zip(names, count(use.actors.start), strict=False))
        for index in indices:
            self._link(index, ())

    def _link(self, index: int, waiting: tuple[int, ...]) -> None:
        """Links an actor once, after its ancestors. `waiting` are its descendants under way, which break a circle."""
        if index in self._parents:
            return
        placed = self._placed[index]
        unlinked = self._actors[index]
        use = self._use
        parent = self._by_name.get(placed.anchor.actor.lower()) if placed.anchor else None
        NESTING.check(len(waiting))
        if parent in (*waiting, index):
            parent = None
        if parent is not None:
            self._link(parent, (*waiting, index))
        above = use.host if parent is None else parent
        self._parents[index] = above
        if not (placed.anchor or use.is_moved or self._template(placed).built.depends_on_place):
            return
        materials = [primitive.geometry.materials for primitive in unlinked.primitives]  # Equality ignores them.
        key = (unlinked, materials, use.moved_by, parent is None, self._key_of_parent(above))
        known = self._earlier.get(unlinked.id)
        if known is None or known.key != key:
            known = _Linked(key, self._linked(index, parent))
        self.results[unlinked.id] = known
        self._actors[index] = known.actor

    def _key_of_parent(self, parent: int | None) -> object:
        """Returns a parent's Actor with its own key, so that a change anywhere above an actor changes its key."""
        if parent is None:
            return None
        actor = self._actors[parent]
        linked = self.results.get(actor.id)
        return actor, linked.key if linked else None

    def _world_of(self, index: int) -> Transform:
        """Returns the world transform of an actor that has been attached."""
        if index not in self._world:
            actor = self._actors[index]
            anchor = self._anchor_world(self._parents.get(index), actor.attach_to)
            self._world[index] = compose(anchor, actor.local)
        return self._world[index]

    def _anchor_world(self, parent: int | None, anchor: Name | None) -> Transform:
        """Returns the world transform of the actor `parent`, or of its primitive if `anchor` names one."""
        if parent is None or anchor is None:
            return IDENTITY
        actor = self._actors[parent]
        return _primitive_world(actor.primitives, actor.primitive_index(anchor.primitive), self._world_of(parent))

    def _map_world(self) -> Transform:
        """Returns the world transform of the map that is being linked. Unreal ignores a sub-level's scale."""
        if self._use.host is not None:
            return self._world_of(self._use.host)
        return self._use.moved_by._replace(scale=ONE)

    def _attached(self, index: int, parent: int) -> Actor:
        """Returns an actor attached to the primitive that stands for its anchor's component, in the same place.

        A socket, an absolute transform or a component with no primitive is worked into the actor's own transform.
        """
        placed = self._placed[index]
        actor = self._actors[index]
        assert placed.anchor
        socket = placed.anchor.socket
        absolute = placed.components[0].absolute
        components = self._placed[parent].components
        built = self._template(self._placed[parent]).built

        component = _component_index(components, placed.anchor.component)
        primitive = built.indices[component]
        anchor = Name(self._actors[parent].id, None if primitive is None else built.primitives[primitive].id)
        if built.is_exact[component] and not built.depends_on_place and not socket and absolute == RELATIVE:
            return actor._replace(attach_to=anchor)

        frame = self._builder.world_transforms(components, self._world_of(parent))[component]
        offset = self._builder.socket(components[component].geometry_spec, socket) if socket else IDENTITY
        world = place_under(compose(frame, offset or IDENTITY), placed.local, absolute)
        gaps = actor.gaps if offset else (*actor.gaps, missing_socket(socket))
        return actor._replace(attach_to=anchor, local=relative_to(self._anchor_world(parent, anchor), world), gaps=gaps)

    def _linked(self, index: int, parent: int | None) -> Actor:
        """Returns an actor hung from `parent` or else moved with its map, with its own primitives if it needs them."""
        placed = self._placed[index]
        actor = self._actors[index]
        if parent is not None:
            actor = self._attached(index, parent)
        elif self._use.host is not None:
            actor = actor._replace(attach_to=Name(self._actors[self._use.host].id))
        elif self._use.moved_by != IDENTITY:
            actor = actor._replace(local=compose(self._map_world(), placed.local))
        if placed.anchor and parent is None:
            message = f"It hangs from {placed.anchor.actor or 'an actor'} that is not here, so its place is not known."
            actor = actor._replace(gaps=(*actor.gaps, Gap("missing-parent", message)))
        if not self._template(placed).built.depends_on_place:
            return actor
        self._actors[index] = actor  # `_world_of` reads it from there.
        world = self._world_of(index)
        if max(map(abs, (*world.location, *world.scale))) > LARGEST_NUMBER:
            return actor
        return actor._replace(primitives=self._own_primitives(placed, actor, world))

    def _stand_in_box(self, placed: PlacedActor, component: Component, geometry: Geometry) -> SavedBox | None:
        """Returns the box that the editor saved for an actor, if it can stand in for a component's missing mesh."""
        mesh = self._builder.mesh_of(component.geometry_spec)
        if not (mesh and mesh.is_missing and geometry.placeholder):
            return None
        if geometry.instances or component.geometry_spec.bend:
            return None
        box = self._saved_box(placed)
        return box if box and max(box.extent) < _LARGEST_STAND_IN_CM else None

    def _own_primitives(self, placed: PlacedActor, actor: Actor, world: Transform) -> tuple[Primitive, ...]:
        """Returns the primitives of an actor at `world`, with absolute transforms made relative.

        A missing mesh becomes the actor's saved box, and what hangs from it stays where it was.
        """
        built = self._template(placed).built
        primitives = list(actor.primitives)
        frames = self._builder.world_transforms(placed.components, world)
        boxed: set[int] = set()
        for component, index, is_exact, frame in zip(
            placed.components, built.indices, built.is_exact, frames, strict=True
        ):
            if index is None or not is_exact:
                continue
            primitive = primitives[index]
            geometry = primitive.geometry
            if box := self._stand_in_box(placed, component, geometry):
                frame = compose(self._map_world(), box.transform)
                geometry = _as_box(geometry, Bounds(extent=box.extent))
                boxed.add(index)
            is_absolute = component.parent is not None and component.absolute != RELATIVE
            if is_absolute or index in boxed or primitive.parent in boxed:
                local = relative_to(_primitive_world(primitives, primitive.parent, world), frame)
                primitives[index] = Primitive(primitive.id, primitive.parent, local, geometry)
        return tuple(primitives)


def _component_index(components: Sequence[Component], name: str) -> int:
    """Returns the index of the component with this name or object name, in any letter case; or else the root's."""
    for index, component in enumerate(components):
        if name.lower() in (component.name.lower(), component.object_name.lower()):
            return index
    return 0


def _as_box(geometry: Geometry, bounds: Bounds) -> Geometry:
    """Returns a geometry whose shape is the box `bounds`. One that was hidden stays so."""
    shapes = box_of(bounds)
    return replace(geometry, shapes=shapes, visual=(*shapes,) if geometry.visual else (), bounds=bounds)


def _primitive_world(primitives: Sequence[Primitive], index: int | None, actor: Transform) -> Transform:
    """Returns the world transform of the primitive at `index`, given its actor's. None stands for the actor itself."""
    if index is None:
        return actor
    return compose(_primitive_world(primitives, primitives[index].parent, actor), primitives[index].transform)
