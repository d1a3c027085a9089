"""The range of time on show, and the mouse on it. The lanes and the plot share one."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from aimscope.checks.timeline.recording import KEPT_TICKS
from aimscope.game.gameplay.clock import to_ticks
from aimscope_app.model.playback import Playback

MARGIN = 72
"""Pixels on the left, for the lanes' names and the plot's axis."""
_FIRST_SPAN = float(to_ticks(15))
_SHORTEST_SPAN = 30
_LONGEST_SPAN = KEPT_TICKS * 1.05
_SPAN_FACTOR_PER_NOTCH = 0.8
_WHEEL_UNITS_PER_NOTCH = 120
_PLAYHEAD_LEAST_SHARE = 0.03
_PLAYHEAD_MOST_SHARE = 0.97
"""A playhead that moves is kept between these two shares of the span."""


class Ruler(QObject):
    """The timeline's scale between ticks and pixels, which also scrubs, zooms and marks a range."""

    changed = Signal()
    """The mouse has zoomed, panned, scrubbed or marked a range."""

    def __init__(self, playback: Playback, parent: QObject) -> None:
        super().__init__(parent)
        self._playback = playback
        self.start = 0.0
        """The tick at the left edge."""
        self.span = _FIRST_SPAN
        """How many ticks are in sight."""
        self.range: tuple[int, int] | None = None
        """The first and the last tick that the user has marked."""
        self._grabbed_tick = 0.0
        self._followed_tick = -1

    def x_of(self, tick: float, width: int) -> float:
        """Returns the x of a tick in a widget `width` pixels wide, of which the first MARGIN show no time."""
        return MARGIN + (tick - self.start) / self.span * (width - MARGIN)

    def tick_at(self, x: float, width: int) -> float:
        """Returns the tick at `x` in a widget `width` pixels wide. It is not rounded, and need not be recorded."""
        return self.start + (x - MARGIN) / max(width - MARGIN, 1) * self.span

    def follow(self) -> None:
        """Scrolls to the playhead if it has moved out of sight, and no farther than the recording goes.

        It drops the marked range if that is empty, or no longer all recorded.
        """
        recording = self._playback.recording
        tick = self._playback.tick
        if tick != self._followed_tick:
            self._followed_tick = tick
            earliest_start = tick - self.span * _PLAYHEAD_MOST_SHARE
            latest_start = tick - self.span * _PLAYHEAD_LEAST_SHARE
            self.start = min(max(self.start, earliest_start), latest_start)
        self.start = min(self.start, recording.last_tick - self.span / 2)
        self.start = max(self.start, recording.first_tick)
        if self.range:
            first, last = self.range
            if not recording.first_tick <= first < last <= recording.last_tick:
                self.range = None

    def eventFilter(self, widget: QObject, event: QEvent) -> bool:
        """Takes the wheel and the held mouse buttons from a widget, and then emits `changed`.

        The wheel zooms. The left button scrubs, and with Shift also marks a range. Any other button pans.
        """
        if not isinstance(widget, QWidget):
            return False
        if isinstance(event, QWheelEvent):
            self._zoom(event, widget.width())
        elif isinstance(event, QMouseEvent) and event.buttons():
            self._drag(event, widget.width())
        else:
            return False
        self.changed.emit()
        return True

    def _zoom(self, event: QWheelEvent, width: int) -> None:
        """Changes the span, so that the tick under the pointer stays there."""
        pivot = self.tick_at(event.position().x(), width)
        notches = event.angleDelta().y() / _WHEEL_UNITS_PER_NOTCH
        wanted_span = self.span * _SPAN_FACTOR_PER_NOTCH**notches
        span = min(max(wanted_span, _SHORTEST_SPAN), _LONGEST_SPAN)
        self.start = pivot - (pivot - self.start) * span / self.span
        self.span = span

    def _drag(self, event: QMouseEvent, width: int) -> None:
        """Pans, scrubs or marks a range, for a press of a button or a move while one is held."""
        tick = self.tick_at(event.position().x(), width)
        if event.type() != QEvent.Type.MouseMove:
            self._grabbed_tick = tick
        if not event.buttons() & Qt.MouseButton.LeftButton:
            self.start += self._grabbed_tick - tick
            return
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            first, last = sorted((self._nearest_recorded(self._grabbed_tick), self._nearest_recorded(tick)))
            self.range = (first, last)
        self._playback.seek(self._nearest_recorded(tick))

    def _nearest_recorded(self, tick: float) -> int:
        recording = self._playback.recording
        return min(max(round(tick), recording.first_tick), recording.last_tick)
