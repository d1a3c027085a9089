"""What every benchmark shares: timing, and the line that it prints."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median


def _seconds_of_rounds(works: tuple[Callable[[], object], ...], rounds: int) -> list[list[float]]:
    """Returns each work's seconds in each round. They take turns, so that a busy moment hits all alike."""
    seconds: list[list[float]] = [[] for _ in works]
    for _ in range(rounds):
        for index, work in enumerate(works):
            started = time.perf_counter()
            work()
            seconds[index].append(time.perf_counter() - started)
    return seconds


def best_seconds(*works: Callable[[], object], rounds: int = 5) -> list[float]:
    """Runs each work `rounds` times, and returns the seconds of each one's fastest round."""
    return list(map(min, _seconds_of_rounds(works, rounds)))


def median_seconds(*works: Callable[[], object], rounds: int = 5) -> list[float]:
    """Runs each work `rounds` times, and returns the median of each one's seconds."""
    return list(map(median, _seconds_of_rounds(works, rounds)))


def report(measure: str, ours: str, against: str, ratio: float, *, at_least: float = 0, at_most: float = 0) -> None:
    """Prints a Markdown row for docs/performance.md, with the ratio's goal and whether it was missed."""
    goal = ""
    if at_least:
        goal = f"at least {at_least:.3g}"
    elif at_most:
        goal = f"at most {at_most:.3g}"
    if ratio < at_least or 0 < at_most < ratio:
        goal += ", missed"
    print(f"| {measure} | {ours} | {against} | {ratio:.3g} | {goal} |", flush=True)


def in_a_new_process(script: str, *arguments: object, **variables: str) -> list:
    """Runs a Python script with extra environment variables, and returns the JSON on its last line of output."""
    command = [sys.executable, "-X", "faulthandler", script, *map(str, arguments)]
    return json.loads(subprocess.check_output(command, env=os.environ | variables).splitlines()[-1])


def peak_megabytes() -> float:
    """Returns this process's peak resident memory in MB, or 0 on Windows, where the standard library cannot tell."""
    if sys.platform == "win32":
        return 0.0
    if sys.platform == "linux":  # There, getrusage starts from the peak of the parent process.
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
