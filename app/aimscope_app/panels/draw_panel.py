"""Checkboxes for what is drawn: the game's console variables first, under their own names."""

from functools import partial

from PySide6.QtWidgets import QCheckBox

from aimscope.game.explain.overlay import marks
from aimscope.game.explain.overlay.build import PICK_STROKE, RAY_STROKES
from aimscope.game.explain.overlay.marks import Stroke
from aimscope.game.targeting.trace import Verdict
from aimscope_app.model.session import Session
from aimscope_app.panels.widgets import SWATCH_SIZE, ScrollingPanel, label, swatch
from aimscope_app.render.guides import BOUNDS_STROKE, COLLISION_STROKE

_LAYERS = {
    "focus_map": ("Focus map", Stroke(marks.BOUNDS, dash=3.0, gap=6.0), "Who would get the focus at each pixel (M)."),
    "reach_map": ("Reach map", Stroke(marks.GREEN), "Where a player can get the selection, and the route there (R)."),
    "collision": ("Collision", COLLISION_STROKE, "The shapes that rays and the gather sphere really meet."),
    "bounds": ("Bounds", BOUNDS_STROKE, "The world-aligned box that a ray may hit instead of an interactable."),
    "cone": ("Aim cone", Stroke(marks.CONE), "A point outside it fails the aim gate."),
    "short_circuit": ("Short-circuit sphere", Stroke(marks.SHORT_CIRCUIT), "A point inside it skips the sight gate."),
    "rays": ("A ray to every candidate", Stroke(marks.OUTRANKED), "Also to those that were only outranked."),
    "ranks": ("Rank labels", Stroke(marks.WHITE), "The place and bucket of each candidate that passed the gates."),
    "blockers": ("Blockers", Stroke(marks.YELLOW), "What hid a candidate, and where the sight trace met it."),
    "band": ("Hysteresis band", Stroke(marks.BAND), "How far behind the winner an incumbent is still kept."),
}
"""By the layer's field in Layers: its box's caption, the stroke of its swatch, and its tooltip."""
_ONLY_FOR_ALIS = ("cone", "short_circuit", "band")


class DrawPanel(ScrollingPanel):
    """The Draw tab: a control for each layer of the overlay."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        rejected_strokes = (RAY_STROKES[Verdict.AIM_REJECTED], RAY_STROKES[Verdict.LOS_REJECTED])
        self.column.addWidget(label("AS THE GAME DRAWS IT", "heading"))
        self.draw = {
            1: self._add_box(
                "alis.Interaction.Draw 1",
                "The gather sphere, and a green ray to the pick or a red one on a miss.",
                Stroke(marks.CYAN),
                PICK_STROKE,
            ),
            2: self._add_box(
                "alis.Interaction.Draw 2",
                "Also a ray to each rejected candidate: red for aim, yellow for sight.",
                *rejected_strokes,
            ),
        }
        self.debug = self._add_box(
            "alis.Interaction.Debug", "A line under Targeting > Debug output for each resolve, as the game prints it."
        )
        self.column.addWidget(label("MORE", "heading"))
        self.layers = {name: self._add_box(text, tip, stroke) for name, (text, stroke, tip) in _LAYERS.items()}
        self.column.addStretch()

        for level, box in self.draw.items():
            box.clicked.connect(partial(self._set_level, level, box))
        for name, box in self.layers.items():
            box.clicked.connect(partial(self._set_layer, name, box))
        session.display.layers_changed.connect(self._show_layers)
        session.settings_changed.connect(self._show_what_applies)
        self._show_layers()

    def _add_box(self, text: str, tip: str, *strokes: Stroke) -> QCheckBox:
        """Adds a checkbox to the column and returns it. Its icon is a swatch of the strokes, if there are any."""
        box = QCheckBox(text)
        box.setToolTip(tip)
        if strokes:
            box.setIcon(swatch(*strokes))
            box.setIconSize(SWATCH_SIZE)
        self.column.addWidget(box)
        return box

    def _set_level(self, level: int, box: QCheckBox) -> None:
        """Sets alis.Interaction.Draw to `level` if its box is ticked, or else to the level below."""
        self._session.display.set_layers(draw=level if box.isChecked() else level - 1)

    def _set_layer(self, name: str, box: QCheckBox) -> None:
        self._session.display.set_layers(**{name: box.isChecked()})

    def _show_what_applies(self) -> None:
        for name in _ONLY_FOR_ALIS:
            self.layers[name].setVisible(not self._session.state.settings.is_trace)

    def _show_layers(self) -> None:
        for level, box in self.draw.items():
            box.setChecked(self._session.display.layers.draw >= level)
        for name, box in self.layers.items():
            box.setChecked(getattr(self._session.display.layers, name))
