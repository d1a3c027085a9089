"""What stands in place of the views until a scene is open."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QLabel, QWidget

from aimscope_app.model.session import Session

_USUAL_OPENING_MS = 3000
_OPENING = "Opening..."
_COMPILING = (
    "Opening...\n\nThe first start after installing or updating compiles the game's rules for this computer."
    "\nThat takes a minute or more, and happens only once."
)
_EMPTY = "Nothing is open.\n\nDrop a level, a project or a scene here, or choose File > Open."


class WaitingNotice(QLabel):
    """A text that covers a widget while the window has no scene."""

    def __init__(self, session: Session) -> None:
        super().__init__(_EMPTY, alignment=Qt.AlignmentFlag.AlignCenter, wordWrap=True)
        self.setProperty("role", "sentence")
        self.setAutoFillBackground(True)
        self._slow = QTimer(self, singleShot=True, interval=_USUAL_OPENING_MS)
        self._slow.timeout.connect(lambda: self.setText(_COMPILING))
        session.opened.connect(self.hide)

    def cover(self, widget: QWidget) -> None:
        """Makes the notice a sibling of `widget` that lies over it, wherever that moves and however it is resized."""
        self.setParent(widget.parentWidget())
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Takes the geometry of the covered widget when that changes, and stays on top of it."""
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Move) and isinstance(watched, QWidget):
            self.setGeometry(watched.geometry())
            self.raise_()
        return False

    def set_busy(self, is_busy: bool) -> None:
        """Says "Opening..." while busy, or else that nothing is open. A slow opening is put down to compiling."""
        if is_busy:
            self.setText(_OPENING)
            self._slow.start()
        else:
            self.setText(_EMPTY)
            self._slow.stop()
