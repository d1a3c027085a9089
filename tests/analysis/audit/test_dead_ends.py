"""The level as it is played: keys that are used up, loot that is left to chance, and drops with no way back."""

import math

import pytest

from aimscope.analysis.audit.itinerary_steps import steps_of
from aimscope.analysis.audit.run import audit
from aimscope.analysis.audit.scope import Scope
from aimscope.analysis.audit.soft_locks import losses
from aimscope.game.explain.reach import reach_json, reach_sentence
from aimscope.game.gameplay.decision import decide
from aimscope.game.gameplay.features.inventory import bag_of
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.routes import playthroughs
from aimscope.game.routes.itinerary import Press, itinerary_of
from aimscope.game.routes.played_access import PlayedAccess
from aimscope.game.routes.reach_map import reach_of
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.targets import target_for
from aimscope.scene.actors import Name
from builders import read
from gated_rooms import DEEP_CM, Rooms, chain_of_locks, key_definition, option, row_of_cells, tree
from halls import block, chest, hall, item, solid

CODES = ("locked-away", "soft-lock", "trap", "undecided", "cut-off", "unreachable")
LOWER_FLOOR = [-DEEP_CM] * 5
"""Five rooms, which are too much floor for a trap."""


def findings(rooms, **options):
    """Audits a document or some Rooms, and returns the findings about getting things by code and actor."""
    scene = read(rooms.document() if isinstance(rooms, Rooms) else rooms)
    found = audit(scene, scene.settings, **options).findings
    return {(str(each.code), each.actor): each for each in found if str(each.code) in CODES}


def routes_of(rooms):
    scene = read(rooms.document() if isinstance(rooms, Rooms) else rooms)
    return Routes(Simulation(scene).world, scene.settings)


def reach(rooms, name="Item"):
    routes = routes_of(rooms)
    return reach_of(routes, target_for(routes.world, Name(name)))


def played(scene, steps):
    simulation = Simulation(scene)
    for step in steps:
        step.run(simulation)
    return simulation


def assert_it_is_played_through(rooms, name="Item"):
    """Plays the target's itinerary, and returns the actors that it presses E on."""
    routes = routes_of(rooms)
    itinerary = itinerary_of(routes, target_for(routes.world, Name(name)))
    simulation = played(routes.world.scene, steps_of(routes.world, itinerary))
    decision = decide(simulation.resolver, itinerary.view, routes.world.scene.settings)
    assert (decision.focus.part.actor, decision.trace.pose_fault, itinerary.rests_on_chance) == (name, 0, False)
    presses = [stage for stage in itinerary.stages if isinstance(stage, Press)]
    assert [each.split(":")[0].split("/")[0] for each in simulation.state.executed] == [
        press.name.actor for press in presses
    ]
    return [press.name.actor for press in presses]


def two_gates(*, consumes):
    rooms = Rooms(0, 0, 0).key("Key", 0).item(2)
    return rooms.gate("First", 1, "Key", consumes=consumes).gate("Second", 2, "Key", consumes=consumes)


def pit(depth=200, **keys):
    """A hall with a pit along its south wall, and Item at the bottom."""
    floors = [block((-500, 0), (-300, 300), (-400, 0)), block((0, 600), (100, 300), (-400, 0))]
    document = hall(thing=item(400, -200, 5 - depth), **keys)
    document["actors"][0] = solid("Floor", *floors)
    document["actors"].append(solid("Bottom", block((0, 600), (-300, 100), (-400, -depth))))
    return document


def test_a_key_that_is_used_up_does_not_open_a_second_gate():
    found = findings(two_gates(consumes=True))
    assert list(found) == [("locked-away", "Item")]
    assert (
        "Second is locked, and unlocking it needs Key, which is used up on First"
        in found["locked-away", "Item"].problem
    )
    assert not reach(two_gates(consumes=True)).views


