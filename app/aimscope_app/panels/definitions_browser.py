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

from aimscope.scene.definitions.tags import FILTERS
from aimscope_app.model.content import Content, Listing
from aimscope_app.panels.content_browser import PLACING_MIME_TYPE, Placing
from aimscope_app.panels.definition_details import DefinitionDetails
from aimscope_app.panels.widgets import label, tooltip

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class _ListingModel(QAbstractListModel):
    """The listings that pass the filter, as rows that can be dragged into a view."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.listings: list[Listing] = []

    def show(self, listings: list[Listing]) -> None:
        """Replaces the rows with one for each of `listings`."""
        self.beginResetModel()
        self.listings = listings
        self.endResetModel()

    def rowCount(self, parent: _Index = _ROOT) -> int:
        """Returns how many listings there are. A row has no rows under it."""
        return 0 if parent.isValid() else len(self.listings)

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        """Returns a definition's id as its row's text, and its tags as the tooltip."""
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip("\n".join(self.listings[index.row()].tags))
        if role == Qt.ItemDataRole.DisplayRole:
            return self.listings[index.row()].id
        return None

    def flags(self, index: _Index) -> Qt.ItemFlag:
        """Returns Qt's usual flags, and that the row can be dragged."""
        return super().flags(index) | Qt.ItemFlag.ItemIsDragEnabled

    def mimeTypes(self) -> list[str]:
        """Returns the one type of data that a drag from the list carries."""
        return [PLACING_MIME_TYPE]

    def mimeData(self, indexes: Sequence[QModelIndex]) -> QMimeData:
        """Returns the data of a drag: the id of the first of the dragged definitions."""
        return Placing(self.listings[indexes[0].row()].id).as_drag()


class DefinitionsBrowser(QWidget):
    """The Definitions tab: a search field, tag filters, the list and the details."""

    place_wanted = Signal(str)
    """The definition with that id was double-clicked, to be placed in the scene."""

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
        self.progress = QProgressBar()
        self.cancel = QPushButton("Cancel")
        self._lay_out()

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

    def reveal(self, name: str) -> None:
        """Clears the filter and the search, and selects the definition whose id is `name`, if there is one."""
        self.filter.setCurrentIndex(0)
        self.search.clear()
        self._select(name)

    def _lay_out(self) -> None:
        """Stacks the search and the filter, the progress bar, the list beside the details, and the hint."""
        splitter = QSplitter()
        splitter.addWidget(self.list)
        splitter.addWidget(self.details)
        splitter.setSizes([400, 400])
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 8, 8, 4)
        grid.addWidget(self.search, 0, 0)
        grid.addWidget(self.filter, 0, 1)
        grid.addWidget(self.progress, 1, 0)
        grid.addWidget(self.cancel, 1, 1)
        grid.addWidget(splitter, 2, 0, 1, 2)
        grid.addWidget(self.hint, 3, 0, 1, 2)
        grid.setRowStretch(2, 1)

    def _show_progress(self, done: int, total: int) -> None:
        self.progress.setMaximum(total)
        self.progress.setValue(done)

    def _fill(self) -> None:
        """Lists the definitions that pass the filter and the search. The chosen one stays so if it is among them."""
        self.model.show(self._content.matching(self.filter.currentText(), self.search.text()))
        total = len(self._content.listings)
        if total:
            self.hint.setText(f"{len(self.model.listings):,} of {total:,}. Drag one into a view to place it.")
        else:
            self.hint.setText("Drop a content folder on the window.")
        self._select(self.details.shown_id)

    def _select(self, name: str | None) -> None:
        """Makes the definition with that id the current row, or empties the details if it is not listed."""
        for row, listing in enumerate(self.model.listings):
            if listing.id == name:
                self.list.setCurrentIndex(self.model.index(row))
                return
        self.details.show_listing(None)

    def _show_current(self, index: QModelIndex) -> None:
        self.details.show_listing(self.model.listings[index.row()] if index.isValid() else None)
