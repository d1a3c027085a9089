"""What the user should know when a folder that Aimscope keeps things in cannot be written."""

import os
import sys
from pathlib import Path

from aimscope.geometry.jit import CACHE


def _can_write(folder: Path) -> bool:
    """By trying, since permission bits say little on Windows."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe = folder / f"probe-{os.getpid()}"
        probe.touch()
        probe.unlink()
    except OSError:
        return False
    return True


def _way_forward(variable: str) -> str:
    return "Get write access to it" + (f", or set {variable} to another folder." if sys.platform == "linux" else ".")


def folder_warnings(settings_file: Path) -> list[str]:
    """A warning for each of Aimscope's own folders that cannot be written."""
    warnings, cache = [], CACHE
    if not _can_write(settings_file.parent) or (
        os.access(settings_file, os.F_OK) and not os.access(settings_file, os.W_OK)
    ):
        warnings.append(
            f"{settings_file} cannot be written, so the layout and settings will not be remembered, and unsaved edits"
            f" may not survive a crash. {_way_forward('XDG_CONFIG_HOME')}"
        )
    if not _can_write(cache):
        warnings.append(
            f"{cache} cannot be written, so each start may have to compile the resolver again."
            f" {_way_forward('XDG_CACHE_HOME')}"
        )
    return warnings
