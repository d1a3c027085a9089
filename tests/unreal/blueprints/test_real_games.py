"""Real games, against what their files are known to hold. They are other people's, and lie outside this project."""

import json

import pytest

from aimscope.api import open_scene
from aimscope.editing.opening import load_scene, open_project
from aimscope.game.explain.use import use_json
from aimscope.game.routes.uncertain import is_uncertain
from aimscope.unreal.blueprints.classes import Library
from aimscope.unreal.blueprints.graphs import Graphs
from aimscope.unreal.blueprints.player import _parts, read_pawn
from aimscope.unreal.blueprints.surroundings import MapActors, Surroundings
from aimscope.unreal.blueprints.trials import try_use
from aimscope.unreal.package.package import Package
from aimscope.unreal.project.lone_asset import _placed
from builders import ROOT, scenery, target

SAMPLES = ROOT.parent / "shared" / "samples"
pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the samples are not here")
TRUTH = json.loads((SAMPLES / "games" / "truth.json").read_bytes()) if SAMPLES.is_dir() else []


def file_of(sample, stem, suffix=".uasset"):
    return next(SAMPLES.glob(f"*/{sample}/**/{stem}{suffix}"))


def class_of(sample, stem):
    project = open_project(next(SAMPLES.glob(f"*/{sample}")))
    return Library(project.store).class_at(f"{project.mounts.package_of(file_of(sample, stem))}.{stem}_C")


@pytest.mark.parametrize(
    ("sample", "stem", "counts"),
    [
        ("hotel", "Door", (47, 173, 92, 3)),
        ("escape", "Openable_Door_BP", (13, 55, 22, 0)),
        ("slider", "BP_LockedDoor", (48, 152, 88, 0)),
        ("flat", "BP_PickupBase", (45, 144, 88, 0)),
        ("glass", "BP_Door", (24, 87, 42, 0)),
        ("firstperson", "BP_DoorFrame", (144, 583, 382, 69)),
        ("als", "B_Als_RotatingObject", (16, 47, 28, 0)),
        ("switches", "BP_LightSwitch", (19, 51, 24, 0)),
    ],
)
def test_the_nodes_pins_link_ends_and_parts_are_all_read(sample, stem, counts):
    graphs = Graphs(Package.from_file(str(file_of(sample, stem)), "/Game/Asset"))
    nodes = list(graphs.every_node())
    pins = [pin for node in nodes for pin in node.all_pins.values()]
    assert (len(nodes), len(pins), sum(len(pin.links) for pin in pins), sum(len(pin.parts) for pin in pins)) == counts
    assert all(pin.key in graphs.pin(link)[1].links for pin in pins for link in pin.links)


def test_a_node_has_its_pins_at_their_bytes():
    graphs = Graphs(Package.from_file(str(file_of("slider", "BP_LockedDoor")), "/Game/Asset"))
    node = graphs.node(55)
    tail = node.export.tail()
    assert (node.function, tail.position, tail.left) == ("VLerp", 177_978, 1228)
    assert [pin.name for pin in node.pins] == ["self", "A", "B", "Alpha", "ReturnValue"]
    assert node.pin("b").default == "0,70.000000, 0"
    source, output = graphs.pin(node.pin("alpha").links[0])
    assert (source.kind, output.name) == ("Timeline", "LocationAlpha")


def test_a_timeline_of_the_first_engines_has_its_keys_and_turns_its_door():
    timeline = class_of("escape", "Openable_Door_BP").timelines["door swing"]
    [curve] = timeline.tracks["open angle"]
    first = curve.keys[0]
    assert (timeline.length, [(key.time, key.value) for key in curve.keys]) == (2, [(0, 0), (2, -90)])
    assert (first.mode, first.arriving_slope, first.leaving_slope) == pytest.approx((2, 4.854, 4.854), abs=0.001)
    use = use_json(load_scene(file_of("escape", "Openable_Door_BP")).actors[0])
    assert use["reason"] == "has the event OnOpen"
    assert use["moves"] == [
        {"component": None, "rotationFrom": [0, 0, 0], "rotationTo": [0, -90, 0], "slide": [0, 0, 0]}
    ]


def is_like(move, expected):
    return all(move[key] == (None if value == "(actor)" else value) for key, value in expected.items())


