"""Where a scene's JSON holds an actor or a primitive, or would. One from the level is changed under `overrides`."""

from aimscope.editing.values import Json, has_value, value_at
from aimscope.files.source import ValuePath
from aimscope.scene.definitions.objects import asset_key, asset_name
from aimscope.scene.model import Scene

_SHAPE_KEYS = ("collision", "visual", "collisionFrom")


def _override_key(value: Json, scene: Scene, actor_id: str) -> str:
    """Returns the key under `overrides` that names an actor of the level, or its id if no key does yet."""
    level = scene.level_roster
    index = level.ids[actor_id]
    for key in value_at(value, ("overrides",)) or ():
        if level.find(key) == index:
            return str(key)
    return actor_id


def actor_path(value: Json, scene: Scene, actor_id: str) -> ValuePath:
    """Returns the path in the scene's JSON at which an actor is edited.

    That is `("actors", index)` for one of the scene's own, and `("overrides", name)` for one of the level.
    """
    index = scene.own_index(actor_id)
    if index is None:
        return ("overrides", _override_key(value, scene, actor_id))
    return ("actors", index)


def is_from_a_definition(value: Json, scene: Scene, actor_id: str) -> bool:
    """Returns whether the scene's JSON gives an actor a definition, and no primitives of its own.

    Its primitives are then the definition's, which the scene cannot change.
    """
    path = actor_path(value, scene, actor_id)
    return has_value(value, (*path, "definition")) and not has_value(value, (*path, "primitives"))


def primitive_path(value: Json, scene: Scene, actor_id: str, index: int) -> ValuePath:
    """Returns the path in the scene's JSON at which the actor's primitive with that index is edited.

    The path ends in the index where the JSON lists the primitives, and in the id where it only overrides the level's.
    """
    path = (*actor_path(value, scene, actor_id), "primitives")
    is_listed = path[0] == "actors" or isinstance(value_at(value, path), list)
    if is_listed:
        return (*path, index)
    return (*path, scene.roster[actor_id].primitives[index].id)


def asset_path(value: Json, scene: Scene, asset: str) -> ValuePath:
    """Returns the path of the entry under `assets` that describes a mesh asset, or of a new entry if none does."""
    written_names: dict[str, str] = {asset_key(name): name for name in value_at(value, ("assets",)) or {}}
    written = written_names.get(asset_key(asset)) or written_names.get(asset_name(asset))
    if written:
        return ("assets", written)
    folder, _, object_name = asset.rpartition("/")
    name = object_name.partition(".")[0]
    if scene.project and folder:  # In a project, only the whole path finds the mesh.
        return ("assets", f"{folder}/{name}")
    return ("assets", name)


def geometry_paths(value: Json, scene: Scene, actor_id: str, index: int) -> tuple[ValuePath, ValuePath] | None:
    """Returns the path at which a primitive's collision profile is edited, and the one at which its shapes are.

    As in Unreal, shapes belong to the mesh asset, unless the primitive has no asset or has shapes of its own.
    Returns None for a definition's primitive that has no asset, since the scene can change nothing of it.
    """
    asset = scene.roster[actor_id].primitives[index].geometry.asset
    if is_from_a_definition(value, scene, actor_id):
        if not asset:
            return None
        path = asset_path(value, scene, asset)
        return path, path
    path = primitive_path(value, scene, actor_id, index)
    has_own_shapes = any(has_value(value, (*path, key)) for key in _SHAPE_KEYS)
    if asset and not has_own_shapes:
        return path, asset_path(value, scene, asset)
    return path, path
