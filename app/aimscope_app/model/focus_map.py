"""The focus map over the player's view: a draft that fits in a frame, and the full one from another thread."""

import math
import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer

from aimscope.analysis.focus_map import map_focus, ray_grid, view_along_cell
from aimscope.explain.sentence import focus_sentence
from aimscope.gameplay.decision import decide
from aimscope.overlay.focus_map import FocusMap
from aimscope.progress import Progress, core_count
from aimscope_app.model.jobs import Job
from aimscope_app.model.session import Session

_DRAFT_S = 0.003
_COARSEST_DRAFT, _FINEST_DRAFT = 24, 3
"""Pixels to a cell's side. Where even the coarsest would not fit in a frame, there is no draft."""
_REFINE_AFTER_MS = 120


class FocusMapModel(QObject):
    """The best focus map so far for one view, and the job that refines it. It belongs to the UI thread."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._subject: object = None
        self._map: FocusMap | None = None
        self._make: Callable[..., FocusMap]
        self._seconds_a_cell = math.inf  # Until one has been made, which may mean waiting for the compiler.
        self._job = Job(self)
        self._job.finished.connect(self._show)
        self._refine = QTimer(self, singleShot=True, interval=_REFINE_AFTER_MS)
        self._refine.timeout.connect(lambda: self._job.start(partial(_full_map, self._make)))

    @property
    def is_settled(self) -> bool:
        return not (self._refine.isActive() or self._job.is_busy)

    @property
    def is_ready(self) -> bool:
        return self._seconds_a_cell < math.inf

    def stop(self) -> None:
        self._refine.stop()
        self._job.cancel()
        self._subject = self._map = None

    def map_for(self, width: int, height: int) -> FocusMap | None:
        """The best that is ready, for a view of that size."""
        world, state = self._session.world, self._session.state
        if (subject := (world, world.revision, state.view, state.settings, width, height)) != self._subject:
            self._job.cancel()
            self._subject, self._map = subject, None
            self._make = partial(
                map_focus, world, state.view, state.settings, size=(width, height), aspect=height / width
            )
            side = max(math.sqrt(width * height * self._seconds_a_cell / _DRAFT_S), _FINEST_DRAFT)
            if side <= _COARSEST_DRAFT:
                self._map, self._seconds_a_cell = _timed(
                    self._make, size=(math.ceil(width / side), math.ceil(height / side)), cores=1
                )
            self._refine.start(_REFINE_AFTER_MS if self._map else 0)
        return self._map

    def _show(self, made: tuple[FocusMap, float]) -> None:
        self._map, self._seconds_a_cell = made
        self._session.picture_changed.emit()

    def explain(self, x: int, y: int, width: int, height: int) -> str:
        session, state = self._session, self._session.state
        view = view_along_cell(ray_grid(state.view, session.world.scene.player.fov_degrees, (width, height)), x, y)
        return f"Aimed here: {focus_sentence(decide(session.simulation.resolver, view, state.settings), session.world)}"


def _timed(make: Callable[..., FocusMap], **options: object) -> tuple[FocusMap, float]:
    started = time.perf_counter()
    made = make(**options)
    return made, (time.perf_counter() - started) / made.cells.size


def _full_map(make: Callable[..., FocusMap], progress: Progress) -> tuple[FocusMap, float]:
    make(size=(1, 1))  # So that loading the compiled code is not taken for the map's own cost.
    made, seconds_a_cell = _timed(make, progress=progress, cores=max(core_count() - 1, 1))
    return made.made_ready(), seconds_a_cell * max(core_count() - 1, 1)
