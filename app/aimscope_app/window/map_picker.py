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

from aimscope.editing.opening import open_project
from aimscope.files.diagnostics import input_error
from aimscope_app.panels.widgets import label, set_up_list

_FILE = Qt.ItemDataRole.UserRole


class ProjectMaps(NamedTuple):
    """A project's maps by their package paths."""

    descriptor: Path
    maps: dict[str, Path]
    default: Path | None

    @staticmethod
    def of(path: Path) -> "ProjectMaps":
        """Lists the maps of the project at a path. Raises InputError if there is no project, or it has no maps."""
        project = open_project(path)
        maps = project.maps()
        if not maps:
            raise input_error("This project has no maps. Check that its Content folder is there.", path)
        return ProjectMaps(project.descriptor or path, maps, project.default_map())


class MapPicker(QDialog):
    """The dialog that asks for a map. Typing narrows the list, the arrow keys move in it, and Enter opens."""

    chosen = Signal(object)
    """With the path of the map's file."""

    def __init__(self, parent: QWidget, project: ProjectMaps) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Open a map")
        self.search = QLineEdit(placeholderText="Search the maps", clearButtonEnabled=True)
        self.tree = QTreeWidget()
        set_up_list(self.tree, "Maps", {"Map": 270, "Folder": 0})
        self._items = self._list_maps(project)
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

    def _list_maps(self, project: ProjectMaps) -> list[QTreeWidgetItem]:
        """Adds a row for each map, the default first and then by name, and returns the rows."""

        def order(package: str) -> tuple[bool, str]:
            file = project.maps[package]
            return file != project.default, file.stem.casefold()

        items = []
        for package in sorted(project.maps, key=order):
            file = project.maps[package]
            folder, _, name = package.rpartition("/")
            if file == project.default:
                name += " (default)"
            item = QTreeWidgetItem(self.tree, [name, folder])
            item.setData(0, _FILE, str(file))
            items.append(item)
        return items

    def _narrow(self, search: str) -> None:
        """Shows only the maps whose paths hold every word of the search, and marks the first."""
        words = search.casefold().split()
        for item in self._items:
            package = f"{item.text(1)}/{item.text(0)}".casefold()
            item.setHidden(not all(word in package for word in words))
        first = next((item for item in self._items if not item.isHidden()), None)
        self._open.setEnabled(first is not None)
        if first:
            self.tree.setCurrentItem(first)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Passes Up and Down from the search field to the list."""
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.search.hasFocus():
            self.tree.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def accept(self) -> None:
        """Closes the dialog and emits `chosen`, unless the search has left no map."""
        item = self.tree.currentItem()
        if item and not item.isHidden():
            file = Path(item.data(0, _FILE))
            super().accept()
            self.chosen.emit(file)
