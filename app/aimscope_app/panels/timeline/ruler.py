"""The range of time on show, and the mouse on it. The lanes and the plot share one."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from aimscope.gameplay.clock import to_ticks
from aimscope.timeline.recording import KEPT_TICKS
from aimscope_app.model.playback import Playback

MARGIN = 72
"""Pixels on the left, for the lanes' names and the plot's axis."""


class Ruler(QObject):
    """The timeline's scale between ticks and pixels, which also scrubs, zooms and marks a range."""

    changed = Signal()

    def __init__(self, playback: Playback, parent: QObject) -> None:
        super().__init__(parent)
        self._playback = playback
        self.start = 0.0
        self.span = float(to_ticks(15))
        self.range: tuple[int, int] | None = None
        self._grabbed = 0.0
        self._followed = -1

    def x_of(self, tick: float, width: int) -> float:
        return MARGIN + (tick - self.start) / self.span * (width - MARGIN)

    def tick_at(self, x: float, width: int) -> float:
        return self.start + (x - MARGIN) / max(width - MARGIN, 1) * self.span

    def follow(self) -> None:
        """Keeps the playhead in sight when it moves, and the range within what is still recorded."""
        recording, tick = self._playback.recording, self._playback.tick
        if tick != self._followed:
            self._followed, self.start = tick, min(max(self.start, tick - self.span * 0.97), tick - self.span * 0.03)
        self.start = max(min(self.start, recording.last_tick - self.span * 0.5), recording.first_tick)
        if self.range and not recording.first_tick <= self.range[0] < self.range[1] <= recording.last_tick:
            self.range = None

    def _recorded(self, tick: float) -> int:
        return min(max(round(tick), self._playback.recording.first_tick), self._playback.recording.last_tick)

    def eventFilter(self, widget: QObject, event: QEvent) -> bool:
        if not isinstance(widget, QWidget):
            return False
        if isinstance(event, QWheelEvent):
            pivot = self.tick_at(event.position().x(), widget.width())
            span = min(max(self.span * 0.8 ** (event.angleDelta().y() / 120), 30), KEPT_TICKS * 1.05)
            self.start, self.span = pivot - (pivot - self.start) * span / self.span, span
        elif isinstance(event, QMouseEvent) and event.buttons():
            tick = self.tick_at(event.position().x(), widget.width())
            if event.type() != QEvent.Type.MouseMove:
                self._grabbed = tick
            if not event.buttons() & Qt.MouseButton.LeftButton:
                self.start += self._grabbed - tick
            else:
                if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                    first, last = sorted((self._recorded(self._grabbed), self._recorded(tick)))
                    self.range = (first, last)
                self._playback.seek(self._recorded(tick))
        else:
            return False
        self.changed.emit()
        return True
