"""The real window, on a private X server where there is one to start."""

import os
import shutil
import subprocess
import sys

import pytest
from PySide6.QtCore import QSettings

from aimscope_app.render.platform import match_opengl_to_qt

if sys.platform == "linux":
    os.environ["QT_QPA_PLATFORM"] = "xcb"
match_opengl_to_qt()


@pytest.fixture(scope="session")
def display():
    if sys.platform != "linux":
        return
    if not shutil.which("Xvfb"):
        pytest.fail("The window's tests need Xvfb. `python dev.py test` installs it on Debian and Ubuntu.")
    reading, writing = os.pipe()
    # It ends by itself when its last client does. Ending it sooner would take this process with it.
    command = ["Xvfb", "-displayfd", str(writing), "-screen", "0", "1600x1000x24", "-terminate", "-nolisten", "tcp"]
    subprocess.Popen(command, pass_fds=[writing], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        os.environ["DISPLAY"] = f":{pipe.readline().strip()}"


@pytest.fixture(scope="session")
def qapp(display):
    from PySide6.QtWidgets import QApplication

    from aimscope_app.render.context import request_core_context
    from aimscope_app.window.theme import apply_theme

    request_core_context()
    application = QApplication(["Aimscope"])
    application.setQuitOnLastWindowClosed(False)
    apply_theme()
    return application


@pytest.fixture
def launch(qtbot, tmp_path):
    """Opens a window. Those of one test share their settings, which no other test sees."""
    from aimscope_app.model.preferences import Preferences
    from aimscope_app.window.main_window import MainWindow
    from driver import Driver

    def open_window(scene="dresser"):
        window = MainWindow(Preferences(QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)))
        qtbot.addWidget(
            window, before_close_func=lambda closing: setattr(closing.documents, "may_discard", lambda: True)
        )
        with qtbot.waitActive(window, timeout=20_000):
            window.show()
            window.activateWindow()
        return Driver(window, qtbot).open(scene)

    return open_window


@pytest.fixture
def app(launch):
    return launch()
