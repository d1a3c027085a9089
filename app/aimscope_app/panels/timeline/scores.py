"""The incumbent's and the challenger's score, against the threshold that decides between them."""

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from aimscope.gameplay.clock import TICKS_PER_SECOND
from aimscope_app.model.playback import Playback
from aimscope_app.panels.text_colors import TextColor
from aimscope_app.panels.timeline.lanes import CURVES
from aimscope_app.panels.timeline.ruler import MARGIN, Ruler

_AXIS_TITLES = {"cm": "cm", "degrees": "deg"}


class ScorePlot(pyqtgraph.PlotWidget):  # type: ignore[misc]
    """Ray hits are scored in centimetres and the rest in degrees, so it plots whichever applies at the playhead."""

    def __init__(self, playback: Playback, ruler: Ruler) -> None:
        super().__init__(enableMenu=False)
        self._playback, self._ruler = playback, ruler
        self.setAccessibleName("Scores")
        self.setMinimumHeight(70)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        plot = self.getPlotItem()
        plot.layout.setContentsMargins(0, 4, 0, 0)
        plot.hideButtons()
        plot.getAxis("left").setWidth(MARGIN)
        for side in ("left", "bottom"):
            plot.getAxis(side).enableAutoSIPrefix(False)
            plot.getAxis(side).setStyle(maxTickLevel=0)
        self.curves = {name: plot.plot(connect="finite") for name in CURVES}
        self._playhead = plot.addLine(x=0)
        self.viewport().installEventFilter(ruler)

    def take_colors(self) -> None:
        self.setBackground(QGuiApplication.palette().base().color())
        for side in ("left", "bottom"):
            self.getPlotItem().getAxis(side).setTextPen(TextColor.QUIET.color)
        for name, (text_color, style) in CURVES.items():
            self.curves[name].setPen(pyqtgraph.mkPen(text_color.color, width=2, style=style))
        self._playhead.setPen(TextColor.PLAIN.color)

    def refresh(self) -> None:
        ruler, now = self._ruler, self._playback.tick
        samples = [
            each for each in self._playback.shown.lane.samples if -60 <= each.tick - ruler.start <= ruler.span + 60
        ]
        unit = min(((abs(each.tick - now), each.unit) for each in samples if each.unit), default=(0, "cm"))[1]
        # A score holds until the next resolve, so each is drawn as a step.
        edges = np.array([*(each.tick for each in samples), self._playback.shown.last_tick]) / TICKS_PER_SECOND
        highest = 1.0
        for name, curve in self.curves.items():
            values = np.array([getattr(each, name) if each.unit == unit else None for each in samples], dtype=float)
            curve.setData(np.repeat(edges, 2)[1:-1], np.repeat(values, 2))
            highest = max(highest, np.nanmax(values, initial=0))
        self.setLabel("left", _AXIS_TITLES[unit])
        seconds = (ruler.start / TICKS_PER_SECOND, (ruler.start + ruler.span) / TICKS_PER_SECOND)
        self.setRange(xRange=seconds, yRange=(0, highest * 1.1), padding=0)
        self._playhead.setValue(now / TICKS_PER_SECOND)
