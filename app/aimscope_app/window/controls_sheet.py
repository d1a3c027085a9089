"""The sheet on F1. Its shortcuts come from the menus themselves, so it cannot fall behind them."""

from collections.abc import Iterable

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from aimscope_app.panels.widgets import label
from aimscope_app.viewport.bindings import CONTROLS

_AROUND_THE_SHEET = QSize(60, 80)
_ROOM_FOR_THE_FRAME = QSize(16, 40)


def _section(title: str, rows: Iterable[tuple[str, str]]) -> QFormLayout:
    form = QFormLayout()
    form.setHorizontalSpacing(16)
    form.setVerticalSpacing(5)
    form.addRow(label(title, "title"))
    for keys, meaning in rows:
        form.addRow(label(keys, "quiet"), label(meaning))
    return form


class ControlsSheet(QDialog):
    """The dialog that lists every key and mouse control."""

    def __init__(self, actions: Iterable[QAction], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Controls")
        native = QKeySequence.SequenceFormat.NativeText
        shortcuts = [
            (action.shortcut().toString(native), action.iconText())
            for action in actions
            if not action.shortcut().isEmpty()
        ]
        sheet = QWidget()
        columns = QHBoxLayout(sheet)
        columns.setContentsMargins(0, 0, 0, 0)
        columns.setSpacing(36)
        columns.addLayout(_section("In either view", CONTROLS))
        half = (len(shortcuts) + 1) // 2
        columns.addLayout(_section("Anywhere", shortcuts[:half]))
        columns.addLayout(_section("", shortcuts[half:]))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 16, 20, 16)
        scroll = QScrollArea()
        scroll.setWidget(sheet)
        layout.addWidget(scroll)
        layout.addWidget(buttons)
        wanted = sheet.sizeHint() + _AROUND_THE_SHEET
        self.resize(wanted.boundedTo(self.screen().availableSize() - _ROOM_FOR_THE_FRAME))
