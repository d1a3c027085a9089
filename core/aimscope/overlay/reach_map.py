"""A reach map as marks on the floor: a ring for each place, and the route."""

from itertools import pairwise

from aimscope.geometry.transforms import UP, Vec3, along
from aimscope.overlay.marks import WHITE, Label, Line, Overlay, Ring, Stroke
from aimscope.reach.reach_map import Leg, Reach

STANDING = Stroke((0.3, 0.9, 0.5, 0.9), 2.0)
CROUCHED = Stroke((1.0, 0.7, 0.2, 0.9), 2.0)
"""Only where standing will not do."""
_ROUTE = Stroke(WHITE, 3.0)
_RING_CM, _ABOVE_THE_FLOOR_CM = 8.0, 2.0


def _deed(leg: Leg, before: Leg) -> str:
    if doors := [door for door in leg.doors if door not in before.doors]:
        return f"{'Open' if doors[0].opens else 'Shut'} {doors[0].part}"
    return "Jump" if leg.jump else "Crouch" if leg.crouched and not before.crouched else ""


def reach_overlay(reach: Reach) -> Overlay:
    """The marks of one reach map."""
    stands = {feet for feet, view in zip(reach.feet, reach.views, strict=True) if not view.is_crouched}
    rings = [
        Ring(along(feet, UP, _ABOVE_THE_FLOOR_CM), UP, _RING_CM, STANDING if feet in stands else CROUCHED)
        for feet in dict.fromkeys(reach.feet)
    ]
    overlay = Overlay(rings=rings)
    points: list[Vec3] = [along(leg.feet, UP, 2 * _ABOVE_THE_FLOOR_CM) for leg in reach.route]
    overlay.lines = [
        Line(start, end, _ROUTE._replace(dash=6.0, gap=5.0) if leg.jump or leg.drop else _ROUTE)
        for (start, end), leg in zip(pairwise(points), reach.route[1:], strict=True)
    ]
    overlay.labels = [Label(point, "Start", WHITE) for point in points[:1]]
    overlay.labels += [
        Label(point, text, WHITE)
        for point, (before, leg) in zip(points, pairwise(reach.route), strict=False)
        if (text := _deed(leg, before))
    ]
    return overlay
