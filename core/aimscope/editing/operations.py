"""Edits to actors. Each takes a scene's JSON as `value`, with the Scene that was read from it, and gives new JSON."""

from collections.abc import Callable
from typing import Any

from aimscope.editing.addresses import actor_path
from aimscope.editing.unreal_settings import SHOWN_DECIMALS
from aimscope.editing.values import Json, as_list, has_value, number_json, triple_json, value_at, with_items, with_value
from aimscope.files.meshes.fitting import fitted_collision
from aimscope.files.source import ValuePath
from aimscope.geometry.shapes import Shape, ShapeKind, tight_bounds
from aimscope.geometry.transforms import Transform, Vec3, along, relative_to
from aimscope.scene.actors import Actor, Geometry, Name
from aimscope.scene.json.read_classes import class_key
from aimscope.scene.json.write_actors import primitives_json, shape_json, transform_json
from aimscope.scene.model import Scene
from aimscope.scene.settings import RULES, Changes
from aimscope.scene.world.world import World

NEW_SHAPES: dict[str, Json] = {
    "box": {"box": [10, 10, 10]},
    "sphere": {"sphere": 10},
    "capsule": {"capsule": [5, 10]},
    "cylinder": {"cylinder": [10, 10]},
}
"""The JSON of a newly added shape, by its form."""
_SIMPLE_FORMS = (*NEW_SHAPES, "convex")
"""The forms of shape that Unreal's simple collision can take as they are."""
_NEW_SHAPE_HALF_HEIGHT = 10
_DUPLICATE_OFFSET = (10.0, 10.0, 0.0)


def unused_id(wanted: str, is_taken: Callable[[str], object]) -> str:
    """Returns `wanted` if it is not taken, or else the first of `wanted_2`, `wanted_3` and so on that is free."""
    name = wanted
    suffix = 1
    while is_taken(name):
        suffix += 1
        name = f"{wanted}_{suffix}"
    return name


def add_actor(value: Json, scene: Scene, actor: Json) -> Json:
    """Returns the scene's JSON with an actor's JSON appended to `actors`. An id that is taken gets a suffix."""
    name = unused_id(str(value_at(actor, ("id",))), scene.roster.is_taken)
    return with_items(value, ("actors",), with_value(actor, ("id",), name))


def shape_actor(form: str, location: Vec3) -> Json:
    """Returns the JSON of an actor that is one of NEW_SHAPES, and rests on a location rounded to centimetres."""
    x, y, z = location
    primitive = {"id": "body", "collision": [NEW_SHAPES[form]]}
    return {
        "id": form.capitalize(),
        "location": triple_json((round(x), round(y), round(z) + _NEW_SHAPE_HALF_HEIGHT)),
        "primitives": [primitive],
    }


def _spelled_out(value: Json, scene: Scene, actor: Actor) -> Json:
    """Returns a level's actor as JSON for the scene's own list. Its class brings along what `classes` says of it."""
    identity = scene.level.names.identity_of(actor.id) if scene.level else None
    written: Json = {"id": identity.label if identity else actor.id, "class": actor.class_path or actor.classes[0]}
    if actor.is_movable:
        written["movable"] = True
    if actor.attach_to:
        written["attachTo"] = str(actor.attach_to)
    written |= transform_json(actor.local)
    if actor.definition:
        written["definition"] = actor.definition.id
    else:
        override = value_at(value, actor_path(value, scene, actor.id))
        for key in ("capabilities", "interactable"):
            if has_value(override, (key,)):
                written[key] = value_at(override, (key,))
    written["primitives"] = primitives_json(actor.primitives, scene.catalog.assets)
    return written


def duplicate_actor(value: Json, scene: Scene, actor_id: str) -> Json:
    """Returns the scene's JSON with a copy of an actor appended to `actors`, 10 cm further along X and along Y."""
    actor = scene.roster[actor_id]
    path = actor_path(value, scene, actor_id)
    if path[0] == "actors":
        copy = with_value(value_at(value, path), ("name",), None)
    else:
        copy = _spelled_out(value, scene, actor)
    location = along(actor.local.location, _DUPLICATE_OFFSET)
    return add_actor(value, scene, with_value(copy, ("location",), triple_json(location)))


def _with_null(value: Json, path: ValuePath) -> Json:
    """Returns the scene's JSON with a null at a path. Under `overrides`, a null removes what the level has."""
    owner = with_value(value_at(value, path[:-1]), path[-1:], None)
    changed: Json = with_value(value, path[:-1], {**owner, path[-1]: None})
    return changed


