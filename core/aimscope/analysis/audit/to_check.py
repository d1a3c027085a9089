"""A finding as a check, which like a recording expects what happens today."""

from typing import Any

from aimscope.analysis.audit.findings import Code, Finding
from aimscope.checks.expectations import KEYS
from aimscope.checks.steps import Change, Expect, Send, Step
from aimscope.gameplay.simulation import Simulation
from aimscope.scene.settings import Settings
from aimscope.timeline.recording import camera_step


def check_of(finding: Finding, simulation: Simulation, settings: Settings) -> dict[str, Any]:
    """A check that shows the finding, as a scene file has it. The simulation is left as it was."""
    steps: list[Step] = [
        Change(settings.differences(simulation.scene.settings)),
        camera_step(finding.view, refresh=True),
    ]
    with simulation.borrowed():
        simulation.restart()
        for step in steps:
            step.run(simulation)
        expected = {key: KEYS[key].observe(simulation, None) for key in ("focus", "winner", "hitKind")}
        expected["verdicts"] = KEYS["verdicts"].observe(simulation, [finding.actor])
        if finding.code is Code.SERVER_REFUSES and (focus := simulation.focus_part):
            steps.append(Send(focus.name))
            steps[-1].run(simulation)
            expected["server"] = KEYS["server"].observe(simulation, None)
    written = [each for step in (*steps, Expect(expected)) for each in step.written()]
    return {"name": f"{finding.code}: {finding.subject}", "notes": finding.message, "steps": written}
