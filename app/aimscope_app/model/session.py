"""The open scene as it runs. Every panel and view listens here."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QElapsedTimer, QObject, Qt, QTimer, Signal

from aimscope.checks.read_checks import Check
from aimscope.checks.steps import REFRESH, Command, Step
from aimscope.gameplay.carry_over import carry_over
from aimscope.gameplay.clock import TICKS_PER_SECOND
from aimscope.gameplay.simulation import Simulation
from aimscope.gameplay.state import State
from aimscope.geometry.transforms import Pose
from aimscope.scene.delta import SceneDelta
from aimscope.scene.settings import Changes
from aimscope.scene.world.world import World
from aimscope.timeline.recording import camera_step
from aimscope_app.model.display import Display
from aimscope_app.model.loader import Loaded, Update, prepare
from aimscope_app.model.old_bugs import OldBugs
from aimscope_app.model.playback import Playback

LONGEST_FRAME_S = 0.25
"""After a longer stall the game goes on from where it was, rather than racing to catch up."""
_WAIT_IN_DIALOGUE = Command("waitInDialogue")


class Session(QObject):
    """The game on show, and its clock. It belongs to the UI thread."""

    opened = Signal()
    """Another scene."""
    scene_changed = Signal(object)
    """The same scene, edited or read again, with its SceneDelta."""
    scene_shown = Signal()
    """After either of those."""
    frame_began = Signal()
    picture_changed = Signal()
    decision_changed = Signal()
    settings_changed = Signal()
    checks_changed = Signal()
    population_changed = Signal()
    state_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.is_open = False
        self.loaded: Loaded
        self.playback = Playback(self)
        self.playback.moved.connect(self._announce)
        self.display = Display(self)
        self.display.changed.connect(self.picture_changed)
        self.old_bugs = OldBugs(self)
        self._announced: dict[str, object] = {}
        self._ticks_owed = 0.0
        self._stopwatch = QElapsedTimer()
        self.clock = QTimer(self, interval=1000 // TICKS_PER_SECOND, timerType=Qt.TimerType.PreciseTimer)
        self.clock.timeout.connect(self._run_frame)

    @property
    def simulation(self) -> Simulation:
        return self.loaded.simulation

    @property
    def state(self) -> State:
        return self.simulation.state

    @property
    def world(self) -> World:
        return self.simulation.world

    def open(self, loaded: Loaded) -> None:
        self.loaded, self.is_open, self._announced = loaded, True, {}
        self.display.keep_what_is_in(None)
        self.playback.begin(self.simulation)
        self.old_bugs.choose()
        for signal in (self.opened, self.scene_shown, self.checks_changed):
            signal.emit()
        self.restart()
        self.display.selection_changed.emit()
        self._stopwatch.start()
        self.clock.start()

    def update(self, update: Update) -> None:
        """Goes on in the changed scene. The game, its recording, the cameras and the selection are all kept."""
        old, (loaded, scene, base, delta) = self.simulation, update
        if old.scene is not base:  # Another change was quicker.
            delta = SceneDelta.between(old.scene.actors, scene.actors)
            loaded = loaded if loaded.simulation is old else prepare((loaded.origin, scene), loaded.path)
        with self.playback.across_an_edit(loaded.simulation):
            if loaded.simulation is old:
                old.apply(scene, delta)
            else:
                carry_over(old.leave_for(scene, delta), old.scene, loaded.simulation)
            self.loaded = loaded
            self._announced = {"population": (self.state.spawned, self.state.removed)}
            self.display.keep_what_is_in(self.world)
            self.old_bugs.choose()
            self.simulation.refresh()
            self.scene_changed.emit(delta)
            self.scene_shown.emit()
            self.checks_changed.emit()
        self.display.selection_changed.emit()

    def restart(self) -> None:
        """Back to the scene's opening view, with everything closed and a new recording. Tunables and rules stay."""
        if not self.is_open:
            return
        settings = self.state.settings
        self.simulation.restart()
        self.state.settings = settings
        self.playback.begin(self.simulation)
        self.apply(_WAIT_IN_DIALOGUE, *self.old_bugs.opening_steps(), REFRESH)

    def note_checks(self, path: Path, checks: list[Check]) -> None:
        self.loaded = replace(self.loaded, path=path, checks=checks)
        self.checks_changed.emit()

    def apply(self, *steps: Step) -> None:
        """The only way in which the window acts on the game."""
        if self.is_open:
            self.playback.apply(*steps)

    def move_player(self, view: Pose, *, refresh: bool = False) -> None:
        self.apply(camera_step(view, refresh=refresh))

    def change(self, changes: Changes) -> None:
        if self.is_open:
            self.playback.change(changes)

    def _run_frame(self) -> None:
        self.frame_began.emit()
        self._ticks_owed += min(self._stopwatch.nsecsElapsed() / 1e9, LONGEST_FRAME_S) * TICKS_PER_SECOND
        self._stopwatch.restart()
        ticks, self._ticks_owed = divmod(self._ticks_owed, 1)
        self.playback.advance(int(ticks))

    def _announce(self) -> None:
        """Signals only what differs, so that a window that nobody touches draws nothing."""
        state = self.state
        picture = (
            state.view,
            state.settings,
            state.decision,
            state.focus,
            self.simulation.prompt,
            self.playback.caption,
        )
        for name, value, signal in (
            ("settings", (state.settings, self.old_bugs.current), self.settings_changed),
            ("decision", state.decision, self.decision_changed),
            ("population", (state.spawned, state.removed), self.population_changed),
            (
                "state",
                (state.served, state.memory, state.engaged, self.playback.paused, self.playback.is_live),
                self.state_changed,
            ),
            (
                "picture",
                (*picture, self.simulation.movers.states, state.spawned, state.removed, state.engaged),
                self.picture_changed,
            ),
        ):
            if self._announced.get(name) != value:
                self._announced[name] = value
                signal.emit()
