"""Puts stacks on a container's grid."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple, TypeAlias

Size: TypeAlias = tuple[int, int]
"""Columns and rows."""

_MOST_CELLS_LAID_OUT = 10_000
"""On a larger grid than any game shows, only each stack's size and their total are checked."""


class Stacks(NamedTuple):
    """All the stacks of one item."""

    item: str
    size: Size
    number: int


def first_misfit(grid: Size, may_turn: bool, listed: Sequence[Stacks]) -> Stacks | None:
    """The first item with a stack that finds no room. Each takes the first free place by rows, turned if it must be."""
    columns, rows = grid
    free, taken = columns * rows, [0] * rows if columns * rows <= _MOST_CELLS_LAID_OUT else None

    @cache  # A place that was too small once stays so, which lets the search for each size go on where it stopped.
    def places(width: int, height: int) -> Iterator[tuple[int, int]]:
        return product(range(rows - height + 1), range(columns - width + 1))

    def put(width: int, height: int, taken: list[int]) -> bool:
        for y, x in places(width, height):
            cells = ((1 << width) - 1) << x
            if not any(row & cells for row in taken[y : y + height]):
                taken[y : y + height] = [row | cells for row in taken[y : y + height]]
                return True
        return False

    for stacks in (each for each in listed if each.number):
        ways = [(w, h) for w, h in (stacks.size, stacks.size[::-1])[: 1 + may_turn] if w <= columns and h <= rows]
        if not ways or (free := free - stacks.size[0] * stacks.size[1] * stacks.number) < 0:
            return stacks
        if taken and not all(any(put(*way, taken) for way in ways) for _ in range(stacks.number)):
            return stacks
    return None
