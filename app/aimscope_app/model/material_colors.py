"""Reads the colours of the open level's materials while it is already on show."""

from functools import partial

from PySide6.QtCore import QObject

from aimscope.geometry.shapes import Color
from aimscope.progress import Progress
from aimscope.scene.level import ProjectContent
from aimscope_app.model.jobs import Job
from aimscope_app.model.session import Session
from aimscope_app.render.material_table import MaterialTable, read_colors


class MaterialColors(QObject):
    """The job that fills the render scene's table of materials, while their layer is on."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.job = Job(self)
        self.job.finished.connect(lambda fill_in: fill_in())
        for signal in (session.scene_shown, session.population_changed, session.display.layers_changed):
            signal.connect(self._read_what_is_missing)

    def _read_what_is_missing(self) -> None:
        session = self._session
        project = session.world.scene.project if session.is_open else None
        if project is None or not session.display.layers.materials:
            return
        render_scene = session.loaded.render_scene
        render_scene.follow_world()
        if paths := render_scene.materials.unread(project):
            self.job.start(partial(self._read, render_scene.materials, project, paths))

    def _read(self, table: MaterialTable, project: ProjectContent, paths: list[str], progress: Progress) -> object:
        """Reads some colours on the worker thread, and returns the call that shows them."""
        read_for = (project, project.mesh_revision)
        return partial(self._show, table, read_colors(project, paths, progress), read_for)

    def _show(
        self, table: MaterialTable, colors: dict[str, Color | None], read_for: tuple[ProjectContent, int]
    ) -> None:
        table.set_colors(colors, read_for)
        self._session.picture_changed.emit()
