"""The page on which a class becomes a door, a drawer or a pickup."""

from functools import partial

from PySide6.QtWidgets import QButtonGroup, QCheckBox, QComboBox, QFormLayout, QHBoxLayout, QPushButton, QWidget

from aimscope.editing.class_setup import Kind, Setup, what_is_replaced, why_it_will_not_work, why_not_for_the_class
from aimscope.editing.inspector_fields import Form
from aimscope.files.values import to_number
from aimscope.scene.actors import Actor
from aimscope_app.model.class_setup import ClassSetup
from aimscope_app.model.editor import Editor
from aimscope_app.panels.editing.number_fields import AxesField, NumberField
from aimscope_app.panels.widgets import ScrollingPanel, WheelGuard, label

_IDLE = "Select an actor, and choose what it is."
_READY = "Save it, or drag the part again."


def _row(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    for widget in widgets:
        row.addWidget(widget, 1)
    return row


class SetupPanel(ScrollingPanel):
    """The Set up tab: what the actor is, which part moves and how far, and where that is saved."""

    def __init__(self, editor: Editor, model: ClassSetup) -> None:
        super().__init__()
        self._editor = editor
        self._model = model
        self.title = label(role="heading", wrap=True)
        self.kinds = {kind: QPushButton(kind.noun.capitalize()) for kind in Kind}
        self._kind_group = QButtonGroup(self)
        self.next_step = label(role="why", wrap=True)
        self.part = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.part.setAccessibleName("The part that moves")
        WheelGuard(self.part)
        self.angle = NumberField(0, Form.NUMBER)
        self.angle.setAccessibleName("Open angle")
        self.offset = AxesField("0 0 0", Form.VECTOR, "Open offset")
        self.whole_actor = QCheckBox("Aiming at any part opens it")
        self.whole_actor.setToolTip("Most Blueprints work so. Without it, the player must aim at the part that moves.")
        self.warning = label(role="caveat", wrap=True)
        self.play = QPushButton("Play it")
        self.reverse = QPushButton("The other way")
        self.note = label(role="caveat", wrap=True)
        self.save_class = QPushButton("Save for the whole project")
        self.save_class.setToolTip("Writes a rule for the class into aimscope.json. Undo takes it back.")
        self.save_actor = QPushButton("Only this actor")
        self.cancel = QPushButton("Cancel")
        self._form = QFormLayout()
        self._lay_out()

        for kind, button in self.kinds.items():
            button.setCheckable(True)
            self._kind_group.addButton(button)
            button.clicked.connect(partial(self._choose_kind, kind))
        self.part.activated.connect(lambda: model.choose(model.setup.kind, self.part.currentData()))
        self.whole_actor.clicked.connect(lambda is_on: model.set(model.setup._replace(is_for_the_whole_actor=is_on)))
        self.angle.dragged.connect(lambda angle: model.set(model.setup._replace(angle=angle)))
        self.angle.entered.connect(partial(self._enter, "angle"))
        self.offset.dragged.connect(lambda offset: model.set(model.setup._replace(offset=offset)))
        self.offset.entered.connect(partial(self._enter, "offset"))
        self.play.clicked.connect(model.play)
        self.reverse.clicked.connect(self._reverse)
        self.save_class.clicked.connect(lambda: editor.operations.submit(model.save_for_the_class()))
        self.save_actor.clicked.connect(lambda: editor.operations.submit(model.save_for_the_actor()))
        self.cancel.clicked.connect(model.end)
        model.changed.connect(self._show)
        self._show()

    def _lay_out(self) -> None:
        self._form.addRow("Part", self.part)
        self._form.addRow("Angle", self.angle)
        self._form.addRow("Offset", self.offset)
        self.column.setContentsMargins(10, 0, 8, 8)
        self.column.addWidget(self.title)
        self.column.addLayout(_row(*self.kinds.values()))
        self.column.addWidget(self.next_step)
        self.column.addLayout(self._form)
        self.column.addWidget(self.whole_actor)
        self.column.addWidget(self.warning)
        self.column.addLayout(_row(self.play, self.reverse))
        self.column.addWidget(self.save_class)
        self.column.addLayout(_row(self.save_actor, self.cancel))
        self.column.addWidget(self.note)
        self.column.addStretch()

    def begin(self, kind: Kind) -> None:
        """Starts setting up the selected actor, or says why not."""
        session = self._editor.session
        selection = session.display.selection
        if selection and selection.actor in session.world.scene.actor_indices:
            self._model.begin(selection.actor, kind)
        else:
            self._editor.refused.emit(f"Click the actor that is to be a {kind.noun} first.")

    def _choose_kind(self, kind: Kind) -> None:
        if self._model.actor:
            self._model.choose(kind, self._model.setup.primitive)
        elif self._editor.session.is_open:
            self.begin(kind)

    def _reverse(self) -> None:
        self._model.set(self._model.setup.reversed())
        self._model.play()

    def _enter(self, key: str, text: str) -> None:
        """Takes a typed angle or offset, or says what is wrong with it."""
        setup = self._model.setup
        try:
            if key == "angle":
                setup = setup._replace(angle=to_number(text or "0"))
            else:
                setup = setup._replace(offset=Form.VECTOR.numbers(text or "0 0 0"))
        except ValueError as error:
            self._editor.refused.emit(f"The {key} was not applied: {error}")
        self._model.set(setup)
        self._model.play()

    def _show(self) -> None:
        """Brings the page up to date with the set-up."""
        actor = self._model.actor
        setup = self._model.setup
        moves = actor is not None and setup.kind is not Kind.PICKUP
        is_complete = actor is not None and not setup.what_is_missing
        self._kind_group.setExclusive(False)  # Or the last one could not be unchecked.
        for kind, button in self.kinds.items():
            button.setChecked(actor is not None and kind is setup.kind)
        self._kind_group.setExclusive(True)
        self._form.setRowVisible(self.part, moves)
        self._form.setRowVisible(self.angle, moves and setup.kind is Kind.DOOR)
        self._form.setRowVisible(self.offset, moves and setup.kind is Kind.DRAWER)
        for button in (self.play, self.reverse):
            button.setVisible(moves)
            button.setEnabled(is_complete)
        self.whole_actor.setVisible(moves and bool(setup.primitive))
        self.whole_actor.setChecked(setup.is_for_the_whole_actor)
        self._show_warning(actor, setup)
        self.save_class.setEnabled(is_complete)
        self.save_actor.setEnabled(is_complete)
        self.cancel.setEnabled(actor is not None)
        if actor is None:
            self.title.setText("Set up a class")
            self.next_step.setText(_IDLE)
            self.note.setText("")
        else:
            self._show_actor(actor, setup)

    def _show_warning(self, actor: Actor | None, setup: Setup) -> None:
        session = self._editor.session
        text = ""
        if actor and session.world.holds(actor.id):
            text = why_it_will_not_work(session.world, actor, setup, session.state.settings)
        self.warning.setText(text)
        self.warning.setVisible(bool(text))

    def _show_actor(self, actor: Actor, setup: Setup) -> None:
        refusal = why_not_for_the_class(actor, self._editor.session.world.scene)
        self.title.setText(f"{actor.id} is a" if refusal else f"Every {actor.classes[0].removesuffix('_C')} is a")
        is_pickup = setup.kind is Kind.PICKUP
        self.next_step.setText(setup.what_is_missing or ("The player can take it." if is_pickup else _READY))
        self.part.clear()
        for primitive_id in ("", *(primitive.id for primitive in actor.primitives)):
            self.part.addItem(primitive_id or "(click it in a view)", primitive_id)
        self.part.setCurrentIndex(self.part.findData(setup.primitive))
        self.angle.show_number(setup.angle)
        self.offset.show_numbers(setup.offset)
        notes = [what_is_replaced(actor, setup)]
        if refusal:
            self.save_class.setEnabled(False)
            notes.insert(0, f"{refusal} So it can be saved only for this actor.")
        self.note.setText(" ".join(notes).strip())
