import pytest

from aimscope.editing.opening import load_scene
from aimscope.game.explain.overlay import marks
from aimscope.game.explain.overlay.build import build_overlay
from aimscope.game.explain.sentence import focus_sentence, hysteresis_sentence
from aimscope.game.explain.table import candidate_rows
from aimscope.game.gameplay.decision import decide
from aimscope.game.gameplay.simulation import Simulation
from builders import CASES, scenery, simulate, target

INERT = {"definitions": [{"id": "Gas", "triggers": [{"id": "volume"}]}]}


@pytest.mark.parametrize(
    ("actors", "keys", "sentence"),
    [
        ([target("A", [100, 0, 0])], {}, "A has the focus: the crosshair is on its collision, 90 cm away."),
        ([target("A", [300, 0, 0])], {}, "Nothing has the focus: A is 290 cm away, and the player reaches 200 cm."),
        (
            [target("A", [0, 100, 0])],
            {},
            "Nothing has the focus: the nearest miss, A, is 58° outside the cone.",
        ),
        (
            [target("A", [150, 0, 0]), scenery("Wall", [90, 0, 0])],
            {},
            "Nothing has the focus: the nearest miss, A, is hidden by Wall.",
        ),
        (
            [target("A", [150, 0, 0]), target("Bag", [90, 40, 0], bounds={"extent": [10, 50, 10]})],
            {},
            "A has the focus: a Collision hit outranks Bag's nearer Bounds hit.",
        ),
        (
            [{"id": "Gas", "definition": "Gas"}, target("A", [100, 0, 0])],
            INERT,
            "Nothing has the focus: Gas wins because the eye is inside its collision,"
            " but it has no capability to offer.",
        ),
        (
            [target("Rail", [400, 0, 0], {"box": [300, 5, 5]})],
            {},
            "Rail has the focus (the crosshair is on its collision, 100 cm away), but the server would refuse E:"
            " the pawn is 400 cm from the pivot, and the limit is 300.",
        ),
        (
            [target("A", [100, 0, 0])],
            {"features": []},
            "Nothing has the focus: the scene's features leave out Interaction.",
        ),
    ],
)
def test_the_sentence(actors, keys, sentence):
    simulation = simulate(*actors, **keys)
    assert focus_sentence(simulation.refresh(), simulation.world) == sentence


def test_hysteresis_gives_both_numbers_and_the_threshold():
    simulation = Simulation(load_scene(CASES / "targeting" / "hysteresis-distance.scene.json"))
    trace = decide(simulation.resolver, simulation.state.view, simulation.state.settings, "Close").trace
    assert (
        hysteresis_sentence(trace, simulation.world)
        == "Near ranks first at 100.0 cm, so Close may keep the focus up to 110.0 cm. It is at 108.0 cm."
    )


def test_a_row_opens_to_the_test_that_each_other_primitive_lost():
    simulation = Simulation(load_scene("dresser"))
    dresser = candidate_rows(simulation.refresh().trace, simulation.world)[0]
    lost = {row.primitive_ref.primitive: row.cells[6] for row in dresser.others}
    assert (lost["body"], lost["drawer_l2"], lost["drawer_r1"]) == (
        "lost on target-mesh",
        "lost on hit-distance",
        "lost on bucket",
    )


@pytest.mark.parametrize(("draw", "colors"), [(0, []), (1, [marks.GREEN]), (2, [marks.GREEN, marks.RED, marks.YELLOW])])
def test_draw_shows_just_the_games_rays(draw, colors):
    others = target("Second", [150, -40, 0]), target("Aside", [0, 99, 0]), target("Hidden", [150, 0, 0])
    simulation = simulate(target("First", [100, 0, 0]), *others)
    simulation.refresh()
    overlay = build_overlay(simulation.state, simulation.world, marks.Layers(draw=draw))
    assert [line.stroke.color for line in overlay.lines] == [ball.color for ball in overlay.balls] == colors
    assert bool(overlay.spheres) == bool(draw)


def test_a_miss_is_a_red_ray_of_full_length():
    simulation = simulate()
    simulation.refresh()
    [ray] = build_overlay(simulation.state, simulation.world, marks.Layers(draw=1)).lines
    assert (ray.end, ray.stroke.color) == ((200, 0, 0), marks.RED)
