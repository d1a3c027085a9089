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
_ROWS_AT_A_TIME = 1000
"""Qt asks about every row that it is told of, which takes seconds in a large level."""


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
        """Of the actors listed so far, which are the first of `_actors`."""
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
        self._actors, self._rows = actors, {actor.id: row for row, actor in enumerate(actors[:_ROWS_AT_A_TIME])}
        self.endResetModel()

    def _list_more(self, count: int) -> None:
        first = len(self._rows)
        more = self._actors[first : first + count]
        self.beginInsertRows(_ROOT, first, first + len(more) - 1)
        self._rows |= {actor.id: row for row, actor in enumerate(more, first)}
        self.endInsertRows()

    def canFetchMore(self, parent: _Index) -> bool:
        return not parent.isValid() and len(self._rows) < len(self._actors)

    def fetchMore(self, parent: _Index) -> None:
        if self.canFetchMore(parent):
            self._list_more(_ROWS_AT_A_TIME)

    def _list_out_of_turn(self, actor_id: str) -> None:
        place = next((place for place, actor in enumerate(self._actors) if actor.id == actor_id), None)
        if place is not None:
            self._actors.insert(len(self._rows), self._actors.pop(place))
            self._list_more(1)

    def name_at(self, index: _Index) -> Name:
        if not index.internalId():
            return Name(self._actors[index.row()].id)
        actor = self._actors[index.internalId() - 1]
        return Name(actor.id, actor.primitives[index.row()].id)

    def index_of(self, name: Name | None) -> QModelIndex:
        if name and name.actor not in self._rows:
            self._list_out_of_turn(name.actor)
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
            return len(self._rows)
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
            self.dataChanged.emit(self.index(0, 0), self.index(len(self._rows) - 1, 0), [_ROLE.CheckStateRole])
