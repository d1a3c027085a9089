"""The menus."""

import math
import sys
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QActionGroup, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox

from aimscope.bundled import DEFAULT_SCENE, bundled_scenes
from aimscope.editing.gizmo import SNAPS
from aimscope.editing.operations import NEW_SHAPES
from aimscope_app.model.preferences import Preferences
from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import caption
from aimscope_app.viewport.views import MODES
from aimscope_app.window.controls_sheet import ControlsSheet
from aimscope_app.window.documents import Documents
from aimscope_app.window.save_check import ask_to_save_check
from aimscope_app.window.theme import DEFAULT_THEME, THEME_KEY, THEMES, apply_theme
from aimscope_app.window.workspace import Workspace

_DRAW_DISTANCES_CM = {"25 m": 2500.0, "50 m": 5000.0, "100 m": 10_000.0, "200 m": 20_000.0, "Unlimited": math.inf}
MANUAL = Path(sys.prefix).parent / "manual" / "index.html"
"""Where the download for Windows has it."""
_GRIDS_CM = {f"{step} cm": float(step) for step in (1, 5, 10, 50, 100)}
_FOR_THE_SELECTION = (
    ("Inspect", "Frame selection", "Bring the player to the selection"),
    ("Duplicate", "Delete", "Drop to the floor", "Snap to the grid", "Make interactable"),
    ("Hide selection", "Isolate selection"),
)
_FOR_THE_VIEW = ("Show all", "Top view", "Paste actors or a pose", "Copy the view as BugItGo")


