"""What the scene has that Unreal does not have yet, to take back to the editor."""

from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QTreeWidgetItem

from aimscope.analysis.advice.edit import Edit
from aimscope.editing.change_rows import mesh_name
from aimscope.editing.changes import Change, pending_changes, without_noted
from aimscope.editing.editor_script import editor_script
from aimscope.editing.settled import settled_edits, without_settled_edits
from aimscope.scene.actors import Name
from aimscope.scene.model import Scene
from aimscope_app.model.editor import Editor
from aimscope_app.panels.level_panel import REFRESH_AFTER_MS
from aimscope_app.panels.widgets import ScrollingPanel, WrappingTree, label, set_role

_MOST_ROWS = 500
_LOWEST_LIST = 60
_NOTHING = "Unreal has everything that this scene has. Each edit that you make here adds a row."
_SETTLED = "The level now has some of these edits. While the scene has them too, its checks cannot see them undone."
_HINT = "To set in Unreal. A row leaves once the saved level has it, or you paste its actor again."
_IN_THE_MESH = "In the mesh's own space, before an actor's scale."


def _row_text(change: Change) -> str:
    """Returns a change's subject over what to do to it. A mesh's numbers are said to be in its own space."""
    lines = [change.subject, change.text]
    if change.owner and change.asset:
        lines.append(_IN_THE_MESH)
    return "\n".join(lines)


def _change_list() -> WrappingTree:
    """Returns an empty flat list in which several rows can be selected."""
    tree = WrappingTree()
    tree.setAccessibleName("Changes")
    tree.setHeaderHidden(True)
    tree.setRootIsDecorated(False)
    tree.setAlternatingRowColors(True)
    tree.setMinimumHeight(_LOWEST_LIST)
    tree.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)  # The buttons stay in sight.
    tree.setSelectionMode(WrappingTree.SelectionMode.ExtendedSelection)
    return tree


def _button(caption: str, on_click: Callable[[], None]) -> QPushButton:
    button = QPushButton(caption)
    button.clicked.connect(on_click)
    return button


