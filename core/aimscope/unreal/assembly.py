"""Turns placed actors into a scene's: their ids, their definitions, and their attachments to each other."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress, count
from operator import attrgetter
from typing import NamedTuple

from aimscope.definitions.capabilities import Capability
from aimscope.definitions.objects import Definition
from aimscope.geometry.shapes import Bounds
from aimscope.geometry.transforms import IDENTITY, ONE, Transform, compose, relative_to
from aimscope.reading.limits import LARGEST_NUMBER, NESTING
from aimscope.scene.actors import Actor, Name, Primitive
from aimscope.scene.gaps import Gap
from aimscope.scene.io.catalog import Catalog
from aimscope.scene.names import Ids
from aimscope.scene.sequences import differing_places
from aimscope.unreal.bodies import Body, BodyBuilder, missing_socket, place_under
from aimscope.unreal.mesh_assets import box_of
from aimscope.unreal.package.actor_metadata import SavedBox
from aimscope.unreal.placed import RELATIVE, PlacedActor
from aimscope.unreal.placements import bind

_LARGEST_STAND_IN_CM = 100_000.0


def unique_ids(actors: Sequence[PlacedActor], taken: Sequence[str] = ()) -> list[str]:
    """Labels, with `_2` and so on where they repeat. The oldest actor keeps the label, and no other label is taken."""
    labels = [
        each.label.replace("/", "_").strip() or each.name.replace("/", "_").strip() or "Unnamed" for each in actors
    ]
    folded, seen = list(map(str.casefold, labels)), set(map(str.casefold, taken))
    counts = Counter([*seen, *folded])
    if (
        repeated := [i for i, name in enumerate(folded) if counts[name] > 1]
        if len(counts) < len(seen) + len(labels)
        else []
    ):
        ids = Ids(counts)
        for i in sorted(repeated, key=lambda i: (len(actors[i].name), actors[i].name)):
            if folded[i] in seen:
                labels[i] = ids.claim(labels[i])
            seen.add(folded[i])
    return labels


class MapPlacement(NamedTuple):
    """One use of a map: its actors' places in the level's list, and what moves them."""

    actors: range
    moved_by: Transform = IDENTITY
    """A sub-level's transform."""
    host: int | None = None
    """The level instance that its actors hang from."""


class _Template(NamedTuple):
    """What the placements of one class or definition share."""

    body: Body
    capabilities: tuple[Capability, ...] = ()
    definition: Definition | None = None


class Assembler:
    """Makes Actors for one state of the meshes and definitions. Those that have not changed stay the same objects."""

    def __init__(
        self, bodies: BodyBuilder, catalog: Catalog, saved_box: Callable[[PlacedActor], SavedBox | None]
    ) -> None:
        self._bodies, self._catalog, self._saved_box = bodies, catalog, saved_box
        self._templates: dict[tuple[int, int, int], tuple[PlacedActor, _Template]] = {}
        self._unlinked: tuple[Sequence[PlacedActor], Sequence[str], list[Actor]] = ((), (), [])
        """The last assembly's placed actors, their ids, and their Actors before any is attached."""
        self._needs_linking: set[int] = set()
        self._linked: dict[str, tuple[object, Actor]] = {}

    def _template(self, placed: PlacedActor) -> _Template:
        key = (id(placed.components), id(placed.placement), id(placed.gaps))
        if (known := self._templates.get(key)) is None:
            known = self._templates[key] = (placed, self._make_template(placed))
        return known[1]

    def _make_template(self, placed: PlacedActor) -> _Template:
        body = self._bodies.build(placed.components, placed.gaps)
        if placed.placement is None:
            return _Template(body)
        definition, capabilities, gaps = bind(
            placed.placement, [each.id for each in body.primitives], self._catalog.library
        )
        primitives = self._catalog.completed(body.primitives, definition) if definition else body.primitives
        if len(primitives) > len(body.primitives):
            gaps += (
                Gap(
                    "assumed",
                    f"The level holds no triggers for {placed.placement.definition}, so its definition's stand in.",
                    changes_answers=False,
                ),
            )
        return _Template(body._replace(primitives=primitives, gaps=body.gaps + gaps), capabilities, definition)

    def _unlinked_actor(self, placed: PlacedActor, actor_id: str) -> Actor:
        body, capabilities, definition = self._template(placed)
        if placed.anchor or body.depends_on_place:
            self._needs_linking.add(id(placed))
        return Actor(
            actor_id,
            placed.local,
            body.primitives,
            capabilities,
            definition,
            None,
            placed.name,
            placed.classes,
            body.gaps,
            placed.tags,
            placed.class_path,
        )

    def _all_unlinked(self, placed: Sequence[PlacedActor], ids: Sequence[str]) -> list[Actor]:
        old_placed, old_ids, old = self._unlinked
        if ids is old_ids:  # As after most saves.
            actors = old.copy()
            for i in differing_places(old_placed, placed):
                actors[i] = self._unlinked_actor(placed[i], ids[i])
            return actors
        known = dict(zip(zip(map(id, old_placed), old_ids, strict=True), old, strict=True))
        found = map(known.get, zip(map(id, placed), ids, strict=True))
        return [actor or self._unlinked_actor(each, name) for actor, each, name in zip(found, placed, ids, strict=True)]

    def assemble(self, placed: Sequence[PlacedActor], ids: Sequence[str], maps: Sequence[MapPlacement]) -> list[Actor]:
        self._unlinked = (placed, ids, self._all_unlinked(placed, ids))
        actors = self._unlinked[2].copy()
        linker = _Linker(self, placed, actors, self._linked)
        for use in maps:
            own = placed[use.actors.start : use.actors.stop]
            is_moved = use.host is not None or use.moved_by != IDENTITY
            special = (
                use.actors if is_moved else compress(use.actors, map(self._needs_linking.__contains__, map(id, own)))
            )
            linker.link_map(use, list(special) if is_moved or self._needs_linking else [])
        self._linked = linker.results
        return actors


