"""The keys of an `expect` step: how each is read, and what it is compared with."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from aimscope.checks.steps import Expect, Step
from aimscope.files.nodes import Node, match_name
from aimscope.files.values import to_boolean, to_integer, to_number
from aimscope.game.gameplay.features.inventory import bag_of, open_container
from aimscope.game.gameplay.server import Outcome
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.targeting.resolver import verdict_of
from aimscope.game.targeting.trace import DecidedBy, HitKind, Hysteresis, Trace, Verdict
from aimscope.scene.actors import Name
from aimscope.scene.definitions.capability_types import CAPABILITY_TYPES
from aimscope.scene.model import Scene
from aimscope.scene.names import read_item_name, read_name
from aimscope.scene.world.world import PrimitiveRef

_ATTRIBUTE_TOLERANCE = 0.000001

Reader = Callable[[Node, Scene], Any]
"""A function that returns the expected value that a node holds, or raises InputError."""
Observer = Callable[[Simulation, Any], Any]
"""A function that returns the value found in the game.

It takes the expected value too, since `Actor` and `Actor/primitive` ask for different detail.
"""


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
        return f"{self.key}: expected {_shown(self.expected)}, found {_shown(self.found)}"


def _shown(value: object) -> str:
    return "nothing" if value is None else json.dumps(value, ensure_ascii=False)


def _or_null(read: Reader) -> Reader:
    """Returns a reader that takes null as None, and gives anything else to `read`."""
    return lambda node, scene: None if node.value is None else read(node, scene)


def _one_of(values: Iterable[str], what: str) -> Reader:
    """Returns a reader that takes one of `values` in any letter case. Its error calls them `what`."""
    return lambda node, _: node.choice([str(value) for value in values], what)


def _read_name(node: Node, scene: Scene) -> str:
    return str(read_name(node, scene))


def _read_actor(node: Node, scene: Scene) -> str:
    return read_name(node, scene).actor


def _read_text(node: Node, _: Scene) -> str:
    return node.text()


def _read_count(node: Node, _: Scene) -> int:
    return node.read(to_integer)


def _read_verdicts(node: Node, scene: Scene) -> dict[str, str]:
    """Returns the expected verdict of each actor, by its id. There must be at least one."""
    read_verdict = _one_of(Verdict, "verdict")
    verdicts = {}
    for written, value in node.entries():
        name = read_name(value, scene, written)
        if name.primitive is not None:
            raise value.error(f'A verdict belongs to a whole actor. Write "{name.actor}".')
        if name.actor in verdicts:
            raise value.repeated_key()
        verdicts[name.actor] = read_verdict(value, scene)
    if not verdicts:
        raise node.error("This expects nothing. Name at least one actor and its verdict.", "empty-check")
    return verdicts


def _read_executed(node: Node, scene: Scene) -> list[str]:
    """Returns the capabilities that should have run, in order, each as `Actor:Type` or `Actor/primitive:Type`."""
    executed = []
    for item in node.items():
        owner, colon, written = item.text().rpartition(":")
        if not colon:
            raise item.error(f'Expected "Actor:Type" or "Actor/targetMesh:Type", found "{written}".')
        type_name = item.choice(CAPABILITY_TYPES, "capability type", written=written)
        executed.append(f"{read_name(item, scene, owner)}:{type_name}")
    return executed


def _read_inventory(node: Node, scene: Scene) -> dict[str, int]:
    """Returns the expected quantity of each item, by its name. A quantity of 0 is left out, as in the bag's totals."""
    quantities = {}
    for written, value in node.entries():
        name = read_item_name(value, scene, written)
        if name in quantities:
            raise value.repeated_key()
        quantities[name] = value.read(to_integer)
    return {name: quantity for name, quantity in quantities.items() if quantity}


def _read_attributes(node: Node, _: Scene) -> dict[str, float]:
    return {tag: total.read(to_number) for tag, total in node.entries()}


def _read_reachable(node: Node, scene: Scene) -> dict[str, bool]:
    reachable = {str(read_name(value, scene, written)): value.read(to_boolean) for written, value in node.entries()}
    if not reachable:
        raise node.error('This expects nothing. Name an actor, as in {"Key": false}.', "empty-check")
    return reachable


def _named_like(primitive: PrimitiveRef | None, expected: str | None) -> str | None:
    """Returns a primitive's name: only its actor's id if that is what is expected, and otherwise `Actor/primitive`."""
    if primitive is None:
        return None
    if expected is not None and primitive.answers_to(Name(expected)):
        return primitive.actor
    return str(primitive)


def _observe_focus(simulation: Simulation, expected: str | None) -> str | None:
    return _named_like(simulation.focused_primitive, expected)


def _observe_prompt(simulation: Simulation, _: object) -> str | None:
    prompt = simulation.prompt
    return prompt.text if prompt else None


def _observe_server(simulation: Simulation, _: object) -> Outcome | None:
    served = simulation.state.served
    return served.outcome if served else None


