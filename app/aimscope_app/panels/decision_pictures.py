"""Two small live pictures of a decision: the ladder of buckets, and the gauge of hysteresis."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from aimscope.game.explain.ladder import Gauge, Rung, Standing, gauge, ladder
from aimscope.game.explain.phrases import ordinal
from aimscope.game.explain.set_up import trace_words
from aimscope.game.targeting.trace import Hysteresis
from aimscope_app.model.session import Session
from aimscope_app.panels.text_colors import TextColor

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_HEADING_HEIGHT = 16
_TEXT_INDENT = 5
_OPAQUE = 255

_FEWEST_RUNGS = 4
_TOP_RUNG_OPACITY = 54
_OPACITY_LOST_PER_RUNG = 18
_TITLE_WIDTH = 62
_CHIP_PADDING = 10
_CHIP_GAP = 3
_CHIP_RADIUS = 3
_MORE_WIDTH = 26
"""The room for "+3", which stands for the chips that do not fit."""

_SCALE_INSET = 6
_DOT_RADIUS = 5
_TRIANGLE = ((0, -3), (5, 6), (-5, 6))
_CAPTION_HEIGHT = 15
_BUCKETS_TIP = (
    "<p>Collision: the crosshair is on its collision. Bounds: only on the box around it. Aim only: it is just near the"
    " crosshair. Rejected: it is outside the cone, or hidden.</p>"
)
_TRACE_TIP = "<p>Hit: the trace meets it before any scenery. Rejected: the trace misses it, or is stopped first.</p>"
_NO_CHALLENGER = "The focus has no challenger in its bucket."
_NO_CONTEST = {
    Hysteresis.NO_INCUMBENT: "Nothing had the focus, so there is no contest.",
    Hysteresis.INCUMBENT_LOST: "The last focus was rejected, so it is not kept.",
    Hysteresis.CROSS_BUCKET: "A higher bucket takes over at once.",
}


def _faint(color: QColor, opacity: int) -> QColor:
    """Returns `color` with an opacity from 0 to 255."""
    return QColor(color.red(), color.green(), color.blue(), opacity)


def _describe_rung(rung: Rung) -> str:
    names = ", ".join(standing.name for standing in rung.standings)
    return f"{rung.title}: {names or 'none'}."


def _color_of(standing: Standing) -> TextColor:
    if standing.has_focus:
        return TextColor.GOOD
    return TextColor.PLAIN if standing.place else TextColor.QUIET


def _positions(contest: Gauge, width: int) -> list[float]:
    """Returns the x of the incumbent, of the challenger and of the limit, on a scale `width` pixels wide."""
    values = (contest.incumbent_at, contest.challenger_at, contest.limit)
    margin = max(max(values) - min(values), 1.0) * 0.5
    # Distances are close together, so their scale cannot start at 0 as that of angles does.
    low = 0.0 if contest.unit == "°" else min(values) - margin
    high = max(values) + margin
    return [_SCALE_INSET + (value - low) / (high - low) * (width - 2 * _SCALE_INSET) for value in values]


class _Picture(QWidget):
    """A widget that paints something of the last decision under a heading."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self._session = session
        self.setAccessibleName(name)
        font = self.font()
        font.setPixelSize(11)
        self.setFont(font)
        session.decision_changed.connect(self._follow)

    @property
    def _is_trace(self) -> bool:
        return self._session.is_open and self._session.state.settings.is_trace

    def _follow(self) -> None:
        """Reads the last decision, and repaints if what it shows has changed."""
        raise NotImplementedError

    def _write(self, painter: QPainter, box: QRectF, text: str, color: TextColor) -> None:
        """Paints a line of text in `box`, without its start if it is too long."""
        painter.setPen(color.color)
        shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideLeft, int(box.width()) + 1)
        painter.drawText(box, _LEFT | Qt.TextFlag.TextSingleLine, shown)

    def _begin(self, heading: str) -> QPainter:
        """Paints the heading, and returns the painter for the rest."""
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._write(painter, QRectF(0, 0, self.width(), _HEADING_HEIGHT), heading, TextColor.QUIET)
        return painter


