"""The searchable list of a project's maps."""

from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from aimscope.file_formats import open_project
from aimscope.reading.diagnostics import input_error
from aimscope_app.panels.widgets import label, set_up_list

_FILE = Qt.ItemDataRole.UserRole


class ProjectMaps(NamedTuple):
    """A project's maps by their package paths."""

    descriptor: Path
    maps: dict[str, Path]
    default: Path | None

    @staticmethod
    def of(path: Path) -> "ProjectMaps":
        """Raises InputError."""
        project = open_project(path)
        if not (maps := project.maps()):
            raise input_error("This project has no maps. Check that its Content folder is there.", path)
        return ProjectMaps(project.descriptor or path, maps, project.default_map())


class MapPicker(QDialog):
    """Typing narrows the list, the arrow keys move in it, and Enter opens the map."""

    chosen = Signal(object)

    def __init__(self, parent: QWidget, project: ProjectMaps) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Open a map")
        self.search = QLineEdit(placeholderText="Search the maps", clearButtonEnabled=True)
        self.tree = QTreeWidget()
        set_up_list(self.tree, "Maps", {"Map": 270, "Folder": 0})
        self._items: list[QTreeWidgetItem] = []
        for package, file in sorted(
            project.maps.items(), key=lambda each: (each[1] != project.default, each[1].stem.casefold())
        ):
            folder, _, name = package.rpartition("/")
            self._items.append(QTreeWidgetItem(self.tree, [name + " (default)" * (file == project.default), folder]))
            self._items[-1].setData(0, _FILE, str(file))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel)
        self._open = buttons.button(QDialogButtonBox.StandardButton.Open)
        column = QVBoxLayout(self)
        for widget in (label(project.descriptor.stem, "title"), self.search, self.tree, buttons):
            column.addWidget(widget)
        self.resize(640, 440)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.tree.itemDoubleClicked.connect(self.accept)
        self.search.textChanged.connect(self._narrow)
        self._narrow("")

    def _narrow(self, text: str) -> None:
        for item in self._items:
            item.setHidden(
                not all(word in f"{item.text(1)}/{item.text(0)}".casefold() for word in text.casefold().split())
            )
        first = next((item for item in self._items if not item.isHidden()), None)
        self._open.setEnabled(first is not None)
        if first:
            self.tree.setCurrentItem(first)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.search.hasFocus():
            self.tree.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def accept(self) -> None:
        item = self.tree.currentItem()
        if item and not item.isHidden():
            file = Path(item.data(0, _FILE))
            super().accept()
            self.chosen.emit(file)
