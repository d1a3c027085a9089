"""The area under the views. Its text never changes its size, so the views never jump."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QWidget

from aimscope_app.model.display import Display
from aimscope_app.panels.widgets import ScrollingPanel
from aimscope_app.window.panel_set import PanelSet

_LEAST_STACKED_HEIGHT = 140
_ROOM_UNDER_A_REMEDY = 2
# The width of a picture in the tall area and in the short one, and the least that is left for the text.
_STACKED_WIDTH = 330
_SIDE_BY_SIDE_WIDTH = 250
_NARROWEST_TEXT = 420
_NARROWEST_SHORT_TEXT = 680
"""The short area has few lines, so they must be longer."""


class AnswerArea(QWidget):
    """The sentences on the left, which scroll if they must, and the decision's pictures on the right."""

    def __init__(self, panels: PanelSet, display: Display) -> None:
        super().__init__()
        self._answer = panels.answer
        self._display = display
        self._first_remedy = panels.why.buttons[0]
        self._pictures: tuple[QWidget, ...] = (panels.ladder, panels.gauge)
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
        self._once_laid_out = QTimer(self, singleShot=True, interval=0)
        self._once_laid_out.timeout.connect(self._show_the_first_remedy)
        panels.why.offered.connect(self._once_laid_out.start)
        display.selection_changed.connect(self._place_pictures)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Fits the pictures to the new size."""
        self._place_pictures()

    def _show_the_first_remedy(self) -> None:
        """Scrolls just far enough for the first remedy's button to be whole, if there is one."""
        if self._first_remedy.isVisible():
            self.text.ensureWidgetVisible(self._first_remedy, 0, _ROOM_UNDER_A_REMEDY)

    def _place_pictures(self) -> None:
        """Stacks the pictures if the area is tall, else puts them side by side, and hides those with no room."""
        self._answer.reserve_two_lines(self.height() >= _LEAST_STACKED_HEIGHT)
        room = self.width() - _NARROWEST_TEXT
        if self.height() >= _LEAST_STACKED_HEIGHT:
            self._stack.setDirection(QBoxLayout.Direction.TopToBottom)
            for picture in self._pictures:
                picture.setFixedWidth(min(_STACKED_WIDTH, max(room, _SIDE_BY_SIDE_WIDTH)))
                picture.setVisible(room >= _SIDE_BY_SIDE_WIDTH)
        else:
            # A selection's reason and remedies need the whole width of so few lines.
            room = 0 if self._display.selection else self.width() - _NARROWEST_SHORT_TEXT
            self._stack.setDirection(QBoxLayout.Direction.LeftToRight)
            for count, picture in enumerate(self._pictures, 1):
                picture.setFixedWidth(_SIDE_BY_SIDE_WIDTH)
                picture.setVisible(room >= count * _SIDE_BY_SIDE_WIDTH)
