"""Unreal's text for structs and lists, as T3D and the ini files write it: `(Name="A",Items=((X=1),(X=2)))`."""

import re
from typing import Any

from aimscope.reading.limits import NESTING

_TOKEN = re.compile(r"""\s*+(?:([(),])|(\w++)(?:\[\d++\])?\s*+=|((?:"(?:[^"\\]|\\.)*+"|'[^']*+'|[^(),"'])++))""")


def unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if len(text) > 1 and text[0] == text[-1] == '"' else text


def _closed(members: list[tuple[str | None, Any]]) -> Any:
    if not any(key for key, _ in members):
        return [value for _, value in members]
    found: dict[str, Any] = {}
    for key, value in members:
        if key is None:
            raise ValueError(
                f"Expected Name=Value, found {str(value)[:40]}. If a comma is a decimal mark, write a point."
            )
        if found.setdefault(key.lower(), value) != value:
            raise ValueError(f"{key} is given twice. Keep one of them.")
    return found


def parse_struct(text: str) -> Any:
    """A struct as a dict with keys in lower case, a list as a list, and anything else as text. Raises ValueError."""
    stack: list[tuple[str | None, list[tuple[str | None, Any]]]] = [(None, [])]
    key, position, text = None, 0, text.strip()
    while position < len(text):
        if not (token := _TOKEN.match(text, position)) or (token[1] == ")" and len(stack) == 1):
            raise ValueError("Its quotes or brackets do not match.")
        position = token.end()
        if token[1] == "(":
            stack.append((key, []))
            NESTING.check(len(stack))
        elif token[1] == ")":
            name, members = stack.pop()
            stack[-1][1].append((name, _closed(members)))
        elif token[3]:
            stack[-1][1].append((key, unquoted(token[3].strip())))
        key = token[2]
    if len(stack) > 1:
        raise ValueError("Its quotes or brackets do not match.")
    return stack[0][1][0][1] if stack[0][1] else ""
