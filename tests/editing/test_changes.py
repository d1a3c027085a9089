"""The list of changes for Unreal, and the script that makes them."""

import json
import sys
from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from aimscope.editing import operations
from aimscope.editing.changes import note_edit, pending_changes, without_noted
from aimscope.editing.editor_script import editor_script
from aimscope.editing.settled import settled_edits, without_settled_edits
from aimscope.editing.values import with_value
from aimscope.file_formats import load_scene
from aimscope.repro.pack import pack
from aimscope.scene.delta import SceneDelta
from builders import read, scene, target
from writer.assets import profile
from writer.project import move, root_of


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
        "Shelf_2: Add this actor at (X=7,Y=8,Z=9)",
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
        loaded = load_scene(write_scene(value))
        return pending_changes(value, loaded), loaded

    return actors, listed


def test_a_row_leaves_once_the_level_has_it(over_a_level):
    actors, listed = over_a_level
    before = set(map(str, listed()[0]))
    assert "SM_Cube: Collision > Primitives: Box of (X=20,Y=20,Z=20) to Sphere of radius 4" in before
    move(actors["Vase"], (100, 30.001, 0))
    assert before - set(map(str, listed()[0])) == {"Vase: Transform > Location: (X=100,Y=0,Z=0) to (X=100,Y=30,Z=0)"}


def test_a_repro_lists_the_same_changes(over_a_level):
    own = edited(TWO, ((*SHELF, "location"), [5, 5, 5]), ((*SHELF, "id"), "Rack"), (("actors", 1), None))
    for source in (over_a_level[1]()[1], read(own)):
        wanted = sorted(map(str, pending_changes(source.written, source)))
        assert len(wanted) >= 3
        assert rows(json.loads(pack(source).text)) == wanted


def test_what_the_level_has_caught_up_with_can_be_removed_from_the_scene(over_a_level):
    actors, listed = over_a_level
    loaded = listed()[1]
    assert list(settled_edits(loaded.written, loaded)) == []
    move(actors["Vase"], (100, 30, 0))
    root_of(actors["Books"]).properties |= profile("InvisibleWall") | {"bUseDefaultCollision": False}
    loaded = listed()[1]
    assert without_settled_edits(loaded.written, loaded)["overrides"] == {"Vase": {"rotation": [1, 2, 3]}, "Lamp": None}


def test_the_script_sets_what_it_can_and_lists_the_rest(over_a_level, monkeypatch):
    actors, listed = over_a_level
    fakes, mesh = {label: MagicMock() for label in actors}, MagicMock(get_name=lambda: "StaticMeshComponent0")
    for label, fake in fakes.items():
        fake.get_name.return_value, fake.get_components_by_class.return_value = actors[label].name, [mesh]
    unreal = MagicMock(ScopedEditorTransaction=nullcontext, Vector=lambda *each: each, Rotator=SimpleNamespace)
    unreal.Object = unreal.PrimitiveComponent = unreal.StaticMeshComponent = MagicMock
    editor = unreal.get_editor_subsystem()
    editor.get_all_level_actors.return_value = list(fakes.values())
    monkeypatch.setitem(sys.modules, "unreal", unreal)
    exec(editor_script(*listed()), {})
    fakes["Vase"].set_actor_location.assert_called_once_with((100, 30, 0), False, True)
    fakes["Vase"].set_actor_rotation.assert_called_once_with(SimpleNamespace(pitch=1, yaw=2, roll=3), True)
    editor.destroy_actor.assert_called_once_with(fakes["Lamp"])
    mesh.set_collision_response_to_channel.assert_called_once_with(
        unreal.CollisionChannel.ECC_VISIBILITY, unreal.CollisionResponseType.ECR_IGNORE
    )
    assert {call.args[0].split(": ")[1] for call in unreal.log_warning.call_args_list} == {"SM_Cube"}


def test_a_name_stays_text_in_the_script(monkeypatch):
    name = 'A\'\\" + str(1 % 0) + "é'
    value = edited(scene(target(name, [0, 0, 0])), ((*SHELF, "location"), [1, 1, 1]))
    monkeypatch.setitem(sys.modules, "unreal", MagicMock(Object=object))
    exec(editor_script(pending_changes(value, loaded := read(value)), loaded), found := {})
    assert found["CHANGES"][0][3] == loaded.actors[0].id
