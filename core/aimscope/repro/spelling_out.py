"""Writes actors, their meshes and the player as JSON that names no file."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from aimscope.definitions.capabilities import ACTOR_INTERFACE, Capability
from aimscope.definitions.objects import Definition, asset_key
from aimscope.definitions.profiles import PROFILES
from aimscope.editing.values import Json
from aimscope.geometry.meshes import unit_cylinder
from aimscope.geometry.shapes import Shape
from aimscope.geometry.transforms import Pose, unpack_transform
from aimscope.reading.name_match import Names
from aimscope.scene.actors import Actor, Geometry, Primitive
from aimscope.scene.gaps import Gap
from aimscope.scene.io.assets import PLACEHOLDER
from aimscope.scene.io.read_gaps import GAP_KEYS
from aimscope.scene.io.read_player import PAWN_LENGTHS
from aimscope.scene.io.write_actors import color_json, profile_json, shape_json, transform_json
from aimscope.scene.model import Player, Scene


def without_empty(keys: Json) -> Json:
    """Those keys that have something in them."""
    return {key: value for key, value in keys.items() if value not in (None, "", [], {})}


def gaps_json(gaps: Iterable[Gap]) -> list[Json]:
    """Gaps as a scene file writes them."""
    return [without_empty(dict(zip(GAP_KEYS, gap, strict=True))) for gap in gaps]


def pose_json(pose: Pose) -> Json:
    """A camera pose as a scene file writes it."""
    stance = {"stance": str(pose.stance)} if pose.is_crouched else {}
    return {"location": list(pose.location), "rotation": list(pose.rotation), **stance}


def _player_keys(player: Player) -> Json:
    pawn = player.pawn
    return {
        "fov": player.fov_degrees,
        "cameraOffset": list(pawn.camera_offset),
        **{key: getattr(pawn, name) for key, (name, *_) in PAWN_LENGTHS.items()},
        "pitchLimits": [pawn.lowest_pitch, pawn.highest_pitch],
        "baseEyeHeight": player.base_eye_height_cm,
        "latency": player.latency_s,
        "highlight": player.highlight,
        "inventory": dict(player.inventory),
        "tags": list(player.tags),
    }


def player_json(player: Player) -> Json:
    """All that is not at its default, but for the pose."""
    usual = _player_keys(Player())
    keys = {key: value for key, value in _player_keys(player).items() if value != usual[key]}
    # Left out, it would be fitted to the other two.
    return keys | (
        {"crouchedHalfHeight": player.pawn.crouched_half_height} if {"radius", "halfHeight"} & {*keys} else {}
    )


def _bounds_json(geometry: Geometry) -> Json:
    return {"bounds": {key: list(value) for key, value in geometry.bounds._asdict().items()}}


def _shapes_json(geometry: Geometry) -> Json:
    shapes = (replace(each, guessed=True) if geometry.placeholder else each for each in geometry.shapes)
    keys: Json = {"collision": list(map(shape_json, shapes))}
    if geometry.unseen or geometry.visual != geometry.shapes or geometry.profile.unseen:
        keys["visual"] = [] if geometry.unseen else list(map(shape_json, geometry.visual))
    is_tight = not geometry.has_own_bounds and (not geometry.unseen or geometry.visual in ((), geometry.shapes))
    return keys | ({} if is_tight else _bounds_json(geometry))


def _settings_json(geometry: Geometry) -> Json:
    return profile_json(geometry.profile, PROFILES) | ({"color": color_json(geometry.color)} if geometry.color else {})


def _capability_json(capability: Capability, actor: Actor) -> Json:
    is_on_a_mesh = capability.scope != "actor" and capability.target is not None
    scope = actor.primitives[capability.target or 0].id if is_on_a_mesh else capability.scope
    given = {name: node.value for name, node in capability.places.items() if name != "TargetMesh"}
    return without_empty({"type": capability.type.name, "scope": [scope], "properties": given})


class ActorWriter:
    """Each mesh is written once, into `assets`. `simplify` may make a geometry lighter before that."""

    def __init__(self, scene: Scene, simplify: Callable[[Geometry], Geometry]) -> None:
        self._scene, self._simplify = scene, simplify
        self.assets: Json = {}
        self._named: dict[str, tuple[str, Geometry]] = {}
        self._unnamed: dict[tuple[tuple[Shape, ...], tuple[Shape, ...], bool], tuple[str, Geometry]] = {}

    def _add_asset(self, name: str, geometry: Geometry) -> tuple[str, Geometry]:
        if geometry is not PLACEHOLDER:  # With no entry, it stands in again.
            self.assets[name] = _shapes_json(self._simplify(geometry)) | _settings_json(geometry)
        return name, geometry

    def _asset(self, name: str) -> tuple[str, Geometry]:
        if asset_key(name) not in self._named:
            self._named[asset_key(name)] = self._add_asset(name, self._scene.catalog.assets.find(name, None))
        return self._named[asset_key(name)]

    def add_meshes_of(self, definition: Definition) -> None:
        for mesh in definition.meshes:
            if mesh.asset:
                self._asset(mesh.asset)

    def _geometry(self, geometry: Geometry) -> Json:
        if not (geometry.shapes or geometry.visual):
            return _bounds_json(geometry) if any(geometry.bounds.extent) else {}
        key = (geometry.shapes, () if geometry.unseen else geometry.visual, geometry.placeholder)
        found = self._scene.catalog.assets.find(geometry.asset, None) if geometry.asset else None
        if geometry.asset and found and key == (found.shapes, () if found.unseen else found.visual, found.placeholder):
            name, shared = self._asset(geometry.asset)
        elif any(shape.mesh not in (None, unit_cylinder()) for shape in (*geometry.shapes, *geometry.visual)):
            if key not in self._unnamed:
                self._unnamed[key] = self._add_asset(f"Packed/Mesh_{len(self._unnamed) + 1}", geometry)
            name, shared = self._unnamed[key]
        else:
            return _shapes_json(geometry) | _settings_json(geometry)
        bounds = {} if shared.bounds == geometry.bounds else _bounds_json(geometry)
        return {"asset": name} | bounds | _settings_json(geometry)

    def _primitive(self, primitive: Primitive, actor: Actor) -> Json:
        instances = primitive.geometry.instances.transforms if primitive.geometry.instances else ()
        return {
            "id": primitive.id,
            **({} if primitive.parent is None else {"parent": actor.primitives[primitive.parent].id}),
            **transform_json(primitive.transform),
            **self._geometry(primitive.geometry),
            **without_empty({"instances": [transform_json(unpack_transform(row)) for row in instances]}),
        }

    def write(self, actor: Actor) -> Json:
        definition, catalog = actor.definition, self._scene.catalog
        keys = without_empty(
            {
                "id": actor.id,
                "name": actor.object_name,
                "class": actor.class_path or "".join(actor.classes[:1]),
                "tags": list(actor.tags),
                "attachTo": actor.attach_to and str(actor.attach_to),
                **transform_json(actor.local),
                "gaps": gaps_json(actor.every_gap()),
            }
        )
        if definition:
            keys |= {"definition": definition.id, "scale": list(actor.local.scale)}
            placed = catalog.place(actor.id, actor.local, definition)
            # A project may give the definition's profiles another meaning.
            if not self._scene.project and (placed.primitives, placed.capabilities) == (
                actor.primitives,
                actor.capabilities,
            ):
                return keys
            keys.setdefault("class", "Actor")
        keys["primitives"] = [self._primitive(each, actor) for each in actor.primitives]
        usual = definition.capabilities_among(Names(each.id for each in actor.primitives))[0] if definition else ()
        if actor.capabilities != usual:
            own = [each for each in actor.capabilities if each is not ACTOR_INTERFACE]
            keys["capabilities"] = [_capability_json(each, actor) for each in own]
            keys |= {"interactable": True} if len(own) < len(actor.capabilities) else {}
        return keys
