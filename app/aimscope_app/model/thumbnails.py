"""The pictures of the content browser. Only those on show are read, on a thread."""

from collections.abc import Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage

from aimscope.progress import Progress
from aimscope_app.model.assets import Asset, Assets
from aimscope_app.model.jobs import Job

if TYPE_CHECKING:
    from PIL import Image

    from aimscope.unreal.project.project import Project

_SIDE = 128
_BATCH = 12
_MOST_WAITING = 120
"""About a screenful. What was asked for before those has been scrolled past."""
_MOST_KEPT = 1000


def _as_qt_image(picture: "Image.Image | None") -> QImage:
    if picture is None:
        return QImage()
    picture.thumbnail((_SIDE, _SIDE))
    width, height = picture.size
    return QImage(picture.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()


def _read(project: "Project | None", meshes: Sequence[tuple[Asset, str]], progress: Progress) -> dict[Asset, QImage]:
    """Returns a picture of each asset's mesh: Unreal's own, or else a sketch, or else a null image."""
    # These are slow to import, and not needed for the first frame.
    from aimscope.unreal.actors.engine_content import engine_mesh
    from aimscope.unreal.project.project import Project
    from aimscope.unreal.thumbnails import read_thumbnail
    from aimscope_app.render.sketch import sketch

    open_anew = cache(Project)  # The scene's own would keep every mesh that was ever scrolled past.
    pictures = {}
    for asset, package in meshes:
        progress(0.0)
        file = project.mounts.file_of(package) if project and package else None
        picture = read_thumbnail(file) if file else None
        if picture is None:
            if project and file:
                geometry = open_anew(project.root, project.descriptor, project.engine).geometry(package)
            else:
                geometry = engine_mesh(package)
            if geometry and not geometry.placeholder:
                picture = sketch(geometry.visual, _SIDE)
        pictures[asset] = _as_qt_image(picture)
    return pictures


class Thumbnails(QObject):
    """The pictures that were last asked for. It belongs to the UI thread."""

    arrived = Signal()

    def __init__(self, assets: Assets) -> None:
        super().__init__(assets)
        self._assets = assets
        self._pictures: dict[Asset, QImage] = {}
        self._waiting: dict[Asset, None] = {}
        self._job = Job(self)
        self._job.finished.connect(self._keep)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._read_some)
        assets.changed.connect(self._forget)

    def picture_of(self, asset: Asset) -> QImage | None:
        """Returns an asset's picture, which is a null image if it has none. Returns None until `arrived` brings it."""
        if asset not in self._pictures:
            self._waiting.pop(asset, None)
            self._waiting[asset] = None
            self._soon.start()
        return self._pictures.get(asset)

    def _forget(self) -> None:
        self._job.cancel()
        self._pictures.clear()
        self._waiting.clear()

    def _read_some(self) -> None:
        if self._job.is_busy:
            return
        missing = [asset for asset in self._waiting if asset not in self._pictures][-_MOST_WAITING:]
        self._waiting = dict.fromkeys(missing)
        if missing:
            meshes = [(asset, self._assets.mesh_of(asset)) for asset in missing[:_BATCH]]
            self._job.start(partial(_read, self._assets.project, meshes))

    def _keep(self, pictures: dict[Asset, QImage]) -> None:
        self._pictures |= pictures
        for oldest in list(self._pictures)[:-_MOST_KEPT]:
            del self._pictures[oldest]
        self.arrived.emit()
        self._read_some()
