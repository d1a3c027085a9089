"""Where a key may come from."""

import pytest

from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.routes.reach_map import reach_of
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.targets import target_for
from aimscope.scene.actors import Name
from builders import capability, read, target
from halls import chest, locked

BOX = {
    "id": "Box",
    "meshes": [{"id": "body", "asset": "SM_Key"}],
    "capabilities": [{"type": "LootContainer", "scope": ["actor"]}],
    "sections": {"storage": {"lootProfileId": "Maybe"}},
}
MAYBE = {"profileId": "Maybe", "pickCountMin": 0, "pickCountMax": 1, "entries": [{"objectId": "Key"}]}
GIFT = {"id": "DLG_Gift", "startNode": "a", "nodes": {"a": {"actions": ["inventory.give:Key"]}}}


def needs(*actors, more=(), **player):
    document = locked(None)
    document |= {"actors": [*document["actors"], *actors], "player": document["player"] | player}
    scene = read(document | {"definitions": [*document["definitions"], BOX, MAYBE, GIFT, *more]})
    world = Simulation(scene).world
    reach = reach_of(Routes(world, scene.settings), target_for(world, Name("Item")))
    return reach.needs if reach.views else None


@pytest.mark.parametrize(("x", "expected"), [(-300, ["open:Gate/leaf"]), (300, None)])
def test_a_key_counts_from_a_loot_profile_or_a_dialogue_only_on_this_side(x, expected):
    assert needs({"id": "Box", "definition": "Box", "location": [x, 200, 3]}) == expected
    giver = target("Guard", [x, 200, 100], capabilities=[capability("Dialogue", "actor", DialogueTreeAsset="DLG_Gift")])
    assert needs(giver) == expected


@pytest.mark.parametrize(("loot", "expected"), [([{"objectId": "Key"}], ["open:Gate/leaf"]), ([], None)])
@pytest.mark.parametrize("storage", [BOX["sections"]["storage"], {}])
def test_the_loot_that_a_container_was_placed_with_decides_whether_it_has_the_key(storage, loot, expected):
    container = BOX["capabilities"][0] | {"properties": {"InstanceLoot": loot}}
    sack = BOX | {"id": "Sack", "capabilities": [container], "sections": {"storage": storage}}
    assert needs({"id": "Sack", "definition": "Sack", "location": [-300, 200, 3]}, more=[sack]) == expected


def test_a_key_in_a_locked_container_is_not_got():
    lock = {"type": "Lockable", "scope": ["body"], "properties": {"LockTag": "Box"}}
    safe = BOX | {"id": "Safe", "capabilities": [*BOX["capabilities"], lock]}
    assert needs({"id": "Safe", "definition": "Safe", "location": [-300, 200, 3]}, more=[safe]) is None


@pytest.mark.parametrize(("grid", "expected"), [("2,1", ["open:Gate/leaf"]), ("1,1", None)])
def test_a_key_in_a_container_that_the_game_empties_is_not_got(grid, expected):
    tin = BOX | {"id": "Tin", "sections": {"storage": {"gridSize": grid, "seedEntries": [{"objectId": "Key"}] * 2}}}
    assert needs({"id": "Tin", "definition": "Tin", "location": [-300, 200, 3]}, more=[tin]) == expected


def test_a_key_in_the_pocket_needs_nothing_more_and_one_in_a_drawer_needs_that_opened():
    assert needs(inventory={"Key": 1}) == ["open:Gate/leaf"]
    drawer = chest()["actors"][2] | {"location": [-200, 200, 0]}
    key = {"id": "Key", "definition": "Key", "attachTo": "Chest/tray", "location": [0, 0, 44]}
    assert needs(drawer, key) == ["open:Gate/leaf", "open:Chest/tray"]
