"""All that changes in a run, and what a run tells its listener."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from aimscope.game.gameplay.capability_selection import Answer, CapabilityRef
from aimscope.game.gameplay.decision import Decision
from aimscope.game.gameplay.motion import Motion
from aimscope.game.gameplay.server import Outcome, ServerCheck
from aimscope.geometry.transforms import Pose
from aimscope.scene.actors import Actor, Name
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import PrimitiveRef


class Hold(NamedTuple):
    """A hold of E that is under way."""

    target: PrimitiveRef
    label: str
    started: int
    """The tick at which E went down."""
    ticks: int
    """The length of the whole hold."""
    story: int


class InFlight(NamedTuple):
    """A request that is on its way to the server."""

    arrives: int
    primitive: PrimitiveRef
    story: int


class Prompt(NamedTuple):
    """The text on the player's screen, and the progress of a hold."""

    text: str
    progress: float | None = None


class Served(NamedTuple):
    """A request that reached the server, and what came of it."""

    tick: int
    sent: PrimitiveRef | None
    check: ServerCheck
    outcome: Outcome


class Remark(NamedTuple):
    """One stage in the story of a press or of a player's command. With latency, stories overlap."""

    tick: int
    story: int
    stage: str
    text: str


class Performed(NamedTuple):
    """The event that the player gave a feature a command."""

    command: str
    argument: str | int | bool


class Flicker(NamedTuple):
    """The event that the focus came back to `primitive` within half a second, from another or from nothing."""

    primitive: PrimitiveRef
    between: PrimitiveRef | None


Event: TypeAlias = Decision | Served | Remark | Performed | Flicker


@dataclass
class State:
    """Everything that changes in a run. Its values are never changed in place, so a shallow copy is a snapshot."""

    view: Pose
    settings: Settings
    tick: int = 0
    focus: Answer | None = None
    lost_focus: tuple[Name, int] | None = None
    """Who had the focus before the last switch, and the tick of that switch."""
    flickers: int = 0
    decision: Decision | None = None
    hold: Hold | None = None
    in_flight: tuple[InFlight, ...] = ()
    served: Served | None = None
    executed: tuple[str, ...] = ()
    broadcasts: int = 0
    stories: int = 0
    """The count of presses and commands so far. Each begins a story, which groups its remarks."""
    motions: Mapping[CapabilityRef, Motion] = field(default_factory=dict)
    spawned: tuple[Actor, ...] = ()
    removed: frozenset[str] = frozenset()
    touching: frozenset[str] = frozenset()
    """The actors in whose triggers the pawn stood at the last refresh."""
    engaged: frozenset[tuple[str, str]] = frozenset()
    """Each actor and capability type that a feature has in use, such as an open container."""
    memory: Mapping[Hashable, Any] = field(default_factory=dict)
    """What capabilities and features remember."""
