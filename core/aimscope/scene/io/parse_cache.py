"""Lets a reading of a scene skip values that were read before, and still give the same warnings."""

import marshal
from collections.abc import Callable, Hashable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from aimscope.reading.nodes import Node

T = TypeVar("T")


def _fingerprint(value: Any) -> bytes | None:
    """Equal for equal JSON. Python's own equality would not tell 1 from true."""
    try:
        return marshal.dumps(value, 2)
    except ValueError:  # It holds a repeated key.
        return None


class CacheEntry(NamedTuple):
    """What reading one JSON value gave."""

    value: Any
    """Held so that no other value can take its id."""
    result: Any
    once_keys: tuple[Hashable, ...]
    had_findings: bool


class OnceKeys:
    """What one reading does only for the first to need it, such as warning that an asset has no size."""

    def __init__(self) -> None:
        self.settled: set[Hashable] = set()
        self.raised: list[Hashable] = []

    def is_new(self, key: Hashable) -> bool:
        self.raised.append(key)
        if key in self.settled:
            return False
        self.settled.add(key)
        return True

    def read(self, node: Node, read: Callable[[Node], object], earlier: CacheEntry | None) -> CacheEntry:
        """`earlier` is of the identical value. Its result is kept, but it is read again if it may give findings."""
        # Findings name their place, which may have moved, and another value may now be the first with a key.
        if (
            earlier
            and not (earlier.had_findings or node.has_doubtful_text)
            and self.settled.issuperset(earlier.once_keys)
        ):
            return earlier
        findings, self.raised = len(node.findings), []
        result = read(node)
        return CacheEntry(
            node.value, earlier.result if earlier else result, tuple(self.raised), len(node.findings) > findings
        )


class IdentityCache(Generic[T]):
    """Gives the earlier result for the identical JSON value. `earlier` is never changed, so threads may share it."""

    def __init__(self, once_keys: OnceKeys, earlier: Mapping[Hashable, CacheEntry]) -> None:
        self._once_keys = once_keys
        self._earlier = earlier
        self.kept: dict[Hashable, CacheEntry] = {}

    def read(self, node: Node, read: Callable[[Node], T], context: Hashable) -> T:
        """`context` is whatever else the result depends on."""
        key = (id(node.value), context)
        self.kept[key] = entry = self._once_keys.read(node, read, self._earlier.get(key))
        kept: T = entry.result
        return kept


class Interner(Generic[T]):
    """Reads equal JSON once in one reading: a level has the same table a thousand times."""

    def __init__(self, once_keys: OnceKeys) -> None:
        self._once_keys = once_keys
        self._known: dict[Hashable, tuple[T, tuple[Hashable, ...]]] = {}

    def read(self, node: Node, read: Callable[[Node], T], context: Hashable = None) -> T:
        """`context` is whatever else the result depends on."""
        if (fingerprint := _fingerprint(node.value)) is None:
            return read(node)
        key = (fingerprint, context)
        if (known := self._known.get(key)) and not node.has_doubtful_text:
            self._once_keys.raised += known[1]
            return known[0]
        findings, raised = len(node.findings), len(self._once_keys.raised)
        result = read(node)
        if len(node.findings) == findings:
            self._known[key] = (result, tuple(self._once_keys.raised[raised:]))
        return result


def is_unchanged(old: Any, new: Any) -> bool:
    return old is new or ((before := _fingerprint(old)) is not None and before == _fingerprint(new))
