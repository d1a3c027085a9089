"""An itinerary as the steps of a check."""

import numpy as np

from aimscope.checks.steps import Command, Move, Release, Step, Wait
from aimscope.checks.steps import Press as PressStep
from aimscope.game.gameplay.clock import to_ticks
from aimscope.game.pawn.camera import camera_on
from aimscope.game.routes.itinerary import Choose, Itinerary, Press, Take, Walk
from aimscope.geometry.transforms import Pose, Stance, as_vec3
from aimscope.scene.pose_override import PoseOverride
from aimscope.scene.world.world import World

_HOLD_PROPERTIES = ("PickupTime", "SearchTimeSeconds", "HoldSeconds")
_SPARE_HOLD_S = 0.1
_UNTIL_DOORS_REST_S = 2.0


def _pressing(world: World, press: Press) -> list[Step]:
    """Returns the steps that look at something, hold E as long as anything of its actor takes, and await the result."""
    holds = [
        capability.properties.get(name, 0.0)
        for capability in world.actor(press.name.actor).capabilities
        for name in _HOLD_PROPERTIES
    ]
    steps: list[Step] = [Move(PoseOverride.of(press.view), refresh=True), PressStep()]
    if any(holds):
        steps.append(Wait(to_ticks(max(holds) + _SPARE_HOLD_S)))
    return [*steps, Release(), Wait(to_ticks(world.scene.player.latency_s + _UNTIL_DOORS_REST_S))]


def _view_after(world: World, walk: Walk) -> Pose:
    """Returns a level view from where a walk ends."""
    last = walk.legs[-1]
    view = camera_on(
        world.scene.player, last.feet, (0.0, 0.0, 0.0), Stance.CROUCHED if last.crouched else Stance.STANDING
    )
    return view._replace(location=as_vec3(np.round(view.location, 1)))


def steps_of(world: World, itinerary: Itinerary) -> tuple[Step, ...]:
    """Returns the check steps that play an itinerary from the level as it loads. Each walk is one move to its end."""
    steps: list[Step] = []
    for stage in itinerary.stages:
        if isinstance(stage, Press):
            steps += _pressing(world, stage)
        elif isinstance(stage, Choose):
            steps.append(Command("choose", stage.option))
        elif isinstance(stage, Take):
            steps.append(Command("closeContainer") if stage.item is None else Command("take", stage.item))
        elif stage is itinerary.stages[-1]:
            steps.append(Move(PoseOverride.of(itinerary.view or _view_after(world, stage)), refresh=True))
    return tuple(steps)
