"""Reads and replaces values in a scene's JSON. Keys match in any letter case, and nothing is changed in place."""

from typing import Any, TypeAlias

from aimscope.geometry.transforms import Vec3
from aimscope.reading.nodes import match_name
from aimscope.reading.source import ValuePath

Json: TypeAlias = dict[str, Any]


def value_at(value: Any, path: ValuePath) -> Any:
    """The part of some JSON at that path.

    None if it is not there. Where the format lets a lone item stand for a list, it is item 0.
    """
    for step in path:
        if isinstance(step, int):
            value = next(iter(as_list(value)[step : step + 1]), None)
        else:
            value = value[key] if isinstance(value, dict) and (key := match_name(step, value)) else None
    return value


def as_list(value: Any) -> list[Any]:
    return [] if value is None else value if isinstance(value, list) else [value]


def with_value(value: Any, path: ValuePath, new: Any) -> Any:
    """A copy of some JSON with `new` at that path, sharing all the rest. None removes what is there."""
    if not path:
        return new
    step, inner = path[0], with_value(value_at(value, path[:1]), path[1:], new)
    if isinstance(step, int):
        items = as_list(value)
        return [*items[:step], *([] if inner is None else [inner]), *items[step + 1 :]]
    entries = dict(value or {})
    key = match_name(step, entries) or step
    if inner is None:
        entries.pop(key, None)
    else:
        entries[key] = inner
    return entries


def with_items(scene: Json, path: ValuePath, *items: Any) -> Json:
    """A copy of a scene's JSON with items added to the list at that path."""
    extended: Json = with_value(scene, path, [*as_list(value_at(scene, path)), *items]) if items else scene
    return extended


def number_json(number: float) -> float:
    rounded = round(number, 6) + 0.0
    return int(rounded) if rounded.is_integer() else rounded


def triple_json(values: Vec3) -> list[float]:
    """Three numbers as a scene file writes them."""
    return [number_json(value) for value in values]
