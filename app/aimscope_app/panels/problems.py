"""Every diagnostic about the scene and the content, each shown in its place in its file."""

import re
from pathlib import Path

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices, QTextFormat
from PySide6.QtWidgets import (
    QPlainTextEdit,
    QPushButton,
    QSplitter,
    QTextEdit,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from aimscope.files.diagnostics import Diagnostic, InputError
from aimscope.files.reading import read_text
from aimscope.scene.actors import Name
from aimscope_app.model.content import Content
from aimscope_app.model.session import Session
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import Tree, fixed_font, label, set_up_list, tooltip

_MOST_ROWS = 2000
_LINES_AROUND = 40
_LONGEST_LINE = 500
_MESSAGE_COLUMN = 2


class ProblemsPanel(QSplitter):
    """The page File mistakes: the list of diagnostics, beside the text of the chosen one's file."""

    definition_chosen = Signal(str)
    """The chosen diagnostic is about the definition with that id."""

    def __init__(self, session: Session, content: Content) -> None:
        super().__init__()
        self._session = session
        self._content = content
        self._listed: list[Diagnostic] = []
        self.tree = Tree()
        set_up_list(self.tree, "File mistakes", {"Problem": 220, "Place": 190, "What to do": 0})
        self.source = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.source.setFont(fixed_font())
        self._open_button = QPushButton("Open the file in its editor")
        self._message = label(wrap=True)
        self._side = QWidget()

        column = QVBoxLayout(self._side)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self._message)
        column.addWidget(self.source)
        column.addWidget(self._open_button)
        self.addWidget(self.tree)
        self.addWidget(self._side)
        self.setSizes([600, 600])
        self._side.hide()

        self.tree.currentItemChanged.connect(self._go_to_current)
        self._open_button.clicked.connect(self._open_file)
        content.changed.connect(self._fill)

    def _fill(self) -> None:
        """Lists the diagnostics anew, errors first."""
        diagnostics = sorted(self._content.findings, key=lambda diagnostic: diagnostic.severity)
        self.tree.clear()
        self._listed = diagnostics[:_MOST_ROWS]
        for diagnostic in self._listed:
            self._add_row(diagnostic)
        if not diagnostics:
            QTreeWidgetItem(self.tree, ["", "", "No problems."])
        elif len(diagnostics) > _MOST_ROWS:
            more = f'{len(diagnostics) - _MOST_ROWS:,} more: "aimscope lint" lists them all.'
            QTreeWidgetItem(self.tree, ["", "", more])

    def _add_row(self, diagnostic: Diagnostic) -> None:
        cells = [f"{diagnostic.severity}: {diagnostic.code}", Path(diagnostic.place).name, diagnostic.message]
        item = QTreeWidgetItem(self.tree, cells)
        set_text_color(item, 0, TextColor.BAD if diagnostic.severity == "error" else TextColor.CHANGED)
        item.setToolTip(_MESSAGE_COLUMN, tooltip(str(diagnostic)))

    def _current(self) -> Diagnostic | None:
        row = self.tree.currentIndex().row()
        return self._listed[row] if 0 <= row < len(self._listed) else None

    def _go_to_current(self) -> None:
        """Shows the chosen diagnostic in its file, and picks out the actor or the definition that it is about."""
        diagnostic = self._current()
        self._side.setVisible(diagnostic is not None)
        if diagnostic is None:
            return
        self._message.setText(diagnostic.message)
        is_json = diagnostic.file.casefold().endswith(".json")
        self._open_button.setEnabled(is_json)  # The system would run some other kinds.
        is_in_the_scene = self._session.is_open and diagnostic.file == str(self._session.world.scene.path)
        self._show_source(diagnostic, is_in_the_scene)
        if is_in_the_scene:
            self._select_actor(diagnostic)
        self._choose_definition(diagnostic)

    def _select_actor(self, diagnostic: Diagnostic) -> None:
        """Selects the actor in whose entry of the scene's file a diagnostic lies, if it lies in one."""
        match = re.match(r"(?i)actors\[(\d+)\]", diagnostic.path)
        if match:
            scene = self._session.world.scene
            # The file's own actors are the last of the scene's, so this counts from the end.
            actor = scene.actors[int(match[1]) - scene.own_count]
            self._session.display.select(Name(actor.id))

    def _choose_definition(self, diagnostic: Diagnostic) -> None:
        """Emits `definition_chosen` for the definition within which a diagnostic lies, if there is one."""
        for listing in self._content.listings:
            node = listing.library.objects.node(listing.id)
            prefix = f"{node.written_path}.".lstrip(".")  # Empty for a definition that is a whole file.
            if node.file == diagnostic.file and f"{diagnostic.path}.".startswith(prefix):
                self.definition_chosen.emit(listing.id)
                return

    def _show_source(self, diagnostic: Diagnostic, is_in_the_scene: bool) -> None:
        """Shows the numbered lines around a diagnostic's, or why its file cannot be read."""
        try:
            text = self._session.loaded.origin.text if is_in_the_scene else read_text(Path(diagnostic.file))
        except InputError as error:
            text = str(error)
        marked_line = diagnostic.line or 1
        first_line = max(marked_line - _LINES_AROUND, 1)
        lines = text.split("\n")[first_line - 1 : marked_line + _LINES_AROUND]
        numbered = [f"{line_number:5}  {line[:_LONGEST_LINE]}" for line_number, line in enumerate(lines, first_line)]
        self.source.setPlainText("\n".join(numbered))
        self._highlight_line(marked_line - first_line)

    def _highlight_line(self, index: int) -> None:
        """Scrolls the line at that index of the text on show to the middle, and highlights it."""
        cursor = self.source.textCursor()
        cursor.setPosition(max(self.source.document().findBlockByNumber(index).position(), 0))
        self.source.setTextCursor(cursor)
        self.source.centerCursor()
        highlight = QTextEdit.ExtraSelection()
        highlight.cursor = cursor
        highlight.format.setBackground(self.palette().highlight())
        highlight.format.setForeground(self.palette().highlightedText())
        highlight.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        self.source.setExtraSelections([highlight])

    def _open_file(self) -> None:
        if diagnostic := self._current():
            QDesktopServices.openUrl(QUrl.fromLocalFile(diagnostic.file))
