"""The open scene's JSON as it is being edited, with undo. Every edit is read as a scene before it is accepted."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from aimscope.checks.read_checks import read_checks
from aimscope.editing import changes, questions
from aimscope.editing.values import Json, value_at, with_value
from aimscope.progress import Progress
from aimscope.reading.diagnostics import InputError
from aimscope.reading.nodes import Node
from aimscope.scene.io.document import SceneDocument
from aimscope.scene.model import Scene
from aimscope.scene.names import Name
from aimscope_app.model.jobs import Cancelled, Wait, wait_here
from aimscope_app.model.loader import Loaded, Update, read_again
from aimscope_app.model.session import Session

T = TypeVar("T")


def _what_the_game_reads(value: Json) -> Json:
    for key in ("checks", changes.KEY, questions.KEY):
        value = with_value(value, (key,), None)
    return value


class _Edit(QUndoCommand):
    """One step of the undo history: the scene's JSON before and after."""

    def __init__(self, editor: "Editor", text: str, before: Json, after: Json, then: QUndoCommand | None) -> None:
        super().__init__(text.replace("\n", " "))
        self._editor, self._before, self._after, self._then = editor, before, after, then

    def redo(self) -> None:
        self._editor.go_to(self._after)
        if self._then:
            self._then.redo()

    def undo(self) -> None:
        self._editor.go_to(self._before)
        if self._then:
            self._then.undo()


class Editor(QObject):
    """Paths in `value` count from where the scene was opened, also after Save As, so that undoing stays true."""

    changed = Signal()
    refused = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.history = QUndoStack(self)
        self.value: Json = {}
        self._as_read = Node({}, "")
        self._as_saved: Json = {}
        self.text_on_disk: str | None = None
        """As last read or written; None while there is no file."""
        self.wait: Wait = wait_here
        self._holds, self._is_waiting = 0, False

    @property
    def is_held(self) -> bool:
        """Whether whatever would replace the scene, such as a reload, must wait its turn."""
        return self._holds > 0

    @property
    def as_read(self) -> Json:
        """The JSON of the text that the scene was last read from."""
        value: Json = self._as_read.value
        return value

    @property
    def scene(self) -> Scene:
        """The World's scene, with the checks that were added since it was read."""
        scene, checks = self.session.world.scene, value_at(self.value, ("checks",))
        return replace(scene, checks=Node(checks or [], str(scene.path), path=("checks",)))

    @property
    def is_modified(self) -> bool:
        return self.value is not self._as_saved and self.value != self._as_saved

    def begin(self, opened: Loaded | Update) -> None:
        """An Update is of the same file, read again."""
        self.history.clear()
        loaded, scene = (
            (opened.loaded, opened.scene) if isinstance(opened, Update) else (opened, opened.simulation.scene)
        )
        self.value = self._as_saved = scene.written
        self._as_read = Node(scene.written, scene.source)
        self.text_on_disk = loaded.origin.text if loaded.origin.on_disk else None
        if isinstance(opened, Update):
            self.session.update(opened)
        else:
            self.session.open(loaded)
        self.changed.emit()

    @contextmanager
    def held(self) -> Iterator[None]:
        self._holds += 1
        try:
            yield
        finally:
            self._holds -= 1

    def run_blocking(self, title: str, work: Callable[[Progress], T], *, can_cancel: bool = True) -> T:
        """Runs `work` on a worker thread, and waits for it while the window keeps painting."""
        self._is_waiting = True
        try:
            with self.held():
                return self.wait(title, work, can_cancel=can_cancel)
        finally:
            self._is_waiting = False

    def _show(
        self, value: Json, title: str, *, changed: Collection[Path] = (), can_cancel: bool = False
    ) -> Update | None:
        session, loaded, update = self.session, self.session.loaded, None
        if not changed and _what_the_game_reads(value) == _what_the_game_reads(self.value):
            # Nothing need be run again for a new check, or a row that is ticked off.
            checks = Node(value_at(value, ("checks",)) or [], str(loaded.path), path=("checks",))
            session.note_checks(loaded.path, read_checks(replace(session.world.scene, checks=checks)))
        else:
            # Only the text knows line numbers, and they hold only while nothing is edited.
            root = (
                self._as_read.reporting_to([]) if value == self._as_read.value else Node(value, str(loaded.origin.path))
            )
            work = partial(read_again, loaded, loaded.origin, root, changed)
            session.update(update := self.run_blocking(title, work, can_cancel=can_cancel))
        self.value = value
        return update

    def edit(
        self, text: str, value: Json, *, select_last: bool = False, then: QUndoCommand | None = None, note: bool = True
    ) -> bool:
        """False if it is cancelled, or, with the reason in `refused`, if the result cannot be read.

        Without `note` it makes no pending change, as when it brings in what Unreal has.
        """
        before = self.value
        if value == before:
            return True
        if self._is_waiting:  # It was made from the scene that is about to be replaced.
            self.refused.emit(f"{text} was not applied, since another change was under way. Make it again.")
            return False
        try:
            update = self._show(value, text, can_cancel=True)
        except Cancelled:
            self.changed.emit()
            return False
        except InputError as error:
            self.refused.emit(f"{text} was not applied: {error.diagnostic.message}")
            self.changed.emit()
            return False
        if update and note:
            self.value = value = changes.note_edit(value, update.base, update.scene, update.delta)
        self.history.push(_Edit(self, text, before, value, then))
        if select_last:
            self.session.display.select(Name(self.session.world.scene.actors[-1].id))
        return True

    def go_to(self, value: Json, *, changed: Collection[Path] = ()) -> bool:
        """`changed` has files to read again. If one is broken, the last good scene stays up."""
        try:
            if changed or value is not self.value:
                self._show(value, "Reading the scene", changed=changed)
        except InputError as error:
            self.refused.emit(str(error))
            return False
        finally:
            self.value = value
            self.changed.emit()
        return True

    def document(self, value: Json, destination: Path) -> SceneDocument:
        document = self.session.loaded.origin.document()
        document.become(value)
        document.move_to(destination)
        return document

    def note_on_disk(self, text: str | None) -> None:
        """After a crash, the file may hold a later save than the text that the scene was opened from."""
        if text not in (None, self.text_on_disk):
            self._as_saved = {}
        self.text_on_disk = text

    def note_saved(self, document: SceneDocument) -> None:
        self._as_saved, self.text_on_disk = self.value, document.text
        self.session.note_checks(document.path, self.session.loaded.checks)
        self.changed.emit()
