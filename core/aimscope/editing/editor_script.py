"""Pending changes as one script for the Python of Unreal's editor."""

from collections.abc import Mapping, Sequence

from aimscope.bundled import RESOURCES
from aimscope.editing import unreal_settings as unreal
from aimscope.editing.change_rows import Change
from aimscope.files.values import to_rotator, to_scale
from aimscope.scene.actors import Name
from aimscope.scene.hierarchy import ancestors, anchor_transform
from aimscope.scene.identity import Identity
from aimscope.scene.model import Scene

_TRANSFORM_FIELDS = {unreal.LOCATION: "location", unreal.ROTATION: "rotation", unreal.SCALE: "scale"}
_PRIMITIVE_FUNCTIONS = {
    unreal.PRESET: "component_preset",
    unreal.VISIBILITY: "component_visibility",
    unreal.PAWN: "component_pawn",
    unreal.MESH: "component_mesh",
}
_BY_HAND = ("by_hand", None)
_DECIMALS = 6


def _call(change: Change, scene: Scene) -> tuple[str, object]:
    """Returns the name of the script's function that makes a change, and the value to hand to it."""
    field = _TRANSFORM_FIELDS.get(change.setting)
    if field and change.primitive:
        parse = to_rotator if field == "rotation" else to_scale
        return f"component_{field}", parse(change.after)
    if field:
        # In the world, since a socket or a sub-level's offset is part of our relative transform and not of Unreal's.
        placed = anchor_transform(Name(change.actor), scene.roster.__getitem__)
        return f"actor_{field}", tuple(round(coordinate, _DECIMALS) + 0.0 for coordinate in getattr(placed, field))
    if change.setting in _PRIMITIVE_FUNCTIONS:
        return _PRIMITIVE_FUNCTIONS[change.setting], change.after
    if change.setting == unreal.ACTOR and change.after == unreal.ABSENT:
        return "actor_delete", None
    return _BY_HAND


def _identity(change: Change, scene: Scene) -> Identity | None:
    return scene.level.names.identity_of(change.actor) if scene.level else None


def _criteria(change: Change, scene: Scene, unreal_labels: Mapping[str, str]) -> dict[str, str] | None:
    """Returns what must be true of an actor in the editor for it to be the one, or None if too little is known."""
    identity = _identity(change, scene)
    if identity and identity.guid:
        return {"map": identity.map, "guid": identity.guid}
    if identity:
        return {"map": identity.map, "name": identity.object_name}
    if scene.level is None and change.actor in scene.actor_indices:
        object_name = scene.roster[change.actor].object_name
        if object_name:
            return {"name": object_name, "label": unreal_labels.get(change.actor, change.actor)}
    return None


def _script_line(change: Change, scene: Scene, unreal_labels: Mapping[str, str]) -> str:
    """Returns the line of the script's list for one change: a tuple of a function and its arguments."""
    text = str(change)
    criteria = _criteria(change, scene, unreal_labels)
    identity = _identity(change, scene)
    if identity and identity.is_instanced:
        text = f"{text}. It is in {identity.map}, so this changes every instance of that level"
        criteria = None
    function, value = _call(change, scene) if criteria else _BY_HAND
    arguments = ", ".join(ascii(argument) for argument in (text, criteria, change.primitive, value))
    return f"    ({function}, {arguments}),\n"


def _attachment_depth(change: Change, scene: Scene) -> int:
    """Returns the number of ancestors of a change's actor, or 0 if the scene has no such actor."""
    if change.actor not in scene.actor_indices:
        return 0
    return len(list(ancestors(scene.roster[change.actor], scene.roster.__getitem__)))


def editor_script(changes: Sequence[Change], scene: Scene) -> str:
    """Returns the text of a Python script that makes the changes in the level that is open in Unreal's editor.

    What the script cannot set, or cannot be sure of the actor for, it lists in the Output Log.
    """
    unreal_labels = {change.actor: change.before for change in changes if change.setting == unreal.LABEL}
    parents_first = sorted(changes, key=lambda change: _attachment_depth(change, scene))
    lines = "".join(_script_line(change, scene, unreal_labels) for change in parents_first)
    template = (RESOURCES / "unreal" / "apply_changes.py").read_text(encoding="utf-8")
    return template.replace("list[Any] = []", f"list[Any] = [\n{lines}]")
