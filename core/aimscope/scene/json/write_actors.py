"""Writes primitives, with their transforms, shapes and profiles, as a scene's JSON has them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from aimscope.geometry.meshes import Mesh, unit_cylinder
from aimscope.geometry.shapes import Color, Shape, ShapeKind, tight_bounds
from aimscope.geometry.transforms import IDENTITY, Transform, unpack_transform
from aimscope.scene.actors import Geometry, Primitive
from aimscope.scene.catalog import AssetSource
from aimscope.scene.definitions.profiles import OBJECT_TYPES, Profile

Json: TypeAlias = dict[str, Any]

_DECIMALS = 6


def transform_json(transform: Transform) -> Json:
    """Returns the keys `location`, `rotation` and `scale` of a transform, without those at their defaults."""
    return {
        key: list(value)
        for key, value, default in zip(Transform._fields, transform, IDENTITY, strict=True)
        if value != default
    }


def color_json(color: Color) -> str:
    """Returns a colour as `#rrggbb`, or as `#rrggbbaa` if it is not opaque."""
    return "#" + bytes(round(255 * channel) for channel in color).hex().removesuffix("ff")


def _mesh_json(shape: Shape, mesh: Mesh) -> Json:
    """Returns the key `convex` or `triangles` for a shape with that mesh, with its size applied to the points."""
    points = (mesh.vertices * shape.size).round(_DECIMALS).tolist()
    if shape.kind is ShapeKind.HULL:
        return {"convex": points}
    faces = mesh.faces
    if math.prod(shape.size) < 0:  # A mirror turns them inside out.
        faces = faces[:, ::-1]
    return {"triangles": {"vertices": points, "faces": faces.tolist(), "doubleSided": shape.double_sided}}


def _form_json(shape: Shape) -> Json:
    """Returns the one key that says what a shape is, such as `box`, with its size or its points."""
    radius, _, half_height = shape.size
    if shape.mesh is unit_cylinder() and shape.kind is ShapeKind.HULL:
        return {"cylinder": [radius, half_height]}
    if shape.mesh is not None:
        return _mesh_json(shape, shape.mesh)
    if shape.kind is ShapeKind.BOX:
        return {"box": list(shape.size)}
    if shape.kind is ShapeKind.SPHERE:
        return {"sphere": radius}
    return {"capsule": [radius, half_height]}


def shape_json(shape: Shape) -> Json:
    """Returns a shape as an entry of `collision` or `visual`. A mesh is spelled out point by point."""
    keys = _form_json(shape)
    if shape.color:
        keys["color"] = color_json(shape.color)
    if shape.guessed:
        keys["guessed"] = True
    return keys | transform_json(Transform(shape.location, shape.rotation))


def profile_json(profile: Profile, known: Mapping[str, Profile]) -> Json:
    """Returns the keys that give a primitive a collision profile: its name, if `known` has it under that name.

    Any other is written as NoCollision if it has no collision, and else as what differs from BlockAllDynamic.
    """
    named = known.get(profile.name)
    if named and named._replace(other_channels=profile.other_channels) == profile:
        return {"profile": profile.name}
    if profile.object_type is None:
        return {"profile": "NoCollision"}
    base = known["BlockAllDynamic"]
    keys: Json = {"profile": "BlockAllDynamic"}
    if profile.object_type != base.object_type:  # A project's own type is never gathered, and neither is Vehicle.
        keys["objectType"] = profile.object_type if profile.object_type in OBJECT_TYPES else "Vehicle"
    if profile.blocks_visibility != base.blocks_visibility:
        keys["blocksVisibility"] = profile.blocks_visibility
    if profile.blocks_pawn != base.blocks_pawn:
        keys["blocksPawn"] = profile.blocks_pawn
    return keys


def _geometry_json(geometry: Geometry, assets: AssetSource) -> Json:
    """Returns the keys of a geometry: its mesh's name if that gives the same shapes, and else the shapes themselves."""
    named = assets.find(geometry.asset, None) if geometry.asset else None
    keys: Json
    if named and (geometry.placeholder or named.shapes == geometry.shapes):
        keys = {"asset": geometry.asset}
        if not geometry.visual:
            keys["visual"] = []
        elif any(geometry.materials.paths) and geometry.materials.paths != named.materials.paths:
            keys["materials"] = [path or None for path in geometry.materials.paths]
        implied_bounds = named.bounds
    else:
        keys = {
            "collision": [shape_json(shape) for shape in geometry.shapes],
            "visual": [shape_json(shape) for shape in geometry.visual],
        }
        implied_bounds = tight_bounds(geometry.visual or geometry.shapes)
    if geometry.bounds != implied_bounds and not geometry.placeholder:
        keys["bounds"] = {key: list(value) for key, value in geometry.bounds._asdict().items()}
    if geometry.instances:
        keys["instances"] = [transform_json(unpack_transform(packed)) for packed in geometry.instances.transforms]
    return keys | profile_json(geometry.profile, assets.profiles)


def primitives_json(primitives: Sequence[Primitive], assets: AssetSource) -> list[Json]:
    """Returns all the primitives of one actor as its `primitives` list.

    A mesh is written by its name if `assets` gives it the same collision, and is otherwise spelled out.
    """
    listed = []
    for primitive in primitives:
        keys: Json = {"id": primitive.id}
        if primitive.parent is not None:
            keys["parent"] = primitives[primitive.parent].id
        keys |= transform_json(primitive.transform)
        geometry = primitive.geometry
        if geometry.shapes or geometry.visual or geometry.asset:
            keys |= _geometry_json(geometry, assets)
        listed.append(keys)
    return listed
