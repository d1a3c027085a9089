"""The scene's actors and their primitives as a Qt model, which makes rows only as they are shown."""

from typing import Any

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QGuiApplication

from aimscope.scene.actors import Actor
from aimscope.scene.names import Name
from aimscope_app.model.session import Session

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_ROLE = Qt.ItemDataRole


def _kinds(actor: Actor, primitive: int | None = None) -> str:
    offered = [each for each in actor.capabilities if each.type.interactable and primitive in (None, each.target)]
    return ", ".join(dict.fromkeys(each.type.name for each in offered))


class OutlinerModel(QAbstractItemModel):
    """An index's id is 0 for an actor, and for a primitive its actor's row plus 1."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._actors: list[Actor] = []
        self._rows: dict[str, int] = {}
        self._words: list[str] | None = None
        session.hidden_changed.connect(self._show_ticks)

    def forget_scene(self) -> None:
        self._words = None

    def search(self, text: str) -> None:
        """Keeps the actors that have every word in their own, a primitive's or a capability's name."""
        actors = self._session.world.present_actors() if self._session.is_open else []
        if wanted := text.casefold().split():
            if self._words is None:
                names = ((actor.id, _kinds(actor), *(each.id for each in actor.primitives)) for actor in actors)
                self._words = [" ".join(words).casefold() for words in names]
            actors = [
                actor for actor, words in zip(actors, self._words, strict=True) if all(w in words for w in wanted)
            ]
        self.beginResetModel()
        self._actors, self._rows = actors, {actor.id: row for row, actor in enumerate(actors)}
        self.endResetModel()

    def name_at(self, index: _Index) -> Name:
        if not index.internalId():
            return Name(self._actors[index.row()].id)
        actor = self._actors[index.internalId() - 1]
        return Name(actor.id, actor.primitives[index.row()].id)

    def index_of(self, name: Name | None) -> QModelIndex:
        if name is None or name.actor not in self._rows:
            return QModelIndex()
        index = self.index(self._rows[name.actor], 0)
        if name.primitive is None or not self.rowCount(index):
            return index
        return self.index([each.id for each in self._actors[index.row()].primitives].index(name.primitive), 0, index)

    def index(self, row: int, column: int, parent: _Index = _ROOT) -> QModelIndex:
        return self.createIndex(row, column, parent.row() + 1) if self.hasIndex(row, column, parent) else QModelIndex()

    def parent(self, index: _Index = _ROOT) -> QModelIndex:  # type: ignore[override]
        return self.createIndex(index.internalId() - 1, 0, 0) if index.internalId() else QModelIndex()

    def rowCount(self, parent: _Index = _ROOT) -> int:
        if not parent.isValid():
            return len(self._actors)
        count = 0 if parent.internalId() or parent.column() else len(self._actors[parent.row()].primitives)
        return count if count > 1 else 0

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return 2

    def flags(self, index: _Index) -> Qt.ItemFlag:
        tickable = not index.internalId() and index.column() == 0
        return super().flags(index) | (Qt.ItemFlag.ItemIsUserCheckable if tickable else Qt.ItemFlag.NoItemFlags)

    def data(self, index: _Index, role: int = _ROLE.DisplayRole) -> Any:
        if role == _ROLE.DisplayRole and index.column() == 0:
            name = self.name_at(index)
            return name.primitive or name.actor
        if role == _ROLE.DisplayRole:
            actor = self._session.world.actor(self.name_at(index).actor)
            return _kinds(actor, index.row() if index.internalId() else None)
        if role == _ROLE.ForegroundRole and index.column() == 1:
            return QGuiApplication.palette().placeholderText()
        if role == _ROLE.CheckStateRole and self.flags(index) & Qt.ItemFlag.ItemIsUserCheckable:
            hidden = self.name_at(index).actor in self._session.hidden
            return Qt.CheckState.Unchecked if hidden else Qt.CheckState.Checked
        return None

    def setData(self, index: _Index, value: Any, role: int = _ROLE.EditRole) -> bool:
        if role == _ROLE.CheckStateRole:
            self._session.set_hidden(self._session.hidden ^ {self.name_at(index).actor})
        return role == _ROLE.CheckStateRole

    def _show_ticks(self) -> None:
        if self._actors:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self._actors) - 1, 0), [_ROLE.CheckStateRole])
