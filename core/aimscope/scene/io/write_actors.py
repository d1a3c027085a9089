"""Writes transforms, shapes and profiles as a scene's JSON has them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from aimscope.definitions.profiles import OBJECT_TYPES, Profile
from aimscope.geometry.meshes import unit_cylinder
from aimscope.geometry.shapes import Color, Shape, ShapeKind, tight_bounds
from aimscope.geometry.transforms import IDENTITY, Transform, unpack_transform
from aimscope.scene.actors import Geometry, Primitive
from aimscope.scene.io.assets import Assets

Json: TypeAlias = dict[str, Any]


def transform_json(transform: Transform) -> Json:
    """The keys of a transform that are not at their defaults."""
    return {
        key: list(value)
        for key, value, default in zip(Transform._fields, transform, IDENTITY, strict=True)
        if value != default
    }


def color_json(color: Color) -> str:
    """A colour as a scene file writes it."""
    return "#" + bytes(round(255 * each) for each in color).hex().removesuffix("ff")


def shape_json(shape: Shape) -> Json:
    """A shape as a scene file writes it."""
    form: Json
    if shape.mesh is unit_cylinder() and shape.kind is ShapeKind.HULL:
        form = {"cylinder": [shape.size[0], shape.size[2]]}
    elif shape.mesh is not None:
        points = (shape.mesh.vertices * shape.size).round(6).tolist()
        faces = shape.mesh.faces[:, :: -1 if math.prod(shape.size) < 0 else 1]  # A mirror turns them inside out.
        triangles = {"vertices": points, "faces": faces.tolist(), "doubleSided": shape.double_sided}
        form = {"convex": points} if shape.kind is ShapeKind.HULL else {"triangles": triangles}
    elif shape.kind is ShapeKind.BOX:
        form = {"box": list(shape.size)}
    else:
        form = (
            {"sphere": shape.size[0]} if shape.kind is ShapeKind.SPHERE else {"capsule": [shape.size[0], shape.size[2]]}
        )
    form |= {"color": color_json(shape.color)} if shape.color else {}
    form |= {"guessed": True} if shape.guessed else {}
    return form | transform_json(Transform(shape.location, shape.rotation))


def profile_json(profile: Profile, known: Mapping[str, Profile]) -> Json:
    """By its name; or, if it is custom, as what differs from BlockAllDynamic."""
    if known.get(profile.name) == profile or profile.object_type is None:
        return {"profile": profile.name if known.get(profile.name) == profile else "NoCollision"}
    base, keys = known["BlockAllDynamic"], dict[str, Any](profile="BlockAllDynamic")
    if profile.object_type != base.object_type:  # A project's own type is never gathered, and neither is Vehicle.
        keys["objectType"] = profile.object_type if profile.object_type in OBJECT_TYPES else "Vehicle"
    if profile.blocks_visibility != base.blocks_visibility:
        keys["blocksVisibility"] = profile.blocks_visibility
    if profile.blocks_pawn != base.blocks_pawn:
        keys["blocksPawn"] = profile.blocks_pawn
    return keys


def _geometry_json(geometry: Geometry, assets: Assets) -> Json:
    """By its mesh's name where that gives the same shapes, else spelled out."""
    named = assets.find(geometry.asset, None) if geometry.asset else None
    written: Json
    if named and (geometry.placeholder or named.shapes == geometry.shapes):
        written, bounds = {"asset": geometry.asset, **({} if geometry.visual else {"visual": []})}, named.bounds
    else:
        written = {
            "collision": list(map(shape_json, geometry.shapes)),
            "visual": list(map(shape_json, geometry.visual)),
        }
        bounds = tight_bounds(geometry.visual or geometry.shapes)
    if geometry.bounds != bounds and not geometry.placeholder:
        written["bounds"] = {key: list(value) for key, value in geometry.bounds._asdict().items()}
    if geometry.instances:
        written["instances"] = [transform_json(unpack_transform(row)) for row in geometry.instances.transforms]
    return written | profile_json(geometry.profile, assets.profiles)


def primitives_json(primitives: Sequence[Primitive], assets: Assets) -> list[Json]:
    """Primitives as a scene file writes them."""
    return [
        {
            "id": each.id,
            **({} if each.parent is None else {"parent": primitives[each.parent].id}),
            **transform_json(each.transform),
            **(
                _geometry_json(each.geometry, assets)
                if each.geometry.shapes or each.geometry.visual or each.geometry.asset
                else {}
            ),
        }
        for each in primitives
    ]