@pytest.mark.parametrize("rooms", [two_gates(consumes=False), two_gates(consumes=True).key("Key", 1)])
def test_a_key_that_is_kept_or_found_again_opens_both(rooms):
    assert findings(rooms) == {}
    assert reach(rooms).needs == ["open:First/leaf", "open:Second/leaf"]
    assert_it_is_played_through(rooms)


def test_a_key_in_the_pocket_is_used_up_too():
    document = Rooms(0, 0, 0).gate("A", 1, "Key", consumes=True).gate("B", 2, "Key", consumes=True).item(2).document()
    for count, expected in ((1, [("locked-away", "Item")]), (2, [])):
        assert list(findings(document | {"player": document["player"] | {"inventory": {"Key": count}}})) == expected


def test_a_key_below_a_drop_does_not_open_the_gate_above():
    rooms = Rooms(0, -2 * DEEP_CM).cell("Cell", 0, "Key").key("Key", 1)
    found = findings(rooms)
    assert list(found) == [("locked-away", "CellPrize"), ("trap", "Floor")]
    assert "Key, which cannot be brought back" in found["locked-away", "CellPrize"].problem
    assert not reach(rooms, "CellPrize").views


def test_a_start_below_the_drop_stands_for_a_lift_that_brings_the_key_back():
    document = Rooms(0, -2 * DEEP_CM).cell("Cell", 0, "Key").key("Key", 1).document(starts=[[1100, 0, -500]])
    assert findings(document) == {}
    assert_it_is_played_through(document, "CellPrize")


def long_way_back():
    """The key lies below a drop, and the stairs back up begin 35 m from it."""
    document = Rooms(0, *[-DEEP_CM] * 7).cell("Cell", 0, "Key").key("Key", 1).document()
    stairs = [block((4200, 4800 - 40 * step), (100, 200), (-DEEP_CM, 30 * step - DEEP_CM)) for step in range(2, 11)]
    stairs += [block((4700, 4800), (50, 100), (-DEEP_CM, 30 - DEEP_CM)), block((600, 4200), (100, 200), (-20, 0))]
    document["actors"].append(solid("Stairs", *stairs))
    return document


def test_a_way_back_is_looked_for_far_from_every_target():
    assert findings(long_way_back()) == {}
    assert reach(long_way_back(), "CellPrize").views
    assert not reach(long_way_back(), "Key").is_one_way


def test_a_way_back_that_was_not_searched_to_its_end_is_not_denied(monkeypatch):
    monkeypatch.setattr(PlayedAccess, "most_nodes_back", 300)
    document = Rooms(0, *[-DEEP_CM] * 9).item(1).document()
    assert not reach_json(reach(document))["oneWay"]
    assert "Whether the player can return to the start is not known" in reach_sentence(reach(document))


def test_a_key_spent_on_one_of_two_cells_loses_the_other():
    rooms = row_of_cells(2, keys=1)
    found = findings(rooms)
    assert list(found) == [("soft-lock", "Cell0Prize"), ("soft-lock", "Cell1Prize")]
    lost = found["soft-lock", "Cell1Prize"]
    assert lost.problem == "Cell1Prize can be got, but is lost for good if the player spends Key on Cell0."
    assert lost.severity == "warning"
    assert math.dist(lost.route[0].feet, (100, 0, 0)) < 30
    assert math.dist(lost.route[-1].feet, (300, 210, 0)) < 250
    simulation = played(read(rooms.document()), lost.steps)
    assert simulation.state.executed == ("Key:Pickup", "Cell0/leaf:Lockable")
    assert bag_of(simulation).totals() == {}
    assert assert_it_is_played_through(rooms, "Cell1Prize")[:2] == ["Key", "Cell1"]
    assert reach(rooms, "Cell1Prize").needs == ["open:Cell1/leaf"]


def test_a_key_that_one_gate_keeps_and_another_uses_up_must_go_to_the_first_first():
    found = findings(Rooms(0, 0).cell("Keeps", 0, "Key").cell("Eats", 1, "Key", consumes=True).key("Key", 0))
    assert {key: each.cause for key, each in found.items()} == {
        ("soft-lock", "KeepsPrize"): "the player spends Key on Eats"
    }


