"""Where the views and panels stand in the window."""

from collections.abc import Mapping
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

from aimscope.scene.actors import Name
from aimscope_app.model.app_model import AppModel
from aimscope_app.panels.analysis.compare_dialog import CompareDialog
from aimscope_app.window import keyboard_focus
from aimscope_app.window.answer_area import AnswerArea
from aimscope_app.window.folding_tabs import FoldingTabs
from aimscope_app.window.panel_set import PanelSet

_AREA = Qt.DockWidgetArea
# In a window that is smaller than this, the Edit panels and the timeline take the place of other panels.
_ROOMY_WIDTH = 1150
_ROOMY_HEIGHT = 640
# Sizes in pixels.
_SIDE_WIDTH = 336
_LEAST_EDIT_WIDTH = 320
_NOTES_HEIGHT = 290
_HEIGHT_OF_NOTES_AND_BARS = 380
_GAME_LOG_HEIGHT = 260
# Heights in percent of the window's.
_NOTES_PERCENT = 32
_NOTES_WITH_LEVEL_PERCENT = 42
_BOTTOM_PERCENT = 22
_AUDIT_PERCENT = 30
_MOST_GAME_LOG_PERCENT = 42
_BOTTOM_BESIDE_TIMELINE_PERCENT = 14
_MOST_BOTTOM_BESIDE_TIMELINE_PERCENT = 16
_TIMELINE_PERCENT = 25

_GAPS_OF_THE_WHOLE_PROJECT = ("lfs-pointer", "no-oodle")
"""Each of these has one remedy for the whole project, so the banner tells of it."""
_MESSAGE_MS = 6000


def _filled(tabs: QTabWidget, pages: Mapping[str, QWidget]) -> QTabWidget:
    """Adds pages by their titles to a tab widget, and returns it."""
    # Tab stops at its bar. As the bar's stand-in it would be a second stop, out of turn.
    tabs.setFocusProxy(None)  # type: ignore[arg-type]
    tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    for title, page in pages.items():
        tabs.addTab(page, title)
    return tabs


def _is_a_page(stop: QWidget) -> bool:
    return not isinstance(stop, QTabBar)


def _apply_pending_layouts() -> None:
    """Lays out what is waiting for it, so that a dock's old limit is gone before the dock is resized."""
    QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


