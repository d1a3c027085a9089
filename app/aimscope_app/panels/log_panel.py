"""The output of `alis.Interaction.Debug`."""

from itertools import islice

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPlainTextEdit

from aimscope.timeline.lane import Sample
from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import fixed_font

_MOST_LINES = 1000


class LogPanel(QPlainTextEdit):
    """The Log tab: the lines that the game would print for each resolve."""

    def __init__(self, session: Session) -> None:
        super().__init__(readOnly=True, maximumBlockCount=_MOST_LINES, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self._session = session
        self._last: Sample | None = None
        self.logging = False
        self.setAccessibleName("Log")
        self.setPlaceholderText(
            "Tick alis.Interaction.Debug in the Draw panel to get the game's log line for each resolve."
        )
        self.setFont(fixed_font())
        session.playback.moved.connect(self._catch_up)

    def set_logging(self, logging: bool) -> None:
        self.logging = logging
        self._catch_up()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._catch_up()

    def _catch_up(self) -> None:
        """Shows the resolves up to the moment on show, adding to the text where that is enough."""
        if not (self.logging and self.isVisible() and self._session.is_open):
            return
        playback, fresh = self._session.playback, []
        for sample in islice(
            (each for each in reversed(playback.shown.lane.samples) if each.tick <= playback.tick), _MOST_LINES
        ):
            if sample is self._last:
                break
            fresh.append(sample)
        else:
            self.clear()
            self._last = None
        if fresh:
            self._last = fresh[0]
            self.appendPlainText("\n".join(sample.log_line for sample in reversed(fresh)))
