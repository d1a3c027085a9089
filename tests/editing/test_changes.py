"""The list of changes for Unreal, and the script that makes them."""

import json
import struct
import sys
from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from aimscope.analysis.repro.pack import pack
from aimscope.editing import operations
from aimscope.editing.changes import note_edit, pending_changes, without_noted
from aimscope.editing.editor_script import editor_script
from aimscope.editing.opening import load_reading
from aimscope.editing.settled import settled_edits, without_settled_edits
from aimscope.editing.values import with_value
from aimscope.scene.delta import SceneDelta
from builders import read, reading_of, scene, target
from writer.assets import profile
from writer.project import attach, move, root_of


def edited(value, *edits):
    """Each edit is a path and its new value, or a function."""
    for edit in edits:
        old, value = read(value), edit(value) if callable(edit) else with_value(value, *edit)
        value = note_edit(value, old, new := read(value), SceneDelta.between(old.actors, new.actors))
    return value


def rows(value):
    return sorted(map(str, pending_changes(value, read(value))))


TWO = scene(target("Shelf", [1, 2, 3]), target("Old", [0, 0, 9]))
SHELF, BODY = ("actors", 0), ("actors", 0, "primitives", 0)


def test_they_are_in_unreals_words():
    value = edited(
        TWO,
        ((*SHELF, "rotation"), [0, 45, 0]),
        ((*SHELF, "rotation"), [0, 90, 0]),
        ((*BODY, "blocksVisibility"), False),
        ((*BODY, "collision"), [{"box": [1, 2, 3]}]),
        (("actors", 1), None),
        lambda value: operations.duplicate_actor(value, read(value), "Shelf"),
        (("actors", 1, "location"), [7, 8, 9]),
        (("tunables",), {"FocusSwitchHysteresis": 0.35}),
    )
    assert rows(value) == [
        "Old: Delete this actor",
        "Shelf / body: Collision > Primitives: Box of (X=20,Y=20,Z=20) to Box of (X=2,Y=4,Z=6)",
        "Shelf / body: Trace Responses > Visibility: Block to Ignore",
        "Shelf: Transform > Rotation: (Pitch=0,Yaw=0,Roll=0) to (Pitch=0,Yaw=90,Roll=0)",
        "Shelf_2: Add this actor at (X=7,Y=8,Z=9), with the rotation (Pitch=0,Yaw=90,Roll=0)",
        "The player's InteractionComponent: FocusSwitchHysteresis: 0.1 to 0.35",
    ]


def test_a_row_leaves_when_it_is_taken_back_or_ticked_off():
    moved = edited(TWO, ((*SHELF, "location"), [5, 5, 5]))
    assert edited(moved, ((*SHELF, "location"), [1, 2, 3])) == TWO
    assert rows(without_noted(moved, changes=pending_changes(moved, read(moved)))) == []
    assert rows(edited(moved, ((*SHELF, "id"), "Rack")))[0] == "Rack: Label: Shelf to Rack"


def test_what_only_describes_unreal_is_left_out():
    crate = {"id": "Crate", "primitives": [{"id": "body", "asset": "SM_Unknown"}]}
    sized = (("assets",), {"SM_Unknown": {"collision": [{"box": [4, 4, 4]}]}})
    assert rows(edited(scene(crate), sized, ((*SHELF, "interactable"), True))) == []


@pytest.fixture
def over_a_level(project, write_scene):
    level = project.map("Hall")
    actors = {label: level.mesh(label, project.cube, (100, 0, 0)) for label in ("Books", "Vase", "Lamp")}
    glass = {"primitives": {"StaticMeshComponent0": {"blocksVisibility": False}}}
    overrides = {"Books": glass, "Vase": {"location": [100, 30, 0], "rotation": [1, 2, 3]}, "Lamp": None}
    value = {"format": 2, "level": str(level.file), "overrides": overrides}
    value["assets"] = {"SM_Cube": {"collision": [{"sphere": 4}]}}

    def listed():
        project.save()
        loaded = load_reading(write_scene(value))
        return pending_changes(value, loaded.scene), loaded

    return actors, listed


def test_a_row_leaves_once_the_level_has_it(over_a_level):
    actors, listed = over_a_level
    before = set(map(str, listed()[0]))
    assert "SM_Cube: Collision > Primitives: Box of (X=20,Y=20,Z=20) to Sphere of radius 4" in before
    move(actors["Vase"], (100, 30.001, 0))
    assert before - set(map(str, listed()[0])) == {"Vase: Transform > Location: (X=100,Y=0,Z=0) to (X=100,Y=30,Z=0)"}


