"""What has changed since the scene was opened, to take back to the editor."""

from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QPlainTextEdit, QPushButton, QVBoxLayout, QWidget

from aimscope.editing.changes import differences
from aimscope.scene.io.read_scene import level_roster_of
from aimscope_app.model.editor import Editor


class ChangesPanel(QWidget):
    """The Changes tab: each value that differs from the scene as it was opened."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.text = QPlainTextEdit(readOnly=True, placeholderText="Nothing has changed since it was opened or pasted.")
        self.text.setAccessibleName("Changes")
        copy = QPushButton("Copy the list")
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(self.text.toPlainText()))
        column = QVBoxLayout(self)
        column.addWidget(self.text)
        column.addWidget(copy)
        editor.changed.connect(self._fill)

    def showEvent(self, event: QShowEvent) -> None:
        self._fill()

    def _fill(self) -> None:
        if self.isVisible():
            editor = self._editor
            level = level_roster_of(editor.session.world.scene) if editor.session.is_open else None
            self.text.setPlainText(
                "\n\n".join(map(str, differences(editor.as_opened, editor.value, editor.imported, level)))
            )
