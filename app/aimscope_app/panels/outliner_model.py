"""The scene's actors and their primitives as a Qt model, which makes rows only as they are shown."""

from collections.abc import Sequence
from itertools import islice
from operator import attrgetter, indexOf
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QMimeData, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QGuiApplication

from aimscope.scene.actors import Actor, Name
from aimscope.scene.sequences import Mapped
from aimscope_app.model.session import Session

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_ROLE = Qt.ItemDataRole
_ROWS_AT_A_TIME = 200
"""Qt asks about every row that it is told of, which takes seconds in a large level."""
ACTOR_MIME_TYPE = "application/x-aimscope-actor"
_NAME_COLUMN = 0
_REMARK_COLUMN = 1
_PRIMITIVE_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsDropEnabled
_ACTOR_REMARK_FLAGS = _PRIMITIVE_FLAGS | Qt.ItemFlag.ItemIsDragEnabled
_ACTOR_NAME_FLAGS = _ACTOR_REMARK_FLAGS | Qt.ItemFlag.ItemIsUserCheckable


def _capability_names(actor: Actor, primitive_index: int | None = None) -> str:
    """Returns the types of the actor's interactable capabilities, or of those on one primitive, each named once."""
    names = [
        capability.type.name
        for capability in actor.capabilities
        if capability.type.interactable and primitive_index in (None, capability.target)
    ]
    return ", ".join(dict.fromkeys(names))


def _searched_text(actor: Actor) -> str:
    """Returns all the names by which a search finds the actor, in lower case."""
    names = [actor.id, actor.object_name, *actor.classes[:1], _capability_names(actor)]
    for primitive in actor.primitives:
        asset = primitive.geometry.asset or ""
        names += (primitive.id, asset.rpartition("/")[2])
    return " ".join(names).casefold()


def _remark(actor: Actor) -> str:
    """Returns what stands beside an actor's id: its capabilities and what it is attached to, or else its class."""
    remarks = []
    if capabilities := _capability_names(actor):
        remarks.append(capabilities)
    if actor.attach_to:
        remarks.append(f"on {actor.attach_to.actor}")
    if not remarks and actor.classes:
        remarks.append(actor.classes[0].removesuffix("_C"))
    return ", ".join(remarks)


def _primitive_ids(actor: Actor) -> list[str]:
    return [primitive.id for primitive in actor.primitives]


def _is_a_primitive(index: _Index) -> bool:
    return index.internalId() != 0


def _actor_row(index: _Index) -> int:
    """Returns the row of the actor that an index shows, or whose primitive it shows."""
    return index.internalId() - 1 if _is_a_primitive(index) else index.row()


