"""The bands of focus and the marks above them: as flown, and under changed settings."""

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from aimscope.checks.timeline.lane import Mark, MarkKind
from aimscope.checks.timeline.recording import Recording
from aimscope.game.explain.phrases import name_of
from aimscope.scene.world.world import PrimitiveRef
from aimscope_app.model.session import Session
from aimscope_app.panels.text_colors import TextColor, is_dark
from aimscope_app.panels.timeline.ruler import MARGIN, Ruler
from aimscope_app.panels.widgets import tooltip

CURVES = {
    "incumbent": (TextColor.GOOD, Qt.PenStyle.SolidLine),
    "challenger": (TextColor.LINK, Qt.PenStyle.DotLine),
    "threshold": (TextColor.CHANGED, Qt.PenStyle.DashLine),
}
"""The colour and the line of each curve in the plot, by the field of a Sample that it shows."""
MARKS = {
    MarkKind.KEPT: ("•", TextColor.KEPT),
    MarkKind.SWITCHED: ("◆", TextColor.LINK),
    MarkKind.FLICKER: ("⚠", TextColor.CHANGED),
    MarkKind.PRESS: ("E", TextColor.PLAIN),
    MarkKind.EVENT: ("○", TextColor.EVENT),
    MarkKind.HANDLED: ("✓", TextColor.GOOD),
    MarkKind.REFUSED: ("✗", TextColor.BAD),
}
"""The sign and the colour of each kind of mark."""
_NUDGE = {MarkKind.EVENT: -10, MarkKind.FLICKER: 11, MarkKind.HANDLED: 11, MarkKind.REFUSED: 11}
"""Pixels to the right, for marks that share a tick with another."""
_LANE_HEIGHT = 38
_BAND_HEIGHT = 19
_BAND_PADDING = 4
_NARROWEST_BAND = 2.0
_WIDEST_UNNAMED_BAND = 36
_DIFFERENCE_HEIGHT = 3
_NARROWEST_DIFFERENCE = 6
_MARK_WIDTH = 16
_MARK_HEIGHT = 17
_MARK_SPACING = 4
"""Marks of one kind are painted once in each run of this many pixels."""
_TOOLTIP_REACH = 7
_MOST_MARKS_IN_A_TOOLTIP = 6
_RANGE_COLOR = QColor(125, 180, 255, 60)


def _band_color(primitive_slot: int) -> QColor:
    # A golden-ratio step keeps neighbours, such as two drawers, far apart in hue. Red is left to the differences.
    hue = 40 + primitive_slot * 107 % 280
    lightness = 84 if is_dark() else 196
    return QColor.fromHsl(hue, 115, lightness)


