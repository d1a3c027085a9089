"""Colours that mean something in text, each in a shade for the dark theme and one for the light."""

from enum import Enum

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor, QGuiApplication
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QTreeWidgetItemIterator

_TEXT_COLOR_ROLE = Qt.ItemDataRole.UserRole + 100
_MIDDLE_LIGHTNESS = 128


def is_dark() -> bool:
    """Returns whether the dark theme is on."""
    return QGuiApplication.palette().window().color().lightness() < _MIDDLE_LIGHTNESS


class TextColor(Enum):
    """A colour of text by its meaning. Its value is its shade in the dark theme, then in the light."""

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
        """Returns the colour for the dark theme if `dark`, or else for the light."""
        on_dark, on_light = self.value
        return QColor(on_dark if dark else on_light)

    @property
    def color(self) -> QColor:
        """Returns the colour for the theme on show. Do not keep it, since the theme can change."""
        return self.shade(dark=is_dark())


def set_text_color(item: QTreeWidgetItem, column: int, text_color: TextColor | None) -> None:
    """Colours a cell's text, and notes the colour for `renew_text_colors`. None brings back the usual colour."""
    item.setData(column, _TEXT_COLOR_ROLE, text_color.name if text_color else None)
    item.setData(column, Qt.ItemDataRole.ForegroundRole, text_color.color if text_color else None)


def renew_text_colors(tree: QTreeWidget) -> None:
    """Gives each cell that `set_text_color` has coloured its shade for the theme now on show."""
    with QSignalBlocker(tree):  # A list with ticks would take `itemChanged` for a click.
        items = QTreeWidgetItemIterator(tree)
        while item := items.value():
            for column in range(item.columnCount()):
                if name := item.data(column, _TEXT_COLOR_ROLE):
                    set_text_color(item, column, TextColor[name])
            items += 1
