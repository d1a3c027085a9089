"""The ways to the Project page, and from it into a level."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from aimscope_app.model.app_model import AppModel
from aimscope_app.model.operations import BlockingWork
from aimscope_app.model.project import MapRow, ProjectMaps
from aimscope_app.panels.project.page import ProjectPage
from aimscope_app.window.before_and_after import BeforeAndAfter
from aimscope_app.window.workspace import Workspace

if TYPE_CHECKING:
    from aimscope.analysis.diff.effects import Diff, Effect


class ProjectCommands(QObject):
    """Shows the Project page in place of all else, and opens the maps and the places that are chosen on it."""

    def __init__(self, model: AppModel, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._model = model
        self._workspace = workspace
        self._submit = model.operations.submit
        self.page = ProjectPage(model.project)
        workspace.pages.addWidget(self.page)
        self.switch = BeforeAndAfter(model.session, workspace.panels.views, workspace.stage)
        workspace.put_over_the_views(self.switch)

        self.page.maps.chosen.connect(lambda row: self._submit(self._open_map(row)))
        self.page.effects.chosen.connect(lambda diff, effect: self._submit(self._go_to(diff, effect)))
        self.page.look_wanted.connect(self.show_again)
        self.page.level_wanted.connect(self.leave)
        self.switch.back_wanted.connect(self.show_again)
        self.switch.shown_side.connect(workspace.answer_area.setDisabled)  # The answer is about the open scene.
        model.session.opened.connect(self.leave)
        model.project.job.failed.connect(lambda message: workspace.panels.banner.tell("error", message))

    @property
    def is_on_show(self) -> bool:
        """Tells whether the Project page is what the window shows."""
        return self._workspace.pages.currentWidget() is self.page

    def show(self, project: Path) -> None:
        """Shows the page of the project at a path, and starts to look it over."""
        self._submit(self._show(project))

    def show_again(self) -> None:
        """Shows the page of the open scene's project, or else of the one that was last on it, if there is either."""
        session = self._model.session
        project = session.world.scene.project if session.is_open and not self.is_on_show else None
        descriptor = (project.descriptor if project else None) or self._model.project.descriptor
        if descriptor:
            self.show(descriptor)
        else:
            self._workspace.panels.banner.tell("news", "No project is open. Drop a .uproject file on the window.")

    async def _show(self, project: Path) -> None:
        maps = await BlockingWork("Looking for maps", lambda _: ProjectMaps.of(project))
        self._model.preferences.note_recent_project(maps.descriptor)
        self._model.project.begin(maps)
        self._workspace.panels.views.play(False)
        self._workspace.pages.setCurrentWidget(self.page)
        self.page.to_the_level.setVisible(self._model.session.is_open)
        self.page.maps.search.setFocus()

    def leave(self) -> None:
        """Shows the views again. The look at the project stops, so that it does not slow them."""
        if self.is_on_show:
            self._model.project.job.cancel()
            self._workspace.pages.setCurrentIndex(0)
            self._workspace.panels.views.leading.setFocus()

    async def _open(self, file: Path) -> bool:
        """Shows a map as its files have it, and returns whether it does. If it is open so already, it stays."""
        session = self._model.session
        level = session.world.scene.level if session.is_open else None
        is_bare_map = level and not session.loaded.origin.on_disk and not self._model.editor.is_modified
        if is_bare_map and level and level.path == file:
            self.leave()
            return True
        return await self._model.opener.open(file)

    async def _open_map(self, row: MapRow) -> None:
        if await self._open(row.file) and (row.errors or row.warnings):
            self._workspace.run_audit()

    async def _go_to(self, diff: "Diff", effect: "Effect") -> None:
        level = diff.new.scene.level
        if level and await self._open(level.path):
            self.switch.begin(diff, effect)
