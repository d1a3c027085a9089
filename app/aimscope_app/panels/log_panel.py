"""The output of `alis.Interaction.Debug`."""

from itertools import groupby, takewhile
from operator import attrgetter

from PySide6.QtGui import QShowEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from aimscope.checks.timeline.lane import Sample
from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import fixed_font

_MOST_LINES = 1000


def _length_in_qt(text: str) -> int:
    """Returns how many cursor positions a text takes. Qt counts in UTF-16, where some characters take two."""
    return len(text.encode("utf-16-le", "replace")) // 2


class LogPanel(QPlainTextEdit):
    """The page Debug output: the lines that the game would print. One that repeats stands once, with its count."""

    def __init__(self, session: Session) -> None:
        super().__init__(readOnly=True, maximumBlockCount=_MOST_LINES, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self._session = session
        self._last_listed: Sample | None = None
        self._repeats = 0
        self.logging = False
        self.setAccessibleName("Debug output")
        self.setPlaceholderText(
            "Tick alis.Interaction.Debug in the Draw tab to get the game's log line for each resolve."
        )
        self.setFont(fixed_font())
        session.playback.moved.connect(self._catch_up)
        session.opened.connect(self._forget)

    def set_logging(self, logging: bool) -> None:
        """Turns the log on or off. While it is off, the lines so far stay and no more are added."""
        self.logging = logging
        self._catch_up()

    def showEvent(self, event: QShowEvent) -> None:
        """Adds the lines up to the moment on show, since a hidden log does not follow it."""
        super().showEvent(event)
        self._catch_up()

    def _forget(self) -> None:
        self.clear()
        self._last_listed = None

    def _catch_up(self) -> None:
        """Shows the resolves up to the moment on show, adding to the text where that is enough."""
        if not (self.logging and self.isVisible() and self._session.is_open):
            return
        playback = self._session.playback
        past = [sample for sample in playback.shown.lane.samples if sample.tick <= playback.tick]
        unlisted = list(takewhile(lambda sample: sample is not self._last_listed, reversed(past)))
        unlisted.reverse()
        if len(unlisted) == len(past):  # The text ends at a later moment, or is of another lane.
            self._forget()
        for line, samples in groupby(unlisted, attrgetter("log_line")):
            self._add_line(line, list(samples))

    def _add_line(self, line: str, samples: list[Sample]) -> None:
        """Adds the line that all of `samples` have. If it is the last line already, only its count goes up."""
        if not (self._last_listed and self._last_listed.log_line == line):
            self._repeats = 0
            self.appendPlainText(line)
        self._last_listed = samples[-1]
        self._repeats += len(samples)
        if self._repeats > 1:
            cursor = QTextCursor(self.document().lastBlock())
            cursor.setPosition(cursor.position() + _length_in_qt(line))
            cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
            cursor.insertText(f"  ({self._repeats} times)")
