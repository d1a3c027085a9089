"""What imports could not tell, each with a way to supply it."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from aimscope.editing.addresses import actor_path
from aimscope.editing.operations import make_interactable
from aimscope.editing.questions import Question, open_questions, with_questions
from aimscope.editing.values import with_items
from aimscope.scene.names import Name
from aimscope.unreal.importer import DefinitionMatch, ImportGap
from aimscope_app.model.editor import Editor
from aimscope_app.panels.widgets import ScrollingPanel, label

_MOST_ROWS = 150
_NOTHING = "Nothing is open. To bring actors in, copy them in Unreal and press Ctrl+V here."


class ImportPanel(ScrollingPanel):
    """The Import tab: the questions that imports have left open."""

    inspect_wanted = Signal()
    mesh_folder_wanted = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._session = editor, editor.session
        self._rows = QWidget()
        self.buttons: list[QPushButton] = []
        self.column.addWidget(self._rows)
        self.column.addStretch()
        editor.changed.connect(self._fill)
        self._fill()

    def _number(self, actor: str | None) -> int | None:
        return self._session.world.scene.actor_numbers.get(actor or "")

    def _inspect(self, gap: ImportGap) -> None:
        if name := gap.actor or self._user_of(gap.asset):
            self._session.display.select(Name(name, gap.primitive))
        self.inspect_wanted.emit()

    def _make_interactable(self, number: int) -> None:
        scene = self._session.world.scene
        if self._editor.edit(
            "Make interactable", make_interactable(self._editor.value, scene, scene.actors[number].id)
        ):
            self._session.display.select(Name(self._session.world.scene.actors[number].id))

    def _user_of(self, asset: str | None) -> str | None:
        actors = self._session.world.scene.actors
        return next((actor.id for actor in actors for each in actor.primitives if each.geometry.asset == asset), None)

    def _place_in_the_list(self, gap: Question) -> float:
        """Whether each is interactable is asked last. Items are small, and go first among those."""
        if isinstance(gap, DefinitionMatch) or gap.kind != "interactable":
            return -1.0
        parts = self._session.world.parts(Name(gap.actor or ""))
        return math.dist(*self._session.world.box_around(parts)) if parts else math.inf

    def _dismiss(self, dismissed: list[Question]) -> None:
        left = (each for each in open_questions(self._editor.value, self._session.world.scene) if each not in dismissed)
        self._editor.edit("Dismissing a question", with_questions(self._editor.value, left))

    def _button(self, caption: str, run: Callable[[], object]) -> QPushButton:
        self.buttons.append(button := QPushButton(caption))
        button.clicked.connect(lambda: run())
        return button

    def _ways(self, gap: Question) -> dict[str, Callable[[], object]]:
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
        gaps = open_questions(self._editor.value, self._session.world.scene) if self._session.is_open else []
        gaps.sort(key=self._place_in_the_list)
        heading = f"What the import could not tell ({len(gaps)})" if gaps else _NOTHING
        column.addWidget(label(heading, "quiet", wrap=True))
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
                row.addWidget(self._button(caption, run))
            row.addWidget(self._button("Dismiss", partial(self._dismiss, [gap])))
            row.addStretch()
            column.addLayout(row)
        if len(gaps) > 1:
            column.addSpacing(6)
            column.addWidget(self._button("Dismiss them all", partial(self._dismiss, gaps)))
        self.column.replaceWidget(old, self._rows)
        self._rows.show()
        old.hide()
        old.deleteLater()
