"""The list of what has changed for the player, with one row for each cause."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTreeWidgetItem

from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import WrappingTree

if TYPE_CHECKING:
    from aimscope.analysis.diff.effects import Diff, Effect

_INDEX_ROLE = Qt.ItemDataRole.UserRole + 7
_COLORS = {"new": TextColor.BAD, "worse": TextColor.CHANGED, "fixed": TextColor.GOOD, "better": TextColor.GOOD}
_MOST_OF_A_CAUSE = 500
_MOST_SHOWN_OPEN = 4


class EffectList(WrappingTree):
    """Lists effects under their causes, the bad ones first. With `names_maps` it has a column for the map."""

    chosen = Signal(object, object)
    """With the Diff and the Effect whose row was clicked."""

    def __init__(self, *, names_maps: bool) -> None:
        super().__init__()
        self._rows: list[tuple[Diff, Effect]] = []
        self.setAccessibleName("What has changed")
        self.setHeaderLabels(["Change", "Map", "Why, and what the player meets. Click to go there."])
        self.setColumnHidden(1, not names_maps)
        self.setColumnWidth(0, 200)
        self.setColumnWidth(1, 110)
        self.setIndentation(14)
        self.itemClicked.connect(self._choose)
        self.itemActivated.connect(self._choose)

    def _add(
        self, parent: "EffectList | QTreeWidgetItem", cells: list[str], row: "tuple[Diff, Effect] | None"
    ) -> QTreeWidgetItem:
        item = QTreeWidgetItem(parent, cells)
        for column in range(len(cells)):
            item.setTextAlignment(column, Qt.AlignmentFlag.AlignTop)
        set_text_color(item, 0, _COLORS[row[1].trend] if row else TextColor.QUIET)
        if row:
            item.setData(0, _INDEX_ROLE, len(self._rows))
            self._rows.append(row)
        return item

    def _add_group(self, map_name: str, diff: "Diff", group: "list[Effect]") -> None:
        """Adds a row for one cause, which opens to a row for each of its effects."""
        from aimscope.analysis.diff.effects import group_title

        top = self._add(self, [str(group[0].trend).title(), map_name, group_title(group)], (diff, group[0]))
        bold = self.font()
        bold.setBold(True)
        for column in range(top.columnCount()):
            top.setFont(column, bold)
        for effect in group[:_MOST_OF_A_CAUSE]:
            caveats = (words for _, words in effect.finding.caveats) if effect.finding else ()
            self._add(top, [f"{effect.trend}: {effect.code}", "", " ".join((effect.message, *caveats))], (diff, effect))
        if len(group) > _MOST_OF_A_CAUSE:
            self._add(top, ["", "", f'{len(group) - _MOST_OF_A_CAUSE:,} more: "aimscope diff" lists them all.'], None)
        top.setExpanded(len(group) <= _MOST_SHOWN_OPEN)

    def show_diffs(self, diffs: "Iterable[tuple[str, Diff]]", remarks: Iterable[tuple[str, str]] = ()) -> None:
        """Lists the effects of some diffs, and then some remarks. Each comes after its map's name."""
        groups = []
        for map_name, diff in diffs:
            from aimscope.analysis.diff.effects import by_cause  # Slow to import, and only needed with a diff.

            groups += [(map_name, diff, group) for group in by_cause(diff.effects)]
        self.clear()
        self._rows = []
        for map_name, diff, group in sorted(groups, key=lambda entry: not entry[2][0].trend.is_bad):
            self._add_group(map_name, diff, group)
        maps_of: dict[str, list[str]] = {}
        for map_name, remark in remarks:
            maps_of.setdefault(remark, []).append(map_name)
        for remark, names in maps_of.items():
            self._add(self, ["Note", names[0] if len(names) == 1 else f"{len(names)} maps", remark], None)

    def _choose(self, item: QTreeWidgetItem) -> None:
        index = item.data(0, _INDEX_ROLE)
        if index is not None:
            self.chosen.emit(*self._rows[index])
