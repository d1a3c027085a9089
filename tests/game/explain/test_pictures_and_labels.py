"""What the labels, the ladder and the gauge say of a decision."""

import math

import pytest

from aimscope.game.explain.ladder import gauge, ladder
from aimscope.game.explain.overlay.build import build_overlay
from aimscope.game.explain.overlay.marks import Layers
from aimscope.game.explain.sentence import focus_sentence
from aimscope.game.explain.table import candidate_rows
from aimscope.geometry.transforms import Pose
from builders import scenery, simulate, target

LABELLED = Layers(2, ranks=True, rays=True)


@pytest.fixture
def room():
    simulation = simulate(
        target("Cup", [100, 0, 0]),
        target("Plate", [100, 30, 0]),
        target("Key", [170, -60, 0], {"box": [2, 2, 2]}),
        scenery("Books", [140, -50, 0]),
        target("Suitcase", [100, 0, 77], {"sphere": 0.1}),
    )
    simulation.refresh()
    return simulation


def labels(simulation, observer=None):
    overlay = build_overlay(simulation.state, simulation.world, LABELLED, observer)
    return {label.text for label in (*overlay.labels, *overlay.late_labels)}


def test_a_label_says_what_happened(room):
    said = {"Cup: 1st, Collision", "Plate: 2nd, Aim only", "Key: hidden by Books", "Suitcase: 6° outside the cone"}
    assert labels(room) == said


def test_one_thing_has_one_name(room):
    trace = room.state.decision.trace
    names = [row.cells[1] for row in candidate_rows(trace, room.world)]
    assert sorted(names) == sorted(text.partition(":")[0] for text in labels(room))
    assert focus_sentence(room.state.decision, room.world).startswith(f"{names[0]} has")
    assert [(rung.title, [standing.name for standing in rung.standings]) for rung in ladder(trace, room.world)] == [
        ("Collision", ["Cup"]),
        ("Bounds", []),
        ("Aim only", ["Plate"]),
        ("Rejected", names[2:]),
    ]


def test_an_observer_gets_the_sphere_as_a_globe_with_its_radius(room):
    outside = Pose((-500, 0, 0), (0, 0, 0))
    overlay = build_overlay(room.state, room.world, LABELLED, outside)
    [sphere] = overlay.spheres
    for ring in (*overlay.rings, sphere.silhouette_from(outside.location)):
        assert math.hypot(math.dist(ring.center, sphere.center), ring.radius_cm) == pytest.approx(200)
    assert {round(abs(ring.axis[2])) for ring in overlay.rings} == {0, 1}
    assert sphere.silhouette_from(outside.location).center == pytest.approx((-80, 0, 0))
    assert sphere.silhouette_from((-100, 0, 50)) is None
    assert "Reach: 200 cm" in labels(room, outside)
    assert build_overlay(room.state, room.world, LABELLED).rings == []


def test_the_gauge_runs_out_just_as_the_focus_switches():
    simulation = simulate(target("A", [100, -30, 0]), target("B", [100, 30, 0]))
    seen = []
    for yaw in range(-8, 9):
        simulation.move(Pose((0, 0, 0), (0, yaw / 2, 0)))
        simulation.refresh()
        if found := gauge(simulation.state.decision.trace, simulation.world):
            assert found.is_kept == (simulation.focused_primitive.actor == found.incumbent)
            seen.append(found.text)
    assert seen[0].startswith("B is ") and seen[0].endswith("° short of taking over")
    assert sum(text.startswith("B took over") for text in seen) == 1


@pytest.mark.parametrize(("profile", "is_said"), [("BlockAll", True), ("InvisibleWall", False)])
def test_the_sentence_says_when_only_the_short_circuit_sees_through_a_wall(profile, is_said):
    simulation = simulate(target("Key", [60, 0, 0]), scenery("Wall", [20, 0, 0], profile=profile))
    sentence = focus_sentence(simulation.refresh(), simulation.world)
    assert sentence.endswith("; Wall is in front of it, but within 60 cm the game does not test sight.") == is_said


@pytest.mark.parametrize("radius", [0, 10])
def test_the_overlay_of_a_trace_has_its_sweep_and_nothing_of_the_other_picker(radius):
    simulation = simulate(target("Cup", [100, 0, 0]), rules={"picker": "trace"}, tunables={"TraceRadius": radius})
    simulation.refresh()
    layers = Layers(cone=True, short_circuit=True, band=True, ranks=True)
    overlay = build_overlay(simulation.state, simulation.world, layers, Pose((0, 300, 0)))
    spheres = [(round(sphere.center[0]), sphere.radius_cm) for sphere in overlay.spheres]
    assert (spheres, overlay.rings) == ([(80, 10)] if radius else [], [])
    assert [label.text for label in (*overlay.labels, *overlay.late_labels)] == ["Cup: 1st, Hit", "Trace: 200 cm"]
