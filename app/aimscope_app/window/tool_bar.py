"""The tool bar: the commands used most, and whether the rules are today's."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QToolBar

from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import label, set_role
from aimscope_app.viewport.views import MODES


class ToolBar(QToolBar):
    """The row of buttons under the menus."""

    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__("Tools", movable=False)
        self._session, self._reset = session, actions["Reset to today's game"]
        self.setObjectName("tools")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        for group in (MODES, ("Play", "Restart", "Timeline", "Edit"), ("Observer follows player",)):
            self.addActions([actions[name] for name in group])
            self.addSeparator()
        self.rules_mark = label()
        self.rules_mark.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.rules_mark.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.rules_mark.setContentsMargins(0, 0, 8, 0)
        self.addWidget(self.rules_mark)
        self.addAction(self._reset)
        session.settings_changed.connect(self._mark_rules)

    def _mark_rules(self) -> None:
        count = len(self._session.state.settings.differences())
        changes = f"● {count} {'change' if count == 1 else 'changes'} from today's game"
        self.rules_mark.setText(changes if count else "Rules as in today's game")
        set_role(self.rules_mark, "changed" if count else "quiet")
        self._reset.setEnabled(bool(count))
