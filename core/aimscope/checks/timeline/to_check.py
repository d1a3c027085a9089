"""Turns a range of a recording into the shortest check that is found to do the same.

Every shortening is tried on the simulation, so the check that comes out has been seen to pass.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from aimscope.checks.expectations import mismatches
from aimscope.checks.steps import ChangeSettings, Expect, Move, Screenshot, Step, Wait
from aimscope.checks.timeline.recording import KEPT_TICKS, Recording
from aimscope.checks.timeline.transcript import Entry, RequireState, TickRange, transcribe
from aimscope.files.diagnostics import input_error
from aimscope.game.gameplay.clock import to_ticks
from aimscope.game.gameplay.decision import Decision
from aimscope.game.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Stance, Vec3
from aimscope.progress import Progress, no_progress
from aimscope.scene.pose_override import PoseOverride

_RUN_UPS_TICKS = (None, to_ticks(5), 2 * KEPT_TICKS)
"""How much of the flight before the range a check replays, in the order tried: none, five seconds, and all."""
_TIME_TO_SETTLE = Wait(to_ticks(2))
_MOST_RESOLVES_SPENT_SHORTENING = 5000


def _rounded(entries: list[Entry], decimals: int) -> list[Entry]:
    """Returns the entries with every camera step's coordinates and angles rounded."""

    def short(values: Vec3 | None) -> Vec3 | None:
        if values is None:
            return None
        return round(values[0], decimals), round(values[1], decimals), round(values[2], decimals)

    rounded = []
    for step, optional in entries:
        if isinstance(step, Move):
            aim = step.aim
            step = replace(
                step, aim=PoseOverride(short(aim.location), short(aim.rotation), short(aim.look_at), aim.stance)
            )
        rounded.append(Entry(step, optional))
    return rounded


def _with_lead_in(step: Expect, runs_before: tuple[str, ...], flickers_before: int) -> Expect:
    """Adds the lead-in's runs and flickers to an expectation. A transcript counts from the range, a check from 0."""
    if "executed" in step.expected:
        step = Expect({**step.expected, "executed": [*runs_before, *step.expected["executed"]]})
    if "flickers" in step.expected:
        step = Expect({"flickers": flickers_before + step.expected["flickers"]})
    return step


class _Trials:
    """A simulation on which shorter lists of steps are tried."""

    def __init__(self, simulation: Simulation, progress: Progress) -> None:
        self._simulation = simulation
        self._progress = progress
        self._resolves = 0

    def _count(self, event: object) -> None:
        if isinstance(event, Decision):
            self._resolves += 1
        self._progress(min(self._resolves / _MOST_RESOLVES_SPENT_SHORTENING, 1.0))

    def play(self, entries: list[Entry]) -> list[Step] | None:
        """Plays the entries from tick 0. Returns the steps to write, or None if they do not do what the flight did."""
        simulation = self._simulation
        steps: list[Step] = []
        in_lead_in = True
        runs_before: tuple[str, ...] = ()
        flickers_before = 0
        simulation.restart()
        with simulation.listening(self._count):
            for step, _ in entries:
                step.run(simulation)
                if isinstance(step, RequireState):
                    if in_lead_in:
                        in_lead_in = False
                        runs_before = simulation.state.executed
                        flickers_before = simulation.state.flickers
                    if step != RequireState.as_in(simulation, step.actors):
                        return None
                    continue
                if isinstance(step, Expect):
                    step = _with_lead_in(step, runs_before, flickers_before)
                    if mismatches(step.expected, simulation):
                        return None
                steps.append(step)
        return steps

    def _better(self, entries: list[Entry], trial: list[Entry]) -> list[Entry]:
        """Returns `trial` if it is no longer than `entries` and still plays right, and otherwise `entries`."""
        if self._resolves >= _MOST_RESOLVES_SPENT_SHORTENING or len(trial) > len(entries):
            return entries
        return entries if self.play(trial) is None else trial

    def shorten(self, entries: list[Entry]) -> list[Entry]:
        """Returns the entries without the optional ones that prove needless, and with long waits cut.

        It tries to drop them all at once, and then in halves, quarters and so on, within a budget of resolves.
        """
        entries = self._better(entries, [entry for entry in entries if not entry.optional])
        size = len(entries)
        while size > 1:
            size = (size + 1) // 2
            for start in reversed(range(0, len(entries), size)):
                chunk = entries[start : start + size]
                required = [entry for entry in chunk if not entry.optional]
                if len(required) < len(chunk):
                    entries = self._better(entries, entries[:start] + required + entries[start + size :])
        for index, (step, _) in enumerate(entries):
            if isinstance(step, Wait) and step.ticks > _TIME_TO_SETTLE.ticks:
                entries = self._better(entries, [*entries[:index], Entry(_TIME_TO_SETTLE), *entries[index + 1 :]])
        return entries