def test_a_part_of_the_level_has_the_same_soft_lock():
    assert list(findings(row_of_cells(2, keys=1), scope=Scope(["Cell1Prize"]))) == [("soft-lock", "Cell1Prize")]


@pytest.mark.parametrize(
    ("fewest", "most", "loot", "is_chance"),
    [(1, 1, ["Key", "Junk"], True), (0, 1, ["Key"], True), (2, 2, ["Key", "Junk"], False), (3, 5, ["Key"], False)],
)
def test_a_key_that_a_loot_profile_only_may_hold_is_a_soft_lock(fewest, most, loot, is_chance):
    rooms = Rooms(0, 0).gate("Gate", 1, "Key").crate("Crate", 0, loot, fewest, most).item(1)
    found = findings(rooms)
    assert list(found) == ([("soft-lock", "Item")] if is_chance else [])
    if is_chance:
        assert "the loot of Crate happens to leave out Key" in found["soft-lock", "Item"].problem
        assert findings(rooms.key("Key", 0)) == {}
    assert_it_is_played_through(rooms)


def test_one_pick_of_two_keys_never_opens_both_gates():
    rooms = Rooms(0, 0, 0).gate("A", 1, "Red").gate("B", 2, "Blue").crate("Crate", 0, ["Red", "Blue"], 1, 1).item(2)
    assert list(findings(rooms)) == [("locked-away", "Item"), ("soft-lock", "B")]


def test_a_drop_before_the_key_that_is_needed_below_is_a_soft_lock():
    rooms = Rooms(0, *LOWER_FLOOR).key("Key", 0).gate("Gate", 5, "Key").item(5)
    found = findings(rooms)
    assert list(found) == [("soft-lock", "Item")]
    lost = found["soft-lock", "Item"]
    assert lost.problem.endswith("without Key.")
    assert lost.route[-1].drop
    simulation = played(read(rooms.document()), lost.steps)
    assert (bag_of(simulation).totals(), round(simulation.state.view.location[2])) == ({}, 161 - DEEP_CM)
    assert assert_it_is_played_through(rooms)[0] == "Key"


@pytest.mark.parametrize(("consumes", "expected"), [(False, []), (True, [("soft-lock", "Item")])])
def test_a_drop_is_safe_if_the_way_to_it_takes_the_key_and_keeps_it(consumes, expected):
    rooms = Rooms(0, 0, *LOWER_FLOOR).key("Key", 0).key("Key", 1).item(6)
    assert list(findings(rooms.gate("Upper", 1, "Key", consumes=consumes).gate("Lower", 6, "Key"))) == expected


def test_a_drop_that_only_leaves_things_behind_is_no_finding():
    rooms = Rooms(0, *LOWER_FLOOR).cell("Cell", 0, "Key", consumes=True).key("Key", 0).item(5)
    assert findings(rooms) == {}
    assert reach_json(reach(rooms))["oneWay"]
    assert not reach_json(reach(rooms, "CellPrize"))["oneWay"]


def with_a_gate_to_the_way_back(rooms):
    """Adds stairs from the far end of the lower floor to a gallery, which leads back to the first room past a gate."""
    end = rooms.x(len(rooms.floors))
    stairs = [block((end - 600, end - 40 * step), (100, 200), (-DEEP_CM, 30 * step - DEEP_CM)) for step in range(1, 11)]
    gallery = [block((600, end - 600), (100, 200), (-20, 0)), block((600, end - 400), (90, 100), (-20, 500))]
    rooms.actors.append(solid("Stairs", *stairs, *gallery))
    return rooms.lock("Back", [1500, 150, 100], 0, "Key")


def test_a_drop_before_the_key_of_the_way_back_loses_what_is_above():
    rooms = with_a_gate_to_the_way_back(Rooms(0, *LOWER_FLOOR).key("Key", 0).item(0).item(3, "Low"))
    assert list(findings(rooms)) == [("soft-lock", "Key"), ("soft-lock", "Item")]
    assert not reach(rooms, "Low").is_one_way


