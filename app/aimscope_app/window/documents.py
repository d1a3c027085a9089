"""What the window opens, reloads and saves. Unsaved edits are never dropped without a question."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMessageBox

from aimscope.bundled import SCENE_SUFFIX, SCENES
from aimscope.editing.new_scenes import new_scene
from aimscope.file_formats import UNREAL_SUFFIXES, SceneText, is_project
from aimscope.progress import Progress
from aimscope.reading.diagnostics import InputError
from aimscope.reading.files import read_text
from aimscope.unreal.game_log import LOG_SUFFIXES
from aimscope.unreal.importer import IMPORTABLE_SUFFIXES
from aimscope.unreal.mounts import find_descriptor
from aimscope_app.model.file_watcher import FileWatcher
from aimscope_app.model.folders import folder_warnings
from aimscope_app.model.jobs import Cancelled, Job
from aimscope_app.model.loader import Loaded, SceneSource, Update, prepare, read_again
from aimscope_app.model.preferences import Preferences
from aimscope_app.model.recovery import LostWork, Recovery
from aimscope_app.window.edit_commands import EditCommands
from aimscope_app.window.locate_files import BrokenScene
from aimscope_app.window.map_picker import MapPicker, ProjectMaps
from aimscope_app.window.progress_dialog import wait_over
from aimscope_app.window.save_scene import ANSWER, belongs_to_aimscope, choose_destination, save_scene
from aimscope_app.window.screenshots import Screenshots
from aimscope_app.window.status_bar import StatusBar
from aimscope_app.window.workspace import Workspace

_TRY_AGAIN_MS = 100
_CHANGED_ELSEWHERE = (
    "The scene has changed on disk. Your unsaved edits are kept, and saving will ask before it replaces the file."
)


def _read_anew(loaded: Loaded, source: SceneSource, progress: Progress) -> Update:
    """The open scene's file, and every file that it names."""
    origin = source if isinstance(source, SceneText) else SceneText(loaded.path, read_text(loaded.path))
    project = loaded.simulation.scene.project
    return read_again(
        loaded, origin, origin.document().root(), [origin.path, *([project.root] if project else [])], progress
    )


