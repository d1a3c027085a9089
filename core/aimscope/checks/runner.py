"""Runs checks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PIL.Image import Image

from aimscope.checks.expectations import mismatches
from aimscope.checks.pictures import Painter, PictureFault, compare_picture, packed_picture
from aimscope.checks.read_checks import Check
from aimscope.checks.steps import Expect, Screenshot
from aimscope.explain.report import decision_text
from aimscope.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Pose


@dataclass(frozen=True)
class Failure:
    """The step at which a check failed, and what was wrong there."""

    step: int
    """Counted from 0."""
    place: str
    faults: tuple[str, ...]
    explanation: str
    view: Pose
    picture: PictureFault | None = None
    illustrations: Mapping[str, Image] = field(default_factory=dict)
    """Pictures of that moment, by their captions."""

    def __str__(self) -> str:
        return "\n".join((f"{self.place}: step {self.step + 1}", *self.faults, "", self.explanation))


@dataclass
class Runner:
    """The player of a scene's checks, on one simulation that it restarts for each."""

    simulation: Simulation
    paint: Painter
    pictures: Path
    approved: list[Path] = field(default_factory=list)
    """The pictures that it has written."""
    illustrate: Callable[[Simulation], Mapping[str, Image]] = lambda _: {}
    """Takes pictures of a failure that has none."""

    def judge(self, check: Check, number: int) -> Failure | None:
        """Whether one step holds for the simulation as it stands."""
        step, simulation, picture = check.steps[number], self.simulation, None
        faults = tuple(map(str, mismatches(step.expected, simulation))) if isinstance(step, Expect) else ()
        if isinstance(step, Screenshot):
            path, packed = self.pictures / f"{step.name}.png", packed_picture(simulation.scene, step.name)
            picture = compare_picture(path, step, partial(self.paint, simulation), packed)
            faults = (str(picture),) if picture else ()
        if not faults:
            return None
        decision = simulation.state.decision
        explanation = decision_text(decision, simulation.world) if decision else "Nothing has been resolved yet."
        place, illustrations = check.step_nodes[number].place, {} if picture else self.illustrate(simulation)
        return Failure(number, place, faults, explanation, simulation.state.view, picture, illustrations)

    def run(self, check: Check, *, approve: bool = False) -> list[Failure]:
        """Restarts the simulation and plays the check.

        It goes on past a changed picture, so that a report has them all, and stops at an expectation that fails.
        Pictures are approved only if every expectation holds.
        """
        self.simulation.restart()
        failures = []
        for number, step in enumerate(check.steps):
            step.run(self.simulation)
            if failure := self.judge(check, number):
                failures.append(failure)
                if failure.picture is None:
                    return failures
        if not approve:
            return failures
        for picture in filter(None, (failure.picture for failure in failures)):
            picture.approve()
            self.approved.append(picture.path)
        return []
