"""Lets Python itself run a function that is written for the compiler, by showing it arrays as compiled code sees them.

Every number is handed over as Python's own. Those of numpy add truth values and mix sizes by other rules.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np


class _Row:
    """One row of a structured array, whose fields are attributes."""

    __slots__ = ("row_",)
    row_: np.void

    def __init__(self, row: np.void) -> None:
        object.__setattr__(self, "row_", row)

    def __getattr__(self, name: str) -> Any:
        return _shown(self.row_[name])

    def __setattr__(self, name: str, value: object) -> None:
        self.row_[name] = _unwrapped(value)


class _Rows:
    """An array."""

    __slots__ = ("array",)

    def __init__(self, array: np.ndarray) -> None:
        self.array = array

    def __getitem__(self, index: Any) -> Any:
        return _shown(self.array[index])

    def __setitem__(self, index: Any, value: object) -> None:
        self.array[index] = _unwrapped(value)

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[Any]:
        return map(_shown, self.array)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.array, name)


_SHOWN_AS: dict[type, Callable[[Any], Any]] = {
    np.float64: float,
    np.int64: int,
    np.ndarray: _Rows,
    np.void: _Row,
}


def _rebuilt(original: tuple[Any, ...], items: Iterator[Any]) -> tuple[Any, ...]:
    return tuple.__new__(type(original), items)


def _shown(value: Any) -> Any:
    """Returns a value as interpreted code gets it."""
    if show := _SHOWN_AS.get(type(value)):
        return show(value)
    if isinstance(value, tuple):
        return _rebuilt(value, map(_shown, value))
    return value.item() if isinstance(value, np.generic) else value


def _unwrapped(value: Any) -> Any:
    """Returns a value of interpreted code as numpy and the caller take it."""
    if type(value) is _Row:
        return value.row_
    if type(value) is _Rows:
        return value.array
    return _rebuilt(value, map(_unwrapped, value)) if isinstance(value, tuple) else value


def spare_row(dtype: np.dtype[Any]) -> Any:
    """Returns a new row of zeros, as interpreted code gets it."""
    return _Row(np.zeros(1, dtype)[0])


def table_bytes(value: object) -> int:
    """Returns the size of all the arrays in a value, which may be a tuple of them at any depth."""
    if isinstance(value, tuple):
        return sum(map(table_bytes, value))
    return value.nbytes if isinstance(value, np.ndarray) else 0


def interpret(function: Callable[..., Any], arguments: Sequence[object]) -> Any:
    """Runs a function as Python. It raises ArithmeticError or ValueError where machine code would go on with a NaN."""
    return _unwrapped(function(*map(_shown, arguments)))
