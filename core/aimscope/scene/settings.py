"""The game's tunables, and the rules that put its old bugs back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from aimscope.files.diagnostics import suggest
from aimscope.files.nodes import Node, match_name
from aimscope.files.values import LARGEST_NUMBER, to_number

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
"""The default of each tunable and rule."""


@dataclass(frozen=True)
class Settings:
    """A value for each of the game's tunables and rules."""

    values: Changes = field(default_factory=lambda: TODAY)
    """As they were asked for. `tunable` gives what the game makes of a number."""
    today: Changes = field(default_factory=lambda: TODAY, compare=False)
    """Today's game: the defaults, or in a project its own."""

    def changed(self, changes: Changes) -> "Settings":
        """Returns a copy of these settings with the new values in `changes`."""
        return Settings({**self.values, **changes}, self.today)

    def tunable(self, name: str) -> float:
        """Returns a tunable's value, clamped to its range as in the game.

        ShortCircuitRadius is at most the InteractionRadius.
        """
        tunable = TUNABLES[name]
        high = self.radius_cm if name == "ShortCircuitRadius" else tunable.high
        return min(max(float(self.values[name]), tunable.low), high)

    def rule(self, name: str) -> str:
        """Returns the chosen value of one of the RULES, such as "angular" for "hysteresis"."""
        return str(self.values[name])

    @property
    def radius_cm(self) -> float:
        """Returns the InteractionRadius, clamped to its range."""
        return self.tunable("InteractionRadius")

    def differences(self, base: "Settings | None" = None) -> Changes:
        """Returns the values that differ from those of `base`, or without one, from those of today's game."""
        usual = base.values if base else self.today
        return {name: value for name, value in self.values.items() if value != usual[name]}


def describe_changes(changes: Changes) -> str:
    """Returns changes as one line for people, as in `MinAimDot=0.9, ranking=no-bounds`."""
    return ", ".join(f"{name}={value}" if name in RULES else f"{name}={value:g}" for name, value in changes.items())


def read_setting(written: str, node: Node) -> Changes:
    """Reads a node as the new value of the tunable or rule that `written` names in any letter case.

    Raises InputError for an unknown name or a bad value. A number out of range is kept, with a warning that it clamps.
    """
    name = match_name(written, TODAY)
    if name is None:
        raise node.error(f'There is no tunable or rule "{written}". {suggest(written, TODAY)}', "unknown-key")
    if name in RULES:
        return {name: node.choice(RULES[name], f"{name} rule")}
    value = node.read(to_number)
    clamped = Settings().changed({name: value}).tunable(name)
    # The range of ShortCircuitRadius depends on another tunable, which is not known here.
    if clamped != value and name != "ShortCircuitRadius":
        node.warn("clamped", f"The game clamps {name} {value:g} to {clamped:g}, and so does Aimscope.")
    return {name: value}


def read_settings(node: Node | None, names: Mapping[str, object], *, strict: bool = False) -> Changes:
    """Reads an object of new values for `names`, which is TUNABLES or RULES. No node gives no changes.

    An unknown key is an error if `strict`, and otherwise a warning. Raises InputError for a bad value.
    """
    if node is None:
        return {}
    changes: dict[str, float | str] = {}
    fields = node.fields(*names, strict=strict)
    for name in fields.among(names):
        changes |= read_setting(name, fields.require(name))
    return changes
