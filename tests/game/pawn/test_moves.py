"""The pawn's jump, its speeds, its ledges and its bevels: in the routes, and under the player's hand in Play."""

import math
import random

import numpy as np
import pytest

from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.pawn.arc import arc_length
from aimscope.game.pawn.camera import camera_on, pawn_feet
from aimscope.game.pawn.graph import Graph
from aimscope.game.pawn.ground import foothold_under, terrain_of
from aimscope.game.pawn.walker import Gait, Walker
from aimscope.geometry.transforms import ZERO, Stance
from aimscope.scene.pawn import Pawn
from builders import read
from halls import block, placed, solid

FRAME_S = 1 / 60
LANE = (-60, 60)
NO_JUMP = Pawn(jump_height=0.0)


def course(start, goal, *others, **player):
    """The player begins at the origin, on the shapes `start`."""
    actors = [solid("Start", *start), solid("Goal", goal), *([solid("Others", *others)] if others else [])]
    return {"player": {"location": [0, 0, 161], **player}, "actors": actors}


def gap(width, rise=0, **player):
    far_side = block((100 + width, 300 + width), LANE, (rise - 20, rise))
    return course([block((-100, 100), LANE, (-20, 0))], far_side, **player)


def gets_to_the_goal(document, pawn=None, tries=3):
    """Returns the set of answers for the course as it is, and turned and with the start moved against the lattice."""
    chance, answers = random.Random(1), set()
    for attempt in range(tries):
        world = Simulation(read(placed(document, chance.uniform(0, 360) * (attempt % 3), ZERO))).world
        terrain = terrain_of(world)._replace(pawn=pawn or world.scene.player.pawn)
        graph = Graph(terrain, [foothold_under(terrain, (chance.uniform(-12, 12), chance.uniform(-12, 12), 50.0))])
        graph.want(np.full(3, -1500.0), np.full(3, 1500.0))
        graph.explore_wanted()
        answers.add(world.primitive_slots("Goal")[0] in graph.nodes["body"][graph.edges["end"]])
    return answers


class Hand:
    """Holds the keys of Play's pawn."""

    def __init__(self, document, gait=Gait.RUN, stance=Stance.STANDING):
        world = Simulation(read(document)).world
        self.player, self.walker = world.scene.player, Walker(world)
        self.walker.gait = gait
        self.view = self.walker.place(camera_on(self.player, ZERO, ZERO, stance))

    @property
    def feet(self):
        return pawn_feet(self.player, self.view)

    def push(self, frames=1, way=(1, 0)):
        for _ in range(frames):
            pace = self.walker.speed_cm_s * FRAME_S
            self.view = self.walker.walk(self.view, (way[0] * pace, way[1] * pace, 0.0), FRAME_S)

    def jump_from(self, x):
        """Jumps on passing `x`, and returns the feet at each frame until the pawn lands or has fallen far."""
        while self.feet[0] < x:
            self.push()
        self.walker.jump()
        flight = [self.feet]
        while self.walker.is_airborne and self.feet[2] > -500:
            self.push()
            flight.append(self.feet)
        return flight


@pytest.mark.parametrize("rise", [88, 45, 0, -100, -300])
def test_a_jump_clears_the_gap_under_its_arc_and_no_wider_one(rise):
    widest = 500 * (420 + math.sqrt(420**2 - 2 * 980 * rise)) / 980
    assert arc_length(Pawn(), float(rise)) == pytest.approx(widest, rel=0.002)
    assert gets_to_the_goal(gap(widest - 3, rise)) == {True}
    assert gets_to_the_goal(gap(widest + 4, rise)) == {False}


@pytest.mark.parametrize("length", [150, 900])
def test_a_scenes_own_jump_length_is_its_widest_level_gap(length):
    assert gets_to_the_goal(gap(length - 3, jumpLength=length)) == {True}
    assert gets_to_the_goal(gap(length + 4, jumpLength=length)) == {False}


@pytest.mark.parametrize(
    ("cleared", "missed"),
    [((597, 0), (605, 0)), ((832, -200), (843, -200)), ((0, 112), (0, 115)), ((322, 112), (334, 112))],
)
def test_at_its_utmost_the_pawn_sprints_and_catches_a_ledge_with_its_foot(cleared, missed):
    assert gets_to_the_goal(gap(*cleared)) == {False}
    assert gets_to_the_goal(gap(*cleared), Pawn().at_its_utmost()) == {True}
    assert gets_to_the_goal(gap(*missed), Pawn().at_its_utmost()) == {False}


def test_a_pawn_with_no_jump_has_none_at_its_utmost():
    assert NO_JUMP.at_its_utmost() == NO_JUMP


@pytest.mark.parametrize(
    ("x", "y", "z"), [(170, 0, 0), (260, 10, 70), (330, -20, -250), (330, 260, 0), (220, -330, 40), (400, 190, -80)]
)
def test_a_route_lands_on_a_small_platform_that_is_near_or_off_to_a_side(x, y, z):
    platform = block((x, x + 40), (y - 20, y + 20), (z - 5, z))
    assert gets_to_the_goal(course([block((-100, 100), LANE, (-20, 0))], platform)) == {True}


