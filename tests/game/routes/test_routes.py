"""Routes: every hall gives its answer wherever it stands, and Play's own pawn can follow each route."""

import json
import os
import random
import re

import pytest

from aimscope.analysis.audit.run import audit
from aimscope.game.gameplay.decision import decide
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.routes.reach_map import reach_of
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.targets import target_for
from aimscope.geometry.transforms import ZERO, along
from aimscope.scene.actors import Name
from builders import ROOT, read
from halls import HALLS, placed
from playing import FRAME_S, Player


def assert_the_route_is_real(scene, reach):
    simulation, moved = Simulation(scene), ()
    player = Player(simulation, reach.route[0].feet)
    for doors, leg in [(leg.doors, leg) for leg in reach.route[:-2]] + [(reach.doors, leg) for leg in reach.route[-2:]]:
        for door in {*moved, *doors}:
            simulation.set_open(door.primitive_ref.name, door.opens == (door in doors))
        moved = doors
        player.follow(leg)
    view = player.walker.walk(player.view._replace(rotation=reach.views[0].rotation), ZERO, FRAME_S)
    decision = decide(simulation.resolver, view, scene.settings)
    assert (decision.focus.part.actor, decision.trace.pose_fault) == ("Item", 0)


def assert_it_gives(document, answer):
    scene = read(document)
    simulation = Simulation(scene)
    findings = audit(scene, scene.settings).findings
    reach = reach_of(Routes(simulation.world, scene.settings), target_for(simulation.world, Name("Item")))
    codes = [str(each.code) for each in findings if each.actor == "Item"]
    assert (codes, reach.needs, bool(reach.views)) == (
        ([answer], [], False) if isinstance(answer, str) else ([], answer, True)
    )
    assert [
        each.code for each in findings if decide(simulation.resolver, each.view, scene.settings).trace.pose_fault
    ] == []
    if reach.views:
        assert_the_route_is_real(scene, reach)
        for door in reach.doors:
            simulation.set_open(door.primitive_ref.name, door.opens)
        for view in reach.views[::7]:
            decision = decide(simulation.resolver, view, scene.settings)
            assert (decision.focus.part.actor, decision.trace.pose_fault) == ("Item", 0)


def anywhere(document, chance):
    far = chance.choice([30, 3000, 3_000_000])
    return placed(document, chance.uniform(0, 360), along(ZERO, [chance.uniform(-1, 1) for _ in range(3)], far))


@pytest.mark.parametrize("name", HALLS)
def test_a_hall_gives_its_answer_turned_moved_and_resized(name):
    (make, answer), chance = HALLS[name], random.Random(name)
    for size in (0, 1, *(chance.random() for _ in range(int(os.environ.get("AIMSCOPE_HALLS", "1"))))):
        assert_it_gives(anywhere(make(size), chance), answer)


@pytest.mark.parametrize(
    "file", sorted((ROOT.parent / "shared" / "cases" / "routes").glob("*.scene.json")), ids=lambda file: file.name
)
def test_a_shared_hall_gives_its_answer_also_turned_and_moved(file):
    document = json.loads(file.read_text("utf-8"))
    code, needs = re.search(r"gives Item `(.*)`|needs (\[.*\])", document["notes"]).groups()
    for each in (document, anywhere(document, random.Random(file.name))):
        assert_it_gives(each, code or json.loads(needs))
