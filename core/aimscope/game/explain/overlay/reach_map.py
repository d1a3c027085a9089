"""Routes as marks on the floor, and a reach map as its route with a ring for each place."""

from collections.abc import Sequence
from itertools import pairwise

from aimscope.game.explain.overlay.marks import RED, WHITE, Label, LegendLine, Line, Overlay, Ring, Stroke
from aimscope.game.routes.reach_map import Leg, Reach
from aimscope.geometry.transforms import UP, along

STANDING = Stroke((0.3, 0.9, 0.5, 0.9), 2.0)
CROUCHED = Stroke((1.0, 0.7, 0.2, 0.9), 2.0)
"""Only where standing will not do."""
_ROUTE = Stroke(WHITE, 3.0)
_ROUTE_IN_THE_AIR = _ROUTE._replace(dash=6.0, gap=5.0)
_ONE_WAY = Stroke(RED, 6.0)
_STANDING_RING_CM = 8.0
_CROUCHED_RING_CM = 4.5
_ABOVE_THE_FLOOR_CM = 2.0


def _action_text(leg: Leg, before: Leg) -> str:
    """Returns what the player must do to go on from the leg `before` to `leg`, or "" if walking will do."""
    if leg.is_one_way:
        return "No way back"
    for door in leg.doors:
        if door not in before.doors:
            return f"Open {door.primitive_ref}" if door.opens else f"Shut {door.primitive_ref}"
    if leg.jump:
        return "Jump"
    if leg.crouched and not before.crouched:
        return "Crouch"
    return ""


def _stroke_of(leg: Leg) -> Stroke:
    if leg.is_one_way:
        return _ONE_WAY
    return _ROUTE_IN_THE_AIR if leg.jump or leg.drop else _ROUTE


def route_overlay(route: Sequence[Leg]) -> Overlay:
    """Returns the marks of a route: its line, what to do along it, and a legend of the kinds of line that it has."""
    overlay = Overlay()
    points = [along(leg.feet, UP, 2 * _ABOVE_THE_FLOOR_CM) for leg in route]
    if points:
        overlay.labels.append(Label(points[0], "Start", WHITE))
    for (start, end), (before, leg) in zip(pairwise(points), pairwise(route), strict=True):
        overlay.lines.append(Line(start, end, _stroke_of(leg)))
        text = _action_text(leg, before)
        if leg.is_one_way:
            overlay.labels.insert(0, Label(start, text, RED))
        elif text:
            overlay.labels.append(Label(start, text, WHITE))

    strokes = {line.stroke for line in overlay.lines}
    meanings = {_ROUTE: "Line: the route", _ROUTE_IN_THE_AIR: "Dashes: a jump or a drop", _ONE_WAY: "Thick: one way"}
    overlay.legend = [LegendLine(text, stroke.color) for stroke, text in meanings.items() if stroke in strokes]
    return overlay


def reach_overlay(reach: Reach) -> Overlay:
    """Returns the marks of a reach map: a ring at each place to stand, the route, and their legend."""
    overlay = route_overlay(reach.route)
    standing = {feet for feet, view in zip(reach.feet, reach.views, strict=True) if not view.is_crouched}
    places = dict.fromkeys(reach.feet)
    for feet in places:
        center = along(feet, UP, _ABOVE_THE_FLOOR_CM)
        if feet in standing:
            overlay.rings.append(Ring(center, UP, _STANDING_RING_CM, STANDING))
        else:
            overlay.rings.append(Ring(center, UP, _CROUCHED_RING_CM, CROUCHED))
    if len(places) > len(standing):
        overlay.legend.insert(0, LegendLine("Small ring: only crouched", CROUCHED.color))
    if standing:
        overlay.legend.insert(0, LegendLine("Ring: got from here", STANDING.color))
    return overlay
