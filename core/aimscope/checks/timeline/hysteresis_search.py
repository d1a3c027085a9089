"""Finds the smallest hysteresis under which a flight does not flicker."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from aimscope.checks.timeline.recording import Recording
from aimscope.progress import Progress, no_progress
from aimscope.scene.settings import TUNABLES

HYSTERESIS = "FocusSwitchHysteresis"
_MOST_HUNDREDTHS = round(TUNABLES[HYSTERESIS].high * 100)


class HysteresisResult(NamedTuple):
    """The hysteresis that the search found, and the flickers left under it. The largest leaves no fewer."""

    hysteresis: float
    flickers_left: int

    def __str__(self) -> str:
        if not self.flickers_left:
            return f"{self.hysteresis:g} is the smallest hysteresis that calms this flight."
        left = "1 flicker" if self.flickers_left == 1 else f"{self.flickers_left} flickers"
        return (
            f"No hysteresis calms this flight: {self.hysteresis:g} leaves {left}, and the largest no fewer."
            " Nothing is kept across buckets, past a gate or within one actor."
        )


def _count_flickers(recording: Recording, hysteresis: float, most: float, on_tick: Callable[[], object]) -> int:
    """Replays the flight under a hysteresis and counts its flickers. It stops once there are more than `most`."""
    recording.rewind(recording.first_tick)
    before = recording.simulation.state.flickers
    for _ in recording.rerun({HYSTERESIS: hysteresis}):
        on_tick()
        if recording.simulation.state.flickers - before > most:
            break
    return recording.simulation.state.flickers - before


def find_hysteresis(recording: Recording, progress: Progress = no_progress) -> HysteresisResult:
    """Returns the smallest hysteresis, in hundredths, that leaves the flight no more flickers than the largest does.

    It replays the flight under each in turn, since more hysteresis does not always flicker less. The simulation is
    left as it was.
    """
    largest = _MOST_HUNDREDTHS / 100
    with recording.simulation.restored_afterwards():
        fewest = _count_flickers(recording, largest, math.inf, partial(progress, 0.0))
        for hundredths in range(_MOST_HUNDREDTHS):
            hysteresis = hundredths / 100
            left = _count_flickers(recording, hysteresis, fewest, partial(progress, hundredths / _MOST_HUNDREDTHS))
            if left <= fewest:
                return HysteresisResult(hysteresis, left)
    return HysteresisResult(largest, fewest)
