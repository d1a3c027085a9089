"""Puts imported actors into a scene. One that is there already is updated, and keeps what the designer gave it."""

from aimscope.editing.addresses import actor_path
from aimscope.editing.new_scenes import with_definition_files
from aimscope.editing.values import Json, as_list, has_value, triple_json, value_at, with_items, with_value
from aimscope.files.source import ValuePath
from aimscope.geometry.transforms import IDENTITY, Transform, relative_to
from aimscope.scene.actors import Name
from aimscope.scene.hierarchy import anchor_transform
from aimscope.scene.json.read_geometry import GEOMETRY_KEYS
from aimscope.scene.json.write_actors import transform_json
from aimscope.scene.model import Scene
from aimscope.unreal.t3d.results import Imported

_PLACING = ("parent", *Transform._fields)
_RESPONSES = ("objectType", "blocksVisibility", "blocksPawn", "instances")
_TEXT_PRECISION = 1e-4
"""Copied text has fewer digits than a file, so a difference up to this is no change."""


def _without(value: Json, keys: tuple[str, ...]) -> Json:
    """Returns an object without those keys, in any letter case."""
    dropped = {key.casefold() for key in keys}
    return {key: item for key, item in value.items() if key.casefold() not in dropped}


def _transform(actor: Json) -> Transform:
    """Returns the transform that the JSON of an imported actor gives."""
    fields = zip(Transform._fields, IDENTITY, strict=True)
    return Transform._make(tuple(actor.get(key, default)) for key, default in fields)


def _relative_to_anchor(actor: Json, anchor: Name, scene: Scene) -> Transform:
    """Returns the world transform of an imported actor as a transform relative to an anchor in the scene."""
    return relative_to(anchor_transform(anchor, scene.roster.__getitem__), _transform(actor))


def _updated_primitive(old: Json, new: Json, has_gap: bool) -> Json:
    """Merges an imported primitive over the scene's. Where the import has a gap, the designer's geometry stays."""
    if "asset" in new and value_at(old, ("asset",)) != new["asset"]:
        return new
    merged = _without(old, (*_PLACING, *_RESPONSES, *new)) | new
    if has_gap:
        for key in ("asset", *GEOMETRY_KEYS):
            if has_value(old, (key,)):
                merged[key] = value_at(old, (key,))
    return merged


def _updated_primitives(old: Json, new: Json, imported: Imported) -> list[Json]:
    """Returns an imported actor's primitives merged over the scene's, and then those that the designer has added."""
    gaps = [gap for actor, gap, asset in imported.gaps if actor == new["id"] and not asset]
    ids_with_gaps = {gap.primitive for gap in gaps if gap.primitive or gap.code == "blueprint-defaults"}
    all_have_gaps = None in ids_with_gaps
    old_by_id = {str(value_at(primitive, ("id",))): primitive for primitive in as_list(value_at(old, ("primitives",)))}
    primitives = []
    for primitive in new["primitives"]:
        if primitive["id"] in old_by_id:
            has_gap = all_have_gaps or primitive["id"] in ids_with_gaps
            primitives.append(_updated_primitive(old_by_id[primitive["id"]], primitive, has_gap))
        else:
            primitives.append(primitive)
    imported_ids = {primitive["id"] for primitive in primitives}
    for primitive_id, primitive in old_by_id.items():
        # An import gives every shape a profile, so one without was added by hand.
        is_added_by_hand = value_at(primitive, ("collision",)) and not has_value(primitive, ("profile",))
        if is_added_by_hand and primitive_id not in imported_ids:
            keeps_parent = value_at(primitive, ("parent",)) in imported_ids
            primitives.append(primitive if keeps_parent else _without(primitive, ("parent",)))
    return primitives


def _updated_actor(old: Json, new: Json, imported: Imported, scene: Scene) -> Json:
    """Merges an imported actor over the scene's own. Its capabilities stay, unless the import gives a definition."""
    replaced = (*Transform._fields, *new)
    if "definition" in new:
        replaced += ("capabilities", "interactable")
    merged = {"id": new["id"], **new, **_without(old, replaced)}
    merged["primitives"] = _updated_primitives(old, new, imported)
    capabilities = value_at(old, ("capabilities",))
    if capabilities and "definition" not in new:
        merged = with_value(merged, ("capabilities",), capabilities)
    anchor = scene.roster[new["id"]].attach_to
    if anchor and "attachTo" not in new:
        merged = _without(merged, Transform._fields) | transform_json(_relative_to_anchor(new, anchor, scene))
    return merged


def _with_pasted_transform(value: Json, path: ValuePath, new: Json, scene: Scene) -> Json:
    """Returns the scene's JSON with the override at `path` moving a level's actor to where its import stands."""
    actor = scene.roster[new["id"]]
    if actor.attach_to and "attachTo" not in new:
        local = _relative_to_anchor(new, actor.attach_to, scene)
    else:
        local = _transform(new)
    for key, before, after in zip(Transform._fields, actor.local, local, strict=True):
        difference = max(abs(old - pasted) for old, pasted in zip(before, after, strict=True))
        if difference > _TEXT_PRECISION:
            value = with_value(value, (*path, key), triple_json(after))
    return value


def with_imported(value: Json, scene: Scene, imported: Imported) -> Json:
    """Returns the scene's JSON with the imported actors added, or updated where the scene has their ids already.

    An actor that the level has takes only its imported transform, as an override.
    """
    value = with_definition_files(value, scene, imported.definition_files)
    added = []
    for new in imported.actors:
        if new["id"] not in scene.actor_indices:
            added.append(new)
            continue
        path = actor_path(value, scene, new["id"])
        if path[0] == "actors":
            value = with_value(value, path, _updated_actor(value_at(value, path), new, imported, scene))
        else:
            value = _with_pasted_transform(value, path, new, scene)
    return with_items(value, ("actors",), *added)
