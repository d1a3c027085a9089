import json

import pytest

from aimscope.editing.opening import load_scene
from aimscope.files.nodes import Node
from aimscope.game.gameplay.simulation import Simulation
from aimscope.scene.definitions.assembly import implications, start_order
from aimscope.scene.definitions.objects import read_definition
from builders import ROOT, capability, scene, target

SAMPLES = ROOT.parent / "shared" / "samples" / "definitions"
BODY, LID = {"id": "body", "asset": "/Game/SM_Body"}, {"id": "lid", "asset": "/Game/SM_Lid"}
NEIGHBOURS = {
    "nut.json": {
        "id": "Nut",
        "item": {"weight": 2, "volume": 3, "maxStack": 2, "gridSize": "1,2", "tags": "Item.Type.Consumable.Nut"},
    },
    "junk.json": {"profileId": "Junk", "entries": [{"objectId": "ObjectDefinition:nut"}]},
    "talk.json": {"id": "Talk", "startNode": "a", "nodes": {"a": {"text": "Hi"}}},
    "sound.json": {"id": "Sound", "tracks": [], "Anything": 1},
}


def thing(*capabilities, **keys):
    return {"$schema": "a", "id": "Thing", "meshes": [BODY, LID], "capabilities": list(capabilities), **keys}


def holding(quantity=1, item="Nut", **limits):
    return thing(storage={"seedEntries": [{"objectId": f"ObjectDefinition:{item}", "quantity": quantity}], **limits})


def sliding(**properties):
    return thing({"type": "Sliding", "scope": ["body"], "properties": properties})


def moved(**transform):
    return thing(meshes=[BODY | {"transform": transform}])


def tree(**node):
    return {"id": "Thing", "startNode": "a", "nodes": {"a": node}}


