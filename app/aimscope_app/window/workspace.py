"""Where the views and panels stand in the window."""

from functools import cached_property, partial
from itertools import pairwise, product

from PySide6.QtCore import QEvent, QPoint, QSize, Qt
from PySide6.QtWidgets import (
    QApplication,
    QDockWidget,
    QMainWindow,
    QTabBar,
    QTabWidget,
    QToolBar,
    QVBoxLayout,
    QWidget,
)

from aimscope.scene.names import Name
from aimscope_app.model.session import Session
from aimscope_app.panels.analysis.compare_dialog import CompareDialog
from aimscope_app.window import keyboard_focus
from aimscope_app.window.answer_area import AnswerArea
from aimscope_app.window.folding_tabs import FoldingTabs
from aimscope_app.window.panel_set import PanelSet

_AREA = Qt.DockWidgetArea
_SIDE_WIDTH = 336
_ROOMY_WIDTH, _ROOMY_HEIGHT = 1150, 640
"""In a smaller window, the Edit panels and the timeline take the place of other panels."""


def _tabs(pages: dict[str, QWidget], tabs: QTabWidget | None = None) -> QTabWidget:
    tabs = tabs or QTabWidget()
    # Tab stops at its bar. As the bar's stand-in it would be a second stop, out of turn.
    tabs.setFocusProxy(None)  # type: ignore[arg-type]
    tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    for title, page in pages.items():
        tabs.addTab(page, title)
    return tabs


def _is_a_page(stop: QWidget) -> bool:
    return not isinstance(stop, QTabBar)


