"""What a recording holds after an hour in the apartment, against the same recording when its ten minutes first fill."""

import gc
import math
import tracemalloc

from aimscope.checks.steps import Press, Release
from aimscope.checks.timeline.recording import Recording, camera_step
from aimscope.editing.opening import load_scene
from aimscope.game.gameplay.clock import to_ticks
from aimscope.game.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Pose


def megabytes_after(recording: Recording, minutes: int) -> float:
    """Flies on until the recording reaches `minutes`, pressing E every 10 s, and returns the traced MB."""
    for tick in range(recording.last_tick, to_ticks(60 * minutes)):
        recording.tick()
        recording.apply(
            camera_step(Pose((240.0, -190 + 60 * math.sin(tick / 97), 161.0), (-35.0, 30 * math.sin(tick / 41), 0.0)))
        )
        if tick % to_ticks(10) == 0:
            recording.apply(Press())
            recording.apply(Release())
    gc.collect()
    return tracemalloc.get_traced_memory()[0] / 1e6


def main() -> None:
    """Prints the memory of a recording after an hour, against that after 12 minutes."""
    simulation = Simulation(load_scene("apartment"))
    simulation.refresh()
    tracemalloc.start()
    recording = Recording(simulation)
    full, hour = (megabytes_after(recording, minutes) for minutes in (12, 60))
    print(f"recording: {hour:.1f} MB after an hour, {full:.1f} MB after 12 minutes, ratio {hour / full:.2f}")


if __name__ == "__main__":
    main()
