"""The view from which to picture a route that is blocked: on that route, a few steps before what blocks it."""

import math
from typing import NamedTuple

from aimscope.analysis.audit.findings import Finding
from aimscope.checks.steps import SetOpen
from aimscope.game.pawn.camera import camera_on
from aimscope.geometry.transforms import UP, Pose, Stance, along, look_at
from aimscope.scene.world.world import World

_STEPS_BACK_CM = 220.0
_LOOKED_AT_CM = 90.0
"""How far above the route's floor the view meets the blocker."""


class Vantage(NamedTuple):
    """A view, and the doors to move for it."""

    view: Pose
    doors: tuple[SetOpen, ...]


def before_the_blocker(finding: Finding, world: World) -> Vantage | None:
    """Returns a view along a finding's route at its first blocker, or None if it lacks either."""
    blockers = [actor for actor in finding.blockers if world.holds(actor) and world.actor(actor).primitives]
    if not (blockers and finding.route):
        return None
    middle = world.middle_of(blockers[0])
    at_the_blocker = min(finding.route, key=lambda leg: math.dist(leg.feet, middle))
    earlier = finding.route[: finding.route.index(at_the_blocker) + 1]
    far_enough = (leg for leg in reversed(earlier) if math.dist(leg.feet, at_the_blocker.feet) >= _STEPS_BACK_CM)
    leg = next(far_enough, earlier[0])
    player = world.scene.player
    stance = Stance.CROUCHED if leg.crouched else Stance.STANDING
    eye = camera_on(player, leg.feet, (0.0, 0.0, 0.0), stance).location
    view = camera_on(player, leg.feet, look_at(eye, along(at_the_blocker.feet, UP, _LOOKED_AT_CM)), stance)
    doors = dict.fromkeys(door for passed in earlier for door in passed.doors)
    return Vantage(view, tuple(SetOpen(door.primitive_ref.name, door.opens) for door in doors))
