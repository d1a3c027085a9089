"""The search box of Ctrl+P, which lies over the views and goes to an actor or a finding, or runs a command."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QHeaderView, QLineEdit, QMenu, QTreeWidgetItem, QVBoxLayout, QWidget

from aimscope.analysis.audit.findings import Finding
from aimscope.scene.actors import Name
from aimscope_app.model.actor_index import remark_on
from aimscope_app.model.app_model import AppModel
from aimscope_app.model.search import best_actors, fitting_findings, has_all_words
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import ALIGN_RIGHT, Tree, label, set_up_list
from aimscope_app.window.workspace import Workspace

_MOST_ACTORS = 40
_MOST_FINDINGS = 20
_ACTORS_AHEAD = 6
"""So many actors stand above the findings and the commands, which a common word would else push out of sight."""
_WIDTH = 640
_MOST_ROWS_IN_SIGHT = 12
_MARGIN = 8
_KEYS_OF_THE_LIST = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class Hit(NamedTuple):
    """One row of the search box."""

    kind: str
    text: str
    remark: str
    go: Callable[[], object]


def _command_text(action: QAction) -> str:
    """Returns a command's text after the menus that lead to it, as in "Edit > Add > Box"."""
    steps = [action.text().replace("&", "").removesuffix("...")]
    menu = action.parent()
    while isinstance(menu, QMenu):
        steps.insert(0, menu.title().replace("&", ""))
        menu = menu.parent()
    return " > ".join(steps)


class SearchBox(QFrame):
    """A field over the list of what it finds. It goes away once something is chosen, or the focus leaves it."""

    views_wanted = Signal()
    """An actor or a finding is about to be shown, so another page must give way to the views."""

    def __init__(self, window: QWidget, model: AppModel, workspace: Workspace, actions: Mapping[str, QAction]) -> None:
        super().__init__(window)
        self._model = model
        self._workspace = workspace
        self._actions = actions
        self.hits: list[Hit] = []
        self.setObjectName("search")
        self.field = QLineEdit(placeholderText="Find an actor, a finding or a command")
        self.field.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.list = Tree()
        set_up_list(self.list, "Search results", {"Kind": 92, "Name": 0, "Remark": 190})
        self.list.setHeaderHidden(True)
        self.list.setFocusProxy(self.field)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.hint = label(role="quiet")
        column = QVBoxLayout(self)
        for widget in (self.field, self.list, self.hint):
            column.addWidget(widget)
        column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetNoConstraint)
        self.hide()

        self.field.textChanged.connect(self._fill)
        self.field.installEventFilter(self)
        self.list.itemClicked.connect(self._choose)
        model.session.scene_shown.connect(lambda: self._fill() if self.isVisible() else None)

    def open(self) -> None:
        """Shows the box at the top of the views, with the last search selected for typing over."""
        self._fill()
        self.show()
        self.raise_()
        self.field.setFocus()
        self.field.selectAll()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Lets the keys in the field steer the list, choose a row, or close the box."""
        if event.type() == QEvent.Type.FocusOut:
            self.hide()
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if event.key() in _KEYS_OF_THE_LIST:
                QApplication.sendEvent(self.list, event)
            elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self._choose(self.list.currentItem())
            elif event.key() == Qt.Key.Key_Escape:
                self._close()
            else:
                return False
            return True
        return False

    def _close(self) -> None:
        self._workspace.panels.views.leading.setFocus()
        self.hide()

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item:
            hit = self.hits[self.list.indexOfTopLevelItem(item)]
            if hit.kind != "Command":
                self.views_wanted.emit()
            self._close()
            hit.go()

    def _go_to_actor(self, actor_id: str) -> None:
        """Selects an actor and frames it. With Shift held, the player goes there too."""
        session = self._model.session
        if not session.world.holds(actor_id):  # The game may have taken it meanwhile.
            return
        session.display.set_hidden(session.display.hidden - {actor_id})
        session.display.select(Name(actor_id))
        self._workspace.panels.show_selection()
        if QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._actions["edit.bring_player"].trigger()

    def _go_to_finding(self, finding: Finding) -> None:
        self._workspace.bring_forward(self._workspace.panels.audit)
        self._workspace.panels.audit.choose(finding)

    def _actor_hits(self, search: str) -> tuple[list[Hit], int]:
        """Returns the rows of the actors that fit best, and how many fit at all."""
        ids, count = best_actors(self._model.actors, search, _MOST_ACTORS)
        hits = []
        for actor_id in ids:
            remark = remark_on(self._model.session.world.actor(actor_id))
            hits.append(Hit("Actor", actor_id, remark, partial(self._go_to_actor, actor_id)))
        return hits, count

    def _finding_hits(self, search: str) -> list[Hit]:
        result = self._model.audit.result
        return [
            Hit("Finding", f"{finding.code}: {finding.subject}", finding.status, partial(self._go_to_finding, finding))
            for finding in fitting_findings(result.findings if result else (), search)
        ]

    def _command_hits(self, search: str) -> list[Hit]:
        hits = []
        for action in self._actions.values():
            text = _command_text(action)
            if action.isEnabled() and has_all_words(text, search):
                hits.append(Hit("Command", text, action.shortcut().toString(), action.trigger))
        return hits

    def _fill(self) -> None:
        """Lists what the field's text finds. With no text, that is the findings and every command."""
        search = self.field.text()
        actors, actor_count = self._actor_hits(search) if search.strip() else ([], 0)
        findings = self._finding_hits(search)
        commands = self._command_hits(search)
        self.hits = [*actors[:_ACTORS_AHEAD], *findings[:_MOST_FINDINGS], *commands, *actors[_ACTORS_AHEAD:]]
        self.list.clear()
        for hit in self.hits:
            item = QTreeWidgetItem(self.list, [hit.kind, hit.text, hit.remark])
            item.setTextAlignment(2, ALIGN_RIGHT)
            for column in (0, 2):
                set_text_color(item, column, TextColor.QUIET)
        if first := self.list.topLevelItem(0):
            self.list.setCurrentItem(first)

        left_out = actor_count + len(findings) + len(commands) - len(self.hits)
        hint = "Enter goes there. Shift+Enter brings the player to an actor." if self.hits else "Nothing has that name."
        self.hint.setText(f"{hint} {left_out:,} more are not shown." if left_out else hint)
        self._place()

    def _place(self) -> None:
        """Puts the box at the top of the views, and makes it as tall as its rows."""
        frame = self._workspace.frame.geometry()
        self.list.setFixedHeight(self.list.sizeHintForRow(0) * min(len(self.hits), _MOST_ROWS_IN_SIGHT))
        width = min(_WIDTH, frame.width() - 2 * _MARGIN)
        left = max((self._workspace.pages.width() - width) // 2, _MARGIN)
        self.setGeometry(frame.left() + left, frame.top() + _MARGIN, width, self.sizeHint().height())
