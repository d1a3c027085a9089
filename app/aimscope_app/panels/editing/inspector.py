"""The selected actor's values. Fields take what Unreal copies, and hold what Unreal pastes."""

from collections.abc import Callable
from functools import partial
from itertools import islice

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QMenu, QPushButton, QWidget

from aimscope.checks.steps import REFRESH
from aimscope.editing.inspector_fields import Edit, Field, Form, Inspection, Section, pawn_section
from aimscope.files.values import to_number
from aimscope.geometry.transforms import Vec3
from aimscope.scene.actors import Actor, Name
from aimscope_app.model.editor import Editor
from aimscope_app.panels.editing.number_fields import AxesField, NumberField, ValueField
from aimscope_app.panels.widgets import ScrollingPanel, WheelGuard, label

_MOST_SECTIONS = 60
_LONGEST_SHORT_CAPTION = 12
"""A button with a longer caption takes the whole width of the form."""
_WIDEST_LABEL = 96
"""A longer label stands above a row of axes, which needs the width."""
_ACTOR = "Actor"
_NO_SELECTION = "Select an actor to see its values, or paste actors copied in Unreal with Ctrl+V."


def _drop_down() -> QComboBox:
    box = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMaxVisibleItems(20)
    WheelGuard(box)
    return box


def _choice_box(field: Field, commit: Callable[[str], None], *, shows_advanced: bool) -> QComboBox:
    """Returns a drop-down list that calls `commit` with another choice. The empty choice shows the field's hint."""
    choices = [choice for choice in field.choices if shows_advanced or choice not in field.advanced_choices]
    folded = [choice.casefold() for choice in choices]
    if field.text.casefold() not in folded:
        choices.append(field.text)
        folded.append(field.text.casefold())
    current = folded.index(field.text.casefold())
    box = _drop_down()
    box.addItems([choice or f"({field.hint or 'none'})" for choice in choices])
    box.setCurrentIndex(current)
    box.activated.connect(lambda index: commit(choices[index]) if index != current else None)
    if field.form is Form.NAME:  # Any other name can be typed.
        typed = ValueField(box.currentText())
        box.setLineEdit(typed)
        box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        box.setCompleter(None)  # type: ignore[arg-type]
        typed.entered.connect(lambda text: commit(text) if box.findText(text) < 0 else None)
    return box


def _number_or_text_box(field: Field) -> ValueField:
    """Returns a field that can be dragged if it holds a number, and else a plain one."""
    try:
        box = NumberField(to_number(field.text), field.form) if field.form is Form.NUMBER else ValueField(field.text)
    except ValueError:
        box = ValueField(field.text)
    box.setPlaceholderText(field.hint)
    box.setReadOnly(field.edit is None)
    return box