def test_a_drop_past_the_ledge_with_the_key_is_a_soft_lock():
    rooms = Rooms(0, *[-2 * DEEP_CM] * 5).gate("Gate", 5, "Key").item(5)
    rooms.actors.append(solid("Ledge", block((600, 800), (100, 200), (-2 * DEEP_CM, -DEEP_CM))))
    rooms.actors.append({"id": "Key", "definition": "Key", "location": [700, 170, 3 - DEEP_CM]})
    found = findings(rooms)
    assert list(found) == [("soft-lock", "Item")]
    assert round(found["soft-lock", "Item"].route[-1].feet[2]) == -2 * DEEP_CM
    assert round(max(leg.feet[2] for leg in found["soft-lock", "Item"].route[-2:])) == 0


def test_a_drop_that_is_a_trap_is_reported_only_as_that():
    assert list(findings(Rooms(0, -DEEP_CM, -DEEP_CM).key("Key", 0).gate("Gate", 2, "Key").item(2))) == [
        ("trap", "Floor")
    ]


def test_a_speaker_who_takes_the_key_or_gives_one_of_two_is_a_choice():
    beggar = tree("DLG_Beg", ask={"options": [option("Key", "thanks")]}, thanks={"actions": ["inventory.consume:Key"]})
    rooms = Rooms(0, 0).gate("Gate", 1, "Key").key("Key", 0).speaker("Beggar", 0, beggar).item(1)
    assert findings(rooms)["soft-lock", "Item"].cause == "the player gives up Key to Beggar"

    gifts = {name: {"actions": [f"inventory.give:{name}", "dialogue.set_tree:DLG_Bye"]} for name in ("Junk", "Key")}
    offer = tree("DLG_Offer", ask={"options": [{"text": name, "next": name} for name in gifts]}, **gifts)
    rooms = Rooms(0, 0).gate("Gate", 1, "Key").speaker("Guard", 0, offer, tree("DLG_Bye", bye={})).item(1)
    found = findings(rooms.define(key_definition("Junk")))
    assert found["soft-lock", "Item"].cause == "the player talks to Guard and takes option 1"
    assert_it_is_played_through(rooms)


@pytest.mark.parametrize(("coins", "expected"), [(3, [("locked-away", "Item")]), (4, [])])
def test_a_trade_can_be_made_again_while_the_coins_last(coins, expected):
    sale = {"actions": ["inventory.consume:Coin:2", "inventory.give:Key"]}
    rooms = Rooms(0, 0, 0).gate("A", 1, "Key", consumes=True).gate("B", 2, "Key", consumes=True).item(2)
    rooms.speaker("Smith", 0, tree("DLG_Sell", ask={"options": [option("Coin", "sale", 2)]}, sale=sale))
    for _ in range(coins):
        rooms.key("Coin", 0)
    assert list(findings(rooms)) == expected
    if not expected:
        assert assert_it_is_played_through(rooms).count("Smith") == 2


def test_a_gate_that_its_dialogue_opens_is_not_pressed_shut_again():
    rooms = Rooms(0, 0).key("Key", 0).gate("Gate", 1, "Key", actions=["motion.open"]).item(1)
    assert assert_it_is_played_through(rooms) == ["Key", "Gate"]


def test_a_pit_is_a_trap_and_the_way_to_what_lies_in_it_is_one_way():
    found = findings(pit())
    assert list(found) == [("trap", "Bottom")]
    trap = found["trap", "Bottom"]
    assert trap.problem.startswith("The player can drop 200 cm onto 2")
    assert (trap.severity, bool(trap.route[-1].drop), round(trap.route[-1].feet[2])) == ("warning", True, -200)
    simulation = Simulation(read(pit()))
    assert not decide(simulation.resolver, trap.view, simulation.scene.settings).trace.pose_fault
    assert math.dist(trap.view.location[:2], trap.route[-2].feet[:2]) < 25

    answer = reach(pit())
    assert reach_json(answer)["oneWay"]
    assert "one way" in reach_sentence(answer)
    assert "simply" not in reach_sentence(answer)


