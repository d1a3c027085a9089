"""Under the sentence, while something is selected: why it has the focus or lacks it, and a button for each remedy."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QVBoxLayout, QWidget

from aimscope.analysis.remedies.remedy import Remedy
from aimscope_app.model.reach import ReachModel
from aimscope_app.model.remedies import RemedyModel
from aimscope_app.panels.widgets import OneLine, caption, label, tooltip

_MOST_BUTTONS = 6
_BUTTON_PADDING, _GAP = 20, 4


class WhyStrip(QWidget):
    """It only grows while one thing stays selected, or its buttons would jump in flight."""

    def __init__(self, remedy_model: RemedyModel, reach: ReachModel) -> None:
        super().__init__()
        self._remedy_model = remedy_model
        self._remedies: list[Remedy] = []
        self.reason, self.note = label(role="why", wrap=True), OneLine(role="quiet")
        self.buttons = [QPushButton() for _ in range(_MOST_BUTTONS)]
        self._rows = QWidget()
        self._rows.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._rows_kept, self._asked_about = 1, remedy_model.name
        self.note.setParent(self._rows)
        for number, button in enumerate(self.buttons):
            button.setParent(self._rows)
            button.clicked.connect(partial(self._apply, number))
        column = QVBoxLayout(self)
        column.setContentsMargins(12, 2, 12, 6)
        column.setSpacing(4)
        column.addWidget(self.reason)
        column.addWidget(self._rows)
        self.reach = label(role="quiet", wrap=True)
        self.reach.hide()
        column.addWidget(self.reach)
        reach.changed.connect(lambda: self._show_reach(reach.sentence))
        self.hide()
        remedy_model.changed.connect(self._show_advice)

    def _show_reach(self, sentence: str) -> None:
        self.reach.setText(sentence)
        self.reach.setVisible(bool(sentence))

    def _apply(self, number: int) -> None:
        self._remedy_model.apply(self._remedies[number])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out_buttons()

    def _show_advice(self) -> None:
        reason, answer = self._remedy_model.reason, self._remedy_model.answer
        self.setVisible(reason is not None)
        if reason is None:
            return
        self._remedies = answer.remedies[:_MOST_BUTTONS] if answer else []
        self.reason.setText(reason.brief)
        if answer is None:
            self.note.setText("Trying remedies...")
        elif answer.remedies or answer.has_focus:
            self.note.setText("" if answer.remedies else "Select something else to ask why it lacks the focus.")
        else:
            self.note.setText("No single turn, move, setting or edit gives it the focus from here.")
        self._lay_out_buttons()

    def _lay_out_buttons(self) -> None:
        room, height = self.width() - 24, self.buttons[0].sizeHint().height()
        left = row = 0
        for number, button in enumerate(self.buttons):
            button.setVisible(number < len(self._remedies))
            if number < len(self._remedies):
                text = self._remedies[number].text
                shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room - _BUTTON_PADDING)
                width = self.fontMetrics().horizontalAdvance(shown) + _BUTTON_PADDING
                left, row = (0, row + 1) if left and left + width > room else (left, row)
                button.setText(caption(shown))
                button.setToolTip(tooltip(f"{text}. Undo takes it back."))
                button.setGeometry(left, row * (height + _GAP), width, height)
                left += width + _GAP
        self._rows_kept = max(row + 1, self._rows_kept if self._asked_about == self._remedy_model.name else 1)
        self._asked_about = self._remedy_model.name
        self._rows.setFixedHeight(self._rows_kept * (height + _GAP) - _GAP)
        self.note.setVisible(not self._remedies)
        self.note.setGeometry(-10, 0, room + 20, height)
