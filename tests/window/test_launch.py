"""The program as it is started from a console."""

import os
import subprocess
import sys

from builders import scene, target

# Tells whether the window was on show when the scene began to be read, and closes it once the scene is open.
WATCHED = """
import sys
from aimscope_app.cli.main import main
from aimscope_app.window import launch

def preload():
    from PySide6.QtCore import QSettings, QTimer
    from aimscope_app.window.documents import Documents

    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[2])
    open_scene = Documents.open

    def watched(self, source):
        window = self.parent()
        print(window.isVisible(), window.session.is_open, "pyqtgraph" in sys.modules)
        window.session.opened.connect(lambda: QTimer.singleShot(0, window.close))
        open_scene(self, source)

    Documents.open = watched

launch.preload = preload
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