ASSEMBLY = capability("SkeletalAssembly", "actor")
FAULTS_AND_NEAR_MISSES = [
    (
        "layer-contract",
        "error",
        thing(capability("Pickup", Weight=1), item={}),
        thing(capability("Pickup"), item={"weight": 1}),
    ),
    ("layer-contract", "error", thing(capability("Pickup", Effects=1), item={}), thing(capability("Audio", Effects=1))),
    (
        "layer-contract",
        "error",
        thing(capability("LootContainer", GridSize="1,1"), storage={}),
        thing(storage={"gridSize": "1,1"}),
    ),
    ("layer-contract", "error", thing(item={"PickupTime": 1}), thing(capability("Pickup", PickupTime=1), item={})),
    (
        "layer-contract",
        "error",
        thing(storage={"bOneTimeUse": 1}),
        thing(capability("LootContainer", bOneTimeUse=1), storage={}),
    ),
    (
        "skeletal-assembly",
        "error",
        thing(meshes=[BODY | {"role": "Head"}]),
        thing(ASSEMBLY, meshes=[BODY | {"role": "Head"}]),
    ),
    (
        "skeletal-assembly",
        "error",
        thing(meshes=[BODY | {"visibility": "Hidden"}]),
        thing(meshes=[BODY | {"kind": "Groom"}]),
    ),
    ("unknown-capability", "error", thing(capability("Hinge")), thing(capability("hinged"))),
    ("unknown-capability", "error", thing(capability("Custom")), scene(target("A", [0, 0, 0]))),
    (
        "unknown-property",
        "error",
        thing(capability("Hinged", Angle=1)),
        thing(capability("Hinged", openangle=1, Damping=2)),
    ),
    ("bad-value", "error", thing(capability("Hinged", OpenAngle=0)), thing(capability("Hinged", OpenAngle=-0.5))),
    (
        "bad-value",
        "error",
        thing(capability("Sliding", SlideDirection="X=0 Y=0 Z=0")),
        thing(capability("Sliding", SlideDirection="X=0 Y=0 Z=0", OpenPosition="X=1 Y=0 Z=0")),
    ),
    ("bad-value", "error", thing(item={"weight": "0,5"}), thing(item={"weight": "0.5"})),
    ("bad-value", "error", tree(next="b"), tree(next="$end")),
    ("bad-scope", "error", thing(capability("Hinged", "door")), thing(capability("Hinged", "LID"))),
    ("bad-scope", "error", thing({"type": "Hinged", "scope": []}), thing({"type": "Hinged", "scope": ["actor"]})),
    ("duplicate-id", "error", thing(id="NUT"), thing(id="Talk")),
    ("duplicate-id", "error", thing(meshes=[BODY, BODY]), thing(meshes=[BODY, BODY | {"id": "other"}])),
    (
        "bad-parent",
        "warning",
        thing(meshes=[BODY | {"parent": "lid"}, LID]),
        thing(meshes=[LID, BODY | {"parent": "lid"}]),
    ),
    ("missing-reference", "warning", holding(item="Bolt"), holding(item="NUT")),
    (
        "missing-reference",
        "warning",
        holding(lootProfileId="Rubbish"),
        holding(lootProfileId="LootProfileDefinition:Junk"),
    ),
    (
        "missing-reference",
        "warning",
        thing(capability("Dialogue", DialogueTreeAsset="/A/B.B")),
        thing(capability("Dialogue", DialogueTreeAsset="/A/B.Talk")),
    ),
    ("missing-reference", "warning", tree(actions=["inventory.consume:Nu"]), tree(actions=["inventory.consume:Nu*"])),
    ("missing-reference", "warning", holding(item="Thing"), holding(item="Thing") | {"item": {}}),
    ("missing-section", "warning", thing(capability("Pickup")), thing(capability("Pickup"), sections={"Item": {}})),
    (
        "missing-section",
        "warning",
        thing(capability("LootContainer"), item={}),
        thing(capability("LootContainer"), storage={}),
    ),
    ("storage-overflow", "warning", holding(3, maxWeight=5.9), holding(3, maxWeight=6)),
    ("storage-overflow", "warning", holding(3, maxVolume=8), holding(3, maxVolume=0)),
    ("storage-overflow", "warning", holding(3, maxCells=3), holding(4, maxCells=4)),
    ("storage-overflow", "warning", holding(allowedTags=["Item.Ty"]), holding(allowedTags=["Item.Type"])),
    ("storage-overflow", "warning", holding(5, gridSize="2,2"), holding(4, gridSize="2,2")),
    ("storage-overflow", "warning", holding(gridSize="5,1", allowRotation=False), holding(gridSize="5,1")),
    (
        "storage-overflow",
        "warning",
        holding(7, gridSize={"x": 3, "y": 3}, allowRotation=False),
        holding(8, gridSize="3,3"),
    ),
    (
        "storage-overflow",
        "warning",
        holding(gridSize={"y": 1, "x": 2}, allowRotation=False),
        holding(gridSize="(Y=2,X=1)", allowRotation=False),
    ),
    ("storage-overflow", "warning", holding(100_000, gridSize="300,300"), holding(100_000, gridSize="1e9,1e9")),
    (
        "dropped-property",
        "warning",
        thing(capability("LootContainer", InteractionLabel="Rummage"), storage={}),
        thing(capability("LootContainer", SearchTimeSeconds=2), storage={}),
    ),
    (
        "unknown-property",
        "warning",
        thing(capability("ActorWatcher", WatchedActorTagg="A")),
        thing(capability("ActorWatcher", watchedactortag="A"), capability("Audio", Anything=1)),
    ),
    *(
        ("refused-spelling", "warning", sliding(**{name: refused}), sliding(**{name: "x=0, y=4, z=0"}))
        for name, refused in (("OpenPosition", "(0,4,0)"), ("SlideDirection", [0, 4, 0]), ("SliderAxisLocal", "X = 1"))
    ),
    ("refused-spelling", "warning", moved(location=[0, 0, 4]), moved(location="(X=0,Y=0,Z=4)")),
    ("refused-spelling", "warning", moved(location="X=0 Y=0 Z=4"), scene(definitions=[moved(location=[0, 0, 4])])),
    ("refused-spelling", "warning", moved(rotation="(Pitch=0,Yaw=9,Roll=0)"), moved(rotation="(P=0 Y=9 R=0)")),
    ("refused-spelling", "warning", moved(scale=2), moved(scale="(X=2 Y=2 Z=2)")),
    *(
        ("not-modelled", "warning", thing(capability(kind, **{name: value})), thing(capability(kind, **{name: plain})))
        for kind, name, value, plain in (
            ("Dialogue", "BypassCondition", "State.Hero", ""),
            ("Dialogue", "AutoStartWatchEventName", "door.opened", "Lock.Access_Denied"),
            ("Dialogue", "bAutoStartFromWatchEvents", "perhaps", "false"),
            ("ActorWatcher", "RequiredEventName", "door.opened", "None"),
            ("ActorWatcher", "RequiredEventTag", "Key.A", "None"),
            ("ActorWatcher", "WatchedActorNameContains", "Door", ""),
        )
    ),
    (
        "lock-bypassed",
        "warning",
        thing(capability("Lockable", "actor"), capability("Hinged")),
        thing(capability("Lockable"), capability("Hinged")),
    ),
    ("dropped-property", "warning", thing(capability("Sliding", Speed=9)), thing(capability("Sliding", Stiffness=9))),
    (
        "unknown-key",
        "warning",
        thing(meshes=[BODY | {"matrials": []}]),
        thing(meshes=[BODY | {"physics": {"matrials": []}}], quest={"any": 1}),
    ),
]


