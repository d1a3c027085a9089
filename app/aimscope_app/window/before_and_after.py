"""The switch between the two sides of a change, which lies over the views."""

from typing import TYPE_CHECKING

from PIL.ImageQt import toqpixmap
from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QButtonGroup, QFrame, QHBoxLayout, QLabel, QPushButton, QWidget

from aimscope.game.gameplay.simulation import Simulation
from aimscope_app.model.effects import go_to_effect
from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import OneLine
from aimscope_app.render.offscreen_renderer import OffscreenRenderer
from aimscope_app.viewport.view import View
from aimscope_app.viewport.views import Views

if TYPE_CHECKING:
    from aimscope.analysis.diff.effects import Diff, Effect

_REDRAW_MS = 30


class _Picture(QLabel):
    """A picture that covers one view, and lets the mouse through to it."""

    def __init__(self, view: View, parent: QWidget) -> None:
        super().__init__(parent)
        self.view = view
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()


class BeforeAndAfter(QFrame):
    """A bar with the buttons Before and After. Before covers the views with the old side, from the same cameras.

    `stage` is the widget that holds the views.
    """

    back_wanted = Signal()
    shown_side = Signal(bool)
    """With whether the old side is on show."""

    def __init__(self, session: Session, views: Views, stage: QWidget) -> None:
        super().__init__(stage)
        self._session = session
        self._stage = stage
        self._shown: tuple[Diff, Effect, Simulation] | None = None
        self._renderer = OffscreenRenderer()
        self.pictures = [_Picture(view, stage) for view in (views.player, views.observer)]
        self.before = QPushButton("Before")
        self.after = QPushButton("After")
        self.text = OneLine()
        self.back = QPushButton("Back to the project")
        close = QPushButton("Close")
        self.setProperty("role", "news")
        group = QButtonGroup(self)
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 3, 10, 3)
        for button in (self.before, self.after):
            button.setCheckable(True)
            group.addButton(button)
            row.addWidget(button)
        row.addWidget(self.text, 1)
        row.addWidget(self.back)
        row.addWidget(close)
        for button in self.findChildren(QPushButton):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # The keys stay with the views.
        self.hide()

        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._redraw.timeout.connect(self._draw)
        self.before.toggled.connect(self._draw)
        self.back.clicked.connect(self.back_wanted)
        close.clicked.connect(self.leave)
        session.scene_shown.connect(self.leave)
        for signal in (session.picture_changed, views.mode_changed, views.observer.frameSwapped):
            signal.connect(self._draw_soon)
        for picture in self.pictures:
            picture.view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Draws the old side anew when a view has another size."""
        if event.type() == QEvent.Type.Resize:
            self._draw_soon()
        return False

    def begin(self, diff: "Diff", effect: "Effect") -> None:
        """Goes to an effect in the open scene, which is the diff's new side, and shows the bar."""
        go_to_effect(self._session, diff, effect)
        self._shown = (diff, effect, Simulation(diff.old.scene))
        self.after.setChecked(True)
        self.text.setText(f"{effect.cause_words}. {effect.message}")
        self.show()

    def leave(self) -> None:
        """Hides the bar, and shows the open scene again."""
        self._shown = None
        self.after.setChecked(True)
        self.hide()

    def _draw_soon(self) -> None:
        if self.before.isChecked() and not self._redraw.isActive():
            self._redraw.start()

    def _draw(self) -> None:
        """Covers each visible view with the old side as its camera sees it, or uncovers them if that is not wanted."""
        is_before = self._shown is not None and self.before.isChecked()
        self.shown_side.emit(is_before)
        for picture in self.pictures:
            picture.setVisible(is_before and picture.view.isVisible())
        if not (self._shown and is_before):
            return
        diff, effect, simulation = self._shown
        _, slots, marks = diff.staged(effect, diff.old, simulation)
        simulation.move(self._session.state.view)
        simulation.refresh()
        for picture, is_observer in zip(self.pictures, (False, True), strict=True):
            view = picture.view
            if view.isVisible():
                layers = self._session.display.layers
                ratio = view.devicePixelRatioF()
                image = self._renderer.through(
                    view.camera(), simulation, layers, slots, marks, ratio, is_observer=is_observer
                )
                pixmap = toqpixmap(image)
                pixmap.setDevicePixelRatio(ratio)
                picture.setPixmap(pixmap)
                picture.setGeometry(view.rect().translated(view.mapTo(self._stage, view.rect().topLeft())))
                picture.raise_()
