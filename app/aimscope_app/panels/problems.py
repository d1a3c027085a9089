"""Every finding about the scene and the content, each shown in its place in its file."""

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

from aimscope.reading.diagnostics import Diagnostic, InputError
from aimscope.reading.files import read_text
from aimscope.scene.names import Name
from aimscope_app.model.content import Content
from aimscope_app.model.session import Session
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import Tree, fixed_font, label, set_up_list, tooltip

_MOST_ROWS = 2000
_LINES_AROUND = 40


class ProblemsPanel(QSplitter):
    """The Problems tab: the list of diagnostics, beside the text of the chosen one's file."""

    definition_chosen = Signal(str)

    def __init__(self, session: Session, content: Content) -> None:
        super().__init__()
        self._session, self._content = session, content
        self._shown: list[Diagnostic] = []
        self.tree = Tree()
        set_up_list(self.tree, "Problems", {"Problem": 220, "Place": 190, "What to do": 0})
        self.source = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.source.setFont(fixed_font())
        self._open = QPushButton("Open the file in its editor")
        self._message = label(wrap=True)
        self._place = QWidget()
        column = QVBoxLayout(self._place)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self._message)
        column.addWidget(self.source)
        column.addWidget(self._open)
        self.addWidget(self.tree)
        self.addWidget(self._place)
        self.setSizes([600, 600])
        self._place.hide()
        self.tree.currentItemChanged.connect(self._go_to_place)
        self._open.clicked.connect(self._open_file)
        content.changed.connect(self._fill)

    def _fill(self) -> None:
        findings = sorted(self._content.findings, key=lambda finding: finding.severity)
        self.tree.clear()
        self._shown = findings[:_MOST_ROWS]
        for finding in self._shown:
            item = QTreeWidgetItem(
                self.tree, [f"{finding.severity}: {finding.code}", Path(finding.place).name, finding.message]
            )
            set_text_color(item, 0, TextColor.BAD if finding.severity == "error" else TextColor.CHANGED)
            item.setToolTip(2, tooltip(str(finding)))
        if len(findings) != len(self._shown) or not findings:
            QTreeWidgetItem(
                self.tree,
                [
                    "",
                    "",
                    f'{len(findings) - _MOST_ROWS:,} more: "aimscope lint" lists them all.'
                    if findings
                    else "No problems.",
                ],
            )

    def _current(self) -> Diagnostic | None:
        row = self.tree.currentIndex().row()
        return self._shown[row] if 0 <= row < len(self._shown) else None

    def _go_to_place(self) -> None:
        finding, session = self._current(), self._session
        self._place.setVisible(finding is not None)
        if finding is None:
            return
        self._message.setText(finding.message)
        self._open.setEnabled(finding.file.casefold().endswith(".json"))  # The system would run some other kinds.
        in_the_scene = session.is_open and finding.file == str(session.world.scene.path)
        self._show_source(finding, in_the_scene)
        if in_the_scene and (actor := re.match(r"(?i)actors\[(\d+)\]", finding.path)):
            scene = session.world.scene
            session.display.select(Name(scene.actors[int(actor[1]) - scene.own_count].id))
        for listing in self._content.listings:
            node = listing.library.objects.node(listing.id)
            if node.file == finding.file and f"{finding.path}.".startswith(f"{node.written_path}.".lstrip(".")):
                self.definition_chosen.emit(listing.id)
                break

    def _show_source(self, finding: Diagnostic, in_the_scene: bool) -> None:
        try:
            text = self._session.loaded.origin.text if in_the_scene else read_text(Path(finding.file))
        except InputError as error:
            text = str(error)
        line = finding.line or 1
        first = max(line - _LINES_AROUND, 1)
        lines = text.split("\n")[first - 1 : line + _LINES_AROUND]
        self.source.setPlainText("\n".join(f"{number:5}  {each[:500]}" for number, each in enumerate(lines, first)))
        cursor = self.source.textCursor()
        cursor.setPosition(max(self.source.document().findBlockByNumber(line - first).position(), 0))
        self.source.setTextCursor(cursor)
        self.source.centerCursor()
        mark = QTextEdit.ExtraSelection()
        mark.cursor = cursor
        mark.format.setBackground(self.palette().highlight())
        mark.format.setForeground(self.palette().highlightedText())
        mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        self.source.setExtraSelections([mark])

    def _open_file(self) -> None:
        if finding := self._current():
            QDesktopServices.openUrl(QUrl.fromLocalFile(finding.file))
