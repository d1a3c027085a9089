"""Every way in which a level can be played: a search over the player's place, inventory and locks.

Deeds that cannot do harm are done at once, so the search branches only on a real choice, on chance, and at a fall.
"""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from aimscope.game.routes.haste import hasty_ways
from aimscope.game.routes.regions import ALL, Link
from aimscope.game.routes.states import Act, Moves, Spot, State, Trail, is_among
from aimscope.game.routes.station_rules import Deed, TooManyStatesError

MOST_STATES = 20_000
"""The search gives up after this many."""


class Future(NamedTuple):
    """The regions that the player can still come to, and the locks that can then be open, each as bits."""

    regions: int
    locks: int

    def joined(self, other: "Future") -> "Future":
        """Returns all that is in either future."""
        return Future(self.regions | other.regions, self.locks | other.locks)

    def holds(self, spots: Sequence[Spot]) -> bool:
        """Tells whether something with these spots can be got."""
        return is_among(spots, self.regions, self.locks)


class Turn(NamedTuple):
    """A choice, a chance or a fall, with the Moment that it leads to."""

    act: Act
    before: State
    """The state in which it is taken."""
    moment: "Moment"
    haste: Trail | None = None
    """For a fall that is taken less prepared than it could be, all the deeds since the fall before."""


@dataclass(eq=False)
class Moment:
    """A state in which nothing harmless is left to do."""

    state: State
    entry: State | None
    """The state at the start or after the last fall, if the player has taken every fall so far in haste."""
    settling: Trail
    """The harmless deeds that led to it."""
    earlier: "tuple[Moment, Turn] | None" = None
    """The moment and the turn by which the search first came here."""
    turns: list[Turn] = field(default_factory=list)
    is_known: bool = False
    """Whether `turns` has all that can follow."""


def _without_the_last_deeds(trail: Trail) -> Trail:
    """Returns a trail up to its last fall, with that fall."""
    falls = [position for position, act in enumerate(trail) if isinstance(act, Link)]
    return trail[: falls[-1] + 1] if falls else ()


def _extended(trail: Trail, turn: Turn) -> Trail:
    """Returns the trail to a moment, continued by one of its turns."""
    if turn.haste is None:
        return (*trail, turn.act)
    return (*_without_the_last_deeds(trail), *turn.haste, turn.act)


