"""Save as check: from a view or a stretch of the flight to a check in the scene file."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QRadioButton,
    QWidget,
)

from aimscope.bundled import SCENE_SUFFIX, SCENES
from aimscope.checks.pictures import copy_pictures, unused_picture_name
from aimscope.checks.read_checks import read_checks
from aimscope.checks.steps import CAMERAS, PICTURE_SIZE, Screenshot
from aimscope.gameplay.clock import TICKS_PER_SECOND, to_ticks
from aimscope.reading.diagnostics import InputError, input_error
from aimscope.reading.writing import is_read_only
from aimscope.scene.document import SceneDocument
from aimscope.timeline.to_check import check_from
from aimscope_app.model.checking import Checking
from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import label

_DEFAULT_STRETCH_TICKS = to_ticks(15)


def _belongs_to_aimscope(path: Path) -> bool:
    return path.resolve().parent == SCENES.resolve()


class SaveCheckDialog(QDialog):
    saved = Signal(Path)

    def __init__(self, session: Session, checking: Checking, chosen: tuple[int, int] | None, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._checking = session, checking
        self._recording, self._now = session.playback.shown, session.playback.tick
        self._check: dict[str, Any] | None = None
        self.setWindowTitle("Save as check")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(720, 480)

        focus = session.simulation.focus_part
        self.name = QLineEdit(f"{focus or 'nothing'} has the focus")
        self.name.selectAll()
        self.this_view, self.stretch = QRadioButton("Just this view"), QRadioButton("The flight from")
        earlier = max(self._now - _DEFAULT_STRETCH_TICKS, self._recording.first_tick)
        self.first, self.last = map(self._time_box, chosen or (earlier, self._now))
        (self.stretch if chosen else self.this_view).setChecked(True)
        self.with_picture, self.camera = QCheckBox("End with a screenshot from the"), QComboBox()
        self.camera.addItems(CAMERAS)
        self.preview = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.preview.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.problem = label(role="caveat", wrap=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel)

        form = QFormLayout(self)
        form.setSpacing(8)
        form.addRow("&Name", self.name)
        form.addRow("Keep", self.this_view)
        for widgets in ((self.stretch, self.first, label("to"), self.last), (self.with_picture, self.camera)):
            row = QHBoxLayout()
            for widget in widgets:
                row.addWidget(widget)
            row.addStretch()
            form.addRow("", row)
        form.addRow("Steps", self.preview)
        form.addRow(self.problem)
        form.addRow(self.buttons)

        self._soon = QTimer(self, singleShot=True, interval=150)
        self._soon.timeout.connect(self._write_steps)
        for box in (self.first, self.last):
            box.valueChanged.connect(lambda: self.stretch.setChecked(True))
        for signal in (
            self.stretch.toggled,
            self.first.valueChanged,
            self.last.valueChanged,
            self.with_picture.toggled,
            self.camera.activated,
        ):
            signal.connect(lambda: self._soon.start())
        self.buttons.accepted.connect(self._save)
        self.buttons.rejected.connect(self.reject)
        self._soon.start()

    def _time_box(self, tick: int) -> QDoubleSpinBox:
        box = QDoubleSpinBox(suffix=" s", singleStep=0.5)
        box.setRange(self._recording.first_tick / TICKS_PER_SECOND, self._recording.last_tick / TICKS_PER_SECOND)
        box.setValue(tick / TICKS_PER_SECOND)
        return box

    def _write_steps(self, picture_name: str = "picture") -> None:
        ticks = sorted(to_ticks(box.value()) for box in (self.first, self.last))
        first, last = ticks if self.stretch.isChecked() else (self._now, self._now)
        picture = Screenshot(picture_name, self.camera.currentText(), PICTURE_SIZE, self._session.layers)
        name = self.name.text().strip() or "unnamed"
        try:
            self._check = check_from(
                self._recording, first, last, name, picture if self.with_picture.isChecked() else None
            )
            self.preview.setPlainText("\n".join(json.dumps(step, ensure_ascii=False) for step in self._check["steps"]))
            self.problem.clear()
        except InputError as error:
            self._check = None
            self.preview.clear()
            self.problem.setText(error.diagnostic.message)

    def _destination(self) -> Path | None:
        path = self._session.loaded.path
        if not (_belongs_to_aimscope(path) or is_read_only(path) or is_read_only(path.parent)):
            return path
        title = "This scene cannot be changed. Save a copy"
        chosen = QFileDialog.getSaveFileName(self, title, str(Path.home() / path.name), f"Scenes (*{SCENE_SUFFIX})")[0]
        if not chosen:
            return None
        # Folders are searched for this ending. Adding it must not overwrite a file that the dialog never asked about.
        copy = Path(re.sub(r"(?i)(\.scene)?(\.json)?$", "", chosen, count=1) + SCENE_SUFFIX)
        if _belongs_to_aimscope(copy) or (copy != Path(chosen) and copy.exists()):
            raise input_error(
                "That file is already there, or is one of Aimscope's own. Choose another name or folder.", copy
            )
        return copy

    def _agrees_to_lose_comments(self) -> bool:
        question = "The file has to be written out afresh, which loses its comments. Save all the same?"
        answers = QMessageBox.StandardButton
        return (
            QMessageBox.question(self, "Save as check", question, answers.Save | answers.Cancel, answers.Cancel)
            == answers.Save
        )

    def _save(self) -> None:
        self._soon.stop()
        session, source = self._session, self._session.loaded.path
        try:
            if (destination := self._destination()) is None:
                return
            self._write_steps(unused_picture_name(self.name.text(), [source, destination], session.loaded.checks))
            if self._check is None:
                return
            document = SceneDocument(source)
            document.move_to(destination)
            document.add_check(self._check)
            checks = read_checks(replace(session.world.scene, checks=document.checks()))
            if document.lost_comments and not self._agrees_to_lose_comments():
                return
            copy_pictures(source, destination)
            document.save()
        except InputError as error:
            self.problem.setText(str(error))
            return
        session.note_saved(destination, checks)
        self.saved.emit(destination)
        self._checking.run(checks[-1], approve=True)
        self.accept()
