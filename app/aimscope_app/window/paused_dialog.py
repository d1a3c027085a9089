"""Opens a dialog that saves something of the flight, and so needs the game to stand still."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QWidget

from aimscope_app.model.playback import Playback

_Dialog = TypeVar("_Dialog", bound=QDialog)


def open_paused(window: QWidget, playback: Playback, make: Callable[[], _Dialog]) -> _Dialog:
    """The game is paused before the dialog is made, and goes on once it closes if it was live."""
    was_live = playback.is_live
    playback.set_paused(True)
    dialog = make()
    if was_live:
        dialog.finished.connect(playback.go_live)
    # It closes right after its file dialog does, and some window managers then leave no window active.
    dialog.accepted.connect(lambda: QTimer.singleShot(0, window, window.activateWindow))
    dialog.open()
    return dialog
