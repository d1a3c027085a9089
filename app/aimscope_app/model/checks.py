"""The open scene's checks: running them, and playing one in the views."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from aimscope.analysis.judging import Judge, Judgement, runner_for
from aimscope.checks.pictures import picture_folder
from aimscope.checks.read_checks import Check
from aimscope.checks.runner import Failure, Runner
from aimscope.checks.steps import Screenshot, Wait
from aimscope.checks.timeline.recording import Recording
from aimscope.files.diagnostics import InputError
from aimscope.game.gameplay.clock import TICKS_PER_SECOND
from aimscope.game.gameplay.simulation import Simulation
from aimscope.progress import Progress
from aimscope.scene.level import Level
from aimscope_app.model.editor import Editor
from aimscope_app.model.jobs import Job
from aimscope_app.model.operations import BlockingWork
from aimscope_app.render.offscreen_renderer import OffscreenRenderer
from aimscope_app.render.render_scene import RenderScene

if TYPE_CHECKING:
    from PIL.Image import Image

_MS_ON_A_STEP = 450
_TICKS_A_FRAME = 2
"""How many ticks of a played wait run between two pictures."""


def needs_edits(failures: Sequence[Failure]) -> bool:
    """Returns whether a check with these failures passes with the scene's edits, and only with them."""
    return any(failure.edits for failure in failures)


