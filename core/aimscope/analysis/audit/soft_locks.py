"""The finding `soft-lock`: a choice or a chance that loses for good a target which could have been got."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.findings import Finding
from aimscope.analysis.audit.itinerary_steps import steps_of
from aimscope.analysis.audit.traps import point_words, view_over
from aimscope.checks.steps import SetOpen
from aimscope.game.explain.phrases import first_few
from aimscope.game.pawn.flood import JUMP
from aimscope.game.pawn.streamed import streamed_parts
from aimscope.game.routes.itinerary import Press, itinerary_along
from aimscope.game.routes.paths import Paths
from aimscope.game.routes.playthroughs import Future, Moment, Playthroughs, Turn
from aimscope.game.routes.reach_map import with_last_fall_one_way
from aimscope.game.routes.regions import Link, members
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.states import Spot, State, Trail
from aimscope.game.routes.station_rules import Deed
from aimscope.game.routes.stations import Kind
from aimscope.game.routes.targets import Target, target_for
from aimscope.geometry.transforms import Pose


class Loss(NamedTuple):
    """A turn of a playthrough, and the targets that cannot be got after it."""

    moment: Moment
    turn: Turn
    targets: list[Target]


class _Risk(NamedTuple):
    """A turn after which less is possible, with what was possible before it and what may be after it."""

    moment: Moment
    turn: Turn
    before: Future
    after: Future


def _best_after_falls(played: Playthroughs, futures: dict[Moment, Future]) -> dict[Link, int]:
    """Returns for each fall the regions that the player can come to after it, if they take it at the best moment."""
    best = dict.fromkeys(played.regions.falls, 0)
    for moment in played.moments:
        for fall in best:
            if played.moves.can_take(fall, moment.state) and moment.state.zone >> fall.end & 1:
                best[fall] |= futures[moment].regions
        for turn in moment.turns:
            if isinstance(turn.act, Link):
                best[turn.act] |= futures[turn.moment].regions
    return best


def _risks(played: Playthroughs, trapped: int) -> Iterator[_Risk]:
    """Yields each turn that narrows the future, but for a fall into a trap. Of a fall, only what lies ahead counts."""
    sure = played.futures(hopeful=False)
    hoped = played.futures(hopeful=True)
    best = _best_after_falls(played, sure)
    for moment in played.moments:
        for turn in moment.turns:
            before = sure[moment]
            after = hoped[turn.moment]
            if isinstance(turn.act, Link):
                if trapped >> turn.act.end & 1:
                    continue
                # What lies above the fall is merely left behind, unless a better prepared player could return to it.
                ahead = best[turn.act]
                below = played.regions.beyond(1 << turn.act.end, played.reach.locks, turn.before.zone)
                if below & before.regions & ~(ahead | after.regions):  # Its key may lie on another way down.
                    ahead |= below & played.with_every_key_after(turn.act, turn.before)
                before = Future(before.regions & ahead, before.locks & played.moves.stations_in(ahead))
            if before.joined(after) != after:
                yield _Risk(moment, turn, before, after)


def losses(routes: Routes, targets: list[Target], trapped: int) -> list[Loss]:
    """Returns, for each of the targets that some turn loses, the first such turn. `trapped` has the traps' regions."""
    access = routes.access
    played = access.playthroughs
    stations_at: dict[str, int] = {}
    for index, station in enumerate(access.rules.stations):
        stations_at[station.actor] = stations_at.get(station.actor, 0) | 1 << index
    left = {index: target for index, target in enumerate(targets) if len(target.wanted)}
    near: dict[int, int] = {}
    spots: dict[int, list[Spot]] = {}
    seen = set()
    found = []
    for moment, turn, before, after in _risks(played, trapped):
        used = turn.before.stock.done | turn.moment.state.stock.done
        if (before, after, used) in seen:
            continue
        seen.add((before, after, used))
        # A lock that stays shut may hide a target in a region that is not lost.
        at_risk = before.regions if before.locks & ~after.locks else before.regions & ~after.regions
        lost = []
        for index, target in list(left.items()):
            if index not in near:
                near[index] = played.regions.holding(access.hopeful.nodes_in_range(target))
            if not near[index] & at_risk or stations_at.get(target.name.actor, 0) & used:
                continue
            if index not in spots:
                spots[index] = access.spots_of(target, played.regions)
            if before.holds(spots[index]) and not after.holds(spots[index]):
                lost.append(left.pop(index))
        if lost:
            found.append(Loss(moment, turn, lost))
    return found


