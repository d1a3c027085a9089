"""The window's line icons, which are drawn in the theme's colour of text."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QFileDialog, QToolButton, QWidget

from aimscope.bundled import RESOURCES

_ARROWS = {"backButton": "back", "forwardButton": "forward", "toParentButton": "up"}
_SIDE = 64


def _drawn(name: str, color: str) -> QPixmap:
    text = (RESOURCES / "icons" / "tools" / f"{name}.svg").read_bytes()
    pixmap = QPixmap(_SIDE, _SIDE)
    pixmap.fill(Qt.GlobalColor.transparent)
    painter = QPainter(pixmap)
    QSvgRenderer(text.replace(b"currentColor", color.encode())).render(painter)
    painter.end()
    return pixmap


def icon(name: str) -> QIcon:
    """Returns a tool icon by its name, in the colours of the theme on show. Ask again when that changes."""
    palette = QGuiApplication.palette()
    made = QIcon()
    made.addPixmap(_drawn(name, palette.windowText().color().name()))
    made.addPixmap(_drawn(name, palette.highlightedText().color().name()), state=QIcon.State.On)
    disabled = palette.color(QPalette.ColorGroup.Disabled, QPalette.ColorRole.WindowText)
    made.addPixmap(_drawn(name, disabled.name()), QIcon.Mode.Disabled)
    return made


class FileDialogArrows(QObject):
    """Gives Qt's own file dialog arrows that show on the dark theme. Those of its style are black."""

    def __init__(self, application: QApplication) -> None:
        super().__init__(application)
        application.focusChanged.connect(self._look_at)

    def _look_at(self, _: QWidget | None, new: QWidget | None) -> None:
        dialog = new.window() if new else None
        if not isinstance(dialog, QFileDialog):
            return
        for button_name, name in _ARROWS.items():
            if button := dialog.findChild(QToolButton, button_name):
                button.setIcon(icon(name))