class ChecksModel(QObject):
    """The results of the open scene's checks, and the check that is being played. It belongs to the UI thread."""

    changed = Signal()
    failed = Signal(str)
    """A check could not be run at all."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._session = editor.session
        self._operations = editor.operations
        self._offscreen = OffscreenRenderer()
        self.results: dict[Check, list[Failure]] = {}
        """The failures of each check that has run. One that passed has none."""
        self.streamed: dict[Check, tuple[str, ...]] = {}
        """For each of those, the pieces of the level that it rests on and that are not loaded at the start."""
        self._awaiting_unreal: dict[str, Level | None] = {}
        """By name, each check that last passed only with the edits, and the level that it was run on."""
        self.played: tuple[Check, int] | None = None
        """The check in the views, and the index of its step there."""
        self._recording: Recording | None = None
        self._ticks_to_wait = 0
        self._then: Callable[[], None] | None = None
        self.job = Job(self)
        self.job.finished.connect(self._call_back)
        self.job.failed.connect(self.failed)
        self.job.busy_changed.connect(self.changed)
        self._play_timer = QTimer(self, singleShot=True)
        self._play_timer.timeout.connect(self._play_on)
        self._session.opened.connect(self._awaiting_unreal.clear)
        self._session.checks_changed.connect(self._follow_the_scene)

    @property
    def is_busy(self) -> bool:
        """Returns whether checks are being run, or one is being played."""
        return self.job.is_busy or self._play_timer.isActive()

    def stop(self) -> None:
        """Stops running and playing checks. The results so far are kept."""
        self.played = None
        self.job.cancel()
        self._play_timer.stop()
        self.changed.emit()

    def _forget(self) -> None:
        self.results = {}
        self.streamed = {}
        self.stop()

    def _follow_the_scene(self) -> None:
        """Drops the results. Once Unreal has saved the level, it runs the checks that were waiting for that."""
        self._forget()
        level = self._session.world.scene.level
        waiting = self._awaiting_unreal
        due = [check for check in self._session.loaded.checks if waiting.get(check.name, level) is not level]
        if due:
            self.run(due)

    def run(self, checks: Sequence[Check], *, then: Callable[[], None] | None = None) -> None:
        """Starts running checks on a worker thread, in place of any run under way. `then` is called after the last."""
        self._then = then
        self.job.start(self._work_of(checks))

    def run_all(self) -> None:
        """Drops all results, and starts running every check of the scene."""
        self._forget()
        self.run(self._session.loaded.checks)

    def _call_back(self) -> None:
        if self._then:
            self._then()

    def _work_of(self, checks: Sequence[Check], *, approve: bool = False) -> Callable[[Progress], None]:
        """Returns the work of running checks, for a worker thread, with a simulation of its own.

        It takes pictures and notes results on the UI thread. With `approve`, the pictures become the approved ones.
        """
        reading = self._session.loaded.reading
        pictures = picture_folder(self._session.loaded.path)
        job = self.job
        # A change of the scene replaces these, so that late results about the old one go nowhere.
        results = self.results
        streamed = self.streamed
        render_scene_of = cache(RenderScene)

        def paint(simulation: Simulation, screenshot: Screenshot) -> "Image":
            render_scene = render_scene_of(simulation.world)
            return job.on_ui_thread(lambda: self._offscreen.on(render_scene)(simulation, screenshot))

        def note(check: Check, judgement: Judgement) -> None:
            results[check] = judgement.failures
            streamed[check] = judgement.streamed
            if needs_edits(judgement.failures):
                self._awaiting_unreal[check.name] = reading.scene.level
            elif results is self.results:
                self._awaiting_unreal.pop(check.name, None)
            self.changed.emit()

        def work(progress: Progress) -> None:
            share = 0.0
            judge = Judge(reading, paint, pictures, heartbeat=lambda: progress(share))
            for done, check in enumerate(checks):
                share = done / len(checks)
                progress(share)
                judgement = judge.run(check, approve=approve)
                job.on_ui_thread(partial(note, check, judgement))

        return work

    def approve(self, check: Check) -> None:
        """Queues `take_pictures` for a check."""
        self._operations.submit(self.take_pictures(check))

    async def take_pictures(self, check: Check) -> None:
        """Runs a check, and saves its pictures as the approved ones. It does nothing if the scene has lost the check.

        It is an operation that cannot be cancelled, so that closing the window cannot leave a check without pictures.
        """
        if check not in self._session.loaded.checks:
            return
        work = self._work_of([check], approve=True)
        try:
            await BlockingWork("Taking the pictures", work, can_cancel=False, needs_ui_thread=True)
        except InputError as error:
            self.failed.emit(str(error))

    def play(self, check: Check) -> None:
        """Starts playing a check in the views, step by step, up to its first failure. The flight is set aside."""
        self.results.pop(check, None)
        self._recording = self._session.playback.begin_check()
        self.played = (check, -1)
        self._ticks_to_wait = 0
        self._play_on()

    def _has_user_taken_over(self, recording: Recording) -> bool:
        """Returns whether the views have left the end of the played check's recording, or show it changed."""
        playback = self._session.playback
        if recording is not playback.recording or not playback.paused or playback.what_if_changes:
            return True
        return playback.tick != recording.last_tick

    def _play_on(self) -> None:
        """Plays the next ticks of a wait, or else the next step. It stops if the user has taken over."""
        recording = self._recording
        if self.played is None or recording is None or self._has_user_taken_over(recording):
            self.stop()
            return
        if self._ticks_to_wait:
            ticks = min(self._ticks_to_wait, _TICKS_A_FRAME)
            for _ in range(ticks):
                recording.tick()
            self._ticks_to_wait -= ticks
            self._play_timer.start(1000 * ticks // TICKS_PER_SECOND)
        else:
            check, index = self.played
            self._play_step(recording, check, index + 1)
        self._session.playback.moved.emit()

    def _play_step(self, recording: Recording, check: Check, index: int) -> None:
        """Plays and judges one step, and then notes the check's result or schedules the next step."""
        self.played = (check, index)
        step = check.steps[index]
        is_last = index + 1 == len(check.steps)
        if isinstance(step, Wait):
            self._ticks_to_wait = 0 if is_last else step.ticks
        else:
            recording.apply(step)
        try:
            failure = self._runner().judge(check, index)
        except InputError as error:
            self.failed.emit(str(error))
        else:
            if failure:
                self.results[check] = [failure]
            elif not is_last:
                self._play_timer.start(0 if self._ticks_to_wait else _MS_ON_A_STEP)
            elif self._session.world.scene.level:
                self.run([check])  # The views show the edited level, and the verdict takes the level by itself too.
            else:
                self.results[check] = []
        self.changed.emit()

    def _runner(self) -> Runner:
        loaded = self._session.loaded
        return runner_for(loaded.simulation, self._offscreen.on(loaded.render_scene), picture_folder(loaded.path))
