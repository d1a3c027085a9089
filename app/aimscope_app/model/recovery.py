"""Keeps unsaved edits on disk, so that a crash does not lose them."""

import json
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QLockFile, QObject, QTimer

from aimscope.editing.values import Json
from aimscope.reading.atomic_write import write_file
from aimscope.reading.diagnostics import InputError
from aimscope.sources import SceneText
from aimscope_app.model.editor import Editor
from aimscope_app.model.session import Session


class LostWork(NamedTuple):
    """The unsaved edits that a window left behind when it did not close properly."""

    file: Path
    origin: SceneText
    value: Json
    path: Path
    """Where it was last saved, and the text that was then on disk."""
    text_on_disk: str | None

    def discard(self) -> None:
        with suppress(OSError):
            self.file.unlink()


def _lock(file: Path) -> QLockFile:
    lock = QLockFile(str(file.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # Stale only once its process has gone.
    return lock


class Recovery(QObject):
    """The keeper of a file of unsaved edits, which it writes as they are made and deletes on a proper close."""

    def __init__(self, session: Session, editor: Editor, folder: Path) -> None:
        super().__init__(editor)
        self._session, self._editor = session, editor
        self._file = folder / f"{uuid.uuid4().hex}.json"
        self.lock = _lock(self._file)
        self._soon = QTimer(self, singleShot=True, interval=300)
        self._soon.timeout.connect(self._keep)
        editor.changed.connect(lambda: self._soon.start())

    def _keep(self) -> None:
        if not self._editor.is_modified:
            self.forget()
            return
        origin = self._session.loaded.origin
        content = {
            "origin": [str(origin.path.resolve()), origin.text, origin.on_disk],
            "edited": self._editor.value,
            "path": str(self._session.loaded.path.resolve()),
            "onDisk": self._editor.text_on_disk,
        }
        with suppress(OSError, InputError):  # Editing goes on without it.
            self._file.parent.mkdir(parents=True, exist_ok=True)
            if self.lock.isLocked() or self.lock.tryLock(0):
                write_file(self._file, json.dumps(content).encode())

    def forget(self) -> None:
        self._soon.stop()
        with suppress(OSError):
            self._file.unlink()
        self.lock.unlock()

    def lost_work(self) -> Iterator[LostWork]:
        """Left by windows that are no longer running."""
        try:
            files = sorted(self._file.parent.glob("*.json"))
        except OSError:  # The folder may not even be looked at.
            return
        for file in files:
            if (lock := _lock(file)).tryLock(0):
                lock.unlock()
                with suppress(OSError, ValueError, KeyError, TypeError):
                    kept = json.loads(file.read_bytes())
                    origin = SceneText(Path(kept["origin"][0]), *kept["origin"][1:])
                    yield LostWork(file, origin, kept["edited"], Path(kept["path"]), kept["onDisk"])
