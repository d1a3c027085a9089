"""The bands of focus and the marks above them: as flown, and under changed settings."""

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from aimscope.explain.phrases import name_of
from aimscope.timeline.lane import MarkKind
from aimscope.timeline.recording import Recording
from aimscope_app.model.session import Session
from aimscope_app.panels.text_colors import TextColor, is_dark
from aimscope_app.panels.timeline.ruler import MARGIN, Ruler
from aimscope_app.panels.widgets import tooltip

CURVES = {
    "incumbent": (TextColor.GOOD, Qt.PenStyle.SolidLine),
    "challenger": (TextColor.LINK, Qt.PenStyle.DotLine),
    "threshold": (TextColor.CHANGED, Qt.PenStyle.DashLine),
}
MARKS = {
    MarkKind.KEPT: ("•", TextColor.KEPT),
    MarkKind.SWITCHED: ("◆", TextColor.LINK),
    MarkKind.FLICKER: ("⚠", TextColor.CHANGED),
    MarkKind.PRESS: ("E", TextColor.PLAIN),
    MarkKind.EVENT: ("○", TextColor.EVENT),
    MarkKind.HANDLED: ("✓", TextColor.GOOD),
    MarkKind.REFUSED: ("✗", TextColor.BAD),
}
_NUDGE = {MarkKind.EVENT: -10, MarkKind.FLICKER: 11, MarkKind.HANDLED: 11, MarkKind.REFUSED: 11}
"""Pixels to the right, for marks that share a tick with another."""
_LANE_HEIGHT, _BAND_HEIGHT = 38, 19


def _band_color(primitive: int) -> QColor:
    # A golden-ratio step keeps neighbours, such as two drawers, far apart in hue. Red is left to the differences.
    return QColor.fromHsl(40 + primitive * 107 % 280, 115, 84 if is_dark() else 196)


class Lanes(QWidget):
    """The widget that paints the timeline's lanes and its playhead."""

    def __init__(self, session: Session, ruler: Ruler) -> None:
        super().__init__()
        self._session, self._playback, self._ruler = session, session.playback, ruler
        self.setAccessibleName("Who had the focus")
        self.setFixedHeight(_LANE_HEIGHT)
        self.installEventFilter(ruler)
        self.installEventFilter(self)

    def _recordings(self) -> list[Recording]:
        return [self._playback.recording, *([self._playback.what_if] if self._playback.what_if else [])]

    def refresh(self) -> None:
        self.setFixedHeight(_LANE_HEIGHT * (2 if self._playback.what_if_changes else 1))
        self.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonPress:
            self._playback.show_lane(event.position().y() >= _LANE_HEIGHT)
            return event.position().x() < MARGIN
        if isinstance(event, QHelpEvent):
            recording = self._recordings()[-1 if event.y() >= _LANE_HEIGHT else 0]
            tick = self._ruler.tick_at(event.x(), self.width())
            texts = [str(part) for first, end, part in recording.lane.bands(recording.last_tick) if first <= tick < end]
            near = [
                mark
                for mark in recording.lane.marks
                if abs(self._x(mark.tick) + _NUDGE.get(mark.kind, 0) - event.x()) < 7
            ]
            texts += [f"{mark.kind}: {mark.text}" for mark in near[:6]]
            QToolTip.showText(event.globalPos(), tooltip("\n".join(texts)) if texts else "", self)
            return True
        return False

    def _x(self, tick: float) -> float:
        return self._ruler.x_of(tick, self.width())

    def _between(self, first: int, end: int, top: float, height: float) -> QRectF:
        left = max(self._x(first), MARGIN)
        return QRectF(left, top, max(min(self._x(end), self.width()) - left, 2.0), height)

    def _on_show(self, first: int, end: int) -> bool:
        return end >= self._ruler.start and first <= self._ruler.start + self._ruler.span

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._session.is_open:
            return
        painter = QPainter(self)
        painter.fillRect(self.rect(), self.palette().base())
        font = self.font()
        font.setPixelSize(12)
        painter.setFont(font)
        for number, recording in enumerate(self._recordings()):
            self._paint_lane(painter, recording, number)
        for first, end in self._playback.what_if_differences:
            if self._on_show(first, end):
                area = self._between(first, end, _LANE_HEIGHT, 3)
                painter.fillRect(area.adjusted(0, 0, max(6 - area.width(), 0), 0), TextColor.BAD.color)
        if (chosen := self._ruler.range) and self._on_show(*chosen):
            painter.fillRect(self._between(*chosen, 0, self.height()), QColor(125, 180, 255, 60))
        if (x := self._x(self._playback.tick)) >= MARGIN:
            painter.setPen(QPen(self.palette().text(), 1))
            painter.drawLine(QPointF(x, 0), QPointF(x, self.height()))

    def _paint_lane(self, painter: QPainter, recording: Recording, number: int) -> None:
        top, centered = (number + 1) * _LANE_HEIGHT - _BAND_HEIGHT, Qt.AlignmentFlag.AlignCenter
        title, shown = QRectF(4, top, MARGIN - 10, _BAND_HEIGHT), bool(number) == self._playback.shows_what_if
        painter.setPen(self.palette().text().color())
        if shown and self._playback.what_if_changes:
            painter.fillRect(title, self.palette().highlight())
            painter.setPen(self.palette().highlightedText().color())
        painter.drawText(title, centered, "What if" if number else "As flown")
        painter.setPen(self.palette().text().color())
        for first, end, part in recording.lane.bands(recording.last_tick):
            if self._on_show(first, end):
                area, name = self._between(first, end, top, _BAND_HEIGHT), name_of(part, self._session.world)
                painter.fillRect(area.adjusted(0, 0, -1, 0), _band_color(part.row))
                if area.width() > 36:
                    room, metrics = int(area.width()) - 8, painter.fontMetrics()
                    text = name if metrics.horizontalAdvance(name) <= room else name.rpartition("/")[2]
                    text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room)
                    painter.drawText(area.adjusted(4, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
        painted = set()
        for mark in recording.lane.marks:
            x = self._x(mark.tick) + _NUDGE.get(mark.kind, 0)
            if MARGIN <= x <= self.width() and (spot := (mark.kind, x // 4)) not in painted:
                painted.add(spot)
                painter.setPen(MARKS[mark.kind][1].color)
                painter.drawText(QRectF(x - 8, top - 17, 16, 17), centered, MARKS[mark.kind][0])
