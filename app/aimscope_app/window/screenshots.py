"""Pictures of the views that carry where they were taken, and going back there."""

from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QFileDialog, QWidget

from aimscope.bundled import SCENE_SUFFIX, SCENES
from aimscope.checks.saved_views import SavedView, png_with_view, read_saved_view
from aimscope.checks.steps import REFRESH, Change, SetFocus
from aimscope.reading.atomic_write import write_file
from aimscope.reading.diagnostics import InputError, input_error
from aimscope.reading.nodes import Node
from aimscope.scene.names import read_name
from aimscope.timeline.recording import camera_step
from aimscope_app.model.preferences import Preferences
from aimscope_app.model.session import Session
from aimscope_app.window.workspace import Workspace


class Screenshots:
    """The commands that save or copy a picture of the views, and return to one."""

    def __init__(self, window: QWidget, session: Session, workspace: Workspace, preferences: Preferences) -> None:
        self._window, self._session, self._workspace, self._preferences = window, session, workspace, preferences

    def _png(self) -> bytes:
        """The views on show, side by side."""
        session, views = self._session, self._workspace.panels.views
        pictures = [
            ImageQt.fromqimage(view.fine_picture()) for view in (views.player, views.observer) if view.isVisible()
        ]
        sheet = Image.new("RGB", (sum(picture.width for picture in pictures), pictures[0].height))
        sheet.paste(pictures[0])
        sheet.paste(pictures[-1], (sheet.width - pictures[-1].width, 0))
        observer = None if views.observer_rig.follows else views.observer.camera().pose
        return png_with_view(
            sheet, SavedView.of(session.simulation, session.loaded.path, session.display.layers, observer)
        )

    def save(self) -> None:
        png = self._png()  # Before the dialog, while the moment is still the one that was meant.
        name = self._session.loaded.path.name.removesuffix(SCENE_SUFFIX)
        folder = Path(self._preferences.text("screenshotFolder", str(Path.home())))
        dialog_title, kinds = "Save a screenshot", "PNG (*.png)"
        if chosen := QFileDialog.getSaveFileName(self._window, dialog_title, str(folder / f"{name}.png"), kinds)[0]:
            path = Path(chosen if chosen.casefold().endswith(".png") else f"{chosen}.png")
            try:
                if path != Path(chosen) and path.exists():
                    raise input_error("That file is already there. Choose it in the dialog to replace it.", path)
                write_file(path, png)
            except InputError as error:
                self._workspace.panels.banner.tell("error", str(error))
                return
            self._preferences.store("screenshotFolder", str(path.parent))
            self._workspace.panels.banner.tell(
                "news", f"Saved {path}. Drop it on this window to come back to this view."
            )

    def copy(self) -> None:
        png, data = self._png(), QMimeData()
        data.setData("image/png", png)
        data.setImageData(QImage.fromData(png))
        QGuiApplication.clipboard().setMimeData(data)

    def return_to(self, picture: Path, open_scene: Callable[[Path, Callable[[], None]], None]) -> None:
        """Raises InputError if it carries no view, or its scene is nowhere to be found."""
        view = read_saved_view(picture)
        known = [self._session.loaded.path] if self._session.is_open else []
        known += [picture.parent / view.scene_file, picture.parent.parent / view.scene_file]
        known += [*map(Path, self._preferences.recent_files()), SCENES / view.scene_file]
        scene = next((path for path in known if path.name == view.scene_file and path.is_file()), None)
        if scene is None:
            message = f'It shows "{view.scene_name}". Open {view.scene_file} first, or put the picture beside it.'
            raise input_error(message, picture)
        if self._session.is_open and scene == self._session.loaded.path:
            self._show(view)
        else:
            open_scene(scene, lambda: self._show(view))

    def _show(self, view: SavedView) -> None:
        session, rig = self._session, self._workspace.panels.views.observer_rig
        try:
            focus = read_name(Node(view.focus, "the picture"), session.world.scene) if view.focus else None
        except InputError:  # The scene has changed since.
            focus = None
        session.playback.go_live()
        session.apply(Change(view.settings), camera_step(view.player), SetFocus(focus), REFRESH)
        session.display.set_layers(**vars(view.layers))
        rig.move_to(view.observer) if view.observer else rig.follow()
