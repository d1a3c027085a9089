"""Work whose result is needed before anything else may happen. The window goes on drawing meanwhile."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtWidgets import QApplication, QProgressDialog, QWidget

from aimscope.progress import Progress
from aimscope_app.model.jobs import Cancelled, Job, settle
from aimscope_app.panels.widgets import label

T = TypeVar("T")
_UNNOTICED_S = 0.25
_STEPS = 1000


def wait_over(parent: QWidget, title: str, work: Callable[[Progress], T], *, can_cancel: bool = True) -> T:
    """With its parent given, a Wait."""
    job, loop = Job(parent), QEventLoop()
    outcome: Future[T] = Future()
    job.finished.connect(loop.quit)
    job.start(lambda progress: settle(outcome, lambda: work(progress)))
    if not wait([outcome], _UNNOTICED_S).done:
        dialog = QProgressDialog(
            QApplication.activeModalWidget() or parent, maximum=0, autoReset=False, minimumDuration=0
        )
        dialog.setWindowTitle("Aimscope")
        dialog.setWindowModality(Qt.WindowModality.WindowModal)
        dialog.setLabel(label(f"{title}..."))
        if can_cancel:
            dialog.canceled.connect(loop.quit)
        else:
            dialog.setCancelButton(None)
            dialog.finished.connect(dialog.show, Qt.ConnectionType.QueuedConnection)  # Esc must not unlock the window.

        def show_progress(share: float) -> None:
            dialog.setMaximum(_STEPS)
            dialog.setValue(round(share * _STEPS))

        job.progressed.connect(show_progress)
        dialog.show()
        loop.exec()
        dialog.blockSignals(True)
        dialog.hide()
        dialog.deleteLater()
    is_done = outcome.done()
    job.cancel()
    job.deleteLater()
    if not is_done:
        raise Cancelled
    return outcome.result()
