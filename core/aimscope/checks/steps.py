"""The steps of a check. The window drives the simulation through the same ones, so a flight is already a check."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from aimscope.gameplay.clock import TICKS_PER_SECOND
from aimscope.gameplay.simulation import Simulation
from aimscope.overlay.looks import NEWEST_LOOK
from aimscope.overlay.marks import LAYER_NAMES, Box, Layers
from aimscope.scene.names import Name
from aimscope.scene.pose_override import POSE_KEYS, PoseOverride
from aimscope.scene.settings import RULES, Changes

PICTURE_SIZE = (1280, 720)
CAMERAS = ("observer", "player")


def _plain(value: float | str) -> float | str:
    return int(value) if isinstance(value, float) and value.is_integer() else value


class Step:
    """One thing that a check, or the window, does to the game. It can write itself as JSON."""

    __slots__ = ()

    def run(self, simulation: Simulation) -> None:
        """A step that only looks at the simulation leaves it alone."""

    def written(self) -> list[dict[str, Any]]:
        """As a scene file has it."""
        raise NotImplementedError


@dataclass(frozen=True, slots=True)
class Move(Step):
    """The step that moves or turns the player's camera."""

    aim: PoseOverride
    refresh: bool = False

    def run(self, simulation: Simulation) -> None:
        simulation.move(self.aim.applied_to(simulation.state.view, simulation.scene.player.pawn))
        if self.refresh:
            simulation.refresh()

    def written(self) -> list[dict[str, Any]]:
        triples = zip(POSE_KEYS, self.aim[:3], strict=False)
        aim: dict[str, object] = {key: list(map(_plain, value)) for key, value in triples if value}
        aim |= {"stance": str(self.aim.stance)} if self.aim.stance else {}
        return [{"view" if self.refresh else "move": aim}]


REFRESH = Move(PoseOverride(), refresh=True)


@dataclass(frozen=True)
class SetFocus(Step):
    """The step that sets the incumbent without a resolve."""

    name: Name | None

    def run(self, simulation: Simulation) -> None:
        simulation.set_focus(self.name and simulation.world.leading_part(self.name))

    def written(self) -> list[dict[str, Any]]:
        return [{"setFocus": self.name and str(self.name)}]


@dataclass(frozen=True)
class Change(Step):
    """The step that changes tunables or rules."""

    changes: Changes

    def run(self, simulation: Simulation) -> None:
        simulation.change(self.changes)

    def written(self) -> list[dict[str, Any]]:
        groups: dict[str, dict[str, float | str]] = {}
        for name, value in self.changes.items():
            groups.setdefault("rules" if name in RULES else "tunables", {})[name] = _plain(value)
        return [{key: values} for key, values in groups.items()]


@dataclass(frozen=True)
class Press(Step):
    """The step that puts E down."""

    def run(self, simulation: Simulation) -> None:
        simulation.press()

    def written(self) -> list[dict[str, Any]]:
        return [{"press": True}]


@dataclass(frozen=True)
class Release(Step):
    """The step that lets E go."""

    def run(self, simulation: Simulation) -> None:
        simulation.release()

    def written(self) -> list[dict[str, Any]]:
        return [{"release": True}]


@dataclass(frozen=True)
class Wait(Step):
    """The step that lets ticks pass."""

    ticks: int

    def run(self, simulation: Simulation) -> None:
        for _ in range(self.ticks):
            simulation.tick()

    def written(self) -> list[dict[str, Any]]:
        # Two decimals are off by at most 0.3 of a tick, so they read back as the same one.
        return [{"wait": _plain(round(self.ticks / TICKS_PER_SECOND, 2))}]


@dataclass(frozen=True)
class Send(Step):
    """The step that hands a target straight to the server, as a cheating client could."""

    name: Name

    def run(self, simulation: Simulation) -> None:
        simulation.hand_to_server(simulation.world.leading_part(self.name))

    def written(self) -> list[dict[str, Any]]:
        return [{"send": str(self.name)}]


@dataclass(frozen=True)
class SetOpen(Step):
    """Opens or shuts a door or a drawer at once."""

    name: Name
    is_open: bool

    def run(self, simulation: Simulation) -> None:
        simulation.set_open(self.name, self.is_open)

    def written(self) -> list[dict[str, Any]]:
        return [{"open" if self.is_open else "shut": str(self.name)}]


@dataclass(frozen=True)
class Command(Step):
    """The player's command to a feature, such as `take` or `choose`."""

    name: str
    argument: str | int | bool = True

    def run(self, simulation: Simulation) -> None:
        simulation.perform(self.name, self.argument)

    def written(self) -> list[dict[str, Any]]:
        return [{self.name: self.argument}]


@dataclass(frozen=True)
class Expect(Step):
    """The step that states what must hold. The Runner judges it."""

    expected: Mapping[str, Any]

    def written(self) -> list[dict[str, Any]]:
        return [{"expect": dict(self.expected)}]


@dataclass(frozen=True)
class Screenshot(Step):
    """The step that compares a picture with the approved one. The Runner takes it."""

    name: str
    camera: str
    size: tuple[int, int]
    layers: Layers
    look: int = NEWEST_LOOK
    badge: Box | Literal["drawn"] | None = "drawn"
    """Neither is written. The Runner sets both as the approved picture has them."""

    def written(self) -> list[dict[str, Any]]:
        shown = [written for written, name in LAYER_NAMES.items() if getattr(self.layers, name)]
        options = {"camera": self.camera, "size": list(self.size), "draw": self.layers.draw, "layers": shown}
        return [{"screenshot": {"name": self.name, **options}}]
