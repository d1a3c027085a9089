"""Finds what can be used in a level, and what each use does. Every result is kept with the files behind it."""

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from itertools import compress
from operator import attrgetter
from typing import NamedTuple

from aimscope.scene.definitions.capability_types import UsedBy
from aimscope.unreal.actors.blueprint_use import BlueprintUse
from aimscope.unreal.actors.components import SHAPELESS_KINDS
from aimscope.unreal.actors.placed import Component, PlacedActor
from aimscope.unreal.blueprints.classes import Library, short_name
from aimscope.unreal.blueprints.effects import Effect
from aimscope.unreal.blueprints.entries import Rank
from aimscope.unreal.blueprints.game import POSSESSED
from aimscope.unreal.blueprints.graphs import Graphs
from aimscope.unreal.blueprints.signs import (
    is_only_about_activating,
    sign_of_a_component,
    signs_of,
    switches_collision_on,
)
from aimscope.unreal.blueprints.surroundings import MapActors, Question, Surroundings, referred_to_by
from aimscope.unreal.blueprints.traces import Picking
from aimscope.unreal.blueprints.trials import MOVES, Outcome, try_use
from aimscope.unreal.blueprints.values import Value
from aimscope.unreal.package.faults import READ_FAULTS, as_package_error
from aimscope.unreal.package.package import Package
from aimscope.unreal.project.package_store import PackageStore

_REACHES_OTHERS = re.compile(r"\n(?:get(?:all)?actors?ofclass|k2node_calldelegate)")
_OVERLAPS = re.compile("beginoverlap")
_HAS_EVENTS = re.compile(r"\nk2node_(?:event|componentboundevent)")
_MAY_BE_POSSESSED = re.compile(r"\nautopossessplayer")
_CLASS_PATH = attrgetter("class_path")
_SAVED = attrgetter("saved")


class ClassFacts(NamedTuple):
    """What is known of a class before any of it is run."""

    sign: str = ""
    """Why it makes an actor usable, as a clause, or ""."""
    is_a_prop: bool = False
    acts: bool = False
    has_events: bool = False
    cpp_name: str = ""
    is_unread: bool = False
    interfaces: tuple[str, ...] = ()
    is_possessed: bool = False
    fault: str = ""


class _Run(NamedTuple):
    """An Outcome, and all that it took from the level."""

    questions: tuple[Question, ...]
    answers: tuple[Value, ...]
    outcome: Outcome


class _Tried(NamedTuple):
    """One actor's own use, and what that does to the other actors of its map."""

    actor: PlacedActor
    use: BlueprintUse | None
    outcome: Outcome
    is_alone: bool
    """Whether it rests on no other actor, and so holds while this one is unchanged."""
    of_its_place: tuple[Question, ...] = ()
    """What its run asked about where it stands."""


class _Twins(NamedTuple):
    """What was found for the actors of one map that have the same class, components and saved values."""

    questions: tuple[Question, ...]
    """Those of the first one's run that the others may answer differently."""
    by_answers: dict[tuple[Value, ...], _Tried]


def _has_a_shape(actor: PlacedActor) -> bool:
    return any(component.geometry_spec.kind not in SHAPELESS_KINDS for component in actor.components)


def _is_switched_off(component: Component) -> bool:
    """Tells whether a component is saved without collision."""
    settings = component.geometry_spec.body_settings
    return "nocollision" in (settings.enabled, (settings.profile or settings.default).lower())


def _why_unknown(outcome: Outcome, facts: list[ClassFacts]) -> str:
    """Returns a clause on why no graph tells what an actor's use does, or "" if its graphs are all there is."""
    if outcome.fault:
        return f"its graph {outcome.fault}"
    if any(effect.moves or effect.leaves for _, effect in outcome.effects):
        return ""
    if facts[0].cpp_name or any(own.cpp_name and own.sign for own in facts):
        return "the behaviour is in C++"
    return "its Blueprint cannot be read" if facts[0].is_unread else ""


