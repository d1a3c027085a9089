"""The area under the views. Only the window's size changes its height, so the views never jump as its text changes."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QWidget

from aimscope_app.panels.widgets import ScrollingPanel
from aimscope_app.window.panel_set import PanelSet

_TALL, _SHORT, _TALL_FROM_WINDOW_HEIGHT = 168, 100, 800
_STACKED_WIDTH, _SIDE_BY_SIDE_WIDTH, _NARROWEST_TEXT = 330, 250, 420


class AnswerArea(QWidget):
    """The sentences on the left, which scroll if they must, and the decision's pictures on the right."""

    def __init__(self, panels: PanelSet, window: QWidget) -> None:
        super().__init__()
        self._pictures = (panels.ladder, panels.gauge)
        self.text = ScrollingPanel()
        self.text.column.setContentsMargins(0, 0, 0, 0)
        self.text.column.setSpacing(0)
        self.text.column.addWidget(panels.answer)
        self.text.column.addWidget(panels.why)
        self.text.column.addStretch()
        self._stack = QBoxLayout(QBoxLayout.Direction.TopToBottom)
        self._stack.setContentsMargins(0, 4, 8, 4)
        self._stack.addWidget(panels.ladder, 4)
        self._stack.addWidget(panels.gauge, 3)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSizeConstraint(QHBoxLayout.SizeConstraint.SetNoConstraint)
        row.addWidget(self.text, 1)
        row.addLayout(self._stack)
        self.setMinimumWidth(1)
        self.setFixedHeight(_TALL)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QResizeEvent):
            self.setFixedHeight(_TALL if event.size().height() >= _TALL_FROM_WINDOW_HEIGHT else _SHORT)
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_tall, room = self.height() == _TALL, self.width() - _NARROWEST_TEXT
        self._stack.setDirection(QBoxLayout.Direction.TopToBottom if is_tall else QBoxLayout.Direction.LeftToRight)
        for number, picture in enumerate(self._pictures, 1):
            picture.setFixedWidth(
                min(_STACKED_WIDTH, max(room, _SIDE_BY_SIDE_WIDTH)) if is_tall else _SIDE_BY_SIDE_WIDTH
            )
            picture.setVisible(room >= _SIDE_BY_SIDE_WIDTH * (1 if is_tall else number))
