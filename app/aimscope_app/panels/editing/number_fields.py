"""Fields for numbers as Unreal's Details panel has them: rounded, one for each axis, and dragged or typed."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QGuiApplication, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QLineEdit, QMenu, QWidget

from aimscope.editing.inspector_fields import Form
from aimscope.files.values import to_number
from aimscope.geometry.transforms import ZERO, Vec3

_SHOWN_DECIMALS = {Form.SCALE: 3}
_USUAL_DECIMALS = 2
_STEP_A_PIXEL = {Form.SCALE: 0.01, Form.NUMBER: 0.5}
_FAST = 10.0
_ROTATOR_AXES = (2, 0, 1)
"""Unreal shows roll, pitch and yaw as X, Y and Z. These are their indices in a rotator."""


def rounded(number: float, form: Form) -> str:
    """Returns a number as a field shows it: with few decimals, and no zeros at its end."""
    return f"{number:z.{_SHOWN_DECIMALS.get(form, _USUAL_DECIMALS)}f}".rstrip("0").rstrip(".")


class ValueField(QLineEdit):
    """A field that emits `entered` once for what was typed. With no typing to take back, Undo goes to the scene."""

    entered = Signal(str)

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._entered_text = text
        self.setCursorPosition(0)
        self.setAcceptDrops(False)
        self.editingFinished.connect(self.finish)

    def finish(self) -> None:
        """Emits `entered` if the text is new. A slow edit's dialog takes the focus, which calls this a second time."""
        if self.text() != self._entered_text:
            self._entered_text = self.text()
            self.entered.emit(self.text())

    def event(self, event: QEvent) -> bool:
        """Declines the keys of Undo and Redo if there is no typing to take back, so that the window gets them."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            is_history = event.matches(QKeySequence.StandardKey.Undo) or event.matches(QKeySequence.StandardKey.Redo)
            if is_history and not (self.isUndoAvailable() or self.isRedoAvailable()):
                event.ignore()
                return True
        return super().event(event)


class NumberField(ValueField):
    """A field for one number. A drag sideways changes it, ten times as fast with Shift and as slowly with Ctrl."""

    dragged = Signal(float)
    """With the number, while the button is still down. `entered` follows when it comes up."""
    let_go = Signal()
    """A drag has ended. It comes before `entered`, and also if the number is as it was."""

    def __init__(self, number: float, form: Form) -> None:
        super().__init__(rounded(number, form))
        self._number = number
        self._form = form
        self._pressed_at: QPoint | None = None
        self._is_dragging = False
        self.setMinimumWidth(1)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A press may be the start of a drag.
        self.setCursor(Qt.CursorShape.SizeHorCursor)

    def show_number(self, number: float) -> None:
        """Shows another number without entering it. A drag under way keeps its own."""
        if not self._is_dragging:
            self._number = number
            self._entered_text = rounded(number, self._form)
            self.setText(self._entered_text)

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Shows the pointer for text."""
        self.setCursor(Qt.CursorShape.IBeamCursor)
        super().focusInEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        """Shows the pointer for dragging again."""
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        super().focusOutEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Begins what may be a drag or a click. While the user is typing, it places the text cursor."""
        if event.button() != Qt.MouseButton.LeftButton or (self.hasFocus() and self.isModified()):
            super().mousePressEvent(event)
        else:
            self._pressed_at = event.position().toPoint()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Changes the number by how far the pointer has gone sideways."""
        if self._pressed_at is None:
            super().mouseMoveEvent(event)
            return
        pixels = event.position().toPoint().x() - self._pressed_at.x()
        if not self._is_dragging and abs(pixels) < QApplication.startDragDistance():
            return
        self._is_dragging = True
        self._pressed_at = event.position().toPoint()
        step = _STEP_A_PIXEL.get(self._form, 1.0)
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            step *= _FAST
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            step /= _FAST
        self._number += pixels * step
        self.setText(rounded(self._number, self._form))
        self.dragged.emit(self._number)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """Ends a drag and enters its number. After a plain click, it selects the text for typing over."""
        if self._pressed_at is None:
            super().mouseReleaseEvent(event)
        elif self._is_dragging:
            self.let_go.emit()
            self.finish()
        else:
            self.setFocus(Qt.FocusReason.MouseFocusReason)
            self.selectAll()
        self._pressed_at = None
        self._is_dragging = False


class AxesField(QWidget):
    """Three fields for a vector, a rotator or a scale. Any of them takes the whole value as Unreal copies it."""

    entered = Signal(str)
    """With the whole value as text, which is empty if the user wants the default."""
    dragged = Signal(object)
    """With the three numbers, in a scene's order."""
    let_go = Signal()

    def __init__(self, text: str, form: Form, name: str) -> None:
        super().__init__()
        self._form = form
        self._indices = _ROTATOR_AXES if form is Form.ROTATOR else (0, 1, 2)
        self._numbers = ZERO
        with suppress(ValueError):
            self._numbers = form.numbers(text)
        self.axes: list[NumberField] = []
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(3)
        for letter, index in zip("XYZ", self._indices, strict=True):
            field = NumberField(self._numbers[index], form)
            field.setProperty("axis", letter)
            field.setAccessibleName(f"{name} {letter}")
            meaning = f"{letter} ({('Pitch', 'Yaw', 'Roll')[index]})" if form is Form.ROTATOR else letter
            field.setToolTip(f"{meaning}. Drag it, type, or paste all three from Unreal. Right-click to copy.")
            field.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
            field.entered.connect(partial(self._enter, index))
            field.dragged.connect(lambda number, index=index: self.dragged.emit(self._with(index, number)))
            field.let_go.connect(self.let_go)
            row.addWidget(field, 1)
            self.axes.append(field)

    def show_numbers(self, numbers: Vec3) -> None:
        """Shows another value without entering it."""
        self._numbers = numbers
        for field, index in zip(self.axes, self._indices, strict=True):
            field.show_number(numbers[index])

    def text(self) -> str:
        """Returns the value, unrounded, as Unreal pastes it."""
        return self._form.spelled(self._numbers)

    def _with(self, index: int, number: float) -> tuple[float, ...]:
        return (*self._numbers[:index], number, *self._numbers[index + 1 :])

    def _enter(self, index: int, text: str) -> None:
        """Emits the value with one axis changed. The others keep all their digits."""
        try:
            whole = self._form.spelled(self._with(index, to_number(text)))
        except ValueError:  # It may be all three. If it is not, the edit says what is wrong.
            whole = text
        self.entered.emit(whole)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Offers to copy, paste and reset the whole value."""
        clipboard = QGuiApplication.clipboard()
        commands: dict[str, Callable[[], None]] = {
            "Copy": lambda: clipboard.setText(self.text()),
            "Paste": lambda: self.entered.emit(clipboard.text() or self.text()),
            "Reset to the default": lambda: self.entered.emit(""),
        }
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for caption, run in commands.items():
            menu.addAction(caption, run)
        menu.popup(event.globalPos())
