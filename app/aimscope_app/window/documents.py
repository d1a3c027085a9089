"""What the window opens, places into and saves. Unsaved placements are never dropped without a question."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, QPointF
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMessageBox

from aimscope.bundled import SCENE_SUFFIX, SCENES
from aimscope.checks.steps import REFRESH, Change
from aimscope.reading.diagnostics import InputError
from aimscope.scene.names import Name
from aimscope.scene.origin import Placement, placement
from aimscope.timeline.recording import camera_step
from aimscope_app.model.loading import Loaded, Loader, SceneSource
from aimscope_app.model.preferences import Preferences
from aimscope_app.model.session import Session
from aimscope_app.viewport.view import View
from aimscope_app.window.saving import ANSWER, choose_destination, save_scene
from aimscope_app.window.screenshots import Screenshots
from aimscope_app.window.status_bar import StatusBar
from aimscope_app.window.workspace import Workspace


class Documents(QObject):
    def __init__(
        self, window: QMainWindow, session: Session, workspace: Workspace, status: StatusBar, preferences: Preferences
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._workspace = window, session, workspace
        self._status, self._preferences = status, preferences
        self.screenshots = Screenshots(window, session, workspace, preferences)
        self._once_open: Callable[[], None] | None = None
        self._loader = Loader(self)
        self._loader.loaded.connect(self._show_scene)
        self._loader.failed.connect(self._show_failure)
        session.checks_changed.connect(self._name_the_file)
        workspace.definitions.place_wanted.connect(self._place_at_the_crosshair)

    def open(self, source: SceneSource) -> None:
        """A scene, a definition, a content folder or a screenshot. What cannot be read leaves the open scene alone."""
        if isinstance(source, tuple):
            self._open_scene(source)
        elif (path := Path(source)).is_dir() and isinstance(source, Path):
            self._workspace.content.load_folder(path)
            self._workspace.bring_forward(self._workspace.definitions)
        elif path.suffix.casefold() == ".png":
            try:
                self.screenshots.return_to(path, self._open_scene)
            except InputError as error:
                self._show_failure(str(error))
        else:
            self._open_scene(source)

    def ask_for_scene(self) -> None:
        folder = next((str(Path(file).parent) for file in self._preferences.recent_files()), "")
        kinds = f"Scenes (*{SCENE_SUFFIX});;Definitions (*.json);;Screenshots (*.png);;All files (*)"
        if file := QFileDialog.getOpenFileName(self._window, "Open", folder, kinds)[0]:
            self.open(Path(file))

    def ask_for_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Browse a content folder"):
            self.open(Path(folder))

    def reload(self) -> None:
        self._reopen(self._session.loaded.origin.placements)

    def _open_scene(self, source: SceneSource, then: Callable[[], None] | None = None) -> None:
        if self.may_discard():
            self._once_open = then
            self._status.set_busy(
                f"Opening {source[0].path.name if isinstance(source, tuple) else Path(source).name}..."
            )
            self._loader.load(source)

    def _show_scene(self, loaded: Loaded) -> None:
        workspace = self._workspace
        self._status.set_busy(None)
        self._session.open(loaded)
        if loaded.warnings:
            workspace.banner.tell("warning", "\n".join(map(str, loaded.warnings)))
        else:
            workspace.banner.hide()
        if self._once_open:
            self._once_open()
        elif loaded.origin.text is not None:
            workspace.bring_forward(workspace.definitions)
            workspace.definitions.reveal(loaded.simulation.scene.name)

    def _show_failure(self, message: str) -> None:
        self._status.set_busy(None)
        self._workspace.banner.tell("error", message)

    def _name_the_file(self) -> None:
        origin = self._session.loaded.origin
        self._window.setWindowTitle(f"{origin.path.name}[*] - Aimscope")
        self._window.setWindowModified(bool(origin.placements))
        if origin.path.parent != SCENES and origin.text is None:
            self._preferences.note_recent_file(origin.path)

    def _place_at_the_crosshair(self, name: str) -> None:
        view = self._workspace.views.leading
        self.place(name, view, QPointF(view.rect().center()))

    def place(self, name: str, view: View, position: QPointF) -> None:
        session = self._session
        if session.is_open and not self._status.is_busy and (listing := self._workspace.content.find(name)):
            placed = placement(session.world.scene, name, listing.library, view.surface_at(position))
            self._reopen((*session.loaded.origin.placements, placed), Name(placed.actor["id"]))

    def undo_placing(self) -> None:
        if placements := self._session.loaded.origin.placements:
            self._reopen(placements[:-1])

    def _reopen(self, placements: tuple[Placement, ...], select: Name | None = None) -> None:
        """The changed scene starts a new run, with the cameras and the settings where they were."""
        session, views = self._session, self._workspace.views
        view, own = session.state.view, session.world.scene.settings.values
        changes = {name: value for name, value in session.state.settings.values.items() if value != own[name]}
        observer = None if views.observer_rig.follows else views.observer.camera().pose

        def carry_on() -> None:
            session.apply(Change(changes), camera_step(view), REFRESH)
            session.select(select)
            if observer:
                views.observer_rig.move_to(observer)

        self._once_open = carry_on
        self._status.set_busy("Reading the scene again...")
        self._loader.load(replace(session.loaded.origin, placements=placements))

    def save(self) -> bool:
        try:
            destination = choose_destination(self._session, self._window)
            return destination is not None and save_scene(self._session, self._window, destination)
        except InputError as error:
            self._show_failure(str(error))
            return False

    def may_discard(self) -> bool:
        if not (self._session.is_open and self._session.loaded.origin.placements):
            return True
        answers = ANSWER.Save | ANSWER.Discard | ANSWER.Cancel
        answer = QMessageBox.question(
            self._window, "Aimscope", "Save what you have placed in this scene?", answers, ANSWER.Save
        )
        return self.save() if answer == ANSWER.Save else answer == ANSWER.Discard
