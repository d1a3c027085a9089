"""A console line like the game's: the two console variables, and any tunable or rule."""

import re

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QCompleter, QLineEdit

from aimscope.files.diagnostics import InputError
from aimscope.files.nodes import Node
from aimscope.scene.settings import RULES, TODAY, TUNABLE_NAMES, describe_changes, read_setting
from aimscope_app.model.session import Session

_DRAW = "alis.Interaction.Draw"
_DEBUG = "alis.Interaction.Debug"
_VALUES = {_DRAW: ("0", "1", "2"), _DEBUG: ("0", "1"), **{name: tuple(values) for name, values in RULES.items()}}


def _completions() -> list[str]:
    """Returns each console variable and rule with each of its values, and each tunable without one."""
    lines = [f"{name} {value}" for name, values in _VALUES.items() for value in values]
    return lines + [f"{name} " for name in TUNABLE_NAMES]


def _name_and_value(line: str) -> tuple[str, str]:
    """Splits "name value" or "name = value". The value is empty if the line has only a name."""
    words = re.split(r"\s*=\s*|\s+", line, maxsplit=1)
    value = words[1] if len(words) > 1 else ""
    return words[0], value


class Console(QLineEdit):
    """The line in the status bar in which console commands are typed. `debug` is the box of alis.Interaction.Debug."""

    answered = Signal(str)
    """A command was run or refused, with that answer."""
    left = Signal()
    """The user wants the keys to go to the views again."""

    def __init__(self, session: Session, debug: QCheckBox) -> None:
        super().__init__(placeholderText="Console: ` to enter, Esc to leave")
        self._session = session
        self._debug = debug
        self._history: list[str] = []
        self._history_index = 0
        self.setAccessibleName("Console")
        self.setFixedWidth(240)
        completer = QCompleter(_completions(), self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(completer)
        if popup := completer.popup():
            popup.setStyleSheet("border: 1px solid #667084")
        self.returnPressed.connect(self._submit, Qt.ConnectionType.QueuedConnection)  # After the completer's last word.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Recalls earlier commands on Up and Down, and emits `left` on Esc or a backquote."""
        if event.key() == Qt.Key.Key_Up:
            self._recall(self._history_index - 1)
        elif event.key() == Qt.Key.Key_Down:
            self._recall(self._history_index + 1)
        elif event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_QuoteLeft):
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def _recall(self, index: int) -> None:
        """Puts the command at that index of the history in the line. After the newest comes an empty line."""
        lines = [*self._history, ""]
        self._history_index = min(max(index, 0), len(lines) - 1)
        self.setText(lines[self._history_index])

    def _submit(self) -> None:
        """Runs the line and emits the answer. A line that set something goes into the history; any other stays."""
        line = self.text().strip()
        if not (line and self._session.is_open):
            return
        name, value = _name_and_value(line)
        try:
            answer = self._run(name, value)
        except InputError as error:
            self.answered.emit(error.diagnostic.message)
            return
        self.answered.emit(answer)
        if value:
            self._history.append(self.text())
            self._history_index = len(self._history)
            self.clear()

    def _run(self, written_name: str, value: str) -> str:
        """Sets a console variable, tunable or rule, unless `value` is empty, and returns a line with its value now.

        Raises InputError if there is no such name, or if it cannot have that value.
        """
        node = Node(value, "console")
        name = node.choice([_DRAW, _DEBUG, *TODAY], "console variable, tunable or rule", written=written_name)
        if name == _DRAW:
            if value:
                self._session.display.set_layers(draw=int(node.choice(_VALUES[name], "value")))
            return f"{name} = {self._session.display.layers.draw}"
        if name == _DEBUG:
            if value:
                self._set_debug(node.choice(_VALUES[name], "value") == "1")
            return f"{name} = {self._debug.isChecked():d}"
        if value:
            self._session.change(read_setting(name, node))
        answer = describe_changes({name: self._session.state.settings.values[name]})
        warnings = [diagnostic.message for diagnostic in node.findings]
        return " ".join([answer, *warnings])

    def _set_debug(self, is_on: bool) -> None:
        if self._debug.isChecked() != is_on:
            self._debug.click()
