"""The open scene's checks: running them, and playing one in the views."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from aimscope.checks.pictures import picture_folder
from aimscope.checks.read_checks import Check
from aimscope.checks.runner import Failure, Runner
from aimscope.checks.steps import Screenshot, Wait
from aimscope.gameplay.clock import TICKS_PER_SECOND
from aimscope.gameplay.simulation import Simulation
from aimscope.progress import Progress
from aimscope.reading.diagnostics import InputError
from aimscope.timeline.recording import Recording
from aimscope_app.model.editor import Editor
from aimscope_app.model.jobs import Job
from aimscope_app.render.offscreen_renderer import OffscreenRenderer
from aimscope_app.render.render_scene import RenderScene

if TYPE_CHECKING:
    from PIL.Image import Image

_MS_ON_A_STEP = 450
_TICKS_A_BEAT = 2


class ChecksModel(QObject):
    """`results` has an entry for each check that has run: its failures, or none."""

    changed = Signal()
    failed = Signal(str)
    """A check could not be run at all."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor, self._session = editor, editor.session
        self._offscreen = OffscreenRenderer()
        self.results: dict[Check, list[Failure]] = {}
        self.played: tuple[Check, int] | None = None
        """The check in the views, and its step there."""
        self._recording: Recording | None = None
        self._ticks_to_wait = 0
        self._then: Callable[[], None] | None = None
        self.job = Job(self)
        self.job.finished.connect(lambda: self._then and self._then())
        self.job.failed.connect(self.failed)
        self.job.busy_changed.connect(self.changed)
        self._next_beat = QTimer(self, singleShot=True)
        self._next_beat.timeout.connect(self._play_on)
        self._session.checks_changed.connect(self._forget)

    @property
    def is_busy(self) -> bool:
        return self.job.is_busy or self._next_beat.isActive()

    def _forget(self) -> None:
        self.results = {}
        self.stop()

    def stop(self) -> None:
        self.played = None
        self.job.cancel()
        self._next_beat.stop()
        self.changed.emit()

    def _runner(self) -> Runner:
        loaded = self._session.loaded
        return Runner(loaded.simulation, self._offscreen.on(loaded.render_scene), picture_folder(loaded.path))

    def run(self, checks: Sequence[Check], *, then: Callable[[], None] | None = None) -> None:
        self._then = then
        self.job.start(self.work_of(checks))

    def work_of(self, checks: Sequence[Check], *, approve: bool = False) -> Callable[[Progress], None]:
        """For another thread, with a simulation of its own. Only pictures are taken on this one."""
        scene, pictures = self._session.world.scene, picture_folder(self._session.loaded.path)
        job, results, render_scene_of = self.job, self.results, cache(RenderScene)

        def paint(simulation: Simulation, screenshot: Screenshot) -> "Image":
            render_scene = render_scene_of(simulation.world)
            return job.on_ui_thread(lambda: self._offscreen.on(render_scene)(simulation, screenshot))

        def note(check: Check, failures: list[Failure]) -> None:
            results[check] = failures
            self.changed.emit()

        def work(progress: Progress) -> None:
            runner, share = Runner(Simulation(scene), paint, pictures), 0.0
            with runner.simulation.heard_by(lambda _: progress(share)):
                for done, check in enumerate(checks):
                    progress(share := done / len(checks))
                    job.on_ui_thread(partial(note, check, runner.run(check, approve=approve)))

        return work

    def approve(self, check: Check) -> None:
        """Done when it returns, so that closing the window next cannot leave a check without its pictures."""
        try:
            self._editor.run_blocking("Taking the pictures", self.work_of([check], approve=True), can_cancel=False)
        except InputError as error:
            self.failed.emit(str(error))

    def run_all(self) -> None:
        self._forget()
        self.run(self._session.loaded.checks)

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
