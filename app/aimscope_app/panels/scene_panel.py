"""The scene's name and notes, and the switch that puts its old bug back."""

import html

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QCheckBox

from aimscope.scene.settings import describe_changes
from aimscope_app.model.editor import Editor
from aimscope_app.model.old_bugs import OldBugSwitch
from aimscope_app.panels.level_panel import LevelPanel
from aimscope_app.panels.text_colors import TextColor
from aimscope_app.panels.widgets import ScrollingPanel, label, tooltip

_NO_LIMIT = (1 << 24) - 1
"""Qt's QWIDGETSIZE_MAX."""
_LEAST_HEIGHT = 60


class ScenePanel(ScrollingPanel):
    """The top of the side panels: the scene's name, notes and old bugs, and for a level the list of its classes."""

    wants_room = Signal()
    """Its contents have grown, so its dock should too."""

    def __init__(self, editor: Editor, old_bugs: OldBugSwitch) -> None:
        super().__init__()
        self._old_bugs = old_bugs
        session = editor.session
        self._session = session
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
        self.switch.clicked.connect(old_bugs.show)
        self.spots.linkActivated.connect(self._go_to_spot)
        session.scene_shown.connect(self._show_scene)
        session.settings_changed.connect(self._show_switch)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Fits the panel's height to its contents whenever they are laid out or resized."""
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize) and self._is_built():
            self._fit()
        return super().eventFilter(watched, event)

    def changeEvent(self, event: QEvent) -> None:
        """Colours the links to the old bugs again when the theme changes."""
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._is_built() and self._session.is_open:
            self._show_spots()

    def _is_built(self) -> bool:
        """Returns whether the widgets exist. Qt sends events before that, from the scroll area's constructor."""
        return hasattr(self, "spots")

    def _fit(self) -> None:
        """Limits the panel's height to what its text needs. With a list of classes it takes what it is given."""
        width = self.width() - self.verticalScrollBar().sizeHint().width()  # Or a scroll bar would keep itself needed.
        needed = self.column.totalHeightForWidth(width) + 2 if self.level.isHidden() else _NO_LIMIT
        if needed == self.maximumHeight():
            return
        grows = needed > self.maximumHeight()
        self.setMinimumHeight(min(needed, _LEAST_HEIGHT))
        self.setMaximumHeight(needed)
        if grows:
            self.wants_room.emit()

    def _show_scene(self) -> None:
        scene = self._session.world.scene
        self.title.setText(scene.name)
        self.notes.setText(scene.notes)
        self.notes.setVisible(bool(scene.notes))
        self._show_spots()
        self.switch.setVisible(bool(self._session.loaded.old_bugs))

    def _show_spots(self) -> None:
        """Writes a link to the spot of each old bug. A link's address is its bug's index."""
        bugs = self._session.loaded.old_bugs
        style = f"color: {TextColor.LINK.color.name()}"
        links = []
        for index, bug in enumerate(bugs):
            links.append(f'<a href="{index}" style="{style}">Go to: {html.escape(bug.name)}</a>')
        self.spots.setText("<br>".join(links))
        self.spots.setVisible(bool(bugs))

    def _go_to_spot(self, address: str) -> None:
        self._old_bugs.go_to(self._session.loaded.old_bugs[int(address)])

    def _show_switch(self) -> None:
        if bug := self._session.old_bug:
            self.switch.setChecked(self._old_bugs.is_shown)
            self.switch.setToolTip(tooltip(f"Sets {describe_changes(bug.rules)}."))
