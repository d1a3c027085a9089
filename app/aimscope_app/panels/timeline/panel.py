"""The timeline's buttons, lanes and plot together."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QAction, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QToolBar, QVBoxLayout, QWidget

from aimscope.game.gameplay.clock import TICKS_PER_SECOND
from aimscope.scene.settings import describe_changes
from aimscope_app.model.session import Session
from aimscope_app.panels.text_colors import TextColor
from aimscope_app.panels.timeline.flicker_bar import FlickerBar
from aimscope_app.panels.timeline.lanes import CURVES, MARKS, Lanes
from aimscope_app.panels.timeline.ruler import Ruler
from aimscope_app.panels.widgets import OneLine, label, set_role

if TYPE_CHECKING:
    from aimscope_app.panels.timeline.scores import ScorePlot

_LIVE_REFRESH_MS = 200
_LINE_SAMPLES = {Qt.PenStyle.SolidLine: "——", Qt.PenStyle.DotLine: "·····", Qt.PenStyle.DashLine: "– – –"}


def _legend_entry(sign: str, text_color: TextColor, name: str) -> str:
    return f'<span style="color: {text_color.color.name()}">{sign}</span> {name}'


def _legend_text() -> str:
    """Returns rich text that names each kind of mark and each curve, in the colours of the theme on show."""
    entries = [_legend_entry(sign, text_color, kind) for kind, (sign, text_color) in MARKS.items()]
    entries += [_legend_entry(_LINE_SAMPLES[style], text_color, name) for name, (text_color, style) in CURVES.items()]
    return " &nbsp; ".join(entries)


class TimelinePanel(QWidget):
    """The Timeline tab. Its plot is made when it is first shown."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.ruler = Ruler(session.playback, self)
        self.lanes = Lanes(session, self.ruler)
        self.plot: ScorePlot | None = None
        self.note = OneLine(role="quiet")
        self.flickers = FlickerBar(session)
        self._bar = QToolBar()
        self._legend = label(role="legend")
        self._legend.setTextFormat(Qt.TextFormat.RichText)
        self._legend.setWordWrap(True)
        self._legend.setIndent(10)

        second_line = QHBoxLayout()
        second_line.addWidget(self.note, 1)
        second_line.addWidget(self.flickers)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 2)
        self._column.setSpacing(0)
        self._column.addWidget(self._bar)
        self._column.addLayout(second_line)
        self._column.addWidget(self.lanes)
        self._column.addWidget(self._legend)
        self._column.addStretch()

        self._refresh_timer = QTimer(self, singleShot=True)
        self._refresh_timer.timeout.connect(self.refresh)
        session.playback.moved.connect(self._refresh_soon)
        self.ruler.changed.connect(self.refresh)
        self._take_colors()

    def add_buttons(self, groups: Iterable[Iterable[QAction]]) -> None:
        """Adds a button for each action to the timeline's tool bar, with a separator after each group."""
        for group in groups:
            self._bar.addActions(list(group))
            self._bar.addSeparator()

    def refresh(self) -> None:
        """Brings the lanes, the plot and the texts up to date with the playback.

        It does nothing before the panel is first shown, or while no scene is open.
        """
        if not (self._session.is_open and self.plot):
            return
        self.ruler.follow()
        self.lanes.refresh()
        self.plot.refresh()
        self.flickers.refresh()
        self.note.setText(self._note_text())
        set_role(self.note, "caveat" if self._session.playback.what_if_changes else "quiet")
        self._show_what_fits()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Shows as much as the new height has room for."""
        super().resizeEvent(event)
        self._show_what_fits()

    def _show_what_fits(self) -> None:
        """Hides the legend, and then the plot, if the panel is too low for them. They would cover the lanes."""
        if not self.plot:
            return
        above = self._bar.sizeHint().height() + self.flickers.sizeHint().height() + self.lanes.height()
        spare = self.height() - above - self.plot.minimumHeight()
        self.plot.setVisible(spare >= 0)
        self._legend.setVisible(spare >= self._legend.heightForWidth(self.width()))

    def changeEvent(self, event: QEvent) -> None:
        """Colours the legend and the plot again when the theme changes."""
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._take_colors()

    def showEvent(self, event: QShowEvent) -> None:
        """Refreshes the panel, and first makes the plot if there is none yet."""
        if not self.plot:
            from aimscope_app.panels.timeline.scores import ScorePlot  # pyqtgraph takes half a second to import.

            self.plot = ScorePlot(self._session.playback, self.ruler)
            self.plot.take_colors()
            self._column.insertWidget(self._column.indexOf(self._legend), self.plot, 1)
        self.refresh()

    def _take_colors(self) -> None:
        self._legend.setText(_legend_text())
        if self.plot:
            self.plot.take_colors()

    def _refresh_soon(self) -> None:
        if self.isVisible() and not self._refresh_timer.isActive():
            self._refresh_timer.start(_LIVE_REFRESH_MS if self._session.playback.is_live else 0)

    def _note_text(self) -> str:
        """Returns the line above the lanes, which says what they show or what the user can do now."""
        playback = self._session.playback
        if playback.what_if_changes:
            return f"What if {describe_changes(playback.what_if_changes)}: {self._what_if_outcome()}"
        if self.ruler.range:
            first, last = self.ruler.range
            return f"Range from {first / TICKS_PER_SECOND:.2f} s to {last / TICKS_PER_SECOND:.2f} s, for Save as check."
        if playback.is_live:
            return "Recording. Drag to scrub, Shift + drag to mark a range, wheel to zoom, right button to pan."
        return f"Tick {playback.tick}. Change a tunable or a rule now to fly the same flight again under it."

    def _what_if_outcome(self) -> str:
        """Returns how many differences there are between the lanes, or that the second is still being flown."""
        playback = self._session.playback
        if playback.is_rerunning:
            return "flying it again..."
        count = len(playback.what_if_differences)
        if not count:
            return "no difference"
        noun = "difference" if count == 1 else "differences"
        return f"{count} {noun}, marked by red bars between the lanes"
