"""The open scene as it runs. Every panel and view listens here."""

import math
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QElapsedTimer, QObject, Qt, QTimer, Signal, SignalInstance

from aimscope.checks.old_bugs import OldBug
from aimscope.checks.read_checks import Check
from aimscope.checks.steps import REFRESH, Command, Step
from aimscope.checks.timeline.recording import camera_step
from aimscope.game.gameplay.carry_over import carry_over
from aimscope.game.gameplay.clock import TICKS_PER_SECOND
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.gameplay.state import State
from aimscope.geometry.transforms import Pose
from aimscope.scene.delta import SceneDelta
from aimscope.scene.settings import Changes
from aimscope.scene.world.world import World
from aimscope_app.model.display import Display
from aimscope_app.model.loader import Loaded, Update, prepare
from aimscope_app.model.playback import Playback

LONGEST_FRAME_S = 0.25
"""After a longer stall the game goes on from where it was, rather than racing to catch up."""
_WAIT_IN_DIALOGUE = Command("waitInDialogue")
_SAME_LOCATION_CM = 0.01
_SAME_DIRECTION = 1e-4


def is_same_view(first: Pose, second: Pose) -> bool:
    """Returns whether two cameras have the same location and look the same way, apart from rounding."""
    if math.dist(first.location, second.location) >= _SAME_LOCATION_CM:
        return False
    return math.dist(first.forward, second.forward) < _SAME_DIRECTION


