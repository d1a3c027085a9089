"""Short texts as small pictures, in the bundled font."""

import math
from functools import cache, lru_cache
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontMetricsF, QImage, QPainter, QPainterPath, QPen

from aimscope.bundled import RESOURCES
from aimscope.geometry.shapes import Color

_OUTLINE_PIXELS = 2816
"""The font's own units to the em. At that size its outlines need no scaling, and so no rounding."""
_PLATE = QColor(14, 16, 20, 220)


@cache
def font_family() -> str:
    """Needs a QGuiApplication."""
    numbers = [
        QFontDatabase.addApplicationFontFromData(path.read_bytes()) for path in sorted(RESOURCES.glob("fonts/*.otf"))
    ]
    return QFontDatabase.applicationFontFamilies(numbers[0])[0]


class Tag(NamedTuple):
    """Text on a dark plate. `size` is the font's, and `widest` the plate's, in device pixels."""

    text: str
    size: float
    widest: int
    color: Color = (0.94, 0.95, 0.97, 1.0)
    border: Color | None = None


@lru_cache(maxsize=512)
def tag_image(tag: Tag) -> QImage:
    # Glyphs are filled as large, unhinted outlines, so no system's text rendering has a say in the pixels.
    font = QFont(font_family())
    font.setPixelSize(_OUTLINE_PIXELS)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    scale, padding = tag.size / _OUTLINE_PIXELS, tag.size * 0.55
    metrics = QFontMetricsF(font)
    text = metrics.elidedText(
        tag.text.replace("\n", " "), Qt.TextElideMode.ElideMiddle, (tag.widest - 2 * padding) / scale
    )
    glyphs = QPainterPath()
    glyphs.addText(0, 0, font, text)

    width, height = math.ceil(metrics.horizontalAdvance(text) * scale + 2 * padding), round(tag.size * 1.7)
    image = QImage(width, height, QImage.Format.Format_RGBA8888_Premultiplied)
    image.fill(0)
    painter = QPainter(image)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(_PLATE)
    painter.setPen(QPen(QColor.fromRgbF(*tag.border), 1) if tag.border else QPen(Qt.PenStyle.NoPen))
    painter.drawRoundedRect(QRectF(0.5, 0.5, width - 1, height - 1), tag.size / 3, tag.size / 3)
    painter.translate(padding, round(tag.size * 1.2))
    painter.scale(scale, scale)
    color = QColor.fromRgbF(*tag.color)
    painter.setBrush(color)
    painter.setPen(QPen(color, _OUTLINE_PIXELS / 50))
    painter.drawPath(glyphs)
    painter.end()
    return image
