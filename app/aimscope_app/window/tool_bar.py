"""The tool bar: the commands used most, and whether the rules are today's."""

import math
from collections.abc import Mapping

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton

from aimscope.editing.gizmo import SNAPS
from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import label, set_role
from aimscope_app.viewport.views import MODES
from aimscope_app.window.icons import icon

_GROUPS = (
    ("Open", "Save"),
    MODES,
    ("Play", "Restart", "Timeline", "Edit", "Audit the scene"),
    ("Observer follows player", "Top view"),
)
_ICONS = {
    **{name: name.lower() for name in (*_GROUPS[0], *MODES, "Play", "Restart", "Timeline", "Edit", *SNAPS)},
    "Audit the scene": "audit",
    "Observer follows player": "follow",
    "Top view": "top",
}
_ROOM_FOR_TEXT = (math.inf, 950, 1400, 1750)
"""The width from which each group has its words beside its icons."""


class ToolBar(QToolBar):
    """The row of buttons under the menus."""

    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__("Tools", movable=False)
        self._session, self._reset = session, actions["Reset to today's game"]
        self.setObjectName("tools")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._actions = actions
        self.setIconSize(QSize(16, 16))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for group in _GROUPS:
            self.addActions([actions[name] for name in group])
            self.addSeparator()
        self._draw_icons()
        self.rules_mark = label()
        self.rules_mark.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.rules_mark.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.rules_mark.setContentsMargins(0, 0, 8, 0)
        self.addWidget(self.rules_mark)
        self.addAction(self._reset)
        session.settings_changed.connect(self._mark_rules)

    def _draw_icons(self) -> None:
        for name, drawing in _ICONS.items():
            self._actions[name].setIcon(icon(drawing))
            self._actions[name].setIconVisibleInMenu(False)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "rules_mark"):
            self._draw_icons()

    def resizeEvent(self, event: QResizeEvent) -> None:
        style = Qt.ToolButtonStyle
        for name, room in ((name, room) for group, room in zip(_GROUPS, _ROOM_FOR_TEXT, strict=True) for name in group):
            if isinstance(button := self.widgetForAction(self._actions[name]), QToolButton):
                has_text = self.width() >= room
                button.setToolButtonStyle(style.ToolButtonTextBesideIcon if has_text else style.ToolButtonIconOnly)
        super().resizeEvent(event)

    def _mark_rules(self) -> None:
        count = len(self._session.state.settings.differences())
        changes = f"● {count} {'change' if count == 1 else 'changes'} from today's game"
        self.rules_mark.setText(changes if count else "Rules as in today's game")
        set_role(self.rules_mark, "changed" if count else "quiet")
        self._reset.setEnabled(bool(count))
