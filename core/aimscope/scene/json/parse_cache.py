"""Lets a reading of a scene skip values that were read before, and still give the same warnings."""

import marshal
from collections.abc import Callable, Hashable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from aimscope.files.nodes import Node

T = TypeVar("T")

_MARSHAL_VERSION = 2
"""The last that does not record which objects are shared, so that equal values give equal bytes."""


def _fingerprint(value: Any) -> bytes | None:
    """Returns bytes that are equal for equal JSON, or None if it repeats a key. `==` would not tell 1 from true."""
    try:
        return marshal.dumps(value, _MARSHAL_VERSION)
    except ValueError:
        return None


class CacheEntry(NamedTuple):
    """What reading one JSON value gave."""

    value: Any
    """Held so that no other value can take its id."""
    result: Any
    once_keys: tuple[Hashable, ...]
    """The keys that reading it asked about."""
    had_findings: bool


class OnceKeys:
    """What one reading does only for the first to need it, such as warning that an asset has no size."""

    def __init__(self) -> None:
        self.settled: set[Hashable] = set()
        """Each key that this reading has asked about."""
        self.raised: list[Hashable] = []
        """The keys that were asked about while the current value was read."""

    def is_new(self, key: Hashable) -> bool:
        """Returns True the first time that this reading asks about a key, and False from then on."""
        self.raised.append(key)
        if key in self.settled:
            return False
        self.settled.add(key)
        return True

    def read(self, node: Node, read: Callable[[Node], object], previous: CacheEntry | None) -> CacheEntry:
        """Calls `read` on a node, and returns its result with the keys that it asked about and whether it warned.

        `previous` is the entry of the identical value in the previous reading. Its result is always kept, and `read`
        is then called only if it may give findings.
        """
        # Findings name their line, which may have moved, and another value may now be the first with a key.
        if (
            previous
            and not (previous.had_findings or node.has_doubtful_text)
            and self.settled.issuperset(previous.once_keys)
        ):
            return previous
        findings_before = len(node.findings)
        self.raised = []
        result = read(node)
        if previous:
            result = previous.result
        return CacheEntry(node.value, result, tuple(self.raised), len(node.findings) > findings_before)


class IdentityCache(Generic[T]):
    """The results of one reading by the identity of their JSON values, taken from the previous reading if it has them.

    `previous` is never changed, so threads may share it.
    """

    def __init__(self, once_keys: OnceKeys, previous: Mapping[Hashable, CacheEntry]) -> None:
        self._once_keys = once_keys
        self._previous = previous
        self.kept: dict[Hashable, CacheEntry] = {}
        """The entries that this reading used, which are the next one's `previous`."""

    def read(self, node: Node, read: Callable[[Node], T], context: Hashable) -> T:
        """Returns `read(node)`, or the previous reading's result for the identical value and an equal `context`.

        `context` is whatever else the result depends on.
        """
        key = (id(node.value), context)
        entry = self._once_keys.read(node, read, self._previous.get(key))
        self.kept[key] = entry
        result: T = entry.result
        return result


class Interner(Generic[T]):
    """The results of one reading by the content of their JSON values: a level has the same table a thousand times."""

    def __init__(self, once_keys: OnceKeys) -> None:
        self._once_keys = once_keys
        self._known: dict[Hashable, tuple[T, tuple[Hashable, ...]]] = {}

    def read(self, node: Node, read: Callable[[Node], T], context: Hashable = None) -> T:
        """Returns `read(node)`, or the result that an equal value with an equal `context` has given in this reading.

        `context` is whatever else the result depends on. A value that gives findings is read each time.
        """
        fingerprint = _fingerprint(node.value)
        if fingerprint is None:
            return read(node)
        key = (fingerprint, context)
        known = self._known.get(key)
        if known and not node.has_doubtful_text:
            result, raised = known
            self._once_keys.raised += raised
            return result
        findings_before = len(node.findings)
        raised_before = len(self._once_keys.raised)
        result = read(node)
        if len(node.findings) == findings_before:
            self._known[key] = (result, tuple(self._once_keys.raised[raised_before:]))
        return result


def is_unchanged(old: Any, new: Any) -> bool:
    """Returns whether two JSON values are the same object, or equal in content, in types and in the order of keys.

    Two objects that repeat a key never count as equal.
    """
    if old is new:
        return True
    fingerprint = _fingerprint(old)
    return fingerprint is not None and fingerprint == _fingerprint(new)
