"""Compares long sequences by the identity of their items, without a step of Python for each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, count
from operator import is_not
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")


def differing_indices(old: Iterable[object], new: Iterable[object]) -> Iterator[int]:
    """Yields the indices at which two sequences hold different objects (by `is`), as far as the shorter one goes."""
    return compress(count(), map(is_not, old, new))


def changed_span(old: Sequence[object], new: Sequence[object]) -> tuple[slice, slice]:
    """Returns the slices of `old` and `new` that are left without their common start and end (by `is`)."""
    shorter = min(len(old), len(new))
    start = shorter if old is new else next(differing_indices(old, new), shorter)
    end = 0
    if start < shorter:
        common_end = next(differing_indices(reversed(old), reversed(new)), shorter)
        end = min(common_end, shorter - start)
    return slice(start, len(old) - end), slice(start, len(new) - end)


class Mapped(Generic[T, R]):
    """The `results` of `convert` for each of `items`.

    An item that a `previous` one also had (by `is`) keeps its result, and is not converted again.
    """

    def __init__(self, items: Sequence[T], convert: Callable[[T], R], previous: "Mapped[T, R] | None" = None) -> None:
        self.items = items
        self.results: list[R]
        if previous is None:
            self.results = list(map(convert, items))
            return
        old, new = changed_span(previous.items, items)
        known = dict(zip(map(id, previous.items[old]), previous.results[old], strict=True))
        self.results = previous.results.copy()
        self.results[old] = [known[id(item)] if id(item) in known else convert(item) for item in items[new]]
