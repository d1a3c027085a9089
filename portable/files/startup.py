"""The download's `sitecustomize`, which Python runs as it starts."""

import os
import sys

sys.dont_write_bytecode = True
# A child process is started with this, and the launchers would take its arguments for a scene.
sys.executable = f"{sys.prefix}{os.sep}python.exe"
if _local := os.environ.get("LOCALAPPDATA"):
    sys.path.append(f"{_local}{os.sep}aimscope{os.sep}oodle")  # Where add-oodle.cmd puts it.
