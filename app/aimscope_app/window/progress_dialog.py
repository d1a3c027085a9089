"""The modal dialog that stands for an operation's slow work. The window goes on drawing behind it."""

from typing import Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QApplication, QProgressBar, QProgressDialog, QWidget
from shiboken6 import isValid

from aimscope_app.model.operations import BlockingWork, OperationQueue
from aimscope_app.panels.widgets import label

_STEPS = 1000


class BlockingProgress(QObject):
    """Shows a progress dialog over the window for as long as the queue waits for slow blocking work."""

    def __init__(self, window: QWidget, operations: OperationQueue) -> None:
        super().__init__(window)
        self._window = window
        self._operations = operations
        self._dialog: QProgressDialog | None = None
        operations.blocking_changed.connect(self._follow)
        operations.blocking_progressed.connect(self._show_progress)

    def _follow(self, work: BlockingWork[Any] | None) -> None:
        self._close_dialog()
        if work:
            self._open_dialog(work)

    def _open_dialog(self, work: BlockingWork[Any]) -> None:
        """Shows the dialog, over the modal dialog that started the work if there is one."""
        parent = QApplication.activeModalWidget() or self._window
        dialog = QProgressDialog(parent, maximum=0, autoReset=False, minimumDuration=0)
        dialog.setWindowTitle("Aimscope")
        dialog.setLabel(label(f"{work.title}..."))
        dialog.setWindowModality(Qt.WindowModality.WindowModal)
        if work.can_cancel:
            dialog.canceled.connect(self._operations.cancel_blocking_work)
        else:
            dialog.setCancelButton(None)
            dialog.finished.connect(dialog.show, Qt.ConnectionType.QueuedConnection)  # Esc must not unlock the window.
        self._dialog = dialog
        dialog.show()

    def _close_dialog(self) -> None:
        dialog = self._dialog
        self._dialog = None
        if dialog and isValid(dialog):
            dialog.blockSignals(True)
            dialog.hide()
            dialog.deleteLater()

    def _show_progress(self, share: float) -> None:
        if not (self._dialog and isValid(self._dialog)):
            return
        # Not through the dialog, whose own setValue handles events, and so could resume an operation from in here.
        if bar := self._dialog.findChild(QProgressBar):
            bar.setMaximum(_STEPS)
            bar.setValue(round(share * _STEPS))
