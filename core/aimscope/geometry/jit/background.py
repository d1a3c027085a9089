"""Other processes that compile whatever the cache lacks, while this one goes on."""

import os
import subprocess
import sys
from contextlib import suppress

from aimscope.geometry.jit.folders import cache_folder, has_machine_code
from aimscope.sources import CACHE

_MILESTONES = {
    "aiming": (
        ("game.targeting.ranking", "resolve_in_full"),
        ("game.targeting.sweeps", "sweep_rows"),
        ("game.targeting.aims", "find_aims"),
        ("analysis.audit.survey", "survey"),
        ("analysis.props.rays", "cast_rays"),
    ),
    "walking": (
        ("game.pawn.movement", "stride"),
        ("game.pawn.movement", "fly"),
        ("game.pawn.flood", "flood_tile"),
        ("game.routes.grading", "grade_places"),
        ("game.routes.places", "find_footholds"),
    ),
}
"""For each half of `analysis/jit_warmup.py`, the module and the name of each function that takes long to compile."""


def _compiled(half: str) -> list[bool]:
    return [has_machine_code(cache_folder(module), name) for module, name in _MILESTONES[half]]


def _start(half: str) -> "subprocess.Popen[bytes]":
    """Starts a process that compiles one half. It ends once that is done, or once its standard input closes."""
    command = [sys.executable, "-P", "-m", "aimscope.analysis.jit_warmup", half]
    silent = subprocess.DEVNULL
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.BELOW_NORMAL_PRIORITY_CLASS
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=silent, stderr=silent, creationflags=flags)
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=silent, stderr=silent)


class BackgroundCompiler:
    """Starts a process for each half that the cache lacks. With a cache that cannot be written it starts none."""

    def __init__(self) -> None:
        self._processes: list[subprocess.Popen[bytes]] = []
        lacking = [half for half in _MILESTONES if not all(_compiled(half))]
        with suppress(OSError):  # Then this process compiles what it needs.
            if lacking and os.access(CACHE, os.W_OK):
                self._processes.extend(map(_start, lacking))

    def is_busy(self) -> bool:
        """Tells whether any process is still compiling."""
        return any(process.poll() is None for process in self._processes)

    def progress(self) -> tuple[int, int]:
        """Returns how many of the large functions have been compiled, and how many there are."""
        done = [is_done for half in _MILESTONES for is_done in _compiled(half)]
        return sum(done), len(done)

    def stop(self) -> None:
        """Ends the processes, and waits for that. What they have compiled stays in the cache, each file whole."""
        for process in self._processes:
            with process:
                process.kill()
