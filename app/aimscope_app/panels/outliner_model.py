"""The Outliner's rows as a flat Qt table. A tree view would ask about every row, which takes seconds in a city."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

from PySide6.QtCore import QAbstractTableModel, QMimeData, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal

from aimscope.scene.actors import Name
from aimscope_app.model.actor_index import ActorIndex, capability_names, natural_key, remark_on
from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import tooltip

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_ROLE = Qt.ItemDataRole
ACTOR_MIME_TYPE = "application/x-aimscope-actor"
NAME_COLUMN = 0
TICK_COLUMN = 1
_FOLDER_FLAGS = Qt.ItemFlag.ItemIsEnabled
_PRIMITIVE_FLAGS = _FOLDER_FLAGS | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsDropEnabled
_ACTOR_FLAGS = _PRIMITIVE_FLAGS | Qt.ItemFlag.ItemIsDragEnabled
_TICK_FLAGS = _ACTOR_FLAGS | Qt.ItemFlag.ItemIsUserCheckable


class _Folder(NamedTuple):
    """A folder's row."""

    path: str
    actors: int
    """How many are listed in it and in the folders below it."""


_Row: TypeAlias = _Folder | str | Name
"""A folder, an actor by its id, or a primitive."""


class RowText(NamedTuple):
    """What a row shows."""

    name: str
    remark: str
    depth: int
    is_open: bool | None
    """None for a row with nothing under it."""
    is_folder: bool = False


def _with_those_above(folder: str) -> list[str]:
    """Returns the paths that lead to a folder, outermost first, and its own. No folder gives none."""
    steps = folder.split("/") if folder else []
    return ["/".join(steps[: depth + 1]) for depth in range(len(steps))]


