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

from aimscope.reading.diagnostics import InputError, input_error
from aimscope.reading.gc_pause import gc_paused
from aimscope.reading.json_text import depth_of, first_deeper_than, without_comments, without_trailing_commas
from aimscope.reading.limits import NESTING, TOO_LARGE, VALUES
from aimscope.reading.values import DECIMAL_COMMA, may_hold_decimal_comma, to_text

ValuePath: TypeAlias = tuple[str | int, ...]

_SEPARATORS = re.compile(r"[\s,:]*")
_TIGHT_COMMA = re.compile(r",(?<=\d,)\d")
_UNEVEN_NUMBERS = re.compile(r"\[(?=[-\d.,\s]*?,\s)(?=[-\d.,\s]*?,\d)[-\d.,\s]*+\]")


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
_SKIPPER = json.JSONDecoder(object_pairs_hook=len, strict=False)  # Finds a value's end without building it.


def format_path(path: ValuePath) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{to_text(step)}" for step in path).removeprefix(".")


class Source:
    """One parsed text. `first_line` is for text that is a single line of a longer file."""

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
        try:
            return _DECODER.decode(self._text)
        except json.JSONDecodeError:
            text, self.comments = without_comments(self._text)
        self._text = without_trailing_commas(text)
        return _DECODER.decode(self._text)

    def _check_nesting(self) -> None:
        if (position := first_deeper_than(NESTING.most, self._text)) is not None:
            raise input_error(NESTING.message, self.file, code=TOO_LARGE, line=self._line_at(position))

    def _find_doubtful_lists(self) -> dict[ValuePath, str]:
        text = self._text
        if text.count(",") == text.count(", ") + text.count(",\n"):  # Far quicker than the search.
            return {}
        lists = _UNEVEN_NUMBERS.finditer(text) if _TIGHT_COMMA.search(text) else ()
        starts = {match.start(): match[0] for match in lists if may_hold_decimal_comma(match[0])}
        return {path: starts[start] for path, start in self._leading_to(list(starts), (), self._skip(0))}

    def _leading_to(self, wanted: list[int], path: ValuePath, start: int) -> Iterator[tuple[ValuePath, int]]:
        """The path of each value that starts at one of the `wanted` positions, which are in order."""
        if wanted[:1] == [start]:
            yield path, start
        elif wanted:
            children = sorted(self._children_at(start).items(), key=lambda child: child[1])
            cuts = [*(bisect.bisect_left(wanted, position) for _, position in children), len(wanted)]
            for (step, position), (first, end) in zip(children, pairwise(cuts), strict=True):
                yield from self._leading_to(wanted[first:end], (*path, step), position)

    def _syntax_error(self, error: json.JSONDecodeError) -> InputError:
        rest = self._text[error.pos :].strip()
        position = error.pos if rest else len(self._text.rstrip())
        if not self._text.strip():
            message = "The file is empty. Check that it was saved."
        elif rest.startswith("```"):
            message = "Remove the lines of ``` that came with it from a chat or a web page."
        elif not rest or error.msg.startswith("Unterminated") or not re.search(r"[\]}]", self._text[-200:] + rest):
            message = "The text ends before its JSON does. It may be cut short: restore the end, or close what is open."
        else:
            if error.pos and _TIGHT_COMMA.match(self._text, error.pos - 1):
                advice = DECIMAL_COMMA.strip()
            elif rest.startswith("/*"):
                advice = "Close this comment with */."
            elif error.msg.startswith("Extra data"):
                advice = "Remove what follows the closing bracket, or look for one bracket too many above."
            elif rest[0] in "'“”‘’" or "property name" in error.msg:  # noqa: RUF001
                advice = 'Write keys and text in straight double quotes ("), and numbers with a decimal point.'
            else:
                advice = "Look for a missing comma, quote or bracket here or just before."
            message = f"Not valid JSON at column {error.colno}, near {rest[:24].splitlines()[0]!r}. {advice}"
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
                position = self._skip(_SKIPPER.raw_decode(self._text, position)[1])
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
        return len(self._text) == self.length

    def span_of(self, path: ValuePath) -> tuple[int, int]:
        start = self._position_of(path)
        return start, _SKIPPER.raw_decode(self._text, start)[1]
