"""The focus map over the player's view: a coarse one that fits in a frame, and the full one from another thread."""

import math
import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer

from aimscope.analysis.focus_map import map_focus, ray_grid, view_along_cell
from aimscope.game.explain.overlay.focus_map import FocusMap
from aimscope.game.explain.sentence import focus_sentence
from aimscope.game.gameplay.decision import decide
from aimscope.progress import Progress, core_count
from aimscope_app.model.jobs import Job
from aimscope_app.model.session import Session

_COARSE_MAP_S = 0.003
_SMALLEST_COARSE_CELL = 3
_LARGEST_COARSE_CELL = 24
"""Pixels to a cell's side. Where even the largest cells would take longer than a frame, there is no coarse map."""
_REFINE_AFTER_MS = 120


def _timed(make: Callable[..., FocusMap], **options: object) -> tuple[FocusMap, float]:
    """Makes a map, and returns it with the seconds that one cell took."""
    started = time.perf_counter()
    made = make(**options)
    return made, (time.perf_counter() - started) / made.cells.size


def _full_map(make: Callable[..., FocusMap], progress: Progress) -> tuple[FocusMap, float]:
    """Makes a map on all cores but one, and returns it with the seconds that a cell would take on one core."""
    make(size=(1, 1))  # So that loading the compiled code is not taken for the map's own cost.
    cores = max(core_count() - 1, 1)
    made, seconds_a_cell = _timed(make, progress=progress, cores=cores)
    return made.made_ready(), seconds_a_cell * cores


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
        """Returns whether no finer map is being made or is about to be."""
        return not (self._refine.isActive() or self._job.is_busy)

    @property
    def is_ready(self) -> bool:
        """Returns whether a full map has ever been made. Before that there are no coarse ones."""
        return self._seconds_a_cell < math.inf

    def stop(self) -> None:
        """Stops any work, and drops the map."""
        self._refine.stop()
        self._job.cancel()
        self._subject = None
        self._map = None

    def map_for(self, width: int, height: int) -> FocusMap | None:
        """Returns the best map that is ready for the player's view at this size in pixels, or None if none is.

        If anything has changed, it makes a coarse map at once if that fits in a frame, and schedules the full one.
        """
        world = self._session.world
        state = self._session.state
        subject = (world, world.revision, state.view, state.settings, width, height)
        if subject == self._subject:
            return self._map
        self._job.cancel()
        self._subject = subject
        self._map = None
        self._make = partial(map_focus, world, state.view, state.settings, size=(width, height), aspect=height / width)
        cell_side = max(math.sqrt(width * height * self._seconds_a_cell / _COARSE_MAP_S), _SMALLEST_COARSE_CELL)
        if cell_side <= _LARGEST_COARSE_CELL:
            size = (math.ceil(width / cell_side), math.ceil(height / cell_side))
            self._map, self._seconds_a_cell = _timed(self._make, size=size, cores=1)
        self._refine.start(_REFINE_AFTER_MS if self._map else 0)
        return self._map

    def _show(self, made: tuple[FocusMap, float]) -> None:
        self._map, self._seconds_a_cell = made
        self._session.picture_changed.emit()

    def explain(self, x: int, y: int, width: int, height: int) -> str:
        """Returns a sentence on what would have the focus if the player aimed at a pixel of a view of this size."""
        session = self._session
        rays = ray_grid(session.state.view, session.world.scene.player.fov_degrees, (width, height))
        decision = decide(session.simulation.resolver, view_along_cell(rays, x, y), session.state.settings)
        return f"Aimed here: {focus_sentence(decision, session.world)}"
