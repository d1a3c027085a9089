"""Unreal's text for structs and lists, as T3D and the ini files write it: `(Name="A",Items=((X=1),(X=2)))`."""

import re
from typing import Any, TypeAlias

from aimscope.files.limits import NESTING

_TOKEN = re.compile(r"""\s*+(?:([(),])|(\w++)(?:\[\d++\])?\s*+=|((?:"(?:[^"\\]|\\.)*+"|'[^']*+'|[^(),"'])++))""")
"""Its groups are a bracket or a comma, a key before its equals sign, and a value. Each token has one of them."""
_UNBALANCED = "Its quotes or brackets do not match."
_Entries: TypeAlias = list[tuple[str | None, Any]]
"""The values inside one pair of brackets, each with its key if it has one."""


def unquoted(text: str) -> str:
    """Returns a text without its enclosing double quotes and its backslash escapes. Unquoted text stays as it is."""
    if len(text) > 1 and text[0] == text[-1] == '"':
        return re.sub(r"\\(.)", r"\1", text[1:-1])
    return text


def _list_or_struct(entries: _Entries) -> Any:
    """Returns the entries as a list if none has a key, and otherwise as a dict. Raises ValueError."""
    if not any(key for key, _ in entries):
        return [value for _, value in entries]
    fields: dict[str, Any] = {}
    for key, value in entries:
        if key is None:
            raise ValueError(
                f"Expected Name=Value, found {str(value)[:40]}. If a comma is a decimal mark, write a point."
            )
        if fields.setdefault(key.lower(), value) != value:
            raise ValueError(f"{key} is given twice. Keep one of them.")
    return fields


def parse_struct(text: str) -> Any:
    """Parses a value: a struct as a dict with keys in lower case, a list as a list, and anything else as text.

    Raises ValueError.
    """
    text = text.strip()
    entries: _Entries = []
    enclosing: list[tuple[str | None, _Entries]] = []  # For each open bracket, its key and the entries around it.
    key = None
    position = 0
    while position < len(text):
        token = _TOKEN.match(text, position)
        if token is None:
            raise ValueError(_UNBALANCED)
        position = token.end()
        punctuation, next_key, value = token.groups()
        if punctuation == "(":
            enclosing.append((key, entries))
            entries = []
            NESTING.check(len(enclosing) + 1)
        elif punctuation == ")":
            if not enclosing:
                raise ValueError(_UNBALANCED)
            inner = _list_or_struct(entries)
            name, entries = enclosing.pop()
            entries.append((name, inner))
        elif value:
            entries.append((key, unquoted(value.strip())))
        key = next_key
    if enclosing:
        raise ValueError(_UNBALANCED)
    return entries[0][1] if entries else ""
