"""What imports could not tell, each with a way to supply it."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from aimscope.editing.addresses import actor_path
from aimscope.editing.open_gaps import OpenGap, open_gaps_in, with_open_gaps
from aimscope.editing.operations import make_interactable
from aimscope.editing.values import with_items
from aimscope.scene.actors import Name
from aimscope.unreal.t3d.results import ActorGap, DefinitionMatch
from aimscope_app.model.editor import Editor
from aimscope_app.panels.widgets import ScrollingPanel, label

_MOST_ROWS = 150
_ROW_SPACING = 6
_NOTHING = "Nothing is open. To bring actors in, copy them in Unreal and press Ctrl+V here."


def _text_of(open_gap: OpenGap) -> str:
    if isinstance(open_gap, DefinitionMatch):
        text = f"It has the meshes of the definition {open_gap.definition}."
    else:
        text = open_gap.gap.message
    return f"{open_gap.actor}: {text}" if open_gap.actor else text


class ImportPanel(ScrollingPanel):
    """The Import tab: the gaps that imports have left open."""

    inspect_wanted = Signal()
    mesh_folder_wanted = Signal()
    counted = Signal(int)
    """With how many gaps are open."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._session = editor.session
        self._rows = QWidget()
        self.buttons: list[QPushButton] = []
        self.column.addWidget(self._rows)
        self.column.addStretch()
        editor.changed.connect(self._fill)
        self._fill()

    def _inspect(self, actor_gap: ActorGap) -> None:
        if actor := actor_gap.actor or self._user_of(actor_gap.asset):
            self._session.display.select(Name(actor, actor_gap.gap.primitive))
        self.inspect_wanted.emit()

    def _make_interactable(self, actor: str) -> None:
        """Queues the edit that makes an actor interactable, and selects the actor once that is applied."""

        def select_it(is_applied: bool) -> None:
            if is_applied:
                self._session.display.select(Name(actor))

        edited = make_interactable(self._editor.value, self._session.world.scene, actor)
        self._editor.edit("Make interactable", edited, when_done=select_it)

    def _user_of(self, asset: str | None) -> str | None:
        """Returns the id of the first actor that has a primitive with this mesh, or None."""
        for actor in self._session.world.scene.actors:
            if any(primitive.geometry.asset == asset for primitive in actor.primitives):
                return actor.id
        return None

    def _sort_key(self, open_gap: OpenGap) -> float:
        """Returns a key that puts last whether an actor is interactable, and among those the smallest actor first.

        A small one is the likeliest to be an item.
        """
        if isinstance(open_gap, DefinitionMatch) or open_gap.gap.code != "interactable":
            return -1.0
        world = self._session.world
        primitives = world.primitives_named(Name(open_gap.actor or ""))
        return math.dist(*world.box_around(primitives)) if primitives else math.inf

    def _dismiss(self, dismissed: list[OpenGap]) -> None:
        gaps = open_gaps_in(self._editor.value, self._session.world.scene)
        left = [gap for gap in gaps if gap not in dismissed]
        self._editor.edit("Dismissing a question", with_open_gaps(self._editor.value, left))

    def _button(self, caption: str, run: Callable[[], object]) -> QPushButton:
        button = QPushButton(caption)
        button.clicked.connect(lambda: run())
        self.buttons.append(button)
        return button

    def _ways_to_fill(self, open_gap: OpenGap) -> dict[str, Callable[[], object]]:
        """Returns what each of a gap's buttons does, by its caption. Dismiss is not among them."""
        editor = self._editor
        if isinstance(open_gap, DefinitionMatch):
            path = actor_path(editor.value, self._session.world.scene, open_gap.actor)
            value = with_items(editor.value, (*path, "capabilities"), *open_gap.capabilities)
            return {"Use its capabilities": partial(editor.edit, f"Using {open_gap.definition}", value)}
        actor, gap, asset = open_gap
        ways: dict[str, Callable[[], object]] = {"Inspect": partial(self._inspect, open_gap)}
        if gap.code == "mesh-size" and asset:
            ways["Mesh folder..."] = self.mesh_folder_wanted.emit
        if gap.code == "interactable" and actor:
            ways["Make interactable"] = partial(self._make_interactable, actor)
        return ways

    def _button_row(self, gap: OpenGap) -> QHBoxLayout:
        row = QHBoxLayout()
        for caption, run in self._ways_to_fill(gap).items():
            row.addWidget(self._button(caption, run))
        row.addWidget(self._button("Dismiss", partial(self._dismiss, [gap])))
        row.addStretch()
        return row

    def _fill(self) -> None:
        """Replaces all rows and buttons by those for the gaps that are open now."""
        gaps = open_gaps_in(self._editor.value, self._session.world.scene) if self._session.is_open else []
        gaps.sort(key=self._sort_key)
        old = self._rows
        self._rows = QWidget()
        self.buttons = []
        column = QVBoxLayout(self._rows)
        column.setContentsMargins(0, 0, 0, 0)
        heading = f"What the import could not tell ({len(gaps)})" if gaps else _NOTHING
        column.addWidget(label(heading, "quiet", wrap=True))
        for gap in gaps[:_MOST_ROWS]:
            column.addSpacing(_ROW_SPACING)
            column.addWidget(label(_text_of(gap), wrap=True))
            column.addLayout(self._button_row(gap))
        if len(gaps) > 1:
            column.addSpacing(_ROW_SPACING)
            column.addWidget(self._button("Dismiss them all", partial(self._dismiss, gaps)))
        self.column.replaceWidget(old, self._rows)
        self._rows.show()
        old.hide()
        old.deleteLater()
        self.counted.emit(len(gaps))
