"""Edits that the level has caught up with. In the scene, they would hide a later change in Unreal from its checks."""

from collections.abc import Iterator

from aimscope.editing import unreal_settings as unreal
from aimscope.editing.unreal_settings import Values, is_same, mesh_values, values_of
from aimscope.editing.values import Json, has_value, value_at, with_value
from aimscope.files.name_match import match_name
from aimscope.files.source import ValuePath
from aimscope.scene.model import Scene

_PLACING = (unreal.ATTACHMENT, unreal.LOCATION, unreal.ROTATION, unreal.SCALE)
_SETTINGS_OF_KEYS = {
    "location": (unreal.ATTACHMENT, unreal.LOCATION),
    "rotation": (unreal.ATTACHMENT, unreal.ROTATION),
    "scale": (unreal.ATTACHMENT, unreal.SCALE),
    "attachTo": _PLACING,
    **dict.fromkeys(("profile", "objectType", "blocksVisibility", "blocksPawn"), unreal.RESPONSES),
}
"""What the level must have for a key to go."""


def _settled_keys(override: object, primitive_id: str, saved: Values, edited: Values) -> Iterator[str]:
    """Yields the keys of an actor's or a primitive's override whose settings are the same in the saved level."""

    def is_saved(setting: str) -> bool:
        key = (primitive_id, setting)
        return is_same(setting, saved.get(key, ""), edited.get(key, ""))

    for key, settings in _SETTINGS_OF_KEYS.items():
        if has_value(override, (key,)) and all(map(is_saved, settings)):
            yield key


def _settled_in_override(name: str, override: object, scene: Scene) -> Iterator[ValuePath]:
    """Yields the paths of the settled keys in one entry of `overrides`. An actor with gaps has none."""
    level = scene.level_roster
    index = level.find(name)
    if index is None or level.actors[index].gaps:
        return
    actor = level.actors[index]
    saved = values_of(actor)
    edited = values_of(scene.roster[actor.id])
    for key in _settled_keys(override, "", saved, edited):
        yield ("overrides", name, key)
    primitive_overrides = value_at(override, ("primitives",))
    if not isinstance(primitive_overrides, dict):
        return
    primitive_ids = [primitive.id for primitive in actor.primitives]
    for written_id, primitive_override in primitive_overrides.items():
        if primitive_id := match_name(written_id, primitive_ids):
            for key in _settled_keys(primitive_override, primitive_id, saved, edited):
                yield ("overrides", name, "primitives", written_id, key)


def _is_mesh_settled(asset: str, scene: Scene) -> bool:
    """Returns whether the project's mesh is wholly known, and has the shapes and bounds that the scene gives it."""
    saved = scene.project.geometry(asset) if scene.project else None
    if saved is None or saved.gaps or saved.placeholder:
        return False
    return mesh_values(saved) == mesh_values(scene.catalog.assets.find(asset, None))


def settled_edits(value: Json, scene: Scene) -> Iterator[ValuePath]:
    """Yields the path of each key under `overrides` and `assets` that only says what Unreal's files now say too."""
    for name, override in (value_at(value, ("overrides",)) or {}).items():
        if override is not None:
            yield from _settled_in_override(name, override, scene)
    for asset in value_at(value, ("assets",)) or ():
        if _is_mesh_settled(asset, scene):
            for key in ("collision", "bounds"):
                if has_value(value, ("assets", asset, key)):
                    yield ("assets", asset, key)


def without_settled_edits(value: Json, scene: Scene) -> Json:
    """Returns the scene's JSON without the keys that `settled_edits` finds, or the objects that they leave empty."""
    for path in list(settled_edits(value, scene)):
        value = with_value(value, path, None)
        for length in range(len(path) - 1, 0, -1):
            if value_at(value, path[:length]) == {}:
                value = with_value(value, path[:length], None)
    return value