class Documents(QObject):
    """Opens, follows and saves the window's scene."""

    failed = Signal(str)

    def __init__(self, window: QMainWindow, workspace: Workspace, status: StatusBar, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._workspace, self._status, self._preferences = window, workspace, status, preferences
        self._editor, self._session = workspace.panels.editor, workspace.panels.editor.session
        self.screenshots = Screenshots(window, self._session, workspace, preferences)
        self.editing = EditCommands(window, workspace)
        self.recovery = Recovery(self._session, self._editor, preferences.folder / "recovery")
        self._folder_warnings = folder_warnings(preferences.file)
        if self._folder_warnings:  # Now, since they may explain a long wait.
            workspace.panels.banner.tell("warning", "\n".join(self._folder_warnings))
        self._once_open: Callable[[], None] | None = None
        self._source: SceneSource | None = None
        self._reloading, self._value_when_asked = False, self._editor.value
        self._text_when_asked: str | None = None
        self._loader = Job(self)
        self._loader.finished.connect(self._show_scene)
        self._loader.failed.connect(self._show_why_it_did_not_open)
        self._loader.busy_changed.connect(lambda is_busy: None if is_busy else status.set_busy(None))
        self._loader.busy_changed.connect(workspace.panels.waiting.set_busy)
        workspace.panels.spots.log_wanted.connect(self.ask_for_log)
        status.cancel.clicked.connect(self._loader.cancel)
        self._editor.wait = partial(wait_over, window)
        self.watcher = FileWatcher(self._session)
        self.watcher.scene_changed.connect(self._follow_the_file)
        self.watcher.content_changed.connect(self._note_changed_files)
        self._changed_files: set[Path] = set()
        self._loader.progressed.connect(status.set_progress)
        workspace.panels.scene.level.map_wanted.connect(self.pick_map)
        self._editor.changed.connect(self._name_the_file)
        self._editor.refused.connect(lambda message: workspace.panels.banner.tell("error", message))
        self._editor.history.indexChanged.connect(workspace.panels.banner.hide_error)

    def open(self, source: SceneSource) -> None:
        """Any file or folder that Aimscope knows. What cannot be read leaves the open scene alone."""
        if not isinstance(source, Path | str):
            self._open_scene(source)
        elif is_project(path := Path(source)):
            self.pick_map(path)
        elif path.is_dir() and isinstance(source, Path):
            self._workspace.panels.content.load_folder(path)
            self._workspace.bring_forward(self._workspace.panels.definitions)
        elif path.suffix.casefold() in IMPORTABLE_SUFFIXES:
            self.editing.import_file(path)
        elif path.suffix.casefold() in LOG_SUFFIXES:
            self._open_log(path)
            if not self._session.is_open and (project := find_descriptor(path.parent)):
                self.pick_map(project)
        elif path.suffix.casefold() == ".png":
            try:
                self.screenshots.return_to(path, self._open_scene)
            except InputError as error:
                self._show_failure(str(error))
        else:
            self._open_scene(source)

    def pick_map(self, project: Path) -> None:
        try:
            maps = self._editor.run_blocking("Looking for maps", lambda _: ProjectMaps.of(project))
        except Cancelled:
            return
        except InputError as error:
            self._show_failure(str(error))
            return
        self._preferences.note_recent_project(maps.descriptor)
        picker = MapPicker(self._window, maps)
        picker.chosen.connect(self._open_scene)
        picker.open()

    def new(self) -> None:
        self._open_scene(new_scene(Path.home(), with_floor=True))

    def ask_for_scene(self) -> None:
        folder = next((str(Path(file).parent) for file in self._preferences.recent_files()), "")
        unreal = " ".join(f"*{suffix}" for suffix in UNREAL_SUFFIXES)
        kinds = f"Levels, projects and scenes ({unreal} *{SCENE_SUFFIX})"
        kinds += ";;The game's logs (*.log);;Definitions (*.json);;Screenshots (*.png);;All files (*)"
        if file := QFileDialog.getOpenFileName(self._window, "Open", folder, kinds)[0]:
            self.open(Path(file))

    def ask_for_log(self) -> None:
        project, kinds = self._workspace.panels.game_log.project, "Logs (*.log *.txt);;All files (*)"
        folder = str(project / "Saved" / "Logs") if project else ""
        if file := QFileDialog.getOpenFileName(self._window, "Open a log", folder, kinds)[0]:
            self._open_log(Path(file))

    def _open_log(self, path: Path) -> None:
        self._workspace.bring_forward(self._workspace.panels.spots)
        self._workspace.panels.game_log.open(path)

    def ask_for_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Browse a content folder"):
            self.open(Path(folder))

    def reload(self) -> None:
        loaded = self._session.loaded
        self._open_scene(loaded.origin if self._editor.text_on_disk is None else loaded.path, reloading=True)

    def _must_wait(self, again: Callable[[], None]) -> bool:
        """While an edit is being worked out, nothing else may replace the scene."""
        if self._editor.is_held:
            QTimer.singleShot(_TRY_AGAIN_MS, self, again)
        return self._editor.is_held

    def _follow_the_file(self) -> None:
        if self._must_wait(self._follow_the_file):
            return
        if self._editor.text_on_disk is None or (self._status.is_busy and not self._reloading):
            return
        with suppress(InputError):
            if read_text(self._session.loaded.path) == self._editor.text_on_disk:
                self._workspace.panels.banner.hide_error()
                return
        if self._editor.is_modified:
            self._workspace.panels.banner.tell("warning", _CHANGED_ELSEWHERE, ("Reload", self.reload))
        else:
            self.reload()

    def _note_changed_files(self, paths: set[Path]) -> None:
        is_waiting, self._changed_files = bool(self._changed_files), self._changed_files | paths
        if not is_waiting:
            self._follow_the_content()

    def _follow_the_content(self) -> None:
        if not self._must_wait(self._follow_the_content):
            changed, self._changed_files = self._changed_files, set()
            if changed and self._editor.go_to(self._editor.value, changed=changed):
                self._workspace.panels.banner.hide_error()

    def _open_scene(
        self, source: SceneSource, then: Callable[[], None] | None = None, *, reloading: bool = False
    ) -> None:
        if self.may_discard():
            self._once_open, self._reloading, self._value_when_asked = then, reloading, self._editor.value
            self._text_when_asked, self._source = self._editor.text_on_disk, source
            self._status.set_busy(f"Opening {Path(source).name if isinstance(source, Path | str) else 'the scene'}...")
            self._loader.start(
                partial(_read_anew, self._session.loaded, source) if reloading else partial(prepare, source, None)
            )

    def _show_scene(self, opened: Loaded | Update) -> None:
        workspace, loaded = self._workspace, opened.loaded if isinstance(opened, Update) else opened
        if self._must_wait(partial(self._show_scene, opened)):
            return
        if self._editor.text_on_disk != self._text_when_asked and loaded.path == self._session.loaded.path:
            return  # It was saved while it loaded, so what was read is older than what is open.
        if self._editor.value is not self._value_when_asked and not self.may_discard():  # Edited while it loaded.
            return
        self._editor.begin(opened)
        warnings, self._folder_warnings = [*self._folder_warnings, *map(str, loaded.warnings)], []
        if warnings:
            workspace.panels.banner.tell("warning", "\n".join(warnings))
        else:
            workspace.panels.banner.hide()
        scene = self._session.world.scene
        if self._once_open:
            self._once_open()
        elif scene.level and not isinstance(opened, Update):
            workspace.show_level()
        elif not loaded.origin.on_disk and not scene.level and any(actor.definition for actor in scene.actors):
            workspace.bring_forward(workspace.panels.definitions)
            workspace.panels.definitions.reveal(scene.name)
        if scene.level and not loaded.origin.on_disk:
            self._preferences.note_recent_file(scene.level.path)
        if scene.project and scene.project.descriptor and not belongs_to_aimscope(scene.project.root):
            self._preferences.note_recent_project(scene.project.descriptor)

    def _show_failure(self, message: str) -> None:
        self._workspace.panels.banner.tell("error", message)
        self.failed.emit(message)

    def _show_why_it_did_not_open(self, message: str) -> None:
        if broken := BrokenScene.of(self._source):
            self._workspace.panels.banner.tell(
                "error", broken.message, ("Locate...", partial(self._locate, broken)), message
            )
        else:
            self._show_failure(message)

    def _locate(self, broken: BrokenScene) -> None:
        folder = QFileDialog.getExistingDirectory(
            self._window, "A folder that holds them", str(broken.origin.path.parent)
        )
        try:
            mended = self._editor.run_blocking("Looking", lambda _: broken.mended(Path(folder))) if folder else None
            on_disk = read_text(broken.origin.path)
        except Cancelled:
            mended = None
        except InputError as error:
            self._show_failure(str(error))
            return
        if mended:
            self._open_scene(mended, partial(self._note_mended, on_disk))
        else:
            self._show_why_it_did_not_open("")

    def _note_mended(self, on_disk: str) -> None:
        self._editor.note_on_disk(on_disk)
        self._editor.changed.emit()
        self._workspace.panels.banner.tell("news", "The files were found. Save the scene to keep their new paths.")

    def _name_the_file(self) -> None:
        path = self._session.loaded.path
        level = self._session.world.scene.level if self._editor.text_on_disk is None else None
        self._window.setWindowTitle(f"{f'New scene on {level.path.name}' if level else path.name}[*] - Aimscope")
        self._window.setWindowModified(self._editor.is_modified)
        if path.parent != SCENES and self._editor.text_on_disk is not None:
            self._preferences.note_recent_file(path)

    def save(self, *, ask: bool = False) -> bool:
        self._workspace.panels.banner.hide_news()
        try:
            with self._editor.held():
                destination = choose_destination(self._editor, self._window, ask=ask)
                return destination is not None and save_scene(self._editor, self._window, destination)
        except InputError as error:
            self._show_failure(str(error))
            return False

    def may_discard(self) -> bool:
        if not self._editor.is_modified:
            return True
        answers = ANSWER.Save | ANSWER.Discard | ANSWER.Cancel
        answer = QMessageBox.question(
            self._window, "Aimscope", "Save your changes to this scene?", answers, ANSWER.Save
        )
        return self.save() if answer == ANSWER.Save else answer == ANSWER.Discard

    def offer_recovery(self) -> None:
        if work := next(self.recovery.lost_work(), None):
            question = "Aimscope did not close properly, and kept your unsaved changes to a scene. Restore them?"
            answer = QMessageBox.question(
                self._window, "Aimscope", question, ANSWER.Yes | ANSWER.Discard | ANSWER.Cancel, ANSWER.Yes
            )
            if answer == ANSWER.Yes:
                self._open_scene(work.origin, lambda: self._restore(work))
            elif answer == ANSWER.Discard:
                work.discard()

    def _restore(self, work: LostWork) -> None:
        self._session.note_checks(work.path, self._session.loaded.checks)
        self._editor.note_on_disk(work.text_on_disk)
        if self._editor.edit("Restoring unsaved changes", work.value, note=False):
            self._editor.changed.emit()  # Also where it equals the scene as opened, and so was no edit.
            work.discard()
