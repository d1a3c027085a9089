"""Which tab each panel has, and what brings it up."""

from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise

from PySide6.QtCore import QObject, QPoint, QSize, Signal
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QToolBar, QVBoxLayout, QWidget

from aimscope.analysis.advice.edit import Edit
from aimscope.analysis.audit.findings import Finding
from aimscope.editing.class_setup import Kind
from aimscope.scene.actors import Name
from aimscope_app.model.app_model import AppModel
from aimscope_app.panels.analysis.compare_dialog import CompareDialog
from aimscope_app.window import keyboard_focus
from aimscope_app.window.answer_area import AnswerArea
from aimscope_app.window.frame import Frame
from aimscope_app.window.panel_set import PanelSet
from aimscope_app.window.panel_tabs import Page, PanelTabs
from aimscope_app.window.room import Layout

_GAPS_OF_THE_WHOLE_PROJECT = ("lfs-pointer", "no-oodle")
"""Each of these has one remedy for the whole project, so the banner tells of it."""
_MESSAGE_MS = 6000


def _each_by_itself(*pages: Page) -> dict[str, list[Page]]:
    return {page.title: [page] for page in pages}


def _drawer_groups(panels: PanelSet) -> dict[str, list[Page]]:
    """Returns the tabs under the views, each with its pages."""
    return {
        "Findings": [
            Page("Audit", "Audit", panels.audit),
            Page("Game log", "BugIt spots", panels.spots),
            Page("Gaps", "Not read", panels.gaps, is_empty=True),
            Page("Problems", "File mistakes", panels.problems, is_empty=True),
        ],
        "Targeting": [
            Page("Candidates", "Candidates", panels.candidates),
            Page("Events", "Presses", panels.events),
            Page("Log", "Debug output", panels.log, is_empty=True),
        ],
        "Content": [
            Page("Browser", "Content browser", panels.browser),
            Page("Classes", "Classes", panels.level, is_empty=True),
            Page("Definitions", "Definitions", panels.definitions, is_empty=True),
        ],
        "Checks": [Page("Checks", "Checks", panels.checks, is_empty=True)],
        "Timeline": [Page("Timeline", "Timeline", panels.timeline)],
    }


