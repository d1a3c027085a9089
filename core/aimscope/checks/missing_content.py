"""What a step of a check rests on that may be missing: files that were not read, and content that is streamed in."""

import math
from collections.abc import Collection

from aimscope.checks.steps import Expect, Move, Press, Screenshot, Send, Step, Wait
from aimscope.game.explain.phrases import unread_sentence
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.pawn.streamed import streamed_parts
from aimscope.game.pawn.unread import UnreadGap, unread_in
from aimscope.scene.actors import Name
from aimscope.scene.gaps import Gap

_STEPS_THAT_USE_THE_VIEW = (Move, Press, Wait, Send, Expect, Screenshot)


def _reachable_names(step: Step) -> Collection[str]:
    """Returns the names under a step's `reachable` expectation, or none if it has no such thing."""
    return step.expected.get("reachable", ()) if isinstance(step, Expect) else ()


def _within_reach(gaps: list[UnreadGap], simulation: Simulation) -> list[UnreadGap]:
    """Returns the gaps that could change a resolve from the present view. One with no known place always could."""
    world = simulation.world
    state = simulation.state
    met_by_resolve = set(simulation.resolver.resolve(state.view, state.settings).gaps)

    def is_near(actor: str, gap: Gap) -> bool:
        if world.primitive_slots(actor):
            return (actor, gap._replace(primitive=None)) in met_by_resolve
        return math.dist(world.pivot(actor), state.view.location) <= state.settings.radius_cm

    return [unread for unread in gaps if unread.actor is None or is_near(unread.actor, unread.gap)]


def unread_faults(step: Step, simulation: Simulation, accepted_causes: Collection[str]) -> tuple[str, ...]:
    """Returns a sentence for each cause of files that were not read and that could change what this step meets.

    The causes in `accepted_causes` are passed over.
    """
    gaps = [unread for unread in unread_in(simulation.world).gaps if unread.gap.code not in accepted_causes]
    if not gaps or not isinstance(step, _STEPS_THAT_USE_THE_VIEW):
        return ()
    if not _reachable_names(step):  # A route may lead anywhere in the level.
        gaps = _within_reach(gaps, simulation)
    by_cause: dict[str, list[Gap]] = {}
    for unread in gaps:
        by_cause.setdefault(unread.gap.code, []).append(unread.gap)
    return tuple(
        f"unreadable ({cause}): {unread_sentence(group)} {group[0].remedy}".rstrip()
        for cause, group in by_cause.items()
    )


def _streamed_on_routes(names: Collection[str], simulation: Simulation) -> set[str]:
    """Returns the streamed sub-levels and data layers that the routes to the named targets need."""
    from aimscope.game.routes.reach_map import reach_of
    from aimscope.game.routes.routes import Routes
    from aimscope.game.routes.targets import target_for  # Slow to import, and few checks ask.

    routes = Routes(simulation.world, simulation.state.settings, opens_doors=False)
    streamed: set[str] = set()
    for name in names:
        target = target_for(simulation.world, Name(*name.split("/", 1)))
        streamed.update(reach_of(routes, target, nearest=True, tries_doubts=False).streamed)
    return streamed


def streamed_under(step: Step, simulation: Simulation) -> set[str]:
    """Returns the sub-levels and data layers that a step's answer rests on, and that are not loaded at the start."""
    scene = simulation.scene
    if not scene.level or not scene.level.streamed:
        return set()
    decision = simulation.state.decision
    streamed = set(decision.trace.streamed if decision else ())
    if isinstance(step, Send):
        streamed.update(streamed_parts(scene, [step.name.actor]))
    if names := _reachable_names(step):
        streamed |= _streamed_on_routes(names, simulation)
    return streamed
