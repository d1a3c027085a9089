"""A JSON value that knows where it stands, so that whatever reads it can report the file, line and path."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, overload

from aimscope.reading.diagnostics import Diagnostic, InputError, Severity
from aimscope.reading.files import read_text
from aimscope.reading.limits import ENTRIES, TOO_LARGE, WARNINGS, Limit, PastLimitError
from aimscope.reading.name_match import match_name as match_name
from aimscope.reading.name_match import suggest
from aimscope.reading.source import RepeatingObject, Source, ValuePath, format_path
from aimscope.reading.values import DECIMAL_COMMA, may_hold_decimal_comma, show, to_number, to_text

T = TypeVar("T")


@lru_cache(maxsize=256)
def _spellings(keys: tuple[str, ...]) -> dict[str, str]:
    return {key.casefold(): key for key in keys}


@lru_cache(maxsize=1024)  # A level's objects have only a few sets of keys among them.
def _if_all_known(keys: tuple[str, ...], written: tuple[str, ...]) -> dict[str, str] | None:
    spellings = _spellings(keys)
    found = {key: each for each in written if (key := spellings.get(each.casefold()))}
    return found if len(found) == len(written) else None


class Node:
    """`origin` is the parsed file, or the name of an argument. Warnings collect in `findings`."""

    __slots__ = ("findings", "origin", "path", "value")

    def __init__(
        self, value: Any, origin: Source | str, findings: list[Diagnostic] | None = None, path: ValuePath = ()
    ) -> None:
        self.value = value
        self.origin = origin
        self.findings = [] if findings is None else findings
        self.path = path

    @staticmethod
    def from_file(path: Path) -> "Node":
        return Node.from_source(Source(read_text(path), str(path)))

    @staticmethod
    def from_source(source: Source) -> "Node":
        return Node(source.value, source)

    def child(self, step: str | int) -> "Node":
        return Node(self.value[step], self.origin, self.findings, (*self.path, step))

    def reporting_to(self, findings: list[Diagnostic]) -> "Node":
        return Node(self.value, self.origin, findings, self.path)

    def diagnostic(self, severity: Severity, code: str, message: str) -> Diagnostic:
        path = format_path(self.path)
        if isinstance(self.origin, str):
            return Diagnostic(severity, code, message, self.origin, None, path)
        return Diagnostic(severity, code, message, self.origin.file, self.origin.line_of(self.path), path)

    @property
    def written_path(self) -> str:
        return format_path(self.path)

    @property
    def file(self) -> str:
        return self.origin if isinstance(self.origin, str) else self.origin.file

    @property
    def place(self) -> str:
        return self.diagnostic("error", "", "").place

    @property
    def has_doubtful_text(self) -> bool:
        """Whether its file's text can cause a warning that the values alone would not."""
        return not isinstance(self.origin, str) and bool(self.origin.doubtful_lists)

    def error(self, message: str, code: str = "bad-value") -> InputError:
        return InputError(self.diagnostic("error", code, message))

    def warn(self, code: str, message: str) -> None:
        self.within(WARNINGS, len(self.findings) + 1)
        self.findings.append(self.diagnostic("warning", code, message))

    def note_error(self, code: str, message: str) -> None:
        """An error that reading can go on after."""
        self.findings.append(self.diagnostic("error", code, message))

    def within(self, limit: Limit, count: float) -> None:
        if count > limit.most:
            raise self.error(limit.message, TOO_LARGE)

    @contextmanager
    def tolerating(self) -> Iterator[None]:
        """Turns an error into a finding, and goes on after the block."""
        try:
            yield
        except InputError as error:
            self.findings.append(error.diagnostic)

    def read(self, convert: Callable[[Any], T]) -> T:
        value = self.value
        try:
            result = convert(value)
        except ValueError as error:
            raise self.error(str(error), TOO_LARGE if isinstance(error, PastLimitError) else "bad-value") from None
        if isinstance(value, dict):
            self._warn_of_repeats()
        elif type(result) is tuple and (type(value) is str or self.has_doubtful_text):
            self._warn_of_decimal_comma()
        return result

    def _warn_of_repeats(self) -> None:
        if isinstance(self.value, RepeatingObject):
            message = f"The key {show(self.value.repeated)} is given twice, and the last one is used. Keep one of them."
            self.warn("duplicate-key", message)
        seen: dict[str, str] = {}
        for key in self.value:
            if (first := seen.setdefault(to_text(key).strip().casefold(), key)) != key:
                message = f"The key {show(first)} is given again as {show(key)}. Keep one of them, or rename one."
                self.child(key).warn("duplicate-key", message)

    def _warn_of_decimal_comma(self) -> None:
        if isinstance(self.value, str):
            written = self.value if may_hold_decimal_comma(self.value) else None
        else:
            written = None if isinstance(self.origin, str) else self.origin.doubtful_lists.get(self.path)
        if written:
            message = f"Each comma in {' '.join(written.split())} is read as parting two numbers.{DECIMAL_COMMA}"
            self.warn("decimal-comma", f"{message} If not, space the numbers evenly.")

    def text(self) -> str:
        return self.value if type(self.value) is str and self.value.isascii() else self.read(to_text)

    def non_negative(self) -> float:
        if (number := self.read(to_number)) < 0:
            raise self.error(f"Expected 0 or more, found {show(self.value)}.")
        return number

    def choice(self, names: Collection[str], what: str, code: str = "bad-value", written: str | None = None) -> str:
        """One of `names`: this value, or `written` if that is only a part of it."""
        written = self.text() if written is None else written
        if (name := match_name(written, names)) is None:
            raise self.error(f'There is no {what} "{written}". {suggest(written, names)}', code)
        return name

    def list_value(self) -> list[Any]:
        if not isinstance(self.value, list):
            raise self.error(f"Expected a list in [ ], found {show(self.value)}.")
        self.within(ENTRIES, len(self.value))
        return self.value

    def items(self) -> list["Node"]:
        return [Node(item, self.origin, self.findings, (*self.path, i)) for i, item in enumerate(self.list_value())]

    def one_or_more(self) -> list["Node"]:
        """The items of a list, where a lone item may stand without brackets."""
        return self.items() if isinstance(self.value, list) else [self]

    def tags(self) -> tuple[str, ...]:
        """A list, or comma-separated text."""
        return tuple(tag.strip() for item in self.one_or_more() for tag in item.text().split(",") if tag.strip())

    def written_keys(self) -> Collection[str]:
        if not isinstance(self.value, dict):
            raise self.error(f"Expected an object in {{ }}, found {show(self.value)}.")
        if isinstance(self.value, RepeatingObject):
            raise self.child(self.value.repeated).repeated_key()
        self.within(ENTRIES, len(self.value))
        return self.value

    def entries(self) -> Iterator[tuple[str, "Node"]]:
        """Keys that differ only in letter case are a warning, unless the caller has refused them by the end."""
        yield from ((to_text(key), self.child(key)) for key in self.written_keys())
        self._warn_of_repeats()

    def repeated_key(self) -> InputError:
        return self.error(f'The key "{to_text(self.path[-1])}" is given twice. Keep one of them.', "duplicate-key")

    def fields(self, *keys: str, strict: bool = False, passing_over: Collection[str] = ()) -> "Fields":
        """The object's values, by keys in any letter case. An unknown key is a warning, or an error if `strict`."""
        value = self.value
        if type(value) is dict and len(value) <= len(keys) and (known := _if_all_known(keys, tuple(value))):
            return Fields(self, known)
        spellings = _spellings(keys)
        found: dict[str, str] = {}
        for raw in self.written_keys():
            written = to_text(raw)
            if (key := spellings.get(written.strip().casefold())) in found:
                raise self.child(raw).repeated_key()
            if key is not None:
                found[key] = raw
            elif strict:
                raise self.child(raw).error(f'Unknown key "{written}". {suggest(written, keys)}', "unknown-key")
            elif written != "$schema" and written not in passing_over:
                self.child(raw).warn("unknown-key", f'Unknown key "{written}" is ignored. {suggest(written, keys)}')
        return Fields(self, found)


