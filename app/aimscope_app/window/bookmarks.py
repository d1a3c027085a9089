"""The digit keys: Ctrl and a digit keeps the player's view, and the digit returns to it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow

from aimscope.geometry.transforms import Pose
from aimscope_app.model.session import Session
from aimscope_app.panels.game_cards import GameCards

_MESSAGE_MS = 5000


class Bookmarks(QObject):
    """The player's views that are kept on the digit keys."""

    def __init__(self, window: QMainWindow, session: Session, cards: GameCards) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._cards = cards
        self._views: dict[tuple[Path, int], Pose] = {}
        for digit in range(10):
            QShortcut(QKeySequence(f"Ctrl+{digit}"), window).activated.connect(partial(self._set, digit))
            QShortcut(QKeySequence(str(digit)), window).activated.connect(partial(self._go_to, digit))

    def _set(self, digit: int) -> None:
        if self._session.is_open:
            self._views[self._session.world.scene.path, digit] = self._session.state.view
            self._window.statusBar().showMessage(f"Bookmark {digit} is set. Press {digit} to come back.", _MESSAGE_MS)

    def _go_to(self, digit: int) -> None:
        """Takes that choice on a container's or a conversation's card, or else goes to the digit's bookmark."""
        if self._cards.choose(digit) or not self._session.is_open:
            return
        if view := self._views.get((self._session.world.scene.path, digit)):
            self._session.move_player(view, refresh=True)
