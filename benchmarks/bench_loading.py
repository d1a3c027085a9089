"""From a scene's file to its first answer: at ten times the size, and against the release before scene deltas."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import NamedTuple

from measuring import best_seconds, in_a_new_process, peak_megabytes, report

ROUNDS = 3
EARLIER_RELEASE = "504a1b5"


class Cost(NamedTuple):
    seconds: float
    peak_mb: float
    """Of the whole process."""
    added_mb: float
    """Above the peak with a small scene loaded, which has paid for the imports and the compiled code."""


def cost_here(path: Path) -> Cost:
    """Through the public API alone, which every release has."""
    from aimscope.api import open_scene

    open_scene("dresser").resolve()
    before, held = peak_megabytes(), []
    [seconds] = best_seconds(lambda: held.append(open_scene(path)) or held[0].resolve(), rounds=1)
    return Cost(seconds, peak_megabytes(), peak_megabytes() - before)


def best_costs(*runs: tuple[Path, dict[str, str]]) -> list[Cost]:
    """Each is a scene, and the variables of its process. They take turns, so that a busy moment hits all alike."""
    rounds = [[Cost(*in_a_new_process(__file__, path, **variables)) for path, variables in runs] for _ in range(ROUNDS)]
    return [min(costs) for costs in zip(*rounds, strict=True)]


def earlier_release(folder: Path) -> dict[str, str] | None:
    """The variables under which a process imports it. None where there is no git history."""
    try:
        archive = subprocess.check_output(["git", "archive", EARLIER_RELEASE], cwd=Path(__file__).parents[1])
    except (OSError, subprocess.CalledProcessError):
        return None
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return {"PYTHONPATH": os.pathsep.join(str(folder / each) for each in ("core", "app"))}


def main(folder: Path) -> None:
    # Not at the top: they import this release, and the file also runs under the earlier one.
    from furnished import furnished_level
    from levels import SIZES, level, write_level

    small, large = best_costs(*((write_level(size, folder), {}) for size in SIZES[-2:]))
    title = f"loading {SIZES[-1]:,} boxes"
    report(
        title, f"{large.seconds:.2f} s", f"{small.seconds:.2f} s for a tenth", large.seconds / small.seconds, at_most=12
    )
    if large.peak_mb:
        memory = f"{large.added_mb:.0f} MB", f"{small.added_mb:.0f} MB for a tenth"
        report("the memory that this adds", *memory, large.added_mb / small.added_mb, at_most=12)
    if (earlier := earlier_release(folder / "earlier")) is None:
        print(f"Commit {EARLIER_RELEASE} is not here, so loading is not compared with it.")
        return
    for what, make in (("boxes", level), ("furnished primitives", furnished_level)):
        path = write_level(SIZES[-1], folder, make)
        ours, theirs = (each.seconds for each in best_costs((path, {}), (path, earlier)))
        against = f"{theirs:.2f} s at commit {EARLIER_RELEASE}"
        report(f"loading {SIZES[-1]:,} {what}", f"{ours:.2f} s", against, ours / theirs, at_most=0.5)


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(cost_here(Path(sys.argv[1]))))
    else:
        with tempfile.TemporaryDirectory() as temporary:
            main(Path(temporary))
