"""The pictures of the content browser, and which meshes have no collision. Only those on show are read, on a thread."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage

from aimscope.progress import Progress
from aimscope_app.model.assets import MESH, Asset, Assets
from aimscope_app.model.jobs import Job

if TYPE_CHECKING:
    from PIL import Image

    from aimscope.unreal.project.project import Project

_SIDE = 128
_BATCH = 12
_MOST_WAITING = 120
"""About a screenful. What was asked for before those has been scrolled past."""
_MOST_KEPT = 1000
_LARGEST_FILE_LOOKED_INTO = 2_000_000
"""In bytes. A larger mesh with a thumbnail is not read only to learn of its collision."""


class _Tile(NamedTuple):
    """What is read of an asset."""

    picture: QImage
    lacks_collision: bool


def _is_small(file: Path) -> bool:
    try:
        return file.stat().st_size <= _LARGEST_FILE_LOOKED_INTO
    except OSError:
        return False


def _as_qt_image(picture: "Image.Image | None") -> QImage:
    if picture is None:
        return QImage()
    picture.thumbnail((_SIDE, _SIDE))
    width, height = picture.size
    return QImage(picture.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()


def _read(project: "Project | None", meshes: Sequence[tuple[Asset, str]], progress: Progress) -> dict[Asset, _Tile]:
    """Returns each asset's tile. Its picture is Unreal's own, or else a sketch, or else a null image."""
    # These are slow to import, and not needed for the first frame.
    from aimscope.unreal.actors.engine_content import engine_mesh
    from aimscope.unreal.project.project import Project
    from aimscope.unreal.thumbnails import read_thumbnail
    from aimscope_app.render.sketch import sketch

    open_anew = cache(Project)  # The scene's own would keep every mesh that was ever scrolled past.
    tiles = {}
    for asset, package in meshes:
        progress(0.0)
        file = project.mounts.file_of(package) if project and package else None
        picture = read_thumbnail(file) if file else None
        geometry = None
        if not (project and file):
            geometry = engine_mesh(package)
        elif picture is None or _is_small(file):
            geometry = open_anew(project.root, project.descriptor, project.engine).geometry(package)
        lacks_collision = False
        if geometry and not geometry.placeholder:
            lacks_collision = asset.kind == MESH and not geometry.shapes
            if picture is None:
                picture = sketch(geometry.visual, _SIDE)
        tiles[asset] = _Tile(_as_qt_image(picture), lacks_collision)
    return tiles


class Thumbnails(QObject):
    """The pictures that were last asked for. It belongs to the UI thread."""

    arrived = Signal()

    def __init__(self, assets: Assets) -> None:
        super().__init__(assets)
        self._assets = assets
        self._pictures: dict[Asset, QImage] = {}
        self.without_collision: set[Asset] = set()
        """Those meshes whose pictures have arrived, and whose files have no collision."""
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
        self.without_collision.clear()
        self._waiting.clear()

    def _read_some(self) -> None:
        if self._job.is_busy:
            return
        missing = [asset for asset in self._waiting if asset not in self._pictures][-_MOST_WAITING:]
        self._waiting = dict.fromkeys(missing)
        if missing:
            meshes = [(asset, self._assets.mesh_of(asset)) for asset in missing[:_BATCH]]
            self._job.start(partial(_read, self._assets.project, meshes))

    def _keep(self, tiles: dict[Asset, _Tile]) -> None:
        for asset, tile in tiles.items():
            self._pictures[asset] = tile.picture
            if tile.lacks_collision:
                self.without_collision.add(asset)
        for oldest in list(self._pictures)[:-_MOST_KEPT]:
            del self._pictures[oldest]
        self.arrived.emit()
        self._read_some()
