"""The worst props of a project, with a picture and the advice for the one that is chosen."""

from typing import TYPE_CHECKING

from PIL.ImageQt import toqpixmap
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import ALIGN_RIGHT, ScrollingPanel, label, set_up_list, tooltip
from aimscope_app.render.offscreen_renderer import OffscreenRenderer

if TYPE_CHECKING:
    from aimscope.analysis.props.run import Judged
    from aimscope.scene.model import Scene

_COLUMNS = {"Prop": 190, "Covered": 70, "Excess": 60, "Placed": 60, "Findings": 0}
STATUS_COLORS = {
    "error": TextColor.BAD,
    "warning": TextColor.CHANGED,
    "not judged": TextColor.QUIET,
    "ok": TextColor.GOOD,
}
_MOST_ROWS = 200
_PICTURE_SIZE = (196, 140)
_CAPTION = "Red is visible and has no collision behind it. Violet is collision with nothing visible behind it."


def verdict_cells(judged: "Judged") -> tuple[str, str, str]:
    """Returns a prop's two figures as percentages, and the codes of its findings or else its status."""
    verdict = judged.verdict
    covered, excess = ("" if share is None else f"{share:.0%}" for share in (verdict.covered, verdict.excess))
    return covered, excess, ", ".join(finding.code for finding in verdict.findings) or judged.status


def verdict_words(judged: "Judged") -> str:
    """Returns the messages of a prop's findings, or why it has none."""
    said = "\n\n".join(finding.message for finding in judged.verdict.findings)
    return said or judged.verdict.not_judged or "Nothing was found."


class PropList(QWidget):
    """The list of props, and under it what is wrong with the chosen one."""

    def __init__(self) -> None:
        super().__init__()
        self._props: tuple[Scene, list[Judged]] | None = None
        self._renderer = OffscreenRenderer()
        self.tree = QTreeWidget()
        set_up_list(self.tree, "Props", _COLUMNS)
        self.picture = label()
        self.picture.setFixedSize(*_PICTURE_SIZE)
        self.picture.setToolTip(_CAPTION)
        self.advice = label(wrap=True)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        text = ScrollingPanel()
        text.column.addWidget(self.advice)
        self._details = QWidget()
        self._details.setFixedHeight(_PICTURE_SIZE[1])
        self._details.hide()
        row = QHBoxLayout(self._details)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.picture)
        row.addWidget(text, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.tree)
        column.addWidget(self._details)
        self.tree.currentItemChanged.connect(self._show_current)

    def show_props(self, props: "tuple[Scene, list[Judged]] | None") -> None:
        """Lists the worst of some props, which come after the scene that they were judged in."""
        if props is self._props:
            return
        self._props = None
        self.tree.clear()
        self._details.hide()
        self._props = props
        for judged in props[1][:_MOST_ROWS] if props else ():
            prop = judged.prop
            covered, excess, found = verdict_cells(judged)
            cells = [prop.name, covered, excess, f"{prop.placed:,}", found]
            item = QTreeWidgetItem(self.tree, cells)
            item.setToolTip(0, tooltip(f"{prop.name}, a {prop.kind}"))
            set_text_color(item, len(cells) - 1, STATUS_COLORS[judged.status])
            for column in range(1, len(cells) - 1):
                item.setTextAlignment(column, ALIGN_RIGHT)
        if props and props[1] and props[1][0].verdict.findings:
            self.tree.setCurrentIndex(self.tree.model().index(0, 0))

    def _show_current(self, item: QTreeWidgetItem | None) -> None:
        """Shows the picture and the findings of the prop in a row."""
        if item is None or self._props is None:
            return
        from aimscope_app.render.prop_pictures import prop_picture  # Slow to import.

        scene, props = self._props
        judged = props[self.tree.indexOfTopLevelItem(item)]
        self.advice.setText(verdict_words(judged))
        ratio = self.devicePixelRatioF()
        width, height = (round(side * ratio) for side in _PICTURE_SIZE)
        pixmap = toqpixmap(prop_picture(self._renderer, scene, judged.prop.actor, (width, height)))
        pixmap.setDevicePixelRatio(ratio)
        self.picture.setPixmap(pixmap)
        self._details.show()
