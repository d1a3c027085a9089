"""Starts the window. Qt and OpenGL are imported only once the platform is settled."""

import signal
import sys
import traceback
from types import TracebackType
from typing import TYPE_CHECKING

from aimscope.bundled import DEFAULT_SCENE
from aimscope_app.render.platform import match_opengl_to_qt

if TYPE_CHECKING:
    from aimscope_app.model.loading import SceneSource


def launch(source: "SceneSource") -> int:
    match_opengl_to_qt()
    from PySide6.QtGui import QOpenGLContext
    from PySide6.QtWidgets import QApplication, QMessageBox

    from aimscope_app.model.preferences import Preferences
    from aimscope_app.render.context import NO_OPENGL, is_usable, request_core_context
    from aimscope_app.window.theme import apply_theme

    request_core_context()
    application = QApplication(["Aimscope"])
    apply_theme(application)
    if not is_usable(QOpenGLContext.globalShareContext()):
        print(NO_OPENGL, file=sys.stderr)
        QMessageBox.critical(None, "Aimscope", NO_OPENGL)
        return 2

    from aimscope_app.window.main_window import MainWindow

    window = MainWindow(Preferences())

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        details = "".join(traceback.format_exception(kind, error, trace))
        print(details, file=sys.stderr)
        window.workspace.banner.tell(
            "error", f"Aimscope met a fault of its own: {error!r}. Please report it.\n{details}"
        )

    sys.excepthook = report
    # Each OpenGL call must win the interpreter back from a loading thread, and a frame makes hundreds.
    sys.setswitchinterval(0.0002)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    window.documents.open(source)
    window.show()
    window.documents.offer_recovery()
    return application.exec()


def main() -> None:
    """`aimscope-gui [SCENE]`, which opens no console on Windows and so reports everything in the window."""
    sys.exit(launch(sys.argv[1] if len(sys.argv) > 1 else DEFAULT_SCENE))
