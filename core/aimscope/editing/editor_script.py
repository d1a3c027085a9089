"""Pending changes as one script for the Python of Unreal's editor."""

from collections.abc import Sequence

from aimscope.bundled import RESOURCES
from aimscope.editing import unreal_settings as unreal
from aimscope.editing.changes import Change
from aimscope.reading.values import to_rotator, to_scale
from aimscope.scene.actors import Name
from aimscope.scene.hierarchy import ancestors, anchor_transform
from aimscope.scene.io.read_scene import level_roster_of
from aimscope.scene.model import Scene

_TRANSFORMS = {unreal.LOCATION: "location", unreal.ROTATION: "rotation", unreal.SCALE: "scale"}
_OF_COMPONENTS = {unreal.PRESET: "preset", unreal.VISIBILITY: "visibility", unreal.PAWN: "pawn", unreal.MESH: "mesh"}


def _call(change: Change, scene: Scene) -> tuple[str, object]:
    """The script's function for it, and that function's value."""
    if (key := _TRANSFORMS.get(change.setting)) and not change.primitive:
        # In the world, since a socket or a sub-level's offset is part of our relative transform and not of Unreal's.
        placed = anchor_transform(Name(change.actor), scene.roster.__getitem__)
        return f"actor_{key}", tuple(round(each, 6) + 0.0 for each in getattr(placed, key))
    if key:
        return f"component_{key}", (to_rotator if key == "rotation" else to_scale)(change.after)
    if change.setting in _OF_COMPONENTS:
        return f"component_{_OF_COMPONENTS[change.setting]}", change.after
    if (change.setting, change.after) == (unreal.ACTOR, unreal.ABSENT):
        return "actor_delete", None
    return "by_hand", None


def editor_script(changes: Sequence[Change], scene: Scene) -> str:
    """What it cannot set, such as a mesh's collision, it lists in the Output Log."""
    known, lookup = level_roster_of(scene), scene.roster.__getitem__
    labels = {each.actor: each.before for each in changes if each.setting == unreal.LABEL}

    def depth(change: Change) -> int:
        return len(list(ancestors(lookup(change.actor), lookup))) if change.actor in scene.actor_numbers else 0

    rows = []
    for change in sorted(changes, key=depth):
        roster = scene.roster if change.actor in scene.actor_numbers else known
        name = roster[change.actor].object_name if change.actor in roster.ids else ""
        function, value = _call(change, scene)
        row = (str(change), name, labels.get(change.actor, change.actor), change.primitive, value)
        rows.append(f"    ({function}, {ascii(row)[1:]},\n")
    script = (RESOURCES / "unreal" / "apply_changes.py").read_text(encoding="utf-8")
    return script.replace("list[Any] = []", f"list[Any] = [\n{''.join(rows)}]")
