"""A section takes its material's colour. Whether it is glass is content, and all else about a material is not."""

import numpy as np
import pytest

from aimscope.api import open_scene
from aimscope.editing.new_scenes import open_file
from aimscope.editing.opening import load_scene, open_project
from aimscope.editing.operations import duplicate_actor
from aimscope.files.diagnostics import InputError
from aimscope.scene.delta import SceneDelta
from aimscope.scene.materials import GLASS
from aimscope.unreal.actors.mesh_materials import face_slots
from aimscope.unreal.materials import mean_light
from aimscope.unreal.objects import Properties
from aimscope.unreal.thumbnails import read_thumbnail
from builders import ROOT, read, scene, scenery
from writer.materials import material, material_instance
from writer.package import UE57, UE427, Ref
from writer.project import ProjectWriter, root_of
from writer.solids import box, cube

SAMPLES = ROOT.parent / "shared" / "samples"
needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the samples are not here")
FRAME, PANE = box((-3, -50, 0), (3, 50, 100)), box((-1, -50, 100), (1, 50, 200))
ENGINES = Ref("/Engine/EngineMaterials/Glass.Glass")


def geometry_of(level, label):
    level.project.save()
    return load_scene(level.file).roster[label].primitives[-1].geometry


def triangles_by_material(geometry):
    counts = {}
    for shape in geometry.visual:
        sections = geometry.materials.sections_of(shape.mesh)
        slots = sections.face_slots if sections else np.zeros(shape.mesh.face_count, int)
        for slot, count in zip(*np.unique(slots, return_counts=True), strict=True):
            name = geometry.materials.paths[slot].rpartition(".")[2]
            counts[name, shape.color == GLASS] = counts.get((name, shape.color == GLASS), 0) + count
    return counts


@pytest.mark.parametrize("version", [UE57, UE427])
def test_each_section_has_its_material_and_glass_is_a_shape_of_its_own(tmp_path, version):
    project = ProjectWriter(tmp_path, version)
    wood, glass = material(project, "Glass"), material(project, "M_szyba", blend="Translucent")
    door = project.mesh("SM_Door", [FRAME, PANE, cube(4)], materials=[wood, glass, wood], by_triangles=True)
    level = project.map("Hall")
    level.mesh("Door", door)
    geometry = geometry_of(level, "Door")
    assert triangles_by_material(geometry) == {("Glass", False): 24, ("M_szyba", True): 12}
    assert [end.tolist() for end in geometry.visual[1].mesh.box()] == [[-1, -50, 100], [1, 50, 200]]
    assert [shape.mesh.face_count for shape in geometry.collision] == [36]


def test_a_section_takes_the_slot_that_the_finest_level_of_detail_gives_it():
    listed = [{"key": 0, "materialindex": 2}, {"key": 2}, {"key": 65536 + 1, "materialindex": 7}]
    slots = face_slots(Properties({"sectioninfomap": {"map": listed}}), np.array([9, 4, 30, 4]))
    assert slots.tolist() == [1, 2, 0, 2]


def test_a_component_replaces_only_the_slots_that_it_fills(project):
    wood, paint = material(project, "Wood"), material(project, "Paint")
    glass = material(project, "Pane", blend="Translucent")
    door = project.mesh("SM_Door", [FRAME, PANE], materials=[wood, glass])
    level = project.map("Hall")
    level.mesh("Boarded", door, OverrideMaterials=[None, paint])
    blueprint = project.blueprint("BP_Door")
    blueprint.component("Leaf", "StaticMeshComponent", StaticMesh=door, OverrideMaterials=[paint])
    level.blueprint("Painted", blueprint)
    scripted = root_of(level.mesh("Scripted", door))
    scripted.properties["OverrideMaterials"] = [scripted.add("MID_0", "MaterialInstanceDynamic", Parent=glass)]
    level.mesh("Block", "/Engine/BasicShapes/Cube.Cube", OverrideMaterials=[glass])
    assert triangles_by_material(geometry_of(level, "Boarded")) == {("Wood", False): 12, ("Paint", False): 12}
    assert triangles_by_material(geometry_of(level, "Painted")) == {("Paint", False): 12, ("Pane", True): 12}
    assert triangles_by_material(geometry_of(level, "Scripted")) == {("Pane", True): 24}
    assert [shape.color for shape in geometry_of(level, "Block").visual] == [GLASS]


