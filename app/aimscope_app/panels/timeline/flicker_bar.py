"""How often each lane's focus flickers, and the search for the hysteresis that calms it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from aimscope.timeline.calming import HYSTERESIS, Calming, calm
from aimscope_app.model.jobs import Job
from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import label, set_role

_FIND = "Find the hysteresis"


class FlickerBar(QWidget):
    """The right end of the timeline's second line."""

    found = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._playback = session.playback
        self.count, self.find_button = label(), QPushButton(_FIND)
        self.find_button.setToolTip("Finds the smallest FocusSwitchHysteresis that calms this flight, and shows it.")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 8, 2)
        row.addWidget(self.count)
        row.addWidget(self.find_button)
        self.job = Job(self)
        self.job.finished.connect(self._show)
        self.job.busy_changed.connect(lambda is_busy: self.find_button.setText("Cancel" if is_busy else _FIND))
        self.find_button.clicked.connect(lambda: self.job.cancel() if self.job.is_busy else self._find())
        session.scene_shown.connect(self.job.cancel)

    def refresh(self) -> None:
        flown, other = self._playback.recording.lane.flickers, self._playback.what_if
        text = f"Flickers: {flown}"
        if other and not self._playback.is_rerunning:
            text = f"Flickers: {flown} as flown, {other.lane.flickers} what if"
        self.count.setText(text)
        set_role(self.count, "changed" if flown else "quiet")
        self.find_button.setEnabled(bool(flown) or self.job.is_busy)

    def _find(self) -> None:
        self._playback.set_paused(True)
        self.job.start(partial(calm, self._playback.recording.for_another_thread()))

    def _show(self, calming: Calming) -> None:
        self._playback.set_paused(True)
        self._playback.change({HYSTERESIS: calming.hysteresis})
        self.found.emit(f"{calming} The second lane shows it, and Save as check keeps it.")
