"""The findings about how a level may be played into a dead end: traps, soft-locks, and a search that gave up."""

import math

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.findings import Finding
from aimscope.analysis.audit.soft_locks import Loss, losses, soft_lock_findings
from aimscope.analysis.audit.traps import trap_findings
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.shortfalls import TOO_MANY_STATES
from aimscope.game.routes.targets import Target, target_for
from aimscope.game.routes.traps import Trap, traps_of

_NODES_OF_A_SMALL_LEVEL = 16_000
"""This much floor, which is 1,000 m², is searched for traps even where no target lies near."""


def _explore_a_small_level(routes: Routes) -> None:
    """Explores what is left of the floor, until the graph has _NODES_OF_A_SMALL_LEVEL."""
    graph = routes.graph
    while graph.waiting_tiles and len(graph.nodes) < _NODES_OF_A_SMALL_LEVEL:
        graph.explore_tile(min(graph.waiting_tiles))
    routes.access.advance()


def _traps_and_losses(routes: Routes, targets: list[Target]) -> tuple[list[Trap], list[Loss]]:
    """Returns the traps, and the turns that lose targets. Before it gives a loss, it explores for a way round."""
    access = routes.access
    searched = set()
    while True:
        traps = traps_of(routes)
        if not access.has_keys:
            return traps, []
        if access.explore_loose_ends():
            access.advance()
            continue
        regions = access.regions
        trapped = 0
        for trap in traps:
            trapped |= trap.regions
        found = losses(routes, targets, trapped)
        for loss in found:
            if loss.targets[0].name not in searched:
                searched.add(loss.targets[0].name)
                routes.search_around(loss.targets[0])
        if access.regions is regions:
            return traps, found


def _giving_up(routes: Routes) -> Finding:
    """Returns the error for a search that met too many states to rule out a soft-lock. It is of the first lock."""
    station = routes.access.rules.stations[0]
    view = routes.view_towards(target_for(routes.world, station.names[0])) or routes.world.scene.player.pose
    problem = f"Whether the level can always be played through is not known: {TOO_MANY_STATES}."
    return Finding(Code.UNDECIDED, station.actor, (), problem, view, cause=TOO_MANY_STATES, is_past_the_limit=True)


def _holds_any(routes: Routes, trap: Trap, targets: list[Target]) -> bool:
    """Tells whether any of the targets gets the focus from inside a trap."""
    inside = routes.access.limited_to(trap.regions, routes.access.unlocked)
    return any(map(inside.way_to, targets))


def dead_ends(routes: Routes, targets: list[Target], earlier: list[Finding], *, is_whole: bool) -> list[Finding]:
    """Returns the findings `trap` and `soft-lock`, and `undecided` if the search gave up and no `earlier` one says so.

    Unless the targets are those of the whole level, it gives only the traps that hold one of them.
    """
    access = routes.access
    if not (routes.are_all_known and len(routes.graph.starts)):
        return []
    if is_whole and math.isnan(routes.aimer.terrain.plane):
        _explore_a_small_level(routes)
    if access.has_keys and not is_whole:
        names = (name for station in access.rules.stations for name in station.names)
        routes.approach(target_for(routes.world, name) for name in names)

    traps, lost = _traps_and_losses(routes, targets)
    found = trap_findings(routes, [trap for trap in traps if is_whole or _holds_any(routes, trap, targets)])
    found += soft_lock_findings(routes, lost)
    if access.is_past_the_limit and not any(finding.is_past_the_limit for finding in earlier):
        found.append(_giving_up(routes))
    return found
