"""The list of actors, with search, hide and isolate."""

from PySide6.QtCore import QItemSelectionModel, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QLineEdit, QPushButton, QTreeView, QVBoxLayout, QWidget

from aimscope_app.model.session import Session
from aimscope_app.panels.outliner_model import OutlinerModel
from aimscope_app.panels.widgets import is_for_the_views


class _Tree(QTreeView):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_for_the_views(event):
            event.ignore()
        else:
            super().keyPressEvent(event)


class Outliner(QWidget):
    frame_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._following_session = False
        self.model = OutlinerModel(session, self)
        self.search = QLineEdit(placeholderText="Search actors, parts, capabilities", clearButtonEnabled=True)
        self.tree = _Tree(headerHidden=True, uniformRowHeights=True, expandsOnDoubleClick=False, indentation=14)
        self.tree.setAccessibleName("Outliner")
        self.tree.setModel(self.model)
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.setColumnWidth(1, 90)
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
        session.population_changed.connect(self._show_population)
        session.selection_changed.connect(self._show_selection)
        session.hidden_changed.connect(self._enable_buttons)
        self._enable_buttons()

    def hide_selection(self) -> None:
        if name := self._session.selection:
            self._session.set_hidden(self._session.hidden | {name.actor})

    def isolate_selection(self) -> None:
        if name := self._session.selection:
            self._session.set_hidden(frozenset(self._session.world.actor_numbers) - {name.actor})

    def show_all(self) -> None:
        self._session.set_hidden(frozenset())

    def _show_scene(self) -> None:
        self._show_population()
        if not self._session.preserves_view:
            self.search.clear()

    def _show_population(self) -> None:
        self.model.forget_scene()
        self._fill()

    def _fill(self) -> None:
        self.model.search(self.search.text())
        self._show_selection()

    def _enable_buttons(self) -> None:
        for button in (self.hide_button, self.isolate_button):
            button.setEnabled(self._session.selection is not None)
        self.show_button.setEnabled(bool(self._session.hidden))

    def _show_selection(self) -> None:
        index, flag = self.model.index_of(self._session.selection), QItemSelectionModel.SelectionFlag
        self._following_session = True
        self.tree.selectionModel().setCurrentIndex(index, flag.ClearAndSelect | flag.Rows)
        self._following_session = False
        self.tree.scrollTo(index)
        self._enable_buttons()

    def _select_in_session(self) -> None:
        rows = self.tree.selectionModel().selectedRows()
        if not self._following_session:
            self._session.select(self.model.name_at(rows[0]) if rows else None)
