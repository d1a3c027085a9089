"""The operations that open a scene, reload it, and follow its files on disk."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from aimscope.editing.opening import SceneText
from aimscope.files.diagnostics import InputError
from aimscope.files.reading import read_text
from aimscope.progress import Progress
from aimscope_app.model.editor import Editor
from aimscope_app.model.loader import Loaded, SceneSource, Update, prepare, read_again
from aimscope_app.model.operations import BackgroundWork
from aimscope_app.model.recovery import LostWork


def _read_anew(loaded: Loaded, source: SceneSource, progress: Progress) -> Update:
    """Reads the open scene's file again, or `source` if that is a text, and every file that it names."""
    origin = source if isinstance(source, SceneText) else SceneText(loaded.path, read_text(loaded.path))
    changed = [origin.path]
    if project := loaded.simulation.scene.project:
        changed.append(project.root)
    return read_again(loaded, origin, origin.document().root(), changed, progress)


async def _keep_the_edits() -> bool:
    return False


class Opener(QObject):
    """Replaces the open scene, or brings it up to date with the disk. Its coroutines are operations.

    Unsaved edits go only if `ask_to_discard` agrees, and what cannot be read leaves the open scene as it was.
    """

    shown = Signal(object, bool)
    """With the Loaded that is now on show, and whether it is a reload."""
    failed = Signal(object, str)
    """With the SceneSource that could not be read, and the reason."""
    changed_elsewhere = Signal()
    """The scene's file has changed, and is not reloaded because there are unsaved edits."""
    caught_up = Signal()
    """Files have changed, and the scene on show agrees with them."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor = editor
        self._session = editor.session
        self._operations = editor.operations
        self.ask_to_discard: Callable[[], Awaitable[bool]] = _keep_the_edits
        """Returns whether the unsaved edits may go, and may save them first. The window puts its question here."""
        self._unread_files: set[Path] = set()
        """The changed files that no reading has taken in yet."""

    async def may_discard(self) -> bool:
        """Returns whether the open scene may be replaced or closed. It asks only if there are unsaved edits."""
        if not self._editor.is_modified:
            return True
        return await self.ask_to_discard()

    async def open(self, source: SceneSource) -> bool:
        """Reads a scene in the background, shows it in place of the open one, and returns True.

        Returns False if the user keeps unsaved edits, or if it cannot be read, which `failed` tells. If it is
        cancelled, or a later opening overtakes it, it does not return: the operation ends.
        """
        if not await self.may_discard():
            return False
        return await self._read_and_show(source, partial(prepare, source, None))

    async def reload(self) -> bool:
        """Reads the open scene's file and all that it names again, while the game goes on. Returns as `open` does."""
        if not await self.may_discard():
            return False
        loaded = self._session.loaded
        source = loaded.origin if self._editor.text_on_disk is None else loaded.path
        return await self._read_and_show(source, partial(_read_anew, loaded, source))

    async def restore(self, work: LostWork) -> None:
        """Opens the scene of edits that outlived a crash, and applies them as unsaved edits.

        Their files are deleted only if that succeeds.
        """
        if not await self.open(work.origin):
            return
        self._session.note_checks(work.path, self._session.loaded.checks)
        self._editor.note_on_disk(work.text_on_disk)
        if await self._editor.apply("Restoring unsaved changes", work.value, note=False):
            work.discard()

    async def _read_and_show(self, source: SceneSource, read: Callable[[Progress], Loaded | Update]) -> bool:
        """Runs `read` in the background, and shows its result unless that would lose an edit or a save made since."""
        value_before = self._editor.value
        file_before = self._known_file()
        name = Path(source).name if isinstance(source, Path | str) else "the scene"
        try:
            opened = await BackgroundWork(f"Opening {name}", read)
        except InputError as error:
            self.failed.emit(source, str(error))
            return False
        if self._editor.value is not value_before and not await self.may_discard():
            return False

        is_reload = isinstance(opened, Update)
        loaded = opened.loaded if isinstance(opened, Update) else opened
        is_same_file = self._session.is_open and loaded.path.resolve() == self._session.loaded.path.resolve()
        # This comes after the question, whose answer may be to save. What was read is then older than what is open.
        if self._known_file() != file_before and (is_reload or is_same_file):
            return False
        if not is_same_file:
            self._unread_files.clear()
        self._editor.begin(opened)
        self.shown.emit(loaded, is_reload)
        return True

    def _known_file(self) -> tuple[Path, str | None] | None:
        """Returns the open scene's path and its text as last read or written, or None if no scene is open."""
        if not self._session.is_open:
            return None
        return self._session.loaded.path, self._editor.text_on_disk

    def _has_file_changed(self) -> bool:
        """Returns whether the scene has a file, and that is unreadable or differs from what was read or written."""
        if self._editor.text_on_disk is None:
            return False
        try:
            return read_text(self._session.loaded.path) != self._editor.text_on_disk
        except InputError:
            return True

    def note_scene_file_changed(self) -> None:
        """Queues a reload if the scene's file has another text. With unsaved edits it emits `changed_elsewhere`."""
        self._operations.submit(self._follow_the_scene_file())

    async def _follow_the_scene_file(self) -> None:
        """Reloads the scene if its file has changed, once no opening is under way."""
        if self._editor.text_on_disk is None:
            return
        if not self._has_file_changed():
            self.caught_up.emit()
            return
        # A reload must not overtake an opening that the user asked for, and is still due if that one fails.
        await self._operations.wait_for_background_work()
        if not self._has_file_changed():
            return
        if self._editor.is_modified:
            self.changed_elsewhere.emit()
        else:
            await self.reload()

    def note_content_changed(self, paths: set[Path]) -> None:
        """Queues a reading of changed meshes, definitions or packages. Unsaved edits are kept."""
        self._unread_files |= paths
        self._operations.submit(self._follow_the_content())

    async def _follow_the_content(self) -> None:
        """Reads all the files that have changed by now. If that fails, they are left for the next reading."""
        # A reload that is under way may have read the old files, and would bring them back.
        await self._operations.wait_for_background_work()
        changed = self._unread_files
        if not changed:
            return
        self._unread_files = set()
        if await self._editor.read_files_again(changed):
            self.caught_up.emit()
        else:
            self._unread_files |= changed