class Workspace:
    """The docks and tabs that hold the panels, and the rules by which they share a small window."""

    def __init__(self, window: QMainWindow, model: AppModel) -> None:
        self._window = window
        self._model = model
        self.panels = PanelSet(model)
        self.answer_area = AnswerArea(self.panels, window)
        self._fill_the_center()
        self.bottom = FoldingTabs()
        self.tabs = self._make_tabs()
        self.gizmo_bar = QToolBar(iconSize=QSize(16, 16))

        for corner in (Qt.Corner.TopRightCorner, Qt.Corner.BottomRightCorner):
            window.setCorner(corner, _AREA.RightDockWidgetArea)
        self._notes_dock = self._dock("scene", "Scene notes", self.panels.scene, _AREA.RightDockWidgetArea)
        self._side_dock = self._dock("side", "Side panels", self.tabs["side"], _AREA.RightDockWidgetArea)
        self._bottom_dock = self._dock("bottom", "Bottom panels", self.bottom, _AREA.BottomDockWidgetArea)
        self.docks = [self._notes_dock, self._side_dock, self._bottom_dock]
        """Those that are shown at first."""
        self.edit_dock = self._dock("edit", "Edit", self._make_edit_column(), _AREA.LeftDockWidgetArea)
        self.edit_dock.hide()
        self.timeline_dock = self._dock("timeline", "Timeline", self.panels.timeline, _AREA.BottomDockWidgetArea)
        window.splitDockWidget(self._bottom_dock, self.timeline_dock, Qt.Orientation.Vertical)
        self.timeline_dock.hide()
        self._follow_the_docks()
        self._follow_the_panels()

    def _fill_the_center(self) -> None:
        """Stacks the banner, the views and the answer in the middle of the window."""
        panels = self.panels
        center = QWidget()
        column = QVBoxLayout(center)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(panels.banner)
        column.addWidget(panels.views, 1)
        column.addWidget(self.answer_area)
        panels.waiting.cover(panels.views)
        self._window.setCentralWidget(center)

    def _make_tabs(self) -> dict[str, QTabWidget]:
        """Returns the three tab widgets with their panels, by the names under which their current tabs are stored."""
        panels = self.panels
        edit = {"Inspector": panels.inspector, "Import": panels.imports, "Changes": panels.changes}
        side = {
            "Draw": panels.draw,
            "Rules": panels.rules,
            "Outliner": panels.outliner,
            "Player": panels.player,
            "Definitions": panels.definitions,
        }
        bottom = {
            "Candidates": panels.candidates,
            "Events": panels.events,
            "Log": panels.log,
            "Game log": panels.spots,
            "Checks": panels.checks,
            "Audit": panels.audit,
            "Problems": panels.problems,
            "Gaps": panels.gaps,
        }
        return {
            "edit": _filled(QTabWidget(), edit),
            "side": _filled(QTabWidget(), side),
            "bottom": _filled(self.bottom, bottom),
        }

    def _make_edit_column(self) -> QWidget:
        widget = QWidget()
        column = QVBoxLayout(widget)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.gizmo_bar)
        column.addWidget(self.tabs["edit"])
        widget.setMinimumWidth(_LEAST_EDIT_WIDTH)
        return widget

    def _dock(self, name: str, title: str, content: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(title)
        dock.setObjectName(name)  # Stored layouts know it by this.
        dock.setWidget(content)
        dock.setTitleBarWidget(QWidget())
        self._window.addDockWidget(area, dock)
        return dock

    def _follow_the_docks(self) -> None:
        """Connects what happens when a dock is shown, hidden or unfolded."""
        self.bottom.unfolded.connect(lambda: self._give_the_bottom(_BOTTOM_PERCENT))
        self.edit_dock.visibilityChanged.connect(lambda shown: self.panels.views.handles.set("shown", shown))
        self.edit_dock.toggleViewAction().triggered.connect(self._give_back_room)
        self.edit_dock.toggleViewAction().triggered.connect(self._select_the_focus)
        self.timeline_dock.toggleViewAction().triggered.connect(self._make_room_for_timeline)
        for dock in (*self.docks, self.edit_dock, self.timeline_dock):
            # This comes before the dock is shown, which would stretch the window beyond the screen.
            dock.toggleViewAction().toggled.connect(partial(self._make_room_for, dock))

    def _follow_the_panels(self) -> None:
        """Connects what the panels ask of the layout, and the counts in the tabs' titles."""
        panels = self.panels
        content = self._model.content
        panels.cards.lie_over(panels.views.player)
        panels.views.mode_changed.connect(lambda: panels.cards.lie_over(panels.views.leading))
        panels.imports.inspect_wanted.connect(lambda: self.bring_forward(panels.inspector))
        panels.changes.copied.connect(lambda news: self._window.statusBar().showMessage(news, _MESSAGE_MS))
        panels.scene.wants_room.connect(self._make_room_for_notes, Qt.ConnectionType.QueuedConnection)
        panels.draw.debug.clicked.connect(lambda on: self.bring_forward(panels.log if on else panels.candidates))
        panels.gaps.counted.connect(partial(self._show_count, panels.gaps, "Gaps"))
        content.changed.connect(lambda: self._show_count(panels.problems, "Problems", len(content.findings)))

    def _show_count(self, panel: QWidget, title: str, count: int) -> None:
        self.bottom.setTabText(self.bottom.indexOf(panel), f"{title} ({count:,})" if count else title)

    def bring_forward(self, panel: QWidget) -> None:
        """Makes a panel's tab the current one, and shows and unfolds its dock. The keyboard focus stays where it is."""
        for dock, tabs in product((*self.docks, self.edit_dock), self.tabs.values()):
            if dock.isAncestorOf(tabs) and tabs.indexOf(panel) >= 0:
                self._make_room_for(dock)
                dock.show()
                tabs.setCurrentWidget(panel)
                if tabs is self.bottom:
                    self.bottom.fold(False)

    def go_to(self, panel: QWidget) -> None:
        """Brings a panel forward, and gives the keyboard focus to its first control."""
        self.bring_forward(panel)
        keyboard_focus.enter(panel)

    def show_level(self) -> None:
        """Makes room for the open level's classes. If the banner is free, it warns of a gap in the whole project."""
        self._make_room_for_notes()
        banner = self.panels.banner
        urgent = [group.gap for group in self.panels.gaps.groups if group.gap.code in _GAPS_OF_THE_WHOLE_PROJECT]
        if urgent and banner.isHidden():
            banner.tell("warning", urgent[0].text, ("Show the gaps", partial(self.bring_forward, self.panels.gaps)))

    def run_audit(self) -> None:
        """Starts an audit, and brings up the Audit tab with room for its findings."""
        self.bring_forward(self.panels.audit)
        self.panels.audit.tree.setFocus()
        self._model.audit.run()
        self._give_the_bottom(_AUDIT_PERCENT)

    def show_game_log(self) -> None:
        """Brings up the Game log tab, with room for its lists and the remarks below them."""
        self.bring_forward(self.panels.spots)
        self._give_the_bottom(min(100 * _GAME_LOG_HEIGHT // self._window.height(), _MOST_GAME_LOG_PERCENT))

    def show_timeline(self) -> None:
        """Shows the timeline, unless it is shown already."""
        if self.timeline_dock.isHidden():
            self.timeline_dock.toggleViewAction().trigger()

    @cached_property
    def comparison(self) -> CompareDialog:
        """Returns the Compare settings dialog, which is made when it is first asked for."""
        dialog = CompareDialog(self._model.session, self._window, self.panels.views.width())
        dialog.move(self.panels.views.mapToGlobal(QPoint()))  # Clear of the sliders.
        return dialog

    def compare(self) -> None:
        """Shows the Compare settings dialog, with the Rules tab beside it."""
        self.bring_forward(self.panels.rules)
        self.comparison.show()

    def reset(self) -> None:
        """Shows both views and the first docks at their default sizes, with the bottom folded and no timeline."""
        for dock in self.docks:
            self._make_room_for(dock)
            dock.show()
        self.timeline_dock.hide()
        self.bottom.fold(True)
        self._window.resizeDocks([self._notes_dock], [_SIDE_WIDTH], Qt.Orientation.Horizontal)
        self._set_heights(
            {
                self._notes_dock: _NOTES_HEIGHT,
                self._side_dock: self._window.height() - _HEIGHT_OF_NOTES_AND_BARS,
                self._bottom_dock: self._height_of(_BOTTOM_PERCENT),
            }
        )
        self.panels.views.set_mode("Both")
        self.panels.views.setSizes([1000, 1000])  # Equal halves.

    def _height_of(self, percent: int) -> int:
        return self._window.height() * percent // 100

    def _set_heights(self, heights: dict[QDockWidget, int]) -> None:
        self._window.resizeDocks(list(heights), list(heights.values()), Qt.Orientation.Vertical)

    def _make_room_for_notes(self) -> None:
        """Makes the scene's notes as tall as they need, up to their share, at the cost of the side panels."""
        notes = self._notes_dock
        side = self._side_dock
        percent = _NOTES_PERCENT if self.panels.scene.level.isHidden() else _NOTES_WITH_LEVEL_PERCENT
        _apply_pending_layouts()
        height = min(self._height_of(percent), self.panels.scene.maximumHeight())
        if notes.height() < height:
            self._set_heights({notes: height, side: notes.height() + side.height() - height})

    def _give_the_bottom(self, percent: int) -> None:
        """Makes the bottom panels at least this share of the window's height, or a smaller one beside the timeline."""
        height = self._height_of(percent if self.timeline_dock.isHidden() else _MOST_BOTTOM_BESIDE_TIMELINE_PERCENT)
        if self._bottom_dock.height() < height:
            self.bottom.updateGeometry()
            _apply_pending_layouts()
            self._set_heights({self._bottom_dock: height})

    def _make_room_for(self, dock: QDockWidget, is_wanted: bool = True) -> None:
        """Hides the docks that, in a small window, cannot be shown together with one that is about to be."""
        if not (is_wanted and dock.isHidden()):
            return
        is_low = self._window.height() < _ROOMY_HEIGHT
        is_narrow = self._window.width() < _ROOMY_WIDTH
        if is_low and dock is self._bottom_dock:
            self.timeline_dock.hide()
        elif is_low and dock is self.timeline_dock:
            self._bottom_dock.hide()
        elif is_narrow and dock is self.edit_dock:
            self._notes_dock.hide()
            self._side_dock.hide()
        elif is_narrow and dock in (self._notes_dock, self._side_dock):
            self.edit_dock.hide()

    def _give_back_room(self, is_editing: bool) -> None:
        """Shows the docks on the right again when the Edit panels close in a narrow window."""
        if not is_editing and self._window.width() < _ROOMY_WIDTH:
            self._notes_dock.show()
            self._side_dock.show()
            self._window.resizeDocks([self._notes_dock], [_SIDE_WIDTH], Qt.Orientation.Horizontal)

    def _make_room_for_timeline(self, is_shown: bool) -> None:
        """Shares the height between the bottom panels and the timeline, or gives it all back to the panels."""
        if is_shown:
            bottom = self._height_of(_BOTTOM_BESIDE_TIMELINE_PERCENT)
            self._set_heights({self._bottom_dock: bottom, self.timeline_dock: self._height_of(_TIMELINE_PERCENT)})
            return
        if self._window.height() < _ROOMY_HEIGHT:
            self._bottom_dock.show()
        self._set_heights({self._bottom_dock: self._height_of(_BOTTOM_PERCENT)})

    def _select_the_focus(self, is_editing: bool) -> None:
        """Selects the actor that has the focus when the Edit panels open with nothing selected."""
        session = self._model.session
        if is_editing and session.display.selection is None and session.state.focus:
            session.display.select(Name(session.state.focus.part.actor))

    def _areas(self) -> list[QWidget]:
        """Returns the areas of the window in the order in which F6 and Tab reach them."""
        panels = self.panels
        views = (panels.views.player, panels.views.observer)
        return [*views, panels.why, *self.docks, self.timeline_dock, self.edit_dock, panels.banner, panels.console]

    def go_round(self, step: int) -> None:
        """Moves the keyboard focus to the next area of the window, or with -1 to the one before."""
        keyboard_focus.go_round(self._areas(), step)

    def order_tab_stops(self) -> None:
        """Makes Tab go through the window area by area, and reach each tab bar before its pages."""
        stops = []
        for area in self._areas():
            stops += sorted(keyboard_focus.tab_stops(area), key=_is_a_page)
        for first, second in pairwise(stops):
            QWidget.setTabOrder(first, second)
