"""The candidate table. Each row opens to the actor's other primitives."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QTreeWidgetItem

from aimscope.game.explain.table import HEADINGS, NUMERIC_COLUMNS, Row, candidate_rows, headings
from aimscope.game.targeting.trace import Verdict
from aimscope.scene.actors import Name
from aimscope_app.model.session import Session
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import ALIGN_RIGHT, Tree, tooltip

_NAME_COLUMN = 1
_VERDICT_COLUMN = 6
_WHY_COLUMN = 7
_COLUMN_WIDTHS = (56, 220, 100, 100, 70, 70, 150)
_NARROW_COLUMN_WIDTHS = (52, 140, 82, 98, 66, 66, 100)
_NARROW_BELOW = 900
_VERDICT_COLORS = {
    Verdict.WINNER: TextColor.GOOD,
    Verdict.AIM_REJECTED: TextColor.BAD,
    Verdict.LOS_REJECTED: TextColor.UNSEEN,
}


class RowItem(QTreeWidgetItem):
    """One row of the candidate table, which is reused from resolve to resolve."""

    row: Row | None = None

    def show_row(self, row: Row) -> None:
        """Writes the row's cells, and gives the item a child for each of the actor's other primitives."""
        if self.row is None:
            for column in NUMERIC_COLUMNS:
                self.setTextAlignment(column, ALIGN_RIGHT)
        if row == self.row:
            return
        self.row = row
        for column, cell in enumerate(row.cells):
            self.setText(column, str(cell))
        for column in (_NAME_COLUMN, _WHY_COLUMN):
            self.setToolTip(column, tooltip(row.cells[column]))
        set_text_color(self, _VERDICT_COLUMN, _VERDICT_COLORS.get(row.verdict) if row.verdict else None)
        _fill(self, row.others)


def _children(parent: QTreeWidgetItem) -> list[RowItem]:
    children = map(parent.child, range(parent.childCount()))
    return [child for child in children if isinstance(child, RowItem)]


def _fill(parent: QTreeWidgetItem, rows: Sequence[Row]) -> None:
    """Makes the children of `parent` show `rows`.

    Items are kept and rewritten, so that the table neither flickers nor scrolls in flight.
    """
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
            self.headerItem().setTextAlignment(column, ALIGN_RIGHT)
        self.itemSelectionChanged.connect(self._select_in_session)
        self.itemExpanded.connect(lambda item: self._opened_actors.add(item.row.primitive_ref.actor))
        self.itemCollapsed.connect(lambda item: self._opened_actors.discard(item.row.primitive_ref.actor))
        session.opened.connect(self._opened_actors.clear)
        session.decision_changed.connect(self._show_decision)
        session.display.selection_changed.connect(self._reveal_selection)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Narrows the columns of a narrow table, so that the verdict stays in sight on a small screen."""
        super().resizeEvent(event)
        widths = _NARROW_COLUMN_WIDTHS if self.width() < _NARROW_BELOW else _COLUMN_WIDTHS
        if widths != self._widths:
            self._widths = widths
            for column, width in enumerate(widths):
                self.setColumnWidth(column, width)

    def showEvent(self, event: QShowEvent) -> None:
        """Shows the last decision, since a hidden table does not follow them."""
        super().showEvent(event)
        self._show_decision()

    def _show_decision(self) -> None:
        """Lists the last decision's candidates, if the table is visible. The rows that the user opened stay open."""
        if not (self.isVisible() and self._session.is_open):
            return
        decision = self._session.state.decision
        rows = candidate_rows(decision.trace, self._session.world) if decision else []
        for column, heading in enumerate(headings(self._session.state.settings)):
            self.headerItem().setText(column, heading)
            self.setColumnHidden(column, not heading)
        with QSignalBlocker(self):
            _fill(self.invisibleRootItem(), rows)
            for item in _children(self.invisibleRootItem()):
                item.setExpanded(item.row is not None and item.row.primitive_ref.actor in self._opened_actors)
        self._mark_selection()

    def _item_named(self, name: Name) -> RowItem | None:
        """Returns the row of the named primitive or actor, or None if the table has none."""
        for actor_item in _children(self.invisibleRootItem()):
            if not actor_item.row or actor_item.row.primitive_ref.actor != name.actor:
                continue
            for item in (actor_item, *_children(actor_item)):
                if item.row and item.row.primitive_ref.answers_to(name):
                    return item
        return None

    def _mark_selection(self) -> RowItem | None:
        """Highlights the row of the session's selection and returns it, or None if the selection has no row."""
        name = self._session.display.selection
        item = self._item_named(name) if name else None
        with QSignalBlocker(self):
            self.clearSelection()
            if item:
                self.setCurrentItem(item)
                item.setSelected(True)
        return item

    def _reveal_selection(self) -> None:
        if item := self._mark_selection():
            self.scrollToItem(item)

    def _select_in_session(self) -> None:
        for item in self.selectedItems():
            if isinstance(item, RowItem) and item.row:
                self._session.display.select(item.row.primitive_ref.name)