def test_a_repro_lists_the_same_changes(over_a_level):
    own = edited(TWO, ((*SHELF, "location"), [5, 5, 5]), ((*SHELF, "id"), "Rack"), (("actors", 1), None))
    for source in (over_a_level[1]()[1], reading_of(own)):
        wanted = sorted(map(str, pending_changes(source.value, source.scene)))
        assert len(wanted) >= 3
        assert rows(json.loads(pack(source).text)) == wanted


def test_what_the_level_has_caught_up_with_can_be_removed_from_the_scene(over_a_level):
    actors, listed = over_a_level
    loaded = listed()[1]
    assert list(settled_edits(loaded.value, loaded.scene)) == []
    move(actors["Vase"], (100, 30, 0))
    root_of(actors["Books"]).properties |= profile("InvisibleWall") | {"bUseDefaultCollision": False}
    loaded = listed()[1]
    assert without_settled_edits(loaded.value, loaded.scene)["overrides"] == {
        "Vase": {"rotation": [1, 2, 3]},
        "Lamp": None,
    }


def in_the_editor(actor, level):
    """What Unreal's Python gives for an actor that the tests' writer has placed."""
    fake, guid = MagicMock(), actor.properties["ActorGuid"].values[0]
    fake.get_name.return_value, fake.get_actor_label.return_value = actor.name, actor.properties["ActorLabel"]
    fake.get_path_name.return_value = f"{level}.{level.rpartition('/')[2]}:PersistentLevel.{actor.name}"
    fake.actor_guid.to_string.return_value = "".join(f"{word:08X}" for word in struct.unpack("<4I", guid))
    return fake


@pytest.fixture
def run_script(monkeypatch):
    """Runs the script for a scene among those actors. Gives the stand-in for the module `unreal`."""

    def run(loaded, *fakes, open_map="/Game/Maps/Hall"):
        unreal = MagicMock(ScopedEditorTransaction=nullcontext, Vector=lambda *values: values, Rotator=SimpleNamespace)
        unreal.Object = unreal.PrimitiveComponent = unreal.StaticMeshComponent = MagicMock
        unreal.get_editor_subsystem().get_all_level_actors.return_value = fakes
        unreal.get_editor_subsystem().get_current_level().get_path_name.return_value = f"{open_map}.Map:PersistentLevel"
        unreal.SceneComponent = unreal.StaticMesh = MagicMock
        monkeypatch.setattr(MagicMock, "static_class", lambda: None, raising=False)
        unreal.spawn = unreal.get_editor_subsystem().spawn_actor_from_object
        monkeypatch.setitem(sys.modules, "unreal", unreal)
        unreal.script = editor_script(pending_changes(loaded.value, loaded.scene), loaded.scene)
        exec(unreal.script.text, {})
        unreal.left = [call.args[0] for call in unreal.log_warning.call_args_list]
        unreal.destroyed = [call.args[0] for call in unreal.get_editor_subsystem().destroy_actor.call_args_list]
        return unreal

    return run


def test_the_script_sets_what_it_can_and_lists_the_rest(over_a_level, run_script):
    actors, listed = over_a_level
    fakes = {label: in_the_editor(actor, "/Game/Maps/Hall") for label, actor in actors.items()}
    mesh = MagicMock(get_name=lambda: "StaticMeshComponent0")
    fakes["Books"].get_components_by_class.return_value = [mesh]
    fakes["Vase"].get_actor_label.return_value = "Renamed since"
    unreal = run_script(listed()[1], *fakes.values())
    fakes["Vase"].set_actor_location.assert_called_once_with((100, 30, 0), False, True)
    fakes["Vase"].set_actor_rotation.assert_called_once_with(SimpleNamespace(pitch=1, yaw=2, roll=3), True)
    assert unreal.destroyed == [fakes["Lamp"]]
    mesh.set_collision_response_to_channel.assert_called_once_with(
        unreal.CollisionChannel.ECC_VISIBILITY, unreal.CollisionResponseType.ECR_IGNORE
    )
    unreal.KSphereElem().set_editor_property.assert_any_call("radius", 4)
    assert (unreal.left, unreal.script.made, unreal.script.by_hand) == ([], 5, 0)


def test_the_script_leaves_alone_an_actor_that_only_has_the_same_name(over_a_level, run_script):
    actors, listed = over_a_level
    namesake = in_the_editor(actors["Lamp"], "/Game/Maps/Hall")
    namesake.actor_guid.to_string.return_value = "0" * 32
    in_a_copy = in_the_editor(actors["Lamp"], "/Game/Maps/Hall_Copy")
    unreal = run_script(listed()[1], namesake, in_a_copy)
    assert unreal.destroyed == []
    assert any("Lamp: Delete this actor" in line for line in unreal.left)


