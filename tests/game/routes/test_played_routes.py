"""Each route is played in the simulation, with its walks, presses, pickups and choices, to its target."""

import json
import os
import random

import pytest

from aimscope.game.gameplay.features.inventory import bag_of
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.routes.routes import Routes
from builders import ROOT, read
from gated_rooms import DEEP_CM, Rooms, chain_of_locks, key_definition, option, tree
from halls import HALLS, placed
from playing import assert_it_is_got_by_playing

NEEDS = {name: answer for name, (_, answer) in HALLS.items() if not isinstance(answer, str)}
SHARED = sorted((ROOT.parent / "shared" / "cases" / "routes").glob("*.scene.json"))


def played(document, chance):
    """Turns and moves a scene, plays it until Item has the focus, and returns the Simulation."""
    scene = read(placed(document, chance.uniform(0, 360), [chance.uniform(-3000, 3000) for _ in range(3)]))
    return assert_it_is_got_by_playing(Routes(Simulation(scene).world, scene.settings), "Item")


def pressed(simulation):
    return [run.split(":")[0].split("/")[0] for run in simulation.state.executed]


@pytest.mark.parametrize("name", NEEDS)
def test_a_hall_is_played_through_and_each_door_that_it_needs_is_pressed(name):
    (make, _), chance = HALLS[name], random.Random(name)
    doors = {need.removeprefix("open:") for need in NEEDS[name] if need.startswith("open:")}
    for _ in range(1 + int(os.environ.get("AIMSCOPE_HALLS", "1"))):
        simulation = played(make(chance.random()), chance)
        assert {run.split(":")[0] for run in simulation.state.executed if "/" in run} == doors


@pytest.mark.parametrize(
    "file", [file for file in SHARED if "needs [" in file.read_text("utf-8")], ids=lambda file: file.name
)
def test_a_shared_hall_is_played_through(file):
    played(json.loads(file.read_text("utf-8")), random.Random(file.name))


def key_in_a_crate():
    return Rooms(0, 0).gate("Gate", 1, "Key").crate("Crate", 0, ["Key"], 1, 1).item(1).document()


def key_as_a_second_gift():
    gifts = {name: {"actions": [f"inventory.give:{name}", "dialogue.set_tree:DLG_Bye"]} for name in ("Junk", "Key")}
    offer = tree("DLG_Offer", ask={"options": [{"text": name, "next": name} for name in gifts]}, **gifts)
    rooms = Rooms(0, 0).gate("Gate", 1, "Key").speaker("Guard", 0, offer, tree("DLG_Bye", bye={})).item(1)
    return rooms.define(key_definition("Junk")).document()


def key_for_a_coin():
    sale = {"actions": ["inventory.consume:Coin", "inventory.give:Key"]}
    trade = tree("DLG_Sell", ask={"options": [option("Coin", "sale")]}, sale=sale)
    return Rooms(0, 0).gate("Gate", 1, "Key").speaker("Smith", 0, trade).key("Coin", 0).item(1).document()


def key_brought_up_by_a_lift():
    rooms = Rooms(0, -2 * DEEP_CM, -2 * DEEP_CM).cell("Gate", 0, "Key").key("Key", 1)
    document = rooms.document(starts=[[1700, 0, -500]])
    document["actors"] = [
        actor | {"id": "Item"} if actor["id"] == "GatePrize" else actor for actor in document["actors"]
    ]
    return document


def slow_server():
    document = chain_of_locks(1).document()
    return document | {"player": document["player"] | {"latency": 0.3}}


@pytest.mark.parametrize(
    ("make", "presses", "bag"),
    [
        (key_in_a_crate, ["Crate", "Gate", "Gate"], {"Key": 1}),
        (key_as_a_second_gift, ["Guard", "Gate", "Gate"], {"Key": 1}),
        (key_for_a_coin, ["Coin", "Smith", "Gate", "Gate"], {"Key": 1}),
        (key_brought_up_by_a_lift, ["Key", "Gate", "Gate"], {"Key": 1}),
        (slow_server, ["Key0", "Gate0", "Gate0"], {}),
    ],
)
def test_a_key_is_fetched_and_its_gate_unlocked_and_opened(make, presses, bag):
    simulation = played(make(), random.Random(make.__name__))
    assert (pressed(simulation), bag_of(simulation).totals()) == (presses, bag)
