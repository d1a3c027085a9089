"""Two small live pictures of a decision: the ladder of buckets, and the gauge of hysteresis."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from aimscope.explain.ladder import Gauge, Rung, Standing, gauge, ladder
from aimscope.explain.phrases import ordinal
from aimscope.targeting.trace import Hysteresis
from aimscope_app.model.session import Session
from aimscope_app.panels.text_colors import TextColor

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_HEADING, _TITLE_WIDTH, _CHIP_PADDING, _MORE_WIDTH = 16, 62, 10, 26
_NO_CONTEST = {
    Hysteresis.NO_INCUMBENT: "Nothing had the focus, so there is no contest.",
    Hysteresis.INCUMBENT_LOST: "The last focus was rejected, so it is not kept.",
    Hysteresis.CROSS_BUCKET: "A higher bucket takes over at once.",
}


def _faint(color: QColor, opacity: int) -> QColor:
    return QColor(color.red(), color.green(), color.blue(), opacity)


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

    def _follow(self) -> None:
        raise NotImplementedError

    def _write(self, painter: QPainter, box: QRectF, text: str, color: TextColor) -> None:
        painter.setPen(color.color)
        shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideLeft, int(box.width()) + 1)
        painter.drawText(box, _LEFT | Qt.TextFlag.TextSingleLine, shown)

    def _begin(self, heading: str) -> QPainter:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._write(painter, QRectF(0, 0, self.width(), _HEADING), heading, TextColor.QUIET)
        return painter


class LadderPicture(_Picture):
    """A rung for each bucket, with its candidates in their order. The one with the focus is filled."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Buckets")
        self.rungs: list[Rung] = []
        self.setToolTip(
            "<p>Collision: the crosshair is on its collision. Bounds: only on the box around it. Aim only: it is just"
            " near the crosshair. Rejected: it is outside the cone, or hidden.</p>"
        )

    def _follow(self) -> None:
        decision = self._session.state.decision
        if (rungs := ladder(decision.trace, self._session.world) if decision else []) != self.rungs:
            self.rungs = rungs
            lines = (f"{rung.title}: {', '.join(each.name for each in rung.standings) or 'none'}." for rung in rungs)
            self.setAccessibleDescription(" ".join(lines))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = self._begin("Buckets: a higher one always wins")
        height = (self.height() - _HEADING) / max(len(self.rungs), 4)
        for number, rung in enumerate(self.rungs):
            row = QRectF(0, _HEADING + number * height, self.width(), height - 1)
            if rung is not self.rungs[-1]:
                painter.fillRect(row, _faint(TextColor.LINK.color, 54 - 18 * number))
            self._write(
                painter, row.adjusted(5, 0, 0, 0), rung.title, TextColor.PLAIN if rung.standings else TextColor.QUIET
            )
            self._paint_chips(painter, row.adjusted(_TITLE_WIDTH, 1, -2, -1), rung.standings)

    def _paint_chips(self, painter: QPainter, room: QRectF, standings: tuple[Standing, ...]) -> None:
        for number, (name, place, has_focus) in enumerate(standings):
            text, spare = f"{ordinal(place)} {name}" if place else name, _MORE_WIDTH * (number + 1 < len(standings))
            width = self.fontMetrics().horizontalAdvance(text) + _CHIP_PADDING
            if number and width > room.width() - spare:
                self._write(painter, room, f"+{len(standings) - number}", TextColor.QUIET)
                return
            chip = QRectF(room.left(), room.top(), min(width, room.width() - spare), room.height())
            color = TextColor.GOOD if has_focus else TextColor.PLAIN if place else TextColor.QUIET
            painter.setPen(QPen(_faint(color.color, 255 if has_focus else 90), 1))
            painter.setBrush(_faint(color.color, 50 if has_focus else 0))
            painter.drawRoundedRect(chip.adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)
            self._write(painter, chip.adjusted(_CHIP_PADDING / 2, 0, -_CHIP_PADDING / 2, 0), text, color)
            room.setLeft(chip.right() + 3)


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
        decision, found, text = self._session.state.decision, None, ""
        if decision:
            found, alone = gauge(decision.trace, self._session.world), "The focus has no challenger in its bucket."
            text = found.text if found else _NO_CONTEST.get(decision.trace.hysteresis, alone)
        if (found, text) != (self.gauge, self.text):
            self.gauge, self.text = found, text
            self.setAccessibleDescription(text)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        found = self.gauge
        heading = f"Hysteresis: {self.text}" if found else "Hysteresis"
        if self.fontMetrics().horizontalAdvance(heading) > self.width():
            heading = self.text
        painter = self._begin(heading)
        middle, width = (self.height() + _HEADING) / 2, self.width()
        if found is None:
            self._write(painter, QRectF(5, _HEADING, width - 5, 18), self.text, TextColor.PLAIN)
            return
        values = (found.incumbent_at, found.challenger_at, found.limit)
        # Distances are close together, so their scale cannot start at 0 as that of angles does.
        margin = max(max(values) - min(values), 1.0) * 0.5
        low, high = 0.0 if found.unit == "°" else min(values) - margin, max(values) + margin
        incumbent, challenger, limit = (6 + (each - low) / (high - low) * (width - 12) for each in values)
        painter.fillRect(QRectF(0, middle - 3, limit, 6), _faint(TextColor.GOOD.color, 110))
        painter.fillRect(QRectF(limit, middle - 1, width - limit, 2), _faint(TextColor.BAD.color, 170))
        painter.fillRect(QRectF(limit - 1, middle - 6, 2, 12), TextColor.CHANGED.color)
        painter.setPen(QPen(self.palette().window(), 1))
        painter.setBrush(TextColor.LINK.color)
        corners = ((0, -3), (5, 6), (-5, 6))
        painter.drawPolygon(QPolygonF([QPointF(challenger + x, middle + y) for x, y in corners]))
        held = TextColor.GOOD if found.is_kept else TextColor.BAD
        painter.setBrush(held.color)
        painter.drawEllipse(QPointF(incumbent, middle - 1), 5, 5)
        verb = "has" if found.is_kept else "had"
        self._name(
            painter, f"{found.incumbent} {verb} it, at {values[0]:.1f}{found.unit}", incumbent, middle - 22, held
        )
        self._name(
            painter, f"{found.challenger} is at {values[1]:.1f}{found.unit}", challenger, middle + 6, TextColor.LINK
        )

    def _name(self, painter: QPainter, text: str, x: float, top: float, color: TextColor) -> None:
        width = min(self.fontMetrics().horizontalAdvance(text), self.width())
        self._write(painter, QRectF(min(max(x - width / 2, 0), self.width() - width), top, width, 15), text, color)
