"""Tabs that fold down to their bar, so that the first screen stays calm and each panel is still one click away."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget, QTabWidget

from aimscope_app.panels.widgets import set_role

_NO_LIMIT = (1 << 24) - 1


class FoldingTabs(QTabWidget):
    """A tab widget that folds when its current tab is clicked."""

    unfolded = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.is_folded = False
        self.tabBar().setToolTip("Click a tab to open it, and again to fold it away.")
        self.tabBar().installEventFilter(self)
        self.tabBarClicked.connect(self._toggle)
        self.currentChanged.connect(lambda: self.fold(False))

    def fold(self, folded: bool) -> None:
        if folded != self.is_folded and (pages := self.findChild(QStackedWidget)):
            self.is_folded = folded
            pages.setVisible(not folded)
            self.setMaximumHeight(self.tabBar().sizeHint().height() if folded else _NO_LIMIT)
            set_role(self.tabBar(), "folded" if folded else "")
            if not folded:
                self.unfolded.emit()

    def _toggle(self, index: int) -> None:
        if index == self.currentIndex():
            self.fold(not self.is_folded)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        pressed = event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent) and event.key()
        if pressed in (Qt.Key.Key_Space, Qt.Key.Key_Return):
            self._toggle(self.currentIndex())
            return True
        return False
