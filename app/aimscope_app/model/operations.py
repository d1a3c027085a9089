"""The one queue in which everything that opens, reloads, edits or saves the scene takes its turn.

An operation is a coroutine that runs on the UI thread. Only one has the turn, so the scene cannot change under it, not
even while it shows a modal dialog. It hands what is slow to a worker thread in one of two ways:

    update = await BlockingWork("Moving", read)      # It keeps the turn.
    loaded = await BackgroundWork("Opening", read)   # Others run meanwhile, and it takes a new turn afterwards.

Nothing here runs an event loop: a slow operation returns to the application's own, and is resumed from there.
An operation awaits another directly, since one that it submits starts only after it.
"""

import sys
from collections import deque
from collections.abc import Callable, Coroutine, Generator
from concurrent.futures import Future, wait
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from PySide6.QtCore import QObject, Signal

from aimscope.files.diagnostics import InputError
from aimscope.progress import Progress
from aimscope_app.model.jobs import Cancelled, Job, settle

T = TypeVar("T")
Operation: TypeAlias = Coroutine[Any, None, object]

_UNNOTICED_S = 0.25


class Work(Generic[T]):
    """A function for a worker thread. Awaiting it returns the function's result, or raises what that raised."""

    def __init__(self, title: str, function: Callable[[Progress], T]) -> None:
        self.title = title
        """What the user is told while it runs, such as "Saving"."""
        self.outcome: Future[T] = Future()
        self.is_cancelled = False
        self._function = function

    def __await__(self) -> Generator["Work[T]", None, T]:
        yield self
        if self.is_cancelled:
            raise Cancelled
        return self.outcome.result()

    def run(self, progress: Progress) -> None:
        """Calls the function, and puts its result or its exception in `outcome`."""
        settle(self.outcome, lambda: self._function(progress))


class BlockingWork(Work[T]):
    """Work during which no other operation runs. Awaiting it raises Cancelled if the user cancels it.

    Set `needs_ui_thread` if the function calls `Job.on_ui_thread`, so that the UI thread does not wait for it.
    """

    def __init__(
        self, title: str, function: Callable[[Progress], T], *, can_cancel: bool = True, needs_ui_thread: bool = False
    ) -> None:
        super().__init__(title, function)
        self.can_cancel = can_cancel
        self.needs_ui_thread = needs_ui_thread


class BackgroundWork(Work[T]):
    """Work during which other operations run, so that the scene may have changed by the time it returns.

    There is one at a time. If it is cancelled, or another begins, the operation that awaits it ends there.
    """


class _EndOfBackgroundWork:
    """What an operation awaits to give up its turn until the background work has ended."""

    def __await__(self) -> Generator["_EndOfBackgroundWork", None, None]:
        yield self


class _Suspended(NamedTuple):
    """An operation, and the work that it awaits."""

    operation: Operation
    work: Work[Any]


