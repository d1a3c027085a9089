"""What the player can do at each station, and what it does to the items that matter and to the locks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from operator import ge
from typing import NamedTuple

from aimscope.game.gameplay.features.inventory import starting_contents
from aimscope.game.routes.locks import first_tree, items_held_by
from aimscope.game.routes.regions import members
from aimscope.game.routes.stations import Kind, Station, would_do
from aimscope.scene.containers import storage_of
from aimscope.scene.definitions.dialogue import END, Action, DialogueTree, ItemWanted, Option, tree_id
from aimscope.scene.definitions.sections import Item, bare_id
from aimscope.scene.world.world import World

Counts = tuple[int, ...]
"""How many the player holds of each item that matters."""
Loot = tuple[tuple[int, int], ...]
"""The index and the quantity of some items that matter."""
Trees = frozenset[tuple[str, str]]
"""Each speaker whose dialogue has been changed, with the id of its tree."""


class Stock(NamedTuple):
    """All of the player's state but the place."""

    counts: Counts
    done: int = 0
    """A bit for each station that is a lock and open, or that has been picked up or searched."""
    trees: Trees = frozenset()


class Deed(NamedTuple):
    """One press at a station, with all that follows from it."""

    station: int
    choices: tuple[int, ...] = ()
    """The options that the player takes in its dialogue, each counted from 1."""
    loot: Loot = ()
    """What the player picks up, or finds in a container."""
    is_seeded: bool = True
    """False for loot that the container may hold, but does not with the scene's seed."""
    motions: tuple[str, ...] = ()
    """The dialogue's actions that move the station's doors."""


Outcome = tuple[Deed, Stock]


class _Talk(NamedTuple):
    """A conversation under way: what it has done so far, and the lines that it has passed."""

    deed: Deed
    stock: Stock
    passed: frozenset[str] = frozenset()


class _Talks(NamedTuple):
    """The ways in which a conversation can change anything. The `done` of each has only the station's own bit."""

    outcomes: list[Outcome]
    is_all: bool
    """False if more items would have opened another option."""


class TooManyStatesError(Exception):
    """Raised when a search has met more states than it may."""


_MOST_OUTCOMES = 4096
"""Of one conversation or one container."""