def attach(value: Json, world: World, actor_id: str, anchor: Name | None) -> Json:
    """Returns the scene's JSON with an actor attached to an anchor, or detached if that is None.

    The actor stays where it is in the world now, also if the anchor is an open drawer.
    """
    scene = world.scene
    path = actor_path(value, scene, actor_id)
    local = relative_to(world.transform_of(anchor), world.transform_of(Name(actor_id)))
    value = with_transform(value, path, scene.roster[actor_id].local, local)
    if anchor is None and path[0] == "overrides" and scene.level_roster[actor_id].attach_to:
        return _with_null(value, (*path, "attachTo"))
    changed: Json = with_value(value, (*path, "attachTo"), None if anchor is None else str(anchor))
    return changed


def delete_actors(value: Json, world: World, *actor_ids: str) -> Json:
    """Returns the scene's JSON without those actors. Whatever else is attached to them stays where it is."""
    scene = world.scene
    for actor_id in actor_ids:
        path = actor_path(value, scene, actor_id)
        is_as_saved = path[0] == "overrides" and not has_value(value, path)
        for child in sorted(world.attached_to(actor_id).difference(actor_ids)):
            # Reading the scene detaches a level's actor from a deleted one, at the place that the level gives it.
            needs_no_edit = is_as_saved and scene.own_index(child) is None
            if not needs_no_edit:
                value = attach(value, world, child, None)
    # The last goes first, so that the indices of the others stay true.
    for actor_id in sorted(actor_ids, key=scene.actor_indices.__getitem__, reverse=True):
        path = actor_path(value, scene, actor_id)
        value = _with_null(value, path) if path[0] == "overrides" else with_value(value, path, None)
    return value


def make_interactable(value: Json, scene: Scene, actor_id: str) -> Json:
    """Returns the scene's JSON with one more capability on an actor: a Custom one whose scope is the whole actor."""
    path = (*actor_path(value, scene, actor_id), "capabilities")
    return with_items(value, path, {"type": "Custom", "scope": ["actor"]})


def _with_entry(value: Json, key: str, name: str, entry: Any) -> Json:
    """Sets one entry of the object under a key of the scene's JSON. None removes it, and the object if it is empty."""
    entries = with_value(value_at(value, (key,)), (name,), entry)
    changed: Json = with_value(value, (key,), entries or None)
    return changed


def mark_class(value: Json, name: str, is_interactable: bool, *, is_detected: bool = False) -> Json:
    """Returns the scene's JSON with a class marked as interactable, or unmarked.

    Unmarking takes the scene's own mark away. Where it has none, or the class `is_detected` as usable without one,
    it overrules whatever else says so.
    """
    written_names = value_at(value, ("classes",)) or ()
    key = next((written for written in written_names if class_key(written) == class_key(name)), name)
    old = value_at(value, ("classes", key)) or {}
    if is_interactable:
        entry = with_value(old, ("interactable",), True)
    else:
        entry = with_value(old, ("interactable",), None)
        entry = with_value(entry, ("capabilities",), None)
        entry = with_value(entry, ("use",), None)
        if entry == old or is_detected:
            entry = with_value(entry, ("interactable",), False)
    return _with_entry(value, "classes", key, entry or None)


def switch_sub_level(value: Json, name: str, is_on: bool) -> Json:
    """Returns the scene's JSON with one sub-level or data layer switched on or off."""
    return _with_entry(value, "subLevels", name, None if is_on else False)


def with_settings(value: Json, scene: Scene, changes: Changes) -> Json:
    """Returns the scene's JSON with those tunables and rules set. One that is as in today's game is left out of it."""
    for name, setting in changes.items():
        key = "rules" if name in RULES else "tunables"
        is_todays = setting == scene.settings.today[name]
        value = _with_entry(value, key, name, None if is_todays else setting)
    return value


def with_transform(value: Json, path: ValuePath, old: Transform, new: Transform) -> Json:
    """Returns the scene's JSON with the transform `new` at a path. Only its fields that differ from `old` are set."""
    for key, before, after in zip(Transform._fields, old, new, strict=True):
        if triple_json(before) != triple_json(after):
            value = with_value(value, (*path, key), triple_json(after))
    return value


def _with_renamed_anchor(value: Json, scene: Scene, old: Name, new: Name) -> Json:
    """Returns the scene's JSON with whatever is attached to an actor or a primitive naming it by its new name."""
    for child in scene.actors:
        anchor = child.attach_to
        if anchor and anchor.actor == old.actor and old.primitive in (None, anchor.primitive):
            renamed = Name(new.actor, new.primitive or anchor.primitive)
            value = with_value(value, (*actor_path(value, scene, child.id), "attachTo"), str(renamed))
    return value


