"""The scene's settings beside the changed ones: two focus maps, the checks that flip, and the whole level."""

from typing import TYPE_CHECKING, NamedTuple

from PIL.ImageQt import toqpixmap
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QGridLayout, QPlainTextEdit, QProgressBar, QWidget

from aimscope.analysis.audit.kept import KeptResults
from aimscope.analysis.compare import (
    CheckDiff,
    MapComparison,
    check_diff_text,
    compare_checks,
    compare_maps,
    focus_diff_text,
)
from aimscope.game.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Pose
from aimscope.progress import Progress
from aimscope.scene.settings import Settings, describe_changes
from aimscope_app.model.effects import go_to_effect
from aimscope_app.model.jobs import Job
from aimscope_app.model.session import Session
from aimscope_app.panels.analysis.effect_list import EffectList
from aimscope_app.panels.widgets import label
from aimscope_app.render.offscreen_renderer import OffscreenRenderer

if TYPE_CHECKING:
    from aimscope.analysis.diff.effects import Diff

_WIDEST_MAP = 560
_NARROWEST_MAP = 240
_HEIGHT_BESIDE_THE_MAPS = 330
_PROGRESS_STEPS = 100
_REST_MS = 150
"""How long the sliders and the player must rest before a comparison starts."""
_SAME_MAPS = "No aim from here changes hands. A map has no incumbent, so hysteresis shows only on the timeline."
_NOTHING_CHANGED = "Change a tunable or a rule in the Rules panel, and what it does shows here."


class _ComparedMaps(NamedTuple):
    """Two focus maps, with the view and the settings that they were made for."""

    maps: MapComparison
    view: Pose
    before: Settings
    after: Settings


