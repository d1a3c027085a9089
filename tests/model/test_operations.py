"""The queue of operations by itself. Gates hold the workers, so that each race is run in a chosen order."""

import inspect
import threading

import pytest
from PySide6.QtCore import QCoreApplication

from aimscope.files.diagnostics import input_error
from aimscope_app.model.jobs import Cancelled
from aimscope_app.model.operations import BackgroundWork, BlockingWork, OperationQueue


@pytest.fixture
def queue(qtbot):
    queue = OperationQueue()
    queue.patience_s = 0
    yield queue
    queue.shut_down()


@pytest.fixture
def log():
    return []


@pytest.fixture
def note(log):
    async def operation(name):
        log.append(name)

    return operation


@pytest.fixture
def start(queue, log, hold):
    """Submits an operation whose work is held. It logs its name when it goes on."""

    def submit(kind, name, **options):
        gate = hold()

        async def operation():
            try:
                await kind(name, lambda _: gate.pass_through(), **options)
            except Cancelled:
                log.append(f"{name} cancelled")
            else:
                log.append(name)

        queue.submit(operation())
        return gate

    return submit


def test_quick_work_runs_on_another_thread_and_is_done_within_submit(queue, log):
    async def operation():
        log.append(await BlockingWork("Working", lambda _: threading.current_thread()))

    queue.patience_s = 600
    queue.blocking_changed.connect(log.append)
    queue.submit(operation())
    [thread] = log
    assert (thread is threading.current_thread(), queue.is_idle) == (False, True)


def test_operations_wait_in_order_behind_blocking_work(queue, log, note, start):
    queue.blocking_changed.connect(lambda work: log.append(work and f"{work.title}..."))
    edit = start(BlockingWork, "edit")
    queue.submit(note("first"))
    queue.submit(note("second"))
    assert (log, queue.is_idle) == (["edit..."], False)
    edit.finish()
    assert (log, queue.is_idle) == (["edit...", None, "edit", "first", "second"], True)


def test_nothing_else_runs_while_an_operation_handles_events_as_a_dialog_does(queue, log, note, start):
    opening = start(BackgroundWork, "open")

    async def asking():
        queue.submit(note("reload"))
        opening.finish()
        log.append("answered")

    queue.submit(asking())
    assert log == ["answered", "reload", "open"]


def test_others_run_during_background_work_which_then_waits_its_turn(queue, log, note, start):
    opening = start(BackgroundWork, "open")
    queue.submit(note("quick"))
    edit = start(BlockingWork, "edit")
    opening.finish()
    assert log == ["quick"]
    edit.finish()
    assert (log, queue.is_idle) == (["quick", "edit", "open"], True)


def test_background_work_that_is_done_but_waits_its_turn_can_still_be_cancelled(queue, log, start):
    opening, edit = start(BackgroundWork, "open"), start(BlockingWork, "edit")
    opening.finish()
    queue.cancel_background_work()
    edit.finish()
    assert (log, queue.is_idle) == (["edit"], True)


def test_background_work_that_is_done_but_waits_its_turn_can_still_be_overtaken(queue, log, start):
    first, edit, second = start(BackgroundWork, "first"), start(BlockingWork, "edit"), start(BackgroundWork, "second")
    first.finish()
    edit.finish()
    second.finish()
    assert (log, queue.is_idle) == (["edit", "second"], True)


def test_waiting_for_background_work_outlasts_work_that_is_overtaken(queue, log, start):
    async def follow():
        await queue.wait_for_background_work()
        log.append("follow")

    first = start(BackgroundWork, "first")
    queue.submit(follow())
    second = start(BackgroundWork, "second")
    first.finish()
    assert log == []
    second.finish()
    assert log == ["second", "follow"]


def test_the_late_end_of_cancelled_work_is_not_taken_for_that_of_the_next(queue, log, start):
    first, second = start(BlockingWork, "first"), start(BlockingWork, "second", can_cancel=False)
    queue.cancel_blocking_work()
    queue.cancel_blocking_work()
    first.finish()
    assert log == ["first cancelled"]
    second.finish()
    assert log == ["first cancelled", "second"]


def test_a_cancelled_worker_is_stopped_when_it_tells_its_progress(queue, log, hold):
    gate = hold()

    def work(progress):
        gate.pass_through()
        progress(0.5)
        log.append("went on")

    async def operation():
        await BlockingWork("Working", work)

    queue.submit(operation())
    queue.cancel_blocking_work()
    gate.finish()
    assert (log, queue.is_idle) == ([], True)


def test_bad_input_and_faults_are_reported_and_hold_nothing_up(queue, log, note, start, qtbot):
    async def failing(error):
        raise error

    queue.failed.connect(log.append)
    edit = start(BlockingWork, "edit")
    for operation in (failing(input_error("No good.")), failing(KeyError("a fault")), note("last")):
        queue.submit(operation)
    with qtbot.captureExceptions() as faults:
        edit.finish()
    assert (log, [kind for kind, _, _ in faults]) == (["edit", "error: No good.", "last"], [KeyError])


def test_shutting_down_ends_every_operation_and_takes_no_more(queue, log, note, start):
    opening = start(BackgroundWork, "open")
    parked, waiting, late = queue.wait_for_background_work(), note("waiting"), note("late")
    queue.submit(parked)
    edit = start(BlockingWork, "edit")
    queue.submit(waiting)
    queue.shut_down()
    queue.submit(late)
    opening.finish()
    edit.finish()
    assert (log, queue.is_idle) == ([], True)
    assert {inspect.getcoroutinestate(operation) for operation in (parked, waiting, late)} == {inspect.CORO_CLOSED}


def test_an_operation_that_shuts_the_queue_down_runs_on_but_starts_no_work(queue, log):
    async def closing():
        queue.shut_down()
        log.append("closed")
        await BlockingWork("Working", log.append)

    queue.submit(closing())
    QCoreApplication.processEvents()
    assert (log, queue.is_idle) == (["closed"], True)