class LadderPicture(_Picture):
    """A rung for each bucket, with its candidates in their order. The one with the focus is filled."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Buckets")
        self.rungs: list[Rung] = []
        self.setToolTip(_BUCKETS_TIP)

    def _follow(self) -> None:
        decision = self._session.state.decision
        rungs = ladder(decision.trace, self._session.world) if decision else []
        if rungs != self.rungs:
            self.rungs = rungs
            self.setToolTip(_TRACE_TIP if self._is_trace else _BUCKETS_TIP)
            self.setAccessibleDescription(" ".join(map(_describe_rung, rungs)))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paints each rung as its title and a chip for each candidate. A higher bucket has a stronger tint."""
        painter = self._begin("Trace: the first hit wins" if self._is_trace else "Buckets: a higher one always wins")
        height = (self.height() - _HEADING_HEIGHT) / max(len(self.rungs), _FEWEST_RUNGS)
        for index, rung in enumerate(self.rungs):
            area = QRectF(0, _HEADING_HEIGHT + index * height, self.width(), height - 1)
            holds_the_rejected = rung is self.rungs[-1]
            if not holds_the_rejected:
                opacity = _TOP_RUNG_OPACITY - _OPACITY_LOST_PER_RUNG * index
                painter.fillRect(area, _faint(TextColor.LINK.color, opacity))
            title_color = TextColor.PLAIN if rung.standings else TextColor.QUIET
            self._write(painter, area.adjusted(_TEXT_INDENT, 0, 0, 0), rung.title, title_color)
            self._paint_chips(painter, area.adjusted(_TITLE_WIDTH, 1, -2, -1), rung.standings)

    def _paint_chips(self, painter: QPainter, room: QRectF, standings: tuple[Standing, ...]) -> None:
        """Paints chips from the left while they fit in `room`, then how many are left. The first is cut to fit."""
        for index, standing in enumerate(standings):
            text = f"{ordinal(standing.place)} {standing.name}" if standing.place else standing.name
            width = self.fontMetrics().horizontalAdvance(text) + _CHIP_PADDING
            is_last = index == len(standings) - 1
            widest = room.width() if is_last else room.width() - _MORE_WIDTH
            if index > 0 and width > widest:
                self._write(painter, room, f"+{len(standings) - index}", TextColor.QUIET)
                return
            chip = QRectF(room.left(), room.top(), min(width, widest), room.height())
            self._paint_chip(painter, chip, text, standing)
            room.setLeft(chip.right() + _CHIP_GAP)

    def _paint_chip(self, painter: QPainter, chip: QRectF, text: str, standing: Standing) -> None:
        color = _color_of(standing)
        outline_opacity = _OPAQUE if standing.has_focus else 90
        fill_opacity = 50 if standing.has_focus else 0
        painter.setPen(QPen(_faint(color.color, outline_opacity), 1))
        painter.setBrush(_faint(color.color, fill_opacity))
        painter.drawRoundedRect(chip.adjusted(0.5, 0.5, -0.5, -0.5), _CHIP_RADIUS, _CHIP_RADIUS)
        self._write(painter, chip.adjusted(_CHIP_PADDING / 2, 0, -_CHIP_PADDING / 2, 0), text, color)


class GaugePicture(_Picture):
    """The incumbent and the challenger on one line, which is green as far as the incumbent may go."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Hysteresis")
        self.gauge: Gauge | None = None
        self.text = ""
        self.setToolTip(
            "<p>Whoever has the focus keeps it while its dot is on the green, even if the challenger ranks first."
            " FocusSwitchHysteresis sets how far the green reaches past the challenger.</p>"
        )

    def _follow(self) -> None:
        contest, text = self._contest_and_text()
        if (contest, text) != (self.gauge, self.text):
            self.gauge = contest
            self.text = text
            self.setAccessibleDescription(text)
            self.update()

    def _contest_and_text(self) -> tuple[Gauge | None, str]:
        """Returns the last decision's contest and its caption, or None and the reason that there is no contest."""
        decision = self._session.state.decision
        if not decision:
            return None, ""
        if self._is_trace:
            return None, trace_words(decision.trace.settings).replace("a", "A", 1)
        contest = gauge(decision.trace, self._session.world)
        if contest:
            return contest, contest.text
        return None, _NO_CONTEST.get(decision.trace.hysteresis, _NO_CHALLENGER)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paints the contest on its scale, or else the reason that there is none."""
        heading = f"Hysteresis: {self.text}" if self.gauge else "Hysteresis"
        if self._is_trace:
            heading = "The picker"
        if self.fontMetrics().horizontalAdvance(heading) > self.width():
            heading = self.text
        painter = self._begin(heading)
        if self.gauge:
            self._paint_contest(painter, self.gauge)
        else:
            line = QRectF(_TEXT_INDENT, _HEADING_HEIGHT, self.width() - _TEXT_INDENT, 18)
            self._write(painter, line, self.text, TextColor.PLAIN)

    def _paint_contest(self, painter: QPainter, contest: Gauge) -> None:
        """Paints the scale, with a triangle and a caption for the challenger, and a dot and one for the incumbent."""
        middle = (self.height() + _HEADING_HEIGHT) / 2
        incumbent_x, challenger_x, limit_x = _positions(contest, self.width())
        self._paint_scale(painter, middle, limit_x)

        incumbent_color = TextColor.GOOD if contest.is_kept else TextColor.BAD
        painter.setPen(QPen(self.palette().window(), 1))
        painter.setBrush(TextColor.LINK.color)
        painter.drawPolygon(QPolygonF([QPointF(challenger_x + x, middle + y) for x, y in _TRIANGLE]))
        painter.setBrush(incumbent_color.color)
        painter.drawEllipse(QPointF(incumbent_x, middle - 1), _DOT_RADIUS, _DOT_RADIUS)

        verb = "has" if contest.is_kept else "had"
        above = f"{contest.incumbent} {verb} it, at {contest.incumbent_at:.1f}{contest.unit}"
        below = f"{contest.challenger} is at {contest.challenger_at:.1f}{contest.unit}"
        self._write_centered(painter, above, incumbent_x, middle - _CAPTION_HEIGHT - 7, incumbent_color)
        self._write_centered(painter, below, challenger_x, middle + 6, TextColor.LINK)

    def _paint_scale(self, painter: QPainter, middle: float, limit_x: float) -> None:
        """Paints a thick green bar up to the limit, a thin red one beyond it, and a tick between them."""
        painter.fillRect(QRectF(0, middle - 3, limit_x, 6), _faint(TextColor.GOOD.color, 110))
        painter.fillRect(QRectF(limit_x, middle - 1, self.width() - limit_x, 2), _faint(TextColor.BAD.color, 170))
        painter.fillRect(QRectF(limit_x - 1, middle - 6, 2, 12), TextColor.CHANGED.color)

    def _write_centered(self, painter: QPainter, text: str, x: float, top: float, color: TextColor) -> None:
        """Paints a line of text centred on `x`, or as near to that as the widget's edges allow."""
        width = min(self.fontMetrics().horizontalAdvance(text), self.width())
        left = min(max(x - width / 2, 0), self.width() - width)
        self._write(painter, QRectF(left, top, width, _CAPTION_HEIGHT), text, color)
