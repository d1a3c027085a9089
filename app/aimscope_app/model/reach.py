"""The reach map of the selection. Routes are kept until the scene, the settings or the doors change."""

import threading
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from aimscope.game.explain.overlay.marks import Overlay
from aimscope.geometry.transforms import Pose
from aimscope.progress import Progress
from aimscope.scene.actors import Name
from aimscope.scene.model import Scene
from aimscope.scene.settings import Settings
from aimscope_app.model.jobs import Job
from aimscope_app.model.session import Session

if TYPE_CHECKING:
    from aimscope.game.routes.routes import Routes

_REST_MS = 150


class Situation(NamedTuple):
    """What routes depend on."""

    scene: Scene
    settings: Settings
    doors: frozenset[tuple[Name, bool]]
    """Each door that is not as the scene loads it, and whether it is open."""

    @staticmethod
    def of(session: Session) -> "Situation":
        """Returns the situation that a session shows. A door on its way counts as having arrived."""
        doors = frozenset(session.simulation.movers.at_other_end().items())
        return Situation(session.world.scene, session.state.settings, doors)


class _KnownRoutes(NamedTuple):
    """Routes, and what they were found for."""

    situation: Situation
    routes: "Routes"


class RouteFinder:
    """Answers from routes in a World of its own. Any worker thread may call it, and they take turns."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._known: _KnownRoutes | None = None

    def _routes(self, situation: Situation, progress: Progress) -> "Routes":
        """Takes the known routes if they are for this situation, and else makes new ones."""
        from aimscope.game.gameplay.simulation import Simulation
        from aimscope.game.routes.routes import Routes  # Slow to import, and not needed for the first frame.

        # Work that is stopped halfway leaves its routes unfit, so they are kept only once it has ended.
        known = self._known
        self._known = None
        if known and known.situation == situation:
            routes = known.routes
        else:
            simulation = Simulation(situation.scene)
            for name, is_open in situation.doors:
                if simulation.world.holds(name.actor):  # The game may have spawned it.
                    simulation.set_open(name, is_open)
            routes = Routes(simulation.world, situation.settings)
        routes.set_progress_callback(lambda: progress(0.5))
        return routes

    def reach_map(self, situation: Situation, name: Name, progress: Progress) -> tuple[str, Overlay]:
        """Finds from where a player can get the named target, and returns that as a sentence and as marks."""
        from aimscope.game.explain.overlay.reach_map import reach_overlay
        from aimscope.game.explain.phrases import streamed_lines
        from aimscope.game.explain.reach import reach_sentence
        from aimscope.game.routes.reach_map import reach_of
        from aimscope.game.routes.targets import target_for

        with self._lock:
            routes = self._routes(situation, progress)
            reach = reach_of(routes, target_for(routes.world, name))
            self._known = _KnownRoutes(situation, routes)
        sentences = [reach_sentence(reach), *(text for _, text in streamed_lines(reach.streamed))]
        return " ".join(sentences), reach_overlay(reach)

    def view_of(self, situation: Situation, name: Name, progress: Progress) -> Pose | None:
        """Returns a pose that a player could have and from which to look at the named target, or None."""
        from aimscope.game.routes.reach_map import best_view
        from aimscope.game.routes.targets import target_for

        with self._lock:
            routes = self._routes(situation, progress)
            view = best_view(routes, target_for(routes.world, name))
            self._known = _KnownRoutes(situation, routes)
        return view


class ReachModel(QObject):
    """The reach map while its layer is on, and the job that makes it. It belongs to the UI thread."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.finder = RouteFinder()
        self._subject: tuple[Situation, Name] | None = None
        self.sentence = ""
        self.overlay: Overlay | None = None
        self._job = Job(self)
        self._job.finished.connect(self._show)
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._start)
        session.picture_changed.connect(self._follow)

    def _current_subject(self) -> tuple[Situation, Name] | None:
        """Returns what a reach map is wanted for, or None if its layer is off or no actor of the scene is selected."""
        session = self._session
        name = session.display.selection
        if not (session.is_open and session.display.layers.reach_map and name):
            return None
        if name.actor not in session.world.scene.actor_indices:
            return None
        return Situation.of(session), name

    def _follow(self) -> None:
        """Drops the map if its subject has changed, and schedules the next."""
        subject = self._current_subject()
        if subject == self._subject:
            return
        self._job.cancel()
        self._subject = subject
        self.overlay = None
        self.sentence = "Looking for routes..." if subject else ""
        self._rest.start()
        self.changed.emit()

    def _start(self) -> None:
        if self._subject:
            self._job.start(partial(self.finder.reach_map, *self._subject))

    def _show(self, made: tuple[str, Overlay]) -> None:
        self.sentence, self.overlay = made
        self.changed.emit()
