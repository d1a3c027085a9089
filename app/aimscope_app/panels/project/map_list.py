"""The searchable list of a project's maps, with their counts of findings."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from aimscope_app.model.project import MapRow
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import ALIGN_RIGHT, set_up_list, tooltip

_COLUMNS = {"Map": 190, "Errors": 58, "Warnings": 78, "Targets": 64, "Remarks": 0}
_ERRORS, _WARNINGS, _TARGETS, _REMARKS = 1, 2, 3, 4


class MapList(QWidget):
    """Typing narrows the list, the arrow keys move in it, and Enter or a click opens a map."""

    chosen = Signal(object)
    """With the MapRow."""

    def __init__(self) -> None:
        super().__init__()
        self.search = QLineEdit(placeholderText="Search the maps", clearButtonEnabled=True)
        self.tree = QTreeWidget()
        set_up_list(self.tree, "Maps", _COLUMNS)
        self._rows: dict[Path, tuple[MapRow, QTreeWidgetItem]] = {}
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.search)
        column.addWidget(self.tree)
        self.search.textChanged.connect(self._narrow)
        self.search.returnPressed.connect(self._choose_current)
        self.tree.itemClicked.connect(self._choose_current)
        self.tree.itemActivated.connect(self._choose_current)

    def show_rows(self, rows: Iterable[MapRow]) -> None:
        """Lists some maps. If they are the ones on show, only their cells change, so that the marked row stays."""
        by_file = {row.file: row for row in rows}
        is_another_list = list(by_file) != list(self._rows)
        if is_another_list:
            self.tree.clear()
        for file, row in by_file.items():
            before, item = (None, QTreeWidgetItem(self.tree)) if is_another_list else self._rows[file]
            if row is not before:
                self._fill(item, row)
        self._rows = {file: (row, self._item(index)) for index, (file, row) in enumerate(by_file.items())}
        if is_another_list:
            self._narrow()

    def _item(self, index: int) -> QTreeWidgetItem:
        item = self.tree.topLevelItem(index)
        assert item is not None
        return item

    @staticmethod
    def _fill(item: QTreeWidgetItem, row: MapRow) -> None:
        item.setText(0, row.file.stem + (" (default)" if row.is_default else ""))
        item.setToolTip(0, tooltip(row.package))
        for column, count in ((_ERRORS, row.errors), (_WARNINGS, row.warnings), (_TARGETS, row.targets)):
            item.setText(column, "" if count is None else f"{count:,}")
            item.setTextAlignment(column, ALIGN_RIGHT)
        set_text_color(item, _ERRORS, TextColor.BAD if row.errors else TextColor.QUIET)
        set_text_color(item, _WARNINGS, TextColor.CHANGED if row.warnings else TextColor.QUIET)
        set_text_color(item, _REMARKS, TextColor.QUIET)
        item.setText(_REMARKS, row.remark)
        item.setToolTip(_REMARKS, tooltip(row.remark) if row.remark else "")

    def _narrow(self) -> None:
        """Shows only the maps whose paths hold every word of the search, and marks the first."""
        words = self.search.text().casefold().split()
        for row, item in self._rows.values():
            item.setHidden(not all(word in row.package.casefold() for word in words))
        if first := next((item for _, item in self._rows.values() if not item.isHidden()), None):
            self.tree.setCurrentItem(first)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Passes Up and Down from the search field to the list."""
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.search.hasFocus():
            self.tree.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _choose_current(self) -> None:
        for row, item in self._rows.values():
            if item is self.tree.currentItem() and not item.isHidden():
                self.chosen.emit(row)
                return
