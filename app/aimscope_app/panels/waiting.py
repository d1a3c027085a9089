"""What stands in place of the views until a scene is open."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QLabel, QWidget

from aimscope_app.model.session import Session

_OPENING = "Opening..."
_EMPTY = "Nothing is open.\n\nDrop a level, a project or a scene here, or choose File > Open."


class WaitingNotice(QLabel):
    """A text that covers a widget while the window has no scene."""

    def __init__(self, session: Session) -> None:
        super().__init__(_EMPTY, alignment=Qt.AlignmentFlag.AlignCenter, wordWrap=True)
        self.setProperty("role", "sentence")
        self.setAutoFillBackground(True)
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
        """Says "Opening..." while busy, or else that nothing is open. The status bar tells of any compiling."""
        self.setText(_OPENING if is_busy else _EMPTY)
