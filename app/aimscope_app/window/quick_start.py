"""Ends the window's quick start: loads the machine code once a scene is on show, and says what is being compiled."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer

from aimscope.geometry.jit.background import BackgroundCompiler
from aimscope.geometry.jit.start import loading_machine_code, stop_interpreting
from aimscope.progress import Progress
from aimscope_app.model.jobs import Job
from aimscope_app.model.loader import load_machine_code
from aimscope_app.model.session import Session

_FIRST_FRAMES_MS = 400
_LOOK_AGAIN_MS = 1000


class QuickStart(QObject):
    """Has machine code take over from the interpreter. It calls `say` with how far compiling is, and last with ""."""

    def __init__(self, session: Session, compiler: BackgroundCompiler, say: Callable[[str], None]) -> None:
        super().__init__(session)
        self._compiler = compiler
        self._say = say
        self._job = Job(self)
        self._timer = QTimer(self, interval=_LOOK_AGAIN_MS)
        self._timer.timeout.connect(self._tell_progress)
        if compiler.is_busy():
            self._timer.start()
        session.opened.connect(self._load_soon, Qt.ConnectionType.SingleShotConnection)

    def _load_soon(self) -> None:
        QTimer.singleShot(_FIRST_FRAMES_MS, self, lambda: self._job.start(self._load))

    def _load(self, progress: Progress) -> None:
        """Loads all that a frame needs, and once the rest is compiled too, ends the interpreting."""
        with loading_machine_code():
            load_machine_code()
        while self._compiler.is_busy():
            progress(0.0)
            time.sleep(_LOOK_AGAIN_MS / 1000)
        stop_interpreting()

    def _tell_progress(self) -> None:
        if not self._compiler.is_busy():
            self._timer.stop()
            self._say("")
            return
        done, count = self._compiler.progress()
        self._say(f"Compiling for this computer, once: {done} of {count}. Large levels and the audit wait for that.")
