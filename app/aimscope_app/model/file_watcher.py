"""Notices when the open scene, its definitions or its meshes change on disk."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from stat import S_ISDIR
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

from aimscope.bundled import SCENE_SUFFIX
from aimscope.files.meshes.mesh_files import CONVENTIONS
from aimscope.files.paths import find_path
from aimscope_app.model.project_watcher import LOOK_FOR_FOLDERS_MS, ProjectWatcher, folder_identity
from aimscope_app.model.session import Session

if TYPE_CHECKING:
    from aimscope.unreal.project.project import Project

_QUIET_MS = 250
_MOST_WATCHED_FILES = 2000
_UNKNOWN = object()
"""A stamp that equals no other."""


def _may_be_content(entry: os.DirEntry[str]) -> bool:
    if entry.is_dir():
        return not entry.name.startswith(".")
    name = entry.name.casefold()
    return name.endswith((".json", *CONVENTIONS)) and not name.endswith(SCENE_SUFFIX)


def _stamp(path: Path) -> object:
    """Returns a value that changes when a file does, or when a folder gains or loses content. None is for no file."""
    with suppress(OSError):
        found = path.stat()
        if not S_ISDIR(found.st_mode):
            return (found.st_mtime_ns, found.st_size, found.st_ino)
        # Not by its time, since saving the scene or a picture in it says nothing about its content.
        with os.scandir(path) as entries:
            return (found.st_ino, {entry.name for entry in entries if _may_be_content(entry)})
    return None


def _folders_from(tops: Iterable[Path]) -> Iterator[Path]:
    """Yields the given folders and those below them, where content may yet be put. It leaves out hidden ones."""
    walked: set[Path] = set()
    for top in sorted(tops):
        if top in walked:
            continue
        for current, folders, _ in os.walk(top):
            folders[:] = [name for name in folders if not name.startswith(".")]
            walked.add(Path(current))
            yield Path(current)


def _plugin_settings(project: "Project") -> Iterator[Path]:
    """Yields the ini files of a project's plugins, which need not exist."""
    descriptors = list(project.mounts.plugins)
    if project.descriptor:
        descriptors.append(project.descriptor)
    for descriptor in descriptors:
        for kind in ("Base", "Default"):
            name = f"Config/{kind}{descriptor.stem}.ini"
            yield find_path(descriptor.parent, name) or descriptor.parent / name


class FileWatcher(QObject):
    """Watches the files of the open scene, and through `project` its Unreal project.

    It watches their folders too, since an editor that saves by renaming leaves a watch on a file that is gone.
    """

    scene_changed = Signal()
    """The scene's own file was touched, perhaps by our own save."""
    content_changed = Signal(object)
    """With the set of the other paths that have changed."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.project = ProjectWatcher(self)
        self.project.changed.connect(self.content_changed)
        self._watched_for: object = None
        self._watched_scene: Path | None = None
        self._stamps: dict[Path, object] = {}
        self._folders: dict[Path, object] = {}
        """The identity that each watched folder had when its watch was put in place."""
        self._awaits_a_reading = False
        self._watcher = QFileSystemWatcher(self)
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(self._look)
        self._patrol = QTimer(self, interval=LOOK_FOR_FOLDERS_MS)
        self._patrol.timeout.connect(self._look_if_folders_were_replaced)
        for signal in (self._watcher.fileChanged, self._watcher.directoryChanged):
            signal.connect(lambda: self._quiet.start())
        session.checks_changed.connect(self._follow_the_scene)

    def stop(self) -> None:
        """Stops watching, and waits for the end of the thread that watches the project."""
        self._patrol.stop()
        self._quiet.stop()
        if watched := self._watched_paths():
            self._watcher.removePaths(list(watched))
        self.project.stop()

    def _follow_the_scene(self) -> None:
        """Moves the watches to the files of the scene on show, if those are other ones."""
        scene = self._session.world.scene
        path = self._session.loaded.path
        was_read_again = self._awaits_a_reading
        self._awaits_a_reading = False
        subject = (path, scene.catalog.library, scene.mesh_files, scene.project)
        if subject == self._watched_for:
            return
        is_same_scene = path == self._watched_scene
        self._watched_for = subject
        self._watched_scene = path
        if scene.project or not is_same_scene:  # A project that has gone from under its scene may come back.
            self.project.follow(cast("Project | None", scene.project))
        self._watch(doubts_new_paths=was_read_again and is_same_scene)
        self._patrol.start()

    def _paths(self) -> list[Path]:
        """Returns each file and folder whose change matters, once, with the most important first."""
        scene = self._session.world.scene
        library = scene.catalog.library
        paths = [self._session.loaded.path.resolve()]
        project_folders = []
        if project := self.project.followed:
            paths += project.settings_files
            paths += _plugin_settings(project)
            project_folders = [folder.resolve() for folder in project.mounts.folders.values()]
        named = [path.absolute() for path in (*scene.mesh_files, *library.folders)]
        paths += named
        paths += [path.resolve() for path in named]
        paths += [file for file in library.files if not any(map(file.is_relative_to, project_folders))]
        paths += islice(_folders_from(path for path in named if path.is_dir()), _MOST_WATCHED_FILES)
        return list(dict.fromkeys(paths))

    def _watched_paths(self) -> set[str]:
        return {*self._watcher.files(), *self._watcher.directories()}

    def _were_folders_replaced(self) -> bool:
        return any(folder_identity(folder) != known for folder, known in self._folders.items())

    def _look_if_folders_were_replaced(self) -> None:
        if self._were_folders_replaced():
            self._look()

    def _watch(self, *, doubts_new_paths: bool = False) -> None:
        """Watches and stamps the scene's paths. With `doubts_new_paths`, the next look reports those that are new."""
        paths = self._paths()
        self._place_watches({*paths[:_MOST_WATCHED_FILES], *(path.parent for path in paths)})
        # A change that has not been looked at yet must not be forgotten.
        stamps = {path: self._stamps[path] for path in paths if path in self._stamps}
        if doubts_new_paths and len(stamps) < len(paths):  # They may have been caught in the middle of a copy.
            self._quiet.start()
        for path in paths:
            if path not in stamps:
                stamps[path] = _UNKNOWN if doubts_new_paths else _stamp(path)
        self._stamps = stamps

    def _place_watches(self, wanted: set[Path]) -> None:
        """Has the system watch those of the wanted paths that exist, and no others."""
        watched = self._watched_paths()
        # A watch stays with a folder that is renamed, and with all that is in it.
        kept = set() if self._were_folders_replaced() else watched & set(map(str, wanted))
        self._folders = {path: folder_identity(path) for path in wanted if not path.is_file()}
        if gone := watched - kept:
            self._watcher.removePaths(list(gone))
        if new := [str(path) for path in wanted if str(path) not in kept and path.exists()]:
            self._watcher.addPaths(new)

    def _look(self) -> None:
        """Stamps every path anew, and signals those that have changed."""
        self._watch()  # First, so that nothing is saved unseen between the look and the watch.
        before = self._stamps
        self._stamps = {path: _stamp(path) for path in before}
        changed = {path for path, stamp in self._stamps.items() if stamp != before[path]}
        scene_file = self._session.loaded.path.resolve()
        if content := changed - {scene_file}:
            self._awaits_a_reading = True
            self.content_changed.emit(content)
        if scene_file in changed:
            self.scene_changed.emit()
