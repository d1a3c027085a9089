"""Compares long sequences by the identity of their items, without a step of Python for each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, count
from operator import is_not
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")


def differing_places(old: Iterable[object], new: Iterable[object]) -> Iterator[int]:
    """The places at which two sequences hold different objects, as far as the shorter one goes."""
    return compress(count(), map(is_not, old, new))


def changed_span(old: Sequence[object], new: Sequence[object]) -> tuple[slice, slice]:
    """The part of each that is left once their common start and end are taken off."""
    shorter = min(len(old), len(new))
    start = shorter if old is new else next(differing_places(old, new), shorter)
    end = min(next(differing_places(reversed(old), reversed(new)), shorter), shorter - start) if start < shorter else 0
    return slice(start, len(old) - end), slice(start, len(new) - end)


class Mapped(Generic[T, R]):
    """`convert` of each item. Where the identical item was in an `earlier` one, its result is taken over."""

    def __init__(self, items: Sequence[T], convert: Callable[[T], R], earlier: "Mapped[T, R] | None" = None) -> None:
        self.items = items
        self.results: list[R]
        if earlier is None:
            self.results = list(map(convert, items))
            return
        old, new = changed_span(earlier.items, items)
        known = dict(zip(map(id, earlier.items[old]), earlier.results[old], strict=True))
        self.results = earlier.results.copy()
        self.results[old] = [known[id(item)] if id(item) in known else convert(item) for item in items[new]]