def test_the_script_does_not_change_every_instance_for_the_sake_of_one(project, write_scene, run_script):
    room, level = project.map("Room"), project.map("Main")
    wall = room.mesh("Wall", project.cube)
    for label in ("RoomA", "RoomB"):
        level.level_instance(label, room)
    project.save()
    loaded = load_reading(write_scene({"format": 2, "level": str(level.file), "overrides": {"Wall_2": None}}))
    unreal = run_script(loaded, in_the_editor(wall, "/Game/Maps/Room"))
    assert unreal.destroyed == []
    assert ["RoomB.Wall" in line and "/Game/Maps/Room" in line for line in unreal.left] == [True]


@pytest.mark.parametrize(
    ("name", "label", "is_moved"), [("A_1", "Shelf", True), ("A_1", "B", False), ("", "Shelf", False)]
)
def test_the_script_knows_a_pasted_actor_by_its_object_name_and_its_label(run_script, name, label, is_moved):
    value = edited(scene(target("Shelf", [0, 0, 0]) | {"name": name}), ((*SHELF, "location"), [1, 1, 1]))
    fake = MagicMock(get_name=lambda: name or "A_1", get_actor_label=lambda: label)
    unreal = run_script(reading_of(value), fake)
    assert (fake.set_actor_location.called, bool(unreal.left)) == (is_moved, not is_moved)


@pytest.fixture
def with_a_chest(project, write_scene):
    """Gives the rows of a scene over a level that has a locked chest."""
    lid = {"id": "lid", "asset": project.cube}
    capabilities = [{"type": kind, "scope": ["lid"]} for kind in ("Hinged", "Lockable")]
    project.definition({"id": "Chest", "meshes": [lid], "capabilities": capabilities})
    level = project.map("Hall")
    chest = level.definition("Chest", "Chest", (300, 0, 0))

    def listed(**keys):
        project.save()
        listed.reading = load_reading(write_scene({"level": str(level.file), **keys}))
        return list(map(str, pending_changes(listed.reading.value, listed.reading.scene)))

    listed.level, listed.chest = level, chest
    return listed


def test_an_added_actor_names_what_it_is_attached_to_until_the_level_has_it(with_a_chest, project, run_script):
    key = {"id": "Key", "attachTo": "Chest/lid", "location": [1, 2, 3], "rotation": [0, 30, 0]}
    keys = {"actors": [key | {"primitives": [{"id": "body", "asset": project.cube}]}]}
    row = (
        f"Key: Add this actor from {project.cube.partition('.')[0]} at (X=1,Y=2,Z=3), "
        "with the rotation (Pitch=0,Yaw=30,Roll=0), "
        "attached to the component lid of Chest and relative to it"
    )
    assert with_a_chest(**keys) == [row]
    unreal = run_script(with_a_chest.reading)  # The chest is not loaded.
    assert ([row in line for line in unreal.left], unreal.spawn.called) == ([True], False)
    chest, lid = in_the_editor(with_a_chest.chest, "/Game/Maps/Hall"), MagicMock(get_name=lambda: "lid")
    chest.get_components_by_class.return_value = [lid]
    unreal = run_script(with_a_chest.reading, chest)
    assert (unreal.left, unreal.spawn.call_args.args[1]) == ([], (301, 2, 3))
    assert unreal.spawn().attach_to_component.call_args.args[0] is lid
    placed = with_a_chest.level.mesh("Key", project.cube, (301, 2, 3), (0, 30, 0))
    assert with_a_chest(**keys) == [row]
    move(placed, (1, 2, 3))
    attach(placed, with_a_chest.chest.components["lid"])
    assert with_a_chest(**keys) == []


def test_an_actor_that_the_level_lacks_cannot_be_ticked_off(with_a_chest):
    assert with_a_chest(actors=[{"id": "Ramp"}], pendingChanges=[]) == ["Ramp: Add this actor at (X=0,Y=0,Z=0)"]
    loaded = with_a_chest.reading
    assert [change.is_noted for change in pending_changes(loaded.value, loaded.scene)] == [False]


def test_a_capability_that_is_taken_from_a_definitions_actor_or_added_to_it_is_a_row(with_a_chest):
    hinge, pickup = {"type": "Hinged", "scope": ["lid"]}, {"type": "Pickup", "scope": ["actor"]}
    assert with_a_chest(overrides={"Chest": {"capabilities": [hinge, pickup]}}) == [
        "Chest: Delete the capability Lockable on lid",
        "Chest: Add the capability Pickup on actor",
    ]
    assert len(with_a_chest(overrides={"Chest": {"interactable": False}})) == 2


