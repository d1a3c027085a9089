"""From a scene's file to its first answer, at ten times the size."""

import json
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from levels import SIZES, write_level
from measuring import in_a_new_process, peak_megabytes, report

from aimscope.api import open_scene

ROUNDS = 3


class Cost(NamedTuple):
    """The time and the memory that loading one scene takes."""

    seconds: float
    peak_mb: float
    """Of the whole process."""
    added_mb: float
    """Above the peak with a small scene loaded, which has paid for the imports and the compiled code."""


def cost_here(path: Path) -> Cost:
    """Opens a scene and resolves its first view in this process, and returns what that cost."""
    open_scene("dresser").resolve()
    before = peak_megabytes()
    started = time.perf_counter()
    scene = open_scene(path)  # Held in a variable, so that freeing it is not timed.
    scene.resolve()
    seconds = time.perf_counter() - started
    return Cost(seconds, peak_megabytes(), peak_megabytes() - before)


def best_costs(*paths: Path) -> list[Cost]:
    """Returns each scene's fastest load in a new process. They take turns, so that a busy moment hits all alike."""
    rounds = [[Cost(*in_a_new_process(__file__, path)) for path in paths] for _ in range(ROUNDS)]
    return [min(costs) for costs in zip(*rounds, strict=True)]


def main(folder: Path) -> None:
    """Reports the time and the memory to load the largest level, against a tenth of it."""
    small, large = best_costs(*(write_level(size, folder) for size in SIZES[-2:]))
    title = f"loading {SIZES[-1]:,} boxes"
    report(
        title, f"{large.seconds:.2f} s", f"{small.seconds:.2f} s for a tenth", large.seconds / small.seconds, at_most=12
    )
    if large.peak_mb:
        memory = f"{large.added_mb:.0f} MB", f"{small.added_mb:.0f} MB for a tenth"
        report("the memory that this adds", *memory, large.added_mb / small.added_mb, at_most=12)


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(cost_here(Path(sys.argv[1]))))
    else:
        with tempfile.TemporaryDirectory() as temporary:
            main(Path(temporary))
