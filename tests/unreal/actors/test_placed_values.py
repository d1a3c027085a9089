"""The game runs on the capability components that an actor was saved with, and reads its definition for the rest."""

import json

import pytest

from aimscope.api import open_scene
from aimscope.editing.opening import load_scene
from aimscope.game.gameplay.motion import end_poses
from aimscope.geometry.transforms import compose
from aimscope.unreal.t3d.importer import import_text
from builders import corners, gap_codes, opened
from writer.assets import placed
from writer.package import Name, Soft, vector
from writer.project import root_of

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:" + "0" * 64 + "\nsize 4242\n"
LOCK = "/Script/ProjectObjectCapabilities.LockableComponent"
CONTAINER = "/Script/ProjectObjectCapabilities.LootContainerCapabilityComponent"
ROTATOR = "/Script/ProjectMotionSystem.SpringRotatorComponent"
SLIDER = "/Script/ProjectMotionSystem.SpringSliderComponent"
CELLAR_KEY = {"TagName": Name("Item.Key.Cellar")}
AHEAD = {"view": {"location": [0, 0, 0], "rotation": [0, 0, 0]}}
PROFILE_FILE = "Plugins/Things/Data/LootProfiles/Snacks.json"


@pytest.fixture
def level(project):
    return project.map("Flat")


def define(project, name, *capabilities, **sections):
    listed = [{"type": kind, "scope": [scope], "properties": values} for kind, scope, values in capabilities]
    meshes = [{"id": "body", "asset": project.cube}]
    project.definition({"id": name, "meshes": meshes, "capabilities": listed, "sections": sections})


def component(actor, kind):
    return next(made for made in actor.package.objects if made.outer is actor and made.kind.endswith(kind))


def actor_of(level, name):
    level.project.save()
    return load_scene(level.file).roster[name]


def values(actor, *keys):
    merged = {key: value for capability in actor.capabilities for key, value in capability.properties.items()}
    return [merged.get(key, "absent") for key in keys]


def play(level, *steps):
    level.project.save()
    return open_scene(level.file).play([AHEAD, *steps])


@pytest.fixture
def door(project, level):
    define(project, "Door", ("Hinged", "body", {"OpenAngle": "45"}), ("Lockable", "body", {}))
    door = level.definition("Door", "Door", (100, 0, 0))
    door.hinge = component(door, "SpringRotatorComponent")
    door.lock = door.add("Lock", LOCK, InteractTargetMesh=door.components["body"])
    return door


def test_placed_values_win(level, door):
    door.hinge.properties["OpenAngle"] = -90.0
    door.lock.properties["LockTag"] = CELLAR_KEY
    found = actor_of(level, "Door")
    assert (values(found, "OpenAngle", "LockTag"), len(found.capabilities)) == ([-90, "Item.Key.Cellar"], 2)
    assert (play(level, {"expect": {"prompt": "[E] Unlock"}}), found.gaps) == ([], ())


def test_a_changed_definition_overwrites_only_what_it_sets(project, level, door):
    door.hinge.properties["OpenAngle"] = -90.0
    door.lock.properties["LockTag"] = CELLAR_KEY
    define(project, "Door", ("Hinged", "body", {"OpenAngle": "60"}), ("Lockable", "body", {}))
    found = actor_of(level, "Door")
    assert values(found, "OpenAngle", "LockTag") == [60, "Item.Key.Cellar"]
    assert [gap.code for gap in found.gaps] == ["stale-placement"]


def test_with_the_games_whole_stamp_what_is_not_saved_is_not_there(level, door):
    assert values(actor_of(level, "Door"), "OpenAngle") == [45]
    door.properties["AppliedStructureHash"] = "0" * 32
    door.package.objects.remove(door.lock)
    assert values(actor_of(level, "Door"), "OpenAngle", "LockTag") == [90, "absent"]


def test_a_lock_that_was_added_to_the_placement_holds(project, level):
    define(project, "Door", ("Hinged", "body", {}))
    door = level.definition("Door", "Door", (100, 0, 0))
    door.add("Lock", LOCK, InteractTargetMesh=door.components["body"], LockTag=CELLAR_KEY)
    assert play(level, {"expect": {"prompt": "[E] Unlock"}}) == []


def test_a_tag_of_none_is_no_lock(level, door):
    door.lock.properties["LockTag"] = {"TagName": Name("None")}
    assert values(actor_of(level, "Door"), "LockTag") == [""]


