"""The application's tests run between the core's, which must not notice."""

import subprocess
import sys

from builders import ROOT

WITH_A_WINDOW = """
import gc

def test_it(app):
    app.menu("analyse.audit")
    assert not gc.isenabled()
"""
AFTERWARDS = """
import gc, os, threading
from PySide6.QtWidgets import QApplication
from aimscope_app.model.jobs import THREAD_NAME

DISPLAY = os.environ.get("DISPLAY")

def test_it():
    assert (gc.isenabled(), os.environ.get("DISPLAY")) == (True, DISPLAY)
    assert [thread for thread in threading.enumerate() if thread.name == THREAD_NAME] == []
    assert QApplication.allWidgets() == []
"""


def test_a_module_with_a_busy_window_leaves_nothing_behind(write_scene):
    modules = write_scene(WITH_A_WINDOW, "test_first.py"), write_scene(AFTERWARDS, "test_second.py")
    write_scene('pytest_plugins = ["window_fixtures"]', "conftest.py")
    command = [sys.executable, "-m", "pytest", "-o", "qt_api=pyside6", "-p", "no:cacheprovider", *modules]
    ended = subprocess.run(command, capture_output=True, text=True, cwd=ROOT / "tests")  # So that it finds the plugin.
    assert ended.returncode == 0, ended.stdout + ended.stderr
