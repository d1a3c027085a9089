"""One side of a diff as JSON that names no file, and that side again, made of another's parts where they agree."""

import dataclasses
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from aimscope.analysis.audit.acceptances import acceptances_json
from aimscope.analysis.audit.digests import digest_of, library_json, library_nodes
from aimscope.analysis.diff.differences import library_of
from aimscope.analysis.diff.sides import Side, matched
from aimscope.analysis.repro.spelling_out import MADE_UP_ASSETS, ActorWriter, player_json, pose_json, without_empty
from aimscope.editing.values import Json
from aimscope.files.nodes import Fields, Node
from aimscope.files.values import to_boolean, to_text
from aimscope.geometry.shapes import Shape, ShapeKind
from aimscope.scene.actors import Actor, Geometry, Primitive
from aimscope.scene.catalog import Catalog
from aimscope.scene.gaps import Gap
from aimscope.scene.json.format_versions import FORMAT
from aimscope.scene.json.read_scene import read_scene
from aimscope.scene.json.write_actors import shape_json
from aimscope.scene.level import Level
from aimscope.scene.model import Scene
from aimscope.scene.roster import Roster
from aimscope.scene.settings import RULES, TUNABLE_NAMES

T = TypeVar("T")

SIDE_KEYS = ("scene", "level", "gaps", "actors")
_GAP_KEYS = ("code", "message", "remedy", "primitive", "changesAnswers", "unread")
_ACTOR_KEYS = ("identity", "classes", "gaps", "meshGaps", "streamed")
_SCENE_FIELDS = ("player", "features", "seed", "starts", "gaps")


# Writing


def _gaps_json(gaps: Sequence[Gap]) -> list[Json]:
    return [without_empty(dict(zip(_GAP_KEYS, gap, strict=True))) for gap in gaps]


def _beyond_a_scene(side: Side, actor: Actor) -> Json:
    """Returns what a level says of an actor, and a scene's JSON cannot."""
    level = side.scene.level
    identity = level.names.identity_of(actor.id) if level else None
    mesh_gaps = {primitive.id: _gaps_json(primitive.geometry.gaps) for primitive in actor.primitives}
    return without_empty(
        {
            "identity": identity.key if identity else None,
            "classes": list(actor.classes),
            "gaps": _gaps_json(actor.gaps),
            "meshGaps": without_empty(mesh_gaps),
            "streamed": list(level.streamed.get(actor.id, ())) if level else None,
        }
    )


def _unless_triangles(shape: Shape) -> object:
    """Returns a shape as JSON, or the shape itself if it has triangles, which may be millions."""
    return shape if shape.kind is ShapeKind.TRIANGLES else shape_json(shape)


def side_json(side: Side) -> Json:
    """Returns all that an audit reads of a side, as JSON in which each shape of triangles is still a Shape.

    Meshes with many triangles are drawn as their collision.
    """
    scene = replace(side.scene, settings=side.settings)
    writer = ActorWriter(scene, simplifies_looks=True, write_shape=_unless_triangles)
    actors = [writer.write(actor) for actor in scene.actors]
    for written in actors:
        written.pop("gaps", None)
    for definition in {actor.definition.id: actor.definition for actor in scene.actors if actor.definition}.values():
        writer.add_meshes_of(definition)
    values = side.settings.without_a_project
    packed = {
        "format": FORMAT,
        "name": scene.name,
        "player": pose_json(scene.player.pose) | player_json(scene.player),
        "tunables": {name: values[name] for name in TUNABLE_NAMES},
        "rules": {name: values[name] for name in RULES},
        "features": list(scene.features),
        "seed": scene.seed,
        "starts": [list(start) for start in scene.starts],
        "acceptedFindings": acceptances_json(scene, scene.actor_indices),
        "definitions": list(library_json(scene.catalog.library).values()),
        "assets": writer.assets,
        "actors": actors,
    }
    return {
        "scene": packed,
        "level": scene.level.path.name if scene.level else None,
        "gaps": _gaps_json(scene.gaps),
        "actors": [_beyond_a_scene(side, actor) for actor in scene.actors],
    }


# Reading


def _read_gaps(listed: Node | None) -> tuple[Gap, ...]:
    gaps = []
    for node in listed.items() if listed else ():
        fields = node.fields(*_GAP_KEYS)
        code, message, remedy, unread = (
            fields.read(key, to_text, "") for key in ("code", "message", "remedy", "unread")
        )
        primitive = fields.read("primitive", to_text, None)
        gaps.append(Gap(code, message, remedy, primitive, fields.read("changesAnswers", to_boolean, True), unread))
    return tuple(gaps)


def _texts(fields: Fields, key: str) -> tuple[str, ...]:
    return tuple(item.text() for item in fields.items(key))


def _with_what_is_beyond(actor: Actor, fields: Fields) -> Actor:
    """Returns an actor of a packed scene with its classes and gaps, and with no mesh under a made-up name."""
    listed = fields.get("meshGaps")
    mesh_gaps = dict(listed.entries()) if listed else {}
    primitives = []
    for primitive in actor.primitives:
        geometry = primitive.geometry
        if geometry.asset and geometry.asset.startswith(MADE_UP_ASSETS):
            geometry = replace(geometry, asset=None)
        if primitive.id in mesh_gaps:
            geometry = replace(geometry, gaps=_read_gaps(mesh_gaps[primitive.id]))
        primitives.append(primitive._replace(geometry=geometry))
    gaps = _read_gaps(fields.get("gaps"))
    return actor._replace(primitives=tuple(primitives), classes=_texts(fields, "classes"), gaps=gaps)


