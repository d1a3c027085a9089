"""The open scene's checks: running them, and playing one in the views."""

from PySide6.QtCore import QObject, QTimer, Signal

from aimscope.checks.pictures import picture_folder
from aimscope.checks.read_checks import Check
from aimscope.checks.runner import Failure, Runner
from aimscope.checks.steps import Wait
from aimscope.gameplay.clock import TICKS_PER_SECOND
from aimscope.reading.diagnostics import InputError
from aimscope.timeline.recording import Recording
from aimscope_app.model.session import Session
from aimscope_app.render.photographer import Photographer

_MS_ON_A_STEP = 450
_TICKS_A_BEAT = 2


class Checking(QObject):
    """`results` has an entry for each check that has run: its failures, or none."""

    changed = Signal()
    failed = Signal(str)
    """A check could not be run at all."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._photographer = Photographer()
        self.results: dict[Check, list[Failure]] = {}
        self.played: tuple[Check, int] | None = None
        """The check in the views, and its step there."""
        self._queue: list[Check] = []
        self._recording: Recording | None = None
        self._ticks_to_wait = 0
        self._next_check = QTimer(self, singleShot=True)
        self._next_check.timeout.connect(self._run_next)
        self._next_beat = QTimer(self, singleShot=True)
        self._next_beat.timeout.connect(self._play_on)
        session.checks_changed.connect(self._forget)

    @property
    def is_busy(self) -> bool:
        return bool(self._queue) or self._next_beat.isActive()

    def _forget(self) -> None:
        self.results = {}
        self.stop()

    def stop(self) -> None:
        self._queue, self.played = [], None
        self._next_beat.stop()
        self.changed.emit()

    def _runner(self) -> Runner:
        self._photographer.stage = self._session.loaded.stage
        return Runner(self._session.simulation, self._photographer, picture_folder(self._session.loaded.path))

    def run(self, check: Check, *, approve: bool = False) -> None:
        """On the window's own simulation, which is put back afterwards."""
        try:
            with self._session.simulation.borrowed():
                self.results[check] = self._runner().run(check, approve=approve)
        except InputError as error:
            self._queue = []
            self.failed.emit(str(error))
        self.changed.emit()

    def run_all(self) -> None:
        self._forget()
        self._queue = list(self._session.loaded.checks)
        self._next_check.start(0)

    def _run_next(self) -> None:
        if self._queue:
            self.run(self._queue.pop(0))
            self._next_check.start(0)

    def play(self, check: Check) -> None:
        self.results.pop(check, None)
        self._recording = self._session.playback.begin_check()
        self.played, self._ticks_to_wait = (check, -1), 0
        self._play_on()

    def _play_on(self) -> None:
        playback, recording = self._session.playback, self._recording
        untouched = recording is playback.recording and playback.paused and not playback.what_if_changes
        if not (self.played and recording and untouched and playback.tick == recording.last_tick):
            self.stop()
            return
        if self._ticks_to_wait:
            for _ in range(ticks := min(self._ticks_to_wait, _TICKS_A_BEAT)):
                recording.tick()
            self._ticks_to_wait -= ticks
            self._next_beat.start(1000 * ticks // TICKS_PER_SECOND)
        else:
            self._play_step(recording, self.played[0], self.played[1] + 1)
        playback.moved.emit()

    def _play_step(self, recording: Recording, check: Check, number: int) -> None:
        self.played, step = (check, number), check.steps[number]
        if isinstance(step, Wait):
            self._ticks_to_wait = step.ticks if number + 1 < len(check.steps) else 0
        else:
            recording.apply(step)
        try:
            failure = self._runner().judge(check, number)
        except InputError as error:
            self.failed.emit(str(error))
        else:
            if failure or number + 1 == len(check.steps):
                self.results[check] = [failure] if failure else []
            else:
                self._next_beat.start(0 if self._ticks_to_wait else _MS_ON_A_STEP)
        self.changed.emit()
