"""Reads and replaces values in a scene's JSON. Keys match in any letter case, and nothing is changed in place."""

from typing import Any, TypeAlias

from aimscope.files.name_match import match_name
from aimscope.files.source import ValuePath
from aimscope.geometry.transforms import Vec3

Json: TypeAlias = dict[str, Any]

_DECIMALS = 6


def value_at(value: Any, path: ValuePath) -> Any:
    """Returns what some JSON holds at a path of keys and indices, or None if it holds nothing there.

    The format lets a lone item stand for a list, so index 0 of anything but a list is that value itself.
    """
    for step in path:
        if isinstance(step, int):
            items = as_list(value)
            value = items[step] if step < len(items) else None
        elif isinstance(value, dict):
            key = match_name(step, value)
            value = value[key] if key else None
        else:
            return None
    return value


def has_value(value: Any, path: ValuePath) -> bool:
    """Returns whether some JSON holds anything but null at a path."""
    return value_at(value, path) is not None


def as_list(value: Any) -> list[Any]:
    """Returns a list as it is, None as an empty list, and any other value as a list of that one item."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def with_value(value: Any, path: ValuePath, new: Any) -> Any:
    """Returns a copy of some JSON with `new` at a path. The copy shares everything else with the original.

    A `new` of None removes the key or the item. Objects and lists that are missing along the path are made.
    """
    if not path:
        return new
    step = path[0]
    inner = with_value(value_at(value, (step,)), path[1:], new)
    if isinstance(step, int):
        items = as_list(value)
        replacement = [] if inner is None else [inner]
        return [*items[:step], *replacement, *items[step + 1 :]]
    entries = dict(value or {})
    key = match_name(step, entries) or step
    if inner is None:
        entries.pop(key, None)
    else:
        entries[key] = inner
    return entries


def with_items(scene: Json, path: ValuePath, *items: Any) -> Json:
    """Returns a copy of a scene's JSON with items appended to the list at a path, or `scene` itself given no items."""
    if not items:
        return scene
    extended: Json = with_value(scene, path, [*as_list(value_at(scene, path)), *items])
    return extended


def number_json(value: float) -> float:
    """Returns a number as a scene file writes it: rounded to six decimals, and an int if it is then whole."""
    rounded = round(value, _DECIMALS) + 0.0  # Adding 0 turns -0 into 0, and an int into a float.
    return int(rounded) if rounded.is_integer() else rounded


def triple_json(values: Vec3) -> list[float]:
    """Returns a vector or a rotator as a scene file writes it: a list of three numbers, rounded by `number_json`."""
    return [number_json(value) for value in values]
