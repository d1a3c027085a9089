"""The things that an overlay is made of, and its colours. Widths and dashes are in pixels."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from aimscope.geometry.shapes import Color
from aimscope.geometry.transforms import Vec3, along, axes, look_at

# The game's own four.
CYAN: Color = (0.0, 1.0, 1.0, 1.0)
GREEN: Color = (0.1, 1.0, 0.2, 1.0)
RED: Color = (1.0, 0.15, 0.15, 1.0)
YELLOW: Color = (1.0, 0.95, 0.0, 1.0)

WHITE: Color = (1.0, 1.0, 1.0, 1.0)
OUTRANKED: Color = (0.78, 0.82, 0.88, 1.0)
SERVER: Color = (1.0, 0.25, 0.8, 1.0)
SELECTION: Color = (0.25, 0.6, 1.0, 1.0)
COLLISION: Color = (0.68, 0.5, 1.0, 1.0)
BOUNDS: Color = (1.0, 0.6, 0.15, 1.0)
CONE: Color = (0.6, 0.78, 1.0, 1.0)
SHORT_CIRCUIT: Color = (1.0, 0.68, 0.62, 1.0)
BAND: Color = (0.55, 1.0, 0.78, 1.0)
INTERACTABLE: Color = (1.0, 0.8, 0.42, 1.0)
NOT_TODAY: Color = (1.0, 0.75, 0.3, 1.0)


class Stroke(NamedTuple):
    """The colour, width and dashes of a line."""

    color: Color
    width: float = 1.5
    dash: float = 0.0
    gap: float = 0.0


class Line(NamedTuple):
    """A line between two points of the world."""

    start: Vec3
    end: Vec3
    stroke: Stroke


class Ball(NamedTuple):
    """A round marker at a point of the world."""

    center: Vec3
    color: Color
    size: float = 9.0


class Ring(NamedTuple):
    """A circle in the world, around an axis."""

    center: Vec3
    axis: Vec3
    radius_cm: float
    stroke: Stroke


class Label(NamedTuple):
    """A text beside a point of the world."""

    anchor: Vec3
    text: str
    color: Color
    bare: bool = False
    """A bare label is only coloured letters on its point, with no plate that could be taken for a verdict's."""


class Sphere(NamedTuple):
    """A sphere that shows as a line where it cuts the solids, and from outside as a bubble."""

    center: Vec3
    radius_cm: float
    color: Color

    def silhouette_from(self, eye: Vec3) -> Ring | None:
        """Returns the circle that is the sphere's outline as seen from a point, or None from inside it."""
        distance = math.dist(eye, self.center)
        if distance <= self.radius_cm:
            return None
        away = axes(look_at(eye, self.center))[0]
        center = along(self.center, away, -(self.radius_cm**2) / distance)
        radius = self.radius_cm * math.sqrt(1 - (self.radius_cm / distance) ** 2)
        return Ring(center, away, radius, Stroke(self.color, 1.8))


class Outline(NamedTuple):
    """A coloured edge around some primitives."""

    primitives: tuple[int, ...]
    """Their slots. All are of one actor."""
    color: Color


class LegendLine(NamedTuple):
    """One line of an overlay's legend. Its text also names the mark's form, so that it needs no colour."""

    text: str
    color: Color


@dataclass
class Overlay:
    """The marks to draw over a scene.

    Labels are in order of importance: where they crowd, the later ones shrink to dots.
    """

    lines: list[Line] = field(default_factory=list)
    balls: list[Ball] = field(default_factory=list)
    rings: list[Ring] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    outlines: list[Outline] = field(default_factory=list)
    late_labels: list[Label] = field(default_factory=list)
    """Labels that give way to all the others, also to those of another overlay."""
    spheres: list[Sphere] = field(default_factory=list)
    legend: list[LegendLine] = field(default_factory=list)


@dataclass(frozen=True)
class Layers:
    """The switches for what is drawn over a scene. `draw` is the value of `alis.Interaction.Draw`."""

    draw: int = 1
    collision: bool = False
    bounds: bool = False
    cone: bool = False
    short_circuit: bool = False
    rays: bool = False
    ranks: bool = False
    blockers: bool = False
    band: bool = False
    focus_map: bool = False
    reach_map: bool = False
    """It shows the selection's reach, so only the window has it."""
    materials: bool = False
    """Whether a level has its materials' colours, and not plain ones."""


LAYER_NAMES = {
    "collision": "collision",
    "bounds": "bounds",
    "cone": "cone",
    "shortCircuit": "short_circuit",
    "rays": "rays",
    "ranks": "ranks",
    "blockers": "blockers",
    "band": "band",
    "map": "focus_map",
    "materials": "materials",
}
"""The field of Layers for each name that files use."""


def faded(color: Color, opacity: float) -> Color:
    """Returns the colour with its opacity set to `opacity`."""
    return (color[0], color[1], color[2], opacity)
