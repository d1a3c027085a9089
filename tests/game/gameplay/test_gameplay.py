import pytest

from aimscope.game.pawn.camera import pawn_eyes
from aimscope.game.pawn.walker import Walker
from aimscope.geometry.transforms import Pose
from aimscope.scene.model import Player
from builders import AT_ORIGIN, capability, run_ticks, scenery, simulate, target

AWAY = Pose(rotation=(0, 180, 0))


def facing(*capabilities, name="Thing", **keys):
    simulation = simulate(target(name, [100, 0, 0], capabilities=list(capabilities)), **keys)
    simulation.refresh()
    return simulation


def placed_at(simulation):
    return tuple(simulation.world.frames.placed["location"][0])


@pytest.mark.parametrize(
    ("offered", "prompt", "priority", "executed", "outcome"),
    [
        (capability("Pickup"), "[E] Pick up Old Water Bottle", 0, "Old_WaterBottle:Pickup", "handled"),
        (
            capability("Pickup", PickupTime=0.5),
            "[Hold E] Pick up Old Water Bottle",
            0,
            "Old_WaterBottle:Pickup",
            "handled",
        ),
        (capability("LootContainer"), "[Hold E] Search", 0, "Old_WaterBottle:LootContainer", "handled"),
        (capability("Hinged", "actor"), "[E] Open", 0, "Old_WaterBottle/body:Hinged", "handled"),
        (capability("Lockable", LockTag="A"), "[E] Unlock", 100, "Old_WaterBottle/body:Lockable", "declined"),
        (
            capability("Lockable", "actor", LockTag="A", bIsUnlocked=True),
            "[E] Interact",
            100,
            "Old_WaterBottle:Lockable",
            "handled",
        ),
        (capability("Dialogue", InteractPriority=110), "[E] Talk", 110, "Old_WaterBottle:Dialogue", "declined"),
        (capability(Label="Pull", Priority=-2), "[E] Pull", -2, "Old_WaterBottle/body:Custom", "handled"),
    ],
)
def test_each_capability(offered, prompt, priority, executed, outcome):
    simulation = facing(offered, name="Old_WaterBottle")
    assert (simulation.prompt.text, simulation.state.decision.trace.winner.priority) == (prompt, priority)
    simulation.press()
    run_ticks(simulation, 60)
    state = simulation.state
    assert (state.executed, state.served.outcome, state.broadcasts) == ((executed,), outcome, outcome == "handled")


def test_the_refresh_counts_from_time_zero():
    simulation, ticks = facing(capability()), []
    run_ticks(simulation, 4)
    simulation.refresh()
    with simulation.listening(lambda event: ticks.append(simulation.state.tick)):
        run_ticks(simulation, 24)
    assert ticks == [9, 18, 27]


def test_a_hold_takes_its_time_to_the_tick():
    simulation = facing(capability(Label="Crack", HoldSeconds=0.5))
    simulation.press()
    run_ticks(simulation, 29)
    assert (simulation.prompt, simulation.state.executed) == (("Crack", 29 / 30), ())
    simulation.tick()
    assert simulation.state.executed == ("Thing/body:Custom",)


@pytest.mark.parametrize(("rule", "runs"), [("cancel-on-look-away", 0), ("keep-target", 1)])
def test_looking_away_during_a_hold(rule, runs):
    simulation = facing(capability(HoldSeconds=1), rules={"hold": rule})
    simulation.press()
    simulation.move(AWAY)
    run_ticks(simulation, 60)
    assert len(simulation.state.executed) == runs


def test_range_is_checked_when_the_pair_arrives():
    simulation = facing(capability(), player=AT_ORIGIN | {"latency": 0.2})
    simulation.press()
    simulation.move(Pose((-201, 0, 0)))
    run_ticks(simulation, 11)
    assert simulation.state.served is None
    simulation.tick()
    assert simulation.state.served.outcome == "out-of-range"


def test_the_pawns_eyes_turn_with_the_yaw_alone():
    assert pawn_eyes(Player(), Pose((0, 0, 161), (-40, 90, 0))) == Pose((0, -23, 152), (-40, 90, 0))


def test_a_slide_follows_its_spring_and_changes_its_label_on_settling():
    simulation = facing(capability("Sliding", SlideDirection="(X=-2 Y=0 Z=0)", OpenDistance=36))
    simulation.press()
    simulation.tick()
    assert placed_at(simulation) == pytest.approx((99, 0, 0))
    run_ticks(simulation, 59)
    assert simulation.prompt.text == "[E] Open"
    run_ticks(simulation, 30)
    assert (placed_at(simulation), simulation.prompt.text) == ((64, 0, 0), "[E] Close")
    assert simulation.refresh().trace.winner.score.distance_cm == 54


def test_a_toggle_in_mid_motion_turns_it_round():
    simulation = facing(capability("Sliding", OpenPosition="(X=-30 Y=0 Z=0)"))
    for ticks in (10, 120):
        simulation.press()
        run_ticks(simulation, ticks)
    assert (placed_at(simulation), simulation.prompt.text) == ((100, 0, 0), "[E] Open")