def test_the_nearest_instance_that_sets_the_blend_mode_wins(project):
    modes = ("Translucent", "Additive", "Modulate", "Masked", "Opaque")
    paths = {mode: material(project, mode, blend=mode) for mode in modes}
    paths["Child"] = material_instance(project, "Child", paths["Translucent"])
    paths["Solid"] = material_instance(project, "Solid", paths["Child"], blend="Opaque")
    paths["Grandchild"] = material_instance(project, "Grandchild", paths["Solid"])
    paths["Clear"] = material_instance(project, "Clear", paths["Solid"], blend="Translucent")
    paths["Stale"] = material_instance(project, "Stale", paths["Opaque"], blend="Translucent", overrides=False)
    paths["OfTheEngine"] = material_instance(project, "OfTheEngine", ENGINES, blend="Translucent", overrides=False)
    paths["Loop"] = material_instance(project, "Loop", Ref("/Game/Materials/Loop.Loop"))
    paths["Missing"] = "/Game/Materials/Missing.Missing"
    project.save()
    opened = open_project(project.root)
    glass = {name for name, path in paths.items() if opened.material(path).is_glass}
    assert glass == {"Translucent", "Additive", "Modulate", "Child", "Clear", "OfTheEngine"}


def test_a_colour_comes_from_the_nearest_thumbnail(project):
    red = material(project, "Red", "#c83214")
    paths = [red, material_instance(project, "Bare", red), material_instance(project, "Blue", red, "#1432c8")]
    paths += [material(project, "Unseen"), ENGINES]
    project.save()
    colors = map(open_project(project.root).material_color, paths)
    as_bytes = [color and bytes(round(255 * value) for value in color[:3]).hex() for color in colors]
    assert as_bytes == ["c83214", "c83214", "1432c8", None, None]


def test_a_new_material_leaves_the_actors_equal_unless_it_is_glass(project):
    def actors_with(override):
        root_of(door).properties["OverrideMaterials"] = [None, override]
        project.save()
        return load_scene(level.file).actors

    wood, paint = material(project, "Wood"), material(project, "Paint", "#ffffff")
    level = project.map("Hall")
    door = level.mesh("Door", project.mesh("SM_Door", [FRAME, PANE], materials=[wood, paint]))
    wooden, painted = actors_with(wood), actors_with(paint)
    assert wooden == painted
    assert SceneDelta.between(wooden, painted) == SceneDelta()
    assert len(SceneDelta.between(wooden, painted, with_materials=True).reshaped) == 1
    clear = actors_with(material(project, "Clear", blend="Translucent"))
    assert clear != wooden
    assert clear == actors_with(material(project, "Tinted", "#00ff00", blend="Additive"))
    material(project, "Paint", blend="Translucent")  # The level's cache must notice the material's own file.
    assert actors_with(paint) == clear


def test_a_duplicate_keeps_the_materials_of_its_original(project):
    level = project.map("Hall")
    door = project.mesh("SM_Door", [FRAME, PANE], materials=[material(project, "Wood"), material(project, "Paint")])
    level.mesh("Door", door, OverrideMaterials=[None, material(project, "Pane", blend="Translucent")])
    project.save()
    _, reading = open_file(level.file)
    copy = reading.reload(duplicate_actor(reading.value, reading.scene, "Door")).scene.actors[-1]
    assert copy.id != "Door"
    assert triangles_by_material(copy.primitives[0].geometry) == {("Wood", False): 12, ("Pane", True): 12}


def test_a_material_that_is_no_path_is_refused():
    with pytest.raises(InputError, match="Write the path of a material"):
        read(scene(scenery("Box", [0, 0, 0], materials=["wood"])))


def test_a_damaged_material_costs_only_its_colour(project):
    glass = material(project, "Pane", "#ffffff", blend="Translucent")
    level = project.map("Hall")
    level.mesh("Pane", project.mesh("SM_Pane", [PANE], materials=[glass]))
    project.save()
    file = project.packages["/Game/Materials/Pane"].file
    file.write_bytes(file.read_bytes()[:200])
    loaded = load_scene(level.file)
    assert (loaded.gap_groups, loaded.project.material_color(glass)) == ([], None)
    assert [shape.color for shape in loaded.roster["Pane"].primitives[0].geometry.visual] == [None]


def test_a_coarser_mesh_keeps_each_triangle_in_its_section(project):
    slats = [box((0, 4 * step, 0), (2, 4 * step + 3, 100)) for step in range(40)]
    mesh = project.mesh(
        "SM_Slats", slats, materials=[material(project, name) for name in "AB" for _ in range(20)], by_triangles=True
    )
    project.save()
    [sections] = open_project(project.root).geometry(mesh).materials.sectioned
    coarse = sections.simplified(4)
    assert 0 < coarse.mesh.face_count < 200
    assert (coarse.face_slots == (coarse.mesh.corners()[:, :, 1].mean(axis=1) > 80)).all()