class OperationQueue(QObject):
    """Runs operations one at a time, in the order in which they were submitted. It belongs to the UI thread."""

    blocking_changed = Signal(object)
    """With the BlockingWork that has turned out to be slow, and with None when it has ended."""
    blocking_progressed = Signal(float)
    background_changed = Signal(object)
    """With the BackgroundWork that has begun, and with None when there is none any more."""
    background_progressed = Signal(float)
    failed = Signal(str)
    """With the message of an InputError that ended an operation."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.patience_s = _UNNOTICED_S
        """How long the UI thread waits for blocking work. Quicker work needs no dialog, and is done within `submit`."""
        self.is_shut_down = False
        self._ready: deque[Operation] = deque()
        self._is_running = False
        self._blocking: _Suspended | None = None
        self._background: _Suspended | None = None
        self._after_background: list[Operation] = []
        self._blocking_job = Job(self)
        self._blocking_job.progressed.connect(self.blocking_progressed)
        self._blocking_job.finished.connect(self._end_blocking_work)
        self._background_job = Job(self)
        self._background_job.progressed.connect(self.background_progressed)
        self._background_job.finished.connect(self._queue_background_operation)

    @property
    def is_idle(self) -> bool:
        """Returns whether every operation that was submitted has ended."""
        return not (self._is_running or self._ready or self._blocking or self._background)

    def submit(self, operation: Operation) -> None:
        """Runs an operation after those that were submitted before it, or at once if none of them has the turn.

        After `shut_down` it is dropped.
        """
        if self.is_shut_down:
            operation.close()
            return
        self._ready.append(operation)
        self._run_ready()

    async def wait_for_background_work(self) -> None:
        """Gives up the calling operation's turn until there is no background work. With none, it returns at once."""
        while self._background:
            await _EndOfBackgroundWork()

    def cancel_blocking_work(self) -> None:
        """Raises Cancelled in the operation that awaits blocking work, if there is one and its work allows that."""
        work = self._blocking.work if self._blocking else None
        if isinstance(work, BlockingWork) and work.can_cancel:
            work.is_cancelled = True
            self._end_blocking_work()

    def cancel_background_work(self) -> None:
        """Stops the background work, if there is any, and ends the operation that awaits it."""
        if self._background:
            self._drop_background_operation()
            self._note_end_of_background_work()
            self._run_ready()

    def shut_down(self) -> None:
        """Cancels all work, and drops every operation that waits. If an operation calls it, that one may finish."""
        self.is_shut_down = True
        self._blocking_job.cancel()
        if self._background:
            self._drop_background_operation()
            self._note_end_of_background_work()
        if self._blocking:
            self._ready.append(self._blocking.operation)
            self._blocking = None
            self.blocking_changed.emit(None)
        while self._ready:
            self._ready.popleft().close()

    def _run_ready(self) -> None:
        """Gives each ready operation its turn, until one of them has to wait for blocking work."""
        if self._is_running:  # The call has come from within an operation: through a signal, or from behind its dialog.
            return
        self._is_running = True
        try:
            while self._ready and self._blocking is None:
                self._resume(self._ready.popleft())
        finally:
            self._is_running = False

    def _resume(self, operation: Operation) -> None:
        """Runs an operation until it ends or awaits something, and starts what it awaits."""
        if self._background and self._background.operation is operation:
            self._note_end_of_background_work()
        try:
            awaited = operation.send(None)
        except (StopIteration, Cancelled):
            return
        except InputError as error:
            self.failed.emit(str(error))
            return
        except Exception as error:  # A fault in one operation must not hold up those behind it.
            sys.excepthook(type(error), error, error.__traceback__)
            return
        if self.is_shut_down:
            operation.close()
        elif isinstance(awaited, BlockingWork):
            self._start_blocking_work(operation, awaited)
        elif isinstance(awaited, BackgroundWork):
            self._start_background_work(operation, awaited)
        else:
            self._after_background.append(operation)

    def _start_blocking_work(self, operation: Operation, work: BlockingWork[Any]) -> None:
        """Starts the work, and waits a moment for it. If that is not enough, it announces the work as slow."""
        self._blocking_job.start(work.run)
        if not work.needs_ui_thread and wait([work.outcome], self.patience_s).done:
            self._blocking_job.cancel()
            self._ready.appendleft(operation)
        else:
            self._blocking = _Suspended(operation, work)
            self.blocking_changed.emit(work)

    def _end_blocking_work(self) -> None:
        """Resumes the operation that awaits the blocking work, ahead of all others."""
        assert self._blocking
        self._blocking_job.cancel()
        self._ready.appendleft(self._blocking.operation)
        self._blocking = None
        self.blocking_changed.emit(None)
        self._run_ready()

    def _start_background_work(self, operation: Operation, work: BackgroundWork[Any]) -> None:
        if self._background:
            self._drop_background_operation()
        self._background = _Suspended(operation, work)
        self._background_job.start(work.run)
        self.background_changed.emit(work)

    def _queue_background_operation(self) -> None:
        # The work counts as under way until its operation has the turn, so it can still be cancelled or overtaken.
        assert self._background
        self.submit(self._background.operation)

    def _drop_background_operation(self) -> None:
        assert self._background
        operation = self._background.operation
        self._background_job.cancel()
        if operation in self._ready:
            self._ready.remove(operation)
        operation.close()

    def _note_end_of_background_work(self) -> None:
        self._background = None
        self._ready.extend(self._after_background)
        self._after_background.clear()
        self.background_changed.emit(None)
