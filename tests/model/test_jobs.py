"""Work on a worker thread, and what becomes of it when its window goes."""

import threading

from PySide6.QtCore import QObject
from shiboken6 import delete

from aimscope_app.model.jobs import Job


def test_a_job_that_is_deleted_while_it_works_is_not_touched_by_its_worker(qtbot):
    parent, may_end, workers, results = QObject(), threading.Event(), [], []

    def work(progress):
        workers.append(threading.current_thread())
        may_end.wait()
        progress(0.5)
        return "done"

    gone, kept = Job(parent), Job(None)
    for name, job in (("gone", gone), ("kept", kept)):
        job.finished.connect(lambda result, name=name: results.append((name, result)))
        job.start(work)
    delete(parent)
    may_end.set()
    qtbot.waitUntil(lambda: len(workers) == 2 and not any(worker.is_alive() for worker in workers))
    qtbot.waitUntil(lambda: not kept.is_busy)
    assert results == [("kept", "done")]
