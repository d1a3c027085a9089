"""Turns one T3D component into a primitive's geometry, with the engine's defaults for what the text leaves out."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from aimscope.definitions.objects import asset_key
from aimscope.definitions.profiles import OBJECT_TYPES, PROFILES
from aimscope.geometry.meshes import CYLINDER_SIDES
from aimscope.geometry.transforms import ONE, ZERO, Transform, Vec3
from aimscope.reading.nodes import match_name
from aimscope.reading.values import refuse_decimal_comma, to_boolean, to_number, to_rotator, to_vector
from aimscope.unreal.results import GapKind
from aimscope.unreal.t3d import Block, member, referent

Json: TypeAlias = dict[str, Any]
Note: TypeAlias = Callable[[GapKind, str | None, str], None]
"""Takes a gap's kind, asset and message."""

_RIM = [2 * math.pi * side / CYLINDER_SIDES for side in range(CYLINDER_SIDES)]
_CONE: list[list[float]] = [
    [0, 0, 50],
    *([round(50 * math.cos(angle), 3), round(50 * math.sin(angle), 3), -50] for angle in _RIM),
]
_BASIC_SHAPES: dict[str, Callable[[], Json]] = {
    "/engine/basicshapes/cube": lambda: {"box": [50, 50, 50]},
    "/engine/basicshapes/sphere": lambda: {"sphere": 50},
    "/engine/basicshapes/cylinder": lambda: {"cylinder": [50, 50]},
    "/engine/basicshapes/cone": lambda: {"convex": [list(point) for point in _CONE]},
    "/engine/basicshapes/plane": lambda: {"box": [50, 50, 0.05]},
}
_ACTOR_PROFILES = {
    "StaticMeshActor": "BlockAll",
    "BlockingVolume": "InvisibleWall",
    **dict.fromkeys(("TriggerBox", "TriggerSphere", "TriggerCapsule", "TriggerVolume"), "Trigger"),
}
_MESH_KEYS = ("StaticMesh", "SkeletalMeshAsset", "SkinnedAsset", "SkeletalMesh")
_HULL = re.compile(r"VertexData=\(((?:\([^()]*+\),?)++)\)", re.IGNORECASE)


def _partial(convert: Callable[[Any], Vec3], names: tuple[str, ...], default: Vec3) -> Callable[[str], Vec3]:
    """A struct may list only the members that differ from its default."""

    def read(text: str) -> Vec3:
        given = [member(text, name) for name in names]
        count = sum(value is not None for value in given)
        if not text.endswith(")") or count != text.count(",") + 1 or count != text.count("="):
            refuse_decimal_comma(text)
            return convert(text)
        return convert([fallback if value is None else value for value, fallback in zip(given, default, strict=True)])

    return read


def _vector(block: Block, key: str, default: Vec3) -> Vec3:
    return block.read(key, _partial(to_vector, ("X", "Y", "Z"), default), default)


def relative_transform(component: Block) -> Transform:
    rotation = component.read("RelativeRotation", _partial(to_rotator, ("Pitch", "Yaw", "Roll"), ZERO), ZERO)
    return Transform(_vector(component, "RelativeLocation", ZERO), rotation, _vector(component, "RelativeScale3D", ONE))


def mesh_asset(component: Block) -> str:
    return next((asset for key in _MESH_KEYS if (asset := referent(component.text(key)))), "")


def _hulls(text: str) -> list[Json]:
    return [
        {"convex": [list(to_vector(point)) for point in re.findall(r"\([^()]*\)", hull)]}
        for hull in _HULL.findall(text)
    ]


def _volume(component: Block, actor_class: str, note: Note) -> list[Json] | None:
    """The collision of a box, sphere, capsule or brush component. None for any other."""
    kind, trigger = component.class_name, _ACTOR_PROFILES.get(actor_class) == "Trigger"

    def size(key: str, default: float) -> float:
        if not component.text(key):
            note("other", None, f"The text gives no {key}, so the engine's default is assumed: {default:g} cm.")
        return default if key == "BoxExtent" else abs(component.read(key, to_number, default))

    if kind == "BoxComponent" or component.text("BoxExtent"):
        side = size("BoxExtent", 40.0 if trigger else 32.0)
        return [{"box": [abs(extent) for extent in _vector(component, "BoxExtent", (side, side, side))]}]
    if kind == "SphereComponent" or component.text("SphereRadius"):
        return [{"sphere": size("SphereRadius", 40.0 if trigger else 32.0)}]
    if kind == "CapsuleComponent" or component.text("CapsuleRadius") or component.text("CapsuleHalfHeight"):
        radius, half_height = (40.0, 80.0) if trigger else (22.0, 44.0)
        return [{"capsule": [size("CapsuleRadius", radius), size("CapsuleHalfHeight", half_height)]}]
    if kind == "BrushComponent":
        hulls: list[Json] = []
        for setup in component.objects():
            hulls += setup.read("AggGeom", _hulls, list[Json]())
        if not hulls:
            note("collision", None, "The text gives no hulls for this brush, so it has no collision.")
        elif actor_class not in _ACTOR_PROFILES:
            note("other", None, f"The default profile of {actor_class} is unknown; OverlapAllDynamic is assumed.")
        return hulls
    return None


