"""The open scene as it runs, and what the user has chosen to see of it. Every panel and view listens here."""

import math
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QElapsedTimer, QObject, Qt, QTimer, Signal

from aimscope.checks.old_bugs import OldBug
from aimscope.checks.read_checks import Check
from aimscope.checks.steps import REFRESH, Change, Command, Step
from aimscope.gameplay.clock import TICKS_PER_SECOND
from aimscope.gameplay.simulation import Simulation
from aimscope.gameplay.state import State
from aimscope.geometry.transforms import Pose
from aimscope.overlay.marks import Layers
from aimscope.scene.names import Name
from aimscope.scene.settings import TODAY, Changes
from aimscope.scene.world.world import World
from aimscope.timeline.recording import camera_step
from aimscope_app.model.loader import Loaded
from aimscope_app.model.playback import Playback

LONGEST_FRAME_S = 0.25
"""After a longer stall the game goes on from where it was, rather than racing to catch up."""
_WAIT_IN_DIALOGUE = Command("waitInDialogue")


def _same_view(first: Pose, second: Pose) -> bool:
    return math.dist(first.location, second.location) < 0.01 and math.dist(first.forward, second.forward) < 1e-4


class Session(QObject):
    opened = Signal()
    frame_began = Signal()
    picture_changed = Signal()
    decision_changed = Signal()
    settings_changed = Signal()
    layers_changed = Signal()
    selection_changed = Signal()
    hidden_changed = Signal()
    checks_changed = Signal()
    population_changed = Signal()
    state_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.is_open = self.preserves_view = False
        self.loaded: Loaded
        self.playback = Playback(self)
        self.playback.moved.connect(self._announce)
        self.layers = Layers()
        self.selection: Name | None = None
        self.hidden: frozenset[str] = frozenset()
        self.draw_distance_cm = math.inf
        self.old_bug: OldBug | None = None
        self._announced: dict[str, object] = {}
        self._ticks_owed = 0.0
        self._stopwatch = QElapsedTimer()
        self.clock = QTimer(self, interval=1000 // TICKS_PER_SECOND, timerType=Qt.TimerType.PreciseTimer)
        self.clock.timeout.connect(self._run_frame)
        for signal in (self.layers_changed, self.selection_changed, self.hidden_changed):
            signal.connect(self.picture_changed)

    @property
    def simulation(self) -> Simulation:
        return self.loaded.simulation

    @property
    def state(self) -> State:
        return self.simulation.state

    @property
    def world(self) -> World:
        return self.simulation.world

    def open(self, loaded: Loaded, *, preserve_view: bool = False) -> None:
        """A changed scene can `preserve_view`: a new run, with the cameras, settings and selection as they were."""
        earlier, selection = self.loaded.simulation if preserve_view else None, self.selection
        self.loaded, self.is_open, self.preserves_view = loaded, True, preserve_view
        scene = self.simulation.scene
        self.selection, self._announced = None, {}
        self.hidden = self.hidden.intersection(scene.actor_numbers if preserve_view else ())
        self.playback.begin(self.simulation)
        here = [bug for bug in loaded.old_bugs if _same_view(bug.view, scene.player.pose)]
        self.old_bug = next(iter(here or loaded.old_bugs), None)
        self.opened.emit()
        self.checks_changed.emit()
        if earlier:
            changes = earlier.state.settings.differences(earlier.scene.settings)
            self.apply(_WAIT_IN_DIALOGUE, Change(changes), camera_step(earlier.state.view, refresh=True))
            if selection and self.world.holds(selection.actor):
                self.selection = selection if self.world.parts(selection) else Name(selection.actor)
        else:
            self.restart()
        self.selection_changed.emit()
        self._stopwatch.start()
        self.clock.start()

    def restart(self) -> None:
        """Back to the scene's opening view, with everything closed and a new recording. Tunables and rules stay."""
        if not self.is_open:
            return
        settings, player = self.state.settings, self.simulation.scene.player
        self.simulation.restart()
        self.state.settings = settings
        self.playback.begin(self.simulation)
        # A scene that does not aim its player opens on its old bug, since straight ahead may show nothing.
        bug = self.old_bug
        at_bug = bug and (not player.aimed or _same_view(bug.view, player.pose))
        self.apply(_WAIT_IN_DIALOGUE, *(bug.approach if bug and at_bug else ()), REFRESH)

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
            ("settings", (state.settings, self.old_bug), self.settings_changed),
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

    @property
    def shows_old_bug(self) -> bool:
        return self.old_bug is not None and self.old_bug.rules.items() <= self.state.settings.values.items()

    def show_old_bug(self, shown: bool) -> None:
        if bug := self.old_bug:
            rules = bug.rules if shown else {name: TODAY[name] for name in bug.rules}
            if self.playback.is_live and _same_view(bug.view, self.state.view):
                if self.state.executed:  # An open drawer or a missing bottle would hide the bug.
                    self.restart()
                self.apply(Change(rules), *bug.approach, REFRESH)
            else:
                self.change(rules)

    def go_to_old_bug(self, bug: OldBug) -> None:
        self.playback.go_live()
        shown = self.shows_old_bug
        if shown:
            self.show_old_bug(False)
        self.old_bug = bug
        self.move_player(bug.view)
        self.show_old_bug(shown)

    def set_layers(self, **changes: int) -> None:
        self.layers = replace(self.layers, **changes)  # type: ignore[arg-type]
        self.layers_changed.emit()

    def set_draw_distance(self, distance_cm: float) -> None:
        self.draw_distance_cm = distance_cm
        self.picture_changed.emit()

    def select(self, name: Name | None) -> None:
        if name != self.selection:
            self.selection = name
            self.selection_changed.emit()

    def set_hidden(self, actors: frozenset[str]) -> None:
        self.hidden = actors
        self.hidden_changed.emit()
