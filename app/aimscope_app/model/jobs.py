"""Long work on a thread of its own, with progress and cancel."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from typing import TypeVar

from PySide6.QtCore import QObject, Signal
from shiboken6 import isValid

from aimscope.files.diagnostics import InputError
from aimscope.progress import Progress

T = TypeVar("T")
THREAD_NAME = "aimscope-job"
_SECONDS_BETWEEN_REPORTS = 0.05


class Cancelled(Exception):
    """Raised in work that is no longer wanted, and to whoever waited for it."""


def settle(outcome: Future[T], work: Callable[[], T]) -> None:
    """Calls `work`, and puts its result or its exception in `outcome`."""
    try:
        outcome.set_result(work())
    except Exception as error:
        outcome.set_exception(error)


class _Dispatcher(QObject):
    """The way from worker threads to the UI thread. It is never deleted.

    A worker must not emit a Job's own signal: the UI thread may delete the Job at that moment, which crashes Qt.
    """

    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._run)

    def _run(self, call: Callable[[], object]) -> None:
        call()


_dispatcher = cache(_Dispatcher)
_of_the_worker = threading.local()


class Job(QObject):
    """Runs one piece of work at a time on a worker thread. Its signals are emitted on the UI thread."""

    finished = Signal(object)
    """With the work's result."""
    failed = Signal(str)
    """With the message of an InputError. Any other exception is raised again on the UI thread."""
    progressed = Signal(float)
    busy_changed = Signal(bool)

    def __init__(self, parent: QObject | None) -> None:
        super().__init__(parent)
        self._wanted: threading.Event | None = None
        """That of the work under way. It stays set for as long as the result is wanted."""
        self._dispatcher = _dispatcher()

    @property
    def is_busy(self) -> bool:
        """Returns whether work was started and has been neither delivered nor cancelled."""
        return self._wanted is not None

    def start(self, work: Callable[[Progress], object]) -> None:
        """Calls `work` on a new thread, with a callback for its progress. Work that is under way is cancelled."""
        if self._wanted:
            self._wanted.clear()
        self._wanted = threading.Event()
        self._wanted.set()
        threading.Thread(target=self._work, args=(work, self._wanted), name=THREAD_NAME, daemon=True).start()
        self.busy_changed.emit(True)

    def cancel(self) -> None:
        """Drops the work under way, if there is any. Its thread stops when it next tells its progress."""
        if self._wanted:
            self._wanted.clear()
            self._wanted = None
            self.busy_changed.emit(False)

    def on_ui_thread(self, call: Callable[[], T]) -> T:
        """Runs `call` on the UI thread, waits for it, and returns its result. Only a worker thread may use this."""
        outcome: Future[T] = Future()

        def run() -> None:
            if isValid(self):
                settle(outcome, call)
            else:
                outcome.cancel()

        self._dispatcher.posted.emit(run)
        return outcome.result()

    def post(self, call: Callable[[], object]) -> None:
        """Has the UI thread run `call` soon, unless the work is cancelled by then. Only a worker may use this."""
        self._post(_of_the_worker.wanted, call)

    def _post(self, wanted: threading.Event, call: Callable[[], object]) -> None:
        """Has the UI thread run `call`, unless by then the work is cancelled or the Job is deleted."""

        def run() -> None:
            if wanted.is_set() and isValid(self):
                call()

        with suppress(RuntimeError):  # The application has ended.
            self._dispatcher.posted.emit(run)

    def _work(self, work: Callable[[Progress], object], wanted: threading.Event) -> None:
        """Runs `work` on the worker thread, and posts its progress and its outcome."""
        _of_the_worker.wanted = wanted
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

    def _deliver(self, outcome: Future[object]) -> None:
        """Marks the job as idle, and then emits `finished` or `failed`."""
        self.cancel()
        try:
            result = outcome.result()
        except InputError as error:
            self.failed.emit(str(error))
        else:
            self.finished.emit(result)
