"""JSON with comments, trailing commas and Windows paths, and the line of any value in it.

The leniencies are blanked out in place and the standard parser reads the rest, so line numbers stay true.
"""

import bisect
import json
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from aimscope.files.diagnostics import InputError, input_error
from aimscope.files.gc_pause import gc_paused
from aimscope.files.limits import NESTING, TOO_LARGE, VALUES
from aimscope.files.values import DECIMAL_COMMA, may_hold_decimal_comma, to_text

# What is left open runs to the end, so that no search starts over inside it.
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT_OR_STRING = re.compile(rf"{_STRING}|(?://|#)[^\n]*|/\*.*?(?:\*/|\Z)|[\u00a0\u200b\ufeff\x1a]", re.DOTALL)
_TRAILING_COMMA_OR_STRING = re.compile(rf"{_STRING}|,(?=\s*+[\]}}])", re.DOTALL)
_BRACKET_OR_STRING = re.compile(rf"{_STRING}|[\[\]{{}}]", re.DOTALL)
_ESCAPE = re.compile(r'\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})|(\\)')
_DEPTH_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))


def _doubled_if_lone(escape: re.Match[str]) -> str:
    """Returns a JSON escape as it is, and two backslashes for one that starts no escape."""
    return "\\\\" if escape[1] else escape[0]


def without_comments(text: str) -> tuple[str, int]:
    """Returns JSON text with its comments blanked and its lone backslashes doubled, and the count of comments."""
    comments = 0

    def blanked(match: re.Match[str]) -> str:
        """Returns what stands in for one matched string, comment or invisible character."""
        nonlocal comments
        found = match[0]
        if found[0] == '"':
            return _ESCAPE.sub(_doubled_if_lone, found) if "\\" in found else found
        if found.startswith("/*") and not found[2:].endswith("*/"):
            return found
        if found[0] in "/#":
            comments += 1
        return "\n".join(" " * len(line) for line in found.split("\n"))

    return _COMMENT_OR_STRING.sub(blanked, text), comments


def without_trailing_commas(text: str) -> str:
    """Returns JSON text with a space for each comma that comes just before a closing bracket."""
    return _TRAILING_COMMA_OR_STRING.sub(lambda match: " " if match[0] == "," else match[0], text)


def first_deeper_than(depth: int, text: str) -> int | None:
    """Returns the position in JSON text of the first bracket that is nested deeper than `depth`, or None.

    It is slow, so ask `depth_of` first where that can tell.
    """
    for match in _BRACKET_OR_STRING.finditer(text):
        if match[0] in "[{":
            depth -= 1
        elif match[0] in "]}":
            depth += 1
        if depth < 0:
            return match.start()
    return None


def depth_of(text: str) -> int:
    """Returns how deeply the brackets of valid JSON text nest, in a few passes that never come back to Python."""
    marks = text.encode("utf-8", "replace").replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = re.sub(rb'"[^"]*"', b"", marks.translate(_DEPTH_STEPS, _NOT_STRUCTURE).replace(b'""', b""))
    return int(np.frombuffer(marks, np.int8).cumsum(dtype=np.int32).max(initial=0))


ValuePath: TypeAlias = tuple[str | int, ...]

_END_LENGTH = 200
_QUOTED_LENGTH = 24
_SEPARATORS = re.compile(r"[\s,:]*")
_TIGHT_COMMA = re.compile(r",(?<=\d,)\d")
_UNEVEN_NUMBERS = re.compile(r"\[(?=[-\d.,\s]*?,\s)(?=[-\d.,\s]*?,\d)[-\d.,\s]*+\]")


class RepeatingObject(dict[str, Any]):
    """An object in which the key `repeated` stands twice. Reading it is an error, raised where its path is known."""

    repeated: str


def _make_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Returns the parser's pairs as a dict, or as a RepeatingObject if a key stands twice."""
    plain = dict(pairs)
    if len(plain) == len(pairs):
        return plain
    marked = RepeatingObject(plain)
    seen = set()
    for key, _ in pairs:
        if key in seen:
            marked.repeated = key
        seen.add(key)
    return marked


_DECODER = json.JSONDecoder(object_pairs_hook=_make_object, strict=False)
_SKIPPER = json.JSONDecoder(object_pairs_hook=len, strict=False)  # Finds a value's end without building it.


