"""From a scene's file to its Simulation: the time and the memory at ten times the size, and one edit."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from levels import SIZES, write_level
from measuring import best_seconds, peak_megabytes, report

from aimscope.editing.values import with_value
from aimscope.gameplay.simulation import Simulation
from aimscope.reading.nodes import Node
from aimscope.scene.io.read_scene import read_scene
from aimscope.sources import load_scene

ROUNDS = 3


class Cost(NamedTuple):
    seconds: float
    peak_mb: float
    """Of the whole process."""
    added_mb: float
    """Above the peak with a small scene loaded, which has paid for the imports and the compiled code."""


def cost_here(path: Path) -> Cost:
    Simulation(load_scene("dresser"))
    before, held = peak_megabytes(), []
    [seconds] = best_seconds(lambda: held.append(Simulation(load_scene(path))), rounds=1)
    return Cost(seconds, peak_megabytes(), peak_megabytes() - before)


def costs_in_fresh_processes(paths: list[Path]) -> list[Cost]:
    """The sizes take turns, so that a busy moment of the machine hits all alike."""
    rounds = [
        [Cost(*json.loads(subprocess.check_output([sys.executable, __file__, path]))) for path in paths]
        for _ in range(ROUNDS)
    ]
    return [min(costs) for costs in zip(*rounds, strict=True)]


def report_an_edit(path: Path, size: int) -> None:
    value = json.loads(path.read_text())
    earlier, edited = read_scene(Node(value, "level"), path), with_value(value, ("actors", 0, "location"), [1, 2, 3])
    again, reload_files = best_seconds(
        lambda: read_scene(Node(edited, "level"), path, earlier), lambda: read_scene(Node(edited, "level"), path)
    )
    report(
        f"reading {size:,} primitives after an edit",
        f"{again * 1e3:.0f} ms",
        f"{reload_files * 1e3:.0f} ms afresh",
        again / reload_files,
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = [write_level(size, Path(folder)) for size in SIZES]
        costs = costs_in_fresh_processes(paths)
        for size, small, large in zip(SIZES[1:], costs, costs[1:], strict=False):
            times = (f"{large.seconds:.2f} s", f"{small.seconds:.3f} s for a tenth", large.seconds / small.seconds)
            report(f"loading {size:,} primitives", *times, at_most=12)
        small, large = costs[-2:]
        if large.peak_mb:
            memory = (
                f"{large.added_mb:.0f} MB",
                f"{small.added_mb:.0f} MB for a tenth",
                large.added_mb / small.added_mb,
            )
            report(f"memory added by {SIZES[-1]:,} primitives", *memory, at_most=12)
            report("the whole process with them", f"{large.peak_mb:.0f} MB", "1 GB", large.peak_mb / 1000, at_most=1)
        report_an_edit(paths[1], SIZES[1])


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(cost_here(Path(sys.argv[1]))))
    else:
        main()