def rename_actor(value: Json, scene: Scene, actor_id: str, name: str) -> Json:
    """Returns the scene's JSON with a new id for one of its own actors. Whatever is attached to it follows.

    Raises ValueError if the level has an actor of that name.
    """
    new_id = name.strip()
    if scene.level and scene.level.names.fitting(name):
        raise ValueError(f'The level has an actor "{new_id}". Choose another name.')
    renamed = with_value(value, (*actor_path(value, scene, actor_id), "id"), new_id or None)
    return _with_renamed_anchor(renamed, scene, Name(actor_id), Name(new_id))


def _primitive_references(value: Json, actor: ValuePath) -> list[ValuePath]:
    """Returns each path at which the actor at a path may name one of its primitives: as a parent, or in a scope."""
    primitive_count = len(value_at(value, (*actor, "primitives")))
    paths = [(*actor, "primitives", index, "parent") for index in range(primitive_count)]
    for index, capability in enumerate(as_list(value_at(value, (*actor, "capabilities")))):
        scope = as_list(value_at(capability, ("scope",)))
        paths += [(*actor, "capabilities", index, "scope", scope_index) for scope_index in range(len(scope))]
    return paths


def rename_primitive(value: Json, scene: Scene, actor_id: str, index: int, name: str) -> Json:
    """Returns the scene's JSON with a new id for the actor's primitive with that index, which the JSON must list.

    Its children, the scopes of capabilities and the actors that are attached to it follow.
    """
    actor = actor_path(value, scene, actor_id)
    old_id = scene.roster[actor_id].primitives[index].id
    for path in [(*actor, "primitives", index, "id"), *_primitive_references(value, actor)]:
        if str(value_at(value, path)).strip().casefold() == old_id.casefold():
            value = with_value(value, path, name)
    return _with_renamed_anchor(value, scene, Name(actor_id, old_id), Name(actor_id, name))


def with_collision(value: Json, path: ValuePath, geometry: Geometry, key: str, new: Any) -> Json:
    """Returns the scene's JSON with `key`, which is `collision` or `collisionFrom`, set to `new` and the other removed.

    `path` leads to the primitive or the asset that has `geometry`. Collision shapes that also served as its looks are
    kept under `visual`.
    """
    entry = value_at(value, path)
    collision = value_at(entry, ("collision",))
    is_derived_from_itself = has_value(entry, ("collisionFrom",)) and not geometry.asset
    serves_as_looks = geometry.visual is geometry.shapes or is_derived_from_itself
    if collision and serves_as_looks and not has_value(entry, ("visual",)):
        entry = with_value(entry, ("visual",), collision)
    other_key = "collisionFrom" if key == "collision" else "collision"
    entry = with_value(entry, (other_key,), None)
    changed: Json = with_value(value, path, with_value(entry, (key,), new))
    return changed


def has_simple_visual(value: Json, path: ValuePath) -> bool:
    """Returns whether the primitive or asset at a path lists visual shapes, all of which simple collision can copy."""
    shapes = as_list(value_at(value, (*path, "visual")))
    if not shapes:
        return False
    return all(any(has_value(shape, (form,)) for form in _SIMPLE_FORMS) for shape in shapes)


def fit_collision(value: Json, path: ValuePath, geometry: Geometry) -> Json:
    """Returns the scene's JSON with the collision at a path replaced by a copy of its simple visual shapes.

    Any others, such as a mesh, get the tight axis-aligned box around them.
    """
    if has_simple_visual(value, path):
        shapes = [with_value(shape, ("color",), None) for shape in as_list(value_at(value, (*path, "visual")))]
    else:
        center, extent = tight_bounds(geometry.visual)
        shapes = [{"box": triple_json(extent), "location": triple_json(center)}]
    return with_collision(value, path, geometry, "collision", shapes)


def _rounded(value: Any) -> Any:
    """Returns a number, or nested lists of numbers, with only the decimals that the Changes list shows."""
    if isinstance(value, list):
        return [_rounded(inner) for inner in value]
    return number_json(round(value, SHOWN_DECIMALS))


def _fitted_json(shape: Shape) -> Json:
    """Returns a fitted shape's JSON, rounded so that the file holds just the numbers that are to be typed in Unreal."""
    written = {key: _rounded(value) for key, value in shape_json(shape).items()}
    return {key: value for key, value in written.items() if value != [0, 0, 0]}


def with_fitted_collision(value: Json, path: ValuePath, geometry: Geometry, kind: ShapeKind) -> Json:
    """Returns the scene's JSON with the collision at a path replaced by one shape that encloses the visual shapes.

    `kind` is a box, a sphere, a capsule or a hull; any other raises ValueError. A large mesh takes seconds.
    """
    shapes = [_fitted_json(shape) for shape in fitted_collision(geometry.visual, kind)]
    return with_collision(value, path, geometry, "collision", shapes)
