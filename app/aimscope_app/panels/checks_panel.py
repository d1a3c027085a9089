"""The scene's checks: run them, see why one fails, and play it in the views."""

import json

from PIL.ImageQt import toqpixmap
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QGridLayout,
    QHBoxLayout,
    QPushButton,
    QTreeWidgetItem,
    QWidget,
)

from aimscope.checks.pictures import PictureFault
from aimscope.checks.read_checks import Check
from aimscope.checks.runner import Failure
from aimscope.game.explain.phrases import first_few, streamed_lines
from aimscope_app.model.checks import ChecksModel, needs_edits
from aimscope_app.model.session import Session
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import WrappingTree, label, tooltip

_THUMBNAIL_WIDTH = 420
_THUMBNAIL_MARGIN = 24
_PICTURE_TITLES = ("Approved", "New", "Difference")
_NAME_COLUMN = 0
_RESULT_COLUMN = 1


def _fault_text(failure: Failure) -> str:
    """Returns a failure's faults on one line."""
    # Of a failure without the edits, the first fault only names them, as the check's own row does.
    faults = failure.faults[1:] if failure.edits else failure.faults
    return "; ".join(faults)


def _verdict(failures: list[Failure], streamed: tuple[str, ...]) -> str:
    """Returns the words that say whether a check passed, passed only with the edits, or failed and where."""
    if not failures:
        caveats = [text for _, text in streamed_lines(streamed)]
        return ". ".join(["passed", *caveats])
    first = failures[0]
    if first.edits:
        return f"passes with your edits. It fails a build until Unreal has them: {first_few(first.edits, 3, '; ')}."
    return f"failed at step {first.step + 1}: {_fault_text(first)}"


def _color_of(failures: list[Failure]) -> TextColor:
    if needs_edits(failures):
        return TextColor.CHANGED
    return TextColor.BAD if failures else TextColor.GOOD


def _tally(results: list[list[Failure]]) -> str:
    """Returns how many checks passed and failed, and on a second line how many pass only with the edits, if any."""
    passed = results.count([])
    with_edits = sum(map(needs_edits, results))
    text = f"{passed} passed, {len(results) - passed - with_edits} failed"
    if with_edits:
        text += f"\n{with_edits} with your edits"
    return text


def _write_result(item: QTreeWidgetItem, text: str, color: TextColor) -> None:
    item.setText(_RESULT_COLUMN, text)
    item.setToolTip(_RESULT_COLUMN, tooltip(text) if text else "")
    set_text_color(item, _RESULT_COLUMN, color)


class PicturesDialog(QDialog):
    """A check's changed pictures, one at a time: approved, new and their difference. Accepting it approves all."""

    def __init__(self, faults: list[PictureFault], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Changed pictures")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._faults = faults
        self._shown_index = -1
        self._title = label(role="title")
        self._pictures = [label(role="quiet") for _ in _PICTURE_TITLES]
        self.approve = QPushButton("Approve the new pictures")
        next_picture = QPushButton("Next picture")
        next_picture.setEnabled(len(faults) > 1)
        close = QPushButton("Close")

        grid = QGridLayout(self)
        grid.addWidget(self._title, 0, 0, 1, len(_PICTURE_TITLES))
        for column, button in enumerate((next_picture, self.approve, close)):
            grid.addWidget(label(_PICTURE_TITLES[column], "quiet"), 1, column)
            grid.addWidget(self._pictures[column], 2, column)
            grid.addWidget(button, 3, column)
        close.setDefault(True)

        next_picture.clicked.connect(self._show_next)
        self.approve.clicked.connect(self.accept)
        close.clicked.connect(self.reject)
        self._show_next()

    def _show_next(self) -> None:
        """Shows the next changed picture, or after the last one the first."""
        self._shown_index = (self._shown_index + 1) % len(self._faults)
        fault = self._faults[self._shown_index]
        self._title.setText(f"{fault.path.name} ({self._shown_index + 1} of {len(self._faults)})")
        room = self.screen().availableSize().width() // len(self._pictures) - _THUMBNAIL_MARGIN
        side = min(_THUMBNAIL_WIDTH, room)
        smooth = Qt.TransformationMode.SmoothTransformation
        for widget, picture in zip(self._pictures, (fault.approved, fault.new, fault.difference), strict=True):
            widget.setText("none")
            if picture:
                widget.setPixmap(toqpixmap(picture).scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio, smooth))


