"""Folders whose files are only written when something looks for them, as a large project's old revision is."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol


class Supplier(Protocol):
    """The source of the files of one folder."""

    def supply(self, path: Path) -> Path:
        """Writes the file or makes the folder at an absolute path if it has one. Returns where to look for it."""

    def supply_below(self, folder: Path, suffix: str) -> None:
        """Writes each file at any depth below a folder whose name ends in `suffix`."""


_SUPPLIERS: dict[Path, Supplier] = {}


@contextmanager
def filled_by(folder: Path, supplier: Supplier) -> Iterator[None]:
    """Has `find_path` and the listings of files ask a supplier for what they seek in a folder, during the block."""
    _SUPPLIERS[folder] = supplier
    try:
        yield
    finally:
        del _SUPPLIERS[folder]


def supplier_of(path: str | Path) -> Supplier | None:
    """Returns the supplier of the folder that a path lies in, or None for any ordinary path."""
    for folder, supplier in _SUPPLIERS.copy().items():
        if Path(os.path.normpath(path)).is_relative_to(folder):
            return supplier
    return None


def supply_below(folder: str | Path, suffix: str) -> None:
    """Has the files that end in `suffix` written, if a folder is one that is filled on demand."""
    if supplier := supplier_of(folder):
        supplier.supply_below(Path(os.path.normpath(folder)), suffix)