class Detector:
    """Detects the uses in the levels of one project, for one state of its Blueprints."""

    def __init__(self, store: PackageStore) -> None:
        self._store = store
        self._facts: dict[tuple[str, bool], ClassFacts] = {}
        self._graphs: dict[Package, Graphs] = {}
        self._tried: dict[int, _Tried] = {}
        """Those of the last level, by the `id` of the placed actor."""
        self._marked: dict[int, tuple[PlacedActor, PlacedActor]] = {}
        """The last level's placed actors that have a use, each before its copy with that use, by its `id`."""
        self._picking = Picking()

    def _read_facts(self, path: str, *, is_a_component: bool) -> ClassFacts:
        found = Library(self._store, self._graphs).class_at(path)
        facts = ClassFacts(is_a_prop=True, cpp_name=found.cpp_name, is_unread=bool(found.info.gap))
        try:
            facts = facts._replace(is_a_prop=found.is_a_prop)
            is_possessed = found.mentions(_MAY_BE_POSSESSED) and any(POSSESSED in own.items() for own in found.defaults)
            if not (facts.is_a_prop or is_a_component):
                return facts._replace(is_possessed=is_possessed)
            return facts._replace(
                sign=sign_of_a_component(found) if is_a_component else next(signs_of(found), ""),
                acts=found.mentions(MOVES) or (found.mentions(_REACHES_OTHERS) and found.mentions(_OVERLAPS)),
                has_events=found.mentions(_HAS_EVENTS),
                interfaces=tuple(map(short_name, found.interfaces)),
                is_possessed=is_possessed,
            )
        except READ_FAULTS as error:
            return facts._replace(fault=as_package_error(error).cause)

    def facts_of(self, path: str, *, is_a_component: bool = False) -> ClassFacts:
        """Returns what is known of the class of an actor or a component, which is read once."""
        key = (path, is_a_component)
        if key not in self._facts:
            self._facts[key] = ClassFacts(is_a_prop=True)
            if path and not path.startswith(("/Script/Engine.", "/Engine/")):
                self._facts[key] = self._store.cached(
                    ("class", *key), lambda: self._read_facts(path, is_a_component=is_a_component)
                )
        return self._facts[key]

    def _candidates(self, actors: Sequence[PlacedActor], indices: range) -> list[int]:
        """Returns those of some indices whose actors have saved values, or are of a class that may matter."""
        # This runs over every actor of a level, so it takes a step of Python only for each class.
        own = actors[indices.start : indices.stop]
        paths = list(map(_CLASS_PATH, own))
        mattering = set()
        for path in set(paths):
            facts = self.facts_of(path)
            is_cast_to = self._picking.trace and not path.startswith("/Script/Engine.")
            if facts.sign or facts.acts or facts.fault or facts.is_possessed or is_cast_to:
                mattering.add(path)
        by_class = compress(indices, map(mattering.__contains__, paths))
        return sorted({*by_class, *compress(indices, map(_SAVED, own))})

    def possessed(self, actors: Sequence[PlacedActor]) -> list[PlacedActor]:
        """Returns the placed pawns that the player starts in."""
        found = []
        for index in self._candidates(actors, range(len(actors))):
            actor = actors[index]
            own = dict(actor.saved.variables).get(POSSESSED[0]) if actor.saved else None
            if own == POSSESSED[1] or (own is None and self.facts_of(actor.class_path).is_possessed):
                found.append(actor)
        return found

    def _outcome(self, actor: PlacedActor, actors: MapActors, *, is_usable: bool, is_placed: bool) -> _Run:
        """Returns the run of an actor's use. It is made only if no earlier run had the same answers from the level."""
        messaged = self._picking.trace.leads_to if self._picking.trace else ()

        def run() -> _Run:
            surroundings = Surroundings(actors, actor)
            library = Library(self._store, self._graphs)
            outcome = try_use(library, surroundings, messaged, is_usable=is_usable, is_placed=is_placed)
            return _Run(tuple(surroundings.answers), tuple(surroundings.answers.values()), outcome)

        key: Hashable = ("use", actor.class_path, messaged, is_usable, is_placed)
        while True:
            known = self._store.cached(key, run)
            answers = tuple(actors.answer(question, actor) for question in known.questions)
            if answers == known.answers:
                return known
            key = (key, known.questions, answers)

    def _sign(self, actor: PlacedActor, facts: list[ClassFacts]) -> str:
        """Returns why an actor is usable, as a clause, or ""."""
        for own in facts:
            if own.sign:
                return own.sign
        trace = self._picking.trace
        for name in trace.leads_to if trace else ():
            if name in facts[0].interfaces:
                return f"implements {name}, which the player calls after a trace"
            if name in actor.classes or f"{name}_C" in actor.classes:
                return f"the player casts to {name} after a trace"
        return ""

    def _is_used_from_nearby(self, outcome: Outcome, sign: str) -> bool:
        """Tells whether a usable actor waits for a press while the pawn is in its trigger, with no aim."""
        listens = outcome.triggers is not None
        picking = self._picking
        if outcome.rank is Rank.INPUT and listens:
            return True
        if picking.trace or picking.is_alis:
            return False
        # C++ that cannot be read may well trace, and would then call an interface.
        may_be_traced = picking.has_cpp and sign.startswith("implements")
        return picking.uses_overlaps or (listens and not may_be_traced)

    def _is_switched_on_later(self, actor: PlacedActor, triggers: tuple[str, ...]) -> bool:
        """Tells whether nothing that the player could use an actor by has collision, until its graph gives it some."""
        shapes = [part for part in actor.components if part.geometry_spec.kind not in SHAPELESS_KINDS]
        if not all(_is_switched_off(part) for part in shapes if not triggers or part.name in triggers):
            return False

        def read() -> bool:
            with suppress(*READ_FAULTS):
                return switches_collision_on(Library(self._store, self._graphs).class_at(actor.class_path))
            return False

        return self._store.cached(("switches collision on", actor.class_path), read)

    def _way_of_use(self, actor: PlacedActor, outcome: Outcome, sign: str) -> BlueprintUse:
        """Returns how the player uses an actor and why, without what that does."""
        triggers = outcome.triggers or ()
        if outcome.is_by_touch:
            use = BlueprintUse(UsedBy.TOUCH, "acts when the pawn overlaps it", triggers=triggers)
        elif not (sign and _has_a_shape(actor)):
            return BlueprintUse(UsedBy.OTHER, sign or f"has the event {outcome.event}")
        elif self._is_used_from_nearby(outcome, sign):
            use = BlueprintUse(UsedBy.TOUCH, f"{sign}, and is used from nearby", triggers=triggers, needs_press=True)
        else:
            use = BlueprintUse(UsedBy.AIM, sign)
        if self._is_switched_on_later(actor, use.triggers):
            return BlueprintUse(
                UsedBy.OTHER, f"{sign or use.reason}, but has no collision until the game gives it some"
            )
        return use

    def _use_of(self, actor: PlacedActor, outcome: Outcome, sign: str, facts: list[ClassFacts]) -> BlueprintUse | None:
        """Returns an actor's own use. `facts` are those of its class, and then of its components' classes."""
        own = dict(outcome.effects).get("", Effect())
        if not (sign or own.moves or own.leaves or outcome.is_by_touch):
            return BlueprintUse(None, fault=outcome.fault) if outcome.fault else None
        return self._way_of_use(actor, outcome, sign)._replace(
            moves=own.moves,
            leaves=own.leaves,
            conditions=outcome.conditions,
            unknown=_why_unknown(outcome, facts) or own.unknown or outcome.unknown,
            fault=outcome.fault,
        )

    def _try(self, actor: PlacedActor, actors: MapActors, *, is_placed: bool) -> _Tried:
        """Works out one actor's own use."""
        facts = [self.facts_of(actor.class_path)]
        if not facts[0].is_a_prop:
            return _Tried(actor, None, Outcome(), True)
        scripted = actor.saved.components if actor.saved else ()
        facts += [self.facts_of(component.class_path, is_a_component=True) for component in scripted]
        sign = self._sign(actor, facts)
        is_linked = any(own.has_events for own in facts) and bool(referred_to_by(actor))
        outcome = Outcome(fault=next((own.fault for own in facts if own.fault), ""))
        questions: tuple[Question, ...] = ()
        if not outcome.fault and (sign or is_linked or any(own.acts for own in facts)):
            questions, _, outcome = self._outcome(actor, actors, is_usable=bool(sign), is_placed=is_placed)
        is_alone = not any(question.is_about_others for question in questions)
        of_its_place = tuple(question for question in questions if question.is_about_the_place)
        return _Tried(actor, self._use_of(actor, outcome, sign, facts), outcome, is_alone, of_its_place)

    def _try_once(
        self, actor: PlacedActor, actors: MapActors, twins: dict[Hashable, _Twins], *, is_placed: bool
    ) -> _Tried:
        """Works out one actor's own use, or takes that of a twin which stands alike in all that its run asked."""
        key = (actor.class_path, id(actor.components), id(actor.saved))
        known = twins.get(key)
        answers = tuple(actors.answer(question, actor) for question in known.questions) if known else ()
        if known and (twin := known.by_answers.get(answers)):
            return _Tried(actor, *twin[1:])
        tried = self._try(actor, actors, is_placed=is_placed)
        if not tried.is_alone or referred_to_by(actor):
            return tried
        if known is None:
            known = twins[key] = _Twins(tried.of_its_place, {})
            answers = tuple(actors.answer(question, actor) for question in known.questions)
        if tried.of_its_place == known.questions:
            known.by_answers[answers] = tried
        return tried

    def mark(
        self, actors: list[PlacedActor], maps: Sequence[range], ids: Sequence[str], picking: Picking, *, is_placed: bool
    ) -> list[PlacedActor]:
        """Returns a level's actors with a `use` on each that has one. Those that are unchanged stay the same objects.

        `maps` has the indices of each map's actors, which can refer only to each other.
        """
        earlier = self._tried if picking == self._picking else {}
        self._picking = picking
        self._tried = {}
        uses: dict[int, BlueprintUse] = {}
        for indices in maps:
            of_the_map = MapActors(actors[indices.start : indices.stop])
            tried = {}
            twins: dict[Hashable, _Twins] = {}
            for index in self._candidates(actors, indices):
                actor = actors[index]
                if actor.placement is None:  # ALIS's own actors say what they are.
                    known = earlier.get(id(actor))
                    if not (known and known.is_alone):
                        known = self._try_once(actor, of_the_map, twins, is_placed=is_placed)
                    tried[index] = self._tried[id(actor)] = known
            uses |= _linked_uses(tried, of_the_map, indices.start, ids)
        self._graphs = {}
        return self._with_uses(actors, uses)

    def _with_uses(self, actors: list[PlacedActor], uses: dict[int, BlueprintUse]) -> list[PlacedActor]:
        marked = actors.copy()
        earlier, self._marked = self._marked, {}
        for index, use in uses.items():
            actor = actors[index]
            known = earlier.get(id(actor))
            marked[index] = known[1] if known and known[1].use == use else actor._replace(use=use)
            self._marked[id(actor)] = (actor, marked[index])
        return marked


