"""Short texts as small pictures, in the bundled font."""

import math
from functools import cache, lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontMetricsF, QImage, QPainter, QPainterPath, QPen

from aimscope.bundled import RESOURCES
from aimscope.game.targeting.scores import Hit
from aimscope.geometry.shapes import Color

_OUTLINE_PIXELS = 2816
"""The font's own units to the em. At that size its outlines need no scaling, and so no rounding."""
_PLATE = QColor(14, 16, 20, 220)
_SWATCH_PEN_WIDTHS = {Hit.NONE.value: 0.24, Hit.BOUNDS.value: 0.16}
_THINNEST_SWATCH_PEN = 0.08


@cache
def font_family() -> str:
    """Loads the bundled font, once, and returns its family name. It needs a QGuiApplication."""
    files = sorted(RESOURCES.glob("fonts/*.otf"))
    font_ids = [QFontDatabase.addApplicationFontFromData(file.read_bytes()) for file in files]
    return QFontDatabase.applicationFontFamilies(font_ids[0])[0]


class TextSprite(NamedTuple):
    """Text on a dark plate. `size` is the font's, and `widest` the plate's, in device pixels."""

    text: str
    size: float
    widest: int
    color: Color = (0.94, 0.95, 0.97, 1.0)
    border: Color | None = None
    swatch: tuple[Color, int] | None = None
    """A sample of a focus map's colour and pattern, before the text."""
    has_plate: bool = True


def _paint_swatch(painter: QPainter, box: QRectF, color: Color, pattern: int) -> None:
    """Paints a square sample of a focus map's pattern: filled, dotted, hatched or cross-hatched."""
    ink = QColor.fromRgbF(*color)
    painter.save()
    painter.setClipRect(box)
    painter.translate(box.topLeft())
    painter.scale(box.width(), box.width())
    painter.setPen(QPen(ink, _SWATCH_PEN_WIDTHS.get(pattern, _THINNEST_SWATCH_PEN), c=Qt.PenCapStyle.RoundCap))
    if pattern == Hit.COLLISION:
        painter.fillRect(QRectF(0, 0, 1, 1), ink)
    elif pattern == Hit.NONE:
        painter.drawPoints([QPointF(x, y) for x in (0.25, 0.75) for y in (0.25, 0.75)])
    else:
        for shift in (-0.5, 0.0, 0.5):
            painter.drawLine(QPointF(shift, 1), QPointF(shift + 1, 0))
            if pattern != Hit.BOUNDS:
                painter.drawLine(QPointF(shift, 0), QPointF(shift + 1, 1))
    painter.restore()


@lru_cache(maxsize=512)
def sprite_image(tag: TextSprite) -> QImage:
    """Returns a text painted on its plate, as premultiplied RGBA. A text that is too wide loses its middle."""
    # Glyphs are filled as large, unhinted outlines, so no system's text rendering has a say in the pixels.
    font = QFont(font_family())
    font.setPixelSize(_OUTLINE_PIXELS)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    metrics = QFontMetricsF(font)
    scale = tag.size / _OUTLINE_PIXELS
    padding = tag.size * 0.55
    indent = 1.5 * tag.size if tag.swatch else 0.0
    room = (tag.widest - 2 * padding - indent) / scale
    text = metrics.elidedText(tag.text.replace("\n", " "), Qt.TextElideMode.ElideMiddle, room)
    glyphs = QPainterPath()
    glyphs.addText(0, 0, font, text)

    width = math.ceil(metrics.horizontalAdvance(text) * scale + 2 * padding + indent)
    height = round(tag.size * 1.7)
    image = QImage(width, height, QImage.Format.Format_RGBA8888_Premultiplied)
    image.fill(0)
    painter = QPainter(image)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(_PLATE)
    painter.setPen(QPen(QColor.fromRgbF(*tag.border), 1) if tag.border else QPen(Qt.PenStyle.NoPen))
    if tag.has_plate:
        painter.drawRoundedRect(QRectF(0.5, 0.5, width - 1, height - 1), tag.size / 3, tag.size / 3)
    if tag.swatch:
        _paint_swatch(painter, QRectF(padding, 0.3 * tag.size, 1.1 * tag.size, 1.1 * tag.size), *tag.swatch)
    painter.translate(padding + indent, round(tag.size * 1.2))
    painter.scale(scale, scale)
    _paint_glyphs(painter, glyphs, tag)
    painter.end()
    return image


def _paint_glyphs(painter: QPainter, glyphs: QPainterPath, tag: TextSprite) -> None:
    """Fills the letters, slightly thickened. Without a plate, they get a dark edge."""
    color = QColor.fromRgbF(*tag.color)
    if not tag.has_plate:
        painter.strokePath(glyphs, QPen(_PLATE, _OUTLINE_PIXELS / 4, j=Qt.PenJoinStyle.RoundJoin))
    painter.setBrush(color)
    painter.setPen(QPen(color, _OUTLINE_PIXELS / 50))
    painter.drawPath(glyphs)
