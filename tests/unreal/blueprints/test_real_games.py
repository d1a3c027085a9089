"""Real games, against what their files are known to hold. They are other people's, and lie outside this project."""

import json

import pytest

from aimscope.api import open_scene
from aimscope.editing.opening import load_scene, open_project
from aimscope.game.explain.use import use_json
from aimscope.unreal.blueprints.classes import Library
from aimscope.unreal.blueprints.graphs import Graphs
from aimscope.unreal.blueprints.player import read_pawn
from aimscope.unreal.blueprints.surroundings import MapActors, Surroundings
from aimscope.unreal.blueprints.trials import Outcome, try_use
from aimscope.unreal.package.package import Package
from aimscope.unreal.project.lone_asset import _placed
from builders import ROOT, scenery, target

SAMPLES = ROOT.parent / "shared" / "samples"
pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the samples are not here")
TRUTH = json.loads((SAMPLES / "games" / "truth.json").read_bytes()) if SAMPLES.is_dir() else []


def file_of(sample, stem, suffix=".uasset"):
    return next(SAMPLES.glob(f"*/{sample}/**/{stem}{suffix}"))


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
    if "unknown" in truth["does"] and actor.used_by:
        assert use["unknown"] == truth["does"]["unknown"]
    if truth["trigger"] in ("interface", "overlap"):
        assert (use["by"], use.get("unknown")) == ("aim" if truth["trigger"] == "interface" else "touch", None)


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


def facts_of(sample, stem):
    project = open_project(next(SAMPLES.glob(f"*/{sample}")))
    return read_pawn(Library(project.store).class_at(f"{project.mounts.package_of(file_of(sample, stem))}.{stem}_C"))


def test_the_players_have_their_capsules_and_cameras():
    hotel, template = facts_of("hotel", "FirstPersonCharacter"), facts_of("template", "BP_ThirdPersonCharacter")
    assert (hotel.pawn.radius, hotel.pawn.half_height, hotel.pawn.camera_offset, hotel.remarks) == (
        42,
        96,
        (0, 0, 64),
        (),
    )
    assert (template.pawn.radius, template.pawn.half_height, template.pawn.jump_height) == (35, 90, 127.55)
    assert "third-person" in template.remarks[0]


@pytest.mark.parametrize("root", sorted(SAMPLES.glob("[gp]*/*/Content")), ids=lambda root: root.parent.name)
def test_every_blueprint_is_run_to_its_end(root):
    project = open_project(root.parent)
    faults = {}
    for file in project.mounts.content_files(".uasset"):
        package = project.mounts.package_of(file)
        if b"BlueprintGeneratedClass" in file.read_bytes() and project.store.find_asset(
            package, ["BlueprintGeneratedClass"]
        ):
            faults[file.stem] = outcome_of(project, file).fault
    assert {name: fault for name, fault in faults.items() if fault} == {}


def outcome_of(project, file):
    actor = _placed(file, project.store)
    if actor is None:
        return Outcome()
    surroundings = Surroundings(MapActors([actor]), actor)
    return try_use(Library(project.store), surroundings, (), is_usable=True, is_placed=False)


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
