"""Runs checks."""

from dataclasses import dataclass

from aimscope.checks.expectations import mismatches
from aimscope.checks.read_checks import Check
from aimscope.checks.steps import Expect
from aimscope.explain.report import decision_text
from aimscope.gameplay.simulation import Simulation


@dataclass(frozen=True)
class Failure:
    step: int
    """Counted from 0."""
    place: str
    faults: tuple[str, ...]
    explanation: str

    def __str__(self) -> str:
        return "\n".join((f"{self.place}: step {self.step + 1}", *self.faults, "", self.explanation))


def run_check(check: Check, simulation: Simulation) -> Failure | None:
    """Restarts the simulation, and leaves it at the first step that fails."""
    simulation.restart()
    for number, step in enumerate(check.steps):
        step.run(simulation)
        if isinstance(step, Expect) and (faults := mismatches(step.expected, simulation)):
            decision = simulation.state.decision
            explanation = decision_text(decision, simulation.world) if decision else "Nothing has been resolved yet."
            place = check.step_nodes[number].diagnostic("error", "", "").place
            return Failure(number, place, tuple(map(str, faults)), explanation)
    return None
