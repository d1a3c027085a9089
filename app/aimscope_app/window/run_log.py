"""The log of one run of `aimscope-gui`, which has no console to tell its faults to."""

import faulthandler
import logging
import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import platformdirs

LOG = logging.getLogger("aimscope")
"""Until `start_log`, its errors go to standard error alone."""
_LOGS_KEPT = 10


def _open_log(folder: Path) -> logging.FileHandler:
    """Deletes the oldest logs in a folder, and opens a new one there. Raises OSError."""
    folder.mkdir(parents=True, exist_ok=True)
    newest_first = sorted(folder.glob("window-*.log"), reverse=True)
    for old in newest_first[_LOGS_KEPT - 1 :]:
        with suppress(OSError):  # Another window may still be writing it.
            old.unlink()
    name = f"window-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log"
    return logging.FileHandler(folder / name, encoding="utf-8", errors="backslashreplace")


def start_log() -> Path | None:
    """Opens a log file for errors, Python's warnings and the stack at a crash, and returns its path.

    Returns None if no folder can be written.
    """
    for folder in (platformdirs.user_log_path("aimscope", appauthor=False), Path(tempfile.gettempdir(), "aimscope")):
        with suppress(OSError):
            file = _open_log(folder)
            console = [logging.StreamHandler()] if sys.stderr else []
            logging.basicConfig(format="%(message)s", handlers=[file, *console])
            logging.captureWarnings(True)
            if file.stream:
                faulthandler.enable(file.stream)
            return Path(file.baseFilename)
    return None


def where_it_is(log: Path | None) -> str:
    """Returns a paragraph that says where the log is, to end a message with. It is empty if there is no log."""
    return f"\n\nThe log of this run is {log}" if log else ""
