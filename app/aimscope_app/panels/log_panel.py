"""The output of `alis.Interaction.Debug`."""

from itertools import groupby, takewhile

from PySide6.QtGui import QShowEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from aimscope.timeline.lane import Sample
from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import fixed_font

_MOST_LINES = 1000


class LogPanel(QPlainTextEdit):
    """The Log tab: the lines that the game would print. One that repeats stands once, with its count."""

    def __init__(self, session: Session) -> None:
        super().__init__(readOnly=True, maximumBlockCount=_MOST_LINES, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self._session = session
        self._last: Sample | None = None
        self._repeats = 0
        self.logging = False
        self.setAccessibleName("Log")
        self.setPlaceholderText(
            "Tick alis.Interaction.Debug in the Draw panel to get the game's log line for each resolve."
        )
        self.setFont(fixed_font())
        session.playback.moved.connect(self._catch_up)
        session.opened.connect(self._forget)

    def set_logging(self, logging: bool) -> None:
        self.logging = logging
        self._catch_up()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._catch_up()

    def _forget(self) -> None:
        self.clear()
        self._last = None

    def _catch_up(self) -> None:
        """Shows the resolves up to the moment on show, adding to the text where that is enough."""
        if not (self.logging and self.isVisible() and self._session.is_open):
            return
        playback = self._session.playback
        past = [each for each in playback.shown.lane.samples if each.tick <= playback.tick]
        fresh = list(takewhile(lambda each: each is not self._last, reversed(past)))[::-1]
        if len(fresh) == len(past):
            self._forget()
        for line, same in groupby(fresh, lambda each: each.log_line):
            samples = list(same)
            if not (self._last and self._last.log_line == line):
                self._repeats = 0
                self.appendPlainText(line)
            self._last, self._repeats = samples[-1], self._repeats + len(samples)
            if self._repeats > 1:
                cursor = QTextCursor(self.document().lastBlock())
                cursor.setPosition(cursor.position() + len(line.encode("utf-16-le", "replace")) // 2)
                cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
                cursor.insertText(f"  ({self._repeats} times)")
