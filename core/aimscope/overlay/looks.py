"""The looks of the overlay: how it draws a sphere, and how it words a label.

Users have approved pictures in each look, and those are compared in it. So never change a released look: add one.
"""

import math

from aimscope.explain.phrases import bucket_name, measured, name_of, name_of_actor, ordinal, rejection
from aimscope.geometry.transforms import UP, Pose, along, axes, between, look_at
from aimscope.navigation.camera import pawn_feet
from aimscope.overlay.marks import Label, Line, Overlay, Ring, Sphere, Stroke, faded
from aimscope.scene.world.world import World
from aimscope.targeting.trace import Candidate, HitKind, KeepLimit, RayHit, Trace, Verdict


class FirstLook:
    """Spheres as cages of rings, and short labels. `camera` is None in the player's own view."""

    def __init__(self, trace: Trace, world: World, camera: Pose | None) -> None:
        self.trace, self.world, self.camera = trace, world, camera

    def sphere(self, overlay: Overlay, radius: float, stroke: Stroke, title: str) -> None:
        center, thin = self.trace.view.location, stroke._replace(color=faded(stroke.color, 0.3), width=1.0)
        overlay.rings.append(Ring(center, UP, radius, stroke))
        for yaw in (0.0, 45.0, 90.0, 135.0):
            overlay.rings.append(Ring(center, axes((0.0, yaw + 22.5, 0.0))[0], radius, thin))
        for latitude in map(math.radians, (-60, -30, 30, 60)):
            overlay.rings.append(
                Ring(along(center, UP, radius * math.sin(latitude)), UP, radius * math.cos(latitude), thin)
            )

    def ranked(self, candidate: Candidate, place: int, is_kept: bool) -> str:
        bucket = "" if candidate.score.hit_kind is HitKind.NONE else f" · {candidate.score.hit_kind}"
        return f"{place}  {name_of(candidate.score.part, self.world)}{bucket}{', kept' * is_kept}"

    def rejected(self, candidate: Candidate) -> str:
        gate = "aim" if candidate.verdict is Verdict.AIM_REJECTED else "sight"
        return f"{name_of(candidate.score.part, self.world)} · {gate}"

    def blocker(self, candidate: Candidate, blocker: RayHit) -> str:
        return f"{blocker.part.actor} hides {candidate.actor}"

    def keep_limit(self, limit: KeepLimit) -> str:
        return f"kept as far as {measured(limit, limit.value)}"


class SecondLook(FirstLook):
    """Spheres by their rim and by where they cut the level, and labels that say what happened."""

    def sphere(self, overlay: Overlay, radius: float, stroke: Stroke, title: str) -> None:
        center, camera = self.trace.view.location, self.camera
        overlay.spheres.append(Sphere(center, radius, stroke.color))
        if camera is None or (distance := math.dist(camera.location, center)) < 1:
            return  # From its centre, each ring would be a straight line across the view.
        if distance > radius:
            away = axes(look_at(camera.location, center))[0]
            rim_center = along(center, away, -(radius**2) / distance)
            overlay.rings.append(Ring(rim_center, away, radius * math.sqrt(1 - (radius / distance) ** 2), stroke))
        # The circle at the pawn's feet, which shows also where the scene has no floor; or else the equator.
        drop = center[2] - pawn_feet(self.world.scene.player, self.trace.view)[2]
        drop = drop if 0 < drop < radius else 0.0
        below, across = along(center, UP, -drop), math.sqrt(radius**2 - drop**2)
        overlay.rings.append(Ring(below, UP, across, Stroke(faded(stroke.color, 0.6), 1.0)))
        end = along(below, axes((0.0, camera.rotation[1], 0.0))[1], across)
        overlay.lines.append(Line(center, end, Stroke(faded(stroke.color, 0.8), 1.2, dash=4.0, gap=4.0)))
        overlay.late_labels.append(
            Label(along(center, between(center, end), 0.8), f"{title}: {radius:g} cm", stroke.color)
        )

    def ranked(self, candidate: Candidate, place: int, is_kept: bool) -> str:
        name, bucket = name_of(candidate.score.part, self.world), bucket_name(candidate.score.hit_kind)
        return f"{name}: {ordinal(place)}, {bucket}{', keeps the focus' * is_kept}"

    def rejected(self, candidate: Candidate) -> str:
        return f"{name_of(candidate.score.part, self.world)}: {rejection(candidate, self.trace, self.world)}"

    def blocker(self, candidate: Candidate, blocker: RayHit) -> str:
        return f"{name_of(blocker.part, self.world)} hides {name_of(candidate.score.part, self.world)}"

    def keep_limit(self, limit: KeepLimit) -> str:
        trace, edge = self.trace, measured(limit, limit.value)
        if trace.incumbent and trace.winner and trace.incumbent != trace.winner.actor:
            return f"{name_of_actor(trace.incumbent, trace, self.world)} loses the focus past {edge}"
        return f"A rival that had the focus would lose it past {edge}"


LOOKS = {1: FirstLook, 2: SecondLook}
NEWEST_LOOK = max(LOOKS)
