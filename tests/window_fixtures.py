"""The fixtures of the application's tests: the real window, on a private X server where there is one to start.

conftest.py loads this as a plugin. The core's tests run between these, so each module must leave nothing behind.
"""

import gc
import os
import shutil
import subprocess
import sys
import threading
import time
from functools import cache

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings

from aimscope_app.render.platform import match_opengl_to_qt

LONGEST_WAIT_MS = 300_000
"""The first opening may have to compile."""

# For the whole run, since PyOpenGL chooses its platform when a test module is imported.
if sys.platform == "linux":
    os.environ["QT_QPA_PLATFORM"] = "xcb"
match_opengl_to_qt()


@pytest.fixture(scope="session")
def display_variables():
    """Starts a private X server on Linux, and gives the environment variables that lead to it."""
    if sys.platform != "linux":
        return {}
    if not shutil.which("Xvfb"):
        pytest.fail("The window's tests need Xvfb. `python dev.py test` installs it on Debian and Ubuntu.")
    reading, writing = os.pipe()
    # It ends by itself when its last client does. Ending it sooner would take this process with it.
    command = ["Xvfb", "-displayfd", str(writing), "-screen", "0", "1600x1000x24", "-terminate", "-nolisten", "tcp"]
    subprocess.Popen(command, pass_fds=[writing], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        return {"DISPLAY": f":{pipe.readline().strip()}"}


@cache
def _application():
    """Qt allows one in a process, so it outlives the tests. With no window and no timer, it does nothing."""
    from PySide6.QtWidgets import QApplication

    from aimscope_app.render.context import request_core_context

    request_core_context()
    application = QApplication(["Aimscope"])
    application.setQuitOnLastWindowClosed(False)
    return application


def _wait_for_workers():
    """A cancelled job runs on until it next tells its progress, and may need the UI thread to get there."""
    from aimscope_app.model.jobs import THREAD_NAME

    deadline = time.monotonic() + LONGEST_WAIT_MS / 1000
    for thread in threading.enumerate():
        while thread.name == THREAD_NAME and thread.is_alive():
            assert time.monotonic() < deadline, "A job has outlived its tests."
            QCoreApplication.processEvents()
            thread.join(0.01)


@pytest.fixture(scope="module")
def qapp(display_variables):
    """Takes the place of pytest-qt's. Afterwards the environment and the cycle collector are as they were."""
    from aimscope_app.window.theme import apply_theme

    was_collecting = gc.isenabled()
    gc.disable()  # As at launch: a worker thread that freed a Qt object could crash.
    try:
        with pytest.MonkeyPatch.context() as environment:
            for name, value in display_variables.items():
                environment.setenv(name, value)
            application = _application()
            apply_theme()
            yield application
            _wait_for_workers()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            gc.collect()  # Here, before some later test's thread does.
    finally:
        if was_collecting:
            gc.enable()


@pytest.fixture
def launch(qtbot, tmp_path):
    """Opens a window. Those of one test share their settings, which no other test sees."""
    from aimscope_app.model.preferences import Preferences
    from aimscope_app.window.main_window import MainWindow
    from driver import Driver

    def open_window(scene="dresser"):
        window = MainWindow(Preferences(QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)))
        # However busy the machine is, an edit is then done when its command returns. A test of slow work lowers it.
        window.model.operations.patience_s = 600
        qtbot.addWidget(window, before_close_func=MainWindow.shut_down)
        with qtbot.waitActive(window, timeout=20_000):
            window.show()
            window.activateWindow()
        return Driver(window, qtbot).open(scene)

    return open_window


@pytest.fixture
def app(launch):
    return launch()


@pytest.fixture
def answer_save_dialog(monkeypatch):
    from PySide6.QtWidgets import QFileDialog

    return lambda path: monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))


class Gate:
    """Holds worker threads until the test releases them, so that a race needs no sleep."""

    def __init__(self, qtbot):
        self._qtbot, self._is_open, self._threads = qtbot, threading.Event(), []

    def pass_through(self):
        self._threads.append(threading.current_thread())
        self._is_open.wait()

    def wait_until_reached(self):
        self._qtbot.waitUntil(lambda: bool(self._threads), timeout=LONGEST_WAIT_MS)

    def release(self):
        self._is_open.set()

    def finish(self):
        """Releases the workers that it holds, waits for their end, and delivers what they posted to the UI thread."""
        self.wait_until_reached()
        self.release()
        for thread in self._threads:
            thread.join()
        QCoreApplication.processEvents()


@pytest.fixture
def hold(qtbot, monkeypatch):
    """Gives a Gate. With a module and a name, each call of that function passes the gate after it has done its work."""
    gates = []

    def make(module=None, name=None):
        gate = Gate(qtbot)
        gates.append(gate)
        if module:
            function = getattr(module, name)

            def held(*arguments):
                try:
                    return function(*arguments)
                finally:
                    gate.pass_through()

            monkeypatch.setattr(module, name, held)
        return gate

    yield make
    for gate in gates:
        gate.release()
