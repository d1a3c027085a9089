"""Edits that the level has caught up with. In the scene, they would hide a later change in Unreal from its checks."""

from collections.abc import Iterator

from aimscope.editing import unreal_settings as unreal
from aimscope.editing.unreal_settings import Values, is_same, mesh_values, values_of
from aimscope.editing.values import Json, value_at, with_value
from aimscope.reading.nodes import match_name
from aimscope.reading.source import ValuePath
from aimscope.scene.io.read_scene import level_roster_of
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


def _settled_keys(written: object, primitive: str, saved: Values, now: Values) -> Iterator[str]:
    for key, settings in _SETTINGS_OF_KEYS.items():
        pairs = ((each, saved.get((primitive, each), ""), now.get((primitive, each), "")) for each in settings)
        if value_at(written, (key,)) is not None and all(is_same(*each) for each in pairs):
            yield key


def settled_edits(value: Json, scene: Scene) -> Iterator[ValuePath]:
    """Where the scene's JSON has each."""
    level = level_roster_of(scene)
    for name, override in (value_at(value, ("overrides",)) or {}).items():
        if override is None or (place := level.find(name)) is None or (actor := level.actors[place]).gaps:
            continue
        saved, now = values_of(actor), values_of(scene.roster[actor.id])
        yield from (("overrides", name, key) for key in _settled_keys(override, "", saved, now))
        parts = value_at(override, ("primitives",))
        for written, changes in parts.items() if isinstance(parts, dict) else ():
            if primitive := match_name(written, [each.id for each in actor.primitives]):
                keys = _settled_keys(changes, primitive, saved, now)
                yield from (("overrides", name, "primitives", written, key) for key in keys)
    for name in value_at(value, ("assets",)) or ():
        mesh = scene.project.geometry(name) if scene.project else None
        if (
            mesh
            and not (mesh.gaps or mesh.placeholder)
            and mesh_values(mesh) == mesh_values(scene.catalog.assets.find(name, None))
        ):
            keys = (key for key in ("collision", "bounds") if value_at(value, ("assets", name, key)) is not None)
            yield from (("assets", name, key) for key in keys)


def without_settled_edits(value: Json, scene: Scene) -> Json:
    """What they leave empty goes too."""
    for path in list(settled_edits(value, scene)):
        value = with_value(value, path, None)
        for end in range(len(path) - 1, 0, -1):
            value = with_value(value, path[:end], None) if value_at(value, path[:end]) == {} else value
    return value
