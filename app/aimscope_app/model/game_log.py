"""A log of the game, and the comparison of its spots with the open scene."""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from aimscope.analysis.spots import Comparison, compare_spots
from aimscope.checks.steps import SetFocus
from aimscope.progress import Progress
from aimscope.timeline.recording import camera_step
from aimscope.unreal.game_log import LogReader, newest_log
from aimscope_app.model.jobs import Job
from aimscope_app.model.session import Session

_LOOK_EVERY_MS = 400


class GameLogModel(QObject):
    """It polls, since Windows does not tell of each write to a file that stays open."""

    changed = Signal()
    went_to = Signal(int)
    """With the spot's place in `comparisons`."""
    failed = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.reader: LogReader | None = None
        self.comparisons: list[Comparison] = []
        self.follows = False
        self._compared_in: object = None
        self._flies_to_news = self._is_catching_up = False
        self.reading, self.comparing = Job(self), Job(self)
        self.reading.finished.connect(self._compare)
        self.reading.failed.connect(self._give_up)
        self.comparing.finished.connect(self._show)
        self._poll = QTimer(self, interval=_LOOK_EVERY_MS)
        self._poll.timeout.connect(self._look)
        self._soon = QTimer(self, singleShot=True, interval=200)
        self._soon.timeout.connect(self._compare)
        for signal in (session.scene_shown, session.settings_changed):
            signal.connect(lambda: self._soon.start() if self.reader else None)
        session.opened.connect(self.changed)

    @property
    def project(self) -> Path | None:
        content = self._session.world.scene.project if self._session.is_open else None
        return content.root if content else None

    @property
    def can_follow(self) -> bool:
        return bool(self.project or self.reader)

    def open(self, path: Path) -> None:
        """It goes to the first spot that differs, or else to the last."""
        self.follow(False)
        self._begin(path)
        self._read(to_the_end=True)

    def follow(self, follows: bool) -> None:
        """Each spot that the project's newest log gains from now on is flown to; with no project, the open log's."""
        self.follows = follows and self.can_follow
        self._poll.start() if self.follows else self._poll.stop()
        if self.follows:
            self._is_catching_up = True
            self._look()
        self.changed.emit()

    def _begin(self, path: Path) -> None:
        self.comparing.cancel()
        self.reader, self.comparisons, self._flies_to_news = LogReader(path), [], True
        self.changed.emit()

    def _look(self) -> None:
        if self.reading.is_busy or self.comparing.is_busy:
            return
        newest = newest_log(self.project) if self.project else None
        if newest and not (self.reader and self.reader.path == newest):
            self._begin(newest)
        if self.reader and self.reader.path.is_file():
            self._flies_to_news = not self._is_catching_up
            self._read()
        self._is_catching_up = False

    def _read(self, *, to_the_end: bool = False) -> None:
        reader = self.reader
        assert reader

        def work(progress: Progress) -> None:
            reader.read(progress)
            if to_the_end:
                reader.finish()

        self.reading.start(work)

    def _give_up(self, message: str) -> None:
        self.reader, self.comparisons = None, []
        self.follow(False)
        self.failed.emit(message)

    def _compare(self) -> None:
        session = self._session
        if not (self.reader and session.is_open) or self.reading.is_busy:
            return
        spots, settings, known = list(self.reader.spots), session.state.settings, self.comparisons
        subject = (session.world.scene, settings)
        if subject != self._compared_in or [each.spot for each in known] != spots[: len(known)]:
            known = []
        if len(known) == len(spots) == len(self.comparisons):
            self._flies_to_news = False
            self.changed.emit()
            return
        simulation = session.simulation.twin()

        def work(progress: Progress) -> tuple[object, list[Comparison]]:
            found = list(known)
            for each in compare_spots(spots[len(known) :], simulation, settings):
                found.append(each)
                progress(len(found) / len(spots))
            return subject, found

        self.comparing.start(work)

    def _show(self, result: tuple[object, list[Comparison]]) -> None:
        before, (self._compared_in, self.comparisons) = self.comparisons, result
        flies, self._flies_to_news, found = self._flies_to_news, False, self.comparisons
        self.changed.emit()
        if flies and found and (not before or before[-1].spot != found[-1].spot):
            differing = (number for number, each in enumerate(found) if each.agrees is False and not self.follows)
            self.go_to(next(differing, len(found) - 1))

    def go_to(self, number: int) -> None:
        """With no incumbent, since the game's line gives the winner before hysteresis."""
        self._session.playback.go_live()
        self._session.apply(SetFocus(None), camera_step(self.comparisons[number].decision.trace.view, refresh=True))
        self.went_to.emit(number)
