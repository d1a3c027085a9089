"""The scene format's versions. A scene is saved in the oldest that has all its keys."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from aimscope.reading.name_match import match_name
from aimscope.reading.values import to_integer

FORMAT = 2
"""The newest."""
_NEW_IN_2 = {
    "scene": ("level", "project", "overrides", "classes", "sublevels", "starts", "gaps", "pictures"),
    "player": (
        "stance",
        "radius",
        "halfheight",
        "crouchedhalfheight",
        "pitchlimits",
        "jumpheight",
        "jumplength",
        "stepheight",
        "walkableslope",
    ),
    "inside a step": ("stance", "reachable", "flickers"),
    "actor": ("attachto", "name", "class", "tags", "gaps"),
    "geometry": ("instances", "blockspawn"),
    "step": ("open", "shut"),
}


def _inner(value: Any, key: str) -> Collection[Any]:
    found = value.get(match_name(key, value)) if isinstance(value, dict) else None
    return found.values() if isinstance(found, dict) else found if isinstance(found, list) else ()


def _uses(value: Any, kind: str) -> bool:
    return isinstance(value, dict) and any(key.strip().casefold() in _NEW_IN_2[kind] for key in value)


def needs_format_2(scene: dict[str, Any]) -> bool:
    actors = _inner(scene, "actors")
    geometries = (*_inner(scene, "assets"), *(each for actor in actors for each in _inner(actor, "primitives")))
    steps = [each for check in _inner(scene, "checks") for each in _inner(check, "steps")]
    kinds = {"scene": [scene], "actor": actors, "geometry": geometries, "step": steps}
    kinds["player"] = [scene.get(match_name("player", scene) or "")]
    kinds["inside a step"] = [each for step in steps if isinstance(step, dict) for each in step.values()]
    return any(_uses(value, kind) for kind, values in kinds.items() for value in values)


def with_format(scene: dict[str, Any]) -> dict[str, Any]:
    """A scene's JSON, marked with the format that its keys need.

    So that an older Aimscope refuses what it would misread, and still opens what it would not.
    """
    key, needed = match_name("format", scene), 2 if needs_format_2(scene) else 1
    if key is None:
        return scene if needed == 1 else {"format": needed, **scene}
    with suppress(ValueError):
        if to_integer(scene[key]) == needed:
            return scene
    return {**scene, key: needed}
