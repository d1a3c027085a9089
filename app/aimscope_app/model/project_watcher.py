"""Notices when Unreal saves anything in the open project."""

import atexit
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

if TYPE_CHECKING:
    from aimscope.unreal.project import Project

_WATCHED_SUFFIXES = ("", ".uasset", ".umap", ".json")
"""A name with none may be a folder."""
_QUIET_MS, _LONGEST_WAIT_MS, _FIRST_LOOK_MS, _POLL_MS = 15, 1000, 100, 2000


def _changes(folders: list[Path], stop: threading.Event, *, by_polling: bool) -> Iterator[set[Path]]:
    """The first comes, perhaps empty, as soon as the watch is in place."""
    from watchfiles import watch  # Slow to import, and only a project needs it.

    for changes in watch(
        *folders,
        watch_filter=lambda _, name: (
            Path(name).suffix.lower() in _WATCHED_SUFFIXES and not name.endswith(".scene.json")
        ),
        step=_QUIET_MS,
        debounce=_LONGEST_WAIT_MS,
        stop_event=stop,
        rust_timeout=_FIRST_LOOK_MS,
        yield_on_timeout=True,
        force_polling=by_polling or None,
        poll_delay_ms=_POLL_MS,
        ignore_permission_denied=True,
    ):
        yield {Path(name) for _, name in changes}


class ProjectWatcher(QObject):
    """Watches the content folders whole, from a thread of its own, so the number of files does not matter."""

    changed = Signal(object)
    """With the set of paths."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.folders: list[Path] = []
        self.is_watching = threading.Event()
        self._project: Project | None = None
        self._running: tuple[threading.Thread, threading.Event] | None = None

    def follow(self, project: "Project | None") -> None:
        if project is self._project:
            return
        self.stop()
        self._project = project
        self.folders = [folder for folder in project.mounts.folders.values() if folder.is_dir()] if project else []
        if project and self.folders:
            stop = threading.Event()
            self._running = (
                threading.Thread(target=self._watch, args=(project, self.folders, stop), daemon=True),
                stop,
            )
            self._running[0].start()
            atexit.register(self.stop)  # The library's thread must not outlive the interpreter.

    def stop(self) -> None:
        running, self._running, self._project = self._running, None, None
        if running:
            atexit.unregister(self.stop)
            running[1].set()
            running[0].join()
        self.is_watching.clear()

    def _watch(self, project: "Project", folders: list[Path], stop: threading.Event) -> None:
        for by_polling in (False, True):  # The system may have no more watches to give.
            with suppress(OSError, RuntimeError):
                for number, paths in enumerate(_changes(folders, stop, by_polling=by_polling)):
                    if number == 0:  # For what was saved while the level was being read.
                        paths |= project.outdated_files(stop.is_set)
                        self.is_watching.set()
                    if paths and not stop.is_set():
                        self.changed.emit(paths)
                return
