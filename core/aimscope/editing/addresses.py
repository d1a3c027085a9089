"""Where a scene's JSON holds an actor or a primitive, or would. One from the level is changed under `overrides`."""

from typing import Any

from aimscope.definitions.objects import asset_key, asset_name
from aimscope.editing.values import Json, value_at
from aimscope.reading.source import ValuePath
from aimscope.scene.io.read_scene import level_roster_of
from aimscope.scene.model import Scene


def _override_key(value: Json, scene: Scene, actor_id: str) -> str:
    level = level_roster_of(scene)
    place = level.ids[actor_id]
    if written := next((key for key in value_at(value, ("overrides",)) or () if level.find(key) == place), None):
        return str(written)
    # An id like Chair_2 may pass to another Chair when one comes or goes. An object's name stays with it.
    stem, _, number = actor_id.rpartition("_")
    is_repeated = (number.isdigit() and stem in level.ids) or f"{actor_id}_2" in level.ids
    name = level.actors[place].object_name
    return name if is_repeated and level.find(name) == place and level.object_names[name] == place else actor_id


def actor_path(value: Json, scene: Scene, actor_id: str) -> ValuePath:
    """Where in the scene's JSON an actor is edited."""
    place = scene.own_place(actor_id)
    return ("overrides", _override_key(value, scene, actor_id)) if place is None else ("actors", place)


def is_from_a_definition(value: Json, scene: Scene, actor_id: str) -> bool:
    """Whether its primitives are a definition's own, which the scene cannot change."""
    path = actor_path(value, scene, actor_id)
    return value_at(value, (*path, "definition")) is not None and value_at(value, (*path, "primitives")) is None


def primitive_path(value: Json, scene: Scene, actor_id: str, index: int) -> ValuePath:
    """Where in the scene's JSON one of an actor's primitives is edited."""
    path = (*actor_path(value, scene, actor_id), "primitives")
    is_listed = path[0] == "actors" or isinstance(value_at(value, path), list)
    return (*path, index if is_listed else scene.roster[actor_id].primitives[index].id)


def asset_path(value: Json, scene: Scene, asset: str) -> ValuePath:
    """Where the scene describes that asset, or would. In a project the whole path is needed to find the mesh."""
    written: dict[str, Any] = {asset_key(name): name for name in value_at(value, ("assets",)) or {}}
    folder, _, name = asset.rpartition("/")
    new = f"{folder}/" * bool(scene.project and folder) + name.partition(".")[0]
    return ("assets", written.get(asset_key(asset)) or written.get(asset_name(asset)) or new)


def geometry_paths(value: Json, scene: Scene, actor_id: str, index: int) -> tuple[ValuePath, ValuePath] | None:
    """Where a primitive's profile is given, and its shapes. As in Unreal, shapes belong to the mesh asset."""
    asset = scene.roster[actor_id].primitives[index].geometry.asset
    if is_from_a_definition(value, scene, actor_id):
        return (asset_path(value, scene, asset),) * 2 if asset else None
    path = primitive_path(value, scene, actor_id, index)
    own_shapes = any(value_at(value, (*path, key)) is not None for key in ("collision", "visual", "collisionFrom"))
    return path, asset_path(value, scene, asset) if asset and not own_shapes else path
