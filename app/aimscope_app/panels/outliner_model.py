"""The scene's actors and their primitives as a Qt model, which makes rows only as they are shown."""

from collections.abc import Iterable, Sequence
from itertools import chain, compress, count, islice
from operator import attrgetter
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QMimeData, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QGuiApplication

from aimscope.scene.actors import Actor
from aimscope.scene.names import Name
from aimscope.scene.sequences import Mapped
from aimscope_app.model.session import Session

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_ROLE = Qt.ItemDataRole
_ROWS_AT_A_TIME = 200
"""Qt asks about every row that it is told of, which takes seconds in a large level."""
ACTOR_MIME_TYPE = "application/x-aimscope-actor"
_OF_ANY_ROW = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsDropEnabled
_OF_A_REMARK = _OF_ANY_ROW | Qt.ItemFlag.ItemIsDragEnabled
_OF_AN_ACTOR = _OF_A_REMARK | Qt.ItemFlag.ItemIsUserCheckable


def _kinds(actor: Actor, primitive: int | None = None) -> str:
    offered = [each for each in actor.capabilities if each.type.interactable and primitive in (None, each.target)]
    return ", ".join(dict.fromkeys(each.type.name for each in offered))


def _words(actor: Actor) -> str:
    parts = (f"{each.id} {(each.geometry.asset or '').rpartition('/')[2]}" for each in actor.primitives)
    return " ".join((actor.id, actor.object_name, *actor.classes[:1], _kinds(actor), *parts)).casefold()


def _remark(actor: Actor) -> str:
    attached = f"on {actor.attach_to.actor}" if actor.attach_to else ""
    return ", ".join(filter(None, (_kinds(actor), attached))) or "".join(actor.classes[:1]).removesuffix("_C")


class OutlinerModel(QAbstractItemModel):
    """An index's id is 0 for an actor, and for a primitive its actor's row plus 1."""

    attach_wanted = Signal(str, object)
    """An actor was dragged onto that Name, or with None onto nothing."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._actors: list[Actor] = []
        self._rows: dict[str, int] = {}
        """Of the actors listed so far, which are the first of `_actors`."""
        self._words: Mapped[Actor, str] | None = None
        self._is_narrowed = False
        session.display.hidden_changed.connect(self._show_ticks)

    def search(self, text: str, least_rows: int = 0) -> None:
        """Keeps the actors that have every word among the names of themselves, their parts, class and meshes."""
        actors = self._session.world.present_actors() if self._session.is_open else []
        self._is_narrowed = bool(wanted := text.casefold().split())
        if wanted:
            self._words = Mapped(actors, _words, self._words)
            kept: Iterable[tuple[Actor, str]] = zip(actors, self._words.results, strict=True)
            for word in wanted:
                kept = [each for each in kept if word in each[1]]
            actors = [actor for actor, _ in kept]
        self.beginResetModel()
        self._actors = actors
        self._rows = {actor.id: row for row, actor in enumerate(actors[: least_rows + _ROWS_AT_A_TIME])}
        self.endResetModel()

    def follow(self, changed: Sequence[Actor]) -> bool:
        """Takes new states of actors that it has. False if its rows would change, so that it must search again."""
        for actor in changed:
            row = self._rows.get(actor.id)
            old = self._actors[row] if row is not None else None
            if self._is_narrowed or (
                old and [each.id for each in old.primitives] != [each.id for each in actor.primitives]
            ):
                return False
            if row is not None:
                self.dataChanged.emit(self.index(row, 0), self.index(row, 1))
        return True

    def _actor(self, row: int) -> Actor:
        """As it is now."""
        world, listed = self._session.world, self._actors[row]
        return world.actor(listed.id) if listed.id in world.actor_numbers else listed

    def listed_index(self, actor_id: str) -> QModelIndex:
        return self.index(self._rows[actor_id], 0) if actor_id in self._rows else QModelIndex()

    def _list_more(self, rows: int) -> None:
        first = len(self._rows)
        more = self._actors[first : first + rows]
        self.beginInsertRows(_ROOT, first, first + len(more) - 1)
        self._rows |= {actor.id: row for row, actor in enumerate(more, first)}
        self._actors[first : first + len(more)] = map(self._actor, range(first, first + len(more)))
        self.endInsertRows()

    def canFetchMore(self, parent: _Index) -> bool:
        return not parent.isValid() and len(self._rows) < len(self._actors)

    def fetchMore(self, parent: _Index) -> None:
        if self.canFetchMore(parent):
            self._list_more(_ROWS_AT_A_TIME)

    def _list_out_of_turn(self, actor_id: str) -> None:
        # Unless a search has narrowed the list, it stands at its place in the scene or just after.
        likely = self._session.world.scene.actor_numbers.get(actor_id, 0)
        searches = (
            compress(count(start), map(actor_id.__eq__, map(attrgetter("id"), islice(self._actors, start, None))))
            for start in (likely, 0)
        )
        place = next(chain.from_iterable(searches), None)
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
        parts = 0 if parent.internalId() or parent.column() else len(self._actors[parent.row()].primitives)
        return parts if parts > 1 else 0

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return 2

    def flags(self, index: _Index) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.ItemIsDropEnabled
        return _OF_ANY_ROW if index.internalId() else _OF_A_REMARK if index.column() else _OF_AN_ACTOR

    def mimeTypes(self) -> list[str]:
        return [ACTOR_MIME_TYPE]

    def mimeData(self, indexes: Sequence[QModelIndex]) -> QMimeData:
        data = QMimeData()
        data.setData(ACTOR_MIME_TYPE, self.name_at(indexes[0]).actor.encode())
        return data

    def dropMimeData(self, data: QMimeData, action: Qt.DropAction, row: int, column: int, parent: _Index) -> bool:
        actor, anchor = (
            bytes(data.data(ACTOR_MIME_TYPE).data()).decode(),
            self.name_at(parent) if parent.isValid() else None,
        )
        if anchor and len(parts := self._session.world.parts(anchor)) == 1:  # Its one part has no row, and may move.
            anchor = parts[0].name
        if not (anchor and anchor.actor == actor):
            self.attach_wanted.emit(actor, anchor)
        return True

    def data(self, index: _Index, role: int = _ROLE.DisplayRole) -> Any:
        if role == _ROLE.DisplayRole and index.column() == 0:
            name = self.name_at(index)
            return name.primitive or name.actor
        if role == _ROLE.DisplayRole:
            return (
                _kinds(self._actor(index.internalId() - 1), index.row())
                if index.internalId()
                else _remark(self._actor(index.row()))
            )
        if role == _ROLE.ForegroundRole and index.column() == 1:
            return QGuiApplication.palette().placeholderText()
        if role == _ROLE.CheckStateRole and self.flags(index) & Qt.ItemFlag.ItemIsUserCheckable:
            hidden = self.name_at(index).actor in self._session.display.hidden
            return Qt.CheckState.Unchecked if hidden else Qt.CheckState.Checked
        return None

    def setData(self, index: _Index, value: Any, role: int = _ROLE.EditRole) -> bool:
        if role == _ROLE.CheckStateRole:
            self._session.display.set_hidden(self._session.display.hidden ^ {self.name_at(index).actor})
        return role == _ROLE.CheckStateRole

    def _show_ticks(self) -> None:
        if self._actors:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self._rows) - 1, 0), [_ROLE.CheckStateRole])
