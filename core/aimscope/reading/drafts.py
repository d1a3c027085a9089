"""The temporary files that a save goes through, and the removal of those that a killed save left behind."""

import os
import platform
import re
import time
import uuid
import zlib
from contextlib import suppress
from pathlib import Path

_NAME = re.compile(r"\.aimscope-(?:(?P<machine>[0-9a-f]{8})-(?P<process>\d{1,9})-)?[0-9a-f]+\.tmp")
_LONGEST_SAVE_S = 600


def _machine() -> str:
    return f"{zlib.crc32(os.fsencode(platform.node())):08x}"


def new_draft(folder: Path) -> Path:
    """A name that no file has, and that tells which process writes it."""
    return folder / f".aimscope-{_machine()}-{os.getpid()}-{uuid.uuid4().hex[:8]}.tmp"


def _has_ended(process: int) -> bool:
    if os.name != "posix":  # On Windows, signal 0 is a Ctrl+C.
        return False
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def remove_abandoned_drafts(folder: Path) -> None:
    """Those of a process that has ended, and any that is older than a save can take."""
    with suppress(OSError):
        for name in filter(None, map(_NAME.fullmatch, os.listdir(folder))):  # noqa: PTH208 (no Path for each entry)
            with suppress(OSError):
                draft, is_ours = folder / name[0], name["machine"] == _machine()
                if time.time() - draft.lstat().st_mtime > _LONGEST_SAVE_S or (
                    is_ours and _has_ended(int(name["process"]))
                ):
                    draft.unlink()
