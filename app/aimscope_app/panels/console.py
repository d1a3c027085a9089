"""A console line like the game's: the two console variables, and any tunable or rule."""

import re

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QCompleter, QLineEdit

from aimscope.reading.diagnostics import InputError
from aimscope.reading.nodes import Node
from aimscope.scene.settings import RULES, TODAY, TUNABLES, describe_changes, read_setting
from aimscope_app.model.session import Session

_DRAW, _DEBUG = "alis.Interaction.Draw", "alis.Interaction.Debug"
_VALUES = {_DRAW: ("0", "1", "2"), _DEBUG: ("0", "1"), **{name: tuple(values) for name, values in RULES.items()}}


class Console(QLineEdit):
    """The line in the status bar in which console commands are typed."""

    answered = Signal(str)
    left = Signal()

    def __init__(self, session: Session, debug: QCheckBox) -> None:
        super().__init__(placeholderText="Console: ` to enter, Esc to leave")
        self._session, self._debug = session, debug
        self._history: list[str] = []
        self._recalled = 0
        self.setAccessibleName("Console")
        self.setFixedWidth(240)
        lines = [f"{name} {value}" for name, values in _VALUES.items() for value in values]
        completer = QCompleter([*lines, *(f"{name} " for name in TUNABLES)], self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(completer)
        if popup := completer.popup():
            popup.setStyleSheet("border: 1px solid #667084")
        self.returnPressed.connect(self._submit, Qt.ConnectionType.QueuedConnection)  # After the completer's last word.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key()))
        if step:
            self._recalled = min(max(self._recalled + step, 0), len(self._history))
            self.setText([*self._history, ""][self._recalled])
        elif event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_QuoteLeft):
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def _submit(self) -> None:
        if not (self.text().strip() and self._session.is_open):
            return
        name, value, *_ = [*re.split(r"\s*=\s*|\s+", self.text().strip(), maxsplit=1), ""]
        try:
            self.answered.emit(self._run(name, value))
        except InputError as error:
            self.answered.emit(error.diagnostic.message)
            return
        if value:
            self._history.append(self.text())
            self._recalled = len(self._history)
            self.clear()

    def _run(self, written: str, value: str) -> str:
        """With no value, it only says what the value is."""
        session, node = self._session, Node(value, "console")
        name = node.choice([_DRAW, _DEBUG, *TODAY], "console variable, tunable or rule", written=written)
        if name == _DRAW:
            if value:
                session.display.set_layers(draw=int(node.choice(_VALUES[name], "value")))
            return f"{name} = {session.display.layers.draw}"
        if name == _DEBUG:
            if value and self._debug.isChecked() != (node.choice(_VALUES[name], "value") == "1"):
                self._debug.click()
            return f"{name} = {self._debug.isChecked():d}"
        if value:
            session.change(read_setting(name, node))
        return " ".join(
            [describe_changes({name: session.state.settings.values[name]}), *(each.message for each in node.findings)]
        )