def test_a_mesh_file_that_replaces_one_of_the_project_is_a_row(with_a_chest, tmp_path):
    (tmp_path / "new").mkdir()
    points = "".join(f"v {x} {y} {z}\n" for x, y, z in ((0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)))
    (tmp_path / "new" / "SM_Cube.obj").write_text(f"{points}f 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n")
    assert any(row.startswith("SM_Cube: Collision > Primitives") for row in with_a_chest(meshFolders=["new"]))


def test_a_name_stays_text_in_the_script(monkeypatch):
    name = 'A\'\\" + str(1 % 0) + "é'
    value = edited(scene(target(name, [0, 0, 0])), ((*SHELF, "location"), [1, 1, 1]))
    monkeypatch.setitem(sys.modules, "unreal", MagicMock(Object=object))
    exec(editor_script(pending_changes(value, loaded := read(value)), loaded).text, found := {})
    assert found["CHANGES"][0][1].startswith(f"{loaded.actors[0].id}: ")


@pytest.fixture
def with_added_actors(with_a_chest, project):
    """The scene adds a mesh, a Blueprint, a definition and a bare shape."""
    body = {"id": "body", "asset": project.cube, "profile": "OverlapAll"}
    vase = {"id": "Vase", "location": [1, 2, 3], "scale": [2, 2, 2], "primitives": [body]}
    lamp = {"id": "Lamp", "class": "/Game/BP_Lamp.BP_Lamp_C", "primitives": [{"id": "body", "asset": project.cube}]}
    rows = with_a_chest(actors=[vase, lamp, {"id": "Box", "definition": "Chest"}, target("Ramp", [0, 0, 0])])
    return rows, with_a_chest.reading


def test_the_script_spawns_a_mesh_and_a_blueprint_and_counts_what_it_cannot(with_added_actors, project, run_script):
    rows, reading = with_added_actors
    sources = [project.cube.partition(".")[0], "/Game/BP_Lamp", "the definition Chest"]
    assert [f"Add this actor from {source} at" in row for source, row in zip(sources, rows, strict=False)] == [True] * 3
    unreal = run_script(reading)
    assert [call.args[0] for call in unreal.load_asset.call_args_list] == sources[:2]
    assert [call.args[1] for call in unreal.spawn.call_args_list] == [(1, 2, 3), (0, 0, 0)]
    spawned = unreal.spawn.return_value
    assert [call.args[0] for call in spawned.set_actor_label.call_args_list] == ["Vase", "Lamp"]
    spawned.set_actor_scale3d.assert_any_call((2, 2, 2))
    spawned.root_component.set_collision_profile_name.assert_called_once()
    unreal.Name.assert_any_call("OverlapAll")
    assert (unreal.script.made, unreal.script.by_hand, len(unreal.left)) == (2, 2, 2)


def test_the_script_spawns_nothing_twice_or_in_another_map(with_added_actors, run_script):
    _, reading = with_added_actors
    assert not run_script(reading, open_map="/Game/Maps/Other").spawn.called
    there = [MagicMock(get_actor_label=lambda label=label: label) for label in ("Vase", "Lamp")]
    assert not run_script(reading, *there).spawn.called


@pytest.mark.parametrize(
    ("shape", "kind", "values"),
    [
        ({"box": [1, 2, 3], "location": [0, 0, 5]}, "KBoxElem", {"x": 2, "y": 4, "z": 6, "center": (0, 0, 5)}),
        ({"capsule": [2, 10]}, "KSphylElem", {"radius": 2, "length": 16}),
        ({"convex": [[0, 0, 0], [9, 0, 0], [0, 9, 0], [0, 0, 9]]}, "KConvexElem", {}),
    ],
)
def test_the_script_gives_a_mesh_its_simple_collision_and_leaves_a_hull(with_a_chest, run_script, shape, kind, values):
    with_a_chest(assets={"SM_Cube": {"collision": [shape]}})
    unreal = run_script(with_a_chest.reading)
    written = dict(call.args for call in getattr(unreal, kind)().set_editor_property.call_args_list)
    assert {name: written[name] for name in values} == values
    assert (unreal.load_asset.called, unreal.script.by_hand) == (bool(values), 0 if values else 1)


def test_the_script_owns_up_that_a_placed_mesh_is_no_pickup_yet(with_a_chest, project, run_script):
    pickup = {"capabilities": [{"type": "Pickup", "scope": ["actor"]}]}
    with_a_chest(actors=[{"id": "Vase", "primitives": [{"id": "body", "asset": project.cube}], **pickup}])
    unreal = run_script(with_a_chest.reading)
    assert (unreal.spawn.call_count, unreal.script.made, unreal.script.by_hand) == (1, 1, 1)
    assert ["Vase" in line and "Pickup" in line for line in unreal.left] == [True]
