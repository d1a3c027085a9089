"""Notices when the open scene, its definitions or its meshes change on disk."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

from aimscope_app.model.project_watcher import ProjectWatcher
from aimscope_app.model.session import Session

if TYPE_CHECKING:
    from aimscope.unreal.project import Project

_QUIET_MS = 250
_MOST_WATCHED_FILES = 2000


def _stamp(path: Path) -> object:
    with suppress(OSError):
        found = path.stat()
        return (found.st_mtime_ns, found.st_size, found.st_ino)
    return None


class FileWatcher(QObject):
    """Watches folders too, since an editor that saves by renaming leaves a watch on a file that is gone."""

    scene_changed = Signal()
    content_changed = Signal(object)
    """With the set of paths."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.project = ProjectWatcher(self)
        self.project.changed.connect(self.content_changed)
        self._watched_for: object = None
        self._stamps: dict[Path, object] = {}
        self._watcher = QFileSystemWatcher(self)
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(self._look)
        for signal in (self._watcher.fileChanged, self._watcher.directoryChanged):
            signal.connect(lambda: self._quiet.start())
        session.checks_changed.connect(self._follow_the_scene)

    def _follow_the_scene(self) -> None:
        scene = self._session.world.scene
        if (
            subject := (self._session.loaded.path, scene.catalog.library, scene.mesh_files, scene.project)
        ) != self._watched_for:
            self._watched_for = subject
            self._watch()

    def _watch(self) -> None:
        scene, library = self._session.world.scene, self._session.world.scene.catalog.library
        own = self._session.loaded.path.resolve()
        project = cast("Project | None", scene.project)
        self.project.follow(project)
        content = [folder.resolve() for folder in self.project.folders]
        definitions = (file for file in library.files if not any(map(file.is_relative_to, content)))
        paths = [
            own,
            *(project.settings_files if project else ()),
            *(path.resolve() for path in (*scene.mesh_files, *library.folders)),
            *definitions,
        ]
        # A change that has not been looked at yet must not be forgotten.
        self._stamps = {path: self._stamps[path] if path in self._stamps else _stamp(path) for path in paths}
        wanted = {*paths[:_MOST_WATCHED_FILES], *(path.parent for path in paths)}
        watched = set(self._watcher.files() + self._watcher.directories())
        if gone := watched - set(map(str, wanted)):
            self._watcher.removePaths(list(gone))
        if new := [str(path) for path in wanted if str(path) not in watched and path.exists()]:
            self._watcher.addPaths(new)

    def _look(self) -> None:
        before, self._stamps = self._stamps, {path: _stamp(path) for path in self._stamps}
        changed = {path for path, stamp in self._stamps.items() if stamp != before[path]}
        self._watch()
        own = self._session.loaded.path.resolve()
        # Saving the scene touches its folder, which says nothing about the content in it.
        if content := changed - {own, own.parent}:
            self.content_changed.emit(content)
        if own in changed:
            self.scene_changed.emit()
