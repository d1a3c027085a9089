"""The least that a player may have done before a fall: no key fetched and no lock opened that the way there spares."""

from collections.abc import Iterator
from functools import partial

from aimscope.game.routes.regions import Link
from aimscope.game.routes.states import Moves, State, Trail
from aimscope.game.routes.station_rules import Deed


def _still_matters(moves: Moves, deed: Deed, stations: int) -> bool:
    """Tells whether a deed is at one of some stations, or may give an item that one of them wants."""
    rules = moves.rules
    if stations >> deed.station & 1:
        return True
    if rules.stations[deed.station].speaker:
        return bool(rules.stations[deed.station].gives)
    return any(rules.wanters[item] & stations for item, _ in deed.loot)


def hasty_ways(moves: Moves, entry: State, deeds: Trail, fall: Link) -> Iterator[tuple[State, Trail]]:
    """Yields each least prepared state in which a player can come to a fall, with the deeds that lead to it.

    The player is at `entry`, and does some of `deeds`. Only those that still matter after the fall are left out. The
    same state may be yielded more than once.
    """
    stations = moves.ahead_of(fall.end).stations
    telling = [
        deed for deed in dict.fromkeys(deeds) if isinstance(deed, Deed) and _still_matters(moves, deed, stations)
    ]
    has_arrived = partial(moves.can_take, fall)

    def without(skipped: frozenset[Deed]) -> tuple[State, Trail] | None:
        state, done = moves.replayed(entry, [deed for deed in deeds if deed not in skipped], has_arrived)
        return (state, done) if has_arrived(state) else None

    if barest := without(frozenset(telling)):
        yield barest
        return

    # Each way is found by skipping all that can be, after skipping one thing that an earlier way needed.
    seen = set()
    shunned = [frozenset[Deed]()]
    for first_skipped in shunned:  # It grows meanwhile.
        way = without(first_skipped)
        if way is None:
            continue
        skipped = first_skipped
        for deed in reversed(telling):
            barer = without(skipped | {deed}) if deed in way[1] else way
            if barer:
                way = barer
                skipped |= {deed}
        yield way
        stock = way[0].stock
        essence = (stock.counts, stock.done & moves.rules.locks, stock.trees)
        if essence not in seen:
            seen.add(essence)
            shunned += [first_skipped | {deed} for deed in telling if deed not in skipped]