@pytest.mark.parametrize(
    ("code", "severity", "faulty", "near_miss"),
    FAULTS_AND_NEAR_MISSES,
    ids=[case[0] for case in FAULTS_AND_NEAR_MISSES],
)
def test_each_code_is_raised_and_its_near_miss_is_not(
    aimscope, write_scene, tmp_path, code, severity, faulty, near_miss
):
    for name, content in NEIGHBOURS.items():
        write_scene(content, name)
    path = write_scene(faulty, "thing.json")
    status, out, _ = aimscope("lint", tmp_path, "--json")
    [finding] = json.loads(out)
    assert (finding["code"], finding["severity"], finding["file"], status) == (
        code,
        severity,
        str(path),
        severity == "error",
    )
    assert finding["path"]
    assert finding["line"] > 1
    path.unlink()
    write_scene(near_miss, "near.scene.json" if "actors" in near_miss else "near.json")
    assert aimscope("lint", tmp_path, "--json")[:2] == (0, "[]\n")


def test_it_says_where_a_misplaced_field_belongs(aimscope, write_scene):
    _, out, _ = aimscope("lint", write_scene(thing(capability("LootContainer", GridSize="1,1"), storage={}), "a.json"))
    assert 'Move it to the "storage" section' in out


def test_a_scene_is_linted_with_its_checks_and_all_its_content(aimscope, write_scene):
    write_scene(thing(capability("Hinge")), "content/thing.json")
    path = write_scene(scene(definitions=["content"], checks=[{"steps": []}], nmae=""))
    status, out, _ = aimscope("lint", path, path.parent, "--json")
    assert (status, sorted(finding["code"] for finding in json.loads(out))) == (
        1,
        ["empty-check", "unknown-capability", "unknown-key"],
    )


def test_what_is_not_json_is_bad_input_by_name_and_a_finding_in_a_folder(aimscope, write_scene, tmp_path):
    assert (aimscope("lint", write_scene("{", "a.json"))[0], aimscope("lint", tmp_path)[0]) == (2, 1)


def test_the_bundled_scenes_are_clean(aimscope):
    assert aimscope("lint", ROOT / "scenes", "--json")[:2] == (0, "[]\n")


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("all", "Axe Chest Door Nut"),
        ("pickups", "Axe"),
        ("storage", "Chest"),
        ("items", "Axe Nut"),
        ("doors", "Door"),
        ("consumables", "Nut"),
        ("equipment", "Axe"),
    ],
)
def test_each_filter(aimscope, write_scene, tmp_path, name, ids):
    axe = thing(capability("Pickup"), id="Axe", item={"tags": ["Item.Type.Equipment", "Item.Type.ConsumableLike"]})
    files = {"1.json": axe, "2.json": thing(id="Chest", storage={}), "3.json": thing(capability("Lockable"), id="Door")}
    for file, content in (NEIGHBOURS | files).items():
        write_scene(content, file)
    entries = json.loads(aimscope("definitions", tmp_path, "--filter", name, "--json")[1])
    assert [entry["id"] for entry in entries] == ids.split()
    if name == "consumables":
        tags = ["ALIS.Section.Item", "ALIS.ItemTag.Item.Type.Consumable.Nut"]
        assert entries == [{"id": "Nut", "file": str(tmp_path / "nut.json"), "tags": tags}]


def test_the_assembly_starts_first_and_meshes_with_a_role_wait_for_it():
    content = thing(
        capability("Audio"),
        capability("Audio", "lid"),
        ASSEMBLY,
        meshes=[BODY | {"role": "Head"}, LID | {"visibility": "SkipOwner"}],
    )
    definition = read_definition(Node(content, "test"))
    assert start_order(definition) == [
        "SkeletalAssembly on actor: attached first",
        "Audio on lid: at once",
        "Audio on body: once the assembly is ready",
    ]
    assert list(map(implications, definition.meshes)) == [["drawn in first person"], ["its pose always ticks"]]


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the game's own files are kept outside this repository")
def test_the_games_own_files_have_no_errors_and_can_all_be_placed(aimscope, write_scene):
    status, out, _ = aimscope("lint", SAMPLES, "--json")
    assert (status, {finding["code"] for finding in json.loads(out)}) == (0, {"missing-reference"})
    ids = [entry["id"] for entry in json.loads(aimscope("definitions", SAMPLES, "--json")[1])]
    assert len(ids) == sum(
        '"meshes"' in text or '"triggers"' in text for text in (file.read_text("utf-8") for file in SAMPLES.iterdir())
    )
    loaded = load_scene(
        write_scene(scene(*({"id": name, "definition": name} for name in ids), definitions=[str(SAMPLES)]))
    )
    assert all(actor.primitives for actor in loaded.actors)
    assert Simulation(loaded).refresh().trace.overlaps > len(ids)
