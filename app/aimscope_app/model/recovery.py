"""Keeps unsaved edits on disk, so that a crash does not lose them."""

import json
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QLockFile, QObject, QTimer

from aimscope.editing.values import Json, value_at, with_value
from aimscope.file_formats import SceneText
from aimscope.reading.atomic_write import write_file
from aimscope.reading.diagnostics import InputError
from aimscope.scene.sequences import changed_span
from aimscope_app.model.editor import Editor
from aimscope_app.model.session import Session

_ORIGIN, _SAVED = ".origin", ".saved"
"""Beside the file of edits: the text that was opened, and that of a later save. Both may be large."""


class LostWork(NamedTuple):
    """The unsaved edits that a window left behind when it did not close properly."""

    file: Path
    origin: SceneText
    value: Json
    path: Path
    """Where it was last saved, and the text that was then on disk."""
    text_on_disk: str | None

    def discard(self) -> None:
        _remove(self.file)


def _remove(file: Path) -> None:
    for each in (file, *map(file.with_suffix, (_ORIGIN, _SAVED))):
        with suppress(OSError):
            each.unlink()


def _shortened(value: Json, original: Json) -> Json:
    """Each run of the original's own actors becomes its `[start, stop]` there."""
    old, new = (value_at(each, ("actors",)) for each in (original, value))
    if not (isinstance(old, list) and isinstance(new, list)):
        return value
    old_span, new_span = changed_span(old, new)
    places = dict(zip(map(id, old[old_span]), range(old_span.start, old_span.stop), strict=True))
    parts: list[object] = [run := [0, old_span.start]]
    for actor in new[new_span]:
        if (place := places.get(id(actor))) is None:
            parts.append(actor)
        elif parts[-1] is run and run[1] == place:
            run[1] += 1
        else:
            parts.append(run := [place, place + 1])
    shortened: Json = with_value(value, ("actors",), [*parts, [old_span.stop, len(old)]])
    return shortened


def _restored(value: Json, original: Json) -> Json:
    old, parts = (value_at(each, ("actors",)) for each in (original, value))
    if not (isinstance(old, list) and isinstance(parts, list)):
        return value
    runs = (old[part[0] : part[1]] if isinstance(part, list) else [part] for part in parts)
    restored: Json = with_value(value, ("actors",), [actor for run in runs for actor in run])
    return restored


def _read(file: Path) -> LostWork:
    kept = json.loads(file.read_bytes())
    path, text, on_disk = kept["origin"]
    if text is not None:  # The first release kept everything in the one file.
        return LostWork(file, SceneText(Path(path), text, on_disk), kept["edited"], Path(kept["path"]), kept["onDisk"])
    origin = SceneText(Path(path), _text_of(file.with_suffix(_ORIGIN)), on_disk)
    on_disk = kept["onDisk"] and _text_of(file.with_suffix(kept["onDisk"]))
    return LostWork(file, origin, _restored(kept["edited"], origin.root().value), Path(kept["path"]), on_disk)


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
        self._session, self._editor = session, editor
        self._file = folder / f"{uuid.uuid4().hex}.json"
        self.lock = _lock(self._file)
        self._texts: dict[str, str] = {}
        """What each file beside it holds, by suffix."""
        self._soon = QTimer(self, singleShot=True, interval=300)
        self._soon.timeout.connect(self._keep)
        editor.changed.connect(lambda: self._soon.start())

    def _keep(self) -> None:
        if not self._editor.is_modified:
            self.forget()
            return
        origin, on_disk = self._session.loaded.origin, self._editor.text_on_disk
        texts = {_ORIGIN: origin.text} | ({} if on_disk in (None, origin.text) else {_SAVED: on_disk or ""})
        content = {
            "origin": [str(origin.path.resolve()), None, origin.on_disk],
            "edited": _shortened(self._editor.value, self._editor.as_read),
            "path": str(self._session.loaded.path.resolve()),
            "onDisk": None if on_disk is None else [*texts][-1],
        }
        with suppress(OSError, InputError):  # Editing goes on without it.
            self._file.parent.mkdir(parents=True, exist_ok=True)
            if self.lock.isLocked() or self.lock.tryLock(0):
                if self._texts.get(_ORIGIN) != origin.text:
                    self._file.unlink(missing_ok=True)  # Its runs count in another text.
                for suffix, text in texts.items():
                    if self._texts.get(suffix) != text:
                        write_file(self._file.with_suffix(suffix), text.encode("utf-8", "surrogatepass"))
                        self._texts[suffix] = text
                write_file(self._file, json.dumps(content).encode())

    def forget(self) -> None:
        self._soon.stop()
        _remove(self._file)
        self._texts = {}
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
                with suppress(OSError, InputError, ValueError, KeyError, TypeError):
                    yield _read(file)
