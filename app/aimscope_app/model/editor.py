"""The open scene's JSON as it is being edited, with undo. Every edit is read as a scene before it is accepted."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from PySide6.QtCore import QObject, Signal

from aimscope.checks.read_checks import read_checks
from aimscope.editing import changes, open_gaps
from aimscope.editing.loader import SceneReading
from aimscope.editing.values import Json, value_at, with_value
from aimscope.files.diagnostics import InputError
from aimscope.files.nodes import Node
from aimscope.scene.actors import Name
from aimscope.scene.json.document import SceneDocument
from aimscope.scene.json.identities import with_identities
from aimscope_app.model.jobs import Cancelled
from aimscope_app.model.loader import Loaded, Update, read_again
from aimscope_app.model.operations import BlockingWork, OperationQueue
from aimscope_app.model.session import Session


class Trial(Protocol):
    """A change to the running game, such as a new view, that is kept in the undo history."""

    def redo(self) -> None:
        """Makes the change."""

    def undo(self) -> None:
        """Takes the change back."""


class HistoryEntry(NamedTuple):
    """What one Undo takes back: an edit of the scene, a trial, or both."""

    before: Json | None
    """The scene's JSON before the edit. Like `after`, it is None for a trial alone."""
    after: Json | None
    trial: Trial | None


class _Basis(NamedTuple):
    """What a queued edit was made from."""

    as_read: Node
    """It stands for one opening of the scene, since another scene may have equal JSON."""
    value: Json


def _what_the_game_reads(value: Json) -> Json:
    """Returns a scene's JSON without its checks, its pending changes and its open gaps."""
    for key in ("checks", changes.KEY, open_gaps.KEY):
        value = with_value(value, (key,), None)
    return value


def _checks_node(value: Json, path: Path) -> Node:
    return Node(value_at(value, ("checks",)) or [], str(path), path=("checks",))