class OutlinerModel(QAbstractTableModel):
    """A row for each folder, actor and primitive that the search finds and that lies in nothing folded."""

    attach_wanted = Signal(str, object)
    """The actor with that id was dragged onto that Name, or with None onto nothing."""

    def __init__(self, session: Session, actors: ActorIndex, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._actors = actors
        self._search = ""
        self._rows: list[_Row] = []
        self._open_actors: set[str] = set()
        self._open_folders: set[str] = set()
        self._shut_while_searching: set[str] = set()
        """A search opens every folder but these."""

    def fold_all(self) -> None:
        """Folds every folder and actor, and empties the list until the next `refill`."""
        self._open_actors.clear()
        self._open_folders.clear()
        self._replace_rows([])

    def refill(self, search: str | None = None) -> None:
        """Lists the actors that a search finds, or with None those that the last one does. An empty one finds all."""
        if search is not None and search.strip() != self._search:
            self._search = search.strip()
            self._shut_while_searching.clear()
        ids = self._actors.by_folder(self._search)
        counts: dict[str, int] = {}
        for folder, inside in ids.items():
            for path in _with_those_above(folder):
                counts[path] = counts.get(path, 0) + len(inside)
        children: dict[str, list[str]] = {}
        for path in sorted(counts, key=natural_key):
            children.setdefault(path.rpartition("/")[0], []).append(path)

        rows: list[_Row] = []
        waiting: list[tuple[str, bool]] = [("", False)]
        while waiting:  # Depth first. A folder comes up twice: for its own row, and after its folders for its actors.
            path, are_folders_listed = waiting.pop()
            if are_folders_listed:
                rows += ids.get(path, ())
                continue
            if path:
                rows.append(_Folder(path, counts[path]))
            if not path or self._is_open(path):
                waiting.append((path, True))
                waiting += [(child, False) for child in reversed(children.get(path, ()))]
        self._insert_primitives(rows)
        self._replace_rows(rows)

    def _insert_primitives(self, rows: list[_Row]) -> None:
        for actor_id in self._open_actors:
            with suppress(ValueError):  # It is not listed.
                after = rows.index(actor_id) + 1
                primitives = self._session.world.actor(actor_id).primitives
                if len(primitives) > 1:
                    rows[after:after] = [Name(actor_id, primitive.id) for primitive in primitives]

    def _replace_rows(self, rows: list[_Row]) -> None:
        self.beginResetModel()
        self._rows = rows
        self.endResetModel()

    def _is_open(self, folder: str) -> bool:
        return folder not in self._shut_while_searching if self._search else folder in self._open_folders

    def toggle(self, row: int) -> None:
        """Folds or unfolds the folder or the actor in a row."""
        item = self._rows[row]
        if isinstance(item, _Folder):
            toggled = self._shut_while_searching if self._search else self._open_folders
            toggled ^= {item.path}
        elif isinstance(item, str):
            self._open_actors ^= {item}
        self.refill()

    def reveal(self, name: Name) -> None:
        """Unfolds whatever hides the row of an actor or a primitive."""
        folders = set(_with_those_above(self._actors.folder_of(name.actor)))
        has_own_row = name.primitive is not None and len(self._session.world.actor(name.actor).primitives) > 1
        is_hidden = not all(map(self._is_open, folders)) or (has_own_row and name.actor not in self._open_actors)
        self._open_folders |= folders
        self._shut_while_searching -= folders
        if has_own_row:
            self._open_actors.add(name.actor)
        if is_hidden:
            self.refill()

    def name_at(self, row: int) -> Name | None:
        """Returns the name of the actor or the primitive in a row, or None for a folder."""
        item = self._rows[row]
        if isinstance(item, _Folder):
            return None
        return Name(item) if isinstance(item, str) else item

    def index_of(self, name: Name | None) -> QModelIndex:
        """Returns the index of a primitive's row, or else of its actor's, or else an invalid index."""
        if name is None:
            return QModelIndex()
        try:
            row = self._rows.index(name.actor)
        except ValueError:
            return QModelIndex()
        if name.actor in self._open_actors:
            with suppress(ValueError):
                row = self._rows.index(name, row)
        return self.index(row, NAME_COLUMN)

    def text_at(self, row: int) -> RowText:
        """Returns what a row shows."""
        item = self._rows[row]
        if isinstance(item, _Folder):
            label = item.path.rpartition("/")[2]
            return RowText(label, f"{item.actors:,}", item.path.count("/"), self._is_open(item.path), is_folder=True)
        name = Name(item) if isinstance(item, str) else item
        depth = len(_with_those_above(self._actors.folder_of(name.actor)))
        if name.actor not in self._session.world.actor_slots:  # The list is about to be made anew.
            return RowText(name.primitive or name.actor, "", depth, None)
        actor = self._session.world.actor(name.actor)
        if name.primitive:
            capabilities = capability_names(actor, actor.primitive_index(name.primitive))
            return RowText(name.primitive, capabilities, depth + 1, None)
        is_open = actor.id in self._open_actors if len(actor.primitives) > 1 else None
        return RowText(actor.id, remark_on(actor), depth, is_open)

    def rowCount(self, parent: _Index = _ROOT) -> int:
        """Returns how many rows are listed. A row has none under it."""
        return 0 if parent.isValid() else len(self._rows)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        """Returns 2: a name, and a tick."""
        return 0 if parent.isValid() else 2

    def flags(self, index: _Index) -> Qt.ItemFlag:
        """Returns what a cell allows. Only an actor can be dragged and has a tick, and a folder takes no drop."""
        if not index.isValid():
            return Qt.ItemFlag.ItemIsDropEnabled
        item = self._rows[index.row()]
        if isinstance(item, str):
            return _TICK_FLAGS if index.column() == TICK_COLUMN else _ACTOR_FLAGS
        return _FOLDER_FLAGS if isinstance(item, _Folder) else _PRIMITIVE_FLAGS

    def data(self, index: _Index, role: int = _ROLE.DisplayRole) -> Any:
        """Returns a row's name, its whole text as a tooltip, or an actor's tick, which is off while it is hidden."""
        if index.column() == TICK_COLUMN:
            item = self._rows[index.row()]
            if role == _ROLE.CheckStateRole and isinstance(item, str):
                return Qt.CheckState.Unchecked if item in self._session.display.hidden else Qt.CheckState.Checked
        elif role == _ROLE.DisplayRole:
            return self.text_at(index.row()).name
        elif role == _ROLE.ToolTipRole:
            text = self.text_at(index.row())
            return tooltip(f"{text.name}\n{text.remark}".strip())
        return None

    def setData(self, index: _Index, value: Any, role: int = _ROLE.EditRole) -> bool:
        """Hides a shown actor or shows a hidden one when its tick is set, whatever `value` is, and returns True.

        For any other role it does nothing, and returns False.
        """
        name = self.name_at(index.row()) if index.isValid() else None
        if role != _ROLE.CheckStateRole or name is None:
            return False
        display = self._session.display
        display.set_hidden(display.hidden ^ {name.actor})
        return True

    def mimeTypes(self) -> list[str]:
        """Returns the one type of data that a drag in the outliner carries."""
        return [ACTOR_MIME_TYPE]

    def mimeData(self, indexes: Sequence[QModelIndex]) -> QMimeData:
        """Returns the data of a drag: the id of the first of the dragged actors."""
        data = QMimeData()
        if name := self.name_at(indexes[0].row()):
            data.setData(ACTOR_MIME_TYPE, name.actor.encode())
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
        name = self.name_at(index.row()) if index.isValid() else None
        if name is None:
            return None
        primitives = self._session.world.primitives_named(name)
        # An actor's only primitive has no row of its own, and it may move.
        return primitives[0].name if len(primitives) == 1 else name
