"""The incumbent's and the challenger's score, against the threshold that decides between them."""

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from aimscope.checks.timeline.lane import Sample
from aimscope.game.gameplay.clock import TICKS_PER_SECOND
from aimscope_app.model.playback import Playback
from aimscope_app.panels.text_colors import TextColor
from aimscope_app.panels.timeline.lanes import CURVES
from aimscope_app.panels.timeline.ruler import MARGIN, Ruler

_AXIS_TITLES = {"cm": "cm", "degrees": "deg"}
_TICKS_BEYOND_THE_EDGES = 60
"""Samples this far out of sight are plotted too, so that the curves reach the edges."""
_HEADROOM = 1.1


def _unit_nearest(tick: int, samples: list[Sample]) -> str:
    """Returns the unit of the scored sample that is nearest to a tick, or "cm" if none has scores."""
    distances_and_units = [(abs(sample.tick - tick), sample.unit) for sample in samples if sample.unit]
    _, unit = min(distances_and_units, default=(0, "cm"))
    return unit


class ScorePlot(pyqtgraph.PlotWidget):  # type: ignore[misc]
    """The plot of the scores under the lanes.

    Ray hits are scored in centimetres and the rest in degrees, so it plots whichever applies at the playhead.
    """

    def __init__(self, playback: Playback, ruler: Ruler) -> None:
        super().__init__(enableMenu=False)
        self._playback = playback
        self._ruler = ruler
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
        """Colours the background, the axes, the curves and the playhead for the theme on show."""
        self.setBackground(QGuiApplication.palette().base().color())
        for side in ("left", "bottom"):
            self.getPlotItem().getAxis(side).setTextPen(TextColor.QUIET.color)
        for name, (text_color, style) in CURVES.items():
            self.curves[name].setPen(pyqtgraph.mkPen(text_color.color, width=2, style=style))
        self._playhead.setPen(TextColor.PLAIN.color)

    def refresh(self) -> None:
        """Plots the scores of the lane on show over the ruler's span, and moves the playhead."""
        ruler = self._ruler
        recording = self._playback.shown
        now = self._playback.tick
        samples = [
            sample
            for sample in recording.lane.samples
            if -_TICKS_BEYOND_THE_EDGES <= sample.tick - ruler.start <= ruler.span + _TICKS_BEYOND_THE_EDGES
        ]
        unit = _unit_nearest(now, samples)

        # A score holds until the next resolve, so each is drawn as a step, which has a point at either end.
        edges = np.array([*(sample.tick for sample in samples), recording.last_tick]) / TICKS_PER_SECOND
        step_ends = np.repeat(edges, 2)[1:-1]
        highest = 1.0
        for name, curve in self.curves.items():
            scores = [getattr(sample, name) if sample.unit == unit else None for sample in samples]
            values = np.array(scores, dtype=float)  # None becomes NaN, which breaks the curve.
            curve.setData(step_ends, np.repeat(values, 2))
            highest = max(highest, np.nanmax(values, initial=0))

        self.setLabel("left", _AXIS_TITLES[unit])
        seconds = (ruler.start / TICKS_PER_SECOND, (ruler.start + ruler.span) / TICKS_PER_SECOND)
        self.setRange(xRange=seconds, yRange=(0, highest * _HEADROOM), padding=0)
        self._playhead.setValue(now / TICKS_PER_SECOND)
