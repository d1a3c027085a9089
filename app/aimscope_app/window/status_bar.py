"""The status bar: a hint, what the last E did, and where the player stands."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton, QWidget

from aimscope.explain.sentence import served_sentence
from aimscope.geometry.transforms import Stance
from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import OneLine, label

_HINT = "Hold the right button to look, WASD to fly, E to interact. F1 lists the controls."
_LOOKING_BACK = "The player stays put while you look back. Press L to go live, or choose Fly on from here."
_BUSY_STEPS, _PROGRESS_STEPS = 8, 30


class StatusBar(QStatusBar):
    """The window's bottom line, which also holds the console and the progress of an opening."""

    def __init__(self, session: Session, console: QWidget) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.news = OneLine(_HINT, "quiet")
        self._pose = label(role="quiet")
        self._pose.setContentsMargins(0, 0, 8, 0)
        # Qt's own busy bar repaints the window at every screen refresh, which slows the loading that it stands for.
        self.cancel = QToolButton()
        self.cancel.setText("Cancel")
        self._busy = QProgressBar(maximum=_BUSY_STEPS, textVisible=False)
        self._pulse = QTimer(self, interval=250)
        self._pulse.timeout.connect(lambda: self._busy.setValue((self._busy.value() + 1) % (_BUSY_STEPS + 1)))
        self._busy.setMaximumSize(120, 12)
        self.addWidget(self.news, 1)
        self.addPermanentWidget(self._busy)
        self.addPermanentWidget(self.cancel)
        self.addPermanentWidget(self._pose)
        self.addPermanentWidget(console)
        self._busy.hide()
        self.cancel.hide()
        session.state_changed.connect(self._show_news)
        session.playback.refused.connect(lambda: self.showMessage(_LOOKING_BACK, 4000))
        session.picture_changed.connect(self._show_pose)

    @property
    def is_busy(self) -> bool:
        return not self._busy.isHidden()

    def set_busy(self, text: str | None) -> None:
        self._busy.setVisible(text is not None)
        self.cancel.setVisible(text is not None)
        self._busy.setMaximum(_BUSY_STEPS)
        self._busy.setValue(0)
        self._pulse.stop() if text is None else self._pulse.start()
        self.news.setText(text or _HINT)

    def set_progress(self, share: float) -> None:
        if share > 0:
            self._pulse.stop()
            self._busy.setMaximum(_PROGRESS_STEPS)
            self._busy.setValue(round(_PROGRESS_STEPS * share))

    def _show_news(self) -> None:
        served = self._session.state.served
        if not self.is_busy:
            self.news.setText(served_sentence(served, self._session.world) if served else _HINT)
        if self._session.playback.is_live and self.currentMessage() == _LOOKING_BACK:
            self.clearMessage()

    def _show_pose(self) -> None:
        if self._session.is_open:
            (x, y, z), (pitch, yaw, _), stance = self._session.state.view
            self._pose.setText(
                f"X={x:z.0f} Y={y:z.0f} Z={z:z.0f}   P={pitch:z.1f} Y={yaw:z.1f}"
                + "   crouched" * (stance is Stance.CROUCHED)
            )