class _Linker:
    """Attaches the actors of one assembly, and gives primitives of their own to those that need them."""

    def __init__(
        self,
        assembler: Assembler,
        placed: Sequence[PlacedActor],
        actors: list[Actor],
        earlier: dict[str, tuple[object, Actor]],
    ) -> None:
        self._template, self._bodies, self._saved_box = assembler._template, assembler._bodies, assembler._saved_box
        self._placed, self._actors, self._earlier = placed, actors, earlier
        self.results: dict[str, tuple[object, Actor]] = {}
        self._parents: dict[int, int | None] = {}
        self._world: dict[int, Transform] = {}
        self._use = MapPlacement(range(0))
        self._by_name: dict[str, int] = {}

    def link_map(self, use: MapPlacement, special: list[int]) -> None:
        self._use, self._by_name = use, {}
        if any(self._placed[i].anchor for i in special):
            own = self._placed[use.actors.start : use.actors.stop]
            self._by_name = dict(
                zip(map(str.lower, map(attrgetter("name"), own)), count(use.actors.start), strict=False)
            )
        for i in special:
            self._link(i, ())

    def _link(self, i: int, chain: tuple[int, ...]) -> None:
        if i in self._parents:
            return
        placed, base, use = self._placed[i], self._actors[i], self._use
        parent = self._by_name.get(placed.anchor.actor.lower()) if placed.anchor else None
        NESTING.check(len(chain))
        if parent in (*chain, i):
            parent = None
        if parent is not None:
            self._link(parent, (*chain, i))
        self._parents[i] = above = use.host if parent is None else parent
        if not (
            placed.anchor
            or use.host is not None
            or use.moved_by != IDENTITY
            or self._template(placed).body.depends_on_place
        ):
            return
        # The parent's own record is in the key, so a change anywhere above reaches this one.
        parent_actor = None if above is None else self._actors[above]
        key = (base, use.moved_by, parent is None, parent_actor, parent_actor and self._keys_above(parent_actor))
        if (known := self._earlier.get(base.id)) is None or known[0] != key:
            known = (key, self._linked(i, parent))
        self.results[base.id], self._actors[i] = known, known[1]

    def _keys_above(self, parent: Actor) -> object:
        return self.results[parent.id][0] if parent.id in self.results else None

    def _world_of(self, i: int | None) -> Transform:
        if i is None:
            return IDENTITY
        if i not in self._world:
            actor, parent = self._actors[i], self._parents.get(i)
            self._world[i] = compose(self._anchor_world(parent, actor.attach_to), actor.local)
        return self._world[i]

    def _anchor_world(self, parent: int | None, anchor: Name | None) -> Transform:
        if parent is None or anchor is None:
            return IDENTITY
        actor = self._actors[parent]
        return _primitive_world(actor.primitives, actor.primitive_index(anchor.primitive), self._world_of(parent))

    def _attached(self, i: int, parent: int) -> Actor:
        placed, above, actor = self._placed[i], self._placed[parent], self._actors[i]
        assert placed.anchor
        body, (_, component, socket), absolute = (
            self._template(above).body,
            placed.anchor,
            placed.components[0].absolute,
        )
        index = next(
            (
                j
                for j, each in enumerate(above.components)
                if component.lower() in (each.name.lower(), each.object_name.lower())
            ),
            0,
        )
        row = body.rows[index]
        anchor = Name(self._actors[parent].id, None if row is None else body.primitives[row].id)
        if body.is_exact[index] and not body.depends_on_place and not socket and absolute == RELATIVE:
            return actor._replace(attach_to=anchor)
        frame = self._bodies.world_transforms(above.components, self._world_of(parent))[index]
        offset = self._bodies.socket(above.components[index].look, socket) if socket else IDENTITY
        world = place_under(compose(frame, offset or IDENTITY), placed.local, absolute)
        gaps = actor.gaps if offset else (*actor.gaps, missing_socket(socket))
        return actor._replace(attach_to=anchor, local=relative_to(self._anchor_world(parent, anchor), world), gaps=gaps)

    def _linked(self, i: int, parent: int | None) -> Actor:
        placed, actor, use = self._placed[i], self._actors[i], self._use
        if parent is not None:
            actor = self._attached(i, parent)
        elif use.host is not None:
            actor = actor._replace(attach_to=Name(self._actors[use.host].id))
        elif use.moved_by != IDENTITY:
            actor = actor._replace(local=compose(use.moved_by._replace(scale=ONE), placed.local))
        if placed.anchor and parent is None:
            message = f"It hangs from {placed.anchor.actor or 'an actor'} that is not here, so its place is not known."
            actor = actor._replace(gaps=(*actor.gaps, Gap("missing-parent", message)))
        if not self._template(placed).body.depends_on_place:
            return actor
        self._actors[i] = actor
        if max(map(abs, (*self._world_of(i).location, *self._world_of(i).scale))) > LARGEST_NUMBER:
            return actor
        return actor._replace(primitives=self._own_primitives(placed, actor, self._world_of(i)))

    def _own_primitives(self, placed: PlacedActor, actor: Actor, world: Transform) -> tuple[Primitive, ...]:
        body, use, primitives = self._template(placed).body, self._use, list(actor.primitives)
        frames, changed = self._bodies.world_transforms(placed.components, world), set[int | None]()
        for each, row, is_exact, frame in zip(placed.components, body.rows, body.is_exact, frames, strict=True):
            if row is None or not is_exact:
                continue
            primitive, mesh = primitives[row], self._bodies.mesh_of(each.look)
            geometry, box = primitive.geometry, None
            if mesh and mesh.is_missing and geometry.placeholder and not (geometry.instances or each.look.bend):
                box = self._saved_box(placed)
            if box and max(box.extent) < _LARGEST_STAND_IN_CM:
                frame = compose(
                    self._world_of(use.host) if use.host is not None else use.moved_by._replace(scale=ONE),
                    box.transform,
                )
                shapes = box_of(bounds := Bounds(extent=box.extent))
                geometry = replace(geometry, shapes=shapes, visual=geometry.visual and (*shapes,), bounds=bounds)
                changed.add(row)
            above = primitive.parent
            if row in changed or (each.parent is not None and each.absolute != RELATIVE) or above in changed:
                local = relative_to(_primitive_world(primitives, above, world), frame)
                primitives[row] = Primitive(primitive.id, above, local, geometry)
        return tuple(primitives)


def _primitive_world(primitives: Sequence[Primitive], index: int | None, actor: Transform) -> Transform:
    if index is None:
        return actor
    return compose(_primitive_world(primitives, primitives[index].parent, actor), primitives[index].transform)