class StationRules:
    """The rules of some stations, by their indices. A lock's bit is that of its station."""

    def __init__(self, world: World, stations: list[Station]) -> None:
        self._world = world
        self._library = world.scene.catalog.library
        self.stations = stations
        self.lock_bits = {lock.actor: 1 << index for index, lock in enumerate(stations) if lock.kind is Kind.LOCK}
        """By actor."""
        self.locks = sum(self.lock_bits.values())
        self._speaker_counts = Counter(station.speaker for station in stations)
        self._talks: dict[tuple[int, Counts, Trees], _Talks] = {}
        self._draws: dict[int, list[Deed]] = {}

        held = world.scene.player.inventory
        known = {item.casefold(): item for station in stations for item in station.gives}
        known |= {item.casefold(): item for item in held}
        asked = {wanted for station in stations for wanted in station.asks}
        exact = {wanted.id.casefold() for wanted in asked}
        prefixes = tuple(wanted.id.casefold() for wanted in asked if wanted.by_prefix)
        names = sorted(name for name in known if name in exact or name.startswith(prefixes))
        if "Inventory" not in world.scene.features:
            names = []
        self.items = [self._library.spelling(known[name]) for name in names]
        """The ids of the items that matter."""
        self._indices = {name: index for index, name in enumerate(names)}

        self.asked = [self._amounts(station.asks, max) for station in stations]
        """For each station, the most of each item that one of its options asks for."""
        self.taken = [self._amounts(station.takes, sum) for station in stations]
        """For each station, the most of each item that one conversation may consume."""
        self.wanters = [0] * len(names)
        """For each item, the stations that ask for it or take it, as bits."""
        self._takers = [0] * len(names)
        self._plenty = [0] * len(names)
        """For each item, a count that is as good as any higher one."""
        self._count_demand()
        self.start = Stock(self._adding((0,) * len(names), self._loot_of(held.items())))

    def _suiting(self, wanted: ItemWanted) -> list[int]:
        """Returns the indices of the items that would do for a wanted one. Its exact id comes first."""
        if wanted.by_prefix:
            return [index for index, item in enumerate(self.items) if would_do(item, wanted)]
        index = self._indices.get(wanted.id.casefold())
        return [] if index is None else [index]

    def _amounts(self, wants: Iterable[ItemWanted], combine: Callable[[list[int]], int]) -> dict[int, int]:
        """Returns for each item that suits any of `wants` their quantities, combined into one."""
        quantities = defaultdict(list)
        for wanted in wants:
            for item in self._suiting(wanted):
                quantities[item].append(wanted.quantity)
        return {item: combine(amounts) for item, amounts in quantities.items()}

    def _count_demand(self) -> None:
        """Fills `wanters`, `_takers` and `_plenty`. A trade may be made again, at most once for each station."""
        for index in range(len(self.stations)):
            for item in {*self.asked[index], *self.taken[index]}:
                self.wanters[item] |= 1 << index
                self._plenty[item] = max(self._plenty[item], self.asked[index].get(item, 0))
        for index, station in enumerate(self.stations):
            for item, quantity in self.taken[index].items():
                self._takers[item] |= 1 << index
                self._plenty[item] += quantity * (1 if station.kind is Kind.LOCK else len(self.stations))

    def _loot_of(self, entries: Iterable[tuple[str, int]]) -> Loot:
        """Returns the items that matter among some ids with their quantities, summed and in order."""
        totals = Counter[int]()
        for item, quantity in entries:
            if quantity and item.casefold() in self._indices:
                totals[self._indices[item.casefold()]] += quantity
        return tuple(sorted(totals.items()))

    def _adding(self, counts: Counts, loot: Loot) -> Counts:
        changed = list(counts)
        for item, quantity in loot:
            changed[item] = min(changed[item] + quantity, self._plenty[item])
        return tuple(changed)

    def _held(self, counts: Counts, wanted: ItemWanted) -> int | None:
        """Returns the index of an item that meets a want, or None. The game looks for the quantity in one stack."""
        for item in self._suiting(wanted):
            largest_stack = (self._library.item(self.items[item]) or Item()).max_stack
            if wanted.quantity <= min(counts[item], largest_stack):
                return item
        return None

    def _draws_of(self, index: int) -> Iterator[Loot]:
        """Yields what matters of each set of items that the pickup or the container at a station may hold."""
        actor = self._world.actor(self.stations[index].actor)
        storage = storage_of(actor) if self.stations[index].kind is Kind.CONTAINER else None
        if storage is None:
            yield self._loot_of(items_held_by(self._world, actor))
            return
        yield self._loot_of(starting_contents(storage, self._library, self._world.scene.seed, actor.id)[0].items())
        profile = self._library.profiles.get(bare_id(storage.loot_profile.text())) if storage.loot_profile else None
        if profile is None:
            return
        seeds = [(entry.item, entry.quantity) for entry in storage.seeds]
        entries = [(entry.item, entry.quantity) for entry in profile.entries if entry.item.casefold() in self._indices]
        other_count = len(profile.entries) - len(entries)
        fewest = max(min(profile.fewest, len(profile.entries)) - other_count, 0)
        for count in range(fewest, min(profile.most, len(entries)) + 1):
            for drawn in combinations(entries, count):
                yield self._loot_of([*seeds, *drawn])

    def _finds(self, index: int) -> list[Deed]:
        """Returns a Deed for each loot that a pickup or a container may give, first that of the scene's seed."""
        if index not in self._draws:
            deeds: dict[Loot, Deed] = {}
            for count, loot in enumerate(self._draws_of(index)):
                if count > _MOST_OUTCOMES:
                    raise TooManyStatesError
                deeds.setdefault(loot, Deed(index, loot=loot, is_seeded=not count))
            self._draws[index] = list(deeds.values())
        return self._draws[index]

    def _acted(self, talk: _Talk, action: Action) -> _Talk:
        """Returns a conversation as it is after one action of a line."""
        deed, stock, _ = talk
        station = self.stations[deed.station]
        if action.item and action.verb == "inventory.give":
            loot = self._loot_of([(action.item.id, action.item.quantity)])
            stock = stock._replace(counts=self._adding(stock.counts, loot))
        elif action.item and (item := self._held(stock.counts, action.item)) is not None:
            stock = stock._replace(counts=self._adding(stock.counts, ((item, -action.item.quantity),)))
        elif action.verb in ("lock.unlock", "lock.lock") and station.kind is Kind.LOCK:
            stock = stock._replace(done=(action.verb == "lock.unlock") << deed.station)
        elif action.verb == "dialogue.set_tree":
            owner = station.actor if self._world.actor(station.actor).capability("Dialogue") else station.speaker
            trees = dict(stock.trees) | {owner: tree_id(action.argument)}
            stock = stock._replace(trees=frozenset(trees.items()))
        elif action.verb.startswith("motion."):
            deed = deed._replace(motions=(*deed.motions, action.verb))
        return talk._replace(deed=deed, stock=stock)

    def _is_offered(self, option: Option, counts: Counts) -> bool:
        """Tells whether a player who holds `counts` can take an option."""
        condition = option.condition
        if condition is None:
            return True
        if condition.item is None:
            return condition.is_among(self._world.scene.player.tags)
        return self._held(counts, condition.item) is not None

    def _conversations(self, index: int, tree: DialogueTree, before: Stock) -> _Talks:
        """Follows every path of a tree until it ends, offers no option, or comes back to a line that it has passed."""
        ends: dict[Stock, Deed] = {}
        is_all = True
        seen = set()
        waiting = [(tree.start, _Talk(Deed(index), before))]
        for line_id, talk in waiting:  # It grows meanwhile, so that the shortest path to each end comes first.
            if line_id == END:
                ends.setdefault(talk.stock, talk.deed)
                continue
            line = tree.lines[line_id]
            is_a_circle = line_id in talk.passed
            if not is_a_circle and (line_id, talk.stock) in seen:
                continue
            seen.add((line_id, talk.stock))
            if len(seen) > _MOST_OUTCOMES:
                raise TooManyStatesError
            if line.options or not is_a_circle:
                for action in line.actions:
                    talk = self._acted(talk, action)
            onward = talk._replace(passed=talk.passed | {line_id})
            following = [] if line.options else [(line.next, onward)]
            for choice, option in enumerate(line.options, 1):
                if self._is_offered(option, talk.stock.counts):
                    deed = talk.deed._replace(choices=(*talk.deed.choices, choice))
                    following.append((option.next, onward._replace(deed=deed)))
                elif option.condition and option.condition.item:
                    is_all = False
            waiting += following if following and not is_a_circle else [(END, talk)]
        return _Talks([(deed, stock) for stock, deed in ends.items() if stock != before], is_all)

    def _talks_at(self, index: int, stock: Stock) -> _Talks:
        """Returns the ways in which the conversation at a station can go for a player with some stock."""
        key = (index, stock.counts, stock.trees)
        if key not in self._talks:
            speaker = self.stations[index].speaker
            changed = dict(stock.trees).get(speaker)
            tree = self._library.trees.get(changed) if changed else first_tree(self._world, self._world.actor(speaker))
            self._talks[key] = self._conversations(index, tree, stock._replace(done=0)) if tree else _Talks([], True)
        return self._talks[key]

    def outcomes(self, index: int, stock: Stock) -> list[Outcome]:
        """Returns each deed at a station that changes a stock, with the stock that it leaves.

        Raises TooManyStatesError if there are thousands.
        """
        station = self.stations[index]
        if station.speaker:
            talks = self._talks_at(index, stock).outcomes
            return [(deed, Stock(after.counts, stock.done | after.done, after.trees)) for deed, after in talks]
        if station.is_locked and not stock.done & self.lock_bits[station.actor]:
            return []
        done = stock.done | 1 << index
        return [(deed, Stock(self._adding(stock.counts, deed.loot), done, stock.trees)) for deed in self._finds(index)]

    def _is_uncontested(self, index: int, counts: Counts, remaining: int) -> bool:
        """Tells whether the items that a station wants are enough for it and all those `remaining`, in any order."""
        for item in self.asked[index].keys() | self.taken[index].keys():
            rivals = self.wanters[item] & (remaining | 1 << index)
            if rivals == 1 << index or not rivals & self._takers[item]:
                continue
            spent = kept = 0
            for rival in members(rivals):
                taken = self.taken[rival].get(item, 0)
                spent += taken
                kept = max(kept, self.asked[rival].get(item, 0) - taken)
                if spent + kept > counts[item] or (taken and self.stations[rival].kind is Kind.TALK):
                    return False
        return True

    def is_harmless(self, stock: Stock, outcomes: list[Outcome], remaining: int) -> bool:
        """Tells whether the player loses nothing by taking the first of a station's outcomes now.

        `remaining` has a bit for each station that may still be used.
        """
        index = outcomes[0][0].station
        station = self.stations[index]
        afters = {after for _, after in outcomes}
        if not station.speaker:
            return len(afters) == 1
        if not self._is_uncontested(index, stock.counts, remaining):
            return False
        keeps_trees = all(after.trees == stock.trees for after in afters)
        opens = [after.done != stock.done for after in afters]
        if keeps_trees and not any(opens) and all(all(map(ge, after.counts, stock.counts)) for after in afters):
            return True
        if station.kind is Kind.LOCK and all(opens) and not station.gives:
            return keeps_trees or self._speaker_counts[station.speaker] == 1
        is_inevitable = len(afters) == 1 and self._talks_at(index, stock).is_all
        return is_inevitable and self._speaker_counts[station.speaker] == 1
