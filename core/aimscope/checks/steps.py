"""The steps of a check. The window drives the simulation through the same ones, so a flight is already a check."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from aimscope.game.explain.overlay.marks import LAYER_NAMES, Layers
from aimscope.game.gameplay.clock import TICKS_PER_SECOND
from aimscope.game.gameplay.simulation import Simulation
from aimscope.scene.actors import Name
from aimscope.scene.pose_override import PoseOverride
from aimscope.scene.settings import RULES, Changes

PICTURE_SIZE = (1280, 720)
CAMERAS = ("observer", "player")


def _plain(value: float | str) -> float | str:
    """Returns a whole float as an int, so that JSON has it without a decimal point, and anything else as it is."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def layers_json(layers: Layers) -> dict[str, Any]:
    """Returns the keys `draw` and `layers` that describe an overlay in a file."""
    shown = [written for written, attribute in LAYER_NAMES.items() if getattr(layers, attribute)]
    return {"draw": layers.draw, "layers": shown}


class Step:
    """One thing that a check, or the window, does to the game. It can write itself as JSON."""

    __slots__ = ()

    def run(self, simulation: Simulation) -> None:
        """Does this step to the simulation. A step that only looks at it, such as Expect, does nothing."""

    def written(self) -> list[dict[str, Any]]:
        """Returns this step as entries of a check's `steps` in a scene file. Most steps take exactly one."""
        raise NotImplementedError


@dataclass(frozen=True, slots=True)
class Move(Step):
    """The step that moves or turns the player's camera."""

    aim: PoseOverride
    refresh: bool = False

    def run(self, simulation: Simulation) -> None:
        """Moves the camera, keeping what `aim` leaves out, and then resolves the view if `refresh` is set."""
        simulation.move(self.aim.applied_to(simulation.state.view, simulation.scene.player.pawn))
        if self.refresh:
            simulation.refresh()

    def written(self) -> list[dict[str, Any]]:
        """Returns one `view` entry if `refresh` is set, and otherwise one `move` entry."""
        vectors = {"location": self.aim.location, "rotation": self.aim.rotation, "lookAt": self.aim.look_at}
        pose: dict[str, object] = {key: list(map(_plain, vector)) for key, vector in vectors.items() if vector}
        if self.aim.stance:
            pose["stance"] = str(self.aim.stance)
        return [{"view" if self.refresh else "move": pose}]


REFRESH = Move(PoseOverride(), refresh=True)
"""The step that resolves the view without moving it."""


@dataclass(frozen=True)
class SetFocus(Step):
    """The step that sets the incumbent without a resolve."""

    name: Name | None

    def run(self, simulation: Simulation) -> None:
        """Gives the focus to the named actor or primitive, or to nothing if `name` is None."""
        simulation.set_focus(simulation.world.leading_primitive(self.name) if self.name else None)

    def written(self) -> list[dict[str, Any]]:
        """Returns one `setFocus` entry, which is null for no focus."""
        return [{"setFocus": str(self.name) if self.name else None}]


@dataclass(frozen=True)
class ChangeSettings(Step):
    """The step that changes tunables or rules."""

    changes: Changes

    def run(self, simulation: Simulation) -> None:
        """Applies the changes to the settings of this run. The scene's own stay as they are."""
        simulation.change(self.changes)

    def written(self) -> list[dict[str, Any]]:
        """Returns a `tunables` entry and a `rules` entry, each only if something of its kind changes."""
        groups: dict[str, dict[str, float | str]] = {}
        for name, value in self.changes.items():
            key = "rules" if name in RULES else "tunables"
            groups.setdefault(key, {})[name] = _plain(value)
        return [{key: values} for key, values in groups.items()]


@dataclass(frozen=True)
class Press(Step):
    """The step that puts E down."""

    def run(self, simulation: Simulation) -> None:
        """Presses E, which refreshes the focus and then sends it to the server or starts a hold."""
        simulation.press()

    def written(self) -> list[dict[str, Any]]:
        """Returns one `press` entry."""
        return [{"press": True}]


@dataclass(frozen=True)
class Release(Step):
    """The step that lets E go."""

    def run(self, simulation: Simulation) -> None:
        """Lets go of E, which cancels a hold that is under way."""
        simulation.release()

    def written(self) -> list[dict[str, Any]]:
        """Returns one `release` entry."""
        return [{"release": True}]


@dataclass(frozen=True)
class Wait(Step):
    """The step that lets ticks pass."""

    ticks: int

    def run(self, simulation: Simulation) -> None:
        """Advances the simulation by `ticks` ticks."""
        for _ in range(self.ticks):
            simulation.tick()

    def written(self) -> list[dict[str, Any]]:
        """Returns one `wait` entry, in seconds."""
        # Two decimals are off by at most 0.3 of a tick, so they read back as the same one.
        return [{"wait": _plain(round(self.ticks / TICKS_PER_SECOND, 2))}]


@dataclass(frozen=True)
class Send(Step):
    """The step that hands a target straight to the server, as a cheating client could."""

    name: Name

    def run(self, simulation: Simulation) -> None:
        """Has the server handle a request for the named actor or primitive at once."""
        simulation.hand_to_server(simulation.world.leading_primitive(self.name))

    def written(self) -> list[dict[str, Any]]:
        """Returns one `send` entry."""
        return [{"send": str(self.name)}]


@dataclass(frozen=True)
class SetOpen(Step):
    """The step that opens or shuts a door or a drawer at once."""

    name: Name
    is_open: bool

    def run(self, simulation: Simulation) -> None:
        """Puts the hinges and slides of the named actor or primitive fully open or fully shut, locked or not."""
        simulation.set_open(self.name, self.is_open)

    def written(self) -> list[dict[str, Any]]:
        """Returns one `open` or `shut` entry."""
        return [{"open" if self.is_open else "shut": str(self.name)}]


@dataclass(frozen=True)
class Command(Step):
    """The player's command to a feature, such as `take` or `choose`."""

    name: str
    argument: str | int | bool = True

    def run(self, simulation: Simulation) -> None:
        """Gives the command to the features. One that the game would refuse changes nothing."""
        simulation.perform(self.name, self.argument)

    def written(self) -> list[dict[str, Any]]:
        """Returns one entry, with the command's name as its key and the argument as its value."""
        return [{self.name: self.argument}]


@dataclass(frozen=True)
class Expect(Step):
    """The step that states what must hold. The Runner judges it."""

    expected: Mapping[str, Any]

    def written(self) -> list[dict[str, Any]]:
        """Returns one `expect` entry."""
        return [{"expect": dict(self.expected)}]


@dataclass(frozen=True)
class Screenshot(Step):
    """The step that compares a picture with the approved one. The Runner takes it."""

    name: str
    camera: str
    size: tuple[int, int]
    layers: Layers
    shows_badge: bool = True
    """Whether the badge "Not today's game" may be drawn. It is never written, and a check's picture has it off."""

    def written(self) -> list[dict[str, Any]]:
        """Returns one `screenshot` entry, with the name and every option spelled out."""
        options = {"name": self.name, "camera": self.camera, "size": list(self.size), **layers_json(self.layers)}
        return [{"screenshot": options}]
