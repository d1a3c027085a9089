"""The menus, and the action of every command."""

import math
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QActionGroup, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox, QWidget

from aimscope import __version__
from aimscope.bundled import DEFAULT_SCENE, bundled_scenes
from aimscope.editing.class_setup import Kind
from aimscope.editing.gizmo import SNAPS
from aimscope.editing.operations import NEW_SHAPES
from aimscope_app.model.app_model import AppModel
from aimscope_app.model.operations import Operation
from aimscope_app.panels.widgets import caption, label
from aimscope_app.window.controls_sheet import ControlsSheet
from aimscope_app.window.documents import Documents
from aimscope_app.window.save_check import ask_to_save_check
from aimscope_app.window.search_box import SearchBox
from aimscope_app.window.theme import DEFAULT_THEME, THEME_KEY, apply_theme
from aimscope_app.window.workspace import Workspace

MANUAL = Path(sys.prefix).parent / "manual" / "index.html"
"""Where the download for Windows has it."""

# The choices of each group by the keys of their actions. A choice is also its action's text, and what is stored.
_VIEW_MODES = {"view.player": "Player", "view.observer": "Observer", "view.both": "Both", "view.plan": "Plan"}
_GIZMO_MODES = {"gizmo.move": "Move", "gizmo.rotate": "Rotate", "gizmo.scale": "Scale"}
_THEMES = {"theme.system": "System", "theme.light": "Light", "theme.dark": "Dark"}
_GRID_STEPS_CM = {f"{step} cm": float(step) for step in (1, 5, 10, 50, 100)}
_GRIDS = {f"grid.{step:.0f}": choice for choice, step in _GRID_STEPS_CM.items()}
_DRAW_DISTANCES_CM = {"25 m": 2500.0, "50 m": 5000.0, "100 m": 10_000.0, "200 m": 20_000.0, "Unlimited": math.inf}
_DRAW_DISTANCES = {f"draw_distance.{distance:.0f}": choice for choice, distance in _DRAW_DISTANCES_CM.items()}

_NEED_NO_SCENE = ("file.new", "file.open", "file.project", "file.open_folder", "file.quit", "view.search")
_GROUPS_THAT_NEED_NO_SCENE = ("help.", "panel.", "scene.", "theme.")
_CONTEXT_FOR_THE_SELECTION = (
    ("edit.inspect", "view.frame_selection", "edit.bring_player"),
    ("edit.duplicate", "edit.delete", "edit.drop_to_floor", "edit.snap_to_grid", "edit.make_interactable"),
    ("edit.set_up_door", "edit.set_up_drawer", "edit.set_up_pickup"),
    ("view.hide_selection", "view.isolate_selection"),
)
_CONTEXT_FOR_THE_VIEW = ("view.show_all", "view.top", "edit.paste", "edit.copy_for_game")


