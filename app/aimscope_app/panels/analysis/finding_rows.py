"""The rows of the audit's list. Each shows what is wrong, and under that what is not sure about it."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from aimscope.analysis.audit.findings import Finding
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import WrappingRows, tooltip

STATUS_COLUMN = 0
ACTOR_COLUMN = 1
MESSAGE_COLUMN = 2
APPLY_COLUMN = 3
_CAVEAT_MARK = "\nNot sure: "
_MOST_CAVEATS = 2
_IN_DOUBT = "Something about this actor, or about what is in its way, is not known."
_COLORS = {"error": TextColor.BAD, "warning": TextColor.CHANGED}
_TEXT_MARGINS = (9, 2, -9, 0)
_FLAGS = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignTop


def message_of(finding: Finding, most_caveats: int = _MOST_CAVEATS) -> str:
    """Returns what is wrong, after the reason for accepting it if there is one, and a line with its first caveats."""
    message = finding.message if finding.accepted is None else f"{finding.accepted} ({finding.message})"
    caveats = list(dict.fromkeys(text for _, text in finding.caveats))
    if finding.is_in_doubt and not caveats:  # They tell only of what is around its view.
        caveats = [_IN_DOUBT]
    if len(caveats) > most_caveats:
        caveats[most_caveats:] = [f"The tooltip has {len(caveats) - most_caveats} more."]
    return message + _CAVEAT_MARK + " ".join(caveats) if caveats else message


def add_row(parent: QTreeWidget | QTreeWidgetItem, status: str, cells: list[str]) -> QTreeWidgetItem:
    """Adds a row under `parent` and returns it. Its first cell has the colour of `status`."""
    item = QTreeWidgetItem(parent, cells)
    for column, text in enumerate(cells):
        item.setTextAlignment(column, Qt.AlignmentFlag.AlignTop)
        if text and column != STATUS_COLUMN:
            item.setToolTip(column, tooltip(text))
    set_text_color(item, STATUS_COLUMN, _COLORS.get(status, TextColor.QUIET))
    return item


class MessageDelegate(WrappingRows):
    """Paints a message with its line of caveats in amber."""

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        """Paints one cell of the messages' column."""
        message, mark, caveats = str(index.data() or "").partition(_CAVEAT_MARK)
        if not mark or option.state & QStyle.StateFlag.State_Selected:  # Amber could not be read on the highlight.
            super().paint(painter, option, index)
            return
        room: QRect = option.rect.adjusted(*_TEXT_MARGINS)
        painter.save()
        painter.setPen(option.palette.text().color())
        taken = painter.drawText(room, _FLAGS, message)
        painter.setPen(TextColor.CHANGED.color)
        painter.drawText(room.adjusted(0, taken.height(), 0, 0), _FLAGS, mark.lstrip() + caveats)
        painter.restore()
