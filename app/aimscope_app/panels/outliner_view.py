"""The table that shows the Outliner's rows as a tree."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, Qt, Signal
from PySide6.QtGui import QFont, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOption, QStyleOptionViewItem, QTableView

from aimscope_app.panels.outliner_model import NAME_COLUMN, TICK_COLUMN, OutlinerModel, RowText
from aimscope_app.panels.widgets import ALIGN_RIGHT, is_for_the_views

_ROW_HEIGHT = 21
_INDENT = 12
_ARROW_WIDTH = 16
_TICK_WIDTH = 24
_GAP = 10
_NARROWEST_REMARK = 44


def _name_starts_at(text: RowText) -> int:
    return text.depth * _INDENT + _ARROW_WIDTH


class _NameDelegate(QStyledItemDelegate):
    """Paints a row's arrow and name, and its remark in whatever room the name leaves."""

    def __init__(self, view: QTableView, model: OutlinerModel) -> None:
        super().__init__(view)
        self._view = view
        self._model = model

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        """Paints one cell of the names' column."""
        text = self._model.text_at(index.row())
        palette = option.palette
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        if is_selected:
            painter.fillRect(option.rect, palette.highlight())
        elif option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(option.rect, palette.button())
        room = option.rect.adjusted(_name_starts_at(text), 0, -2, 0)
        if text.is_open is not None:
            self._paint_arrow(painter, QRect(room.left() - _ARROW_WIDTH, room.top(), _ARROW_WIDTH, room.height()), text)
        font = self._view.font()
        font.setWeight(QFont.Weight.DemiBold if text.is_folder else QFont.Weight.Normal)
        painter.setFont(font)
        painter.setPen((palette.highlightedText() if is_selected else palette.text()).color())
        metrics = painter.fontMetrics()
        name = metrics.elidedText(text.name, Qt.TextElideMode.ElideMiddle, room.width())
        painter.drawText(room, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, name)

        left_over = room.width() - metrics.horizontalAdvance(name) - _GAP
        if left_over >= _NARROWEST_REMARK:
            painter.setFont(self._view.font())
            painter.setPen((palette.highlightedText() if is_selected else palette.placeholderText()).color())
            remark = painter.fontMetrics().elidedText(text.remark, Qt.TextElideMode.ElideRight, left_over)
            painter.drawText(room, ALIGN_RIGHT | Qt.TextFlag.TextSingleLine, remark)
        painter.restore()

    def _paint_arrow(self, painter: QPainter, place: QRect, text: RowText) -> None:
        arrow = QStyleOption()
        arrow.initFrom(self._view)
        arrow.rect = place
        elements = QStyle.PrimitiveElement
        shape = elements.PE_IndicatorArrowDown if text.is_open else elements.PE_IndicatorArrowRight
        self._view.style().drawPrimitive(shape, arrow, painter)


class OutlinerView(QTableView):
    """The Outliner's list, which folds like a tree and leaves the keys of the game to the game."""

    toggle_wanted = Signal(int)
    """The row with that number is to be folded or unfolded."""

    def __init__(self, model: OutlinerModel) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self._model = model
        self.setModel(model)
        self.setAccessibleName("Outliner")
        self.setItemDelegateForColumn(NAME_COLUMN, _NameDelegate(self, model))
        self.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setDragDropMode(QTableView.DragDropMode.DragDrop)
        self.setDragDropOverwriteMode(True)  # A drop is on a row, never between two.
        for header, size in ((self.verticalHeader(), _ROW_HEIGHT), (self.horizontalHeader(), _TICK_WIDTH)):
            header.hide()
            header.setMinimumSectionSize(size)
            header.setDefaultSectionSize(size)
        self.horizontalHeader().setSectionResizeMode(NAME_COLUMN, QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setSectionResizeMode(TICK_COLUMN, QHeaderView.ResizeMode.Fixed)

    def _toggles(self, event: QMouseEvent) -> bool:
        """Folds or unfolds if a press is on a folder or on an arrow, and returns whether it is."""
        row = self.rowAt(int(event.position().y()))
        if row < 0 or event.button() != Qt.MouseButton.LeftButton:
            return False
        text = self._model.text_at(row)
        if text.is_folder or (text.is_open is not None and event.position().x() < _name_starts_at(text)):
            self.toggle_wanted.emit(row)
            return True
        return False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Folds, unfolds or selects."""
        if not self._toggles(event):
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Emits `doubleClicked` for an actor or a primitive. On a folder or an arrow, the first click has done all."""
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and not self._model.text_at(index.row()).is_folder:
            super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Unfolds on Right and folds on Left, and passes letters and digits on to the views."""
        row = self.currentIndex().row()
        if is_for_the_views(event):
            event.ignore()
        elif event.key() not in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            super().keyPressEvent(event)
        elif row >= 0 and self._model.text_at(row).is_open is (event.key() == Qt.Key.Key_Left):
            self.toggle_wanted.emit(row)