class OutlinerModel(QAbstractItemModel):
    """A row for each actor that the search finds, with rows under it for its primitives if it has several.

    The actors are listed (given to Qt as rows) a batch at a time, as the view scrolls.
    An index's internal id is 0 for an actor, and for a primitive its actor's row plus 1.
    """

    attach_wanted = Signal(str, object)
    """The actor with that id was dragged onto that Name, or with None onto nothing."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._actors: list[Actor] = []
        """All that the search found, whether listed yet or not."""
        self._rows: dict[str, int] = {}
        """By id, the row of each actor listed so far. These are the first of `_actors`."""
        self._searched_texts: Mapped[Actor, str] | None = None
        self._is_narrowed = False
        session.display.hidden_changed.connect(self._show_ticks)

    def search(self, text: str, least_rows: int = 0) -> None:
        """Resets the model to the present actors that have every word of `text` somewhere in their names.

        Those are the names of the actor, its class, its capabilities, its primitives and their meshes, in any case.
        An empty text finds every actor. `least_rows` more than the usual first batch are listed at once.
        """
        actors = self._session.world.present_actors() if self._session.is_open else []
        words = text.casefold().split()
        self._is_narrowed = bool(words)
        if words:
            actors = self._matching(actors, words)
        self.beginResetModel()
        self._actors = actors
        self._rows = {actor.id: row for row, actor in enumerate(actors[: least_rows + _ROWS_AT_A_TIME])}
        self.endResetModel()

    def follow(self, changed: Sequence[Actor]) -> bool:
        """Redraws the rows of actors that an edit has changed, and returns whether that was enough.

        If it returns False, rows may have to come or go, and the caller must `search` again.
        """
        if changed and self._is_narrowed:
            return False
        for actor in changed:
            row = self._rows.get(actor.id)
            if row is None:
                continue
            if _primitive_ids(self._actors[row]) != _primitive_ids(actor):
                return False
            self.dataChanged.emit(self.index(row, _NAME_COLUMN), self.index(row, _REMARK_COLUMN))
        return True

    def name_at(self, index: _Index) -> Name:
        """Returns the name of the actor or the primitive that a valid index shows."""
        actor = self._actors[_actor_row(index)]
        if _is_a_primitive(index):
            return Name(actor.id, actor.primitives[index.row()].id)
        return Name(actor.id)

    def listed_index(self, actor_id: str) -> QModelIndex:
        """Returns the index of an actor's row, or an invalid index if the actor is not listed yet."""
        if actor_id not in self._rows:
            return QModelIndex()
        return self.index(self._rows[actor_id], _NAME_COLUMN)

    def index_of(self, name: Name | None) -> QModelIndex:
        """Returns the index of the named actor or primitive, and first lists its actor if that has no row yet.

        An actor's only primitive gets its actor's index. None, or an actor that the search did not find, gets an
        invalid one.
        """
        if name is None:
            return QModelIndex()
        if name.actor not in self._rows:
            self._list_out_of_turn(name.actor)
        actor_index = self.listed_index(name.actor)
        if not actor_index.isValid() or name.primitive is None or not self.rowCount(actor_index):
            return actor_index
        row = _primitive_ids(self._actors[actor_index.row()]).index(name.primitive)
        return self.index(row, _NAME_COLUMN, actor_index)

    def index(self, row: int, column: int, parent: _Index = _ROOT) -> QModelIndex:
        """Returns the index of a cell under `parent`, or an invalid index if there is no such cell."""
        if not self.hasIndex(row, column, parent):
            return QModelIndex()
        return self.createIndex(row, column, parent.row() + 1)  # The root's row is -1.

    def parent(self, index: _Index = _ROOT) -> QModelIndex:  # type: ignore[override]
        """Returns the index of a primitive's actor, or an invalid index for an actor."""
        if not _is_a_primitive(index):
            return QModelIndex()
        return self.createIndex(_actor_row(index), _NAME_COLUMN, 0)

    def rowCount(self, parent: _Index = _ROOT) -> int:
        """Returns how many actors are listed so far, or for an actor how many primitives it has, if several."""
        if not parent.isValid():
            return len(self._rows)
        if _is_a_primitive(parent) or parent.column() != _NAME_COLUMN:
            return 0
        count = len(self._actors[parent.row()].primitives)
        return count if count > 1 else 0

    def columnCount(self, parent: _Index = _ROOT) -> int:
        """Returns 2: a name, and a remark."""
        return 2

    def canFetchMore(self, parent: _Index) -> bool:
        """Returns whether `parent` is the root, and some actors that the search found are not listed yet."""
        return not parent.isValid() and len(self._rows) < len(self._actors)

    def fetchMore(self, parent: _Index) -> None:
        """Lists the next batch of actors, if `parent` is the root and any are left."""
        if self.canFetchMore(parent):
            self._list_more(_ROWS_AT_A_TIME)

    def flags(self, index: _Index) -> Qt.ItemFlag:
        """Returns what a cell allows. A drop can land anywhere, but only an actor can be dragged and has a tick."""
        if not index.isValid():
            return Qt.ItemFlag.ItemIsDropEnabled
        if _is_a_primitive(index):
            return _PRIMITIVE_FLAGS
        return _ACTOR_NAME_FLAGS if index.column() == _NAME_COLUMN else _ACTOR_REMARK_FLAGS

    def data(self, index: _Index, role: int = _ROLE.DisplayRole) -> Any:
        """Returns a cell's text, a remark's colour, or an actor's tick, which is off while the actor is hidden."""
        if role == _ROLE.DisplayRole:
            return self._text_at(index)
        if role == _ROLE.ForegroundRole and index.column() == _REMARK_COLUMN:
            return QGuiApplication.palette().placeholderText()
        if role == _ROLE.CheckStateRole and self.flags(index) & Qt.ItemFlag.ItemIsUserCheckable:
            is_hidden = self.name_at(index).actor in self._session.display.hidden
            return Qt.CheckState.Unchecked if is_hidden else Qt.CheckState.Checked
        return None

    def setData(self, index: _Index, value: Any, role: int = _ROLE.EditRole) -> bool:
        """Hides a shown actor or shows a hidden one when its tick is set, whatever `value` is, and returns True.

        For any other role it does nothing, and returns False.
        """
        if role != _ROLE.CheckStateRole:
            return False
        display = self._session.display
        display.set_hidden(display.hidden ^ {self.name_at(index).actor})
        return True

    def mimeTypes(self) -> list[str]:
        """Returns the one type of data that a drag in the outliner carries."""
        return [ACTOR_MIME_TYPE]

    def mimeData(self, indexes: Sequence[QModelIndex]) -> QMimeData:
        """Returns the data of a drag: the id of the first of the dragged actors."""
        data = QMimeData()
        data.setData(ACTOR_MIME_TYPE, self.name_at(indexes[0]).actor.encode())
        return data

    def dropMimeData(self, data: QMimeData, action: Qt.DropAction, row: int, column: int, parent: _Index) -> bool:
        """Emits `attach_wanted` for the dragged actor and the row `parent`, unless that is its own. Returns True."""
        actor_id = bytes(data.data(ACTOR_MIME_TYPE).data()).decode()
        anchor = self._anchor_at(parent)
        if anchor is None or anchor.actor != actor_id:
            self.attach_wanted.emit(actor_id, anchor)
        return True

    def _anchor_at(self, index: _Index) -> Name | None:
        """Returns what an actor that is dropped on a row gets attached to, or None for a drop beside the rows."""
        if not index.isValid():
            return None
        name = self.name_at(index)
        primitives = self._session.world.primitives_named(name)
        # An actor's only primitive has no row of its own, and it may move.
        return primitives[0].name if len(primitives) == 1 else name

    def _text_at(self, index: _Index) -> str:
        if index.column() == _NAME_COLUMN:
            name = self.name_at(index)
            return name.primitive or name.actor
        actor = self._current_actor(_actor_row(index))
        return _capability_names(actor, index.row()) if _is_a_primitive(index) else _remark(actor)

    def _matching(self, actors: list[Actor], words: list[str]) -> list[Actor]:
        """Returns the actors whose searched text has all the words. The texts are kept for the next search."""
        self._searched_texts = Mapped(actors, _searched_text, self._searched_texts)
        texts = self._searched_texts.results
        indices: Sequence[int] = range(len(actors))
        for word in words:
            indices = [index for index in indices if word in texts[index]]
        return [actors[index] for index in indices]

    def _current_actor(self, row: int) -> Actor:
        """Returns the actor in that row as the world has it now, or as it was found if it has left the world."""
        world = self._session.world
        found = self._actors[row]
        return world.actor(found.id) if found.id in world.actor_slots else found

    def _list_more(self, count: int) -> None:
        """Gives rows to the next `count` actors, or to as many as are left."""
        first = len(self._rows)
        end = min(first + count, len(self._actors))
        self.beginInsertRows(_ROOT, first, end - 1)
        for row in range(first, end):
            actor = self._current_actor(row)
            self._actors[row] = actor
            self._rows[actor.id] = row
        self.endInsertRows()

    def _list_out_of_turn(self, actor_id: str) -> None:
        """Gives an unlisted actor the next row, ahead of those before it. It does nothing for one not found."""
        # Unless a search has narrowed the list, it stands at its index in the scene or just after.
        likely_index = self._session.world.scene.actor_indices.get(actor_id, 0)
        index = self._find(actor_id, likely_index)
        if index is None:
            index = self._find(actor_id, 0)
        if index is not None:
            self._actors.insert(len(self._rows), self._actors.pop(index))
            self._list_more(1)

    def _find(self, actor_id: str, start: int) -> int | None:
        """Returns an actor's index in `_actors`, or None if it is not at `start` or after."""
        ids = map(attrgetter("id"), islice(self._actors, start, None))
        try:
            return start + indexOf(ids, actor_id)
        except ValueError:
            return None

    def _show_ticks(self) -> None:
        if self._actors:
            first = self.index(0, _NAME_COLUMN)
            last = self.index(len(self._rows) - 1, _NAME_COLUMN)
            self.dataChanged.emit(first, last, [_ROLE.CheckStateRole])
