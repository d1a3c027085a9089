"""The content browser: the project's meshes and definitions as tiles, which can be dragged into a view."""

import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import (
    QAbstractTableModel,
    QMimeData,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QPainter, QPalette, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from aimscope_app.model.assets import DEFINITION, Asset, Assets
from aimscope_app.model.session import Session
from aimscope_app.model.thumbnails import Thumbnails
from aimscope_app.panels.text_colors import TextColor
from aimscope_app.panels.widgets import OneLine, WheelGuard, is_for_the_views, tooltip

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
PLACING_MIME_TYPE = "application/x-aimscope-placing"
_TILE_WIDTH = 104
_TILE_HEIGHT = 78
_PICTURE_SIDE = 58
_PADDING = 2
_BADGE_HEIGHT = 15
_FONT_PIXELS = 11
_SEARCH_WIDTH = 260
_SMALL_CM = 100.0
_PICKUP_CHOICES = {
    "Small meshes are pickups": _SMALL_CM,
    "Every mesh is a pickup": math.inf,
    "No mesh is a pickup": 0.0,
}
_NO_COLLISION = "No collision"


class Placing(NamedTuple):
    """What the user wants to put into the scene."""

    path: str
    """A definition's id, or a mesh's package."""
    is_definition: bool = True
    pickup_under_cm: float = 0.0
    """A mesh whose longest side is under this is to be something that the player can take."""

    def as_drag(self) -> QMimeData:
        """Returns the data of a drag that carries it."""
        data = QMimeData()
        data.setData(PLACING_MIME_TYPE, json.dumps(self).encode())
        return data

    @staticmethod
    def of_drag(data: QMimeData) -> "Placing":
        """Returns what a drag of PLACING_MIME_TYPE carries."""
        return Placing(*json.loads(bytes(data.data(PLACING_MIME_TYPE).data())))


class TileModel(QAbstractTableModel):
    """Assets, row after row of a table. A wrapping list would lay out every tile for each letter of a search."""

    def __init__(self, thumbnails: Thumbnails, parent: QObject) -> None:
        super().__init__(parent)
        self._thumbnails = thumbnails
        self.assets: list[Asset] = []
        self.columns = 1
        self.pickup_under_cm = _SMALL_CM

    def show(self, assets: list[Asset], columns: int) -> None:
        """Replaces the tiles, and sets how many stand in a row."""
        self.beginResetModel()
        self.assets = assets
        self.columns = columns
        self.endResetModel()

    def asset_at(self, index: _Index) -> Asset | None:
        """Returns the asset in a cell, or None for one beyond the last."""
        position = index.row() * self.columns + index.column()
        return self.assets[position] if index.isValid() and position < len(self.assets) else None

    def placing_of(self, asset: Asset) -> Placing:
        """Returns what dragging an asset in asks for."""
        return Placing(asset.path, asset.kind == DEFINITION, self.pickup_under_cm)

    def rowCount(self, parent: _Index = _ROOT) -> int:
        """Returns how many rows the tiles fill."""
        return 0 if parent.isValid() else math.ceil(len(self.assets) / self.columns)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        """Returns how many tiles stand in a row."""
        return 0 if parent.isValid() else self.columns

    def flags(self, index: _Index) -> Qt.ItemFlag:
        """Returns that a cell with an asset can be selected and dragged."""
        if self.asset_at(index) is None:
            return Qt.ItemFlag.NoItemFlags
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsDragEnabled

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        """Returns an asset's name, or its kind and path as the tooltip."""
        asset = self.asset_at(index)
        if asset and role == Qt.ItemDataRole.ToolTipRole:
            lines = [asset.kind, asset.path]
            if asset in self._thumbnails.without_collision:
                lines.append("It has no collision, so the player cannot aim at it.")
            return tooltip("\n".join(lines))
        return asset.name if asset and role == Qt.ItemDataRole.DisplayRole else None

    def mimeTypes(self) -> list[str]:
        """Returns the one type of data that a drag of a tile carries."""
        return [PLACING_MIME_TYPE]

    def mimeData(self, indexes: Sequence[QModelIndex]) -> QMimeData:
        """Returns the data of a drag of the first of some cells."""
        asset = self.asset_at(indexes[0])
        return self.placing_of(asset).as_drag() if asset else QMimeData()


def _paint_band(painter: QPainter, square: QRect, text: str, color: TextColor, palette: QPalette) -> None:
    """Paints a text on a coloured band across the foot of a picture, which is wider if the text needs that."""
    overhang = max(painter.fontMetrics().horizontalAdvance(text) - _PICTURE_SIDE + 2 * _PADDING, 0) // 2
    band = square.adjusted(-overhang, _PICTURE_SIDE - _BADGE_HEIGHT, overhang, 0)
    painter.fillRect(band, color.color)
    painter.setPen(palette.base().color())
    painter.drawText(band, Qt.AlignmentFlag.AlignCenter, text)


class _TileDelegate(QStyledItemDelegate):
    """Paints an asset's picture over its name. A band marks a definition, or a mesh without collision."""

    def __init__(self, model: TileModel, thumbnails: Thumbnails) -> None:
        super().__init__(model)
        self._model = model
        self._thumbnails = thumbnails

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        """Paints one tile."""
        asset = self._model.asset_at(index)
        if asset is None:
            return
        palette = option.palette
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        if is_selected:
            painter.fillRect(option.rect, palette.highlight())
        left = option.rect.center().x() - _PICTURE_SIDE // 2
        square = QRect(left, option.rect.top() + _PADDING, _PICTURE_SIDE, _PICTURE_SIDE)
        painter.fillRect(square, palette.button())
        picture = self._thumbnails.picture_of(asset)
        if picture is not None and not picture.isNull():
            painter.drawImage(square, picture)

        room = option.rect.adjusted(_PADDING, _PADDING + _PICTURE_SIDE, -_PADDING, 0)
        painter.setPen((palette.highlightedText() if is_selected else palette.text()).color())
        font = painter.font()
        font.setPixelSize(_FONT_PIXELS)
        painter.setFont(font)
        name = asset.name
        if painter.fontMetrics().horizontalAdvance(name) > room.width():
            name = name.removeprefix("SM_")
        name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, room.width())
        painter.drawText(room, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, name)
        if asset.kind == DEFINITION:
            _paint_band(painter, square, DEFINITION, TextColor.LINK, palette)
        elif asset in self._thumbnails.without_collision:
            _paint_band(painter, square, _NO_COLLISION, TextColor.CHANGED, palette)
        painter.restore()


