"""The server's checks on a pair that a client sent."""

import math
from enum import StrEnum
from typing import NamedTuple

from aimscope.gameplay.capability_selection import Answer, select_capability
from aimscope.geometry.transforms import Pose
from aimscope.navigation.camera import pawn_center, pawn_eyes
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import PrimitiveRef
from aimscope.targeting.resolver import Resolver
from aimscope.targeting.trace import Trace

RANGE_IN_RADII = 1.5


class Outcome(StrEnum):
    """How an interaction ended on the server."""

    NO_TARGET = "no-target"
    OUT_OF_RANGE = "out-of-range"
    NOT_INTERACTABLE = "not-interactable"
    NO_CAPABILITY = "no-capability"
    DECLINED = "declined"
    HANDLED = "handled"


class ServerCheck(NamedTuple):
    """The record of the server's checks on one request, with the numbers that it measured."""

    refusal: Outcome | None
    target: PrimitiveRef | None
    """What was sent, or under `re-resolve` what the server picked instead."""
    answer: Answer | None
    pivot_distance_cm: float | None
    limit_cm: float
    own_trace: Trace | None
    """The old server's own resolve."""
    asked_about: PrimitiveRef | None = None
    """The primitive that selection ran from."""


def check_on_server(resolver: Resolver, sent: PrimitiveRef | None, view: Pose, settings: Settings) -> ServerCheck:
    world, player = resolver.world, resolver.world.scene.player
    target, own_trace, limit = sent, None, RANGE_IN_RADII * settings.radius_cm
    if settings.rule("server") == "re-resolve":
        own_trace = resolver.resolve(pawn_eyes(player, view), settings)
        target = own_trace.pick.score.part if own_trace.pick else None
    if target is None or not world.holds(target.actor):
        return ServerCheck(Outcome.NO_TARGET, None, None, None, limit, own_trace)

    actor = world.actor(target.actor)
    distance = math.dist(pawn_center(player, view), world.pivot(actor.id))
    answer = select_capability(world, target)
    refusal = None
    if distance > limit:
        refusal = Outcome.OUT_OF_RANGE
    elif not actor.interactable:
        refusal = Outcome.NOT_INTERACTABLE
    elif answer is None:
        refusal = Outcome.NO_CAPABILITY
    return ServerCheck(refusal, answer.part if answer else target, answer, distance, limit, own_trace, target)