class ChangesPanel(ScrollingPanel):
    """The Changes tab: a row for each value to set in Unreal, and ways to copy them."""

    copied = Signal(str)
    """A sentence that says what has been put on the clipboard."""
    counted = Signal(int)
    """With how many changes Unreal does not have, or 1 if it has them all and the scene still holds some."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.changes: list[Change] = []
        self.hint = label(role="quiet", wrap=True)
        self.tree = _change_list()
        self.copy_row = _button("Copy the row", self._copy_rows)
        self.copy_value = _button("Copy the value", self._copy_value)
        self.copy_all = _button("Copy the list", self._copy_list)
        self.copy_script = _button("Copy as Python", self._copy_script)
        self.done = _button("Done", self._tick_off)
        self.copy_value.setToolTip("In Unreal, right-click the field and choose Paste.")
        self.copy_script.setToolTip("A script for Unreal's Output Log, with Python chosen beside its command line.")
        self.done.setToolTip("Takes the row off the list. A row about a level's actor leaves by itself.")
        self.settled = label(_SETTLED, "caveat", wrap=True)
        self.remove_settled = _button("Remove them from the scene", self._remove_settled)
        self._lay_out()
        self.tree.itemSelectionChanged.connect(self._enable_buttons)
        self.tree.itemClicked.connect(self._select_its_actor)
        self._later = QTimer(self, singleShot=True, interval=REFRESH_AFTER_MS)
        self._later.timeout.connect(self._fill)
        editor.changed.connect(lambda: self._fill() if self.isVisible() else self._later.start())

    def _lay_out(self) -> None:
        """Puts the list above two columns of buttons, and the offer to remove settled edits below them."""
        grid = QGridLayout()
        self.column.addLayout(grid)
        grid.addWidget(self.hint, 0, 0, 1, 2)
        grid.addWidget(self.tree, 1, 0, 1, 2)
        grid.setRowStretch(1, 1)
        grid.addWidget(self.copy_row, 2, 0)
        grid.addWidget(self.copy_value, 2, 1)
        grid.addWidget(self.copy_all, 3, 0)
        grid.addWidget(self.copy_script, 3, 1)
        grid.addWidget(self.done, 4, 0)
        grid.addWidget(self.settled, 5, 0, 1, 2)
        grid.addWidget(self.remove_settled, 6, 0, 1, 2)

    def showEvent(self, event: QShowEvent) -> None:
        """Fills the list, which lags behind while the tab is hidden."""
        self._fill()

    @property
    def _scene(self) -> Scene:
        return self._editor.session.world.scene

    def _selected_changes(self) -> list[Change]:
        indices = sorted(map(self.tree.indexOfTopLevelItem, self.tree.selectedItems()))
        return [self.changes[index] for index in indices]

    def select_rows_of(self, edit: Edit) -> None:
        """Selects the rows about the actors, their meshes and the tunables that an edit changes, ready to be copied."""
        self._fill()
        self.tree.clearSelection()
        meshes = {mesh_name(part.geometry.asset) for actor in edit.actors for part in actor.primitives} - {""}
        for row, change in enumerate(self.changes[:_MOST_ROWS]):
            item = self.tree.topLevelItem(row)
            if item and (change.actor in edit.touched or change.owner in meshes or change.setting in edit.tunables):
                item.setSelected(True)
                self.tree.scrollToItem(item)

    def _copy(self, text: str, what: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self.copied.emit(f"Copied {what}.")

    def _copy_rows(self) -> None:
        self._copy("\n".join(map(str, self._selected_changes())), "the row")

    def _copy_value(self) -> None:
        self._copy(self._selected_changes()[0].after, "the value")

    def _copy_list(self) -> None:
        self._copy("\n".join(map(str, self.changes)), "the list")

    def _copy_script(self) -> None:
        script = editor_script(self.changes, self._scene)
        what = f"a script for Unreal's Python. It {script.summary}"
        self._copy(script.text, what)
        self.hint.setText(f"Copied {what}.")  # The status bar is far from the button, and soon forgets.
        set_role(self.hint, "caveat" if script.by_hand else "why")

    def _tick_off(self) -> None:
        self._editor.edit("Ticking off a change", without_noted(self._editor.value, changes=self._selected_changes()))

    def _remove_settled(self) -> None:
        self._editor.edit("Removing what the level has", without_settled_edits(self._editor.value, self._scene))

    def _select_its_actor(self, item: QTreeWidgetItem) -> None:
        session = self._editor.session
        change = self.changes[self.tree.indexOfTopLevelItem(item)]
        if session.world.holds(change.actor):
            session.display.select(Name(change.actor))

    def _enable_buttons(self) -> None:
        selected = self._selected_changes()
        self.copy_row.setEnabled(bool(selected))
        self.copy_value.setEnabled(len(selected) == 1)
        self.done.setEnabled(any(change.is_noted for change in selected))
        self.copy_all.setEnabled(bool(self.changes))
        self.copy_script.setEnabled(bool(self.changes))

    def _hint_text(self) -> str:
        if not self.changes:
            return _NOTHING
        if len(self.changes) > _MOST_ROWS:
            return f"{_HINT} The first {_MOST_ROWS} of {len(self.changes):,} are shown."
        return _HINT

    def _fill(self) -> None:
        """Lists the open scene's pending changes anew."""
        if not self._editor.session.is_open:
            return
        selected = self._selected_changes()
        self.tree.clear()
        self.changes = pending_changes(self._editor.value, self._scene)
        for change in self.changes[:_MOST_ROWS]:
            item = QTreeWidgetItem(self.tree, [_row_text(change)])
            item.setSelected(change in selected)
        self.hint.setText(self._hint_text())
        set_role(self.hint, "quiet")
        has_settled = any(settled_edits(self._editor.value, self._scene))
        self.settled.setVisible(has_settled)
        self.remove_settled.setVisible(has_settled)
        self.counted.emit(len(self.changes) or int(has_settled))
        self._enable_buttons()
