"""The reach map of the selection. Routes are of the scene as loaded, and are kept until it or the settings change."""

import threading
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from aimscope.geometry.transforms import Pose
from aimscope.overlay.marks import Overlay
from aimscope.progress import Progress
from aimscope.scene.actors import Name
from aimscope.scene.model import Scene
from aimscope.scene.settings import Settings
from aimscope_app.model.jobs import Job
from aimscope_app.model.session import Session

if TYPE_CHECKING:
    from aimscope.reach.routes import Routes

_REST_MS = 150


class RouteFinder:
    """Answers from routes in a World of its own. Any worker thread may call it, and they take turns."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._known: tuple[Scene, Settings, Routes] | None = None

    def _routes(self, scene: Scene, settings: Settings, progress: Progress) -> "Routes":
        from aimscope.gameplay.simulation import Simulation
        from aimscope.reach.routes import Routes  # Slow to import, and not needed for the first frame.

        # Work that is stopped halfway leaves its routes unfit, so they are kept only once it has ended.
        known, self._known = self._known, None
        routes = known[2] if known and known[:2] == (scene, settings) else Routes(Simulation(scene).world, settings)
        routes.heed(lambda: progress(0.5))
        return routes

    def reach_map(self, scene: Scene, settings: Settings, name: Name, progress: Progress) -> tuple[str, Overlay]:
        """As a sentence and as marks."""
        from aimscope.explain.reach import reach_sentence
        from aimscope.overlay.reach_map import reach_overlay
        from aimscope.reach.goals import goal_for
        from aimscope.reach.reach_map import reach_of

        with self._lock:
            routes = self._routes(scene, settings, progress)
            reach = reach_of(routes, goal_for(routes.world, name))
            self._known = scene, settings, routes
        return reach_sentence(reach), reach_overlay(reach)

    def view_of(self, scene: Scene, settings: Settings, name: Name, progress: Progress) -> Pose | None:
        """A pose that a player could have, from which to look at it."""
        from aimscope.reach.goals import goal_for
        from aimscope.reach.reach_map import best_view

        with self._lock:
            routes = self._routes(scene, settings, progress)
            view = best_view(routes, goal_for(routes.world, name))
            self._known = scene, settings, routes
        return view


class ReachModel(QObject):
    """The reach map while its layer is on, and the job that makes it. It belongs to the UI thread."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self.finder = session, RouteFinder()
        self._subject: tuple[Scene, Settings, Name] | None = None
        self.sentence = ""
        self.overlay: Overlay | None = None
        self._job = Job(self)
        self._job.finished.connect(self._show)
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._start)
        session.picture_changed.connect(self._follow)

    def stop(self) -> None:
        self._rest.stop()
        self._job.cancel()

    def _follow(self) -> None:
        session, name = self._session, self._session.display.selection
        is_wanted = (
            session.is_open
            and session.display.layers.reach_map
            and name
            and name.actor in session.world.scene.actor_numbers
        )
        subject = (session.world.scene, session.state.settings, name) if is_wanted and name else None
        if subject != self._subject:
            self.stop()
            self._subject, self.overlay, self.sentence = subject, None, "Looking for routes..." if subject else ""
            self._rest.start()
            self.changed.emit()

    def _start(self) -> None:
        if self._subject:
            self._job.start(partial(self.finder.reach_map, *self._subject))

    def _show(self, made: tuple[str, Overlay]) -> None:
        self.sentence, self.overlay = made
        self.changed.emit()