@pytest.mark.parametrize("document", [pit(depth=80), pit(starts=[[300, -100, -100]])])
def test_a_pit_that_is_jumped_out_of_or_holds_a_start_is_no_trap(document):
    assert findings(document) == {}
    assert not reach_json(reach(document))["oneWay"]


def test_what_may_move_in_a_trap_is_named_as_a_possible_way_out():
    document = pit()
    document["actors"].append(solid("Lift", block((100, 200), (-300, -200), (-200, -190))) | {"movable": True})
    document["actors"].append(solid("Crate", block((-400, -350), (200, 250), (0, 50))) | {"movable": True})
    remark = "There may be a way out by Lift, since Lift is saved as Movable."
    assert findings(document)["trap", "Bottom"].problem.endswith(remark)
    assert reach_sentence(reach(document)).endswith(remark)


def test_a_key_in_a_drawer_is_taken_with_the_drawer_open():
    rooms = Rooms(0, 0).gate("Gate", 1, "Key").item(1)
    drawer = chest()["actors"][2] | {"location": [300, 130, 0]}
    rooms.actors += [drawer, {"id": "Key", "definition": "Key", "attachTo": "Chest/tray", "location": [0, 0, 44]}]
    assert assert_it_is_played_through(rooms)[:2] == ["Chest", "Key"]


def test_a_fall_with_no_landing_is_no_trap():
    document = pit()
    document["actors"][-2:] = [item(-300, 0, 5)]
    assert findings(document) == {}


@pytest.mark.parametrize(("rooms", "expected"), [(4, [("trap", "Floor")]), (5, [])])
def test_a_trap_is_under_a_hundred_square_metres_however_far_it_is_from_a_target(rooms, expected):
    assert list(findings(Rooms(0, 0, 0, 0, *[-DEEP_CM] * rooms).item(0))) == expected


def test_a_part_of_the_level_has_only_the_traps_that_hold_its_targets():
    rooms = Rooms(0, -DEEP_CM).item(0).item(1, "Low")
    assert list(findings(rooms, scope=Scope(["Item"]))) == []
    assert list(findings(rooms, scope=Scope(["Low"]))) == [("trap", "Floor")]


@pytest.mark.parametrize("rooms", [chain_of_locks(10), row_of_cells(10, keys=10)])
def test_ten_locks_with_ten_keys_take_one_state(rooms, monkeypatch):
    monkeypatch.setattr(playthroughs, "MOST_STATES", 1)
    assert findings(rooms) == {}


def test_of_ten_locks_with_nine_keys_any_one_can_be_lost():
    routes = routes_of(row_of_cells(10, keys=9))
    prizes = [target_for(routes.world, Name(f"Cell{index}Prize")) for index in range(10)]
    routes.approach(prizes)
    assert not routes.access.is_past_the_limit
    lost = [target.name for loss in losses(routes, prizes, trapped=0) for target in loss.targets]
    assert sorted(lost) == [prize.name for prize in prizes]


def test_past_the_limit_on_states_the_answer_is_an_error(monkeypatch):
    monkeypatch.setattr(playthroughs, "MOST_STATES", 2)
    found = findings(row_of_cells(3, keys=2))
    assert found
    assert {(code, each.severity, each.is_past_the_limit) for (code, _), each in found.items()} == {
        ("undecided", "error", True)
    }
    assert reach_json(reach(row_of_cells(3, keys=2), "Cell2Prize"))["undecided"]


def test_a_search_that_got_every_target_before_it_gave_up_is_no_pass(monkeypatch):
    monkeypatch.setattr(playthroughs, "MOST_STATES", 4)
    found = findings(row_of_cells(3, keys=2))
    assert [each.severity for each in found.values()] == ["error"]
    assert "played through is not known" in found["undecided", "Cell0"].problem
