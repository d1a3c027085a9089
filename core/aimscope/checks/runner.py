"""Plays checks on a simulation, and tells at which steps they fail."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeAlias

from PIL.Image import Image

from aimscope.checks.expectations import mismatches
from aimscope.checks.missing_content import streamed_under, unread_faults
from aimscope.checks.pictures import Painter, PictureFault, compare_picture, packed_picture
from aimscope.checks.read_checks import Check
from aimscope.checks.steps import Expect, Screenshot
from aimscope.game.explain.table import decision_text
from aimscope.game.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Pose

Illustrate: TypeAlias = Callable[[Simulation], Mapping[str, Image]]
"""A function that returns pictures of a simulation as it stands, by their captions."""


def no_illustrations(_: Simulation) -> Mapping[str, Image]:
    """Returns no pictures. It is the Illustrate for a run that writes no report."""
    return {}


@dataclass(frozen=True)
class Failure:
    """The step at which a check failed, and what was wrong there."""

    step: int
    """The index of the step in its check."""
    place: str
    """Where the step is written, as `file:line`."""
    faults: tuple[str, ...]
    explanation: str
    """The text of the last resolve before the failure."""
    view: Pose
    picture: PictureFault | None = None
    illustrations: Mapping[str, Image] = field(default_factory=dict)
    """Pictures of that moment, by their captions."""
    edits: tuple[str, ...] = ()
    """The scene's edits, if the check passes with them and this is how it fails without."""

    def __str__(self) -> str:
        return "\n".join((f"{self.place}: step {self.step + 1}", *self.faults, "", self.explanation)).rstrip()


@dataclass
class Runner:
    """The player of a scene's checks, on one simulation that it restarts for each."""

    simulation: Simulation
    paint: Painter
    pictures: Path
    """The folder of the approved pictures."""
    accepted_causes: Collection[str] = ()
    """Files that were not read for these causes fail no check."""
    approved: list[Path] = field(default_factory=list)
    """The pictures that it has written."""
    streamed: set[str] = field(default_factory=set)
    """The sub-levels and data layers that its steps have rested on, and that are not loaded at the start."""
    illustrate: Illustrate = no_illustrations
    """What takes the pictures of a failure that is not a screenshot's."""

    def judge(self, check: Check, index: int) -> Failure | None:
        """Returns how the check's step at `index` fails on the simulation as it stands, or None if it holds.

        It does not run the step. Files of the level that were not read fail a step that they could change.
        """
        step = check.steps[index]
        simulation = self.simulation
        self.streamed |= streamed_under(step, simulation)
        if faults := unread_faults(step, simulation, self.accepted_causes):
            return self._failure(check, index, faults)
        if isinstance(step, Expect):
            if unmet := mismatches(step.expected, simulation):
                return self._failure(check, index, tuple(map(str, unmet)))
        elif isinstance(step, Screenshot):
            path = self.pictures / f"{step.name}.png"
            packed = packed_picture(simulation.scene, step.name)
            if picture := compare_picture(path, step, partial(self.paint, simulation), packed):
                return self._failure(check, index, (str(picture),), picture)
        return None

    def _failure(
        self, check: Check, index: int, faults: tuple[str, ...], picture: PictureFault | None = None
    ) -> Failure:
        """Returns the Failure of a step, explained and illustrated from the simulation as it stands."""
        simulation = self.simulation
        decision = simulation.state.decision
        explanation = decision_text(decision, simulation.world) if decision else "Nothing has been resolved yet."
        illustrations = {} if picture else self.illustrate(simulation)
        place = check.step_nodes[index].place
        return Failure(index, place, faults, explanation, simulation.state.view, picture, illustrations)

    def run(self, check: Check, *, approve: bool = False) -> list[Failure]:
        """Restarts the simulation, plays the check, and returns its failures.

        It goes on past a changed picture, so that a report has them all, and stops at any other failure.
        With `approve`, if only pictures have failed, it writes them as the approved ones and returns no failure.
        """
        self.simulation.restart()
        failures = []
        for index, step in enumerate(check.steps):
            step.run(self.simulation)
            if failure := self.judge(check, index):
                failures.append(failure)
                if failure.picture is None:
                    return failures
        if not approve:
            return failures
        for failure in failures:
            if failure.picture:
                failure.picture.approve()
                self.approved.append(failure.picture.path)
        return []
