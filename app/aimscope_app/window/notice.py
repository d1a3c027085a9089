"""The box that says why there is no window."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox


def show_notice(title: str, message: str, details: str = "") -> None:
    """Shows an error in a box that needs no window, and waits until the box is closed."""
    box = QMessageBox(QMessageBox.Icon.Critical, title, message)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setDetailedText(details)
    box.exec()
