"""Why no playthrough opens a lock, or gets a target, though the items that it takes are all there to be had."""

from aimscope.game.routes.played_access import PlayedAccess
from aimscope.game.routes.playthroughs import MOST_STATES
from aimscope.game.routes.regions import members
from aimscope.game.routes.states import is_among
from aimscope.game.routes.targets import Target

TOO_MANY_STATES = f"the search gave up after {MOST_STATES:,} states of place, inventory and locks"
_TOO_MUCH_FLOOR = (
    "it takes a key from below a drop, and no way back was found on the hectare of floor that was searched"
)
_MOST_NAMED = 3


def unsettled_words(access: PlayedAccess, target: Target) -> str:
    """Returns a clause on why it is not known whether a target that no playthrough got can be got, or "" if it is."""
    if not (access.is_unsettled and access.hopeful.way_to(target)):
        return ""
    return TOO_MANY_STATES if access.is_past_the_limit else _TOO_MUCH_FLOOR


def shortfall_words(access: PlayedAccess, lock: int) -> str:
    """Returns a clause such as "unlocking it needs Key, which is used up on Gate". `lock` is its station's index."""
    rules = access.rules
    played = access.playthroughs
    spots = played.moves.spots
    items = [rules.items[item] for item in rules.asked[lock]]
    amounts = zip(items, rules.asked[lock].values(), strict=True)
    needed = " or ".join(item if quantity == 1 else f"{quantity} × {item}" for item, quantity in amounts)
    if not needed:
        return "no way of playing comes to it with its dialogue ready to unlock it"

    def leads_to_the_lock(station: int) -> bool:
        regions = sum({1 << spot.region for spot in spots[station]})
        return is_among(spots[lock], played.regions.beyond(regions, played.reach.locks), played.reach.locks)

    def names_of(stations: list[int]) -> str:
        return ", ".join(rules.stations[station].actor for station in stations[:_MOST_NAMED])

    wanted = set(map(str.casefold, items))
    visited = [index for index in members(played.moves.stations_in(played.reach.regions)) if index != lock]
    givers = [index for index in visited if wanted.intersection(map(str.casefold, rules.stations[index].gives))]
    takers = [index for index in visited if rules.taken[index].keys() & rules.asked[lock].keys()]
    takers = [index for index in takers if not (rules.locks & ~played.reach.locks) >> index & 1]
    if givers and not any(map(leads_to_the_lock, givers)):
        source = "" if names_of(givers) == needed else f" (from {names_of(givers)})"
        return f"unlocking it needs {needed}{source}, which cannot be brought back from below a drop"
    if takers:
        return f"unlocking it needs {needed}, which is used up on {names_of(takers)}"
    return f"unlocking it needs {needed}, which no way of playing brings there"