class Playthroughs:
    """The moments that a player can come to, and the turns between them."""

    def __init__(self, moves: Moves, heartbeat: Callable[[], None]) -> None:
        self.moves = moves
        self.regions = moves.regions
        self.moments: list[Moment] = []
        """The start is first."""
        self.is_past_the_limit = False
        """Whether the search gave up, so that more may be possible than it found."""
        self._heartbeat = heartbeat
        self._count = 0
        self._by_state: dict[tuple[State, State | None], Moment] = {}
        self._waiting: list[Moment] = []
        if not self.regions.home:
            return
        try:
            self._moment_for(moves.start, moves.start if self.regions.falls and moves.spots else None)
            while self._waiting:
                self._expand(self._waiting.pop())
        except TooManyStatesError:
            self.is_past_the_limit = True
            self.moments = self.moments or [Moment(moves.start, None, ())]

    def _count_a_state(self) -> None:
        """Counts one more state. Raises TooManyStatesError past MOST_STATES."""
        self._heartbeat()
        self._count += 1
        if self._count > MOST_STATES:
            raise TooManyStatesError

    def _moment_for(self, state: State, entry: State | None) -> Moment:
        """Returns the moment that a state settles into, and queues it if it is new."""
        if (state, entry) not in self._by_state:
            settled, deeds = self.moves.settled(state)
            if (settled, entry) not in self._by_state:
                self._count_a_state()
                moment = Moment(settled, entry, deeds)
                self._by_state[settled, entry] = moment
                self.moments.append(moment)
                self._waiting.append(moment)
            self._by_state[state, entry] = self._by_state[settled, entry]
        return self._by_state[state, entry]

    def _add_turn(self, moment: Moment, act: Act, before: State, after: State, haste: Trail | None = None) -> None:
        """Adds the turn from a moment to the one that `after` settles into."""
        entry = moment.entry
        if isinstance(act, Link):
            entry = None if haste is None else after
        known_count = len(self.moments)
        turn = Turn(act, before, self._moment_for(after, entry), haste)
        moment.turns.append(turn)
        if len(self.moments) > known_count:
            turn.moment.earlier = (moment, turn)

    def _add_falls(self, moment: Moment) -> None:
        """Adds a turn for each fall out of a moment's zone, and for each way of taking a fall in haste."""
        moves = self.moves
        state = moment.state
        falls = [fall for fall in self.regions.falls if moves.can_take(fall, state)]
        deeds: Trail = ()
        if falls and moment.entry:
            trail = self.trail_to(moment)
            deeds = trail[len(_without_the_last_deeds(trail)) :]
        for fall in falls:
            landings: set[State] = set()
            for before, haste in hasty_ways(moves, moment.entry, deeds, fall) if moment.entry else ():
                after = moves.after_fall(fall, before)
                if landings:
                    self._count_a_state()
                if after not in landings and not before.zone >> fall.end & 1:
                    self._add_turn(moment, fall, before, after, haste)
                landings.add(after)
            if not state.zone >> fall.end & 1 and (after := moves.after_fall(fall, state)) not in landings:
                self._add_turn(moment, fall, state, after)

    def _expand(self, moment: Moment) -> None:
        """Adds all the turns of a moment. A container that is left to chance is searched before anything is chosen."""
        moves = self.moves
        state = moment.state
        by_station = list(filter(None, (moves.outcomes_at(station, state) for station in moves.stations_left(state))))
        chances = [outcomes for outcomes in by_station if not moves.rules.stations[outcomes[0][0].station].speaker]
        for outcomes in chances[:1] or by_station:
            for deed, stock in outcomes:
                self._add_turn(moment, deed, state, moves.with_stock(state, stock))
        if not chances:
            self._add_falls(moment)
        moment.is_known = True

    def trail_to(self, moment: Moment) -> Trail:
        """Returns acts that lead from the start to a moment."""
        turns = []
        while moment.earlier:
            moment, turn = moment.earlier
            turns.append(turn)
        trail = moment.settling
        for turn in reversed(turns):
            trail = (*_extended(trail, turn), *turn.moment.settling)
        return trail

    def trail_through(self, moment: Moment, turn: Turn) -> Trail:
        """Returns acts that lead from the start to a moment, and end with one of its turns."""
        return _extended(self.trail_to(moment), turn)

    def with_every_key_after(self, fall: Link, before: State) -> int:
        """Returns the regions that the player could come to after a fall, holding the most of each item ever held."""
        most = tuple(map(max, zip(*(moment.state.stock.counts for moment in self.moments), strict=True)))
        moves = copy.copy(self.moves)
        moves.start = moves.after_fall(fall, before._replace(stock=before.stock._replace(counts=most)))
        return Playthroughs(moves, self._heartbeat).reach.regions

    def _present(self, moment: Moment) -> Future:
        return Future(moment.state.zone, moment.state.stock.done & self.moves.rules.locks)

    @cached_property
    def reach(self) -> Future:
        """Returns every region that some playthrough comes to, and every lock that one opens."""
        found = Future(0, 0)
        for moment in self.moments:
            found = found.joined(self._present(moment))
        return found

    @cached_property
    def _stranded(self) -> set[Moment]:
        """Returns the moments on floor that is not explored to its end, after a fall that has led to a station.

        Any other loose end is no more than the edge of what has been explored.
        """
        home = self.regions.home
        away = [moment for moment in self.moments if not moment.state.zone & home]
        away = [moment for moment in away if self.moves.stations_in(moment.state.zone)]
        seen = set(away)
        for moment in away:  # It grows meanwhile.
            for turn in moment.turns:
                if turn.moment not in seen and not turn.moment.state.zone & home:
                    seen.add(turn.moment)
                    away.append(turn.moment)
        return {moment for moment in away if moment.state.zone & self.regions.open_ended}

    @cached_property
    def loose_ends(self) -> int:
        """Returns the regions in which a way back may yet be found, for a player who has fallen there."""
        found = 0
        for moment in self._stranded:
            found |= moment.state.zone & self.regions.open_ended
        return found

    def futures(self, *, hopeful: bool) -> dict[Moment, Future]:
        """Returns what can still come of each moment.

        With `hopeful`, anything can come of one that was not searched or explored to its end.
        """
        futures = {moment: self._present(moment) for moment in self.moments}
        sources: dict[Moment, list[Moment]] = {moment: [] for moment in self.moments}
        for moment in self.moments:
            if hopeful and (not moment.is_known or moment in self._stranded):
                futures[moment] = Future(ALL, ALL)
            for turn in moment.turns:
                sources[turn.moment].append(moment)
        waiting = list(self.moments)
        while waiting:
            later = waiting.pop()
            for moment in sources[later]:
                joined = futures[moment].joined(futures[later])
                if joined != futures[moment]:
                    futures[moment] = joined
                    waiting.append(moment)
        return futures

    def _nearest_first(self, *, only_seeded: bool) -> Iterator[tuple[Moment, list[Turn]]]:
        """Yields each moment with the fewest turns that lead to it. `only_seeded` keeps to the loot of the seed."""
        paths: list[tuple[Moment, list[Turn]]] = [(moment, []) for moment in self.moments[:1]]
        seen = set(self.moments[:1])
        for moment, turns in paths:  # It grows meanwhile.
            yield moment, turns
            for turn in moment.turns:
                acts = (*(turn.haste or ()), turn.act)
                is_seeded = all(act.is_seeded for act in acts if isinstance(act, Deed))
                if turn.moment not in seen and (is_seeded or not only_seeded):
                    seen.add(turn.moment)
                    paths.append((turn.moment, [*turns, turn]))

    def _trail_along(self, turns: list[Turn]) -> Trail:
        """Returns the acts of some turns from the start, with the harmless deeds between them."""
        moves = self.moves
        trail = self.moments[0].settling
        for turn in turns:
            after = moves.after(turn.act, turn.before)
            trail = (*_extended(trail, turn), *(moves.settled(after)[1] if after else ()))
        return trail

    def plan_for(self, spots: Sequence[Spot]) -> Trail | None:
        """Returns the acts that it takes to get something with these spots.

        It does without luck if it can. It returns None if no playthrough that was found gets it.
        """

        def gets_it(state: State) -> bool:
            return is_among(spots, state.zone, state.stock.done)

        for only_seeded in (True, False):
            for moment, turns in self._nearest_first(only_seeded=only_seeded):
                if gets_it(moment.state):
                    return self.moves.shortened(self._trail_along(turns), gets_it)
        return None
