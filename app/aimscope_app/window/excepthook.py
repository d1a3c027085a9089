"""Errors that nobody expected, from any thread: each is told once, with details to copy, and the window goes on."""

import platform
import sys
import threading
import time
import traceback
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal, qVersion

from aimscope import __version__
from aimscope_app.window.run_log import LOG

_QUIET_S = 5.0
"""A fault that has stayed away this long is news again."""


def describe(error: BaseException) -> str:
    """Returns the report of a fault: its traceback, and the versions that it was met with."""
    versions = f"Aimscope {__version__}, Python {platform.python_version()}, Qt {qVersion()}, {sys.platform}"
    return f"{''.join(traceback.format_exception(error))}{versions}"


class ExceptHook(QObject):
    """The handler of uncaught exceptions, which passes each to the UI thread as a signal."""

    met = Signal(str, str)
    """A message and its details, on the UI thread."""
    _caught = Signal(str, str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._last_seen: dict[object, float] = {}
        # Queued on the UI thread too, where the fault may have come in the middle of painting.
        self._caught.connect(self.met, Qt.ConnectionType.QueuedConnection)

    def watch(self) -> None:
        """Makes this the handler of uncaught exceptions on every thread."""
        sys.excepthook = self._catch
        threading.excepthook = lambda failure: self._catch(failure.exc_type, failure.exc_value, failure.exc_traceback)

    def _catch(self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
        """Logs and signals an exception, unless one of its kind came from the same line a moment ago."""
        if error is None or issubclass(kind, SystemExit):
            return
        # By its place, since its words may hold a number that changes with each frame.
        lines = [(frame.f_code, line) for frame, line in traceback.walk_tb(trace)]
        place = (kind, lines[-1] if lines else None)
        now = time.monotonic()
        last_seen = self._last_seen.get(place)
        self._last_seen[place] = now
        if last_seen is not None and now - last_seen <= _QUIET_S:
            return
        details = describe(error)
        LOG.error(details)
        summary, _, _ = traceback.format_exception_only(error)[0].partition("\n")
        advice = "Your scene is still open. Please report it: Copy gives the details."
        self._caught.emit(f"Aimscope met a fault of its own. {advice}\n{summary}", details)