class _TileView(QTableView):
    """The table of tiles, which leaves the keys of the game to the game."""

    resized = Signal()

    def __init__(self) -> None:
        super().__init__(showGrid=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName("Content browser")
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setDragDropMode(QTableView.DragDropMode.DragOnly)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_TILE_HEIGHT)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Emits `resized`."""
        super().resizeEvent(event)
        self.resized.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Passes letters and digits on to the views."""
        if is_for_the_views(event):
            event.ignore()
        else:
            super().keyPressEvent(event)


class ContentBrowser(QWidget):
    """The Content browser page: a search field over the tiles."""

    place_wanted = Signal(object)
    """A tile was double-clicked or entered, for this Placing to be made under the crosshair."""

    def __init__(self, session: Session, assets: Assets) -> None:
        super().__init__()
        self._assets = assets
        self.thumbnails = Thumbnails(assets)
        self.model = TileModel(self.thumbnails, self)
        self.search = QLineEdit(placeholderText="Search names, folders and tags", clearButtonEnabled=True)
        self.search.setFixedWidth(_SEARCH_WIDTH)
        self.pickups = QComboBox()
        self.pickups.addItems(list(_PICKUP_CHOICES))
        self.pickups.setAccessibleName("Which meshes are placed as pickups")
        self.pickups.setToolTip("The player can take a pickup, and the audit looks at it. Small is under a metre.")
        WheelGuard(self.pickups)
        self.hint = OneLine(role="quiet")
        self.tiles = _TileView()
        self.tiles.setModel(self.model)
        self.tiles.setItemDelegate(_TileDelegate(self.model, self.thumbnails))
        self._lay_out()

        self.search.textChanged.connect(self._search)
        self.pickups.currentTextChanged.connect(self._set_pickups)
        self.tiles.resized.connect(self._wrap)
        self.tiles.activated.connect(self._place)
        self.thumbnails.arrived.connect(self.tiles.viewport().update)
        assets.changed.connect(self._fill)
        assets.job.busy_changed.connect(self._show_hint)
        session.scene_shown.connect(lambda: assets.refresh() if self.isVisible() else None)

    def _lay_out(self) -> None:
        row = QHBoxLayout()
        row.setSpacing(12)
        row.addWidget(self.search)
        row.addWidget(self.pickups)
        row.addWidget(self.hint, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 4, 4, 0)
        column.setSpacing(4)
        column.addLayout(row)
        column.addWidget(self.tiles)

    def showEvent(self, event: QShowEvent) -> None:
        """Lists the assets, since a hidden browser does not follow them."""
        self._assets.refresh()
        self._fill()

    def _columns(self) -> int:
        return max(self.tiles.width() // _TILE_WIDTH, 1)

    def _wrap(self) -> None:
        if self._columns() != self.model.columns:
            self.model.show(self.model.assets, self._columns())

    def _search(self) -> None:
        self._fill()
        self.tiles.scrollToTop()

    def _fill(self) -> None:
        if self.isVisible():
            self.model.show(self._assets.matching(self.search.text()), self._columns())
            self._show_hint()

    def _show_hint(self) -> None:
        if self._assets.job.is_busy:
            self.hint.setText("Looking for the project's meshes...")
        else:
            self.hint.setText(f"{len(self.model.assets):,} found. Drag one into a view.")

    def _set_pickups(self, choice: str) -> None:
        self.model.pickup_under_cm = _PICKUP_CHOICES[choice]

    def _place(self, index: QModelIndex) -> None:
        if asset := self.model.asset_at(index):
            self.place_wanted.emit(self.model.placing_of(asset))
