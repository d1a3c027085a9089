"""Which moment the window shows: the live one, or one of the recording, as flown or under other settings."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QElapsedTimer, QObject, QTimer, Signal

from aimscope.checks.steps import REFRESH, ChangeSettings, Release, Step
from aimscope.checks.timeline.lane import differences
from aimscope.checks.timeline.recording import Recording
from aimscope.game.gameplay.clock import TICKS_PER_SECOND
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.gameplay.state import State
from aimscope.scene.settings import Changes

_RERUN_SLICE_MS = 25
_REPLAY_SLICE_MS = 8


class Playback(QObject):
    """The recording of the flight, and the moment of it that is on show. It belongs to the UI thread.

    Looking back never changes the recording. Only `take_over` does, by dropping what came after.
    """

    moved = Signal()
    refused = Signal()
    """Input came for the player while a past moment was shown."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.recording: Recording
        self.paused = False
        self.what_if_changes: Changes = {}
        """The settings under which the flight is run again in a second lane. It is empty while there is none."""
        self.what_if: Recording | None = None
        self.what_if_differences: list[tuple[int, int]] = []
        """The ranges of ticks in which the two lanes differ."""
        self.shows_what_if = False
        self._flight_set_aside: Recording | None = None
        """The user's own recording, while `recording` is that of a played check."""
        self._rerun: Iterator[Recording] | None = None
        self._rerun_timer = QTimer(self, interval=0)
        self._rerun_timer.timeout.connect(self._continue_rerun)
        self._replay: Iterator[Recording] | None = None
        self._replayed: State | None = None
        """Where the replay after an edit has got to. The live game goes on meanwhile."""
        self._replay_timer = QTimer(self, interval=0)
        self._replay_timer.timeout.connect(lambda: self._continue_replay(_REPLAY_SLICE_MS))

    @contextmanager
    def across_an_edit(self, simulation: Simulation) -> Iterator[None]:
        """Keeps the recording across the change of scene in the `with` block, after which `simulation` runs it.

        The flight is then replayed in the new scene between frames. A paused playback returns to its tick.
        """
        paused_at = self.tick if self.paused and not self._flight_set_aside else None
        self.shows_what_if = False
        self.go_live()
        yield
        self.recording.note_edit(simulation)
        self.recording.apply(REFRESH)
        self._replay = self.recording.replay()
        self._replayed = None
        self._replay_timer.start()
        if paused_at is None:
            self.moved.emit()
        else:
            self.seek(paused_at)

    def _continue_replay(self, slice_ms: float) -> None:
        """Goes on with the replay after an edit for a slice of time. Once complete, it becomes the recording."""
        if self._replay is None:
            return
        simulation = self.recording.simulation
        stopwatch = QElapsedTimer()
        stopwatch.start()
        live = simulation.snapshot()
        if self._replayed:
            simulation.restore(self._replayed)
        for replayed in self._replay:
            if replayed.last_tick == self.recording.last_tick:
                self._drop_replay()
                self.recording = replayed
                self.moved.emit()
                return
            if stopwatch.elapsed() > slice_ms:
                break
        self._replayed = simulation.snapshot()
        simulation.restore(live)

    def finish_replay(self) -> None:
        """Completes the replay that follows an edit, if one is under way. Call it before looking back."""
        self._continue_replay(math.inf)

    def _drop_replay(self) -> None:
        self._replay_timer.stop()
        self._replay = None
        self._replayed = None

    def begin(self, simulation: Simulation) -> None:
        """Starts a new, live recording of a simulation, and drops all that was recorded before."""
        self._drop_what_if()
        self._drop_replay()
        self.recording = Recording(simulation)
        self.paused = False
        self._flight_set_aside = None

    def begin_check(self) -> Recording:
        """Restarts the game, paused, and returns a new recording for a check to fill.

        The flight is set aside, and comes back on going live.
        """
        self.finish_replay()
        self._drop_what_if()
        if self._flight_set_aside is None:
            self._flight_set_aside = self.recording
        self.recording.simulation.restart()
        self.recording = Recording(self.recording.simulation)
        self.paused = True
        return self.recording

    @property
    def tick(self) -> int:
        """Returns the tick of the moment on show."""
        return self.recording.simulation.state.tick

    @property
    def is_live(self) -> bool:
        """Returns whether the game is running at the end of the flight, where it takes input."""
        looking_back = self.paused or self.what_if_changes or self._flight_set_aside
        return not looking_back and self.tick == self.recording.last_tick

    @property
    def is_rerunning(self) -> bool:
        """Returns whether the flight is still being run again under `what_if_changes`."""
        return self._rerun is not None

    @property
    def shown(self) -> Recording:
        """Returns the recording on show: the what-if one if it is chosen and complete, and else the main one."""
        if self.what_if and self.shows_what_if and not self.is_rerunning:
            return self.what_if
        return self.recording

    @property
    def caption(self) -> str:
        """Returns the words that the views show when not live, such as "Paused at 1.50 s". Live, it is empty."""
        if self.is_live:
            return ""
        moment = f"Paused at {self.tick / TICKS_PER_SECOND:.2f} s" if self.paused else "Replay"
        if self.shows_what_if:
            return f"What if · {moment}"
        if self._flight_set_aside:
            return f"Check · {moment}"
        return moment

    def apply(self, *steps: Step) -> None:
        """Applies steps to the live game, and records them. If the game is not live, it emits `refused` instead."""
        if not self.is_live:
            self.refused.emit()
            return
        for step in steps:
            self.recording.apply(step)
        self.moved.emit()

    def change(self, changes: Changes) -> None:
        """Changes tunables or rules from now on, if the game is live.

        Otherwise it pauses, and starts running the same flight again under the changes, in a second lane.
        """
        if self.is_live:
            self.apply(ChangeSettings(changes), REFRESH)
            return
        tick = self.tick
        wanted = {**self.what_if_changes, **changes}
        self._drop_what_if()
        self.recording.seek(tick)
        as_flown = self.recording.simulation.state.settings.values
        self.what_if_changes = {name: value for name, value in wanted.items() if value != as_flown[name]}
        if self.what_if_changes:
            self._rerun = self.recording.rerun(self.what_if_changes)
            self.shows_what_if = True
            self._rerun_timer.start()
        self.seek(tick)

    def _continue_rerun(self) -> None:
        """Goes on with the what-if lane for a slice of time, and returns to the moment on show."""
        stopwatch = QElapsedTimer()
        stopwatch.start()
        simulation = self.recording.simulation
        tick = self.tick
        if self.what_if:
            self.what_if.seek(self.what_if.last_tick)
        for so_far in self._rerun or ():
            self.what_if = so_far
            if stopwatch.hasExpired(_RERUN_SLICE_MS):
                break
        else:
            self._rerun = None
            self._rerun_timer.stop()
            if self.what_if:
                self.what_if_differences = differences(self.recording.lane, self.what_if.lane, simulation.state.tick)
        self._show(tick)

    def _drop_what_if(self) -> None:
        self._rerun_timer.stop()
        self._rerun = None
        self.what_if_changes = {}
        self.what_if = None
        self.what_if_differences = []
        self.shows_what_if = False

    def _show(self, tick: int) -> None:
        """Shows a tick of the lane on show, or the nearest that was recorded."""
        self.shown.seek(min(max(tick, self.recording.first_tick), self.recording.last_tick))
        if self.is_rerunning and self.shows_what_if:  # Until the rerun is done, this one moment stands in for it.
            self.recording.simulation.change(self.what_if_changes)
            self.recording.simulation.refresh()
        self.moved.emit()

    def show_lane(self, what_if: bool) -> None:
        """Shows the same moment in the what-if lane, if there is one, or with False as it was flown."""
        self.finish_replay()
        self.shows_what_if = what_if and bool(self.what_if_changes)
        self._show(self.tick)

    def advance(self, ticks: int) -> None:
        """Lets time pass: the live game runs, and a replay moves on and goes live at its end. A pause holds."""
        if self.is_live:
            for _ in range(ticks):
                self.recording.tick()
            self.moved.emit()
        elif ticks and not self.paused and not self.is_rerunning:
            if self.tick + ticks < self.recording.last_tick:
                self._show(self.tick + ticks)
            else:
                self.go_live()

    def set_paused(self, paused: bool) -> None:
        """Pauses or resumes. Resuming at the end of the recording goes live, and before it replays from there."""
        self.finish_replay()
        if not paused and self.tick == self.recording.last_tick:
            self.go_live()
        self.paused = paused
        self.moved.emit()

    def seek(self, tick: int) -> None:
        """Pauses, and shows a tick, or the nearest that was recorded."""
        self.finish_replay()
        self.paused = True
        self._show(tick)

    def step(self, ticks: int) -> None:
        """Pauses, and moves by some ticks, back if negative. At the end, with no second lane, it runs one new tick."""
        self.finish_replay()
        if ticks > 0 and self.tick == self.recording.last_tick and not self.what_if_changes:
            self.recording.tick()
        self.seek(min(self.tick + ticks, self.recording.last_tick))

    def jump_to_focus_change(self, direction: int) -> None:
        """Pauses at the next change of focus, or with -1 at the one before. With none, it goes to that end."""
        self.finish_replay()
        ticks = [change.tick for change in self.shown.lane.focus_changes]
        if direction > 0:
            self.seek(min((tick for tick in ticks if tick > self.tick), default=self.recording.last_tick))
        else:
            self.seek(max((tick for tick in ticks if tick < self.tick), default=self.recording.first_tick))

    def go_live(self) -> None:
        """Goes to the end of the flight, and lets the game run. What-if settings that are on show stay in force."""
        if self.is_live:
            return
        if self._flight_set_aside:
            self._drop_what_if()
            self.recording = self._flight_set_aside
            self._flight_set_aside = None
        self._go_on_from(self.recording.last_tick)

    def take_over(self) -> None:
        """Goes live from the moment on show, and drops what was recorded after it."""
        self.finish_replay()
        self._flight_set_aside = None
        self._go_on_from(self.tick)

    def _go_on_from(self, tick: int) -> None:
        """Goes live from a tick. The settings on show apply from there on, and the flight before stays as flown."""
        changes = self.what_if_changes if self.shows_what_if else {}
        self._drop_what_if()
        self.recording.forget_after(tick)
        self.recording.seek(tick)
        self.paused = False
        steps: list[Step] = []
        if self.recording.simulation.state.hold:  # The key that began it was let go long ago.
            steps.append(Release())
        if changes:
            steps += [ChangeSettings(changes), REFRESH]
        self.apply(*steps)
