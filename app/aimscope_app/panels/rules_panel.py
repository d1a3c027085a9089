"""Sliders for the tunables and a switch for each rule. Whatever differs from today's game is marked."""

from PySide6.QtCore import QLocale, QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QGridLayout, QLabel, QPushButton, QSlider, QWidget

from aimscope.geometry.transforms import degrees_from_cosine
from aimscope.scene.settings import RULES, TUNABLES, Settings, describe_changes
from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import ScrollingPanel, WheelGuard, label, set_role

# Each slider's lowest and highest value, and its decimals. The box beside it takes whatever the game does.
_SLIDERS = {
    "InteractionRadius": (1.0, 600.0, 0),
    "ShortCircuitRadius": (0.0, 300.0, 0),
    "MinAimDot": (0.0, 0.999, 3),
    "FocusSwitchHysteresis": (0.0, 0.95, 2),
    "TraceIntervalSeconds": (0.05, 1.0, 2),
}


def _mark(title: QLabel, name: str, settings: Settings) -> None:
    changed = name in settings.differences()
    title.setText(f"● {name}" if changed else name)
    title.setToolTip(f"Today's game has {describe_changes({name: settings.today[name]})}.")
    set_role(title, "changed" if changed else "")


class TunableRow(QWidget):
    """The slider and the number field of one tunable."""

    def __init__(self, name: str, session: Session) -> None:
        super().__init__()
        self._name = name
        tunable, (low, high, decimals) = TUNABLES[name], _SLIDERS[name]
        self._steps_per_unit = 10**decimals
        self.title, self._remark = label(), label(role="quiet")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(round(low * self._steps_per_unit), round(high * self._steps_per_unit))
        self.box = QDoubleSpinBox(decimals=max(decimals, 1), singleStep=0.01 if decimals else 5)
        self.box.setKeyboardTracking(False)
        locale = QLocale.c()
        locale.setNumberOptions(QLocale.NumberOption.RejectGroupSeparator | QLocale.NumberOption.OmitGroupSeparator)
        self.box.setLocale(locale)
        self.box.setRange(tunable.low, tunable.high)
        self.box.setSuffix(f" {tunable.unit}".rstrip())
        self.box.setFixedWidth(92)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(0)
        grid.addWidget(self.title, 0, 0)
        grid.addWidget(self._remark, 0, 1, Qt.AlignmentFlag.AlignRight)
        grid.addWidget(self.slider, 1, 0)
        grid.addWidget(self.box, 1, 1)
        for control in (self.slider, self.box):
            WheelGuard(control)
            control.setAccessibleName(name)
            control.setToolTip(f"{tunable.meaning}.")
        self.slider.valueChanged.connect(lambda steps: session.change({name: steps / self._steps_per_unit}))
        # The box would keep the keys after Enter, and take the next shortcut for typing.
        self.box.editingFinished.connect(lambda: self.slider.setFocus() if self.box.hasFocus() else None)
        self.box.valueChanged.connect(lambda value: session.change({name: value}))

    def show_settings(self, settings: Settings) -> None:
        asked, value = float(settings.values[self._name]), settings.tunable(self._name)
        with QSignalBlocker(self.slider), QSignalBlocker(self.box):
            self.slider.setValue(min(round(value * self._steps_per_unit), self.slider.maximum()))
            self.box.setValue(value)
        cone = f"{degrees_from_cosine(value):.1f}° cone" if self._name == "MinAimDot" else ""
        self._remark.setText("clamped" if asked != value else cone)
        _mark(self.title, self._name, settings)


class RuleRow(QWidget):
    """The choice between today's game and an old bug, for one rule."""

    def __init__(self, name: str, session: Session) -> None:
        super().__init__()
        self._name = name
        self.title, self._meaning = label(), label(role="quiet", wrap=True)
        self.choice = QComboBox()
        WheelGuard(self.choice)
        self.choice.setAccessibleName(name)
        self.choice.setFixedWidth(180)
        self.choice.addItems(list(RULES[name]))
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        grid.addWidget(self.title, 0, 0)
        grid.addWidget(self.choice, 0, 1)
        grid.addWidget(self._meaning, 1, 0, 1, 2)
        self.choice.textActivated.connect(lambda value: session.change({name: value}))

    def show_settings(self, settings: Settings) -> None:
        self.choice.setCurrentText(settings.rule(self._name))
        self._meaning.setText(RULES[self._name][settings.rule(self._name)])
        _mark(self.title, self._name, settings)


class RulesPanel(ScrollingPanel):
    """The Rules tab: a row for each tunable and each rule."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.tunables = {name: TunableRow(name, session) for name in TUNABLES}
        self.rules = {name: RuleRow(name, session) for name in RULES}
        self.reset = QPushButton("Reset to today's game")
        self.reset.clicked.connect(lambda: session.change(session.state.settings.today))
        tunables, rules = self.tunables.values(), self.rules.values()
        for widget in (label("TUNABLES", "heading"), *tunables, label("RULES", "heading"), *rules, self.reset):
            self.column.addWidget(widget)
        self.column.addStretch()
        session.settings_changed.connect(self._show_settings)

    def _show_settings(self) -> None:
        settings = self._session.state.settings
        rows: list[TunableRow | RuleRow] = [*self.tunables.values(), *self.rules.values()]
        for row in rows:
            row.show_settings(settings)
        self.reset.setEnabled(bool(settings.differences()))
