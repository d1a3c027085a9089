"""Edits to actors. `scene` is the JSON, and `actor` the position of one in it."""

from collections.abc import Collection
from typing import Any

from aimscope.definitions.objects import asset_key, asset_name
from aimscope.editing.values import Json, as_list, triple_json, value_at, with_items, with_value
from aimscope.geometry.shapes import tight_bounds
from aimscope.geometry.transforms import Transform, Vec3, along, as_vec3, between, rotation_matrix
from aimscope.reading.source import ValuePath
from aimscope.reading.values import to_vector
from aimscope.scene.actors import Actor, Geometry
from aimscope.scene.names import Ids

NEW_SHAPES: dict[str, Json] = {
    "box": {"box": [10, 10, 10]},
    "sphere": {"sphere": 10},
    "capsule": {"capsule": [5, 10]},
    "cylinder": {"cylinder": [10, 10]},
}
_DUPLICATE_OFFSET = (10.0, 10.0, 0.0)


def unused_id(wanted: str, entries: Collection[Any]) -> str:
    return Ids([str(value_at(entry, ("id",))) for entry in entries]).first_free(wanted)


def add_actor(scene: Json, actor: Json) -> Json:
    name = unused_id(str(value_at(actor, ("id",))), as_list(value_at(scene, ("actors",))))
    return with_items(scene, ("actors",), with_value(actor, ("id",), name))


def shape_actor(form: str, location: Vec3) -> Json:
    x, y, z = location
    primitive = {"id": "body", "collision": [NEW_SHAPES[form]]}
    return {
        "id": form.capitalize(),
        "location": triple_json((round(x), round(y), round(z) + 10)),
        "primitives": [primitive],
    }


def duplicate_actor(scene: Json, actor: int) -> Json:
    original = value_at(scene, ("actors", actor))
    location = along(to_vector(value_at(original, ("location",)) or [0, 0, 0]), _DUPLICATE_OFFSET)
    return add_actor(scene, with_value(original, ("location",), triple_json(location)))


def make_interactable(scene: Json, actor: int) -> Json:
    return with_items(scene, ("actors", actor, "capabilities"), {"type": "Custom", "scope": ["actor"]})


def with_transform(scene: Json, path: ValuePath, old: Transform, new: Transform) -> Json:
    """Writes only what differs."""
    for key, before, after in zip(Transform._fields, old, new, strict=True):
        if triple_json(before) != triple_json(after):
            scene = with_value(scene, (*path, key), triple_json(after))
    return scene


def rename_primitive(scene: Json, actor: int, primitive: int, name: str) -> Json:
    """Children and capabilities follow the new name."""
    path: ValuePath = ("actors", actor)
    old = str(value_at(scene, (*path, "primitives", primitive, "id"))).casefold()
    places: list[ValuePath] = [(*path, "primitives", primitive, "id")]
    places += [(*path, "primitives", i, "parent") for i in range(len(value_at(scene, (*path, "primitives"))))]
    for i, capability in enumerate(as_list(value_at(scene, (*path, "capabilities")))):
        places += [
            (*path, "capabilities", i, "scope", j) for j in range(len(as_list(value_at(capability, ("scope",)))))
        ]
    for place in places:
        if str(value_at(scene, place)).casefold() == old:
            scene = with_value(scene, place, name)
    return scene


def asset_path(scene: Json, asset: str) -> ValuePath:
    """Where the scene describes that asset, or would."""
    written = {asset_key(name): name for name in value_at(scene, ("assets",)) or {}}
    last_name = asset.rpartition("/")[2].partition(".")[0]
    return ("assets", written.get(asset_key(asset)) or written.get(asset_name(asset)) or last_name)


def with_collision(scene: Json, path: ValuePath, geometry: Geometry, key: str, new: Any) -> Json:
    """Sets `collision` or `collisionFrom` in place of both. Shapes that also served as the looks stay as those."""
    entry = value_at(scene, path)
    if geometry.visual is geometry.shapes and value_at(entry, ("visual",)) is None and value_at(entry, ("collision",)):
        entry = with_value(entry, ("visual",), value_at(entry, ("collision",)))
    entry = with_value(entry, ("collisionFrom" if key == "collision" else "collision",), None)
    changed: Json = with_value(scene, path, with_value(entry, (key,), new))
    return changed


def fit_collision(scene: Json, path: ValuePath, geometry: Geometry) -> Json:
    """The visual shapes themselves where the engine has such collision, else the tight box around them."""
    written = as_list(value_at(scene, (*path, "visual")))
    simple = (*NEW_SHAPES, "convex")
    if written and all(any(value_at(shape, (form,)) is not None for form in simple) for shape in written):
        return with_collision(
            scene, path, geometry, "collision", [with_value(shape, ("color",), None) for shape in written]
        )
    center, extent = tight_bounds(geometry.visual)
    return with_collision(
        scene, path, geometry, "collision", [{"box": triple_json(extent), "location": triple_json(center)}]
    )


def geometry_paths(scene: Json, number: int, actor: Actor, primitive: int) -> tuple[ValuePath, ValuePath] | None:
    """Where a primitive's profile is given, and its shapes. As in Unreal, shapes belong to the mesh asset."""
    path: ValuePath = ("actors", number, "primitives", primitive)
    if actor.definition:
        asset = actor.definition.meshes[primitive].asset if primitive < len(actor.definition.meshes) else None
        return (asset_path(scene, asset),) * 2 if asset else None
    asset = value_at(scene, (*path, "asset"))
    own_shapes = any(value_at(scene, (*path, key)) is not None for key in ("collision", "visual", "collisionFrom"))
    return path, asset_path(scene, asset) if asset and not own_shapes else path


def move_pivot(scene: Json, number: int, actor: Actor, pivot: Vec3) -> Json | None:
    """Its primitives stay where they are. None for an actor scaled flat, or with a slide between fixed positions."""
    location, rotation, scale = actor.transform
    fixed_slides = any(any(each.properties.get("OpenPosition", ())) for each in actor.capabilities)
    if 0 in scale or fixed_slides:
        return None
    pivot = (round(pivot[0]), round(pivot[1]), round(pivot[2]))
    shift = as_vec3(rotation_matrix(rotation).T @ between(pivot, location) / scale)
    edited: Json = with_value(scene, ("actors", number, "location"), triple_json(pivot))
    for i, primitive in enumerate(actor.primitives):
        if primitive.parent is None:
            moved = triple_json(along(primitive.transform.location, shift))
            edited = with_value(edited, ("actors", number, "primitives", i, "location"), moved)
    return edited
