"""Data layers, streamed sub-levels, and maps whose actors are not on disk."""

import json
import shutil

import pytest

from aimscope.editing.opening import load_scene
from writer.package import Name
from writer.parts import LayerWriter, put_in, start_loaded


def scene_over(level, **keys):
    level.project.save()
    path = level.project.root / "over.scene.json"
    path.write_text(json.dumps({"level": str(level.file), **keys}))
    return load_scene(path)


def cubes(scene):
    return {actor.id for actor in scene.actors if "StaticMeshActor" in actor.classes}


def test_a_sub_level_is_streamed_unless_it_starts_loaded_and_visible(project):
    level, room = project.map("Main"), project.map("Room")
    room.mesh("InRoom", project.cube)
    for name in ("Late", "Hidden", "Early", "Always"):
        inner = project.map(name)
        inner.mesh(f"In{name}", project.cube)
        level.sub_level(inner)
        if name == "Late":
            inner.level_instance("Nook", room)
        elif name == "Always":
            level.streamed[-1] = level.world.add("Kept", "LevelStreamingAlwaysLoaded", WorldAsset=inner.soft_path)
        else:
            start_loaded(level, visible=name == "Early")
    late = ("Late",)
    assert scene_over(level).level.streamed == {"InLate": late, "Nook": late, "InRoom": late, "InHidden": ("Hidden",)}


@pytest.fixture(params=[False, True], ids=["in the map", "in files of their own"])
def layered(project, request):
    level = project.map("Main", partitioned=request.param)
    layers = LayerWriter(level)
    day, night = layers.add("Day", "Activated"), layers.add("Night")
    level.mesh("Plain", project.cube)
    put_in(level.mesh("Sun", project.cube), day)
    put_in(level.mesh("Moon", project.cube), night)
    put_in(level.mesh("Cloud", project.cube), day, night)
    put_in(level.mesh("Owl", project.cube), layers.add("Hunt", "Activated", parent=night))
    put_in(level.mesh("Ready", project.cube), layers.add("Soon", "Loaded"))
    put_in(level.mesh("Note", project.cube), layers.add("Drafts", runtime=False))
    return level


def test_all_data_layers_are_included_and_those_that_start_inactive_are_streamed(layered):
    scene = scene_over(layered)
    assert cubes(scene) == {"Plain", "Sun", "Moon", "Cloud", "Owl", "Ready", "Note"}
    assert scene.level.sub_levels == {"Day": True, "Night": True, "Hunt": True, "Soon": True}
    assert scene.level.streamed == {"Moon": ("Night",), "Owl": ("Hunt",), "Ready": ("Soon",)}
    assert not scene.gap_groups


def test_a_data_layer_that_is_switched_off_takes_its_actors_and_its_children(layered):
    scene = scene_over(layered, subLevels={"night": False})
    assert cubes(scene) == {"Plain", "Sun", "Cloud", "Ready", "Note"}
    assert not scene.warnings
    assert scene_over(layered, subLevels={"Day": False}).level.streamed["Cloud"] == ("Night",)


def test_a_data_layer_whose_file_is_missing_is_taken_to_be_a_runtime_one(layered):
    del layered.project.packages["/Game/Layers/Drafts"]
    scene = scene_over(layered)
    assert scene.level.streamed["Note"] == ("Drafts",)
    [group] = scene.gap_groups
    assert "/Game/Layers/Drafts" in group.gap.message
    assert not group.gap.unread


def test_data_layers_of_unreal_5_0_have_no_asset(project):
    level = project.map("Main", partitioned=True)
    holder = level.actor("WorldDataLayers", "WorldDataLayers")
    for number, (label, is_runtime) in enumerate((("Flood", True), ("Drafts", False))):
        holder.add(f"DataLayer_{number}", "DataLayer", DataLayerLabel=Name(label), bIsRuntime=is_runtime)
        level.mesh(f"In{label}", project.cube).properties["DataLayers"] = [{"Name": Name(f"DataLayer_{number}")}]
    scene = scene_over(level)
    assert scene.level.sub_levels == {"Flood": True}
    assert scene.level.streamed == {"InFlood": ("Flood",)}


def test_a_data_layer_that_is_saved_in_a_file_of_its_own_is_found(project):
    level = project.map("Main", partitioned=True)
    day = LayerWriter(level).add("Day")
    put_in(level.mesh("Sun", project.cube), day)
    del project.packages[day.package.path]
    apart = project.package("/Game/__ExternalObjects__/Maps/Main/0/AB/CDEF")
    state = Name("EDataLayerRuntimeState::Activated")
    outer = "/Game/Maps/Main.Main.PersistentLevel.WorldDataLayers"
    apart.add("DataLayer_7", "DataLayerInstanceWithAsset", outer, InitialRuntimeState=state, **day.properties)
    scene = scene_over(level)
    assert scene.level.sub_levels == {"Day": True}
    assert not scene.level.streamed


@pytest.mark.parametrize("marked", [True, False])
def test_a_partitioned_map_without_its_folder_of_actors_was_not_read(project, marked):
    level = project.map("Main", partitioned=True)
    level.mesh("Wall", project.cube)
    if marked:
        level.level.properties["bIsPartitioned"] = True
        level.listed.append(level.level.add("WorldSettings", "WorldSettings"))
    assert not scene_over(level).gap_groups
    shutil.rmtree(project.root / "Content" / "__ExternalActors__")
    [gap] = load_scene(level.file).gaps
    assert (gap.code, gap.unread) == ("missing-file", "/Game/__ExternalActors__/Maps/Main")


def test_the_tiles_of_world_composition_were_not_read(project):
    level = project.map("Main")
    level.listed.append(level.level.add("WorldSettings", "WorldSettings", bEnableWorldComposition=True))
    [gap] = scene_over(level).gaps
    assert (gap.code, gap.unread) == ("world-composition", "/Game/Maps/Main")
