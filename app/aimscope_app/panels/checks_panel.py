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
from aimscope_app.model.checks import ChecksModel
from aimscope_app.model.session import Session
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import WrappingTree, label, tooltip

_THUMBNAIL_WIDTH = 420


class PicturesDialog(QDialog):
    """Accepting it approves the new pictures."""

    def __init__(self, faults: list[PictureFault], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Changed pictures")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._faults, self._number = faults, -1
        self._title = label(role="title")
        self._pictures = [label(role="quiet") for _ in range(3)]
        self.approve, self._next, close = (
            QPushButton("Approve the new pictures"),
            QPushButton("Next picture"),
            QPushButton("Close"),
        )
        grid = QGridLayout(self)
        grid.addWidget(self._title, 0, 0, 1, 3)
        for column, title in enumerate(("Approved", "New", "Difference")):
            grid.addWidget(label(title, "quiet"), 1, column)
            grid.addWidget(self._pictures[column], 2, column)
            grid.addWidget((self._next, self.approve, close)[column], 3, column)
        self._next.setEnabled(len(faults) > 1)
        self._next.clicked.connect(self._show_next)
        self.approve.clicked.connect(self.accept)
        close.clicked.connect(self.reject)
        close.setDefault(True)
        self._show_next()

    def _show_next(self) -> None:
        self._number = (self._number + 1) % len(self._faults)
        fault = self._faults[self._number]
        self._title.setText(f"{fault.path.name} ({self._number + 1} of {len(self._faults)})")
        for widget, picture in zip(self._pictures, (fault.approved, fault.new, fault.difference), strict=True):
            widget.setText("none")
            if picture:
                side = min(_THUMBNAIL_WIDTH, self.screen().availableSize().width() // 3 - 24)
                smooth = Qt.TransformationMode.SmoothTransformation
                widget.setPixmap(toqpixmap(picture).scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio, smooth))


class ChecksPanel(QWidget):
    """The Checks tab: the scene's checks, and the failure of the chosen one."""

    def __init__(self, session: Session, checks_model: ChecksModel) -> None:
        super().__init__()
        self._session, self._checks_model = session, checks_model
        self.tree = WrappingTree()
        self.tree.setColumnCount(2)
        self.tree.setHeaderHidden(True)
        self.tree.setExpandsOnDoubleClick(False)
        self.tree.setAccessibleName("Checks")
        self.tree.setColumnWidth(0, 400)
        self.summary = label(role="quiet")
        self.run_all, self.play, self.pictures = map(QPushButton, ("Run all", "Play in the view", "Pictures..."))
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
        self.run_all.clicked.connect(lambda: checks_model.stop() if checks_model.is_busy else checks_model.run_all())
        self.play.clicked.connect(self._play)
        self.pictures.clicked.connect(self._show_pictures)
        self.tree.itemActivated.connect(self._play)
        self.tree.itemSelectionChanged.connect(self._enable_buttons)
        session.checks_changed.connect(self._list_checks)
        checks_model.changed.connect(self._show_results)
        self._items: dict[Check, QTreeWidgetItem] = {}
        self._enable_buttons()

    def _list_checks(self) -> None:
        self._items = {}
        self.tree.clear()
        for check in self._session.loaded.checks:
            self._items[check] = QTreeWidgetItem(self.tree, [check.name])
            for number, node in enumerate(check.step_nodes, 1):
                written = json.dumps(node.value, ensure_ascii=False)[1:-1].replace('"', "")
                QTreeWidgetItem(self._items[check], [f"{number}  {written}"]).setToolTip(0, tooltip(written))
        self._show_results()

    def _selected(self) -> Check | None:
        current = self.tree.currentItem()
        top = current and (current.parent() or current)
        return next((check for check, item in self._items.items() if item is top), None)

    def _picture_faults(self) -> list[PictureFault]:
        check = self._selected()
        return (
            [failure.picture for failure in self._checks_model.results.get(check, []) if failure.picture]
            if check
            else []
        )

    def _show_results(self) -> None:
        results = self._checks_model.results
        for check, item in self._items.items():
            faults = {failure.step: "; ".join(failure.faults) for failure in results.get(check, [])}
            first = next((f"failed at step {step + 1}: {text}" for step, text in faults.items()), "passed")
            rows = [
                (item, first if check in results else ""),
                *((item.child(i), faults.get(i, "")) for i in range(item.childCount())),
            ]
            for row, text in rows:
                if row:
                    row.setText(1, text)
                    row.setToolTip(1, text and tooltip(text))
                    set_text_color(row, 1, TextColor.BAD if faults else TextColor.GOOD)
        if (
            (played := self._checks_model.played)
            and played[0] in self._items
            and (step := self._items[played[0]].child(played[1]))
        ):
            self._items[played[0]].setExpanded(True)
            self.tree.setCurrentItem(step)
        failed = sum(map(bool, results.values()))
        self.summary.setText(
            f"{len(results) - failed} passed, {failed} failed" if results else f"{len(self._items)} to run"
        )
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        self.run_all.setText("Stop" if self._checks_model.is_busy else "Run all")
        self.run_all.setEnabled(bool(self._items))
        self.play.setEnabled(self._selected() is not None)
        self.pictures.setEnabled(bool(self._picture_faults()))

    def _play(self) -> None:
        if check := self._selected():
            self._checks_model.play(check)

    def _show_pictures(self) -> None:
        if check := self._selected():
            # Playing stops at the first changed picture, and approving takes them all.
            self._checks_model.run([check], then=lambda: self._offer_pictures(check))

    def _offer_pictures(self, check: Check) -> None:
        if faults := [failure.picture for failure in self._checks_model.results[check] if failure.picture]:
            dialog = PicturesDialog(faults, self)
            dialog.accepted.connect(lambda: self._checks_model.approve(check))
            self._session.checks_changed.connect(dialog.reject)
            dialog.open()
