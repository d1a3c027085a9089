"""Finds the smallest hysteresis under which a flight does not flicker."""

from typing import NamedTuple

from aimscope.progress import Progress, no_progress
from aimscope.scene.settings import TUNABLES
from aimscope.timeline.recording import Recording

HYSTERESIS = "FocusSwitchHysteresis"
_HUNDREDTHS = round(TUNABLES[HYSTERESIS].high * 100)


class Calming(NamedTuple):
    """A hysteresis, and the flickers that are left under it, of which the largest one leaves no fewer."""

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


def _flickers(recording: Recording, hysteresis: float, enough: float, progress: Progress, share: float) -> int:
    """It stops counting once there are more than `enough`."""
    recording.rewind(recording.first_tick)
    before = recording.simulation.state.flickers
    for _ in recording.rerun({HYSTERESIS: hysteresis}):
        progress(share)
        if recording.simulation.state.flickers - before > enough:
            break
    return recording.simulation.state.flickers - before


def calm(recording: Recording, progress: Progress = no_progress) -> Calming:
    """Flies the flight again under each hundredth in turn, since more hysteresis does not always flicker less."""
    with recording.simulation.borrowed():
        fewest = _flickers(recording, _HUNDREDTHS / 100, float("inf"), progress, 0.0)
        for hundredths in range(_HUNDREDTHS):
            if (left := _flickers(recording, hundredths / 100, fewest, progress, hundredths / _HUNDREDTHS)) <= fewest:
                return Calming(hundredths / 100, left)
    return Calming(_HUNDREDTHS / 100, fewest)
