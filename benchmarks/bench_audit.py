"""The audit's time and memory at ten times the size. Each size runs in a process of its own."""

import json
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from levels import SIZES, write_level
from measuring import peak_megabytes, report


def measure(path: str) -> None:
    from aimscope.analysis.audit.run import audit
    from aimscope.file_formats import load_scene

    warm_up = load_scene("faults")
    audit(warm_up, warm_up.settings)
    before, scene, seconds = peak_megabytes(), load_scene(path), []
    while sum(seconds) < 3:
        started = time.perf_counter()
        result = audit(scene, scene.settings)
        seconds.append(time.perf_counter() - started)
    print(json.dumps([min(seconds), peak_megabytes() - before, peak_megabytes(), len(result.targets)]))


def main() -> None:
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
    measure(sys.argv[1]) if sys.argv[1:] else main()