class Workspace(QObject):
    """The tabs that hold the panels: the drawer under the views, the side tabs, and the Edit panels below those."""

    changed = Signal()
    """Another part of the window, or another page of the drawer, is on show."""

    def __init__(self, window: QMainWindow, model: AppModel) -> None:
        super().__init__(window)
        self._window = window
        self._model = model
        self._audit_news: str | None = None
        panels = PanelSet(model)
        self.panels = panels
        self.answer_area = AnswerArea(panels, model.session.display)
        self.pages = QStackedWidget()
        """The views are its first page. Any other takes the place of all but the banner."""
        self.stage = self._make_stage()
        self.pages.addWidget(self.stage)
        self.drawer = PanelTabs(_drawer_groups(panels), self, can_fold=True)
        side = _each_by_itself(
            Page("Outliner", "Outliner", panels.outliner),
            Page("Draw", "Draw", panels.draw),
            Page("Rules", "Rules", panels.rules),
            Page("Player", "Inventory", panels.player, is_empty=True),
        )
        edit = _each_by_itself(
            Page("Inspector", "Inspector", panels.inspector),
            Page("Setup", "Set up", panels.setup, is_empty=True),
            Page("Import", "Import", panels.imports, is_empty=True),
            Page("Changes", "Changes", panels.changes, is_empty=True),
        )
        self.tabs = {"side": PanelTabs(side, self), "edit": PanelTabs(edit, self), "bottom": self.drawer}
        """By the names under which their current pages are stored."""
        self.gizmo_bar = QToolBar(iconSize=QSize(16, 16))
        self._side_column = self.tabs["side"].in_a_column()
        self._edit_column = self.tabs["edit"].in_a_column(self.gizmo_bar)
        self.frame = Frame(
            banner=panels.banner,
            pages=self.pages,
            answer=self.answer_area,
            drawer=self.drawer,
            notes=panels.scene,
            side_tabs=self._side_column,
            edit=self._edit_column,
        )
        window.setCentralWidget(self.frame)
        self.bring_forward(panels.draw)
        self.drawer.changed.connect(self.changed)
        self._follow_the_panels()
        self._follow_the_counts()

    def _make_stage(self) -> QWidget:
        """Returns the page of the views, over which a notice lies while no scene is open."""
        stage = QWidget()
        column = QVBoxLayout(stage)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.panels.views)
        self.panels.waiting.cover(self.panels.views)
        return stage

    def put_over_the_views(self, bar: QWidget) -> None:
        """Gives a bar the top of the views' page, whenever it is visible."""
        column = self.stage.layout()
        assert isinstance(column, QVBoxLayout)
        column.setSpacing(0)
        column.insertWidget(0, bar)
        column.setStretchFactor(self.panels.views, 1)

    def _tell_what_a_change_did(self, news: str, findings: list[Finding]) -> None:
        """Says in the banner what the audit found after a change, with a way to the first new finding."""
        banner = self.panels.banner
        if banner.full_text == self._audit_news:  # It is about an earlier state.
            banner.hide()
        self._audit_news = news

        def show() -> None:
            self.bring_forward(self.panels.audit)
            self.panels.audit.choose(findings[0])

        if news:
            banner.tell("warning" if findings else "news", news, ("Show me", show) if findings else None)

    def _follow_the_panels(self) -> None:
        """Connects what the panels ask of the layout."""
        panels = self.panels
        self._model.audit.followed.connect(self._tell_what_a_change_did)
        panels.cards.lie_over(panels.views.player)
        panels.views.mode_changed.connect(lambda: panels.cards.lie_over(panels.views.leading))
        panels.imports.inspect_wanted.connect(lambda: self.bring_forward(panels.inspector))
        panels.inspector.set_up_wanted.connect(lambda: panels.setup.begin(Kind.DOOR))
        panels.audit.applied.connect(self._show_changes_of)
        self._model.class_setup.began.connect(lambda: self.bring_forward(panels.setup))
        self._model.class_setup.changed.connect(self._show_the_gizmo)
        self._model.class_setup.ended.connect(self._leave_setup)
        self.changed.connect(self._end_a_hidden_setup)
        self.tabs["edit"].changed.connect(self._end_a_hidden_setup)
        panels.scene.classes_wanted.connect(lambda: self.bring_forward(panels.level))
        panels.changes.copied.connect(lambda news: self._window.statusBar().showMessage(news, _MESSAGE_MS))
        panels.draw.debug.clicked.connect(lambda on: self.bring_forward(panels.log if on else panels.candidates))

    def _show_changes_of(self, edit: Edit) -> None:
        self.bring_forward(self.panels.changes)
        self.panels.changes.select_rows_of(edit)

    def _leave_setup(self) -> None:
        edit = self.tabs["edit"]
        if edit.shows(self.panels.setup):
            edit.show_page(edit.pages[0])

    def _end_a_hidden_setup(self) -> None:
        """Ends a set-up whose tab has gone, since its trial pose would then pass for the level's own."""
        if not (self.frame.chosen.is_editing and self.tabs["edit"].shows(self.panels.setup)):
            self._model.class_setup.end()

    def _show_the_gizmo(self) -> None:
        """Shows the gizmo while the Edit panels are shown, but not during a set-up, which has a drag of its own."""
        self.panels.views.handles.set("shown", self.frame.chosen.is_editing and not self._model.class_setup.actor)

    def _follow_the_counts(self) -> None:
        """Keeps the counts in the tabs up to date, and takes away the tabs of panels that are empty."""
        panels = self.panels
        model = self._model
        for panel in (panels.gaps, panels.imports, panels.changes, panels.player):
            panel.counted.connect(partial(self._count, panel))

        def count_content() -> None:
            self._count(panels.problems, len(model.content.findings))
            self._describe(panels.definitions, is_empty=not model.content.listings)

        def count_findings() -> None:
            result = model.audit.result
            self._describe(panels.audit, len(result.open_findings) if result else 0, is_empty=False)

        model.content.changed.connect(count_content)
        model.audit.changed.connect(count_findings)
        model.session.opened.connect(count_findings)
        model.session.checks_changed.connect(lambda: self._count(panels.checks, len(model.session.loaded.checks)))
        panels.draw.debug.toggled.connect(lambda on: self._describe(panels.log, is_empty=not on))
        panels.level.counted.connect(lambda summary: self._describe(panels.level, is_empty=not summary))

    def _find(self, panel: QWidget) -> tuple[PanelTabs, Page]:
        for tabs in self.tabs.values():
            if page := tabs.page_of(panel):
                return tabs, page
        raise ValueError(f"{panel} has no tab.")

    def _describe(self, panel: QWidget, count: int = 0, *, is_empty: bool) -> None:
        tabs, page = self._find(panel)
        tabs.describe(page, count, is_empty=is_empty)

    def _count(self, panel: QWidget, count: int) -> None:
        self._describe(panel, count, is_empty=not count)

    def choose(self, layout: Layout) -> None:
        """Lays the window out as given."""
        self.frame.chosen = layout
        self.frame.arrange()
        self._show_the_gizmo()
        self.changed.emit()

    def switch(self, part: str, is_on: bool) -> None:
        """Shows or hides a part of the window, which is named by its field in Layout."""
        if getattr(self.frame.chosen, part) != is_on:
            self.choose(replace(self.frame.chosen, **{part: is_on}))

    def edit(self, is_editing: bool) -> None:
        """Shows or hides the Edit panels. If nothing is selected as they open, the actor that has the focus is."""
        self.switch("is_editing", is_editing)
        session = self._model.session
        if is_editing and session.display.selection is None and session.state.focus:
            session.display.select(Name(session.state.focus.part.actor))

    def bring_forward(self, panel: QWidget) -> None:
        """Makes a panel's page the current one, and shows its tabs. The keyboard focus stays where it is."""
        tabs, page = self._find(panel)
        tabs.show_page(page)
        if tabs is self.tabs["edit"]:
            self.switch("is_editing", True)
        elif tabs is self.tabs["side"]:
            self.switch("shows_side_tabs", True)
            if self._side_column.isHidden():  # The window is too low for both.
                self.switch("is_editing", False)

    def show_in_the_drawer(self, panel: QWidget, is_wanted: bool) -> None:
        """Brings a panel of the drawer forward, or with False folds the drawer."""
        if is_wanted:
            self.bring_forward(panel)
        else:
            self.drawer.fold(True)

    def go_to(self, panel: QWidget) -> None:
        """Brings a panel forward, and gives the keyboard focus to its first control."""
        self.bring_forward(panel)
        keyboard_focus.enter(panel)

    def show_level(self) -> None:
        """Turns the side tabs to the Outliner. If the banner is free, it warns of a gap in the whole project."""
        side, outliner = self._find(self.panels.outliner)
        side.show_page(outliner)
        banner = self.panels.banner
        urgent = [group.gap for group in self.panels.gaps.groups if group.gap.code in _GAPS_OF_THE_WHOLE_PROJECT]
        if urgent and banner.isHidden():
            banner.tell("warning", urgent[0].text, ("Show the gaps", partial(self.bring_forward, self.panels.gaps)))

    def run_audit(self) -> None:
        """Starts an audit, and brings up its findings."""
        self.bring_forward(self.panels.audit)
        self.panels.audit.tree.setFocus()
        self._model.audit.run()

    def show_game_log(self) -> None:
        """Brings up the spots of the game's log."""
        self.bring_forward(self.panels.spots)

    def show_timeline(self) -> None:
        """Brings up the timeline."""
        self.bring_forward(self.panels.timeline)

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
        """Shows both views, the notes and the side tabs at their default sizes, with the drawer folded."""
        self.drawer.fold(True)
        self.choose(Layout())
        self.panels.views.set_mode("Both")
        self.panels.views.setSizes([1000, 1000])  # Equal halves.

    def _areas(self) -> list[QWidget]:
        """Returns the areas of the window in the order in which F6 and Tab reach them."""
        panels = self.panels
        middle = (panels.views.player, panels.views.observer, panels.views.plan, panels.why)
        side = (panels.scene, self._side_column, self._edit_column)
        return [*middle, *side, self.drawer.bar, self.drawer.stack, panels.banner, panels.console]

    def go_round(self, step: int) -> None:
        """Moves the keyboard focus to the next area of the window, or with -1 to the one before."""
        keyboard_focus.go_round(self._areas(), step)

    def order_tab_stops(self) -> None:
        """Makes Tab go through the window area by area, and reach each row of tabs before its pages."""
        areas = self._areas()
        of_the_window = keyboard_focus.tab_stops(areas[0].window())
        stops = []
        for area in areas:
            stops += sorted(keyboard_focus.tab_stops(area, of_the_window), key=keyboard_focus.is_in_a_page)
        for first, second in pairwise(stops):
            QWidget.setTabOrder(first, second)
