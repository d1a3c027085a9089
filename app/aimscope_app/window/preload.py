"""The slow parts of starting that need no Qt. They go first: once PySide is in, it reads every new module's source."""

import importlib
import threading
from contextlib import suppress
from pathlib import Path

_PATIENCE_S = 1.0
"""Enough to load compiled code. If it has to be compiled first, the window comes up meanwhile."""


def _load_compiled_code() -> None:
    with suppress(Exception):  # Opening a scene meets the same fault, and reports it.
        from aimscope.editing.new_scenes import new_scene
        from aimscope.gameplay.simulation import Simulation

        Simulation(new_scene(Path()).scene()).refresh()


def preload() -> None:
    with suppress(Exception):  # So does building the window.
        for module in ("aimscope.editing.new_scenes", "aimscope.checks.old_bugs", "aimscope.gameplay.simulation"):
            importlib.import_module(module)
        loading = threading.Thread(target=_load_compiled_code, daemon=True)
        loading.start()
        importlib.import_module("OpenGL.GL")
        loading.join(_PATIENCE_S)
