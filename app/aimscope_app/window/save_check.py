"""Save as check: from a view or a range of the flight to a check in the scene file."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QMainWindow,
    QPlainTextEdit,
    QRadioButton,
    QWidget,
)

from aimscope.checks.pictures import unused_picture_name
from aimscope.checks.steps import CAMERAS, PICTURE_SIZE, Screenshot
from aimscope.checks.timeline.regression_check import RegressionCheck, regression_check_from, tuned_settings
from aimscope.checks.timeline.to_check import check_from
from aimscope.editing.operations import with_settings
from aimscope.editing.values import with_items
from aimscope.files.diagnostics import InputError
from aimscope.game.gameplay.clock import TICKS_PER_SECOND, to_ticks
from aimscope.progress import Progress
from aimscope.scene.settings import Changes, describe_changes
from aimscope_app.model.app_model import AppModel
from aimscope_app.model.jobs import Job
from aimscope_app.model.operations import BlockingWork
from aimscope_app.panels.widgets import caption, fixed_font, label, set_role
from aimscope_app.window.paused_dialog import PausedDialog
from aimscope_app.window.save_scene import choose_destination, save_scene
from aimscope_app.window.workspace import Workspace

_DEFAULT_RANGE_TICKS = to_ticks(15)
_PREVIEW_AFTER_MS = 150
_MESSAGE_MS = 4000


def _row_of(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    for widget in widgets:
        row.addWidget(widget)
    row.addStretch()
    return row


class SaveCheckDialog(PausedDialog):
    """The dialog that names a new check, shows its steps and writes it to the scene.

    `chosen` is the first and the last tick of the range that is marked on the timeline, if one is.
    """

    saved = Signal(Path)

    def __init__(self, model: AppModel, chosen: tuple[int, int] | None, window: QWidget) -> None:
        super().__init__(model, window)
        session = model.session
        self._session = session
        self._recording = session.playback.shown
        self._now = session.playback.tick
        self.setWindowTitle("Save as check")
        self.resize(720, 480)

        self.name = QLineEdit(f"{session.simulation.focused_primitive or 'nothing'} has the focus")
        self.name.selectAll()
        self.this_view = QRadioButton("Just this view")
        self.whole_range = QRadioButton("The flight from")
        earlier = max(self._now - _DEFAULT_RANGE_TICKS, self._recording.first_tick)
        first, last = chosen or (earlier, self._now)
        self.first = self._time_box(first)
        self.last = self._time_box(last)
        if chosen or session.playback.what_if:  # A second lane is about the flight, of which one view guards nothing.
            self.whole_range.setChecked(True)
        else:
            self.this_view.setChecked(True)
        self.with_picture = QCheckBox("End with a screenshot from the")
        self.camera = QComboBox()
        self.camera.addItems(CAMERAS)
        self.follows = QCheckBox()
        self.follows.setChecked(True)
        self.follows.setToolTip("Unticked, the check sets them itself, and then cannot notice a change to the scene's.")
        self._show_settings(tuned_settings(session.state.settings, session.world.scene.settings))
        self.preview = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.preview.setPlaceholderText("Finding the shortest steps...")
        self.preview.setFont(fixed_font())
        self.problem = label(role="caveat", wrap=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(lambda: self.queue_writing(self._write))
        self.buttons.rejected.connect(self.reject)
        self._lay_out()

        self._job = Job(self)
        self._job.finished.connect(self._show_steps)
        self._job.failed.connect(lambda message: self.problem.setText(message.removeprefix("error: ")))
        self.finished.connect(self._job.cancel)
        self._soon = QTimer(self, singleShot=True, interval=_PREVIEW_AFTER_MS)
        self._soon.timeout.connect(self._start_preview)
        self._follow_the_choices()
        self._soon.start()

    def _time_box(self, tick: int) -> QDoubleSpinBox:
        box = QDoubleSpinBox(suffix=" s", singleStep=0.5)
        box.setRange(self._recording.first_tick / TICKS_PER_SECOND, self._recording.last_tick / TICKS_PER_SECOND)
        box.setValue(tick / TICKS_PER_SECOND)
        return box

    def _lay_out(self) -> None:
        """Puts the controls in a form, from top to bottom."""
        form = QFormLayout(self)
        form.setSpacing(8)
        form.addRow("&Name", self.name)
        form.addRow("Keep", self.this_view)
        form.addRow("", _row_of(self.whole_range, self.first, label("to"), self.last))
        form.addRow("", _row_of(self.with_picture, self.camera))
        form.addRow("", self.follows)
        form.addRow("Steps", self.preview)
        form.addRow(self.problem)
        form.addRow(self.buttons)

    def _follow_the_choices(self) -> None:
        """Makes each choice renew the preview, and a change of either time choose the range."""
        for box in (self.first, self.last):
            box.valueChanged.connect(lambda: self.whole_range.setChecked(True))
        for signal in (
            self.whole_range.toggled,
            self.first.valueChanged,
            self.last.valueChanged,
            self.with_picture.toggled,
            self.follows.toggled,
            self.camera.activated,
        ):
            signal.connect(lambda: self._soon.start())

    def _work(self, picture_name: str = "picture") -> Callable[[Progress], RegressionCheck]:
        """Returns the work, for a worker thread, of making the check that the controls describe now."""
        first = last = self._now
        if self.whole_range.isChecked():
            first, last = sorted(to_ticks(box.value()) for box in (self.first, self.last))
        picture = None
        if self.with_picture.isChecked():
            # In plain colours, so that an artist's new material fails no check.
            layers = replace(self._session.display.layers, materials=False)
            picture = Screenshot(picture_name, self.camera.currentText(), PICTURE_SIZE, layers)
        name = self.name.text().strip() or "unnamed"
        recording = self._recording.for_another_thread()
        follows = self.follows.isChecked()

        def work(progress: Progress) -> RegressionCheck:
            if follows:
                return regression_check_from(recording, first, last, name, picture, progress)
            return RegressionCheck(check_from(recording, first, last, name, picture, progress), {}, False)

        return work

    def _start_preview(self) -> None:
        self.preview.clear()
        self.problem.clear()
        set_role(self.problem, "caveat")
        self._job.start(self._work())

    def _show_settings(self, settings: Changes) -> None:
        self.follows.setText(caption(f"Save {describe_changes(settings)} in the scene, for the check to follow"))
        self.follows.setHidden(not settings)

    def _show_steps(self, made: RegressionCheck) -> None:
        """Shows the check's steps, and whether it would notice if the tuned settings were taken back."""
        self.preview.setPlainText("\n".join(json.dumps(step, ensure_ascii=False) for step in made.check["steps"]))
        if self.follows.isChecked():
            self._show_settings(made.settings)
        if made.settings:
            outcome = "fails, so it guards that" if made.fails_without else "passes too, so it does not guard that"
            self.problem.setText(f"Without {describe_changes(made.settings)} this check {outcome}.")
            set_role(self.problem, "quiet" if made.fails_without else "caveat")

    async def _write(self) -> None:
        """Saves the scene with the new check, takes the check's pictures, and closes. A failure shows in the dialog."""
        session = self._session
        editor = self._model.editor
        try:
            destination = choose_destination(editor, self)
            if destination is None:
                return
            scene_files = [session.loaded.path, destination]
            picture_name = unused_picture_name(self.name.text(), scene_files, session.loaded.checks)
            made = await BlockingWork("Finding the shortest steps", self._work(picture_name))
            value = with_settings(editor.value, session.world.scene, made.settings)
            value = with_items(value, ("checks",), made.check)
            if not await save_scene(editor, self, destination, value):
                return
        except InputError as error:
            self.problem.setText(str(error))
            return
        self.saved.emit(destination)
        await self._model.checks.take_pictures(session.loaded.checks[-1])
        self.accept()


def ask_to_save_check(window: QMainWindow, model: AppModel, workspace: Workspace) -> None:
    """Opens the Save as check dialog. While the flight is being run again, it only says so in the status bar."""
    if model.session.playback.is_rerunning:
        message = "The flight is still being run again. Try once more in a moment."
        window.statusBar().showMessage(message, _MESSAGE_MS)
        return
    panels = workspace.panels

    def tell(path: Path) -> None:
        panels.banner.tell("news", f'Saved the check in {path}. "aimscope check" runs it.')
        workspace.bring_forward(panels.checks)

    dialog = SaveCheckDialog(model, panels.timeline.ruler.range, window)
    dialog.saved.connect(tell)
    dialog.open()
