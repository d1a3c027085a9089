"""Long work on a thread of its own, with progress and cancel."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from typing import Any, Protocol, TypeVar

from PySide6.QtCore import QObject, Signal
from shiboken6 import isValid

from aimscope.progress import Progress, no_progress
from aimscope.reading.diagnostics import InputError

T = TypeVar("T")
_SECONDS_BETWEEN_REPORTS = 0.05


class Cancelled(Exception):
    """Raised in work that is no longer wanted, and to whoever waited for it."""


class Wait(Protocol):
    """Gives the work's result, or raises what it raised, or Cancelled."""

    def __call__(self, title: str, work: Callable[[Progress], T], *, can_cancel: bool = True) -> T: ...


def wait_here(title: str, work: Callable[[Progress], T], *, can_cancel: bool = True) -> T:
    """A Wait for where there is no window to keep alive."""
    return work(no_progress)


class _Dispatcher(QObject):
    """The way from worker threads to the UI thread. It is never deleted.

    A worker must not emit a Job's own signal: the UI thread may delete the Job at that moment, which crashes Qt.
    """

    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._run)

    def _run(self, errand: Callable[[], object]) -> None:
        errand()


_dispatcher = cache(_Dispatcher)


class Job(QObject):
    """One piece of work at a time. Starting another drops the first, which stops when it next tells its progress."""

    finished = Signal(object)
    failed = Signal(str)
    """For bad input. A fault of Aimscope's own is raised again on the UI thread."""
    progressed = Signal(float)
    busy_changed = Signal(bool)

    def __init__(self, parent: QObject | None) -> None:
        super().__init__(parent)
        self._wanted: threading.Event | None = None
        self._dispatcher = _dispatcher()

    @property
    def is_busy(self) -> bool:
        return self._wanted is not None

    def start(self, work: Callable[[Progress], object]) -> None:
        if self._wanted:
            self._wanted.clear()
        self._wanted = wanted = threading.Event()
        wanted.set()
        threading.Thread(target=self._work, args=(work, wanted), daemon=True).start()
        self.busy_changed.emit(True)

    def cancel(self) -> None:
        if self._wanted:
            self._wanted.clear()
            self._wanted = None
            self.busy_changed.emit(False)

    def on_ui_thread(self, errand: Callable[[], T]) -> T:
        """For the work to call, as for OpenGL."""
        outcome: Future[T] = Future()
        self._dispatcher.posted.emit(lambda: settle(outcome, errand) if isValid(self) else outcome.cancel())
        return outcome.result()

    def _post(self, wanted: threading.Event, errand: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # The application has ended.
            self._dispatcher.posted.emit(lambda: errand() if wanted.is_set() and isValid(self) else None)

    def _work(self, work: Callable[[Progress], object], wanted: threading.Event) -> None:
        last_told = 0.0

        def progress(share: float) -> None:
            nonlocal last_told
            if not wanted.is_set():
                raise Cancelled
            if time.monotonic() - last_told > _SECONDS_BETWEEN_REPORTS:
                last_told = time.monotonic()
                self._post(wanted, lambda: self.progressed.emit(share))

        outcome: Future[object] = Future()
        settle(outcome, lambda: work(progress))
        self._post(wanted, lambda: self._deliver(outcome))

    def _deliver(self, outcome: "Future[Any]") -> None:
        self.cancel()
        try:
            result = outcome.result()
        except InputError as error:
            self.failed.emit(str(error))
        else:
            self.finished.emit(result)


def settle(outcome: "Future[T]", work: Callable[[], T]) -> None:
    """Runs the work, and puts its result or its exception in `outcome`."""
    try:
        outcome.set_result(work())
    except Exception as error:
        outcome.set_exception(error)
