"""Colours that mean something in text, each in a shade for the dark theme and one for the light."""

from enum import Enum

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QTreeWidgetItemIterator

_TONE_ROLE = Qt.ItemDataRole.UserRole + 100


def is_dark() -> bool:
    return QGuiApplication.palette().window().color().lightness() < 128


class TextColor(Enum):
    PLAIN = ("#e3e6ec", "#1c2029")
    QUIET = ("#9ba4b5", "#535c6c")
    GOOD = ("#5fe07a", "#11702c")
    BAD = ("#ff8080", "#b81f26")
    CHANGED = ("#ffbf4d", "#8a5200")
    UNSEEN = ("#f0dc50", "#706200")
    KEPT = ("#8cffc7", "#006e58")
    LINK = ("#7db4ff", "#1a5cb8")
    EVENT = ("#c9b0ff", "#6a3fc0")

    def shade(self, *, dark: bool) -> QColor:
        return QColor(self.value[0 if dark else 1])

    @property
    def color(self) -> QColor:
        """In the theme on show, so do not keep it."""
        return self.shade(dark=is_dark())


def set_text_color(item: QTreeWidgetItem, column: int, tone: TextColor | None) -> None:
    """The cell follows the theme from then on."""
    item.setData(column, _TONE_ROLE, tone and tone.name)
    item.setData(column, Qt.ItemDataRole.ForegroundRole, tone and tone.color)


def renew_tones(tree: QTreeWidget) -> None:
    items = QTreeWidgetItemIterator(tree)
    while item := items.value():
        for column in range(item.columnCount()):
            if name := item.data(column, _TONE_ROLE):
                set_text_color(item, column, TextColor[name])
        items += 1