def format_path(path: ValuePath) -> str:
    """Returns the keys and indices that lead to a value as messages show them, as in `actors[2].location`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{to_text(step)}" for step in path).removeprefix(".")


class Source:
    """One parsed JSON text, which can tell where each of its values stands. Making one raises InputError if it is bad.

    `first_line` is for text that is a single line of a longer file.
    """

    def __init__(self, text: str, file: str, first_line: int = 1) -> None:
        self.file = file
        self.comments = 0
        self._text = text
        self.length = len(text)
        self._first_line = first_line
        self._children: dict[int, dict[str | int, int]] = {}
        containers = text.count("[") + text.count("{")
        self.size = containers + text.count(",")
        """At least the number of its values."""
        VALUES.check_in(self.size, file, first_line)
        try:
            with gc_paused():
                self.value: Any = self._parse()
        except json.JSONDecodeError as error:
            raise self._syntax_error(error) from None
        except RecursionError:
            self._check_nesting()
            raise
        except (ValueError, MemoryError):
            message = "This holds a number too long to read, or too much data. Check that it is the right file."
            raise input_error(message, file, code="syntax", line=first_line) from None
        if containers > NESTING.most and depth_of(self._text) > NESTING.most:
            self._check_nesting()
        self.doubtful_lists = self._find_doubtful_lists()
        """The text of each list of numbers that may hold a decimal comma, as [1,5, 2] does."""

    def _parse(self) -> Any:
        """Returns the text's value. If it is not strict JSON, the text is first made so, and kept in that form."""
        try:
            return _DECODER.decode(self._text)
        except json.JSONDecodeError:
            text, self.comments = without_comments(self._text)
        self._text = without_trailing_commas(text)
        return _DECODER.decode(self._text)

    def _check_nesting(self) -> None:
        position = first_deeper_than(NESTING.most, self._text)
        if position is not None:
            raise input_error(NESTING.message, self.file, code=TOO_LARGE, line=self._line_at(position))

    def _find_doubtful_lists(self) -> dict[ValuePath, str]:
        """Returns the text of each list of numbers that may hold a decimal comma, by its path."""
        text = self._text
        if text.count(",") == text.count(", ") + text.count(",\n"):  # Far quicker than the search.
            return {}
        lists = _UNEVEN_NUMBERS.finditer(text) if _TIGHT_COMMA.search(text) else ()
        starts = {match.start(): match[0] for match in lists if may_hold_decimal_comma(match[0])}
        return {path: starts[start] for path, start in self._paths_to(list(starts), (), self._skip_separators(0))}

    def _paths_to(self, wanted: list[int], path: ValuePath, start: int) -> Iterator[tuple[ValuePath, int]]:
        """Yields the path and the position of each value that starts at one of the `wanted` positions.

        Those are in ascending order. The search is within the value at `path`, which starts at `start`.
        """
        if wanted[:1] == [start]:
            yield path, start
        elif wanted:
            children = sorted(self._children_at(start).items(), key=lambda child: child[1])
            cuts = [*(bisect.bisect_left(wanted, position) for _, position in children), len(wanted)]
            for (step, position), (first, end) in zip(children, pairwise(cuts), strict=True):
                yield from self._paths_to(wanted[first:end], (*path, step), position)

    def _syntax_error(self, error: json.JSONDecodeError) -> InputError:
        """Returns the parser's error as one that says, at its line, what is likely wrong and what to do."""
        rest = self._text[error.pos :].strip()
        position = error.pos if rest else len(self._text.rstrip())
        closes_near_the_end = re.search(r"[\]}]", self._text[-_END_LENGTH:] + rest) is not None
        if not self._text.strip():
            message = "The file is empty. Check that it was saved."
        elif rest.startswith("```"):
            message = "Remove the lines of ``` that came with it from a chat or a web page."
        elif not rest or error.msg.startswith("Unterminated") or not closes_near_the_end:
            message = "The text ends before its JSON does. It may be cut short: restore the end, or close what is open."
        else:
            quoted = rest[:_QUOTED_LENGTH].splitlines()[0]
            message = f"Not valid JSON at column {error.colno}, near {quoted!r}. {self._syntax_advice(error, rest)}"
        return input_error(message, self.file, code="syntax", line=self._line_at(position))

    def _syntax_advice(self, error: json.JSONDecodeError, rest: str) -> str:
        """Returns what to do about a syntax error, given the text that follows it."""
        if error.pos and _TIGHT_COMMA.match(self._text, error.pos - 1):
            return DECIMAL_COMMA.strip()
        if rest.startswith("/*"):
            return "Close this comment with */."
        if error.msg.startswith("Extra data"):
            return "Remove what follows the closing bracket, or look for one bracket too many above."
        if rest[0] in "'“”‘’" or "property name" in error.msg:  # noqa: RUF001
            return 'Write keys and text in straight double quotes ("), and numbers with a decimal point.'
        return "Look for a missing comma, quote or bracket here or just before."

    @cached_property
    def _line_ends(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self._text)]

    def _line_at(self, position: int) -> int:
        return self._first_line + bisect.bisect_left(self._line_ends, position)

    def _skip_separators(self, position: int) -> int:
        """Returns the first position from `position` on that has no white space, comma or colon."""
        match = _SEPARATORS.match(self._text, position)
        return match.end() if match else position

    def _children_at(self, start: int) -> dict[str | int, int]:
        """Returns where each child of the object or list at `start` begins, by its key or index."""
        if start not in self._children:
            children = self._children[start] = {}
            position = self._skip_separators(start + 1)
            while self._text[start] in "[{" and self._text[position] not in "]}":
                key: str | int = len(children)
                if self._text[start] == "{":
                    key, position = _DECODER.raw_decode(self._text, position)
                    position = self._skip_separators(position)
                children[key] = position
                position = self._skip_separators(_SKIPPER.raw_decode(self._text, position)[1])
        return self._children[start]

    def _position_of(self, path: ValuePath) -> int:
        """Returns where the value at a path starts in the text. A step that is not there is passed over."""
        position = self._skip_separators(0)
        for step in path:
            position = self._children_at(position).get(step, position)
        return position

    def line_of(self, path: ValuePath) -> int:
        """Returns the line on which the value at a path starts.

        It is found only when asked for, so that a sound file pays nothing.
        """
        return self._line_at(self._position_of(path))

    @property
    def has_true_positions(self) -> bool:
        """Returns whether `span_of` holds for the original text, which it does unless a backslash was doubled."""
        return len(self._text) == self.length

    def span_of(self, path: ValuePath) -> tuple[int, int]:
        """Returns the positions in the text at which the value at a path starts and ends, as for a slice."""
        start = self._position_of(path)
        return start, _SKIPPER.raw_decode(self._text, start)[1]
