"""The player's state, as a zone and a stock, and the acts that change it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from aimscope.game.routes.regions import Link, Regions, members
from aimscope.game.routes.station_rules import Deed, Outcome, StationRules, Stock

Act = Deed | Link
"""A press at a station, or a fall."""
Trail = tuple[Act, ...]


class State(NamedTuple):
    """Where the player is, what they hold, and which locks are open."""

    zone: int
    """The regions that they can visit and come back from, as bits."""
    stock: Stock


class Spot(NamedTuple):
    """A region from which something gets the focus, once some locks are open."""

    region: int
    locks: int


def is_among(spots: Sequence[Spot], regions: int, unlocked: int) -> bool:
    """Tells whether any of the spots lies in one of some regions, and needs no locks but those `unlocked`."""
    return any(regions >> spot.region & 1 and not spot.locks & ~unlocked for spot in spots)


class Ahead(NamedTuple):
    """All that can still matter to a player in some region, were every lock open."""

    regions: int
    stations: int
    """Those that can be pressed from there, and the locks on the way."""


class Moves:
    """The acts that lead from one State to another. `spots` has those of each station."""

    def __init__(self, regions: Regions, rules: StationRules, spots: list[list[Spot]]) -> None:
        self.regions = regions
        self.rules = rules
        self.spots = spots
        self._by_region = [0] * regions.count
        for station, of_station in enumerate(spots):
            for spot in of_station:
                self._by_region[spot.region] |= 1 << station
        self._in_zone: dict[int, int] = {}
        self._ahead: dict[int, Ahead] = {}
        self.start = State(self._zone(regions.home, rules.start) if regions.home else 0, rules.start)

    def _zone(self, regions: int, stock: Stock) -> int:
        """Returns the zone around some regions, which are of one zone already, with the locks that a stock has open."""
        return self.regions.zone(next(members(regions)), stock.done & self.rules.locks)

    def stations_in(self, regions: int) -> int:
        """Returns the stations that have a spot in some regions."""
        if regions not in self._in_zone:
            found = 0
            for region in members(regions):
                found |= self._by_region[region]
            self._in_zone[regions] = found
        return self._in_zone[regions]

    def ahead_of(self, region: int) -> Ahead:
        """Returns all that can still matter to a player in a region."""
        if region not in self._ahead:
            regions = self.regions.beyond(1 << region)
            stations = self.stations_in(regions)
            for link in self.regions.links:
                if regions >> link.start & 1:
                    stations |= link.locks
            self._ahead[region] = Ahead(regions, stations)
        return self._ahead[region]

    def outcomes_at(self, station: int, state: State) -> list[Outcome]:
        """Returns what the player can do at a station without leaving the zone."""
        if state.stock.done >> station & 1 or not is_among(self.spots[station], state.zone, state.stock.done):
            return []
        return self.rules.outcomes(station, state.stock)

    def stations_left(self, state: State) -> Iterator[int]:
        """Yields the stations in a state's zone that have not been used up."""
        return members(self.stations_in(state.zone) & ~state.stock.done)

    def with_stock(self, state: State, stock: Stock) -> State:
        """Returns a state with another stock, and with the zone that the locks which that opens give."""
        has_opened = (stock.done ^ state.stock.done) & self.rules.locks
        return State(self._zone(state.zone, stock) if has_opened else state.zone, stock)

    @staticmethod
    def can_take(fall: Link, state: State) -> bool:
        """Tells whether the player can come to a fall, and pass any door in it."""
        return bool(state.zone >> fall.start & 1) and not fall.locks & ~state.stock.done

    def after_fall(self, fall: Link, state: State) -> State:
        """Returns the state after a fall. It forgets all that can no longer matter, so that more states are equal."""
        counts, done, trees = state.stock
        stations = self.ahead_of(fall.end).stations
        wanters = self.rules.wanters
        counts = tuple(count if count and wanters[item] & stations else 0 for item, count in enumerate(counts))
        speakers = {self.rules.stations[station].speaker for station in members(stations)} if trees else set()
        stock = Stock(counts, done & stations, frozenset(tree for tree in trees if tree[0] in speakers))
        return State(self._zone(1 << fall.end, stock), stock)

    def after(self, act: Act, state: State) -> State | None:
        """Returns the state after an act, or None if the player cannot do it."""
        if isinstance(act, Link):
            return self.after_fall(act, state) if self.can_take(act, state) else None
        for deed, stock in self.outcomes_at(act.station, state):
            if deed == act:
                return self.with_stock(state, stock)
        return None

    def _first_harmless(self, station: int, state: State) -> tuple[Deed, State] | None:
        """Returns a deed at a station that cannot do harm, with the state after it, or None if there is none."""
        outcomes = self.outcomes_at(station, state)
        remaining = self.ahead_of(next(members(state.zone))).stations & ~state.stock.done
        if not (outcomes and self.rules.is_harmless(state.stock, outcomes, remaining)):
            return None
        deed, stock = outcomes[0]
        return deed, self.with_stock(state, stock)

    def settled(self, state: State) -> tuple[State, Trail]:
        """Does every deed that cannot do harm, and returns the state that this leaves, with those deeds."""
        deeds: list[Act] = []
        seen = {state}
        count = -1
        while count < len(deeds):
            count = len(deeds)
            for station in self.stations_left(state):
                found = self._first_harmless(station, state)
                if found and found[1] not in seen:  # A dialogue may go round in circles.
                    deeds.append(found[0])
                    state = found[1]
                    seen.add(state)
        return state, tuple(deeds)

    def replayed(self, state: State, acts: Sequence[Act], is_enough: Callable[[State], bool]) -> tuple[State, Trail]:
        """Does each of some acts as soon as it can be done, until the state `is_enough` or none is left that can.

        It returns the state then, and the acts that were done, in their order.
        """
        done: list[Act] = []
        count = -1
        while count < len(done):
            count = len(done)
            left = []
            for act in acts:
                if is_enough(state):
                    return state, tuple(done)
                following = self.after(act, state)
                if following is None:
                    left.append(act)
                else:
                    state = following
                    done.append(act)
            acts = left
        return state, tuple(done)

    def shortened(self, trail: Trail, is_enough: Callable[[State], bool]) -> Trail:
        """Returns a trail from the start to a state that `is_enough`, without the acts that this does not need."""
        state, shorter = self.replayed(self.start, trail, is_enough)
        if not is_enough(state):
            return trail
        position = len(shorter) - 1
        while position >= 0:
            state, tried = self.replayed(self.start, (*shorter[:position], *shorter[position + 1 :]), is_enough)
            if is_enough(state):
                shorter = tried
            position = min(position, len(shorter)) - 1
        return shorter
