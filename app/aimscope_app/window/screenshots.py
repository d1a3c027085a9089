"""Pictures of the views that carry where they were taken, and going back there."""

from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QFileDialog, QWidget

from aimscope.bundled import SCENE_SUFFIX, SCENES
from aimscope.checks.saved_views import SavedView, png_with_view, read_saved_view
from aimscope.checks.steps import REFRESH, ChangeSettings, SetFocus
from aimscope.checks.timeline.recording import camera_step
from aimscope.files.atomic_write import write_file
from aimscope.files.diagnostics import InputError, input_error
from aimscope_app.model.app_model import AppModel
from aimscope_app.window.workspace import Workspace

_FOLDER_KEY = "screenshotFolder"


class Screenshots:
    """The operations that save or copy a picture of the views, and return to one."""

    def __init__(self, window: QWidget, model: AppModel, workspace: Workspace) -> None:
        self._window = window
        self._model = model
        self._session = model.session
        self._views = workspace.panels.views
        self._banner = workspace.panels.banner

    def _png(self) -> bytes:
        """Returns a PNG of the views on show, side by side, that carries what is needed to return to them."""
        session = self._session
        views = self._views
        shown = [view for view in (views.player, views.observer, views.plan) if view.isVisible()]
        pictures = [ImageQt.fromqimage(view.fine_picture()) for view in shown]
        sheet = Image.new("RGB", (sum(picture.width for picture in pictures), pictures[0].height))
        left = 0
        for picture in pictures:
            sheet.paste(picture, (left, 0))
            left += picture.width
        observer = None if views.observer_rig.follows else views.observer.camera().pose
        saved_view = SavedView.of(session.simulation, session.loaded.path, session.display.layers, observer)
        return png_with_view(sheet, saved_view)

    async def save(self) -> None:
        """Takes a picture of the views, asks for a file, and writes it there. The banner tells how that went."""
        png = self._png()  # Before the dialog, while the moment is still the one that was meant.
        preferences = self._model.preferences
        name = self._session.loaded.path.name.removesuffix(SCENE_SUFFIX)
        offered = Path(preferences.text(_FOLDER_KEY, str(Path.home())), f"{name}.png")
        chosen, _ = QFileDialog.getSaveFileName(self._window, "Save a screenshot", str(offered), "PNG (*.png)")
        if not chosen:
            return
        path = Path(chosen if chosen.casefold().endswith(".png") else f"{chosen}.png")
        try:
            if path != Path(chosen) and path.exists():
                raise input_error("That file is already there. Choose it in the dialog to replace it.", path)
            write_file(path, png)
        except InputError as error:
            self._banner.tell("error", str(error))
            return
        preferences.store(_FOLDER_KEY, str(path.parent))
        self._banner.tell("news", f"Saved {path}. Drop it on this window to come back to this view.")

    async def copy(self) -> None:
        """Puts a picture of the views on the clipboard."""
        png = self._png()
        data = QMimeData()
        data.setData("image/png", png)
        data.setImageData(QImage.fromData(png))
        QGuiApplication.clipboard().setMimeData(data)

    async def return_to(self, picture: Path) -> None:
        """Goes back to the cameras, settings and layers of a saved screenshot, and opens its scene if need be.

        Raises InputError if the picture carries no view, or if its scene cannot be found.
        """
        view = read_saved_view(picture)
        scene = self._scene_of(view, picture)
        is_open = self._session.is_open and scene == self._session.loaded.path
        if is_open or await self._model.opener.open(scene):
            self._show(view)

    def _scene_of(self, view: SavedView, picture: Path) -> Path:
        """Finds a screenshot's scene: the open one, or one near the picture, a recent one or a bundled one."""
        candidates = [self._session.loaded.path] if self._session.is_open else []
        candidates += [picture.parent / view.scene_file, picture.parent.parent / view.scene_file]
        candidates += map(Path, self._model.preferences.recent_files())
        candidates.append(SCENES / view.scene_file)
        for path in candidates:
            if path.name == view.scene_file and path.is_file():
                return path
        message = f'It shows "{view.scene_name}". Open {view.scene_file} first, or put the picture beside it.'
        raise input_error(message, picture)

    def _show(self, view: SavedView) -> None:
        """Goes live, and puts the game, the layers and the observer as a screenshot had them."""
        session = self._session
        focus = view.focus_in(session.world.scene)
        session.playback.go_live()
        session.apply(ChangeSettings(view.settings), camera_step(view.player), SetFocus(focus), REFRESH)
        # The colours are the user's own choice, and no part of what the picture is about.
        session.display.set_layers(**vars(replace(view.layers, materials=session.display.layers.materials)))
        if view.observer:
            self._views.observer_rig.move_to(view.observer)
        else:
            self._views.observer_rig.follow()
