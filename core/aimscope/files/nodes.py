"""A JSON value that knows where it stands, so that whatever reads it can report the file, line and path."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, overload

from aimscope.files.diagnostics import Diagnostic, InputError, Severity
from aimscope.files.limits import ENTRIES, TOO_LARGE, WARNINGS, Limit, PastLimitError
from aimscope.files.name_match import match_name as match_name
from aimscope.files.name_match import suggest
from aimscope.files.reading import read_text
from aimscope.files.source import RepeatingObject, Source, ValuePath, format_path
from aimscope.files.values import DECIMAL_COMMA, may_hold_decimal_comma, show, to_number, to_text

T = TypeVar("T")


@lru_cache(maxsize=256)
def _spellings(keys: tuple[str, ...]) -> dict[str, str]:
    """Returns each key under its case-folded spelling."""
    return {key.casefold(): key for key in keys}


@lru_cache(maxsize=1024)  # A level's objects have only a few sets of keys among them.
def _if_all_known(keys: tuple[str, ...], written: tuple[str, ...]) -> dict[str, str] | None:
    """Returns how each of `keys` is spelled in `written`, or None if a written key is unknown or given twice."""
    spellings = _spellings(keys)
    found = {}
    for spelling in written:
        if key := spellings.get(spelling.casefold()):
            found[key] = spelling
    return found if len(found) == len(written) else None


class Node:
    """One JSON value with its place in a file, which reads it as a type and reports what is wrong with it.

    `origin` is the parsed file, or the name of an argument. Diagnostics that do not stop the reading collect in one
    list, which a node shares with its children. The methods that read raise InputError.
    """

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
        """Reads and parses a JSON file, and returns the node of its outermost value. Raises InputError."""
        return Node.from_source(Source(read_text(path), str(path)))

    @staticmethod
    def from_source(source: Source) -> "Node":
        """Returns the node of the outermost value of a parsed text."""
        return Node(source.value, source)

    def child(self, step: str | int) -> "Node":
        """Returns the node of the value under an exact key of this object, or at an index of this list."""
        return Node(self.value[step], self.origin, self.findings, (*self.path, step))

    def reporting_to(self, findings: list[Diagnostic]) -> "Node":
        """Returns a copy of this node whose warnings and noted errors go to the given list."""
        return Node(self.value, self.origin, findings, self.path)

    def diagnostic(self, severity: Severity, code: str, message: str) -> Diagnostic:
        """Returns a diagnostic with this value's file, line and path, without recording it."""
        path = format_path(self.path)
        if isinstance(self.origin, str):
            return Diagnostic(severity, code, message, self.origin, None, path)
        return Diagnostic(severity, code, message, self.origin.file, self.origin.line_of(self.path), path)

    @property
    def written_path(self) -> str:
        """Returns the path to this value as messages show it, as in `actors[2].location`."""
        return format_path(self.path)

    @property
    def file(self) -> str:
        """Returns the name of the file, or of the argument, that this value came from."""
        return self.origin if isinstance(self.origin, str) else self.origin.file

    @property
    def place(self) -> str:
        """Returns where this value stands as `file:line`, or the name of the argument that it came from."""
        return self.diagnostic("error", "", "").place

    @property
    def has_doubtful_text(self) -> bool:
        """Returns whether this value's file has a list of numbers that may hold a decimal comma.

        Such text can cause a warning that the values alone would not.
        """
        return not isinstance(self.origin, str) and bool(self.origin.doubtful_lists)

    def error(self, message: str, code: str = "bad-value") -> InputError:
        """Returns, for the caller to raise, an InputError at this value's place."""
        return InputError(self.diagnostic("error", code, message))

    def warn(self, code: str, message: str) -> None:
        """Records a warning at this value's place. Raises InputError once there are too many."""
        self.within(WARNINGS, len(self.findings) + 1)
        self.findings.append(self.diagnostic("warning", code, message))

    def note_error(self, code: str, message: str) -> None:
        """Records an error at this value's place without raising it, so that reading goes on."""
        self.findings.append(self.diagnostic("error", code, message))

    def within(self, limit: Limit, count: float) -> None:
        """Raises InputError at this value's place if `count` is above the limit."""
        if count > limit.most:
            raise self.error(limit.message, TOO_LARGE)

    @contextmanager
    def tolerating(self) -> Iterator[None]:
        """Records an InputError from the `with` block as a diagnostic, and goes on after the block."""
        try:
            yield
        except InputError as error:
            self.findings.append(error.diagnostic)

    def read(self, convert: Callable[[Any], T]) -> T:
        """Returns `convert(value)`, and turns its ValueError into an InputError at this value's place.

        It also warns of repeated keys, and of commas that may be decimal marks.
        """
        value = self.value
        try:
            result = convert(value)
        except ValueError as error:
            code = TOO_LARGE if isinstance(error, PastLimitError) else "bad-value"
            raise self.error(str(error), code) from None
        if isinstance(value, dict):
            self._warn_of_repeats()
        elif type(result) is tuple and (type(value) is str or self.has_doubtful_text):
            self._warn_of_decimal_comma()
        return result

    def _warn_of_repeats(self) -> None:
        """Warns of each key of this object that is given twice, exactly or in another letter case."""
        if isinstance(self.value, RepeatingObject):
            message = f"The key {show(self.value.repeated)} is given twice, and the last one is used. Keep one of them."
            self.warn("duplicate-key", message)
        seen: dict[str, str] = {}
        for key in self.value:
            first = seen.setdefault(to_text(key).strip().casefold(), key)
            if first != key:
                message = f"The key {show(first)} is given again as {show(key)}. Keep one of them, or rename one."
                self.child(key).warn("duplicate-key", message)

    def _warn_of_decimal_comma(self) -> None:
        """Warns if this vector is written so that one of its commas may be meant as a decimal mark."""
        written = None
        if isinstance(self.value, str):
            if may_hold_decimal_comma(self.value):
                written = self.value
        elif not isinstance(self.origin, str):
            written = self.origin.doubtful_lists.get(self.path)
        if written:
            message = f"Each comma in {' '.join(written.split())} is read as parting two numbers.{DECIMAL_COMMA}"
            self.warn("decimal-comma", f"{message} If not, space the numbers evenly.")

    def text(self) -> str:
        """Returns this value as text. Raises InputError unless it is text or a whole number."""
        return self.value if type(self.value) is str and self.value.isascii() else self.read(to_text)

    def non_negative(self) -> float:
        """Returns this value as a number. Raises InputError unless it is 0 or more."""
        number = self.read(to_number)
        if number < 0:
            raise self.error(f"Expected 0 or more, found {show(self.value)}.")
        return number

    def choice(self, names: Collection[str], what: str, code: str = "bad-value", written: str | None = None) -> str:
        """Returns the one of `names` that this value spells in any letter case, or raises InputError with a suggestion.

        `what` says in the message what the names are of. `written` is matched in place of the value if it is given.
        """
        written = self.text() if written is None else written
        name = match_name(written, names)
        if name is None:
            raise self.error(f'There is no {what} "{written}". {suggest(written, names)}', code)
        return name

    def list_value(self) -> list[Any]:
        """Returns this value as a plain list. Raises InputError if it is no list, or too long."""
        if not isinstance(self.value, list):
            raise self.error(f"Expected a list in [ ], found {show(self.value)}.")
        self.within(ENTRIES, len(self.value))
        return self.value

    def items(self) -> list["Node"]:
        """Returns a node for each item of this list. Raises InputError if it is no list."""
        return [Node(item, self.origin, self.findings, (*self.path, i)) for i, item in enumerate(self.list_value())]

    def one_or_more(self) -> list["Node"]:
        """Returns a node for each item of this list, or only this node if its value is no list."""
        return self.items() if isinstance(self.value, list) else [self]

    def tags(self) -> tuple[str, ...]:
        """Returns the trimmed, non-empty tags in this value, which is comma-separated text or a list of such texts."""
        tags: list[str] = []
        for item in self.one_or_more():
            tags += [tag.strip() for tag in item.text().split(",")]
        return tuple(tag for tag in tags if tag)

    def written_keys(self) -> Collection[str]:
        """Returns this object's keys as they are spelled. Raises InputError if it is no object or repeats a key."""
        if not isinstance(self.value, dict):
            raise self.error(f"Expected an object in {{ }}, found {show(self.value)}.")
        if isinstance(self.value, RepeatingObject):
            raise self.child(self.value.repeated).repeated_key()
        self.within(ENTRIES, len(self.value))
        return self.value

    def entries(self) -> Iterator[tuple[str, "Node"]]:
        """Yields each key of this object with the node of its value.

        At the end it warns of keys that differ only in letter case, unless the caller has refused them by then.
        """
        yield from ((to_text(key), self.child(key)) for key in self.written_keys())
        self._warn_of_repeats()

    def repeated_key(self) -> InputError:
        """Returns, for the caller to raise, the error that this value's key is given twice."""
        return self.error(f'The key "{to_text(self.path[-1])}" is given twice. Keep one of them.', "duplicate-key")

    def fields(self, *keys: str, strict: bool = False, passing_over: Collection[str] = ()) -> "Fields":
        """Returns this object's values under the given `keys`, which it may spell in any letter case.

        An unknown key is an error if `strict`, and otherwise a warning unless it is among `passing_over`.
        """
        value = self.value
        if type(value) is dict and len(value) <= len(keys):
            known = _if_all_known(keys, tuple(value))
            if known:
                return Fields(self, known)
        spellings = _spellings(keys)
        found: dict[str, str] = {}
        for raw in self.written_keys():
            written = to_text(raw)
            key = spellings.get(written.strip().casefold())
            if key in found:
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
        """Takes in `written` how the object spells each known key that it has."""
        self.node = node
        self._written = written

    @property
    def given(self) -> dict[str, Node]:
        """Returns the node of each known key that the object has, even if its value is null."""
        return {key: self.node.child(written) for key, written in self._written.items()}

    def get(self, key: str) -> Node | None:
        """Returns the node of a key's value, or None if the key is missing or null."""
        node = self.node
        written = self._written.get(key)
        if written is None:
            return None
        value = node.value[written]
        if value is None:
            return None
        return Node(value, node.origin, node.findings, (*node.path, written))

    def require(self, key: str) -> Node:
        """Returns the node of a key's value. Raises InputError if the key is missing or null."""
        node = self.get(key)
        if node is None:
            raise self.node.error(f'"{key}" is missing. Add it here.', "missing-key")
        return node

    @overload
    def read(self, key: str, convert: Callable[[Any], T], default: None) -> T | None: ...
    @overload
    def read(self, key: str, convert: Callable[[Any], T], default: T) -> T: ...
    def read(self, key: str, convert: Callable[[Any], T], default: T | None) -> T | None:
        """Returns a key's value through `convert`, or `default` if it is missing or null.

        Raises InputError if it is bad.
        """
        node = self.node
        written = self._written.get(key)
        if written is None:
            return default
        value = node.value[written]
        if value is None:
            return default
        if type(value) is list and not node.has_doubtful_text:  # The usual case needs no Node of its own.
            try:
                return convert(value)
            except ValueError:
                pass
        return node.child(written).read(convert)

    def tolerate(self, key: str, convert: Callable[[Any], T], default: T) -> T:
        """Returns a key's value through `convert`, or `default` if it is missing or bad. A bad one is recorded."""
        try:
            return self.read(key, convert, default)
        except InputError as error:
            self.node.findings.append(error.diagnostic)
            return default

    def items(self, key: str) -> list[Node]:
        """Returns a node for each item of the list under a key, or none if the key is missing or null."""
        node = self.get(key)
        return [] if node is None else node.items()

    def among(self, keys: Iterable[str]) -> list[str]:
        """Returns those of `keys` that the object gives a value other than null, in the order of `keys`."""
        written = self._written
        value = self.node.value
        return [key for key in keys if key in written and value[written[key]] is not None]