class Inspector(ScrollingPanel):
    """The Inspector tab: a form for the selected actor, or with none for the pawn. It is made anew after each edit."""

    set_up_wanted = Signal()
    """The user wants to make the selected actor's class a door, a drawer or a pickup."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._session = editor.session
        self.controls: dict[tuple[str, str], QWidget] = {}
        """Each field and button, by its section's title and its own label."""
        self._form = QWidget()
        self.advanced = QCheckBox("Show advanced")
        self.advanced.setToolTip("Adds the bounds, the visual shapes, raw JSON, and capabilities that do nothing here.")
        self.column.setContentsMargins(10, 0, 8, 8)
        self.column.addWidget(self._form)
        self.column.addWidget(self.advanced)
        self.column.addStretch()
        # Later, since an edit comes from a control that is about to be replaced.
        self._fill_timer = QTimer(self, singleShot=True, interval=0)
        self._fill_timer.timeout.connect(self._fill)
        self._dragged_actor: str | None = None
        for signal in (editor.changed, editor.refused, self._session.display.selection_changed, self.advanced.toggled):
            signal.connect(lambda: self._fill_timer.start())

    def showEvent(self, event: QShowEvent) -> None:
        """Fills the form, which is not kept up to date while the tab is hidden."""
        super().showEvent(event)
        self._fill()

    def commit(self) -> None:
        """Applies what has been typed in the focused field, as Enter would.

        Leaving the field does that too, but a shortcut does not move the focus.
        """
        for field in self._form.findChildren(ValueField):
            if field.hasFocus() and field.isModified():
                field.finish()

    def _selected_actor(self) -> Actor | None:
        """Returns the selected actor, or None if there is none or the game has spawned it."""
        selection = self._session.display.selection
        if selection is None or selection.actor not in self._session.world.scene.actor_indices:
            return None
        return self._session.world.scene.roster[selection.actor]

    def _selected_primitive(self, actor: Actor) -> int | None:
        """Returns the index of the actor's selected or only primitive, or None."""
        selection = self._session.display.selection
        return 0 if len(actor.primitives) == 1 else actor.primitive_index(selection.primitive if selection else None)

    def _sections(self, actor: Actor | None) -> list[Section]:
        """Returns the sections of an actor and of its selected primitive. None and a player's start get the pawn's."""
        world = self._session.world
        sections: list[Section] = []
        if actor:
            every = Inspection(self._editor.value, world, actor.id).sections(self._selected_primitive(actor))
            sections += islice(every, _MOST_SECTIONS)
        if actor is None or "PlayerStart" in actor.classes:
            sections.insert(1, pawn_section(self._editor.value, world.scene))
        return [section for section in sections if self.advanced.isChecked() or not section.is_advanced]

    def _focus_stops(self) -> dict[tuple[str, str, int], QWidget]:
        """Returns each control that can have the focus, by its key in `controls` and its axis."""
        stops = {}
        for key, control in self.controls.items():
            for axis, stop in enumerate(control.axes if isinstance(control, AxesField) else [control]):
                stops[*key, axis] = stop
        return stops

    def _fill(self) -> None:
        """Replaces the form with one for the present selection, and keeps the focus on the same control."""
        if not (self.isVisible() and self._session.is_open):
            return
        self._end_preview()
        focused = next((key for key, stop in self._focus_stops().items() if stop.hasFocus()), None)
        old_form = self._form
        self._form = self._make_form()
        for field in old_form.findChildren(ValueField):
            field.blockSignals(True)  # Losing the focus must not apply its text to the new scene.
        self.column.replaceWidget(old_form, self._form)
        self._form.show()
        if focused:
            # Left to itself, Qt would hand the focus to the first field, which would take the next key as typing.
            self._focus_stops().get(focused, self).setFocus(Qt.FocusReason.TabFocusReason)
        old_form.hide()
        old_form.deleteLater()

    def _make_form(self) -> QWidget:
        form = QWidget()
        self.controls = {}
        layout = QFormLayout(form)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setVerticalSpacing(3)
        actor = self._selected_actor()
        if actor is None:
            layout.addRow(label(_NO_SELECTION, "quiet", wrap=True))
        for section in self._sections(actor):
            self._add_section(layout, section)
            if actor and section.title == _ACTOR:
                self._add_actor_controls(layout, section, actor)
        return form

    def _add_section(self, layout: QFormLayout, section: Section) -> None:
        """Adds a section's title, notes, fields and buttons to the form."""
        layout.addRow(label(section.title, "heading", wrap=True))
        for note in section.notes:
            layout.addRow(label(note, "caveat", wrap=True))
        for field in section.fields:
            if field.is_advanced and not self.advanced.isChecked():
                continue
            control = self._control(section, field)
            self.controls[section.title, field.label] = control
            caption = label(field.label)
            if caption.sizeHint().width() > _WIDEST_LABEL:
                layout.addRow(caption)
                layout.addRow("", control)
            else:
                layout.addRow(caption, control)
        if section.fits:
            self._add_fits(layout, section)
        self._add_actions(layout, section)

    def _add_actor_controls(self, layout: QFormLayout, section: Section, actor: Actor) -> None:
        """Adds the button that sets a class up, and for an actor with several primitives the list of them."""
        if not actor.definition:
            self._add_button(layout, section, "Door, drawer or pickup...").clicked.connect(self.set_up_wanted)
        if len(actor.primitives) < 2:
            return
        ids = [None, *(primitive.id for primitive in actor.primitives)]
        selected = self._selected_primitive(actor)
        box = _drop_down()
        box.setAccessibleName("Component")
        box.addItems([primitive_id or "(choose one)" for primitive_id in ids])
        box.setCurrentIndex(0 if selected is None else selected + 1)
        box.activated.connect(lambda index: self._session.display.select(Name(actor.id, ids[index])))
        self.controls[section.title, "Component"] = box
        layout.addRow(label("Component"), box)

    def _add_button(self, layout: QFormLayout, section: Section, caption: str) -> QPushButton:
        button = QPushButton(caption)
        self.controls[section.title, caption] = button
        if len(caption) > _LONGEST_SHORT_CAPTION:
            layout.addRow(button)
        else:
            layout.addRow("", button)
        return button

    def _add_actions(self, layout: QFormLayout, section: Section) -> None:
        """Adds a button for each of a section's actions. Those that add something share one button with a menu."""
        additions = QMenu(layout.parentWidget())
        for caption, edit in section.actions.items():
            apply = partial(self._apply, caption, edit)
            if caption.startswith("Add "):
                additions.addAction(caption, apply)
            else:
                self._add_button(layout, section, caption).clicked.connect(apply)
        if not additions.isEmpty():
            self._add_button(layout, section, "Add").setMenu(additions)

    def _add_fits(self, layout: QFormLayout, section: Section) -> None:
        """Adds the Fit collision button, with a menu of the section's fits."""
        menu = QMenu(layout.parentWidget())
        for caption, fit in section.fits.items():
            menu.addAction(caption, partial(self._editor.edit_on_a_worker, f"Fitting {caption}", fit))
        button = self._add_button(layout, section, "Fit collision")
        button.setToolTip("Replaces the collision with a shape that encloses what is visible.")
        button.setMenu(menu)

    def _control(self, section: Section, field: Field) -> QWidget:
        """Returns the control that suits a field's form. It applies each new value."""

        def commit(text: str) -> None:
            if field.edit:
                self._apply(f"Setting {field.label}", partial(field.edit, text))

        control: QWidget
        if field.choices:
            control = _choice_box(field, commit, shows_advanced=self.advanced.isChecked())
        elif field.form.has_axes:
            control = AxesField(field.text, field.form, field.label)
            control.entered.connect(commit)
            if section.title == _ACTOR:
                control.dragged.connect(partial(self._preview, field.label.casefold()))
                control.let_go.connect(self._end_preview)
        else:
            control = _number_or_text_box(field)
            control.entered.connect(commit)
        control.setAccessibleName(field.label)
        return control

    def _preview(self, part: str, numbers: Vec3) -> None:
        """Moves the selected actor in the World alone, so that the views and the answer follow a drag."""
        actor = self._selected_actor()
        if actor and (part != "scale" or all(numbers)):
            self._session.playback.go_live()
            self._dragged_actor = actor.id
            self._session.world.move_actor(actor.id, actor.local._replace(**{part: numbers}))
            self._session.apply(REFRESH)
            self._session.picture_changed.emit()

    def _end_preview(self) -> None:
        """Puts a dragged actor back where the scene has it, which the edit then changes."""
        world = self._session.world
        if self._dragged_actor and self._dragged_actor in world.scene.actor_indices:
            world.move_actor(self._dragged_actor, world.scene.roster[self._dragged_actor].local)
            self._session.apply(REFRESH)
            self._session.picture_changed.emit()
        self._dragged_actor = None

    def _apply(self, text: str, edit: Edit) -> None:
        """Makes an edit as one step of Undo, named `text`, or says why not. A renamed actor stays selected."""
        display = self._session.display
        selection = display.selection
        old_scene = self._session.world.scene

        def follow_a_rename(is_applied: bool) -> None:
            if is_applied and selection and display.selection is None:
                renamed = self._session.world.scene.actors[old_scene.actor_indices[selection.actor]]
                display.select(Name(renamed.id))

        try:
            self._editor.edit(text, edit(), when_done=follow_a_rename)
        except ValueError as error:
            self._editor.refused.emit(f"{text} was not applied: {error}")
