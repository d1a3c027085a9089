"""Paints what lies over a plan: its pins, their labels, the route, the player, the legend and the scale."""

import math
from collections.abc import Iterable
from functools import cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF

from aimscope.game.explain.overlay import marks
from aimscope.game.explain.overlay.marks import Overlay, Stroke
from aimscope.geometry.shapes import Color
from aimscope.geometry.transforms import Floats, Ints
from aimscope_app.model.plan import PinKind
from aimscope_app.render.plan import PlanArea
from aimscope_app.render.storeys import Storey
from aimscope_app.render.text import TextSprite, sprite_image

PIN_PIXELS = 22
"""The side of the square that holds a pin."""
_COLORS: dict[PinKind, Color] = {
    PinKind.INTERACTABLE: marks.INTERACTABLE,
    PinKind.START: (0.35, 0.95, 0.5, 1.0),
    PinKind.SPOT: (0.8, 0.88, 1.0, 1.0),
    PinKind.DIFFERING_SPOT: marks.SERVER,
    PinKind.WARNING: marks.YELLOW,
    PinKind.ERROR: (0.95, 0.2, 0.18, 1.0),
}
_MEANINGS = {
    PinKind.ERROR: "Error",
    PinKind.WARNING: "Warning",
    PinKind.DIFFERING_SPOT: "Spot that differs",
    PinKind.SPOT: "Spot of the log",
    PinKind.START: "Start",
    PinKind.INTERACTABLE: "Interactable",
}
_RIM = QColor(16, 18, 22)
_PLATE = QColor(14, 16, 20, 220)
_MOST_FULL_PINS = 400
"""Where a plan shows more of one kind, they shrink to dots."""
_DOT_PIXELS = 3.0
_FONT = 11.5
_WIDEST_LABEL = 260
_MARGIN = 8
_POINTS_ON_A_LEG = 6
"""Labels keep clear of these."""
_FOV_PIXELS = 46.0
_LONGEST_SCALE_PIXELS = 110
_OPACITY_ON_OTHER_STOREYS = 0.45


def _color(color: Color) -> QColor:
    return QColor.fromRgbF(*color)


def _polygon(*corners: tuple[float, float]) -> QPolygonF:
    return QPolygonF([QPointF(*corner) for corner in corners])


