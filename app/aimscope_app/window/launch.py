"""Starts the window. Qt and OpenGL are imported only once the platform is settled."""

import builtins
import gc
import signal
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from aimscope.bundled import DEFAULT_SCENE, bundled_scenes
from aimscope.files.diagnostics import escaped, escaped_error, input_error
from aimscope.files.gc_pause import gc_paused
from aimscope.geometry.jit.background import BackgroundCompiler
from aimscope.geometry.jit.start import quick_start
from aimscope_app.render.platform import has_display, match_opengl_to_qt
from aimscope_app.window.crash_watch import crash_watch
from aimscope_app.window.run_log import LOG, start_log, where_it_is

if TYPE_CHECKING:
    from aimscope_app.window.main_window import MainWindow

SWITCH_INTERVAL_S = 0.0002
"""Each OpenGL call must win the interpreter back from a loading thread, and a frame makes hundreds."""
_FAILURE = 2
"""The exit status, as of any other command."""


def import_without_features() -> None:
    """Takes back PySide's import hook. It reads each new module's source to look for `__feature__`, which none has."""
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)


def _stand_apart_from_python() -> None:
    """Gives the process its own id on Windows, whose taskbar would otherwise show it as Python."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("Aimscope.Aimscope")


def _refuse(message: str, log: Path | None, details: str = "") -> int:
    """Logs and shows why the window cannot start, and returns the exit status."""
    from aimscope_app.window.notice import show_notice

    LOG.error("%s\n%s", message, details)
    show_notice("Aimscope cannot start", message + where_it_is(log), details)
    return _FAILURE


def _log_what_qt_says() -> None:
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler

    def log(kind: QtMsgType, _context: object, text: str) -> None:
        LOG.warning("%s%s", "Fatal: " if kind == QtMsgType.QtFatalMsg else "", text)

    qInstallMessageHandler(log)


def _report_to_the_console(window: "MainWindow") -> None:
    """Prints the first scene's warnings. If it cannot be read, the program ends as any other command would."""
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QApplication

    def print_warnings() -> None:
        for warning in window.model.session.world.scene.warnings:
            print(escaped(warning), file=sys.stderr)

    def fail(message: str) -> None:
        if not window.model.session.is_open:
            print(escaped_error(message), file=sys.stderr)
            window.close()
            QApplication.exit(_FAILURE)

    window.model.session.opened.connect(print_warnings, Qt.ConnectionType.SingleShotConnection)
    window.documents.failed.connect(fail, Qt.ConnectionType.QueuedConnection)


def launch(source: Path | str | None, *, from_a_console: bool = False, log: Path | None = None) -> int:
    """Shows the window, then opens `source` in it, and returns the exit status once it has closed.

    With no source it opens the project that was last looked at, or else the example. With `from_a_console`,
    the first scene's warnings are printed, and its error ends the program.
    """
    compiler = BackgroundCompiler()
    try:
        with quick_start(compiler.is_busy):
            return _run_the_window(source, compiler, from_a_console, log)
    finally:
        compiler.stop()


def _run_the_window(
    source: Path | str | None, compiler: BackgroundCompiler, from_a_console: bool, log: Path | None
) -> int:
    """Does all of `launch` but for the compiling."""
    match_opengl_to_qt()
    _stand_apart_from_python()
    gc.disable()  # The window runs it from here on.
    from PySide6.QtGui import QOpenGLContext
    from PySide6.QtWidgets import QApplication

    import_without_features()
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
        from aimscope_app.window.quick_start import QuickStart

        window = MainWindow(preferences)
        QuickStart(window.model.session, compiler, window.status.show_background_note)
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
    window.documents.open(source or preferences.last_project() or DEFAULT_SCENE)
    window.documents.offer_recovery()
    return application.exec()


def launch_from_a_console(argument: str | None = None) -> int:
    """Runs the window on a scene, and returns the exit status.

    Raises InputError, before any window opens, if there is no such file or no display.
    """
    with gc_paused():
        from aimscope.editing.opening import is_unreal, scene_text

    if has_display() and argument is None:
        return launch(None)
    argument = argument or DEFAULT_SCENE
    if has_display() and is_unreal(Path(argument)):
        return launch(Path(argument))
    origin = scene_text(argument)
    if not has_display():
        origin.load()  # What is wrong with the scene matters more.
        raise input_error(f'There is no display to open a window on. Try "aimscope resolve {argument}".')
    return launch(str(origin.path), from_a_console=True)


def main() -> None:
    """Runs `aimscope-gui [SCENE]`, which opens no console on Windows and so reports everything in the window."""
    argument = sys.argv[1] if len(sys.argv) > 1 else None
    log = start_log()
    try:
        with crash_watch(log) if has_display() else nullcontext():
            status = launch(Path(argument) if argument and argument not in bundled_scenes() else argument, log=log)
    except Exception as error:
        LOG.exception("Fatal: %s", error)
        status = _FAILURE
    sys.exit(status)
