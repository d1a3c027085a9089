"""File > Export a repro: the scene, the view, a note and the flight as one file."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDialogButtonBox,
    QFormLayout,
    QMainWindow,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from aimscope.analysis.repro.pack import USUAL_RADIUS_CM, Packed, pack
from aimscope.bundled import SCENE_SUFFIX
from aimscope.checks.timeline.regression_check import regression_check_from
from aimscope.files.atomic_write import write_file
from aimscope.files.diagnostics import InputError, input_error
from aimscope.game.gameplay.clock import TICKS_PER_SECOND
from aimscope.progress import Progress, subrange
from aimscope_app.model.app_model import AppModel
from aimscope_app.model.operations import BlockingWork
from aimscope_app.panels.widgets import label
from aimscope_app.window.paused_dialog import PausedDialog
from aimscope_app.window.save_scene import ask_for_destination, belongs_to_aimscope
from aimscope_app.window.workspace import Workspace

_INTRODUCTION = "One scene that needs no other file. It opens on this view, with your edits and checks."


class ExportDialog(PausedDialog):
    """The dialog that asks what a repro is to hold, and writes it.

    `chosen` is the first and the last tick of the range that is marked on the timeline, if one is.
    """

    exported = Signal(Path, list)
    """With the warnings."""

    def __init__(self, model: AppModel, chosen: tuple[int, int] | None, window: QWidget) -> None:
        super().__init__(model, window)
        playback = model.session.playback
        self._ticks = chosen or (playback.shown.first_tick, playback.tick)
        first, last = self._ticks
        self.setWindowTitle("Export a repro")
        self.resize(560, 280)
        self.note = QPlainTextEdit(placeholderText="What should they look at?", tabChangesFocus=True)
        self.flight = QCheckBox(f"The flight from {first / TICKS_PER_SECOND:.1f} s to {last / TICKS_PER_SECOND:.1f} s")
        self.flight.setToolTip("It goes in as a check, which the Checks tab can play.")
        self.flight.setChecked(True)
        self.radius = QSpinBox(suffix=" cm around each view", minimum=300, maximum=100_000, singleStep=500)
        self.radius.setValue(round(USUAL_RADIUS_CM))
        self.problem = label(role="caveat", wrap=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.buttons.addButton("Export...", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        self.buttons.accepted.connect(lambda: self.queue_writing(self._write))
        self.buttons.rejected.connect(self.reject)

        form = QFormLayout(self)
        form.addRow(label(_INTRODUCTION, wrap=True))
        form.addRow("&Note", self.note)
        form.addRow("With", self.flight)
        form.addRow("Of the &level", self.radius)
        form.setRowVisible(self.radius, model.session.world.scene.level is not None)
        form.addRow(self.problem)
        form.addRow(self.buttons)

    def _work(self) -> Callable[[Progress], Packed]:
        """Returns the work, for a worker thread, of packing the repro that the controls describe now."""
        session = self._model.session
        reading = self._model.editor.reading
        session.playback.finish_replay()
        recording = session.playback.shown.for_another_thread()
        view = session.state.view
        path = session.loaded.path
        first = last = session.playback.tick
        if self.flight.isChecked():
            first, last = self._ticks
        name = "The recorded flight" if first < last else "The exported view"
        note = self.note.toPlainText()
        radius_cm = self.radius.value() if reading.scene.level else None

        def work(progress: Progress) -> Packed:
            flight = regression_check_from(recording, first, last, name, progress=subrange(progress, 0.0, 0.5))
            return pack(
                reading.with_settings(reading.scene.settings.changed(flight.settings)),
                view=view,
                radius_cm=radius_cm,
                note=note,
                more_checks=[flight.check],
                saved_at=path,
                progress=subrange(progress, 0.5, 1.0),
            )

        return work

    async def _write(self) -> None:
        """Asks for a file, writes the repro there, and closes. A failure shows in the dialog."""
        own = self._model.session.loaded.path
        folder = Path.home() if belongs_to_aimscope(own) else own.parent
        offered = folder / f"{own.name.removesuffix(SCENE_SUFFIX)}-repro{SCENE_SUFFIX}"
        try:
            destination = ask_for_destination(self, "Export a repro", offered)
            if destination is None:
                return
            if destination.resolve() == own.resolve():
                raise input_error("This is the open scene. Give the repro another name.", destination)
            packed = await BlockingWork("Packing", self._work())
            write_file(destination, packed.text.encode("utf-8", "backslashreplace"))
        except InputError as error:
            self.problem.setText(str(error))
            return
        self.exported.emit(destination, packed.warnings)
        self.accept()


def ask_to_export(window: QMainWindow, model: AppModel, workspace: Workspace) -> None:
    """Opens the Export a repro dialog. The banner tells where the file went, and any warnings."""
    panels = workspace.panels

    def tell(path: Path, warnings: list[str]) -> None:
        news = f"Exported {path}. It needs no other file."
        panels.banner.tell("warning" if warnings else "news", "\n".join((news, *warnings)))

    dialog = ExportDialog(model, panels.timeline.ruler.range, window)
    dialog.exported.connect(tell)
    dialog.open()
