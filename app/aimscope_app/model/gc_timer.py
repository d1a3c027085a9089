"""Runs Python's cycle collector from the UI thread alone.

Left to itself it runs on whichever thread allocates, where freeing a Qt object can crash, and it walks a large level
over and over while that is being built.
"""

import gc

from PySide6.QtCore import QObject, QTimer

from aimscope_app.model.session import Session

_EVERY_MS = 500
_YOUNG_OBJECTS = 5000
_TOO_MANY_TO_WALK = 100_000
"""So many new objects at once are a level being read, which is no garbage."""
_DEBT_OF_A_SCENE, _DEBT_OF_A_PASS, _MOST_DEBT = 4000, 100, 30_000
"""A closed scene hangs in cycles until a full pass. It counts for this and its primitives."""


class GcTimer(QObject):
    """Runs the cycle collector on the UI thread, in place of Python's own schedule."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._debt = self._open_primitives = 0
        self._timer = QTimer(self, interval=_EVERY_MS)
        self._timer.timeout.connect(self._collect)
        self._timer.start()
        self._world: object = None
        session.scene_shown.connect(self._note_scene)
        gc.disable()

    def _note_scene(self) -> None:
        if self._world is not self._session.world:
            self._debt += _DEBT_OF_A_SCENE + self._open_primitives
        self._world = self._session.world
        self._open_primitives = len(self._session.world.primitives)

    def _collect(self) -> None:
        if self._debt > _MOST_DEBT:
            self._debt = 0
            gc.collect()
        elif gc.get_count()[0] > _TOO_MANY_TO_WALK:
            self._debt += _DEBT_OF_A_PASS
            gc.freeze()
            gc.unfreeze()  # They are all old now.
        elif gc.get_count()[0] > _YOUNG_OBJECTS:
            self._debt += _DEBT_OF_A_PASS
            gc.collect(1)