class Menus:
    """The menu bar and the context menu."""

    def __init__(self, window: QMainWindow, model: AppModel, workspace: Workspace, documents: Documents) -> None:
        self._window = window
        self._model = model
        self._session = model.session
        self._workspace = workspace
        self._panels = workspace.panels
        self._documents = documents
        self.actions: dict[str, QAction] = {}
        """Each command by a key such as "file.save", which stays the same when its text or its menu changes."""
        self.search = SearchBox(window, model, workspace, self.actions)
        self.search.views_wanted.connect(documents.project.leave)
        bar = window.menuBar()
        self._fill_file_menu(bar.addMenu("&File"))
        self._fill_edit_menu(bar.addMenu("&Edit"))
        self._fill_view_menu(bar.addMenu("&View"))
        self._fill_game_menu(bar.addMenu("&Game"))
        self._fill_analyse_menu(bar.addMenu("&Analyse"))
        self._fill_timeline_menu(bar.addMenu("&Timeline"))
        self._fill_scenes_menu(bar.addMenu("&Scenes"))
        self._fill_help_menu(bar.addMenu("&Help"))
        self._version = label(f"Aimscope {__version__}", "quiet")
        self._version.setContentsMargins(0, 0, 8, 0)
        bar.setCornerWidget(self._version)
        self.context = QMenu(window)
        self._fill_context_menu(self.context)
        self._enable_while_a_scene_is_shown()

    def _register(self, key: str, action: QAction) -> None:
        assert key not in self.actions, key
        self.actions[key] = action

    def _add(self, menu: QMenu, key: str, text: str, run: Callable[[], object], shortcut: str = "") -> QAction:
        """Adds a command to a menu, and returns its action. What is typed in the inspector is applied before `run`."""
        action = menu.addAction(text)
        action.setShortcut(QKeySequence(shortcut))
        action.setToolTip(f"{action.iconText()} ({shortcut})" if shortcut else action.iconText())
        action.triggered.connect(self._panels.inspector.commit)
        action.triggered.connect(lambda: run())
        self._register(key, action)
        return action

    def _add_queued(self, menu: QMenu, key: str, text: str, start: Callable[[], Operation], shortcut: str = "") -> None:
        """Adds a command that submits to the queue the operation that `start` returns."""
        self._add(menu, key, text, lambda: self._model.operations.submit(start()), shortcut)

    def _add_switch(
        self, menu: QMenu, key: str, text: str, run: Callable[[bool], object], shortcut: str = ""
    ) -> QAction:
        """Adds a command that is ticked or not, and returns its action. `run` is called with its new state."""
        action: QAction = self._add(menu, key, text, lambda: run(action.isChecked()), shortcut)
        action.setCheckable(True)
        return action

    def _add_layer_switch(self, menu: QMenu, layer: str, text: str, shortcut: str) -> None:
        """Adds the switch "layer.NAME", which sets and follows one of the display's layers."""
        display = self._session.display
        switch = self._add_switch(menu, f"layer.{layer}", text, lambda on: display.set_layers(**{layer: on}), shortcut)
        display.layers_changed.connect(lambda: switch.setChecked(getattr(display.layers, layer)))

    def _add_part_switch(self, menu: QMenu, key: str, text: str, part: str) -> None:
        """Adds a switch that shows and hides a part of the window, which is named by its field in Layout."""
        workspace = self._workspace
        switch = self._add_switch(menu, key, text, partial(workspace.switch, part))
        self._tick_while(switch, lambda: getattr(workspace.frame.chosen, part))

    def _add_drawer_switch(self, menu: QMenu, key: str, text: str, panel: QWidget, shortcut: str) -> None:
        """Adds a switch that opens the drawer on a panel, and folds it again."""
        workspace = self._workspace
        switch = self._add_switch(menu, key, text, partial(workspace.show_in_the_drawer, panel), shortcut)
        self._tick_while(switch, partial(workspace.drawer.shows, panel))

    def _tick_while(self, switch: QAction, is_shown: Callable[[], bool]) -> None:
        switch.setChecked(is_shown())
        self._workspace.changed.connect(lambda: switch.setChecked(is_shown()))

    def _add_choices(self, menu: QMenu, choices: Mapping[str, str], run: Callable[[str], object]) -> dict[str, QAction]:
        """Adds commands of which one at a time is ticked, and returns their actions by choice."""
        group = QActionGroup(menu)
        actions = {}
        for key, choice in choices.items():
            action = self._add(menu, key, choice, partial(run, choice))
            action.setCheckable(True)
            group.addAction(action)
            actions[choice] = action
        return actions

    def _add_remembered_choices(
        self, menu: QMenu, preference: str, choices: Mapping[str, str], default: str, run: Callable[[str], object]
    ) -> None:
        """Adds choices whose last is stored under `preference`, and calls `run` at once with the stored one."""
        preferences = self._model.preferences

        def choose(choice: str) -> None:
            preferences.store(preference, choice)
            run(choice)

        actions = self._add_choices(menu, choices, choose)
        chosen = preferences.choice(preference, actions, default)
        actions[chosen].setChecked(True)
        run(chosen)

    def _fill_file_menu(self, menu: QMenu) -> None:
        """Adds the commands that open, import, save and export."""
        documents = self._documents
        preferences = self._model.preferences
        self._add(menu, "file.new", "N&ew", documents.new, "Ctrl+N")
        self._add(menu, "file.open", "&Open...", documents.ask_for_scene, "Ctrl+O")
        self.recent = self._add_recent_menu(menu, "Open &recent", preferences.recent_files)
        self.recent_projects = self._add_recent_menu(menu, "Recent &projects", preferences.recent_projects)
        self._add(menu, "file.project", "Pro&ject page", documents.project.show_again, "Ctrl+Home")
        self._add(menu, "file.open_folder", "Open a content &folder...", documents.ask_for_folder)
        self._add(menu, "file.open_log", "Open a lo&g...", documents.ask_for_log)
        self._add_queued(menu, "file.import", "&Import...", documents.editing.ask_for_import)
        self._add_queued(menu, "file.add_mesh_folder", "Add a &mesh folder...", documents.editing.ask_for_mesh_folder)
        self._add_queued(menu, "file.save", "&Save", documents.save, "Ctrl+S")
        self._add_queued(menu, "file.save_as", "Save &as...", partial(documents.save, ask=True), "Ctrl+Shift+S")
        self._add_queued(menu, "file.reload", "Re&load", self._model.opener.reload, "F5")
        menu.addSeparator()
        self._add_queued(menu, "file.save_check", "Save as chec&k...", self._save_check, "Ctrl+K")
        self._add_queued(menu, "file.export_repro", "E&xport a repro...", self._export)
        self._add_queued(menu, "file.save_screenshot", "Save a scree&nshot...", documents.screenshots.save, "F9")
        self._add_queued(menu, "file.copy_screenshot", "&Copy a screenshot", documents.screenshots.copy, "Shift+F9")
        menu.addSeparator()
        self._add(menu, "file.quit", "&Quit", self._window.close, "Ctrl+Q")

    def _add_recent_menu(self, menu: QMenu, title: str, listed: Callable[[], list[str]]) -> QMenu:
        """Adds and returns a submenu that offers the files that `listed` returns each time it is shown."""
        submenu = menu.addMenu(title)

        def fill() -> None:
            submenu.clear()
            for file in listed():
                submenu.addAction(caption(file), partial(self._documents.open, Path(file)))
            if submenu.isEmpty():
                submenu.addAction("None yet").setEnabled(False)

        submenu.aboutToShow.connect(fill)
        return submenu

    async def _save_check(self) -> None:
        ask_to_save_check(self._window, self._model, self._workspace)

    async def _export(self) -> None:
        from aimscope_app.window.export_repro import ask_to_export  # It needs the analyses, which are slow to import.

        ask_to_export(self._window, self._model, self._workspace)

    def _fill_edit_menu(self, menu: QMenu) -> None:
        """Adds undo, the clipboard, the edits of the selection and of the scene, and the gizmo's options."""
        editing = self._documents.editing
        views = self._panels.views
        self._add_queued(menu, "edit.undo", "&Undo", self._model.editor.undo, "Ctrl+Z")
        self._add_queued(menu, "edit.redo", "&Redo", self._model.editor.redo, "Ctrl+Y")
        menu.addSeparator()
        poses = editing.poses
        self._add_queued(menu, "edit.paste", "&Paste actors or a pose", editing.paste, "Ctrl+V")
        self._add(menu, "edit.copy_for_game", "&Copy the view as BugItGo", poses.copy_for_the_game, "Ctrl+Shift+C")
        self._add(menu, "edit.copy_for_editor", "Copy the camera for the &editor", poses.copy_for_the_editor)
        menu.addSeparator()
        additions = menu.addMenu("&Add")
        for form in NEW_SHAPES:
            self._add_queued(additions, f"add.{form}", form.capitalize(), partial(editing.add, form))
        self._add(menu, "edit.inspect", "I&nspect", partial(self._workspace.bring_forward, self._panels.inspector))
        self._add_queued(menu, "edit.duplicate", "&Duplicate", editing.duplicate, "Ctrl+D")
        self._add_queued(menu, "edit.delete", "De&lete", editing.delete, "Del")
        self._add_queued(menu, "edit.drop_to_floor", "Drop to the &floor", editing.drop_to_the_floor, "End")
        self._add_queued(menu, "edit.snap_to_grid", "&Snap to the grid", editing.snap_to_the_grid, "Ctrl+End")
        self._add_remembered_choices(menu.addMenu("&Grid"), "edit/grid", _GRIDS, "5 cm", self._set_grid)
        self._add_queued(menu, "edit.make_interactable", "Make &interactable", editing.make_interactable, "Ctrl+I")
        for kind in Kind:
            begin = partial(self._panels.setup.begin, kind)
            self._add(menu, f"edit.set_up_{kind.noun}", f"Set up as a {kind.noun}...", begin)
        self._add_queued(menu, "edit.start_from_view", "&Open the scene on this view", editing.start_from_this_view)
        self._add_queued(
            menu, "edit.keep_settings", "&Keep these tunables and rules in the scene", editing.keep_settings
        )
        self._add_queued(
            menu, "edit.bring_player", "&Bring the player to the selection", views.bring_player_to_selection, "Ctrl+F"
        )
        menu.addSeparator()
        edit = self._add_switch(menu, "dock.edit", "Edit", self._workspace.edit, "Ctrl+E")
        self._tick_while(edit, lambda: self._workspace.frame.chosen.is_editing)
        self._add_gizmo_options(menu)

    def _set_grid(self, choice: str) -> None:
        self._panels.views.handles.set("grid_cm", _GRID_STEPS_CM[choice])

    def _add_gizmo_options(self, menu: QMenu) -> None:
        """Adds the gizmo's modes and switches to a menu, and to the bar above the Edit panels."""
        handles = self._panels.views.handles
        modes = self._add_choices(menu, _GIZMO_MODES, partial(handles.set, "mode"))
        handles.changed.connect(lambda: modes[handles.mode].setChecked(True))
        snap = self._add_switch(menu, "gizmo.snap", "Snap", partial(handles.set, "snaps"))
        snap.setChecked(handles.snaps)
        steps = f"{SNAPS['Rotate']:g}° and {SNAPS['Scale']:g}"
        snap.setToolTip(f"Moves along the lines of Edit > Grid, and in steps of {steps}.")
        primitive = self._add_switch(menu, "gizmo.primitive", "Part", partial(handles.set, "moves_primitive"))
        primitive.setToolTip("The gizmo takes the selected primitive, not its whole actor.")
        self._workspace.gizmo_bar.addActions([*modes.values(), snap, primitive])

    def _fill_view_menu(self, menu: QMenu) -> None:
        """Adds the commands for the cameras, for what is drawn, and for the layout."""
        workspace = self._workspace
        views = self._panels.views
        outliner = self._panels.outliner
        self._add(menu, "view.search", "Search...", self.search.open, "Ctrl+P")
        self._add_drawer_switch(menu, "dock.browser", "Content browser", self._panels.browser, "Ctrl+Space")
        menu.addSeparator()
        modes = self._add_choices(menu, _VIEW_MODES, views.set_mode)
        modes["Plan"].setShortcut(QKeySequence("Alt+L"))
        modes["Plan"].setToolTip("The plan of the level (Alt+L)")
        views.mode_changed.connect(lambda mode: modes[mode].setChecked(True))
        self._add(menu, "view.swap", "&Swap player and observer", views.swap, "F8")
        follow = self._add_switch(menu, "view.follow", "Observer follows &player", views.follow_player, "Shift+F")
        views.observer_rig.changed.connect(lambda: follow.setChecked(views.observer_rig.follows))
        self._add(menu, "view.top", "T&op view", views.look_from_above, "Alt+J")
        menu.addSeparator()
        self._add_layer_switch(menu, "materials", "Show &materials", "Alt+M")
        self._add_layer_switch(menu, "collision", "Show &collision", "Alt+C")
        self._add_layer_switch(menu, "bounds", "Show &bounds", "Alt+B")
        distances = menu.addMenu("&Draw distance")
        self._add_remembered_choices(distances, "view/drawDistance", _DRAW_DISTANCES, "50 m", self._set_draw_distance)
        menu.addSeparator()
        self._add(menu, "view.frame_selection", "&Frame selection", views.frame_selection, "F")
        self._add(menu, "view.hide_selection", "&Hide selection", outliner.hide_selection, "H")
        self._add(menu, "view.isolate_selection", "&Isolate selection", outliner.isolate_selection, "Shift+H")
        self._add(menu, "view.show_all", "Show &all", outliner.show_all, "Ctrl+H")
        menu.addSeparator()
        self._add_part_switch(menu, "dock.notes", "Scene notes", "shows_notes")
        self._add_part_switch(menu, "dock.side", "Side tabs", "shows_side_tabs")
        self._fill_panels_menu(menu.addMenu("&Go to panel"))
        self._add(menu, "view.next_area", "&Next area", partial(workspace.go_round, 1), "F6")
        self._add(menu, "view.previous_area", "Pre&vious area", partial(workspace.go_round, -1), "Shift+F6")
        self._add(menu, "view.reset_layout", "&Reset layout", workspace.reset)
        self._add_remembered_choices(menu.addMenu("&Theme"), THEME_KEY, _THEMES, DEFAULT_THEME, apply_theme)

    def _set_draw_distance(self, choice: str) -> None:
        self._session.display.set_draw_distance(_DRAW_DISTANCES_CM[choice])

    def _fill_panels_menu(self, menu: QMenu) -> None:
        for tabs in self._workspace.tabs.values():
            for page in tabs.pages:
                self._add(menu, f"panel.{page.key}", page.title, partial(self._workspace.go_to, page.panel))
            menu.addSeparator()

    def _fill_game_menu(self, menu: QMenu) -> None:
        """Adds the commands that play the game, change its rules, and follow the real game's log."""
        session = self._session
        views = self._panels.views
        game_log = self._model.game_log
        play = self._add_switch(menu, "game.play", "&Play", views.play, "Alt+P")
        views.player.navigator.playing_changed.connect(play.setChecked)
        self._add(menu, "game.restart", "&Restart", session.restart, "Ctrl+R")
        self._add(menu, "game.old_bug", "Show or hide the old &bug", self._model.old_bugs.toggle, "B")
        follow = self._add_switch(menu, "game.follow", "&Follow the game", self._follow_the_game)
        game_log.changed.connect(lambda: follow.setChecked(game_log.follows))
        self._add(menu, "game.console", "&Console", self._panels.console.setFocus, "`")
        self._add(menu, "game.reset", "Reset to &today's game", lambda: session.change(session.state.settings.today))

    def _follow_the_game(self, follows: bool) -> None:
        self._workspace.show_game_log()
        self._model.game_log.follow(follows)
        if follows and not self._model.game_log.follows:
            self._panels.banner.tell("news", "This scene has no project whose logs could be watched. Open a log first.")

    def _fill_analyse_menu(self, menu: QMenu) -> None:
        self._add_layer_switch(menu, "reach_map", "&Reach map", "R")
        self._add_layer_switch(menu, "focus_map", "Focus &map", "M")
        self._add(menu, "analyse.compare", "&Compare settings...", self._workspace.compare)
        self._add_queued(menu, "analyse.audit", "&Audit the scene", self._audit, "F7")

    async def _audit(self) -> None:
        self._workspace.run_audit()

    def _fill_timeline_menu(self, menu: QMenu) -> None:
        """Adds the commands that move through the recording, and gives the timeline its buttons."""
        playback = self._session.playback
        jump = playback.jump_to_focus_change
        self._add_drawer_switch(menu, "dock.timeline", "Timeline", self._panels.timeline, "T")
        pause = self._add_switch(menu, "timeline.pause", "&Pause", playback.set_paused, "P")
        steps = [
            self._add(menu, "timeline.previous_change", "P&revious change", partial(jump, -1), "["),
            self._add(menu, "timeline.tick_back", "Tick &back", partial(playback.step, -1), ","),
            self._add(menu, "timeline.tick_on", "Tick &on", partial(playback.step, 1), "."),
            self._add(menu, "timeline.next_change", "&Next change", partial(jump, 1), "]"),
        ]
        go_live = self._add(menu, "timeline.go_live", "Go &live", playback.go_live, "L")
        take_over = self._add(menu, "timeline.take_over", "&Fly on from here", playback.take_over)
        take_over.setToolTip("Goes live from this moment, and drops what was recorded after it.")
        self._panels.timeline.add_buttons([[pause], steps, [go_live, take_over], [self.actions["file.save_check"]]])
        for action in (pause, *steps):
            action.triggered.connect(self._workspace.show_timeline)

        def show_state() -> None:
            pause.setChecked(playback.paused)
            go_live.setEnabled(not playback.is_live)
            take_over.setEnabled(not playback.is_live)

        self._session.state_changed.connect(show_state)

    def _fill_scenes_menu(self, menu: QMenu) -> None:
        scenes = bundled_scenes()
        default_first = sorted(scenes, key=lambda name: name != DEFAULT_SCENE)
        for name in default_first:
            text = name.replace("-", " ").capitalize()
            self._add(menu, f"scene.{name}", text, partial(self._documents.open, scenes[name]))

    def _fill_help_menu(self, menu: QMenu) -> None:
        self._add(menu, "help.controls", "&Controls", self._show_controls, "F1")
        if MANUAL.is_file():
            self._add(menu, "help.manual", "&Manual", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(MANUAL)))
        self._add(menu, "help.about", "&About Aimscope", self._show_about)

    def _show_controls(self) -> None:
        sheet = self._window.findChild(ControlsSheet) or ControlsSheet(self.actions.values(), self._window)
        sheet.show()

    def _show_about(self) -> None:
        text = f"Aimscope {__version__}\nWhy did the game pick that object, and what do I change?"
        QMessageBox.about(self._window, "About Aimscope", text)

    def _fill_context_menu(self, menu: QMenu) -> None:
        """Fills the menu of a right click in a view or in the Outliner, from the actions of the other menus."""
        for group in (*_CONTEXT_FOR_THE_SELECTION, _CONTEXT_FOR_THE_VIEW):
            menu.addActions([self.actions[key] for key in group])
            menu.addSeparator()

        def enable_those_for_the_selection(enabled: bool) -> None:
            for group in _CONTEXT_FOR_THE_SELECTION:
                for key in group:
                    self.actions[key].setEnabled(enabled)

        menu.aboutToShow.connect(lambda: enable_those_for_the_selection(self._session.display.selection is not None))
        menu.aboutToHide.connect(lambda: enable_those_for_the_selection(True))
        for source in (self._panels.views.player, self._panels.views.observer, self._panels.outliner):
            source.menu_wanted.connect(menu.popup)

    def _enable_while_a_scene_is_shown(self) -> None:
        """Keeps each action that needs a scene disabled while none is open, or another page covers it."""
        needy = [
            action
            for key, action in self.actions.items()
            if key not in _NEED_NO_SCENE and not key.startswith(_GROUPS_THAT_NEED_NO_SCENE)
        ]
        disabled_by_a_page: list[QAction] = []

        def follow_the_page(index: int) -> None:
            if index:
                disabled_by_a_page[:] = [action for action in needy if action.isEnabled()]
            for action in disabled_by_a_page:
                action.setEnabled(not index)

        self._workspace.pages.currentChanged.connect(follow_the_page)
        for action in needy:
            action.setEnabled(False)
            self._session.opened.connect(partial(action.setEnabled, True))