def test_a_watcher_and_a_dialogue_have_their_placed_values(level, door):
    door.add("Watch", "/Script/P.ActorWatcherComponent", WatchedActorTag=Name("Gate"), RequiredEventTag=CELLAR_KEY)
    door.add("Talk", "/Script/P.ProjectDialogueComponent", bAutoStartFromWatchEvents=False, InteractPriority=7)
    keys = ("WatchedActorTag", "RequiredEventTag", "AutoStartFromWatchEvents", "InteractPriority")
    assert values(actor_of(level, "Door"), *keys) == ["Gate", "Item.Key.Cellar", "False", 7]


@pytest.mark.parametrize(
    ("kind", "properties"),
    [
        ("/Script/P.ActorWatcherComponent", {"WatchedActorNameContains": "Gate"}),
        ("/Script/P.PickupCapabilityComponent", {"InitialQuantity": -3}),
    ],
)
def test_a_placed_value_that_cannot_be_followed_is_a_gap(level, door, kind, properties):
    door.add("Extra", kind, **properties)
    [gap] = actor_of(level, "Door").gaps
    assert (gap.code, next(iter(properties)) in gap.message) == ("placed-value", True)


def test_a_placed_value_that_cannot_be_read_is_damage(level, door):
    door.hinge.properties["OpenAngle"] = vector(1, 2, 3)
    level.project.save()
    assert [(gap.code, gap.unread) for gap in load_scene(level.file).level.gaps] == [("damaged-file", level.path)]


def test_a_component_is_enough_without_a_definition(project, level):
    leaf = level.mesh("Leaf", project.cube, (100, 0, 0))
    leaf.add("Turn", ROTATOR, OpenAngle=-80.0)
    found = actor_of(level, "Leaf")
    assert (values(found, "OpenAngle"), found.gaps) == ([-80], ())
    assert play(level, {"press": True}, {"expect": {"executed": ["Leaf/StaticMeshComponent0:Hinged"]}}) == []


def test_a_blueprint_of_a_capability_is_that_capability(project, level):
    lock = project.blueprint("BPC_CellarLock", LOCK, LockTag=CELLAR_KEY)
    level.mesh("Hatch", project.cube, (100, 0, 0)).add("Lock", lock.path)
    assert play(level, {"expect": {"prompt": "[E] Unlock"}}) == []


def test_a_component_that_offers_nothing_does_not_hide_a_classes_capability(project, level):
    level.mesh("Radio", project.cube).add("Sound", "/Script/P.AudioCapabilityComponent")
    project.settings(classes={"StaticMeshActor": {"interactable": True}})
    assert opened(level)["Radio"]["interactable"]


@pytest.mark.parametrize(("name", "kind"), [("HingedOpenable", "Hinged"), ("SlidingOpenable", "Sliding")])
def test_the_games_openables_have_what_their_constructors_give(level, name, kind):
    level.rooted("Hatch", f"/Script/ProjectObject.{name}", "Mesh", "StaticMeshComponent", (100, 0, 0))
    found = opened(level)["Hatch"]
    assert (corners(found), found["gaps"]) == ([50, -50, -50, 150, 50, 50], [])
    assert [capability.type.name for capability in actor_of(level, "Hatch").capabilities] == ["Lockable", kind]


@pytest.mark.parametrize(
    ("properties", "end"),
    [({}, (100, 100, 0)), ({"ClosedPosition": vector(100, 0, 0), "OpenPosition": vector(130, 0, 0)}, (130, 0, 0))],
)
def test_a_root_slides_in_the_levels_space(project, level, properties, end):
    level.mesh("Panel", project.cube, (100, 0, 0), (0, 90, 0), (2, 2, 2)).add("Slide", SLIDER, **properties)
    found = actor_of(level, "Panel")
    shut, open_ = (compose(found.local, pose).location for pose in end_poses(found)[0])
    assert (shut, open_) == (pytest.approx((100, 0, 0), abs=1e-6), pytest.approx(end, abs=1e-6))


def test_the_games_character_has_its_own_capsule(level):
    man = level.rooted("Man", "/Script/ProjectCharacter.DefinitionCharacter", "CollisionCylinder", "CapsuleComponent")
    found = opened(level)["Man"]
    [capsule] = found["primitives"]
    assert (corners(found), found["gaps"]) == ([-23, -23, -88, 23, 23, 88], [])
    assert (capsule["objectType"], capsule["blocksVisibility"]) == ("Pawn", True)
    root_of(man).properties |= {"CapsuleRadius": 30.0, **placed((0, 0, 0))}
    assert corners(opened(level)["Man"])[0] == -30


def loot(name, quantity):
    stamp = {"PrimaryAssetType": {"Name": Name("ObjectDefinition")}, "PrimaryAssetName": Name(name)}
    return {"ObjectId": stamp, "Quantity": quantity}


