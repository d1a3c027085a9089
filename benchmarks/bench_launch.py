"""From the start of the process to the first painted frame, against an empty pyqtgraph window."""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median

from displays import ensure_display
from measuring import report

ROUNDS = 5

# Each side says when a frame with its content has been put on the screen, and ends at once.
DONE = """
import os
def done():
    print("painted", flush=True)
    os._exit(0)
"""
EMPTY = """
import pyqtgraph
from pyqtgraph.opengl import GLViewWidget
application = pyqtgraph.mkQApp()
view = GLViewWidget()
view.frameSwapped.connect(done)
view.resize(1540, 920)
view.show()
application.exec()
"""
AIMSCOPE = """
import sys
from aimscope_app.window import launch
without_features = launch.import_without_features
def also_watch():  # Only now, so that Qt is imported when it would be anyway.
    without_features()
    from PySide6.QtCore import QSettings
    from PySide6.QtWidgets import QApplication
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
    run = QApplication.exec
    def watch(*_):
        views = [widget for widget in QApplication.allWidgets() if hasattr(widget, "frames_drawn")]
        views[0].frameSwapped.connect(lambda: print("shown", flush=True))
        views[0].frameSwapped.connect(lambda: all(view.frames_drawn for view in views) and done())
        return run()
    QApplication.exec = watch
launch.import_without_features = also_watch
from aimscope_app.cli.main import main
main([])
"""


def seconds_to_paint(program: str, settings: str) -> list[float]:
    """Runs Python source in a new process, and returns the seconds until its window is up and until it has painted."""
    # An installed program has its bytecode.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    command, started = [sys.executable, "-c", DONE + program, settings], time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        moments = {}
        for line in process.stdout:
            moments.setdefault(line.strip(), time.perf_counter() - started)
    if "painted" not in moments:
        sys.exit("The window ended without a frame.")
    return [moments.get("shown", moments["painted"]), moments["painted"]]


def main() -> None:
    """Reports the launch of Aimscope against that of an empty pyqtgraph window."""
    ensure_display()
    with tempfile.TemporaryDirectory() as settings:
        seconds_to_paint(AIMSCOPE, settings)
        rounds = [seconds_to_paint(EMPTY, settings) + seconds_to_paint(AIMSCOPE, settings) for _ in range(ROUNDS)]
    _, empty, window, dresser = map(median, zip(*rounds, strict=True))
    against = f"{empty:.2f} s, an empty `GLViewWidget`"
    report("launch to the window, warm", f"{window:.2f} s", against, window / empty, at_most=1.2)
    report("launch to the dresser in both views", f"{dresser:.2f} s", "the same", dresser / empty, at_most=2)


if __name__ == "__main__":
    main()
