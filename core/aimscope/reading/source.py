"""JSON with comments, trailing commas and Windows paths, and the line of any value in it.

The leniencies are blanked out in place and the standard parser reads the rest, so line numbers stay true.
"""

import bisect
import json
import re
from functools import cached_property
from typing import Any, TypeAlias

from aimscope.reading.diagnostics import InputError, input_error

ValuePath: TypeAlias = tuple[str | int, ...]

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT_OR_STRING = re.compile(rf"{_STRING}|(?://|#)[^\n]*|/\*.*?\*/|[\u00a0\u200b\ufeff\x1a]", re.DOTALL)
_TRAILING_COMMA_OR_STRING = re.compile(rf"{_STRING}|,(?=\s*+[\]}}])")
_ESCAPE = re.compile(r'\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})|(\\)')
_SEPARATORS = re.compile(r"[\s,:]*")


class RepeatingObject(dict[str, Any]):
    """An object in which the key `repeated` stands twice. Reading it is an error, raised where its path is known."""

    repeated: str


def _make_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    plain = dict(pairs)
    if len(plain) == len(pairs):
        return plain
    marked, seen = RepeatingObject(plain), set()
    for key, _ in pairs:
        if key in seen:
            marked.repeated = key
        seen.add(key)
    return marked


_DECODER = json.JSONDecoder(object_pairs_hook=_make_object, strict=False)


def format_path(path: ValuePath) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


class Source:
    """One parsed text. `first_line` is for text that is a single line of a longer file."""

    def __init__(self, text: str, file: str, first_line: int = 1) -> None:
        self.file = file
        self.comments = 0
        self._text = text
        self._written_length = len(text)
        self._first_line = first_line
        self._children: dict[int, dict[str | int, int]] = {}
        try:
            self.value: Any = self._parse()
        except json.JSONDecodeError as error:
            raise self._syntax_error(error) from None
        except (RecursionError, ValueError):
            message = "This is nested too deeply, or holds a number too long to read. Check that it is the right file."
            raise input_error(message, file, code="syntax", line=first_line) from None

    def _parse(self) -> Any:
        try:
            return _DECODER.decode(self._text)
        except json.JSONDecodeError:
            text = _COMMENT_OR_STRING.sub(self._blank_comment, self._text)
            self._text = _TRAILING_COMMA_OR_STRING.sub(lambda match: " " if match[0] == "," else match[0], text)
            return _DECODER.decode(self._text)

    def _blank_comment(self, match: re.Match[str]) -> str:
        if match[0].startswith('"'):
            return _ESCAPE.sub(lambda escape: "\\\\" if escape[1] else escape[0], match[0])
        self.comments += match[0][0] in "/#"
        return re.sub(r"[^\n]", " ", match[0])

    def _syntax_error(self, error: json.JSONDecodeError) -> InputError:
        rest = self._text[error.pos :].strip()
        position = error.pos if rest else len(self._text.rstrip())
        if not self._text.strip():
            message = "The file is empty. Check that it was saved."
        elif not rest or error.msg.startswith("Unterminated") or not re.search(r"[\]}]", self._text[-200:] + rest):
            message = "The text ends before its JSON does. It may be cut short: restore the end, or close what is open."
        else:
            if error.msg.startswith("Extra data"):
                advice = "Remove what follows the closing bracket, or look for one bracket too many above."
            elif rest[0] in "'“”‘’" or "property name" in error.msg:  # noqa: RUF001
                advice = 'Write keys and text in straight double quotes ("), and numbers with a decimal point.'
            else:
                advice = "Look for a missing comma, quote or bracket here or just before."
            message = f"Not valid JSON at column {error.colno}, near {rest.splitlines()[0][:24]!r}. {advice}"
        return input_error(message, self.file, code="syntax", line=self._line_at(position))

    @cached_property
    def _line_ends(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self._text)]

    def _line_at(self, position: int) -> int:
        return self._first_line + bisect.bisect_left(self._line_ends, position)

    def _skip(self, position: int) -> int:
        match = _SEPARATORS.match(self._text, position)
        return match.end() if match else position

    def _children_at(self, start: int) -> dict[str | int, int]:
        if start not in self._children:
            children = self._children[start] = {}
            position = self._skip(start + 1)
            while self._text[start] in "[{" and self._text[position] not in "]}":
                key: str | int = len(children)
                if self._text[start] == "{":
                    key, position = _DECODER.raw_decode(self._text, position)
                    position = self._skip(position)
                children[key] = position
                position = self._skip(_DECODER.raw_decode(self._text, position)[1])
        return self._children[start]

    def _position_of(self, path: ValuePath) -> int:
        position = self._skip(0)
        for step in path:
            position = self._children_at(position).get(step, position)
        return position

    def line_of(self, path: ValuePath) -> int:
        """Found only when asked for, so that a sound file pays nothing."""
        return self._line_at(self._position_of(path))

    @property
    def has_true_positions(self) -> bool:
        """False once a lone backslash has had to be doubled."""
        return len(self._text) == self._written_length

    def span_of(self, path: ValuePath) -> tuple[int, int]:
        start = self._position_of(path)
        return start, _DECODER.raw_decode(self._text, start)[1]
