"""JSON laid out for people and for diffs: whatever fits on a line stays on one, and key order is kept."""

import json
from typing import Any

_WIDTH = 120
_INDENT = "  "
_ONE_ITEM_A_LINE = ("actors", "definitions", "checks", "steps")


def _has_listed_items(key: str, value: Any) -> bool:
    """Returns whether a value is, or holds, a list that always has each of its items on a line of its own."""
    if isinstance(value, list):
        return key.casefold() in _ONE_ITEM_A_LINE and bool(value)
    return isinstance(value, dict) and any(_has_listed_items(name, item) for name, item in value.items())


def indented(key: str, value: Any, indent: str, prefix: str) -> str:
    """Returns a value as JSON text at that indentation, on one line if it fits and otherwise an item to a line.

    The first line has `prefix` after its indentation. `key` is not written: it only tells which lists are never flat.
    """
    flat = json.dumps(value, ensure_ascii=False)
    is_outermost = not indent
    fits = len(indent + prefix + flat) < _WIDTH and not is_outermost and not _has_listed_items(key, value)
    if fits or not value or not isinstance(value, dict | list):
        return f"{indent}{prefix}{flat}"
    inner = indent + _INDENT
    if isinstance(value, list):
        opening, closing = "[", "]"
        items = [indented("", item, inner, "") for item in value]
    else:
        opening, closing = "{", "}"
        items = [
            indented(name, item, inner, f"{json.dumps(name, ensure_ascii=False)}: ") for name, item in value.items()
        ]
    return "\n".join((f"{indent}{prefix}{opening}", ",\n".join(items), f"{indent}{closing}"))


def format_json(value: Any) -> str:
    """Returns a value as the text of a JSON file as Aimscope saves it, with short values on one line."""
    return indented("", value, "", "") + "\n"
