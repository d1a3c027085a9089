"""What could not be read of the level, with one row for each cause."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QSplitter, QTreeWidgetItem

from aimscope.scene.actors import Name
from aimscope.scene.delta import SceneDelta
from aimscope.scene.gaps import GapGroup
from aimscope_app.model.session import Session
from aimscope_app.panels.level_panel import REFRESH_AFTER_MS
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import ScrollingPanel, Tree, label, set_up_list

_MOST_ROWS = 500
_CHANGES_COLUMN = 1


def _describe_actors(actors: list[str]) -> str:
    """Returns who has a gap: the level if no actor does, the id of a single actor, or else how many they are."""
    if not actors:
        return "The level"
    if len(actors) == 1:
        return actors[0]
    return f"{len(actors):,} actors"


class GapsPanel(QSplitter):
    """The page Not read: a row for each cause, which unfolds to its actors. A click on a row selects its actor."""

    counted = Signal(int)
    """The list was made anew, and there are that many causes."""
    frame_wanted = Signal()
    """An actor's row was double-clicked, for the views to frame the selection."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.groups: list[GapGroup] = []
        self._level_gaps: object = None
        """The level's own gaps when the list was last brought up to date."""
        self.tree = Tree()
        set_up_list(self.tree, "Not read", {"Actors": 190, "Changes": 100, "What is not known": 0})
        self.tree.setRootIsDecorated(True)
        self.details = label(wrap=True)
        self._side = ScrollingPanel()
        self._side.column.addWidget(self.details)
        self._side.column.addStretch()
        self.addWidget(self.tree)
        self.addWidget(self._side)
        self.setSizes([850, 350])

        self._refresh_timer = QTimer(self, singleShot=True, interval=REFRESH_AFTER_MS)
        self._refresh_timer.timeout.connect(self._fill)
        session.opened.connect(self._fill)
        session.scene_changed.connect(self._follow_edit)
        self.tree.itemExpanded.connect(self._list_actors)
        self.tree.currentItemChanged.connect(self._show_gap)
        self.tree.itemDoubleClicked.connect(self._frame_actor)

    def _follow_edit(self, delta: SceneDelta) -> None:
        if delta.added or delta.removed or delta.reshaped or self._session.world.scene.gaps != self._level_gaps:
            self._refresh_timer.start()

    def _fill(self) -> None:
        """Lists the scene's gaps by their cause, unless the same ones are listed already."""
        scene = self._session.world.scene
        self._level_gaps = scene.gaps
        groups = scene.gap_groups
        if groups == self.groups and self.tree.topLevelItemCount():
            return
        self.tree.clear()
        self.groups = groups
        for group in groups[:_MOST_ROWS]:
            self._add_row(group)
        if not groups:
            QTreeWidgetItem(self.tree, ["", "", "Everything was read."])
        elif len(groups) > _MOST_ROWS:
            QTreeWidgetItem(self.tree, ["", "", f'{len(groups) - _MOST_ROWS:,} more: "aimscope lint" lists them all.'])
        self._side.setVisible(bool(groups))
        self.details.setText("Choose a row to see what to do. An answer that rests on a gap says so under the views.")
        self.counted.emit(len(groups))

    def _add_row(self, group: GapGroup) -> None:
        """Adds the row of a cause. Its actors get their rows when it is first unfolded."""
        gap, actors = group
        changes = "answers" if gap.changes_answers else "the picture"
        item = QTreeWidgetItem(self.tree, [_describe_actors(actors), changes, gap.message])
        policies = QTreeWidgetItem.ChildIndicatorPolicy
        item.setChildIndicatorPolicy(policies.ShowIndicator if len(actors) > 1 else policies.DontShowIndicator)
        if gap.changes_answers:
            set_text_color(item, _CHANGES_COLUMN, TextColor.CHANGED)

    def _group_of(self, item: QTreeWidgetItem) -> GapGroup | None:
        """Returns the cause that a row shows or lies under, or None for the remark that ends the list."""
        index = self.tree.indexOfTopLevelItem(item.parent() or item)
        return self.groups[index] if index < min(len(self.groups), _MOST_ROWS) else None

    def _list_actors(self, item: QTreeWidgetItem) -> None:
        group = self._group_of(item)
        if not group or item.childCount():
            return
        item.addChildren([QTreeWidgetItem([actor]) for actor in group.actors[:_MOST_ROWS]])
        if len(group.actors) > _MOST_ROWS:
            item.addChild(QTreeWidgetItem([f"and {len(group.actors) - _MOST_ROWS:,} more"]))

    def _show_gap(self, item: QTreeWidgetItem | None) -> None:
        """Shows what to do about a row's gap, and selects the row's actor, or else the first that has the gap."""
        if not item:
            return
        group = self._group_of(item)
        if not group:
            return
        self.details.setText(f"{group.gap.message}\n\n{group.gap.remedy}".strip())
        if not group.actors:
            return
        actor = item.text(0) if item.parent() else group.actors[0]
        if self._session.world.holds(actor):
            self._session.display.select(Name(actor))

    def _frame_actor(self, item: QTreeWidgetItem) -> None:
        if item.parent():
            self.frame_wanted.emit()
