"""The audit's time and memory at ten times the size or the doors. Each size runs in a process of its own."""

import json
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from levels import SIZES, level_of_doors, write_level
from measuring import peak_megabytes, report

_DOORS = (50, 500)


def measure(path: str) -> None:
    """Audits a scene, and prints JSON: the best seconds, the MB added, the peak MB and the count of targets."""
    from aimscope.analysis.audit.run import audit
    from aimscope.editing.opening import load_scene

    warm_up = load_scene("faults")
    audit(warm_up, warm_up.settings)
    before = peak_megabytes()
    scene = load_scene(path)
    seconds = []
    while sum(seconds) < 3:
        started = time.perf_counter()
        result = audit(scene, scene.settings)
        seconds.append(time.perf_counter() - started)
    print(json.dumps([min(seconds), peak_megabytes() - before, peak_megabytes(), len(result.targets)]))


def report_doors() -> None:
    """Reports the audit's time for a level of cupboards, against one with a tenth of the doors."""
    with tempfile.TemporaryDirectory() as folder:
        commands = ([sys.executable, __file__, write_level(doors, Path(folder), level_of_doors)] for doors in _DOORS)
        few, many = (json.loads(subprocess.check_output(command))[0] for command in commands)
    title = f"the audit of {_DOORS[1]} doors, each with an item behind it"
    report(title, f"{many:.1f} s", f"{few:.2f} s for a tenth", many / few, at_most=12)


def main() -> None:
    """Reports the audit's time and memory for each size of level, against the size before."""
    with tempfile.TemporaryDirectory() as folder:
        commands = ([sys.executable, __file__, write_level(size, Path(folder))] for size in SIZES)
        rows = [json.loads(subprocess.check_output(command)) for command in commands]
    for size, (smaller, larger) in zip(SIZES[1:], pairwise(rows), strict=True):
        title, tenth = f"the audit of {size:,} primitives", f"at {size // 10:,}"
        report(
            f"{title}, {larger[3]:,} actors to try",
            f"{larger[0]:.1f} s",
            f"{smaller[0]:.2f} s {tenth}",
            larger[0] / smaller[0],
            at_most=12,
        )
        report(
            f"{title}, the whole process",
            f"{larger[2]:.0f} MB",
            f"{smaller[2]:.0f} MB {tenth}",
            larger[2] / smaller[2],
            at_most=12,
        )
    report(
        "the same, less an idle process",
        f"{rows[2][1]:.0f} MB",
        f"{rows[1][1]:.0f} MB at 10,000",
        rows[2][1] / max(rows[1][1], 1),
        at_most=12,
    )
    report("the same against 1 GB", f"{rows[2][2]:.0f} MB", "1,000 MB", rows[2][2] / 1000, at_most=1)


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(sys.argv[1])
    else:
        main()
        report_doors()
