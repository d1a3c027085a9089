"""Starts the window. Qt and OpenGL are imported only once the platform is settled."""

import gc
import signal
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from aimscope.bundled import DEFAULT_SCENE, bundled_scenes
from aimscope.reading.control_characters import escaped, escaped_error
from aimscope.reading.diagnostics import input_error
from aimscope.reading.gc_pause import gc_paused
from aimscope_app.render.platform import has_display, match_opengl_to_qt
from aimscope_app.window.crash_watch import crash_watch
from aimscope_app.window.preload import preload
from aimscope_app.window.run_log import LOG, start_log, where_it_is

if TYPE_CHECKING:
    from aimscope_app.window.main_window import MainWindow

SWITCH_INTERVAL_S = 0.0002
"""Each OpenGL call must win the interpreter back from a loading thread, and a frame makes hundreds."""


def _stand_apart_from_python() -> None:
    """Or the Windows taskbar shows Python's icon, and groups the window with other Python programs."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("Aimscope.Aimscope")


def _refuse(message: str, log: Path | None, details: str = "") -> int:
    from aimscope_app.window.notice import show_notice

    LOG.error("%s\n%s", message, details)
    show_notice("Aimscope cannot start", message + where_it_is(log), details)
    return 2


def _log_what_qt_says() -> None:
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler

    qInstallMessageHandler(lambda kind, _, text: LOG.warning("%s%s", "Fatal: " * (kind == QtMsgType.QtFatalMsg), text))


def _report_to_the_console(window: "MainWindow") -> None:
    """Prints the first scene's warnings. If it cannot be read, the program ends as any other command would."""
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QApplication

    def print_warnings() -> None:
        for warning in window.session.world.scene.warnings:
            print(escaped(warning), file=sys.stderr)

    def fail(message: str) -> None:
        if not window.session.is_open:
            print(escaped_error(message), file=sys.stderr)
            window.close()
            QApplication.exit(2)

    window.session.opened.connect(print_warnings, Qt.ConnectionType.SingleShotConnection)
    window.documents.failed.connect(fail, Qt.ConnectionType.QueuedConnection)


def launch(source: Path | str, *, from_a_console: bool = False, log: Path | None = None) -> int:
    """Shows the window, and then reads the scene. Gives the exit status."""
    match_opengl_to_qt()
    _stand_apart_from_python()
    gc.disable()  # The window runs it from here on.
    preload()
    from PySide6.QtGui import QOpenGLContext
    from PySide6.QtWidgets import QApplication

    from aimscope_app.render.context import NO_OPENGL, is_usable, request_core_context
    from aimscope_app.window.excepthook import ExceptHook, describe

    if log:
        _log_what_qt_says()
    request_core_context()
    application = QApplication(["Aimscope"])
    try:
        from aimscope_app.model.preferences import Preferences
        from aimscope_app.window.theme import DEFAULT_THEME, THEME_KEY, THEMES, apply_theme

        preferences = Preferences()
        apply_theme(preferences.choice(THEME_KEY, THEMES, DEFAULT_THEME))
        if not is_usable(QOpenGLContext.globalShareContext()):
            return _refuse(NO_OPENGL, log)
        from aimscope_app.window.main_window import MainWindow

        window = MainWindow(preferences)
    except Exception as error:  # There may be no console to show it.
        return _refuse("Aimscope could not start. Install it again, or report the details below.", log, describe(error))

    faults = ExceptHook(window)
    faults.met.connect(window.show_fault)
    faults.watch()
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    if from_a_console:
        _report_to_the_console(window)
    window.show()
    window.documents.open(source)
    window.documents.offer_recovery()
    return application.exec()


def launch_from_a_console(argument: str = DEFAULT_SCENE) -> int:
    """Runs the window on a scene, and gives the exit status.

    Raises InputError, before any window opens, if there is no such file or no display.
    """
    with gc_paused():
        from aimscope.file_formats import is_unreal, scene_text

    if has_display() and is_unreal(Path(argument)):
        return launch(Path(argument))
    origin = scene_text(argument)
    if not has_display():
        origin.scene()  # What is wrong with the scene matters more.
        raise input_error(f'There is no display to open a window on. Try "aimscope resolve {argument}".')
    return launch(str(origin.path), from_a_console=True)


def main() -> None:
    """`aimscope-gui [SCENE]`, which opens no console on Windows and so reports everything in the window."""
    argument, log = sys.argv[1] if len(sys.argv) > 1 else DEFAULT_SCENE, start_log()
    try:
        with crash_watch(log) if has_display() else nullcontext():
            status = launch(argument if argument in bundled_scenes() else Path(argument), log=log)
    except Exception as error:
        LOG.exception("Fatal: %s", error)
        status = 2
    sys.exit(status)
