"""Passes over the text of JSON that leave every line where it is."""

import re

import numpy as np

# What is left open runs to the end, so that no search starts over inside it.
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT_OR_STRING = re.compile(rf"{_STRING}|(?://|#)[^\n]*|/\*.*?(?:\*/|\Z)|[\u00a0\u200b\ufeff\x1a]", re.DOTALL)
_TRAILING_COMMA_OR_STRING = re.compile(rf"{_STRING}|,(?=\s*+[\]}}])", re.DOTALL)
_BRACKET_OR_STRING = re.compile(rf"{_STRING}|[\[\]{{}}]", re.DOTALL)
_ESCAPE = re.compile(r'\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})|(\\)')
_DEPTH_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))


def without_comments(text: str) -> tuple[str, int]:
    """The text with its comments blanked and its lone backslashes doubled, and how many comments it had."""
    comments = 0

    def blanked(match: re.Match[str]) -> str:
        nonlocal comments
        found = match[0]
        if found[0] == '"':
            return _ESCAPE.sub(lambda escape: "\\\\" if escape[1] else escape[0], found) if "\\" in found else found
        if found.startswith("/*") and not found[2:].endswith("*/"):
            return found
        comments += found[0] in "/#"
        return "\n".join(" " * len(line) for line in found.split("\n"))

    return _COMMENT_OR_STRING.sub(blanked, text), comments


def without_trailing_commas(text: str) -> str:
    return _TRAILING_COMMA_OR_STRING.sub(lambda match: " " if match[0] == "," else match[0], text)


def first_deeper_than(depth: int, text: str) -> int | None:
    """The position of the first bracket that is nested deeper. Slow, so ask `depth_of` first where it can tell."""
    for match in _BRACKET_OR_STRING.finditer(text):
        if (depth := depth - (match[0] in "[{") + (match[0] in "]}")) < 0:
            return match.start()
    return None


def depth_of(text: str) -> int:
    """Of valid JSON, in a few passes that never come back to Python."""
    marks = text.encode("utf-8", "replace").replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = re.sub(rb'"[^"]*"', b"", marks.translate(_DEPTH_STEPS, _NOT_STRUCTURE).replace(b'""', b""))
    return int(np.frombuffer(marks, np.int8).cumsum(dtype=np.int32).max(initial=0))
