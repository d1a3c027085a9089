"""The Definitions browser: filter and search by tags, see what one holds, and drag it into a view."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QMimeData, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QHeaderView,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QSplitter,
    QTableView,
    QWidget,
)

from aimscope.scene.definitions.tags import FILTERS
from aimscope_app.model.content import Content, Listing
from aimscope_app.model.definition_verdicts import DefinitionVerdicts
from aimscope_app.panels.content_browser import PLACING_MIME_TYPE, Placing
from aimscope_app.panels.definition_details import DefinitionDetails
from aimscope_app.panels.project.prop_list import STATUS_COLORS, verdict_cells, verdict_words
from aimscope_app.panels.widgets import label, tooltip

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_HEADINGS = ("Definition", "Covered", "Excess", "Findings")
_WIDTHS = (190, 70, 60)
_WITH_FINDINGS = "with findings"
"""The filter for the definitions that `props` finds fault with."""


class _ListingModel(QAbstractTableModel):
    """The listings that pass the filter, as rows that can be dragged into a view."""

    def __init__(self, verdicts: DefinitionVerdicts, parent: QObject) -> None:
        super().__init__(parent)
        self._verdicts = verdicts
        self.listings: list[Listing] = []

    def show(self, listings: list[Listing]) -> None:
        """Replaces the rows with one for each of `listings`."""
        self.beginResetModel()
        self.listings = listings
        self.endResetModel()

    def rowCount(self, parent: _Index = _ROOT) -> int:
        """Returns how many listings there are. A row has no rows under it."""
        return 0 if parent.isValid() else len(self.listings)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        """Returns how many columns there are."""
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        """Returns a column's heading."""
        is_heading = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return _HEADINGS[section] if is_heading else None

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        """Returns a definition's id with its tags as the tooltip, or a part of its verdict with all of that."""
        listing = self.listings[index.row()]
        judged = self._verdicts.by_id.get(listing.id)
        if role == Qt.ItemDataRole.DisplayRole:
            return (listing.id, *(verdict_cells(judged) if judged else ("", "", "")))[index.column()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(verdict_words(judged) if judged and index.column() else "\n".join(listing.tags))
        if role == Qt.ItemDataRole.ForegroundRole and judged and index.column() == len(_HEADINGS) - 1:
            return STATUS_COLORS[judged.status].color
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

    def __init__(self, content: Content, verdicts: DefinitionVerdicts) -> None:
        super().__init__()
        self._content = content
        self._verdicts = verdicts
        self.model = _ListingModel(verdicts, self)
        self.filter = QComboBox()
        self.filter.setAccessibleName("Filter")
        self.filter.addItems([*FILTERS, _WITH_FINDINGS])
        self.search = QLineEdit(placeholderText="Search ids and tags", clearButtonEnabled=True)
        self.list = self._make_list()
        self.details = DefinitionDetails()
        self.hint = label(role="quiet", wrap=True)
        self.progress = QProgressBar()
        self.cancel = QPushButton("Cancel")
        self._lay_out()

        for signal in (self.filter.currentIndexChanged, self.search.textChanged, content.changed):
            signal.connect(self._fill)
        self.list.selectionModel().currentChanged.connect(self._show_current)
        self.list.doubleClicked.connect(lambda index: self.place_wanted.emit(self.model.listings[index.row()].id))
        verdicts.changed.connect(self._show_verdicts)
        self.cancel.clicked.connect(content.cancel)
        content.progressed.connect(self._show_progress)
        for widget in (self.progress, self.cancel):
            widget.hide()
            content.busy_changed.connect(widget.setVisible)
        self._fill()

    def _make_list(self) -> QTableView:
        """Returns a table that looks and selects as a list does. Its rows are of one height, so any number is quick."""
        table = QTableView(showGrid=False, wordWrap=False)
        table.setAccessibleName("Definitions")
        table.setModel(self.model)
        table.setDragDropMode(QTableView.DragDropMode.DragOnly)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.setTabKeyNavigation(False)
        table.verticalHeader().hide()
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        table.horizontalHeader().setStretchLastSection(True)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for column, width in enumerate(_WIDTHS):
            table.setColumnWidth(column, width)
        return table

    def showEvent(self, event: QShowEvent) -> None:
        """Has the definitions judged."""
        self._verdicts.want(True)

    def hideEvent(self, event: QHideEvent) -> None:
        """Stops the judging."""
        self._verdicts.want(False)

    def _matching(self) -> list[Listing]:
        """Returns the listings that pass the filter and the search."""
        if self.filter.currentText() != _WITH_FINDINGS:
            return self._content.matching(self.filter.currentText(), self.search.text())
        faulty = {name for name, judged in self._verdicts.by_id.items() if judged.verdict.findings}
        listings = self._content.matching(next(iter(FILTERS)), self.search.text())
        return [listing for listing in listings if listing.id in faulty]

    def _show_verdicts(self) -> None:
        if self.filter.currentText() == _WITH_FINDINGS and self._matching() != self.model.listings:
            self._fill()
        self._show_hint()
        self.list.viewport().update()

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
        splitter.setSizes([550, 350])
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
        self.model.show(self._matching())
        self._show_hint()
        self._select(self.details.shown_id)

    def _show_hint(self) -> None:
        total = len(self._content.listings)
        tried = f" {len(self._verdicts.by_id):,} have been tried so far." if self._verdicts.job.is_busy else ""
        if total:
            self.hint.setText(f"{len(self.model.listings):,} of {total:,}. Drag one into a view to place it.{tried}")
        else:
            self.hint.setText("Drop a content folder on the window.")

    def _select(self, name: str | None) -> None:
        """Makes the definition with that id the current row, or empties the details if it is not listed."""
        for row, listing in enumerate(self.model.listings):
            if listing.id == name:
                self.list.setCurrentIndex(self.model.index(row, 0))
                return
        self.details.show_listing(None)

    def _show_current(self, index: QModelIndex) -> None:
        self.details.show_listing(self.model.listings[index.row()] if index.isValid() else None)
