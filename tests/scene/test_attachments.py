"""Actors that ride on other actors."""

import pytest

from aimscope.api import InputError, open_scene
from aimscope.checks.steps import REFRESH, Press
from aimscope.editing.opening import load_scene
from aimscope.game.gameplay.simulation import Simulation
from aimscope.scene.actors import Name
from builders import capability, read, run_ticks, scene, simulate, target


def long_drawer():
    """Shut, the key's pivot is 330 cm from the pawn, past the server's 300. Open, it is 130 cm away."""
    slide = capability("Sliding", SlideDirection="(X=-1 Y=0 Z=0)", OpenDistance=200)
    drawer = target("Drawer", [330, 0, -30], capabilities=[slide])
    key = target("Key", [0, 0, 30], {"sphere": 3}, [capability("Pickup", "actor")]) | {"attachTo": "Drawer/body"}
    return drawer, key


def test_the_server_measures_to_where_the_key_is_now(write_scene):
    steps = [{"send": "Key"}, {"expect": {"server": "out-of-range"}}, {"open": "Drawer"}, {"view": {}}]
    steps += [
        {"expect": {"focus": "Key/body"}},
        {"press": True},
        {"expect": {"server": "handled", "executed": ["Key:Pickup"]}},
    ]
    assert open_scene(write_scene(scene(*long_drawer()))).play(steps) == []


def test_the_key_rides_while_the_drawer_moves_and_goes_back_with_a_snapshot():
    simulation = Simulation(load_scene("cottage"))
    before, shut = simulation.world.pivot("Key"), simulation.snapshot()
    for step in (REFRESH, Press()):
        step.run(simulation)
    run_ticks(simulation, 6)
    assert before[0] - 33 < simulation.world.pivot("Key")[0] < before[0] - 1
    run_ticks(simulation, 200)
    assert simulation.world.pivot("Key") == pytest.approx((before[0] - 34, *before[1:]))
    simulation.restore(shut)
    assert simulation.world.pivot("Key") == before


def test_it_stays_where_it_is_when_its_parent_is_picked_up():
    tray = target("Tray", [100, 0, 0], capabilities=[capability("Pickup", "actor")])
    definitions = [
        {"id": "Tray", "meshes": [{"id": "body", "asset": "Any"}], "capabilities": tray["capabilities"], "item": {}}
    ]
    cup = target("Cup", [0, 50, 0]) | {"attachTo": "Tray"}
    simulation = simulate({"id": "Tray", "definition": "Tray", "location": [100, 0, 0]}, cup, definitions=definitions)
    simulation.press()
    assert (simulation.world.holds("Tray"), simulation.world.holds("Cup"), simulation.world.pivot("Cup")) == (
        False,
        True,
        (100, 50, 0),
    )


def test_a_chain_may_be_written_in_any_order():
    chain = [
        {"id": name, "location": [10, 0, 0], "rotation": [0, 90, 0], "attachTo": parent}
        for name, parent in ("CB", "BA")
    ]
    world = simulate(*chain, {"id": "A", "rotation": [0, 90, 0], "scale": 2}).world
    assert world.transform_of(Name("C")).location == pytest.approx((-20, 20, 0))


@pytest.mark.parametrize(
    ("parent", "words"), [("A", "circle"), ("B", "circle"), ("Nobody", "no actor"), ("C/lid", "no primitive")]
)
def test_a_bad_parent_is_an_error_with_its_place(parent, words):
    with pytest.raises(InputError, match=rf"attachTo: .*{words}"):
        read(scene({"id": "A", "attachTo": parent}, {"id": "B", "attachTo": "A"}, target("C", [0, 0, 0])))
