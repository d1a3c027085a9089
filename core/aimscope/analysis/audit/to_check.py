"""A finding as a check, which like a recording expects what happens today."""

from typing import Any

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.findings import Finding
from aimscope.checks.expectations import KEYS
from aimscope.checks.steps import ChangeSettings, Expect, Send, Step
from aimscope.checks.timeline.recording import camera_step
from aimscope.game.gameplay.simulation import Simulation
from aimscope.scene.settings import Settings


def _written(finding: Finding, steps: list[Step]) -> dict[str, Any]:
    written = [entry for step in steps for entry in step.written()]
    return {"name": f"{finding.code}: {finding.subject}", "notes": finding.message, "steps": written}


def _check_of_steps(finding: Finding, simulation: Simulation, settings: Settings) -> dict[str, Any]:
    """Returns the JSON of a check that plays a finding's steps, and expects what the player did and then carries."""
    steps: list[Step] = [ChangeSettings(settings.differences(simulation.scene.settings)), *finding.steps]
    with simulation.restored_afterwards():
        simulation.restart()
        for step in steps:
            step.run(simulation)
        expected = {key: KEYS[key].observe(simulation, None) for key in ("executed", "inventory")}
    return _written(finding, [*steps, Expect(expected)])


def check_of(finding: Finding, simulation: Simulation, settings: Settings) -> dict[str, Any]:
    """Returns the JSON of a check that sets a finding's doors, goes to its view, and expects what happens today.

    The simulation is left as it was.
    """
    if finding.steps:
        return _check_of_steps(finding, simulation, settings)
    steps: list[Step] = [
        ChangeSettings(settings.differences(simulation.scene.settings)),
        *finding.doors,
        camera_step(finding.view, refresh=True),
    ]
    with simulation.restored_afterwards():
        simulation.restart()
        for step in steps:
            step.run(simulation)
        expected = {key: KEYS[key].observe(simulation, None) for key in ("focus", "winner", "hitKind")}
        expected["verdicts"] = KEYS["verdicts"].observe(simulation, [finding.actor])
        focus = simulation.focused_primitive
        if finding.code is Code.SERVER_REFUSES and focus:
            send = Send(focus.name)
            send.run(simulation)
            steps.append(send)
            expected["server"] = KEYS["server"].observe(simulation, None)
    return _written(finding, [*steps, Expect(expected)])
