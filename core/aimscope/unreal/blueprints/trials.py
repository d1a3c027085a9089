"""Finds out what the use of one actor does, by running its entries until one has an effect."""

import heapq
import re
from collections.abc import Collection, Mapping
from itertools import count
from typing import NamedTuple

from aimscope.unreal.blueprints.classes import BlueprintClass, Library
from aimscope.unreal.blueprints.effects import Effect, effects_of
from aimscope.unreal.blueprints.entries import Entry, Rank, entries_of, in_order_of_trial
from aimscope.unreal.blueprints.graphs import Node
from aimscope.unreal.blueprints.machine import MOST_STEPS, Budget, Fork, Machine, RunawayError
from aimscope.unreal.blueprints.nodes import handler_of
from aimscope.unreal.blueprints.prospects import MOVING, Prospects
from aimscope.unreal.blueprints.surroundings import Surroundings, Topic
from aimscope.unreal.blueprints.values import PLAYER, Ref, Value
from aimscope.unreal.package.faults import READ_FAULTS, as_package_error

_MOST_RUNS = 40
_MOST_STEPS_OF_A_SEARCH = 15_000
"""No run is started once those of an actor have taken this many steps."""
_STEPS_TO_START = 10
_MOST_TURNS = 4
_COST_OF_TURNING = {False: 1, True: 3}
"""By whether the fork's value is known."""
_OF_THE_PLAYER = re.compile("other.?actor|player|character|pawn|instigator|interactor|user|caller", re.IGNORECASE)
MOVES = re.compile(f"\n{MOVING}")
"""A class whose files name none of these moves nothing by itself."""
_BINDS_EVENTS = re.compile(r"k2node_(?:add|assign)delegate")
_CALLS_A_DISPATCHER = re.compile("k2node_calldelegate")
_SELF = Ref()


class Outcome(NamedTuple):
    """What the use of one actor does. With no `effects`, nothing was seen to move or to leave."""

    rank: Rank | None = None
    """That of the entry which had the effects, or else of the likeliest."""
    event: str = ""
    effects: tuple[tuple[str, Effect], ...] = ()
    """By the name of the actor that each is on. That of the actor itself is ""."""
    conditions: tuple[str, ...] = ()
    unknown: str = ""
    """A clause on what could not be followed."""
    triggers: tuple[str, ...] | None = None
    """The components whose overlap it listens for: none if it is the whole actor's, and None if it does not listen."""
    fault: str = ""
    """Words that follow "Its graph", if that is damaged or does not end."""

    @property
    def is_by_touch(self) -> bool:
        """Tells whether the pawn's overlap alone has the effects."""
        return self.rank is Rank.OVERLAP and bool(self.effects)


class _Run(NamedTuple):
    """One finished run."""

    turns: Mapping[Node, int]
    forks: list[Fork]
    effects: dict[str, Effect]
    doubts: list[str]

    @property
    def has_a_result(self) -> bool:
        """Tells whether anything really moved or left."""
        return any(effect.is_more_than_a_rattle for effect in self.effects.values())

    @property
    def moved(self) -> set[str]:
        """Returns the names of the actor's own components that moved."""
        return {move.component or "the actor" for move in self.effects.get("", Effect()).moves}

    def is_like(self, other: "_Run") -> bool:
        """Tells whether two runs leave the same things in the same places."""
        if self.effects.keys() != other.effects.keys():
            return False
        return all(effect.is_like(other.effects[actor]) for actor, effect in self.effects.items())


def _arguments(event: Node) -> dict[str, Value]:
    """Returns the player for each parameter of an event that stands for whoever set it off."""
    objects = (pin for pin in event.outputs if pin.type.category == "object" and "Component" not in pin.type.of)
    return {pin.name.lower(): PLAYER for pin in objects if _OF_THE_PLAYER.search(pin.name)}


