"""Writes actors, their meshes and the player as JSON that names no file."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from aimscope.analysis.repro.trimming import simpler_looks
from aimscope.editing.values import Json
from aimscope.files.name_match import Names
from aimscope.geometry.meshes import unit_cylinder
from aimscope.geometry.shapes import Shape
from aimscope.geometry.transforms import Pose, unpack_transform
from aimscope.scene.actors import Actor, Geometry, Primitive
from aimscope.scene.channels import GAME_CHANNELS, flags_of
from aimscope.scene.definitions.capabilities import Capability
from aimscope.scene.definitions.objects import Definition, asset_key
from aimscope.scene.definitions.profiles import CAMERA, PROFILES
from aimscope.scene.gaps import Gap
from aimscope.scene.json.assets import PLACEHOLDER
from aimscope.scene.json.read_gaps import GAP_KEYS
from aimscope.scene.json.read_player import PAWN_LENGTHS
from aimscope.scene.json.write_actors import color_json, profile_json, shape_json, transform_json
from aimscope.scene.model import Player, Scene

MADE_UP_ASSETS = "Packed/Mesh_"
"""The beginning of the name of each mesh that has none of its own."""


def without_empty(keys: Json) -> Json:
    """Returns a JSON object without the keys whose value is None, or an empty text, list or object."""
    return {key: value for key, value in keys.items() if value not in (None, "", [], {})}


def gaps_json(gaps: Iterable[Gap]) -> list[Json]:
    """Returns gaps as a scene file writes them."""
    return [without_empty(dict(zip(GAP_KEYS, gap[: len(GAP_KEYS)], strict=True))) for gap in gaps]


def pose_json(pose: Pose) -> Json:
    """Returns a camera pose as a scene file writes it. The stance is given only if it is crouched."""
    keys: Json = {"location": list(pose.location), "rotation": list(pose.rotation)}
    if pose.is_crouched:
        keys["stance"] = str(pose.stance)
    return keys


def _player_keys(player: Player) -> Json:
    """Returns every key of a scene's player but those of the pose, whether or not it is at its default."""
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
    """Returns the keys of a scene's player that are not at their defaults, leaving out those of the pose."""
    usual = _player_keys(Player())
    keys = {key: value for key, value in _player_keys(player).items() if value != usual[key]}
    if "radius" in keys or "halfHeight" in keys:
        # Left out, it would be fitted to the other two.
        keys["crouchedHalfHeight"] = player.pawn.crouched_half_height
    return keys


def _bounds_json(geometry: Geometry) -> Json:
    return {"bounds": {key: list(value) for key, value in geometry.bounds._asdict().items()}}


def _shapes_json(geometry: Geometry, write: Callable[[Shape], object]) -> Json:
    """Returns a geometry's collision as JSON, with its looks and its bounds where they do not follow from that."""
    shapes = geometry.shapes
    if geometry.placeholder:
        shapes = tuple(replace(shape, guessed=True) for shape in shapes)
    keys: Json = {"collision": [write(shape) for shape in shapes]}
    if geometry.unseen:
        keys["visual"] = []
    elif geometry.visual != geometry.shapes or geometry.profile.unseen:
        keys["visual"] = [write(shape) for shape in geometry.visual]
    # Tight bounds are fitted to the looks, so they must be written if those are left out.
    loses_its_looks = geometry.unseen and geometry.visual not in ((), geometry.shapes)
    if geometry.has_own_bounds or loses_its_looks:
        keys |= _bounds_json(geometry)
    return keys


def capability_json(capability: Capability, actor: Actor) -> Json:
    """Returns one of an actor's capabilities as JSON. Its target mesh is written as its scope."""
    scope = capability.scope
    if scope != "actor" and capability.target is not None:
        scope = actor.primitives[capability.target].id
    given = {name: node.value for name, node in capability.places.items() if name != "TargetMesh"}
    return without_empty({"type": capability.type.name, "scope": [scope], "properties": given})


def _capabilities_json(actor: Actor) -> Json:
    """Returns the keys that give an actor its capabilities. There are none if its definition gives just those."""
    usual: tuple[Capability, ...] = ()
    if actor.definition:
        usual, _ = actor.definition.capabilities_among(Names(primitive.id for primitive in actor.primitives))
    if actor.capabilities == usual:
        return {}
    own = [capability for capability in actor.capabilities if not capability.is_actor_interface]
    keys: Json = {"capabilities": [capability_json(capability, actor) for capability in own]}
    if len(own) < len(actor.capabilities):
        keys["interactable"] = True
    return keys


class _Form(NamedTuple):
    """What two geometries must have in common to share an asset."""

    shapes: tuple[Shape, ...]
    drawn: tuple[Shape, ...]
    placeholder: bool


def _form_of(geometry: Geometry) -> _Form:
    return _Form(geometry.shapes, () if geometry.unseen else geometry.visual, geometry.placeholder)


class _Asset(NamedTuple):
    """An entry of the packed scene's assets: its name, and the geometry that it was written from."""

    name: str
    geometry: Geometry


