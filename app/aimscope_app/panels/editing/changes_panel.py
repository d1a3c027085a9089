"""What the scene has that Unreal does not have yet, to take back to the editor."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QTreeWidgetItem

from aimscope.editing.changes import Change, pending_changes, without_noted
from aimscope.editing.editor_script import editor_script
from aimscope.editing.settled import settled_edits, without_settled_edits
from aimscope.scene.actors import Name
from aimscope_app.model.editor import Editor
from aimscope_app.panels.widgets import ScrollingPanel, WrappingTree, label

_MOST_ROWS = 500
_NOTHING = "Unreal has everything that this scene has. Each edit that you make here adds a row."
_SETTLED = "The level now has some of these edits. While the scene has them too, its checks cannot see them undone."
_HINT = "To set in Unreal. A row leaves once the saved level has it, or you paste its actor again."


class ChangesPanel(ScrollingPanel):
    """The Changes tab: a row for each value to set in Unreal, and ways to copy them."""

    copied = Signal(str)

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.changes: list[Change] = []
        self.hint = label(role="quiet", wrap=True)
        self.tree = WrappingTree()
        self.tree.setAccessibleName("Changes")
        self.tree.setHeaderHidden(True)
        self.tree.setRootIsDecorated(False)
        self.tree.setAlternatingRowColors(True)
        self.tree.setSelectionMode(WrappingTree.SelectionMode.ExtendedSelection)
        self.copy_row, self.copy_value, self.copy_all, self.copy_script, self.done = buttons = [
            QPushButton(text) for text in ("Copy the row", "Copy the value", "Copy the list", "Copy as Python", "Done")
        ]
        self.copy_value.setToolTip("In Unreal, right-click the field and choose Paste.")
        self.copy_script.setToolTip("A script for Unreal's Output Log, with Python chosen beside its command line.")
        self.done.setToolTip("Takes the row off the list. A row about a level's actor leaves by itself.")
        grid = QGridLayout()
        self.column.addLayout(grid)
        grid.addWidget(self.hint, 0, 0, 1, 2)
        grid.addWidget(self.tree, 1, 0, 1, 2)
        for number, button in enumerate(buttons):
            grid.addWidget(button, 2 + number // 2, number % 2)
        self.settled = label(_SETTLED, "caveat", wrap=True)
        self.remove_settled = QPushButton("Remove them from the scene")
        grid.addWidget(self.settled, 5, 0, 1, 2)
        grid.addWidget(self.remove_settled, 6, 0, 1, 2)
        self.remove_settled.clicked.connect(
            lambda: editor.edit(
                "Removing what the level has", without_settled_edits(editor.value, editor.session.world.scene)
            )
        )
        self.copy_row.clicked.connect(lambda: self._copy("\n".join(map(str, self._chosen())), "the row"))
        self.copy_value.clicked.connect(lambda: self._copy(self._chosen()[0].after, "the value"))
        self.copy_all.clicked.connect(lambda: self._copy("\n".join(map(str, self.changes)), "the list"))
        self.copy_script.clicked.connect(
            lambda: self._copy(editor_script(self.changes, editor.session.world.scene), "a script for Unreal's Python")
        )
        self.done.clicked.connect(
            lambda: editor.edit("Ticking off a change", without_noted(editor.value, changes=self._chosen()))
        )
        self.tree.itemSelectionChanged.connect(self._enable_buttons)
        self.tree.itemClicked.connect(self._select_its_actor)
        editor.changed.connect(self._fill)

    def showEvent(self, event: QShowEvent) -> None:
        self._fill()

    def _copy(self, text: str, what: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self.copied.emit(f"Copied {what}.")

    def _chosen(self) -> list[Change]:
        rows = sorted(map(self.tree.indexOfTopLevelItem, self.tree.selectedItems()))
        return [self.changes[row] for row in rows]

    def _select_its_actor(self, item: QTreeWidgetItem) -> None:
        session, change = self._editor.session, self.changes[self.tree.indexOfTopLevelItem(item)]
        if session.world.holds(change.actor):
            session.display.select(Name(change.actor))

    def _enable_buttons(self) -> None:
        chosen = self._chosen()
        self.copy_row.setEnabled(bool(chosen))
        self.copy_value.setEnabled(len(chosen) == 1)
        self.done.setEnabled(any(each.is_noted for each in chosen))
        for button in (self.copy_all, self.copy_script):
            button.setEnabled(bool(self.changes))

    def _fill(self) -> None:
        if not (self.isVisible() and self._editor.session.is_open):
            return
        self.tree.clear()
        self.changes = pending_changes(self._editor.value, self._editor.session.world.scene)
        for change in self.changes[:_MOST_ROWS]:
            QTreeWidgetItem(self.tree, [f"{change.subject}\n{change.text}"])
        more = f" The first {_MOST_ROWS} of {len(self.changes):,} are shown." * (len(self.changes) > _MOST_ROWS)
        self.hint.setText(_HINT + more if self.changes else _NOTHING)
        has_settled = any(settled_edits(self._editor.value, self._editor.session.world.scene))
        self.settled.setVisible(has_settled)
        self.remove_settled.setVisible(has_settled)
        self._enable_buttons()
