"""The status bar: a hint, what the last E did, and where the player stands."""

from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from aimscope.explain.sentence import served_sentence
from aimscope.gameplay.simulation import Served
from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import label

_HINT = "Hold the right button to look, WASD to fly, E to interact. F1 lists the controls."


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.news = label(_HINT, "quiet")
        self.news.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.news.setIndent(8)
        self._pose = label(role="quiet")
        self._pose.setContentsMargins(0, 0, 8, 0)
        self._busy = QProgressBar(maximum=0)
        self._busy.setMaximumSize(120, 12)
        self.addWidget(self.news, 1)
        self.addPermanentWidget(self._busy)
        self.addPermanentWidget(self._pose)
        self._busy.hide()
        session.happened.connect(self._note)
        session.picture_changed.connect(self._show_pose)

    @property
    def is_busy(self) -> bool:
        return not self._busy.isHidden()

    def set_busy(self, text: str | None) -> None:
        self._busy.setVisible(text is not None)
        self.news.setText(text or _HINT)

    def _note(self, event: object) -> None:
        if isinstance(event, Served):
            self.news.setText(served_sentence(event))

    def _show_pose(self) -> None:
        if self._session.is_open:
            (x, y, z), (pitch, yaw, _) = self._session.state.view
            self._pose.setText(f"X={x:z.0f} Y={y:z.0f} Z={z:z.0f}   P={pitch:z.1f} Y={yaw:z.1f}")
