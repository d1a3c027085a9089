"""What the dialogs about the recorded flight have in common."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QWidget
from shiboken6 import isValid

from aimscope_app.model.app_model import AppModel
from aimscope_app.model.operations import Operation


class PausedDialog(QDialog):
    """A modal dialog that pauses the game from when it is made until it closes, and then deletes itself.

    It closes if anything else changes the scene, since the flight that it is about would be of a scene that is gone.
    """

    def __init__(self, model: AppModel, window: QWidget) -> None:
        super().__init__(window)
        self._model = model
        self._is_writing = False
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        playback = model.session.playback
        if playback.is_live:
            self.finished.connect(playback.go_live)
        playback.set_paused(True)
        # It closes right after its file dialog does, and some window managers then leave no window active.
        self.accepted.connect(lambda: QTimer.singleShot(0, window, window.activateWindow))
        model.session.scene_shown.connect(self._give_up)

    def queue_writing(self, write: Callable[[], Operation]) -> None:
        """Queues the dialog's own operation, which may change the scene without closing the dialog.

        It is skipped if the dialog has closed by its turn.
        """
        self._model.operations.submit(self._write_if_open(write))

    async def _write_if_open(self, write: Callable[[], Operation]) -> None:
        if not (isValid(self) and self.isVisible()):
            return
        self._is_writing = True
        try:
            await write()
        finally:
            self._is_writing = False

    def _give_up(self) -> None:
        if not self._is_writing:
            self.reject()
