"""Where the game's source settles what a definition does, or that the game refuses it."""

import json

import pytest

from aimscope.api import open_scene
from builders import capability, read, scene, scenery, target

BOX = {"SM_X": {"collision": [{"box": [20, 20, 20]}]}}
MESHES = [{"id": "body", "asset": "/Game/SM_X"}]
PLACED = {"id": "Door", "definition": "Door", "location": [100, 0, 0]}
CHECKS = [{"name": "focus", "steps": [{"view": {}}, {"expect": {"focus": "Door"}}]}]
TYPO = [capability("Hinged", OpenAngel=90)]


def door(*capabilities, **keys):
    """Returns the definition of a door with those capabilities."""
    return {"id": "Door", "meshes": MESHES, "capabilities": list(capabilities), **keys}


def plays(write_scene, document, *steps):
    """Returns whether the steps play in a scene without a failure."""
    return open_scene(write_scene(document)).play(list(steps)) == []


WITH_AN_ERROR = {
    "a file": scene(PLACED, definitions="content"),
    "an inline definition": scene(PLACED, definitions=[door(*TYPO)]),
    "a value": scene(PLACED, definitions=[door(capability("Hinged", OpenAngle="wide"))]),
    "a section's field": scene(PLACED, definitions=[door(capability("Pickup", Weight=1), item={})]),
    "a section": scene(PLACED, definitions=[door(capability("Pickup"), item={"PickupTime": 1})]),
    "an actor": scene(target("Door", [100, 0, 0], capabilities=TYPO)),
    "a class": scene(scenery("Door", [100, 0, 0]) | {"class": "BP_C"}, classes={"BP": {"capabilities": TYPO}}),
}


@pytest.mark.parametrize("place", WITH_AN_ERROR)
def test_an_error_in_a_capability_fails_every_check(aimscope, write_scene, tmp_path, place):
    write_scene(door(*TYPO), "content/door.json")
    path = write_scene(WITH_AN_ERROR[place] | {"assets": BOX, "checks": CHECKS})
    status, out, errors = aimscope("check", path, "--junit", tmp_path / "junit.xml")
    assert (status, out.splitlines()[-1]) == (1, "0 passed, 1 failed")
    assert place == "a section" or "does not spawn the actor" in errors
    assert 'errors="1"' in (tmp_path / "junit.xml").read_text("utf-8")


def test_it_fails_the_audit_too_but_not_a_scene_that_does_not_use_it(aimscope, write_scene):
    write_scene(door(*TYPO), "content/door.json")
    status, out, errors = aimscope("audit", write_scene(WITH_AN_ERROR["a file"] | {"assets": BOX}), "--json")
    assert (status, json.loads(out), "does not spawn the actor" in errors) == (1, [], True)
    unused = scene(target("Door", [100, 0, 0]), definitions="content", checks=CHECKS)
    assert aimscope("check", write_scene(unused))[::2] == (0, "")


def test_so_does_an_error_in_a_definition_that_a_level_places(aimscope, project):
    project.definition(door(*TYPO, meshes=[{"id": "body", "asset": project.cube}]))
    level = project.map("Flat")
    level.definition("Door", "Door", (100, 0, 0))
    project.save()
    path = project.root / "a.scene.json"
    path.write_text(json.dumps(scene(level=str(level.file), checks=CHECKS)))
    status, out, errors = aimscope("check", path)
    assert (status, out.splitlines()[-1], "Door.json" in errors) == (1, "0 passed, 1 failed", True)


def test_what_the_game_would_refuse_keeps_its_effect_and_passes(aimscope, write_scene):
    meshes = [MESHES[0] | {"transform": {"location": [0, 300, 0]}}]
    content = door(capability("LootContainer", InteractionLabel="Rummage"), meshes=meshes, storage={})
    write_scene(content, "content/door.json")
    checks = [{"steps": [{"view": {}}, {"expect": {"prompt": "[Hold E] Rummage"}}]}]
    path = write_scene(scene(PLACED | {"location": [100, -300, 0]}, definitions="content", assets=BOX, checks=checks))
    status, _, errors = aimscope("check", path)
    assert (status, errors.count("refuse")) == (0, 2)


