"""A log of the game, and the comparison of its spots with the open scene."""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from aimscope.analysis.log.reader import LogReader, Spot, newest_log
from aimscope.analysis.log.spots import Comparison, SpotResult, compare_spots, why_nothing_is_compared
from aimscope.checks.steps import SetFocus
from aimscope.checks.timeline.recording import camera_step
from aimscope.progress import Progress
from aimscope_app.model.jobs import Job
from aimscope_app.model.session import Session

_LOOK_EVERY_MS = 400
_COMPARE_AFTER_MS = 200


class GameLogModel(QObject):
    """The open log, and its spots as compared with the scene. It belongs to the UI thread.

    It follows a log by polling, since Windows does not tell of each write to a file that stays open.
    """

    changed = Signal()
    went_to = Signal(int)
    """With the spot's index in `comparisons`."""
    failed = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.reader: LogReader | None = None
        self.comparisons: list[SpotResult] = []
        self.is_compared = False
        """Whether `comparisons` is a result, and not only empty while the log is being read."""
        self.follows = False
        self._compared_in: object = None
        """The scene and the settings that `comparisons` were made with."""
        self._wanted: Spot | None = None
        self._flies_to_new_spots = False
        self._is_catching_up = False
        """Following has just begun, so the spots of the next reading are not news."""
        self.reading = Job(self)
        self.reading.finished.connect(self._compare)
        self.reading.failed.connect(self._give_up)
        self.comparing = Job(self)
        self.comparing.finished.connect(self._show)
        self._poll = QTimer(self, interval=_LOOK_EVERY_MS)
        self._poll.timeout.connect(self._look)
        self._soon = QTimer(self, singleShot=True, interval=_COMPARE_AFTER_MS)
        self._soon.timeout.connect(self._compare)
        session.scene_shown.connect(self._compare_soon)
        session.settings_changed.connect(self._compare_soon)
        session.opened.connect(self.changed)

    @property
    def project(self) -> Path | None:
        """Returns the folder of the open scene's Unreal project, or None if there is none."""
        content = self._session.world.scene.project if self._session.is_open else None
        return content.root if content else None

    @property
    def can_follow(self) -> bool:
        """Returns whether there is something to follow: a project that may get logs, or an open log."""
        return bool(self.project or self.reader)

    @property
    def why_nothing_is_compared(self) -> str | None:
        """Returns why the log gave nothing to compare, or None if it gave something or has not been compared yet."""
        if self.reader and self.is_compared:
            return why_nothing_is_compared(self.reader, self.comparisons)
        return None

    def open(self, path: Path) -> None:
        """Stops following, and starts reading a log and comparing it with the scene.

        The player then goes to the first spot that differs, or else to the last in this map.
        """
        self.follow(False)
        self._begin(path)
        self._read(to_the_end=True)

    def follow(self, follows: bool) -> None:
        """Starts or stops flying to each spot that the project's newest log gains, or with no project the open log.

        It does not start unless `can_follow` is true.
        """
        self.follows = follows and self.can_follow
        if self.follows:
            self._poll.start()
            self._is_catching_up = True
            self._look()
        else:
            self._poll.stop()
        self.changed.emit()

    def _begin(self, path: Path) -> None:
        """Takes another log, of which nothing is read yet."""
        self.comparing.cancel()
        self.reader = LogReader(path)
        self.comparisons = []
        self.is_compared = False
        self._flies_to_new_spots = True
        self._wanted = None
        self.changed.emit()

    def _look(self) -> None:
        """Turns to the project's newest log, and starts reading what it has gained, unless work is under way."""
        if self.reading.is_busy or self.comparing.is_busy:
            return
        newest = newest_log(self.project) if self.project else None
        if newest and not (self.reader and self.reader.path == newest):
            self._begin(newest)
        if self.reader and self.reader.path.is_file():
            self._flies_to_new_spots = not self._is_catching_up
            self._read()
        self._is_catching_up = False

    def _read(self, *, to_the_end: bool = False) -> None:
        """Starts reading the log's new lines. With `to_the_end`, no more are expected."""
        reader = self.reader
        assert reader

        def work(progress: Progress) -> None:
            reader.read(progress)
            if to_the_end:
                reader.finish()

        self.reading.start(work)

    def _give_up(self, message: str) -> None:
        self.reader = None
        self.comparisons = []
        self.follow(False)
        self.failed.emit(message)

    def _compare_soon(self) -> None:
        if self.reader:
            self._soon.start()

    def _compare(self) -> None:
        """Starts comparing the spots that have not been compared with this scene under these settings."""
        session = self._session
        if not (self.reader and session.is_open) or self.reading.is_busy:
            return
        spots = list(self.reader.spots)
        settings = session.state.settings
        subject = (session.world.scene, settings)
        known = self.comparisons
        if subject != self._compared_in or [result.spot for result in known] != spots[: len(known)]:
            known = []
        if len(known) == len(spots) == len(self.comparisons):
            self._flies_to_new_spots = False
            self.is_compared = True
            self.changed.emit()
            return
        simulation = session.simulation.copy_at_start()

        def work(progress: Progress) -> tuple[object, list[SpotResult]]:
            results = list(known)
            for result in compare_spots(spots, simulation, settings, len(known)):
                results.append(result)
                progress(len(results) / len(spots))
            return subject, results

        self.comparing.start(work)

    def _show(self, compared: tuple[object, list[SpotResult]]) -> None:
        """Takes the results of a comparison, and goes to the spot that was asked for, or else to a new one."""
        last_spot_before = self.comparisons[-1].spot if self.comparisons else None
        flies = self._flies_to_new_spots
        wanted = self._wanted
        self._compared_in, self.comparisons = compared
        self._flies_to_new_spots = False
        self._wanted = None
        self.is_compared = True
        self.changed.emit()
        spots = [result.spot for result in self.comparisons]
        if wanted in spots:
            self.go_to(spots.index(wanted))
        elif flies and spots and spots[-1] != last_spot_before:
            self.go_to(len(spots) - 1 if self.follows else self._most_telling())

    def _most_telling(self) -> int:
        """Returns the index of the first spot that differs, or else of the last in this map, or else of the last."""
        chosen = len(self.comparisons) - 1
        for index, result in enumerate(self.comparisons):
            if isinstance(result, Comparison):
                if result.agrees is False:
                    return index
                chosen = index
        return chosen

    def go_to(self, index: int) -> None:
        """Marks the spot at an index of `comparisons`, and moves the player to it if it is in this map."""
        result = self.comparisons[index]
        if isinstance(result, Comparison):
            self._session.playback.go_live()
            # With no incumbent, since the game's line gives the winner before hysteresis.
            self._session.apply(SetFocus(None), camera_step(result.decision.trace.view, refresh=True))
        self.went_to.emit(index)

    def go_to_once_compared(self, spot: Spot) -> None:
        """Goes to a spot as soon as the log has been compared with the scene that has just been opened."""
        self.comparing.cancel()  # It is about the scene before.
        self._wanted = spot