class _Trials:
    """The runs of one actor."""

    def __init__(
        self, library: Library, surroundings: Surroundings, messaged: Collection[str], *, is_placed: bool
    ) -> None:
        self._library = library
        self._surroundings = surroundings
        self._is_placed = is_placed
        self._steps = 0
        """How many all runs so far have taken."""
        machine = self._machine({})
        self._classes = {
            owner: found for owner in reversed(machine.objects_of("")) if (found := machine.class_of(owner))
        }
        self._prospects = Prospects(library, machine.poses.layout(""))
        self.entries = [entry for owner, own in self._classes.items() for entry in entries_of(own, owner, messaged)]
        self.overlaps = [entry for entry in self.entries if entry.rank is Rank.OVERLAP]

    @property
    def is_spent(self) -> bool:
        """Tells whether the runs so far have taken all the steps that a search may."""
        return self._steps > _MOST_STEPS_OF_A_SEARCH

    def _machine(self, turns: Mapping[Node, int]) -> Machine:
        return Machine(self._library, self._surroundings, handler_of, Budget(), turns)

    def moves_by_itself(self, entry: Entry) -> bool:
        """Tells whether the class that has an entry names any function that moves or removes something."""
        return self._classes[entry.owner].mentions(MOVES)

    def is_promising(self, entry: Entry) -> bool:
        """Tells whether an entry's wires lead to any motion, or those of a tick do, which it may set a variable for."""
        starts: list[tuple[Node | None, BlueprintClass]] = [(entry.node, self._classes[entry.owner])]
        starts += [(own.function("ReceiveTick"), own) for own in self._classes.values()]
        return any(self._prospects.may_have_an_effect(node, own) for node, own in starts)

    def _set_up(self, machine: Machine) -> None:
        """Brings the actor to rest, and with it those that may have bound an event to one of its dispatchers."""
        if not self._is_placed:  # A placed actor was saved with the results.
            machine.begun[""] = None
            machine.call(_SELF, "UserConstructionScript", {})
            machine.begun.clear()
        machine.begin("")
        own_class = machine.class_of(_SELF)
        if own_class and own_class.mentions(_CALLS_A_DISPATCHER):
            for name in self._surroundings.ask(Topic.REFERRERS, _SELF):
                referrer = machine.class_of(Ref(name))
                if referrer and referrer.mentions(_BINDS_EVENTS):
                    machine.begin(name)
        machine.settle()

    def run(self, entry: Entry, turns: Mapping[Node, int]) -> _Run:
        """Runs one entry from the start of the game. Raises RunawayError, or one of READ_FAULTS."""
        machine = self._machine(turns)
        self._set_up(machine)
        if entry.rank is Rank.INPUT:  # The player has come near, which often arms the key.
            for overlap in self.overlaps:
                machine.enter(overlap.node, overlap.owner, _arguments(overlap.node))
            machine.settle()
        machine.is_resting = False
        machine.enter(entry.node, entry.owner, _arguments(entry.node))
        has_ended = machine.settle()
        self._steps += MOST_STEPS - machine.budget.left + _STEPS_TO_START
        effects = effects_of(machine, is_closing=entry.is_closing)
        if not has_ended:
            last_motion = max((steps[-1].seconds for steps in machine.poses.steps.values()), default=0.0)
            if last_motion > machine.seconds / 2:
                raise RunawayError("never comes to rest")
        return _Run(turns, list(machine.forks.values()), effects, machine.doubts)

    def search(self, entry: Entry) -> list[_Run]:
        """Runs an entry with ever more forks turned, the cheapest first. The last run has a result, if any has."""
        order = count()
        waiting: list[tuple[int, int, dict[Node, int]]] = [(0, next(order), {})]
        tried = set()
        runs: list[_Run] = []
        while waiting and len(runs) < _MOST_RUNS:
            cost, _, turns = heapq.heappop(waiting)
            runs.append(self.run(entry, turns))
            if runs[-1].has_a_result or self.is_spent:
                break
            if len(turns) == _MOST_TURNS:
                continue
            for fork in runs[-1].forks:
                for way in range(len(fork.conditions)):
                    self._steps += 1
                    more = {**turns, fork.node: way}
                    if fork.node not in turns and way != fork.way and frozenset(more.items()) not in tried:
                        tried.add(frozenset(more.items()))
                        heapq.heappush(waiting, (cost + _COST_OF_TURNING[fork.is_known], next(order), more))
        return runs

    def _other_ways(self, entry: Entry, run: _Run, fork: Fork) -> list[_Run] | None:
        """Returns the runs that go each other way at one fork of a run, or None if there are no steps left for them."""
        others = []
        for way in range(len(fork.conditions)):
            if self.is_spent:
                return None
            if way != fork.way:
                others.append(self.run(entry, {**run.turns, fork.node: way}))
        return others

    def outcome_of(self, entry: Entry, run: _Run) -> Outcome:
        """Returns the outcome of a run that has a result, with the forks that it rests on as its conditions.

        Those are the turned ones, and the unknown ones that make a difference. If another way at one of those moves
        other parts, as with the drawers of a dresser, the outcome says that it is not all.
        """
        conditions = []
        moved_otherwise: set[str] = set()
        for fork in run.forks:
            is_turned = fork.node in run.turns
            if not 0 <= fork.way < len(fork.conditions) or (fork.is_known and not is_turned):
                continue
            others = [] if fork.is_known else self._other_ways(entry, run, fork)
            if is_turned or others is None or not all(map(run.is_like, others)):
                conditions.append(fork.conditions[fork.way])
            for other in others or ():
                if other.has_a_result:
                    moved_otherwise |= other.moved - run.moved
        outcome = _outcome_of(entry, run)._replace(conditions=tuple(dict.fromkeys(conditions)))
        return (
            outcome._replace(unknown=f"in other cases it moves {min(moved_otherwise)}") if moved_otherwise else outcome
        )


