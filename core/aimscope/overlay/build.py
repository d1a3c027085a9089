"""Turns a decision into an overlay."""

import math

from aimscope.explain.phrases import cone_degrees, name_of
from aimscope.gameplay.server import ServerCheck
from aimscope.gameplay.state import State
from aimscope.geometry.transforms import Pose, Vec3, along, axes, degrees_from_cosine
from aimscope.overlay import marks
from aimscope.overlay.looks import LOOKS, NEWEST_LOOK, FirstLook
from aimscope.overlay.marks import Ball, Label, Layers, Line, Outline, Overlay, Ring, Stroke, faded
from aimscope.scene.world.world import World
from aimscope.targeting.trace import Candidate, Trace, Verdict

RAY_STROKES = {
    Verdict.WINNER: Stroke(marks.OUTRANKED),
    Verdict.OUTRANKED: Stroke(marks.OUTRANKED),
    Verdict.AIM_REJECTED: Stroke(marks.RED, 2.0, dash=9.0, gap=6.0),
    Verdict.LOS_REJECTED: Stroke(marks.YELLOW, 2.5, dash=2.0, gap=6.0),
}
PICK_STROKE = Stroke(marks.GREEN, 2.5)
MISS_STROKE = Stroke(marks.RED, 2.5)
SERVER_STROKE = Stroke(marks.SERVER, 2.5, dash=14.0, gap=6.0)


def _ray(overlay: Overlay, start: Vec3, end: Vec3, stroke: Stroke) -> None:
    overlay.lines.append(Line(start, end, stroke))
    overlay.balls.append(Ball(end, stroke.color))


def _rim(overlay: Overlay, view: Pose, degrees: float, distance: float, stroke: Stroke) -> list[Vec3]:
    """The circle that lies `degrees` off the crosshair. Gives its top, right, bottom and left."""
    forward, right, up = axes(view.rotation)
    center, radius = view.ahead(distance * math.cos(math.radians(degrees))), distance * math.sin(math.radians(degrees))
    overlay.rings.append(Ring(center, forward, radius, stroke))
    return [along(center, axis, radius * sign) for sign in (1, -1) for axis in (up, right)]


def _cone(overlay: Overlay, trace: Trace) -> None:
    for point in _rim(overlay, trace.view, cone_degrees(trace), trace.settings.radius_cm, Stroke(marks.CONE)):
        overlay.lines.append(Line(trace.view.location, point, Stroke(faded(marks.CONE, 0.6), 1.2)))


def _band(overlay: Overlay, trace: Trace, look: FirstLook) -> None:
    if trace.winner is None or trace.keep_limit is None:
        return
    score, limit = trace.winner.score, trace.keep_limit
    if limit.measure == "cm":
        edge = trace.view.ahead(limit.value)
        overlay.lines.append(Line(score.point, edge, Stroke(faded(marks.BAND, 0.8), 7.0)))
        overlay.rings += [Ring(point, trace.view.forward, 6.0, Stroke(marks.BAND)) for point in (score.point, edge)]
    else:
        degrees = min(
            limit.value if limit.measure == "degrees" else degrees_from_cosine(limit.value), cone_degrees(trace)
        )
        _rim(overlay, trace.view, score.degrees_off, score.distance_cm, Stroke(marks.BAND, 1.2, dash=3.0, gap=4.0))
        edge = _rim(overlay, trace.view, degrees, score.distance_cm, Stroke(marks.BAND, 2.0))[0]
    overlay.labels.append(Label(edge, look.keep_limit(limit), marks.BAND))


def _candidate(overlay: Overlay, candidate: Candidate, trace: Trace, look: FirstLook, layers: Layers) -> None:
    score, picked = candidate.score, candidate is trace.pick
    stroke = PICK_STROKE if picked else RAY_STROKES[candidate.verdict]
    game_draws_it = layers.draw >= 1 if picked else layers.draw >= 2 and not candidate.passed
    if game_draws_it or layers.rays:
        _ray(overlay, trace.view.location, score.point, stroke)

    if candidate.passed and layers.ranks:
        text = look.ranked(candidate, trace.candidates.index(candidate) + 1, picked and candidate is not trace.winner)
        overlay.labels.append(Label(score.point, text, stroke.color))
    elif not candidate.passed and (game_draws_it or layers.rays):
        overlay.labels.append(Label(score.point, look.rejected(candidate), stroke.color))

    if layers.blockers and (blocker := candidate.blocker):
        overlay.lines.append(Line(trace.view.location, blocker.point, Stroke(marks.YELLOW)))
        overlay.balls.append(Ball(blocker.point, marks.YELLOW, 12.0))
        overlay.labels.append(Label(blocker.point, look.blocker(candidate, blocker), marks.YELLOW))
        if (outline := Outline((blocker.part.row,), marks.YELLOW)) not in overlay.outlines:
            overlay.outlines.append(outline)


def _old_server(overlay: Overlay, check: ServerCheck, own: Trace, world: World) -> None:
    end = own.pick.score.point if own.pick else own.view.ahead(own.settings.radius_cm)
    _ray(overlay, own.view.location, end, SERVER_STROKE)
    overlay.balls.append(Ball(own.view.location, marks.SERVER, 12.0))
    picked = f"server picks {name_of(check.target, world)}" if check.target else "server finds nothing"
    overlay.labels += [Label(end, picked, marks.SERVER), Label(own.view.location, "server's eye", marks.SERVER)]
    if check.target:
        overlay.outlines.append(Outline((check.target.row,), marks.SERVER))


def build_overlay(
    state: State, world: World, layers: Layers, observer: Pose | None = None, look_number: int = NEWEST_LOOK
) -> Overlay:
    """The lines, markers and labels that show the last decision to the player, or to an `observer`."""
    overlay = Overlay()
    if decision := state.decision:
        trace, eye = decision.trace, decision.trace.view.location
        look = LOOKS[look_number](trace, world, observer)
        if decision.server and decision.server.own_trace:
            _old_server(overlay, decision.server, decision.server.own_trace, world)
        if layers.draw >= 1:
            look.sphere(overlay, trace.settings.radius_cm, Stroke(marks.CYAN), "Reach")
            if trace.pick is None:
                _ray(overlay, eye, trace.view.ahead(trace.settings.radius_cm), MISS_STROKE)
        if layers.short_circuit:
            radius = trace.settings.tunable("ShortCircuitRadius")
            look.sphere(overlay, radius, Stroke(marks.SHORT_CIRCUIT), "No sight test")
        if layers.cone:
            _cone(overlay, trace)
        if layers.band:
            _band(overlay, trace, look)
        for candidate in trace.candidates:
            _candidate(overlay, candidate, trace, look, layers)
    if state.focus and world.scene.player.highlight:
        overlay.outlines.append(Outline((state.focus.part.row,), marks.WHITE))
    return overlay
