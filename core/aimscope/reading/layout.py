"""JSON laid out for people and for diffs: whatever fits on a line stays on one, and key order is kept."""

import json
from typing import Any

_WIDTH = 120
_INDENT = "  "
_ONE_ITEM_A_LINE = ("actors", "definitions", "checks", "steps")


def _has_listed_items(key: str, value: Any) -> bool:
    if isinstance(value, list):
        return key.casefold() in _ONE_ITEM_A_LINE and bool(value)
    return isinstance(value, dict) and any(_has_listed_items(*entry) for entry in value.items())


def indented(key: str, value: Any, indent: str, prefix: str) -> str:
    """The lines of the value under `key`, the first starting with `prefix`."""
    flat = json.dumps(value, ensure_ascii=False)
    fits = len(indent + prefix + flat) < _WIDTH and indent and not _has_listed_items(key, value)
    if fits or not value or not isinstance(value, dict | list):
        return f"{indent}{prefix}{flat}"
    inner = indent + _INDENT
    if isinstance(value, list):
        brackets, items = "[]", [indented("", item, inner, "") for item in value]
    else:
        brackets = "{}"
        items = [
            indented(name, item, inner, f"{json.dumps(name, ensure_ascii=False)}: ") for name, item in value.items()
        ]
    return "\n".join((f"{indent}{prefix}{brackets[0]}", ",\n".join(items), f"{indent}{brackets[1]}"))


def format_json(value: Any) -> str:
    """JSON as Aimscope saves it, with short values on one line."""
    return indented("", value, "", "") + "\n"