def _set_off(use: BlueprintUse | None, effect: Effect, button: str) -> BlueprintUse:
    """Returns the use of an actor once a button is known to have an effect on it."""
    is_its_own = use is not None and use.by in (UsedBy.AIM, UsedBy.TOUCH) and bool(use.moves or use.leaves)
    if use and (is_its_own or use.set_off_by):
        # A scene has one motion for each part, so a button that gives another is left out.
        is_the_same = effect.is_like(Effect(use.moves, use.leaves))
        return use._replace(set_off_by=(*use.set_off_by, button)) if is_the_same else use
    unknown = f"{button} takes it away" if effect.leaves else effect.unknown
    reason = f"{button} acts on it"
    return BlueprintUse(
        UsedBy.OTHER, reason, effect.moves, unknown=unknown, set_off_by=(button,), fault=use.fault if use else ""
    )


def _is_only_activated(found: _Tried) -> bool:
    """Tells whether an actor's one sign of use is the word "activate", and its use moves no other actor."""
    if found.use is None or found.use.by is not UsedBy.AIM or any(name for name, _ in found.outcome.effects):
        return False
    return is_only_about_activating(found.use.reason)


def _linked_uses(
    tried: dict[int, _Tried], actors: MapActors, first: int, ids: Sequence[str]
) -> dict[int, BlueprintUse]:
    """Returns the uses of one map's actors by their indices in the level, with each button linked to what it moves."""
    uses = {index: found.use for index, found in tried.items() if found.use}
    for index, found in tried.items():
        is_the_players = found.use is not None and found.use.by in (UsedBy.AIM, UsedBy.TOUCH)
        for name, effect in found.outcome.effects if is_the_players else ():
            if name and name in actors.indices:
                target = first + actors.indices[name]
                uses[target] = _set_off(uses.get(target), effect, ids[index])
        for name in referred_to_by(found.actor):
            target = first + actors.indices[name] if name in actors.indices else -1
            if target in tried and _is_only_activated(tried[target]) and not uses[target].set_off_by:
                reason = f"{uses[target].reason.partition(',')[0]}, and {ids[index]} refers to it"
                uses[target] = uses[target]._replace(by=UsedBy.OTHER, reason=reason)
    return uses
