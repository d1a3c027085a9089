"""The Definitions browser: filter and search by tags, see what one holds, and drag it into a view."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QMimeData, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QLineEdit,
    QListView,
    QProgressBar,
    QPushButton,
    QSplitter,
    QWidget,
)

from aimscope.definitions.tags import FILTERS
from aimscope_app.model.content import Content, Listing
from aimscope_app.panels.definition_details import DefinitionDetails
from aimscope_app.panels.widgets import label, tooltip

DEFINITION_MIME_TYPE = "application/x-aimscope-definition"
_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class _ListingModel(QAbstractListModel):
    """The listings that pass the filter, as rows that can be dragged into a view."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.listings: list[Listing] = []

    def show(self, listings: list[Listing]) -> None:
        self.beginResetModel()
        self.listings = listings
        self.endResetModel()

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.listings)

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip("\n".join(self.listings[index.row()].tags))
        return self.listings[index.row()].id if role == Qt.ItemDataRole.DisplayRole else None

    def flags(self, index: _Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsDragEnabled

    def mimeTypes(self) -> list[str]:
        return [DEFINITION_MIME_TYPE]

    def mimeData(self, indexes: Sequence[QModelIndex]) -> QMimeData:
        data = QMimeData()
        data.setData(DEFINITION_MIME_TYPE, self.listings[indexes[0].row()].id.encode())
        return data


class DefinitionsBrowser(QWidget):
    """The Definitions tab: a search field, tag filters, the list and the details."""

    place_wanted = Signal(str)

    def __init__(self, content: Content) -> None:
        super().__init__()
        self._content = content
        self.model = _ListingModel(self)
        self.filter = QComboBox()
        self.filter.setAccessibleName("Filter")
        self.filter.addItems(list(FILTERS))
        self.search = QLineEdit(placeholderText="Search ids and tags", clearButtonEnabled=True)
        self.list = QListView(uniformItemSizes=True, layoutMode=QListView.LayoutMode.Batched)
        self.list.setAccessibleName("Definitions")
        self.list.setModel(self.model)
        self.list.setDragDropMode(QListView.DragDropMode.DragOnly)
        self.details = DefinitionDetails()
        self.hint = label(role="quiet", wrap=True)
        self.progress, self.cancel = QProgressBar(), QPushButton("Cancel")
        both = QSplitter(Qt.Orientation.Vertical)
        both.addWidget(self.list)
        both.addWidget(self.details)
        both.setSizes([200, 260])
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 8, 8, 4)
        grid.addWidget(self.search, 0, 0)
        grid.addWidget(self.filter, 0, 1)
        grid.addWidget(self.progress, 1, 0)
        grid.addWidget(self.cancel, 1, 1)
        grid.addWidget(both, 2, 0, 1, 2)
        grid.addWidget(self.hint, 3, 0, 1, 2)
        grid.setRowStretch(2, 1)

        for signal in (self.filter.currentIndexChanged, self.search.textChanged, content.changed):
            signal.connect(self._fill)
        self.list.selectionModel().currentChanged.connect(self._show_current)
        self.list.doubleClicked.connect(lambda index: self.place_wanted.emit(self.model.listings[index.row()].id))
        self.cancel.clicked.connect(content.cancel)
        content.progressed.connect(self._show_progress)
        for widget in (self.progress, self.cancel):
            widget.hide()
            content.busy_changed.connect(widget.setVisible)
        self._fill()

    def _show_progress(self, done: int, total: int) -> None:
        self.progress.setMaximum(total)
        self.progress.setValue(done)

    def _fill(self) -> None:
        self.model.show(self._content.matching(self.filter.currentText(), self.search.text()))
        shown, total = len(self.model.listings), len(self._content.listings)
        self.hint.setText(
            f"{shown:,} of {total:,}. Drag one into a view to place it."
            if total
            else "Drop a content folder on the window."
        )
        self._select(self.details.shown_id)

    def _select(self, name: str | None) -> None:
        row = next((row for row, listing in enumerate(self.model.listings) if listing.id == name), None)
        if row is None:
            self.details.show_listing(None)
        else:
            self.list.setCurrentIndex(self.model.index(row))

    def reveal(self, name: str) -> None:
        self.filter.setCurrentIndex(0)
        self.search.clear()
        self._select(name)

    def _show_current(self, index: QModelIndex) -> None:
        self.details.show_listing(self.model.listings[index.row()] if index.isValid() else None)
