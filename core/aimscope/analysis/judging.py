"""The verdict on a check: it passes only if it also does without the edits that Unreal lacks."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from aimscope.analysis.audit.acceptances import accepted_causes
from aimscope.checks.pictures import Painter
from aimscope.checks.read_checks import Check, read_step
from aimscope.checks.runner import Failure, Illustrate, Runner, no_illustrations
from aimscope.editing.loader import SceneReading
from aimscope.editing.unedited import edits_of, without_edits
from aimscope.files.diagnostics import InputError
from aimscope.game.explain.phrases import first_few
from aimscope.game.gameplay.simulation import Simulation

_MOST_EDITS_NAMED = 10


class Judgement(NamedTuple):
    """How one check ended."""

    failures: list[Failure]
    streamed: tuple[str, ...] = ()
    """The parts of the level that it rests on, and that are not loaded at the start."""
    approved: tuple[Path, ...] = ()
    """The pictures that it has written."""


def runner_for(simulation: Simulation, paint: Painter, pictures: Path) -> Runner:
    """Returns a Runner for a simulation's checks that passes over the causes of findings that its scene accepts.

    `pictures` is the folder of the approved pictures. Raises InputError if the accepted findings cannot be read.
    """
    return Runner(simulation, paint, pictures, accepted_causes(simulation.scene))


def _as_a_clause(message: str) -> str:
    """Returns the first sentence of a message, with a small first letter and no full stop."""
    sentence = message.partition(". ")[0].removesuffix(".")
    return sentence[:1].lower() + sentence[1:]


class Judge:
    """Runs one scene's checks, and fails those that pass only thanks to edits that the Unreal level lacks."""

    def __init__(
        self,
        reading: SceneReading,
        paint: Painter,
        pictures: Path,
        *,
        simulation: Simulation | None = None,
        with_edits: bool = False,
        illustrate: Illustrate = no_illustrations,
        heartbeat: Callable[[], None] = lambda: None,
    ) -> None:
        """Prepares to play checks on `simulation`, which must be of the reading's scene, or else on a new one.

        With `with_edits`, a check need only pass on the edited level. `pictures` is the folder of the approved
        pictures. `heartbeat` is called often, and stops the work by raising.
        """
        self._reading = reading
        runner = runner_for(simulation or Simulation(reading.scene), paint, pictures)
        self._runner = replace(runner, illustrate=illustrate)
        self._edits = () if with_edits else tuple(str(edit) for edit in edits_of(reading))
        """The edits, in words, that a check must also pass without."""
        self._heartbeat = heartbeat

    @cached_property
    def _unedited(self) -> Simulation:
        return Simulation(without_edits(self._reading).scene)

    def _run_on(self, simulation: Simulation, check: Check, *, approve: bool = False) -> Judgement:
        runner = replace(self._runner, simulation=simulation, approved=[], streamed=set())
        with simulation.listening(lambda _: self._heartbeat()):
            failures = runner.run(check, approve=approve)
        return Judgement(failures, tuple(sorted(runner.streamed)), tuple(runner.approved))

    def _failure_without_edits(self, check: Check) -> Failure | None:
        """Reads and runs a check on the unedited level, and returns its first failure, or None if it passes."""
        scene = self._unedited.scene
        steps = []
        for index, node in enumerate(check.step_nodes):
            try:
                steps.append(read_step(node.reporting_to([]), scene))
            except InputError as error:  # It names something that an edit adds.
                fault = _as_a_clause(error.diagnostic.message)
                return Failure(index, node.place, (fault,), "", scene.player.pose)
        failures = self._run_on(self._unedited, replace(check, steps=tuple(steps))).failures
        return failures[0] if failures else None

    def run(self, check: Check, *, approve: bool = False) -> Judgement:
        """Runs a check with the scene's edits, and if it passes, again without them. Raises InputError.

        With `approve`, the screenshots of the first run become the approved pictures.
        """
        judgement = self._run_on(self._runner.simulation, check, approve=approve)
        if judgement.failures or not self._edits:
            return judgement
        failure = self._failure_without_edits(check)
        if failure is None:
            return judgement
        edits = first_few(self._edits, _MOST_EDITS_NAMED, "; ")
        faults = (
            f"It passes only with edits that are not in the level: {edits}.",
            *(f"Without them, {fault}" for fault in failure.faults),
        )
        return judgement._replace(failures=[replace(failure, faults=faults, edits=self._edits)])
