"""A JSON value that knows where it stands, so that whatever reads it can report the file, line and path."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, overload

from aimscope.reading.diagnostics import Diagnostic, InputError, Severity, suggest
from aimscope.reading.files import read_text
from aimscope.reading.source import RepeatingObject, Source, ValuePath, format_path
from aimscope.reading.values import show, to_number, to_text

T = TypeVar("T")


def match_name(written: str, names: Collection[str]) -> str | None:
    """The name as it is spelled in `names`: an exact match first, then one in another letter case."""
    if written in names:
        return written
    folded = written.strip().casefold()
    return next((name for name in names if name.casefold() == folded), None)


@cache
def _spellings(keys: tuple[str, ...]) -> dict[str, str]:
    return {key.casefold(): key for key in keys}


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
        source = Source(read_text(path), str(path))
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

    def error(self, message: str, code: str = "bad-value") -> InputError:
        return InputError(self.diagnostic("error", code, message))

    def warn(self, code: str, message: str) -> None:
        self.findings.append(self.diagnostic("warning", code, message))

    def note_error(self, code: str, message: str) -> None:
        """An error that reading can go on after."""
        self.findings.append(self.diagnostic("error", code, message))

    @contextmanager
    def tolerating(self) -> Iterator[None]:
        """Turns an error into a finding, and goes on after the block."""
        try:
            yield
        except InputError as error:
            self.findings.append(error.diagnostic)

    def read(self, convert: Callable[[Any], T]) -> T:
        try:
            return convert(self.value)
        except ValueError as error:
            raise self.error(str(error)) from None

    def text(self) -> str:
        return self.read(to_text)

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

    def items(self) -> list["Node"]:
        if not isinstance(self.value, list):
            raise self.error(f"Expected a list in [ ], found {show(self.value)}.")
        return [self.child(i) for i in range(len(self.value))]

    def one_or_more(self) -> list["Node"]:
        """The items of a list, where a lone item may stand without brackets."""
        return self.items() if isinstance(self.value, list) else [self]

    def tags(self) -> tuple[str, ...]:
        """A list, or comma-separated text."""
        return tuple(tag.strip() for item in self.one_or_more() for tag in item.text().split(",") if tag.strip())

    def entries(self) -> Iterator[tuple[str, "Node"]]:
        if not isinstance(self.value, dict):
            raise self.error(f"Expected an object in {{ }}, found {show(self.value)}.")
        if isinstance(self.value, RepeatingObject):
            raise self.child(self.value.repeated).repeated_key()
        return ((to_text(key), self.child(key)) for key in self.value)

    def repeated_key(self) -> InputError:
        return self.error(f'The key "{self.path[-1]}" is given twice. Keep one of them.', "duplicate-key")

    def fields(self, *keys: str, strict: bool = False, passing_over: Collection[str] = ()) -> "Fields":
        """The object's values, by keys in any letter case. An unknown key is a warning, or an error if `strict`."""
        spellings = _spellings(keys)
        found: dict[str, Node] = {}
        for written, node in self.entries():
            key = spellings.get(written.strip().casefold())
            if key is None and strict:
                raise node.error(f'Unknown key "{written}". {suggest(written, keys)}', "unknown-key")
            if key is None:
                if written != "$schema" and written not in passing_over:
                    node.warn("unknown-key", f'Unknown key "{written}" is ignored. {suggest(written, keys)}')
            elif key in found:
                raise node.repeated_key()
            else:
                found[key] = node
        return Fields(self, found)


class Fields:
    """The known keys of one object. A null counts as left out, except in `given`."""

    __slots__ = ("given", "node")

    def __init__(self, node: Node, given: dict[str, Node]) -> None:
        self.node = node
        self.given = given

    def get(self, key: str) -> Node | None:
        node = self.given.get(key)
        return None if node is None or node.value is None else node

    def require(self, key: str) -> Node:
        if (node := self.get(key)) is None:
            raise self.node.error(f'"{key}" is missing. Add it here.', "missing-key")
        return node

    @overload
    def read(self, key: str, convert: Callable[[Any], T], default: None) -> T | None: ...
    @overload
    def read(self, key: str, convert: Callable[[Any], T], default: T) -> T: ...
    def read(self, key: str, convert: Callable[[Any], T], default: T | None) -> T | None:
        node = self.get(key)
        return default if node is None else node.read(convert)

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
        return [key for key in keys if self.get(key) is not None]
