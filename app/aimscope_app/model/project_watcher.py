"""Notices when Unreal saves anything in the open project, also after its folders have been replaced."""

import atexit
import threading
import time
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Signal

from aimscope.bundled import SCENE_SUFFIX
from aimscope.unreal.project.mounts import Mounts, find_descriptor

if TYPE_CHECKING:
    from aimscope.unreal.project.project import Project

_WATCHED_SUFFIXES = ("", ".uasset", ".umap", ".json", ".h")
"""A name with none may be a folder."""
_QUIET_MS = 15
_LONGEST_WAIT_MS = 1000
_FIRST_LOOK_MS = 100
_POLL_MS = 2000
LOOK_FOR_FOLDERS_MS = 1000
"""The system says nothing when a folder above a watched one is renamed, so that has to be looked for."""


def folder_identity(folder: Path) -> tuple[int, int] | None:
    """Returns what tells a folder from another that takes its name, or None if nothing is there."""
    with suppress(OSError):
        found = folder.stat()
        return (found.st_dev, found.st_ino)
    return None


class _Layout(NamedTuple):
    """A project's descriptor, and the identity of each folder in which a save can change a level."""

    descriptor: Path | None
    folders: dict[Path, tuple[int, int] | None]

    @staticmethod
    def on_disk(root: Path) -> "_Layout":
        descriptor = find_descriptor(root)
        folders = Mounts(root, descriptor).followed_folders
        return _Layout(descriptor, {folder: folder_identity(folder) for folder in folders})

    def is_that_of(self, project: "Project") -> bool:
        return (self.descriptor, set(self.folders)) == (project.descriptor, set(project.mounts.followed_folders))


def _can_change_a_level(name: str) -> bool:
    return Path(name).suffix.lower() in _WATCHED_SUFFIXES and not name.endswith(SCENE_SUFFIX)


def _changes(folders: list[Path], stop: threading.Event, *, by_polling: bool) -> Generator[set[Path]]:
    """Yields the paths that have changed, or none after a short quiet. The first comes once the watch is in place."""
    from watchfiles import watch  # Slow to import, and only a project needs it.

    if not folders:
        while not stop.wait(_FIRST_LOOK_MS / 1000):
            yield set()
        return
    for changes in watch(
        *folders,
        watch_filter=lambda _, name: _can_change_a_level(name),
        step=_QUIET_MS,
        debounce=_LONGEST_WAIT_MS,
        stop_event=stop,
        rust_timeout=_FIRST_LOOK_MS,
        yield_on_timeout=True,
        force_polling=True if by_polling else None,  # With None, the library decides.
        poll_delay_ms=_POLL_MS,
        ignore_permission_denied=True,
    ):
        yield {Path(name) for _, name in changes}


class ProjectWatcher(QObject):
    """Watches a project's folders whole, from a thread of its own, so the number of files does not matter."""

    changed = Signal(object)
    """With the set of paths."""
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.is_watching = threading.Event()
        """It is set once no save in the followed project can be missed any more."""
        self.followed: Project | None = None
        self._unchecked: SimpleQueue[Project] = SimpleQueue()
        """The projects that the thread has yet to compare with the disk."""
        self._thread: threading.Thread | None = None
        self._stop = threading.Event()

    def follow(self, project: "Project | None") -> None:
        """Starts following a project, or with None stops.

        The watch goes on if the project lies where the last one did, so that no save falls between.
        """
        if project is self.followed:
            return
        if not (project and self.followed and project.root == self.followed.root):
            self.stop()
        self.followed = project
        if project is None:
            return
        self.is_watching.clear()
        self._unchecked.put(project)
        if self._thread is None:
            self._stop = threading.Event()
            self._thread = threading.Thread(target=self._keep_watching, args=(project, self._stop), daemon=True)
            self._thread.start()
            atexit.register(self.stop)  # The library's thread must not outlive the interpreter.

    def stop(self) -> None:
        """Stops following the project, and waits for the thread to end."""
        self.followed = None
        if self._thread:
            atexit.unregister(self.stop)
            self._stop.set()
            self._thread.join()
            self._thread = None
        self._unchecked = SimpleQueue()
        self.is_watching.clear()

    def _keep_watching(self, project: "Project", stop: threading.Event) -> None:
        """Watches until `stop` is set, anew whenever the folders are replaced, and by polling after an error."""
        # Nothing is known of what happened while there was no watch, and a changed ini has everything read anew.
        everything = {project.root / "Config" / "DefaultEngine.ini"}
        missed: set[Path] = set()
        by_polling = False
        has_failed = False
        while not stop.is_set():
            try:
                self._watch(project.root, missed, everything, stop, by_polling=by_polling)
            except FileNotFoundError:  # A folder went while the watch was being put in place.
                stop.wait(_FIRST_LOOK_MS / 1000)
            except (OSError, RuntimeError) as error:  # The system may have no more watches to give.
                if by_polling and not has_failed:
                    has_failed = True
                    self.failed.emit(f"The project cannot be watched ({error}). Reload to see what has been saved.")
                if by_polling:
                    stop.wait(_POLL_MS / 1000)
                by_polling = True
            missed = everything

    def _watch(
        self, root: Path, missed: set[Path], everything: set[Path], stop: threading.Event, *, by_polling: bool
    ) -> None:
        """Reports changes until it is stopped, or the folders on disk are no longer those that it watches.

        It reports `missed` first, and `everything` if a project was read from other folders than these.
        """
        layout = _Layout.on_disk(root)
        looked_at = time.monotonic()
        folders = [folder for folder in layout.folders if folder.is_dir()]
        with closing(_changes(folders, stop, by_polling=by_polling)) as changes:
            for paths in changes:
                # A folder that is deleted and made again may get its old identity, but the deletion is reported.
                if not paths.isdisjoint(folders):
                    return
                if time.monotonic() - looked_at > LOOK_FOR_FOLDERS_MS / 1000:
                    if _Layout.on_disk(root) != layout:
                        return
                    looked_at = time.monotonic()
                paths |= missed
                missed = set()
                while not self._unchecked.empty():  # For what was saved while the level was being read.
                    project = self._unchecked.get()
                    paths |= project.outdated_files(stop.is_set) if layout.is_that_of(project) else everything
                    if project is self.followed:
                        self.is_watching.set()
                if paths and not stop.is_set():
                    self.changed.emit(paths)
