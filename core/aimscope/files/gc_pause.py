"""Keeps the garbage collector from walking a large level over and over while it is being built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 50_000


@contextmanager
def gc_paused() -> Iterator[None]:
    """Switches the cycle collector off for the `with` block.

    May nest, or overlap with another thread's: only whoever switched it off switches it on.
    """
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
            # This makes them old at once. Otherwise the collector would walk them all once for each generation.
            gc.freeze()
            gc.unfreeze()
        gc.enable()
