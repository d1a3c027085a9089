"""Save as check: from a view or a range of the flight to a check in the scene file."""

import json
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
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
from aimscope.editing.operations import with_settings
from aimscope.editing.values import with_items
from aimscope.gameplay.clock import TICKS_PER_SECOND, to_ticks
from aimscope.progress import Progress
from aimscope.reading.diagnostics import InputError
from aimscope.scene.settings import Changes, describe_changes
from aimscope.timeline.guarding import Guard, guard_from, tuned
from aimscope.timeline.to_check import check_from
from aimscope_app.model.checks import ChecksModel
from aimscope_app.model.editor import Editor
from aimscope_app.model.jobs import Cancelled, Job
from aimscope_app.panels.widgets import caption, fixed_font, label, set_role
from aimscope_app.window.paused_dialog import open_paused
from aimscope_app.window.save_scene import choose_destination, save_scene
from aimscope_app.window.workspace import Workspace

_DEFAULT_STRETCH_TICKS = to_ticks(15)


class SaveCheckDialog(QDialog):
    """The dialog that names a new check, shows its steps and writes it to the scene."""

    saved = Signal(Path)

    def __init__(
        self, editor: Editor, checks_model: ChecksModel, chosen: tuple[int, int] | None, parent: QWidget
    ) -> None:
        super().__init__(parent)
        session = self._session = editor.session
        self._editor, self._checks_model = editor, checks_model
        session.playback.finish_replay()
        self._recording, self._now = session.playback.shown, session.playback.tick
        self.setWindowTitle("Save as check")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(720, 480)

        focus = session.simulation.focus_part
        self.name = QLineEdit(f"{focus or 'nothing'} has the focus")
        self.name.selectAll()
        self.this_view, self.whole_range = QRadioButton("Just this view"), QRadioButton("The flight from")
        earlier = max(self._now - _DEFAULT_STRETCH_TICKS, self._recording.first_tick)
        self.first, self.last = map(self._time_box, chosen or (earlier, self._now))
        # A second lane is about the flight, and one view would guard nothing of it.
        (self.whole_range if chosen or session.playback.what_if else self.this_view).setChecked(True)
        self.with_picture, self.camera = QCheckBox("End with a screenshot from the"), QComboBox()
        self.camera.addItems(CAMERAS)
        self.follows = QCheckBox()
        self.follows.setChecked(True)
        self.follows.setToolTip("Unticked, the check sets them itself, and then cannot notice a change to the scene's.")
        self._show_settings(tuned(session.state.settings, session.world.scene.settings))
        self.preview = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.preview.setPlaceholderText("Finding the shortest steps...")
        self.preview.setFont(fixed_font())
        self.problem = label(role="caveat", wrap=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel)

        form = QFormLayout(self)
        form.setSpacing(8)
        form.addRow("&Name", self.name)
        form.addRow("Keep", self.this_view)
        for widgets in ((self.whole_range, self.first, label("to"), self.last), (self.with_picture, self.camera)):
            row = QHBoxLayout()
            for widget in widgets:
                row.addWidget(widget)
            row.addStretch()
            form.addRow("", row)
        form.addRow("", self.follows)
        form.addRow("Steps", self.preview)
        form.addRow(self.problem)
        form.addRow(self.buttons)

        self._job = Job(self)
        self._job.finished.connect(self._show_steps)
        self._job.failed.connect(lambda message: self.problem.setText(message.removeprefix("error: ")))
        self.finished.connect(self._job.cancel)
        self._soon = QTimer(self, singleShot=True, interval=150)
        self._soon.timeout.connect(self._write_steps)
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
        self.buttons.accepted.connect(self._save)
        self.buttons.rejected.connect(self.reject)
        session.scene_shown.connect(self._give_up)
        self._soon.start()

    def _time_box(self, tick: int) -> QDoubleSpinBox:
        box = QDoubleSpinBox(suffix=" s", singleStep=0.5)
        box.setRange(self._recording.first_tick / TICKS_PER_SECOND, self._recording.last_tick / TICKS_PER_SECOND)
        box.setValue(tick / TICKS_PER_SECOND)
        return box

    def _work(self, picture_name: str = "picture") -> Callable[[Progress], Guard]:
        ticks = sorted(to_ticks(box.value()) for box in (self.first, self.last))
        first, last = ticks if self.whole_range.isChecked() else (self._now, self._now)
        picture = Screenshot(picture_name, self.camera.currentText(), PICTURE_SIZE, self._session.display.layers)
        wanted = picture if self.with_picture.isChecked() else None
        name, recording = self.name.text().strip() or "unnamed", self._recording.for_another_thread()
        follows = self.follows.isChecked()

        def work(progress: Progress) -> Guard:
            if follows:
                return guard_from(recording, first, last, name, wanted, progress)
            return Guard(check_from(recording, first, last, name, wanted, progress), {}, False)

        return work

    def _write_steps(self) -> None:
        self.preview.clear()
        self.problem.clear()
        set_role(self.problem, "caveat")
        self._job.start(self._work())

    def _show_settings(self, settings: Changes) -> None:
        self.follows.setText(caption(f"Save {describe_changes(settings)} in the scene, for the check to follow"))
        self.follows.setHidden(not settings)

    def _show_steps(self, guard: Guard) -> None:
        self.preview.setPlainText("\n".join(json.dumps(step, ensure_ascii=False) for step in guard.check["steps"]))
        if self.follows.isChecked():
            self._show_settings(guard.settings)
        if guard.settings:
            outcome = "fails, so it guards that" if guard.fails_without else "passes too, so it does not guard that"
            self.problem.setText(f"Without {describe_changes(guard.settings)} this check {outcome}.")
            set_role(self.problem, "quiet" if guard.fails_without else "caveat")

    def _give_up(self) -> None:
        """If the scene reloads meanwhile, the flight that this holds is of a scene that is gone."""
        if not self._editor.is_held:
            self.reject()

    def _save(self) -> None:
        with self._editor.held():
            self._write()

    def _write(self) -> None:
        session, source = self._session, self._session.loaded.path
        try:
            if (destination := choose_destination(self._editor, self)) is None:
                return
            picture_name = unused_picture_name(self.name.text(), [source, destination], session.loaded.checks)
            guard = self._editor.run_blocking("Finding the shortest steps", self._work(picture_name))
            value = with_settings(self._editor.value, session.world.scene, guard.settings)
            if not save_scene(self._editor, self, destination, with_items(value, ("checks",), guard.check)):
                return
        except Cancelled:
            return
        except InputError as error:
            self.problem.setText(str(error))
            return
        self.saved.emit(destination)
        self._checks_model.approve(session.loaded.checks[-1])
        self.accept()


def ask_to_save_check(window: QMainWindow, workspace: Workspace) -> None:
    """The game is paused while the dialog is up."""
    panels, playback = workspace.panels, workspace.panels.editor.session.playback
    if playback.is_rerunning:
        window.statusBar().showMessage("The flight is still being run again. Try once more in a moment.", 4000)
        return
    dialog = open_paused(
        window,
        playback,
        lambda: SaveCheckDialog(panels.editor, panels.checks_model, panels.timeline.ruler.range, window),
    )
    dialog.saved.connect(
        lambda path: panels.banner.tell("news", f'Saved the check in {path}. "aimscope check" runs it.')
    )
    dialog.saved.connect(lambda: workspace.bring_forward(panels.checks))