class ActorWriter:
    """Writes a scene's actors as JSON, and collects their meshes in `assets`, each once."""

    def __init__(
        self, scene: Scene, *, simplifies_looks: bool, write_shape: Callable[[Shape], object] = shape_json
    ) -> None:
        """Starts with no assets. With `simplifies_looks`, each asset passes through `simpler_looks` first."""
        self._scene = scene
        self._write_shape = write_shape
        self._simplifies_looks = simplifies_looks
        self.assets: Json = {}
        """The packed scene's "assets", as far as actors and definitions have been written."""
        self._named: dict[str, _Asset] = {}
        self._unnamed: dict[_Form, _Asset] = {}

    def _profile_and_color_json(self, geometry: Geometry) -> Json:
        """Returns a geometry's collision settings and its colour. Only a trace needs its other channels."""
        keys = profile_json(geometry.profile, PROFILES)
        if geometry.collision and self._scene.settings.trace_flags & flags_of((CAMERA, *GAME_CHANNELS)):
            keys["otherChannels"] = list(geometry.profile.other_channels)
        if geometry.color:
            keys["color"] = color_json(geometry.color)
        return keys

    def _add_asset(self, name: str, geometry: Geometry) -> _Asset:
        if geometry is not PLACEHOLDER:  # With no entry, it stands in again.
            written = simpler_looks(geometry) if self._simplifies_looks else geometry
            self.assets[name] = _shapes_json(written, self._write_shape) | self._profile_and_color_json(geometry)
        return _Asset(name, geometry)

    def _named_asset(self, name: str) -> _Asset:
        """Returns the scene's asset of that name, and adds it to `assets` the first time."""
        key = asset_key(name)
        if key not in self._named:
            self._named[key] = self._add_asset(name, self._scene.catalog.assets.find(name, None))
        return self._named[key]

    def _unnamed_asset(self, geometry: Geometry) -> _Asset:
        """Returns an asset of a geometry's form under a made-up name, and adds it to `assets` the first time."""
        form = _form_of(geometry)
        if form not in self._unnamed:
            self._unnamed[form] = self._add_asset(f"{MADE_UP_ASSETS}{len(self._unnamed) + 1}", geometry)
        return self._unnamed[form]

    def _asset_for(self, geometry: Geometry) -> _Asset | None:
        """Returns the asset that holds a geometry's shapes, or None if they are simple enough to write in place."""
        if geometry.asset:
            original = self._scene.catalog.assets.find(geometry.asset, None)
            # The forms differ if the geometry was trimmed, or has shapes of its own.
            if _form_of(original) == _form_of(geometry):
                return self._named_asset(geometry.asset)
        if any(shape.mesh not in (None, unit_cylinder()) for shape in (*geometry.shapes, *geometry.visual)):
            return self._unnamed_asset(geometry)
        return None

    def add_meshes_of(self, definition: Definition) -> None:
        """Adds the assets of a definition's meshes to `assets`, so that it can be placed or dropped."""
        for mesh in definition.meshes:
            if mesh.asset:
                self._named_asset(mesh.asset)

    def _geometry_json(self, geometry: Geometry) -> Json:
        """Returns the keys that give a primitive its geometry, by naming an asset or by listing its shapes."""
        if not (geometry.shapes or geometry.visual):
            return _bounds_json(geometry) if any(geometry.bounds.extent) else {}
        asset = self._asset_for(geometry)
        if asset is None:
            return _shapes_json(geometry, self._write_shape) | self._profile_and_color_json(geometry)
        keys: Json = {"asset": asset.name}
        if geometry.bounds != asset.geometry.bounds:
            keys |= _bounds_json(geometry)
        return keys | self._profile_and_color_json(geometry)

    def _primitive_json(self, primitive: Primitive, actor: Actor) -> Json:
        """Returns one of an actor's primitives as JSON, with its parent, its geometry and its instances."""
        keys: Json = {"id": primitive.id}
        if primitive.parent is not None:
            keys["parent"] = actor.primitives[primitive.parent].id
        keys |= transform_json(primitive.transform)
        keys |= self._geometry_json(primitive.geometry)
        instances = primitive.geometry.instances
        if instances and len(instances.transforms) > 0:
            keys["instances"] = [transform_json(unpack_transform(record)) for record in instances.transforms]
        return keys

    def _is_as_defined(self, actor: Actor, definition: Definition) -> bool:
        """Tells whether placing a definition in the packed scene would give just this actor."""
        if self._scene.project:  # A project may give the definition's profiles another meaning.
            return False
        placed = self._scene.catalog.place(actor.id, actor.local, definition)
        return placed.primitives == actor.primitives and placed.capabilities == actor.capabilities

    def write(self, actor: Actor) -> Json:
        """Returns an actor as JSON that names no file, and adds the meshes that it needs to `assets`.

        An actor that is just as its definition makes it only names that definition.
        """
        keys = without_empty(
            {
                "id": actor.id,
                "name": actor.object_name,
                "class": actor.class_path or (actor.classes[0] if actor.classes else None),
                "tags": list(actor.tags),
                "movable": actor.is_movable or None,
                "attachTo": str(actor.attach_to) if actor.attach_to else None,
                **transform_json(actor.local),
                "gaps": gaps_json(actor.every_gap()),
            }
        )
        if actor.definition:
            keys |= {"definition": actor.definition.id, "scale": list(actor.local.scale)}
            if self._is_as_defined(actor, actor.definition):
                return keys
            keys.setdefault("class", "Actor")
        keys["primitives"] = [self._primitive_json(primitive, actor) for primitive in actor.primitives]
        return keys | _capabilities_json(actor)