def test_a_route_jumps_past_a_low_platform_to_a_high_one():
    low, high = block((180, 240), LANE, (-220, -200)), block((330, 370), LANE, (-5, 0))
    assert gets_to_the_goal(course([block((-100, 100), LANE, (-20, 0))], high, low)) == {True}


def test_a_low_ceiling_shortens_a_jump():
    for width, answer in ((120, True), (380, False)):
        document = gap(width)
        document["actors"].append(solid("Ceiling", block((-200, 900), (-400, 400), (186, 200))))
        assert gets_to_the_goal(document) == {answer}


@pytest.mark.parametrize(
    ("gait", "stance", "speed"),
    [
        (Gait.WALK, Stance.STANDING, 200),
        (Gait.RUN, Stance.STANDING, 500),
        (Gait.SPRINT, Stance.STANDING, 700),
        (Gait.SPRINT, Stance.CROUCHED, 225),
    ],
)
def test_play_has_the_games_speeds(gait, stance, speed):
    hand = Hand(gap(0), gait, stance)
    hand.push(20)
    assert hand.feet[0] == pytest.approx(speed / 3)


@pytest.mark.parametrize(
    ("gait", "cleared", "missed"), [(Gait.WALK, 165, 230), (Gait.RUN, 425, 435), (Gait.SPRINT, 595, 610)]
)
def test_a_jump_in_play_is_as_long_as_its_gait_makes_it(gait, cleared, missed):
    assert Hand(gap(cleared), gait).jump_from(100)[-1][2] > -25
    assert Hand(gap(missed), gait).jump_from(100)[-1][2] < -400


def test_a_running_jump_in_play_never_stalls():
    flight = Hand(gap(200)).jump_from(0)
    assert np.diff(np.array(flight)[:-1, 0]).min() > 0.85 * 500 * FRAME_S


def duct(roof_ends_at, height=140, depth=200):
    """A duct from x = 60 on, whose floor ends at x = 200."""
    walls = [block((-120, 520), y, (-300, 400)) for y in ((-80, -60), (60, 80))]
    walls.append(block((-120, -100), LANE, (-300, 400)))
    roof = block((60, roof_ends_at), LANE, (height, 400))
    lower_floor = block((200, 500), LANE, (-depth - 20, -depth))
    return course([block((-100, 200), LANE, (-300, 0))], lower_floor, roof, *walls)


@pytest.mark.parametrize(
    ("document", "answer"),
    [(duct(400), False), (duct(200), False), (duct(200, 158), False), (duct(170), True), (duct(400, depth=40), True)],
)
def test_a_route_drops_only_where_the_pawn_can_stand(document, answer):
    assert gets_to_the_goal(document, tries=9) == {answer}


def test_in_play_the_crouched_pawn_stops_at_a_ledge_and_goes_along_it():
    hand = Hand(gap(0, -200), stance=Stance.CROUCHED)
    hand.push(60)
    assert 100 < hand.feet[0] < 123
    hand.push(10, way=(0.8, 0.6))
    assert hand.feet[1] == pytest.approx(22.5, abs=1)
    assert hand.feet[2] > -23

    hand.walker.wants_to_crouch = False
    hand.push(2)
    hand.push(60, way=(0, 0))
    assert hand.feet[2] == pytest.approx(-200, abs=0.2)


def bevelled(degrees, low, top, x=100, base=0):
    """A kerb that rises straight to `low`, and at a slope from there to `top`, where it reaches `x`."""
    run = (top - low) / math.tan(math.radians(degrees))
    outline = ((x - run, -5), (x - run, base + low), (x, base + top), (400, base + top), (400, -5))
    return {"convex": [[along, y, z] for y in LANE for along, z in outline]}


def kerb(*shapes, top):
    return course([block((-100, 400), LANE, (-20, 0)), *shapes], block((300, 400), LANE, (top, top + 1)))


@pytest.mark.parametrize(("degrees", "low", "top"), [(45, 0, 25), (45, 0, 44), (45, 25, 44), (60, 0, 44)])
def test_a_bevel_lower_than_a_step_is_walked_at_every_offset(degrees, low, top):
    for x in range(100, 125, 3):
        assert gets_to_the_goal(kerb(bevelled(degrees, low, top, x), top=top), NO_JUMP, tries=2) == {True}


def test_stairs_of_bevelled_steps_are_walked_up_and_crawled_down():
    document = kerb(*(bevelled(45, 0, 30, 80 + 50 * step, 30 * step) for step in range(4)), top=120)
    assert gets_to_the_goal(document, NO_JUMP, tries=6) == {True}
    hand = Hand(document, stance=Stance.CROUCHED)
    hand.push(90)
    assert hand.feet[2] == pytest.approx(121, abs=0.2)
    hand.push(90, way=(-1, 0))
    assert hand.feet == pytest.approx(ZERO, abs=8)


@pytest.mark.parametrize(("low", "top"), [(0, 70), (30, 50)])
def test_a_steep_bevel_higher_than_a_step_is_not_walked(low, top):
    assert gets_to_the_goal(kerb(bevelled(45, low, top, 150), top=top), NO_JUMP, tries=6) == {False}
