"""The server's checks in words, each with its number."""

from collections.abc import Iterator

from aimscope.gameplay.capability_selection import passed_over
from aimscope.gameplay.server import Outcome, ServerCheck
from aimscope.scene.world.world import World


def server_stages(check: ServerCheck, world: World) -> Iterator[tuple[str, str]]:
    if check.own_trace:
        yield "server", f"Picks again from the pawn's eyes, and finds {check.target or 'nothing'}."
    if check.target is None:
        yield "server", "There is no target: none was sent, or it is gone."
        return
    too_far = check.refusal is Outcome.OUT_OF_RANGE
    distance = f"{check.pivot_distance_cm:.0f}"
    if too_far and distance == f"{check.limit_cm:g}":
        distance = f"{check.pivot_distance_cm:.2f}"
    yield "server", f"{distance} cm from the pivot, limit {check.limit_cm:g}: {'too far' if too_far else 'in range'}."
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
