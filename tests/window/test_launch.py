"""The program as it is started from a console."""

import ctypes
import os
import signal
import subprocess
import sys
from unittest.mock import MagicMock

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QMenuBar, QMessageBox, QTreeView

from aimscope import __version__
from aimscope_app.render.text import font_family
from aimscope_app.viewport import pointer
from aimscope_app.window.crash_watch import crash_message
from aimscope_app.window.excepthook import describe
from builders import scene, target

# Tells whether the window was on show when the scene began to be read, and closes it once the scene is open.
WATCHED = """
import sys
from aimscope_app.cli.main import main
from aimscope_app.window import launch

def watch():
    from PySide6.QtCore import QSettings, QTimer
    from aimscope_app.window.documents import Documents

    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[2])
    open_scene = Documents.open

    def watched(self, source):
        window = self.parent()
        print(window.isVisible(), window.model.session.is_open, "pyqtgraph" in sys.modules)
        window.model.session.opened.connect(lambda: QTimer.singleShot(0, window.close))
        open_scene(self, source)

    Documents.open = watched

launch.import_without_features = watch
main(sys.argv[1:2])
"""


def started(path, folder):
    environment = os.environ | {"XDG_CONFIG_HOME": str(folder)}
    command = [sys.executable, "-c", WATCHED, path, folder]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, env=environment)


def test_the_window_is_up_before_the_scene_is_read_and_warnings_reach_the_console(qapp, write_scene, tmp_path):
    ended = started(write_scene(scene(target("Box", [100, 0, 0]), colour="red")), tmp_path)
    assert (ended.returncode, ended.stdout.split()) == (0, ["True", "False", "False"])
    assert '"colour"' in ended.stderr


def test_a_scene_that_cannot_be_read_ends_the_program_with_its_error(qapp, write_scene, tmp_path):
    ended = started(write_scene('{"format": 1,\n"actors": [}'), tmp_path)
    assert (ended.returncode, ".scene.json:2" in ended.stderr, "Traceback" in ended.stderr) == (2, True, False)


def visible(title):
    found = subprocess.run(["xdotool", "search", "--onlyvisible", "--name", title], capture_output=True, text=True)
    return found.stdout.split()


@pytest.fixture
def start_gui(qapp, qtbot, tmp_path):
    """`aimscope-gui`, with folders of its own. Gives its process, once a window of that title shows."""
    if sys.platform != "linux":
        pytest.skip("it finds windows with xdotool")

    def start(title, **variables):
        own = {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CONFIG", "STATE")}
        command = [sys.executable, "-c", "from aimscope_app.window.launch import main; main()"]
        process = subprocess.Popen(command, env=os.environ | own | variables)
        qtbot.waitUntil(lambda: bool(visible(title)), timeout=120_000)
        return process, next(tmp_path.rglob("window-*.log"))

    return start


def dismiss(title):
    subprocess.run(["xdotool", "windowfocus", "--sync", visible(title)[0], "key", "Return"], check=True)


def test_after_a_crash_it_says_what_happened_and_where_the_log_is(start_gui, qtbot):
    process, log = start_gui("^dresser")
    process.send_signal(signal.SIGSEGV)
    qtbot.waitUntil(lambda: bool(visible("Aimscope has stopped")), timeout=60_000)
    dismiss("Aimscope has stopped")
    assert ("Segmentation fault" in (message := crash_message(log)), str(log) in message) == (True, True)
    qtbot.waitUntil(lambda: not visible("Aimscope has stopped"), timeout=60_000)
    process.wait(60)


def test_without_opengl_it_says_so_and_that_is_no_crash(start_gui):
    process, log = start_gui("Aimscope cannot start", MESA_GL_VERSION_OVERRIDE="2.1", LIBGL_ALWAYS_SOFTWARE="1")
    dismiss("Aimscope cannot start")
    assert (process.wait(60), "OpenGL 4.1" in log.read_text("utf-8")) == (2, True)


def test_on_macos_the_pointer_is_moved_without_posting_an_event(monkeypatch):
    monkeypatch.setattr(ctypes, "CDLL", library := MagicMock())
    monkeypatch.setattr(pointer, "QCursor", None)
    pointer.warp(QPoint(3, 4), "darwin")
    (place,) = library().CGWarpMouseCursorPosition.call_args.args
    assert (place.x, place.y) == (3, 4)


def test_menus_and_lists_keep_the_windows_font_and_qt_knows_its_name(qapp):
    for kind in (QMenuBar, QTreeView):
        qapp.setFont(QFont("Courier"), kind.__name__)  # As Windows does.
        (widget := kind()).ensurePolished()
        qapp.setFont(qapp.font())
        assert widget.font().family() == font_family()
    assert qapp.applicationName() == "aimscope"


def test_the_version_is_in_sight_and_in_the_report_of_a_fault(app, monkeypatch):
    name, told = f"Aimscope {__version__}", []
    corner = app.window.menuBar().cornerWidget()
    assert (app.window.windowTitle(), corner.text()) == (f"dresser.scene.json[*] - {name}", name)
    monkeypatch.setattr(QMessageBox, "about", lambda *arguments: told.append(arguments[2]))
    app.menu("help.about")
    assert told[0].startswith(f"{name}\n")
    assert f"\n{name}, Python " in describe(ValueError("A fault."))
