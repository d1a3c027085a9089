"""Each kind of component has its shape, or a gap, or is known to have no collision."""

import pytest

from aimscope.editing.opening import load_scene
from aimscope.unreal.t3d.importer import import_text
from builders import corners, gap_codes, listing, opened
from writer.assets import placed, profile
from writer.package import Binary, Name, vector
from writer.project import root_of

WIDGET = "/Script/UMG.WidgetComponent"


@pytest.fixture
def level(project):
    level = project.map("Flat")
    level.crate = level.mesh("Crate", project.cube)
    return level


def with_component(level, kind, **properties):
    made = Name("EComponentCreationMethod::Instance")
    level.crate.add("Extra", kind, CreationMethod=made, AttachParent=root_of(level.crate), **properties)
    return opened(level)["Crate"]


@pytest.mark.parametrize(
    ("kind", "properties"),
    [
        ("TextRenderComponent", {}),
        ("TextRenderComponent", profile("BlockAll")),
        ("/Script/Tools.FancyTextRenderComponent", {}),
        (WIDGET, {"Space": Name("EWidgetSpace::Screen")}),
        ("PointLightComponent", {}),
        ("/Script/Niagara.NiagaraComponent", {}),
    ],
)
def test_what_cannot_collide_is_no_gap(level, kind, properties):
    crate = with_component(level, kind, **properties)
    assert (len(crate["primitives"]), crate["gaps"]) == (1, [])


@pytest.mark.parametrize(
    ("properties", "box"),
    [
        ({}, [0.495, -250, -250, 0.505, 250, 250]),
        (
            {"DrawSize": Binary("IntPoint", "2i", (80, 40)), "Pivot": Binary("Vector2D", "2r", (0.5, 1))},
            [0.495, -40, 0, 0.505, 40, 40],
        ),
    ],
)
def test_a_widget_in_the_world_is_a_thin_box(level, properties, box):
    crate = with_component(level, WIDGET, **properties)
    widget = crate["primitives"][1]
    assert (corners(widget), widget["profile"], widget["blocksVisibility"], crate["gaps"]) == (box, "UI", True, [])


def test_a_widget_that_sizes_itself_is_approximate(level):
    assert gap_codes(with_component(level, WIDGET, bDrawAtDesiredSize=True)) == ["approximate-collision"]


def test_a_widget_that_only_cpp_sets_up_is_not_guessed(level):
    hero = level.rooted("Hero", "/Script/Game.Hero", "Root", "SceneComponent")
    hero.add("Bar", WIDGET, AttachParent=root_of(hero))
    found = opened(level)["Hero"]
    assert (gap_codes(found), found["primitives"]) == (["unknown-component"], [])


def test_a_copied_widget_has_its_size():
    text = f"""Begin Actor Class=/Script/Engine.Actor Name=Sign
 Begin Object Class={WIDGET} Name="Face"
  DrawSize=(X=80,Y=40)
 End Object
 RootComponent="Face"
End Actor"""
    [shape] = import_text(text, "pasted").actors[0]["primitives"][0]["collision"]
    assert shape["box"] == [0.005, 40, 20]


@pytest.mark.parametrize(
    "kind", ["/Script/Water.LakeCollisionComponent", "/Script/Paper2D.PaperTerrainComponent", "NextYearsComponent"]
)
def test_an_engine_component_that_is_not_known_is_a_gap(level, kind):
    assert gap_codes(with_component(level, kind)) == ["unknown-component"]


def test_a_shape_inside_another_component_is_read(level):
    button = level.crate.add("Button", "SceneComponent", AttachParent=root_of(level.crate), **placed((0, 0, 50)))
    button.add("Pad", "BoxComponent", AttachParent=button, BoxExtent=vector(1, 1, 1))
    assert corners(opened(level)["Crate"]["primitives"][-1]) == [-1, -1, 49, 1, 1, 51]


@pytest.mark.parametrize("kind", ["/Script/MeshPartition.MeshPartitionCollisionComponent", "SceneComponent"])
def test_mesh_terrain_is_named(level, kind):
    section = level.rooted("Section", "/Script/MeshPartition.CompiledSection", "Root", "SceneComponent")
    section.add("Collision", kind, AttachParent=root_of(section), **profile("BlockAll"))
    found = opened(level)["Section"]
    assert (gap_codes(found), "Mesh Terrain" in found["gaps"][0]["message"]) == (["mesh-terrain"], True)
    level.project.settings(classes={"CompiledSection": {"collision": [{"box": [500, 500, 1]}]}})
    described = opened(level)["Section"]
    assert (corners(described)[0], described["gaps"]) == (-500, [])


def test_a_level_instance_of_an_unknown_class_places_its_level(project, level):
    outer = project.map("Outer")
    room = outer.rooted("Room", "/Script/Game.Room", "Root", "LevelInstanceComponent", (100, 0, 0))
    room.properties["WorldAsset"] = level.soft_path
    assert corners(opened(outer)["Crate"])[0] == 90


HEADER = """#pragma once
class AOtherStart;
// class AHomeStart : public AActor
UCLASS(Blueprintable, meta = (Note = "a: b"))
class GAME_API AHomeStart final
    : public ATeamStart, public ISomething
{};
"""


@pytest.fixture
def start(project, level):
    project.texts["Source/Game/Public/HomeStart.h"] = HEADER
    project.texts["Plugins/Teams/Teams.uplugin"] = "{}"
    project.texts["Plugins/Teams/Source/Teams/TeamStart.h"] = "UCLASS() class ATeamStart : public APlayerStart {};"
    blueprint = project.blueprint("BP_Start", "/Script/Game.HomeStart")
    level.rooted("Start", blueprint.path, "CollisionCapsule", "CapsuleComponent", (700, 0, 92))
    project.save()


def test_cpp_parents_are_followed_through_the_headers(level, start):
    scene = load_scene(level.file)
    assert scene.roster["Start"].classes == ("BP_Start_C", "HomeStart", "TeamStart", "PlayerStart", "Actor")
    assert listing(scene)["Start"]["primitives"][0]["collision"] == "none"


@pytest.mark.parametrize("parent", ["AActor", "AHomeStart"])
def test_the_cache_notices_a_changed_header_and_a_loop_ends(project, level, start, parent):
    load_scene(level.file)
    (project.root / "Plugins/Teams/Source/Teams/TeamStart.h").write_text(f"class ATeamStart : public {parent} {{")
    assert load_scene(level.file).roster["Start"].classes == ("BP_Start_C", "HomeStart", "TeamStart", "Actor")


@pytest.mark.parametrize(
    ("parent", "codes", "count"), [("USceneComponent", [], 1), ("UBoxComponent", ["native-class"], 2)]
)
def test_a_cpp_component_is_what_its_header_says(project, level, parent, codes, count):
    project.texts["Source/Game/Spot.h"] = f"UCLASS() class GAME_API USpot : public {parent} {{}};"
    crate = with_component(level, "/Script/Game.Spot")
    assert (gap_codes(crate), len(crate["primitives"])) == (codes, count)