def _paint_pin(painter: QPainter, kind: PinKind) -> None:
    """Paints a pin around the origin. Each kind has a shape of its own, so that none is known by its colour alone."""
    painter.setPen(QPen(_RIM, 1.4, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
    painter.setBrush(_color(_COLORS[kind]))
    if kind is PinKind.INTERACTABLE:
        painter.drawPolygon(_polygon((0, -6), (6, 0), (0, 6), (-6, 0)))
    elif kind is PinKind.START:
        painter.drawPolygon(_polygon((-3, 8), (-3, -8), (9, -4), (-0.5, 0), (-0.5, 8)))
    elif kind in (PinKind.SPOT, PinKind.DIFFERING_SPOT):
        painter.drawRoundedRect(QRectF(-6.5, -6.5, 13, 13), 2, 2)
        painter.drawLines([QLineF(-3, -1.7, 3, -1.7), QLineF(-3, 1.7, 3, 1.7)])
        if kind is PinKind.DIFFERING_SPOT:
            painter.drawLine(QLineF(2, -4.2, -2, 4.2))
    elif kind is PinKind.WARNING:
        painter.drawPolygon(_polygon((0, -9), (9, 7), (-9, 7)))
        painter.setPen(QPen(_RIM, 2.0, c=Qt.PenCapStyle.RoundCap))
        painter.drawLines([QLineF(0, -3, 0, 1), QLineF(0, 4.2, 0, 4.3)])
    else:
        painter.drawEllipse(QPointF(), 8, 8)
        painter.setPen(QPen(Qt.GlobalColor.white, 2.0, c=Qt.PenCapStyle.RoundCap))
        painter.drawLines([QLineF(-3, -3, 3, 3), QLineF(-3, 3, 3, -3)])


@cache
def _pin_image(kind: PinKind, pixel_ratio: float) -> QImage:
    side = math.ceil(PIN_PIXELS * pixel_ratio)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(PIN_PIXELS / 2, PIN_PIXELS / 2)
        _paint_pin(painter, kind)
    return image


def _scale_text(length_cm: float) -> str:
    if length_cm >= 100_000:
        return f"{length_cm / 100_000:g} km"
    return f"{length_cm / 100:g} m" if length_cm >= 100 else f"{length_cm:g} cm"


class PlanPainter:
    """Paints marks over one area of a plan, in the widget's own pixels. It keeps the labels clear of each other."""

    def __init__(self, painter: QPainter, area: PlanArea, pixel_ratio: float) -> None:
        self._painter = painter
        self._area = area
        self._ratio = pixel_ratio
        self._taken = np.empty((0, 4))
        """The left, top, right and bottom of all that a label must not cover."""
        self.labels: list[str] = []
        """The texts of the labels that found room."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _take(self, boxes: Floats) -> None:
        self._taken = np.concatenate([self._taken, np.reshape(boxes, (-1, 4))])

    def _put_pin(self, kind: PinKind, x: float, y: float) -> None:
        corner = QPointF(round(x - PIN_PIXELS / 2), round(y - PIN_PIXELS / 2))
        self._painter.drawImage(corner, _pin_image(kind, self._ratio))

    def draw_pins(self, kinds: Ints, pixels: Floats) -> None:
        """Draws pins at some pixels, with the later kinds on top."""
        painter = self._painter
        for kind in PinKind:
            places = pixels[kinds == kind]
            if len(places) <= _MOST_FULL_PINS:
                for x, y in places.tolist():
                    self._put_pin(kind, x, y)
                self._take(np.hstack([places - 6, places + 6]))
                continue
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            size = _DOT_PIXELS if kind is PinKind.INTERACTABLE else 2 * _DOT_PIXELS
            painter.setPen(QPen(_color(_COLORS[kind]), size))
            painter.drawPointsNp(places[:, 0].copy(), places[:, 1].copy())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _text(self, text: str, border: Color | None = None, *, has_plate: bool = True) -> tuple[QImage, Floats]:
        """Returns a text as a picture, and its size in the widget's pixels."""
        widest = int(min(_WIDEST_LABEL, self._area.width - 2 * _MARGIN) * self._ratio)
        image = sprite_image(TextSprite(text, _FONT * self._ratio, widest, border=border, has_plate=has_plate))
        return image, np.array((image.width(), image.height())) / self._ratio

    def _put_text(self, image: QImage, corner: Floats, size: Floats) -> None:
        self._painter.drawImage(QRectF(*corner.round(), *size), image)
        self._take(np.concatenate([corner - 2, corner + size + 2]))

    def draw_label(self, text: str, anchor: Floats, color: Color, *, is_forced: bool = False) -> bool:
        """Draws a label beside a pixel if there is room, and returns whether it did. A forced one may cover others."""
        image, size = self._text(text, color)
        gap = PIN_PIXELS / 2
        width, height = size
        offsets = [(gap, -height / 2), (-gap - width, -height / 2), (-width / 2, -gap - height), (-width / 2, gap)]
        offsets += [(x, y) for x in (gap / 2, -gap / 2 - width) for y in (gap / 2 + 2, -gap / 2 - 2 - height)]
        corners = anchor + np.array(offsets)
        farthest = np.array((self._area.width, self._area.height)) - size
        fits = ((corners >= 0) & (corners <= farthest)).all(axis=1)
        lows = corners[:, np.newaxis]
        overlaps = ((lows < self._taken[:, 2:]) & (lows + size > self._taken[:, :2])).all(axis=2).any(axis=1)
        is_free = fits & ~overlaps
        if not (is_free.any() or is_forced):
            return False
        corner = corners[(is_free if is_free.any() else fits).argmax()].clip(0, np.maximum(farthest, 0))
        self._put_text(image, corner, size)
        self.labels.append(text)
        return True

    def draw_pin_label(self, text: str, anchor: Floats, kind: PinKind, *, is_forced: bool = False) -> bool:
        """Draws the label of a pin as `draw_label` does, in the colour of its kind."""
        return self.draw_label(text, anchor, _COLORS[kind], is_forced=is_forced)

    def _stroke(self, path: QPainterPath, stroke: Stroke) -> None:
        """Draws a path with a dark rim."""
        pen = QPen(_color(stroke.color), stroke.width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
        rim = QPen(pen)
        rim.setColor(_RIM)
        rim.setWidthF(stroke.width + 2.5)
        if stroke.dash:
            pen.setDashPattern([stroke.dash / stroke.width / 2, 1 + stroke.gap / stroke.width])
        self._painter.strokePath(path, rim)
        self._painter.strokePath(path, pen)

    def draw_route(self, route: Overlay, storey: Storey | None) -> None:
        """Draws a route's lines, faintly where they are on another storey, and its places to stand as dots."""
        painter = self._painter
        paths: dict[tuple[bool, Stroke], QPainterPath] = {}
        for line in route.lines:
            is_here = storey is None or bool(storey.holds(line.start[2]) or storey.holds(line.end[2]))
            path = paths.setdefault((is_here, line.stroke), QPainterPath())
            start, end = (QPointF(*pixel) for pixel in self._area.pixels_of((line.start, line.end)))
            if path.isEmpty() or path.currentPosition() != start:
                path.moveTo(start)
            path.lineTo(end)
        ends = self._area.pixels_of(np.reshape([(line.start, line.end) for line in route.lines], (-1, 2, 3)))
        on_the_route = np.linspace(ends[:, 0], ends[:, 1], _POINTS_ON_A_LEG).reshape(-1, 2)
        self._take(np.hstack([on_the_route, on_the_route]))
        for ring in route.rings:
            if storey is None or storey.holds(ring.center[2]):
                size = max(2 * ring.radius_cm / self._area.cm_per_pixel, 2.0)
                painter.setPen(QPen(_color(ring.stroke.color), size, c=Qt.PenCapStyle.RoundCap))
                painter.drawPoint(QPointF(*self._area.pixels_of(ring.center)))
        for (is_here, stroke), path in sorted(paths.items(), key=lambda entry: entry[0]):
            painter.setOpacity(1.0 if is_here else _OPACITY_ON_OTHER_STOREYS)
            self._stroke(path, stroke)
        painter.setOpacity(1.0)

    def draw_selection(self, low: Floats, high: Floats) -> None:
        """Draws a frame around a box of the world, which is never smaller than a pin."""
        first, last = self._area.pixels_of((low, high))
        half_size = np.maximum((last - first) / 2 + 3, PIN_PIXELS / 2)
        path = QPainterPath()
        path.addRoundedRect(QRectF(*((first + last) / 2 - half_size), *(2 * half_size)), 4, 4)
        self._stroke(path, Stroke(marks.SELECTION, 2.0))

    def draw_player(self, pixel: Floats, yaw: float, fov_degrees: float, reach_cm: float, *, is_here: bool) -> None:
        """Draws the player as an arrow with the field of view and the reach. On another storey it is faint."""
        painter = self._painter
        painter.save()
        painter.setOpacity(1.0 if is_here else _OPACITY_ON_OTHER_STOREYS)
        painter.translate(*pixel)
        painter.rotate(yaw)
        reach = reach_cm / self._area.cm_per_pixel
        painter.setPen(QPen(_color(marks.faded(marks.CYAN, 0.8)), 1.2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(QPointF(), reach, reach)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(_color(marks.faded(marks.CYAN, 0.28)))
        wedge = QRectF(-_FOV_PIXELS, -_FOV_PIXELS, 2 * _FOV_PIXELS, 2 * _FOV_PIXELS)
        painter.drawPie(wedge, round(-8 * fov_degrees), round(16 * fov_degrees))  # Qt counts sixteenths of a degree.
        painter.setPen(QPen(_RIM, 1.4, j=Qt.PenJoinStyle.RoundJoin))
        painter.setBrush(_color(marks.CYAN))
        painter.drawPolygon(_polygon((10, 0), (-7, 7), (-3.5, 0), (-7, -7)))
        painter.restore()
        self._keep_clear(pixel)

    def _keep_clear(self, pixel: Floats) -> None:
        """Keeps later labels off a mark of a pin's size at a pixel."""
        self._take(np.concatenate([pixel - PIN_PIXELS / 2, pixel + PIN_PIXELS / 2]))

    def draw_legend(self, kinds: Iterable[int]) -> None:
        """Names some kinds of pin along the top edge, in as many rows as that takes."""
        painter = self._painter
        shown = set(kinds)
        x = y = float(_MARGIN)
        for kind, meaning in _MEANINGS.items():
            if kind not in shown:
                continue
            image, size = self._text(meaning, has_plate=False)
            width = PIN_PIXELS - 3 + size[0]
            if x > _MARGIN and x + width > self._area.width - _MARGIN:
                x = _MARGIN
                y += PIN_PIXELS + 3
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(_PLATE)
            painter.drawRoundedRect(QRectF(x, y, width, PIN_PIXELS), 4, 4)
            self._put_pin(kind, x + PIN_PIXELS / 2 + 1, y + PIN_PIXELS / 2)
            self._put_text(image, np.array((x + PIN_PIXELS - 3, y + (PIN_PIXELS - size[1]) / 2)), size)
            self._keep_clear(np.array((x, y)) + PIN_PIXELS / 2)
            x += width + 3

    def draw_scale(self) -> None:
        """Draws a bar of a round length in the bottom left corner."""
        longest_cm = _LONGEST_SCALE_PIXELS * self._area.cm_per_pixel
        power = 10.0 ** math.floor(math.log10(longest_cm))
        length_cm = max(step * power for step in (1, 2, 5) if step * power <= longest_cm * (1 + 1e-9))
        left = _MARGIN + 2
        right = left + length_cm / self._area.cm_per_pixel
        y = self._area.height - _MARGIN - 4
        path = QPainterPath()
        path.addPolygon(_polygon((left, y - 5), (left, y), (right, y), (right, y - 5)))
        self._stroke(path, Stroke(marks.WHITE, 1.5))
        self._take(np.array((left, y - 6, right, y + 2)))
        image, size = self._text(_scale_text(length_cm), has_plate=False)
        self._put_text(image, np.array((right + 2, y - size[1] + 6)), size)