class Workspace:
    """The docks and tabs that hold the panels, and the rules by which they share a small window."""

    def __init__(self, window: QMainWindow, session: Session) -> None:
        self.panels = panels = PanelSet(session)
        self._window = window

        center = QWidget()
        column = QVBoxLayout(center)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(panels.banner)
        column.addWidget(panels.views, 1)
        self.answer_area = AnswerArea(panels, window)
        column.addWidget(self.answer_area)
        panels.waiting.cover(panels.views)
        window.setCentralWidget(center)
        for corner in (Qt.Corner.TopRightCorner, Qt.Corner.BottomRightCorner):
            window.setCorner(corner, _AREA.RightDockWidgetArea)

        self.bottom = FoldingTabs()
        self.bottom.unfolded.connect(lambda: self._give_the_bottom(22))
        self.tabs = {
            "edit": _tabs({"Inspector": panels.inspector, "Import": panels.imports, "Changes": panels.changes}),
            "side": _tabs(
                {
                    "Draw": panels.draw,
                    "Rules": panels.rules,
                    "Outliner": panels.outliner,
                    "Player": panels.player,
                    "Definitions": panels.definitions,
                }
            ),
            "bottom": _tabs(
                {
                    "Candidates": panels.candidates,
                    "Events": panels.events,
                    "Log": panels.log,
                    "Game log": panels.spots,
                    "Checks": panels.checks,
                    "Audit": panels.audit,
                    "Problems": panels.problems,
                    "Gaps": panels.gaps,
                },
                self.bottom,
            ),
        }
        self.docks = [
            self._dock("scene", "Scene notes", panels.scene, _AREA.RightDockWidgetArea),
            self._dock("side", "Side panels", self.tabs["side"], _AREA.RightDockWidgetArea),
            self._dock("bottom", "Bottom panels", self.tabs["bottom"], _AREA.BottomDockWidgetArea),
        ]
        self.gizmo_bar = QToolBar(iconSize=QSize(16, 16))
        editing = QWidget()
        column = QVBoxLayout(editing)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.gizmo_bar)
        column.addWidget(self.tabs["edit"])
        editing.setMinimumWidth(320)
        self.edit_dock = self._dock("edit", "Edit", editing, _AREA.LeftDockWidgetArea)
        self.edit_dock.hide()
        self.edit_dock.visibilityChanged.connect(lambda shown: panels.views.handles.set("shown", shown))
        panels.imports.inspect_wanted.connect(lambda: self.bring_forward(panels.inspector))
        self.timeline_dock = self._dock("timeline", "Timeline", panels.timeline, _AREA.BottomDockWidgetArea)
        window.splitDockWidget(self.docks[-1], self.timeline_dock, Qt.Orientation.Vertical)
        self.timeline_dock.hide()
        self.timeline_dock.toggleViewAction().triggered.connect(self._make_room_for_timeline)
        self.edit_dock.toggleViewAction().triggered.connect(self._give_back_room)
        self.edit_dock.toggleViewAction().triggered.connect(self._select_the_focus)
        for dock in (*self.docks, self.edit_dock, self.timeline_dock):
            # This comes before the dock is shown, which would stretch the window beyond the screen.
            dock.toggleViewAction().toggled.connect(partial(self._make_room_for, dock))
        panels.cards.lie_over(panels.views.player)
        panels.views.mode_changed.connect(lambda: panels.cards.lie_over(panels.views.leading))
        panels.content.changed.connect(lambda: self._count(panels.problems, "Problems", len(panels.content.findings)))
        panels.changes.copied.connect(lambda news: window.statusBar().showMessage(news, 6000))
        panels.scene.wants_room.connect(self._make_room_for_notes, Qt.ConnectionType.QueuedConnection)
        panels.gaps.counted.connect(partial(self._count, panels.gaps, "Gaps"))
        panels.draw.debug.clicked.connect(
            lambda ticked: self.bring_forward(panels.log if ticked else panels.candidates)
        )

    def _dock(self, name: str, title: str, content: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(title)
        dock.setObjectName(name)  # Stored layouts know it by this.
        dock.setWidget(content)
        dock.setTitleBarWidget(QWidget())
        self._window.addDockWidget(area, dock)
        return dock

    def _count(self, panel: QWidget, title: str, count: int) -> None:
        self.bottom.setTabText(self.bottom.indexOf(panel), f"{title} ({count:,})" if count else title)

    def _make_room_for_notes(self) -> None:
        scene, side, _ = self.docks
        share = 32 if self.panels.scene.level.isHidden() else 42
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)  # So that its old limit is gone.
        if scene.height() < (height := min(self._window.height() * share // 100, self.panels.scene.maximumHeight())):
            self._window.resizeDocks(
                [scene, side], [height, scene.height() + side.height() - height], Qt.Orientation.Vertical
            )

    def show_level(self) -> None:
        """Makes room for its classes, and says if it could not all be read."""
        self._make_room_for_notes()
        groups = self.panels.gaps.groups
        # These two have one remedy for the whole project.
        if self.panels.banner.isHidden() and (
            urgent := next((each for each in groups if each.gap.code in ("lfs-pointer", "no-oodle")), None)
        ):
            self.panels.banner.tell(
                "warning", urgent.gap.text, ("Show the gaps", partial(self.bring_forward, self.panels.gaps))
            )

    def run_audit(self) -> None:
        self.bring_forward(self.panels.audit)
        self.panels.audit.tree.setFocus()
        self.panels.audit_model.run()
        self._give_the_bottom(30)

    def _give_the_bottom(self, percent: int) -> None:
        bottom, height = (
            self.docks[-1],
            self._window.height() * (percent if self.timeline_dock.isHidden() else 16) // 100,
        )
        if bottom.height() < height:
            self.bottom.updateGeometry()
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)  # So that its old limit is gone.
            self._window.resizeDocks([bottom], [height], Qt.Orientation.Vertical)

    @cached_property
    def comparison(self) -> CompareDialog:
        dialog = CompareDialog(self.panels.editor.session, self._window, self.panels.views.width())
        dialog.move(self.panels.views.mapToGlobal(QPoint()))  # Clear of the sliders.
        return dialog

    def compare(self) -> None:
        self.bring_forward(self.panels.rules)
        self.comparison.show()

    def show_timeline(self) -> None:
        if self.timeline_dock.isHidden():
            self.timeline_dock.toggleViewAction().trigger()

    def _make_room_for(self, dock: QDockWidget, wanted: bool = True) -> None:
        if not (wanted and dock.isHidden()):
            return
        *side, bottom = self.docks
        if self._window.height() < _ROOMY_HEIGHT and dock in (bottom, self.timeline_dock):
            (self.timeline_dock if dock is bottom else bottom).hide()
        elif self._window.width() < _ROOMY_WIDTH and dock in (*side, self.edit_dock):
            for rival in side if dock is self.edit_dock else [self.edit_dock]:
                rival.hide()

    def _select_the_focus(self, editing: bool) -> None:
        session = self.panels.editor.session
        if editing and session.display.selection is None and session.state.focus:
            session.display.select(Name(session.state.focus.part.actor))

    def _give_back_room(self, editing: bool) -> None:
        if not editing and self._window.width() < _ROOMY_WIDTH:
            for dock in self.docks[:-1]:
                dock.show()
            self._window.resizeDocks(self.docks[:1], [_SIDE_WIDTH], Qt.Orientation.Horizontal)

    def _make_room_for_timeline(self, shown: bool) -> None:
        height = self._window.height()
        if height < _ROOMY_HEIGHT and not shown:
            self.docks[-1].show()
        if shown:
            self._window.resizeDocks(
                [self.docks[-1], self.timeline_dock], [height * 14 // 100, height * 25 // 100], Qt.Orientation.Vertical
            )
        else:
            self._window.resizeDocks([self.docks[-1]], [height * 22 // 100], Qt.Orientation.Vertical)

    def bring_forward(self, panel: QWidget) -> None:
        for dock, tabs in product((*self.docks, self.edit_dock), self.tabs.values()):
            if dock.isAncestorOf(tabs) and tabs.indexOf(panel) >= 0:
                self._make_room_for(dock)
                dock.show()
                tabs.setCurrentWidget(panel)
                if tabs is self.bottom:
                    self.bottom.fold(False)

    def go_to(self, panel: QWidget) -> None:
        self.bring_forward(panel)
        keyboard_focus.enter(panel)

    def _areas(self) -> list[QWidget]:
        views = (self.panels.views.player, self.panels.views.observer)
        return [
            *views,
            self.panels.why,
            *self.docks,
            self.timeline_dock,
            self.edit_dock,
            self.panels.banner,
            self.panels.console,
        ]

    def go_round(self, step: int) -> None:
        keyboard_focus.go_round(self._areas(), step)

    def order_tab_stops(self) -> None:
        """Area by area, each tab bar before its pages."""
        stops = [stop for area in self._areas() for stop in sorted(keyboard_focus.tab_stops(area), key=_is_a_page)]
        for first, second in pairwise(stops):
            QWidget.setTabOrder(first, second)

    def reset(self) -> None:
        scene, side, bottom = self.docks
        for dock in self.docks:
            self._make_room_for(dock)
            dock.show()
        self.timeline_dock.hide()
        self.bottom.fold(True)
        height = self._window.height()
        self._window.resizeDocks([scene], [_SIDE_WIDTH], Qt.Orientation.Horizontal)
        self._window.resizeDocks(
            [scene, side, bottom], [290, height - 380, height * 22 // 100], Qt.Orientation.Vertical
        )
        self.panels.views.set_mode("Both")
        self.panels.views.setSizes([1000, 1000])
