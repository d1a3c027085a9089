"""Looks at each target of a walk, unless a kept look still holds, and explains what is not got."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from aimscope.analysis.audit.candidates import Candidate, Confirmer
from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.door_trials import Case, DoorTrials, Verdict
from aimscope.analysis.audit.given_up import given_up
from aimscope.analysis.audit.inspector import Inspector
from aimscope.analysis.audit.kept import KeptResults
from aimscope.analysis.audit.locked_away import locked_away
from aimscope.analysis.audit.neighbourhoods import Neighbourhoods
from aimscope.analysis.audit.obstacles import Obstacles
from aimscope.analysis.audit.suspected_findings import SuspectedFinding, having, without
from aimscope.game.routes.routes import Routes, doors_on
from aimscope.game.routes.uncertain import is_uncertain
from aimscope.progress import Progress, parallel_map, subrange
from aimscope.scene.actors import Name
from aimscope.scene.definitions.capabilities import CapabilitySource

_TARGETS_IN_A_BATCH = 4
_INSPECTING_ENDS, _EXPLAINING_ENDS, _DOORS_END = 0.7, 0.8, 0.9
"""The shares of the progress. Confirming takes the rest."""


class Look(NamedTuple):
    """What the audit saw of one target."""

    candidates: tuple[Candidate, ...]
    can_move: dict[Name, bool]
    """For each door that it rests on, whether the player can move it. That may depend on things far away."""


def _out_of_touch(miss: SuspectedFinding) -> SuspectedFinding:
    """Returns `undecided` for a trigger that no pawn at rest touches, since places in the air are not tried."""
    detail = "the pawn touches it from no floor. If a jump or a fall passes through it, it can be got"
    return miss._replace(code=Code.UNDECIDED, detail=detail, advice="Try it in the game, and accept this finding.")


class Looks:
    """The looks at the targets of one walk. Without `finds_blockers`, a `cut-off` does not say what is in the way."""

    def __init__(
        self,
        routes: Routes,
        inspector: Inspector,
        confirmer: Confirmer,
        neighbourhoods: Neighbourhoods,
        kept: KeptResults,
        cores: int | None,
        *,
        finds_blockers: bool,
    ) -> None:
        self._routes = routes
        self._world = routes.world
        self._inspector = inspector
        self._tables = inspector.posed.as_loaded
        self._confirmer = confirmer
        self._neighbourhoods = neighbourhoods
        self._kept = kept
        self._cores = cores
        self._obstacles = Obstacles(routes, finds_blockers=finds_blockers)
        self.islands: dict[Name, np.ndarray] = {}
        """For each target that no route gets, the footholds that it was judged from."""
        self._far_reaching: set[int] = set()
        """The indices of the targets whose miss was explained by the whole level, so that their look is not kept."""
        self.fresh: set[str] = set()
        """The ids of the actors that were looked at anew."""
        self.latest: dict[Name, Look] = {}
        """The look at each target that has been asked for."""

    def _explained(self, index: int, found: list[SuspectedFinding]) -> list[SuspectedFinding]:
        """Returns the suspected findings of the target at an index, corrected by what doors and detours can do."""
        self.islands.pop(self._tables.targets[index].name, None)
        self._far_reaching.discard(index)
        misses = having(found, Code.UNREACHABLE)
        return self._with_the_miss_explained(index, misses[0], without(found, Code.UNREACHABLE)) if misses else found

    def _is_plain_miss(self, index: int, miss: SuspectedFinding) -> bool:
        """Tells whether a target that no foothold gets lies by a route, with nothing near that may move or leave."""
        routes = self._routes
        around = self._neighbourhoods
        slot = self._tables.records[index].actor
        low, high = around.low[slot], around.high[slot]
        near = (self._world.actors[other] for other in around.actors_near(low, high, around.margin).tolist())
        has_doors = routes.doors.sweeping_near(low, high, routes.aimer.radius)
        return not (miss.view is None or has_doors or any(map(is_uncertain, near)))

    def _with_the_miss_explained(
        self, index: int, miss: SuspectedFinding, others: list[SuspectedFinding]
    ) -> list[SuspectedFinding]:
        """Returns a target's `others`, with its `unreachable` finding `miss` taken back, made exact, or else kept."""
        routes = self._routes
        target = self._tables.targets[index]
        if routes.access.way_to(target):
            return others
        off_route = routes.off_route(target) if len(target.wanted) else None
        if off_route or not self._is_plain_miss(index, miss):
            self._far_reaching.add(index)
        if off_route is None:
            miss = miss._replace(view=miss.view or routes.view_towards(target))
            explained = self._obstacles.left_behind(target, miss.view) or self._obstacles.undecided(target, None)
            return [*others, explained or (_out_of_touch(miss) if target.is_touched else miss)]
        if routes.search_around(target) and routes.access.way_to(target):
            return without(self._inspector.inspect(index), Code.UNREACHABLE)
        if target.name in routes.given_up:
            return [*others, given_up(routes, target, off_route[1])]

        footholds, way = off_route
        self.islands[target.name] = footholds
        on_the_island = without(self._inspector.inspect(index, way.doors, footholds), Code.UNREACHABLE)
        if undecided := self._obstacles.undecided(target, way):
            return [*others, *on_the_island, undecided]
        obstacle = locked_away(routes, target) or self._obstacles.cut_off(target, way)
        return [*others, *on_the_island, obstacle]

    def _may_be_aimed_at_unseen(self, suspected: SuspectedFinding) -> bool:
        """Tells whether a finding's actor is only guessed to be usable, and has a component of unknown shape.

        That component is then most likely what the player aims at.
        """
        actor = self._world.actor(self._world.primitive_ref(suspected.primitive).actor)
        use = actor.capability("Use")
        is_guessed = use is not None and use.source is CapabilitySource.INFERRED
        return is_guessed and any(gap.code == "unknown-component" for gap in actor.gaps)

    def _is_known(self, suspected: SuspectedFinding) -> bool:
        """Tells whether a finding holds without a made-up start, and without ground that was not read."""
        if suspected.code in (Code.CUT_OFF, Code.LOCKED_AWAY):
            return self._routes.are_all_known
        if suspected.code in (Code.UNREACHABLE, Code.HARD_TO_AIM) and self._may_be_aimed_at_unseen(suspected):
            return False
        if suspected.code is Code.UNREACHABLE and self._routes.unread_starts:
            target = self._tables.targets[self._tables.target_of(suspected.primitive)]
            pickable = self._routes.aimer.settings.pickable_flags
            return not any(self._world.has_flag(slot, pickable) for slot in target.wanted)
        return True

    def _verdicts(self, indices: list[int], progress: Progress) -> list[Verdict]:
        """Looks at the targets at `indices`, with their doors in each state that is worth it."""
        batches = parallel_map(
            lambda first: [self._inspector.inspect(index) for index in indices[first : first + _TARGETS_IN_A_BATCH]],
            range(0, len(indices), _TARGETS_IN_A_BATCH),
            subrange(progress, 0.0, _INSPECTING_ENDS),
            self._cores,
        )

        cases: list[Case] = []
        explaining = subrange(progress, _INSPECTING_ENDS, _EXPLAINING_ENDS)
        self._routes.set_progress_callback(lambda: explaining(len(cases) / len(indices)))
        for index, of_target in zip(indices, chain.from_iterable(batches), strict=True):
            cases.append(Case(index, of_target, self._explained(index, of_target)))
        self._try_doors_on_routes()
        trials = DoorTrials(self._routes, self._inspector, self._cores)
        # No door hides a trigger, or makes it hard to aim at.
        aimed_at = [case for case in cases if not self._tables.targets[case.target].is_touched]
        verdicts = trials.judged(aimed_at, subrange(progress, _EXPLAINING_ENDS, _DOORS_END))
        by_index = {case.target: verdict for case, verdict in zip(aimed_at, verdicts, strict=True)}
        return [by_index.get(case.target) or self._verdict_on_a_trigger(case) for case in cases]

    def _verdict_on_a_trigger(self, case: Case) -> Verdict:
        """Returns what was found of a trigger. With a door near it, that is not kept."""
        around = self._neighbourhoods
        slot = self._tables.records[case.target].actor
        doors = self._routes.doors.sweeping_near(around.low[slot], around.high[slot], self._routes.aimer.radius)
        return Verdict(case.found, (), is_far_reaching=bool(doors))

    def _fresh_looks(self, indices: list[int], progress: Progress) -> dict[int, Look]:
        """Returns a new look at each of the targets at `indices`."""
        routes = self._routes
        looks: dict[int, Look] = {}
        for index, verdict in zip(indices, self._verdicts(indices, progress), strict=True):
            progress(_DOORS_END + (1 - _DOORS_END) * len(looks) / len(indices))
            candidates = self._confirmer.candidates(list(filter(self._is_known, verdict.found)))
            names = (door.primitive_ref.name for door in routes.doors.at(verdict.doors))
            looks[index] = Look(candidates, dict(zip(names, map(routes.access.can_move, verdict.doors), strict=True)))
            if verdict.is_far_reaching:
                self._far_reaching.add(index)
            self.fresh.add(self._tables.targets[index].name.actor)
        return looks

    def _try_doors_on_routes(self) -> None:
        """Asks of each door on any move whether it can be moved, so that no route depends on who asked before."""
        edges = self._routes.graph.edges
        for door in doors_on(edges[edges["doors"][:, 0] >= 0]):
            self._routes.access.can_move(door)

    def _holds(self, look: Look | None) -> bool:
        """Tells whether there is a look, and the player can move just those of its doors that it counted on."""
        routes = self._routes
        return look is not None and all(
            routes.access.can_move(routes.doors.indices[name]) == could for name, could in look.can_move.items()
        )

    def _digests(self, indices: Iterable[int]) -> dict[int, bytes]:
        """Returns the digest of all near each of the targets at `indices` that a look at it rests on."""
        names = {index: self._tables.targets[index].name for index in indices}
        of_actors = self._neighbourhoods.digests(dict.fromkeys(name.actor for name in names.values()))
        is_unsettled = bytes([self._routes.access.is_unsettled])
        return {
            index: of_actors[name.actor] + is_unsettled + (name.primitive or "").encode("utf-8", "surrogatepass")
            for index, name in names.items()
        }

    def at(self, indices: list[int], progress: Progress) -> list[Look]:
        """Returns a look at each of the targets at `indices`, whose surroundings must have been explored.

        The search for one target may find more floor near another, which is then looked at again.
        """
        graph = self._routes.graph
        looks: dict[int, Look] = {}
        looked_under: dict[int, bytes] = {}
        fresh: set[int] = set()
        edges_before = -1
        while edges_before != len(graph.edges):
            edges_before = len(graph.edges)
            digests = self._digests(indices)
            outdated = []
            for index in indices:
                if looked_under.get(index) != digests[index] or not self._holds(looks[index]):
                    fresh.discard(index)
                    looks[index] = self._kept.get(digests[index], self._world.scene)
                    self.islands.pop(self._tables.targets[index].name, None)
                    if not self._holds(looks[index]):
                        outdated.append(index)
            looked_under = digests
            if outdated:
                looks |= self._fresh_looks(outdated, progress)
                fresh.update(outdated)
                progress = subrange(progress, 1.0, 1.0)
        self._try_doors_on_routes()

        if not self._routes.access.is_unsettled:
            for index in sorted(fresh - self._far_reaching):
                self._kept.put(looked_under[index], looks[index])
        self.latest |= {self._tables.targets[index].name: look for index, look in looks.items()}
        return [looks[index] for index in indices]