class Menus:
    """`actions` holds each command by its text, without the mnemonic."""

    def __init__(
        self,
        window: QMainWindow,
        session: Session,
        workspace: Workspace,
        preferences: Preferences,
        documents: Documents,
    ) -> None:
        self._window, self._session, self._workspace, self._preferences = window, session, workspace, preferences
        self._documents = documents
        self.actions: dict[str, QAction] = {}
        self._file_menu(window.menuBar().addMenu("&File"))
        self._edit_menu(window.menuBar().addMenu("&Edit"))
        self._view_menu(window.menuBar().addMenu("&View"))
        self._game_menu(window.menuBar().addMenu("&Game"))
        self._analyse_menu(window.menuBar().addMenu("&Analyse"))
        self._timeline_menu(window.menuBar().addMenu("&Timeline"))
        scenes = window.menuBar().addMenu("&Scenes")
        for name in sorted(bundled_scenes(), key=lambda name: name != DEFAULT_SCENE):
            self._add(scenes, name.replace("-", " ").capitalize(), partial(documents.open, bundled_scenes()[name]))
        help_menu = window.menuBar().addMenu("&Help")
        self._add(help_menu, "&Controls", self._show_controls, "F1")
        if MANUAL.is_file():
            self._add(help_menu, "&Manual", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(MANUAL)))
        self._add(help_menu, "&About Aimscope", self._show_about)
        self._context_menu()
        always = (
            "New",
            "Open",
            "Open a content folder",
            "Quit",
            "Controls",
            "Manual",
            "About Aimscope",
            *THEMES,
            *(action.iconText() for action in scenes.actions()),
        )
        for name, action in self.actions.items():
            if name not in always:
                action.setEnabled(False)
                session.opened.connect(partial(action.setEnabled, True))

    def _add(self, menu: QMenu, text: str, run: Callable[[], object], shortcut: str = "") -> QAction:
        action = menu.addAction(text)
        action.setShortcut(QKeySequence(shortcut))
        action.setToolTip(f"{action.iconText()} ({shortcut})" if shortcut else action.iconText())
        action.triggered.connect(self._workspace.panels.inspector.commit)
        action.triggered.connect(lambda: run())
        self.actions[action.iconText()] = action
        return action

    def _add_switch(self, menu: QMenu, text: str, run: Callable[[bool], object], shortcut: str = "") -> QAction:
        action: QAction = self._add(menu, text, lambda: run(action.isChecked()), shortcut)
        action.setCheckable(True)
        return action

    def _add_choice(
        self, menu: QMenu, key: str, choices: Collection[str], default: str, run: Callable[[str], object]
    ) -> None:
        """One of several, remembered under `key`."""

        def choose(choice: str) -> None:
            self._preferences.store(key, choice)
            run(choice)

        group, chosen = QActionGroup(menu), self._preferences.choice(key, choices, default)
        for choice in choices:
            group.addAction(self._add(menu, choice, partial(choose, choice))).setCheckable(True)
        self.actions[chosen].setChecked(True)
        run(chosen)

    def _file_menu(self, menu: QMenu) -> None:
        self._add(menu, "N&ew", self._documents.new, "Ctrl+N")
        self._add(menu, "&Open...", self._documents.ask_for_scene, "Ctrl+O")
        self.recent = menu.addMenu("Open &recent")
        self.recent_projects = menu.addMenu("Recent &projects")
        for recent, listed in (
            (self.recent, self._preferences.recent_files),
            (self.recent_projects, self._preferences.recent_projects),
        ):
            recent.aboutToShow.connect(partial(self._fill_recent, recent, listed))
        self._add(menu, "Open a content &folder...", self._documents.ask_for_folder)
        self._add(menu, "Open a lo&g...", self._documents.ask_for_log)
        self._add(menu, "&Import...", self._documents.editing.ask_for_import)
        self._add(menu, "Add a &mesh folder...", self._documents.editing.ask_for_mesh_folder)
        self._add(menu, "&Save", self._documents.save, "Ctrl+S")
        self._add(menu, "Save &as...", partial(self._documents.save, ask=True), "Ctrl+Shift+S")
        self._add(menu, "Re&load", self._documents.reload, "F5")
        menu.addSeparator()
        self._add(menu, "Save as chec&k...", partial(ask_to_save_check, self._window, self._workspace), "Ctrl+K")
        self._add(menu, "E&xport a repro...", self._export)
        self._add(menu, "Save a scree&nshot...", self._documents.screenshots.save, "F9")
        self._add(menu, "&Copy a screenshot", self._documents.screenshots.copy, "Shift+F9")
        menu.addSeparator()
        self._add(menu, "&Quit", self._window.close, "Ctrl+Q")

    def _edit_menu(self, menu: QMenu) -> None:
        workspace, editing, handles = self._workspace, self._documents.editing, self._workspace.panels.views.handles
        history = workspace.panels.editor.history
        self._add(menu, "&Undo", history.undo, "Ctrl+Z")
        self._add(menu, "&Redo", history.redo, "Ctrl+Y")
        menu.addSeparator()
        self._add(menu, "&Paste actors or a pose", editing.paste, "Ctrl+V")
        self._add(menu, "&Copy the view as BugItGo", editing.poses.copy_for_the_game, "Ctrl+Shift+C")
        self._add(menu, "Copy the camera for the &editor", editing.poses.copy_for_the_editor)
        menu.addSeparator()
        additions = menu.addMenu("&Add")
        for form in NEW_SHAPES:
            self._add(additions, form.capitalize(), partial(editing.add, form))
        self._add(menu, "I&nspect", partial(workspace.bring_forward, workspace.panels.inspector))
        self._add(menu, "&Duplicate", editing.duplicate, "Ctrl+D")
        self._add(menu, "De&lete", editing.delete, "Del")
        self._add(menu, "Drop to the &floor", editing.drop_to_the_floor, "End")
        self._add(menu, "&Snap to the grid", editing.snap_to_the_grid, "Ctrl+End")
        self._add_choice(
            menu.addMenu("&Grid"),
            "edit/grid",
            _GRIDS_CM,
            "5 cm",
            lambda choice: handles.set("grid_cm", _GRIDS_CM[choice]),
        )
        self._add(menu, "Make &interactable", editing.make_interactable, "Ctrl+I")
        self._add(menu, "&Open the scene on this view", editing.start_from_this_view)
        self._add(menu, "&Keep these tunables and rules in the scene", editing.keep_settings)
        self._add(
            menu, "&Bring the player to the selection", workspace.panels.views.bring_player_to_selection, "Ctrl+F"
        )
        menu.addSeparator()
        shown = self.actions["Edit"] = workspace.edit_dock.toggleViewAction()
        shown.setShortcut(QKeySequence("Ctrl+E"))
        menu.addAction(shown)
        modes = QActionGroup(menu)
        for mode in SNAPS:
            modes.addAction(self._add(menu, mode, partial(handles.set, "mode", mode))).setCheckable(True)
        handles.changed.connect(lambda: self.actions[handles.mode].setChecked(True))
        snap = self._add_switch(menu, "Snap", partial(handles.set, "snaps"))
        snap.setChecked(handles.snaps)
        snap.setToolTip(
            "Moves along the lines of Edit > Grid, and in steps of {Rotate:g}° and {Scale:g}.".format_map(SNAPS)
        )
        part = self._add_switch(menu, "Part", partial(handles.set, "moves_primitive"))
        part.setToolTip("The gizmo takes the selected primitive, not its whole actor.")
        workspace.gizmo_bar.addActions([*modes.actions(), snap, part])

    def _view_menu(self, menu: QMenu) -> None:
        session, views, outliner = self._session, self._workspace.panels.views, self._workspace.panels.outliner
        modes = QActionGroup(menu)
        for mode in MODES:
            modes.addAction(self._add(menu, mode, partial(views.set_mode, mode))).setCheckable(True)
        views.mode_changed.connect(lambda mode: self.actions[mode].setChecked(True))
        self._add(menu, "&Swap player and observer", views.swap, "F8")
        follow = self._add_switch(menu, "Observer follows &player", views.follow_player, "Shift+F")
        self._add(menu, "T&op view", views.look_from_above, "Alt+J")
        views.observer_rig.changed.connect(lambda: follow.setChecked(views.observer_rig.follows))
        menu.addSeparator()
        collision = self._add_switch(
            menu, "Show &collision", lambda on: session.display.set_layers(collision=on), "Alt+C"
        )
        bounds = self._add_switch(menu, "Show &bounds", lambda on: session.display.set_layers(bounds=on), "Alt+B")
        session.display.layers_changed.connect(lambda: collision.setChecked(session.display.layers.collision))
        session.display.layers_changed.connect(lambda: bounds.setChecked(session.display.layers.bounds))
        self._add_choice(
            menu.addMenu("&Draw distance"),
            "view/drawDistance",
            _DRAW_DISTANCES_CM,
            "50 m",
            lambda choice: session.display.set_draw_distance(_DRAW_DISTANCES_CM[choice]),
        )
        menu.addSeparator()
        self._add(menu, "&Frame selection", views.frame_selection, "F")
        self._add(menu, "&Hide selection", outliner.hide_selection, "H")
        self._add(menu, "&Isolate selection", outliner.isolate_selection, "Shift+H")
        self._add(menu, "Show &all", outliner.show_all, "Ctrl+H")
        menu.addSeparator()
        menu.addActions([dock.toggleViewAction() for dock in self._workspace.docks])
        self._panels_menu(menu.addMenu("&Go to panel"))
        self._add(menu, "&Next area", partial(self._workspace.go_round, 1), "F6")
        self._add(menu, "Pre&vious area", partial(self._workspace.go_round, -1), "Shift+F6")
        self._add(menu, "&Reset layout", self._workspace.reset)
        self._add_choice(menu.addMenu("&Theme"), THEME_KEY, THEMES, DEFAULT_THEME, apply_theme)

    def _panels_menu(self, menu: QMenu) -> None:
        for name in ("side", "bottom", "edit"):
            tabs = self._workspace.tabs[name]
            for index in range(tabs.count()):
                # Not among `actions`, where "Player" is the view.
                menu.addAction(tabs.tabText(index), partial(self._workspace.go_to, tabs.widget(index) or tabs))
            menu.addSeparator()

    def _game_menu(self, menu: QMenu) -> None:
        session, views = self._session, self._workspace.panels.views
        play = self._add_switch(menu, "&Play", views.play, "Alt+P")
        views.player.navigator.playing_changed.connect(play.setChecked)
        self._add(menu, "&Restart", session.restart, "Ctrl+R")
        self._add(menu, "Show or hide the old &bug", lambda: session.old_bugs.show(not session.old_bugs.is_shown), "B")
        game_log = self._workspace.panels.game_log
        follow = self._add_switch(menu, "&Follow the game", self._follow_the_game)
        game_log.changed.connect(lambda: follow.setChecked(game_log.follows))
        self._add(menu, "&Console", self._workspace.panels.console.setFocus, "`")
        self._add(menu, "Reset to &today's game", lambda: session.change(session.state.settings.today))

    def _analyse_menu(self, menu: QMenu) -> None:
        session, workspace = self._session, self._workspace
        reach_map = self._add_switch(menu, "&Reach map", lambda on: session.display.set_layers(reach_map=on), "R")
        session.display.layers_changed.connect(lambda: reach_map.setChecked(session.display.layers.reach_map))
        focus_map = self._add_switch(menu, "Focus &map", lambda on: session.display.set_layers(focus_map=on), "M")
        session.display.layers_changed.connect(lambda: focus_map.setChecked(session.display.layers.focus_map))
        self._add(menu, "&Compare settings...", workspace.compare)
        self._add(menu, "&Audit the scene", workspace.run_audit, "F7")

    def _timeline_menu(self, menu: QMenu) -> None:
        playback, workspace = self._session.playback, self._workspace
        shown = self.actions["Timeline"] = workspace.timeline_dock.toggleViewAction()
        shown.setShortcut(QKeySequence("T"))
        menu.addAction(shown)
        pause = self._add_switch(menu, "&Pause", playback.set_paused, "P")
        steps = [
            self._add(menu, "P&revious change", partial(playback.jump_to_focus_change, -1), "["),
            self._add(menu, "Tick &back", partial(playback.step, -1), ","),
            self._add(menu, "Tick &on", partial(playback.step, 1), "."),
            self._add(menu, "&Next change", partial(playback.jump_to_focus_change, 1), "]"),
        ]
        ways_back = [
            self._add(menu, "Go &live", playback.go_live, "L"),
            self._add(menu, "&Fly on from here", playback.take_over),
        ]
        ways_back[1].setToolTip("Goes live from this moment, and drops what was recorded after it.")
        workspace.panels.timeline.add_buttons([[pause], steps, ways_back, [self.actions["Save as check"]]])
        for action in (pause, *steps):
            action.triggered.connect(workspace.show_timeline)

        def show_state() -> None:
            pause.setChecked(playback.paused)
            for action in ways_back:
                action.setEnabled(not playback.is_live)

        self._session.state_changed.connect(show_state)

    def _export(self) -> None:
        from aimscope_app.window.export_repro import ask_to_export  # It needs the analyses, which are slow to import.

        ask_to_export(self._window, self._workspace)

    def _follow_the_game(self, follows: bool) -> None:
        panels = self._workspace.panels
        self._workspace.bring_forward(panels.spots)
        panels.game_log.follow(follows)
        if follows and not panels.game_log.follows:
            panels.banner.tell("news", "This scene has no project whose logs could be watched. Open a log first.")

    def _context_menu(self) -> None:
        self.context = menu = QMenu(self._window)
        for_the_selection = [self.actions[name] for group in _FOR_THE_SELECTION for name in group]
        for group in (*_FOR_THE_SELECTION, _FOR_THE_VIEW):
            menu.addActions([self.actions[name] for name in group])
            menu.addSeparator()
        display, panels = self._session.display, self._workspace.panels

        def enable(enabled: bool) -> None:
            for action in for_the_selection:
                action.setEnabled(enabled)

        menu.aboutToShow.connect(lambda: enable(display.selection is not None))
        menu.aboutToHide.connect(lambda: enable(True))
        for source in (panels.views.player, panels.views.observer, panels.outliner):
            source.menu_wanted.connect(menu.popup)

    def _fill_recent(self, menu: QMenu, listed: Callable[[], list[str]]) -> None:
        menu.clear()
        for file in listed():
            menu.addAction(caption(file), partial(self._documents.open, Path(file)))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    def _show_controls(self) -> None:
        (self._window.findChild(ControlsSheet) or ControlsSheet(self.actions.values(), self._window)).show()

    def _show_about(self) -> None:
        from importlib.metadata import version  # Slow to import.

        text = f"Aimscope {version('aimscope')}\nWhy did the game pick that object, and what do I change?"
        QMessageBox.about(self._window, "About Aimscope", text)
