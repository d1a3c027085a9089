"""File > Export a repro: the scene, the view, a note and the flight as one file."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QMainWindow,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from aimscope.bundled import SCENE_SUFFIX
from aimscope.gameplay.clock import TICKS_PER_SECOND
from aimscope.progress import Progress, subrange
from aimscope.reading.atomic_write import write_file
from aimscope.reading.diagnostics import InputError, input_error
from aimscope.repro.pack import USUAL_RADIUS_CM, Packed, pack
from aimscope.timeline.guarding import guard_from
from aimscope_app.model.editor import Editor
from aimscope_app.model.jobs import Cancelled
from aimscope_app.panels.widgets import label
from aimscope_app.window.paused_dialog import open_paused
from aimscope_app.window.save_scene import ask_for_destination, belongs_to_aimscope
from aimscope_app.window.workspace import Workspace


class ExportDialog(QDialog):
    """The dialog that asks what a repro is to hold, and writes it."""

    exported = Signal(Path, list)
    """With the warnings."""

    def __init__(self, editor: Editor, chosen: tuple[int, int] | None, parent: QWidget) -> None:
        super().__init__(parent)
        self._editor, playback = editor, editor.session.playback
        self._ticks = first, last = chosen or (playback.shown.first_tick, playback.tick)
        self.setWindowTitle("Export a repro")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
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
        form = QFormLayout(self)
        form.addRow(
            label("One scene that needs no other file. It opens on this view, with your edits and checks.", wrap=True)
        )
        form.addRow("&Note", self.note)
        form.addRow("With", self.flight)
        form.addRow("Of the &level", self.radius)
        form.setRowVisible(self.radius, editor.session.world.scene.level is not None)
        form.addRow(self.problem)
        form.addRow(self.buttons)
        self.buttons.accepted.connect(self._export)
        self.buttons.rejected.connect(self.reject)

    def _pack(self) -> Packed:
        session, scene = self._editor.session, self._editor.scene
        session.playback.finish_replay()
        recording, view, path = session.playback.shown.for_another_thread(), session.state.view, session.loaded.path
        first, last = self._ticks if self.flight.isChecked() else (session.playback.tick,) * 2
        name, note = "The recorded flight" if first < last else "The exported view", self.note.toPlainText()
        radius_cm = self.radius.value() if scene.level else None

        def work(progress: Progress) -> Packed:
            guard = guard_from(recording, first, last, name, progress=subrange(progress, 0.0, 0.5))
            return pack(
                replace(scene, settings=scene.settings.changed(guard.settings)),
                view=view,
                radius_cm=radius_cm,
                note=note,
                more_checks=[guard.check],
                saved_at=path,
                progress=subrange(progress, 0.5, 1.0),
            )

        return self._editor.run_blocking("Packing", work)

    def _export(self) -> None:
        own = self._editor.session.loaded.path
        folder = Path.home() if belongs_to_aimscope(own) else own.parent
        offered = folder / f"{own.name.removesuffix(SCENE_SUFFIX)}-repro{SCENE_SUFFIX}"
        try:
            with self._editor.held():
                if (destination := ask_for_destination(self, "Export a repro", offered)) is None:
                    return
                if destination.resolve() == own.resolve():
                    raise input_error("This is the open scene. Give the repro another name.", destination)
                packed = self._pack()
            write_file(destination, packed.text.encode("utf-8", "backslashreplace"))
        except Cancelled:
            return
        except InputError as error:
            self.problem.setText(str(error))
            return
        self.exported.emit(destination, packed.warnings)
        self.accept()


def ask_to_export(window: QMainWindow, workspace: Workspace) -> None:
    """The game is paused while the dialog is up."""
    panels, playback = workspace.panels, workspace.panels.editor.session.playback
    dialog = open_paused(window, playback, lambda: ExportDialog(panels.editor, panels.timeline.ruler.range, window))

    def tell(path: Path, warnings: list[str]) -> None:
        news = f"Exported {path}. It needs no other file."
        panels.banner.tell("warning" if warnings else "news", "\n".join((news, *warnings)))

    dialog.exported.connect(tell)
    panels.editor.session.scene_shown.connect(dialog.reject)