def _triggers_of(overlaps: list[Entry]) -> tuple[str, ...]:
    """Returns the components whose overlaps some events stand for, or none if one stands for the whole actor's."""
    components = [entry.node.component for entry in overlaps]
    return tuple(dict.fromkeys(components)) if all(components) else ()


def _outcome_of(entry: Entry, run: _Run) -> Outcome:
    unknown = "" if run.has_a_result or not run.doubts else run.doubts[0]
    triggers = _triggers_of([entry]) if entry.rank is Rank.OVERLAP and run.has_a_result else None
    return Outcome(entry.rank, entry.node.name, tuple(run.effects.items()), (), unknown, triggers)


def _best_outcome(trials: _Trials, *, is_usable: bool) -> Outcome:
    """Returns the outcome of the first entry that has a result, or else the most telling one."""
    fallback = None
    for entry in in_order_of_trial(trials.entries, is_usable=is_usable):
        if not (is_usable or entry.rank is Rank.OVERLAP or trials.moves_by_itself(entry)):
            continue
        is_by_aim = fallback is not None and is_usable and bool(fallback.effects)
        if is_by_aim and entry.rank > Rank.OVERLAP:
            break  # The use itself does something that cannot be followed, so no other event stands in for it.
        if trials.is_promising(entry):
            runs = trials.search(entry)
        elif fallback is None:
            runs = [trials.run(entry, {})]  # It may still do something that is not known.
        else:
            continue
        if runs[-1].has_a_result:
            return trials.outcome_of(entry, runs[-1])
        telling = next((run for run in runs if run.effects), None) or next((run for run in runs if run.doubts), runs[0])
        if fallback is None or (telling.effects and not fallback.effects):
            fallback = _outcome_of(entry, telling)
        if trials.is_spent:
            return fallback._replace(unknown=fallback.unknown or "its graph has too many ways to try them all")
    return fallback or Outcome()


def try_use(
    library: Library, surroundings: Surroundings, messaged: Collection[str], *, is_usable: bool, is_placed: bool
) -> Outcome:
    """Returns what the use of the actor in the middle of `surroundings` does. A bad graph gives a `fault`.

    `is_usable` says whether it has a sign of being usable, and `messaged` names the interfaces that the player's
    trace calls. The construction script is run only for an actor that is not placed in a level.
    """
    try:
        trials = _Trials(library, surroundings, messaged, is_placed=is_placed)
        outcome = _best_outcome(trials, is_usable=is_usable)
    except RunawayError as error:
        return Outcome(fault=str(error))
    except RecursionError:
        return Outcome(fault="leads round in a circle")
    except READ_FAULTS as error:
        fault = as_package_error(error)
        return Outcome(fault=fault.cause if fault.code == "damaged-file" else f"needs a file that {fault.cause}")
    if outcome.triggers is not None or not trials.overlaps:
        return outcome
    return outcome._replace(triggers=_triggers_of(trials.overlaps))
