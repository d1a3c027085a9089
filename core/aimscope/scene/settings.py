"""The game's tunables, and the rules that choose its picker and put its old bugs back."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

from aimscope.files.diagnostics import input_error, suggest
from aimscope.files.nodes import Node, match_name
from aimscope.files.values import LARGEST_NUMBER, to_number
from aimscope.scene.channels import TRIGGER, VISIBILITY, channels_in, flags_of
from aimscope.scene.definitions.profiles import GATHERED_TYPES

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
    "TraceLength": Tunable(200.0, 0.0, LARGEST_NUMBER, "cm", "How far the trace goes from the camera"),
    "TraceRadius": Tunable(0.0, 0.0, LARGEST_NUMBER, "cm", "Radius of the sphere that is swept, or 0 for a ray"),
}
"""The tunables that are numbers."""
TRACE_CHANNEL = "TraceChannel"
"""The one tunable that is text: a trace channel, or object types with commas between them."""
TUNABLE_NAMES = (*TUNABLES, TRACE_CHANNEL)

RULES = {
    "picker": {
        "alis": "ALIS's own: buckets, an aim cone, hysteresis and a server's range.",
        "trace": "The first thing that a ray or a sphere from the camera meets.",
    },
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
    TRACE_CHANNEL: VISIBILITY,
    **{name: next(iter(values)) for name, values in RULES.items()},
}
"""The default of each tunable and rule."""

_GATHERED_FLAGS = flags_of(GATHERED_TYPES)

ONLY_FOR = {
    "alis": (
        "InteractionRadius",
        "ShortCircuitRadius",
        "MinAimDot",
        "FocusSwitchHysteresis",
        "ranking",
        "hysteresis",
        "server",
    ),
    "trace": ("TraceLength", "TraceRadius", TRACE_CHANNEL),
}
"""For each picker, the tunables and rules that mean nothing under the other."""


@dataclass(frozen=True)
class Settings:
    """A value for each of the game's tunables and rules."""

    values: Changes = field(default_factory=lambda: TODAY)
    """As they were asked for. `tunable` gives what the game makes of a number."""
    today: Changes = field(default_factory=lambda: TODAY, compare=False)
    """Today's game: the defaults, or in a project its own."""
    project_channels: tuple[tuple[str, str], ...] = ()
    """The name of each collision channel that the project defines, with the GameTraceChannel that it is."""
    has_guessed_trace: bool = False
    """Whether today's game has the usual trace only because no file says what its own is."""

    def changed(self, changes: Changes) -> "Settings":
        """Returns a copy with the new values in `changes`. Raises InputError for an unknown channel."""
        if TRACE_CHANNEL in changes:
            try:
                channels_in(str(changes[TRACE_CHANNEL]), dict(self.project_channels))
            except ValueError as error:
                raise input_error(str(error), TRACE_CHANNEL) from None
        return replace(self, values={**self.values, **changes})

    @property
    def is_trace(self) -> bool:
        """Tells whether the picker is `trace`."""
        return self.values["picker"] == "trace"

    @property
    def is_trace_assumed(self) -> bool:
        """Tells whether the picker is a trace whose numbers are a guess."""
        is_usual = all(self.values[name] == TODAY[name] for name in ONLY_FOR["trace"])
        return self.has_guessed_trace and self.is_trace and is_usual

    def applies(self, name: str) -> bool:
        """Tells whether a tunable or a rule means anything under the picker that is in use."""
        return name not in ONLY_FOR["alis" if self.is_trace else "trace"]

    @property
    def trace_channel(self) -> str:
        """Returns the TraceChannel as it was written."""
        return str(self.values[TRACE_CHANNEL])

    @property
    def trace_flags(self) -> int:
        """Returns the flags that the TraceChannel has in the World's arrays."""
        return flags_of(channels_in(self.trace_channel, dict(self.project_channels)))

    @property
    def without_a_project(self) -> Changes:
        """Returns the values as a scene with no project must write them, with the engine's name for each channel."""
        return {**self.values, TRACE_CHANNEL: ",".join(channels_in(self.trace_channel, dict(self.project_channels)))}

    @property
    def pickable_flags(self) -> int:
        """Returns the flags of which a primitive needs one to be picked, by aim or by touch."""
        return (self.trace_flags if self.is_trace else _GATHERED_FLAGS) | TRIGGER

    def tunable(self, name: str) -> float:
        """Returns a tunable's value, clamped to its range as in the game.

        ShortCircuitRadius is at most the InteractionRadius.
        """
        tunable = TUNABLES[name]
        high = self.tunable("InteractionRadius") if name == "ShortCircuitRadius" else tunable.high
        return min(max(float(self.values[name]), tunable.low), high)

    def rule(self, name: str) -> str:
        """Returns the chosen value of one of the RULES, such as "angular" for "hysteresis"."""
        return str(self.values[name])

    @property
    def radius_cm(self) -> float:
        """Returns the player's reach: the InteractionRadius, or under `trace` its length and its radius together."""
        if self.is_trace:
            return max(self.tunable("TraceLength") + self.tunable("TraceRadius"), TUNABLES["InteractionRadius"].low)
        return self.tunable("InteractionRadius")

    def reaching(self, radius_cm: float) -> Changes:
        """Returns the change of one tunable that gives the player a reach."""
        if self.is_trace:
            return {"TraceLength": radius_cm - self.tunable("TraceRadius")}
        return {"InteractionRadius": radius_cm}

    def differences(self, base: "Settings | None" = None) -> Changes:
        """Returns the values that differ from those of `base`, or without one, from those of today's game."""
        usual = base.values if base else self.today
        return {name: value for name, value in self.values.items() if value != usual[name]}


def setting_text(value: float | str) -> str:
    """Returns the value of a tunable or a rule as people write it."""
    return value if isinstance(value, str) else f"{value:g}"


def describe_changes(changes: Changes) -> str:
    """Returns changes as one line for people, as in `MinAimDot=0.9, ranking=no-bounds`."""
    return ", ".join(f"{name}={setting_text(value)}" for name, value in changes.items())


def read_setting(written: str, node: Node) -> Changes:
    """Reads a node as the new value of the tunable or rule that `written` names in any letter case.

    Raises InputError for an unknown name or a bad value. A number out of range is kept, with a warning that it clamps.
    """
    name = match_name(written, TODAY)
    if name is None:
        raise node.error(f'There is no tunable or rule "{written}". {suggest(written, TODAY)}', "unknown-key")
    if name in RULES:
        return {name: node.choice(RULES[name], f"{name} rule")}
    if name == TRACE_CHANNEL:
        return {name: node.text()}
    value = node.read(to_number)
    clamped = Settings().changed({name: value}).tunable(name)
    # The range of ShortCircuitRadius depends on another tunable, which is not known here.
    if clamped != value and name != "ShortCircuitRadius":
        node.warn("clamped", f"The game clamps {name} {value:g} to {clamped:g}, and so does Aimscope.")
    return {name: value}


def read_settings(node: Node | None, names: Collection[str], *, strict: bool = False) -> Changes:
    """Reads an object of new values for `names`, such as TUNABLE_NAMES or RULES. No node gives no changes.

    An unknown key is an error if `strict`, and otherwise a warning. Raises InputError for a bad value.
    """
    if node is None:
        return {}
    changes: dict[str, float | str] = {}
    fields = node.fields(*names, strict=strict)
    for name in fields.among(names):
        changes |= read_setting(name, fields.require(name))
    return changes
