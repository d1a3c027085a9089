"""Under the sentence, while something is selected: why it has the focus or lacks it, and a button for each remedy."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QVBoxLayout, QWidget

from aimscope.analysis.why.remedies.remedy import Remedy
from aimscope_app.model.reach import ReachModel
from aimscope_app.model.remedies import RemedyModel
from aimscope_app.panels.widgets import ONE_LINE_PADDING, OneLine, caption, label, tooltip

_MOST_BUTTONS = 6
_BUTTON_PADDING = 20
_BUTTON_MARGIN = 7
_BUTTON_GAP = 4
_SIDE_MARGIN = 12


class WhyStrip(QWidget):
    """The strip that says why the selection has the focus or lacks it, and how a player can reach it.

    It has a button for each of the first remedies. While one thing stays selected, their area never shrinks, or they
    would jump in flight.
    """

    offered = Signal()
    """Its buttons have new remedies."""

    def __init__(self, remedy_model: RemedyModel, reach: ReachModel) -> None:
        super().__init__()
        self._remedy_model = remedy_model
        self._remedies: list[Remedy] = []
        self._asked_about = remedy_model.name
        self._reserved_height = 0
        """The most pixels that the buttons have needed for `_asked_about`."""
        self.reason = label(role="why", wrap=True)
        self._button_area = QWidget()
        self._button_area.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.note = OneLine(role="quiet")
        self.note.setParent(self._button_area)
        self.buttons = [QPushButton(self._button_area) for _ in range(_MOST_BUTTONS)]
        self.reach = label(role="quiet", wrap=True)
        self.reach.hide()

        column = QVBoxLayout(self)
        column.setContentsMargins(_SIDE_MARGIN, 2, _SIDE_MARGIN, 6)
        column.setSpacing(4)
        column.addWidget(self.reason)
        column.addWidget(self._button_area)
        column.addWidget(self.reach)
        self.hide()

        for index, button in enumerate(self.buttons):
            button.clicked.connect(partial(self._apply, index))
        reach.changed.connect(lambda: self._show_reach(reach.sentence))
        remedy_model.changed.connect(self._show_remedies)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Wraps the buttons to the new width."""
        self._lay_out_buttons()

    def _show_reach(self, sentence: str) -> None:
        self.reach.setText(sentence)
        self.reach.setVisible(bool(sentence))

    def _apply(self, index: int) -> None:
        self._remedy_model.apply(self._remedies[index])

    def _show_remedies(self) -> None:
        """Shows the model's reason, and its remedies or why there are none. Without a reason, it hides the strip."""
        reason = self._remedy_model.reason
        answer = self._remedy_model.answer
        self.setVisible(reason is not None)
        if reason is None:
            return
        self._remedies = answer.remedies[:_MOST_BUTTONS] if answer else []
        self.reason.setText(reason.brief)
        if answer is None:
            self.note.setText("Trying remedies...")
        elif answer.remedies:
            self.note.setText("")
        elif answer.has_focus:
            self.note.setText("Select something else to ask why it lacks the focus.")
        else:
            self.note.setText("No single change gives it the focus from here.")
        self._lay_out_buttons()
        if self._remedies:
            self.offered.emit()

    def _lay_out_buttons(self) -> None:
        """Fills the button area with the remedies' buttons, or else with the note, and sets its height."""
        room = self.width() - 2 * _SIDE_MARGIN
        height = self.fontMetrics().height() + _BUTTON_MARGIN
        needed = self._place_buttons(room, height)
        if self._asked_about != self._remedy_model.name:
            self._asked_about = self._remedy_model.name
            self._reserved_height = 0
        self._reserved_height = max(self._reserved_height, needed)
        self._button_area.setFixedHeight(self._reserved_height)
        self.note.setVisible(not self._remedies)
        # The note's padding lies outside the area, so that its text lines up with the reason's.
        self.note.setGeometry(-ONE_LINE_PADDING, 0, room + 2 * ONE_LINE_PADDING, height)

    def _wrapped(self, text: str, room: int) -> list[str]:
        """Returns a text in lines that fit a width. Cutting it short could make two numbers read as one."""
        first, *words = text.split()
        lines = [first]
        for word in words:
            if self.fontMetrics().horizontalAdvance(f"{lines[-1]} {word}") <= room:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        return lines

    def _place_buttons(self, room: int, least_height: int) -> int:
        """Shows a button for each remedy, flowing like words in the width `room`, and returns the height they take."""
        for index, button in enumerate(self.buttons):
            button.setVisible(index < len(self._remedies))
        metrics = self.fontMetrics()
        left = 0
        top = 0
        bottom = least_height
        for button, remedy in zip(self.buttons, self._remedies, strict=False):
            lines = self._wrapped(remedy.text, room - _BUTTON_PADDING)
            width = min(max(map(metrics.horizontalAdvance, lines)) + _BUTTON_PADDING, room)
            height = least_height + (len(lines) - 1) * metrics.lineSpacing()
            if left > 0 and left + width > room:
                left = 0
                top = bottom + _BUTTON_GAP
            button.setText("\n".join(map(caption, lines)))
            button.setToolTip(tooltip(f"{remedy.text}. Undo takes it back."))
            button.setGeometry(left, top, width, height)
            left += width + _BUTTON_GAP
            bottom = max(bottom, top + height)
        return bottom
