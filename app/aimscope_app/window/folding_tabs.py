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
        """Hides the pages so that only the bar is left, or with False shows them again."""
        pages = self.findChild(QStackedWidget)
        if pages is None or folded == self.is_folded:
            return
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
        """Folds or unfolds when Space or Return is pressed on the tab bar."""
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return):
            self._toggle(self.currentIndex())
            return True
        return False
