"""The selected actor's values. Fields take what Unreal copies, and hold what Unreal pastes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QMenu, QPushButton, QWidget

from aimscope.editing.inspector_fields import Field, Inspection, Section
from aimscope.editing.values import Json
from aimscope.scene.names import Name
from aimscope_app.model.editor import Editor
from aimscope_app.panels.widgets import ScrollingPanel, WheelGuard, label

_MOST_SECTIONS = 60


class _ValueField(QLineEdit):
    """A field that leaves Undo and Redo to the scene, unless it has typing of its own to take back."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            is_history = event.matches(QKeySequence.StandardKey.Undo) or event.matches(QKeySequence.StandardKey.Redo)
            if is_history and not (self.isUndoAvailable() or self.isRedoAvailable()):
                event.ignore()
                return True
        return super().event(event)


class Inspector(ScrollingPanel):
    """`controls` holds each field and button by its section's title and its own label."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._session = editor, editor.session
        self.controls: dict[tuple[str, str], QWidget] = {}
        self._form = QWidget()
        self.column.addWidget(self._form)
        self.column.addStretch()
        # Later, since an edit comes from a control that is about to be replaced.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._fill)
        for signal in (editor.changed, self._session.display.selection_changed):
            signal.connect(lambda: self._soon.start())

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fill()

    def commit(self) -> None:
        """Takes what has been typed, as Enter would. A shortcut does not move the focus, which otherwise does that."""
        for control in self.controls.values():
            if isinstance(control, QLineEdit) and control.hasFocus() and control.isModified():
                control.editingFinished.emit()

    def _sections(self) -> list[Section]:
        name = self._session.display.selection
        if name is None or (number := self._session.world.scene.actor_numbers.get(name.actor)) is None:
            return []
        actor = self._session.world.scene.actors[number]
        ids = [primitive.id for primitive in actor.primitives]
        primitive = ids.index(name.primitive) if name.primitive in ids else 0 if len(ids) == 1 else None
        return list(Inspection(self._editor.value, self._session.world, actor.id).sections(primitive))[:_MOST_SECTIONS]

    def _fill(self) -> None:
        if not self.isVisible():
            return
        focused = next((key for key, control in self.controls.items() if control.hasFocus()), None)
        old, self._form, self.controls = self._form, QWidget(), {}
        form = QFormLayout(self._form)
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(3)
        for section in self._sections():
            form.addRow(label(section.title, "heading", wrap=True))
            for note in section.notes:
                form.addRow(label(note, "caveat", wrap=True))
            for field in section.fields:
                control = self.controls[section.title, field.label] = self._control(field)
                form.addRow(label(field.label), control)
            self._add_buttons(form, section)
        if not self.controls:
            form.addRow(label("Select an actor, or paste actors copied in Unreal with Ctrl+V.", "quiet", wrap=True))
        for field_box in old.findChildren(QLineEdit):
            field_box.blockSignals(True)
        self.column.replaceWidget(old, self._form)
        self._form.show()
        if focused in self.controls:
            self.controls[focused].setFocus()
        old.hide()
        old.deleteLater()

    def _add_buttons(self, form: QFormLayout, section: Section) -> None:
        additions = QMenu(self._form)
        for text, action in section.actions.items():
            if text.startswith("Add "):
                additions.addAction(text, partial(self._apply, text, action))
            else:
                button = self.controls[section.title, text] = QPushButton(text)
                button.clicked.connect(partial(self._apply, text, action))
                form.addRow(button) if len(text) > 12 else form.addRow("", button)
        if not additions.isEmpty():
            button = self.controls[section.title, "Add"] = QPushButton("Add")
            button.setMenu(additions)
            form.addRow("", button)

    def _control(self, field: Field) -> QWidget:
        last = field.text

        def commit(text: str) -> None:
            nonlocal last
            if field.edit and text != last:
                last = text  # A slow edit's dialog takes the focus, which finishes the typing a second time.
                self._apply(f"Setting {field.label}", partial(field.edit, text))

        control: QComboBox | QLineEdit
        if field.choices:
            control = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            control.addItems([choice or f"({field.hint or 'none'})" for choice in field.choices])
            control.setCurrentIndex(max(control.findText(field.text, Qt.MatchFlag.MatchFixedString), 0))
            control.activated.connect(lambda index: commit(field.choices[index]))
            WheelGuard(control)
        else:
            control = line = _ValueField(field.text, placeholderText=field.hint, readOnly=field.edit is None)
            line.setCursorPosition(0)
            line.setAcceptDrops(False)
            line.editingFinished.connect(lambda: commit(line.text()))
        control.setAccessibleName(field.label)
        return control

    def _apply(self, text: str, edit: Callable[[], Json]) -> None:
        name, scene = self._session.display.selection, self._session.world.scene
        try:
            accepted = self._editor.edit(text, edit())
        except ValueError as error:
            self._editor.refused.emit(f"{text} was not applied: {error}")
            return
        if accepted and name and self._session.display.selection is None:  # It was renamed.
            self._session.display.select(Name(self._session.world.scene.actors[scene.actor_numbers[name.actor]].id))
