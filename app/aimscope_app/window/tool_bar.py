"""The tool bar: the commands used most, and whether the rules are today's."""

import math
from collections.abc import Mapping

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton

from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import label, set_role
from aimscope_app.window.icons import icon

_GROUPS = (
    (("file.open", "file.save"), math.inf),
    (("view.player", "view.observer", "view.both", "view.plan"), 950),
    (("view.search", "dock.browser"), 1590),
    (("game.play", "game.restart", "dock.timeline", "dock.edit", "analyse.audit"), 1460),
    (("view.follow", "view.top"), 1750),
)
"""The keys of each group's actions, and the width of the bar from which they have their words beside their icons."""
_SHORT_WORDS = {"dock.browser": "Content", "analyse.audit": "Audit"}
_ICONS = {
    "file.open": "open",
    "file.save": "save",
    "view.player": "player",
    "view.observer": "observer",
    "view.both": "both",
    "view.plan": "plan",
    "view.search": "search",
    "dock.browser": "content",
    "game.play": "play",
    "game.restart": "restart",
    "dock.timeline": "timeline",
    "dock.edit": "edit",
    "analyse.audit": "audit",
    "view.follow": "follow",
    "view.top": "top",
    "gizmo.move": "move",
    "gizmo.rotate": "rotate",
    "gizmo.scale": "scale",
}


class ToolBar(QToolBar):
    """The row of buttons under the menus. It also gives the actions their icons."""

    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__("Tools", movable=False)
        self._session = session
        self._actions = actions
        self._reset = actions["game.reset"]
        self.setObjectName("tools")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setIconSize(QSize(16, 16))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for key, words in _SHORT_WORDS.items():
            actions[key].setIconText(words)
        for keys, _ in _GROUPS:
            self.addActions([actions[key] for key in keys])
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
        for key, name in _ICONS.items():
            self._actions[key].setIcon(icon(name))
            self._actions[key].setIconVisibleInMenu(False)

    def changeEvent(self, event: QEvent) -> None:
        """Draws the icons again when the theme changes."""
        super().changeEvent(event)
        is_built = hasattr(self, "rules_mark")
        if event.type() == QEvent.Type.PaletteChange and is_built:
            self._draw_icons()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Shows the words of each group of buttons only if the bar is wide enough for them."""
        styles = Qt.ToolButtonStyle
        for keys, least_width in _GROUPS:
            style = styles.ToolButtonTextBesideIcon if self.width() >= least_width else styles.ToolButtonIconOnly
            for key in keys:
                button = self.widgetForAction(self._actions[key])
                if isinstance(button, QToolButton):
                    button.setToolButtonStyle(style)
        super().resizeEvent(event)

    def _mark_rules(self) -> None:
        count = len(self._session.state.settings.differences())
        changes = f"● {count} {'change' if count == 1 else 'changes'} from today's game"
        self.rules_mark.setText(changes if count else "Rules as in today's game")
        set_role(self.rules_mark, "changed" if count else "quiet")
        self._reset.setEnabled(bool(count))
