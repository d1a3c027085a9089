"""Which files a level needs, and how a gap names one that was not read."""

import pytest

from aimscope.editing.opening import load_scene
from aimscope.unreal.package import oodle
from builders import corners, gap_codes, listing, opened
from writer.assets import profile, redirector, skeletal_mesh
from writer.package import EARLY_ACCESS, Ref, path_of
from writer.project import ProjectWriter
from writer.solids import cube, frustum

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:" + "0" * 64 + "\nsize 4242\n"
INI = "Config/DefaultEngine.ini"
PROFILES = "[/Script/Engine.CollisionProfile]\n"


def unread(level):
    """Saves the project, and returns the cause and the file of each gap that fails a build."""
    level.project.save()
    scene = load_scene(level.file)
    gaps = [*scene.level.gaps, *(gap for actor in scene.actors for gap in actor.every_gap())]
    return sorted({(gap.code, gap.unread) for gap in gaps if gap.unread})


@pytest.mark.parametrize("is_packed", [False, True])
def test_a_mesh_of_early_access_is_read(tmp_path, is_packed):
    project = ProjectWriter(tmp_path, EARLY_ACCESS)
    level = project.map("Flat")
    level.mesh("Rock", project.mesh("SM_Rock", [cube(15)], [], by_triangles=True, oodle=is_packed))
    rock = opened(level)["Rock"]
    assert (rock["primitives"][0]["collision"], rock["gaps"]) == ("triangles", [])


def test_an_absurd_hull_is_a_gap_and_the_meshs_box_stands_in(project):
    level, far = project.map("Flat"), 1_048_576
    level.mesh("Screw", project.mesh("SM_Screw", [cube(1)], [frustum((0, 0, -far), 2 * far, far, far)]))
    level.mesh("Pole", project.mesh("SM_Pole", [cube(1)], [frustum((0, 0, 0), 300, 50, 50)]), (0, 900, 0))
    screw, pole = opened(level).values()
    assert (gap_codes(screw), "SM_Screw" in screw["gaps"][0]["message"], pole["gaps"]) == (["absurd-hull"], True, [])
    [shape] = load_scene(level.file).roster["Screw"].primitives[0].geometry.shapes
    assert (shape.size, shape.mesh) == ((1, 1, 1), None)


@pytest.mark.parametrize(("target", "needed"), [("/Game/New/SM_Pot", True), ("/Engine/Props/SM_Pot", False)])
def test_a_redirector_names_its_missing_target(project, target, needed):
    redirector(project.package("/Game/Old/SM_Pot"), Ref(f"{target}.SM_Pot"))
    level = project.map("Flat")
    level.mesh("Pot", "/Game/Old/SM_Pot.SM_Pot")
    message = opened(level)["Pot"]["gaps"][0]["message"]
    assert f"/Game/Old/SM_Pot is redirected to {target}, which is not on disk" in message
    assert unread(level) == [("missing-file", target)] * needed


def test_collision_that_is_lost_to_oodle_is_unread_and_a_lost_picture_is_not(project, monkeypatch):
    monkeypatch.setattr(oodle, "is_available", lambda: False)
    level = project.map("Flat")
    level.mesh("Exact", project.mesh("SM_Exact", [cube(5)], by_triangles=True, oodle=True))
    level.mesh("Simple", project.mesh("SM_Simple", [cube(5)], oodle=True))
    assert unread(level) == [("no-oodle", "/Game/Meshes/SM_Exact")]


def test_a_physics_asset_is_needed(project):
    mesh = skeletal_mesh(project.package("/Game/SK_Dog"), (9, 9, 9), {"root": (-1, (0, 0, 0))})
    mesh.properties["PhysicsAsset"] = Ref("/Game/PA_Dog.PA_Dog")
    level = project.map("Flat")
    level.rooted("Dog", "SkeletalMeshActor", "Mesh", "SkeletalMeshComponent", SkinnedAsset=path_of(mesh))
    assert unread(level) == [("missing-file", "/Game/PA_Dog")]


@pytest.mark.parametrize("entry", [{"collision": [{"box": [3, 3, 3]}]}, {"visual": [{"box": [3, 3, 3]}]}])
def test_a_mesh_that_is_described_is_not_needed(project, entry):
    level = project.map("Flat")
    level.mesh("Pot", "/Game/SM_Pot.SM_Pot")
    project.settings(assets={"SM_Pot": entry})
    assert (unread(level), corners(opened(level)["Pot"])) == ([], [-3, -3, -3, 3, 3, 3])


@pytest.mark.parametrize("entry", [{"color": "#336699"}, {"profile": "BlockAll"}, {"collisionFrom": "hull"}])
def test_an_entry_that_gives_no_shape_does_not_describe_a_mesh(project, entry):
    level = project.map("Flat")
    level.mesh("Pot", "/Game/SM_Pot.SM_Pot")
    project.settings(assets={"/Game/SM_Pot": entry})
    assert unread(level) == [("missing-file", "/Game/SM_Pot")]
    project.settings(assets={"SM_Pot": entry})
    assert unread(level) == [("missing-file", "/Game/SM_Pot")]


def test_an_entry_that_gives_no_shape_adjusts_the_projects_mesh_by_either_name(project):
    level = project.map("Flat")
    level.mesh("Crate", project.cube)
    project.settings(assets={"SM_Cube": {"color": "#336699"}})
    assert opened(level)["Crate"]["primitives"][0]["collision"] == "simple"
    assert load_scene(level.file).roster["Crate"].primitives[0].geometry.color is not None


@pytest.mark.parametrize(("text", "code"), [(POINTER, "lfs-pointer"), ("[A]\n\0\0\0", "damaged-file")])
def test_the_projects_settings_are_needed_and_a_plugins_are_not(project, text, code):
    level = project.map("Flat")
    level.mesh("Crate", project.cube)
    project.texts |= {"Plugins/Tool/Tool.uplugin": "{}", "Plugins/Tool/Config/DefaultTool.ini": text}
    assert unread(level) == []
    project.texts[INI] = text
    assert unread(level) == [(code, INI)]


def test_a_bad_line_is_a_gap_only_on_the_actors_that_use_its_profile(project):
    level = project.map("Flat")
    level.mesh("Crate", project.cube)
    project.texts[INI] = PROFILES + '+EditProfiles=(Name="Vehicle",CustomResponses=((Channel="Pawn"\n'
    assert unread(level) == []
    assert [gap.changes_answers for gap in load_scene(level.file).level.gaps] == [False]
    level.mesh("Cart", project.cube, bUseDefaultCollision=False, **profile("Vehicle"))
    assert unread(level) == [("damaged-file", INI)]
    assert [gap_codes(actor) for actor in listing(load_scene(level.file)).values()] == [[], ["damaged-file"]]
