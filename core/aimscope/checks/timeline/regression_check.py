"""Regression checks for a tuned setting: the setting goes into the scene, and the check follows the scene."""

from dataclasses import replace
from typing import Any, NamedTuple

from aimscope.checks.expectations import first_mismatch
from aimscope.checks.read_checks import read_checks
from aimscope.checks.steps import Screenshot
from aimscope.checks.timeline.recording import Recording
from aimscope.checks.timeline.to_check import check_from
from aimscope.files.nodes import Node
from aimscope.game.gameplay.simulation import Simulation
from aimscope.progress import Progress, no_progress
from aimscope.scene.settings import RULES, TODAY, Changes, Settings


class RegressionCheck(NamedTuple):
    """A check as a scene file has it, and the settings that the scene must take on for it to pass."""

    check: dict[str, Any]
    settings: Changes
    fails_without: bool
    """Whether it was seen to fail without those settings."""


def _adoptable(flown: Settings) -> Changes:
    """Returns the settings that a scene may take on: every tunable, and the rules that are today's.

    An old rule is no fix, so a check that shows one sets it itself.
    """
    usual = {**TODAY, "picker": flown.today["picker"]}
    return {name: value for name, value in flown.values.items() if name not in RULES or value == usual[name]}


def tuned_settings(flown: Settings, scene: Settings) -> Changes:
    """Returns the changes that would give the scene the settings of a flight, leaving out any old rule."""
    return {name: value for name, value in _adoptable(flown).items() if value != scene.values[name]}


def passes(check: dict[str, Any], simulation: Simulation) -> bool:
    """Restarts the simulation, plays a check given as JSON, and returns whether its expectations hold.

    Its pictures are not taken.
    """
    simulation.restart()
    steps = read_checks(replace(simulation.scene, checks=Node([check], "")))[0].steps
    return first_mismatch(steps, simulation) is None


def regression_check_from(
    recording: Recording,
    first: int,
    last: int,
    name: str,
    picture: Screenshot | None = None,
    progress: Progress = no_progress,
) -> RegressionCheck:
    """Returns a check for ticks `first` to `last` of a flight, and the tuned settings that the scene needs for it.

    The flight is replayed throughout under the tunables that it had at `last`. The check does not set them, so it
    follows the scene. The recording's simulation is left at an arbitrary moment.
    """
    untuned = recording.simulation
    recording.seek(last)
    flown = untuned.state.settings
    scene = untuned.scene
    settings = tuned_settings(flown, scene.settings)
    recording = recording.copy()
    recording.simulation = Simulation(replace(scene, settings=scene.settings.changed(settings)), untuned)
    if first < last:
        tunables = {key: value for key, value in flown.values.items() if key not in RULES}
        for flown_again in recording.rerun(tunables):
            recording = flown_again
            progress(0.0)
    check = check_from(recording, first, last, name, picture, progress)
    return RegressionCheck(check, settings, fails_without=bool(settings) and not passes(check, untuned))
