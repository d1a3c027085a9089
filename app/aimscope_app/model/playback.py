"""Which moment the window shows: the live one, or one of the recording, as flown or under other settings."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QElapsedTimer, QObject, QTimer, Signal

from aimscope.checks.steps import REFRESH, Change, Release, Step
from aimscope.gameplay.clock import TICKS_PER_SECOND
from aimscope.gameplay.simulation import Simulation
from aimscope.gameplay.state import State
from aimscope.scene.settings import Changes
from aimscope.timeline.lane import differences
from aimscope.timeline.recording import Recording

_RERUN_SLICE_MS = 25
_REPLAY_SLICE_MS = 8


class Playback(QObject):
    """Looking back never changes the recording. Only `take_over` does, by dropping what came after."""

    moved = Signal()
    refused = Signal()
    """Input came for the player while a past moment was shown."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.recording: Recording
        self.paused = False
        self.what_if_changes: Changes = {}
        self.what_if: Recording | None = None
        self.what_if_differences: list[tuple[int, int]] = []
        self.shows_what_if = False
        self._flight_set_aside: Recording | None = None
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
        """Around a change of scene, after which `simulation` runs it. The recording is kept, and run again."""
        paused_at = self.tick if self.paused and not self._flight_set_aside else None
        self.shows_what_if = False
        self.go_live()
        yield
        self.recording.note_edit(simulation)
        self.recording.apply(REFRESH)
        self._replay, self._replayed = self.recording.replay(), None
        self._replay_timer.start()
        self.moved.emit() if paused_at is None else self.seek(paused_at)

    def _continue_replay(self, slice_ms: float) -> None:
        if self._replay is None:
            return
        simulation, stopwatch = self.recording.simulation, QElapsedTimer()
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
        """Before anything that looks back."""
        self._continue_replay(math.inf)

    def _drop_replay(self) -> None:
        self._replay_timer.stop()
        self._replay = self._replayed = None

    def begin(self, simulation: Simulation) -> None:
        self._drop_what_if()
        self._drop_replay()
        self.recording, self.paused, self._flight_set_aside = Recording(simulation), False, None

    def begin_check(self) -> Recording:
        """A fresh run for a check to fill. The flight comes back on going live."""
        self.finish_replay()
        self._drop_what_if()
        self._flight_set_aside = self._flight_set_aside or self.recording
        self.recording.simulation.restart()
        self.recording, self.paused = Recording(self.recording.simulation), True
        return self.recording

    @property
    def tick(self) -> int:
        return self.recording.simulation.state.tick

    @property
    def is_live(self) -> bool:
        looking_back = self.paused or self.what_if_changes or self._flight_set_aside
        return not looking_back and self.tick == self.recording.last_tick

    @property
    def is_rerunning(self) -> bool:
        return self._rerun is not None

    @property
    def shown(self) -> Recording:
        return self.what_if if self.what_if and self.shows_what_if and not self.is_rerunning else self.recording

    @property
    def caption(self) -> str:
        if self.is_live:
            return ""
        lane = "What if · " if self.shows_what_if else "Check · " if self._flight_set_aside else ""
        return lane + (f"Paused at {self.tick / TICKS_PER_SECOND:.2f} s" if self.paused else "Replay")

    def apply(self, *steps: Step) -> None:
        if not self.is_live:
            self.refused.emit()
            return
        for step in steps:
            self.recording.apply(step)
        self.moved.emit()

    def change(self, changes: Changes) -> None:
        """Live, it applies from now on. Otherwise the same flight is run again under it."""
        if self.is_live:
            self.apply(Change(changes), REFRESH)
            return
        tick, wanted = self.tick, {**self.what_if_changes, **changes}
        self._drop_what_if()
        self.recording.seek(tick)
        as_flown = self.recording.simulation.state.settings.values
        self.what_if_changes = {name: value for name, value in wanted.items() if value != as_flown[name]}
        if self.what_if_changes:
            self._rerun, self.shows_what_if = self.recording.rerun(self.what_if_changes), True
            self._rerun_timer.start()
        self.seek(tick)

    def _continue_rerun(self) -> None:
        stopwatch = QElapsedTimer()
        stopwatch.start()
        simulation, tick = self.recording.simulation, self.tick
        if self.what_if:
            self.what_if.seek(self.what_if.last_tick)
        for self.what_if in self._rerun or ():  # noqa: B020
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
        self.what_if_changes, self.what_if, self.what_if_differences = {}, None, []
        self._rerun, self.shows_what_if = None, False

    def _show(self, tick: int) -> None:
        self.shown.seek(min(max(tick, self.recording.first_tick), self.recording.last_tick))
        if self.is_rerunning and self.shows_what_if:  # Until the rerun is done, this one moment stands in for it.
            self.recording.simulation.change(self.what_if_changes)
            self.recording.simulation.refresh()
        self.moved.emit()

    def show_lane(self, what_if: bool) -> None:
        self.finish_replay()
        self.shows_what_if = what_if and bool(self.what_if_changes)
        self._show(self.tick)

    def advance(self, ticks: int) -> None:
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
        self.finish_replay()
        if not paused and self.tick == self.recording.last_tick:
            self.go_live()
        self.paused = paused
        self.moved.emit()

    def seek(self, tick: int) -> None:
        self.finish_replay()
        self.paused = True
        self._show(tick)

    def step(self, ticks: int) -> None:
        self.finish_replay()
        if ticks > 0 and self.tick == self.recording.last_tick and not self.what_if_changes:
            self.recording.tick()
        self.seek(min(self.tick + ticks, self.recording.last_tick))

    def jump_to_focus_change(self, direction: int) -> None:
        self.finish_replay()
        changes = (change.tick for change in self.shown.lane.focus_changes if (change.tick - self.tick) * direction > 0)
        edge = self.recording.last_tick if direction > 0 else self.recording.first_tick
        self.seek(min(changes, key=lambda tick: tick * direction, default=edge))

    def go_live(self) -> None:
        if self.is_live:
            return
        if self._flight_set_aside:
            self._drop_what_if()
            self.recording, self._flight_set_aside = self._flight_set_aside, None
        self._go_on_from(self.recording.last_tick)

    def take_over(self) -> None:
        self.finish_replay()
        self._flight_set_aside = None
        self._go_on_from(self.tick)

    def _go_on_from(self, tick: int) -> None:
        """Settings that are on show apply from here on; the flight before stays as it was flown."""
        changes = self.what_if_changes if self.shows_what_if else {}
        self._drop_what_if()
        self.recording.forget_after(tick)
        self.recording.seek(tick)
        self.paused = False
        # The key that began a hold was let go long ago.
        steps = [Release()] if self.recording.simulation.state.hold else []
        self.apply(*steps, *((Change(changes), REFRESH) if changes else ()))
