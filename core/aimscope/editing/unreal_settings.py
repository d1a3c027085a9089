"""An actor's values under the names, and in the spelling, that Unreal's Details panel has for them."""

import json
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from aimscope.editing.values import triple_json
from aimscope.files.values import to_rotator, to_scale
from aimscope.geometry.meshes import Mesh
from aimscope.geometry.shapes import Shape, ShapeKind
from aimscope.geometry.transforms import ZERO, Floats, Transform, Vec3, rotation_matrix
from aimscope.scene.actors import Actor, Geometry, Primitive
from aimscope.scene.definitions.profiles import Profile

ACTOR = "Actor"
COMPONENT = "Component"
LABEL = "Label"
ATTACHMENT = "Attach To"
LOCATION = "Transform > Location"
ROTATION = "Transform > Rotation"
SCALE = "Transform > Scale"
MESH = "Static Mesh"
PRESET = "Collision Presets"
OBJECT_TYPE = "Object Type"
VISIBILITY = "Trace Responses > Visibility"
PAWN = "Object Responses > Pawn"
RESPONSES = (OBJECT_TYPE, VISIBILITY, PAWN)
"""What a preset sets."""
SHAPES = "Collision > Primitives"
BOUNDS = "Bounds"

PRESENT = "there"
ABSENT = "not there"
UNKNOWN = "unknown"

Values: TypeAlias = dict[tuple[str, str], str]
"""The text of an actor's settings, by a primitive's id and a setting's name. The id is empty for the actor itself."""

SHOWN_DECIMALS = 4
"""The decimals of a length or an angle in the Changes list."""
_VECTOR_KEYS = ("location", "scale", "box", "center", "extent")
_TOLERANCES = {LOCATION: 0.009, ROTATION: 0.0002, SCALE: 0.0002}
"""What Unreal may lose in saving: in centimetres, in the entries of a rotation's matrix, and as a factor."""


def spelled(key: str, value: Any) -> str:
    """Returns the value of a scene's key as text that can be pasted into a field of Unreal's, such as "(X=1,Y=2,Z=3)".

    The key says whether it is a vector or a rotator. Otherwise text stays as it is, None is "", and the rest is JSON.
    """
    with suppress(ValueError):
        if key.casefold() == "rotation":
            pitch, yaw, roll = triple_json(to_rotator(value))
            return f"(Pitch={pitch},Yaw={yaw},Roll={roll})"
        if key.casefold() in _VECTOR_KEYS:
            x, y, z = triple_json(to_scale(value))
            return f"(X={x},Y={y},Z={z})"
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)


def _triple_text(key: str, values: Any) -> str:
    return spelled(key, np.round(values, SHOWN_DECIMALS).tolist())


def _surface_text(mesh: Mesh, scale: Vec3) -> str:
    """Describes a mesh by the area and the centre of its surface, which tell apart two meshes with the same box."""
    corners = mesh.corners() * scale
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1) / 2
    total = float(areas.sum())
    center = areas @ corners.mean(axis=1) / total if total else ZERO
    return f"with {total:.0f} cm² around {_triple_text('center', center)}"


def _shape_text(shape: Shape) -> str:
    """Describes a shape as Unreal measures it: a box by its whole lengths, a capsule by the length between its caps."""
    radius, _, half_height = shape.size
    if shape.mesh is not None:
        low, high = shape.mesh.box()
        kind = "Convex" if shape.kind is ShapeKind.HULL else "Complex"
        text = f"{kind} of {_triple_text('box', (high - low) * shape.size)}, {_surface_text(shape.mesh, shape.size)}"
    elif shape.kind is ShapeKind.BOX:
        text = f"Box of {_triple_text('box', np.multiply(shape.size, 2))}"
    elif shape.kind is ShapeKind.SPHERE:
        text = f"Sphere of radius {radius:g}"
    else:
        text = f"Capsule of radius {radius:g} and length {2 * max(half_height - radius, 0):g}"
    if shape.location != ZERO:
        text += f" at {_triple_text('center', shape.location)}"
    if shape.rotation != ZERO:
        text += f" turned {_triple_text('rotation', shape.rotation)}"
    return text


def mesh_values(geometry: Geometry) -> dict[str, str]:
    """Returns the text of the two settings that belong to a mesh asset: its collision shapes and its bounds.

    Both are UNKNOWN for a stand-in, and for geometry that has no shape at all.
    """
    if geometry.placeholder or not (geometry.shapes or geometry.visual):
        return {SHAPES: UNKNOWN, BOUNDS: UNKNOWN}
    shapes = ", ".join(map(_shape_text, geometry.shapes)) or "none"
    if not geometry.has_own_bounds:
        return {SHAPES: shapes, BOUNDS: "tight"}
    center, extent = geometry.bounds
    return {SHAPES: shapes, BOUNDS: f"{_triple_text('extent', extent)} around {_triple_text('center', center)}"}


def _profile_values(profile: Profile) -> dict[str, str]:
    """Returns the text of a collision preset, and of the settings that it sets."""
    return {
        PRESET: profile.name,
        OBJECT_TYPE: profile.object_type or "None",
        VISIBILITY: "Block" if profile.blocks_visibility else "Ignore",
        PAWN: "Block" if profile.blocks_pawn else "Ignore",
    }


def placing_values(transform: Transform) -> dict[str, str]:
    """Returns the text of a transform's location, rotation and scale, by the names of these settings."""
    return {
        LOCATION: _triple_text("location", transform.location),
        ROTATION: _triple_text("rotation", transform.rotation),
        SCALE: _triple_text("scale", transform.scale),
    }


def _actor_values(actor: Actor) -> dict[str, str]:
    """Returns the text of the settings of the actor itself, with the properties of its capabilities."""
    values = {ACTOR: PRESENT, **placing_values(actor.local), ATTACHMENT: str(actor.attach_to or "None")}
    for capability in actor.capabilities:
        if not capability.type.is_the_games:
            continue
        for name, value in capability.properties.items():
            text = spelled("location", value) if isinstance(value, tuple) else str(value)
            values[f"{capability.type.name} on {capability.scope} > {name}"] = text
    return values


def _primitive_values(primitive: Primitive) -> dict[str, str]:
    geometry = primitive.geometry
    values = {COMPONENT: PRESENT, **placing_values(primitive.transform), **mesh_values(geometry)}
    if geometry.asset:
        values[MESH] = geometry.asset
    return values | _profile_values(geometry.profile)


def values_of(actor: Actor) -> Values:
    """Returns the text of every setting that Unreal has for an actor and for its primitives.

    Whether an actor is interactable is only told to Aimscope, so it is not among them.
    """
    values = {("", setting): text for setting, text in _actor_values(actor).items()}
    for primitive in actor.primitives:
        for setting, text in _primitive_values(primitive).items():
            values[primitive.id, setting] = text
    return values


def _numbers_of(setting: str, text: str) -> Floats:
    """Returns a rotation's matrix, or the three numbers of a location or a scale. Raises ValueError."""
    if setting == ROTATION:
        return rotation_matrix(to_rotator(text))
    return np.array(to_scale(text))


def is_same(setting: str, first: str, second: str) -> bool:
    """Returns whether two texts give the same value for a setting.

    For a transform it allows for the digits that Unreal loses in saving, and for two spellings of one rotation.
    """
    if first == second:
        return True
    if setting not in _TOLERANCES:
        return False
    try:
        difference = _numbers_of(setting, first) - _numbers_of(setting, second)
    except ValueError:
        return False
    return bool(np.abs(difference).max() <= _TOLERANCES[setting])
