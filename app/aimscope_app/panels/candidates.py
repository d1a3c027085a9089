"""The candidate table. Each row opens to the actor's other primitives."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QTreeWidgetItem

from aimscope.explain.table import HEADINGS, NUMERIC_COLUMNS, Row, candidate_rows
from aimscope.targeting.trace import Verdict
from aimscope_app.model.session import Session
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import Tree, tooltip

_NAME_COLUMN, _VERDICT_COLUMN, _WHY_COLUMN = 1, 6, 7
_COLUMN_WIDTHS = (56, 220, 100, 100, 70, 70, 150)
_NARROW_COLUMN_WIDTHS = (52, 140, 82, 98, 66, 66, 100)
_NARROW_BELOW = 900
_VERDICT_TONES = {
    Verdict.WINNER: TextColor.GOOD,
    Verdict.AIM_REJECTED: TextColor.BAD,
    Verdict.LOS_REJECTED: TextColor.UNSEEN,
}


class RowItem(QTreeWidgetItem):
    """One row of the candidate table, which is reused from resolve to resolve."""

    row: Row | None = None

    def show_row(self, row: Row) -> None:
        if self.row is None:
            for column in NUMERIC_COLUMNS:
                self.setTextAlignment(column, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        if row != self.row:
            self.row = row
            for column, cell in enumerate(row.cells):
                self.setText(column, str(cell))
            for column in (_NAME_COLUMN, _WHY_COLUMN):
                self.setToolTip(column, tooltip(row.cells[column]))
            set_text_color(self, _VERDICT_COLUMN, _VERDICT_TONES.get(row.verdict) if row.verdict else None)
            _fill(self, row.others)


def _children(parent: QTreeWidgetItem) -> list[RowItem]:
    return [child for i in range(parent.childCount()) if isinstance(child := parent.child(i), RowItem)]


def _fill(parent: QTreeWidgetItem, rows: Sequence[Row]) -> None:
    """Items are kept and rewritten, so that the table neither flickers nor scrolls in flight."""
    while parent.childCount() > len(rows):
        parent.takeChild(parent.childCount() - 1)
    while parent.childCount() < len(rows):
        parent.addChild(RowItem())
    for item, row in zip(_children(parent), rows, strict=True):
        item.show_row(row)


class CandidateTable(Tree):
    """The Candidates tab: each gathered actor with its numbers and its verdict."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._opened_actors: set[str] = set()
        self.setAccessibleName("Candidates")
        self.setHeaderLabels(HEADINGS)
        self.setTreePosition(_NAME_COLUMN)
        self.setUniformRowHeights(True)
        self.setAlternatingRowColors(True)
        self.setAutoScroll(False)
        self.header().setSectionsMovable(False)
        self._widths: tuple[int, ...] = ()
        for column in NUMERIC_COLUMNS:
            self.headerItem().setTextAlignment(column, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.itemSelectionChanged.connect(self._select_in_session)
        self.itemExpanded.connect(lambda item: self._opened_actors.add(item.row.part.actor))
        self.itemCollapsed.connect(lambda item: self._opened_actors.discard(item.row.part.actor))
        session.opened.connect(self._opened_actors.clear)
        session.decision_changed.connect(self._show_decision)
        session.display.selection_changed.connect(self._reveal_selection)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        # The verdict stays in sight on a small screen.
        widths = _NARROW_COLUMN_WIDTHS if self.width() < _NARROW_BELOW else _COLUMN_WIDTHS
        if widths != self._widths:
            self._widths = widths
            for column, width in enumerate(widths):
                self.setColumnWidth(column, width)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show_decision()

    def _show_decision(self) -> None:
        if not (self.isVisible() and self._session.is_open):
            return
        decision = self._session.state.decision
        with QSignalBlocker(self):
            _fill(self.invisibleRootItem(), candidate_rows(decision.trace, self._session.world) if decision else [])
            for item in _children(self.invisibleRootItem()):
                item.setExpanded(item.row is not None and item.row.part.actor in self._opened_actors)
        self._mark_selection()

    def _mark_selection(self) -> RowItem | None:
        name, found = self._session.display.selection, None
        for top in _children(self.invisibleRootItem()):
            if name and top.row and top.row.part.actor == name.actor:
                found = next(
                    (item for item in (top, *_children(top)) if item.row and item.row.part.answers_to(name)), None
                )
        with QSignalBlocker(self):
            self.clearSelection()
            if found:
                self.setCurrentItem(found)
                found.setSelected(True)
        return found

    def _reveal_selection(self) -> None:
        if item := self._mark_selection():
            self.scrollToItem(item)

    def _select_in_session(self) -> None:
        for item in self.selectedItems():
            if isinstance(item, RowItem) and item.row:
                self._session.display.select(item.row.part.name)
