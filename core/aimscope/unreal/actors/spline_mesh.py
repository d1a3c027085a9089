"""The bend of a spline mesh: a static mesh laid along one Hermite curve."""

from typing import NamedTuple

import numpy as np

from aimscope.geometry.shapes import Bounds
from aimscope.geometry.transforms import Floats, Vec3
from aimscope.unreal.objects import Properties

_ALONG_X: Vec3 = (100.0, 0.0, 0.0)
_AXES = {"x": 0, "y": 1, "z": 2}
_SHORTEST_VECTOR = 1e-12
_SHORTEST_MESH = 1e-6


def _unit(vectors: Floats) -> Floats:
    """Returns (n, 3) vectors scaled to a length of 1. A zero vector stays as it is."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > _SHORTEST_VECTOR, lengths, 1.0))


def _end_values(curve: Properties, end: str) -> tuple[float, ...]:
    """Reads the scale, the offset and the roll at a curve's "start" or "end"."""
    scale = curve.numbers(f"{end}scale", "xy", (1.0, 1.0))
    offset = curve.numbers(f"{end}offset", "xy", (0.0, 0.0))
    return (*scale, *offset, curve.number(f"{end}roll"))


def _hermite(t: Floats) -> tuple[Floats, Floats]:
    """Returns the (n, 4) weights of a Hermite curve's controls at each `t` from 0 to 1, and their derivatives."""
    weights = np.column_stack([2 * t**3 - 3 * t**2 + 1, t**3 - 2 * t**2 + t, t**3 - t**2, 3 * t**2 - 2 * t**3])
    slopes = np.column_stack([6 * t**2 - 6 * t, 3 * t**2 - 4 * t + 1, 3 * t**2 - 2 * t, 6 * t - 6 * t**2])
    return weights, slopes


class Bend(NamedTuple):
    """A spline mesh's curve, in its component's space."""

    controls: tuple[Vec3, Vec3, Vec3, Vec3]
    """The start, its tangent, the end's tangent and the end."""
    ends: tuple[tuple[float, ...], ...]
    """At the start and at the end: the scale's X and Y, the offset's X and Y, and the roll in radians."""
    forward_axis: int
    up: Vec3
    is_smooth: bool
    boundaries: tuple[float, float]

    @staticmethod
    def of(component: Properties) -> "Bend":
        """Reads the curve from a spline mesh component's properties."""
        curve = component.struct("splineparams")
        controls = (
            curve.vector("startpos"),
            curve.vector("starttangent", _ALONG_X),
            curve.vector("endtangent", _ALONG_X),
            curve.vector("endpos", _ALONG_X),
        )
        return Bend(
            controls,
            (_end_values(curve, "start"), _end_values(curve, "end")),
            _AXES.get(component.enum("forwardaxis"), 0),
            component.vector("splineupdir", (0.0, 0.0, 1.0)),
            component.flag("bsmoothinterprollscale"),
            (component.number("splineboundarymin"), component.number("splineboundarymax")),
        )

    def apply(self, points: Floats, bounds: Bounds) -> Floats:
        """Returns the (n, 3) points of a straight mesh, bent along the curve. `bounds` are the straight mesh's."""
        axis = self.forward_axis
        forward, side, up = np.roll(points, -axis, axis=1).T
        low, high = self.boundaries
        if low == high:
            low = bounds.center[axis] - bounds.extent[axis]
            high = bounds.center[axis] + bounds.extent[axis]
        length = high - low if abs(high - low) > _SHORTEST_MESH else 1.0
        along = (forward - low) / length
        t = along.clip(0, 1)
        weights, slopes = _hermite(t)
        tangent = slopes @ self.controls
        position = weights @ self.controls + tangent * (along - t)[:, None]  # Past an end it goes straight on.
        across = _unit(np.cross(self.up, _unit(tangent)))
        upward = np.cross(_unit(tangent), across)
        share = (weights[:, 3] if self.is_smooth else along)[:, None]
        blended = (1 - share) * self.ends[0] + share * self.ends[1]
        scale_x, scale_y, offset_x, offset_y, roll = blended.T[:, :, None]
        cosine, sine = np.cos(roll), np.sin(roll)
        position += offset_x * across + offset_y * upward
        position += side[:, None] * scale_x * (cosine * across - sine * upward)
        return np.asarray(position + up[:, None] * scale_y * (cosine * upward + sine * across))
