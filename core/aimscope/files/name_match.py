"""Matches a name in any letter case, and offers the nearest one for a name that matches none."""

import bisect
import difflib
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, count, islice
from typing import TypeAlias

_NEIGHBOURS = 25
_MOST_COMPARED = 4 * _NEIGHBOURS
_LONGEST_COMPARED = 200
_LEAST_SIMILARITY = 0.55
_MOST_LISTED = 20


def folded(name: str) -> str:
    """Returns one spelling of a name for any letter case, and for an accent that a Mac stores apart from its letter."""
    return unicodedata.normalize("NFC", name).casefold()


def _neighbours(names: list[str], wanted: str) -> list[str]:
    """Returns the names of a sorted list on either side of where `wanted` would stand."""
    index = bisect.bisect(names, wanted)
    return names[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS]


class Names(dict[str, int]):
    """The index of each name in a list, for when there may be too many to search. It grows only by `add`."""

    __slots__ = ("_count", "_folds", "_sorted")

    def __init__(self, names: Iterable[str] = ()) -> None:
        listed = list(names)
        self._count = len(listed)
        super().__init__(zip(listed, count(), strict=False))
        if len(self) < len(listed):  # Of two equal names, the first counts.
            self.update(zip(reversed(listed), count(len(listed) - 1, -1), strict=False))
        self._folds: dict[str, str] | None = None
        self._sorted: tuple[list[str], list[str]] | None = None

    @property
    def _folded(self) -> dict[str, str]:
        """Returns the first name under each folded spelling.

        The table is made at the first name that is not spelled exactly, which most levels never have.
        """
        if self._folds is None:
            folds: dict[str, str] = {}
            for name in self:
                folds.setdefault(folded(name), name)
            self._folds = folds
        return self._folds

    def add(self, name: str) -> None:
        """Appends a name to the list. One that is there already keeps its first index, but still uses up a new one."""
        self.setdefault(name, self._count)
        if self._folds is not None:
            self._folds.setdefault(folded(name), name)
        self._count += 1
        self._sorted = None

    def match(self, written: str) -> str | None:
        """Returns the listed name that `written` spells, exactly or else in another letter case, or None."""
        return written if written in self else self._folded.get(folded(written.strip()))

    def spellings(self, written: str) -> list[str]:
        """Returns every listed name that equals `written` apart from letter case."""
        wanted = folded(written.strip())
        if len(self._folded) < len(self):
            return [name for name in self if folded(name) == wanted]
        return [self._folded[wanted]] if wanted in self._folded else []

    def near(self, written: str) -> list[str]:
        """Returns the listed names that start most like `written`, and those that end most like it.

        They are the candidates for a suggestion, since one slip leaves one end or the other alone.
        """
        if self._sorted is None:
            self._sorted = (sorted(self._folded), sorted(name[::-1] for name in self._folded))
        forwards, backwards = self._sorted
        wanted = folded(written)
        found = _neighbours(forwards, wanted)
        found += [name[::-1] for name in _neighbours(backwards, wanted[::-1])]
        return [self._folded[name] for name in found]


class SplicedNames(Mapping[str, int]):
    """The index of each name in a list in which one stretch was replaced, made at the cost of that stretch.

    No name may stand twice.
    """

    def __init__(self, base: "NameIndex", removed: range, inserted: Names) -> None:
        self._base = base
        self._removed = removed
        self._inserted = inserted
        self._length: int = len(base) - len(removed) + len(inserted)
        self.depth: int = 1 + (base.depth if isinstance(base, SplicedNames) else 0)

    def __getitem__(self, name: str) -> int:
        if name in self._inserted:
            return self._removed.start + self._inserted[name]
        index = self._base[name]
        if index in self._removed:
            raise KeyError(name)
        if index < self._removed.start:
            return index
        return index + len(self._inserted) - len(self._removed)

    def __iter__(self) -> Iterator[str]:
        names = iter(self._base)
        before = islice(names, self._removed.start)
        after = islice(names, len(self._removed), None)  # It goes on where `before` stops.
        return chain(before, self._inserted, after)

    def __len__(self) -> int:
        return self._length

    def match(self, written: str) -> str | None:
        """Returns the listed name that `written` spells, exactly or else in another letter case, or None."""
        if written in self:
            return written
        return min(self.spellings(written), key=lambda name: self[name], default=None)

    def spellings(self, written: str) -> list[str]:
        """Returns every listed name that equals `written` apart from letter case."""
        return [name for name in (*self._base.spellings(written), *self._inserted.spellings(written)) if name in self]

    def near(self, written: str) -> list[str]:
        """Returns the listed names that start most like `written`, and those that end most like it."""
        return [name for name in (*self._base.near(written), *self._inserted.near(written)) if name in self]


NameIndex: TypeAlias = Names | SplicedNames


def match_name(written: str, names: Collection[str]) -> str | None:
    """Returns the one of `names` that `written` spells, exactly or else in another letter case, or None."""
    if written in names:
        return written
    if isinstance(names, NameIndex):
        return names.match(written)
    wanted = folded(written.strip())
    return next((name for name in names if folded(name) == wanted), None)


def suggest(name: str, valid: Iterable[str]) -> str:
    """Returns a sentence that offers the valid name nearest to `name`, or lists the valid ones if none is near."""
    names = valid if isinstance(valid, NameIndex) else tuple(valid)
    if len(names) > _MOST_COMPARED:
        indexed = names if isinstance(names, NameIndex) else Names(names)
        names = tuple(indexed.near(name))
    return _suggestion(folded(name)[:_LONGEST_COMPARED], tuple(names))


@lru_cache(maxsize=256)  # A generated level makes the same slip in every actor.
def _suggestion(wanted: str, valid: tuple[str, ...]) -> str:
    by_folded = {folded(option): option for option in valid}
    if nearest := difflib.get_close_matches(wanted, by_folded, n=1, cutoff=_LEAST_SIMILARITY):
        return f'Did you mean "{by_folded[nearest[0]]}"?'
    options = list(by_folded.values())
    if not options:
        return "There is none to choose from."
    ending = ", ..." if len(options) > _MOST_LISTED else "."
    return f"Use one of: {', '.join(options[:_MOST_LISTED])}{ending}"
