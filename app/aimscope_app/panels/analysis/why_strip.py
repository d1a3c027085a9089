"""Under the sentence, while something is selected: why it has the focus or lacks it, and a button for each remedy."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from aimscope.analysis.remedies.remedy import Remedy
from aimscope_app.model.advising import Advising
from aimscope_app.panels.widgets import caption, label, tooltip

_MOST_BUTTONS = 6
_BUTTON_PADDING = 28


class WhyStrip(QWidget):
    """Its height stays the same in flight, or the views above it would jump."""

    def __init__(self, advising: Advising) -> None:
        super().__init__()
        self._advising = advising
        self._remedies: list[Remedy] = []
        self.reason, self.note = label(role="why", wrap=True), label(role="quiet")
        self.buttons = [QPushButton() for _ in range(_MOST_BUTTONS)]
        self._row = QWidget()
        self._row.setFixedHeight(self.buttons[0].sizeHint().height() + 2)
        self._row.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        row = QHBoxLayout(self._row)
        row.setContentsMargins(0, 0, 0, 0)
        for number, button in enumerate(self.buttons):
            button.clicked.connect(partial(self._apply, number))
            row.addWidget(button)
        row.addWidget(self.note, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(12, 2, 12, 6)
        column.setSpacing(4)
        column.addWidget(self.reason)
        column.addWidget(self._row)
        self.hide()
        advising.changed.connect(self._show_advice)

    def _apply(self, number: int) -> None:
        self._advising.apply(self._remedies[number])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._label_buttons()

    def _show_advice(self) -> None:
        reason, answer = self._advising.reason, self._advising.answer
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
        self._label_buttons()

    def _label_buttons(self) -> None:
        metrics, texts = self.fontMetrics(), [remedy.text for remedy in self._remedies]
        room, left = self.width() - 24, len(texts)
        for number in sorted(range(len(texts)), key=lambda number: len(texts[number])):
            shown = metrics.elidedText(texts[number], Qt.TextElideMode.ElideMiddle, room // left - _BUTTON_PADDING)
            room, left = room - metrics.horizontalAdvance(shown) - _BUTTON_PADDING, left - 1
            self.buttons[number].setText(caption(shown))
            self.buttons[number].setToolTip(tooltip(f"{texts[number]}. Undo takes it back."))
        for number, button in enumerate(self.buttons):
            button.setVisible(number < len(texts))
