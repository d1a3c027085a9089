"""Small pieces that several panels use."""

import html
from collections.abc import Mapping

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QPointF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontMetrics,
    QIcon,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
)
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

from aimscope.game.explain.overlay.marks import Stroke
from aimscope_app.render.renderer import BACKGROUND

SWATCH_SIZE = QSize(28, 14)
ALIGN_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
ONE_LINE_PADDING = 10
"""Pixels that a OneLine leaves free on each side of its text."""
_SWATCH_PIXEL_RATIO = 2
_SWATCH_INSET = 3
_CELL_PADDING = QSize(24, 6)
_NARROWEST_CELL_TEXT = 20


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Returns a label of plain text, so that markup in a user's names shows as written.

    `role` picks its look in the style sheet. With `wrap`, its text wraps and can be selected with the mouse.
    """
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    if wrap:
        widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        widget.setMinimumWidth(1)  # Or one long word would force the window wider.
    return widget


class OneLine(QLabel):
    """A line of plain text that never widens its layout. It ends in an ellipsis if cut, and its tooltip has it all."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def event(self, event: QEvent) -> bool:
        """Copies the whole text into the tooltip just before Qt shows that."""
        if event.type() == QEvent.Type.ToolTip:
            self.setToolTip(tooltip(self.text()))
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paints as much of the text as fits."""
        room = self.contentsRect().adjusted(ONE_LINE_PADDING, 0, -ONE_LINE_PADDING, 0)
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, room.width())
        QPainter(self).drawText(room, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


def set_role(widget: QWidget, role: str) -> None:
    """Gives a widget the look that the style sheet has for that role."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def tooltip(text: str) -> str:
    """Returns rich text that makes a tooltip show `text` as written, with its line breaks, and wrapped."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def caption(text: str) -> str:
    """Returns `text` on one line and with ampersands doubled, so that a button or a menu shows it as written."""
    return text.replace("&", "&&").replace("\n", " ").replace("\t", " ")


def swatch(*strokes: Stroke) -> QIcon:
    """Returns an icon with a horizontal sample line for each stroke, top to bottom, on the views' background."""
    pixmap = QPixmap(SWATCH_SIZE * _SWATCH_PIXEL_RATIO)
    pixmap.setDevicePixelRatio(_SWATCH_PIXEL_RATIO)
    pixmap.fill(QColor.fromRgbF(*BACKGROUND))
    painter = QPainter(pixmap)
    for index, stroke in enumerate(strokes):
        pen = QPen(QColor.fromRgbF(*stroke.color), 2, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap)
        if stroke.dash:
            # Shorter than in the views, so that several dashes fit.
            pen.setDashPattern([max(stroke.dash / 3, 1), stroke.gap / 4])
        painter.setPen(pen)
        y = round(SWATCH_SIZE.height() * (index + 1) / (len(strokes) + 1))
        painter.drawLine(QPointF(_SWATCH_INSET, y), QPointF(SWATCH_SIZE.width() - _SWATCH_INSET, y))
    painter.end()
    return QIcon(pixmap)


def is_for_the_views(event: QKeyEvent) -> bool:
    """Returns whether the key types a letter or a digit, which a list must leave to the views.

    A list would take it for its own search, and E would not reach the game.
    """
    return event.text().isalnum()


def set_up_list(tree: QTreeWidget, name: str, widths: Mapping[str, int]) -> None:
    """Makes a tree a flat list with the accessible name `name`, and a column for each heading in `widths`.

    A width is in pixels, and one of 0 is left to Qt.
    """
    tree.setAccessibleName(name)
    tree.setHeaderLabels(list(widths))
    tree.setRootIsDecorated(False)
    tree.setUniformRowHeights(True)
    for column, width in enumerate(widths.values()):
        if width:
            tree.setColumnWidth(column, width)


class Tree(QTreeWidget):
    """A tree widget that leaves letters and digits to the views."""

    def clear(self) -> None:
        """Removes every row, without selecting any on the way."""
        # PySide takes the rows out one by one, and Qt would select each next one as if it had been clicked.
        self.selectionModel().clear()
        super().clear()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Passes letters and digits on to the views, and keeps Up and Down from them."""
        if is_for_the_views(event):
            event.ignore()
            return
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):  # Past the end of the list, it would turn the player.
            event.accept()


class WrappingRows(QStyledItemDelegate):
    """A delegate that makes each row of a tree as tall as its text is when wrapped to its columns."""

    def __init__(self, tree: QTreeWidget) -> None:
        super().__init__(tree)
        self._tree = tree

    def wrapped_height(self, index: QModelIndex | QPersistentModelIndex) -> int:
        """Returns the height of a cell's text when it is wrapped to its column."""
        room = max(self._tree.columnWidth(index.column()) - _CELL_PADDING.width(), _NARROWEST_CELL_TEXT)
        text = str(index.data() or "")
        font = index.data(Qt.ItemDataRole.FontRole) or self._tree.font()
        return QFontMetrics(font).boundingRect(0, 0, room, 0, Qt.TextFlag.TextWordWrap, text).height()

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        """Returns a cell's usual width, and the height of its wrapped text."""
        width = super().sizeHint(option, index).width()
        return QSize(width, self.wrapped_height(index) + _CELL_PADDING.height())


class WrappingTree(Tree):
    """A Tree whose long texts wrap, so that none is cut off."""

    def __init__(self) -> None:
        super().__init__()
        self.setWordWrap(True)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setItemDelegate(WrappingRows(self))
        self.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.header().sectionResized.connect(self.scheduleDelayedItemsLayout)


def fixed_font() -> QFont:
    """Returns the fixed-width font, for text whose columns must line up."""
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setPixelSize(12)
    return font


class WheelGuard(QObject):
    """A filter that keeps the mouse wheel from a control while that lacks the keyboard focus.

    Scrolling a panel then does not change whatever passes under the pointer. The control owns the filter.
    """

    def __init__(self, control: QWidget) -> None:
        super().__init__(control)
        control.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        control.installEventFilter(self)

    def eventFilter(self, control: QObject, event: QEvent) -> bool:
        """Hands a turn of the wheel to the control's parent, unless the control has the keyboard focus."""
        if event.type() == QEvent.Type.Wheel and isinstance(control, QWidget) and not control.hasFocus():
            event.ignore()
            return True
        return False


class ScrollingPanel(QScrollArea):
    """A column of widgets that scrolls when its place is too short. Widgets are added to the layout `column`."""

    def __init__(self) -> None:
        super().__init__()
        content = QWidget()
        self.column = QVBoxLayout(content)
        self.column.setContentsMargins(12, 6, 12, 8)
        self.column.setSpacing(6)
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
