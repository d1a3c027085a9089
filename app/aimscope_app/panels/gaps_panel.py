"""What could not be read of the level, with one row for each cause."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSplitter, QTreeWidgetItem

from aimscope.scene.actors import Name
from aimscope.scene.delta import SceneDelta
from aimscope.scene.gaps import GapGroup
from aimscope_app.model.session import Session
from aimscope_app.panels.level_panel import REFRESH_AFTER_MS
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import ScrollingPanel, Tree, label, set_up_list

_MOST_ROWS = 500


class GapsPanel(QSplitter):
    """A row unfolds to its actors, and a click on one selects it."""

    counted = Signal(int)
    frame_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.groups: list[GapGroup] = []
        self.tree = Tree()
        set_up_list(self.tree, "Gaps", {"Actors": 190, "Changes": 100, "What is not known": 0})
        self.tree.setRootIsDecorated(True)
        self.details, self._side = label(wrap=True), ScrollingPanel()
        self.details.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._side.column.addWidget(self.details)
        self._side.column.addStretch()
        self.addWidget(self.tree)
        self.addWidget(self._side)
        self.setSizes([850, 350])
        self._soon = QTimer(self, singleShot=True, interval=REFRESH_AFTER_MS)
        self._soon.timeout.connect(self._fill)
        self._level_gaps: object = None
        session.opened.connect(self._fill)
        session.scene_changed.connect(self._follow)
        self.tree.itemExpanded.connect(self._list_actors)
        self.tree.currentItemChanged.connect(self._show)
        self.tree.itemDoubleClicked.connect(lambda item: self.frame_wanted.emit() if item.parent() else None)

    def _follow(self, delta: SceneDelta) -> None:
        if delta.added or delta.removed or delta.reshaped or self._session.world.scene.gaps != self._level_gaps:
            self._soon.start()

    def _fill(self) -> None:
        scene = self._session.world.scene
        self._level_gaps, groups = scene.gaps, scene.gap_groups
        if groups == self.groups and self.tree.topLevelItemCount():
            return
        self.tree.clear()
        self.groups = groups
        for gap, actors in groups[:_MOST_ROWS]:
            who = f"{len(actors):,} actors" if len(actors) > 1 else "".join(actors) or "The level"
            item = QTreeWidgetItem(self.tree, [who, "answers" if gap.changes_answers else "the picture", gap.message])
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy(0 if len(actors) > 1 else 1))
            if gap.changes_answers:
                set_text_color(item, 1, TextColor.CHANGED)
        if not 0 < len(groups) <= _MOST_ROWS:
            text = (
                f'{len(groups) - _MOST_ROWS:,} more: "aimscope lint" lists them all.'
                if groups
                else "Everything was read."
            )
            QTreeWidgetItem(self.tree, ["", "", text])
        self._side.setVisible(bool(groups))
        self.details.setText("Choose a row to see what to do. An answer that rests on a gap says so under the views.")
        self.counted.emit(len(groups))

    def _group_of(self, item: QTreeWidgetItem) -> GapGroup | None:
        row = self.tree.indexOfTopLevelItem(item.parent() or item)
        return self.groups[row] if row < min(len(self.groups), _MOST_ROWS) else None

    def _list_actors(self, item: QTreeWidgetItem) -> None:
        if (group := self._group_of(item)) and not item.childCount():
            item.addChildren([QTreeWidgetItem([actor]) for actor in group.actors[:_MOST_ROWS]])
            if len(group.actors) > _MOST_ROWS:
                item.addChild(QTreeWidgetItem([f"and {len(group.actors) - _MOST_ROWS:,} more"]))

    def _show(self, item: QTreeWidgetItem | None) -> None:
        if item and (group := self._group_of(item)):
            self.details.setText(f"{group.gap.message}\n\n{group.gap.remedy}".strip())
            actor = item.text(0) if item.parent() else "".join(group.actors[:1])
            if self._session.world.holds(actor):
                self._session.display.select(Name(actor))
