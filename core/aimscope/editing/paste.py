"""Puts imported actors into a scene. One that is there already is updated, and keeps what the designer gave it."""

from aimscope.editing.addresses import actor_path
from aimscope.editing.new_scenes import with_definition_files
from aimscope.editing.values import Json, as_list, triple_json, value_at, with_items, with_value
from aimscope.geometry.transforms import IDENTITY, Transform, relative_to
from aimscope.scene.hierarchy import anchor_transform
from aimscope.scene.io.read_geometry import GEOMETRY_KEYS
from aimscope.scene.io.write_actors import transform_json
from aimscope.scene.model import Scene
from aimscope.unreal.results import Imported

_PLACING = ("parent", *Transform._fields)
_RESPONSES = ("objectType", "blocksVisibility", "blocksPawn", "instances")


def _without(value: Json, keys: tuple[str, ...]) -> Json:
    gone = {key.casefold() for key in keys}
    return {key: item for key, item in value.items() if key.casefold() not in gone}


def _primitive(old: Json, new: Json, is_doubtful: bool) -> Json:
    """Unreal has its way with whatever the text tells. Where the text left a gap, the designer's answer stays."""
    if value_at(old, ("asset",)) != new.get("asset") and "asset" in new:
        return new
    given = {key: found for key in ("asset", *GEOMETRY_KEYS) if (found := value_at(old, (key,))) is not None}
    return {**_without(old, (*_PLACING, *_RESPONSES, *new)), **new, **(given if is_doubtful else {})}


def _updated(old: Json, new: Json, imported: Imported, scene: Scene) -> Json:
    gaps = [gap for gap in imported.gaps if gap.actor == new["id"] and not gap.asset]
    doubtful = {gap.primitive for gap in gaps if gap.primitive or gap.kind == "blueprint-defaults"}
    earlier = {str(value_at(each, ("id",))): each for each in as_list(value_at(old, ("primitives",)))}
    primitives = [
        _primitive(earlier[each["id"]], each, None in doubtful or each["id"] in doubtful)
        if each["id"] in earlier
        else each
        for each in new["primitives"]
    ]
    # An import gives every shape a profile, so one without was added by hand.
    ids = {each["id"] for each in primitives}
    added = (each for name, each in earlier.items() if name not in ids and value_at(each, ("profile",)) is None)
    primitives += [
        each if value_at(each, ("parent",)) in ids else _without(each, ("parent",))
        for each in added
        if value_at(each, ("collision",))
    ]
    replaced = (*Transform._fields, *new, *(("capabilities", "interactable") if "definition" in new else ()))
    merged = {"id": new["id"], **new, **_without(old, replaced), "primitives": primitives}
    if value_at(old, ("capabilities",)) and "definition" not in new:
        merged = with_value(merged, ("capabilities",), value_at(old, ("capabilities",)))
    if "attachTo" not in new and (anchor := scene.roster[new["id"]].attach_to):
        local = relative_to(anchor_transform(anchor, scene.roster.__getitem__), _transform(new))
        merged = _without(merged, Transform._fields) | transform_json(local)
    return merged


def _transform(actor: Json) -> Transform:
    return Transform._make(
        tuple(actor.get(key, default)) for key, default in zip(Transform._fields, IDENTITY, strict=True)
    )


def with_imported(value: Json, scene: Scene, imported: Imported) -> Json:
    """The scene's JSON with imported actors added or updated.

    An actor that the level has takes its pasted place as an override.
    """
    value = with_definition_files(value, scene, imported.definition_files)
    for new in (each for each in imported.actors if each["id"] in scene.actor_numbers):
        path, actor = actor_path(value, scene, new["id"]), scene.roster[new["id"]]
        if path[0] == "actors":
            value = with_value(value, path, _updated(value_at(value, path), new, imported, scene))
            continue
        local = _transform(new)
        if actor.attach_to and "attachTo" not in new:
            local = relative_to(anchor_transform(actor.attach_to, scene.roster.__getitem__), local)
        for key, before, after in zip(Transform._fields, actor.local, local, strict=True):
            if max(abs(a - b) for a, b in zip(before, after, strict=True)) > 1e-4:  # Text has fewer digits than a file.
                value = with_value(value, (*path, key), triple_json(after))
    return with_items(value, ("actors",), *(each for each in imported.actors if each["id"] not in scene.actor_numbers))
