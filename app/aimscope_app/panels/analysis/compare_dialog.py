"""The scene's settings beside the changed ones: two focus maps, their differences, and the checks that flip."""

from PIL.ImageQt import toqpixmap
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QGridLayout, QPlainTextEdit, QProgressBar, QWidget

from aimscope.analysis.compare import (
    CheckDiff,
    MapComparison,
    check_diff_text,
    compare_checks,
    compare_maps,
    focus_diff_text,
)
from aimscope.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Pose
from aimscope.scene.settings import Settings, describe_changes
from aimscope_app.model.jobs import Job
from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import label
from aimscope_app.render.offscreen_renderer import OffscreenRenderer

_WIDEST_MAP = 560
_REST_MS = 150
_SAME_MAPS = "No aim from here changes hands. A map has no incumbent, so hysteresis shows only on the timeline."
_NOTHING_CHANGED = "Change a tunable or a rule in the Rules panel, and what it does shows here."


class CompareDialog(QDialog):
    """It stays open beside the window, and follows the sliders and the player."""

    def __init__(self, session: Session, parent: QWidget, room: int) -> None:
        super().__init__(parent)
        self.setWindowTitle("Compare settings")
        self._session, self._offscreen = session, OffscreenRenderer()
        width = min(_WIDEST_MAP, max(room // 2 - 16, 240))
        self._size = (width, width * 5 // 8)
        self._mapped: object = None
        self._checked: object = None
        self.titles, self.pictures = ([label(role="title", wrap=True) for _ in range(2)], [label() for _ in range(2)])
        self.focus_diffs, self.check_diffs = (QPlainTextEdit(readOnly=True, tabChangesFocus=True) for _ in range(2))
        self.focus_diffs.setAccessibleName("Aim that changes hands")
        self.check_diffs.setAccessibleName("Checks that flip")
        self._progress = QProgressBar(textVisible=False, maximum=100)
        self._progress.setMaximumHeight(6)
        grid = QGridLayout(self)
        for column, text in enumerate((self.focus_diffs, self.check_diffs)):
            self.pictures[column].setFixedSize(*self._size)
            grid.addWidget(self.titles[column], 0, column, Qt.AlignmentFlag.AlignBottom)
            grid.addWidget(self.pictures[column], 1, column)
            grid.addWidget(text, 2, column)
        grid.addWidget(self._progress, 3, 0, 1, 2)
        self.resize(self.minimumSizeHint().width(), self._size[1] + 170)

        self._maps, self._checks = Job(self), Job(self)
        self._maps.finished.connect(self._show_maps)
        self._checks.finished.connect(self._show_check_diffs)
        self._checks.progressed.connect(lambda share: self._progress.setValue(round(100 * share)))
        self._checks.busy_changed.connect(lambda: self._progress.reset())
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._compare)
        session.scene_shown.connect(self._maps.cancel)
        for signal in (session.picture_changed, session.checks_changed):
            signal.connect(lambda: self._rest.start() if self.isVisible() else None)

    @property
    def is_settled(self) -> bool:
        return not (self._rest.isActive() or self._maps.is_busy or self._checks.is_busy)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._compare()

    def hideEvent(self, event: QHideEvent) -> None:
        self._rest.stop()
        self._maps.cancel()
        self._checks.cancel()
        self._mapped = self._checked = None

    def _compare(self) -> None:
        world, checks, state = self._session.world, self._session.loaded.checks, self._session.state
        after, view = state.settings, state.view
        # A scene's own changes are compared with today's game until there are others.
        before = world.scene.settings if after != world.scene.settings else Settings()
        self.titles[0].setText("The scene's settings" if before.differences() else "Today's game")
        self.titles[1].setText(describe_changes(after.differences(before)) or "No change yet")
        if (subject := (world, world.revision, view, before, after)) != self._mapped:
            self._mapped = subject
            width, height = (round(side * self.devicePixelRatioF()) for side in self._size)
            self._maps.start(
                lambda progress: (
                    compare_maps(world, view, before, after, (width, height), progress),
                    view,
                    before,
                    after,
                )
            )
        if (asked := (world, checks, before, after)) != self._checked:
            self._checked = asked
            self.check_diffs.setPlainText("Running the checks...")
            self._checks.start(
                lambda progress: compare_checks(Simulation(world.scene), checks, before, after, progress)
            )

    def _show_maps(self, made: tuple[MapComparison, Pose, Settings, Settings]) -> None:
        maps, view, before, after = made
        offscreen, ratio = self._offscreen.on(self._session.loaded.render_scene), self.devicePixelRatioF()
        for widget, settings, focus_map in zip(self.pictures, (before, after), (maps.before, maps.after), strict=True):
            pixmap = toqpixmap(offscreen.of_map(self._session.simulation, view, settings, focus_map, ratio))
            pixmap.setDevicePixelRatio(ratio)
            widget.setPixmap(pixmap)
        heading = f"{maps.share:.1%} of the view changes hands, outlined above." if maps.focus_diffs else _SAME_MAPS
        self.focus_diffs.setPlainText(
            "\n".join([heading if before != after else _NOTHING_CHANGED, *map(focus_diff_text, maps.focus_diffs)])
        )

    def _show_check_diffs(self, check_diffs: list[CheckDiff]) -> None:
        heading = f"Checks that flip: {len(check_diffs)} of {len(self._session.loaded.checks)}."
        self.check_diffs.setPlainText("\n".join([heading, *map(check_diff_text, check_diffs)]))
