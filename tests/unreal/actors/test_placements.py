"""Actors that the game placed from its definitions, in a level and in copied text."""

import json

import pytest

from aimscope.api import open_scene
from aimscope.editing.opening import load_reading, load_scene
from aimscope.editing.paste import with_imported
from aimscope.unreal.t3d.importer import import_text
from builders import corners, gap_codes, listing, opened
from writer.package import Name
from writer.project import digest
from writer.solids import cube


@pytest.fixture
def level(project):
    meshes = [
        {"id": "frame", "asset": project.cube},
        {"id": "door_1", "asset": project.cube, "transform": {"location": "(X=0 Y=40 Z=0)"}},
    ]
    project.definition({"id": "Gate", "meshes": meshes, "capabilities": [{"type": "Hinged", "scope": ["door_1"]}]})
    level = project.map("Flat", partitioned=True)
    level.gate = level.definition("Gate3", "Gate", (100, 0, 0))
    return level


def press_on_the_door(source):
    view = {"view": {"location": [0, 40, 0], "rotation": [0, 0, 0]}}
    return open_scene(source).play([view, {"press": True}, {"expect": {"executed": ["Gate3/door_1:Hinged"]}}])


def test_a_placement_takes_its_definition_with_no_set_up(level):
    gate = opened(level)["Gate3"]
    assert (gate["definition"], [primitive["id"] for primitive in gate["primitives"]], gate["gaps"]) == (
        "Gate",
        ["frame", "door_1"],
        [],
    )
    assert press_on_the_door(level.file) == []


def test_the_stamp_may_be_on_a_host_component(level):
    stamp = {key: level.gate.properties.pop(key) for key in ("ObjectDefinitionId", "AppliedContentHash")}
    level.gate.add("Host", "/Script/ProjectObject.ObjectDefinitionHostComponent", **stamp)
    assert opened(level)["Gate3"]["definition"] == "Gate"


@pytest.mark.parametrize(("old", "new", "codes"), [("\n", "\r\n", []), ('"door_1"]', '"frame"]', ["stale-placement"])])
def test_a_changed_definition_makes_the_placement_stale_but_other_line_ends_do_not(level, old, new, codes):
    texts = level.project.texts
    assert old in texts["Content/Objects/Gate.json"]
    texts["Content/Objects/Gate.json"] = texts["Content/Objects/Gate.json"].replace(old, new)
    assert gap_codes(opened(level)["Gate3"]) == codes


def test_without_its_definition_the_components_give_the_capabilities(level, write_scene):
    level.gate.properties["ObjectDefinitionId"]["PrimaryAssetName"] = Name("Other")
    assert gap_codes(opened(level)["Gate3"]) == ["missing-file"]
    accepted = [{"code": "unreadable", "cause": "missing-file", "reason": "It is being renamed."}]
    assert press_on_the_door(write_scene({"level": str(level.file), "acceptedFindings": accepted})) == []


def copied_gate(level, x, content_hash):
    return f"""Begin Map
Begin Level
Begin Actor Class=/Script/ProjectObject.InteractableActor Name=InteractableActor_9
 Begin Object Class=/Script/Engine.SceneComponent Name="DefaultRoot"
  RelativeLocation=(X={x},Y=0,Z=0)
 End Object
 Begin Object Class=/Script/Engine.StaticMeshComponent Name="StaticMeshComponent_1"
  StaticMesh="/Script/Engine.StaticMesh'{level.project.cube}'"
  AttachParent="DefaultRoot"
  RelativeLocation=(X=0,Y=40,Z=0)
  ComponentTags(0)="DefMeshId=door_1"
  CreationMethod=Instance
 End Object
 ObjectDefinitionId=(PrimaryAssetType=(Name="ObjectDefinition"),PrimaryAssetName="Gate")
 AppliedContentHash="{content_hash}"
 RootComponent="DefaultRoot"
 ActorLabel="Gate3"
End Actor
End Level
End Map"""


def paste(path, text):
    reading = load_reading(path)
    imported = import_text(text, "pasted", reading.scene)
    path.write_text(json.dumps(with_imported(reading.value, reading.scene, imported)))
    return imported


def test_pasted_text_gets_its_definition_and_its_real_mesh_and_is_updated_by_a_second_paste(level):
    level.project.save()
    path, current = level.project.root / "mine.scene.json", digest(level.project.texts["Content/Objects/Gate.json"])
    path.write_text('{"actors": []}')
    assert "older than its definition" in paste(path, copied_gate(level, 50, "0" * 32)).gaps[0].gap.message
    assert paste(path, copied_gate(level, 100, current)).gaps == []
    assert [(name, corners(actor)) for name, actor in listing(load_scene(path)).items()] == [
        ("Gate3", [90, 30, -10, 110, 50, 10])
    ]
    assert press_on_the_door(path) == []


def test_pasting_again_keeps_what_the_designer_supplied(write_scene):
    text = """Begin Actor Class=/Game/BP_Door.BP_Door_C Name=BP_Door_C_1
 Begin Object Class=/Script/Engine.BoxComponent Name="Leaf"
  RelativeLocation=(X={},Y=0,Z=0)
 End Object
 RootComponent="Leaf"
 ActorLabel="Door"
End Actor"""
    paste(path := write_scene({"actors": []}), text.format(100))
    value = json.loads(path.read_text())
    value["actors"][0] |= {"id": "My door", "interactable": True}
    value["actors"][0]["primitives"][0]["collision"] = [{"box": [1, 2, 3]}]
    paste(write_scene(value), text.format(200))
    assert [(name, actor["interactable"], corners(actor)) for name, actor in listing(load_scene(path)).items()] == [
        ("My door", True, [199, -2, -3, 201, 2, 3])
    ]


def test_a_pasted_blueprint_has_its_defaults_in_a_project(project, write_scene):
    blueprint = project.blueprint("BP_Lamp")
    blueprint.component("Shade", "StaticMeshComponent", StaticMesh=project.mesh("SM_Shade", [cube(3)]))
    project.settings(classes={"BP_Lamp": {"interactable": True}})
    project.save()
    path = write_scene({"actors": [], "project": str(project.descriptor)}, "elsewhere/a.scene.json")
    text = f"""Begin Actor Class={blueprint.path} Name=BP_Lamp_C_1
 Begin Object Class=/Script/Engine.StaticMeshComponent Name="Shade"
  CreationMethod=SimpleConstructionScript
 End Object
 RootComponent="Shade"
End Actor"""
    paste(path, text)
    lamp = listing(load_scene(path))["BP_Lamp_C_1"]
    assert (corners(lamp), lamp["interactable"], lamp["gaps"]) == ([-3, -3, -3, 3, 3, 3], True, [])
