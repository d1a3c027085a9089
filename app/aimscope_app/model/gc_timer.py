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
# Garbage among old objects, such as a closed scene, hangs in cycles until a full pass. The debt is a guess at how much
# there is, and a full pass is made when it is too high.
_DEBT_OF_A_SCENE = 4000
"""A closed scene counts for this, and for one more with each primitive."""
_DEBT_OF_A_PASS = 100
_MOST_DEBT = 30_000


class GcTimer(QObject):
    """Runs the cycle collector on the UI thread. Making one switches Python's own schedule off for good."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._debt = 0
        self._open_primitives = 0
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
        """Makes a full pass if the debt is high, and else deals with the young objects if they are many."""
        young_objects = gc.get_count()[0]
        if self._debt > _MOST_DEBT:
            self._debt = 0
            gc.collect()
        elif young_objects > _TOO_MANY_TO_WALK:
            self._debt += _DEBT_OF_A_PASS
            gc.freeze()
            gc.unfreeze()  # They are all old now.
        elif young_objects > _YOUNG_OBJECTS:
            self._debt += _DEBT_OF_A_PASS
            gc.collect(1)
