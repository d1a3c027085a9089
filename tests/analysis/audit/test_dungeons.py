"""Random dungeons of rooms, drops, locks and keys: the audit agrees with a brute-force search, and its routes play."""

import functools
import math
import os
import random
from collections import defaultdict

import pytest

from aimscope.analysis.audit.run import audit
from aimscope.game.gameplay.features.inventory import bag_of
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.routes.routes import Routes
from builders import read
from dungeon_search import State, carried, gettable_from, search
from dungeons import Dungeon, Key, Passage, document_of, point_in, random_dungeon
from halls import placed
from playing import assert_it_is_got_by_playing

MORE = int(os.environ.get("AIMSCOPE_DUNGEONS", "0"))
EACH = 3 + MORE
"""How many dungeons are tried of each outcome."""
_ROUTES_IN_A_PLAIN_RUN = 3


def gates(dungeon):
    return [passage for passage in dungeon.passages if passage.needs]


def locked_away_with(dungeon, **changes):
    """Returns what would be locked away if every passage had some fields changed."""
    passages = tuple(passage._replace(**changes) for passage in dungeon.passages)
    return search(dungeon._replace(passages=passages)).locked_away


def is_sound(verdict):
    return not any(verdict)


# Left to chance, most dungeons would be plain. So each of these outcomes gets its share of the sample.
OUTCOMES = {
    "sound, with keys that are used up": lambda dungeon, verdict: (
        is_sound(verdict) and sum(gate.consumes for gate in gates(dungeon)) >= 2
    ),
    "sound, with a drop": lambda dungeon, verdict: (
        is_sound(verdict) and gates(dungeon) and any(passage.is_drop for passage in dungeon.passages)
    ),
    "a key is missing": lambda dungeon, _: locked_away_with(dungeon, consumes=False, is_drop=False),
    "a key is used up": lambda dungeon, verdict: verdict.locked_away - locked_away_with(dungeon, consumes=False),
    "a key is not brought back": lambda dungeon, verdict: (
        verdict.locked_away - locked_away_with(dungeon, is_drop=False)
    ),
    "a key can be misspent": lambda _, verdict: (
        verdict.lost_by_spending and not verdict.lost_by_dropping and not verdict.locked_away
    ),
    "a drop can be taken too early": lambda _, verdict: (
        verdict.lost_by_dropping and not verdict.lost_by_spending and not verdict.locked_away
    ),
    "a drop is only a trap": lambda dungeon, verdict: (
        verdict.has_trap and not any(verdict[:3]) and any(dungeon.storeys[gate.rooms[0]] < 0 for gate in gates(dungeon))
    ),
    "anything": lambda _, __: True,
}
SAMPLE = [(outcome, serial) for outcome in OUTCOMES for serial in range(EACH)]
_MOST_DRAWS = 5000


@functools.cache
def drawn(outcome, serial):
    """Returns a random dungeon that has an outcome, and its Verdict."""
    chance = random.Random(f"{outcome} {serial}")
    for _ in range(_MOST_DRAWS):
        dungeon = random_dungeon(chance)
        verdict = search(dungeon)
        if OUTCOMES[outcome](dungeon, verdict):
            return dungeon, verdict
    raise AssertionError(f"No dungeon has the outcome {outcome!r}.")


def state_after(steps, scene, dungeon, middles):
    """Runs a soft-lock's steps in the simulation, and returns the State in which they leave the player."""
    simulation = Simulation(scene)
    for step in steps:
        step.run(simulation)
    used = {run.split(":")[0].split("/")[0] for run in simulation.state.executed}
    eye = simulation.state.view.location
    on_this_storey = [room for room, middle in middles.items() if 0 < eye[2] - middle[2] < 200]
    state = State(
        room=min(on_this_storey, key=lambda room: math.dist(middles[room], eye)),
        taken=frozenset(key for key in dungeon.keys if key.name in simulation.state.removed),
        unlocked=frozenset(gate for gate in gates(dungeon) if gate.name in used),
    )
    assert bag_of(simulation).totals() == carried(state)
    return state


def assert_the_audit_is_right(dungeon, verdict, chance):
    """Audits a dungeon, turned and moved. Compares the findings with the verdict, and plays soft-locks and routes."""
    yaw, offset = chance.uniform(0, 360), [chance.uniform(-3000, 3000) for _ in range(3)]
    scene = read(placed(document_of(dungeon), yaw, offset))
    findings = audit(scene, scene.settings, cores=1).findings

    found = defaultdict(set)
    for finding in findings:
        found[str(finding.code)].add(finding.actor)
    assert found.pop("locked-away", set()) == verdict.locked_away, dungeon
    lost = verdict.lost_by_spending | verdict.lost_by_dropping
    assert lost <= found.pop("soft-lock", set()) <= lost | verdict.lost_in_a_trap, dungeon
    assert bool(found.pop("trap", None)) == verdict.has_trap, dungeon
    assert not found, dungeon

    points = [point_in(dungeon, room, (0, 0), 0) for room in dungeon.storeys]
    moved_points = placed({"player": {}, "actors": [], "starts": points}, yaw, offset)["starts"]
    middles = dict(zip(dungeon.storeys, moved_points, strict=True))
    for finding in findings:
        if str(finding.code) == "soft-lock":
            state = state_after(finding.steps, scene, dungeon, middles)
            assert finding.actor not in gettable_from(dungeon, state), (finding.problem, dungeon)

    routes = Routes(Simulation(scene).world, scene.settings)
    names = sorted(dungeon.targets - verdict.locked_away)
    chance.shuffle(names)
    for name in names if MORE else names[:_ROUTES_IN_A_PLAIN_RUN]:
        assert_it_is_got_by_playing(routes, name)


@pytest.mark.parametrize(("outcome", "serial"), SAMPLE)
def test_the_audit_agrees_with_brute_force_and_its_routes_can_be_played(outcome, serial):
    assert_the_audit_is_right(*drawn(outcome, serial), random.Random(f"{serial} {outcome}"))


def test_a_drop_is_not_blamed_for_what_no_key_would_have_kept():
    start, hall, middle, side = (0, 0), (0, 1), (1, 1), (1, 0)
    passages = (
        Passage((start, hall), is_drop=True),
        Passage((start, side), is_drop=True),
        Passage((hall, middle), needs="Red"),
        Passage((side, middle), needs="Red", consumes=True),
    )
    storeys = {start: 0, hall: -1, middle: -1, side: -1}
    treasures = (("InHall", hall), ("InMiddle", middle))
    dungeon = Dungeon(storeys, start, passages, (Key("Key0", "Red", start),), treasures, hall)
    verdict = search(dungeon)
    assert verdict.lost_by_dropping & {"InHall", "InMiddle"} == {"InMiddle"}
    assert_the_audit_is_right(dungeon, verdict, random.Random(0))


def test_the_sample_holds_enough_of_each_answer():
    dungeons, verdicts = zip(*(drawn(*case) for case in SAMPLE), strict=True)
    assert len(set(map(repr, dungeons))) > 0.9 * len(SAMPLE)
    assert sum(map(is_sound, verdicts)) >= 2 * EACH
    assert sum(bool(verdict.locked_away) for verdict in verdicts) >= 3 * EACH
    assert sum(bool(verdict.lost_by_spending) for verdict in verdicts) >= EACH
    assert sum(bool(verdict.lost_by_dropping) for verdict in verdicts) >= EACH
    assert sum(verdict.has_trap for verdict in verdicts) >= EACH
