"""What differs between two sides, and the level as it would be with some of those differences taken back."""

import dataclasses
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from aimscope.analysis.audit.digests import digest_of, library_json, library_nodes
from aimscope.analysis.diff.effects import Cause
from aimscope.analysis.diff.sides import Side
from aimscope.analysis.diff.wording import body_words, content_words, geometry_words, placement_words, value_words
from aimscope.files.nodes import Node
from aimscope.game.routes.uncertain import is_of_the_project
from aimscope.geometry.transforms import Transform
from aimscope.scene.actors import Actor, Geometry, Name
from aimscope.scene.catalog import Catalog
from aimscope.scene.definitions.capabilities import CapabilitySource
from aimscope.scene.definitions.library import Library
from aimscope.scene.gaps import Gap
from aimscope.scene.model import Scene
from aimscope.scene.roster import Roster
from aimscope.scene.world.world import World

_MESH_FIELDS = tuple(field.name for field in dataclasses.fields(Geometry) if field.name not in ("asset", "instances"))
_OWN_FIELDS = ("id", "local", "attach_to", "object_name")
"""What is an actor's own, even where a definition or a class gives the rest."""
_PLAYER_FIELDS = {"base_eye_height_cm": "eye height", "inventory": "inventory", "tags": "tags", "pose": "start"}
_SCENE_FIELDS = ("features", "seed", "starts")


def library_of(nodes: Iterable[Node]) -> Library:
    """Returns a new library with just the given definitions, dialogue trees and loot profiles."""
    library = Library()
    for node in nodes:
        library.add_content(node)
    return library


def _body(actor: Actor) -> bytes:
    """Returns a digest of what an actor is, without its names and its place."""
    return digest_of([value for name, value in zip(actor._fields, actor, strict=True) if name not in _OWN_FIELDS])


def _with_mesh(geometry: Geometry, present: Geometry, wanted: Geometry) -> Geometry:
    """Returns a geometry with all that it has from the mesh `present` taken from the mesh `wanted` instead."""
    fields = (name for name in _MESH_FIELDS if getattr(geometry, name) == getattr(present, name))
    return replace(geometry, **{name: getattr(wanted, name) for name in fields})


def _class_cause(pairs: Sequence[tuple[Actor, Actor]]) -> Cause | None:
    """Returns the one cause of all the actors of a class having changed alike, or None if they have not.

    Each pair is one actor before and after. The cause is an entry of `classes`, or else the class's Blueprint.
    """
    old, new = pairs[0]
    words = body_words(old, new)
    if len(pairs) < 2 or any(body_words(*pair) != words for pair in pairs):
        return None
    by_rule = any(
        capability.source is CapabilitySource.CLASS_RULE for capability in (*old.capabilities, *new.capabilities)
    )
    if by_rule and new.primitives == old.primitives:
        return Cause("setting", f"classes.{new.classes[0].removesuffix('_C')}", words)
    return Cause("asset", new.class_path.partition(".")[0], words) if is_of_the_project(new) else None


