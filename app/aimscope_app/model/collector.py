"""Keeps Python's cycle collector out of the way. Its pass over a large level stops every thread for a second."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _Collector:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pauses = 0
        self._is_frozen = False

    def pause(self) -> None:
        """Call it on the UI thread, since it may free widgets."""
        if self._is_frozen:  # Scenes that have been closed since would otherwise pile up.
            self._is_frozen = False
            gc.unfreeze()
            gc.collect()
        with self._lock:
            self._pauses += 1
            gc.disable()

    def resume(self, *, freeze: bool = False) -> None:
        """With `freeze`, what exists now is not looked at until the next pause."""
        with self._lock:
            self._pauses -= 1
            self._is_frozen |= freeze
            gc.freeze()
            if not self._is_frozen:
                gc.unfreeze()  # All is in the oldest generation now, which spares the passes that would move it there.
            if not self._pauses:
                gc.enable()

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.pause()
        try:
            yield
        finally:
            self.resume()


COLLECTOR = _Collector()
