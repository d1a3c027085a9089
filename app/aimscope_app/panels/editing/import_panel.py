"""What the last import could not tell, each with a way to supply it."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from aimscope.editing.addresses import actor_path
from aimscope.editing.operations import make_interactable
from aimscope.editing.values import Json, with_items
from aimscope.scene.names import Name
from aimscope.unreal.importer import DefinitionMatch, Imported, ImportGap
from aimscope_app.model.editor import Editor
from aimscope_app.panels.widgets import ScrollingPanel, label

_MOST_ROWS = 150


class ImportPanel(ScrollingPanel):
    """The Import tab: the questions that the last import left open."""

    inspect_wanted = Signal()
    mesh_folder_wanted = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._session = editor, editor.session
        self._imported = Imported([], [], [])
        self._rows = QWidget()
        self.buttons: list[QPushButton] = []
        self.column.addWidget(self._rows)
        self.column.addStretch()
        editor.changed.connect(self._fill)
        self._fill()

    def show_import(self, imported: Imported) -> None:
        # What is interactable is asked of each actor, so that each has its own button. Items are small, and go first.
        actors = sorted(imported.actors, key=self._size_of)
        unmarked = [ImportGap("interactable", actor["id"], None, None, "Is it interactable?") for actor in actors]
        self._imported = imported._replace(
            gaps=[*(gap for gap in imported.gaps if gap.kind != "interactable"), *unmarked]
        )
        self._fill()

    def _number(self, actor: str | None) -> int | None:
        return self._session.world.scene.actor_numbers.get(actor or "")

    def _is_open(self, gap: ImportGap | DefinitionMatch) -> bool:
        """False once it has been supplied, or its actor is gone."""
        scene, number = self._session.world.scene, self._number(gap.actor)
        if gap.actor and number is None:
            return False
        if isinstance(gap, DefinitionMatch) or gap.kind == "interactable":
            return number is None or not scene.actors[number].interactable
        return not (gap.kind == "mesh-size" and gap.asset and scene.catalog.assets.knows(gap.asset))

    def _inspect(self, gap: ImportGap) -> None:
        self._session.display.select(Name(gap.actor or self._imported.actors[0]["id"], gap.primitive))
        self.inspect_wanted.emit()

    def _make_interactable(self, number: int) -> None:
        scene = self._session.world.scene
        if self._editor.edit(
            "Make interactable", make_interactable(self._editor.value, scene, scene.actors[number].id)
        ):
            self._session.display.select(Name(self._session.world.scene.actors[number].id))

    def _size_of(self, actor: Json) -> float:
        parts = self._session.world.parts(Name(actor["id"]))
        return math.dist(*self._session.world.box_around(parts)) if parts else math.inf

    def _ways(self, gap: ImportGap | DefinitionMatch) -> dict[str, Callable[[], object]]:
        editor, number = self._editor, self._number(gap.actor)
        if isinstance(gap, DefinitionMatch):
            value = with_items(
                editor.value,
                (*actor_path(editor.value, self._session.world.scene, gap.actor), "capabilities"),
                *gap.capabilities,
            )
            return {"Use its capabilities": partial(editor.edit, f"Using {gap.definition}", value)}
        ways: dict[str, Callable[[], object]] = {"Inspect": partial(self._inspect, gap)}
        if gap.kind == "mesh-size" and gap.asset:
            ways["Mesh folder..."] = self.mesh_folder_wanted.emit
        if gap.kind == "interactable" and number is not None:
            ways["Make interactable"] = partial(self._make_interactable, number)
        return ways

    def _fill(self) -> None:
        old, self._rows, self.buttons = self._rows, QWidget(), []
        column = QVBoxLayout(self._rows)
        column.setContentsMargins(0, 0, 0, 0)
        listed: list[ImportGap | DefinitionMatch] = [*self._imported.matches, *self._imported.gaps]
        gaps = list(filter(self._is_open, listed))
        heading = f"What the import could not tell ({len(gaps)})" if gaps else "Nothing is open."
        column.addWidget(
            label(
                heading if self._imported.actors else "Copy actors in Unreal, and press Ctrl+V here.",
                "quiet",
                wrap=True,
            )
        )
        for gap in gaps[:_MOST_ROWS]:
            text = (
                f"It has the meshes of the definition {gap.definition}."
                if isinstance(gap, DefinitionMatch)
                else gap.message
            )
            column.addSpacing(6)
            column.addWidget(label(f"{gap.actor}: {text}" if gap.actor else text, wrap=True))
            row = QHBoxLayout()
            for caption, run in self._ways(gap).items():
                self.buttons.append(QPushButton(caption))
                self.buttons[-1].clicked.connect(lambda _=False, run=run: run())
                row.addWidget(self.buttons[-1])
            row.addStretch()
            column.addLayout(row)
        self.column.replaceWidget(old, self._rows)
        self._rows.show()
        old.hide()
        old.deleteLater()
