"""The server's checks on a request that a client sent."""

import math
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from aimscope.game.gameplay.capability_selection import Answer, passed_over, select_capability
from aimscope.game.pawn.camera import pawn_center, pawn_eyes
from aimscope.game.targeting.resolver import Resolver
from aimscope.game.targeting.trace import Trace
from aimscope.geometry.transforms import Pose
from aimscope.scene.definitions.capability_types import UsedBy
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import PrimitiveRef, World

RANGE_IN_RADII = 1.5


def server_range_cm(settings: Settings) -> float:
    """Returns how far from an actor's pivot the server lets a player use it by aim. Under `trace` there is no limit."""
    return math.inf if settings.is_trace else RANGE_IN_RADII * settings.radius_cm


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
    """The server's own resolve, under the rule `re-resolve`."""
    asked_about: PrimitiveRef | None = None
    """The primitive that selection ran from."""


def check_on_server(resolver: Resolver, sent: PrimitiveRef | None, view: Pose, settings: Settings) -> ServerCheck:
    """Returns the server's checks on a request to interact with `sent`: its range, its actor and its capability.

    The result's `refusal` is None if the server would run the capability. Nothing is run, and nothing changes.
    """
    world = resolver.world
    player = world.scene.player
    is_touched = sent is not None and world.holds(sent.actor) and world.actor(sent.actor).used_by is UsedBy.TOUCH
    limit = math.inf if is_touched else server_range_cm(settings)
    target = sent
    own_trace = None
    if settings.rule("server") == "re-resolve" and limit < math.inf:
        own_trace = resolver.resolve(pawn_eyes(player, view), settings)
        target = own_trace.pick.score.primitive_ref if own_trace.pick else None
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
    answering = answer.part if answer else target
    return ServerCheck(refusal, answering, answer, distance, limit, own_trace, asked_about=target)


def server_stages(check: ServerCheck, world: World) -> Iterator[tuple[str, str]]:
    """Yields the server's checks as (stage, sentence) for the Presses page, up to the first that fails."""
    if check.own_trace:
        yield "server", f"Picks again from the pawn's eyes, and finds {check.target or 'nothing'}."
    if check.target is None:
        yield "server", "There is no target: none was sent, or it is gone."
        return
    too_far = check.refusal is Outcome.OUT_OF_RANGE
    distance = f"{check.pivot_distance_cm:.0f}"
    if too_far and distance == f"{check.limit_cm:g}":
        distance = f"{check.pivot_distance_cm:.2f}"
    verdict = "too far" if too_far else "in range"
    if check.limit_cm < math.inf:
        yield "server", f"{distance} cm from the pivot, limit {check.limit_cm:g}: {verdict}."
    if too_far:
        return
    if check.refusal is Outcome.NOT_INTERACTABLE:
        yield "server", f"{check.target.actor} is not interactable."
        return
    yield "server", f"{check.target.actor} is there, and is interactable."
    if check.answer is None or check.asked_about is None:
        yield "capability", f"None answers for {check.target}."
        return
    yield "capability", f"{check.answer} answers, with priority {check.answer.capability.priority}."
    for capabilities, reason in passed_over(world, check.asked_about, check.answer):
        yield "passed over", f"{capabilities}: {reason}."