def _shortest_trail(played: Playthroughs, loss: Loss) -> Trail:
    """Returns acts that bring a loss about, without those that neither lead to its turn nor change what is left."""
    moves = played.moves
    *earlier, act = played.trail_through(loss.moment, loss.turn)

    def is_the_same_turn(state: State) -> bool:
        after = moves.after(act, state)
        return after is not None and moves.settled(after)[0] == loss.turn.moment.state

    return (*moves.shortened(tuple(earlier), is_the_same_turn), act)


def _missing_items(played: Playthroughs, loss: Loss) -> list[str]:
    """Returns the ids of the items that are lacking after a loss, at the locks which the player can still come to."""
    rules = played.moves.rules
    state = loss.turn.moment.state
    ahead = played.regions.beyond(state.zone, state.stock.done)
    shut = played.moves.stations_in(ahead) & rules.locks & ~state.stock.done
    asked = (pair for station in members(shut) for pair in rules.asked[station].items())
    return list(dict.fromkeys(rules.items[item] for item, quantity in asked if state.stock.counts[item] < quantity))


def _fall_words(routes: Routes, loss: Loss, fall: Link) -> str:
    """Returns a clause such as "the player takes the drop at 0, 0, 0 without Key"."""
    edge = routes.graph.edges[fall.edge]
    move = "jump" if edge["takes"] & JUMP else "drop"
    missing = _missing_items(routes.access.playthroughs, loss)
    lack = f"without {first_few(missing)}" if missing else "too early"
    return f"the player takes the {move} at {point_words(routes.graph.nodes['feet'][edge['start']])} {lack}"


def _deed_words(routes: Routes, loss: Loss, deed: Deed) -> str:
    """Returns a clause such as "the player spends Key on Gate", or "Crate's loot leaves out Key"."""
    rules = routes.access.rules
    station = rules.stations[deed.station]
    before = loss.turn.before.stock
    outcomes = rules.outcomes(deed.station, before)
    counts = next(stock.counts for other, stock in outcomes if other == deed)
    if not station.speaker:
        most = np.max([stock.counts for _, stock in outcomes], axis=0)
        missed = [rules.items[item] for item in np.flatnonzero(most > counts)]
        return f"the loot of {station.actor} happens to leave out {first_few(missed)}"
    spent = [rules.items[item] for item in np.flatnonzero(np.less(counts, before.counts))]
    if spent:
        verb, preposition = ("spends", "on") if station.kind is Kind.LOCK else ("gives up", "to")
        is_the_last = loss.moment.earlier and not any(counts[rules.items.index(item)] for item in spent)
        last = "the last " if is_the_last else ""
        return f"the player {verb} {last}{first_few(spent)} {preposition} {station.actor}"
    options = f" and takes option {', then '.join(map(str, deed.choices))}" if deed.choices else " too early"
    return f"the player {'tries' if station.kind is Kind.LOCK else 'talks to'} {station.actor}{options}"


def _findings_of(paths: Paths, loss: Loss) -> Iterator[Finding]:
    """Yields a finding for each target of a loss. They share its cause, its view, its route and its steps."""
    routes = paths.routes
    world = routes.world
    played = routes.access.playthroughs
    act = loss.turn.act
    itinerary = itinerary_along(paths, _shortest_trail(played, loss))
    route = itinerary.legs if itinerary else ()
    view: Pose | None
    if isinstance(act, Link):
        route = with_last_fall_one_way(route)
        cause = _fall_words(routes, loss, act)
        view = view_over(routes, routes.graph.edges[act.edge])
    else:
        cause = _deed_words(routes, loss, act)
        station = routes.access.rules.stations[act.station]
        presses = [stage.view for stage in (itinerary.stages if itinerary else ()) if isinstance(stage, Press)]
        view = presses[-1] if presses else routes.view_towards(target_for(world, station.names[0]))
    doors = tuple(SetOpen(door.primitive_ref.name, door.opens) for door in (itinerary.doors if itinerary else ()))
    steps = steps_of(world, itinerary) if itinerary else ()
    for target in loss.targets:
        name = target.name
        yield Finding(
            Code.SOFT_LOCK,
            name.actor,
            (name.primitive,) if name.primitive else (),
            f"{name} can be got, but is lost for good if {cause}.",
            view or world.scene.player.pose,
            cause=cause,
            streamed=streamed_parts(world.scene, [name.actor]),
            doors=doors,
            route=route,
            steps=steps,
        )


def soft_lock_findings(routes: Routes, lost: list[Loss]) -> list[Finding]:
    """Returns a finding for each target of some losses."""
    if not lost:
        return []
    paths = Paths(routes)
    return [finding for loss in lost for finding in _findings_of(paths, loss)]
