"""Tabs of panels. A tab may hold several, and a panel that has nothing to show has no tab."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QTabBar, QVBoxLayout, QWidget

from aimscope_app.panels.widgets import set_role

_GAP_BEFORE_THE_PAGES = 14


@dataclass(eq=False)
class Page:
    """One panel among tabs."""

    key: str
    """What the user's settings call it. It never changes."""
    title: str
    panel: QWidget
    count: int = 0
    """Shown after the title, unless it is 0."""
    is_empty: bool = False
    """An empty page has a tab only while it is on show."""

    @property
    def caption(self) -> str:
        """Returns the title, with the count if there is one."""
        return f"{self.title} ({self.count:,})" if self.count else self.title


class PanelTabs(QObject):
    """A `stack` of panels and the `bar` that chooses among them, for the owner to place.

    The bar has a tab for each group, and after those a button for each page of the current group, if it has several.
    If it `can_fold`, a click on what is already on show folds the stack away.
    """

    changed = Signal()
    """Another page is on show, or the stack has been folded or unfolded."""

    def __init__(self, groups: Mapping[str, Sequence[Page]], parent: QObject, *, can_fold: bool = False) -> None:
        super().__init__(parent)
        self.groups = groups
        self.pages = [page for pages in groups.values() for page in pages]
        self.current = self.pages[0]
        self.is_folded = can_fold
        self._can_fold = can_fold
        self._last_shown = [pages[0] for pages in groups.values()]
        """For each group, the page that its tab leads to."""
        self.stack = QStackedWidget()
        self.group_bar = self._tab_bar(list(groups))
        self.page_bar = self._tab_bar([page.title for page in self.pages])
        self.page_bar.setObjectName("pages")
        self.bar = QWidget()
        row = QHBoxLayout(self.bar)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(_GAP_BEFORE_THE_PAGES)
        row.addWidget(self.group_bar)
        row.addWidget(self.page_bar, 0, Qt.AlignmentFlag.AlignVCenter)
        row.addStretch()
        for page in self.pages:
            self.stack.addWidget(page.panel)

        self.group_bar.currentChanged.connect(lambda index: self.show_page(self._page_behind(index)))
        self.page_bar.currentChanged.connect(lambda index: self.show_page(self.pages[index]))
        self._refresh()

    def _tab_bar(self, titles: list[str]) -> QTabBar:
        bar = QTabBar(expanding=False, drawBase=False)
        for title in titles:
            bar.addTab(title)
        if self._can_fold:
            bar.setToolTip("Click a tab to open it, and again to fold it away.")
            bar.installEventFilter(self)
            bar.tabBarClicked.connect(lambda index: self._fold_or_unfold(index == bar.currentIndex()))
        return bar

    def in_a_column(self, *above: QWidget) -> QWidget:
        """Returns a new widget with the bar over the stack, and the given widgets over both."""
        widget = QWidget()
        column = QVBoxLayout(widget)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for part in (*above, self.bar):
            column.addWidget(part)
        column.addWidget(self.stack, 1)
        return widget

    def page_of(self, panel: QWidget) -> Page | None:
        """Returns the page that holds a panel, or None if it is not among these."""
        return next((page for page in self.pages if page.panel is panel), None)

    def shows(self, panel: QWidget) -> bool:
        """Returns whether a panel's page is the current one, and is not folded away."""
        return self.current.panel is panel and not self.is_folded

    def show_page(self, page: Page) -> None:
        """Makes a page the current one, and unfolds the stack."""
        self.current = page
        self._last_shown[self._current_group()] = page
        self.stack.setCurrentWidget(page.panel)
        self.fold(False)

    def fold(self, folded: bool) -> None:
        """Folds the stack away, so that only the bar is left, or with False unfolds it."""
        self.is_folded = folded and self._can_fold
        self._refresh()
        self.changed.emit()

    def describe(self, page: Page, count: int, *, is_empty: bool) -> None:
        """Sets the count in a page's tab, and whether the page is empty."""
        if (count, is_empty) != (page.count, page.is_empty):
            page.count = count
            page.is_empty = is_empty
            self._refresh()

    def _current_group(self) -> int:
        return next(index for index, pages in enumerate(self.groups.values()) if self.current in pages)

    def _offered(self, pages: Sequence[Page]) -> list[Page]:
        return [page for page in pages if not page.is_empty or page is self.current]

    def _page_behind(self, group: int) -> Page:
        """Returns the page of a group that was last on show, or its first if that one is empty by now."""
        offered = self._offered(list(self.groups.values())[group])
        last = self._last_shown[group]
        return last if last in offered or not offered else offered[0]

    def _refresh(self) -> None:
        """Makes both rows of tabs agree with the pages."""
        current_group = self._current_group()
        beside_the_current = self._offered(list(self.groups.values())[current_group])
        with QSignalBlocker(self.group_bar), QSignalBlocker(self.page_bar):
            for index, (title, pages) in enumerate(self.groups.items()):
                count = pages[0].count
                self.group_bar.setTabVisible(index, bool(self._offered(pages)))
                self.group_bar.setTabText(index, f"{title} ({count:,})" if count else title)
            for index, page in enumerate(self.pages):
                self.page_bar.setTabVisible(index, page in beside_the_current)
                self.page_bar.setTabText(index, page.caption)
            self.group_bar.setCurrentIndex(current_group)
            self.page_bar.setCurrentIndex(self.pages.index(self.current))
        self.page_bar.setVisible(len(beside_the_current) > 1)
        for bar in (self.group_bar, self.page_bar):
            set_role(bar, "folded" if self.is_folded else "")

    def _fold_or_unfold(self, is_the_current_tab: bool) -> None:
        if is_the_current_tab:
            self.fold(not self.is_folded)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Folds or unfolds when Space or Return is pressed on a row of tabs."""
        is_a_press = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if is_a_press and isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return):
            self.fold(not self.is_folded)
            return True
        return False
