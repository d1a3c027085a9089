"""The list of actors, with search, hide and isolate."""

from PySide6.QtCore import QItemSelectionModel, QPoint, Qt, Signal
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
        """Passes letters and digits on to the views."""
        if is_for_the_views(event):
            event.ignore()
        else:
            super().keyPressEvent(event)


class Outliner(QWidget):
    """The Outliner tab: a search field over the tree of actors."""

    frame_wanted = Signal()
    """A row was double-clicked, for the views to frame the selection."""
    menu_wanted = Signal(QPoint)
    """The context menu was asked for, at that point of the screen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._is_syncing = False
        """Whether the selection is being copied between the tree and the session, and so must not be copied back."""
        self._unfolded_actors: set[str] = set()
        self.model = OutlinerModel(session, self)
        self.search = QLineEdit(placeholderText="Search actors, parts, classes, meshes", clearButtonEnabled=True)
        self.tree = _Tree(headerHidden=True, uniformRowHeights=True, expandsOnDoubleClick=False, indentation=14)
        self._set_up_tree()
        self.hide_button = QPushButton("Hide")
        self.isolate_button = QPushButton("Isolate")
        self.show_button = QPushButton("Show all")
        self._lay_out()

        self.search.textChanged.connect(self._fill)
        self.tree.customContextMenuRequested.connect(lambda point: self.menu_wanted.emit(self.tree.mapToGlobal(point)))
        self.tree.expanded.connect(lambda index: self._unfolded_actors.add(self.model.name_at(index).actor))
        self.tree.collapsed.connect(lambda index: self._unfolded_actors.discard(self.model.name_at(index).actor))
        self.model.modelReset.connect(self._unfolded_actors.clear)
        self.tree.selectionModel().selectionChanged.connect(self._select_in_session)
        self.tree.doubleClicked.connect(self.frame_wanted)
        self.hide_button.clicked.connect(self.hide_selection)
        self.isolate_button.clicked.connect(self.isolate_selection)
        self.show_button.clicked.connect(self.show_all)
        session.opened.connect(self._show_scene)
        session.scene_changed.connect(self._follow_edit)
        session.population_changed.connect(self._refill)
        session.display.selection_changed.connect(self._show_selection)
        session.display.hidden_changed.connect(self._enable_buttons)
        self._enable_buttons()

    def hide_selection(self) -> None:
        """Hides the selected actors in the views, besides those hidden already. They stay in the game."""
        display = self._session.display
        display.set_hidden(display.hidden.union(display.selected_actors))

    def isolate_selection(self) -> None:
        """Shows only the selected actors in the views. With nothing selected, it does nothing."""
        if selected := self._session.display.selected_actors:
            self._session.display.set_hidden(frozenset(self._session.world.actor_slots).difference(selected))

    def show_all(self) -> None:
        """Shows every hidden actor in the views again."""
        self._session.display.set_hidden(frozenset())

    def _set_up_tree(self) -> None:
        """Gives the tree its model, its columns, and selection and dragging by row."""
        self.tree.setAccessibleName("Outliner")
        self.tree.setModel(self.model)
        self.tree.setSelectionMode(QTreeView.SelectionMode.ExtendedSelection)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.setDragDropMode(QTreeView.DragDropMode.DragDrop)
        self.tree.setDragDropOverwriteMode(True)  # A drop is on a row, never between two.
        self.tree.setToolTip("Drag an actor onto another, or onto one of its parts, to attach it.")
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.setColumnWidth(1, 104)

    def _lay_out(self) -> None:
        """Stacks the search field, the tree and the row of buttons."""
        buttons = QHBoxLayout()
        for button in (self.hide_button, self.isolate_button, self.show_button):
            button.setToolTip("Changes the picture only: a hidden actor is still in the game.")
            buttons.addWidget(button)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 8, 8, 8)
        column.addWidget(self.search)
        column.addWidget(self.tree)
        column.addLayout(buttons)

    def _show_scene(self) -> None:
        self.search.clear()
        self._fill()

    def _follow_edit(self, delta: SceneDelta) -> None:
        if delta.reordered or not self.model.follow((*delta.moved, *delta.reshaped)):
            self._refill()

    def _refill(self) -> None:
        """Lists the actors anew, keeping the scroll position and what was unfolded."""
        scroll_position = self.tree.verticalScrollBar().value()
        unfolded_actors = set(self._unfolded_actors)  # The search empties the set.
        self.model.search(self.search.text(), least_rows=scroll_position)
        for actor_id in unfolded_actors:
            index = self.model.listed_index(actor_id)
            if index.isValid():
                self.tree.expand(index)
        self.tree.doItemsLayout()
        self.tree.verticalScrollBar().setValue(scroll_position)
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
        """Selects the rows of what the session has selected, and scrolls to the main one."""
        self._enable_buttons()
        if self._is_syncing:
            return
        display = self._session.display
        selection_model = self.tree.selectionModel()
        flags = QItemSelectionModel.SelectionFlag
        self._is_syncing = True
        index = self.model.index_of(display.selection)
        selection_model.setCurrentIndex(index, flags.ClearAndSelect | flags.Rows)
        for actor_id in display.also_selected:
            selection_model.select(self.model.index_of(Name(actor_id)), flags.Select | flags.Rows)
        self._is_syncing = False
        self.tree.scrollTo(index)

    def _select_in_session(self) -> None:
        """Gives the session the selected rows. The last of them is the main selection."""
        if self._is_syncing:
            return
        names = [self.model.name_at(index) for index in self.tree.selectionModel().selectedRows()]
        self._is_syncing = True
        self._session.display.select(names[-1] if names else None, (name.actor for name in names))
        self._is_syncing = False
