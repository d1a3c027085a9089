"""The list of actors, with search, hide and isolate."""

from PySide6.QtCore import QItemSelectionModel, QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QLineEdit, QPushButton, QTreeView, QVBoxLayout, QWidget

from aimscope.scene.actors import Name
from aimscope.scene.delta import SceneDelta
from aimscope_app.model.session import Session
from aimscope_app.panels.outliner_model import OutlinerModel
from aimscope_app.panels.widgets import is_for_the_views


class _Tree(QTreeView):
    """The outliner's tree, which leaves the keys of the game to the game."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_for_the_views(event):
            event.ignore()
        else:
            super().keyPressEvent(event)


class Outliner(QWidget):
    """The Outliner tab: a search field over the tree of actors."""

    frame_wanted = Signal()
    menu_wanted = Signal(QPoint)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._is_syncing = False
        self.model = OutlinerModel(session, self)
        self.search = QLineEdit(placeholderText="Search actors, parts, classes, meshes", clearButtonEnabled=True)
        self.tree = _Tree(headerHidden=True, uniformRowHeights=True, expandsOnDoubleClick=False, indentation=14)
        self.tree.setAccessibleName("Outliner")
        self.tree.setModel(self.model)
        self.tree.setSelectionMode(QTreeView.SelectionMode.ExtendedSelection)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.customContextMenuRequested.connect(lambda at: self.menu_wanted.emit(self.tree.mapToGlobal(at)))
        self.tree.setDragDropMode(QTreeView.DragDropMode.DragDrop)
        self.tree.setDragDropOverwriteMode(True)  # A drop is on a row, never between two.
        self.tree.setToolTip("Drag an actor onto another, or onto one of its parts, to attach it.")
        self._unfolded: set[str] = set()
        self.tree.expanded.connect(lambda index: self._unfolded.add(self.model.name_at(index).actor))
        self.tree.collapsed.connect(lambda index: self._unfolded.discard(self.model.name_at(index).actor))
        self.model.modelReset.connect(self._unfolded.clear)
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.setColumnWidth(1, 104)
        self.hide_button, self.isolate_button, self.show_button = map(QPushButton, ("Hide", "Isolate", "Show all"))
        buttons = QHBoxLayout()
        for button in (self.hide_button, self.isolate_button, self.show_button):
            button.setToolTip("Changes the picture only: a hidden actor is still in the game.")
            buttons.addWidget(button)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 8, 8, 8)
        column.addWidget(self.search)
        column.addWidget(self.tree)
        column.addLayout(buttons)

        self.search.textChanged.connect(self._fill)
        self.tree.selectionModel().selectionChanged.connect(self._select_in_session)
        self.tree.doubleClicked.connect(self.frame_wanted)
        self.hide_button.clicked.connect(self.hide_selection)
        self.isolate_button.clicked.connect(self.isolate_selection)
        self.show_button.clicked.connect(self.show_all)
        session.opened.connect(self._show_scene)
        session.scene_changed.connect(self._follow)
        session.population_changed.connect(self._refill)
        session.display.selection_changed.connect(self._show_selection)
        session.display.hidden_changed.connect(self._enable_buttons)
        self._enable_buttons()

    def hide_selection(self) -> None:
        display = self._session.display
        display.set_hidden(display.hidden.union(display.selected_actors))

    def isolate_selection(self) -> None:
        if selected := self._session.display.selected_actors:
            self._session.display.set_hidden(frozenset(self._session.world.actor_numbers).difference(selected))

    def show_all(self) -> None:
        self._session.display.set_hidden(frozenset())

    def _show_scene(self) -> None:
        self.search.clear()
        self._fill()

    def _follow(self, delta: SceneDelta) -> None:
        if delta.reordered or not self.model.follow((*delta.moved, *delta.reshaped)):
            self._refill()

    def _refill(self) -> None:
        """What was unfolded stays so."""
        scrolled, unfolded = self.tree.verticalScrollBar().value(), set(self._unfolded)
        self.model.search(self.search.text(), least_rows=scrolled)
        for index in filter(QModelIndex.isValid, map(self.model.listed_index, unfolded)):
            self.tree.expand(index)
        self.tree.doItemsLayout()
        self.tree.verticalScrollBar().setValue(scrolled)
        if self._session.display.selection:
            self._show_selection()

    def _fill(self) -> None:
        self.model.search(self.search.text())
        self._show_selection()

    def _enable_buttons(self) -> None:
        for button in (self.hide_button, self.isolate_button):
            button.setEnabled(self._session.display.selection is not None)
        self.show_button.setEnabled(bool(self._session.display.hidden))

    def _show_selection(self) -> None:
        self._enable_buttons()
        if self._is_syncing:
            return
        display, flag, chosen = self._session.display, QItemSelectionModel.SelectionFlag, self.tree.selectionModel()
        self._is_syncing = True
        chosen.setCurrentIndex(index := self.model.index_of(display.selection), flag.ClearAndSelect | flag.Rows)
        for name in display.also_selected:
            chosen.select(self.model.index_of(Name(name)), flag.Select | flag.Rows)
        self._is_syncing = False
        self.tree.scrollTo(index)

    def _select_in_session(self) -> None:
        if not self._is_syncing:
            names, self._is_syncing = list(map(self.model.name_at, self.tree.selectionModel().selectedRows())), True
            self._session.display.select(names[-1] if names else None, (name.actor for name in names))
            self._is_syncing = False
