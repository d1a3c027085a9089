"""Judges each target again with the doors as its route leaves them, and with each nearby door at its other end."""

from typing import NamedTuple

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.findings import NOT_GOT
from aimscope.analysis.audit.inspector import Inspector
from aimscope.analysis.audit.nearby_doors import NearbyDoors
from aimscope.analysis.audit.suspected_findings import SuspectedFinding, having, without
from aimscope.analysis.audit.taken_while_shut import in_a_container, in_a_room, is_by_a_lock, suspected_behind
from aimscope.game.routes.access import door_choices
from aimscope.game.routes.grading import Grade
from aimscope.game.routes.locks import is_locked
from aimscope.game.routes.routes import Routes
from aimscope.progress import Progress, parallel_map, subrange

_DIFFICULTIES = (Code.UNREACHABLE, Code.HARD_TO_AIM)
"""A player moves a door that is in the way, so one state of the doors proves neither of these."""
_CLARITY_OF_A_BETTER_MISS = 500.0
"""Half of what the survey gives a miss for showing the target. A smaller gain comes only from standing elsewhere."""
_SORTING_ENDS, _OPENING_ENDS, _TRYING_ENDS = 0.2, 0.3, 0.9
"""The shares of the progress."""


class Case(NamedTuple):
    """One target, and what is suspected of it with the doors as the level loads."""

    target: int
    """Its index."""
    first: list[SuspectedFinding]
    """What the first look gave."""
    found: list[SuspectedFinding]
    """The same, once a miss is taken back or explained."""
    is_covered: bool = False
    """Whether a route gets it, but perhaps only with a door moved: it is nowhere in plain sight."""
    taken: SuspectedFinding | None = None
    """Its `taken-while-shut`."""
    way: tuple[int, ...] = ()
    """The indices of the doors that its honest way moves."""
    is_by_a_lock: bool = False
    """Whether the routes through the whole level were asked if it is taken from outside a locked room."""

    @property
    def is_got(self) -> bool:
        """Tells whether a route gets the target."""
        return not having(self.found, *NOT_GOT, Code.UNDECIDED)

    @property
    def was_missed(self) -> bool:
        """Tells whether no aim of the first look gave the target the focus."""
        return bool(having(self.first, Code.UNREACHABLE))


class Verdict(NamedTuple):
    """All that is suspected of one target, and what that rests on beyond its neighbourhood."""

    found: list[SuspectedFinding]
    doors: tuple[int, ...]
    """The indices of the doors of which it matters whether the player can move them."""
    is_far_reaching: bool
    """Whether it rests on the routes through the whole level."""


class _Trial(NamedTuple):
    """What is suspected of one target with some doors moved."""

    doors: tuple[int, ...]
    found: list[SuspectedFinding]
    is_easy: bool = False
    """Whether a full look found the target easy to aim at."""


def _aside(found: list[SuspectedFinding]) -> list[SuspectedFinding]:
    """Returns the suspected findings, marked to count only if the last of their doors has a part in them."""
    return [suspected._replace(needs_its_last_door=True) for suspected in found]


