"""Turns a decision into an overlay."""

import math
from dataclasses import replace

from aimscope.game.explain.overlay import marks
from aimscope.game.explain.overlay.marks import Ball, Label, Layers, Line, Outline, Overlay, Ring, Sphere, Stroke, faded
from aimscope.game.explain.phrases import (
    bucket_name,
    cone_degrees,
    format_measure,
    name_of,
    name_of_actor,
    ordinal,
    rejection,
)
from aimscope.game.gameplay.server import ServerCheck
from aimscope.game.gameplay.state import State
from aimscope.game.pawn.camera import pawn_feet
from aimscope.game.targeting.trace import Candidate, KeepLimit, RayHit, Trace, Verdict
from aimscope.geometry.transforms import UP, Pose, Vec3, along, axes, between, degrees_from_cosine
from aimscope.scene.world.world import World

RAY_STROKES = {
    Verdict.WINNER: Stroke(marks.OUTRANKED),
    Verdict.OUTRANKED: Stroke(marks.OUTRANKED),
    Verdict.AIM_REJECTED: Stroke(marks.RED, 2.0, dash=9.0, gap=6.0),
    Verdict.LOS_REJECTED: Stroke(marks.YELLOW, 2.5, dash=2.0, gap=6.0),
}
PICK_STROKE = Stroke(marks.GREEN, 2.5)
MISS_STROKE = Stroke(marks.RED, 2.5)
SERVER_STROKE = Stroke(marks.SERVER, 2.5, dash=14.0, gap=6.0)
_LARGE_BALL_PIXELS = 12.0
_BAND_RING_CM = 6.0
_PARALLELS_DEGREES = (0.0, 66.0)
_MERIDIANS_DEGREES = (0.0, 90.0)


def build_overlay(state: State, world: World, layers: Layers, observer: Pose | None = None) -> Overlay:
    """Returns the lines, markers and labels that show the last decision and the focus.

    `observer` is the camera that will see them, or None for the player's own view.
    """
    overlay = Overlay()
    if decision := state.decision:
        if decision.server and decision.server.own_trace:
            _add_server_resolve(overlay, decision.server, decision.server.own_trace, world)
        _TraceDrawer(overlay, decision.trace, world, observer).add_layers(layers)
    if state.focus and world.scene.player.highlight:
        overlay.outlines.append(Outline((state.focus.part.slot,), marks.WHITE))
    return overlay


def _add_ray(overlay: Overlay, start: Vec3, end: Vec3, stroke: Stroke) -> None:
    overlay.lines.append(Line(start, end, stroke))
    overlay.balls.append(Ball(end, stroke.color))


def _add_server_resolve(overlay: Overlay, check: ServerCheck, trace: Trace, world: World) -> None:
    """Adds the eye and the pick of a server that resolves for itself, as `trace` records them."""
    eye = trace.view.location
    end = trace.pick.score.point if trace.pick else trace.view.ahead(trace.settings.radius_cm)
    _add_ray(overlay, eye, end, SERVER_STROKE)
    overlay.balls.append(Ball(eye, marks.SERVER, _LARGE_BALL_PIXELS))
    text = f"server picks {name_of(check.target, world)}" if check.target else "server finds nothing"
    overlay.labels += [Label(end, text, marks.SERVER), Label(eye, "server's eye", marks.SERVER)]
    if check.target:
        overlay.outlines.append(Outline((check.target.slot,), marks.SERVER))