def _joined(steps: list[Step]) -> list[Step]:
    """Returns the steps with neighbours of one kind joined, and without those that do nothing."""
    joined: list[Step] = []
    for step in steps:
        if step in (Wait(0), ChangeSettings({})):
            continue
        match joined[-1:], step:
            case [Wait(before)], Wait(ticks):
                joined[-1] = Wait(before + ticks)
            case [ChangeSettings(changes)], ChangeSettings(later):
                joined[-1] = ChangeSettings({**changes, **later})
            case [Expect(expected)], Expect(more):
                joined[-1] = Expect({**expected, **more})
            case [Move(refresh=False)], Move():
                joined[-1] = step
            case _:
                joined.append(step)
    return joined


def _without_repeats(steps: list[Step], stance: Stance) -> Iterator[Step]:
    """Yields the steps, with each camera step cut down to what it changes. The player starts in `stance`."""
    placed = PoseOverride(stance=stance)
    for step in steps:
        if not isinstance(step, Move):
            yield step
            continue
        aim = step.aim
        keeps_stance = aim.stance in (None, placed.stance)
        changed = PoseOverride(
            # Without its location, a new stance would move the camera.
            location=None if keeps_stance and aim.location == placed.location else aim.location,
            rotation=None if aim.rotation == placed.rotation else aim.rotation,
            look_at=None if aim.look_at == placed.look_at else aim.look_at,
            stance=None if keeps_stance else aim.stance,
        )
        placed = aim._replace(stance=aim.stance or placed.stance)
        if step.refresh or changed != PoseOverride():
            yield Move(changed, step.refresh)


def _shortest_steps(recording: Recording, ticks: TickRange, progress: Progress) -> list[Step]:
    """Shortens the first transcript that plays right, trying the roughest first. Raises InputError if none does."""
    simulation = recording.simulation
    for run_up_ticks in _RUN_UPS_TICKS:
        transcript = transcribe(recording, ticks, run_up_ticks)
        for entries in (_rounded(transcript, 1), _rounded(transcript, 3), transcript):
            if _Trials(simulation, progress).play(entries) is not None:
                trials = _Trials(simulation, progress)
                return trials.play(trials.shorten(entries)) or []
    raise input_error("No check was found that plays this stretch the same way again. Start the range earlier.")


def check_from(
    recording: Recording,
    first: int,
    last: int,
    name: str,
    picture: Screenshot | None = None,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Returns a short check, as a scene file's JSON, that does what a recording did from tick `first` to `last`.

    With `first == last` it checks the one view. A `picture` becomes its last step. The simulation is left as it was.
    Raises InputError if no check plays the range the same way.
    """
    simulation = recording.simulation
    with simulation.restored_afterwards():
        played = _shortest_steps(recording, TickRange(first, last, for_a_picture=picture is not None), progress)
    steps = list(_without_repeats(_joined(played), simulation.scene.player.pose.stance))
    if picture:
        steps.append(picture)
    return {"name": name, "steps": [written for step in steps for written in step.written()]}
