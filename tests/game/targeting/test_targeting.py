"""Rules and limits that random scenes are unlikely to land on."""

import numpy as np
import pytest

from aimscope.game.explain.as_json import decision_json
from aimscope.game.explain.log_line import log_line
from aimscope.geometry.transforms import axes
from aimscope.scene.settings import Settings
from builders import capability, scenery, simulate, target


def resolve(*actors, **keys):
    return decision_json(simulate(*actors, **keys).refresh())


def test_axes_match_the_engine():
    expected = [(0.612372, 0.612372, 0.5), (-0.047367, 0.659740, -0.75), (-0.789149, 0.435596, 0.433013)]
    assert np.array(axes((30, 45, 60))) == pytest.approx(np.array(expected), abs=1e-6)


@pytest.mark.parametrize(("y", "kind"), [(10.09, "Bounds"), (10.11, "None")])
def test_the_entry_point_may_miss_the_bounds_by_a_millimetre(y, kind):
    box = {**target("Box", [100, y - 9, 0]), "rotation": [0, 0, 0]}
    player = {"location": [0, 0, 0], "lookAt": [90, y - 9 + y, 0]}
    assert resolve(box, player=player)["actors"][0]["hitKind"] == kind


@pytest.mark.parametrize(("x", "overlaps"), [(210, 1), (210.001, 0)])
def test_touching_the_sphere_is_enough(x, overlaps):
    assert resolve(target("Box", [x, 0, 0]))["overlaps"] == overlaps


@pytest.mark.parametrize(("x", "verdict"), [(70, "winner"), (70.01, "los-rejected")])
def test_the_short_circuit_includes_its_radius(x, verdict):
    assert resolve(target("Box", [x, 0, 0]), scenery("Wall", [30, 0, 0]))["actors"][0]["verdict"] == verdict


@pytest.mark.parametrize(("nearer", "verdict"), [(0.00005, "winner"), (0.0002, "los-rejected")])
def test_a_blocker_at_the_point_does_not_count(nearer, verdict):
    actors = scenery("Wall", [100 - nearer, 0, 0]), target("Box", [100, 0, 0])
    assert resolve(*actors)["actors"][0]["verdict"] == verdict


def test_a_primitive_of_its_own_in_front_lets_it_pass_whatever_lies_behind():
    cabinet = target("Cabinet", [150, 0, 0])
    cabinet["primitives"].append({"id": "front", "location": [-100, 0, 0], "collision": [{"box": [1, 9, 9]}]})
    assert resolve(cabinet, scenery("Wall", [100, 0, 0]))["focus"] == "Cabinet/body"


def test_equal_aim_is_decided_by_distance():
    found = resolve(target("Far", [160, 40, 0], {"sphere": 8}), target("Near", [80, -20, 0], {"sphere": 4}))
    assert (found["winner"], found["decidedBy"]) == ("Near/body", "distance")


@pytest.mark.parametrize(
    ("actors", "caveat"),
    [
        ([target("A", [0, 0, 0])], "eye-inside-collision"),
        ([target("A", [50, 30, 0], bounds={"extent": [60, 60, 60]})], "eye-inside-bounds"),
        ([target("A", [100, 30, 0]), target("B", [100, -30, 0])], "id-tiebreak"),
        (
            [{"id": "A", "location": [100, 0, 0], "primitives": [{"id": "a", "asset": "SM_Lost"}]}],
            "placeholder-geometry",
        ),
    ],
)
def test_each_caveat_is_raised_alone(actors, caveat):
    assert resolve(*actors)["caveats"] == [caveat, *["impossible-pose"] * (caveat == "eye-inside-collision")]


@pytest.mark.parametrize(
    ("shape", "scale", "distance"),
    [
        ({"convex": [[0, -9, -9], [0, 9, -9], [0, 0, 9]]}, 1, 100),
        ({"convex": [[0, 0, 0]]}, 1, 100),
        ({"convex": [[-5, 0, 0], [5, 0, 0]]}, 1, 95),
        ({"cylinder": [10, 10]}, [0, 1, 1], 100),
        ({"cylinder": [10, 0]}, 1, 90),
        ({"box": [10, 10, 10]}, 0, 100),
        ({"sphere": 0}, 1, 100),
        ({"triangles": {"vertices": [[0, 0, 0], [0, 1, 0], [0, 2, 0]], "faces": [[0, 1, 2]]}}, 1, 100),
    ],
)
def test_flat_shapes_are_found_where_they_are(shape, scale, distance):
    found = resolve({**target("Flat", [100, 0, 0], shape), "scale": scale})
    assert found["actors"][0]["distance"] == pytest.approx(distance, abs=1e-3)


def test_an_empty_scene_resolves_to_nothing():
    assert (resolve()["focus"], resolve({"id": "Empty"})["overlaps"]) == (None, 0)


def test_tunables_are_clamped_as_the_game_clamps_them():
    names = ["InteractionRadius", "ShortCircuitRadius", "MinAimDot", "FocusSwitchHysteresis", "TraceIntervalSeconds"]
    settings = Settings().changed(dict(zip(names, [0, 50, 1, 2, 0], strict=True)))
    assert [settings.tunable(name) for name in names] == [1, 1, 0.999, 0.95, 0.05]


def test_the_log_line_is_in_the_games_layout():
    hidden = target("Can", [150, 50, 0], capabilities=[capability(Priority=3)])
    room, empty = simulate(target("Bottle", [155, 0, 0]), hidden, scenery("Wall", [70, 22, 0])), simulate()
    assert log_line(room.refresh().trace, room.world) == (
        "[InteractionTargeting] overlaps=3 candidates=2 aimRejected=0 losRejected=1"
        " winner=Bottle hitKind=Collision rayHitDist=145.0 aim=1.000 distance=145.0 priority=0"
    )
    assert log_line(empty.refresh().trace, empty.world).endswith(
        "winner=None hitKind=None rayHitDist=340282346638528859811704183484516925440.0"
        " aim=-1.000 distance=0.0 priority=0"
    )
