"""The game's tunables, and the rules that put its old bugs back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from aimscope.reading.diagnostics import suggest
from aimscope.reading.nodes import Node, match_name
from aimscope.reading.values import LARGEST_NUMBER, to_number

Changes: TypeAlias = Mapping[str, float | str]
"""New values for tunables and rules, by name."""


class Tunable(NamedTuple):
    """One of the game's numbers, with its default, its range and its meaning."""

    default: float
    low: float
    high: float
    unit: str
    meaning: str


TUNABLES = {
    "InteractionRadius": Tunable(200.0, 1.0, LARGEST_NUMBER, "cm", "Radius of the gather sphere and view ray's length"),
    "ShortCircuitRadius": Tunable(60.0, 0.0, LARGEST_NUMBER, "cm", "Targets this near skip the sight test"),
    "MinAimDot": Tunable(0.85, -1.0, 0.999, "", "Cosine of the aim cone's half angle"),
    "FocusSwitchHysteresis": Tunable(0.1, 0.0, 0.95, "", "How sticky the current focus is"),
    "TraceIntervalSeconds": Tunable(0.15, 0.05, LARGEST_NUMBER, "s", "Time between passive refreshes"),
}

RULES = {
    "ranking": {
        "three-bucket": "Collision hits beat Bounds hits, which beat aim alone.",
        "merged-hits": "The backpack bug: loose bounds rank with real hits.",
        "no-bounds": "The window bug: glass without collision is missed.",
    },
    "hysteresis": {
        "angular": "The focus is kept within a few degrees of the winner.",
        "ratio": "The cigarette bug: the focus sticks across most of the cone.",
    },
    "server": {
        "validate": "The server checks the client's pick.",
        "re-resolve": "The dresser bug: the server picks again from the pawn's eyes.",
    },
    "hold": {
        "cancel-on-look-away": "A hold ends when the focus moves.",
        "keep-target": "Only releasing E cancels a hold.",
    },
}
"""Each rule's values with what they do. The first is today's game."""

TODAY: Changes = {
    **{name: tunable.default for name, tunable in TUNABLES.items()},
    **{name: next(iter(values)) for name, values in RULES.items()},
}


@dataclass(frozen=True)
class Settings:
    """`values` holds what was asked for; `tunable` gives what the game makes of it."""

    values: Changes = field(default_factory=lambda: TODAY)
    today: Changes = field(default_factory=lambda: TODAY, compare=False)
    """Today's game: the defaults, or in a project its own."""

    def changed(self, changes: Changes) -> "Settings":
        return Settings({**self.values, **changes}, self.today)

    def tunable(self, name: str) -> float:
        high = self.radius_cm if name == "ShortCircuitRadius" else TUNABLES[name].high
        return min(max(float(self.values[name]), TUNABLES[name].low), high)

    def rule(self, name: str) -> str:
        return str(self.values[name])

    @property
    def radius_cm(self) -> float:
        return self.tunable("InteractionRadius")

    def differences(self, base: "Settings | None" = None) -> Changes:
        """Whatever is not as in `base`, or else as in today's game."""
        usual = base.values if base else self.today
        return {name: value for name, value in self.values.items() if value != usual[name]}


def describe_changes(changes: Changes) -> str:
    """Changed tunables and rules, for people."""
    return ", ".join(f"{name}={value}" if name in RULES else f"{name}={value:g}" for name, value in changes.items())


def read_setting(written: str, node: Node) -> Changes:
    """The change to one tunable or rule, named in any letter case."""
    name = match_name(written, TODAY)
    if name is None:
        raise node.error(f'There is no tunable or rule "{written}". {suggest(written, TODAY)}', "unknown-key")
    if name in RULES:
        return {name: node.choice(RULES[name], f"{name} rule")}
    value = node.read(to_number)
    if (clamped := Settings().changed({name: value}).tunable(name)) != value and name != "ShortCircuitRadius":
        node.warn("clamped", f"The game clamps {name} {value:g} to {clamped:g}, and so does Aimscope.")
    return {name: value}


def read_settings(node: Node | None, names: Mapping[str, object], *, strict: bool = False) -> Changes:
    """The changes in an object of TUNABLES or of RULES."""
    changes: dict[str, float | str] = {}
    if node is not None:
        fields = node.fields(*names, strict=strict)
        for name in fields.among(names):
            changes |= read_setting(name, fields.given[name])
    return changes
