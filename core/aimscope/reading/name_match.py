"""Matches a name in any letter case, and offers the nearest one for a name that matches none."""

import bisect
import difflib
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, count, islice
from typing import TypeAlias

_NEIGHBOURS = 25
_LONGEST_COMPARED = 200


def folded(name: str) -> str:
    """One spelling for any letter case, and for an accent that a Mac has stored apart from its letter."""
    return unicodedata.normalize("NFC", name).casefold()


class Names(dict[str, int]):
    """Names with their places in a list, for when there may be too many to search. Grows only by `add`."""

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
        """Made at the first name that is not spelled exactly, which most levels never have."""
        if self._folds is None:
            folds: dict[str, str] = {}
            for name in self:
                folds.setdefault(folded(name), name)
            self._folds = folds
        return self._folds

    def add(self, name: str) -> None:
        self.setdefault(name, self._count)
        if self._folds is not None:
            self._folds.setdefault(folded(name), name)
        self._count += 1
        self._sorted = None

    def match(self, written: str) -> str | None:
        return written if written in self else self._folded.get(folded(written.strip()))

    def spellings(self, written: str) -> list[str]:
        """Every name that differs from it only in letter case."""
        wanted = folded(written.strip())
        if len(self._folded) < len(self):
            return [name for name in self if folded(name) == wanted]
        return [self._folded[wanted]] if wanted in self._folded else []

    def near(self, written: str) -> list[str]:
        """Those that start most like it, and those that end most like it: one slip leaves either end alone."""
        if self._sorted is None:
            self._sorted = (sorted(self._folded), sorted(name[::-1] for name in self._folded))
        found = []
        for names, step in zip(self._sorted, (1, -1), strict=True):
            place = bisect.bisect(names, folded(written)[::step])
            found += [self._folded[name[::step]] for name in names[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]]
        return found


class SplicedNames(Mapping[str, int]):
    """The names of a list in which one stretch was replaced, at the cost of that stretch. No name may stand twice."""

    def __init__(self, base: "NameIndex", removed: range, inserted: Names) -> None:
        self._base, self._removed, self._inserted = base, removed, inserted
        self._length: int = len(base) - len(removed) + len(inserted)
        self.depth: int = 1 + (base.depth if isinstance(base, SplicedNames) else 0)

    def __getitem__(self, name: str) -> int:
        if name in self._inserted:
            return self._removed.start + self._inserted[name]
        if (place := self._base[name]) in self._removed:
            raise KeyError(name)
        return place if place < self._removed.start else place + len(self._inserted) - len(self._removed)

    def __iter__(self) -> Iterator[str]:
        names, removed = iter(self._base), self._removed
        return chain(islice(names, removed.start), self._inserted, islice(names, len(removed), None))

    def __len__(self) -> int:
        return self._length

    def match(self, written: str) -> str | None:
        return written if written in self else min(self.spellings(written), key=self.__getitem__, default=None)

    def spellings(self, written: str) -> list[str]:
        return [name for name in (*self._base.spellings(written), *self._inserted.spellings(written)) if name in self]

    def near(self, written: str) -> list[str]:
        return [name for name in (*self._base.near(written), *self._inserted.near(written)) if name in self]


NameIndex: TypeAlias = Names | SplicedNames


def match_name(written: str, names: Collection[str]) -> str | None:
    """The name as it is spelled in `names`: an exact match first, then one in another letter case."""
    if written in names:
        return written
    if isinstance(names, NameIndex):
        return names.match(written)
    wanted = folded(written.strip())
    return next((name for name in names if folded(name) == wanted), None)


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or lists them when none is near."""
    names = valid if isinstance(valid, NameIndex) else tuple(valid)
    if len(names) > 4 * _NEIGHBOURS:
        names = tuple((names if isinstance(names, NameIndex) else Names(names)).near(name))
    return _suggestion(folded(name)[:_LONGEST_COMPARED], tuple(names))


@lru_cache(maxsize=256)  # A generated level makes the same slip in every actor.
def _suggestion(wanted: str, valid: tuple[str, ...]) -> str:
    by_folded = {folded(option): option for option in valid}
    if nearest := difflib.get_close_matches(wanted, by_folded, n=1, cutoff=0.55):
        return f'Did you mean "{by_folded[nearest[0]]}"?'
    options = list(by_folded.values())
    if not options:
        return "There is none to choose from."
    return f"Use one of: {', '.join(options[:20])}{', ...' if len(options) > 20 else '.'}"