@pytest.fixture
def crate(project, level):
    for name in ("Bread", "Key"):
        define(project, name, ("Pickup", "actor", {}), item={"maxStack": 9})
    define(project, "Crate", ("LootContainer", "actor", {}), storage={"lootProfileId": "Snacks"})
    project.texts["Plugins/Things/Things.uplugin"] = "{}"
    project.texts[PROFILE_FILE] = json.dumps({"profileId": "Snacks", "entries": [{"objectId": "Bread"}]})
    return level.definition("Crate", "Crate", (100, 0, 0))


def take_all(level, inventory):
    takes = [{"take": name} for name in ("Bread", "Key")]
    return play(level, {"press": True}, {"wait": 1.5}, {"release": True}, *takes, {"expect": {"inventory": inventory}})


def unread(level, name):
    return [(gap.code, gap.unread) for gap in actor_of(level, name).gaps]


def test_a_loot_profile_is_found_in_a_plugins_data(level, crate):
    assert (take_all(level, {"Bread": 1}), unread(level, "Crate")) == ([], [])


def test_the_loot_that_was_rolled_at_placement_wins_and_needs_no_profile(project, level, crate):
    crate.add("Loot", CONTAINER, InstanceLoot=[loot("Key", 2), loot("None", 1)])
    del project.texts[PROFILE_FILE]
    assert (take_all(level, {"Key": 2, "Bread": 0}), unread(level, "Crate")) == ([], [])


def test_a_container_that_the_game_saved_with_no_loot_is_empty(level, crate):
    crate.add("Loot", CONTAINER)
    crate.properties["AppliedStructureHash"] = "0" * 32
    assert take_all(level, {"Bread": 0}) == []


def test_copied_text_keeps_its_loot():
    text = f"""Begin Actor Class=/Script/Engine.Actor Name=Sack
 Begin Object Class=/Script/Engine.BoxComponent Name="Box"
 End Object
 Begin Object Class={CONTAINER} Name="Loot"
  InstanceLoot(0)=(ObjectId=(PrimaryAssetType=(Name="ObjectDefinition"),PrimaryAssetName="Key"),Quantity=2)
  InstanceLoot(1)=(ObjectId="ObjectDefinition:Bread")
 End Object
 RootComponent="Box"
End Actor"""
    [capability] = import_text(text, "pasted").actors[0]["capabilities"]
    listed = [{"objectId": "Key", "quantity": 2}, {"objectId": "Bread", "quantity": 1}]
    assert capability["properties"] == {"InstanceLoot": listed}


DAMAGE = [
    ("lfs-pointer", lambda _: POINTER),
    ("damaged-file", lambda text: text[: len(text) // 2]),
    ("damaged-file", lambda _: ""),
    ("damaged-file", lambda _: "{}"),
    ("damaged-file", lambda _: "\0\1\2" * 9),
    ("missing-file", None),
]


@pytest.mark.parametrize(("code", "damage"), DAMAGE)
@pytest.mark.parametrize("file", ["Content/Objects/Crate.json", "Content/Objects/Bread.json", PROFILE_FILE])
def test_what_a_placement_leads_to_is_needed(project, level, crate, file, code, damage):
    text = project.texts.pop(file)
    if damage:
        project.texts[file] = damage(text)
    [(cause, named)] = unread(level, "Crate")
    assert (cause, file.rpartition("/")[2].removesuffix(".json") in named) == (code, True)


@pytest.mark.parametrize("damage", [damage for _, damage in DAMAGE if damage])
def test_damage_to_a_definition_that_is_not_needed_changes_nothing(project, level, crate, damage):
    project.texts["Content/Objects/Key.json"] = damage(project.texts["Content/Objects/Key.json"])
    assert unread(level, "Crate") == []


def test_a_definition_that_cannot_be_placed_is_damaged(project, level, crate):
    project.texts["Content/Objects/Crate.json"] = '{"id": "Crate", "meshes": 5}'
    assert unread(level, "Crate") == [("damaged-file", "Content/Objects/Crate.json")]


def test_a_dialogue_and_the_next_one_are_needed(project, level):
    level.mesh("Radio", project.cube).add(
        "Talk", "/Script/P.ProjectDialogueComponent", DialogueTreeAsset=Soft("/Game/DLG_Hello.DLG_Hello")
    )
    assert gap_codes(opened(level)["Radio"]) == ["missing-file"]
    line = {"text": "Hello.", "actions": ["dialogue.set_tree:DLG_Later"], "next": "$end"}
    project.texts["Content/Hello.json"] = json.dumps({"id": "DLG_Hello", "startNode": "a", "nodes": {"a": line}})
    project.texts["Content/DLG_Later.json"] = POINTER
    assert unread(level, "Radio") == [("lfs-pointer", "Content/DLG_Later.json")]