def _observe_attributes(simulation: Simulation, expected: Mapping[str, float]) -> dict[str, float]:
    """Returns the player's total for each attribute tag, spelled and rounded so that it can equal `expected`.

    A total that is near enough to the expected one is given as that. A total of 0 that is not expected is left out.
    """
    totals = {match_name(tag, expected) or tag: total for tag, total in bag_of(simulation).attributes.items()}
    found = {}
    for tag in (*expected, *totals):
        total = totals.get(tag, 0.0)
        is_near = abs(total - expected.get(tag, 0.0)) <= _ATTRIBUTE_TOLERANCE
        if not is_near:
            found[tag] = total
        elif tag in expected:
            found[tag] = expected[tag]
    return found


def _observe_reachable(simulation: Simulation, names: Iterable[str]) -> dict[str, bool | None]:
    """Returns for each name whether a route gets it with the doors as they are now, or None if the search gave up."""
    from aimscope.game.routes.routes import Routes
    from aimscope.game.routes.targets import target_for  # Slow to import, and few checks ask.

    routes = Routes(simulation.world, simulation.state.settings, opens_doors=False)
    answers: dict[str, bool | None] = {}
    for name in names:
        target = target_for(simulation.world, Name(*name.split("/", 1)))
        way = routes.way_to(target)
        answers[name] = None if way is None and target.name in routes.given_up else way is not None
    return answers


def _of_last_resolve(observe: Callable[[Trace, Simulation, Any], Any]) -> Observer:
    """Returns an observer that hands `observe` the trace of the last resolve. Before any, it finds advice instead."""

    def observer(simulation: Simulation, expected: Any) -> Any:
        decision = simulation.state.decision
        if decision is None:
            return "no resolve yet: add a view step"
        return observe(decision.trace, simulation, expected)

    return observer


def _observe_winner(trace: Trace, _: Simulation, expected: str | None) -> str | None:
    return _named_like(trace.winner.score.primitive_ref, expected) if trace.winner else None


def _observe_hit_kind(trace: Trace, *_: object) -> HitKind | None:
    return trace.winner.score.hit_kind if trace.winner else None


def _observe_verdicts(trace: Trace, simulation: Simulation, actors: Iterable[str]) -> dict[str, Verdict]:
    return {actor: verdict_of(actor, trace, simulation.world) for actor in actors}


KEYS: dict[str, Key] = {
    "focus": Key(_or_null(_read_name), _observe_focus),
    "winner": Key(_or_null(_read_name), _of_last_resolve(_observe_winner)),
    "hitKind": Key(_or_null(_one_of(HitKind, "hit kind")), _of_last_resolve(_observe_hit_kind)),
    "decidedBy": Key(
        _or_null(_one_of(DecidedBy, "ranking step")), _of_last_resolve(lambda trace, *_: trace.decided_by)
    ),
    "hysteresis": Key(
        _or_null(_one_of(Hysteresis, "hysteresis outcome")), _of_last_resolve(lambda trace, *_: trace.hysteresis)
    ),
    "verdicts": Key(_read_verdicts, _of_last_resolve(_observe_verdicts)),
    "prompt": Key(_or_null(_read_text), _observe_prompt),
    "server": Key(_or_null(_one_of(Outcome, "server outcome")), _observe_server),
    "executed": Key(_read_executed, lambda simulation, _: list(simulation.state.executed)),
    "broadcasts": Key(_read_count, lambda simulation, _: simulation.state.broadcasts),
    "flickers": Key(_read_count, lambda simulation, _: simulation.state.flickers),
    "inventory": Key(_read_inventory, lambda simulation, _: bag_of(simulation).totals()),
    "attributes": Key(_read_attributes, _observe_attributes),
    "container": Key(_or_null(_read_actor), lambda simulation, _: open_container(simulation)),
    "reachable": Key(_read_reachable, _observe_reachable),
}


def read_expectations(node: Node, scene: Scene) -> dict[str, Any]:
    """Returns the values that an `expect` step expects, by key. Raises InputError, also if it expects nothing."""
    given = node.fields(*KEYS, strict=True).given
    if not given:
        raise node.error(f"This expects nothing. Add one of: {', '.join(KEYS)}.", "empty-check")
    return {key: KEYS[key].read(value, scene) for key, value in given.items()}


def mismatches(expected: Mapping[str, Any], simulation: Simulation) -> list[Mismatch]:
    """Returns the expectations that the simulation does not meet now, each with what was found instead."""
    unmet = []
    for key, value in expected.items():
        found = KEYS[key].observe(simulation, value)
        if value != found:
            unmet.append(Mismatch(key, value, found))
    return unmet


def first_mismatch(steps: Iterable[Step], simulation: Simulation) -> tuple[int, Mismatch] | None:
    """Runs steps on the simulation as it stands, and stops at the first expectation that is not met.

    It returns the position of that step, counted from 1, and the mismatch; or None if all hold. It takes no pictures.
    """
    for index, step in enumerate(steps):
        step.run(simulation)
        if not isinstance(step, Expect):
            continue
        if unmet := mismatches(step.expected, simulation):
            return index + 1, unmet[0]
    return None