class Editor(QObject):
    """The open scene's JSON, its undo history, and what is known of its file.

    Widgets call `edit`. The coroutines are operations: submit one to `operations`, or await it in another.
    """

    changed = Signal()
    refused = Signal(str)
    """With the reason why an edit was not applied, or why the scene could not be read again."""
    history_moved = Signal()
    """An entry was added to the history, or one is about to be undone or redone."""

    def __init__(self, session: Session, operations: OperationQueue) -> None:
        super().__init__(session)
        self.session = session
        self.operations = operations
        self.value: Json = {}
        """Its paths count from where the scene was opened, also after Save As, so that undoing stays true."""
        self.text_on_disk: str | None = None
        """The file's text as it was last read or written, or None while there is no file."""
        self.history: list[HistoryEntry] = []
        self._entries_done = 0
        """The entries of the history from this index on have been undone."""
        self._as_read = Node({}, "")
        self._as_saved: Json = {}

    @property
    def as_read(self) -> Json:
        """Returns the JSON of the text that the scene was last read from, with its actors named as in that text."""
        origin = self._as_read.origin
        value: Json = self._as_read.value if isinstance(origin, str) else origin.value
        return value

    @property
    def reading(self) -> SceneReading:
        """Returns the open scene's reading, with the checks and the pending changes that were noted since."""
        reading = self.session.loaded.reading
        scene = replace(reading.scene, checks=_checks_node(self.value, reading.scene.path))
        return replace(reading, scene=scene, value=self.value)

    @property
    def is_modified(self) -> bool:
        """Returns whether the JSON differs from what was last opened or saved."""
        return self.value is not self._as_saved and self.value != self._as_saved

    def begin(self, opened: Loaded | Update) -> None:
        """Shows a scene that has just been read, and drops the undo history and any unsaved edits.

        A Loaded starts a new game. An Update is the open file read again, in which the game goes on.
        """
        loaded = opened.loaded if isinstance(opened, Update) else opened
        self.history = []
        self._entries_done = 0
        self.value = loaded.reading.value
        self._as_saved = self.value
        self._as_read = loaded.reading.root()
        self.text_on_disk = loaded.origin.text if loaded.origin.on_disk else None
        if isinstance(opened, Update):
            self.session.update(opened)
        else:
            self.session.open(loaded)
        self.changed.emit()

    def edit(
        self,
        title: str,
        value: Json,
        *,
        select_last: bool = False,
        trial: Trial | None = None,
        when_done: Callable[[bool], object] | None = None,
    ) -> None:
        """Queues an edit that replaces the scene's JSON by `value`, as `apply` does. A quick one is done on return.

        It is refused if the JSON changes before its turn comes, since it would take that change back.
        `when_done` is called with whether it was applied.
        """
        basis = self._basis()

        async def apply_in_its_turn() -> None:
            if value == basis.value:
                is_applied = True
            elif self._refuse_if_stale(title, basis):
                is_applied = False
            else:
                is_applied = await self.apply(title, value, select_last=select_last, trial=trial)
            if when_done:
                when_done(is_applied)

        self.operations.submit(apply_in_its_turn())

    def edit_on_a_worker(self, title: str, make_value: Callable[[], Json]) -> None:
        """Queues an edit as `edit` does, for JSON that is slow to work out. `make_value` is called on a worker thread.

        A ValueError that it raises is told by `refused`.
        """
        basis = self._basis()

        async def apply_in_its_turn() -> None:
            if self._refuse_if_stale(title, basis):
                return
            try:
                value = await BlockingWork(title, lambda _: make_value())
            except ValueError as error:
                self.refused.emit(f"{title} was not applied: {error}")
                return
            await self.apply(title, value)

        self.operations.submit(apply_in_its_turn())

    def _basis(self) -> _Basis:
        return _Basis(self._as_read, self.value)

    def _refuse_if_stale(self, title: str, basis: _Basis) -> bool:
        """Emits `refused` and returns True if the scene has been edited or replaced since an edit was made from it."""
        if self._as_read is basis.as_read and self.value == basis.value:
            return False
        self.refused.emit(f"{title} was not applied, since another change was under way. Make it again.")
        return True

    async def apply(
        self, title: str, value: Json, *, select_last: bool = False, trial: Trial | None = None, note: bool = True
    ) -> bool:
        """Replaces the scene's JSON by `value`, as one entry of the undo history, and returns True.

        Returns False, and changes nothing, if the user cancels or if `value` cannot be read, which `refused` tells.
        `select_last` selects the scene's last actor afterwards, and `trial` is made and undone with the edit.
        Without `note`, the edit adds nothing to the pending changes for Unreal.
        """
        before = self.value
        if value == before:
            return True
        try:
            update = await self._show(value, title, can_cancel=True)
        except Cancelled:
            self.changed.emit()
            return False
        except InputError as error:
            self.refused.emit(f"{title} was not applied: {error.diagnostic.message}")
            self.changed.emit()
            return False
        if update and note:
            self.value = changes.note_edit(self.value, update.base, update.scene, update.delta)
        self._add_to_history(HistoryEntry(before, self.value, trial))
        self.changed.emit()
        if trial:
            trial.redo()
        if select_last:
            self.session.display.select(Name(self.session.world.scene.actors[-1].id))
        return True

    async def make_trial(self, trial: Trial) -> None:
        """Makes a trial that needs no edit of the scene, as one entry of the undo history."""
        self._add_to_history(HistoryEntry(None, None, trial))
        trial.redo()

    def _add_to_history(self, entry: HistoryEntry) -> None:
        del self.history[self._entries_done :]
        self.history.append(entry)
        self._entries_done += 1
        self.history_moved.emit()

    async def undo(self) -> None:
        """Takes back the latest edit or trial that is in force, if there is one."""
        if self._entries_done == 0:
            return
        self._entries_done -= 1
        entry = self.history[self._entries_done]
        await self._return_to(entry.before)
        if entry.trial:
            entry.trial.undo()

    async def redo(self) -> None:
        """Makes again the edit or trial that was last undone, if there is one."""
        if self._entries_done == len(self.history):
            return
        entry = self.history[self._entries_done]
        self._entries_done += 1
        await self._return_to(entry.after)
        if entry.trial:
            entry.trial.redo()

    async def _return_to(self, value: Json | None) -> None:
        """Goes to a value of the history. None stands for the present one."""
        self.history_moved.emit()
        if value is not None and value is not self.value:
            await self._show_if_readable(value)

    async def read_files_again(self, changed: Collection[Path]) -> bool:
        """Reads again those of the scene's meshes, definitions and packages that have changed. Edits are kept.

        Returns False, with the reason in `refused`, if one is broken. The last good scene then stays on show.
        """
        return await self._show_if_readable(self.value, changed)

    async def _show_if_readable(self, value: Json, changed: Collection[Path] = ()) -> bool:
        """Takes `value` as the scene's JSON in any case, and returns whether it could be read and shown."""
        try:
            await self._show(value, "Reading the scene", changed=changed)
        except InputError as error:
            self.value = value
            self.refused.emit(str(error))
            self.changed.emit()
            return False
        self.changed.emit()
        return True

    async def _show(
        self, value: Json, title: str, *, changed: Collection[Path] = (), can_cancel: bool = False
    ) -> Update | None:
        """Reads `value` as the scene, shows it, and returns the Update, or None if the game is not affected.

        Raises InputError or Cancelled before it has changed anything.
        """
        session = self.session
        loaded = session.loaded
        if not changed and _what_the_game_reads(value) == _what_the_game_reads(self.value):
            # Nothing need be run again for a new check, or a row that is ticked off.
            value = self._with_identities(value)
            checks = read_checks(replace(session.world.scene, checks=_checks_node(value, loaded.path)))
            session.note_checks(loaded.path, checks)
            self.value = value
            return None
        # Only the text knows line numbers, and they hold only while nothing is edited.
        is_as_read = value == self._as_read.value
        root = self._as_read.reporting_to([]) if is_as_read else Node(value, str(loaded.origin.path))
        read = partial(read_again, loaded, loaded.origin, root, changed)
        update = await BlockingWork(title, read, can_cancel=can_cancel)
        session.update(update)
        if changed and self._as_saved:  # A rename in Unreal is no edit of the scene.
            self._as_saved = self._with_identities(self._as_saved)
        self.value = update.loaded.reading.value
        return update

    def _with_identities(self, value: Json) -> Json:
        """Returns some JSON of this scene with the level's actors named as they are now. Raises InputError."""
        scene = self.session.world.scene
        if scene.level is None:
            return value
        return with_identities(Node(value, str(scene.path)), scene.level.names, scene.catalog.library)

    def document(self, value: Json, destination: Path) -> SceneDocument:
        """Returns the document that would save `value` at `destination`, laid out as the opened text was.

        It writes nothing. Raises InputError.
        """
        document = self.session.loaded.origin.document()
        document.become(self._with_identities(value))
        document.move_to(destination)
        return document

    def note_on_disk(self, text: str | None) -> None:
        """Notes the text that the scene's file holds, or None if there is no file, and emits `changed`.

        If it is not the text that was opened, as when a crash came after a later save, the scene counts as modified.
        """
        if text not in (None, self.text_on_disk):
            self._as_saved = {}
        self.text_on_disk = text
        self.changed.emit()

    def note_saved(self, document: SceneDocument) -> None:
        """Notes that the present JSON was saved as `document`, whose file becomes the scene's own."""
        self._as_saved = self.value
        self.text_on_disk = document.text
        self.session.note_checks(document.path, self.session.loaded.checks)
        self.changed.emit()