class _TraceDrawer:
    """Adds the marks of one trace to an overlay. `observer` is None in the player's own view."""

    def __init__(self, overlay: Overlay, trace: Trace, world: World, observer: Pose | None) -> None:
        self._overlay = overlay
        self._trace = trace
        self._world = world
        self._observer = observer
        self._eye = trace.view.location

    def add_layers(self, layers: Layers) -> None:
        """Adds the marks of each layer that is switched on."""
        trace = self._trace
        if trace.settings.is_trace:
            layers = replace(layers, short_circuit=False, cone=False, band=False)
            if layers.draw >= 1:
                self._add_sweep()
        elif layers.draw >= 1:
            self._add_sphere(trace.settings.radius_cm, Stroke(marks.CYAN), "Reach")
            if trace.pick is None:
                _add_ray(self._overlay, self._eye, trace.view.ahead(trace.settings.radius_cm), MISS_STROKE)
        if layers.short_circuit:
            radius = trace.settings.tunable("ShortCircuitRadius")
            self._add_sphere(radius, Stroke(marks.SHORT_CIRCUIT), "No sight test")
        if layers.cone:
            self._add_cone()
        if layers.band:
            self._add_hysteresis_band()
        for candidate in trace.candidates:
            self._add_candidate(candidate, layers)
            if layers.blockers and candidate.blocker:
                self._add_blocker(candidate, candidate.blocker)

    def _add_sweep(self) -> None:
        """Adds the picker `trace`: its line as far as it goes, and its sphere at the place where it picks or ends."""
        trace = self._trace
        length = trace.settings.tunable("TraceLength")
        end = trace.view.ahead(length)
        reach = trace.pick.score.hit_distance_cm if trace.pick else None
        if reach is None:
            _add_ray(self._overlay, self._eye, end, MISS_STROKE)
        else:
            self._overlay.lines.append(Line(trace.view.ahead(reach), end, Stroke(marks.CYAN, dash=4.0, gap=4.0)))
        if radius := trace.settings.tunable("TraceRadius"):
            self._overlay.spheres.append(
                Sphere(trace.view.ahead(length if reach is None else reach), radius, marks.CYAN)
            )
        if self._observer and math.dist(self._observer.location, self._eye) >= 1:
            self._overlay.late_labels.append(Label(end, f"Trace: {length:g} cm", marks.CYAN))

    def _add_sphere(self, radius: float, stroke: Stroke, title: str) -> None:
        """Adds a sphere around the eye. An observer also gets the lines of a globe on it, and its radius."""
        overlay = self._overlay
        center = self._eye
        overlay.spheres.append(Sphere(center, radius, stroke.color))
        if self._observer is None or math.dist(self._observer.location, center) < 1:
            return  # From its centre, each ring would be a straight line across the view.
        self._add_globe_lines(radius, Stroke(faded(stroke.color, 0.45), 1.0))

        # The circle at the pawn's feet, which shows also where the scene has no floor; or else the equator.
        drop = center[2] - pawn_feet(self._world.scene.player, self._trace.view)[2]
        if not 0 < drop < radius:
            drop = 0.0
        circle_center = along(center, UP, -drop)
        circle_radius = math.sqrt(radius**2 - drop**2)
        overlay.rings.append(Ring(circle_center, UP, circle_radius, Stroke(faded(stroke.color, 0.6), 1.0)))

        observers_right = axes((0.0, self._observer.rotation[1], 0.0))[1]
        end = along(circle_center, observers_right, circle_radius)
        overlay.lines.append(Line(center, end, Stroke(faded(stroke.color, 0.8), 1.2, dash=4.0, gap=4.0)))
        anchor = along(center, between(center, end), 0.8)
        overlay.late_labels.append(Label(anchor, f"{title}: {radius:g} cm", stroke.color))

    def _add_globe_lines(self, radius: float, stroke: Stroke) -> None:
        """Adds the parallels and the meridians of a sphere around the eye. They turn with the player."""
        for latitude in map(math.radians, _PARALLELS_DEGREES):
            center = along(self._eye, UP, radius * math.sin(latitude))
            self._overlay.rings.append(Ring(center, UP, radius * math.cos(latitude), stroke))
        for turn in _MERIDIANS_DEGREES:
            axis = axes((0.0, self._trace.view.rotation[1] + turn, 0.0))[1]
            self._overlay.rings.append(Ring(self._eye, axis, radius, stroke))

    def _add_rim(self, degrees: float, distance: float, stroke: Stroke) -> list[Vec3]:
        """Adds the circle that lies `degrees` off the crosshair, and returns its top, right, bottom and left."""
        view = self._trace.view
        forward, right, up = axes(view.rotation)
        center = view.ahead(distance * math.cos(math.radians(degrees)))
        radius = distance * math.sin(math.radians(degrees))
        self._overlay.rings.append(Ring(center, forward, radius, stroke))
        return [
            along(center, up, radius),
            along(center, right, radius),
            along(center, up, -radius),
            along(center, right, -radius),
        ]

    def _add_cone(self) -> None:
        for point in self._add_rim(cone_degrees(self._trace), self._trace.settings.radius_cm, Stroke(marks.CONE)):
            self._overlay.lines.append(Line(self._eye, point, Stroke(faded(marks.CONE, 0.6), 1.2)))

    def _add_hysteresis_band(self) -> None:
        """Adds the band between the winner's score and the worst score with which a rival would keep the focus."""
        trace = self._trace
        limit = trace.keep_limit
        if trace.winner is None or limit is None:
            return
        score = trace.winner.score
        if limit.measure == "cm":
            edge = trace.view.ahead(limit.value)
            self._overlay.lines.append(Line(score.point, edge, Stroke(faded(marks.BAND, 0.8), 7.0)))
            for point in (score.point, edge):
                self._overlay.rings.append(Ring(point, trace.view.forward, _BAND_RING_CM, Stroke(marks.BAND)))
        else:
            degrees = limit.value if limit.measure == "degrees" else degrees_from_cosine(limit.value)
            degrees = min(degrees, cone_degrees(trace))
            self._add_rim(score.degrees_off, score.distance_cm, Stroke(marks.BAND, 1.2, dash=3.0, gap=4.0))
            edge = self._add_rim(degrees, score.distance_cm, Stroke(marks.BAND, 2.0))[0]
        self._overlay.labels.append(Label(edge, self._keep_limit_text(limit), marks.BAND))

    def _keep_limit_text(self, limit: KeepLimit) -> str:
        trace = self._trace
        edge = format_measure(limit, limit.value)
        if trace.incumbent and trace.winner and trace.incumbent != trace.winner.actor:
            return f"{name_of_actor(trace.incumbent, trace, self._world)} loses the focus past {edge}"
        return f"A rival that had the focus would lose it past {edge}"

    def _add_candidate(self, candidate: Candidate, layers: Layers) -> None:
        """Adds the ray to a candidate and its label, as far as the layers ask for them."""
        if candidate is self._trace.pick:
            stroke = PICK_STROKE
            game_draws_it = layers.draw >= 1
        else:
            stroke = RAY_STROKES[candidate.verdict]
            game_draws_it = layers.draw >= 2 and not candidate.passed
        has_ray = game_draws_it or layers.rays
        if has_ray:
            _add_ray(self._overlay, self._eye, candidate.score.point, stroke)
        has_label = layers.ranks if candidate.passed else has_ray
        if has_label:
            self._overlay.labels.append(Label(candidate.score.point, self._candidate_text(candidate), stroke.color))

    def _candidate_text(self, candidate: Candidate) -> str:
        """Returns a candidate's name with its rank and bucket, or with the reason that it was rejected."""
        trace = self._trace
        name = name_of(candidate.score.primitive_ref, self._world)
        if not candidate.passed:
            return f"{name}: {rejection(candidate, trace, self._world)}"
        rank = trace.candidates.index(candidate) + 1
        text = f"{name}: {ordinal(rank)}, {bucket_name(candidate.score.hit_kind, trace)}"
        if candidate is trace.pick and candidate is not trace.winner:
            text += ", keeps the focus"
        return text

    def _add_blocker(self, candidate: Candidate, blocker: RayHit) -> None:
        """Adds the line from the eye to what hides a candidate, with a ball, a label and that primitive's outline."""
        overlay = self._overlay
        overlay.lines.append(Line(self._eye, blocker.point, Stroke(marks.YELLOW)))
        overlay.balls.append(Ball(blocker.point, marks.YELLOW, _LARGE_BALL_PIXELS))
        text = (
            f"{name_of(blocker.primitive_ref, self._world)} hides {name_of(candidate.score.primitive_ref, self._world)}"
        )
        overlay.labels.append(Label(blocker.point, text, marks.YELLOW))
        outline = Outline((blocker.primitive_ref.slot,), marks.YELLOW)
        if outline not in overlay.outlines:
            overlay.outlines.append(outline)
