"""Edits to actors. Each takes a scene's JSON as `value`, with the Scene that was read from it, and gives new JSON."""

from itertools import chain, count
from typing import Any

from aimscope.editing.addresses import actor_path, primitive_path
from aimscope.editing.values import Json, as_list, triple_json, value_at, with_items, with_value
from aimscope.geometry.shapes import tight_bounds
from aimscope.geometry.transforms import Transform, Vec3, along, relative_to
from aimscope.reading.name_match import NameIndex
from aimscope.reading.source import ValuePath
from aimscope.scene.actors import Actor, Geometry, Name
from aimscope.scene.io.read_classes import class_key
from aimscope.scene.io.read_scene import level_roster_of
from aimscope.scene.io.write_actors import primitives_json, transform_json
from aimscope.scene.model import Scene
from aimscope.scene.settings import RULES, Changes
from aimscope.scene.world.world import World

NEW_SHAPES: dict[str, Json] = {
    "box": {"box": [10, 10, 10]},
    "sphere": {"sphere": 10},
    "capsule": {"capsule": [5, 10]},
    "cylinder": {"cylinder": [10, 10]},
}
_DUPLICATE_OFFSET = (10.0, 10.0, 0.0)


def unused_id(wanted: str, taken: NameIndex) -> str:
    numbered = chain([wanted], (f"{wanted}_{number}" for number in count(2)))
    return next(name for name in numbered if taken.match(name) is None)


def add_actor(value: Json, scene: Scene, actor: Json) -> Json:
    name = unused_id(str(value_at(actor, ("id",))), scene.actor_numbers)
    return with_items(value, ("actors",), with_value(actor, ("id",), name))


def shape_actor(form: str, location: Vec3) -> Json:
    x, y, z = location
    primitive = {"id": "body", "collision": [NEW_SHAPES[form]]}
    return {
        "id": form.capitalize(),
        "location": triple_json((round(x), round(y), round(z) + 10)),
        "primitives": [primitive],
    }


def _spelled_out(value: Json, scene: Scene, actor: Actor) -> Json:
    """An actor of the level as one of the scene's own. Its class brings along what `classes` says of it."""
    override = value_at(value, actor_path(value, scene, actor.id))
    given = {
        key: found for key in ("capabilities", "interactable") if (found := value_at(override, (key,))) is not None
    }
    return {
        "id": actor.id,
        "class": actor.class_path or actor.classes[0],
        **({"attachTo": str(actor.attach_to)} if actor.attach_to else {}),
        **transform_json(actor.local),
        **({"definition": actor.definition.id} if actor.definition else given),
        "primitives": primitives_json(actor.primitives, scene.catalog.assets),
    }


def duplicate_actor(value: Json, scene: Scene, actor_id: str) -> Json:
    actor, path = scene.roster[actor_id], actor_path(value, scene, actor_id)
    original = (
        with_value(value_at(value, path), ("name",), None) if path[0] == "actors" else _spelled_out(value, scene, actor)
    )
    location = along(actor.local.location, _DUPLICATE_OFFSET)
    return add_actor(value, scene, with_value(original, ("location",), triple_json(location)))


def _with_null(value: Json, path: ValuePath) -> Json:
    """Under `overrides` a null has a meaning, so it is written and not left out."""
    owner = with_value(value_at(value, path[:-1]), path[-1:], None)
    changed: Json = with_value(value, path[:-1], {**owner, path[-1]: None})
    return changed


def attach(value: Json, world: World, actor_id: str, anchor: Name | None) -> Json:
    """It stays where it is now, also in an open drawer."""
    scene, path = world.scene, actor_path(value, world.scene, actor_id)
    local = relative_to(world.transform_of(anchor), world.transform_of(Name(actor_id)))
    value = with_transform(value, path, scene.roster[actor_id].local, local)
    if anchor is None and path[0] == "overrides" and level_roster_of(scene)[actor_id].attach_to:
        return _with_null(value, (*path, "attachTo"))
    changed: Json = with_value(value, (*path, "attachTo"), anchor and str(anchor))
    return changed


def delete_actors(value: Json, world: World, *actor_ids: str) -> Json:
    """Whatever else is attached to them stays where it is."""
    scene = world.scene
    for actor_id in actor_ids:
        path = actor_path(value, scene, actor_id)
        is_as_saved = path[0] == "overrides" and value_at(value, path) is None
        for child in sorted(world.attached_to(actor_id).difference(actor_ids)):
            if not (is_as_saved and scene.own_place(child) is None):
                value = attach(value, world, child, None)
    for actor_id in sorted(actor_ids, key=scene.actor_numbers.__getitem__, reverse=True):
        path = actor_path(value, scene, actor_id)
        value = _with_null(value, path) if path[0] == "overrides" else with_value(value, path, None)
    return value


def make_interactable(value: Json, scene: Scene, actor_id: str) -> Json:
    """The scene's JSON with a capability on that actor."""
    return with_items(
        value, (*actor_path(value, scene, actor_id), "capabilities"), {"type": "Custom", "scope": ["actor"]}
    )