def test_a_slide_starts_at_its_projection_and_then_counts_as_open():
    simulation = facing(capability("Sliding", ClosedPosition="(X=10 Y=2 Z=0)", OpenPosition="(X=-30 Y=2 Z=0)"))
    assert (placed_at(simulation), simulation.prompt.text) == ((100, 2, 0), "[E] Close")


def test_a_hinge_adds_to_the_authored_yaw_and_carries_its_children():
    door = target("Door", [100, 0, 0], capabilities=[capability("Hinged", OpenAngle=-60)], rotation=[0, 150, 0])
    door["primitives"].append({"id": "knob", "parent": "body", "location": [50, 0, 0], "collision": [{"sphere": 2}]})
    simulation = simulate(door)
    simulation.press()
    run_ticks(simulation, 120)
    assert simulation.world.frames.placed["location"][1] == pytest.approx((100, 50, 0))


def test_restarting_puts_moved_primitives_back():
    simulation = facing(capability("Sliding"))
    simulation.press()
    run_ticks(simulation, 20)
    simulation.restart()
    assert (placed_at(simulation), simulation.state.executed, simulation.state.focus) == ((100, 0, 0), (), None)


def test_walking_stands_on_the_floor_passes_triggers_and_slides_along_walls():
    floor = scenery("Floor", [0, 0, 10], {"box": [900, 900, 10]})
    wall = scenery("Wall", [200, 0, 150], {"box": [1, 900, 150]})
    trigger = scenery("Zone", [100, 0, 100], {"box": [5, 900, 100]}, profile="Trigger")
    walker = Walker(simulate(floor, wall, trigger, player={}).world)
    x, y, z = walker.walk(Pose((0, 0, 250)), (500, 100, 0), 3).location
    assert x == pytest.approx(199, abs=0.1)
    assert (y, z) == pytest.approx((100, 181), abs=0.1)


def test_a_hinge_and_a_slide_on_one_mesh_add_up_and_restart_together():
    simulation = facing(
        capability("Hinged"), capability("Sliding", ClosedPosition="X=0 Y=5 Z=0", OpenPosition="X=9 Y=5 Z=0")
    )
    simulation.press()
    run_ticks(simulation, 30)
    assert placed_at(simulation) == (100, 5, 0)
    simulation.restart()
    assert placed_at(simulation) == (100, 5, 0)


def test_a_slide_authored_at_its_minimum_is_closed():
    slide = capability("Sliding", OpenPosition="X=7 Y=0 Z=0", MinSlideRatio=0.3)
    drawer = target("Drawer", [100, 0, 0], capabilities=[slide])
    drawer["primitives"][0]["location"] = [2.1, 0, 0]
    simulation = simulate(drawer)
    simulation.refresh()
    assert simulation.prompt.text == "[E] Open"


def test_without_the_interaction_feature_nothing_can_be_put_in_focus():
    simulation = facing(capability(), features=[])
    simulation.set_focus(simulation.world.primitive_ref(0))
    assert simulation.prompt is None


@pytest.mark.parametrize(("pivot", "refusal"), [(-305, None), (290, "out-of-range")])
def test_the_server_measures_from_the_pawn_and_not_from_the_camera(pivot, refusal):
    beam = target("Beam", [pivot, 0, 0], {"box": [5, 5, 5], "location": [100 - pivot, 0, 0]})
    simulation = simulate(beam, player={**AT_ORIGIN, "cameraOffset": [23, 0, 0]})
    assert simulation.refresh().server.refusal == refusal


def test_a_descendants_capability_answers_for_its_parent():
    frame = {"id": "frame", "collision": [{"box": [10, 10, 10]}]}
    knob = {"id": "knob", "parent": "frame", "profile": "NoCollision", "visual": [{"sphere": 1}]}
    door = {"id": "Door", "location": [100, 0, 0], "primitives": [frame, knob]}
    decision = simulate({**door, "capabilities": [capability(scope="knob")]}).refresh()
    assert (str(decision.trace.pick.score.primitive_ref), str(decision.focus.part)) == ("Door/frame", "Door/knob")


@pytest.mark.parametrize("pace", [0.03, 0.7, 2.83])
def test_a_pawn_that_presses_against_a_wall_keeps_its_camera_outside(pace):
    simulation = simulate(scenery("Wall", [30, 0, 150], {"box": [10, 900, 150]}), player={})
    walker, view = Walker(simulation.world), Pose((19, 0, 161))
    for _ in range(60):
        view = walker.walk(view, (pace, 0, 0), 1 / 60)
        assert not simulation.resolver.resolve(view, simulation.scene.settings).pose_fault
    assert view.location[0] == pytest.approx(20, abs=0.15)


def test_the_walker_climbs_a_step():
    floor, step = (
        scenery("Floor", [0, 0, -5], {"box": [500, 500, 5]}),
        scenery("Step", [300, 0, 10], {"box": [200, 200, 10]}),
    )
    view = Walker(simulate(floor, step, player={}).world).walk(Pose((0, 0, 161)), (300, 0, 0), 2)
    assert view.location == pytest.approx((300, 0, 181))
