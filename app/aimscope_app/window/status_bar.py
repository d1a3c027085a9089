"""The status bar: a hint, what the last E did, and where the player stands."""

from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton, QWidget

from aimscope.game.explain.sentence import served_sentence
from aimscope.geometry.transforms import Stance
from aimscope_app.model.app_model import AppModel
from aimscope_app.model.operations import BackgroundWork
from aimscope_app.panels.widgets import OneLine, label

_HINT = "Hold the right button to look, WASD to fly, E to interact. F1 lists the controls."
_LOOKING_BACK = "The player stays put while you look back. Press L to go live, or choose Fly on from here."
_MESSAGE_MS = 4000
_PULSE_MS = 250
_PULSE_STEPS = 8
_PROGRESS_STEPS = 30


class StatusBar(QStatusBar):
    """The window's bottom line, which also holds the console and the progress of an opening."""

    def __init__(self, model: AppModel, console: QWidget) -> None:
        super().__init__(sizeGripEnabled=False)
        session = model.session
        self._session = session
        self.news = OneLine(_HINT, "quiet")
        self._pose = label(role="quiet")
        self._pose.setContentsMargins(0, 0, 8, 0)
        self._note = label(role="caveat")
        self._note.hide()
        self.cancel = QToolButton()
        self.cancel.setText("Cancel")
        self._progress = QProgressBar(maximum=_PULSE_STEPS, textVisible=False)
        self._progress.setMaximumSize(120, 12)
        # Qt's own busy bar repaints the window at every screen refresh, which slows the loading that it stands for.
        self._pulse = QTimer(self, interval=_PULSE_MS)
        self._pulse.timeout.connect(self._step_the_pulse)
        self.addWidget(self.news, 1)
        for widget in (self._note, self._progress, self.cancel, self._pose, console):
            self.addPermanentWidget(widget)
        self._progress.hide()
        self.cancel.hide()

        self.cancel.clicked.connect(model.operations.cancel_background_work)
        model.operations.background_changed.connect(self._show_background_work)
        model.operations.background_progressed.connect(self._show_progress)
        session.state_changed.connect(self._show_news)
        session.playback.refused.connect(lambda: self.showMessage(_LOOKING_BACK, _MESSAGE_MS))
        session.picture_changed.connect(self._show_pose)

    def show_background_note(self, text: str) -> None:
        """Shows a note on work that goes on in another process, or with "" none."""
        self._note.setText(text)
        self._note.setVisible(bool(text))

    def _show_background_work(self, work: BackgroundWork[Any] | None) -> None:
        """Shows the title of the work with a bar and Cancel, or with None the hint again."""
        self._progress.setVisible(work is not None)
        self.cancel.setVisible(work is not None)
        self._progress.setMaximum(_PULSE_STEPS)
        self._progress.setValue(0)
        if work:
            self._pulse.start()
            self.news.setText(f"{work.title}...")
        else:
            self._pulse.stop()
            self.news.setText(_HINT)

    def _step_the_pulse(self) -> None:
        self._progress.setValue((self._progress.value() + 1) % (_PULSE_STEPS + 1))

    def _show_progress(self, share: float) -> None:
        if share > 0:
            self._pulse.stop()
            self._progress.setMaximum(_PROGRESS_STEPS)
            self._progress.setValue(round(_PROGRESS_STEPS * share))

    def _show_news(self) -> None:
        served = self._session.state.served
        if self._progress.isHidden():
            self.news.setText(served_sentence(served, self._session.world) if served else _HINT)
        if self._session.playback.is_live and self.currentMessage() == _LOOKING_BACK:
            self.clearMessage()

    def _show_pose(self) -> None:
        """Shows the player's location, pitch and yaw, and whether they crouch."""
        if not self._session.is_open:
            return
        (x, y, z), (pitch, yaw, _), stance = self._session.state.view
        text = f"X={x:z.0f} Y={y:z.0f} Z={z:z.0f}   P={pitch:z.1f} Y={yaw:z.1f}"
        if stance is Stance.CROUCHED:
            text += "   crouched"
        self._pose.setText(text)
