"""Checks that guard a tuned setting: the setting goes into the scene, and the check follows the scene."""

from dataclasses import replace
from typing import Any, NamedTuple

from aimscope.checks.expectations import first_mismatch
from aimscope.checks.read_checks import read_checks
from aimscope.checks.steps import Screenshot
from aimscope.gameplay.simulation import Simulation
from aimscope.progress import Progress, no_progress
from aimscope.reading.nodes import Node
from aimscope.scene.settings import RULES, TODAY, Changes, Settings
from aimscope.timeline.recording import Recording
from aimscope.timeline.to_check import check_from


class Guard(NamedTuple):
    """A check as a scene file has it, and the settings that the scene must take on for it to pass."""

    check: dict[str, Any]
    settings: Changes
    fails_without: bool
    """Whether it was seen to fail without those settings."""


def _followed(flown: Settings) -> Changes:
    """An old rule is no fix, so a check that shows one sets it itself."""
    return {name: value for name, value in flown.values.items() if name not in RULES or value == TODAY[name]}


def tuned(flown: Settings, scene: Settings) -> Changes:
    """What a scene would take on from the settings that were flown under."""
    return {name: value for name, value in _followed(flown).items() if value != scene.values[name]}


def passes(check: dict[str, Any], simulation: Simulation) -> bool:
    """Whether a written check's expectations hold. Its pictures are not taken."""
    simulation.restart()
    steps = read_checks(replace(simulation.scene, checks=Node([check], "")))[0].steps
    return first_mismatch(steps, simulation) is None


def guard_from(
    recording: Recording,
    first: int,
    last: int,
    name: str,
    picture: Screenshot | None = None,
    progress: Progress = no_progress,
) -> Guard:
    """As `check_from`, but flown throughout under the tunables of its last moment. It uses up the simulation."""
    as_it_is = recording.simulation
    recording.seek(last)
    flown, scene = as_it_is.state.settings, as_it_is.scene
    settings, recording = tuned(flown, scene.settings), recording.copy()
    recording.simulation = Simulation(replace(scene, settings=scene.settings.changed(settings)), as_it_is)
    if first < last:
        throughout = {key: value for key, value in flown.values.items() if key not in RULES}
        for flown_again in recording.rerun(throughout):
            recording = flown_again
            progress(0.0)
    check = check_from(recording, first, last, name, picture, progress)
    return Guard(check, settings, bool(settings) and not passes(check, as_it_is))
