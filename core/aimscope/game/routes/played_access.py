"""How far the player really gets, when keys are used up and falls cannot be undone."""

import copy
from collections.abc import Sequence

import numpy as np

from aimscope.game.pawn.graph import Graph
from aimscope.game.pawn.onward import Ending
from aimscope.game.routes.access import Access
from aimscope.game.routes.doors import Doors
from aimscope.game.routes.locks import is_locked
from aimscope.game.routes.playthroughs import Playthroughs
from aimscope.game.routes.regions import ALL, Regions, members
from aimscope.game.routes.states import Moves, Spot, Trail
from aimscope.game.routes.station_rules import Deed, StationRules
from aimscope.game.routes.stations import Kind, stations_of
from aimscope.game.routes.targets import Aimer, Target, target_for
from aimscope.scene.actors import Name


class PlayedAccess(Access):
    """The nodes that some playthrough comes to, and the doors that one can move.

    Where no lock asks for an item, that is all that an Access gives, and nothing more is worked out until it is asked.
    """

    most_nodes_back = 160_000
    """A way back is looked for over this much floor, which is a hectare."""

    def __init__(self, graph: Graph, doors: Doors, aimer: Aimer, *, picks_locks: bool = False) -> None:
        super().__init__(graph, doors, aimer, picks_locks=picks_locks)
        world = aimer.world
        self.rules = StationRules(world, stations_of(world) if doors.all and not picks_locks else [])
        self.has_keys = bool(self.rules.items)
        self.hopeful: Access = Access(graph, doors, aimer) if self.has_keys else self
        """How far the player would get if no item were used up, and every fall could be undone."""
        self.givers = self.hopeful.givers
        self.lock_of = {
            index: self.rules.lock_bits[door.primitive_ref.actor]
            for index, door in enumerate(doors.all)
            if door.primitive_ref.actor in self.rules.lock_bits and is_locked(world, door.primitive_ref)
        }
        """By the index of each locked door that a dialogue may open, the bit of its lock."""
        self.unlocked = ALL
        """The locks that some playthrough opens, as bits."""
        self._regions: Regions | None = None
        self._regions_key = (-1, -1, -1)
        self._playthroughs: Playthroughs | None = None
        self._known_ways: dict[Name, dict[int, tuple[int, ...]]] = {}
        """For each target, some nodes that get it, each with the doors to move. They stay true as the graph grows."""
        self._has_given_up = False

    def spots_of(self, target: Target, regions: Regions) -> list[Spot]:
        """Returns the regions from which a target gets the focus, each with the locks that must be open for that."""
        known = self._known_ways.setdefault(target.name, {})
        near = self.hopeful.nodes_in_range(target) if len(target.wanted) else np.empty(0, np.int64)
        region_of = regions.of_node[near]
        for region in members(regions.holding(near) & ~regions.holding(np.array(list(known), np.int64))):
            way = self.hopeful.among(near[region_of == region]).way_to(target)
            if way:
                known[int(way.places["node"][0])] = way.doors
        return [Spot(int(regions.of_node[node]), self.locks_on(doors)) for node, doors in known.items()]

    def locks_on(self, doors: Sequence[int]) -> int:
        """Returns the locks that keep the doors at some indices shut, as bits."""
        return sum({self.lock_of.get(door, 0) for door in doors})

    @property
    def regions(self) -> Regions:
        """Returns the regions of all that the hopeful player has reached, and keeps them until the graph grows."""
        graph = self._graph
        key = (len(graph.edges), len(graph.nodes), int(np.count_nonzero(graph.nodes["edges"] < 0)))
        if self._regions is None or key != self._regions_key:
            self.hopeful.advance()
            self._regions = Regions(graph, self.hopeful.reached, self.hopeful.is_movable, self.lock_of)
            self._regions_key = key
        return self._regions

    @property
    def playthroughs(self) -> Playthroughs:
        """Returns the search over the present `regions`, and keeps it as long as those."""
        regions = self.regions
        if self._playthroughs is None or self._playthroughs.regions is not regions:
            spots = []
            for station in self.rules.stations:
                targets = [target_for(self._aimer.world, name) for name in station.names]
                spots.append([spot for target in targets for spot in self.spots_of(target, regions)])
            self._playthroughs = Playthroughs(Moves(regions, self.rules, spots), self._graph.heartbeat)
        return self._playthroughs

    def movable_with(self, unlocked: int) -> np.ndarray:
        """Returns what `is_movable` would be if only some locks could be opened."""
        is_movable = self.hopeful.is_movable.copy()
        is_movable[[door for door, lock in self.lock_of.items() if not lock & unlocked]] = False
        return is_movable

    def explore_loose_ends(self) -> bool:
        """Explores wherever a player who has fallen may yet find a way back, and tells whether anything was new.

        Once a fall has led to too much floor, it explores no more.
        """
        played = self.playthroughs
        for region in members(played.loose_ends):
            if not self._has_given_up:
                ending = played.regions.explore_from(1 << region, self.movable_with(0), self.most_nodes_back)
                self._has_given_up = ending is Ending.GAVE_UP
        return self.regions is not played.regions

    def _falls_short(self) -> bool:
        """Tells whether the playthroughs miss a region or a lock that the hopeful player has."""
        played = self.playthroughs
        if played.reach.regions.bit_count() < played.regions.count:
            return True
        shut = [door for door, lock in self.lock_of.items() if not lock & played.reach.locks]
        return any(map(self.hopeful.can_move, shut))

    def advance(self) -> None:
        """Brings `reached` up to date with the graph. Before it denies a key's way back, it explores for one."""
        if not self.has_keys:
            super().advance()
            return
        while self._falls_short() and self.explore_loose_ends():
            pass
        played = self.playthroughs
        self._limit_to(played.reach.regions, played.reach.locks)

    def _limit_to(self, regions: int, unlocked: int) -> None:
        """Counts only some regions as reached, and only some locks as opened."""
        self.reached = self.regions.marks(regions)
        self.unlocked = unlocked
        self.is_movable = self.movable_with(unlocked)

    def can_move(self, door: int) -> bool:
        """Tells whether the player can focus the door at an index, and unlocks it in some playthrough."""
        if self.hopeful is self:
            return super().can_move(door)
        if self.lock_of.get(door, 0) & ~self.unlocked:
            return False
        self.is_movable[door] = self.hopeful.can_move(door)
        return bool(self.is_movable[door])

    def limited_to(self, regions: int, unlocked: int) -> "PlayedAccess":
        """Returns a copy that has reached only some regions, and opens only some locks. It is not to be advanced."""
        limited = copy.copy(self)  # Its `hopeful` stays the original's.
        limited._limit_to(regions, unlocked)
        return limited

    def plan_for(self, target: Target, nodes: np.ndarray) -> Trail | None:
        """Returns the acts that it takes to get a target, if possible in a region with any of the `nodes`; or None."""
        played = self.playthroughs
        spots = self.spots_of(target, played.regions)
        preferred = played.regions.holding(nodes)
        plan = played.plan_for([spot for spot in spots if preferred >> spot.region & 1])
        return played.plan_for(spots) if plan is None else plan

    def planned_for(self, target: Target, nodes: np.ndarray) -> "PlayedAccess":
        """Returns an access with only the locks and keys of `plan_for`. With only one way to play, that is this one."""
        if not self.has_keys or len(self.playthroughs.moments) == 1:
            return self
        played = self.playthroughs
        plan = self.plan_for(target, nodes)
        if plan is None:
            return self
        stations = [self.rules.stations[act.station] for act in plan if isinstance(act, Deed)]
        unlocked = sum({self.rules.lock_bits[station.actor] for station in stations if station.kind is Kind.LOCK})
        planned = self.limited_to(played.regions.beyond(played.regions.home, unlocked), unlocked)
        givers = tuple(station.actor for station in stations if station.kind is not Kind.LOCK)
        planned.givers = {door: givers if door in self.lock_of else () for door in range(len(self._doors.all))}
        return planned

    @property
    def is_past_the_limit(self) -> bool:
        """Returns whether the search gave up at its limit on states, so that `reached` may be too little."""
        return self.has_keys and self.playthroughs.is_past_the_limit

    @property
    def is_unsettled(self) -> bool:
        """Returns whether `reached` may be too little, since the search gave up on its states or on a way back."""
        return self.is_past_the_limit or (self.has_keys and bool(self.playthroughs.loose_ends))
