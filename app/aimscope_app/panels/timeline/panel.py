"""The timeline's buttons, lanes and plot together."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QToolBar, QVBoxLayout, QWidget

from aimscope.gameplay.clock import TICKS_PER_SECOND
from aimscope.scene.settings import describe_changes
from aimscope_app.model.session import Session
from aimscope_app.panels.timeline.flicker_bar import FlickerBar
from aimscope_app.panels.timeline.lanes import CURVES, MARKS, Lanes
from aimscope_app.panels.timeline.ruler import Ruler
from aimscope_app.panels.widgets import OneLine, label, set_role

if TYPE_CHECKING:
    from aimscope_app.panels.timeline.scores import ScorePlot

_LIVE_REFRESH_MS = 200


def _legend() -> str:
    samples = {Qt.PenStyle.SolidLine: "——", Qt.PenStyle.DotLine: "·····", Qt.PenStyle.DashLine: "– – –"}
    entries = [*MARKS.items(), *((name, (samples[style], text_color)) for name, (text_color, style) in CURVES.items())]
    return " &nbsp; ".join(
        f'<span style="color: {text_color.color.name()}">{sign}</span> {name}' for name, (sign, text_color) in entries
    )


class TimelinePanel(QWidget):
    """The Timeline dock. Its plot is made when it is first shown."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.ruler = Ruler(session.playback, self)
        self.lanes = Lanes(session, self.ruler)
        self.plot: ScorePlot | None = None
        self.note = OneLine(role="quiet")
        self._bar = QToolBar()
        legend = self._legend = label(role="legend")
        legend.setTextFormat(Qt.TextFormat.RichText)
        legend.setWordWrap(True)
        legend.setIndent(10)
        column = self._column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 2)
        column.setSpacing(0)
        self.flickers, second_line = FlickerBar(session), QHBoxLayout()
        second_line.addWidget(self.note, 1)
        second_line.addWidget(self.flickers)
        column.addWidget(self._bar)
        column.addLayout(second_line)
        column.addWidget(self.lanes)
        column.addWidget(legend)
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self.refresh)
        session.playback.moved.connect(self._refresh_soon)
        self.ruler.changed.connect(self.refresh)
        self._take_colors()

    def _take_colors(self) -> None:
        self._legend.setText(_legend())
        if self.plot:
            self.plot.take_colors()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._take_colors()

    def add_buttons(self, groups: Iterable[Iterable[QAction]]) -> None:
        for group in groups:
            self._bar.addActions(list(group))
            self._bar.addSeparator()

    def showEvent(self, event: QShowEvent) -> None:
        if not self.plot:
            from aimscope_app.panels.timeline.scores import ScorePlot  # pyqtgraph takes half a second to import.

            self.plot = ScorePlot(self._session.playback, self.ruler)
            self.plot.take_colors()
            self._column.insertWidget(self._column.indexOf(self._legend), self.plot, 1)
        self.refresh()

    def _refresh_soon(self) -> None:
        if self.isVisible() and not self._soon.isActive():
            self._soon.start(_LIVE_REFRESH_MS if self._session.playback.is_live else 0)

    def refresh(self) -> None:
        if self._session.is_open and self.plot:
            self.ruler.follow()
            self.lanes.refresh()
            self.plot.refresh()
            self.flickers.refresh()
            self.note.setText(self._describe())
            set_role(self.note, "caveat" if self._session.playback.what_if_changes else "quiet")

    def _describe(self) -> str:
        playback = self._session.playback
        if playback.what_if_changes:
            count = len(playback.what_if_differences)
            found = (
                f"{count} {'difference' if count == 1 else 'differences'}, marked by red bars between the lanes"
                if count
                else "no difference"
            )
            progress = "flying it again..." if playback.is_rerunning else found
            return f"What if {describe_changes(playback.what_if_changes)}: {progress}"
        if chosen := self.ruler.range:
            return "Range from {:.2f} s to {:.2f} s, for Save as check.".format(
                *(tick / TICKS_PER_SECOND for tick in chosen)
            )
        if playback.is_live:
            return "Recording. Drag to scrub, Shift + drag to mark a range, wheel to zoom, right button to pan."
        return f"Tick {playback.tick}. Change a tunable or a rule now to fly the same flight again under it."
