"""An actor's values under the names, and in the spelling, that Unreal's Details panel has for them."""

import json
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from aimscope.editing.values import number_json
from aimscope.geometry.shapes import Shape, ShapeKind
from aimscope.geometry.transforms import ZERO, Transform, rotation_matrix
from aimscope.reading.values import to_rotator, to_scale
from aimscope.scene.actors import Actor, Geometry

LOCATION, ROTATION, SCALE = (f"Transform > {name}" for name in ("Location", "Rotation", "Scale"))
ACTOR, COMPONENT, LABEL, ATTACHMENT = "Actor", "Component", "Label", "Attach To"
MESH, PRESET, OBJECT_TYPE = "Static Mesh", "Collision Presets", "Object Type"
VISIBILITY, PAWN = "Trace Responses > Visibility", "Object Responses > Pawn"
RESPONSES = (OBJECT_TYPE, VISIBILITY, PAWN)
"""What a preset sets."""
SHAPES, BOUNDS = "Collision > Primitives", "Bounds"
PRESENT, ABSENT, UNKNOWN = "there", "not there", "unknown"

Values: TypeAlias = dict[tuple[str, str], str]
"""By primitive, which is empty for the actor itself, and by setting."""

_VECTORS = ("location", "scale", "box", "center", "extent")


def spelled(key: str, value: Any) -> str:
    """As a field of Unreal's takes it when pasted."""
    with suppress(ValueError):
        if key.casefold() == "rotation":
            return "(Pitch={},Yaw={},Roll={})".format(*map(number_json, to_rotator(value)))
        if key.casefold() in _VECTORS:
            return "(X={},Y={},Z={})".format(*map(number_json, to_scale(value)))
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _triple(key: str, values: Any) -> str:
    return spelled(key, np.round(values, 4).tolist())


def _shape(shape: Shape) -> str:
    """Unreal gives a box by its whole lengths, and a capsule by the length between its caps."""
    radius, _, half_height = shape.size
    if shape.mesh is not None:
        low, high = shape.mesh.box()
        kind = "Convex" if shape.kind is ShapeKind.HULL else "Complex"
        size = f"{kind} of {_triple('box', (high - low) * shape.size)}"
    elif shape.kind is ShapeKind.BOX:
        size = f"Box of {_triple('box', np.multiply(shape.size, 2))}"
    elif shape.kind is ShapeKind.SPHERE:
        size = f"Sphere of radius {radius:g}"
    else:
        size = f"Capsule of radius {radius:g} and length {2 * max(half_height - radius, 0):g}"
    center = f" at {_triple('center', shape.location)}" * (shape.location != ZERO)
    return size + center + f" turned {_triple('rotation', shape.rotation)}" * (shape.rotation != ZERO)


def mesh_values(geometry: Geometry) -> dict[str, str]:
    """What belongs to the mesh asset. Nothing is known of a stand-in's."""
    if geometry.placeholder or not (geometry.shapes or geometry.visual):
        return {SHAPES: UNKNOWN, BOUNDS: UNKNOWN}
    bounds = "{} around {}".format(*(_triple("extent", each) for each in reversed(geometry.bounds)))
    return {
        SHAPES: ", ".join(map(_shape, geometry.shapes)) or "none",
        BOUNDS: bounds if geometry.has_own_bounds else "tight",
    }


def _placing(transform: Transform) -> dict[str, str]:
    return dict(zip((LOCATION, ROTATION, SCALE), map(_triple, Transform._fields, transform), strict=True))


def values_of(actor: Actor) -> Values:
    """Those that Unreal has too. Whether an actor is interactable is only told to Aimscope, so it is not among them."""
    own = {ACTOR: PRESENT, **_placing(actor.local), ATTACHMENT: str(actor.attach_to or "None")}
    for capability in (each for each in actor.capabilities if each.type.name != "Custom"):
        for name, value in capability.properties.items():
            text = spelled("location", value) if isinstance(value, tuple) else str(value)
            own[f"{capability.type.name} on {capability.scope} > {name}"] = text
    values = {("", setting): text for setting, text in own.items()}
    for primitive in actor.primitives:
        geometry, profile = primitive.geometry, primitive.geometry.profile
        own = {COMPONENT: PRESENT, **_placing(primitive.transform), **mesh_values(geometry), PRESET: profile.name}
        own |= {MESH: geometry.asset} if geometry.asset else {}
        own[OBJECT_TYPE] = profile.object_type or "None"
        for setting, blocks in ((VISIBILITY, profile.blocks_visibility), (PAWN, profile.blocks_pawn)):
            own[setting] = "Block" if blocks else "Ignore"
        values |= {(primitive.id, setting): text for setting, text in own.items()}
    return values


def is_same(setting: str, first: str, second: str) -> bool:
    """Allows for the digits that Unreal loses in saving, and for two spellings of one rotation."""
    if first != second and setting in (LOCATION, ROTATION, SCALE):
        with suppress(ValueError):
            a, b = (
                rotation_matrix(to_rotator(each)) if setting == ROTATION else to_scale(each) for each in (first, second)
            )
            return bool(np.allclose(a, b, rtol=0, atol=0.009 if setting == LOCATION else 0.0002))
    return first == second
