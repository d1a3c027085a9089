"""How often each lane's focus flickers, and the search for the hysteresis that calms it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from aimscope.checks.timeline.hysteresis_search import HYSTERESIS, HysteresisResult, find_hysteresis
from aimscope_app.model.jobs import Job
from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import label, set_role

_FIND = "Find the hysteresis"


class FlickerBar(QWidget):
    """The count of flickers and the button that searches for a hysteresis, at the right above the lanes."""

    found = Signal(str)
    """The search has ended, with that text for the user."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._playback = session.playback
        self.count = label()
        self.find_button = QPushButton(_FIND)
        self.find_button.setToolTip("Finds the smallest FocusSwitchHysteresis that calms this flight, and shows it.")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 8, 2)
        row.addWidget(self.count)
        row.addWidget(self.find_button)
        self.job = Job(self)
        self.job.finished.connect(self._show_result)
        self.job.busy_changed.connect(lambda is_busy: self.find_button.setText("Cancel" if is_busy else _FIND))
        self.find_button.clicked.connect(self._find_or_cancel)
        session.scene_shown.connect(self.job.cancel)
        session.settings_changed.connect(
            lambda: self.find_button.setVisible(session.state.settings.applies(HYSTERESIS))
        )

    def refresh(self) -> None:
        """Shows how often the focus flickers in each lane, and enables the search if it does as flown."""
        flickers = self._playback.recording.lane.flickers
        what_if = self._playback.what_if
        if what_if and not self._playback.is_rerunning:
            self.count.setText(f"Flickers: {flickers} as flown, {what_if.lane.flickers} what if")
        else:
            self.count.setText(f"Flickers: {flickers}")
        set_role(self.count, "changed" if flickers else "quiet")
        self.find_button.setEnabled(bool(flickers) or self.job.is_busy)

    def _find_or_cancel(self) -> None:
        if self.job.is_busy:
            self.job.cancel()
        else:
            self._playback.set_paused(True)
            self.job.start(partial(find_hysteresis, self._playback.recording.for_another_thread()))

    def _show_result(self, result: HysteresisResult) -> None:
        """Runs the flight again in the second lane under the hysteresis that was found."""
        self._playback.set_paused(True)
        self._playback.change({HYSTERESIS: result.hysteresis})
        self.found.emit(f"{result} The second lane shows it, and Save as check keeps it.")
