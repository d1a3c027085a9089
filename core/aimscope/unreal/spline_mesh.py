"""The bend of a spline mesh: a static mesh laid along one Hermite curve."""

from typing import NamedTuple

import numpy as np

from aimscope.geometry.shapes import Bounds
from aimscope.geometry.transforms import Floats, Vec3
from aimscope.unreal.objects import Properties

_ALONG_X: Vec3 = (100.0, 0.0, 0.0)


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 1e-12, lengths, 1.0))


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
        curve = component.struct("splineparams")
        start, (leaving, arriving, end) = (
            curve.vector("startpos"),
            (curve.vector(key, _ALONG_X) for key in ("starttangent", "endtangent", "endpos")),
        )
        ends = tuple(
            (
                *curve.numbers(f"{end}scale", "xy", (1.0, 1.0)),
                *curve.numbers(f"{end}offset", "xy", (0.0, 0.0)),
                curve.number(f"{end}roll"),
            )
            for end in ("start", "end")
        )
        return Bend(
            (start, leaving, arriving, end),
            ends,
            {"y": 1, "z": 2}.get(component.enum("forwardaxis"), 0),
            component.vector("splineupdir", (0.0, 0.0, 1.0)),
            component.flag("bsmoothinterprollscale"),
            (component.number("splineboundarymin"), component.number("splineboundarymax")),
        )

    def apply(self, points: Floats, bounds: Bounds) -> Floats:
        """(n, 3) points of a mesh with those bounds, bent."""
        axis = self.forward_axis
        forward, side, up = np.roll(points, -axis, axis=1).T
        low, high = self.boundaries
        if low == high:
            low, high = bounds.center[axis] - bounds.extent[axis], bounds.center[axis] + bounds.extent[axis]
        along = (forward - low) / (high - low if abs(high - low) > 1e-6 else 1.0)
        t = along.clip(0, 1)
        weights = np.column_stack([2 * t**3 - 3 * t**2 + 1, t**3 - 2 * t**2 + t, t**3 - t**2, 3 * t**2 - 2 * t**3])
        slopes = np.column_stack([6 * t**2 - 6 * t, 3 * t**2 - 4 * t + 1, 3 * t**2 - 2 * t, 6 * t - 6 * t**2])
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
