"""The File menu's commands for scenes, projects and logs: their dialogs, and what the window shows of the outcome."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMessageBox

from aimscope import __version__
from aimscope.analysis.log.reader import LOG_SUFFIXES
from aimscope.analysis.log.spots import Elsewhere
from aimscope.bundled import SCENE_SUFFIX, SCENES
from aimscope.editing.new_scenes import new_scene
from aimscope.editing.opening import UNREAL_SUFFIXES, is_project
from aimscope.files.diagnostics import InputError
from aimscope.files.reading import read_text
from aimscope.unreal.project.mounts import find_descriptor
from aimscope.unreal.t3d.importer import IMPORTABLE_SUFFIXES
from aimscope_app.model.app_model import AppModel
from aimscope_app.model.folders import folder_warnings
from aimscope_app.model.jobs import Cancelled
from aimscope_app.model.loader import Loaded, SceneSource
from aimscope_app.model.operations import BlockingWork
from aimscope_app.window.edit_commands import EditCommands
from aimscope_app.window.locate_files import BrokenScene
from aimscope_app.window.project_commands import ProjectCommands
from aimscope_app.window.save_scene import ANSWER, belongs_to_aimscope, choose_destination, save_scene
from aimscope_app.window.screenshots import Screenshots
from aimscope_app.window.workspace import Workspace

_CHANGED_ELSEWHERE = (
    "The scene has changed on disk. Your unsaved edits are kept, and saving will ask before it replaces the file."
)


class Documents(QObject):
    """Asks what to open and where to save, submits the operations that do it, and reports how they end."""

    failed = Signal(str)
    """With the reason why something could not be opened or saved. The banner shows it too."""

    def __init__(self, window: QMainWindow, model: AppModel, workspace: Workspace) -> None:
        super().__init__(window)
        self._window = window
        self._model = model
        self._workspace = workspace
        self._banner = workspace.panels.banner
        self._submit = model.operations.submit
        self.screenshots = Screenshots(window, model, workspace)
        self.project = ProjectCommands(model, workspace)
        self.editing = EditCommands(window, model, workspace)
        self._folder_warnings = folder_warnings(model.preferences.file)
        """They are told now, since they may explain a long wait, and again with the first scene's warnings."""
        if self._folder_warnings:
            self._warn("\n".join(self._folder_warnings))

        model.opener.ask_to_discard = self._ask_to_discard
        model.opener.shown.connect(self._present_scene)
        model.opener.failed.connect(self._show_why_it_did_not_open)
        model.opener.changed_elsewhere.connect(self._offer_to_reload)
        model.opener.caught_up.connect(self._banner.hide_error)
        model.operations.failed.connect(self._show_failure)
        model.watcher.project.failed.connect(self._warn)
        model.editor.changed.connect(self._name_the_file)
        model.editor.refused.connect(partial(self._banner.tell, "error"))
        model.editor.history_moved.connect(self._banner.hide_error)
        model.editor.history_moved.connect(self._banner.hide_news)
        model.saved_scenes.changed.connect(self._offer_a_saved_scene)
        workspace.panels.scene.scene_wanted.connect(self.open)
        workspace.panels.spots.log_wanted.connect(self.ask_for_log)
        workspace.panels.spots.map_wanted.connect(self._ask_for_map_of)
        workspace.panels.level.map_wanted.connect(self.project.show)

    def open(self, source: Path | str) -> None:
        """Opens any file or folder that Aimscope knows, each in its own way. A `str` may name a bundled scene.

        A project leads to its page, another folder is browsed for definitions, a mesh or T3D text is
        imported, a log is compared, and a screenshot leads back to its view. Anything else is read as a scene.
        """
        path = Path(source)
        suffix = path.suffix.casefold()
        if is_project(path):
            self.project.show(path)
        elif path.is_dir() and isinstance(source, Path):
            self._model.content.load_folder(path)
            self._workspace.bring_forward(self._workspace.panels.definitions)
        elif suffix in IMPORTABLE_SUFFIXES:
            self._submit(self.editing.import_file(path))
        elif suffix in LOG_SUFFIXES:
            self._open_log(path)
            project = None if self._model.session.is_open else find_descriptor(path.parent)
            if project:
                self.project.show(project)
        elif suffix == ".png":
            self._submit(self.screenshots.return_to(path))
        else:
            self._open_scene(source)

    def _open_scene(self, source: SceneSource) -> None:
        self._submit(self._model.opener.open(source))

    def new(self) -> None:
        """Opens a new scene that holds only a floor, and has no file yet."""
        self._open_scene(new_scene(Path.home(), with_floor=True))

    def ask_for_scene(self) -> None:
        """Asks for a file of any kind, starting in the folder of the last one, and opens it."""
        recent = self._model.preferences.recent_files()
        folder = str(Path(recent[0]).parent) if recent else ""
        unreal = " ".join(f"*{suffix}" for suffix in UNREAL_SUFFIXES)
        kinds = f"Levels, projects and scenes ({unreal} *{SCENE_SUFFIX})"
        kinds += ";;The game's logs (*.log);;Definitions (*.json);;Screenshots (*.png);;All files (*)"
        file, _ = QFileDialog.getOpenFileName(self._window, "Open", folder, kinds)
        if file:
            self.open(Path(file))

    def ask_for_folder(self) -> None:
        """Asks for a folder, and opens it as a project or browses it for definitions."""
        if folder := QFileDialog.getExistingDirectory(self._window, "Browse a content folder"):
            self.open(Path(folder))

    def ask_for_log(self) -> None:
        """Asks for a log of the game, starting among those of the open project, and compares it with the scene."""
        project = self._model.game_log.project
        folder = str(project / "Saved" / "Logs") if project else ""
        file, _ = QFileDialog.getOpenFileName(self._window, "Open a log", folder, "Logs (*.log *.txt);;All files (*)")
        if file:
            self._open_log(Path(file))

    def _open_log(self, path: Path) -> None:
        self._workspace.show_game_log()
        self._model.game_log.open(path)

    def _ask_for_map_of(self, elsewhere: Elsewhere) -> None:
        """Opens the map that a spot belongs to, and goes to the spot. It asks for a map that the project lacks."""
        file: Path | str | None = elsewhere.file
        if not file:
            title = f"Where is the map {elsewhere.name}?"
            folder = str(self._model.game_log.project or "")
            file, _ = QFileDialog.getOpenFileName(self._window, title, folder, "Maps (*.umap)")
        if file:
            self._submit(self._open_map_at_spot(Path(file), elsewhere))

    async def _open_map_at_spot(self, file: Path, elsewhere: Elsewhere) -> None:
        if await self._model.opener.open(file):
            self._workspace.show_game_log()
            self._model.game_log.go_to_once_compared(elsewhere.spot)

    def offer_recovery(self) -> None:
        """Asks whether to restore the unsaved edits that a crashed window left behind, if there are any."""
        work = next(self._model.recovery.lost_work(), None)
        if work is None:
            return
        question = "Aimscope did not close properly, and kept your unsaved changes to a scene. Restore them?"
        answers = ANSWER.Yes | ANSWER.Discard | ANSWER.Cancel
        answer = QMessageBox.question(self._window, "Aimscope", question, answers, ANSWER.Yes)
        if answer == ANSWER.Yes:
            self._submit(self._model.opener.restore(work))
        elif answer == ANSWER.Discard:
            work.discard()

    async def save(self, *, ask: bool = False) -> bool:
        """Saves the scene, and returns whether it did. A failure is shown in the banner.

        It asks for a file if the scene has none that can be written, and with `ask` in any case.
        """
        editor = self._model.editor
        self._banner.hide_news()
        try:
            destination = choose_destination(editor, self._window, ask=ask)
            if destination is None:
                return False
            return await save_scene(editor, self._window, destination)
        except InputError as error:
            self._show_failure(str(error))
            return False

    async def _ask_to_discard(self) -> bool:
        """Asks what is to become of the unsaved edits, and returns whether they were saved or may be lost."""
        question = "Save your changes to this scene?"
        answers = ANSWER.Save | ANSWER.Discard | ANSWER.Cancel
        answer = QMessageBox.question(self._window, "Aimscope", question, answers, ANSWER.Save)
        if answer == ANSWER.Save:
            return await self.save()
        return answer == ANSWER.Discard

    def _present_scene(self, loaded: Loaded, is_reload: bool) -> None:
        """Shows the warnings of a scene that has just been read, and brings up the panels that suit it."""
        warnings = [*self._folder_warnings, *map(str, loaded.warnings)]
        self._folder_warnings = []
        if warnings:
            self._warn("\n".join(warnings))
        else:
            self._banner.hide()
        scene = loaded.reading.scene
        if scene.level:
            if not is_reload:
                self._workspace.show_level()
        elif not loaded.origin.on_disk and any(actor.definition for actor in scene.actors):  # A lone definition.
            definitions = self._workspace.panels.definitions
            self._workspace.bring_forward(definitions)
            definitions.reveal(scene.name)
        self._remember_level_and_project(loaded)

    def _remember_level_and_project(self, loaded: Loaded) -> None:
        scene = loaded.reading.scene
        preferences = self._model.preferences
        if scene.level and not loaded.origin.on_disk:
            preferences.note_recent_file(scene.level.path)
        if scene.project and scene.project.descriptor and not belongs_to_aimscope(scene.project.root):
            preferences.note_recent_project(scene.project.descriptor)

    def _name_the_file(self) -> None:
        """Puts the scene's name in the window's title, and its file among the recent ones."""
        editor = self._model.editor
        path = editor.session.loaded.path
        level = editor.session.world.scene.level
        has_file = editor.text_on_disk is not None
        name = f"New scene on {level.path.name}" if level and not has_file else path.name
        self._window.setWindowTitle(f"{name}[*] - Aimscope {__version__}")
        self._window.setWindowModified(editor.is_modified)
        if has_file and path.parent != SCENES:
            self._model.preferences.note_recent_file(path)

    def _warn(self, message: str) -> None:
        self._banner.tell("warning", message)

    def _offer_a_saved_scene(self) -> None:
        """Offers in the banner the latest scene over the open map, if the notes that list them all are not shown."""
        files = self._model.saved_scenes.files
        if files and self._banner.isHidden() and self._workspace.panels.scene.isHidden():
            offer = ("Open it", partial(self.open, files[0]))
            self._banner.tell("news", f"The scene {files[0].name} was saved over this map.", offer)

    def _offer_to_reload(self) -> None:
        self._banner.tell("warning", _CHANGED_ELSEWHERE, ("Reload", lambda: self._submit(self._model.opener.reload())))

    def _show_failure(self, message: str) -> None:
        self._banner.tell("error", message)
        self.failed.emit(message)

    def _show_why_it_did_not_open(self, source: SceneSource, message: str) -> None:
        if broken := BrokenScene.of(source):
            self._offer_to_locate(broken, message)
        else:
            self._show_failure(message)

    def _offer_to_locate(self, broken: BrokenScene, details: str = "") -> None:
        self._banner.tell("error", broken.message, ("Locate...", lambda: self._submit(self._locate(broken))), details)

    async def _locate(self, broken: BrokenScene) -> None:
        """Asks for a folder that holds a scene's missing files, and opens the scene with their new paths, unsaved."""
        start = str(broken.origin.path.parent)
        folder = QFileDialog.getExistingDirectory(self._window, "A folder that holds them", start)
        if not folder:
            self._offer_to_locate(broken)
            return
        try:
            mended = await BlockingWork("Looking", lambda _: broken.mended(Path(folder)))
        except Cancelled:
            self._offer_to_locate(broken)
            return
        text_on_disk = read_text(broken.origin.path)
        if await self._model.opener.open(mended):
            self._model.editor.note_on_disk(text_on_disk)
            self._banner.tell("news", "The files were found. Save the scene to keep their new paths.")
