"""Routes: every hall gives its answer wherever it stands, and Play's own pawn can follow each route."""

import json
import math
import os
import random
import re

import pytest

from aimscope.analysis.audit.run import audit
from aimscope.gameplay.decision import decide
from aimscope.gameplay.simulation import Simulation
from aimscope.geometry.transforms import ZERO, along, between
from aimscope.navigation.camera import camera_on, pawn_feet
from aimscope.navigation.movement import WALKING_SPEED_CM_S, air_speed
from aimscope.navigation.walker import Walker
from aimscope.reach.goals import goal_for
from aimscope.reach.reach_map import reach_of
from aimscope.reach.routes import Routes
from aimscope.scene.actors import Name
from builders import ROOT, read
from halls import HALLS, placed

FRAME_S = 1 / 60
PACE = WALKING_SPEED_CM_S * FRAME_S


class Player:
    """Steers Play's pawn frame by frame, as a hand on the keys would."""

    def __init__(self, simulation, feet):
        self.simulation, self.walker = simulation, Walker(simulation.world)
        self.view = self.walker.place(camera_on(simulation.scene.player, feet, ZERO))

    @property
    def feet(self):
        return pawn_feet(self.simulation.scene.player, self.view)

    def push(self, x, y, pace=PACE):
        share = min(pace / (math.hypot(x, y) or 1), 1)
        self.view = self.walker.walk(self.view, (x * share, y * share, 0.0), FRAME_S)

    def steer(self, x, y, speed=1.0):
        left = math.hypot(x, y) / speed
        while left > 0 and (speed == 1.0) != self.walker.is_airborne:
            self.push(x, y, min(PACE, left))
            left -= PACE

    def follow(self, leg):
        self.walker.wants_to_crouch = leg.crouched
        self.push(0, 0)
        if leg.jump:
            self.walker.jump()
            self.steer(*leg.jump, speed=air_speed(self.simulation.scene.player.pawn) / WALKING_SPEED_CM_S + 1e-9)
        if leg.drop:
            self.steer(*leg.drop)
        for _ in range(240):
            x, y, _ = between(self.feet, leg.feet)
            if math.hypot(x, y) < 0.01 and not self.walker.is_airborne:
                break
            self.push(*((0, 0) if self.walker.is_airborne and leg.jump else (x, y)))
        assert math.dist(self.feet, leg.feet) < 8


def assert_the_route_is_real(scene, reach):
    simulation, moved = Simulation(scene), ()
    player = Player(simulation, reach.route[0].feet)
    for doors, leg in [(leg.doors, leg) for leg in reach.route[:-2]] + [(reach.doors, leg) for leg in reach.route[-2:]]:
        for door in {*moved, *doors}:
            simulation.set_open(door.part.name, door.opens == (door in doors))
        moved = doors
        player.follow(leg)
    view = player.walker.walk(player.view._replace(rotation=reach.views[0].rotation), ZERO, FRAME_S)
    decision = decide(simulation.resolver, view, scene.settings)
    assert (decision.focus.part.actor, decision.trace.pose_fault) == ("Item", 0)


def assert_it_gives(document, answer):
    scene = read(document)
    simulation = Simulation(scene)
    findings = audit(scene, scene.settings).findings
    reach = reach_of(Routes(simulation.world, scene.settings), goal_for(simulation.world, Name("Item")))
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
            simulation.set_open(door.part.name, door.opens)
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
