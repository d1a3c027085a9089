"""The selected actor's values. Fields take what Unreal copies, and hold what Unreal pastes."""

from collections.abc import Callable
from functools import partial
from itertools import islice

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QMenu, QPushButton, QWidget

from aimscope.editing.inspector_fields import Edit, Field, Inspection, Section
from aimscope.scene.actors import Name
from aimscope_app.model.editor import Editor
from aimscope_app.panels.widgets import ScrollingPanel, WheelGuard, label

_MOST_SECTIONS = 60
_LONGEST_SHORT_CAPTION = 12
"""A button with a longer caption takes the whole width of the form."""


class _ValueField(QLineEdit):
    """A field that leaves Undo and Redo to the scene, unless it has typing of its own to take back."""

    def event(self, event: QEvent) -> bool:
        """Declines the keys of Undo and Redo if there is no typing to take back, so that the window gets them."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            is_history = event.matches(QKeySequence.StandardKey.Undo) or event.matches(QKeySequence.StandardKey.Redo)
            if is_history and not (self.isUndoAvailable() or self.isRedoAvailable()):
                event.ignore()
                return True
        return super().event(event)


def _choice_box(field: Field, commit: Callable[[str], None]) -> QComboBox:
    """Returns a drop-down list that calls `commit` with the choice. The empty choice shows the field's hint."""
    box = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.addItems([choice or f"({field.hint or 'none'})" for choice in field.choices])
    box.setCurrentIndex(max(box.findText(field.text, Qt.MatchFlag.MatchFixedString), 0))
    box.activated.connect(lambda index: commit(field.choices[index]))
    WheelGuard(box)
    return box


def _text_box(field: Field, commit: Callable[[str], None]) -> QLineEdit:
    """Returns a line of text that calls `commit` with its text on Enter, and when it loses the focus."""
    box = _ValueField(field.text, placeholderText=field.hint, readOnly=field.edit is None)
    box.setCursorPosition(0)
    box.setAcceptDrops(False)
    box.editingFinished.connect(lambda: commit(box.text()))
    return box


class Inspector(ScrollingPanel):
    """The Inspector tab: a form with the fields and buttons of the selected actor, made anew after each edit."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._session = editor.session
        self.controls: dict[tuple[str, str], QWidget] = {}
        """Each field and button, by its section's title and its own label."""
        self._form = QWidget()
        self.column.addWidget(self._form)
        self.column.addStretch()
        # Later, since an edit comes from a control that is about to be replaced.
        self._fill_timer = QTimer(self, singleShot=True, interval=0)
        self._fill_timer.timeout.connect(self._fill)
        for signal in (editor.changed, self._session.display.selection_changed):
            signal.connect(lambda: self._fill_timer.start())

    def showEvent(self, event: QShowEvent) -> None:
        """Fills the form, which is not kept up to date while the tab is hidden."""
        super().showEvent(event)
        self._fill()

    def commit(self) -> None:
        """Applies what has been typed in the focused field, as Enter would.

        Leaving the field does that too, but a shortcut does not move the focus.
        """
        for control in self.controls.values():
            if isinstance(control, QLineEdit) and control.hasFocus() and control.isModified():
                control.editingFinished.emit()

    def _sections(self) -> list[Section]:
        """Returns the sections of the selected actor, with those of its selected or its only primitive."""
        selection = self._session.display.selection
        if selection is None:
            return []
        world = self._session.world
        if selection.actor not in world.scene.actor_indices:
            return []
        actor = world.scene.roster[selection.actor]
        primitive = 0 if len(actor.primitives) == 1 else actor.primitive_index(selection.primitive)
        sections = Inspection(self._editor.value, world, actor.id).sections(primitive)
        return list(islice(sections, _MOST_SECTIONS))

    def _fill(self) -> None:
        """Replaces the form with one for the present selection, and keeps the focus on the same control."""
        if not self.isVisible():
            return
        focused = next((key for key, control in self.controls.items() if control.hasFocus()), None)
        old_form = self._form
        self._form = QWidget()
        self.controls = {}
        layout = QFormLayout(self._form)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setVerticalSpacing(3)
        for section in self._sections():
            self._add_section(layout, section)
        if not self.controls:
            layout.addRow(label("Select an actor, or paste actors copied in Unreal with Ctrl+V.", "quiet", wrap=True))
        for line_edit in old_form.findChildren(QLineEdit):
            line_edit.blockSignals(True)  # Losing the focus must not apply its text to the new scene.
        self.column.replaceWidget(old_form, self._form)
        self._form.show()
        if focused in self.controls:
            self.controls[focused].setFocus()
        elif focused:
            self.setFocus()  # Or Qt would hand it to the first field, which would take the next key as typing.
        old_form.hide()
        old_form.deleteLater()

    def _add_section(self, layout: QFormLayout, section: Section) -> None:
        """Adds a section's title, notes, fields and buttons to the form."""
        layout.addRow(label(section.title, "heading", wrap=True))
        for note in section.notes:
            layout.addRow(label(note, "caveat", wrap=True))
        for field in section.fields:
            control = self._control(field)
            self.controls[section.title, field.label] = control
            layout.addRow(label(field.label), control)
        if section.fits:
            self._add_fits(layout, section)
        self._add_actions(layout, section)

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
        additions = QMenu(self._form)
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
        menu = QMenu(self._form)
        for caption, fit in section.fits.items():
            menu.addAction(caption, partial(self._editor.edit_on_a_worker, f"Fitting {caption}", fit))
        button = self._add_button(layout, section, "Fit collision")
        button.setToolTip("Replaces the collision with a shape that encloses what is visible.")
        button.setMenu(menu)

    def _control(self, field: Field) -> QWidget:
        """Returns a drop-down list for a field with choices, or else a line of text. Either applies a new value."""
        applied_text = field.text

        def commit(text: str) -> None:
            nonlocal applied_text
            if field.edit and text != applied_text:
                applied_text = text  # A slow edit's dialog takes the focus, which finishes the typing a second time.
                self._apply(f"Setting {field.label}", partial(field.edit, text))

        control = _choice_box(field, commit) if field.choices else _text_box(field, commit)
        control.setAccessibleName(field.label)
        return control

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