class CompareDialog(QDialog):
    """The Compare settings dialog, which stays open beside the window and follows the sliders and the player.

    `room` is the width in pixels that its two maps share.
    """

    def __init__(self, session: Session, parent: QWidget, room: int) -> None:
        super().__init__(parent)
        self.setWindowTitle("Compare settings")
        self._session = session
        self._offscreen = OffscreenRenderer()
        self._map_width = min(_WIDEST_MAP, max(room // 2 - 16, _NARROWEST_MAP))
        self._map_height = self._map_width * 5 // 8
        self._map_inputs: object = None
        """What the maps were last compared for. The same is not compared again."""
        self._check_inputs: object = None
        self.titles = [label(role="title", wrap=True), label(role="title", wrap=True)]
        self.pictures = [label(), label()]
        self.focus_diffs = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.focus_diffs.setAccessibleName("Aim that changes hands")
        self.check_diffs = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.check_diffs.setAccessibleName("Checks that flip")
        self._level_inputs: object = None
        self._kept = KeptResults()
        self.level_summary = label(wrap=True)
        self.effects = EffectList(names_maps=False)
        self._progress = QProgressBar(textVisible=False, maximum=_PROGRESS_STEPS)
        self._progress.setMaximumHeight(6)
        self._lay_out()

        self._map_job = Job(self)
        self._map_job.finished.connect(self._show_maps)
        self._check_job = Job(self)
        self._check_job.finished.connect(self._show_check_diffs)
        self._level_job = Job(self)
        self._level_job.finished.connect(self._show_level)
        self._level_job.failed.connect(self.level_summary.setText)
        self._level_job.progressed.connect(lambda share: self._progress.setValue(round(_PROGRESS_STEPS * share)))
        self._level_job.busy_changed.connect(lambda: self._progress.reset())
        self.effects.chosen.connect(lambda diff, effect: go_to_effect(session, diff, effect))
        self._rest_timer = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest_timer.timeout.connect(self._compare)
        session.scene_shown.connect(self._map_job.cancel)
        session.picture_changed.connect(self._compare_after_a_rest)
        session.checks_changed.connect(self._compare_after_a_rest)

    @property
    def is_settled(self) -> bool:
        """Returns whether no comparison is running or waiting to start."""
        jobs = (self._map_job, self._check_job, self._level_job)
        return not (self._rest_timer.isActive() or any(job.is_busy for job in jobs))

    def showEvent(self, event: QShowEvent) -> None:
        """Starts comparing at once."""
        super().showEvent(event)
        self._compare()

    def hideEvent(self, event: QHideEvent) -> None:
        """Cancels the comparisons. They start afresh when the dialog is shown again."""
        self._rest_timer.stop()
        self._map_job.cancel()
        self._check_job.cancel()
        self._level_job.cancel()
        self._level_inputs = None
        self._map_inputs = None
        self._check_inputs = None

    def _lay_out(self) -> None:
        """Makes two columns, each of a title, a map and a text, over the list for the whole level."""
        grid = QGridLayout(self)
        for column, text in enumerate((self.focus_diffs, self.check_diffs)):
            self.pictures[column].setFixedSize(self._map_width, self._map_height)
            grid.addWidget(self.titles[column], 0, column, Qt.AlignmentFlag.AlignBottom)
            grid.addWidget(self.pictures[column], 1, column)
            grid.addWidget(text, 2, column)
        for row, widget in enumerate((self.level_summary, self.effects, self._progress), 3):
            grid.addWidget(widget, row, 0, 1, 2)
        grid.setRowStretch(2, 1)
        grid.setRowStretch(4, 2)
        self.resize(self.minimumSizeHint().width(), self._map_height + _HEIGHT_BESIDE_THE_MAPS)

    def _compare_after_a_rest(self) -> None:
        if self.isVisible():
            self._rest_timer.start()

    def _compare(self) -> None:
        """Writes the titles, and starts to compare the scene's settings with those on show."""
        scene_settings = self._session.world.scene.settings
        after = self._session.state.settings
        # A scene's own changes are compared with today's game until there are others.
        before = scene_settings if after != scene_settings else after.changed(after.today)
        self.titles[0].setText("The scene's settings" if before.differences() else "Today's game")
        self.titles[1].setText(describe_changes(after.differences(before)) or "No change yet")
        self._compare_maps(before, after)
        self._compare_checks(before, after)
        self._compare_level(before, after)

    def _compare_level(self, before: Settings, after: Settings) -> None:
        """Starts the job that finds what the change of settings does to every target, unless nothing has changed."""
        scene = self._session.world.scene
        inputs = (scene, before, after)
        if inputs == self._level_inputs:
            return
        self._level_inputs = inputs
        self.level_summary.setText("Comparing the whole level...")
        self.effects.show_diffs([])

        def work(progress: Progress) -> "Diff":
            from aimscope.analysis.diff.run import diff  # Slow to import.
            from aimscope.analysis.diff.sides import Side

            return diff(Side.of(scene, before), Side.of(scene, after), self._kept, progress)

        self._level_job.start(work)

    def _show_level(self, result: "Diff") -> None:
        from aimscope.analysis.diff.effects import tally

        self.effects.show_diffs([("", result)], [("", note) for note in result.notes])
        invitation = " Click a row to go there." if result.effects else ""
        self.level_summary.setText(result.no_target or f"In the whole level: {tally(result.effects)}{invitation}")

    def _compare_maps(self, before: Settings, after: Settings) -> None:
        """Starts the job that makes a focus map under each of the settings, unless nothing has changed."""
        world = self._session.world
        view = self._session.state.view
        inputs = (world, world.revision, view, before, after)
        if inputs == self._map_inputs:
            return
        self._map_inputs = inputs
        ratio = self.devicePixelRatioF()
        size = (round(self._map_width * ratio), round(self._map_height * ratio))

        def work(progress: Progress) -> _ComparedMaps:
            maps = compare_maps(world, view, before, after, size, progress)
            return _ComparedMaps(maps, view, before, after)

        self._map_job.start(work)

    def _compare_checks(self, before: Settings, after: Settings) -> None:
        """Starts the job that runs the checks under each of the settings, unless nothing has changed."""
        world = self._session.world
        checks = self._session.loaded.checks
        inputs = (world, checks, before, after)
        if inputs == self._check_inputs:
            return
        self._check_inputs = inputs
        self.check_diffs.setPlainText("Running the checks...")
        self._check_job.start(lambda progress: compare_checks(Simulation(world.scene), checks, before, after, progress))

    def _show_maps(self, compared: _ComparedMaps) -> None:
        """Draws the two maps, and lists the aim that changes hands between them."""
        maps, view, before, after = compared
        offscreen = self._offscreen.on(self._session.loaded.render_scene)
        ratio = self.devicePixelRatioF()
        for widget, settings, focus_map in zip(self.pictures, (before, after), (maps.before, maps.after), strict=True):
            pixmap = toqpixmap(offscreen.of_map(self._session.simulation, view, settings, focus_map, ratio))
            pixmap.setDevicePixelRatio(ratio)
            widget.setPixmap(pixmap)
        if before == after:
            heading = _NOTHING_CHANGED
        elif maps.focus_diffs:
            heading = f"{maps.share:.1%} of the view changes hands, outlined above."
        else:
            heading = _SAME_MAPS
        self.focus_diffs.setPlainText("\n".join([heading, *map(focus_diff_text, maps.focus_diffs)]))

    def _show_check_diffs(self, check_diffs: list[CheckDiff]) -> None:
        heading = f"Checks that flip: {len(check_diffs)} of {len(self._session.loaded.checks)}."
        self.check_diffs.setPlainText("\n".join([heading, *map(check_diff_text, check_diffs)]))