class ChecksPanel(QWidget):
    """The Checks tab: a row for each of the scene's checks with its result, which opens to its steps."""

    def __init__(self, session: Session, checks_model: ChecksModel) -> None:
        super().__init__()
        self._session = session
        self._checks_model = checks_model
        self._items: dict[Check, QTreeWidgetItem] = {}
        self.tree = WrappingTree()
        self.tree.setColumnCount(2)
        self.tree.setHeaderHidden(True)
        self.tree.setExpandsOnDoubleClick(False)
        self.tree.setAccessibleName("Checks")
        self.tree.setColumnWidth(_NAME_COLUMN, 400)
        self.summary = label(role="quiet")
        self.run_all = QPushButton("Run all")
        self.play = QPushButton("Play in the view")
        self.pictures = QPushButton("Pictures...")
        self._lay_out()

        self.run_all.clicked.connect(self._run_or_stop)
        self.play.clicked.connect(self._play)
        self.pictures.clicked.connect(self._show_pictures)
        self.tree.itemActivated.connect(self._play)
        self.tree.itemSelectionChanged.connect(self._enable_buttons)
        session.checks_changed.connect(self._list_checks)
        checks_model.changed.connect(self._show_results)
        self._enable_buttons()

    def _lay_out(self) -> None:
        """Puts the buttons and the summary to the right of the list."""
        buttons = QGridLayout()
        buttons.addWidget(self.run_all, 0, 0)
        buttons.addWidget(self.play, 0, 1)
        buttons.addWidget(self.pictures, 1, 0)
        buttons.addWidget(self.summary, 1, 1)
        buttons.setRowStretch(2, 1)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 4, 8, 0)
        row.addWidget(self.tree, 1)
        row.addLayout(buttons)

    def _list_checks(self) -> None:
        """Makes a row for each check, and under it one for each step, much as the scene's file has it."""
        self._items = {}
        self.tree.clear()
        for check in self._session.loaded.checks:
            check_item = QTreeWidgetItem(self.tree, [check.name])
            self._items[check] = check_item
            for index, node in enumerate(check.step_nodes):
                without_braces = json.dumps(node.value, ensure_ascii=False)[1:-1]
                written = without_braces.replace('"', "")
                step_item = QTreeWidgetItem(check_item, [f"{index + 1}  {written}"])
                step_item.setToolTip(_NAME_COLUMN, tooltip(written))
        self._show_results()

    def _selected(self) -> Check | None:
        """Returns the check that the current row is, or is a step of."""
        current = self.tree.currentItem()
        if not current:
            return None
        check_item = current.parent() or current
        return next((check for check, item in self._items.items() if item is check_item), None)

    def _picture_faults(self, check: Check | None) -> list[PictureFault]:
        """Returns a check's changed pictures that can be approved. One of the level without its edits cannot."""
        failures = self._checks_model.results.get(check, []) if check else []
        return [failure.picture for failure in failures if failure.picture and not failure.edits]

    def _show_result(self, check: Check, item: QTreeWidgetItem) -> None:
        """Writes a check's verdict in its row, and each fault in the row of its step. One not yet run has neither."""
        failures = self._checks_model.results.get(check)
        if failures is None:
            failures = []
            verdict = ""
        else:
            verdict = _verdict(failures, self._checks_model.streamed.get(check, ()))
        color = _color_of(failures)
        _write_result(item, verdict, color)
        faults = {failure.step: _fault_text(failure) for failure in failures}
        for index in range(item.childCount()):
            if step_item := item.child(index):
                _write_result(step_item, faults.get(index, ""), color)

    def _show_results(self) -> None:
        results = self._checks_model.results
        for check, item in self._items.items():
            self._show_result(check, item)
        self._mark_played_step()
        self.summary.setText(_tally(list(results.values())) if results else f"{len(self._items)} to run")
        self._enable_buttons()

    def _mark_played_step(self) -> None:
        """Makes the step that the views show the current row, if a check is being played."""
        if not self._checks_model.played:
            return
        check, step_index = self._checks_model.played
        if check not in self._items:
            return
        check_item = self._items[check]
        if step_item := check_item.child(step_index):
            check_item.setExpanded(True)
            self.tree.setCurrentItem(step_item)

    def _enable_buttons(self) -> None:
        check = self._selected()
        self.run_all.setText("Stop" if self._checks_model.is_busy else "Run all")
        self.run_all.setEnabled(bool(self._items))
        self.play.setEnabled(check is not None)
        self.pictures.setEnabled(bool(self._picture_faults(check)))

    def _run_or_stop(self) -> None:
        if self._checks_model.is_busy:
            self._checks_model.stop()
        else:
            self._checks_model.run_all()

    def _play(self) -> None:
        if check := self._selected():
            self._checks_model.play(check)

    def _show_pictures(self) -> None:
        """Runs the chosen check to its end, and then offers its changed pictures for approval."""
        if check := self._selected():
            # Playing stops at the first changed picture, and approving takes them all.
            self._checks_model.run([check], then=lambda: self._offer_pictures(check))

    def _offer_pictures(self, check: Check) -> None:
        if faults := self._picture_faults(check):
            dialog = PicturesDialog(faults, self)
            dialog.accepted.connect(lambda: self._checks_model.approve(check))
            self._session.checks_changed.connect(dialog.reject)
            dialog.open()
