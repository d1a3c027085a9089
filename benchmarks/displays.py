"""A display for the benchmarks that open windows."""

import os
import subprocess

from aimscope_app.render.platform import has_display, match_opengl_to_qt


def ensure_display() -> None:
    """Starts a private X server if there is no display, and matches OpenGL to Qt.

    Call it before Qt is imported. The server ends by itself, soon after its last client.
    """
    if not has_display():
        reading, writing = os.pipe()
        options = ["-screen", "0", "1600x1000x24", "-terminate", "10", "-nolisten", "tcp"]
        quiet = subprocess.DEVNULL
        subprocess.Popen(["Xvfb", "-displayfd", str(writing), *options], pass_fds=[writing], stdout=quiet, stderr=quiet)
        os.close(writing)
        with os.fdopen(reading) as pipe:
            os.environ["DISPLAY"] = f":{pipe.readline().strip()}"
    match_opengl_to_qt()