class Differences:
    """All that differs between two matched sides. `changed` has the keys of the actors that may."""

    def __init__(self, old: Side, new: Side, changed: Iterable[str]) -> None:
        self._old = old
        self._new = new
        self.actors_of: dict[Cause, list[str]] = defaultdict(list)
        """Each difference, with the keys of the actors that it changes."""
        self._values: dict[tuple[str, str], Cause] = {}
        """By what holds a value ("settings", "pawn", "player" or "scene"), and its name there."""
        self._content: dict[tuple[str, str], Cause] = {}
        self._meshes: dict[str, Cause] = {}
        self._places: dict[str, Cause] = {}
        """By key, for each actor that has come, gone or moved."""
        self._bodies: dict[str, Cause] = {}
        self._gaps: dict[Gap, Cause] = {}
        self._world_of = cache(World)
        self._find_values()
        self._find_content()
        self._find_actors(list(changed))

    def _noted(self, cause: Cause, *keys: str) -> Cause:
        self.actors_of[cause] += keys
        return cause

    def _note_value(self, holder: str, name: str, title: str, old: Any, new: Any) -> None:
        if old != new:
            words = "changed" if isinstance(old, tuple) else value_words(old, new)
            self._values[holder, name] = self._noted(Cause("setting", title, words))

    def _find_values(self) -> None:
        """Notes each setting, each value of the player and each gap of the whole level that differs."""
        old = self._old.scene
        new = self._new.scene
        for name, value in self._new.settings.values.items():
            self._note_value("settings", name, name, self._old.settings.values[name], value)
        for name, before, after in zip(old.player.pawn._fields, old.player.pawn, new.player.pawn, strict=True):
            self._note_value("pawn", name, f"The pawn's {name.replace('_', ' ')}", before, after)
        for name, title in _PLAYER_FIELDS.items():
            if name != "pose" or not (old.player_starts and new.player_starts):
                values = (getattr(scene.player, name) for scene in (old, new))
                self._note_value("player", name, f"The player's {title}", *values)
        for name in _SCENE_FIELDS:
            self._note_value("scene", name, name, getattr(old, name), getattr(new, name))
        for gap in (*old.gaps, *new.gaps):
            if gap not in old.gaps or gap not in new.gaps:
                words = "can no longer be read" if gap in new.gaps else "can now be read"
                self._gaps[gap] = self._noted(Cause("asset", gap.unread or gap.code, words))

    def _find_content(self) -> None:
        """Notes each definition, dialogue tree and loot profile that differs."""
        old = library_json(self._old.scene.catalog.library)
        new = library_json(self._new.scene.catalog.library)
        for key in {**old, **new}:
            if old.get(key) != new.get(key):
                self._content[key] = self._noted(Cause("definition", key[1], content_words(old.get(key), new.get(key))))

    def _actor(self, side: Side, key: str) -> Actor | None:
        return side.scene.roster[side.ids[key]] if key in side.ids else None

    def _with_meshes(self, actor: Actor, own: Side, wanted: Collection[Cause]) -> Actor:
        """Returns an actor of the side `own` with the old meshes among the differences `wanted`, and else the new."""
        primitives = list(actor.primitives)
        for index, primitive in enumerate(primitives):
            asset = primitive.geometry.asset
            if asset and asset in self._meshes:
                side = self._old if self._meshes[asset] in wanted else self._new
                if side is not own:
                    geometry = _with_mesh(primitive.geometry, own.mesh(asset), side.mesh(asset))
                    primitives[index] = primitive._replace(geometry=geometry)
        return actor if primitives == list(actor.primitives) else actor._replace(primitives=tuple(primitives))

    def _find_meshes(self, pairs: dict[str, tuple[Actor, Actor]]) -> None:
        """Notes each mesh that differs, among those that some actors have both before and after."""
        users = defaultdict(list)
        for key, (old, new) in pairs.items():
            before = {primitive.geometry.asset for primitive in old.primitives}
            for asset in dict.fromkeys(primitive.geometry.asset for primitive in new.primitives):
                if asset and asset in before:
                    users[asset].append(key)
        for asset, keys in users.items():
            old_mesh = self._old.mesh(asset)
            new_mesh = self._new.mesh(asset)
            if old_mesh != new_mesh:
                self._meshes[asset] = self._noted(Cause("asset", asset, geometry_words(old_mesh, new_mesh)), *keys)

    def _anchor(self, side: Side, actor: Actor) -> tuple[str, str | None] | None:
        """Returns the key of what an actor is attached to, and the id of the primitive there."""
        return (side.keys[actor.attach_to.actor], actor.attach_to.primitive) if actor.attach_to else None

    def _placement_words(self, old: Actor, new: Actor) -> list[str]:
        if self._anchor(self._old, old) == self._anchor(self._new, new):
            return placement_words(old.local, new.local)
        return [f"was attached to {new.attach_to}" if new.attach_to else f"was detached from {old.attach_to}"]

    def _shared_causes(self, reshaped: dict[str, tuple[Actor, Actor]]) -> dict[str, Cause]:
        """Returns, by key, the definition or the class to blame for each of some reshaped actors that has one."""
        found = {}
        of_a_class = defaultdict(list)
        for key, (old, new) in reshaped.items():
            if old.definition and new.definition and old.definition.id == new.definition.id:
                if cause := self._content.get(("definition", new.definition.id)):
                    found[key] = cause
            elif new.classes and old.classes == new.classes:
                of_a_class[new.classes[0]].append(key)
        for name, keys in of_a_class.items():
            of_both = [
                actor for actor in self._new.scene.actors if actor.classes[:1] == (name,) and actor.id in self._old.ids
            ]
            if len(keys) == len(of_both) and (cause := _class_cause([reshaped[key] for key in keys])):
                found |= dict.fromkeys(keys, cause)
        return found

    def _find_actors(self, keys: list[str]) -> None:
        """Notes each actor that has come, gone or changed, and blames a mesh, definition or class where it can."""
        pairs = {}
        for key in keys:
            old = self._actor(self._old, key)
            new = self._actor(self._new, key)
            if old and new:
                pairs[key] = (old, new)
            elif actor := old or new:
                self._places[key] = self._noted(Cause("actor", actor.id, "was added" if new else "was deleted"), key)
        self._find_meshes(pairs)
        pairs = {key: (self._with_meshes(old, self._old, ()), new) for key, (old, new) in pairs.items()}
        reshaped = {key: (old, new) for key, (old, new) in pairs.items() if _body(old) != _body(new)}
        shared = self._shared_causes(reshaped)

        for key, (old, new) in pairs.items():
            clauses = self._placement_words(old, new)
            # A pickup with no definition is its own item, so a lock knows it by its id.
            is_another_item = old.id != new.id and not new.definition and new.capability("Pickup") is not None
            has_own_body = key not in shared and (key in reshaped or is_another_item)
            if has_own_body:
                clauses.append(body_words(old, new))
            if clauses:
                self._places[key] = self._noted(Cause("actor", new.id, " and ".join(clauses)), key)
            if has_own_body or key in shared:
                self._bodies[key] = self._noted(shared.get(key) or self._places[key], key)

    # Taking back

    def _old_values(self, holder: str, taken_back: Collection[Cause], old: object) -> dict[str, Any]:
        """Returns by name the values of `old` whose differences are taken back. `holder` says what `old` is."""
        names = (name for (kind, name), cause in self._values.items() if kind == holder and cause in taken_back)
        return {name: old[name] if isinstance(old, dict) else getattr(old, name) for name in names}

    def _catalog(self, taken_back: Collection[Cause]) -> Catalog:
        """Returns the new side's catalog, with the old content where its difference is taken back."""
        catalog = self._new.scene.catalog
        keys = [key for key, cause in self._content.items() if cause in taken_back]
        if not keys:
            return catalog
        old = library_nodes(self._old.scene.catalog.library)
        nodes = {key: node for key, node in library_nodes(catalog.library).items() if key not in keys}
        return Catalog(library_of([*nodes.values(), *(old[key] for key in keys if key in old)]), catalog.assets)

    def _placed_actors(self, taken_back: Collection[Cause]) -> dict[str, tuple[Actor, Side]]:
        """Returns, by key, each actor that is there with some differences taken back, and the side of its place."""
        old = self._old
        new = self._new
        placed = {}
        for key in (*new.ids, *(key for key in old.ids if key not in new.ids)):
            side = old if self._places.get(key) in taken_back else new
            actor = self._actor(side, key)
            if actor is None:
                continue
            body_side = side
            if key in old.ids and key in new.ids:
                body_side = old if self._bodies.get(key) in taken_back else new
            body = self._actor(body_side, key) or actor
            if self._meshes:
                body = self._with_meshes(body, body_side, taken_back)
            if body_side is not side:
                body = body._replace(local=actor.local, attach_to=actor.attach_to)
            placed[key] = (body, side)
        return placed

    def _in_the_world(self, side: Side, key: str) -> Transform:
        return self._world_of(side.scene).transform_of(Name(side.ids[key]))

    def _actors(self, taken_back: Collection[Cause]) -> dict[str, Actor]:
        """Returns the actors by key, with some differences taken back. Each has its own id and a sound anchor."""
        placed = self._placed_actors(taken_back)
        ids: dict[str, str] = {}
        taken: set[str] = set()
        for key, (actor, _) in placed.items():
            ids[key] = f"{actor.id} {len(taken)}" if actor.id in taken else actor.id
            taken.add(ids[key])
        anchors = {key: anchor for key, (actor, side) in placed.items() if (anchor := self._anchor(side, actor))}

        def is_sound(key: str) -> bool:
            """Tells whether an actor's anchor is there, and does not hang from the actor itself."""
            above = anchors[key][0]
            for _ in anchors:
                if above == key or above not in anchors:
                    break
                above = anchors[above][0]
            return anchors[key][0] in placed and above != key

        actors = {}
        for key, (actor, side) in placed.items():
            if key in anchors and is_sound(key):
                actor = actor._replace(attach_to=Name(ids[anchors[key][0]], anchors[key][1]))
            elif anchors.pop(key, None):
                actor = actor._replace(attach_to=None, local=self._in_the_world(side, key))
            actors[key] = actor if actor.id == ids[key] else actor._replace(id=ids[key])
        return actors

    def without(self, taken_back: Collection[Cause]) -> Side:
        """Returns the new side as it would be without some of the differences."""
        old = self._old.scene
        new = self._new.scene
        actors = self._actors(taken_back)
        pawn = new.player.pawn._replace(**self._old_values("pawn", taken_back, old.player.pawn))
        player = replace(new.player, pawn=pawn, **self._old_values("player", taken_back, old.player))
        gaps = [gap for gap in new.gaps if self._gaps.get(gap) not in taken_back]
        gaps += [gap for gap in old.gaps if self._gaps.get(gap) in taken_back]
        scene: Scene = replace(
            new,
            roster=Roster(tuple(actors.values())),
            player=player,
            catalog=self._catalog(taken_back),
            gaps=tuple(gaps),
            **self._old_values("scene", taken_back, old),
        )
        settings = self._new.settings.changed(self._old_values("settings", taken_back, dict(self._old.settings.values)))
        return replace(self._new, scene=scene, settings=settings, keys={actor.id: key for key, actor in actors.items()})