@pytest.mark.parametrize(("grid", "taken"), [("3,3", {}), ("4,1", {}), ("4,2", {"Can": 1, "Plank": 1})])
def test_a_container_is_emptied_if_a_stack_finds_no_room(write_scene, grid, taken):
    storage = {"gridSize": grid, "seedEntries": [{"objectId": "Can"}, {"objectId": "Plank"}]}
    items = [{"id": "Can", "item": {}}, {"id": "Plank", "item": {"gridSize": "1,4"}}]
    document = scene(PLACED, definitions=[door(capability("LootContainer"), storage=storage), *items], assets=BOX)
    steps = [{"press": True}, {"wait": 1.2}, {"take": "Can"}, {"take": "Plank"}]
    assert plays(write_scene, document, *steps, {"expect": {"container": "Door", "inventory": taken}})


def giving(condition=None):
    """Returns a coin, and a dialogue that gives one coin and then a second if the condition holds."""
    option = {"next": "b", "condition": condition}
    nodes = {"a": {"actions": ["inventory.give:Coin"], "options": [option]}, "b": {"actions": ["inventory.give:Coin"]}}
    return [{"id": "Talk", "startNode": "a", "nodes": nodes}, {"id": "Coin", "item": {}}]


@pytest.mark.parametrize(
    ("own", "dialogue", "watcher", "starts"),
    [
        ({}, None, None, True),
        ({"AutoStartFromWatchEvents": False}, None, None, False),
        ({"AutoStartWatchEventName": "door.opened"}, None, None, False),
        ({"bAutoStartFromWatchEvents": False}, {}, {}, True),
        (None, {"AutoStartFromWatchEvents": False}, {}, False),
        (None, {"AutoStartWatchEventName": "lock.access_denied"}, {"RequiredEventName": "lock.access_denied"}, True),
        (None, {}, {"RequiredEventName": "door.opened"}, False),
        (None, {}, {"RequiredEventTag": "Key.Shed"}, True),
        (None, {}, {"RequiredEventTag": "Key.Barn"}, False),
    ],
)
def test_what_starts_a_dialogue_at_a_lock(write_scene, own, dialogue, watcher, starts):
    def talk(properties):
        return [] if properties is None else [capability("Dialogue", "actor", DialogueTreeAsset="Talk", **properties)]

    locked = door(capability("Lockable", LockTag="Key.Shed"), *talk(own), actorTags=["Shed"])
    watching = [*talk(dialogue), capability("ActorWatcher", "actor", WatchedActorTag="Shed", **watcher or {})]
    document = scene(PLACED, target("Man", [-100, 0, 0], capabilities=watching), definitions=[locked, *giving()])
    expected = {"expect": {"inventory": {"Coin": 1} if starts else {}}}
    assert plays(write_scene, document | {"assets": BOX}, {"press": True}, expected)


@pytest.mark.parametrize(
    ("condition", "coins"),
    [
        ({"id": "State.Hurt", "exact": False}, 2),
        ({"id": "State.Hurt"}, 1),
        ({"id": "State.Hu", "exact": False}, 1),
        ({"id": "state.hurt.leg"}, 2),
    ],
)
def test_a_tag_below_the_one_asked_for_counts_unless_it_must_be_exact(write_scene, condition, coins):
    medic = target("Medic", [100, 0, 0], capabilities=[capability("Dialogue", "actor", DialogueTreeAsset="Talk")])
    document = scene(medic, definitions=giving({"type": "tag", **condition}))
    document["player"] = document["player"] | {"tags": ["State.Hurt.Leg"]}
    assert plays(write_scene, document, {"press": True}, {"choose": 1}, {"expect": {"inventory": {"Coin": coins}}})


@pytest.mark.parametrize(("keys", "scale"), [({"scale": 0.5}, 0.5), ({"scale": 1}, 1), ({}, 0.25)])
def test_a_placed_actors_scale_replaces_its_definitions(keys, scale):
    assert (
        read(scene(PLACED | keys, definitions=[door(actorScale=0.25)], assets=BOX)).actors[0].local.scale
        == (scale,) * 3
    )


def test_a_ragdoll_blocks_sight(write_scene):
    document = scene(scenery("Body", [50, 0, 0], profile="Ragdoll"), target("Key", [100, 0, 0]))
    assert plays(write_scene, document, {"view": {}}, {"expect": {"verdicts": {"Key": "los-rejected"}}})


def test_an_actor_scale_of_zero_is_a_warning(aimscope, write_scene):
    assert "zero-scale" in aimscope("lint", write_scene({"id": "Flat", "actorScale": 0, "meshes": []}, "Flat.json"))[1]