def codes_behind_a_screen(project, *materials, height=150):
    """A switch lies behind a screen that ignores Visibility. Its lower half is one section, and its upper another."""
    halves = [box((-2, -900, low), (2, 900, low + 130)) for low in (0, 130)]
    level = project.map("Hall")
    level.mesh("Floor", project.mesh("SM_Floor", [box((-500, -900, -20), (500, 900, 0))]))
    screen = project.mesh("SM_Screen", halves, materials=materials, default_profile="InvisibleWall")
    level.mesh("Screen", screen, (100, 0, 0))
    switch = project.blueprint("BP_Switch")
    switch.component("Body", "StaticMeshComponent", StaticMesh=project.cube)
    level.blueprint("Switch", switch, (114, 0, height))
    level.player_start((-200, 0, 92))
    project.settings(classes={"BP_Switch": {"capabilities": [{"type": "Custom", "scope": ["actor"]}]}})
    project.save()
    return level, [(finding["code"], finding["message"]) for finding in open_scene(level.file).audit()]


@pytest.mark.parametrize(
    ("lower", "upper", "is_hidden"),
    [("Opaque", "Opaque", True), ("Masked", "Masked", True), ("Translucent", "Translucent", False)],
)
def test_the_audit_knows_that_glass_hides_nothing(project, lower, upper, is_hidden):
    _, found = codes_behind_a_screen(project, *(material(project, mode, blend=mode) for mode in (lower, upper)))
    assert [code for code, _ in found] == ["through-wall"] * is_hidden
    assert ["may be see-through: a material of it is masked" in message for _, message in found] == [
        lower == "Masked"
    ] * is_hidden


def test_a_finding_says_when_its_cover_may_be_see_through(project):
    _, [(_, message)] = codes_behind_a_screen(project, Ref("/Game/Materials/Gone.Gone"))
    assert "Screen may be see-through: a material of it could not be read." in message

    # The kept result of that audit does not outlive the doubt.
    material(project, "Gone", blend="Opaque")
    project.save()
    [finding] = open_scene(project.root / "Content/Maps/Hall.umap").audit()
    assert "see-through" not in finding["message"]


@pytest.mark.parametrize(("height", "is_hidden"), [(30, True), (170, False)])
def test_the_audit_decides_for_each_section(project, height, is_hidden):
    glass = material(project, "Pane", blend="Translucent")
    _, found = codes_behind_a_screen(project, material(project, "Wood"), glass, height=height)
    assert [code for code, _ in found] == ["through-wall"] * is_hidden
    assert all("Screen" in message for _, message in found)


def test_a_repro_keeps_the_glass(project, aimscope, tmp_path):
    glass = material(project, "Pane", blend="Translucent")
    level, _ = codes_behind_a_screen(project, material(project, "Wood"), glass)
    assert aimscope("pack", level.file, "-o", tmp_path / "repro.scene.json")[0] == 0
    geometry = load_scene(tmp_path / "repro.scene.json").roster["Screen"].primitives[0].geometry
    assert [shape.color for shape in geometry.visual] == [None, GLASS]


@needs_samples
@pytest.mark.parametrize(
    ("project_name", "path", "is_glass", "light"),
    [
        ("glass", "StarterContent/Materials/M_Glass", True, (0.005, 0.007, 0.009)),
        ("glass", "StarterContent/Materials/M_Basic_Wall", False, (0.798, 0.806, 0.790)),
        ("glass", "LevelPrototyping/Materials/MI_PrototypeGrid_Gray", False, (0.318, 0.337, 0.353)),
        ("flat", "Props/Furnitures/Materials/MI_Vines", False, (0.108, 0.299, 0.075)),
    ],
)
def test_real_materials(project_name, path, is_glass, light):
    folder = SAMPLES / "games" / project_name
    assert open_project(folder).material(f"/Game/{path}").is_glass == is_glass
    assert mean_light(read_thumbnail(folder / "Content" / f"{path}.uasset")) == pytest.approx(light, abs=0.002)


@needs_samples
@pytest.mark.parametrize(
    ("project_name", "path", "expected"),
    [
        ("escape", "/Game/StarterContent/Props/SM_Door", {"M_Door": 1464, "M_Glass": 8}),
        ("alsv4", "/ALSV4_CPP/AdvancedLocomotionV4/Environment/Meshes/Complex_Arch_01", {"M_Object": 274}),
        ("firstperson", "/DismembermentSystem/LevelPrototyping/Meshes/SM_Ramp", {"MI_PrototypeGrid_Gray": 8}),
    ],
)
def test_real_meshes(project_name, path, expected):
    geometry = open_project(SAMPLES / "projects" / project_name).geometry(path)
    assert {name: count for (name, _), count in triangles_by_material(geometry).items()} == expected
