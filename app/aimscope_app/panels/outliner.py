"""The list of actors, with search, hide and isolate."""

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPoint, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from aimscope.scene.actors import Name
from aimscope_app.model.actor_index import ActorIndex
from aimscope_app.model.session import Session
from aimscope_app.panels.outliner_model import NAME_COLUMN, OutlinerModel
from aimscope_app.panels.outliner_view import OutlinerView

_SELECTION = QItemSelectionModel.SelectionFlag


class Outliner(QWidget):
    """The Outliner tab: a search field over the actors in their folders."""

    frame_wanted = Signal()
    """A row was double-clicked, for the views to frame the selection."""
    menu_wanted = Signal(QPoint)
    """The context menu was asked for, at that point of the screen."""

    def __init__(self, session: Session, actors: ActorIndex) -> None:
        super().__init__()
        self._session = session
        self._is_syncing = False
        """Whether the selection is being copied between the tree and the session, and so must not be copied back."""
        self.model = OutlinerModel(session, actors, self)
        self.search = QLineEdit(placeholderText="Search actors, folders, classes, meshes", clearButtonEnabled=True)
        self.tree = OutlinerView(self.model)
        self.hide_button = QPushButton("Hide")
        self.isolate_button = QPushButton("Isolate")
        self.show_button = QPushButton("Show all")
        self._lay_out()

        self.search.textChanged.connect(self._search)
        self.tree.customContextMenuRequested.connect(lambda point: self.menu_wanted.emit(self.tree.mapToGlobal(point)))
        self.tree.toggle_wanted.connect(self._toggle)
        self.tree.selectionModel().selectionChanged.connect(self._select_in_session)
        self.tree.doubleClicked.connect(self.frame_wanted)
        self.hide_button.clicked.connect(self.hide_selection)
        self.isolate_button.clicked.connect(self.isolate_selection)
        self.show_button.clicked.connect(self.show_all)
        session.opened.connect(self._show_scene)
        actors.changed.connect(self._refill)
        session.display.selection_changed.connect(self._reveal_selection)
        session.display.hidden_changed.connect(self._enable_buttons)
        for signal in (session.scene_changed, session.display.hidden_changed):
            signal.connect(lambda: self.tree.viewport().update())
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

    def _lay_out(self) -> None:
        """Stacks the search field, the tree and the row of buttons."""
        buttons = QHBoxLayout()
        for button in (self.hide_button, self.isolate_button, self.show_button):
            button.setToolTip("Changes the picture only: a hidden actor is still in the game.")
            buttons.addWidget(button)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 6, 4, 4)
        column.setSpacing(4)
        column.addWidget(self.search)
        column.addWidget(self.tree)
        column.addLayout(buttons)

    def showEvent(self, event: QShowEvent) -> None:
        """Lists the actors, since a hidden Outliner does not follow them."""
        self._refill()
        self._reveal_selection()

    def _show_scene(self) -> None:
        self.model.fold_all()
        self.search.clear()
        self._search()

    def _search(self) -> None:
        self._refill()
        self.tree.scrollToTop()

    def _refill(self) -> None:
        """Lists the actors anew if the panel is shown. The scroll position stays."""
        if self.isVisible():
            self.model.refill(self.search.text())
            self._mark_selection()

    def _toggle(self, row: int) -> None:
        self.model.toggle(row)
        self._mark_selection()
        self.tree.selectionModel().setCurrentIndex(self.model.index(row, NAME_COLUMN), _SELECTION.NoUpdate)

    def _enable_buttons(self) -> None:
        for button in (self.hide_button, self.isolate_button):
            button.setEnabled(self._session.display.selection is not None)
        self.show_button.setEnabled(bool(self._session.display.hidden))

    def _reveal_selection(self) -> None:
        """Unfolds what holds the main selection, and scrolls to it."""
        self._enable_buttons()
        if self._is_syncing or not self.isVisible():
            return
        name = self._session.display.selection
        if name:
            self.model.reveal(name)
        self._mark_selection()
        self.tree.updateGeometries()  # Or the scroll bar would still have the range of the rows before.
        self.tree.scrollTo(self.model.index_of(name))

    def _mark_selection(self) -> None:
        """Selects the rows of what the session has selected, without scrolling."""
        display = self._session.display
        main = self.model.index_of(display.selection)
        rows = QItemSelection()
        for index in (*(self.model.index_of(Name(actor_id)) for actor_id in display.also_selected), main):
            rows.select(index, index)
        self._is_syncing = True
        self.tree.setAutoScroll(False)
        self.tree.selectionModel().setCurrentIndex(main, _SELECTION.NoUpdate)
        self.tree.selectionModel().select(rows, _SELECTION.ClearAndSelect | _SELECTION.Rows)
        self.tree.setAutoScroll(True)
        self._is_syncing = False

    def _select_in_session(self) -> None:
        """Gives the session the selected rows. The last of them is the main selection."""
        if self._is_syncing:
            return
        names: list[Name] = []
        selection = self.tree.selectionModel().selection()
        for stretch in map(selection.at, range(selection.count())):
            names += filter(None, map(self.model.name_at, range(stretch.top(), stretch.bottom() + 1)))
        self._is_syncing = True
        self._session.display.select(names[-1] if names else None, (name.actor for name in names))
        self._is_syncing = False