class DoorTrials:
    """Tries the targets of one walk with their doors moved. The looking is done on up to `cores` threads."""

    def __init__(self, routes: Routes, inspector: Inspector, cores: int | None) -> None:
        self._routes = routes
        self._inspector = inspector
        self._tables = inspector.posed.as_loaded
        self._nearby = NearbyDoors(routes)
        self._cores = cores
        leaves = [door.primitive_ref for door in routes.doors.all]
        self._locked = frozenset(index for index, leaf in enumerate(leaves) if is_locked(routes.world, leaf))

    def _choices(self, case: Case) -> list[tuple[int, ...]]:
        """Returns the sets of doors whose moving may help to get a target."""
        return door_choices(self._routes.aimer, self._routes.doors, self._tables.targets[case.target])[1:]

    def _with_its_cover(self, case: Case) -> Case:
        """Returns a case that says whether doors may cover its target, and whether it is taken while they are shut."""
        routes = self._routes
        target = self._tables.targets[case.target]
        if not case.is_got:
            return case
        owners = {door.primitive_ref.actor for doors in self._choices(case) for door in routes.doors.at(doors)}
        if owners <= {target.name.actor}:  # An actor never blocks the sight of itself.
            return case._replace(is_covered=case.was_missed)
        as_loaded = routes.access.graded_way(target, (), Grade.PLAIN, fine=False, enough=1)
        if as_loaded.grade is Grade.PLAIN:
            return case
        is_taken = len(as_loaded.places) or not case.was_missed
        return case._replace(is_covered=True, taken=in_a_container(routes, target, case.found) if is_taken else None)

    def _with_its_way(self, case: Case) -> Case:
        """Returns a case with the doors that its honest way moves, and with any chink or shortcut into its room."""
        routes = self._routes
        target = self._tables.targets[case.target]
        way = routes.access.way_to(target) if case.is_covered else None
        if way:
            case = case._replace(way=way.doors)
        if way and way.grade is Grade.CHINK and case.was_missed:
            case = case._replace(found=[*case.found, *self._inspector.measure_chink(case.target, way)])
        if case.is_got and not (case.taken or case.was_missed):
            taken = in_a_room(routes, self._tables, target, case.found, self._locked)
            case = case._replace(taken=taken, is_by_a_lock=is_by_a_lock(routes, target, case.found, self._locked))
        return case

    def _full_trial(self, case: Case, doors: tuple[int, ...]) -> _Trial:
        """Looks closely at a target with doors moved that may help to get it."""
        found = self._inspector.inspect(case.target, doors)
        return _Trial(doors, without(found, Code.UNREACHABLE), is_easy=not having(found, *_DIFFICULTIES))

    def _side_trial(self, case: Case, index: int) -> _Trial:
        """Glances at a target with the doors of its way moved, and also the door at an index."""
        target = self._tables.targets[case.target]
        door = self._routes.doors.all[index]
        doors = (*case.way, index)
        found = without(self._inspector.inspect(case.target, doors, is_glance=True), *_DIFFICULTIES)
        if door.primitive_ref.slot in target.members:
            if any(not loose.robs_another for loose in having(found, Code.LOOSE_BOUNDS)):
                # Few aims meet both its bounds and a neighbour, so a glance may well miss them.
                found = without(self._inspector.inspect(case.target, doors), *_DIFFICULTIES)
            # A door is got before it is moved. At its other end, only the aim that it takes from others counts.
            found = [suspected for suspected in found if suspected.robs_another]
        elif not (door.opens or having(case.found, Code.THROUGH_WALL)):
            for wall in having(found, Code.THROUGH_WALL):
                taken = suspected_behind(self._routes.world, [door], target, wall.view)._replace(doors=wall.doors)
                return _Trial(doors, [*_aside(without(found, Code.THROUGH_WALL)), taken])
        return _Trial(doors, _aside(found))

    def _trials(self, case: Case) -> list[_Trial]:
        """Looks at a target in each state of the doors that is worth it. The state of its way comes first."""
        if having(case.found, Code.UNREACHABLE):
            states = self._choices(case)
            return [_Trial(doors, self._inspector.inspect(case.target, doors, is_glance=True)) for doors in states]
        if not case.is_got:
            return []
        trials = [self._full_trial(case, case.way)] if case.way else []
        is_hard = having(trials[0].found if trials else case.found, Code.HARD_TO_AIM)
        if is_hard:
            helping = (self._full_trial(case, doors) for doors in self._choices(case) if doors != case.way)
            trials += [trial for trial in helping if trial.is_easy]
        for index in self._nearby.worth_trying(self._tables.targets[case.target], case.way):
            trials.append(self._side_trial(case, index))
        return trials

    def _can_be_set(self, trial: _Trial) -> bool:
        """Tells whether the player can move all the doors of a trial."""
        return all(map(self._routes.access.can_move, trial.doors))

    def _with_the_clearest_miss(self, case: Case, trials: list[_Trial]) -> list[SuspectedFinding]:
        """Returns the findings of an unreachable target. The miss is behind its door if it shows more from there."""
        [miss] = having(case.found, Code.UNREACHABLE)
        for trial in trials:
            for other in having(trial.found, Code.UNREACHABLE):
                if other.clarity > miss.clarity + _CLARITY_OF_A_BETTER_MISS and self._can_be_set(trial):
                    miss = other
        return [*without(case.found, Code.UNREACHABLE), miss]

    def _suspected(self, case: Case, trials: list[_Trial]) -> list[SuspectedFinding]:
        """Returns all that is suspected of a target, from those trials whose doors the player can move."""
        if having(case.found, Code.UNREACHABLE):
            return self._with_the_clearest_miss(case, trials)
        trials = [trial for trial in trials if (trial.found or trial.is_easy) and self._can_be_set(trial)]
        moved = [suspected for trial in trials for suspected in trial.found]
        found = without([*case.found, *moved], Code.HARD_TO_AIM)
        if having(case.first, *_DIFFICULTIES) and not any(trial.is_easy for trial in trials):
            found += having(moved, Code.HARD_TO_AIM) or having(case.found, Code.HARD_TO_AIM)
        return [*without(found, Code.THROUGH_WALL), case.taken] if case.taken else found

    def _verdict(self, case: Case, trials: list[_Trial]) -> Verdict:
        states = [trial.doors for trial in trials if trial.found or trial.is_easy]
        if case.is_covered or case.was_missed:
            states += self._choices(case)
        doors = tuple(sorted({door for state in states for door in state}))
        return Verdict(self._suspected(case, trials), doors, case.is_by_a_lock)

    def judged(self, cases: list[Case], progress: Progress) -> list[Verdict]:
        """Returns the verdict on each of some targets, from every state of the doors that is worth a look."""
        # Asking whether a door can be moved changes the routes, so those stages take one thread.
        cases = parallel_map(self._with_its_cover, cases, subrange(progress, 0.0, _SORTING_ENDS), self._cores)
        self._routes.set_progress_callback(lambda: progress(_OPENING_ENDS))
        cases = list(map(self._with_its_way, cases))
        trials = parallel_map(self._trials, cases, subrange(progress, _OPENING_ENDS, _TRYING_ENDS), self._cores)
        self._routes.set_progress_callback(lambda: progress(_TRYING_ENDS))
        return list(map(self._verdict, cases, trials))
