"""Sliders for the tunables and a switch for each rule. Only those of the picker in use are shown."""

from typing import NamedTuple

from PySide6.QtCore import QLocale, QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QGridLayout, QLabel, QPushButton, QSlider, QWidget

from aimscope.game.explain.set_up import set_up_line
from aimscope.geometry.transforms import degrees_from_cosine
from aimscope.scene.channels import CHANNELS, GAME_CHANNELS
from aimscope.scene.settings import RULES, TRACE_CHANNEL, TUNABLES, Settings, describe_changes
from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import ScrollingPanel, WheelGuard, label, set_role


class _SliderRange(NamedTuple):
    """The values that a slider offers. The box beside it takes whatever the game does."""

    low: float
    high: float
    decimals: int


_SLIDERS = {
    "InteractionRadius": _SliderRange(1.0, 600.0, 0),
    "ShortCircuitRadius": _SliderRange(0.0, 300.0, 0),
    "MinAimDot": _SliderRange(0.0, 0.999, 3),
    "FocusSwitchHysteresis": _SliderRange(0.0, 0.95, 2),
    "TraceIntervalSeconds": _SliderRange(0.05, 1.0, 2),
    "TraceLength": _SliderRange(0.0, 1000.0, 0),
    "TraceRadius": _SliderRange(0.0, 150.0, 0),
}


def _show_title(title: QLabel, name: str, settings: Settings) -> None:
    """Writes a setting's name in `title`, with a dot and a colour if its value differs from today's game."""
    is_changed = name in settings.differences()
    title.setText(f"● {name}" if is_changed else name)
    title.setToolTip(f"Today's game has {describe_changes({name: settings.today[name]})}.")
    set_role(title, "changed" if is_changed else "")


def _number_box(name: str) -> QDoubleSpinBox:
    """Returns the field of a tunable. It has a decimal point and no group separators in every locale."""
    tunable = TUNABLES[name]
    decimals = _SLIDERS[name].decimals
    box = QDoubleSpinBox(decimals=max(decimals, 1), singleStep=0.01 if decimals else 5)
    box.setKeyboardTracking(False)
    locale = QLocale.c()
    locale.setNumberOptions(QLocale.NumberOption.RejectGroupSeparator | QLocale.NumberOption.OmitGroupSeparator)
    box.setLocale(locale)
    box.setRange(tunable.low, tunable.high)
    box.setSuffix(f" {tunable.unit}".rstrip())
    box.setFixedWidth(92)
    return box


class TunableRow(QWidget):
    """The slider and the number field of one tunable."""

    def __init__(self, name: str, session: Session) -> None:
        super().__init__()
        self._name = name
        low, high, decimals = _SLIDERS[name]
        self._steps_per_unit = 10**decimals
        self.title = label()
        self._remark = label(role="quiet")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(round(low * self._steps_per_unit), round(high * self._steps_per_unit))
        self.box = _number_box(name)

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
            control.setToolTip(f"{TUNABLES[name].meaning}.")

        self.slider.valueChanged.connect(lambda steps: session.change({name: steps / self._steps_per_unit}))
        self.box.editingFinished.connect(self._leave_the_box)
        self.box.valueChanged.connect(lambda value: session.change({name: value}))

    def show_settings(self, settings: Settings) -> None:
        """Shows the tunable's value in `settings` as the game clamps it, without changing the session."""
        value = settings.tunable(self._name)
        with QSignalBlocker(self.slider), QSignalBlocker(self.box):
            self.slider.setValue(min(round(value * self._steps_per_unit), self.slider.maximum()))
            self.box.setValue(value)
        if value != float(settings.values[self._name]):
            self._remark.setText("clamped")
        elif self._name == "MinAimDot":
            self._remark.setText(f"{degrees_from_cosine(value):.1f}° cone")
        else:
            self._remark.setText("")
        _show_title(self.title, self._name, settings)

    def _leave_the_box(self) -> None:
        # The box would keep the keys after Enter, and take the next shortcut for typing.
        if self.box.hasFocus():
            self.slider.setFocus()


class _ChoiceRow(QWidget):
    """The choice among the values of one setting, with a line on what it means."""

    def __init__(self, name: str, session: Session) -> None:
        super().__init__()
        self._name = name
        self.title = label()
        self._meaning = label(role="quiet", wrap=True)
        self.choice = QComboBox()
        WheelGuard(self.choice)
        self.choice.setAccessibleName(name)
        self.choice.setFixedWidth(180)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        grid.addWidget(self.title, 0, 0)
        grid.addWidget(self.choice, 0, 1)
        grid.addWidget(self._meaning, 1, 0, 1, 2)
        self.choice.textActivated.connect(lambda value: session.change({name: value}))


class RuleRow(_ChoiceRow):
    """The choice among the values of one rule."""

    def __init__(self, name: str, session: Session) -> None:
        super().__init__(name, session)
        self.choice.addItems(list(RULES[name]))

    def show_settings(self, settings: Settings) -> None:
        """Shows the rule's value in `settings` and what it means, without changing the session."""
        value = settings.rule(self._name)
        self.choice.setCurrentText(value)
        self._meaning.setText(RULES[self._name][value])
        _show_title(self.title, self._name, settings)


class ChannelRow(_ChoiceRow):
    """The choice of the TraceChannel, among the engine's channels and the project's."""

    def show_settings(self, settings: Settings) -> None:
        """Lists the channels that `settings` know and shows the one in use, without changing the session."""
        of_the_engine = [name for name in CHANNELS if name not in GAME_CHANNELS]
        in_use = [str(settings.today[TRACE_CHANNEL]), settings.trace_channel]
        names = list(dict.fromkeys((*of_the_engine, *dict(settings.project_channels), *in_use)))
        if names != [self.choice.itemText(index) for index in range(self.choice.count())]:
            self.choice.clear()
            self.choice.addItems(names)
        self.choice.setCurrentText(settings.trace_channel)
        self._meaning.setText("The trace meets whatever blocks this channel, or has this object type.")
        _show_title(self.title, self._name, settings)


class RulesPanel(ScrollingPanel):
    """The Rules tab: the picker, and a row for each tunable and each rule that it has."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.tunables = {name: TunableRow(name, session) for name in TUNABLES}
        self.channel = ChannelRow(TRACE_CHANNEL, session)
        self.rules = {name: RuleRow(name, session) for name in RULES}
        self.set_up = label(role="quiet", wrap=True)
        self.reset = QPushButton("Reset to today's game")
        self.reset.clicked.connect(lambda: session.change(session.state.settings.today))
        picker, *other_rules = self.rules.values()
        tunables = (label("TUNABLES", "heading"), *self.tunables.values(), self.channel)
        for widget in (*tunables, label("RULES", "heading"), picker, self.set_up, *other_rules, self.reset):
            self.column.addWidget(widget)
        self.column.addStretch()
        session.settings_changed.connect(self._show_settings)

    def _show_settings(self) -> None:
        settings = self._session.state.settings
        rows: dict[str, TunableRow | RuleRow | ChannelRow] = {**self.tunables, TRACE_CHANNEL: self.channel}
        for name, row in (rows | self.rules).items():
            row.show_settings(settings)
            row.setVisible(settings.applies(name))
        self.set_up.setText(set_up_line(self._session.world.scene, settings))
        self.set_up.setVisible(bool(self.set_up.text()))
        self.reset.setEnabled(bool(settings.differences()))
