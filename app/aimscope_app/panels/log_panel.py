"""The output of `alis.Interaction.Debug`."""

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit

from aimscope.explain.log_line import log_line
from aimscope.gameplay.decision import Decision
from aimscope_app.model.session import Session

_MOST_LINES = 5000


class LogPanel(QPlainTextEdit):
    def __init__(self, session: Session) -> None:
        super().__init__(readOnly=True, maximumBlockCount=_MOST_LINES, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.logging = False
        self.setAccessibleName("Log")
        self.setPlaceholderText(
            "Tick alis.Interaction.Debug in the Draw panel to get the game's log line for each resolve."
        )
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPixelSize(12)
        self.setFont(font)
        session.opened.connect(self.clear)
        session.happened.connect(self._note)

    def _note(self, event: object) -> None:
        if self.logging and isinstance(event, Decision):
            self.appendPlainText(log_line(event.trace))
