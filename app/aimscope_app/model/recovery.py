"""Keeps unsaved edits on disk, so that a crash does not lose them."""

import json
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QLockFile, QObject, QTimer

from aimscope.editing.opening import SceneText
from aimscope.editing.values import Json, value_at, with_value
from aimscope.files.atomic_write import write_file
from aimscope.files.diagnostics import InputError
from aimscope.scene.sequences import changed_span
from aimscope_app.model.editor import Editor
from aimscope_app.model.session import Session

# Beside the file of edits lie the text that was opened, and that of a later save. Both may be large.
_ORIGIN = ".origin"
_SAVED = ".saved"
_KEEP_AFTER_MS = 300


class LostWork(NamedTuple):
    """The unsaved edits that a window left behind when it did not close properly."""

    file: Path
    """Where they are kept."""
    origin: SceneText
    value: Json
    path: Path
    """Where the scene was last saved."""
    text_on_disk: str | None
    """The text that was then in that file, or None if there was none."""

    def discard(self) -> None:
        """Deletes the kept edits from the disk, so that they are not offered again."""
        _remove(self.file)


def _remove(file: Path) -> None:
    for path in (file, file.with_suffix(_ORIGIN), file.with_suffix(_SAVED)):
        with suppress(OSError):
            path.unlink()


def _shortened(value: Json, original: Json) -> Json:
    """Returns `value` with each run of the original's own actors replaced by its `[start, stop]` in the original."""
    old = value_at(original, ("actors",))
    new = value_at(value, ("actors",))
    if not (isinstance(old, list) and isinstance(new, list)):
        return value
    old_span, new_span = changed_span(old, new)
    old_indices = {id(actor): index for index, actor in enumerate(old[old_span], old_span.start)}
    run = [0, old_span.start]
    entries: list[object] = [run]
    for actor in new[new_span]:
        index = old_indices.get(id(actor))
        if index is None:
            entries.append(actor)
        elif entries[-1] is run and run[1] == index:
            run[1] += 1
        else:
            run = [index, index + 1]
            entries.append(run)
    entries.append([old_span.stop, len(old)])
    shortened: Json = with_value(value, ("actors",), entries)
    return shortened


def _restored(value: Json, original: Json) -> Json:
    """Returns the JSON that `_shortened` made `value` from."""
    old = value_at(original, ("actors",))
    entries = value_at(value, ("actors",))
    if not (isinstance(old, list) and isinstance(entries, list)):
        return value
    actors = []
    for entry in entries:
        if isinstance(entry, list):
            start, stop = entry
            actors += old[start:stop]
        else:
            actors.append(entry)
    restored: Json = with_value(value, ("actors",), actors)
    return restored


def _read(file: Path) -> LostWork:
    """Reads a file of kept edits, with the texts beside it."""
    kept = json.loads(file.read_bytes())
    origin_path, text, is_on_disk = kept["origin"]
    saved_at = Path(kept["path"])
    if text is not None:  # The first release kept everything in the one file.
        return LostWork(file, SceneText(Path(origin_path), text, is_on_disk), kept["edited"], saved_at, kept["onDisk"])
    origin = SceneText(Path(origin_path), _text_of(file.with_suffix(_ORIGIN)), is_on_disk)
    text_on_disk = _text_of(file.with_suffix(kept["onDisk"])) if kept["onDisk"] else None
    return LostWork(file, origin, _restored(kept["edited"], origin.root().value), saved_at, text_on_disk)


def _text_of(file: Path) -> str:
    return file.read_bytes().decode("utf-8", "surrogatepass")


def _lock(file: Path) -> QLockFile:
    lock = QLockFile(str(file.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # Stale only once its process has gone.
    return lock


class Recovery(QObject):
    """The keeper of a file of unsaved edits, which it writes as they are made and deletes on a proper close."""

    def __init__(self, session: Session, editor: Editor, folder: Path) -> None:
        super().__init__(editor)
        self._session = session
        self._editor = editor
        self._file = folder / f"{uuid.uuid4().hex}.json"
        self.lock = _lock(self._file)
        self._texts: dict[str, str] = {}
        """What each file beside it holds, by suffix."""
        self._soon = QTimer(self, singleShot=True, interval=_KEEP_AFTER_MS)
        self._soon.timeout.connect(self._keep)
        editor.changed.connect(lambda: self._soon.start())

    def _keep(self) -> None:
        """Writes the unsaved edits to disk, or deletes those that were kept if there are none any more."""
        if not self._editor.is_modified:
            self.forget()
            return
        origin = self._session.loaded.origin
        text_on_disk = self._editor.text_on_disk
        texts = {_ORIGIN: origin.text}
        if text_on_disk is None:
            suffix_on_disk = None
        elif text_on_disk == origin.text:
            suffix_on_disk = _ORIGIN
        else:
            suffix_on_disk = _SAVED
            texts[_SAVED] = text_on_disk
        content = {
            "origin": [str(origin.path.resolve()), None, origin.on_disk],
            "edited": _shortened(self._editor.value, self._editor.as_read),
            "path": str(self._session.loaded.path.resolve()),
            "onDisk": suffix_on_disk,
        }
        with suppress(OSError, InputError):  # Editing goes on without it.
            self._write(json.dumps(content), texts)

    def _write(self, content: str, texts: dict[str, str]) -> None:
        """Takes the lock, and writes the file of edits and those of the texts beside it that have changed."""
        self._file.parent.mkdir(parents=True, exist_ok=True)
        if not (self.lock.isLocked() or self.lock.tryLock(0)):
            return
        if self._texts.get(_ORIGIN) != texts[_ORIGIN]:
            self._file.unlink(missing_ok=True)  # Its runs count in another text.
        for suffix, text in texts.items():
            if self._texts.get(suffix) != text:
                write_file(self._file.with_suffix(suffix), text.encode("utf-8", "surrogatepass"))
                self._texts[suffix] = text
        write_file(self._file, content.encode())

    def forget(self) -> None:
        """Deletes this window's kept edits from the disk. The next edit keeps them again."""
        self._soon.stop()
        _remove(self._file)
        self._texts = {}
        self.lock.unlock()

    def lost_work(self) -> Iterator[LostWork]:
        """Yields the edits that were left by windows that are no longer running. It skips what cannot be read."""
        try:
            files = sorted(self._file.parent.glob("*.json"))
        except OSError:  # The folder may not even be looked at.
            return
        for file in files:
            lock = _lock(file)
            if lock.tryLock(0):
                lock.unlock()
                with suppress(OSError, InputError, ValueError, KeyError, TypeError):
                    yield _read(file)
