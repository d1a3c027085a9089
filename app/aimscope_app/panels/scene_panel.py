"""The scene's name and notes, and the switch that puts its old bug back."""

import html

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QCheckBox

from aimscope.scene.settings import describe_changes
from aimscope_app.model.editor import Editor
from aimscope_app.panels.level_panel import LevelPanel
from aimscope_app.panels.text_colors import TextColor
from aimscope_app.panels.widgets import ScrollingPanel, label, tooltip

_NO_LIMIT, _LEAST_HEIGHT = (1 << 24) - 1, 60


class ScenePanel(ScrollingPanel):
    """The top of the side panels. For a level it also holds the list of classes."""

    wants_room = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        session = self._session = editor.session
        self.level = LevelPanel(editor)
        self.title = label(role="title", wrap=True)
        self.notes = label(wrap=True)
        self.switch = QCheckBox("Show the old bug")
        self.switch.setProperty("role", "switch")
        self.spots = label(wrap=True)
        self.spots.setTextFormat(Qt.TextFormat.RichText)
        self.spots.setTextInteractionFlags(
            Qt.TextInteractionFlag.LinksAccessibleByMouse | Qt.TextInteractionFlag.LinksAccessibleByKeyboard
        )
        for widget in (self.title, self.switch, self.notes, self.spots):
            self.column.addWidget(widget)
        self.column.addWidget(self.level, 1000)
        self.column.addStretch(1)
        self.column.setSpacing(8)
        self.switch.hide()
        self.switch.clicked.connect(session.old_bugs.show)
        self.spots.linkActivated.connect(lambda number: session.old_bugs.go_to(session.loaded.old_bugs[int(number)]))
        session.scene_shown.connect(self._show_scene)
        session.settings_changed.connect(self._show_switch)

    def _show_scene(self) -> None:
        scene, bugs = self._session.world.scene, self._session.loaded.old_bugs
        self.title.setText(scene.name)
        self.notes.setText(scene.notes)
        self.notes.setVisible(bool(scene.notes))
        self._show_spots()
        self.switch.setVisible(bool(bugs))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize) and hasattr(self, "spots"):
            self._fit()
        return super().eventFilter(watched, event)

    def _fit(self) -> None:
        """It takes no more of the side panel than its text needs. A list of classes takes what it is given."""
        width = self.width() - self.verticalScrollBar().sizeHint().width()  # Or a scroll bar would keep itself needed.
        needed = self.column.totalHeightForWidth(width) + 2 if self.level.isHidden() else _NO_LIMIT
        if needed != self.maximumHeight():
            grows = needed > self.maximumHeight()
            self.setMinimumHeight(min(needed, _LEAST_HEIGHT))
            self.setMaximumHeight(needed)
            if grows:
                self.wants_room.emit()

    def _show_spots(self) -> None:
        style, bugs = f"color: {TextColor.LINK.color.name()}", self._session.loaded.old_bugs
        links = (f'<a href="{i}" style="{style}">Go to: {html.escape(bug.name)}</a>' for i, bug in enumerate(bugs))
        self.spots.setText("<br>".join(links))
        self.spots.setVisible(bool(bugs))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "spots") and self._session.is_open:
            self._show_spots()

    def _show_switch(self) -> None:
        if bug := self._session.old_bugs.current:
            self.switch.setChecked(self._session.old_bugs.is_shown)
            self.switch.setToolTip(tooltip(f"Sets {describe_changes(bug.rules)}."))