def _blocks_visibility(body: str, custom: bool) -> bool | None:
    """None if the text does not say. A list of responses leaves out those that block."""
    entries = re.findall(r'\(Channel="?Visibility"?(?:,[^()]*+)?\)', body, re.IGNORECASE)
    if len(entries) > 1:
        raise ValueError("The response to Visibility is given twice. Keep one of them.")
    if entries:
        return (member(entries[0], "Response") or "ECR_Block").casefold() == "ecr_block"
    return True if custom and "responsearray" in body.casefold() else None


def _responses(body: str, default: str, note: Note) -> Json:
    enabled = (member(body, "CollisionEnabled") or "").rpartition(":")[2]
    if match_name(enabled, ("NoCollision", "PhysicsOnly", "ProbeOnly")):
        return {"profile": "NoCollision"}
    written = member(body, "CollisionProfileName")
    known = match_name(written, PROFILES) if written else None
    profile = known or ("BlockAllDynamic" if enabled and default == "NoCollision" else default)
    if written and not known and written.casefold() != "custom":
        message = f'The profile "{written}" is the project\'s own. {profile} stands in, with the responses in the text.'
        note("other", None, message)
    keys: Json = {"profile": profile}
    if profile == "NoCollision":
        return keys
    if channel := member(body, "ObjectType"):
        object_type = match_name(channel.casefold().removeprefix("ecc_"), OBJECT_TYPES)
        if object_type is None:
            note(
                "other", None, f"The object type {channel} is never gathered. Vehicle, which is not either, stands in."
            )
        if object_type != PROFILES[profile].object_type:
            keys["objectType"] = object_type or "Vehicle"
    blocks = _blocks_visibility(body, custom=bool(written) and not known)
    if blocks not in (None, PROFILES[profile].blocks_visibility):
        keys["blocksVisibility"] = blocks
    return keys


def _mesh(component: Block, hidden: bool, has_geometry: Callable[[str], bool], note: Note) -> Json:
    asset = mesh_asset(component)
    name = asset.rpartition("/")[2].partition(".")[0]
    if "Instanced" in component.class_name or "SplineMesh" in component.class_name:
        note("other", asset or None, f"A {component.class_name} is read as one plain mesh, at the component.")
    if not asset:
        note("mesh-size", None, "The text does not name its mesh, so it has no shape.")
        return {}
    if basic := _BASIC_SHAPES.get(asset_key(asset)):
        if name.casefold() in ("cone", "plane"):
            note("other", asset, f"The collision of the engine's {name} is assumed to have the shape that is drawn.")
        return {"collision": [basic()], "visual": [] if hidden else [basic()]}
    if not has_geometry(asset):
        note("mesh-size", asset, f"The size of {name} is not in the text, so a 20 cm cube stands in.")
    return {"asset": asset, **({"visual": []} if hidden else {})}


def geometry_of(component: Block, actor: Block, has_geometry: Callable[[str], bool], note: Note) -> Json:
    """A primitive's `asset` and geometry keys. Empty for a component that has no shape."""
    keys: Json
    if (volume := _volume(component, actor.class_name, note)) is not None:
        keys, default = {"collision": volume, "visual": []}, "OverlapAllDynamic"
    elif mesh_asset(component) or component.class_name.endswith("MeshComponent"):
        hidden = (
            not component.read("bVisible", to_boolean, True)
            or component.read("bHiddenInGame", to_boolean, False)
            or actor.read("bHidden", to_boolean, False)
        )
        keys = _mesh(component, hidden, has_geometry, note)
        default = "NoCollision" if "Skeletal" in component.class_name else "BlockAllDynamic"
        if default == "NoCollision" and not component.text("BodyInstance"):
            note(
                "collision", keys.get("asset"), "The text gives this skeletal mesh no profile; NoCollision is assumed."
            )
    else:
        if component.text("BodyInstance") or "Landscape" in component.class_name:
            note("collision", None, f"The text gives no shape for a {component.class_name}, so it has no collision.")
        return {}
    responses = partial(_responses, default=_ACTOR_PROFILES.get(actor.class_name, default), note=note)
    keys |= component.read("BodyInstance", responses, responses(""))
    if not actor.read("bActorEnableCollision", to_boolean, True):
        keys["profile"] = "NoCollision"
    return keys
