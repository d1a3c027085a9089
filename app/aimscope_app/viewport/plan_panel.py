"""The plan with the bar above it, which chooses the storey."""

from collections.abc import Callable

import numpy as np
from PySide6.QtGui import QImage, QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from aimscope_app.model.plan import PinKind, PlanModel
from aimscope_app.model.reach import ReachModel
from aimscope_app.render.plan import PlanParams
from aimscope_app.render.storeys import Storey
from aimscope_app.viewport.plan_view import PlanView


class PlanPanel(QWidget):
    """The plan, its list of storeys, and its two buttons."""

    def __init__(self, model: PlanModel, reach: ReachModel, draw: Callable[[PlanParams], QImage | None]) -> None:
        super().__init__()
        self._model = model
        self._choices: list[Storey | None] = []
        display = model.session.display
        self.view = PlanView(model, reach, draw)
        self.storeys = QComboBox()
        self.storeys.setAccessibleName("Storey")
        self.storeys.setToolTip("The storey on show (Page Up, Page Down)")
        self.storeys.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.route = QCheckBox("Route")
        self.route.setToolTip("Shows the way to the selection, and from where it can be got.")
        self.whole = QPushButton("Show all")
        self.whole.setToolTip("Brings the whole level into view (Home)")
        bar = QHBoxLayout()
        bar.setContentsMargins(6, 4, 6, 4)
        bar.setSpacing(8)
        bar.addWidget(self.storeys, 1)
        bar.addWidget(self.route)
        bar.addWidget(self.whole)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(bar)
        column.addWidget(self.view, 1)
        self.storeys.activated.connect(lambda index: self.view.show_storey(self._choices[index]))
        self.route.clicked.connect(lambda is_on: display.set_layers(reach_map=is_on))
        self.whole.clicked.connect(self.view.show_all)
        display.layers_changed.connect(lambda: self.route.setChecked(display.layers.reach_map))
        self.view.storey_changed.connect(self._list_storeys)
        model.pins_changed.connect(self._list_storeys)

    def fine_picture(self) -> QImage:
        """Draws the plan anew if it has moved, and returns its picture with the bar, which names the storey."""
        self.view.draw_level()
        return self.grab().toImage()

    def _title_of(self, storey: Storey | None) -> str:
        """Returns a storey's line in the list: its number from the lowest, its height, and its count of findings."""
        pins = self._model.pins
        heights = pins.points[pins.kinds >= PinKind.WARNING, 2]
        if storey is None:
            title = "From the sky"
            count = len(heights)
        else:
            storeys = self._model.storeys
            title = f"Storey {storeys.index(storey) + 1} of {len(storeys)}, at Z {round(storey.floor):,}"
            count = int(np.count_nonzero(storey.holds(heights)))
        if count:
            title += f" · {count:,} {'finding' if count == 1 else 'findings'}"
        return title

    def _list_storeys(self) -> None:
        """Fills the list from the sky down, and marks what the plan shows."""
        if not (self.isVisible() and self._model.session.is_open):
            return
        self._choices = [None, *reversed(self._model.storeys)]
        titles = [self._title_of(storey) for storey in self._choices]
        if titles != [self.storeys.itemText(index) for index in range(self.storeys.count())]:
            self.storeys.clear()
            self.storeys.addItems(titles)
        if self.view.storey in self._choices:
            self.storeys.setCurrentIndex(self._choices.index(self.view.storey))

    def showEvent(self, event: QShowEvent) -> None:
        """Lists the storeys, whose findings may have changed while the plan was hidden."""
        self._list_storeys()