class Fields:
    """The known keys of one object. A null counts as left out, except in `given`."""

    __slots__ = ("_written", "node")

    def __init__(self, node: Node, written: Mapping[str, str]) -> None:
        """`written` has each key as the object spells it."""
        self.node = node
        self._written = written

    @property
    def given(self) -> dict[str, Node]:
        return {key: self.node.child(written) for key, written in self._written.items()}

    def get(self, key: str) -> Node | None:
        node = self.node
        if (written := self._written.get(key)) is None or (value := node.value[written]) is None:
            return None
        return Node(value, node.origin, node.findings, (*node.path, written))

    def require(self, key: str) -> Node:
        if (node := self.get(key)) is None:
            raise self.node.error(f'"{key}" is missing. Add it here.', "missing-key")
        return node

    @overload
    def read(self, key: str, convert: Callable[[Any], T], default: None) -> T | None: ...
    @overload
    def read(self, key: str, convert: Callable[[Any], T], default: T) -> T: ...
    def read(self, key: str, convert: Callable[[Any], T], default: T | None) -> T | None:
        node = self.node
        if (written := self._written.get(key)) is None or (value := node.value[written]) is None:
            return default
        if type(value) is list and not node.has_doubtful_text:  # The usual case needs no Node of its own.
            try:
                return convert(value)
            except ValueError:
                pass
        return node.child(written).read(convert)

    def tolerate(self, key: str, convert: Callable[[Any], T], default: T) -> T:
        """As `read`, but a value that cannot be read is a finding, and gives the default."""
        try:
            return self.read(key, convert, default)
        except InputError as error:
            self.node.findings.append(error.diagnostic)
            return default

    def items(self, key: str) -> list[Node]:
        node = self.get(key)
        return [] if node is None else node.items()

    def among(self, keys: Iterable[str]) -> list[str]:
        written, value = self._written, self.node.value
        return [key for key in keys if key in written and value[written[key]] is not None]
