"""Small pieces that several panels use."""

import html
from collections.abc import Mapping

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QPointF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QKeyEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import (
    QLabel,
    QScrollArea,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from aimscope.overlay.marks import Stroke
from aimscope_app.render.renderer import BACKGROUND

SWATCH_SIZE = QSize(28, 14)


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """A label that always shows plain text, so that markup in a user's names shows as written."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    if wrap:
        widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        widget.setMinimumWidth(1)  # Or one long word would force the window wider.
    return widget


class OneLine(QLabel):
    """Plain text that takes the room there is. What does not fit ends in an ellipsis, and is in the tooltip."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            self.setToolTip(tooltip(self.text()))
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.contentsRect().adjusted(10, 0, -10, 0)
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, room.width())
        QPainter(self).drawText(room, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


def set_role(widget: QWidget, role: str) -> None:
    """Gives a widget the look that the style sheet has for that role."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def tooltip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def caption(text: str) -> str:
    """A user's text made safe for a button or a menu, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&").replace("\n", " ").replace("\t", " ")


def swatch(*strokes: Stroke) -> QIcon:
    """A sample of how a layer is drawn."""
    pixmap = QPixmap(SWATCH_SIZE * 2)
    pixmap.setDevicePixelRatio(2)
    pixmap.fill(QColor.fromRgbF(*BACKGROUND))
    painter = QPainter(pixmap)
    for i, stroke in enumerate(strokes, 1):
        pen = QPen(QColor.fromRgbF(*stroke.color), 2, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap)
        if stroke.dash:
            pen.setDashPattern([max(stroke.dash / 3, 1), stroke.gap / 4])
        painter.setPen(pen)
        y = round(SWATCH_SIZE.height() * i / (len(strokes) + 1))
        painter.drawLine(QPointF(3, y), QPointF(SWATCH_SIZE.width() - 3, y))
    painter.end()
    return QIcon(pixmap)


def is_for_the_views(event: QKeyEvent) -> bool:
    """A list would take letters for its own search, and E would not reach the game."""
    return event.text().isalnum()


def set_up_list(tree: QTreeWidget, name: str, widths: Mapping[str, int]) -> None:
    """Makes a tree show flat rows under those headings. A width of 0 is left to Qt."""
    tree.setAccessibleName(name)
    tree.setHeaderLabels(list(widths))
    tree.setRootIsDecorated(False)
    tree.setUniformRowHeights(True)
    for column, width in enumerate(widths.values()):
        if width:
            tree.setColumnWidth(column, width)


class Tree(QTreeWidget):
    """A list that leaves letters to the views."""

    def clear(self) -> None:
        # PySide takes the rows out one by one, and Qt would select each next one as if it had been clicked.
        self.selectionModel().clear()
        super().clear()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_for_the_views(event):
            event.ignore()
        else:
            super().keyPressEvent(event)
            if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):  # Past the end of the list, it would turn the player.
                event.accept()


class _WrappingRows(QStyledItemDelegate):
    """Makes each row of a tree as tall as its text is when wrapped to its columns."""

    def __init__(self, tree: QTreeWidget) -> None:
        super().__init__(tree)
        self._tree = tree

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        size, room = super().sizeHint(option, index), max(self._tree.columnWidth(index.column()) - 24, 20)
        text = self._tree.fontMetrics().boundingRect(0, 0, room, 0, Qt.TextFlag.TextWordWrap, str(index.data() or ""))
        return QSize(size.width(), text.height() + 6)


class WrappingTree(Tree):
    """A list whose long texts wrap, so that none is cut off."""

    def __init__(self) -> None:
        super().__init__()
        self.setWordWrap(True)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setItemDelegate(_WrappingRows(self))
        self.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.header().sectionResized.connect(self.scheduleDelayedItemsLayout)


def fixed_font() -> QFont:
    """The font for text whose columns must line up."""
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setPixelSize(12)
    return font


class WheelGuard(QObject):
    """Scrolling the panel must not change whatever passes under the pointer."""

    def __init__(self, control: QWidget) -> None:
        super().__init__(control)
        control.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        control.installEventFilter(self)

    def eventFilter(self, control: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Wheel and isinstance(control, QWidget) and not control.hasFocus():
            event.ignore()
            return True
        return False


class ScrollingPanel(QScrollArea):
    """A column of widgets that scrolls when its dock is too short."""

    def __init__(self) -> None:
        super().__init__()
        content = QWidget()
        self.column = QVBoxLayout(content)
        self.column.setContentsMargins(12, 6, 12, 8)
        self.column.setSpacing(6)
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