class Lanes(QWidget):
    """The widget that paints the timeline's lanes and its playhead."""

    def __init__(self, session: Session, ruler: Ruler) -> None:
        super().__init__()
        self._session = session
        self._playback = session.playback
        self._ruler = ruler
        self.setAccessibleName("Who had the focus")
        self.setFixedHeight(_LANE_HEIGHT)
        # The filter installed last is asked first, so a click picks its lane before the ruler seeks in it.
        self.installEventFilter(ruler)
        self.installEventFilter(self)

    def refresh(self) -> None:
        """Repaints the lanes, and makes room for the second one while there are settings to try."""
        lane_count = 2 if self._playback.what_if_changes else 1
        self.setFixedHeight(_LANE_HEIGHT * lane_count)
        self.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Shows the clicked lane in the views, and gives the tooltips. A click on a lane's name does not scrub."""
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonPress:
            self._playback.show_lane(event.position().y() >= _LANE_HEIGHT)
            return event.position().x() < MARGIN
        if isinstance(event, QHelpEvent):
            lines = self._tooltip_lines(event.pos())
            QToolTip.showText(event.globalPos(), tooltip("\n".join(lines)) if lines else "", self)
            return True
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paints the lanes, the bars where they differ, the marked range and the playhead."""
        if not self._session.is_open:
            return
        painter = QPainter(self)
        painter.fillRect(self.rect(), self.palette().base())
        font = self.font()
        font.setPixelSize(12)
        painter.setFont(font)
        for index, recording in enumerate(self._recordings()):
            band_top = (index + 1) * _LANE_HEIGHT - _BAND_HEIGHT
            self._paint_title(painter, band_top, is_what_if=index > 0)
            self._paint_bands(painter, band_top, recording)
            self._paint_marks(painter, band_top, recording)
        self._paint_differences(painter)
        marked_range = self._ruler.range
        if marked_range and self._is_in_sight(*marked_range):
            painter.fillRect(self._area_between(*marked_range, 0, self.height()), _RANGE_COLOR)
        playhead_x = self._x_of(self._playback.tick)
        if playhead_x >= MARGIN:
            painter.setPen(QPen(self.palette().text(), 1))
            painter.drawLine(QPointF(playhead_x, 0), QPointF(playhead_x, self.height()))

    def _recordings(self) -> list[Recording]:
        """Returns the recording of each lane from the top: as flown, and under other settings if there is one."""
        if self._playback.what_if:
            return [self._playback.recording, self._playback.what_if]
        return [self._playback.recording]

    def _tooltip_lines(self, point: QPoint) -> list[str]:
        """Returns who had the focus at a point of the widget, and a line for each of the first marks near it."""
        recordings = self._recordings()
        recording = recordings[-1] if point.y() >= _LANE_HEIGHT else recordings[0]
        tick = self._ruler.tick_at(point.x(), self.width())
        bands = recording.lane.bands(recording.last_tick)
        lines = [str(primitive) for first, end, primitive in bands if first <= tick < end]
        near = [mark for mark in recording.lane.marks if abs(self._x_of_mark(mark) - point.x()) < _TOOLTIP_REACH]
        lines += [f"{mark.kind}: {mark.text}" for mark in near[:_MOST_MARKS_IN_A_TOOLTIP]]
        return lines

    def _x_of(self, tick: float) -> float:
        return self._ruler.x_of(tick, self.width())

    def _x_of_mark(self, mark: Mark) -> float:
        return self._x_of(mark.tick) + _NUDGE.get(mark.kind, 0)

    def _area_between(self, first: int, end: int, top: float, height: float) -> QRectF:
        """Returns the rectangle between two ticks, cut to what is in sight but never too thin to see."""
        left = max(self._x_of(first), MARGIN)
        right = min(self._x_of(end), self.width())
        return QRectF(left, top, max(right - left, _NARROWEST_BAND), height)

    def _is_in_sight(self, first: int, end: int) -> bool:
        return end >= self._ruler.start and first <= self._ruler.start + self._ruler.span

    def _paint_title(self, painter: QPainter, band_top: int, *, is_what_if: bool) -> None:
        """Paints a lane's name in the margin. Of two lanes, that which the views show is highlighted."""
        area = QRectF(4, band_top, MARGIN - 10, _BAND_HEIGHT)
        is_shown = is_what_if == self._playback.shows_what_if
        if is_shown and self._playback.what_if_changes:
            painter.fillRect(area, self.palette().highlight())
            painter.setPen(self.palette().highlightedText().color())
        else:
            painter.setPen(self.palette().text().color())
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "What if" if is_what_if else "As flown")

    def _paint_bands(self, painter: QPainter, band_top: int, recording: Recording) -> None:
        """Paints a band for each span in which one primitive had the focus, with its name where that fits."""
        painter.setPen(self.palette().text().color())
        for first, end, primitive in recording.lane.bands(recording.last_tick):
            if not self._is_in_sight(first, end):
                continue
            area = self._area_between(first, end, band_top, _BAND_HEIGHT)
            painter.fillRect(area.adjusted(0, 0, -1, 0), _band_color(primitive.slot))
            if area.width() > _WIDEST_UNNAMED_BAND:
                self._paint_name(painter, area, primitive)

    def _paint_name(self, painter: QPainter, band: QRectF, primitive: PrimitiveRef) -> None:
        """Writes a primitive's name in its band. One that is too long loses its actor first, and then its middle."""
        room = int(band.width()) - 2 * _BAND_PADDING
        metrics = painter.fontMetrics()
        name = name_of(primitive, self._session.world)
        if metrics.horizontalAdvance(name) > room:
            name = name.rpartition("/")[2]
        text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room)
        painter.drawText(band.adjusted(_BAND_PADDING, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)

    def _paint_marks(self, painter: QPainter, band_top: int, recording: Recording) -> None:
        """Paints the sign of each mark in sight above the bands, but not on top of another of its kind."""
        painted = set()
        for mark in recording.lane.marks:
            x = self._x_of_mark(mark)
            if not MARGIN <= x <= self.width():
                continue
            spot = (mark.kind, x // _MARK_SPACING)
            if spot in painted:
                continue
            painted.add(spot)
            sign, text_color = MARKS[mark.kind]
            area = QRectF(x - _MARK_WIDTH / 2, band_top - _MARK_HEIGHT, _MARK_WIDTH, _MARK_HEIGHT)
            painter.setPen(text_color.color)
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, sign)

    def _paint_differences(self, painter: QPainter) -> None:
        """Paints a red bar between the lanes wherever they differ."""
        for first, end in self._playback.what_if_differences:
            if self._is_in_sight(first, end):
                area = self._area_between(first, end, _LANE_HEIGHT, _DIFFERENCE_HEIGHT)
                area.setWidth(max(area.width(), _NARROWEST_DIFFERENCE))
                painter.fillRect(area, TextColor.BAD.color)
