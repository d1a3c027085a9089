"""The keys of an `expect` step: how each is read, and what it is compared with."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from aimscope.checks.steps import Expect, Step
from aimscope.definitions.capability_types import CAPABILITY_TYPES
from aimscope.features.inventory import bag_of, open_container
from aimscope.gameplay.server import Outcome
from aimscope.gameplay.simulation import Simulation
from aimscope.reading.nodes import Node, match_name
from aimscope.reading.values import to_boolean, to_integer, to_number
from aimscope.scene.model import Scene
from aimscope.scene.names import Name, read_item_name, read_name
from aimscope.scene.world.world import PrimitiveRef
from aimscope.targeting.resolver import verdict_of
from aimscope.targeting.trace import DecidedBy, HitKind, Hysteresis, Trace, Verdict

_ATTRIBUTE_TOLERANCE = 0.000001

Reader = Callable[[Node, Scene], Any]
Observer = Callable[[Simulation, Any], Any]
"""Takes what is expected too, since `Actor` and `Actor/primitive` ask for different detail."""


class Key(NamedTuple):
    """One key of an `expect` step: the reader of its value, and the way to observe it in the game."""

    read: Reader
    observe: Observer


class Mismatch(NamedTuple):
    """An expectation that was not met."""

    key: str
    expected: Any
    found: Any

    def __str__(self) -> str:
        expected, found = (
            "nothing" if value is None else json.dumps(value, ensure_ascii=False)
            for value in (self.expected, self.found)
        )
        return f"{self.key}: expected {expected}, found {found}"


def _or_null(read: Reader) -> Reader:
    return lambda node, scene: None if node.value is None else read(node, scene)


def _one_of(values: Iterable[str], what: str) -> Reader:
    return lambda node, scene: node.choice([str(value) for value in values], what)


def _name(node: Node, scene: Scene) -> str:
    return str(read_name(node, scene))


def _verdicts(node: Node, scene: Scene) -> dict[str, str]:
    verdicts = {}
    for written, value in node.entries():
        name = read_name(value, scene, written)
        if name.primitive is not None:
            raise value.error(f'A verdict belongs to a whole actor. Write "{name.actor}".')
        if name.actor in verdicts:
            raise value.repeated_key()
        verdicts[name.actor] = _one_of(Verdict, "verdict")(value, scene)
    if not verdicts:
        raise node.error("This expects nothing. Name at least one actor and its verdict.", "empty-check")
    return verdicts


def _executed(node: Node, scene: Scene) -> list[str]:
    runs = []
    for item in node.items():
        owner, colon, written = item.text().rpartition(":")
        if not colon:
            raise item.error(f'Expected "Actor:Type" or "Actor/targetMesh:Type", found "{written}".')
        kind = item.choice(CAPABILITY_TYPES, "capability type", written=written)
        runs.append(f"{read_name(item, scene, owner)}:{kind}")
    return runs


def _inventory(node: Node, scene: Scene) -> dict[str, int]:
    quantities = {}
    for written, value in node.entries():
        if (name := read_item_name(value, scene, written)) in quantities:
            raise value.repeated_key()
        quantities[name] = value.read(to_integer)
    return {name: quantity for name, quantity in quantities.items() if quantity}


def _attributes_like(simulation: Simulation, expected: Mapping[str, float]) -> dict[str, float]:
    """The totals, where each that is near enough to the expected one is given as that. A total of 0 may be left out."""
    totals = {match_name(tag, expected) or tag: total for tag, total in bag_of(simulation).attributes.items()}
    near = {
        tag: abs(totals.get(tag, 0.0) - expected.get(tag, 0.0)) <= _ATTRIBUTE_TOLERANCE for tag in (*expected, *totals)
    }
    return {
        tag: expected[tag] if is_near else totals.get(tag, 0.0)
        for tag, is_near in near.items()
        if tag in expected or not is_near
    }


def _reachable(node: Node, scene: Scene) -> dict[str, bool]:
    wanted = {str(read_name(value, scene, written)): value.read(to_boolean) for written, value in node.entries()}
    if not wanted:
        raise node.error('This expects nothing. Name an actor, as in {"Key": false}.', "empty-check")
    return wanted


def _can_be_got(simulation: Simulation, names: Iterable[str]) -> dict[str, bool]:
    """From the starts, with the doors as they are now."""
    from aimscope.reach.goals import goal_for  # Slow to import, and few checks ask.
    from aimscope.reach.routes import Routes

    routes = Routes(simulation.world, simulation.state.settings, opens_doors=False)
    return {name: routes.way_to(goal_for(simulation.world, Name(*name.split("/", 1)))) is not None for name in names}


def _actor(node: Node, scene: Scene) -> str:
    return read_name(node, scene).actor


def _named_like(part: PrimitiveRef | None, expected: str | None) -> str | None:
    if part is None:
        return None
    return part.actor if expected is not None and part.answers_to(Name(expected)) else str(part)


def _of_last_resolve(observe: Callable[[Trace, Simulation, Any], Any]) -> Observer:
    def observer(simulation: Simulation, expected: Any) -> Any:
        decision = simulation.state.decision
        return observe(decision.trace, simulation, expected) if decision else "no resolve yet: add a view step"

    return observer


KEYS: dict[str, Key] = {
    "focus": Key(_or_null(_name), lambda sim, name: _named_like(sim.focus_part, name)),
    "winner": Key(
        _or_null(_name),
        _of_last_resolve(lambda trace, _, name: _named_like(trace.winner and trace.winner.score.part, name)),
    ),
    "hitKind": Key(
        _or_null(_one_of(HitKind, "hit kind")),
        _of_last_resolve(lambda trace, *_: trace.winner and trace.winner.score.hit_kind),
    ),
    "decidedBy": Key(
        _or_null(_one_of(DecidedBy, "ranking step")), _of_last_resolve(lambda trace, *_: trace.decided_by)
    ),
    "hysteresis": Key(
        _or_null(_one_of(Hysteresis, "hysteresis outcome")), _of_last_resolve(lambda trace, *_: trace.hysteresis)
    ),
    "verdicts": Key(
        _verdicts,
        _of_last_resolve(lambda trace, sim, actors: {actor: verdict_of(actor, trace, sim.world) for actor in actors}),
    ),
    "prompt": Key(_or_null(lambda node, _: node.text()), lambda sim, _: sim.prompt and sim.prompt.text),
    "server": Key(
        _or_null(_one_of(Outcome, "server outcome")), lambda sim, _: sim.state.served and sim.state.served.outcome
    ),
    "executed": Key(_executed, lambda sim, _: list(sim.state.executed)),
    "broadcasts": Key(lambda node, _: node.read(to_integer), lambda sim, _: sim.state.broadcasts),
    "flickers": Key(lambda node, _: node.read(to_integer), lambda sim, _: sim.state.flickers),
    "inventory": Key(_inventory, lambda sim, _: bag_of(sim).totals()),
    "attributes": Key(lambda node, _: {tag: total.read(to_number) for tag, total in node.entries()}, _attributes_like),
    "container": Key(_or_null(_actor), lambda sim, _: open_container(sim)),
    "reachable": Key(_reachable, _can_be_got),
}


def read_expectations(node: Node, scene: Scene) -> dict[str, Any]:
    given = node.fields(*KEYS, strict=True).given
    if not given:
        raise node.error(f"This expects nothing. Add one of: {', '.join(KEYS)}.", "empty-check")
    return {key: KEYS[key].read(value, scene) for key, value in given.items()}


def mismatches(expected: Mapping[str, Any], simulation: Simulation) -> list[Mismatch]:
    """The expectations that the simulation does not meet now."""
    compared = (Mismatch(key, value, KEYS[key].observe(simulation, value)) for key, value in expected.items())
    return [each for each in compared if each.expected != each.found]


def first_mismatch(steps: Iterable[Step], simulation: Simulation) -> tuple[int, Mismatch] | None:
    """Runs steps until an expectation fails, and gives that step's number from 1. No pictures are taken."""
    for number, step in enumerate(steps, 1):
        step.run(simulation)
        if isinstance(step, Expect) and (faults := mismatches(step.expected, simulation)):
            return number, faults[0]
    return None
