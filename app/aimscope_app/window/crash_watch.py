"""A small second process that speaks up if the window's own ends without a word, as in a driver's crash.

It waits on a pipe. The window writes to that when it ends on purpose, and the system closes it in any case.
"""

import faulthandler
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from aimscope_app.window.run_log import where_it_is

_TITLE = "Aimscope has stopped"
_ERROR_ICON_IN_FRONT = 0x10010
_BEGINNINGS_OF_A_CAUSE = ("Fatal Python error", "Windows fatal exception", "Fatal:")
_LONGEST_CAUSE = 300


@contextmanager
def crash_watch(log: Path | None) -> Iterator[None]:
    """Starts a process that tells the user if this one ends before the `with` block has come to its end."""
    try:
        watcher = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(log or "")],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError:  # The window is worth having without it.
        yield
        return
    assert watcher.stdin
    if sys.platform != "win32":  # Being asked to end is no crash. This writes to the pipe, and then ends as usual.
        faulthandler.register(signal.SIGTERM, watcher.stdin, all_threads=False, chain=True)
    yield
    with suppress(OSError):
        watcher.stdin.write(b".")


def crash_message(log: Path | None) -> str:
    """Returns what to tell the user after a crash: the last cause that the log names, and what to do."""
    lines: list[str] = []
    if log:
        with suppress(OSError):
            lines = log.read_text("utf-8", "replace").splitlines()
    causes = [line for line in lines if line.startswith(_BEGINNINGS_OF_A_CAUSE)]
    cause = (
        causes[-1][:_LONGEST_CAUSE] if causes else "It gave no cause, so it may have run out of memory or been ended."
    )
    return (
        f"Aimscope ended unexpectedly.\n\n{cause}\n\nStart it again, and it will offer any unsaved edits back."
        f" If this recurs, update the graphics driver, and report it with the log.{where_it_is(log)}"
    )


def _tell(message: str) -> None:
    """Shows the message in a box, and waits until that is closed."""
    if sys.platform == "win32":  # Without Qt, which may be what is broken.
        import ctypes

        ctypes.windll.user32.MessageBoxW(None, message, _TITLE, _ERROR_ICON_IN_FRONT)
    else:
        from PySide6.QtWidgets import QApplication

        from aimscope_app.window.notice import show_notice

        QApplication(["Aimscope"])
        show_notice(_TITLE, message)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # A terminal sends it to both processes.
    if not sys.stdin.buffer.read(1):
        _tell(crash_message(Path(sys.argv[1]) if sys.argv[1] else None))