class Session(QObject):
    """The game on show, and its clock. It belongs to the UI thread."""

    opened = Signal()
    """Another scene."""
    scene_changed = Signal(object)
    """The same scene, edited or read again, with its SceneDelta."""
    scene_shown = Signal()
    """After either of those."""
    checks_changed = Signal()
    """After `scene_shown`, and when only the scene's checks or its path have changed."""
    frame_began = Signal()
    """The clock has struck, and the game is about to advance."""
    picture_changed = Signal()
    """Something that a view draws."""
    decision_changed = Signal()
    settings_changed = Signal()
    """A tunable, a rule, or `old_bug`."""
    population_changed = Signal()
    """The game has spawned or removed an actor."""
    state_changed = Signal()
    """What was last served, what the gameplay remembers or is engaged in, or whether playback is live or paused."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.is_open = False
        self.loaded: Loaded
        """It exists only once `is_open` is true, as do `simulation`, `state` and `world`."""
        self.old_bug: OldBug | None = None
        """The one of the scene's old bugs that its switch stands for."""
        self.playback = Playback(self)
        self.playback.moved.connect(self._announce)
        self.display = Display(self)
        self.display.changed.connect(self.picture_changed)
        self._announced: dict[str, object] = {}
        self._ticks_owed = 0.0
        self._stopwatch = QElapsedTimer()
        self.clock = QTimer(self, interval=1000 // TICKS_PER_SECOND, timerType=Qt.TimerType.PreciseTimer)
        self.clock.timeout.connect(self._run_frame)

    @property
    def simulation(self) -> Simulation:
        """Returns the simulation that runs the open scene."""
        return self.loaded.simulation

    @property
    def state(self) -> State:
        """Returns the game's state at the moment on show, which may be a past one."""
        return self.simulation.state

    @property
    def world(self) -> World:
        """Returns the World of the open scene, as it is at the moment on show."""
        return self.simulation.world

    def open(self, loaded: Loaded) -> None:
        """Starts a new game in another scene, with nothing selected or hidden, and starts the clock."""
        self.loaded = loaded
        self.is_open = True
        self._announced = {}
        self.display.keep_what_is_in(None)
        self.playback.begin(self.simulation)
        self._choose_old_bug()
        self.opened.emit()
        self.scene_shown.emit()
        self.checks_changed.emit()
        self.restart()
        self.display.selection_changed.emit()
        self._stopwatch.start()
        self.clock.start()

    def update(self, update: Update) -> None:
        """Goes on in the changed scene. The game, its recording, the cameras and the selection are all kept."""
        loaded, base, delta = update
        old = self.simulation
        scene = update.scene
        if old.scene is not base:  # Another change was quicker.
            delta = SceneDelta.between(old.scene.actors, scene.actors, with_materials=True)
            if loaded.simulation is not old:
                loaded = prepare((loaded.origin, loaded.reading), loaded.path)
        with self.playback.across_an_edit(loaded.simulation):
            if loaded.simulation is old:
                old.apply(scene, delta)
            else:
                carry_over(old.snapshot_for_edit(scene, delta), old.scene, loaded.simulation)
            self.loaded = loaded
            self._announced = {"population": (self.state.spawned, self.state.removed)}
            self.display.keep_what_is_in(self.world)
            self._choose_old_bug()
            self.simulation.refresh()
            self.scene_changed.emit(delta)
            self.scene_shown.emit()
            self.checks_changed.emit()
        self.display.leave_finding()
        self.display.selection_changed.emit()

    def restart(self) -> None:
        """Goes back to the scene's opening view and state, with a new recording. Tunables and rules stay."""
        if not self.is_open:
            return
        settings = self.state.settings
        self.simulation.restart()
        self.state.settings = settings
        self.display.leave_finding()
        self.playback.begin(self.simulation)
        self.apply(_WAIT_IN_DIALOGUE, *self._opening_steps(), REFRESH)

    def _choose_old_bug(self) -> None:
        """Takes the old bug at the scene's opening view, or else its first."""
        bugs = self.loaded.old_bugs
        at_the_start = [bug for bug in bugs if is_same_view(bug.view, self.world.scene.player.pose)]
        self.old_bug = next(iter(at_the_start or bugs), None)

    def _opening_steps(self) -> tuple[Step, ...]:
        """Returns the way to the old bug if the scene opens at it or does not aim its player, and else no steps."""
        bug = self.old_bug
        player = self.world.scene.player
        # Straight ahead of a player who is not aimed, there may be nothing to see.
        if bug and (not player.aimed or is_same_view(bug.view, player.pose)):
            return bug.approach
        return ()

    def note_checks(self, path: Path, checks: list[Check]) -> None:
        """Replaces the open scene's path and its checks, without touching the game."""
        self.loaded = replace(self.loaded, path=path, checks=checks)
        self.checks_changed.emit()

    def apply(self, *steps: Step) -> None:
        """Applies steps to the live game, and records them. This is how the window acts on the game.

        It does nothing while no scene is open. While a past moment is shown, the playback emits `refused`.
        """
        if self.is_open:
            self.playback.apply(*steps)

    def move_player(self, view: Pose, *, refresh: bool = False) -> None:
        """Puts the player's camera at `view`. With `refresh`, the focus is found at once, not at the next trace."""
        self.apply(camera_step(view, refresh=refresh))

    def change(self, changes: Changes) -> None:
        """Changes tunables or rules: from now on if the game is live, and else in a rerun of the recorded flight."""
        if self.is_open:
            self.playback.change(changes)

    def _run_frame(self) -> None:
        """Advances the game by the whole ticks that have passed since the last frame."""
        self.frame_began.emit()
        seconds = min(self._stopwatch.nsecsElapsed() / 1e9, LONGEST_FRAME_S)
        self._stopwatch.restart()
        ticks, self._ticks_owed = divmod(self._ticks_owed + seconds * TICKS_PER_SECOND, 1)
        self.playback.advance(int(ticks))

    def _announce(self) -> None:
        """Emits the signal of each aspect that has changed, and no other, so that an untouched window draws nothing."""
        state = self.state
        playback = self.playback
        # All are read first, since a listener may move the game on.
        settings = (state.settings, self.old_bug)
        decision = state.decision
        population = (state.spawned, state.removed)
        gameplay = (state.served, state.memory, state.engaged, playback.paused, playback.is_live)
        picture = (
            state.view,
            state.settings,
            decision,
            state.focus,
            self.simulation.prompt,
            playback.caption,
            self.simulation.movers.states,
            population,
            state.engaged,
        )
        self._emit_if_new("settings", settings, self.settings_changed)
        self._emit_if_new("decision", decision, self.decision_changed)
        self._emit_if_new("population", population, self.population_changed)
        self._emit_if_new("state", gameplay, self.state_changed)
        self._emit_if_new("picture", picture, self.picture_changed)

    def _emit_if_new(self, aspect: str, value: object, signal: SignalInstance) -> None:
        if self._announced.get(aspect) != value:
            self._announced[aspect] = value
            signal.emit()
