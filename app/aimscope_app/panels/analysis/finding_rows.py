"""The rows of the audit's list. Each shows what is wrong, and under its actor what is not sure about it."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from aimscope.analysis.audit.findings import Finding
from aimscope.analysis.audit.run import CURED_BY_EDITS
from aimscope.game.explain.phrases import brief_caveats
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import WrappingRows, tooltip

STATUS_COLUMN = 0
ACTOR_COLUMN = 1
MESSAGE_COLUMN = 2
APPLY_COLUMN = 3
GIST_ROLE = Qt.ItemDataRole.UserRole + 8
"""A message has its `gist_of` under this role."""
_CAVEAT_MARK = "\nNot sure: "
_CURED = "Cured here, but not yet in Unreal."
_BRIEFLY_IN_DOUBT = "something unknown"
_IN_DOUBT = "Something about this actor, or about what is in its way, is not known."
_COLORS = {"error": TextColor.BAD, "warning": TextColor.CHANGED}
_TEXT_MARGINS = (9, 2, -9, 0)
_CELL_PADDING = 24
_ROOM_UNDER_A_CELL = 6
_NARROWEST_COLUMN = 70
_WIDEST_STATUS = 150
"""A longer status takes two lines."""
_MOST_SHARE_FOR_NAMES = 0.26
_FLAGS = Qt.TextFlag.TextSingleLine | Qt.AlignmentFlag.AlignTop


def subject_of(finding: Finding, name: str) -> str:
    """Returns the name that a finding's row has, and under it a few words for each of its caveats."""
    caveats = brief_caveats(finding.caveats) or (_BRIEFLY_IN_DOUBT if finding.is_in_doubt else "")
    return name + _CAVEAT_MARK + caveats if caveats else name


def message_of(finding: Finding) -> str:
    """Returns what is wrong, after the reason for accepting it or the news that an edit has cured it."""
    if finding.accepted is not None:
        return f"{finding.accepted} ({finding.message})"
    if finding.edits:
        return f"{_CURED}{finding.advice.removeprefix(CURED_BY_EDITS)}"
    return finding.message


def gist_of(finding: Finding) -> tuple[str, str]:
    """Returns the two lines of a finding's row while it is not selected: what is wrong, and what to do."""
    if finding.accepted is not None:
        return finding.accepted, finding.problem
    if finding.edits:
        return _CURED, finding.advice.removeprefix(CURED_BY_EDITS).strip()
    if finding.advice:
        return finding.problem, finding.advice
    first, stop, rest = finding.problem.partition(". ")
    return first + stop.strip(), rest


def details_of(finding: Finding) -> str:
    """Returns a finding's whole text for a tooltip, with a line for each caveat."""
    caveats = list(dict.fromkeys(text for _, text in finding.caveats))
    if finding.is_in_doubt and not caveats:  # They tell only of what is around its view.
        caveats = [_IN_DOUBT]
    return _CAVEAT_MARK.join([f"{finding.subject}\n{finding.message}", *caveats])


def add_row(parent: QTreeWidget | QTreeWidgetItem, status: str, cells: list[str]) -> QTreeWidgetItem:
    """Adds a row under `parent` and returns it. Its first cell has the colour of `status`."""
    item = QTreeWidgetItem(parent, cells)
    for column, text in enumerate(cells):
        item.setTextAlignment(column, Qt.AlignmentFlag.AlignTop)
        if text and column != STATUS_COLUMN:
            item.setToolTip(column, tooltip(text))
    set_text_color(item, STATUS_COLUMN, _COLORS.get(status, TextColor.QUIET))
    return item


def _fitted_width(tree: QTreeWidget, column: int) -> int:
    """Returns the width in which a column shows each line of the list's outer rows."""
    items = map(tree.topLevelItem, range(tree.topLevelItemCount()))
    lines = {line for item in items if item for line in item.text(column).splitlines()}
    return max(map(tree.fontMetrics().horizontalAdvance, lines), default=0) + _CELL_PADDING


def fit_columns(tree: QTreeWidget) -> None:
    """Makes the first two columns as wide as their texts, within limits that leave the messages room."""
    indent = 2 * tree.indentation() if tree.rootIsDecorated() else 0
    status_width = min(_fitted_width(tree, STATUS_COLUMN), _WIDEST_STATUS) + indent
    tree.setColumnWidth(STATUS_COLUMN, max(status_width, _NARROWEST_COLUMN))
    widest = round(tree.width() * _MOST_SHARE_FOR_NAMES)
    tree.setColumnWidth(ACTOR_COLUMN, max(min(_fitted_width(tree, ACTOR_COLUMN), widest), _NARROWEST_COLUMN))


class SubjectDelegate(QStyledItemDelegate):
    """Paints a name, and under it the caveats in amber. Each is one line, with an ellipsis if it is too long."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> None:
        """Leaves only the cell's background to Qt."""
        super().initStyleOption(option, index)
        option.text = ""

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        """Returns a size with room for the cell's lines."""
        count = 2 if _CAVEAT_MARK in str(index.data() or "") else 1
        return QSize(_NARROWEST_COLUMN, count * option.fontMetrics.lineSpacing() + _ROOM_UNDER_A_CELL)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        """Paints one cell of the names' column."""
        super().paint(painter, option, index)
        name, mark, caveats = str(index.data() or "").partition(_CAVEAT_MARK)
        room: QRect = option.rect.adjusted(*_TEXT_MARGINS)
        metrics = option.fontMetrics
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        painter.setPen((option.palette.highlightedText() if is_selected else option.palette.text()).color())
        painter.drawText(room, _FLAGS, metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room.width()))
        if not is_selected:  # Amber could not be read on the highlight.
            painter.setPen(TextColor.CHANGED.color)
        line = metrics.elidedText(mark.lstrip() + caveats, Qt.TextElideMode.ElideRight, room.width())
        painter.drawText(room.adjusted(0, metrics.lineSpacing(), 0, 0), _FLAGS, line)
        painter.restore()


class MessageDelegate(WrappingRows):
    """Paints a selected row's whole message, and of any other its gist, in two lines that may end in an ellipsis."""

    def __init__(self, tree: QTreeWidget) -> None:
        super().__init__(tree)
        tree.itemSelectionChanged.connect(tree.scheduleDelayedItemsLayout)

    def _gist(self, index: QModelIndex | QPersistentModelIndex) -> list[str]:
        """Returns the lines that stand for a message, or none if it is selected or fits in as many."""
        gist = index.data(GIST_ROLE)
        if not gist or self._tree.selectionModel().isSelected(index):
            return []
        is_short = self.wrapped_height(index) <= len(gist) * self._tree.fontMetrics().lineSpacing()
        return [] if is_short else list(gist)

    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> None:
        """Puts the gist in the place of a message that is too long."""
        super().initStyleOption(option, index)
        if gist := self._gist(index):
            room = self._tree.columnWidth(index.column()) - _CELL_PADDING
            lines = (" ".join(line.split()) for line in gist)
            cut = (option.fontMetrics.elidedText(line, Qt.TextElideMode.ElideRight, room) for line in lines)
            option.text = "\N{LINE SEPARATOR}".join(cut)

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        """Returns a size with room for the gist, or else for the whole message."""
        if gist := self._gist(index):
            return QSize(_NARROWEST_COLUMN, len(gist) * option.fontMetrics.lineSpacing() + _ROOM_UNDER_A_CELL)
        return super().sizeHint(option, index)