@pytest.mark.parametrize("truth", TRUTH, ids=lambda truth: f"{truth['sample']}-{truth['path'].rpartition('/')[2]}")
def test_the_motions_are_those_of_the_labels(truth):
    if truth["sample"] == "template":
        actors = load_scene(file_of("template", "Lvl_Combat", ".umap")).actors
        actor = next(actor for actor in actors if actor.object_name == "BP_DoorFrame_C_1")
    else:
        actor = load_scene(SAMPLES / "games" / truth["sample"] / truth["path"]).actors[0]
    use = use_json(actor) or {"moves": []}
    expected = truth["does"].get("moves", [])
    assert [is_like(*pair) for pair in zip(use["moves"], expected, strict=True)] == [True] * len(expected)
    if (truth["sample"], actor.id) == ("glass", "BP_Door"):  # No sign ticks it, so it has no use to say this in.
        assert is_uncertain(actor)
        assert any("the C++ class Door" in gap.message for gap in actor.every_gap())
    else:
        assert use.get("unknown") == truth["does"].get("unknown")
    if truth["trigger"] in ("interface", "overlap"):
        assert use["by"] == ("aim" if truth["trigger"] == "interface" else "touch")


@pytest.mark.parametrize(
    ("sample", "stem", "name", "seconds"),
    [
        ("slider", "NewMap", "BP_LockedDoor_C", 2),
        ("template", "Lvl_Combat", "BP_DoorFrame_C", 0.3),
        ("escape", "NewMap", "Openable_Door_BP_C", 2),
    ],
)
def test_a_door_takes_the_time_of_its_timeline(sample, stem, name, seconds):
    door = next(actor for actor in load_scene(file_of(sample, stem, ".umap")).actors if actor.classes[0] == name)
    assert door.capability("Move").properties["Seconds"] == pytest.approx(seconds)


def test_the_players_have_their_capsules_and_cameras():
    hotel = read_pawn(class_of("hotel", "FirstPersonCharacter"))
    template = read_pawn(class_of("template", "BP_ThirdPersonCharacter"))
    assert (hotel.pawn.radius, hotel.pawn.half_height, hotel.pawn.camera_offset, hotel.remarks) == (
        42,
        96,
        (0, 0, 64),
        (),
    )
    assert (template.pawn.radius, template.pawn.half_height, template.pawn.jump_height) == (35, 90, 127.55)
    assert "third-person" in template.remarks[0]
    arm = _parts(class_of("template", "BP_ThirdPersonCharacter").info)["cameraboom"]
    assert arm.properties.number("targetarmlength", 0) == 400


def blueprints_in(root):
    """Returns the files that name the class of a Blueprint's class, less the actor files of maps."""
    files = (file for file in sorted(root.rglob("*.uasset")) if "__External" not in str(file))
    return [file for file in files if b"BlueprintGeneratedClass" in file.read_bytes()]


def test_every_blueprint_is_run_to_its_end():
    faults = {}
    for root in sorted(SAMPLES.glob("[gp]*/*/")):
        if files := blueprints_in(root):
            store = open_project(root).store
            faults |= {file: outcome_of(store, file).fault for file in files}
    assert len(faults) >= 165
    assert {file: fault for file, fault in faults.items() if fault} == {}


def outcome_of(store, file):
    actor = _placed(file, store)
    surroundings = Surroundings(MapActors([actor]), actor)
    return try_use(Library(store), surroundings, (), is_usable=True, is_placed=False)


def test_a_route_passes_the_automatic_door_of_the_template(write_scene):
    level = file_of("template", "Lvl_Combat", ".umap")
    crates = {
        actor.id: None for actor in load_scene(level).actors if "DamageableBox" in actor.id
    }  # They lie behind it.
    prize = target("Prize", [-500, 1750, 330])
    reach = open_scene(
        write_scene({"level": str(level), "detect": True, "overrides": crates, "actors": [prize]})
    ).reach("Prize")
    assert reach["needs"] == ["open:BP_DoorFrame/NODE_AddStaticMeshComponent-5"]


def test_a_route_passes_the_sliding_door_if_the_pawn_fits(write_scene):
    # Its frame stands free, and is narrower than the game's own pawn. So a closet is built behind it.
    boxes = [([-57, -400, 100], [5, 150, 90]), ([43, -400, 100], [5, 150, 90]), ([-7, -550, 100], [55, 5, 90])]
    boxes += [([-7, -400, 140], [55, 150, 5])]
    closet = [scenery(f"Wall{index}", middle, {"box": size}) for index, (middle, size) in enumerate(boxes)]
    level = file_of("slider", "NewMap", ".umap")
    keys = {"player": {"radius": 25}, "actors": [*closet, target("Prize", [-7, -520, 60])]}
    reach = open_scene(write_scene({"level": str(level), "detect": True, **keys})).reach("Prize")
    assert reach["needs"] == ["open:BP_LockedDoor/DoorMesh"]
