"""The steps of a check. The window drives the simulation through the same ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from aimscope.gameplay.simulation import Simulation
from aimscope.scene.aiming import Aim
from aimscope.scene.names import Name
from aimscope.scene.settings import Changes
from aimscope.scene.world import TARGET_MESH, Part, World


def _part(name: Name, world: World) -> Part | None:
    """A bare actor stands for its first target mesh, or else its first primitive."""
    return max(world.parts(name), key=lambda part: world.has_flag(part.number, TARGET_MESH), default=None)


class Step:
    def run(self, simulation: Simulation) -> None:
        """A step that only looks at the simulation leaves it alone."""


@dataclass(frozen=True, slots=True)
class Move(Step):
    aim: Aim
    refresh: bool = False

    def run(self, simulation: Simulation) -> None:
        simulation.move(self.aim.applied_to(simulation.state.view))
        if self.refresh:
            simulation.refresh()


@dataclass(frozen=True)
class SetFocus(Step):
    name: Name | None

    def run(self, simulation: Simulation) -> None:
        simulation.set_focus(self.name and _part(self.name, simulation.world))


@dataclass(frozen=True)
class Change(Step):
    changes: Changes

    def run(self, simulation: Simulation) -> None:
        simulation.change(self.changes)


@dataclass(frozen=True)
class Press(Step):
    def run(self, simulation: Simulation) -> None:
        simulation.press()


@dataclass(frozen=True)
class Release(Step):
    def run(self, simulation: Simulation) -> None:
        simulation.release()


@dataclass(frozen=True)
class Wait(Step):
    ticks: int

    def run(self, simulation: Simulation) -> None:
        for _ in range(self.ticks):
            simulation.tick()


@dataclass(frozen=True)
class Send(Step):
    name: Name

    def run(self, simulation: Simulation) -> None:
        simulation.serve(_part(self.name, simulation.world))


@dataclass(frozen=True)
class Expect(Step):
    expected: Mapping[str, Any]
