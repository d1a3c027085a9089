"""The scenes that were saved over the map on show."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from aimscope.editing.scenes_over_a_map import scenes_over
from aimscope_app.model.jobs import Job
from aimscope_app.model.preferences import Preferences
from aimscope_app.model.session import Session


class SavedScenes(QObject):
    """When a bare map is opened, it looks for scenes over it among the recent files and in the project, on a thread."""

    changed = Signal()

    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__(session)
        self._session = session
        self._preferences = preferences
        self.files: list[Path] = []
        self.job = Job(self)
        self.job.finished.connect(self._show)
        session.opened.connect(self._look)

    def _look(self) -> None:
        scene = self._session.world.scene
        self.job.cancel()
        self._show([])
        if scene.level and not self._session.loaded.origin.on_disk:
            recent = [Path(file) for file in self._preferences.recent_files()]
            root = scene.project.root if scene.project else None
            self.job.start(partial(scenes_over, scene.level.path, root, recent))

    def _show(self, files: list[Path]) -> None:
        self.files = files
        self.changed.emit()
