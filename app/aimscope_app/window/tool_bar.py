"""The tool bar: the commands used most, and whether the rules are today's."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton

from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import label, set_role
from aimscope_app.window.icons import icon

_FILES = ("file.open", "file.save")
_VIEWS = ("view.player", "view.observer", "view.both", "view.plan")
_FINDING = ("view.search", "dock.browser")
_WORKING = ("game.play", "game.restart", "dock.timeline", "dock.edit", "analyse.audit")
_CAMERA = ("view.follow", "view.top")
_GROUPS = (_FILES, _VIEWS, _FINDING, _WORKING, _CAMERA)
"""The keys of each group's actions, from left to right."""
_LOSE_THEIR_WORDS = (_CAMERA, _FINDING, _WORKING, _VIEWS)
"""In this order, as the bar gets narrower."""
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
        for keys in _GROUPS:
            self.addActions([actions[key] for key in keys])
            self.addSeparator()
        self._draw_icons()
        self.rules_mark = label()
        self.rules_mark.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.rules_mark.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.rules_mark.setContentsMargins(0, 0, 8, 0)
        self.addWidget(self.rules_mark)
        reset = QToolButton()
        reset.setDefaultAction(self._reset)
        self._reset_in_the_bar = self.addWidget(reset)
        self._reset_in_the_bar.setVisible(False)
        self._show_words(_FILES, False)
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
        """Shows as many words as fit."""
        self._fit_words()
        super().resizeEvent(event)

    def _show_words(self, keys: tuple[str, ...], are_shown: bool) -> None:
        styles = Qt.ToolButtonStyle
        for key in keys:
            button = self.widgetForAction(self._actions[key])
            if isinstance(button, QToolButton):
                button.setToolButtonStyle(styles.ToolButtonTextBesideIcon if are_shown else styles.ToolButtonIconOnly)

    def _fit_words(self) -> None:
        for keys in _LOSE_THEIR_WORDS:
            self._show_words(keys, True)
        for keys in _LOSE_THEIR_WORDS:
            if self.sizeHint().width() > self.width():
                self._show_words(keys, False)

    def _mark_rules(self) -> None:
        count = len(self._session.state.settings.differences())
        changes = f"● {count} {'change' if count == 1 else 'changes'} from today's game"
        self.rules_mark.setText(changes if count else "Rules as in today's game")
        set_role(self.rules_mark, "changed" if count else "quiet")
        self._reset.setEnabled(bool(count))
        self._reset_in_the_bar.setVisible(bool(count))
        self._fit_words()
