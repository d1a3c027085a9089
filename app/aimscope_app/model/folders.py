"""What the user should know when a folder that Aimscope keeps things in cannot be written."""

import os
import sys
from pathlib import Path

from aimscope.sources import CACHE


def _can_write(folder: Path) -> bool:
    """Makes the folder, and returns whether a file can be made in it. Permission bits say little on Windows."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe = folder / f"probe-{os.getpid()}"
        probe.touch()
        probe.unlink()
    except OSError:
        return False
    return True


def _way_forward(variable: str) -> str:
    if sys.platform == "linux":
        return f"Get write access to it, or set {variable} to another folder."
    return "Get write access to it."


def folder_warnings(settings_file: Path) -> list[str]:
    """Returns a warning if the settings cannot be written, and one if the cache of compiled code cannot."""
    warnings = []
    is_read_only = os.access(settings_file, os.F_OK) and not os.access(settings_file, os.W_OK)
    if not _can_write(settings_file.parent) or is_read_only:
        warnings.append(
            f"{settings_file} cannot be written, so the layout and settings will not be remembered, and unsaved edits"
            f" may not survive a crash. {_way_forward('XDG_CONFIG_HOME')}"
        )
    if not _can_write(CACHE):
        warnings.append(
            f"{CACHE} cannot be written, so each start may have to compile the resolver again."
            f" {_way_forward('XDG_CACHE_HOME')}"
        )
    return warnings
