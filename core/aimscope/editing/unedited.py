"""A scene without the edits that its level lacks. What only describes the level stays."""

from dataclasses import replace
from typing import Any

from aimscope.editing.changes import Change, pending_changes
from aimscope.editing.loader import SceneReading
from aimscope.editing.values import Json, as_list, value_at, with_value
from aimscope.files.diagnostics import InputError
from aimscope.files.source import ValuePath
from aimscope.scene.model import Scene
from aimscope.scene.settings import TUNABLE_NAMES

_PLACING_KEYS = ("location", "rotation", "scale", "attachto")
"""These never only describe an actor, so they need no trial."""
# The lengths of the beginnings of the path ("overrides", actor, "primitives", primitive).
_ACTOR_DEPTH = 2
_ACTOR_KEY_DEPTH = 3
_PRIMITIVE_DEPTH = 4


def _edits_in(value: Json, scene: Scene) -> list[Change]:
    """Returns the rows of the Changes list that some of the scene's JSON gives. A tunable is no edit."""
    return [change for change in pending_changes(value, scene) if change.setting not in TUNABLE_NAMES]


def edits_of(reading: SceneReading) -> list[Change]:
    """Returns the rows of the Changes list, apart from tunables, for a scene over a level. Any other has no edits."""
    return _edits_in(reading.value, reading.scene) if reading.scene.level else []


def _split_entries(reading: SceneReading, key: str) -> tuple[Json, Json]:
    """Returns the entries under a key of the scene's JSON that hold no edit, and those that do."""
    unedited = {}
    edited = {}
    for name, entry in (value_at(reading.value, (key,)) or {}).items():
        if _edits_in({key: {name: entry}}, reading.scene):
            edited[name] = entry
        else:
            unedited[name] = entry
    return unedited, edited


def _if_only_described(reading: SceneReading, path: ValuePath, value: Any) -> SceneReading | None:
    """Returns the reading with `value` at a path in an override, or None if that override then holds an edit."""
    try:
        tried = reading.reload(with_value(reading.value, path, value))
        name = path[1]
        override = value_at(tried.value, ("overrides", name))
        has_edits = bool(_edits_in({"overrides": {name: override}}, tried.scene))
    except InputError:  # It names something that an edit adds.
        return None
    return None if has_edits else tried


def _with_description(reading: SceneReading, path: ValuePath, value: Any) -> SceneReading:
    """Adds to a reading as much of `value`, which belongs at `path` in `overrides`, as gives no row of changes.

    A value that cannot be added whole is tried key by key, down to the keys of one primitive.
    """
    depth = len(path)
    key = str(path[-1]).casefold()
    if value is None or (depth == _ACTOR_KEY_DEPTH and key in _PLACING_KEYS):
        return reading
    if depth > _ACTOR_DEPTH:
        described = _if_only_described(reading, path, value)
        if described:
            return described
    is_divisible = depth in (_ACTOR_DEPTH, _PRIMITIVE_DEPTH) or (depth == _ACTOR_KEY_DEPTH and key == "primitives")
    if is_divisible and isinstance(value, dict):
        for name, inner in value.items():
            reading = _with_description(reading, (*path, name), inner)
    return reading


def without_edits(reading: SceneReading) -> SceneReading:
    """Returns the level as Unreal has it, under the scene's descriptions and settings. Raises InputError."""
    scene = reading.scene
    value = reading.value
    actors = as_list(value_at(value, ("actors",)))
    in_the_level = [entry for entry in actors if not _edits_in({"actors": [entry]}, scene)]
    overrides, edited_overrides = _split_entries(reading, "overrides")
    assets, _ = _split_entries(reading, "assets")
    for key, entries in {"actors": in_the_level, "overrides": overrides, "assets": assets}.items():
        value = with_value(value, (key,), entries or None)
    unedited = reading.reload(value)
    if _edits_in({"meshFolders": value_at(value, ("meshFolders",))}, unedited.scene):
        unedited = reading.reload(with_value(value, ("meshFolders",), None))
    for name, override in edited_overrides.items():
        unedited = _with_description(unedited, ("overrides", name), override)
    level = replace(
        unedited.scene, settings=scene.settings, checks=scene.checks, accepted_findings=scene.accepted_findings
    )
    return replace(unedited, scene=level)
