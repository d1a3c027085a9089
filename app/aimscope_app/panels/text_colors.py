"""Colours that mean something in text, each in a shade for the dark theme and one for the light."""

from enum import Enum

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QTreeWidgetItemIterator

_TEXT_COLOR_ROLE = Qt.ItemDataRole.UserRole + 100


def is_dark() -> bool:
    """Whether the dark theme is on."""
    return QGuiApplication.palette().window().color().lightness() < 128


class TextColor(Enum):
    """A colour of text by its meaning. Its value is the shade in each theme."""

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


def set_text_color(item: QTreeWidgetItem, column: int, text_color: TextColor | None) -> None:
    """The cell follows the theme from then on."""
    item.setData(column, _TEXT_COLOR_ROLE, text_color and text_color.name)
    item.setData(column, Qt.ItemDataRole.ForegroundRole, text_color and text_color.color)


def renew_text_colors(tree: QTreeWidget) -> None:
    """Colours a tree's text again after the theme has changed."""
    items = QTreeWidgetItemIterator(tree)
    while item := items.value():
        for column in range(item.columnCount()):
            if name := item.data(column, _TEXT_COLOR_ROLE):
                set_text_color(item, column, TextColor[name])
        items += 1