def read_side(fields: Fields) -> Side:
    """Reads what `side_json` wrote. Raises InputError."""
    packed = fields.require("scene")
    scene = read_scene(packed, Path(packed.file))
    listed = fields.require("actors")
    if len(listed.list_value()) != len(scene.actors):
        raise listed.error("This does not have an entry for each actor of the scene.")
    beyond = {actor.id: node.fields(*_ACTOR_KEYS) for actor, node in zip(scene.actors, listed.items(), strict=True)}
    actors = tuple(_with_what_is_beyond(actor, beyond[actor.id]) for actor in scene.actors)
    level = None
    if name := fields.read("level", to_text, None):
        streamed = {actor_id: _texts(own, "streamed") for actor_id, own in beyond.items() if own.get("streamed")}
        level = Level(Path(name), actors, streamed=streamed)
    scene = replace(scene, roster=Roster(actors), level=level, gaps=_read_gaps(fields.get("gaps")))
    keys = {actor_id: own.require("identity").text() for actor_id, own in beyond.items() if own.get("identity")}
    return replace(Side.of(scene), keys=keys)


# Undoing what packing loses


def _unchanged_or_old(old: T, packed: T, real: T) -> T:
    """Returns `real` if `old` is the same as `packed`, which is what packing makes of `real`; and otherwise `old`."""
    return real if digest_of(old) == digest_of(packed) else old


def _field_by_field(old: Any, packed: Any, real: Any, names: Sequence[str]) -> dict[str, Any]:
    return {name: _unchanged_or_old(*(getattr(value, name) for value in (old, packed, real))) for name in names}


def _restored_geometry(old: Geometry, packed: Geometry, real: Geometry) -> Geometry:
    if old == packed:
        return real
    return Geometry(**_field_by_field(old, packed, real, [field.name for field in dataclasses.fields(Geometry)]))


class _Restorer:
    """Restores the actors of a packed old side, given the new side both packed and as it really is."""

    def __init__(self, packed: Scene, real: Scene) -> None:
        self._packed = packed
        self._real = real
        self._geometry = cache(_restored_geometry)
        self._real_geometry = {
            own.geometry: theirs.geometry
            for actor in packed.actors
            for own, theirs in zip(actor.primitives, real.roster[actor.id].primitives, strict=True)
        }

    def _primitive(self, old: Primitive, packed: Actor | None, real: Actor | None) -> Primitive:
        index = packed.primitive_index(old.id) if packed else None
        if packed is None or real is None or index is None:
            return old._replace(geometry=self._real_geometry.get(old.geometry, old.geometry))
        return old._replace(
            transform=_unchanged_or_old(
                old.transform, packed.primitives[index].transform, real.primitives[index].transform
            ),
            geometry=self._geometry(old.geometry, packed.primitives[index].geometry, real.primitives[index].geometry),
        )

    def actor(self, old: Actor, key: str) -> Actor:
        """Returns an old actor with each part that has not changed taken from the new one whose id is `key`."""
        if key not in self._real.actor_indices:
            return old._replace(
                primitives=tuple(self._primitive(primitive, None, None) for primitive in old.primitives)
            )
        packed = self._packed.roster[key]
        real = self._real.roster[key]
        primitives = tuple(self._primitive(primitive, packed, real) for primitive in old.primitives)
        others = [
            name for name in Actor._fields if name != "primitives" and getattr(old, name) != getattr(packed, name)
        ]
        restored = real._replace(**_field_by_field(old, packed, real, others))
        return restored if primitives == real.primitives else restored._replace(primitives=primitives)


def restored(old: Side, new: Side) -> Side:
    """Returns a side from `read_side` with the new side's own parts wherever nothing has changed.

    Packing rounds numbers and simplifies looks. The new side is packed too, so that none of that counts as a change.
    """
    packed = read_side(Node(side_json(new), "the packed level").fields(*SIDE_KEYS))
    keys = matched(old, packed)[0].keys
    restorer = _Restorer(packed.scene, new.scene)
    actors = tuple(restorer.actor(actor, keys[actor.id]) for actor in old.scene.actors)
    own_nodes = library_nodes(new.scene.catalog.library)
    nodes = library_nodes(old.scene.catalog.library)
    nodes |= {
        key: own_nodes[key] for key, node in nodes.items() if key in own_nodes and own_nodes[key].value == node.value
    }
    scene = replace(
        old.scene,
        roster=Roster(actors),
        project=new.scene.project,
        level=old.scene.level and old.scene.level._replace(game=new.scene.level.game if new.scene.level else None),
        catalog=Catalog(library_of(nodes.values()), new.scene.catalog.assets),
        **_field_by_field(old.scene, packed.scene, new.scene, _SCENE_FIELDS),
    )

    def mesh(asset: str) -> Geometry:
        return _restored_geometry(old.mesh(asset), packed.mesh(asset), new.mesh(asset))

    return Side(scene, new.settings.changed(old.settings.differences(packed.settings)), old.keys, mesh)