def mark_class(value: Json, name: str, is_interactable: bool) -> Json:
    """The scene's JSON with a class marked as interactable, or unmarked.

    Unmarking takes the scene's own mark away. Where it has none, it overrules the project's or an ancestor's.
    """
    key = next((each for each in value_at(value, ("classes",)) or () if class_key(each) == class_key(name)), name)
    old = value_at(value, ("classes", key)) or {}
    entry = with_value(old, ("interactable",), True if is_interactable else None)
    if not is_interactable and (entry := with_value(entry, ("capabilities",), None)) == old:
        entry = with_value(entry, ("interactable",), False)
    classes = with_value(value_at(value, ("classes",)), (key,), entry or None)
    changed: Json = with_value(value, ("classes",), classes or None)
    return changed


def switch_sub_level(value: Json, name: str, is_on: bool) -> Json:
    """The scene's JSON with one sub-level switched on or off."""
    chosen = with_value(value_at(value, ("subLevels",)), (name,), None if is_on else False)
    changed: Json = with_value(value, ("subLevels",), chosen or None)
    return changed


def with_transform(value: Json, path: ValuePath, old: Transform, new: Transform) -> Json:
    """The scene's JSON with a new transform at `path`. Only what differs is written."""
    for key, before, after in zip(Transform._fields, old, new, strict=True):
        if triple_json(before) != triple_json(after):
            value = with_value(value, (*path, key), triple_json(after))
    return value


def _with_anchors(value: Json, scene: Scene, old: Name, new: Name) -> Json:
    for child in scene.actors:
        if (anchor := child.attach_to) and anchor.actor == old.actor and old.primitive in (None, anchor.primitive):
            renamed = Name(new.actor, new.primitive or anchor.primitive)
            value = with_value(value, (*actor_path(value, scene, child.id), "attachTo"), str(renamed))
    return value


def rename_actor(value: Json, scene: Scene, actor_id: str, name: str) -> Json:
    """Whatever is attached to it follows the new name."""
    renamed = with_value(value, (*actor_path(value, scene, actor_id), "id"), name.strip() or None)
    return _with_anchors(renamed, scene, Name(actor_id), Name(name.strip()))


def rename_primitive(value: Json, scene: Scene, actor_id: str, primitive: int, name: str) -> Json:
    """Children, capabilities and attached actors follow the new name."""
    path, old = actor_path(value, scene, actor_id), scene.roster[actor_id].primitives[primitive].id
    places: list[ValuePath] = [(*path, "primitives", primitive, "id")]
    places += [(*path, "primitives", i, "parent") for i in range(len(value_at(value, (*path, "primitives"))))]
    for i, capability in enumerate(as_list(value_at(value, (*path, "capabilities")))):
        places += [
            (*path, "capabilities", i, "scope", j) for j in range(len(as_list(value_at(capability, ("scope",)))))
        ]
    for place in places:
        if str(value_at(value, place)).strip().casefold() == old.casefold():
            value = with_value(value, place, name)
    return _with_anchors(value, scene, Name(actor_id, old), Name(actor_id, name))


def with_collision(value: Json, path: ValuePath, geometry: Geometry, key: str, new: Any) -> Json:
    """Sets `collision` or `collisionFrom` in place of both. Shapes that also served as the looks stay as those."""
    entry = value_at(value, path)
    if geometry.visual is geometry.shapes and value_at(entry, ("visual",)) is None and value_at(entry, ("collision",)):
        entry = with_value(entry, ("visual",), value_at(entry, ("collision",)))
    entry = with_value(entry, ("collisionFrom" if key == "collision" else "collision",), None)
    changed: Json = with_value(value, path, with_value(entry, (key,), new))
    return changed


def fit_collision(value: Json, path: ValuePath, geometry: Geometry) -> Json:
    """The visual shapes themselves where the engine has such collision, else the tight box around them."""
    written = as_list(value_at(value, (*path, "visual")))
    simple = (*NEW_SHAPES, "convex")
    if written and all(any(value_at(shape, (form,)) is not None for form in simple) for shape in written):
        return with_collision(
            value, path, geometry, "collision", [with_value(shape, ("color",), None) for shape in written]
        )
    center, extent = tight_bounds(geometry.visual)
    return with_collision(
        value, path, geometry, "collision", [{"box": triple_json(extent), "location": triple_json(center)}]
    )


def move_pivot(value: Json, scene: Scene, actor_id: str, pivot: Vec3) -> Json | None:
    """Its primitives stay where they are. None where that cannot be done by moving each, as with a fixed slide."""
    actor = scene.roster[actor_id]
    fixed_slides = any(any(each.properties.get("OpenPosition", ())) for each in actor.capabilities)
    has_riders = any(each.attach_to == Name(actor_id) for each in scene.actors)
    if 0 in actor.local.scale or fixed_slides or actor.attach_to or has_riders:
        return None
    pivot = (round(pivot[0]), round(pivot[1]), round(pivot[2]))
    shift = relative_to(actor.local._replace(location=pivot), actor.local).location
    edited: Json = with_value(value, (*actor_path(value, scene, actor_id), "location"), triple_json(pivot))
    for i, primitive in enumerate(actor.primitives):
        if primitive.parent is None:
            moved = triple_json(along(primitive.transform.location, shift))
            edited = with_value(edited, (*primitive_path(value, scene, actor_id, i), "location"), moved)
    return edited


def with_settings(value: Json, scene: Scene, changes: Changes) -> Json:
    """The scene's JSON with those tunables and rules. One that is as in today's game is left to that."""
    for name, setting in changes.items():
        key = "rules" if name in RULES else "tunables"
        kept = with_value(value_at(value, (key,)), (name,), None if setting == scene.settings.today[name] else setting)
        value = with_value(value, (key,), kept or None)
    return value
